/* Taking a job in: its context, its offers and its acceptance. */
#include "core/error.h"
#include "core/record.h"
#include "job/job.h"
#include "job/offer.h"

#include "market/fit.h"
#include "market/lifecycle.h"
#include "market/offers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A job and its bid, checked against the market. */
typedef struct application {
    qb_market_request_t request;
    bool held;
    qb_fit_bits_t bits;
} application_t;

static qbid_status_t read_terms(const qbid_market_t *market,
                                const qbid_job_t *job, const qbid_bid_t *theirs,
                                qb_market_terms_t *terms, qbid_error_t *err)
{
    double valuation = qb_job_number(job, QBID_JOB_VALUATION, 0);
    double highest = qb_job_number(job, QBID_JOB_MAX_BID, valuation);
    qbid_bid_t bid = {.price = qb_min(valuation, highest)};

    if (theirs)
        QB_TRY(qb_bid_read(&bid, theirs, err));
    terms->bid = bid.price;
    terms->valuation = qb_job_number(job, QBID_JOB_VALUATION, bid.price);
    terms->highest_bid = qb_max(highest, bid.price);
    terms->duration =
        bid.present & QBID_BID_DURATION ? bid.duration : qb_job_duration(job);
    if (terms->duration <= 0)
        return qb_fail(err, QBID_ERR_INVALID,
                       "the job declares no duration: give it a duration or a "
                       "wall time");
    terms->max_payment =
        bid.present & QBID_BID_MAX_PAYMENT ? bid.max_payment : INFINITY;
    terms->expiry = market->now +
                    (bid.present & QBID_BID_VALIDITY
                         ? bid.validity
                         : qb_job_number(job, QBID_JOB_BID_VALIDITY, INFINITY));
    terms->release =
        market->mechanism->release_date
            ? market->mechanism->release_date(market, terms->duration)
            : 0;
    terms->release =
        qb_max(terms->release, qb_job_number(job, QBID_JOB_EARLIEST_START, 0));
    terms->needs[QB_PACK_CPUS] = qb_job_number(job, QBID_JOB_CPUS, 1);
    terms->needs[QB_PACK_MEMORY] = qb_job_number(job, QBID_JOB_MEMORY, 0);
    terms->needs[QB_PACK_GPUS] = qb_job_number(job, QBID_JOB_GPUS, 0);
    if (job->details && qbid_job_number(job, QBID_JOB_EXCLUSIVE, 0) > 0)
        terms->needs[QB_PACK_CPUS] = INFINITY;
    return QBID_OK;
}

static qbid_status_t apply(const qbid_market_t *market, const qbid_job_t *job,
                           const qbid_bid_t *bid, application_t *application,
                           qbid_error_t *err)
{
    qb_market_request_t *request = &application->request;
    qb_market_terms_t *terms = &request->terms;

    request->job = job;
    QB_TRY(read_terms(market, job, bid, terms, err));
    QB_TRY(qb_fit_find(market, job, &application->bits, &request->fit, err));

    double reserve = qb_market_reserve_price(market, &request->fit);
    if (terms->highest_bid < reserve)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "its highest bid is below the reserve price: %g against "
                       "%g per hour",
                       terms->highest_bid, reserve);
    terms->bid = qb_max(terms->bid, reserve);
    if (market->mechanism->reserve &&
        !qb_can_pay(terms, terms->bid * qb_hours(terms->duration)))
        return qb_fail(err, QBID_ERR_REFUSED,
                       "its highest payment, %g, does not cover its bid for "
                       "the declared time",
                       terms->max_payment);
    /* Without a name to look for circles with, the check changes nothing. */
    QB_TRY(qb_graph_check((qb_graph_t *)&market->graph, job, 0,
                          QBID_AFTER_SUCCESS, err));
    application->held = terms->release > market->now ||
                        qb_job_number(job, QBID_JOB_TASKS, 1) > 1;
    for (size_t i = 0; i < job->dependency_count; i++)
        application->held |= !qb_graph_has_ended(
            &market->graph, qb_graph_name(job->dependencies[i].id));
    return QBID_OK;
}

