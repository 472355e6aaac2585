/* The calls that ask where and when jobs run. */
#include "core/error.h"
#include "core/numeric.h"
#include "core/record.h"
#include "plan/jobs.h"
#include "plan/queue/clock.h"
#include "plan/queue/describe.h"
#include "plan/queue/order.h"
#include "plan/queue/records.h"
#include "plan/queue/runs.h"
#include "plan/round/estimate.h"
#include "plan/round/projection.h"

#include <stdlib.h>

const char *qbid_reason_text(qbid_reason_t reason)
{
    static const char *const texts[] = {
        "none",        "running",        "resources",  "priority",
        "limit",       "array throttle", "dependency", "dependency failed",
        "held",        "earliest start", "deferred",   "unavailable",
        "reservation", "energy",
    };
    return (size_t)reason < QB_COUNT(texts) ? texts[reason] : "unknown";
}

static const qb_plan_run_t *find_run(const qbid_planner_t *planner,
                                     uint64_t key)
{
    const qb_plan_job_t *job =
        planner ? qb_record_find_job(planner, key) : NULL;
    if (!job)
        return NULL;
    return job->run ? job->run : qb_plan_find(&planner->proposals, key);
}

const uint32_t *qbid_planner_nodes(const qbid_planner_t *planner, uint64_t key,
                                   size_t *count)
{
    const qb_plan_run_t *run = find_run(planner, key);
    if (count)
        *count = run ? run->hold.claim.count : 0;
    return run ? run->hold.claim.nodes : NULL;
}

double qbid_planner_node_share(const qbid_planner_t *planner, uint64_t key,
                               size_t index, const char *resource)
{
    const qb_plan_run_t *run = find_run(planner, key);
    if (!run || !resource || index >= run->hold.claim.count)
        return 0;
    const qb_machine_t *machine = &planner->machine;
    uint32_t found = qb_cluster_find_resource(machine->cluster, resource);
    if (found == QB_NONE || machine->column_of[found] == QB_NO_COLUMN)
        return 0;
    return (double)run->hold.claim
               .amounts[index * machine->width + machine->column_of[found]] /
           machine->cluster->resources[found].scale;
}

const char *qbid_planner_partition(const qbid_planner_t *planner, uint64_t key)
{
    const qb_plan_run_t *run = find_run(planner, key);
    if (!run || run->shape->partition == QB_NONE)
        return "";
    return planner->machine.cluster->partitions[run->shape->partition].is.name;
}

bool qbid_planner_is_backfilled(const qbid_planner_t *planner, uint64_t key)
{
    const qb_plan_run_t *run = find_run(planner, key);
    return run && run->backfilled;
}

/* It is filled first, so that a failure leaves the host's array as it was. */
typedef struct qb_plan_listing {
    qbid_planner_t *planner;
    qbid_queued_t *jobs;
    size_t count, capacity;
    qb_table_t ends; /* The latest expected of each name, if any job is held. */
} qb_plan_listing_t;

static void note_end(qb_plan_listing_t *listing, const qb_plan_job_t *job,
                     double end)
{
    if (!job->name || !listing->ends.capacity)
        return;
    double *latest = qb_table_find(&listing->ends, job->name);
    if (latest)
        *latest = qb_max(*latest, end);
    else
        *(double *)qb_table_add(&listing->ends, job->name) = end;
}

static bool add_job(void *data, const qb_plan_job_t *job, qbid_reason_t reason,
                    double start)
{
    qb_plan_listing_t *listing = data;
    if (listing->count == listing->capacity)
        return false;
    qbid_queued_t *shown = &listing->jobs[listing->count++];
    *shown = qb_order_show(listing->planner, job);
    shown->reason = (int32_t)reason;
    shown->start = start;
    shown->end = job->run ? qb_run_end(job->run)
                          : start + qb_run_length(listing->planner, job);
    note_end(listing, job, shown->end);
    return true;
}

/* The time from which nothing but the queue should hold a job. */
static double release_of(const qb_plan_listing_t *listing,
                         const qb_plan_job_t *job)
{
    const qb_graph_waiter_t *waiter = qb_waiter_of(job);
    if (!isinf(job->history.held) || (waiter && waiter->broken))
        return INFINITY;
    double time = qb_max(job->earliest, job->history.deferred);
    for (size_t i = 0; waiter && i < waiter->count; i++) {
        uint64_t name = waiter->edges[i].awaited;
        const double *end = qb_table_find(&listing->ends, name);
        if (!qb_graph_has_ended(&listing->planner->graph, name))
            time = qb_max(time, end ? *end : INFINITY);
    }
    return time;
}

