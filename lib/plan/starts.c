/* The calls through which a host tells that a job has started, and where. */
#include "cluster/timeline/placement.h"
#include "core/error.h"
#include "plan/jobs.h"
#include "plan/queue/clock.h"
#include "plan/queue/describe.h"
#include "plan/queue/order.h"
#include "plan/queue/records.h"
#include "plan/queue/runs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The nodes that a host has named. */
typedef struct qb_plan_place {
    uint32_t *nodes;
    const double *cpus;
    size_t count;
} qb_plan_place_t;

static qbid_status_t check_place(qbid_planner_t *planner,
                                 const qb_plan_place_t *place,
                                 qbid_error_t *err)
{
    if (place->count == 0)
        return qb_fail(err, QBID_ERR_INVALID, "the list of nodes is empty");
    uint64_t *seen = planner->node_sets;
    memset(seen, 0, planner->machine.words * sizeof *seen);
    for (size_t i = 0; i < place->count; i++) {
        if (qb_bits_has(seen, place->nodes[i]))
            return qb_fail(
                err, QBID_ERR_INVALID, "the node '%s' is listed twice",
                planner->machine.cluster->nodes[place->nodes[i]].name);
        qb_bits_set(seen, place->nodes[i], true);
        if (place->cpus &&
            !(place->cpus[i] > 0 && place->cpus[i] <= QB_MAX_CPUS))
            return qb_fail(err, QBID_ERR_INVALID,
                           "a job cannot have %g processors on a node",
                           place->cpus[i]);
    }
    return QBID_OK;
}

/* The caller frees the nodes, also on failure. */
static qbid_status_t read_place(qbid_planner_t *planner, const char *nodes,
                                const double *cpus, qb_plan_place_t *place,
                                qbid_error_t *err)
{
    *place = (qb_plan_place_t){.cpus = nodes ? cpus : NULL};
    if (!nodes)
        return QBID_OK;
    QB_TRY(qb_cluster_find_nodes(planner->machine.cluster, nodes, &place->nodes,
                                 &place->count, err));
    return check_place(planner, place, err);
}

/* Where a job goes that the host has started by itself. */
static uint32_t find_room(qbid_planner_t *planner, const qb_plan_job_t *job,
                          double start, qb_claim_t *claim)
{
    qb_timeline_t *timeline = &planner->timeline;
    timeline->now = start;
    for (size_t strict = 2; strict-- > 0;) {
        for (uint32_t i = 0; i < job->entry_count; i++) {
            const qb_plan_shape_t *shape = job->entries[i].shape;
            const qb_query_t query = {&shape->demand,
                                      {0, strict ? job->request : 0},
                                      shape->demand.max_nodes,
                                      NULL};
            claim->demand = &shape->demand;
            if (qb_placement_now(timeline, &query, &shape->request, claim))
                return i;
        }
    }
    claim->demand = &job->entries[0].shape->demand;
    return 0;
}

static uint32_t entry_with(const qb_plan_job_t *job,
                           const qb_plan_place_t *place)
{
    for (uint32_t i = 0; i < job->entry_count; i++) {
        size_t inside = 0;
        while (inside < place->count &&
               qb_bits_has(job->entries[i].shape->demand.nodes,
                           place->nodes[inside]))
            inside++;
        if (inside == place->count)
            return i;
    }
    return 0;
}

static qbid_status_t make_run(qbid_planner_t *planner, const qb_plan_job_t *job,
                              uint64_t key, const qb_plan_place_t *place,
                              double start, qb_plan_run_t **out,
                              qbid_error_t *err)
{
    qb_timeline_t *timeline = &planner->timeline;
    uint32_t entry = entry_with(job, place);
    qb_claim_t claim = {.demand = &job->entries[entry].shape->demand};
    if (planner->machine.nodes && !place->nodes)
        entry = find_room(planner, job, start, &claim);
    qb_plan_shape_t *shape = job->entries[entry].shape;
    bool placed = qb_timeline_end(timeline) &&
                  (claim.count || !planner->machine.nodes ||
                   qb_placement_force(timeline, &shape->request, place->nodes,
                                      place->cpus, place->count, &claim));
    *out = placed ? qb_run_new(planner, shape, entry, key) : NULL;
    if (!*out) {
        qb_claim_release(timeline, &claim);
        return qb_fail_memory(err);
    }
    (*out)->hold.claim = claim;
    if (!qb_run_is_countable(planner, *out))
        return qb_fail(err, QBID_ERR_LIMIT,
                       "the running jobs would hold more than can be counted");
    return QBID_OK;
}

