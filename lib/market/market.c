/* Making a market, and the calls on its providers. */
#include "market/market.h"

#include "core/collections/array.h"
#include "core/error.h"
#include "core/record.h"
#include "core/text/text.h"
#include "job/offer.h"
#include "job/resource.h"
#include "market/fit.h"
#include "market/index.h"
#include "market/lifecycle.h"
#include "market/mechanisms/cluster.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const qb_market_mechanism_t *const mechanisms[] = {
    &qb_dlgm, &qb_fifo, &qb_cda, &qb_share, &qb_pay_as_bid, &qb_cluster_market,
};

const char *qbid_market_name(size_t index)
{
    return index < QB_COUNT(mechanisms) ? mechanisms[index]->name : NULL;
}

qbid_status_t qb_market_find_mechanism(const char *name,
                                       const qb_market_mechanism_t **mechanism,
                                       qbid_error_t *err)
{
    char known[128] = "";

    for (size_t i = 0; i < QB_COUNT(mechanisms); i++) {
        *mechanism = mechanisms[i];
        if (!name || strcmp(name, mechanisms[i]->name) == 0)
            return QBID_OK;
        qb_format_add_name(known, sizeof known, mechanisms[i]->name);
    }
    return qb_fail(err, QBID_ERR_INVALID,
                   "unknown mechanism '%.60s'; there are: %s", name, known);
}

qbid_status_t qbid_market_option(const char *name, size_t index,
                                 qbid_option_info_t *info, qbid_error_t *err)
{
    const qb_market_mechanism_t *mechanism;

    QB_TRY(qb_market_find_mechanism(name, &mechanism, err));

    const qb_option_t *schemas[] = {mechanism->schema,
                                    mechanism->common_schema};
    return qb_options_describe(schemas, QB_COUNT(schemas), index, info, err);
}

static void dependency_changed(void *market, qb_graph_waiter_t *waiter)
{
    qb_market_hold(market, (qb_market_slot_t)waiter->key);
}

static qbid_status_t set_up(qbid_market_t *market,
                            const qbid_options_t *options, qbid_error_t *err)
{
    const qb_market_mechanism_t *mechanism = market->mechanism;

    qb_graph_init(&market->graph, dependency_changed, market);
    if (mechanism->state_size) {
        market->state = calloc(1, mechanism->state_size);
        if (!market->state)
            return qb_fail_memory(err);
    }

    const qb_settings_t parts[] = {
        {mechanism->schema, market->state},
        {mechanism->common_schema, &market->settings}};
    QB_TRY(qb_options_apply(options, parts, QB_COUNT(parts), err));
    if (!qb_queues_reserve(&market->queues, 1) ||
        !qb_timers_reserve(&market->timers, 1) ||
        !qb_market_reserve_notices(market, 0) ||
        (mechanism->init && !mechanism->init(market)))
        return qb_fail_memory(err);
    return QBID_OK;
}

qbid_status_t qb_market_make(const qb_market_mechanism_t *mechanism,
                             const qbid_options_t *options, qbid_market_t **out,
                             qbid_error_t *err)
{
    qbid_market_t *market = calloc(1, sizeof *market);

    if (!market)
        return qb_fail_memory(err);
    market->mechanism = mechanism;

    qbid_status_t status = set_up(market, options, err);
    if (status == QBID_OK)
        *out = market;
    else
        qbid_market_free(market);
    return status;
}

qbid_status_t qbid_market_new(const char *name, const qbid_options_t *options,
                              qbid_market_t **out, qbid_error_t *err)
{
    const qb_market_mechanism_t *mechanism;

    if (!out)
        return qb_fail_null(err);
    QB_TRY(qb_market_find_mechanism(name, &mechanism, err));
    return qb_market_make(mechanism, options, out, err);
}

void qbid_market_free(qbid_market_t *market)
{
    if (!market)
        return;
    if (market->state && market->mechanism->release)
        market->mechanism->release(market);
    for (uint32_t i = 0; i < market->machine_count; i++) {
        qbid_resource_free(market->machines[i].resource);
        qbid_planner_free(market->machines[i].planner);
    }
    for (qb_market_slot_t slot = 1; slot <= market->last_slot; slot++) {
        free(market->jobs[slot].waiter);
        qbid_job_free(market->jobs[slot].description);
    }
    qb_queues_release(&market->queues);
    qb_timers_release(&market->timers);
    qb_fit_groups_release(&market->fit_groups);
    qb_graph_release(&market->graph);
    qbid_allowances_free(market->allowances);
    free(market->index);
    free(market->machines);
    free(market->jobs);
    free(market->notices);
    free(market->state);
    free(market);
}

