/* Taking a job in: its context, its offers and its acceptance. */
#include "core/error.h"
#include "core/record.h"
#include "job/job.h"
#include "job/offer.h"
#include "market/dependency.h"
#include "market/fit.h"
#include "market/lifecycle.h"
#include "market/offers.h"

#include <inttypes.h>
#include <math.h>

/* A job and its bid, checked against the market. */
typedef struct application {
    qb_market_request_t request;
    uint32_t awaited;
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
    return QBID_OK;
}

static qbid_status_t apply(const qbid_market_t *market, const qbid_job_t *job,
                           const qbid_bid_t *bid, application_t *application,
                           qbid_error_t *err)
{
    qb_market_request_t *request = &application->request;
    qb_market_terms_t *terms = &request->terms;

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
    QB_TRY(qb_dependencies_check(&market->dependencies, job,
                                 &application->awaited, err));
    application->held = application->awaited || terms->release > market->now;
    return QBID_OK;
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
    if (!application.held)
        market->mechanism->quote(market, &application.request, &list);
    *count = list.count;
    return QBID_OK;
}

/* The machine of the offer that is taken; QB_NO_MACHINE if there is none. */
static uint32_t find_offer(const qbid_market_t *market,
                           const qb_market_request_t *request,
                           uint64_t provider)
{
    qb_market_offers_t offers = QB_NO_OFFERS;

    if (provider < market->machine_count) {
        offers.only = (uint32_t)provider;
        /* The usual case needs no second round of quotes. */
        if (market->mechanism->gives_choice &&
            isinf(request->terms.max_payment) &&
            qb_fits(market, &request->fit, offers.only))
            return offers.only;
    }
    market->mechanism->quote(market, request, &offers);
    return offers.best;
}

static qbid_status_t choose(const qbid_market_t *market,
                            const application_t *application, uint64_t provider,
                            uint32_t *machine, qbid_error_t *err)
{
    const qb_market_mechanism_t *mechanism = market->mechanism;
    const qb_market_request_t *request = &application->request;

    *machine = application->held ? QB_NO_MACHINE
                                 : find_offer(market, request, provider);
    if (provider != QBID_ANY_PROVIDER &&
        (*machine == QB_NO_MACHINE || provider != *machine))
        return qb_fail(err, QBID_ERR_REFUSED,
                       "provider %" PRIu64 " makes no offer for this bid",
                       provider);
    if (*machine == QB_NO_MACHINE && mechanism->gives_choice &&
        !application->held)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "every offer is above its highest payment, %g",
                       request->terms.max_payment);
    if (*machine != QB_NO_MACHINE && mechanism->max_jobs_per_machine &&
        market->machines[*machine].jobs >= mechanism->max_jobs_per_machine)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "%s runs at most %" PRIu32 " jobs on one machine",
                       mechanism->name, mechanism->max_jobs_per_machine);
    return QBID_OK;
}

qbid_status_t qbid_market_accept(qbid_market_t *market, const qbid_job_t *job,
                                 const qbid_bid_t *bid, uint64_t provider,
                                 uint64_t tag, qbid_ticket_t *ticket,
                                 qbid_error_t *err)
{
    application_t application;
    uint32_t machine;
    uint32_t group;

    if (!market || !job)
        return qb_fail_null(err);
    if (provider != QBID_ANY_PROVIDER)
        QB_TRY(qb_market_check_provider(market, provider, err));
    QB_TRY(apply(market, job, bid, &application, err));
    QB_TRY(choose(market, &application, provider, &machine, err));
    QB_TRY(qb_market_reserve_job(market, err));
    if (!qb_market_reserve_notices(market) ||
        !qb_dependencies_reserve(&market->dependencies, job,
                                 application.awaited) ||
        !qb_fit_group(&market->fit_groups, &application.request.fit, &group))
        return qb_fail_memory(err);

    qb_market_slot_t slot =
        qb_market_add_job(market, &application.request.terms, group, tag);
    qb_dependencies_link(market, slot, job);
    if (application.held)
        qb_market_hold(market, slot);
    else
        qb_market_place(market, slot, machine);
    if (ticket)
        *ticket = market->jobs[slot].ticket;
    return QBID_OK;
}
