/* qbid profile: replay a log through a profiler, and score its forecasts. */
#include "commands.h"
#include "common/arguments.h"
#include "common/csv_writer.h"
#include "common/output_file.h"
#include "common/state_lock.h"
#include "common/values.h"
#include "profile/profile.h"
#include "report/report.h"

#include <math.h>

/* A log of waiting jobs is still news to a state file. */
static void check_has_work(const profile_options_t *options, const log_t *log)
{
    bool has_taken = false, has_scored = false;
    for (size_t i = 0; i < log->count && !has_scored; i++) {
        const log_job_t *job = &log->jobs[i];
        bool taken = !options->requested_only || !isnan(request_of(job));
        has_taken |= taken;
        has_scored |= taken && job->run_time > 0;
    }
    if (!has_taken)
        die_input("%s: no job has a requested time, so --requested-only leaves "
                  "none",
                  log->title);
    if (!has_scored && !options->state)
        die_input("%s: no job has a run time above 0", log->title);
}

static log_t *load_log(const profile_options_t *options, char **paths)
{
    uint64_t seed = count_value("--seed", options->seed, 1, 0, UINT64_MAX);
    log_t *log = NULL;
    qbid_error_t err;
    check_usage(log_load(&options->source, paths, seed, &log, &err), &err);
    check_has_work(options, log);
    return log;
}

static void write_predictions(const char *path, const run_t *run)
{
    csv_writer_t csv =
        csv_open(path, "job,user,submit,requested,actual,predicted,bound");
    for (size_t i = 0; i < run->count; i++) {
        const prediction_t *prediction = &run->predictions[i];
        const log_job_t *job = prediction->job;
        csv_text(&csv, job->id);
        csv_text(&csv, log_user(run->log, job->user));
        csv_number(&csv, job->submit);
        csv_number(&csv, request_of(job));
        csv_number(&csv, actual_of(job));
        csv_number(&csv, prediction->wall_time);
        csv_number(&csv, prediction->bound);
        csv_end_row(&csv);
    }
    csv_close(&csv);
}

static comparison_t compare(const profile_options_t *options, log_t *log,
                            qbid_profiler_t *profiler)
{
    comparison_t comparison = {
        .models = {qbid_profiler_model(profiler), "last2", "request"}};
    run_t *main_run = &comparison.runs[RUN_MODEL];
    *main_run = (run_t){.log = log,
                        .requested_only = options->requested_only,
                        .calibrate = options->report != NULL,
                        .label = "Replaying"};
    run_replay(main_run, profiler);

    for (size_t i = RUN_MODEL + 1; i < RUN_COUNT; i++) {
        if (!is_distinct(&comparison, i))
            continue;
        qbid_profiler_t *baseline = NULL;
        qbid_error_t err;
        check_input(
            qbid_profiler_new(comparison.models[i], NULL, &baseline, &err),
            &err);
        run_t *run = &comparison.runs[i];
        *run = (run_t){.log = log,
                       .requested_only = options->requested_only,
                       .label = "Replaying a baseline"};
        run_replay(run, baseline);
        run_narrow(run, main_run);
        qbid_profiler_free(baseline);
    }
    return comparison;
}

static outputs_t outputs_of(const profile_options_t *options)
{
    return (outputs_t){options->state, options->predictions, options->report,
                       options->json};
}

/* The state is saved last, so that a failed run can simply be repeated. */
static void profile_log(const profile_options_t *options, log_t *log)
{
    qbid_state_lock_t *lock =
        options->state ? lock_state(options->state) : NULL;
    qbid_profiler_t *profiler = open_profiler(options);
    comparison_t comparison = compare(options, log, profiler);
    json_t *result = profile_summarise(&comparison);
    remark_on_skips(&comparison.runs[RUN_MODEL]);
    if (options->predictions)
        write_predictions(options->predictions, &comparison.runs[RUN_MODEL]);
    if (options->report)
        profile_write_page(options->report, &comparison, result);
    qbid_error_t err;
    if (options->state)
        check_input(qbid_profiler_save_file(profiler, options->state, &err),
                    &err);
    qbid_state_unlock(lock);

    if (options->json)
        print_json(result);
    else if (!output_takes_stdout(outputs_of(options)))
        profile_print_summary(&comparison, result);
    json_decref(result);
    for (size_t i = 0; i < RUN_COUNT; i++)
        run_clear(&comparison.runs[i]);
    qbid_profiler_free(profiler);
}

static void carry_out(const profile_options_t *options, char **paths)
{
    if (options->list_options) {
        print_library_options(qbid_profiler_option, options->model);
    } else if (options->grid) {
        grid_t *grid = grid_new(options);
        log_t *log = load_log(options, paths);
        grid_run(grid, log);
        grid_free(grid);
        log_free(log);
    } else {
        output_check(outputs_of(options));
        /* Bad usage shows at once. A state file may yet name the model. */
        if (options->model || !options->state)
            qbid_profiler_free(new_profiler(options, NULL));
        log_t *log = load_log(options, paths);
        profile_log(options, log);
        log_free(log);
    }
}

int profile_command(int argc, char **argv)
{
    profile_options_t options = {0};
    const GOptionEntry entries[] = {
        {"model", 0, 0, G_OPTION_ARG_STRING, &options.model,
         "neural (the default), evolved, last2 or request", "NAME"},
        {"requested-only", 0, 0, G_OPTION_ARG_NONE, &options.requested_only,
         "Leave out the jobs that have no requested time", NULL},
        {"state", 0, 0, G_OPTION_ARG_FILENAME, &options.state,
         "Go on from this file if it exists, and save what is learned", "FILE"},
        {"predictions", 0, 0, G_OPTION_ARG_FILENAME, &options.predictions,
         "Write each job's forecast as CSV; - is standard output", "FILE"},
        REPORT_OPTION(&options.report),
        {"seed", 0, 0, G_OPTION_ARG_STRING, &options.seed,
         "Seed the model (default 1)", "N"},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options.settings,
         "Set one of the model's options; repeatable", "NAME=VALUE"},
        {"grid", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options.grid,
         "Replay once for each value; repeat it to try every combination",
         "NAME=V1,V2"},
        {"list-options", 0, 0, G_OPTION_ARG_NONE, &options.list_options,
         "List the model's options for --set and --grid", NULL},
        JSON_OPTION(&options.json),
        {0}};
    const syntax_t syntax = {
        .operands = "LOG...",
        .summary = "Forecast each job of a log from what was known when it was "
                   "submitted,\nand score the forecasts against two baselines.",
        .details = "Examples:\n"
                   "  qbid profile jobs.swf.gz --report jobs.html\n"
                   "  qbid profile yesterday.sacct --state site.state\n"
                   "  qbid profile jobs.swf.gz --model evolved \\\n"
                   "      --grid memory=10,20,50 --grid generations=4,10,50\n",
        .entries = entries,
        .group = log_option_group(&options.source),
        .most = G_MAXINT};
    parse_arguments(&syntax, argc, argv);
    carry_out(&options, argv + 1);
    log_source_clear(&options.source);
    free_arguments(entries);
    return EXIT_SUCCESS;
}
