#include "cluster/timeline/usable.h"

#include "core/numeric.h"

#include <string.h>

/* Seconds that move any time on. */
#define MOMENT 0.001

/* Keeps the nodes that are in a reservation, or else those that are not. */
static void keep_nodes(qb_timeline_t *timeline,
                       const qb_cluster_reservation_t *reservation, bool inside)
{
    for (size_t i = 0; i < timeline->machine->words; i++)
        timeline->usable[i] &= qb_node_set_word(&reservation->nodes, i) ^
                               (inside ? 0 : UINT64_MAX);
}

double qb_timeline_find_usable(qb_timeline_t *timeline, const qb_query_t *query,
                               double start)
{
    const qb_machine_t *machine = timeline->machine;
    const qb_demand_t *demand = query->demand;
    for (size_t i = 0; i < machine->words; i++)
        timeline->usable[i] = demand->nodes[i] & machine->up[i] &
                              ~(query->avoid ? query->avoid[i] : 0);
    double request = query->lengths[QB_BY_REQUESTS];
    double change = INFINITY;
    bool admitted = !demand->reservation;
    for (size_t i = 0;
         machine->nodes && i < machine->cluster->reservation_count; i++) {
        const qb_cluster_reservation_t *it = &machine->cluster->reservations[i];
        if (it->resource != QB_NONE || it->is.end <= start)
            continue;
        bool own = demand->reservation && it->name == demand->reservation;
        double edge = own ? it->is.end : it->is.start;
        if (own && it->is.start > start) {
            change = qb_min(change, it->is.start);
        } else if (request <= edge - start && edge > start) {
            change = qb_min(change, qb_max(edge - request, start) + MOMENT);
            if (own && !admitted)
                keep_nodes(timeline, it, true);
            admitted |= own;
        } else if (!own) {
            change = qb_min(change, it->is.end);
            keep_nodes(timeline, it, false);
        }
    }
    if (!admitted && machine->nodes)
        memset(timeline->usable, 0, machine->words * sizeof(uint64_t));
    return change;
}

static bool is_in_service(const qb_timeline_t *timeline,
                          const qb_demand_t *demand)
{
    const qb_machine_t *machine = timeline->machine;
    for (size_t i = 0; i < demand->count; i++)
        if (demand->needs[i].total > machine->total[demand->needs[i].resource])
            return false;
    if (!machine->nodes)
        return !machine->closed;
    for (size_t i = 0; i < machine->words; i++)
        timeline->usable[i] = demand->nodes[i] & machine->up[i];
    return qb_demand_is_possible(machine, demand, timeline->usable);
}

static bool leaves_room(qb_timeline_t *timeline, const qb_demand_t *demand,
                        size_t index)
{
    const qb_machine_t *machine = timeline->machine;
    const qb_cluster_reservation_t *it = &machine->cluster->reservations[index];
    if (it->resource == QB_NONE) {
        keep_nodes(timeline, it, false);
        return !machine->nodes ||
               qb_demand_is_possible(machine, demand, timeline->usable);
    }
    int64_t need = qb_demand_total(demand, it->resource);
    int64_t taken = it->is.start > timeline->now
                        ? machine->reserved[index]
                        : timeline->withheld[it->resource];
    return need == 0 || need <= machine->total[it->resource] - taken;
}

double qb_timeline_latest_end(qb_timeline_t *timeline,
                              const qb_demand_t *demand)
{
    const qb_machine_t *machine = timeline->machine;
    const qb_cluster_reservation_t *all = machine->cluster->reservations;
    size_t count = machine->cluster->reservation_count;
    if (!is_in_service(timeline, demand))
        return -INFINITY;
    double now = timeline->now;
    double latest = demand->reservation ? now : INFINITY;
    for (size_t i = 0; latest == now && i < count; i++) {
        if (all[i].name != demand->reservation || all[i].is.start > now ||
            all[i].is.end <= now || !machine->nodes)
            continue;
        keep_nodes(timeline, &all[i], true);
        if (!qb_demand_is_possible(machine, demand, timeline->usable))
            return now;
        latest = all[i].is.end;
    }
    for (size_t i = 0; i < count && all[i].is.start < latest; i++) {
        bool own = demand->reservation && all[i].name == demand->reservation;
        if (!own && all[i].is.end > now && !leaves_room(timeline, demand, i))
            return qb_max(all[i].is.start, now);
    }
    return latest;
}
