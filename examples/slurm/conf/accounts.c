/* What Slurm keeps in its accounting database: shares, QOS and limits. */
#include "slurm/conf/sections.h"

#include <math.h>
#include <string.h>

#define ROOT "root"

/* The log's jobs were accepted, so the limits on one job or on submits held. */
#define LIMITS_AT_SUBMIT                                                  \
    "MaxWall MaxWallDurationPerJob MaxTRES MaxTRESPerJob MaxTRESPerNode " \
    "MaxTRESMins "                                                        \
    "MaxTRESMinsPerJob MinTRES MinTRESPerJob MaxSubmit MaxSubmitJobs "    \
    "GrpSubmit GrpSubmitJobs "

static const conf_keys_t association_keys = {
    .read = "AccountName UserName Account Parent Partition Fairshare Share "
            "Shares GrpJobs GrpTRES MaxJobs",
    .unmodelled = "GrpTRESMins GrpTRESRunMins GrpWall GrpJobsAccrue "
                  "MaxJobsAccrue Priority",
    .harmless = LIMITS_AT_SUBMIT
    "QOS DefaultQOS DefaultAccount Description Organization",
};

static const conf_keys_t qos_keys = {
    .read = "QOSName Priority GrpJobs GrpTRES MaxJobsPerUser MaxJobsPU "
            "MaxTRESPerUser MaxTRESPU "
            "MaxJobsPerAccount MaxJobsPA MaxTRESPerAccount MaxTRESPA "
            "UsageFactor Flags",
    .unmodelled =
        "GrpTRESMins GrpTRESRunMins GrpWall GrpJobsAccrue Preempt PreemptMode",
    .harmless =
        LIMITS_AT_SUBMIT "MaxSubmitPU MaxSubmitPA MaxSubmitJobsPerUser "
                         "MaxSubmitJobsPerAccount GraceTime Description",
};

typedef struct accounts {
    conf_reader_t *reader;
    GHashTable *lines;   /* Of the accounts, by name. */
    GHashTable *parents; /* The names of those that have accounts below them. */
    GHashTable *added;
    const conf_line_t *every_user;
    bool enforced;
} accounts_t;

static const char *below_root(const char *account)
{
    return g_ascii_strcasecmp(account, ROOT) == 0 ? "" : account;
}

static void set_limit(accounts_t *accounts, const conf_field_t *field,
                      qbid_limit_t limit)
{
    conf_reader_t *reader = accounts->reader;
    qbid_cluster_t *cluster = reader->file->cluster;
    limit.size = sizeof limit;
    qbid_error_t err;
    if (!accounts->enforced)
        return;
    if (conf_has_word("jobs nodes", limit.resource) ||
        qbid_cluster_total(cluster, limit.resource) > 0)
        conf_check(reader, field, qbid_cluster_set_limit(cluster, &limit, &err),
                   &err);
    else
        conf_unmodelled(reader, "limits on %.80s", limit.resource);
}

static void limit_jobs(accounts_t *accounts, const conf_field_t *field,
                       qbid_limit_t limit)
{
    if (!field)
        return;
    limit.resource = "jobs";
    limit.amount = conf_number(accounts->reader, field, INFINITY);
    set_limit(accounts, field, limit);
}

/* The library's name for one of Slurm's trackable resources. Use g_free. */
static char *resource_name(const char *tres)
{
    const char *slash = strchr(tres, '/');
    if (slash && g_ascii_strncasecmp(tres, "license/", strlen("license/")) == 0)
        return g_strconcat("license:", slash + 1, NULL);
    if (slash && g_ascii_strncasecmp(tres, "gres/", strlen("gres/")) == 0)
        return g_strdup(slash + 1);
    return g_ascii_strdown(conf_has_word("mem", tres)    ? "memory"
                           : conf_has_word("node", tres) ? "nodes"
                                                         : tres,
                           -1);
}

static void limit_resources(accounts_t *accounts, const conf_field_t *field,
                            qbid_limit_t limit)
{
    conf_reader_t *reader = accounts->reader;
    char **items = g_strsplit(field ? field->value : "", ",", 0);
    for (char **item = items; field && *item && reader->status == QBID_OK;
         item++) {
        char *sign = strchr(*item, '=');
        if (!sign) {
            conf_fail(reader, field,
                      "%s: '%.80s' is not such as cpu=64 or gres/gpu=4",
                      field->key, *item);
            break;
        }
        *sign = '\0';
        conf_field_t amount = conf_part(reader, field, sign + 1);
        char *name = resource_name(*item);
        limit.resource = name;
        limit.amount = (strcmp(name, "memory") == 0 ? conf_size : conf_number)(
            reader, &amount, INFINITY);
        set_limit(accounts, field, limit);
        g_free(name);
    }
    g_strfreev(items);
}

