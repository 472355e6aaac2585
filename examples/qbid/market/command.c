#include "commands.h"
#include "common/answer.h"
#include "common/arguments.h"
#include "common/csv_writer.h"
#include "common/output_file.h"
#include "common/state_lock.h"
#include "common/tasks.h"
#include "common/units.h"
#include "common/values.h"
#include "market/market.h"
#include "report/report.h"

#include <math.h>

#define MAX_THREADS 1024
#define JOBS_PER_STEP 1024

#define JOBS_HEADER                                                         \
    "seed,job,consumer,strategy,release,duration,valuation,bid,completion," \
    "paid,mechanism,declared,start,provider,status,reason"

#define TEXT(name, field, help, value)                             \
    {                                                              \
        name, 0, 0, G_OPTION_ARG_STRING, &flags.field, help, value \
    }
#define PATH(name, field, help, value)                               \
    {                                                                \
        name, 0, 0, G_OPTION_ARG_FILENAME, &flags.field, help, value \
    }
#define SWITCH(name, field, help)                               \
    {                                                           \
        name, 0, 0, G_OPTION_ARG_NONE, &flags.field, help, NULL \
    }

static const char summary[] =
    "Let consumers bid for machines, and compare the cost per job by "
    "mechanism\n"
    "and strategy. The jobs come from a log, --workload or --job-folder.";

static const char details[] =
    "Strategies: truth, adaptive, q, zip, zic, gd, mgd, gdx, kaplan and aa. A\n"
    "group can have options of its own, as in q:epsilon=0.2=5.\n"
    "\n"
    "Examples:\n"
    "  qbid market --workload paper1 --consumers truth=50 --seeds 20\n"
    "  qbid market --workload wave --mechanism cda --max-bid 4 --seeds 20\n"
    "  qbid market cluster.swf.gz --durations profiler --report market.html\n"
    "  qbid market cluster.swf.gz --mechanism cluster --consumers adaptive\n"
    "  qbid market --job-folder jobs --provider-folder providers --jobs -\n"
    "  qbid market --workload wave --seeds 100 --shard 3/10 > shard3.json\n"
    "  qbid market --merge shard*.json";

/* The runs of one shard, on their way through the threads. */
typedef struct market_batch {
    const market_study_t *study;
    size_t first;
    market_run_t *runs;
    json_t **tallies, *ordered;
    csv_writer_t *jobs;     /* Gets each job; or NULL. */
    qbid_bundle_t *learned; /* Gets the learners as they end; or NULL. */
} market_batch_t;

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

static outputs_t outputs_of(const market_flags_t *flags)
{
    return (outputs_t){flags->state, flags->jobs, flags->report,
                       flags->json || flags->shard, JOBS_HEADER};
}

/* With times in hours from the workload's start. */
static void write_jobs(csv_writer_t *csv, const market_run_t *run)
{
    qbid_experiment_info_t info = {.size = sizeof info};
    qbid_experiment_job_t job = {.size = sizeof job};

    qbid_experiment_info(run->experiment, &info, NULL);
    for (size_t i = 0;
         qbid_experiment_job(run->experiment, i, &job, NULL) == QBID_OK; i++) {
        double end = job.ending == QBID_COMPLETED ? job.end : NAN;
        csv_number(csv, (double)run->seed);
        if (job.tasks > 1) {
            char *id = g_strdup_printf("%s_%u", job.id, job.task);
            csv_text(csv, id);
            g_free(id);
        } else if (job.id)
            csv_text(csv, job.id);
        else
            csv_number(csv, (double)i);
        csv_number(csv, job.consumer);
        csv_text(csv, job.strategy);
        csv_number(csv, (job.release - info.origin) / HOUR);
        csv_number(csv, job.run_time / HOUR);
        csv_number(csv, job.valuation);
        csv_number(csv, job.bid);
        csv_number(csv, (end - info.origin) / HOUR);
        csv_number(csv, job.paid);
        csv_text(csv, run->mechanism);
        csv_number(csv, job.declared / HOUR);
        csv_number(csv, (job.start - info.origin) / HOUR);
        csv_number(csv, job.provider);
        csv_text(csv, job.refusal ? "refused" : qbid_ending_name(job.ending));
        csv_text(csv, job.refusal ? job.refusal : "");
        csv_end_row(csv);
    }
}

static void simulate(size_t index, void *data)
{
    market_batch_t *batch = data;
    market_run_t *run = &batch->runs[index];
    qbid_status_t status;
    qbid_error_t err;

    *run = market_run_new(batch->study, batch->first + index);
    while ((status = qbid_experiment_step(run->experiment, JOBS_PER_STEP,
                                          &err)) == QBID_OK)
        tasks_advance(JOBS_PER_STEP);
    if (status != QBID_DONE)
        check_input(status, &err);
    batch->tallies[index] = market_tally(run);
    /* Only a run that has something to write waits for its turn in full. */
    if (run->baseline || (!batch->jobs && !batch->learned))
        g_clear_pointer(&run->experiment, qbid_experiment_free);
}

