#include "plan/round/projection.h"

#include "cluster/timeline/placement.h"
#include "core/numeric.h"
#include "plan/queue/clock.h"
#include "plan/queue/limits.h"
#include "plan/queue/order.h"
#include "plan/queue/runs.h"
#include "plan/round/backfill.h"

/* The jobs that a list books in all, and in each lane at the least. */
#define LIST_DEPTH 500
#define LANE_DEPTH 4

qb_projection_t qb_projection_begin(qb_round_t *round)
{
    bool guarded = qb_order_is_guarded(round->planner);
    return (qb_projection_t){
        round,
        qb_scan_in_order(round, guarded ? QB_ORDER_AGE : QB_ORDER_PRIORITY,
                         NULL),
        guarded ? round->now - qb_clock_overdue(round->planner) : -INFINITY,
        round->timeline->changes[QB_BY_FORECASTS].first};
}

qb_plan_entry_t *qb_projection_next(qb_projection_t *projection)
{
    qb_scan_t *scan = &projection->scan;
    for (;;) {
        qb_plan_entry_t *entry = qb_scan_next(scan);
        if (scan->order == QB_ORDER_AGE &&
            (!entry || scan->key.rank > projection->last_overdue)) {
            *scan =
                qb_scan_in_order(projection->round, QB_ORDER_PRIORITY, NULL);
        } else if (!entry) {
            return NULL;
        } else if (!qb_round_verdict(projection->round, entry->job)->listed) {
            entry->job->verdict.listed = true;
            return entry;
        }
    }
}

static void note_room(const qb_round_t *round, qb_plan_room_t *room,
                      double time)
{
    if (room->round != round->number)
        *room = (qb_plan_room_t){round->number, time};
}

/* Takes the next turn under a limit or a throttle, and moves it on. */
static double take_turn(qb_projection_t *projection, qb_plan_room_t *room,
                        double seconds)
{
    const qb_round_t *round = projection->round;
    for (; projection->ending && room->round != round->number;
         projection->ending = qb_tree_next(projection->ending)) {
        if (projection->ending->key.tie >= QB_FIRST_BOOKING_TIE)
            continue;
        const qb_plan_run_t *run = qb_run_at(projection->ending);
        const qb_plan_owner_t *owner = run->job->entries[run->entry].owner;
        for (size_t i = 0; i < owner->gauge_count; i++)
            note_room(round, &owner->gauges[i]->room, qb_run_end(run));
        if (run->job->array)
            note_room(round, &run->job->array->room, qb_run_end(run));
    }
    note_room(round, room, round->now);
    double time = room->time;
    room->time += seconds;
    return time;
}

double qb_projection_allowed_from(qb_projection_t *projection,
                                  const qb_plan_entry_t *entry,
                                  qbid_reason_t reason)
{
    const qb_plan_job_t *job = entry->job;
    const qb_demand_t *demand = &entry->shape->demand;
    if (reason == QBID_REASON_THROTTLE)
        return take_turn(projection, &job->array->room,
                         job->forecast.mean * job->tasks /
                             job->array->throttle);
    if (reason != QBID_REASON_LIMIT)
        return reason == QBID_REASON_UNAVAILABLE ? INFINITY
                                                 : projection->round->now;
    if (qb_limits_exceeded(entry->owner, demand))
        return INFINITY;
    qb_plan_gauge_t *gauge =
        entry->owner->gauges[qb_limits_block(entry->owner, demand,
                                             projection->round->number) -
                             1];
    return take_turn(projection, &gauge->room,
                     job->forecast.mean * job->tasks *
                         (double)qb_gauge_need(gauge, demand) /
                         (double)gauge->most);
}

