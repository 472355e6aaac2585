#include "cluster/timeline/placement.h"

#include "cluster/timeline/usable.h"
#include "core/numeric.h"

#include <string.h>

/* How many more partly used nodes than it needs a job compares. */
#define CHOICE 32

/* What a node has free for as long as the job runs. It may be put in `room`. */
static const int64_t *room_on(const qb_timeline_t *timeline,
                              const qb_attempt_t *attempt, uint32_t node,
                              int64_t *room)
{
    size_t width = timeline->machine->width;
    const int64_t *row = attempt->searched
                             ? qb_timeline_searched_row(timeline, node)
                             : timeline->free + node * width;
    for (const qb_checkpoint_t *at = timeline->node_checkpoints[node]; at;
         at = at->next) {
        if (!(attempt->views >> at->view & 1) ||
            !qb_reaches(at, attempt->query, attempt->start))
            continue;
        if (at->free[0] <= 0)
            return at->free;
        for (size_t i = 0; i < width; i++)
            room[i] = at->free[i] < row[i] ? at->free[i] : row[i];
        row = room;
    }
    return row;
}

uint32_t qb_placement_pieces(const qb_timeline_t *timeline,
                             const qb_attempt_t *attempt, uint32_t node)
{
    int64_t room[QBID_MAX_NODE_RESOURCES];
    return qb_demand_pieces(attempt->query->demand,
                            room_on(timeline, attempt, node, room),
                            qb_machine_row(timeline->machine, node));
}

/* The part of an amount that falls to the pieces before `piece`. */
static int64_t part_before(int64_t units, uint64_t piece, uint64_t pieces)
{
    if (piece == 0 || piece == pieces)
        return piece ? units : 0;
    int64_t grain = units % QB_THOUSANDTHS ? 1 : QB_THOUSANDTHS;
    uint64_t grains = (uint64_t)(units / grain);
    uint64_t extra = grains % pieces < piece ? grains % pieces : piece;
    return (int64_t)(grains / pieces * piece + extra) * grain;
}

/* A job that names no type of GPU still gets GPUs of some type. */
static void assign_gpu_types(const qb_machine_t *machine, const int64_t *room,
                             int64_t *row)
{
    size_t gpu = machine->column_of[machine->gpu];
    int64_t left = row[gpu] - room[gpu];
    int64_t asked = row[gpu];
    for (uint64_t types = machine->gpu_types; types;) {
        uint32_t column = qb_bits_pop(&types, 0);
        row[gpu] += row[column];
        left += room[column];
    }
    left = left < asked ? left : asked;
    for (uint64_t types = machine->gpu_types; types && left > 0;) {
        uint32_t column = qb_bits_pop(&types, 0);
        int64_t spare = room[column] - row[column];
        int64_t taken = spare < 0 ? 0 : spare < left ? spare : left;
        row[column] += taken;
        left -= taken;
    }
}

/* The claim's nodes are set, and their pieces are in the scratch. */
static void fill_claim(const qb_timeline_t *timeline,
                       const qb_attempt_t *attempt, const qb_request_t *request,
                       qb_claim_t *claim)
{
    const qb_machine_t *machine = timeline->machine;
    uint64_t pieces = 0;
    for (size_t i = 0; i < claim->count; i++)
        pieces += timeline->scratch[claim->nodes[i]].pieces;
    uint64_t done = 0;
    for (size_t i = 0; i < claim->count; i++) {
        uint32_t node = claim->nodes[i];
        int64_t *row = claim->amounts + i * machine->width;
        if (claim->demand->exclusive) {
            memcpy(row, qb_machine_row(machine, node),
                   machine->width * sizeof *row);
            continue;
        }
        uint64_t next = done + timeline->scratch[node].pieces;
        for (const qb_ask_t *ask = request->asks;
             ask < request->asks + request->count; ask++)
            if (machine->column_of[ask->resource] != QB_NO_COLUMN)
                row[machine->column_of[ask->resource]] =
                    ask->per_node + part_before(ask->in_all, next, pieces) -
                    part_before(ask->in_all, done, pieces);
        int64_t room[QBID_MAX_NODE_RESOURCES];
        if (machine->gpu_types)
            assign_gpu_types(machine, room_on(timeline, attempt, node, room),
                             row);
        done = next;
    }
}

