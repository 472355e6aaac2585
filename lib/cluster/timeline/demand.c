#include "cluster/timeline/demand.h"

#include "core/collections/hash.h"
#include "core/error.h"
#include "core/numeric.h"
#include "core/text/text.h"

#include <string.h>

static bool has_feature(const char *features, const char *name, size_t length)
{
    for (; *features; features += *features == ',') {
        features += strspn(features, " ");
        if (strcspn(features, ", ") == length &&
            memcmp(features, name, length) == 0)
            return true;
        features += strcspn(features, ",");
    }
    return false;
}

static bool has_features(const char *features, const char *wanted)
{
    bool all = true;
    for (;; wanted++) {
        wanted += strspn(wanted, " ");
        size_t length = strcspn(wanted, "&|, ");
        all &= length == 0 || has_feature(features, wanted, length);
        wanted += strcspn(wanted, "&|,");
        if (!*wanted || (*wanted == '|' && all))
            return all;
        all |= *wanted == '|';
    }
}

static void find_allowed(const qb_machine_t *machine, const char *features,
                         uint32_t partition, uint64_t *nodes)
{
    const qbid_cluster_t *cluster = machine->cluster;
    memset(nodes, 0, machine->words * sizeof *nodes);
    for (size_t k = 0; k < machine->kind_count; k++) {
        const qb_node_kind_t *kind = &machine->kinds[k];
        if (*features &&
            !has_features(cluster->nodes[kind->sample].features, features))
            continue;
        const qb_node_span_t *span = &machine->spans[kind->first_span];
        for (size_t i = 0; i < kind->spans; i++)
            nodes[span[i].word] |= span[i].bits;
    }
    for (size_t i = 0; partition != QB_NONE && i < machine->words; i++)
        nodes[i] &= qb_node_set_word(&cluster->partitions[partition].nodes, i);
}

static uint32_t count_kind(const qb_machine_t *machine,
                           const qb_node_kind_t *kind, const uint64_t *nodes)
{
    const qb_node_span_t *span = &machine->spans[kind->first_span];
    uint32_t count = 0;
    for (size_t i = 0; i < kind->spans; i++) {
        uint64_t bits = span[i].bits & nodes[span[i].word];
        count += bits == UINT64_MAX ? 64 : (uint32_t)__builtin_popcountll(bits);
    }
    return count;
}

static uint32_t pieces_on_kind(const qb_machine_t *machine,
                               const qb_demand_t *demand,
                               const qb_node_kind_t *kind)
{
    const int64_t *row = qb_machine_row(machine, kind->sample);
    return qb_demand_pieces(demand, row, row);
}

/* Takes the largest nodes first. QB_NONE if all of them are not enough. */
static uint32_t fewest_nodes(const qb_machine_t *machine,
                             const qb_demand_t *demand, const uint64_t *nodes)
{
    uint64_t left = demand->pieces;
    uint32_t taken = 0;
    uint32_t usable = 0;
    for (uint32_t above = UINT32_MAX; left || usable < demand->min_nodes;) {
        uint32_t most = 0;
        uint64_t count = 0;
        for (size_t k = 0; k < machine->kind_count; k++) {
            uint32_t pieces =
                pieces_on_kind(machine, demand, &machine->kinds[k]);
            if (pieces == 0 || pieces >= above || pieces < most)
                continue;
            count = (pieces == most ? count : 0) +
                    count_kind(machine, &machine->kinds[k], nodes);
            most = pieces;
        }
        if (most == 0)
            return QB_NONE;
        uint64_t wanted = (left + most - 1) / most;
        taken += (uint32_t)(wanted < count ? wanted : count);
        left = wanted <= count ? 0 : left - count * most;
        usable += (uint32_t)count;
        above = most;
    }
    return taken > demand->min_nodes ? taken : demand->min_nodes;
}

bool qb_demand_is_possible(const qb_machine_t *machine,
                           const qb_demand_t *demand, const uint64_t *nodes)
{
    return fewest_nodes(machine, demand, nodes) <= demand->max_nodes;
}

static int64_t add_capped(int64_t a, int64_t b, uint32_t times)
{
    return b && (QB_ENDLESS - a) / b < times ? QB_ENDLESS : a + b * times;
}

