#include "cluster/timeline/timeline.h"

#include "core/collections/array.h"
#include "core/numeric.h"

#include <stdlib.h>
#include <string.h>

bool qb_timeline_init(qb_timeline_t *timeline, const qb_machine_t *machine,
                      qb_slab_t *slab)
{
    timeline->machine = machine;
    timeline->slab = slab;
    size_t nodes = machine->nodes;
    if (!nodes)
        return true;
    size_t size = nodes * machine->width * sizeof(int64_t);
    timeline->free = malloc(size);
    timeline->future = malloc(size);
    timeline->open = calloc(5 * machine->words, sizeof(uint64_t));
    timeline->node_checkpoints = calloc(nodes, sizeof(qb_checkpoint_t *));
    timeline->scratch = calloc(nodes, sizeof *timeline->scratch);
    timeline->list = calloc(nodes, sizeof *timeline->list);
    timeline->heap.entries = calloc(nodes, sizeof *timeline->heap.entries);
    if (!timeline->free || !timeline->future || !timeline->open ||
        !timeline->node_checkpoints || !timeline->scratch || !timeline->list ||
        !timeline->heap.entries)
        return false;
    timeline->idle = timeline->open + machine->words;
    timeline->booked = timeline->idle + machine->words;
    timeline->usable = timeline->booked + machine->words;
    timeline->fitting = timeline->usable + machine->words;
    memcpy(timeline->free, machine->capacity, size);
    for (const qb_node_span_t *span = machine->spans;
         span < machine->spans + machine->span_count; span++)
        for (uint64_t bits = span->bits; bits;)
            timeline->scratch[qb_bits_pop(&bits, span->word)].tier = span->tier;
    qb_timeline_refresh(timeline);
    return true;
}

void qb_timeline_release(qb_timeline_t *timeline)
{
    free(timeline->steps.all);
    qb_snapshots_release(&timeline->snapshots);
    free(timeline->free);
    free(timeline->future);
    free(timeline->open);
    free(timeline->node_checkpoints);
    free(timeline->scratch);
    free(timeline->list);
    free(timeline->heap.entries);
}

static void note_node(qb_timeline_t *timeline, size_t node)
{
    const qb_machine_t *machine = timeline->machine;
    int64_t cpus = timeline->free[node * machine->width];
    bool open = cpus > 0 && qb_bits_has(machine->up, node);
    qb_bits_set(timeline->open, node, open);
    qb_bits_set(timeline->idle, node,
                open && cpus == qb_machine_row(machine, node)[0]);
    timeline->open_cpus += open ? cpus : 0;
}

void qb_timeline_refresh(qb_timeline_t *timeline)
{
    timeline->open_cpus = 0;
    for (size_t node = 0; node < timeline->machine->nodes; node++)
        note_node(timeline, node);
}

static size_t claim_size(const qb_timeline_t *timeline, size_t count)
{
    return count *
           (timeline->machine->width * sizeof(int64_t) + sizeof(uint32_t));
}

bool qb_claim_reserve(qb_timeline_t *timeline, qb_claim_t *claim, size_t count)
{
    claim->amounts = qb_slab_take(timeline->slab, claim_size(timeline, count));
    if (!claim->amounts)
        return false;
    claim->nodes =
        (uint32_t *)(claim->amounts + count * timeline->machine->width);
    claim->count = (uint32_t)count;
    return true;
}

void qb_claim_release(qb_timeline_t *timeline, qb_claim_t *claim)
{
    qb_slab_give(timeline->slab, claim->amounts,
                 claim_size(timeline, claim->count));
    *claim = (qb_claim_t){.demand = claim->demand};
}

static void take_now(qb_timeline_t *timeline, const qb_claim_t *claim,
                     int64_t sign)
{
    const qb_demand_t *demand = claim->demand;
    for (size_t i = 0; i < demand->count; i++)
        timeline->used[demand->needs[i].resource] +=
            sign * demand->needs[i].total;
    size_t width = timeline->machine->width;
    for (size_t i = 0; i < claim->count; i++) {
        int64_t *row = timeline->free + claim->nodes[i] * width;
        if (qb_bits_has(timeline->open, claim->nodes[i]))
            timeline->open_cpus -= row[0];
        for (size_t column = 0; column < width; column++)
            row[column] -= sign * claim->amounts[i * width + column];
        note_node(timeline, claim->nodes[i]);
    }
}