static bool is_even(const qb_demand_t *demand)
{
    return demand->min_nodes == demand->pieces;
}

/* Whether only its largest nodes may be enough for a job. */
static bool is_cramped(const qb_query_t *query)
{
    return !is_even(query->demand) && query->max_nodes < query->demand->pieces;
}

/*
 * The lowest goes first. One piece takes the fullest node, above all in GPUs,
 * and a job that may spread takes the largest gaps. Scarce nodes go last.
 */
static double cost_of(const qb_timeline_t *timeline,
                      const qb_attempt_t *attempt, uint32_t node)
{
    const qb_machine_t *machine = timeline->machine;
    const qb_node_scratch_t *scratch = &timeline->scratch[node];
    if (!is_even(attempt->query->demand))
        return (is_cramped(attempt->query) ? 0 : scratch->tier) +
               1 / (1.0 + scratch->pieces);
    const int64_t *free = timeline->free + node * machine->width;
    const int64_t *capacity = qb_machine_row(machine, node);
    double left = qb_max((double)free[0], 0) / (double)capacity[0];
    size_t gpu = machine->gpu == QB_NONE ? QB_NO_COLUMN
                                         : machine->column_of[machine->gpu];
    if (gpu != QB_NO_COLUMN && free[gpu] > 0)
        left += 16 * (double)free[gpu] / (double)capacity[gpu];
    return scratch->tier + left / 18;
}

/* The last node of a job is the smallest that will do. */
static size_t best_for_rest(const qb_timeline_t *timeline, uint32_t rest)
{
    const qb_heap_entry_t *entries = timeline->heap.entries;
    size_t best = 0;
    for (size_t i = 1; i < timeline->heap.count; i++) {
        const qb_node_scratch_t *it = &timeline->scratch[entries[i].tie];
        const qb_node_scratch_t *held = &timeline->scratch[entries[best].tie];
        if (it->pieces >= rest && it->tier <= held->tier &&
            (it->pieces < held->pieces || (it->pieces == held->pieces &&
                                           entries[i].tie < entries[best].tie)))
            best = i;
    }
    return best;
}

/* Lists the chosen nodes in place of the candidates. */
static bool pick(qb_timeline_t *timeline, const qb_attempt_t *attempt)
{
    const qb_demand_t *demand = attempt->query->demand;
    uint64_t offered = 0;
    for (size_t i = 0; i < timeline->listed; i++)
        offered += timeline->scratch[timeline->list[i]].pieces;
    if (offered == demand->pieces &&
        timeline->listed <= attempt->query->max_nodes)
        return true;
    qb_heap_t *heap = &timeline->heap;
    heap->count = 0;
    for (size_t i = 0; i < timeline->listed; i++) {
        uint32_t node = timeline->list[i];
        qb_heap_put(heap, (qb_heap_entry_t){cost_of(timeline, attempt, node),
                                            node, NULL});
    }
    uint32_t rest = demand->pieces;
    size_t count = 0;
    for (; rest > 0; count++) {
        if (heap->count == 0 || count == attempt->query->max_nodes)
            return false;
        uint32_t most = count + 1 < demand->min_nodes
                            ? rest - (demand->min_nodes - (uint32_t)count - 1)
                            : rest;
        size_t place = 0;
        if (most == rest &&
            timeline->scratch[heap->entries[0].tie].pieces > rest)
            place = best_for_rest(timeline, rest);
        uint32_t node = timeline->list[count] =
            (uint32_t)heap->entries[place].tie;
        qb_heap_remove(heap, place + 1);
        if (timeline->scratch[node].pieces < most)
            most = timeline->scratch[node].pieces;
        rest -= most;
        /* Only a job that is sure to get them may shrink a node's pieces. */
        heap->entries[heap->count].tie = most;
    }
    for (size_t i = 0; i < count; i++)
        timeline->scratch[timeline->list[i]].pieces =
            (uint32_t)heap->entries[timeline->listed - 1 - i].tie;
    timeline->listed = count;
    return true;
}