static void collect(size_t index, void *data)
{
    market_batch_t *batch = data;
    market_run_t *run = &batch->runs[index];
    qbid_error_t err;

    if (run->experiment && batch->jobs)
        write_jobs(batch->jobs, run);
    if (run->experiment && batch->learned)
        check_input(qbid_experiment_save_learners(run->experiment,
                                                  batch->learned, &err),
                    &err);
    qbid_experiment_free(run->experiment);
}

static json_t *run_shard(const market_study_t *study, shard_t shard,
                         size_t threads, qbid_bundle_t *learned)
{
    const char *path = study->flags->jobs;
    csv_writer_t csv = path ? csv_open(path, JOBS_HEADER) : (csv_writer_t){0};
    shard_t next = {shard.index + 1, shard.count};
    size_t first = shard_first_run(shard, study->runs);
    size_t count = shard_first_run(next, study->runs) - first;
    size_t jobs = (size_t)get_figure(study->description, "jobs");
    market_batch_t batch = {.study = study,
                            .first = first,
                            .runs = g_new(market_run_t, count),
                            .tallies = g_new(json_t *, count),
                            .jobs = path ? &csv : NULL,
                            .learned = learned};
    json_t *tallies = json_array();

    tasks_run(&(tasks_t){.count = count,
                         .run = simulate,
                         .finish = path || learned ? collect : NULL,
                         .data = &batch,
                         .threads = threads,
                         .label = "Simulating",
                         .work = count * jobs});
    if (path)
        csv_close(&csv);
    for (size_t i = 0; i < count; i++)
        json_array_append_new(tallies, batch.tallies[i]);
    g_free(batch.runs);
    g_free(batch.tallies);
    return tallies;
}

/* The state is saved last, so that a failed run can simply be repeated. */
static void conclude(const market_flags_t *flags, json_t *setup,
                     const json_t *tallies, const qbid_bundle_t *learned)
{
    json_t *result = market_summarise(setup, tallies);
    qbid_error_t err;

    market_add_answer(result);
    if (flags->report)
        market_write_report(result, tallies, flags->report);
    if (learned)
        check_input(qbid_bundle_save_file(learned, flags->state, &err), &err);
    if (flags->json) {
        print_json(result);
    } else if (!output_takes_stdout(outputs_of(flags))) {
        print_answer(result);
        market_show_setup(result, NULL);
        market_show_tables(result, NULL);
    }
    json_decref(result);
}

static bool is_given(const GOptionEntry *entry)
{
    if (entry->arg == G_OPTION_ARG_NONE)
        return *(gboolean *)entry->arg_data;
    if (entry->arg == G_OPTION_ARG_STRING_ARRAY)
        return *(char ***)entry->arg_data;
    return *(char **)entry->arg_data;
}

static void merge(const market_flags_t *flags, const GOptionEntry *entry)
{
    static const char *const allowed[] = {"merge", "json", "report", NULL};
    json_t *setup = NULL;
    json_t *tallies = NULL;

    if (!flags->operands[0])
        die_usage("--merge needs the files of the shards");
    for (; entry->long_name; entry++)
        if (is_given(entry) && !g_strv_contains(allowed, entry->long_name))
            die_usage("--%s does not go with --merge: the shards say what was "
                      "run",
                      entry->long_name);
    log_remark_on_unused(&flags->log_source);
    shards_merge(flags->operands, &setup, &tallies);
    conclude(flags, setup, tallies, NULL);
    json_decref(setup);
    json_decref(tallies);
}

static void experiment_with(const market_flags_t *flags)
{
    shard_t shard = flags->shard ? shard_parse(flags->shard) : (shard_t){0, 1};
    size_t threads =
        count_value("--threads", flags->threads, 0, 1, MAX_THREADS);
    qbid_bundle_t *learned = NULL;
    qbid_error_t err;

    if (flags->state && (flags->shard || count_value("--seeds", flags->seeds, 1,
                                                     1, UINT64_MAX) > 1))
        die_usage("--state keeps the learners of one run, so it does not go "
                  "with --seeds or --shard");
    if (flags->shard && flags->report)
        die_usage("give --report to --merge, not to a shard");

    qbid_state_lock_t *lock = flags->state ? lock_state(flags->state) : NULL;
    market_study_t study = market_study_new(flags);
    /* The runs start from one copy of the state, and save into another. */
    if (flags->state)
        check_input(study.state
                        ? qbid_bundle_load_file(flags->state, &learned, &err)
                        : qbid_bundle_new(&learned, &err),
                    &err);

    json_t *tallies = run_shard(&study, shard, threads, learned);
    if (flags->shard)
        shard_print(shard, study.description, tallies);
    else
        conclude(flags, study.description, tallies, learned);
    qbid_bundle_free(learned);
    qbid_state_unlock(lock);
    json_decref(tallies);
    market_study_free(&study);
}

