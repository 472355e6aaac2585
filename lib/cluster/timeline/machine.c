#include "cluster/timeline/machine.h"

#include "core/collections/hash.h"
#include "core/error.h"

#include <stdlib.h>
#include <string.h>

#define MOST_UNITS 1e18

/* Lets the most reservations overlap without an overflow. */
#define MOST_WITHHELD (QB_ENDLESS / QBID_MAX_RESERVATIONS)

typedef struct qb_node_sort {
    uint64_t tier, kind;
    uint32_t node;
} qb_node_sort_t;

static qbid_status_t fill_column(qb_machine_t *machine, uint32_t resource,
                                 qbid_error_t *err)
{
    const qbid_cluster_t *cluster = machine->cluster;
    double scale = cluster->resources[resource].scale;
    int64_t most = resource == QB_CPU ? (int64_t)(QB_MAX_CPUS * scale)
                                      : (int64_t)MOST_UNITS;
    for (size_t node = 0; node < machine->nodes; node++) {
        int64_t units = qb_units_given(
            qb_cluster_node_amount(cluster, node, resource), scale);
        machine
            ->capacity[node * machine->width + machine->column_of[resource]] =
            units;
        machine->total[resource] += units;
        if (machine->total[resource] > most)
            return qb_fail(err, QBID_ERR_LIMIT,
                           "the nodes have more than %g of '%s', the limit",
                           (double)most / scale,
                           cluster->resources[resource].name);
    }
    return QBID_OK;
}

static uint64_t octave(int64_t units)
{
    return units ? 64 - (uint64_t)__builtin_clzll((uint64_t)(units + units / 3))
                 : 0;
}

/* Nodes with GPUs go last, and before them those with more of anything else. */
static qb_node_sort_t describe(const qb_machine_t *machine, uint32_t node,
                               uint8_t memory)
{
    const int64_t *row = qb_machine_row(machine, node);
    uint64_t kind = qb_hash_text(machine->cluster->nodes[node].features);
    uint64_t extras = 0;
    for (size_t column = 0; column < machine->width; column++) {
        kind = qb_hash_add(kind, (uint64_t)row[column]);
        extras += row[column] > 0;
    }
    bool has_gpus = machine->gpu != QB_NONE &&
                    machine->column_of[machine->gpu] != QB_NO_COLUMN &&
                    row[machine->column_of[machine->gpu]] > 0;
    uint64_t tier = (uint64_t)has_gpus << 24 | extras << 16 |
                    (memory == QB_NO_COLUMN ? 0 : octave(row[memory])) << 8 |
                    octave(row[0]);
    return (qb_node_sort_t){tier, kind, node};
}

