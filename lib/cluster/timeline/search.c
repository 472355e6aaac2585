/*
 * A search steps through the changes in order of time. It looks at nodes only
 * when the totals would do, and then only at those that have changed. It
 * skips the times that earlier searches of the round have ruled out.
 */
#include "cluster/timeline/search.h"

#include "cluster/timeline/placement.h"
#include "cluster/timeline/usable.h"
#include "core/collections/array.h"
#include "core/numeric.h"

#include <string.h>

/* So many steps ahead, a claim is fetched into the cache. */
#define LOOKAHEAD 8

/* Snapshots lie this many steps apart, and further as they cost more to copy.
 */
#define SNAPSHOT_STEPS 8
#define NODES_PER_STEP 8

typedef struct qb_sweep {
    qb_timeline_t *timeline;
    qb_attempt_t attempt;
    size_t next;                  /* Among the steps. */
    const qb_checkpoint_t *ahead; /* The first that is not behind. */
    const uint64_t *open;         /* Nodes with processors where it began. */
    bool counted;                 /* Whether it has looked at nodes yet. */
    /* Of the fitting nodes. A node may have less by now, but never more. */
    uint64_t pieces, nodes;
} qb_sweep_t;

/* The step that the sweep is at; NULL after the last. */
static const qb_step_t *next_step(const qb_sweep_t *sweep)
{
    qb_steps_t *steps = &sweep->timeline->steps;
    if (sweep->next + LOOKAHEAD < steps->count) {
        const qb_claim_t *later = &steps->all[sweep->next + LOOKAHEAD].claim;
        __builtin_prefetch(later->amounts);
        __builtin_prefetch(later->nodes);
        __builtin_prefetch(&later->demand->needs);
    }
    if (sweep->next < steps->count)
        return &steps->all[sweep->next];
    const qb_timeline_change_t *change = qb_change_of(steps->rest);
    if (!change)
        return NULL;
    if (!qb_reserve(steps->all, steps->capacity, steps->count + 1)) {
        sweep->timeline->failed = true;
        return NULL;
    }
    steps->rest = qb_tree_next(steps->rest);
    steps->all[steps->count] =
        (qb_step_t){change->node.key.rank, change->frees, *change->claim};
    return &steps->all[steps->count++];
}

static void apply(qb_sweep_t *sweep, const qb_step_t *step)
{
    qb_timeline_t *timeline = sweep->timeline;
    const qb_claim_t *claim = &step->claim;
    int64_t sign = step->frees ? 1 : -1;
    for (size_t i = 0; i < claim->demand->count; i++)
        timeline->future_total[claim->demand->needs[i].resource] +=
            sign * claim->demand->needs[i].total;
    size_t width = timeline->machine->width;
    for (size_t i = 0; i < claim->count; i++) {
        uint32_t node = claim->nodes[i];
        if (!qb_bits_has(timeline->usable, node))
            continue;
        qb_node_scratch_t *scratch = &timeline->scratch[node];
        int64_t *row = timeline->future + node * width;
        const int64_t *before = row;
        if (scratch->copied != timeline->search) {
            scratch->copied = timeline->search;
            scratch->stale = false;
            before = timeline->base + node * width;
        }
        for (size_t column = 0; column < width; column++)
            row[column] =
                before[column] + sign * claim->amounts[i * width + column];
        if (!scratch->stale)
            timeline->list[timeline->listed++] = node;
        scratch->stale = true;
    }
}

static bool has_totals(const qb_sweep_t *sweep, const int64_t *free)
{
    const qb_demand_t *demand = sweep->attempt.query->demand;
    for (size_t i = 0; i < demand->count; i++)
        if (demand->needs[i].total > free[demand->needs[i].resource])
            return false;
    return true;
}

/* The last checkpoint in reach whose totals will not do, or else the start. */
static double totals_lack_until(qb_sweep_t *sweep)
{
    const qb_attempt_t *attempt = &sweep->attempt;
    double until = attempt->start;
    while (sweep->ahead && sweep->ahead->time <= until)
        sweep->ahead = sweep->ahead->next;
    for (const qb_checkpoint_t *at = sweep->ahead; at; at = at->next)
        if ((attempt->views >> at->view & 1) &&
            qb_reaches(at, attempt->query, attempt->start) &&
            !has_totals(sweep, at->free))
            until = at->time;
    return until;
}

