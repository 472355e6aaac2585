#include "bid/traders/trader.h"

#include "core/error.h"

/* Without a stated range, prices may go this many times past what was seen. */
#define HEADROOM 2

static double best_order(const qbid_context_t *context, bool ask)
{
    if (ask)
        return context->present & QBID_CONTEXT_BEST_ASK ? context->best_ask
                                                        : NAN;
    return context->present & QBID_CONTEXT_BEST_BID ? context->best_bid : NAN;
}

double qb_bid_best_own(const qbid_strategy_t *self,
                       const qbid_context_t *context)
{
    return best_order(context, qb_bid_sells(self));
}

double qb_bid_best_opposite(const qbid_strategy_t *self,
                            const qbid_context_t *context)
{
    return best_order(context, !qb_bid_sells(self));
}

double qb_bid_top_price(const qbid_strategy_t *self, double highest_seen)
{
    if (self->settings.max_price > 0)
        return self->settings.max_price;
    return HEADROOM * qb_max(highest_seen, self->limit);
}

qbid_status_t qb_bid_span_check(qb_bid_span_t span, const char *name,
                                qbid_error_t *err)
{
    if (span.low > span.high)
        return qb_fail(err, QBID_ERR_INVALID,
                       "option '%s-min': %g is above %s-max, which is %g", name,
                       span.low, name, span.high);
    return QBID_OK;
}

double qb_bid_span_draw(qb_bid_span_t span, qbid_random_t *random)
{
    return span.low + qb_random_uniform(random) * (span.high - span.low);
}

void qb_bid_periods_observe(qb_bid_periods_t *periods,
                            const qbid_event_t *event)
{
    qb_bid_span_t *current = &periods->current;
    if (event->kind == QBID_EVENT_PERIOD) {
        *periods = (qb_bid_periods_t){.previous = *current,
                                      .has_previous = periods->has_current};
    } else if (qb_bid_is_trade(event)) {
        current->low = periods->has_current ? qb_min(current->low, event->price)
                                            : event->price;
        current->high = qb_max(current->high, event->price);
        periods->has_current = true;
    }
}

void qb_bid_periods_write(const qb_bid_periods_t *periods, qb_writer_t *writer)
{
    qb_put_u8(writer, periods->has_current);
    qb_put_f64(writer, periods->current.low);
    qb_put_f64(writer, periods->current.high);
    qb_put_u8(writer, periods->has_previous);
    qb_put_f64(writer, periods->previous.low);
    qb_put_f64(writer, periods->previous.high);
}

void qb_bid_periods_read(qb_bid_periods_t *periods, qb_reader_t *reader)
{
    periods->has_current = qb_get_u8(reader) != 0;
    periods->current.low = qb_get_f64(reader);
    periods->current.high = qb_get_f64(reader);
    periods->has_previous = qb_get_u8(reader) != 0;
    periods->previous.low = qb_get_f64(reader);
    periods->previous.high = qb_get_f64(reader);
}

qb_bid_span_t qb_bid_periods_signed(const qb_bid_periods_t *periods,
                                    double sign)
{
    qb_bid_span_t span = periods->previous;
    return sign > 0 ? span : (qb_bid_span_t){-span.high, -span.low};
}