static int64_t largest_part(int64_t units, uint32_t parts)
{
    int64_t grain = units % QB_THOUSANDTHS ? 1 : QB_THOUSANDTHS;
    return (units / grain + parts - 1) / parts * grain;
}

/* Cuts the request into pieces, on exactly `nodes` nodes or with 0 on any. */
static void divide(const qb_machine_t *machine, const qb_request_t *request,
                   uint32_t pieces, uint32_t nodes, qb_demand_t *demand)
{
    demand->pieces = pieces;
    demand->fewest_nodes = demand->min_nodes = nodes ? nodes : 1;
    demand->max_nodes = nodes ? nodes : pieces;
    qb_need_t *next[2] = {demand->needs + demand->on_nodes, demand->needs};
    qb_need_t *gpus = NULL;
    for (size_t i = 0; i < request->count; i++) {
        const qb_ask_t *ask = &request->asks[i];
        uint8_t column = machine->column_of[ask->resource];
        qb_need_t *need = next[column != QB_NO_COLUMN]++;
        *need = (qb_need_t){
            ask->resource, column,
            add_capped(ask->in_all, ask->per_node, demand->min_nodes),
            ask->per_node, largest_part(ask->in_all, pieces)};
        gpus = ask->resource == machine->gpu ? need : gpus;
    }
    for (size_t i = 0; gpus && i < demand->count; i++) {
        const qb_need_t *need = &demand->needs[i];
        if (machine->cluster->resources[need->resource].is_gpu_type) {
            gpus->total = add_capped(gpus->total, need->total, 1);
            gpus->per_node = add_capped(gpus->per_node, need->per_node, 1);
            gpus->each = add_capped(gpus->each, need->each, 1);
        }
    }
}

/* No piece has less than one of anything that comes in whole things. */
static uint32_t most_pieces(const qb_machine_t *machine,
                            const qb_request_t *request)
{
    int64_t pieces = request->processes ? request->processes : INT32_MAX;
    for (size_t i = 0; i < request->count; i++) {
        const qb_ask_t *ask = &request->asks[i];
        bool whole = machine->column_of[ask->resource] != QB_NO_COLUMN &&
                     machine->cluster->resources[ask->resource].scale > 1;
        if (whole && (ask->in_all > 0 || i == 0) &&
            ask->in_all / QB_THOUSANDTHS < pieces)
            pieces = ask->in_all / QB_THOUSANDTHS;
    }
    return pieces > 1 ? (uint32_t)pieces : 1;
}

/* The nodes of a job that does not say how many; 0 lets it take any number. */
static uint32_t choose_nodes(const qb_machine_t *machine,
                             const qb_request_t *request, const uint64_t *nodes,
                             qb_demand_t *demand)
{
    divide(machine, request, most_pieces(machine, request), 0, demand);
    uint32_t fewest = fewest_nodes(machine, demand, nodes);
    if (fewest == QB_NONE)
        return 0;
    demand->fewest_nodes = fewest;
    bool per_node = false;
    for (size_t i = 0; i < request->count; i++)
        per_node |= request->asks[i].per_node > 0;
    return per_node || (fewest == 1 && !request->processes) ? fewest : 0;
}

static void lay_out(const qb_machine_t *machine, const qb_request_t *request,
                    const uint64_t *nodes, qb_demand_t *demand)
{
    uint32_t count = request->nodes;
    if (!count) {
        divide(machine, request, 1, 1, demand);
        if (!request->processes &&
            qb_demand_is_possible(machine, demand, nodes))
            return;
        count = choose_nodes(machine, request, nodes, demand);
        if (!count)
            return;
    }
    /* Equal parts if that can be done, and else parts of any size. */
    divide(machine, request, count, count, demand);
    uint32_t pieces = most_pieces(machine, request);
    if (pieces <= count || qb_demand_is_possible(machine, demand, nodes))
        return;
    divide(machine, request, pieces, count, demand);
    if (!qb_demand_is_possible(machine, demand, nodes))
        divide(machine, request, count, count, demand);
}

