#include "market/workload.h"

#include "common/errors.h"
#include "common/results.h"
#include "common/values.h"
#include "log/tasks.h"

#include <qbid/market.h>

#include <math.h>

#define WEEK (7 * 24 * HOUR)

/* The paper's durations, and the valuations that fit its FIFO results. */
#define MEAN_HOURS 5.0
#define HOURS_VARIANCE 3.0
#define MEAN_VALUATION 3.6
#define WIDE_VALUATION 30.0

struct generator {
    size_t count;
    double rate;  /* Jobs per second, or 0 for the target load. */
    double swing; /* Of the weekly wave, as a share of the mean rate. */
    bool wide;    /* Valuations are log-uniform. */
};

static const char *const names[] = {"paper1", "paper2", "paper3", "wave",
                                    "wide",   "steady", NULL};

static const generator_t generators[] = {
    {.count = 751, .rate = 0.1},
    {.count = 1502, .rate = 0.3},
    {.count = 3004, .rate = 0.5},
    {.count = 100000, .swing = 0.6},
    {.count = 100000, .swing = 0.6, .wide = true},
    {.count = 100000},
};

workload_t workload_generate(const char *name, size_t count)
{
    int index = choice_value("--workload", name, 0, names);

    return (workload_t){.title = g_strdup(names[index]),
                        .count = count ? count : generators[index].count,
                        .generator = &generators[index]};
}

static double run_time_of(const workload_t *workload, const log_job_t *job)
{
    return workload->run_as_requested ? job->requested : job->run_time;
}

static const char *reason_to_leave_out(const workload_t *workload,
                                       const log_filter_t *filter,
                                       const log_job_t *job)
{
    double run_time = run_time_of(workload, job);

    if (!(job->run_time > 0))
        return "no run time";
    if (filter->needs_request && !isfinite(job->requested))
        return "no requested time";
    if (run_time < filter->min_run_time)
        return "shorter than --min-runtime";
    if (run_time > filter->max_run_time)
        return "longer than --max-runtime";
    if (filter->most && workload->records->len == filter->most)
        return "past --count";
    return NULL;
}

static void report_left_out(const workload_t *workload)
{
    const char *reason;
    json_t *count;

    json_object_foreach(workload->left_out, reason, count)
    {
        remark("left out %.0f of %zu jobs: %s", json_number_value(count),
               workload->log->count, reason);
    }
}

static const log_job_t *record_at(const workload_t *workload, size_t index)
{
    return g_ptr_array_index(workload->records, index);
}

workload_t workload_from_log(log_t *log, const log_filter_t *filter)
{
    workload_t workload = {.title = g_strdup(log->title),
                           .log = log,
                           .records = g_ptr_array_new(),
                           .tasks = number_tasks(log),
                           .run_as_requested = filter->run_as_requested,
                           .left_out = json_object()};

    for (size_t i = 0; i < log->count; i++) {
        const char *reason =
            reason_to_leave_out(&workload, filter, &log->jobs[i]);
        if (reason) {
            double before =
                json_number_value(json_object_get(workload.left_out, reason));
            set_figure(workload.left_out, reason, before + 1);
            continue;
        }
        g_ptr_array_add(workload.records, &log->jobs[i]);
        workload.work += run_time_of(&workload, &log->jobs[i]);
    }
    report_left_out(&workload);
    workload.count = workload.records->len;
    if (!workload.count)
        die_input("%s: no job is left for the market", log->title);

    double first = record_at(&workload, 0)->submit;
    workload.origin = MAX(first, 0);
    workload.span = record_at(&workload, workload.count - 1)->submit - first;
    return workload;
}

void workload_free(workload_t *workload)
{
    g_free(workload->title);
    g_free(workload->tasks);
    json_decref(workload->left_out);
    g_clear_pointer(&workload->log, log_free);
    g_clear_pointer(&workload->records, g_ptr_array_unref);
    g_clear_pointer(&workload->documents, g_ptr_array_unref);
    g_clear_pointer(&workload->owners, g_array_unref);
}

uint32_t workload_machines(const workload_t *workload)
{
    if (!workload->log || workload->span <= 0)
        return DEFAULT_MACHINES;

    double needed = ceil(workload->work / (TARGET_LOAD * workload->span));
    return (uint32_t)CLAMP(needed, 1,
                           (double)MIN(workload->count, QBID_MAX_PROVIDERS));
}

const char *workload_note(const workload_t *workload)
{
    if (workload->generator || (workload->log && workload->log->synthetic))
        return "The jobs, their consumers and their valuations are synthetic.";
    if (workload->log)
        return "Arrivals and run times are the log's. Consumers and "
               "valuations are synthetic, and each job takes one machine.";
    return "The jobs all arrive at once. A duration or valuation that a "
           "document does not give is synthetic, and so are the consumers.";
}

