#include "slurm/client/site.h"

#include <math.h>
#include <string.h>

const char *const association_fields[] = {
    "Account",     "ParentName",     "User",    "Partition",
    "Fairshare",   "GrpJobs",        "GrpTRES", "MaxJobs",
    "GrpTRESMins", "GrpTRESRunMins", NULL};

const char *const qos_fields[] = {"Name",
                                  "Preempt",
                                  "PreemptMode",
                                  "Priority",
                                  "GrpJobs",
                                  "GrpTRES",
                                  "MaxJobsPerUser",
                                  "MaxTRESPerUser",
                                  "MaxJobsPerAccount",
                                  "MaxTRESPerAccount",
                                  "GrpTRESMins",
                                  "GrpTRESRunMins",
                                  "UsageFactor",
                                  "Flags",
                                  NULL};

void site_parse_settings(site_t *site, const char *output)
{
    if (site->settings)
        g_hash_table_unref(site->settings);
    site->settings =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    char **lines = g_strsplit(output, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *equals = strchr(*line, '=');
        if (!equals)
            continue;
        *equals = '\0';
        g_hash_table_insert(site->settings,
                            g_ascii_strdown(g_strstrip(*line), -1),
                            g_strdup(g_strstrip(equals + 1)));
    }
    g_strfreev(lines);
}

bool site_read_settings(client_t *client, site_t *site, qbid_error_t *err)
{
    char *output =
        client_run(client, COMMAND("scontrol", "show", "config"), NULL, err);
    if (output)
        site_parse_settings(site, output);
    g_free(output);
    return output != NULL;
}

const char *site_setting(const site_t *site, const char *name)
{
    char *key = g_ascii_strdown(name, -1);
    const char *value =
        site->settings ? g_hash_table_lookup(site->settings, key) : NULL;
    g_free(key);
    return value_or_empty(value);
}

bool site_has_accounting(const site_t *site)
{
    return g_str_has_suffix(site_setting(site, "AccountingStorageType"),
                            "slurmdbd");
}

static bool show(client_t *client, const char *entity, const char *key,
                 records_t *records, qbid_error_t *err)
{
    char *output =
        client_run(client,
                   COMMAND("scontrol", "--all", "--local", "--details",
                           "--oneliner", "show", entity),
                   NULL, err);
    if (!output)
        return false;
    records_release(records);
    records_split(records, output, key);
    return true;
}

bool site_read_machine(client_t *client, site_t *site, qbid_error_t *err)
{
    return show(client, "partitions", "PartitionName", &site->partitions,
                err) &&
           show(client, "reservations", "ReservationName", &site->reservations,
                err) &&
           show(client, "licenses", "LicenseName", &site->licenses, err) &&
           show(client, "nodes", "NodeName", &site->nodes, err);
}

static bool query(client_t *client, const char *const *words,
                  const char *const *fields, table_t *table, qbid_error_t *err)
{
    char *list = g_strjoinv(",", (char **)fields);
    char *format = g_strconcat("format=", list, NULL);
    GPtrArray *command = g_ptr_array_new();
    for (const char *const *word =
             COMMAND("sacctmgr", "--noheader", "--parsable", "show");
         *word; word++)
        g_ptr_array_add(command, (char *)*word);
    for (; *words; words++)
        g_ptr_array_add(command, (char *)*words);
    g_ptr_array_add(command, format);
    g_ptr_array_add(command, NULL);
    /* Only administrators name what it lists, so a plain delimiter will do. */
    table_t fresh;
    bool ok = table_split(
        &fresh, client_run(client, (const char **)command->pdata, NULL, err),
        "|", g_strv_length((char **)fields), err);
    table_release(ok ? table : &fresh);
    if (ok)
        *table = fresh;
    g_ptr_array_unref(command);
    g_free(format);
    g_free(list);
    return ok;
}

bool site_read_accounts(client_t *client, site_t *site, qbid_error_t *err)
{
    char *here =
        g_strconcat("cluster=", site_setting(site, "ClusterName"), NULL);
    bool ok = query(client, COMMAND("qos"), qos_fields, &site->qos, err) &&
              query(client, COMMAND("associations", here), association_fields,
                    &site->associations, err);
    g_free(here);
    return ok;
}

bool site_read_past(client_t *client, site_t *site, double from,
                    qbid_error_t *err)
{
    char *here =
        g_strconcat("clusters=", site_setting(site, "ClusterName"), NULL);
    char *since = client_time_option("start=", from);
    bool ok =
        query(client, COMMAND("events", here, since, "event=node"),
              COMMAND("NodeName", "TimeStart", "TimeEnd"), &site->outages,
              err) &&
        query(client, COMMAND("reservations", here, since),
              COMMAND("NodeName", "TimeStart", "TimeEnd", "Name", "Flags"),
              &site->past_reservations, err);
    g_free(since);
    g_free(here);
    return ok;
}

GHashTable *site_read_fair_shares(client_t *client, qbid_error_t *err)
{
    char *output =
        client_run(client,
                   COMMAND("sshare", "--all", "--noheader", "--parsable",
                           "--format=Account,User,FairShare"),
                   NULL, err);
    table_t table;
    GHashTable *factors = NULL;
    if (table_split(&table, output, "|", 3, err))
        factors =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; factors && i < table.rows; i++) {
        char **row = table_row(&table, i);
        double *factor = g_new(double, 1);
        *factor = fmin(fmax(value_number(row[2]), 0), 1);
        g_hash_table_insert(
            factors, g_strjoin(" ", g_strstrip(row[0]), row[1], NULL), factor);
    }
    table_release(&table);
    return factors;
}

static bool is_this_machine(const char *host)
{
    const char *own = g_get_host_name();
    size_t length = strcspn(own, ".");
    return strncmp(host, own, length) == 0 && strchr(". ", host[length]);
}

/* scontrol lists them in order, as in "Slurmctld(primary) at ctl1 is UP". */
bool site_is_standing_by(client_t *client, const site_t *site)
{
    if (!*site_setting(site, "SlurmctldHost[1]"))
        return false;
    qbid_error_t err;
    char *output = client_run(client, COMMAND("scontrol", "ping"), NULL, &err);
    /* Some releases fail if any controller is down, and still list them. */
    const char *list = output ? output : err.message;
    bool earlier_is_up = false, found = false;
    while (!found && (list = strstr(list, ") at "))) {
        list += strlen(") at ");
        found = is_this_machine(list);
        if (!found && g_str_has_prefix(list + strcspn(list, " "), " is UP"))
            earlier_is_up = true;
    }
    g_free(output);
    return found && earlier_is_up;
}

void site_release(site_t *site)
{
    if (site->settings)
        g_hash_table_unref(site->settings);
    records_release(&site->nodes);
    records_release(&site->partitions);
    records_release(&site->reservations);
    records_release(&site->licenses);
    table_release(&site->associations);
    table_release(&site->qos);
    table_release(&site->outages);
    table_release(&site->past_reservations);
    *site = (site_t){0};
}
