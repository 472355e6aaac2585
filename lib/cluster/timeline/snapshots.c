#include "cluster/timeline/snapshots.h"

#include "core/collections/array.h"

#include <stdlib.h>
#include <string.h>

void qb_snapshots_release(qb_snapshots_t *snapshots)
{
    for (size_t i = 0; i < QB_MAX_SNAPSHOTS; i++)
        free(snapshots->all[i].totals);
}

qb_snapshot_t *qb_snapshots_add(qb_snapshots_t *snapshots,
                                const qb_machine_t *machine,
                                const qb_snapshot_t *model)
{
    if (snapshots->count == QB_MAX_SNAPSHOTS)
        return NULL;
    qb_snapshot_t *added = &snapshots->all[snapshots->count];
    size_t resources = machine->cluster->resource_count;
    size_t amounts = machine->nodes * machine->width;
    if (!qb_reserve(added->totals, added->capacity,
                    resources + amounts + machine->words))
        return NULL;
    added->time = model->time;
    added->steps = model->steps;
    added->rows = added->totals + resources;
    added->open = (uint64_t *)(added->rows + amounts);
    memcpy(added->totals, model->totals, resources * sizeof *added->totals);
    memcpy(added->rows, model->rows, amounts * sizeof *added->rows);
    memcpy(added->open, model->open, machine->words * sizeof *added->open);
    snapshots->count++;
    return added;
}

const qb_snapshot_t *qb_snapshots_find(const qb_snapshots_t *snapshots,
                                       double time)
{
    for (size_t i = snapshots->count; i > 0; i--)
        if (snapshots->all[i - 1].time <= time)
            return &snapshots->all[i - 1];
    return NULL;
}

void qb_snapshot_apply(qb_snapshot_t *snapshot, const qb_machine_t *machine,
                       const qb_claim_t *claim, bool frees)
{
    int64_t sign = frees ? 1 : -1;
    const qb_demand_t *demand = claim->demand;
    for (size_t i = 0; i < demand->count; i++)
        snapshot->totals[demand->needs[i].resource] +=
            sign * demand->needs[i].total;
    size_t width = machine->width;
    for (size_t i = 0; i < claim->count; i++) {
        int64_t *row = snapshot->rows + claim->nodes[i] * width;
        for (size_t column = 0; column < width; column++)
            row[column] += sign * claim->amounts[i * width + column];
        qb_bits_set(snapshot->open, claim->nodes[i], row[0] > 0);
    }
}