static void set_share(accounts_t *accounts, const conf_line_t *line,
                      const conf_field_t *blamed, qbid_share_t share)
{
    conf_reader_t *reader = accounts->reader;
    const conf_field_t *field =
        line ? conf_find(line, "Fairshare Share Shares") : NULL;
    bool as_parent = field && conf_has_word("parent", field->value);
    if (as_parent)
        conf_unmodelled(reader, "Fairshare=parent");
    share.size = sizeof share;
    share.shares = conf_count(reader, as_parent ? NULL : field, 1);
    qbid_error_t err;
    conf_check(reader, blamed,
               qbid_cluster_set_share(reader->file->cluster, &share, &err),
               &err);
}

static const char *parent_of(const accounts_t *accounts, const char *account)
{
    const conf_line_t *line = g_hash_table_lookup(accounts->lines, account);
    return line ? below_root(conf_text(line, "Parent")) : "";
}

/* Adds it after those above it. One that has no line is right below the root.
 */
static void add_account(accounts_t *accounts, const char *account,
                        const conf_field_t *blamed)
{
    const char *chain[QBID_MAX_ACCOUNT_DEPTH];
    size_t depth = 0;
    for (; *account && !g_hash_table_contains(accounts->added, account);
         account = parent_of(accounts, account)) {
        if (depth == G_N_ELEMENTS(chain)) {
            conf_fail(accounts->reader, blamed,
                      "the accounts are nested too deeply, or in a circle");
            return;
        }
        chain[depth++] = account;
    }
    while (depth-- > 0) {
        g_hash_table_add(accounts->added, (void *)chain[depth]);
        set_share(accounts, g_hash_table_lookup(accounts->lines, chain[depth]),
                  blamed,
                  (qbid_share_t){.account = chain[depth],
                                 .parent = parent_of(accounts, chain[depth])});
    }
}

/* An account's MaxJobs is the default of each user below it. */
static const conf_field_t *inherited_max_jobs(const accounts_t *accounts,
                                              const char *account)
{
    for (size_t depth = 0; depth <= QBID_MAX_ACCOUNT_DEPTH; depth++) {
        const conf_line_t *line = g_hash_table_lookup(accounts->lines, account);
        const conf_field_t *field = line ? conf_find(line, "MaxJobs") : NULL;
        if (field || !*account)
            return field;
        account = parent_of(accounts, account);
    }
    return NULL;
}

static void read_account(accounts_t *accounts, const conf_line_t *line)
{
    const char *name = below_root(conf_name(line)->value);
    const char *parent = parent_of(accounts, name);
    conf_review_keys(accounts->reader, line, &association_keys);
    if (*parent && !g_hash_table_contains(accounts->lines, parent))
        conf_fail(accounts->reader, conf_name(line),
                  "Parent: there is no account '%.80s'", parent);
    add_account(accounts, name, conf_name(line));
    limit_jobs(accounts, conf_find(line, "GrpJobs"),
               (qbid_limit_t){.account = name});
    limit_resources(accounts, conf_find(line, "GrpTRES"),
                    (qbid_limit_t){.account = name});
    if (!g_hash_table_contains(accounts->parents, name))
        limit_jobs(accounts, inherited_max_jobs(accounts, name),
                   (qbid_limit_t){.user = "*", .account = name});
}

static void read_user(accounts_t *accounts, const conf_line_t *line)
{
    conf_reader_t *reader = accounts->reader;
    conf_review_keys(reader, line, &association_keys);
    bool every = strcmp(conf_name(line)->value, "DEFAULT") == 0;
    const qbid_limit_t whose = {
        .user = every ? "*" : conf_name(line)->value,
        .account = below_root(conf_text(line, "Account")),
        .partition = conf_text(line, "Partition"),
    };
    add_account(accounts, whose.account, conf_name(line));
    if (!every && conf_find(line, "Account Fairshare Share Shares"))
        set_share(accounts, line, conf_name(line),
                  (qbid_share_t){.account = whose.account, .user = whose.user});
    const conf_field_t *own = conf_find(line, "MaxJobs");
    const conf_field_t *group = conf_find(line, "GrpJobs");
    if (!own && *whose.account &&
        g_hash_table_contains(accounts->parents, whose.account))
        own = inherited_max_jobs(accounts, whose.account);
    if (conf_number(reader, group, INFINITY) <
        conf_number(reader, own, INFINITY))
        own = group;
    /* A user's own MaxJobs replaces that of UserName=DEFAULT, in any account.
     */
    if (own && !every && *whose.account && accounts->every_user &&
        conf_find(accounts->every_user, "MaxJobs"))
        set_limit(accounts, own,
                  (qbid_limit_t){.user = whose.user,
                                 .resource = "jobs",
                                 .amount = INFINITY});
    limit_jobs(accounts, own, whose);
    limit_resources(accounts, conf_find(line, "GrpTRES"), whose);
}