double qb_projection_share(const qb_round_t *round,
                           const qb_plan_entry_t *entry,
                           const qb_plan_entry_t *in_lane)
{
    const qb_machine_t *machine = &round->planner->machine;
    qb_plan_lane_t *lane = in_lane->shape->bin->lane;
    if (!machine->nodes)
        return qb_min(entry->width * QB_THOUSANDTHS /
                          qb_max((double)machine->total[QB_CPU], 1),
                      1);
    if (lane->epoch != machine->epoch) {
        const qb_demand_t *demand = &in_lane->shape->demand;
        lane->epoch = machine->epoch;
        lane->cpus = (double)qb_demand_in_service(machine, demand, QB_CPU);
        lane->gpus =
            machine->gpu == QB_NONE
                ? 0
                : (double)qb_demand_in_service(machine, demand, machine->gpu);
    }
    const qb_demand_t *demand = &entry->shape->demand;
    double share = (double)demand->needs[0].total / qb_max(lane->cpus, 1);
    if (lane->gpus > 0 && in_lane->shape->demand.count > 1 &&
        qb_demand_total(&in_lane->shape->demand, machine->gpu) > 0)
        share = qb_max(share, (double)qb_demand_total(demand, machine->gpu) /
                                  lane->gpus);
    return qb_min(share, 1);
}

qbid_reason_t qb_projection_lack(qb_round_t *round,
                                 const qb_plan_entry_t *entry)
{
    qb_query_t query = qb_round_query(round, entry);
    query.lengths[QB_BY_FORECASTS] = query.lengths[QB_BY_REQUESTS] = 0;
    if (qb_energy(qb_plan_watts(query.demand), entry->job->request) >
        qb_max(round->energy, 0))
        return QBID_REASON_ENERGY;
    qb_plan_shape_t *shape = entry->shape;
    if (shape->failed_in != round->pass) {
        bool fits = qb_placement_now(round->timeline, &query, NULL, NULL);
        shape->failed_in = round->pass;
        shape->failed_for[QB_BY_FORECASTS] = shape->failed_for[QB_BY_REQUESTS] =
            fits ? INFINITY : 0;
    }
    return shape->failed_for[0] > 0 ? QBID_REASON_PRIORITY
                                    : QBID_REASON_RESOURCES;
}

static double project(qb_projection_t *projection, qb_plan_entry_t *entry,
                      qbid_reason_t reason, bool books)
{
    qb_round_t *round = projection->round;
    qb_plan_job_t *job = entry->job;
    qb_plan_lane_t *lane = entry->shape->bin->lane;
    qb_booking_terms_t terms = qb_backfill_terms(round, entry);
    terms.from = qb_projection_allowed_from(projection, entry, reason);
    if (isinf(job->verdict.start) && books && !isinf(terms.from)) {
        qb_round_reserve(round, entry, terms);
        qb_round_book_all(round);
    }
    double start = job->verdict.start;
    uint32_t tasks = job->tasks - (job->verdict.proposed ? job->verdict.proposed
                                                         : !isinf(start));
    if (isinf(start) && !books)
        start = qb_max(terms.from, lane->last + lane->backlog);
    else if (!reason && !isinf(start))
        lane->last = qb_max(lane->last, start);
    if (!reason)
        lane->backlog += qb_projection_share(round, entry, entry) *
                         job->forecast.mean * tasks;
    return start;
}

void qb_projection_list(qb_round_t *round,
                        bool (*visit)(void *data, const qb_plan_job_t *job,
                                      qbid_reason_t reason, double start),
                        void *data)
{
    round->planner->kind->plan(round);
    qb_round_book_all(round);
    qb_round_new_pass(round);
    qb_scan_open_lanes(round);
    qb_projection_t projection = qb_projection_begin(round);
    size_t ready = 0;
    size_t hindered = 0;
    for (qb_plan_entry_t *entry; (entry = qb_projection_next(&projection));) {
        const qb_plan_job_t *job = entry->job;
        bool is_open = job->verdict.proposed < job->tasks;
        qbid_reason_t reason =
            is_open ? qb_round_check(round, entry) : QBID_REASON_NONE;
        for (size_t i = 0; reason && i < job->entry_count; i++) {
            if (!qb_round_check(round, &job->entries[i])) {
                entry = &entry->job->entries[i];
                reason = QBID_REASON_NONE;
            }
        }
        /* Each lane books its first jobs, however far down the queue. */
        size_t *depth = reason ? &hindered : &ready;
        bool books =
            (is_open && (*depth)++ < LIST_DEPTH) ||
            (!reason && entry->shape->bin->lane->reservations < LANE_DEPTH);
        double start = project(&projection, entry, reason, books);
        reason = job->verdict.proposed ? QBID_REASON_NONE
                 : reason              ? reason
                                       : qb_projection_lack(round, entry);
        if (!visit(data, job, reason, start))
            return;
    }
}