static qbid_status_t describe_machine(qb_market_machine_t *machine,
                                      const qbid_resource_t *resource,
                                      qbid_error_t *err)
{
    machine->cost = qb_resource_number(resource, QBID_RESOURCE_COST, 0);
    machine->reserve = qb_resource_reserve(resource);
    machine->ask = qb_max(qb_resource_number(resource, QBID_RESOURCE_PRICE, 0),
                          machine->reserve);
    machine->charges_booked = resource->charging == QBID_CHARGE_SLOT;
    return qbid_resource_clone(resource, &machine->resource, err);
}

qbid_status_t qb_market_reserve_machine(qbid_market_t *market,
                                        qbid_error_t *err)
{
    size_t count = (size_t)market->machine_count + 1;

    if (count > QBID_MAX_PROVIDERS)
        return qb_fail(err, QBID_ERR_LIMIT, "a market has at most %d providers",
                       QBID_MAX_PROVIDERS);
    if (!qb_reserve(market->machines, market->machine_capacity, count) ||
        !qb_timers_reserve(&market->timers, 2 * count) ||
        !qb_index_reserve(market, count) ||
        !qb_market_reserve_notices(market, 0))
        return qb_fail_memory(err);
    return QBID_OK;
}

static qbid_status_t add_machine(qbid_market_t *market,
                                 const qbid_resource_t *resource,
                                 const qbid_cluster_t *cluster,
                                 qbid_error_t *err)
{
    qb_market_machine_t machine = {.asking = true, .busy_since = market->now};
    qbid_status_t status = qb_market_reserve_machine(market, err);

    if (status == QBID_OK && resource)
        status = describe_machine(&machine, resource, err);
    if (status == QBID_OK && market->mechanism == &qb_cluster_market)
        status = qb_cluster_market_open(market, &machine, cluster, err);
    if (status != QBID_OK) {
        qbid_resource_free(machine.resource);
        qbid_planner_free(machine.planner);
        return status;
    }

    uint32_t index = market->machine_count++;
    market->machines[index] = machine;
    market->described_count += resource != NULL;
    if (market->mechanism->provider_added)
        market->mechanism->provider_added(market, index);
    qb_index_update(market, index);
    return QBID_OK;
}

qbid_status_t qbid_market_add_provider(qbid_market_t *market,
                                       const qbid_resource_t *resource,
                                       qbid_error_t *err)
{
    return market ? add_machine(market, resource, NULL, err)
                  : qb_fail_null(err);
}

qbid_status_t qbid_market_add_cluster(qbid_market_t *market,
                                      const qbid_cluster_t *cluster,
                                      qbid_error_t *err)
{
    if (!market || !cluster)
        return qb_fail_null(err);
    if (market->mechanism != &qb_cluster_market)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "only the mechanism 'cluster' takes one, and this is %s",
                       market->mechanism->name);
    return add_machine(market, NULL, cluster, err);
}

const char *qbid_market_mechanism(const qbid_market_t *market)
{
    return market ? market->mechanism->name : "";
}

qbid_allowances_t *qbid_market_allowances(qbid_market_t *market)
{
    return market ? market->allowances : NULL;
}

const qbid_planner_t *qbid_market_planner(const qbid_market_t *market,
                                          uint64_t provider)
{
    return market && provider < market->machine_count
               ? market->machines[provider].planner
               : NULL;
}

qbid_status_t qbid_market_ask(qbid_market_t *market, uint64_t provider,
                              const qbid_bid_t *ask, qbid_error_t *err)
{
    qbid_bid_t ours = {0};

    if (!market)
        return qb_fail_null(err);
    if (ask)
        QB_TRY(qb_bid_read(&ours, ask, err));
    QB_TRY(qb_market_check_provider(market, provider, err));
    if (!market->mechanism->ask)
        return qb_fail(err, QBID_ERR_REFUSED, "providers set no prices in %s",
                       market->mechanism->name);
    if (!qb_market_reserve_notices(market, 0))
        return qb_fail_memory(err);
    market->mechanism->ask(
        market, (uint32_t)provider, ask != NULL,
        qb_max(ours.price, market->machines[provider].reserve));
    return QBID_OK;
}

qbid_status_t qbid_market_provider_info(const qbid_market_t *market,
                                        uint64_t provider,
                                        qbid_market_provider_info_t *info,
                                        qbid_error_t *err)
{
    if (!market)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(info, QB_MARKET_PROVIDER_INFO_SIZE_1_0,
                           "provider info", err));
    QB_TRY(qb_market_check_provider(market, provider, err));

    const qb_market_machine_t *machine = &market->machines[provider];
    qbid_market_provider_info_t ours = {
        .size = sizeof ours,
        .jobs = machine->jobs,
        .busy = qb_market_busy(market, machine),
        .revenue = machine->revenue,
    };
    ours.profit = ours.revenue - machine->cost * qb_hours(ours.busy);
    qb_record_write(info, &ours, sizeof ours);
    return QBID_OK;
}
