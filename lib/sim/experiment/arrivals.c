/* The jobs of an experiment: generated, from a log, or the host's. */
#include "core/collections/hash.h"
#include "core/text/text.h"
#include "job/job.h"
#include "sim/experiment/run.h"

#include <inttypes.h>
#include <stdlib.h>

#define HOUR QB_SECONDS_PER_HOUR
#define WEEK (7 * QB_SECONDS_PER_DAY)
#define DEFAULT_MACHINES 50
#define TARGET_LOAD 0.9

/* The paper's durations, and the valuations that fit its FIFO results. */
#define MEAN_HOURS 5.0
#define HOURS_VARIANCE 3.0
#define MEAN_VALUATION 3.6
#define WIDE_VALUATION 30.0

const char *const qb_experiment_generators[] = {
    "paper1", "paper2", "paper3", "wave", "wide", "steady", NULL};

static const struct qb_experiment_generator {
    uint32_t count;
    double rate;  /* Jobs per second, or 0 for the target load. */
    double swing; /* Of the weekly wave, as a share of the mean rate. */
    bool wide;    /* Valuations are log-uniform. */
} generators[] = {
    {.count = 751, .rate = 0.1},
    {.count = 1502, .rate = 0.3},
    {.count = 3004, .rate = 0.5},
    {.count = 100000, .swing = 0.6},
    {.count = 100000, .swing = 0.6, .wide = true},
    {.count = 100000},
};

/* NULL unless the jobs are generated. */
static const struct qb_experiment_generator *
generator_of(const qbid_experiment_t *run)
{
    if (run->setup.workload || run->setup.jobs)
        return NULL;
    return &generators[run->settings.generator];
}

bool qb_experiment_is_from_paper(const qbid_experiment_t *run)
{
    return generator_of(run) && generator_of(run)->rate > 0;
}

/* A site cuts a run time to the request, as its replays do. */
static double run_time_of(const qbid_experiment_t *run,
                          const qb_experiment_entry_t *entry)
{
    const qb_workload_job_t *job = qb_experiment_logged(run, entry);

    if (run->settings.run_as_requested)
        return job->requested;
    return run->setup.site ? run->setup.site->jobs[entry->source].run_time
                           : job->run_time;
}

/* The count that a log's job goes into. */
static uint64_t *count_for(qbid_experiment_t *run,
                           const qb_experiment_entry_t *entry)
{
    const qb_workload_job_t *job = qb_experiment_logged(run, entry);
    const qb_experiment_settings_t *settings = &run->settings;

    if (!(job->run_time > 0))
        return &run->info.no_run_time;
    if (!isfinite(job->requested) &&
        (settings->run_as_requested ||
         settings->durations == QB_DECLARE_REQUESTED))
        return &run->info.no_request;
    if (run_time_of(run, entry) < settings->min_run_time)
        return &run->info.too_short;
    if (run_time_of(run, entry) > settings->max_run_time)
        return &run->info.too_long;
    if (settings->count && run->info.jobs == settings->count)
        return &run->info.past_count;
    return &run->info.jobs;
}

/* Leaves in `load` the machines that the jobs keep busy on average. */
static qbid_status_t filter_log(qbid_experiment_t *run, size_t logged)
{
    qbid_experiment_info_t *info = &run->info;
    double work = 0;
    double last = 0;

    for (uint32_t i = 0; i < logged; i++) {
        qb_experiment_entry_t *entry = &run->entries[info->jobs];
        entry->source = i;

        uint64_t *count = count_for(run, entry);
        if (count == &info->jobs) {
            work += qb_experiment_width(run, entry) * run_time_of(run, entry);
            last = qb_experiment_logged(run, entry)->submit;
        }
        ++*count;
    }
    if (!info->jobs)
        return qb_fail(&run->err, QBID_ERR_FORMAT,
                       "no job is left for the market: %" PRIu64 " have no run "
                       "time, %" PRIu64 " no requested time, and %" PRIu64
                       " are too short or too long",
                       info->no_run_time, info->no_request,
                       info->too_short + info->too_long);

    double first = qb_experiment_logged(run, run->entries)->submit;
    info->origin = qb_max(first, 0);
    info->load = work / (last - first);
    if (last > first)
        info->machines =
            (uint32_t)qb_clamp(ceil(work / (TARGET_LOAD * (last - first))), 1,
                               qb_min((double)info->jobs, QBID_MAX_PROVIDERS));
    return QBID_OK;
}