static void add_step(qb_steps_t *steps, const qb_timeline_change_t *change)
{
    double time = change->node.key.rank;
    size_t place = steps->count;
    if (steps->rest && qb_tree_precedes(&steps->rest->key, &change->node.key))
        return;
    steps->valid = qb_reserve(steps->all, steps->capacity, place + 1);
    if (!steps->valid)
        return;
    for (size_t low = 0; low < place;) {
        size_t middle = low + (place - low) / 2;
        if (steps->all[middle].time > time)
            place = middle;
        else
            low = middle + 1;
    }
    memmove(steps->all + place + 1, steps->all + place,
            (steps->count++ - place) * sizeof *steps->all);
    steps->all[place] = (qb_step_t){time, change->frees, *change->claim};
}

static void add_change(qb_timeline_t *timeline, size_t view,
                       qb_timeline_change_t *change, const qb_claim_t *claim,
                       double time, uint64_t tie, bool frees)
{
    change->claim = claim;
    change->frees = frees;
    change->node.key = (qb_tree_key_t){.rank = time, .tie = tie};
    qb_tree_insert(&timeline->changes[view], &change->node);
    if (timeline->steps.valid && timeline->steps.view == view) {
        add_step(&timeline->steps, change);
        timeline->failed |= !timeline->steps.valid;
        qb_snapshots_t *snapshots = &timeline->snapshots;
        for (size_t i = snapshots->count;
             i > 0 && snapshots->all[i - 1].time >= time; i--) {
            qb_snapshot_apply(&snapshots->all[i - 1], timeline->machine, claim,
                              frees);
            snapshots->all[i - 1].steps++;
        }
    }
}

void qb_timeline_hold(qb_timeline_t *timeline, qb_hold_t *hold,
                      const double ends[QB_VIEWS], uint64_t tie)
{
    take_now(timeline, &hold->claim, 1);
    timeline->steps.last.demand = NULL;
    for (size_t i = 0; timeline->steps.valid && i < timeline->snapshots.count;
         i++)
        qb_snapshot_apply(&timeline->snapshots.all[i], timeline->machine,
                          &hold->claim, false);
    for (size_t view = 0; view < QB_VIEWS; view++)
        add_change(timeline, view, &hold->ends[view], &hold->claim, ends[view],
                   tie, true);
}

void qb_timeline_let_go(qb_timeline_t *timeline, qb_hold_t *hold)
{
    take_now(timeline, &hold->claim, -1);
    timeline->steps.valid = false;
    for (size_t view = 0; view < QB_VIEWS; view++)
        qb_tree_remove(&timeline->changes[view], &hold->ends[view].node);
}

void qb_timeline_move_end(qb_timeline_t *timeline, qb_hold_t *hold,
                          qb_view_t view, double end)
{
    qb_tree_node_t *node = &hold->ends[view].node;
    qb_tree_remove(&timeline->changes[view], node);
    timeline->steps.valid = false;
    node->key.rank = end;
    qb_tree_insert(&timeline->changes[view], node);
}

static size_t checkpoint_size(size_t amounts)
{
    return sizeof(qb_checkpoint_t) + amounts * sizeof(int64_t);
}

/* Puts a copy of `model` in front of `*link`, with a copy of `free`. */
static qb_checkpoint_t *add_checkpoint(qb_timeline_t *timeline,
                                       qb_checkpoint_t **link,
                                       const qb_checkpoint_t *model,
                                       const int64_t *free, size_t count)
{
    qb_checkpoint_t *added =
        qb_slab_take(timeline->slab, checkpoint_size(count));
    if (!added) {
        timeline->failed = true;
        return NULL;
    }
    memcpy(added, model, sizeof *model);
    memcpy(added->free, free, count * sizeof *free);
    added->next = *link;
    return *link = added;
}