static int compare_nodes(const void *left, const void *right)
{
    const qb_node_sort_t *a = left;
    const qb_node_sort_t *b = right;
    if (a->tier != b->tier)
        return a->tier < b->tier ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

static void find_kinds(qb_machine_t *machine, qb_node_sort_t *sorted)
{
    uint32_t memory = qb_cluster_find_resource(machine->cluster, "memory");
    for (uint32_t node = 0; node < machine->nodes; node++)
        sorted[node] = describe(machine, node,
                                memory == QB_NONE ? QB_NO_COLUMN
                                                  : machine->column_of[memory]);
    qsort(sorted, machine->nodes, sizeof *sorted, compare_nodes);
    /* Within a tier, kinds go in the order of their first nodes. */
    for (size_t first = 0, i = 0; first < machine->nodes; first = i)
        for (uint64_t kind = sorted[first].kind;
             i < machine->nodes && sorted[i].kind == kind; i++)
            sorted[i].kind = sorted[first].node;
    qsort(sorted, machine->nodes, sizeof *sorted, compare_nodes);
    uint32_t tier = 0;
    for (size_t i = 0; i < machine->nodes; i++) {
        uint32_t node = sorted[i].node;
        bool new_kind = i == 0 || sorted[i].kind != sorted[i - 1].kind;
        tier += i > 0 && sorted[i].tier != sorted[i - 1].tier;
        if (new_kind)
            machine->kinds[machine->kind_count++] =
                (qb_node_kind_t){node, (uint32_t)machine->span_count, 0};
        if (new_kind || node / 64 != sorted[i - 1].node / 64) {
            machine->spans[machine->span_count++] =
                (qb_node_span_t){0, node / 64, tier};
            machine->kinds[machine->kind_count - 1].spans++;
        }
        machine->spans[machine->span_count - 1].bits |= (uint64_t)1
                                                        << node % 64;
    }
}

static qbid_status_t take_nodes(qb_machine_t *machine, qbid_error_t *err)
{
    size_t nodes = machine->nodes;
    if (nodes == 0 || machine->width == 0)
        return QBID_OK;
    machine->capacity = calloc(nodes * machine->width, sizeof(int64_t));
    machine->up = calloc(machine->words, sizeof *machine->up);
    machine->kinds = calloc(nodes, sizeof *machine->kinds);
    machine->spans = calloc(nodes, sizeof *machine->spans);
    if (!machine->capacity || !machine->up || !machine->kinds ||
        !machine->spans)
        return qb_fail_memory(err);
    for (uint32_t i = 0; i < machine->cluster->resource_count; i++)
        if (machine->column_of[i] != QB_NO_COLUMN)
            QB_TRY(fill_column(machine, i, err));
    qb_node_sort_t *sorted = calloc(nodes, sizeof *sorted);
    if (!sorted)
        return qb_fail_memory(err);
    find_kinds(machine, sorted);
    free(sorted);
    return QBID_OK;
}

qbid_status_t qb_machine_init(qb_machine_t *machine, qbid_cluster_t *cluster,
                              qbid_error_t *err)
{
    machine->cluster = cluster;
    machine->nodes = cluster->node_count;
    machine->words = qb_bits_words(machine->nodes);
    machine->gpu = qb_cluster_find_resource(cluster, "gpu");
    memset(machine->column_of, QB_NO_COLUMN, sizeof machine->column_of);
    for (size_t i = 0; machine->nodes && i < cluster->resource_count; i++) {
        if (!cluster->resources[i].on_nodes)
            continue;
        if (cluster->resources[i].is_gpu_type)
            machine->gpu_types |= (uint64_t)1 << machine->width;
        machine->column_of[i] = (uint8_t)machine->width++;
    }
    QB_TRY(take_nodes(machine, err));
    qb_machine_refresh(machine);
    return QBID_OK;
}

void qb_machine_release(qb_machine_t *machine)
{
    qbid_cluster_free(machine->cluster);
    free(machine->capacity);
    free(machine->up);
    free(machine->kinds);
    free(machine->spans);
}

int64_t qb_machine_withheld(const qb_machine_t *machine,
                            const qb_cluster_reservation_t *reservation)
{
    int64_t units = qb_units_needed(
        reservation->is.amount,
        machine->cluster->resources[reservation->resource].scale);
    return units < MOST_WITHHELD ? units : MOST_WITHHELD;
}

static void add_up_reservations(qb_machine_t *machine)
{
    const qb_cluster_reservation_t *all = machine->cluster->reservations;
    for (size_t i = 0; i < machine->cluster->reservation_count; i++) {
        machine->reserved[i] = 0;
        for (size_t j = 0; all[i].resource != QB_NONE && j <= i; j++)
            if (all[j].resource == all[i].resource &&
                all[j].is.end > all[i].is.start)
                machine->reserved[i] += qb_machine_withheld(machine, &all[j]);
    }
}

void qb_machine_refresh(qb_machine_t *machine)
{
    const qbid_cluster_t *cluster = machine->cluster;
    machine->epoch++;
    machine->gpu = qb_cluster_find_resource(cluster, "gpu");
    for (uint32_t i = 0; i < cluster->resource_count; i++)
        if (machine->column_of[i] == QB_NO_COLUMN)
            machine->total[i] = qb_units_given(qb_cluster_total(cluster, i),
                                               cluster->resources[i].scale);
    machine->cpus_up =
        machine->nodes || machine->closed ? 0 : machine->total[QB_CPU];
    for (size_t node = 0; node < machine->nodes; node++) {
        bool up = cluster->nodes[node].state == QBID_NODE_UP;
        qb_bits_set(machine->up, node, up);
        machine->cpus_up += up ? qb_machine_row(machine, node)[0] : 0;
    }
    add_up_reservations(machine);
}
