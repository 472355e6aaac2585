/* What a job is worth to a buyer, by its own fields or by the policy. */
#ifndef QB_TERMS_H
#define QB_TERMS_H

#include "bid/kind.h"
#include "core/numeric.h"

/* How a job fares, really or as an offer promises. Times are seconds. */
typedef struct qb_course {
    double flow_time, run_time, payment;
    double end; /* NAN if the clock is unknown. */
} qb_course_t;

/* Admits, prices and classes `deal->subject`, in the deal's context. */
qbid_status_t qb_terms_set(const qbid_strategy_t *self, qb_deal_t *deal,
                           qbid_error_t *err);

qbid_status_t qb_terms_utility(const qbid_strategy_t *self,
                               const qb_deal_t *deal, qb_course_t course,
                               double *utility, qbid_error_t *err);

static inline double qb_deal_hours(const qb_deal_t *deal)
{
    return deal->decision.duration / QB_SECONDS_PER_HOUR;
}

/* When the price was chosen; NAN if the host did not say. */
static inline double qb_deal_time(const qb_deal_t *deal)
{
    return deal->context.present & QBID_CONTEXT_NOW ? deal->context.now : NAN;
}

#endif
