/* Short forms for the tests of strategies. Durations and times are hours. */
#ifndef BID_HELPERS_H
#define BID_HELPERS_H

#include "support/support.h"

#include <qbid/qbid.h>

#include <math.h>

#define HOUR 3600.0
#define ABSTAINS (-1.0)
#define STRATEGIES 10

#define assert_near(value, expected) \
    ck_assert_double_eq_tol(value, expected, 1e-9)

typedef struct quote {
    qbid_ticket_t ticket;
    double price; /* ABSTAINS if it does. */
} quote_t;

qbid_strategy_t *make_strategy(const char *name, const char *settings);
qbid_job_t *make_job(double hours, double valuation);
void give_policy(qbid_strategy_t *strategy, const char *text);

qbid_context_t context_at(double hours);

/* An order book; 0 is an empty side. */
qbid_context_t book(double best_bid, double best_ask);

/* A NULL context is time 0. */
quote_t bid_for(qbid_strategy_t *strategy, const qbid_job_t *job,
                const qbid_context_t *context);

/* Bids for an hour's job of that valuation, or asks at that cost. */
quote_t quote_at(qbid_strategy_t *strategy, double limit,
                 const qbid_context_t *context);

double revised(qbid_strategy_t *strategy, qbid_ticket_t ticket,
               const qbid_context_t *context);
void show(qbid_strategy_t *strategy, qbid_event_kind_t kind, double price,
          bool active);

qbid_outcome_t completion(double start, double end, double paid);
void finish(qbid_strategy_t *strategy, qbid_ticket_t ticket, double start,
            double end, double paid);

qbid_offer_t timed_offer(uint64_t provider, double completion, double payment);
qbid_offer_t tier(uint64_t provider, double price);
size_t select_from(qbid_strategy_t *strategy, qbid_ticket_t ticket,
                   const qbid_offer_t *offers, size_t count);

qbid_decision_t decision_of(const qbid_strategy_t *strategy,
                            qbid_ticket_t ticket);
qbid_strategy_info_t info_of(const qbid_strategy_t *strategy);

#endif