static qb_booking_t *add_booking(qb_timeline_t *timeline)
{
    qb_booking_t *booking = qb_slab_take(timeline->slab, sizeof *booking);
    timeline->failed |= !booking;
    if (booking) {
        booking->next = timeline->bookings;
        timeline->bookings = booking;
    }
    return booking;
}

static void span_time(qb_timeline_t *timeline, qb_booking_t *booking,
                      size_t view, double start, double end)
{
    if (start > timeline->now)
        add_change(timeline, view, &booking->changes[view][0], &booking->claim,
                   start, timeline->serial++, false);
    add_change(timeline, view, &booking->changes[view][1], &booking->claim, end,
               timeline->serial++, true);
}

static void enter_reservation(qb_timeline_t *timeline,
                              const qb_cluster_reservation_t *reservation)
{
    qb_booking_t *booking = add_booking(timeline);
    if (!booking)
        return;
    booking->need = (qb_need_t){
        .resource = reservation->resource,
        .total = qb_machine_withheld(timeline->machine, reservation)};
    booking->demand = (qb_demand_t){.count = 1, .needs = &booking->need};
    booking->claim.demand = &booking->demand;
    if (reservation->is.start <= timeline->now)
        timeline->withheld[reservation->resource] += booking->need.total;
    for (size_t view = 0; view < QB_VIEWS; view++)
        span_time(timeline, booking, view, reservation->is.start,
                  reservation->is.end);
}

static void mark_reservations(qb_timeline_t *timeline, double last)
{
    size_t count = timeline->machine->cluster->resource_count;
    int64_t *free = timeline->future_total;
    for (uint32_t i = 0; i < count; i++)
        free[i] = qb_timeline_free(timeline, i);
    qb_checkpoint_t **link = &timeline->checkpoints;
    for (const qb_tree_node_t *node = timeline->changes[QB_BY_REQUESTS].first;
         node && node->key.rank <= last && !timeline->failed;
         node = qb_tree_next(node)) {
        const qb_timeline_change_t *change = qb_change_of(node);
        const qb_demand_t *demand = change->claim->demand;
        for (size_t i = 0; i < demand->count; i++)
            free[demand->needs[i].resource] +=
                (change->frees ? 1 : -1) * demand->needs[i].total;
        const qb_checkpoint_t model = {NULL, node->key.rank, node->key.rank,
                                       INFINITY, QB_AT_RESERVATIONS};
        if (!change->frees &&
            add_checkpoint(timeline, link, &model, free, count))
            link = &(*link)->next;
    }
}

void qb_timeline_begin(qb_timeline_t *timeline, double now)
{
    const qbid_cluster_t *cluster = timeline->machine->cluster;
    timeline->now = now;
    timeline->serial = QB_FIRST_BOOKING_TIE;
    double last = now;
    for (size_t i = 0; i < cluster->reservation_count; i++) {
        const qb_cluster_reservation_t *reservation = &cluster->reservations[i];
        if (reservation->resource != QB_NONE && reservation->is.end > now) {
            enter_reservation(timeline, reservation);
            last = qb_max(last, reservation->is.start);
        }
    }
    if (last > now)
        mark_reservations(timeline, last);
}

static void drop_checkpoints(qb_timeline_t *timeline, qb_checkpoint_t **list,
                             size_t amounts)
{
    while (*list) {
        qb_checkpoint_t *dropped = *list;
        *list = dropped->next;
        qb_slab_give(timeline->slab, dropped, checkpoint_size(amounts));
    }
}

bool qb_timeline_end(qb_timeline_t *timeline)
{
    const qb_machine_t *machine = timeline->machine;
    drop_checkpoints(timeline, &timeline->checkpoints,
                     machine->cluster->resource_count);
    while (timeline->bookings) {
        qb_booking_t *booking = timeline->bookings;
        timeline->bookings = booking->next;
        for (size_t view = 0; view < QB_VIEWS; view++)
            for (size_t i = 0; i < 2; i++)
                qb_tree_remove(&timeline->changes[view],
                               &booking->changes[view][i].node);
        for (size_t i = 0; i < booking->claim.count; i++) {
            uint32_t node = booking->claim.nodes[i];
            drop_checkpoints(timeline, &timeline->node_checkpoints[node],
                             machine->width);
            qb_bits_set(timeline->booked, node, false);
        }
        timeline->withheld[booking->need.resource] = 0;
        qb_claim_release(timeline, &booking->claim);
        qb_slab_give(timeline->slab, booking, sizeof *booking);
    }
    timeline->steps.valid = false;
    bool failed = timeline->failed;
    timeline->failed = false;
    return !failed;
}