/* Drops the nodes that are too small, and returns the least processors left. */
static int64_t keep_capable(const qb_machine_t *machine,
                            const qb_demand_t *demand, uint64_t *nodes)
{
    int64_t least = 0;
    for (size_t k = 0; k < machine->kind_count; k++) {
        const qb_node_kind_t *kind = &machine->kinds[k];
        const qb_node_span_t *span = &machine->spans[kind->first_span];
        int64_t cpus = qb_machine_row(machine, kind->sample)[0];
        if (pieces_on_kind(machine, demand, kind) == 0)
            for (size_t i = 0; i < kind->spans; i++)
                nodes[span[i].word] &= ~span[i].bits;
        else if (demand->exclusive && (!least || cpus < least) &&
                 count_kind(machine, kind, nodes))
            least = cpus;
    }
    return least;
}

void qb_demand_sketch(const qb_machine_t *machine, const qb_request_t *request,
                      qb_demand_t *demand)
{
    *demand = (qb_demand_t){.count = request->count, .needs = demand->needs};
    for (size_t i = 0; i < request->count; i++)
        demand->on_nodes +=
            machine->column_of[request->asks[i].resource] != QB_NO_COLUMN;
    uint32_t nodes = request->nodes ? request->nodes : 1;
    divide(machine, request, nodes, nodes, demand);
}

void qb_demand_derive(const qb_machine_t *machine, const qb_request_t *request,
                      uint32_t partition, uint64_t *nodes, qb_demand_t *demand)
{
    static const qbid_partition_t anywhere = {0};
    const qbid_partition_t *rules =
        partition == QB_NONE ? &anywhere
                             : &machine->cluster->partitions[partition].is;
    qb_demand_sketch(machine, request, demand);
    demand->nodes = nodes;
    if (*request->reservation)
        demand->reservation = qb_hash_text(request->reservation);
    if (!machine->nodes)
        return;
    demand->exclusive =
        request->exclusive || (rules->flags & QBID_PARTITION_EXCLUSIVE);
    find_allowed(machine, request->features, partition, nodes);
    lay_out(machine, request, nodes, demand);
    if (rules->max_nodes > 0 && rules->max_nodes < demand->max_nodes)
        demand->max_nodes = (uint32_t)rules->max_nodes;
    int64_t whole = add_capped(0, keep_capable(machine, demand, nodes),
                               demand->fewest_nodes);
    if (whole > demand->needs[0].total)
        demand->needs[0].total = whole;
}

static qbid_status_t check_total(const qb_machine_t *machine,
                                 const qb_need_t *need, qbid_error_t *err)
{
    const qb_cluster_resource_t *resource =
        &machine->cluster->resources[need->resource];
    double total = (double)machine->total[need->resource] / resource->scale;
    double asked = (double)need->total / resource->scale;
    if (need->resource == QB_POWER && asked > qb_min(total, QB_MAX_WATTS))
        return qb_fail(err, QBID_ERR_REFUSED,
                       "it exceeds the power cap: it draws %.15g W, and the "
                       "cap is %.15g",
                       asked, qb_min(total, QB_MAX_WATTS));
    if (need->total <= machine->total[need->resource])
        return QBID_OK;
    if (need->resource == QB_CPU)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "too wide: it needs %.15g processors, and the machine "
                       "has %.15g%s",
                       asked, total,
                       total > 0 ? " ('cpu')"
                                 : " (see qbid_planner_set_capacity)");
    return qb_fail(err, QBID_ERR_REFUSED,
                   "it needs %.15g of '%s', and the machine has %.15g", asked,
                   resource->name, total);
}

static qbid_status_t explain_nodes(const qb_machine_t *machine,
                                   const qb_demand_t *demand,
                                   const uint64_t *nodes, const char *where,
                                   qbid_error_t *err)
{
    qb_demand_t part = *demand;
    part.on_nodes = 0;
    if (!qb_demand_is_possible(machine, &part, nodes) ||
        demand->fewest_nodes > demand->max_nodes)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "too wide: it needs %u nodes, and cannot have so many%s",
                       demand->fewest_nodes, where);
    /* The first resource that is short alone, or else with those before it. */
    size_t last = demand->on_nodes - 1;
    part.on_nodes = 1;
    while (part.needs < demand->needs + last &&
           qb_demand_is_possible(machine, &part, nodes))
        part.needs++;
    bool alone = !qb_demand_is_possible(machine, &part, nodes);
    const qb_need_t *need = part.needs;
    for (part.needs = demand->needs; !alone && part.on_nodes <= last + 1;
         part.on_nodes++) {
        need = &demand->needs[part.on_nodes - 1];
        if (!qb_demand_is_possible(machine, &part, nodes))
            break;
    }
    const qb_cluster_resource_t *resource =
        &machine->cluster->resources[need->resource];
    char spread[48] = "";
    if (demand->min_nodes == demand->max_nodes)
        qb_format(spread, sizeof spread, " on %u node%s", demand->min_nodes,
                  demand->min_nodes > 1 ? "s" : "");
    return qb_fail(
        err, QBID_ERR_REFUSED,
        "it needs %.15g of '%s'%s, and the nodes%s have too little%s",
        (double)need->total / resource->scale, resource->name, spread, where,
        alone ? "" : " beside its other requests");
}