static void describe_allowance(const qbid_market_t *market,
                               const qbid_job_t *job, qbid_context_t *context)
{
    qbid_balance_t balance = {.size = sizeof balance};

    if (qbid_allowances_balance(market->allowances,
                                qb_job_text(job, QBID_JOB_USER), market->now,
                                &balance, NULL) != QBID_OK ||
        isinf(balance.income))
        return;
    context->present |=
        QBID_CONTEXT_BALANCE | QBID_CONTEXT_INCOME | QBID_CONTEXT_MAX_BALANCE;
    context->balance = qb_max(balance.available, 0);
    context->income = balance.income * QB_SECONDS_PER_HOUR / QB_SECONDS_PER_DAY;
    context->max_balance = balance.savings;
}

qbid_status_t qbid_market_context(const qbid_market_t *market,
                                  const qbid_job_t *job,
                                  qbid_context_t *context, qbid_error_t *err)
{
    if (!market)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(context, QB_CONTEXT_SIZE_1_0, "context", err));

    qbid_context_t ours = {
        .size = sizeof ours,
        .present = QBID_CONTEXT_NOW | QBID_CONTEXT_JOBS | QBID_CONTEXT_MACHINES,
        .now = market->now,
        .jobs = market->job_counts[QBID_STAGE_WAITING] +
                market->job_counts[QBID_STAGE_RUNNING],
        .machines = market->machine_count,
    };
    if (market->mechanism->describe) {
        application_t truthful;
        bool quotable =
            job && apply(market, job, NULL, &truthful, NULL) == QBID_OK;
        market->mechanism->describe(market, quotable ? &truthful.request : NULL,
                                    &ours);
    }
    if (market->allowances && job)
        describe_allowance(market, job, &ours);
    qb_context_write(context, &ours);
    return QBID_OK;
}

qbid_status_t qbid_market_quote(const qbid_market_t *market,
                                const qbid_job_t *job, const qbid_bid_t *bid,
                                qbid_offer_t *offers, size_t stride,
                                size_t capacity, size_t *count,
                                qbid_error_t *err)
{
    if (!market || !job || !offers || !count)
        return qb_fail_null(err);
    if (stride < QB_OFFER_SIZE_1_0 || stride > UINT32_MAX)
        return qb_fail(err, QBID_ERR_INVALID,
                       "offers: a stride of %zu is not the size of an offer",
                       stride);

    application_t application;
    QB_TRY(apply(market, job, bid, &application, err));

    size_t needed =
        market->mechanism->gives_choice ? application.request.fit.count : 1;
    if (capacity < needed)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "offers: there is room for %zu, and %zu may come",
                       capacity, needed);

    qb_market_offers_t list = QB_NO_OFFERS;
    list.records = (unsigned char *)offers;
    list.stride = stride;
    list.err = err;
    if (!application.held)
        market->mechanism->quote(market, &application.request, &list);
    QB_TRY(list.status);
    *count = list.count;
    return QBID_OK;
}

/* Leaves the offer that is taken as the best, if there is one. */
static qbid_status_t choose(const qbid_market_t *market,
                            const application_t *application, uint64_t provider,
                            qb_market_offers_t *offers)
{
    const qb_market_mechanism_t *mechanism = market->mechanism;
    const qb_market_request_t *request = &application->request;

    if (provider != QBID_ANY_PROVIDER)
        offers->only = (uint32_t)provider;
    /* A cluster refuses what it can never run, also if that would be held. */
    if (!application->held || mechanism->prepare)
        mechanism->quote(market, request, offers);
    QB_TRY(offers->status);
    if (provider != QBID_ANY_PROVIDER && (application->held || !offers->count))
        return qb_fail(offers->err, QBID_ERR_REFUSED,
                       "provider %" PRIu64 " makes no offer for this bid",
                       provider);
    if (!offers->count && mechanism->gives_choice && !application->held)
        return qb_fail(offers->err, QBID_ERR_REFUSED,
                       "every offer is above its highest payment, %g",
                       request->terms.max_payment);
    return QBID_OK;
}