static bool fill_listing(qb_plan_listing_t *listing)
{
    qbid_planner_t *planner = listing->planner;
    if (planner->counts[QB_PLAN_BLOCKED] &&
        !qb_table_reserve(&listing->ends, planner->jobs.count))
        return false;
    qb_round_t round;
    qb_round_begin(&round, planner, true);
    qb_projection_list(&round, add_job, listing);
    if (!qb_round_end(&round))
        return false;
    if (listing->count == listing->capacity)
        return true;
    QB_PLAN_EACH (&planner->jobs, qb_plan_job_t, job)
        if (job->run)
            note_end(listing, job, qb_run_end(job->run));
    QB_PLAN_EACH (&planner->jobs, qb_plan_job_t, job)
        if (job->state == QB_PLAN_BLOCKED)
            add_job(listing, job, qb_order_obstacle(planner, job),
                    release_of(listing, job));
    QB_PLAN_EACH (&planner->jobs, qb_plan_job_t, job)
        if (job->run)
            add_job(listing, job, QBID_REASON_RUNNING, job->start);
    return true;
}

qbid_status_t qbid_planner_list(qbid_planner_t *planner, double now,
                                qbid_queued_t *jobs, size_t stride,
                                size_t capacity, size_t *count,
                                qbid_error_t *err)
{
    if (!planner || !count || (capacity && !jobs))
        return qb_fail_null(err);
    QB_TRY(qb_check_time(now, "now", err));
    if (capacity && stride < QB_QUEUED_SIZE_1_1)
        return qb_fail(err, QBID_ERR_INVALID,
                       "a stride of %zu is less than the size of a record",
                       stride);
    qb_plan_listing_t listing = {.planner = planner,
                                 .capacity = capacity < planner->jobs.count
                                                 ? capacity
                                                 : planner->jobs.count};
    qb_table_init(&listing.ends, sizeof(double));
    listing.jobs = calloc(listing.capacity + 1, sizeof *listing.jobs);
    bool filled = listing.jobs &&
                  (listing.capacity == 0 ||
                   (qb_clock_prepare(planner, now) && fill_listing(&listing)));
    for (size_t i = 0; filled && i < listing.count; i++)
        qb_record_write_at(jobs, stride, i, &listing.jobs[i], sizeof *jobs);
    qb_table_release(&listing.ends);
    free(listing.jobs);
    if (!filled)
        return qb_fail_memory(err);
    *count = planner->jobs.count;
    return QBID_OK;
}

static qbid_status_t estimate_job(qbid_planner_t *planner, qb_plan_job_t *job,
                                  qbid_start_estimate_t *estimate,
                                  qbid_error_t *err)
{
    qbid_start_estimate_t ours = {
        .reason = QBID_REASON_RUNNING,
        .start = job->start,
        .start_by_requests = job->start,
        .alone = job->start,
        .alone_by_requests = job->start,
        .width = job->entries[0].width,
    };
    if (!job->run && !qb_estimate_start(planner, job, &ours))
        return qb_fail_memory(err);
    qb_record_write(estimate, &ours, sizeof ours);
    return QBID_OK;
}

qbid_status_t qbid_planner_estimate(qbid_planner_t *planner, uint64_t key,
                                    double now, qbid_start_estimate_t *estimate,
                                    qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    QB_TRY(
        qb_record_check(estimate, QB_START_ESTIMATE_SIZE_1_1, "estimate", err));
    QB_TRY(qb_check_time(now, "now", err));
    qb_plan_target_t target;
    QB_TRY(qb_jobs_find(planner, key, &target, err));
    if (!target.first)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "no task of the array is waiting");
    if (!qb_clock_prepare(planner, now))
        return qb_fail_memory(err);
    return estimate_job(planner, target.first, estimate, err);
}

qbid_status_t qbid_planner_estimate_new(qbid_planner_t *planner,
                                        const qbid_job_t *job,
                                        const qbid_forecast_t *forecast,
                                        double weight, double now,
                                        qbid_start_estimate_t *estimate,
                                        qbid_error_t *err)
{
    if (!planner || !job)
        return qb_fail_null(err);
    QB_TRY(
        qb_record_check(estimate, QB_START_ESTIMATE_SIZE_1_1, "estimate", err));
    QB_TRY(qb_check_time(now, "now", err));
    QB_TRY(qb_check_positive(weight, "the weight", err));
    qb_plan_job_t *made = NULL;
    QB_TRY(qb_describe(
        planner,
        &(qb_plan_submission_t){.job = job, .forecast = forecast, .time = now},
        &made, err));
    made->history.serial = planner->serial + 1;
    made->history.weight = weight;
    qbid_status_t status =
        qb_clock_prepare(planner, now) ? QBID_OK : qb_fail_memory(err);
    if (status == QBID_OK) {
        qb_order_ask_rule(planner, made);
        status = estimate_job(planner, made, estimate, err);
    }
    qb_record_free_job(planner, made);
    return status;
}