/* A job on the way to an order that the dependencies allow. */
typedef struct qb_experiment_node {
    struct qb_experiment_node *waiter; /* The one before it on the path. */
    size_t dependencies_seen;
    bool on_path, placed, ambiguous;
} qb_experiment_node_t;

static uint32_t tasks_of(const qbid_job_t *job)
{
    return (uint32_t)qb_job_number(job, QBID_JOB_TASKS, 1);
}

/* Depth first, without recursion, since a chain may be long. */
static qbid_status_t place(qbid_experiment_t *run, const qb_table_t *by_id,
                           qb_experiment_node_t *nodes, size_t first)
{
    for (qb_experiment_node_t *node = &nodes[first]; node && !node->placed;) {
        const qbid_job_t *job = run->setup.jobs[node - nodes];
        const char *id = qbid_job_dependency(job, node->dependencies_seen++);
        node->on_path = id != NULL;
        if (!id) {
            node->placed = true;
            for (uint32_t task = 0; task < tasks_of(job); task++)
                run->entries[run->info.jobs++] = (qb_experiment_entry_t){
                    .record = {.task = task, .tasks = tasks_of(job)},
                    .source = (uint32_t)(node - nodes)};
            node = node->waiter;
            continue;
        }

        const size_t *index = qb_table_find(by_id, qb_hash_text(id));
        if (!index || nodes[*index].ambiguous || nodes[*index].on_path)
            return qb_fail(&run->err, QBID_ERR_FORMAT,
                           "job '%.100s' depends on '%.100s', but %s",
                           qb_job_text(job, QBID_JOB_ID), id,
                           !index ? "no job has that id"
                           : nodes[*index].ambiguous
                               ? "several jobs have that id"
                               : "they wait for each other in a "
                                 "circle");
        if (!nodes[*index].placed) {
            nodes[*index].waiter = node;
            node = &nodes[*index];
        }
    }
    return QBID_OK;
}

static qbid_status_t order_jobs(qbid_experiment_t *run, size_t count)
{
    qb_experiment_node_t *nodes = calloc(count, sizeof *nodes);
    qbid_status_t status = QBID_OK;
    qb_table_t by_id;

    qb_table_init(&by_id, sizeof(size_t));
    if (!nodes || !qb_table_reserve(&by_id, count))
        status = qb_fail_memory(&run->err);
    for (size_t i = 0; status == QBID_OK && i < count; i++) {
        uint64_t id =
            qb_hash_text(qb_job_text(run->setup.jobs[i], QBID_JOB_ID));
        const size_t *namesake = qb_table_find(&by_id, id);
        if (namesake)
            nodes[*namesake].ambiguous = true;
        else
            *(size_t *)qb_table_add(&by_id, id) = i;
    }
    for (size_t i = 0; status == QBID_OK && i < count; i++)
        status = place(run, &by_id, nodes, i);
    qb_table_release(&by_id);
    free(nodes);
    return status;
}

qbid_status_t qb_experiment_select_jobs(qbid_experiment_t *run)
{
    const qbid_experiment_setup_t *setup = &run->setup;
    size_t count = setup->site       ? setup->site->count
                   : setup->workload ? setup->workload->count
                                     : 0;
    size_t given = 0;

    if (setup->jobs && (setup->workload || !*setup->jobs))
        return qb_fail(&run->err, QBID_ERR_INVALID,
                       "setup: give a workload or at least one job, not both");
    for (; setup->jobs && setup->jobs[given]; given++)
        count += tasks_of(setup->jobs[given]);
    if (setup->jobs && count > QB_EXPERIMENT_MAX_JOBS)
        return qb_fail(&run->err, QBID_ERR_LIMIT,
                       "the jobs have %zu tasks, and an experiment takes %d",
                       count, QB_EXPERIMENT_MAX_JOBS);
    if (generator_of(run))
        run->info.jobs = count = run->settings.count ? run->settings.count
                                                     : generator_of(run)->count;
    run->entries = calloc(count ? count : 1, sizeof *run->entries);
    if (!run->entries)
        return qb_fail_memory(&run->err);
    for (size_t i = 0; i < QB_COUNT(run->streams); i++)
        qbid_random_seed(&run->streams[i], run->settings.seed, i);
    run->info.machines = DEFAULT_MACHINES;
    run->info.load = NAN;
    if (setup->jobs)
        return order_jobs(run, given);
    return setup->workload ? filter_log(run, count) : QBID_OK;
}