static bool is_debited(const qb_checkpoint_t *checkpoint,
                       const qb_query_t *query, double start, unsigned views)
{
    return (views >> checkpoint->view & 1) &&
           (checkpoint->time == start || qb_reaches(checkpoint, query, start));
}

void qb_timeline_debit(qb_timeline_t *timeline, const qb_query_t *query,
                       const qb_claim_t *claim, double start, unsigned views)
{
    const qb_demand_t *demand = claim->demand;
    for (qb_checkpoint_t *at = timeline->checkpoints; at; at = at->next)
        if (is_debited(at, query, start, views))
            for (size_t i = 0; i < demand->count; i++)
                at->free[demand->needs[i].resource] -= demand->needs[i].total;
    size_t width = timeline->machine->width;
    for (size_t i = 0; i < claim->count; i++)
        for (qb_checkpoint_t *at = timeline->node_checkpoints[claim->nodes[i]];
             at; at = at->next)
            if (is_debited(at, query, start, views))
                for (size_t column = 0; column < width; column++)
                    at->free[column] -= claim->amounts[i * width + column];
}

/* Many bookings may begin together, and one checkpoint does for them all. */
static bool merge_checkpoint(qb_checkpoint_t *at, const qb_checkpoint_t *model,
                             const int64_t *free, size_t count)
{
    if (!at || at->time != model->time || at->from != model->from ||
        at->promise != model->promise || at->view != model->view)
        return false;
    for (size_t i = 0; i < count; i++)
        at->free[i] = free[i] < at->free[i] ? free[i] : at->free[i];
    return true;
}

void qb_timeline_book(qb_timeline_t *timeline, const qb_query_t *query,
                      const qb_booking_terms_t *terms, double start,
                      qb_claim_t *claim)
{
    const qb_machine_t *machine = timeline->machine;
    qb_booking_t *booking = add_booking(timeline);
    if (!booking) {
        qb_claim_release(timeline, claim);
        return;
    }
    booking->claim = *claim;
    double end = start + query->lengths[terms->view];
    qb_checkpoint_t model = {NULL, start, start, qb_max(terms->promise, start),
                             terms->view};
    if (terms->resolution > 0) {
        model.from =
            qb_max(floor(start / terms->resolution) * terms->resolution,
                   timeline->now);
        end = ceil(end / terms->resolution) * terms->resolution;
    }
    qb_checkpoint_t **link = &timeline->checkpoints;
    while (*link && (*link)->time < start)
        link = &(*link)->next;
    size_t resources = machine->cluster->resource_count;
    if (!merge_checkpoint(*link, &model, timeline->future_total, resources))
        add_checkpoint(timeline, link, &model, timeline->future_total,
                       resources);
    for (size_t i = 0; i < claim->count; i++) {
        uint32_t node = claim->nodes[i];
        add_checkpoint(timeline, &timeline->node_checkpoints[node], &model,
                       qb_timeline_searched_row(timeline, node),
                       machine->width);
        qb_bits_set(timeline->booked, node, true);
        if (terms->whole_nodes)
            memcpy(claim->amounts + i * machine->width,
                   qb_machine_row(machine, node),
                   machine->width * sizeof(int64_t));
    }
    /* A job that is booked in both views leaves room for reservations once. */
    qb_timeline_debit(timeline, query, claim, start,
                      1U << terms->view |
                          (terms->repeats ? 0 : 1U << QB_AT_RESERVATIONS));
    span_time(timeline, booking, terms->view, start,
              qb_max(end, nextafter(start, INFINITY)));
}