static void recount(qb_sweep_t *sweep, uint32_t node)
{
    qb_timeline_t *timeline = sweep->timeline;
    const qb_machine_t *machine = timeline->machine;
    qb_node_scratch_t *scratch = &timeline->scratch[node];
    uint32_t pieces = qb_demand_pieces(sweep->attempt.query->demand,
                                       qb_timeline_searched_row(timeline, node),
                                       qb_machine_row(machine, node));
    if (pieces && qb_bits_has(timeline->booked, node))
        pieces = qb_placement_pieces(timeline, &sweep->attempt, node);
    bool fitted = qb_bits_has(timeline->fitting, node);
    scratch->stale = false;
    if (!fitted && !pieces)
        return;
    sweep->pieces += (uint64_t)pieces - (fitted ? scratch->pieces : 0);
    sweep->nodes += (uint64_t)(pieces > 0) - fitted;
    scratch->pieces = pieces;
    qb_bits_set(timeline->fitting, node, pieces > 0);
}

static void recount_both(qb_sweep_t *sweep, const uint64_t *a,
                         const uint64_t *b)
{
    for (size_t word = 0; word < sweep->timeline->machine->words; word++)
        for (uint64_t bits = a[word] & b[word]; bits;)
            recount(sweep, qb_bits_pop(&bits, word));
}

static bool has_enough(const qb_sweep_t *sweep)
{
    const qb_demand_t *demand = sweep->attempt.query->demand;
    return sweep->pieces >= demand->pieces && sweep->nodes >= demand->min_nodes;
}

static bool has_nodes(qb_sweep_t *sweep)
{
    qb_timeline_t *timeline = sweep->timeline;
    size_t words = timeline->machine->words;
    bool fresh = !sweep->counted;
    if (fresh) {
        memset(timeline->fitting, 0, words * sizeof(uint64_t));
        recount_both(sweep, timeline->usable, sweep->open);
        sweep->counted = true;
    }
    for (size_t i = 0; i < timeline->listed; i++)
        if (timeline->scratch[timeline->list[i]].stale)
            recount(sweep, timeline->list[i]);
    timeline->listed = 0;
    if (!fresh && has_enough(sweep))
        recount_both(sweep, timeline->fitting, timeline->booked);
    return has_enough(sweep);
}

static bool choose_nodes(qb_sweep_t *sweep, const qb_request_t *request,
                         qb_claim_t *claim)
{
    qb_timeline_t *timeline = sweep->timeline;
    for (size_t word = 0; word < timeline->machine->words; word++)
        for (uint64_t bits = timeline->fitting[word]; bits;)
            timeline->list[timeline->listed++] = qb_bits_pop(&bits, word);
    bool chosen =
        qb_placement_choose(timeline, &sweep->attempt, request, claim);
    timeline->listed = 0;
    return chosen;
}

/* Whether a search by `a` finds room wherever and whenever one by `b` does. */
static bool is_within(const qb_query_t *a, const qb_query_t *b, qb_view_t view)
{
    return a->lengths[QB_BY_REQUESTS] <= b->lengths[QB_BY_REQUESTS] &&
           a->lengths[view] <= b->lengths[view] &&
           a->demand->nodes == b->demand->nodes &&
           qb_demand_is_within(a->demand, b->demand);
}

/*
 * Bookings only take away, so a job starts no earlier than one that needed no
 * more. That is not certain where the usable nodes differ between searches.
 */
static bool is_comparable(const qb_timeline_t *timeline,
                          const qb_query_t *query)
{
    return timeline->machine->nodes && !query->avoid &&
           !query->demand->reservation &&
           !timeline->machine->cluster->reservation_count;
}

static double earliest_possible(const qb_timeline_t *timeline,
                                const qb_query_t *query, double from)
{
    double earliest = from;
    for (size_t i = 0; i < timeline->steps.findings && i < QB_MAX_FINDINGS;
         i++) {
        const qb_finding_t *it = &timeline->findings[i];
        if (it->earliest > earliest && it->from == from &&
            is_within(&it->query, query, timeline->steps.view))
            earliest = it->earliest;
    }
    return earliest;
}

