/*
 * The queue is taken in the scheduler's order. In each lane the first job that
 * does not fit gets two reservations: one by forecasts, which opens the gap,
 * and one by requests at its deadline, which bounds what wrong forecasts can
 * cost it. The jobs that fit around both are lifted, the smallest first.
 */
#include "plan/steering/choice.h"

#include "cluster/timeline/placement.h"
#include "cluster/timeline/search.h"
#include "core/collections/array.h"
#include "core/numeric.h"
#include "plan/queue/order.h"
#include "plan/round/scan.h"
#include "plan/steering/candidate.h"

#include <string.h>

/* A lane in which so many jobs fit is taken to have no first job. */
#define MOST_FITTING 100

/* How many jobs behind a first one may take its place. */
#define MOST_RIVALS 1000

/* With fewer at the front, the scheduler gives what falls free to older jobs.
 */
#define MOST_AT_FRONT 4

/* A job at the front may start at any time until the next choice. */
#define LONGEST_STAY (QB_SECONDS_PER_HOUR / 4)

static const qb_machine_t *machine_of(const qb_choice_t *choice)
{
    return &choice->round->planner->machine;
}

static bool overlap(const qb_machine_t *machine, const uint64_t *one,
                    const uint64_t *other)
{
    for (size_t word = 0; word < machine->words; word++)
        if (one[word] & other[word])
            return true;
    return !machine->nodes;
}

static bool compete(const qb_choice_t *choice, const qb_plan_entry_t *one,
                    const qb_plan_entry_t *other)
{
    return overlap(machine_of(choice), one->shape->demand.nodes,
                   other->shape->demand.nodes);
}

static bool fits_at_all(const qb_choice_t *choice, const qb_plan_entry_t *entry)
{
    qb_query_t query = qb_round_query(choice->round, entry);
    return qb_placement_now(choice->round->timeline, &query, NULL, NULL);
}

static void add_first(qb_choice_t *choice, qb_plan_entry_t *entry, bool fits)
{
    qbid_steering_t *steering = choice->steering;
    if (!qb_reserve(steering->firsts, steering->first_capacity,
                    choice->firsts + 1)) {
        choice->round->timeline->failed = true;
        return;
    }
    steering->firsts[choice->firsts++] = (qb_steering_first_t){
        entry, qb_plan_eligible(entry->job) + steering->settings.max_delay,
        fits, false};
}

/* Behind a job that does not fit, the scheduler starts none in its partition.
 */
static void block(qb_choice_t *choice, const qb_plan_entry_t *entry)
{
    const qb_machine_t *machine = machine_of(choice);
    uint32_t partition = entry->shape->partition;
    for (size_t word = 0; word < machine->words; word++)
        choice->steering->blocked_nodes[word] |=
            partition == QB_NONE
                ? UINT64_MAX
                : qb_node_set_word(
                      &machine->cluster->partitions[partition].nodes, word);
    choice->is_blocked = true;
}

static bool is_blocked(const qb_choice_t *choice, const qb_plan_entry_t *entry)
{
    return choice->is_blocked &&
           overlap(machine_of(choice), choice->steering->blocked_nodes,
                   entry->shape->demand.nodes);
}

static void find_firsts(qb_choice_t *choice)
{
    qb_round_t *round = choice->round;
    qb_scan_t scan =
        qb_scan_in_order(round, QB_ORDER_PRIORITY, qb_scan_permitted);
    for (qb_plan_entry_t *entry; (entry = qb_scan_next(&scan));) {
        qb_plan_lane_t *lane = entry->shape->bin->lane;
        if (!is_blocked(choice, entry) && qb_round_try(round, entry)) {
            add_first(choice, entry, true);
            while (qb_round_try(round, entry))
                continue;
        }
        if (!qb_round_is_open(round, entry->job) ||
            qb_round_check(round, entry))
            continue;
        if (is_blocked(choice, entry) && fits_at_all(choice, entry)) {
            lane->closed = ++lane->backlog >= MOST_FITTING;
            continue;
        }
        choice->top_share =
            qb_max(choice->top_share, qb_candidate_fair_share(choice, entry));
        add_first(choice, entry, false);
        block(choice, entry);
        lane->closed = true;
    }
}

