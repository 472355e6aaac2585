#include "job/offer.h"

#include "core/error.h"
#include "core/record.h"

static const qb_record_field_t bid_fields[] = {
    QB_RECORD_FIELD(qbid_bid_t, duration, QBID_BID_DURATION, QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_bid_t, validity, QBID_BID_VALIDITY, QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_bid_t, max_payment, QBID_BID_MAX_PAYMENT,
                    QB_NOT_NEGATIVE),
};

static const qb_record_field_t offer_fields[] = {
    QB_RECORD_FIELD(qbid_offer_t, start, QBID_OFFER_START, QB_ANY_SIGN),
    QB_RECORD_FIELD(qbid_offer_t, completion, QBID_OFFER_COMPLETION,
                    QB_ANY_SIGN),
    QB_RECORD_FIELD(qbid_offer_t, payment, QBID_OFFER_PAYMENT, QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_offer_t, price, QBID_OFFER_PRICE, QB_NOT_NEGATIVE),
};

static const qb_record_field_t event_fields[] = {
    QB_RECORD_FIELD(qbid_event_t, time, QBID_EVENT_HAS_TIME, QB_CLOCK_TIME),
    QB_RECORD_FIELD(qbid_event_t, best_bid, QBID_EVENT_HAS_BEST_BID,
                    QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_event_t, best_ask, QBID_EVENT_HAS_BEST_ASK,
                    QB_NOT_NEGATIVE),
};

static const qb_record_field_t context_fields[] = {
    QB_RECORD_FIELD(qbid_context_t, now, QBID_CONTEXT_NOW, QB_CLOCK_TIME),
    QB_RECORD_FIELD(qbid_context_t, jobs, QBID_CONTEXT_JOBS, QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_context_t, machines, QBID_CONTEXT_MACHINES,
                    QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_context_t, price, QBID_CONTEXT_PRICE, QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_context_t, quoted_cost, QBID_CONTEXT_QUOTED_COST,
                    QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_context_t, best_bid, QBID_CONTEXT_BEST_BID,
                    QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_context_t, best_ask, QBID_CONTEXT_BEST_ASK,
                    QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_context_t, period_left, QBID_CONTEXT_PERIOD_LEFT,
                    QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_context_t, chances, QBID_CONTEXT_CHANCES,
                    QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_context_t, balance, QBID_CONTEXT_BALANCE,
                    QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_context_t, income, QBID_CONTEXT_INCOME,
                    QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_context_t, max_balance, QBID_CONTEXT_MAX_BALANCE,
                    QB_NOT_NEGATIVE),
};

qbid_status_t qb_bid_read(qbid_bid_t *ours, const qbid_bid_t *theirs,
                          qbid_error_t *err)
{
    QB_TRY(qb_record_read(ours, sizeof *ours, theirs, QB_BID_SIZE_1_0, "bid",
                          err));
    QB_TRY(qb_check_not_negative(ours->price, "bid: price", err));
    QB_TRY(qb_record_check_fields(ours, ours->present, bid_fields,
                                  QB_COUNT(bid_fields), "bid", err));
    if (ours->present & QBID_BID_DURATION)
        QB_TRY(qb_check_positive(ours->duration, "bid: duration", err));
    if (ours->present & QBID_BID_VALIDITY)
        QB_TRY(qb_check_positive(ours->validity, "bid: validity", err));
    return QBID_OK;
}

qbid_status_t qb_offer_read(qbid_offer_t *ours, const qbid_offer_t *theirs,
                            qbid_error_t *err)
{
    const uint32_t both = QBID_OFFER_START | QBID_OFFER_COMPLETION;

    QB_TRY(qb_record_read(ours, sizeof *ours, theirs, QB_OFFER_SIZE_1_0,
                          "offer", err));
    QB_TRY(qb_record_check_fields(ours, ours->present, offer_fields,
                                  QB_COUNT(offer_fields), "offer", err));
    if ((ours->present & both) == both && ours->completion < ours->start)
        return qb_fail(err, QBID_ERR_INVALID,
                       "offer: completion %g is before start %g",
                       ours->completion, ours->start);
    return QBID_OK;
}

qbid_status_t qb_event_read(qbid_event_t *ours, const qbid_event_t *theirs,
                            qbid_error_t *err)
{
    QB_TRY(qb_record_read(ours, sizeof *ours, theirs, QB_EVENT_SIZE_1_0,
                          "event", err));
    if (ours->kind < QBID_EVENT_BID || ours->kind > QBID_EVENT_PERIOD)
        return qb_fail(err, QBID_ERR_INVALID, "event: unknown kind %d",
                       (int)ours->kind);
    QB_TRY(qb_check_not_negative(ours->price, "event: price", err));
    return qb_record_check_fields(ours, ours->present, event_fields,
                                  QB_COUNT(event_fields), "event", err);
}

qbid_status_t qb_context_read(qbid_context_t *ours,
                              const qbid_context_t *theirs, qbid_error_t *err)
{
    if (!theirs) {
        *ours = (qbid_context_t){.size = sizeof *ours};
        return QBID_OK;
    }
    QB_TRY(qb_record_read(ours, sizeof *ours, theirs, QB_CONTEXT_SIZE_1_0,
                          "context", err));
    QB_TRY(qb_record_check_fields(ours, ours->present, context_fields,
                                  QB_COUNT(context_fields), "context", err));
    if (ours->period_left > 1)
        return qb_fail(err, QBID_ERR_INVALID,
                       "context: period_left is %g, above 1",
                       ours->period_left);
    return QBID_OK;
}

void qb_context_write(qbid_context_t *theirs, const qbid_context_t *ours)
{
    qb_record_write(theirs, ours, sizeof *ours);
    for (size_t i = 0; i < QB_COUNT(context_fields); i++)
        if (context_fields[i].offset >= theirs->size)
            theirs->present &= ~context_fields[i].bit;
}