bool qb_placement_choose(qb_timeline_t *timeline, const qb_attempt_t *attempt,
                         const qb_request_t *request, qb_claim_t *claim)
{
    if (!request && !is_cramped(attempt->query))
        return true;
    if (!pick(timeline, attempt))
        return false;
    if (!request)
        return true;
    if (!qb_claim_reserve(timeline, claim, timeline->listed)) {
        timeline->failed = true;
        return false;
    }
    memcpy(claim->nodes, timeline->list, claim->count * sizeof *claim->nodes);
    fill_claim(timeline, attempt, request, claim);
    return true;
}

typedef struct qb_gathering {
    const qb_attempt_t *attempt;
    uint64_t pieces;
    size_t choice; /* Further nodes to list once there are enough. */
} qb_gathering_t;

static bool has_enough(const qb_timeline_t *timeline,
                       const qb_gathering_t *gathering)
{
    const qb_demand_t *demand = gathering->attempt->query->demand;
    return gathering->pieces >= demand->pieces &&
           timeline->listed >= demand->min_nodes;
}

static void gather(qb_timeline_t *timeline, qb_gathering_t *gathering,
                   const qb_node_span_t *span, const qb_node_span_t *end,
                   bool idle)
{
    const qb_demand_t *demand = gathering->attempt->query->demand;
    const qb_machine_t *machine = timeline->machine;
    bool everything = is_cramped(gathering->attempt->query);
    for (; span < end; span++) {
        uint64_t bits = span->bits & timeline->usable[span->word] &
                        timeline->open[span->word] &
                        (timeline->idle[span->word] ^ (idle ? 0 : UINT64_MAX));
        while (bits) {
            uint32_t node = qb_bits_pop(&bits, span->word);
            uint32_t pieces =
                qb_demand_pieces(demand, timeline->free + node * machine->width,
                                 qb_machine_row(machine, node));
            if (pieces && qb_bits_has(timeline->booked, node))
                pieces =
                    qb_placement_pieces(timeline, gathering->attempt, node);
            if (!pieces)
                continue;
            timeline->scratch[node].pieces = pieces;
            timeline->list[timeline->listed++] = node;
            gathering->pieces += pieces;
            if (!everything && has_enough(timeline, gathering) &&
                (idle || gathering->choice-- == 0))
                return;
        }
    }
}

static bool fits_in_total(const qb_timeline_t *timeline,
                          const qb_query_t *query)
{
    const qb_need_t *needs = query->demand->needs;
    size_t count = query->demand->count;
    int64_t cpus = needs[0].total + query->headroom;
    if (cpus > qb_timeline_spare_cpus(timeline))
        return false;
    for (size_t i = 1; i < count; i++)
        if (needs[i].total > qb_timeline_free(timeline, needs[i].resource))
            return false;
    for (const qb_checkpoint_t *at = timeline->checkpoints; at; at = at->next) {
        if (!qb_reaches(at, query, timeline->now))
            continue;
        if (at->view == QB_BY_FORECASTS && cpus > at->free[QB_CPU])
            return false;
        for (size_t i = 0; i < count; i++)
            if (needs[i].total > at->free[needs[i].resource])
                return false;
    }
    return true;
}

/* Tier by tier, partly used nodes before idle ones. */
static bool place(qb_timeline_t *timeline, const qb_attempt_t *attempt,
                  const qb_request_t *request, qb_claim_t *claim)
{
    const qb_machine_t *machine = timeline->machine;
    const qb_node_span_t *last = machine->spans + machine->span_count;
    bool everything = is_cramped(attempt->query);
    qb_gathering_t gathering = {attempt, 0, request ? CHOICE : 0};
    timeline->listed = 0;
    for (const qb_node_span_t *span = machine->spans, *end = span;
         span < last && (everything || !has_enough(timeline, &gathering));
         span = end) {
        while (end < last && end->tier == span->tier)
            end++;
        if (!attempt->query->demand->exclusive)
            gather(timeline, &gathering, span, end, false);
        if (everything || !has_enough(timeline, &gathering))
            gather(timeline, &gathering, span, end, true);
    }
    return has_enough(timeline, &gathering) &&
           qb_placement_choose(timeline, attempt, request, claim);
}

