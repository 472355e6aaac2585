/* Making a market, and the calls on its providers. */
#include "core/array.h"
#include "core/error.h"
#include "core/record.h"
#include "core/text.h"
#include "job/offer.h"
#include "job/resource.h"
#include "market/dependency.h"
#include "market/fit.h"
#include "market/lifecycle.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const qb_market_mechanism_t *const mechanisms[] = {
    &qb_dlgm, &qb_fifo, &qb_cda, &qb_share, &qb_pay_as_bid,
};

const char *qbid_market_name(size_t index)
{
    return index < QB_COUNT(mechanisms) ? mechanisms[index]->name : NULL;
}

static qbid_status_t find_mechanism(const char *name,
                                    const qb_market_mechanism_t **mechanism,
                                    qbid_error_t *err)
{
    char known[128];
    size_t length = 0;

    for (size_t i = 0; i < QB_COUNT(mechanisms); i++) {
        *mechanism = mechanisms[i];
        if (!name || strcmp(name, mechanisms[i]->name) == 0)
            return QBID_OK;
        length += qb_format(known + length, sizeof known - length, "%s%s",
                            i ? ", " : "", mechanisms[i]->name);
    }
    return qb_fail(err, QBID_ERR_INVALID,
                   "unknown mechanism '%.60s'; there are: %s", name, known);
}

qbid_status_t qbid_market_option(const char *name, size_t index,
                                 qbid_option_info_t *info, qbid_error_t *err)
{
    const qb_market_mechanism_t *mechanism;

    QB_TRY(find_mechanism(name, &mechanism, err));
    return qb_options_describe(&mechanism->schema, 1, index, info, err);
}

static qbid_status_t set_up(qbid_market_t *market,
                            const qbid_options_t *options, qbid_error_t *err)
{
    const qb_market_mechanism_t *mechanism = market->mechanism;

    qb_dependencies_init(&market->dependencies);
    if (mechanism->state_size) {
        market->state = calloc(1, mechanism->state_size);
        if (!market->state)
            return qb_fail_memory(err);
    }
    if (!qb_queues_reserve(&market->queues, 1) ||
        !qb_market_reserve_notices(market))
        return qb_fail_memory(err);

    qb_settings_t settings = {mechanism->schema, market->state};
    QB_TRY(qb_options_apply(options, &settings, 1, err));
    if (mechanism->init)
        mechanism->init(market);
    return QBID_OK;
}

qbid_status_t qbid_market_new(const char *name, const qbid_options_t *options,
                              qbid_market_t **out, qbid_error_t *err)
{
    const qb_market_mechanism_t *mechanism;

    if (!out)
        return qb_fail_null(err);
    QB_TRY(find_mechanism(name, &mechanism, err));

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

void qbid_market_free(qbid_market_t *market)
{
    if (!market)
        return;
    for (uint32_t i = 0; i < market->machine_count; i++)
        qbid_resource_free(market->machines[i].resource);
    qb_queues_release(&market->queues);
    qb_timers_release(&market->timers);
    qb_fit_groups_release(&market->fit_groups);
    qb_dependencies_release(&market->dependencies);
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

qbid_status_t qbid_market_add_provider(qbid_market_t *market,
                                       const qbid_resource_t *resource,
                                       qbid_error_t *err)
{
    if (!market)
        return qb_fail_null(err);

    uint32_t index = market->machine_count;
    if (index == QBID_MAX_PROVIDERS)
        return qb_fail(err, QBID_ERR_LIMIT, "a market has at most %d providers",
                       QBID_MAX_PROVIDERS);
    if (!qb_reserve(market->machines, market->machine_capacity,
                    (size_t)index + 1) ||
        !qb_timers_reserve(&market->timers,
                           (size_t)qb_machine_owner(index) + 1) ||
        !qb_market_reserve_notices(market))
        return qb_fail_memory(err);

    market->machines[index] = (qb_market_machine_t){.asking = true};
    if (resource) {
        QB_TRY(describe_machine(&market->machines[index], resource, err));
        market->described_count++;
    }
    market->machine_count++;
    if (market->mechanism->provider_added)
        market->mechanism->provider_added(market, index);
    return QBID_OK;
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
    if (!qb_market_reserve_notices(market))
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
        .busy = machine->busy +
                (machine->jobs ? market->now - machine->busy_since : 0),
        .revenue = machine->revenue,
    };
    ours.profit = ours.revenue - machine->cost * qb_hours(ours.busy);
    qb_record_write(info, &ours, sizeof ours);
    return QBID_OK;
}