static bool is_still_good(const qbid_planner_t *planner,
                          const qb_plan_job_t *job, const qb_plan_run_t *run)
{
    return run && qb_run_is_for(run, job) &&
           qb_placement_holds(&planner->timeline, &run->hold.claim) &&
           qb_run_is_countable(planner, run);
}

static qbid_status_t start_job(qbid_planner_t *planner, uint64_t key,
                               const qb_plan_place_t *place, double now,
                               qbid_error_t *err)
{
    qb_plan_target_t target;
    QB_TRY(qb_jobs_find(planner, key, &target, err));
    if (target.array)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "%" PRIu64
                       " is the key of an array; its tasks have those after it",
                       key);
    QB_TRY(qb_jobs_need_waiting(target.first, err));
    qb_plan_run_t *proposal = qb_plan_find(&planner->proposals, key);
    qb_plan_run_t *run = NULL;
    qbid_status_t status = QBID_OK;
    if (place->nodes || !is_still_good(planner, target.first, proposal))
        status = make_run(planner, target.first, key, place, now, &run, err);
    qb_plan_job_t *job = status == QBID_OK
                             ? qb_record_isolate(planner, target.first, key)
                             : NULL;
    if (!job) {
        qb_run_free(planner, run);
        return status == QBID_OK ? qb_fail_memory(err) : status;
    }
    if (proposal)
        qb_plan_forget(&planner->proposals, key);
    if (run)
        qb_run_free(planner, proposal);
    qb_clock_note_event(planner, now);
    qb_order_leave(planner, job);
    qb_graph_detach(&planner->graph, job->waiter);
    job->waiter = NULL;
    job->history.held = INFINITY;
    job->history.deferred = -INFINITY;
    job->history.awaits = false;
    if (job->array)
        qb_tree_remove(&job->array->waiting, &job->in_array);
    qb_run_start(planner, job, run ? run : proposal, now);
    return QBID_OK;
}

qbid_status_t qbid_planner_start_on(qbid_planner_t *planner, uint64_t key,
                                    const char *nodes, const double *cpus,
                                    double now, qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    QB_TRY(qb_check_time(now, "now", err));
    qb_plan_place_t place;
    qbid_status_t status = read_place(planner, nodes, cpus, &place, err);
    if (status == QBID_OK)
        status = start_job(planner, key, &place, now, err);
    free(place.nodes);
    return status;
}

qbid_status_t qbid_planner_start(qbid_planner_t *planner, uint64_t key,
                                 double now, qbid_error_t *err)
{
    return qbid_planner_start_on(planner, key, NULL, NULL, now, err);
}

qbid_status_t qbid_planner_restore(qbid_planner_t *planner, uint64_t key,
                                   const qbid_job_t *job,
                                   const qbid_forecast_t *forecast,
                                   double start, const char *nodes,
                                   const double *cpus, qbid_error_t *err)
{
    if (!planner || !job)
        return qb_fail_null(err);
    QB_TRY(qb_check_time(start, "the start", err));
    QB_TRY(qb_jobs_check_key(planner, key, 0, err));
    qb_plan_place_t place;
    qb_plan_job_t *added = NULL;
    qb_plan_run_t *run = NULL;
    qbid_status_t status = read_place(planner, nodes, cpus, &place, err);
    const qb_plan_submission_t submission = {job, forecast, start,
                                             0,   true,     place.count};
    if (status == QBID_OK)
        status = qb_describe(planner, &submission, &added, err);
    if (status == QBID_OK)
        status = make_run(planner, added, key, &place, start, &run, err);
    if (status == QBID_OK && !qb_record_reserve(planner, 0))
        status = qb_fail_memory(err);
    free(place.nodes);
    if (status != QBID_OK) {
        qb_run_free(planner, run);
        qb_record_free_job(planner, added);
        return status;
    }
    qb_clock_note_event(planner, start);
    qb_jobs_admit(planner, added, key);
    qb_run_start(planner, added, run, start);
    return QBID_OK;
}