/* Takes a snapshot after the last, if enough steps lie before `time`. */
static bool take_snapshot(qb_timeline_t *timeline, double time)
{
    qb_snapshots_t *snapshots = &timeline->snapshots;
    const qb_steps_t *steps = &timeline->steps;
    const qb_snapshot_t present = {timeline->now, 0, timeline->future_total,
                                   timeline->free, timeline->open};
    const qb_snapshot_t *last =
        snapshots->count ? &snapshots->all[snapshots->count - 1] : &present;
    size_t end = last->steps + SNAPSHOT_STEPS +
                 timeline->machine->nodes / NODES_PER_STEP;
    /* The steps of one time stay together. */
    while (end < steps->count &&
           steps->all[end].time == steps->all[end - 1].time)
        end++;
    if (end >= steps->count || steps->all[end - 1].time > time)
        return false;
    qb_snapshot_t *added = qb_snapshots_add(snapshots, timeline->machine, last);
    if (!added)
        return false;
    added->time = steps->all[end - 1].time;
    for (; added->steps < end; added->steps++)
        qb_snapshot_apply(added, timeline->machine,
                          &steps->all[added->steps].claim,
                          steps->all[added->steps].frees);
    return true;
}

/* Moves a sweep that has not begun to the last snapshot up to a time. */
static void skip_to(qb_sweep_t *sweep, double time)
{
    qb_timeline_t *timeline = sweep->timeline;
    while (take_snapshot(timeline, time))
        continue;
    const qb_snapshot_t *snapshot =
        qb_snapshots_find(&timeline->snapshots, time);
    if (!snapshot)
        return;
    sweep->next = snapshot->steps;
    sweep->open = snapshot->open;
    timeline->base = snapshot->rows;
    memcpy(timeline->future_total, snapshot->totals,
           timeline->machine->cluster->resource_count * sizeof(int64_t));
}

/*
 * In a pool, a search can go on from where the last one stopped, if its job
 * needs no less. Queues hold long runs of equal jobs.
 */
static double resume(qb_sweep_t *sweep, double from)
{
    qb_timeline_t *timeline = sweep->timeline;
    qb_steps_t *steps = &timeline->steps;
    const qb_query_t *query = sweep->attempt.query;
    const qb_query_t *last = &steps->last;
    bool goes_on = last->demand && !timeline->machine->nodes &&
                   steps->from == from &&
                   qb_demand_is_within(last->demand, query->demand) &&
                   last->lengths[0] <= query->lengths[0] &&
                   last->lengths[1] <= query->lengths[1];
    steps->last = *query;
    steps->from = from;
    if (goes_on) {
        sweep->next = steps->applied;
        return steps->stop;
    }
    for (uint32_t i = 0; i < timeline->machine->cluster->resource_count; i++)
        timeline->future_total[i] = qb_timeline_free(timeline, i);
    return from;
}

/* Searches from `from` until before `to`, on the usable nodes. */
static double sweep_between(qb_sweep_t *sweep, double from, double to,
                            const qb_request_t *request, qb_claim_t *claim)
{
    qb_timeline_t *timeline = sweep->timeline;
    timeline->search++;
    timeline->listed = 0;
    bool is_pool = !timeline->machine->nodes;
    const qb_query_t *query = sweep->attempt.query;
    bool comparable = is_comparable(timeline, query);
    timeline->base = timeline->free;
    double time = resume(sweep, from);
    if (comparable)
        time = earliest_possible(timeline, query, from);
    if (comparable && time < to)
        skip_to(sweep, time);
    double known = time;
    while (time < to && !timeline->failed) {
        const qb_step_t *step = NULL;
        for (; (step = next_step(sweep)) && step->time <= time; sweep->next++)
            apply(sweep, step);
        sweep->attempt.start = time;
        double until = time;
        if (has_totals(sweep, timeline->future_total) &&
            (is_pool || has_nodes(sweep))) {
            until = totals_lack_until(sweep);
            if (until == time &&
                (is_pool || choose_nodes(sweep, request, claim)))
                break;
        }
        time = step ? qb_max(step->time, until) : INFINITY;
    }
    /* With too few nodes allowed, the choice among them may fail as well. */
    if (comparable && time > known && query->max_nodes >= query->demand->pieces)
        timeline->findings[timeline->steps.findings++ % QB_MAX_FINDINGS] =
            (qb_finding_t){*query, from, time};
    timeline->steps.stop = time;
    timeline->steps.applied = sweep->next;
    return time < to && !timeline->failed ? time : INFINITY;
}