int market_command(int argc, char **argv)
{
    market_flags_t flags = {0};
    const GOptionEntry entries[] = {
        TEXT("workload", workload,
             "Generate jobs: paper1, paper2, paper3, wave, wide or steady",
             "NAME"),
        PATH("job-folder", job_folder, "Take the jobs from JSDL files", "DIR"),
        PATH("provider-folder", provider_folder,
             "Take the machines from JSDL files", "DIR"),
        TEXT("mechanism", mechanisms,
             "A list of dlgm, fifo, cda, share and pay-as-bid (the default), "
             "or cluster",
             "LIST"),
        TEXT("consumers", consumers,
             "Strategies and their counts (default: truth=49,adaptive=1)",
             "LIST"),
        TEXT("sellers", sellers,
             "The same for providers (default: zip in cda, unpaid in dlgm)",
             "LIST"),
        TEXT("machines", machines,
             "Default: 50, or as many as keep a log's load at 0.9", "N"),
        TEXT("cpus", cpus, "In cluster: the processors of one pool", "N"),
        PATH("cluster", cluster,
             "In cluster: the nodes and limits, as for qbid replay", "FILE"),
        TEXT("valuation-spread", spread,
             "Log-normal valuations with a mean of 1 (default in cluster: 1.5)",
             "SIGMA"),
        TEXT("allowance", allowance,
             "In cluster: money for each job (default: 1), or unlimited",
             "MONEY"),
        TEXT("allowance-by", allowance_by,
             "Share the allowance out by jobs (default) or work", "PART"),
        TEXT("savings", savings,
             "A user can save the allowance of T (default: 30d)", "T"),
        TEXT("max-bid", max_bid,
             "The highest bid, as a multiple of the valuation (default: 1)",
             "FACTOR"),
        TEXT("durations", durations,
             "What jobs declare: actual (default), requested or profiler",
             "KIND"),
        TEXT("model", model, "The profiler's model (default: neural)", "NAME"),
        TEXT("min-runtime", min_run_time, "Leave out a log's shorter jobs",
             "T"),
        TEXT("max-runtime", max_run_time, "Leave out a log's longer jobs", "T"),
        SWITCH("run-as-requested", run_as_requested,
               "Let a log's jobs run for their requested time"),
        TEXT("count", count, "Generate N jobs, or take a log's first N", "N"),
        TEXT("validity", validity, "A bid expires unless it starts within T",
             "T"),
        TEXT("budget", budget, "The money that each consumer has", "MONEY"),
        PATH("policy", policy, "The consumers' pricing and scoring rules",
             "FILE"),
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags.settings,
         "Set an option, such as q.epsilon=0.2, cda.reserve=2 or "
         "sellers.tick=0.01",
         "NAME=VALUE"},
        TEXT("list-options", list_options,
             "List the options of a mechanism or strategy", "NAME"),
        TEXT("seed", seed, "The first seed (default: 1)", "N"),
        TEXT("seeds", seeds, "How many seeds to run (default: 1)", "COUNT"),
        SWITCH("no-baseline", no_baseline,
               "Skip the truthful twin of each run, and so the gains"),
        TEXT("threads", threads, "Default: one for each core", "N"),
        TEXT("shard", shard, "Run one share of the seeds, and print it as JSON",
             "I/N"),
        SWITCH("merge", merge, "Give the result of the shards' files"),
        PATH("state", state,
             "Start the learners from FILE, and save them there", "FILE"),
        PATH("jobs", jobs, "Write each job as CSV, with times in hours",
             "FILE"),
        REPORT_OPTION(&flags.report),
        JSON_OPTION(&flags.json),
        {0},
    };
    const syntax_t syntax = {.operands = "[LOG...]",
                             .summary = summary,
                             .details = details,
                             .entries = entries,
                             .group = log_option_group(&flags.log_source),
                             .most = G_MAXINT};

    parse_arguments(&syntax, argc, argv);
    flags.operands = argv + 1;
    output_check(outputs_of(&flags));
    if (flags.list_options)
        list_options(flags.list_options);
    else if (flags.merge)
        merge(&flags, entries);
    else
        experiment_with(&flags);
    free_arguments(entries);
    log_source_clear(&flags.log_source);
    return EXIT_SUCCESS;
}