qbid_status_t qb_demand_check(const qb_machine_t *machine,
                              const qb_request_t *request, uint32_t partition,
                              const qb_demand_t *demand, uint64_t *scratch,
                              qbid_error_t *err)
{
    for (size_t i = demand->count; i-- > 0;)
        QB_TRY(check_total(machine, &demand->needs[i], err));
    if (!machine->nodes ||
        qb_demand_is_possible(machine, demand, demand->nodes))
        return QBID_OK;
    char where[240] = "";
    size_t length = 0;
    if (partition != QB_NONE)
        length = qb_format(where, sizeof where, " in partition '%.100s'",
                           machine->cluster->partitions[partition].is.name);
    if (*request->features)
        qb_format(where + length, sizeof where - length,
                  " with the features '%.80s'", request->features);
    find_allowed(machine, request->features, partition, scratch);
    uint64_t any = 0;
    for (size_t i = 0; i < machine->words; i++)
        any |= scratch[i];
    if (!any)
        return qb_fail(err, QBID_ERR_REFUSED, "there is no node%s", where);
    return explain_nodes(machine, demand, scratch, where, err);
}

bool qb_demand_is_within(const qb_demand_t *a, const qb_demand_t *b)
{
    bool is_even = a->min_nodes == a->pieces;
    if (a->count != b->count || a->pieces > b->pieces ||
        a->exclusive > b->exclusive || a->min_nodes > b->min_nodes ||
        (a->max_nodes < a->pieces && a->max_nodes < b->max_nodes && !is_even))
        return false;
    for (size_t i = 0; i < a->count; i++) {
        const qb_need_t *x = &a->needs[i];
        const qb_need_t *y = &b->needs[i];
        if (x->resource != y->resource || x->total > y->total ||
            x->each > y->each || x->per_node > y->per_node)
            return false;
    }
    return true;
}

bool qb_need_is_hardware(const qb_machine_t *machine, const qb_need_t *need)
{
    const qb_cluster_resource_t *resource =
        &machine->cluster->resources[need->resource];
    return need->column != QB_NO_COLUMN || need->resource <= QB_POWER ||
           need->resource == machine->gpu || resource->is_gpu_type ||
           resource->scale == 1;
}

/* The one licence of a kind does not make a job as wide as the machine. */
double qb_demand_width(const qb_machine_t *machine, const qb_demand_t *demand)
{
    double width = (double)demand->needs[0].total;
    for (size_t i = 1; i < demand->count; i++) {
        const qb_need_t *need = &demand->needs[i];
        const qb_cluster_resource_t *resource =
            &machine->cluster->resources[need->resource];
        int64_t total = machine->total[need->resource];
        if (qb_need_is_hardware(machine, need) && !resource->is_gpu_type &&
            total > 0)
            width = qb_max(width, (double)need->total / (double)total *
                                      (double)machine->total[QB_CPU]);
    }
    return width / QB_THOUSANDTHS;
}

int64_t qb_demand_in_service(const qb_machine_t *machine,
                             const qb_demand_t *demand, uint32_t resource)
{
    uint8_t column = machine->column_of[resource];
    if (column == QB_NO_COLUMN)
        return machine->total[resource];
    int64_t total = 0;
    for (size_t k = 0; k < machine->kind_count; k++) {
        const qb_node_kind_t *kind = &machine->kinds[k];
        const qb_node_span_t *span = &machine->spans[kind->first_span];
        for (const qb_node_span_t *end = span + kind->spans; span < end; span++)
            total +=
                qb_machine_row(machine, kind->sample)[column] *
                __builtin_popcountll(span->bits & demand->nodes[span->word] &
                                     machine->up[span->word]);
    }
    return total;
}
