#include "commands.h"
#include "common/arguments.h"
#include "common/output_file.h"
#include "common/state_lock.h"
#include "common/values.h"
#include "market/flags.h"
#include "market/run.h"
#include "market/runner.h"
#include "market/shard.h"
#include "market/summary.h"

#define MAX_THREADS 1024

static void list_options(const char *name)
{
    qbid_option_info_t info = {.size = sizeof info};

    if (qbid_market_option(name, 0, &info, NULL) != QBID_ERR_INVALID)
        print_library_options(qbid_market_option, name);
    else if (qbid_strategy_option(name, 0, &info, NULL) != QBID_ERR_INVALID)
        print_library_options(qbid_strategy_option, name);
    else
        die_usage("--list-options: '%s' is no mechanism or strategy", name);
}

static outputs_t outputs_of(const flags_t *flags)
{
    return (outputs_t){flags->state, flags->jobs, flags->report,
                       flags->json || flags->shard};
}

/* Gives two copies: one for the runs to start from, and one to save into. */
static void load_state(const char *path, qbid_bundle_t **start,
                       qbid_bundle_t **learned)
{
    qbid_error_t err;
    qbid_status_t status = qbid_bundle_load_file(path, start, &err);

    if (status == QBID_ERR_NOT_FOUND) {
        check_input(qbid_bundle_new(learned, &err), &err);
        return;
    }
    check_input(status, &err);
    check_input(qbid_bundle_load_file(path, learned, &err), &err);
}

static void save_state(const char *path, const qbid_bundle_t *learned)
{
    qbid_error_t err;

    check_input(qbid_bundle_save_file(learned, path, &err), &err);
}

/* The state is saved last, so that a failed run can simply be repeated. */
static void conclude(const flags_t *flags, json_t *setup, const json_t *tallies,
                     const qbid_bundle_t *learned)
{
    json_t *result = summarise(setup, tallies);

    if (flags->report)
        write_report(result, tallies, flags->report);
    if (learned)
        save_state(flags->state, learned);
    if (flags->json)
        print_json(result);
    else if (!output_takes_stdout(outputs_of(flags)))
        print_result(result);
    json_decref(result);
}

static void merge(const flags_t *flags)
{
    static const char *const allowed[] = {"merge", "json", "report", NULL};
    const char *other = flags_other_than(flags, allowed);
    json_t *setup = NULL;
    json_t *tallies = NULL;

    if (!flags->operands[0])
        die_usage("--merge needs the files of the shards");
    if (other)
        die_usage("--%s does not go with --merge: the shards say what was run",
                  other);
    log_remark_on_unused(&flags->log_source);
    shards_merge(flags->operands, &setup, &tallies);
    conclude(flags, setup, tallies, NULL);
    json_decref(setup);
    json_decref(tallies);
}

static json_t *run_and_write(const flags_t *flags,
                             const experiment_t *experiment,
                             runner_options_t options)
{
    csv_writer_t jobs;

    if (flags->jobs) {
        jobs = jobs_csv_open(flags->jobs);
        options.jobs = &jobs;
    }

    json_t *tallies = run_experiment(experiment, &options);
    if (options.jobs)
        csv_close(options.jobs);
    return tallies;
}

static void check_runs(const flags_t *flags)
{
    if (flags->state && (flags->shard || count_value("--seeds", flags->seeds, 1,
                                                     1, UINT64_MAX) > 1))
        die_usage("--state keeps the learners of one run, so it does not go "
                  "with --seeds or --shard");
    if (flags->shard && flags->report)
        die_usage("give --report to --merge, not to a shard");
}

static void experiment_with(const flags_t *flags)
{
    shard_t shard = flags->shard ? shard_parse(flags->shard) : (shard_t){0, 1};
    runner_options_t options = {.threads = (unsigned)count_value(
                                    "--threads", flags->threads,
                                    g_get_num_processors(), 1, MAX_THREADS)};

    check_runs(flags);

    experiment_t experiment = experiment_from_flags(flags);
    size_t runs = experiment_run_count(&experiment);
    options.first_run = shard_first_run(shard, runs);
    options.end_run =
        shard_first_run((shard_t){shard.index + 1, shard.count}, runs);

    qbid_state_lock_t *lock = flags->state ? lock_state(flags->state) : NULL;
    if (flags->state)
        load_state(flags->state, &experiment.state, &options.learned);
    remark_on_unused(flags, &experiment);

    json_t *setup = experiment_describe(&experiment);
    json_t *tallies = run_and_write(flags, &experiment, options);
    if (flags->shard)
        shard_print(shard, setup, tallies);
    else
        conclude(flags, setup, tallies, options.learned);
    qbid_bundle_free(options.learned);
    qbid_state_unlock(lock);
    json_decref(setup);
    json_decref(tallies);
    experiment_free(&experiment);
}

int market_command(int argc, char **argv)
{
    flags_t flags = {0};

    flags_parse(&flags, argc, argv);
    output_check(outputs_of(&flags));
    if (flags.list_options)
        list_options(flags.list_options);
    else if (flags.merge)
        merge(&flags);
    else
        experiment_with(&flags);
    flags_free(&flags);
    return EXIT_SUCCESS;
}
