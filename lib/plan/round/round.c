#include "plan/round/round.h"

#include "cluster/timeline/placement.h"
#include "cluster/timeline/search.h"
#include "cluster/timeline/usable.h"
#include "core/collections/array.h"
#include "core/numeric.h"
#include "plan/queue/describe.h"
#include "plan/queue/limits.h"
#include "plan/queue/runs.h"

/* Keeps a host from spinning on the last joule. */
#define LEAST_ENERGY_WAIT 1.0

static void measure_store(qb_round_t *round)
{
    const qbid_planner_t *planner = round->planner;
    const qb_store_t *store = &planner->store;
    round->energy = round->ceiling = INFINITY;
    if (store->capacity == 0)
        return;
    round->energy = qbid_planner_charge(planner, round->now);
    round->ceiling = store->per_period > 0 ? store->capacity : round->energy;
    for (const qb_tree_node_t *node =
             planner->timeline.changes[QB_BY_FORECASTS].first;
         node; node = qb_tree_next(node)) {
        const qb_plan_run_t *run = qb_run_at(node);
        round->energy -=
            qb_energy(qb_plan_watts(&run->shape->demand),
                      run->job->start + run->job->request - round->now);
    }
}

void qb_round_begin(qb_round_t *round, qbid_planner_t *planner, bool trial)
{
    *round = (qb_round_t){
        .planner = planner,
        .timeline = &planner->timeline,
        .now = planner->now,
        .number = ++planner->round,
        .trial = trial,
        .meters_power = qb_plan_meters_power(planner),
        .last = &round->proposals,
        .wake = INFINITY,
    };
    round->pass = round->number;
    if (!trial)
        qb_run_drop_proposals(planner);
    measure_store(round);
    qb_timeline_begin(round->timeline, round->now);
    round->in_service =
        planner->machine.cpus_up - round->timeline->withheld[QB_CPU];
}

void qb_round_new_pass(qb_round_t *round)
{
    round->pass = ++round->planner->round;
}

/* The next time at which something changes that no event announces. */
static double next_change(const qb_round_t *round)
{
    const qbid_planner_t *planner = round->planner;
    double time = qb_min(round->wake, qb_graph_next_expiry(&planner->graph));
    if (planner->timers.first)
        time = qb_min(time, planner->timers.first->key.rank);
    if (planner->counts[QB_PLAN_WAITING] == round->count)
        return time;
    const qb_tree_node_t *end =
        planner->timeline.changes[QB_BY_FORECASTS].first;
    if (end && planner->kind->view == QB_BY_FORECASTS)
        time = qb_min(time, end->key.rank);
    const qbid_cluster_t *cluster = planner->machine.cluster;
    for (size_t i = 0; i < cluster->reservation_count; i++) {
        const qb_cluster_reservation_t *it = &cluster->reservations[i];
        if (it->is.end > round->now)
            time = qb_min(time, it->name && it->is.start > round->now
                                    ? it->is.start
                                    : it->is.end);
    }
    return time;
}

bool qb_round_end(qb_round_t *round)
{
    qbid_planner_t *planner = round->planner;
    bool whole = qb_timeline_end(round->timeline);
    round->wake = next_change(round);
    if (whole && !round->trial)
        whole = qb_table_reserve(&planner->proposals, round->count) &&
                qb_reserve(planner->keys, planner->key_capacity, round->count);
    size_t count = 0;
    for (qb_plan_run_t *run = round->proposals, *next = NULL; run; run = next) {
        next = run->next;
        qb_run_let_go(planner, run);
        run->job = NULL;
        if (whole && !round->trial) {
            planner->keys[count++] = run->key;
            qb_plan_put(&planner->proposals, run->key, run);
        } else {
            qb_run_free(planner, run);
        }
    }
    return whole;
}

static double latest_end(qb_round_t *round, qb_plan_latest_t *latest,
                         const qb_demand_t *demand, uint32_t partition)
{
    const qb_machine_t *machine = &round->planner->machine;
    if (latest->epoch != machine->epoch) {
        bool down = partition != QB_NONE &&
                    (machine->cluster->partitions[partition].is.flags &
                     QBID_PARTITION_DOWN);
        latest->epoch = machine->epoch;
        latest->end =
            down ? -INFINITY : qb_timeline_latest_end(round->timeline, demand);
    }
    return latest->end;
}