static void reserve(qb_choice_t *choice, qb_plan_entry_t *entry, qb_view_t view,
                    double from, double promise)
{
    qb_round_reserve(choice->round, entry,
                     (qb_booking_terms_t){.view = view,
                                          .from = from,
                                          .horizon = INFINITY,
                                          .promise = promise});
}

static void add_candidate(qb_choice_t *choice, qb_plan_entry_t *entry,
                          double rank)
{
    qbid_steering_t *steering = choice->steering;
    if (!qb_reserve(steering->candidates, steering->candidate_capacity,
                    choice->candidates + 1) ||
        !qb_reserve(steering->order.entries, steering->order.capacity,
                    steering->order.count + 1)) {
        choice->round->timeline->failed = true;
        return;
    }
    qb_heap_put(&steering->order,
                (qb_heap_entry_t){rank, choice->candidates, NULL});
    steering->candidates[choice->candidates++] = entry;
}

static qb_plan_entry_t *take_candidate(qb_choice_t *choice)
{
    qbid_steering_t *steering = choice->steering;
    if (!steering->order.count ||
        steering->pick_count == steering->settings.max_lifts)
        return NULL;
    qb_plan_entry_t *entry =
        steering->candidates[steering->order.entries[0].tie];
    qb_heap_remove(&steering->order, 1);
    return entry;
}

/* Whether the scheduler, which chooses the nodes, could take one that is
 * reserved. */
static bool may_take_reserved_node(const qb_choice_t *choice,
                                   const qb_plan_entry_t *entry)
{
    const qb_timeline_t *timeline = choice->round->timeline;
    const qb_machine_t *machine = timeline->machine;
    const qb_demand_t *demand = &entry->shape->demand;
    for (size_t word = 0; machine->nodes > 1 && word < machine->words; word++) {
        for (uint64_t bits = demand->nodes[word] & timeline->open[word] &
                             timeline->booked[word];
             bits;) {
            uint32_t node = qb_bits_pop(&bits, word);
            if (qb_demand_pieces(demand, timeline->free + node * machine->width,
                                 qb_machine_row(machine, node)))
                return true;
        }
    }
    return false;
}

/*
 * A reservation protects a first job only if the lifted job goes where it was
 * planned to. One that fits and still waits is held by something unknown, and
 * has no reservation.
 */
static bool is_safe(const qb_choice_t *choice, const qb_plan_entry_t *entry,
                    double start)
{
    double end = start + entry->job->request;
    bool passes_deadline = false;
    for (size_t i = 0; i < choice->firsts; i++) {
        const qb_steering_first_t *first = &choice->steering->firsts[i];
        if (end <= first->deadline || first->entry->job == entry->job ||
            !compete(choice, first->entry, entry))
            continue;
        if (first->fits || start > choice->round->now)
            return false;
        passes_deadline = true;
    }
    return !passes_deadline || !may_take_reserved_node(choice, entry);
}

/* Names the first job that is soonest to need what a pick takes. */
static void find_gap(const qb_choice_t *choice, const qb_plan_entry_t *entry,
                     qb_steering_pick_t *pick)
{
    pick->gap.due = choice->round->now + entry->optimistic;
    for (size_t i = 0; i < choice->firsts; i++) {
        const qb_steering_first_t *first = &choice->steering->firsts[i];
        double start =
            qb_round_verdict(choice->round, first->entry->job)->start;
        if (!first->fits && !first->yields && start >= pick->gap.due &&
            start < pick->gap.end && compete(choice, first->entry, entry)) {
            pick->gap.end = start;
            pick->gap.first = first->entry->job->key;
        }
    }
}