/* A Poisson process at the wave's peak rate, thinned to follow the wave. */
static double draw_release(qbid_experiment_t *run, double clock)
{
    const struct qb_experiment_generator *generator = generator_of(run);
    qbid_random_t *random = &run->streams[QB_STREAM_ARRIVALS];
    double peak = 1 + generator->swing;
    double places = run->on_cluster ? run->info.cpus : run->info.machines;
    double rate = generator->rate > 0
                      ? generator->rate
                      : TARGET_LOAD * places / (MEAN_HOURS * HOUR);
    double sine;
    double cosine;

    do {
        clock += qbid_random_exponential(random) / (rate * peak);
        qb_sincos_turns(clock / WEEK, &sine, &cosine);
    } while (peak * qbid_random_uniform(random) > 1 + generator->swing * sine);
    return clock;
}

static double draw_valuation(qbid_experiment_t *run)
{
    qbid_random_t *random = &run->streams[QB_STREAM_VALUATIONS];
    double sigma = run->settings.valuation_spread;

    if (sigma >= 0)
        return qb_exp(sigma * (qbid_random_normal(random) - sigma / 2));
    if (!generator_of(run) || !generator_of(run)->wide)
        return qb_max(1, MEAN_VALUATION + qbid_random_normal(random));
    return round(100 *
                 qb_exp(qb_log(WIDE_VALUATION) * qbid_random_uniform(random))) /
           100;
}

static void draw(qbid_experiment_t *run, qb_experiment_entry_t *entry)
{
    qbid_experiment_job_t *job = &entry->record;

    job->ending = QBID_UNFINISHED;
    job->tasks += !job->tasks;
    job->bid = job->start = job->end = job->paid = job->provider = NAN;
    job->valuation = draw_valuation(run);
    if (run->on_cluster && run->setup.workload)
        job->consumer = qb_experiment_logged(run, entry)->user;
    else if (!run->jobs_name_owners)
        job->consumer = (uint32_t)qbid_random_below(
            &run->streams[QB_STREAM_OWNERS], run->buyers.count);
    job->strategy = qb_group_of(&run->buyers.groups, job->consumer)->label;
    if (run->setup.workload) {
        const qb_workload_job_t *logged = qb_experiment_logged(run, entry);
        job->id = logged->id;
        job->run_time = run_time_of(run, entry);
        job->release =
            run->info.origin +
            (logged->submit - qb_experiment_logged(run, run->entries)->submit);
        return;
    }

    double normal = qbid_random_normal(&run->streams[QB_STREAM_DURATIONS]);
    job->run_time =
        HOUR * qb_max(1, MEAN_HOURS + sqrt(HOURS_VARIANCE) * normal);
    if (!run->setup.jobs) {
        job->release = draw_release(
            run, entry == run->entries ? 0 : entry[-1].record.release);
        return;
    }

    const qbid_job_t *given = run->setup.jobs[entry->source];
    job->id = qb_job_text(given, QBID_JOB_ID);
    job->valuation = qb_job_number(given, QBID_JOB_VALUATION, job->valuation);
    if (qb_job_duration(given) > 0)
        job->run_time = qb_job_duration(given);
}

void qb_experiment_draw_jobs(qbid_experiment_t *run)
{
    for (size_t i = 0; i < run->info.jobs; i++) {
        qb_experiment_entry_t *entry = &run->entries[i];
        if (!entry->record.task) {
            draw(run, entry);
            continue;
        }
        entry->record = entry[-1].record;
        entry->record.task++;
    }
}

qbid_status_t qb_experiment_describe(qbid_experiment_t *run,
                                     const qb_experiment_entry_t *entry)
{
    const qbid_site_t *site = run->setup.site;
    char owner[QB_NUMBER_SIZE];

    if (run->setup.workload) {
        QB_TRY(site ? qb_site_describe(site, &site->jobs[entry->source],
                                       run->job, &run->err)
                    : qb_workload_fill(run->setup.workload,
                                       qb_experiment_logged(run, entry),
                                       run->job, &run->err));
        qbid_job_unset_number(run->job, QBID_JOB_TASKS);
        return QBID_OK;
    }
    if (run->setup.jobs) {
        qbid_job_t *previous = run->job;
        QB_TRY(qbid_job_clone(run->setup.jobs[entry->source], &run->job,
                              &run->err));
        qbid_job_free(previous);
    } else {
        qbid_job_reset(run->job);
    }
    /* Allowances and forecasts go by the user. */
    if (!run->on_cluster && (run->setup.jobs || !run->profiler))
        return QBID_OK;
    qb_format(owner, sizeof owner, "%u", entry->record.consumer);
    return qbid_job_set_text(run->job, QBID_JOB_USER, owner, &run->err);
}
