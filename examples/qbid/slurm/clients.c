#include "slurm/clients.h"

#include "slurm/config.h"

#include <string.h>

#define FINAL_STATES "COMPLETED,FAILED,TIMEOUT,CANCELLED,OUT_OF_MEMORY,DEADLINE"

static const char accounting_columns[] =
    "JobIDRaw,UID,Account,Partition,QOS,Submit,Start,End,ElapsedRaw,"
    "TimelimitRaw,ReqCPUS,AllocCPUS,ReqTRES,State,JobName";

/* Without the variables through which a user filters or formats the output. */
static char **plain_environment(void)
{
    char **environment = g_get_environ();
    char **names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "SQUEUE_") ||
            g_str_has_prefix(*name, "SACCT_") ||
            g_str_has_prefix(*name, "SCONTROL_"))
            environment = g_environ_unsetenv(environment, *name);
    g_strfreev(names);
    return g_environ_setenv(environment, "SLURM_TIME_FORMAT", "%s", TRUE);
}

static char *output_of(const char *const *command, qbid_error_t *err)
{
    char **environment = plain_environment();
    char *output = NULL, *complaint = NULL;
    int status = 0;
    GError *error = NULL;
    if (!g_spawn_sync(NULL, (char **)command, environment, G_SPAWN_SEARCH_PATH,
                      NULL, NULL, &output, &complaint, &status, &error)) {
        fail(err,
             "cannot run %s; if it is not on the PATH, set 'path' in qbid.conf",
             command[0]);
    } else if (status != 0) {
        fail(err, "%s failed: %s", command[0],
             g_strstrip(
                 g_strdelimit(*complaint ? complaint : output, "\n", ' ')));
        g_clear_pointer(&output, g_free);
    }
    g_clear_error(&error);
    g_free(complaint);
    g_strfreev(environment);
    return output;
}

GHashTable *slurm_settings(qbid_error_t *err)
{
    char *output =
        output_of((const char *[]){"scontrol", "show", "config", NULL}, err);
    if (!output)
        return NULL;
    GHashTable *settings =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    char **lines = g_strsplit(output, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *equals = strchr(*line, '=');
        if (!equals)
            continue;
        *equals = '\0';
        g_hash_table_insert(settings, g_strdup(g_strstrip(*line)),
                            g_strdup(g_strstrip(equals + 1)));
    }
    g_strfreev(lines);
    g_free(output);
    return settings;
}

const char *slurm_setting(GHashTable *settings, const char *name)
{
    const char *value = g_hash_table_lookup(settings, name);
    return value && strcmp(value, "(null)") != 0 ? value : "";
}

/* From [D-]HH:MM:SS; 0 for a word such as UNLIMITED. */
static double parse_seconds(const char *text)
{
    const char *dash = strchr(text, '-');
    double days = dash ? g_ascii_strtod(text, NULL) : 0;
    double seconds = 0;
    char **parts = g_strsplit(dash ? dash + 1 : text, ":", -1);
    for (char **part = parts; *part; part++)
        seconds = seconds * SECONDS_PER_MINUTE + g_ascii_strtod(*part, NULL);
    g_strfreev(parts);
    return days * SECONDS_PER_DAY + seconds;
}

cluster_t slurm_cluster(GHashTable *settings)
{
    static const struct {
        const char *name, *plugin;
        uint32_t trait;
    } plugins[] = {{"PriorityType", "multifactor", CLUSTER_MULTIFACTOR},
                   {"AccountingStorageType", "slurmdbd", CLUSTER_SLURMDBD},
                   {"JobCompType", "lua", CLUSTER_JOBCOMP_LUA}};
    cluster_t cluster = {
        .traits = CLUSTER_KNOWN,
        .weight_age = g_ascii_strtoull(
            slurm_setting(settings, "PriorityWeightAge"), NULL, 10),
        .max_age = parse_seconds(slurm_setting(settings, "PriorityMaxAge"))};
    for (size_t i = 0; i < G_N_ELEMENTS(plugins); i++)
        if (g_str_has_suffix(slurm_setting(settings, plugins[i].name),
                             plugins[i].plugin))
            cluster.traits |= plugins[i].trait;
    return cluster;
}

char *slurm_comments(qbid_error_t *err)
{
    return output_of((const char *[]){"squeue", "--all", "--noheader",
                                      "--Format=admin_comment:0", NULL},
                     err);
}

static size_t count_columns(void)
{
    size_t columns = 1;
    for (const char *letter = accounting_columns; *letter; letter++)
        columns += *letter == ',';
    return columns;
}

/* Every field ends with the delimiter, and every row with a newline after it.
 */
static char *to_plain_table(char *output, const char *delimiter)
{
    GString *table = g_string_new(NULL);
    size_t columns = count_columns(), fields = 0;
    const char *last = output + strlen(output);
    for (char *end; (end = g_strstr_len(output, last - output, delimiter));) {
        *end = '\0';
        g_string_append(table, g_strdelimit(output, "|\r\n\"", '_'));
        bool ends_row = ++fields % columns == 0;
        g_string_append_c(table, ends_row ? '\n' : '|');
        output = end + strlen(delimiter);
        output += ends_row && *output == '\n';
    }
    if (fields <= columns)
        g_string_truncate(table, 0);
    return g_string_free(table, FALSE);
}

/*
 * sacct prints names as they are, so with a delimiter that a user can foresee,
 * a name could pass for the row of another job.
 */
char *slurm_accounting(double seconds, qbid_error_t *err)
{
    char *delimiter = g_uuid_string_random();
    char *start = g_strdup_printf("now-%.0fseconds", seconds);
    char *output = output_of(
        (const char *[]){"sacct", "--allusers", "--allocations", "--duplicates",
                         "--parsable", "--delimiter", delimiter, "--starttime",
                         start, "--endtime", "now", "--state", FINAL_STATES,
                         "--format", accounting_columns, NULL},
        err);
    char *table = output ? to_plain_table(output, delimiter) : NULL;
    g_free(output);
    g_free(start);
    g_free(delimiter);
    return table;
}