bool workload_is_from_paper(const workload_t *workload)
{
    return workload->generator && workload->generator->rate > 0;
}

const char *workload_job_id(const workload_t *workload, size_t index)
{
    if (workload->log)
        return record_at(workload, index)->id;
    if (workload->documents)
        return qbid_job_text(g_ptr_array_index(workload->documents, index),
                             QBID_JOB_ID);
    return NULL;
}

uint32_t workload_task(const workload_t *workload, size_t index)
{
    if (workload->log)
        return workload
            ->tasks[record_at(workload, index) - workload->log->jobs];
    /* Documents all arrive at once, and several may have one identifier. */
    return workload->documents ? (uint32_t)index : 0;
}

void workload_describe_job(const workload_t *workload, size_t index,
                           qbid_job_t **job)
{
    qbid_error_t err;

    if (workload->log) {
        check_input(
            log_fill_job(workload->log, record_at(workload, index), *job, &err),
            &err);
    } else if (workload->documents) {
        qbid_job_free(*job);
        check_input(
            qbid_job_clone(g_ptr_array_index(workload->documents, index), job,
                           &err),
            &err);
    } else {
        qbid_job_reset(*job);
    }
    qbid_job_unset_number(*job, QBID_JOB_TASKS);
}

arrivals_t arrivals_begin(const workload_t *workload, uint64_t seed,
                          uint32_t machines, uint32_t consumers)
{
    arrivals_t arrivals = {
        .workload = workload, .machines = machines, .consumers = consumers};

    for (size_t i = 0; i < G_N_ELEMENTS(arrivals.streams); i++)
        qbid_random_seed(&arrivals.streams[i], seed, i);
    return arrivals;
}

/* A Poisson process at the wave's peak rate, thinned to follow the wave. */
static double draw_release(arrivals_t *arrivals)
{
    const generator_t *generator = arrivals->workload->generator;
    qbid_random_t *random = &arrivals->streams[STREAM_ARRIVALS];
    double peak = 1 + generator->swing;
    double rate = generator->rate > 0
                      ? generator->rate
                      : TARGET_LOAD * arrivals->machines / (MEAN_HOURS * HOUR);

    do
        arrivals->clock += qbid_random_exponential(random) / (rate * peak);
    while (peak * qbid_random_uniform(random) >
           1 + generator->swing * sin(2 * G_PI * arrivals->clock / WEEK));
    return arrivals->clock;
}

static double draw_run_time(arrivals_t *arrivals)
{
    double normal = qbid_random_normal(&arrivals->streams[STREAM_DURATIONS]);
    return HOUR * fmax(1, MEAN_HOURS + sqrt(HOURS_VARIANCE) * normal);
}

static double draw_valuation(arrivals_t *arrivals)
{
    const generator_t *generator = arrivals->workload->generator;
    qbid_random_t *random = &arrivals->streams[STREAM_VALUATIONS];

    if (!generator || !generator->wide)
        return fmax(1, MEAN_VALUATION + qbid_random_normal(random));
    /* Whole cents, since the last bits of pow() differ between machines. */
    return round(100 * pow(WIDE_VALUATION, qbid_random_uniform(random))) / 100;
}

static void take_from_document(arrival_t *arrival, const workload_t *workload,
                               size_t index)
{
    const qbid_job_t *job = g_ptr_array_index(workload->documents, index);
    double limit = qbid_job_number(job, QBID_JOB_WALL_TIME, arrival->run_time);

    arrival->run_time = qbid_job_number(job, QBID_JOB_DURATION, limit);
    arrival->valuation =
        qbid_job_number(job, QBID_JOB_VALUATION, arrival->valuation);
    if (workload->owners)
        arrival->consumer = g_array_index(workload->owners, uint32_t, index);
}

arrival_t arrivals_next(arrivals_t *arrivals)
{
    const workload_t *workload = arrivals->workload;
    size_t index = arrivals->next++;
    arrival_t arrival = {
        .valuation = draw_valuation(arrivals),
        .consumer = (uint32_t)qbid_random_below(
            &arrivals->streams[STREAM_OWNERS], arrivals->consumers),
    };

    if (workload->log) {
        const log_job_t *job = record_at(workload, index);
        arrival.release =
            workload->origin + (job->submit - record_at(workload, 0)->submit);
        arrival.run_time = run_time_of(workload, job);
        return arrival;
    }
    arrival.run_time = draw_run_time(arrivals);
    if (workload->documents)
        take_from_document(&arrival, workload, index);
    else
        arrival.release = draw_release(arrivals);
    return arrival;
}