bool qb_placement_now(qb_timeline_t *timeline, const qb_query_t *query,
                      const qb_request_t *request, qb_claim_t *claim)
{
    if (!fits_in_total(timeline, query))
        return false;
    if (!timeline->machine->nodes)
        return true;
    if (query->max_nodes < query->demand->min_nodes)
        return false;
    qb_timeline_find_usable(timeline, query, timeline->now);
    const qb_attempt_t attempt = {query, timeline->now, QB_ALL_VIEWS, false};
    return place(timeline, &attempt, request, claim);
}

bool qb_placement_holds(const qb_timeline_t *timeline, const qb_claim_t *claim)
{
    size_t width = timeline->machine->width;
    for (size_t i = 0; i < claim->count; i++) {
        if (!qb_bits_has(timeline->open, claim->nodes[i]))
            return false;
        const int64_t *free = timeline->free + claim->nodes[i] * width;
        const int64_t *taken = claim->amounts + i * width;
        for (size_t column = 0; column < width; column++)
            if (taken[column] > 0 && taken[column] > free[column])
                return false;
    }
    return true;
}

/* Gives the host's nodes their pieces, in proportion to the processors. */
static void take_nodes(qb_timeline_t *timeline, const qb_demand_t *demand,
                       const double *cpus)
{
    const qb_machine_t *machine = timeline->machine;
    int64_t rest = demand->needs[0].total / QB_THOUSANDTHS;
    for (size_t i = 0; i < timeline->listed; i++) {
        timeline->scratch[timeline->list[i]].pieces =
            cpus ? (uint32_t)qb_max(ceil(cpus[i]), 1) : 1;
        rest--;
    }
    if (cpus)
        return;
    /* Nodes fill up evenly until each is full. */
    for (int64_t before = 0; rest > 0 && rest != before;) {
        int64_t step =
            (int64_t)qb_max((double)rest / (double)timeline->listed, 1);
        before = rest;
        for (size_t i = 0; i < timeline->listed && rest > 0; i++) {
            uint32_t node = timeline->list[i];
            int64_t room =
                timeline->free[node * machine->width] / QB_THOUSANDTHS -
                timeline->scratch[node].pieces;
            int64_t more = room < 0 ? 0 : room < step ? room : step;
            timeline->scratch[node].pieces += (uint32_t)more;
            rest -= more;
        }
    }
}

/* Where a job that has started without room is taken to be. */
static void overbook(qb_timeline_t *timeline, const qb_attempt_t *attempt)
{
    const qb_machine_t *machine = timeline->machine;
    timeline->listed = 0;
    for (uint32_t node = 0; node < machine->nodes; node++) {
        if (!qb_bits_has(attempt->query->demand->nodes, node))
            continue;
        const int64_t *row = qb_machine_row(machine, node);
        timeline->scratch[node].pieces =
            qb_demand_pieces(attempt->query->demand, row, row);
        timeline->list[timeline->listed++] = node;
    }
    if (!pick(timeline, attempt))
        timeline->listed = 0;
}

bool qb_placement_force(qb_timeline_t *timeline, const qb_request_t *request,
                        const uint32_t *nodes, const double *cpus, size_t count,
                        qb_claim_t *claim)
{
    const qb_demand_t *demand = claim->demand;
    const qb_query_t query = {.demand = demand, .max_nodes = demand->max_nodes};
    const qb_attempt_t attempt = {&query, timeline->now, 0, false};
    if (nodes) {
        memcpy(timeline->list, nodes, count * sizeof *nodes);
        timeline->listed = count;
        take_nodes(timeline, demand, cpus);
    } else {
        overbook(timeline, &attempt);
    }
    if (!qb_claim_reserve(timeline, claim, timeline->listed))
        return false;
    memcpy(claim->nodes, timeline->list, claim->count * sizeof *claim->nodes);
    fill_claim(timeline, &attempt, request, claim);
    for (size_t i = 0; cpus && !demand->exclusive && i < count; i++)
        claim->amounts[i * timeline->machine->width] =
            qb_units_needed(cpus[i], QB_THOUSANDTHS);
    return true;
}