double qb_search_start(qb_timeline_t *timeline, const qb_query_t *query,
                       const qb_booking_terms_t *terms,
                       const qb_request_t *request)
{
    if (timeline->machine->nodes && query->max_nodes < query->demand->min_nodes)
        return INFINITY;
    qb_steps_t *steps = &timeline->steps;
    if (!steps->valid || steps->view != terms->view) {
        timeline->snapshots.count = 0;
        *steps = (qb_steps_t){
            steps->all, 0,           steps->capacity,
            true,       terms->view, timeline->changes[terms->view].first};
    }
    qb_claim_t claim = {.demand = query->demand};
    double from = qb_max(terms->from, nextafter(timeline->now, INFINITY));
    double start = INFINITY;
    while (isinf(start) && from < terms->horizon) {
        double to = qb_timeline_find_usable(timeline, query, from);
        qb_sweep_t sweep = {
            .timeline = timeline,
            .attempt = {query, from,
                        1U << terms->view | 1U << QB_AT_RESERVATIONS, true},
            .ahead = timeline->checkpoints,
            .open = timeline->open,
        };
        start = sweep_between(&sweep, from, qb_min(to, terms->horizon), request,
                              &claim);
        from = to;
    }
    if (request && !isinf(start))
        qb_timeline_book(timeline, query, terms, start, &claim);
    return start;
}

/* The seconds at which a length in a view begins to reach a checkpoint. */
static double threshold(const qb_checkpoint_t *at, qb_view_t view, double now)
{
    if (at->view != QB_BY_FORECASTS)
        return view == QB_BY_REQUESTS ? at->from - now : INFINITY;
    return (view == QB_BY_REQUESTS ? at->promise : at->from) - now;
}

/* The threshold nearest to the middle between two lengths, or NAN. */
static double middle_threshold(const qb_timeline_t *timeline, qb_view_t view,
                               double low, double high)
{
    const qbid_cluster_t *cluster = timeline->machine->cluster;
    size_t reservations = view == QB_BY_REQUESTS && timeline->machine->nodes
                              ? cluster->reservation_count
                              : 0;
    double nearest = NAN;
    double middle = isinf(high) ? 2 * qb_max(low, 0) : (low + high) / 2;
    const qb_checkpoint_t *at = timeline->checkpoints;
    for (size_t i = 0; at || i < reservations;) {
        double length =
            at ? threshold(at, view, timeline->now)
               : cluster->reservations[i++].is.start - timeline->now;
        at = at ? at->next : NULL;
        if (length > low && length < high &&
            !(fabs(length - middle) >= fabs(nearest - middle)))
            nearest = length;
    }
    return nearest;
}

double qb_search_longest(qb_timeline_t *timeline, const qb_query_t *query,
                         qb_view_t view)
{
    qb_query_t trial = *query;
    trial.lengths[QB_BY_FORECASTS] = trial.lengths[QB_BY_REQUESTS] = 0;
    trial.lengths[view] = INFINITY;
    double fits = 0;
    double fails = INFINITY;
    /* The end of a job's own reservation is not among the thresholds. */
    if (query->demand->reservation ||
        isnan(middle_threshold(timeline, view, fits, fails)) ||
        qb_placement_now(timeline, &trial, NULL, NULL))
        return INFINITY;
    for (;;) {
        trial.lengths[view] = middle_threshold(timeline, view, fits, fails);
        if (isnan(trial.lengths[view]))
            return fits;
        if (qb_placement_now(timeline, &trial, NULL, NULL))
            fits = trial.lengths[view];
        else
            fails = trial.lengths[view];
    }
}
