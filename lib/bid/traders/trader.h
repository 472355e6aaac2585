/* What the double auction's traders share. */
#ifndef QB_BID_TRADER_H
#define QB_BID_TRADER_H

#include "bid/kind.h"
#include "core/numeric.h"
#include "core/random.h"

/* The range of a parameter that each trader draws for itself. */
typedef struct qb_bid_span {
    double low, high;
} qb_bid_span_t;

/* The trades of this period and of the one before. */
typedef struct qb_bid_periods {
    qb_bid_span_t current, previous;
    bool has_current, has_previous;
} qb_bid_periods_t;

static inline bool qb_bid_is_trade(const qbid_event_t *event)
{
    return event->kind == QBID_EVENT_BID_TAKEN ||
           event->kind == QBID_EVENT_ASK_TAKEN;
}

/* Whether an event is about an order of the trader's own side. */
static inline bool qb_bid_is_own_side(const qbid_strategy_t *self,
                                      const qbid_event_t *event)
{
    bool is_ask =
        event->kind == QBID_EVENT_ASK || event->kind == QBID_EVENT_ASK_TAKEN;
    return is_ask == qb_bid_sells(self);
}

/* The best resting order of the trader's side, or of the other; else NAN. */
double qb_bid_best_own(const qbid_strategy_t *self,
                       const qbid_context_t *context);
double qb_bid_best_opposite(const qbid_strategy_t *self,
                            const qbid_context_t *context);

/* The top of the price range, or a guess at it from prices that were seen. */
double qb_bid_top_price(const qbid_strategy_t *self, double highest_seen);

/* Refuses a span whose options NAME-min and NAME-max are the wrong way round.
 */
qbid_status_t qb_bid_span_check(qb_bid_span_t span, const char *name,
                                qbid_error_t *err);
double qb_bid_span_draw(qb_bid_span_t span, qbid_random_t *random);

void qb_bid_periods_observe(qb_bid_periods_t *periods,
                            const qbid_event_t *event);
void qb_bid_periods_write(const qb_bid_periods_t *periods, qb_writer_t *writer);
void qb_bid_periods_read(qb_bid_periods_t *periods, qb_reader_t *reader);

/* The previous period's best and worst trade for a trader, times its sign. */
qb_bid_span_t qb_bid_periods_signed(const qb_bid_periods_t *periods,
                                    double sign);

#endif
