/* qbid profile: replay a log through a profiler, and score its forecasts. */
#include "commands.h"
#include "common/arguments.h"
#include "common/output_file.h"
#include "common/state_lock.h"
#include "common/tasks.h"
#include "profile/profile.h"
#include "report/report.h"

#include <string.h>

static void replay_model(size_t index, void *data)
{
    comparison_t *comparison = data;
    comparison->runs[index] = replay_log(comparison->options, comparison->log,
                                         comparison->profilers[index]);
}

static comparison_t compare(const profile_options_t *options, log_t *log)
{
    static const char *const baselines[] = {"last2", "request"};
    comparison_t all = {options, log, 1, {open_profiler(options)}};
    for (size_t i = 0; i < G_N_ELEMENTS(baselines); i++)
        if (strcmp(baselines[i], qbid_profiler_model(all.profilers[0])) != 0)
            all.profilers[all.count++] = new_baseline(options, baselines[i]);
    size_t jobs = qbid_workload_count(log->workload);
    tasks_run(&(tasks_t){all.count, replay_model, .data = &all,
                         .label = "Replaying", .work = all.count * jobs});

    profile_collect(&all);
    return all;
}

/* The state is saved last, so that a failed run can simply be repeated. */
static void profile_log(const profile_options_t *options, log_t *log)
{
    qbid_state_lock_t *lock =
        options->state ? lock_state(options->state) : NULL;
    comparison_t comparison = compare(options, log);
    json_t *result = profile_summarise(&comparison);
    remark_on_skips(&comparison);
    if (options->predictions)
        profile_write_predictions(options->predictions, &comparison);
    if (options->report)
        profile_write_page(options->report, &comparison, result);
    qbid_error_t err;
    if (options->state)
        check_input(qbid_profiler_save_file(comparison.profilers[0],
                                            options->state, &err),
                    &err);
    qbid_state_unlock(lock);

    if (options->json)
        print_json(result);
    else if (!output_takes_stdout(profile_outputs(options)))
        profile_print_summary(&comparison, result);
    json_decref(result);
    for (size_t i = 0; i < comparison.count; i++) {
        qbid_scoring_free(comparison.runs[i]);
        qbid_profiler_free(comparison.profilers[i]);
    }
    g_array_unref(comparison.scored);
    g_ptr_array_unref(comparison.users);
}

static void carry_out(const profile_options_t *options, char **paths)
{
    if (profile_is_of_waits(options)) {
        profile_waits(options, paths);
    } else if (options->list_options) {
        print_library_options(qbid_profiler_option, options->model);
    } else if (options->grid) {
        profile_grid(options, paths);
    } else {
        output_check(profile_outputs(options));
        /* Bad usage shows at once. A state file may yet name the model. */
        if (options->model || !options->state)
            qbid_profiler_free(new_profiler(options, NULL));
        log_t *log = profile_load_log(options, paths);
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
        {"target", 0, 0, G_OPTION_ARG_STRING, &options.target_name,
         "What to forecast: runtime (the default), memory or wait", "NAME"},
        {"at", 0, 0, G_OPTION_ARG_STRING, &options.at,
         "When to forecast each job: submit (the default) or start", "MOMENT"},
        {"requested-only", 0, 0, G_OPTION_ARG_NONE, &options.requested_only,
         "Leave out the jobs that have no request for the target", NULL},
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
                   "  qbid profile jobs.sacct --target memory\n"
                   "  qbid profile jobs.sacct --target wait\n"
                   "  qbid profile yesterday.sacct --state site.state\n"
                   "  qbid profile jobs.swf.gz --model evolved \\\n"
                   "      --grid memory=10,20,50 --grid generations=4,10,50\n",
        .entries = entries,
        .group = log_option_group(&options.source),
        .most = G_MAXINT};
    parse_arguments(&syntax, argc, argv);
    profile_choose_target(&options);
    carry_out(&options, argv + 1);
    log_source_clear(&options.source);
    free_arguments(entries);
    return EXIT_SUCCESS;
}