double qb_round_longest_request(qb_round_t *round, qb_plan_bin_t *bin)
{
    double longest =
        latest_end(round, &bin->latest, &bin->least, bin->lane->partition) -
        round->now;
    double watts = isinf(round->ceiling) ? 0 : qb_plan_watts(&bin->least);
    return watts > 0 ? qb_min(longest,
                              round->ceiling / watts * (1 + QB_ROUNDING_SLACK))
                     : longest;
}

static double energy_of(const qb_round_t *round, const qb_plan_entry_t *entry)
{
    return isinf(round->ceiling)
               ? 0
               : qb_energy(qb_plan_watts(&entry->shape->demand),
                           entry->job->request);
}

qbid_reason_t qb_round_check(qb_round_t *round, const qb_plan_entry_t *entry)
{
    qb_plan_shape_t *shape = entry->shape;
    const qb_plan_array_t *array = entry->job->array;
    double end =
        latest_end(round, &shape->latest, &shape->demand, shape->partition);
    if (end == -INFINITY || energy_of(round, entry) > round->ceiling ||
        (shape->request.unknown_power && round->meters_power))
        return QBID_REASON_UNAVAILABLE;
    if (entry->job->request > end - round->now)
        return QBID_REASON_RESERVATION;
    if (array &&
        array->running +
                (array->round == round->number ? array->proposed : 0) >=
            array->throttle)
        return QBID_REASON_THROTTLE;
    return qb_limits_block(entry->owner, &shape->demand, round->number)
               ? QBID_REASON_LIMIT
               : QBID_REASON_NONE;
}

qb_query_t qb_round_query(const qb_round_t *round, const qb_plan_entry_t *entry)
{
    const qb_demand_t *demand = &entry->shape->demand;
    qb_query_t query = {demand,
                        {entry->optimistic, entry->job->request},
                        demand->max_nodes,
                        round->avoid};
    for (size_t i = 0; i < entry->owner->gauge_count; i++) {
        const qb_plan_gauge_t *gauge = entry->owner->gauges[i];
        int64_t room = qb_gauge_room(gauge, round->number);
        if (gauge->resource == QB_LIMIT_NODES && room < query.max_nodes)
            query.max_nodes = room > 0 ? (uint32_t)room : 0;
    }
    return query;
}

static void book_next(qb_round_t *round)
{
    const qb_plan_pending_t *pending =
        &round->planner->pending[round->booked++];
    const qb_plan_entry_t *entry = pending->entry;
    const qb_demand_t *demand = &entry->shape->demand;
    const qb_query_t query = {
        demand,
        {qb_run_length(round->planner, entry->job), entry->job->request},
        demand->max_nodes,
        NULL};
    double start = qb_search_start(round->timeline, &query, &pending->terms,
                                   &entry->shape->request);
    qb_plan_verdict_t *verdict = qb_round_verdict(round, entry->job);
    /* Behind a job without a limit, a start by requests is beyond all times. */
    if (!pending->terms.repeats && start <= 2 * QBID_MAX_TIME)
        verdict->start = qb_min(verdict->start, start);
}

void qb_round_book_all(qb_round_t *round)
{
    while (round->booked < round->reserved)
        book_next(round);
}

bool qb_round_fits(qb_round_t *round, const qb_query_t *query)
{
    while (qb_placement_now(round->timeline, query, NULL, NULL)) {
        if (round->booked == round->reserved)
            return true;
        book_next(round);
    }
    return false;
}

bool qb_round_has_energy(const qb_round_t *round, const qb_plan_entry_t *entry)
{
    double need = energy_of(round, entry);
    return need == 0 || need <= round->energy - round->kept_energy;
}

int64_t qb_round_share(const qb_round_t *round, double share)
{
    return (int64_t)(share * (double)round->in_service / QB_THOUSANDTHS) *
           QB_THOUSANDTHS;
}