/* All that can fail. What it allocates for the job goes into `parts`. */
static qbid_status_t prepare(qbid_market_t *market,
                             const application_t *application,
                             const qb_market_offers_t *offers,
                             qb_market_job_t *parts, qbid_error_t *err)
{
    const qbid_job_t *job = application->request.job;
    qbid_ticket_t ticket = qb_market_next_ticket(market);

    parts->name = qb_graph_name(qb_job_text(job, QBID_JOB_ID));
    if (job->dependency_count)
        QB_TRY(qb_graph_check(&market->graph, job, parts->name,
                              QBID_AFTER_SUCCESS, err));
    QB_TRY(qb_market_reserve_job(market, err));
    if (!qb_market_reserve_notices(market, 0) ||
        ((parts->name || job->dependency_count) &&
         !qb_graph_reserve(&market->graph, job->dependency_count)) ||
        !qb_fit_group(&market->fit_groups, &application->request.fit,
                      &parts->fit_group))
        return qb_fail_memory(err);
    if (application->held && job->dependency_count) {
        parts->waiter = qb_graph_waiter_new(job, ticket & QB_MAX_SLOT,
                                            parts->name, QBID_AFTER_SUCCESS);
        if (!parts->waiter)
            return qb_fail_memory(err);
    }
    if (!market->mechanism->prepare)
        return QBID_OK;
    if (application->held)
        return qbid_job_clone(job, &parts->description, err);
    return market->mechanism->prepare(market, &application->request, offers,
                                      ticket, err);
}

qbid_status_t qbid_market_accept(qbid_market_t *market, const qbid_job_t *job,
                                 const qbid_bid_t *bid, uint64_t provider,
                                 uint64_t tag, qbid_ticket_t *ticket,
                                 qbid_error_t *err)
{
    application_t application;
    qb_market_offers_t offers = QB_NO_OFFERS;
    qb_market_job_t parts;

    if (!market || !job)
        return qb_fail_null(err);
    if (provider != QBID_ANY_PROVIDER)
        QB_TRY(qb_market_check_provider(market, provider, err));
    offers.err = err;
    parts.waiter = NULL;
    parts.description = NULL;
    QB_TRY(apply(market, job, bid, &application, err));
    QB_TRY(choose(market, &application, provider, &offers));

    qbid_status_t status = prepare(market, &application, &offers, &parts, err);
    if (status != QBID_OK) {
        free(parts.waiter);
        return status;
    }

    qb_market_slot_t slot = qb_market_add_job(
        market, &application.request.terms, parts.fit_group, tag);
    qb_market_job_t *added = &market->jobs[slot];
    uint32_t tasks = (uint32_t)qb_job_number(job, QBID_JOB_TASKS, 1);
    added->name = parts.name;
    added->waiter = parts.waiter;
    added->description = parts.description;
    if (tasks > 1)
        added->array = (qb_market_array_t){
            .tasks = tasks,
            .throttle = (uint32_t)qb_clamp(
                qb_job_number(job, QBID_JOB_MAX_RUNNING_TASKS, tasks), 1,
                tasks)};
    qb_graph_enter(&market->graph, added->name, tasks);
    if (added->waiter)
        qb_graph_attach(&market->graph, added->waiter, INFINITY);
    if (application.held)
        qb_market_hold(market, slot);
    else
        qb_market_place(market, slot, offers.best);
    if (ticket)
        *ticket = added->ticket;
    return QBID_OK;
}

qbid_status_t qbid_market_end_outside(qbid_market_t *market, const char *id,
                                      bool completed, qbid_error_t *err)
{
    if (!market || !id)
        return qb_fail_null(err);

    uint64_t name = qb_graph_name(id);
    if (!name || qb_graph_is_live(&market->graph, name))
        return qb_fail(err, QBID_ERR_REFUSED,
                       "'%.100s' is empty, or a job in this market", id);
    if (!qb_graph_reserve(&market->graph, 0))
        return qb_fail_memory(err);
    qb_graph_enter(&market->graph, name, 1);
    qb_graph_leave(&market->graph, name, 1, completed);
    return QBID_OK;
}