static void add_pick(qb_choice_t *choice, qb_steering_pick_t pick)
{
    choice->steering->picks[choice->steering->pick_count++] = pick;
}

static bool try_lift(qb_choice_t *choice, qb_plan_entry_t *entry)
{
    qb_round_t *round = choice->round;
    if (choice->steering->pick_count == choice->steering->settings.max_lifts ||
        !qb_candidate_may_be_lifted(choice, entry) ||
        !is_safe(choice, entry, round->now))
        return false;
    qb_steering_pick_t pick = {.key = qb_candidate_key(choice, entry->job),
                               .user = entry->owner->user->hash,
                               .gap.end = INFINITY};
    const double optimistic = entry->optimistic, headroom = entry->headroom;
    entry->optimistic = entry->job->request;
    bool needs_gap = !fits_at_all(choice, entry);
    entry->optimistic = qb_candidate_gap(choice, entry);
    entry->headroom = qb_candidate_headroom(choice, entry);
    bool is_lifted = qb_round_try(round, entry);
    if (is_lifted && needs_gap)
        find_gap(choice, entry, &pick);
    if (is_lifted)
        add_pick(choice, pick);
    entry->optimistic = optimistic;
    entry->headroom = headroom;
    return is_lifted;
}

static bool add_bin(void *data, qb_plan_bin_t *bin)
{
    qb_choice_t *choice = data;
    qb_query_t query = qb_scan_bin_query(choice->round, bin);
    double gap =
        qb_search_longest(choice->round->timeline, &query, QB_BY_FORECASTS);
    double longest =
        qb_search_longest(choice->round->timeline, &query, QB_BY_REQUESTS);
    for (const qb_plan_group_t *group = bin->groups; group;
         group = group->next) {
        for (const qb_tree_node_t *node =
                 group->entries[QB_ORDER_PRIORITY].first;
             node; node = qb_tree_next(node)) {
            qb_plan_entry_t *entry = qb_entry_of(node, QB_ORDER_PRIORITY);
            if (entry->job->request <= longest &&
                qb_candidate_gap(choice, entry) <= gap &&
                is_blocked(choice, entry))
                add_candidate(choice, entry, qb_candidate_rank(choice, entry));
        }
    }
    return true;
}

static void fill_gaps(qb_choice_t *choice)
{
    choice->candidates = choice->steering->order.count = 0;
    QB_EACH_LANE (choice->round->planner, lane)
        qb_scan_fitting_bins(choice->round, lane, add_bin, choice);
    for (qb_plan_entry_t *entry;
         qb_timeline_spare_cpus(choice->round->timeline) > 0 &&
         (entry = take_candidate(choice));)
        while (try_lift(choice, entry))
            continue;
}

static bool has_had_its_wait(const qb_choice_t *choice,
                             const qb_plan_entry_t *entry)
{
    return qb_plan_eligible(entry->job) +
               choice->steering->settings.head_start <=
           choice->round->now;
}

/* No job is moved past one that has waited for the head start. */
static void add_rivals(qb_choice_t *choice, const qb_steering_first_t *first)
{
    qb_round_t *round = choice->round;
    const qb_plan_shape_t *shape = first->entry->shape;
    QB_EACH_LANE (round->planner, lane)
        qb_round_lane(round, lane)->closed = lane != shape->bin->lane;
    qb_scan_t scan =
        qb_scan_in_order(round, QB_ORDER_PRIORITY, qb_scan_permitted);
    choice->candidates = choice->steering->order.count = 0;
    qb_plan_entry_t *entry = NULL;
    for (size_t seen = 0; seen < MOST_RIVALS && (entry = qb_scan_next(&scan));
         seen++) {
        if (qb_round_check(round, entry) ||
            entry->shape->partition != shape->partition)
            continue;
        if (has_had_its_wait(choice, entry))
            break;
        add_candidate(choice, entry, qb_candidate_rank(choice, entry));
    }
}

