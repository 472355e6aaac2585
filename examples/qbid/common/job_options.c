#include "common/job_options.h"

#include "common/errors.h"
#include "common/values.h"

#include <math.h>
#include <string.h>

static double amount_value(const char *option, const char *text,
                           double fallback)
{
    return number_value(option, text, fallback, 0, INFINITY);
}

static const struct job_option {
    const char *flag, *placeholder, *help;
    int field;
    /* NULL for a text. */
    double (*parse)(const char *option, const char *text, double fallback);
    job_fields_t fields;
} job_options[JOB_OPTION_COUNT] = {
    {"--user", "NAME", "The job's owner", QBID_JOB_USER},
    {"--walltime", "TIME", "Its time limit: 90m, 2h, 1-12:00:00 or unlimited",
     QBID_JOB_WALL_TIME, duration_value},
    {"--cpus", "N", "Its processors in all", QBID_JOB_CPUS, amount_value},
    {"--name", "TEXT", "Its name", QBID_JOB_NAME},
    {"--queue", "NAME", "Its queue or partition", QBID_JOB_QUEUE},
    {"--partition", "NAME", "The same as --queue", QBID_JOB_QUEUE},
    {"--executable", "PATH", "The program that it runs", QBID_JOB_EXECUTABLE},
    {"--memory", "SIZE", "Its memory in all, such as 4GiB", QBID_JOB_MEMORY,
     bytes_value},
    {"--disk", "SIZE", "Its disk space in all", QBID_JOB_DISK, bytes_value},
    {"--nodes", "N", "Its machines", QBID_JOB_NODES, amount_value},
    {"--gpus", "N", "Its accelerators in all", QBID_JOB_GPUS, amount_value},
    {"--cpu-time", "TIME", "Its limit on processor time in all",
     QBID_JOB_CPU_TIME, duration_value},
    {"--tasks", "N", "Its tasks, if it is an array", QBID_JOB_TASKS,
     amount_value},
    {"--group", "NAME", "Its owner's group", QBID_JOB_GROUP},
    {"--project", "NAME", "Its project or account", QBID_JOB_PROJECT},
    {"--account", "NAME", "The same as --project", QBID_JOB_PROJECT},
    {"--qos", "NAME", "Its quality of service", QBID_JOB_QOS},
    {"--features", "TEXT", "What its nodes must have, such as 'rome|milan'",
     QBID_JOB_FEATURES},
    {"--reservation", "NAME", "The reservation that it runs in",
     QBID_JOB_RESERVATION},
    {"--earliest-start", "DATE", "The time before which it may not start",
     QBID_JOB_EARLIEST_START, date_value},
    {"--max-running-tasks", "N", "The most tasks of its array that run at once",
     QBID_JOB_MAX_RUNNING_TASKS, amount_value},
    {"--id", "TEXT", "Its identifier", QBID_JOB_ID, NULL,
     JOB_REQUEST_AND_TERMS},
    {"--valuation", "MONEY", "What an hour in the system costs its owner",
     QBID_JOB_VALUATION, amount_value, JOB_REQUEST_AND_TERMS},
    {"--max-bid", "MONEY", "Its highest bid per hour", QBID_JOB_MAX_BID,
     amount_value, JOB_REQUEST_AND_TERMS},
    {"--validity", "TIME", "How long its bid stands", QBID_JOB_BID_VALIDITY,
     duration_value, JOB_REQUEST_AND_TERMS},
    {"--deadline", "DATE",
     "When it should be done: 2027-01-31T08:00 or Unix seconds",
     QBID_JOB_DEADLINE, date_value, JOB_REQUEST_AND_TERMS},
    {"--strategy", "NAME", "The bidding strategy that its owner prefers",
     QBID_JOB_STRATEGY, NULL, JOB_REQUEST_AND_TERMS},
    {"--power", "WATTS", "What it draws while it runs", QBID_JOB_POWER,
     amount_value, JOB_REQUEST_AND_TERMS},
};

GOptionGroup *job_option_group(job_options_t *options, job_fields_t fields)
{
    GOptionGroup *group = g_option_group_new(
        "job", "Job options:", "Show the job options", NULL, NULL);
    for (size_t i = 0; i < JOB_OPTION_COUNT; i++) {
        const struct job_option *option = &job_options[i];
        const GOptionEntry entry[] = {
            {option->flag + 2, 0, 0, G_OPTION_ARG_FILENAME, &options->values[i],
             option->help, option->placeholder},
            {0},
        };
        if (option->fields <= fields)
            g_option_group_add_entries(group, entry);
    }
    const GOptionEntry others[] = {
        {"request", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->requests,
         "A resource by name, such as gpu:a100=2/node (repeatable)",
         "NAME=N[/node]"},
        {"exclusive", 0, 0, G_OPTION_ARG_NONE, &options->exclusive,
         "It shares its nodes with no other job", NULL},
        {0},
    };
    g_option_group_add_entries(group, others);
    return group;
}

bool job_options_given(const job_options_t *options)
{
    for (size_t i = 0; i < JOB_OPTION_COUNT; i++)
        if (options->values[i])
            return true;
    return options->requests || options->exclusive;
}

static qbid_status_t apply(const struct job_option *option, const char *text,
                           qbid_job_t *job, qbid_error_t *err)
{
    if (!option->parse)
        return qbid_job_set_text(job, option->field, text, err);
    if (g_ascii_strcasecmp(text, "unlimited") == 0)
        return qbid_job_set_unlimited(job, option->field, err);
    return qbid_job_set_number(job, option->field,
                               option->parse(option->flag, text, 0), err);
}

static void apply_request(const char *text, qbid_job_t *job)
{
    char **parts = g_strsplit(text, "=", 2);
    if (g_strv_length(parts) != 2)
        die_usage("--request: '%s' is not NAME=N or NAME=N/node", text);
    bool per_node = g_str_has_suffix(parts[1], "/node");
    if (per_node)
        *strrchr(parts[1], '/') = '\0';
    double amount = (g_str_equal(parts[0], "memory")
                         ? bytes_value
                         : amount_value)("--request", parts[1], 0);
    qbid_error_t err;
    if (qbid_job_set_request(job, parts[0], amount,
                             per_node ? QBID_PER_NODE : QBID_PER_JOB,
                             &err) != QBID_OK)
        die_usage("--request: %s", err.message);
    g_strfreev(parts);
}

void job_options_apply(const job_options_t *options, qbid_job_t *job)
{
    qbid_error_t err;
    for (size_t i = 0; i < JOB_OPTION_COUNT; i++)
        if (options->values[i] &&
            apply(&job_options[i], options->values[i], job, &err) != QBID_OK)
            die_usage("%s: %s", job_options[i].flag, err.message);
    for (char **request = options->requests; request && *request; request++)
        apply_request(*request, job);
    if (options->exclusive)
        check_input(qbid_job_set_number(job, QBID_JOB_EXCLUSIVE, 1, &err),
                    &err);
}

void job_options_clear(job_options_t *options)
{
    for (size_t i = 0; i < JOB_OPTION_COUNT; i++)
        g_clear_pointer(&options->values[i], g_free);
    g_clear_pointer(&options->requests, g_strfreev);
}
