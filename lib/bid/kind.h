/* What a strategy implements, and what the handle around it provides. */
#ifndef QB_BID_KIND_H
#define QB_BID_KIND_H

#include "bid/order.h"
#include "core/collections/table.h"
#include "core/options/schema.h"
#include "core/ticket.h"
#include "core/zone.h"

/* What a price function returns to stay out of the market for now. */
#define QB_BID_ABSTAIN (-1.0)

/* What came of an order, for one task. */
typedef struct qb_bid_result {
    double utility;
    /*
     * For a buyer: the utility lost against starting at once for nothing, plus
     * the valuation of the declared duration. Without a policy, -utility.
     */
    double cost;
    double flow_time; /* Seconds from submission to the end. */
    double paid;
} qb_bid_result_t;

/*
 * Only `name`, `size` and `price` are required. The state starts zeroed, with
 * the settings filled in. A function that fails must have changed nothing.
 */
typedef struct qb_strategy_kind {
    const char *name;
    size_t size; /* Of the state. */
    const qb_option_t *schema;
    const qb_option_t *part_schema; /* Of a component within the state. */
    size_t part_offset;
    /* Whether it chooses a price once, rather than following the market. */
    bool keeps_price;
    /* Whether only trades matter to it once it has nothing to trade. */
    bool idles;

    qbid_status_t (*start)(qbid_strategy_t *self, qbid_error_t *err);
    void (*release)(qbid_strategy_t *self);
    size_t (*extra_bytes)(const qbid_strategy_t *self);
    void (*write)(const qbid_strategy_t *self, qb_writer_t *writer);
    qbid_status_t (*read)(qbid_strategy_t *self, qb_reader_t *reader,
                          qbid_error_t *err);

    /* May put the order in another class than the logarithmic one. */
    qbid_status_t (*classify)(qbid_strategy_t *self, qb_bid_order_t *order,
                              qbid_error_t *err);
    /* The last step of a new order that may fail. */
    qbid_status_t (*prepare)(qbid_strategy_t *self, qb_bid_order_t *order,
                             qbid_error_t *err);
    /*
     * The handle rounds the result and keeps it within the order's terms. NAN
     * fails the call, so it must have changed nothing.
     */
    double (*price)(qbid_strategy_t *self, qb_bid_order_t *order,
                    const qbid_context_t *context);
    void (*name_class)(const qbid_strategy_t *self, const qb_bid_order_t *order,
                       char *text, size_t size);

    /* The highest rating wins, and of equals the highest utility. */
    double (*rate_offer)(const qbid_strategy_t *self,
                         const qb_bid_order_t *order, const qbid_offer_t *offer,
                         double utility);
    qbid_status_t (*take_offer)(qbid_strategy_t *self, uint64_t provider,
                                qbid_error_t *err);

    void (*observe)(qbid_strategy_t *self, const qbid_event_t *event,
                    bool active);
    qbid_status_t (*learn)(qbid_strategy_t *self, const qb_bid_order_t *order,
                           const qb_bid_result_t *result, qbid_error_t *err);
    /* Sees each outcome that is learned from, when nothing more can fail. */
    void (*see_outcome)(qbid_strategy_t *self, const qb_bid_order_t *order,
                        const qbid_outcome_t *outcome, double utility);
} qb_strategy_kind_t;

enum {
    QB_BID_BUYER,
    QB_BID_SELLER
};

typedef struct qb_strategy_settings {
    int side;
    uint64_t seed; /* 0 to follow the jobs. */
    double min_price, max_price, tick, patience, headroom;
    uint32_t max_tickets;
} qb_strategy_settings_t;

struct qbid_strategy {
    const qb_strategy_kind_t *kind;
    void *state;
    /*
     * 1 for a buyer and -1 for a seller. A price times the sign rises as it
     * concedes, so one rule serves both sides.
     */
    double sign;
    /* The price of no profit on the latest order; 0 before the first. */
    double limit;
    double factor;      /* The multiple that the options ask for. */
    double money_value; /* The latest order's. */
    bool listens;
    bool lacks_callbacks; /* A host's own, after a load. */
    qb_strategy_settings_t settings;
    qbid_random_t random;
    qbid_policy_t *policy;
    qb_zone_t zone;

    qb_table_t orders;
    qb_tickets_t tickets;
    qbid_ticket_t last_ticket;
    qb_bid_job_pool_t jobs;

    double budget, committed;
    double recent_profit, recent_hours; /* A seller's, fading. */
    uint64_t bids, learned, expired;
};

extern const qb_option_t qb_strategy_schema[];
extern const qb_strategy_kind_t qb_bid_aa_kind, qb_bid_adaptive_kind,
    qb_bid_custom_kind, qb_bid_gd_kind, qb_bid_gdx_kind, qb_bid_kaplan_kind,
    qb_bid_mgd_kind, qb_bid_q_kind, qb_bid_truth_kind, qb_bid_zic_kind,
    qb_bid_zip_kind;

/* NULL if there is no such built-in strategy. */
const qb_strategy_kind_t *qb_strategy_find_kind(const char *name);

/* A handle with neither settings nor a started state. NULL if no memory. */
qbid_strategy_t *qb_strategy_allocate(const qb_strategy_kind_t *kind);

/* Starts a handle whose settings are filled in. */
qbid_status_t qb_strategy_start(qbid_strategy_t *self, qbid_error_t *err);

qbid_status_t qb_strategy_create(const qb_strategy_kind_t *kind,
                                 const qbid_options_t *options,
                                 qbid_strategy_t **out, qbid_error_t *err);

/* The class as the policy, the strategy or the default rule names it. */
void qb_strategy_name_class(const qbid_strategy_t *self,
                            const qb_bid_order_t *order, char *text,
                            size_t size);

/* Whether the callbacks, if it is a host's own strategy, let it be saved. */
bool qb_strategy_can_save(const qbid_strategy_t *self);

/* Learns that a seller's ask went unsold for some seconds. */
qbid_status_t qb_bid_learn_no_sale(qbid_strategy_t *self,
                                   const qb_bid_order_t *order, double elapsed,
                                   qbid_error_t *err);

static inline bool qb_bid_sells(const qbid_strategy_t *self)
{
    return self->settings.side == QB_BID_SELLER;
}

static inline bool qb_bid_offer_is_timed(const qbid_offer_t *offer)
{
    return (offer->present & (QBID_OFFER_START | QBID_OFFER_COMPLETION)) != 0;
}

/* Rounds to the tick: down for a direction of 1 and up for -1. */
static inline double qb_bid_round_price(const qbid_strategy_t *self,
                                        double price, double direction)
{
    const double slack = 1e-9; /* 0.3 / 0.1 is a little under 3. */
    double tick = self->settings.tick;
    double ticks = tick > 0 ? direction * price / tick : INFINITY;
    if (!(fabs(ticks) < 0x1p52))
        return price;
    /* floor() is a library call on plain x86-64, and traders round all the
     * time. */
    int64_t whole = (int64_t)(ticks + slack);
    whole -= (double)whole > ticks + slack;
    return fabs((double)whole * tick);
}

#endif