static bool place(qb_round_t *round, qb_plan_shape_t *shape,
                  const qb_query_t *query, qb_claim_t *claim)
{
    if (shape->failed_in == round->pass &&
        query->headroom >= shape->failed_headroom &&
        query->lengths[QB_BY_FORECASTS] >= shape->failed_for[QB_BY_FORECASTS] &&
        query->lengths[QB_BY_REQUESTS] >= shape->failed_for[QB_BY_REQUESTS])
        return false;
    if ((round->booked == round->reserved || qb_round_fits(round, query)) &&
        qb_placement_now(round->timeline, query, &shape->request, claim))
        return true;
    if (query->max_nodes == shape->demand.max_nodes) {
        bool unbooked = !round->timeline->checkpoints &&
                        !round->planner->machine.cluster->reservation_count;
        shape->failed_in = round->pass;
        shape->failed_headroom = query->headroom;
        for (size_t view = 0; view < QB_VIEWS; view++)
            shape->failed_for[view] = unbooked ? 0 : query->lengths[view];
    }
    return false;
}

static void propose(qb_round_t *round, qb_plan_entry_t *entry,
                    qb_plan_run_t *run, const qb_query_t *query)
{
    qb_plan_job_t *job = run->job = entry->job;
    job->verdict.proposed++;
    job->verdict.start = round->now;
    if (job->array) {
        job->array->proposed =
            (job->array->round == round->number ? job->array->proposed : 0) + 1;
        job->array->round = round->number;
    }
    round->energy -= energy_of(round, entry);
    qb_timeline_debit(round->timeline, query, &run->hold.claim, round->now,
                      QB_ALL_VIEWS);
    qb_run_hold(round->planner, run, round->now,
                qb_max(round->now + qb_run_length(round->planner, job),
                       nextafter(round->now, INFINITY)));
    *round->last = run;
    round->last = &run->next;
    round->count++;
}

bool qb_round_try(qb_round_t *round, qb_plan_entry_t *entry)
{
    qbid_planner_t *planner = round->planner;
    qb_plan_job_t *job = entry->job;
    qb_plan_shape_t *shape = entry->shape;
    bool passes = qb_round_lane(round, shape->bin->lane)->reservations > 0;
    int64_t headroom = passes ? qb_round_share(round, entry->headroom) : 0;
    if (shape->demand.needs[0].total + headroom >
            qb_timeline_spare_cpus(round->timeline) ||
        !qb_round_is_open(round, job) || qb_round_check(round, entry) ||
        !qb_round_has_energy(round, entry) || round->timeline->failed)
        return false;
    qb_query_t query = qb_round_query(round, entry);
    query.headroom = headroom;
    qb_claim_t claim = {.demand = &shape->demand};
    if (!place(round, shape, &query, &claim))
        return false;
    qb_plan_run_t *run =
        qb_run_new(planner, shape, (uint32_t)(entry - job->entries),
                   job->key + job->verdict.proposed);
    if (!run) {
        qb_claim_release(round->timeline, &claim);
        round->timeline->failed = true;
        return false;
    }
    run->hold.claim = claim;
    run->backfilled = passes;
    if (planner->host.fits && !round->trial &&
        !planner->host.fits(run->key, claim.nodes, claim.count,
                            planner->host.fits_data)) {
        job->verdict.set_aside = true;
        qb_run_free(planner, run);
        return false;
    }
    propose(round, entry, run, &query);
    return true;
}

void qb_round_reserve(qb_round_t *round, qb_plan_entry_t *entry,
                      qb_booking_terms_t terms)
{
    qbid_planner_t *planner = round->planner;
    if (!qb_reserve(planner->pending, planner->pending_capacity,
                    round->reserved + 1)) {
        round->timeline->failed = true;
        return;
    }
    if (!terms.repeats) {
        qb_round_lane(round, entry->shape->bin->lane)->reservations++;
        round->heads++;
        qb_round_verdict(round, entry->job)->reserved = true;
        round->kept_energy += energy_of(round, entry);
    }
    double shortfall = round->kept_energy - round->energy;
    if (shortfall > 0 && energy_of(round, entry) > 0) {
        double wait =
            qb_store_time_to_gain(&planner->store, round->now, shortfall);
        terms.from =
            qb_max(terms.from, round->now + qb_max(wait, LEAST_ENERGY_WAIT));
        round->wake = qb_min(round->wake, terms.from);
    }
    planner->pending[round->reserved++] = (qb_plan_pending_t){entry, terms};
}
