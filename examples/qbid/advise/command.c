/* qbid advise: what each kind of job should ask for, and what was wasted. */
#include "advise/present.h"
#include "advise/result.h"
#include "commands.h"
#include "common/arguments.h"
#include "common/output_file.h"
#include "common/progress.h"
#include "report/report.h"

#include <math.h>

typedef struct advise_options {
    log_source_t source;
    char *user, *report;
    char **settings;
    gboolean list_options, json;
} advise_options_t;

static qbid_advisor_t *new_advisor(const advise_options_t *options)
{
    qbid_options_t *chosen = options_from_settings(options->settings);
    qbid_advisor_t *advisor = NULL;
    qbid_error_t err;
    check_usage(qbid_advisor_new(chosen, &advisor, &err), &err);
    qbid_options_free(chosen);
    return advisor;
}

static log_t *load_log(const advise_options_t *options, char **paths)
{
    log_t *log = NULL;
    qbid_error_t err;
    check_usage(log_load(&options->source, paths, 1, &log, &err), &err);
    if (qbid_workload_require(log->workload, QBID_COLUMN_RUN_TIME, &err) !=
            QBID_OK ||
        (options->user && qbid_workload_require(log->workload, QBID_COLUMN_USER,
                                                &err) != QBID_OK))
        die_input("%s: %s", log->title, err.message);
    log_check_sizes(log, false);
    log_check_users(log);
    if (qbid_workload_require(log->workload, QBID_COLUMN_USED_MEMORY, &err) !=
        QBID_OK)
        remark("no advice on memory: %s", err.message);
    return log;
}

static void replay(qbid_advisor_t *advisor, log_t *log)
{
    qbid_job_t *job = NULL;
    qbid_outcome_t outcome = {.size = sizeof outcome};
    qbid_error_t err;
    check_input(qbid_job_new(&job, &err), &err);
    qbid_advisor_set_time_zone(advisor, time_zone_offset, log->time_zone);
    size_t skipped = 0;
    for (size_t i = 0; i < log->info.jobs; i++) {
        progress_show("Replaying", (double)i, (double)log->info.jobs);
        check_input(qbid_workload_job(log->workload, i, job, &outcome, &err),
                    &err);
        qbid_status_t status =
            qbid_advisor_replay(advisor, job, &outcome, &err);
        if (status == QBID_ERR_REFUSED || status == QBID_ERR_LIMIT)
            skipped++;
        else if (status != QBID_DONE)
            check_input(status, &err);
    }
    check_input(qbid_advisor_advance(advisor, INFINITY, &err), &err);
    progress_clear();
    if (skipped)
        remark("skipped %s: the same id and submit time as another",
               count_words((double)skipped, "job"));
    qbid_job_free(job);
}

static void advise(const advise_options_t *options, char **paths)
{
    const outputs_t outputs = {.report = options->report,
                               .json = options->json};
    output_check(outputs);
    qbid_advisor_t *advisor = new_advisor(options);
    log_t *log = load_log(options, paths);
    replay(advisor, log);
    json_t *result = advise_summarise(advisor, log, options->user);
    if (options->report)
        advise_write_page(options->report, log->title, result);
    if (options->json)
        print_json(result);
    else if (!output_takes_stdout(outputs))
        advise_print(result);
    json_decref(result);
    qbid_advisor_free(advisor);
    log_free(log);
}

int advise_command(int argc, char **argv)
{
    advise_options_t options = {0};
    const GOptionEntry entries[] = {
        {"user", 0, 0, G_OPTION_ARG_STRING, &options.user,
         "Show only this user's jobs", "NAME"},
        REPORT_OPTION(&options.report),
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options.settings,
         "Set one of the advisor's options; repeatable", "NAME=VALUE"},
        {"list-options", 0, 0, G_OPTION_ARG_NONE, &options.list_options,
         "List the options for --set", NULL},
        JSON_OPTION(&options.json),
        {0}};
    const syntax_t syntax = {
        .operands = "LOG...",
        .summary = "Say what time and memory each kind of job should ask for, "
                   "and what\nthe requests have wasted. It changes no job.",
        .details = "Examples:\n"
                   "  qbid advise site.sacct --report advice.html\n"
                   "  qbid advise site.sacct --user ada\n",
        .entries = entries,
        .group = log_option_group(&options.source),
        .most = G_MAXINT};
    parse_arguments(&syntax, argc, argv);
    if (options.list_options)
        print_component_options(qbid_advisor_option);
    else
        advise(&options, argv + 1);
    log_source_clear(&options.source);
    free_arguments(entries);
    return EXIT_SUCCESS;
}