/* For the jobs of a QOS, or of a partition that has it as its own. */
static void limit_by_qos(accounts_t *accounts, const conf_line_t *line,
                         qbid_limit_t limit)
{
    limit_jobs(accounts, conf_find(line, "GrpJobs"), limit);
    limit_resources(accounts, conf_find(line, "GrpTRES"), limit);
    limit.user = "*";
    limit_jobs(accounts, conf_find(line, "MaxJobsPerUser MaxJobsPU"), limit);
    limit_resources(accounts, conf_find(line, "MaxTRESPerUser MaxTRESPU"),
                    limit);
    limit.user = NULL;
    limit.account = "*";
    limit_jobs(accounts, conf_find(line, "MaxJobsPerAccount MaxJobsPA"), limit);
    limit_resources(accounts, conf_find(line, "MaxTRESPerAccount MaxTRESPA"),
                    limit);
}

static void read_qos(accounts_t *accounts, const conf_line_t *line)
{
    conf_reader_t *reader = accounts->reader;
    const char *name = conf_name(line)->value;
    conf_review_keys(reader, line, &qos_keys);
    if (conf_number(reader, conf_find(line, "UsageFactor"), 1) != 1)
        conf_unmodelled(reader, "UsageFactor");
    const char *const flags[] = {"OverPartQOS", "NoReserve", "NoDecay",
                                 "Relative"};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (conf_has_word(conf_text(line, "Flags"), flags[i]))
            conf_unmodelled(reader, "the QOS flag %s", flags[i]);
    double priority = conf_count(reader, conf_find(line, "Priority"), 0);
    qbid_error_t err;
    conf_check(
        reader, conf_name(line),
        qbid_cluster_set_qos(reader->file->cluster, name, priority, &err),
        &err);
    limit_by_qos(accounts, line, (qbid_limit_t){.qos = name});
    const conf_line_t *partition = NULL;
    for (size_t i = 0; (partition = conf_line(reader, CONF_PARTITION, i)); i++)
        if (g_ascii_strcasecmp(conf_text(partition, "QOS"), name) == 0)
            limit_by_qos(
                accounts, line,
                (qbid_limit_t){.partition = conf_name(partition)->value});
}

/* Slurm enforces no limit unless it is told to. A file that is silent means
 * them. */
static bool enforces_limits(conf_reader_t *reader)
{
    const char *enforce = NULL;
    for (guint i = 0; i < reader->settings->len; i++)
        if (conf_has_word("AccountingStorageEnforce",
                          conf_name(reader->settings)[i].key))
            enforce = conf_name(reader->settings)[i].value;
    bool asked = enforce && (conf_has_word(enforce, "limits") ||
                             conf_has_word(enforce, "safe") ||
                             conf_has_word(enforce, "all"));
    bool has_lines = reader->lines[CONF_ACCOUNT]->len +
                         reader->lines[CONF_USER]->len +
                         reader->lines[CONF_QOS]->len >
                     0;
    bool has_shares =
        conf_number(reader,
                    conf_find(reader->settings, "PriorityWeightFairshare"),
                    0) > 0 &&
        conf_find(reader->settings, "AccountingStorageType");
    if (!has_lines && (asked || has_shares))
        conf_unmodelled(reader, "the limits and shares in the accounting "
                                "database, which qbid slurm export adds");
    return asked || !enforce;
}

void conf_read_accounts(conf_reader_t *reader)
{
    accounts_t accounts = {reader,
                           g_hash_table_new(g_str_hash, g_str_equal),
                           g_hash_table_new(g_str_hash, g_str_equal),
                           g_hash_table_new(g_str_hash, g_str_equal),
                           NULL,
                           enforces_limits(reader)};
    const conf_line_t *line = NULL;
    for (size_t i = 0; (line = conf_line(reader, CONF_ACCOUNT, i)); i++) {
        const char *name = below_root(conf_name(line)->value);
        g_hash_table_insert(accounts.lines, (void *)name, (void *)line);
        if (*name)
            g_hash_table_add(accounts.parents,
                             (void *)parent_of(&accounts, name));
    }
    for (size_t i = 0; (line = conf_line(reader, CONF_USER, i)); i++)
        if (strcmp(conf_name(line)->value, "DEFAULT") == 0)
            accounts.every_user = line;
    for (size_t i = 0; (line = conf_line(reader, CONF_ACCOUNT, i)); i++)
        read_account(&accounts, line);
    for (size_t i = 0; (line = conf_line(reader, CONF_USER, i)); i++)
        read_user(&accounts, line);
    for (size_t i = 0; (line = conf_line(reader, CONF_QOS, i)); i++)
        read_qos(&accounts, line);
    g_hash_table_unref(accounts.lines);
    g_hash_table_unref(accounts.parents);
    g_hash_table_unref(accounts.added);
}