static bool may_wait_at_front(const qb_choice_t *choice, qb_plan_entry_t *entry)
{
    return choice->steering->pick_count <
               choice->steering->settings.max_lifts &&
           qb_candidate_may_be_lifted(choice, entry) &&
           !qb_round_check(choice->round, entry) &&
           is_safe(choice, entry, choice->round->now + LONGEST_STAY) &&
           !fits_at_all(choice, entry);
}

/* Smaller jobs start ahead of a first one. Those that cannot yet wait before
 * it. */
static void reorder(qb_choice_t *choice, qb_steering_first_t *first,
                    double promise)
{
    add_rivals(choice, first);
    qb_plan_entry_t *entry = NULL;
    for (size_t waiting = 0; waiting < MOST_AT_FRONT &&
                             (entry = take_candidate(choice)) &&
                             entry != first->entry;) {
        while (!waiting && try_lift(choice, entry))
            continue;
        if (!may_wait_at_front(choice, entry))
            continue;
        add_pick(choice, (qb_steering_pick_t){
                             .key = qb_candidate_key(choice, entry->job),
                             .waits = true});
        qb_round_verdict(choice->round, entry->job)->set_aside = true;
        if (waiting++ == 0)
            reserve(choice, entry, QB_BY_FORECASTS, choice->round->now,
                    promise);
        first->yields = true;
    }
}

static void reserve_for_firsts(qb_choice_t *choice)
{
    qb_round_t *round = choice->round;
    qb_steering_first_t *firsts = choice->steering->firsts,
                        *last = firsts + choice->firsts;
    for (qb_steering_first_t *first = firsts; first < last; first++)
        if (!first->fits)
            reserve(choice, first->entry, QB_BY_REQUESTS, first->deadline,
                    INFINITY);
    qb_round_book_all(round);
    for (qb_steering_first_t *first = firsts; first < last; first++) {
        if (first->fits)
            continue;
        /* Running jobs may hold it past its deadline anyway, and lifts as long.
         */
        qb_plan_verdict_t *verdict = qb_round_verdict(round, first->entry->job);
        double promise = first->deadline;
        first->deadline = isinf(verdict->start) ? promise : verdict->start;
        verdict->start = INFINITY;
        if (choice->steering->settings.mode == QB_STEERING_PRIORITIZE &&
            !has_had_its_wait(choice, first->entry))
            reorder(choice, first, promise);
        if (!first->yields)
            reserve(choice, first->entry, QB_BY_FORECASTS, round->now, promise);
        qb_round_book_all(round);
    }
}

static bool stop(void *data, qb_plan_bin_t *bin)
{
    (void)data;
    (void)bin;
    return false;
}

static bool anything_fits(qb_round_t *round)
{
    QB_EACH_LANE (round->planner, lane)
        if (!qb_scan_fitting_bins(round, lane, stop, NULL))
            return true;
    return false;
}

void qb_choice_make(qbid_steering_t *steering, qb_round_t *round,
                    const qbid_steering_hooks_t *hooks)
{
    qb_choice_t choice = {steering, round, hooks};
    steering->pick_count = 0;
    if (steering->settings.mode != QB_STEERING_PRIORITIZE &&
        !anything_fits(round))
        return;
    size_t words = round->planner->machine.words;
    if (!qb_reserve(steering->picks, steering->pick_capacity,
                    steering->settings.max_lifts) ||
        !qb_reserve(steering->blocked_nodes, steering->blocked_capacity,
                    words + 1)) {
        round->timeline->failed = true;
        return;
    }
    memset(steering->blocked_nodes, 0, words * sizeof *steering->blocked_nodes);
    find_firsts(&choice);
    if (!choice.is_blocked)
        return;
    reserve_for_firsts(&choice);
    fill_gaps(&choice);
}
