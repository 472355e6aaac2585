/**
 * @file
 * The records that pass between a market and a strategy, which never see each
 * other: the host carries them across. A host with a market of its own fills
 * them in itself.
 */
#ifndef QBID_OFFER_H
#define QBID_OFFER_H

#include <qbid/base.h>

QBID_BEGIN_DECLS

/** Bits of a bid's `present` mask, one for each optional field. */
enum {
    QBID_BID_DURATION = 1 << 0,
    QBID_BID_VALIDITY = 1 << 1,
    QBID_BID_MAX_PAYMENT = 1 << 2
};

/** What a buyer bids for a job, or a seller asks for a machine. */
typedef struct qbid_bid {
    uint32_t size;    /**< sizeof this record. */
    uint32_t present; /**< QBID_BID_* bits. */
    double price;     /**< Money per hour, at least 0. */
    /** The seconds declared, above 0. Default: the job's duration. */
    double duration;
    /** Seconds within which the job must start, above 0. Default: the job's. */
    double validity;
    /**
     * The most money that the job pays in all, however long it runs. It is not
     * cut short when that is spent. Default: no limit.
     */
    double max_payment;
} qbid_bid_t;

/** Initialises a bare bid in C: `qbid_bid_t bid = QBID_BID(2.5);` */
#define QBID_BID(money_per_hour)                              \
    {                                                         \
        .size = sizeof(qbid_bid_t), .price = (money_per_hour) \
    }

/** Bits of an offer's `present` mask, one for each optional field. */
enum {
    QBID_OFFER_START = 1 << 0,
    QBID_OFFER_COMPLETION = 1 << 1,
    QBID_OFFER_PAYMENT = 1 << 2,
    QBID_OFFER_PRICE = 1 << 3
};

/**
 * A provider's answer to a bid, or a posted price tier. Its times are
 * tentative: they hold if every job runs as declared and no other arrives.
 */
typedef struct qbid_offer {
    uint32_t size;     /**< sizeof this record. */
    uint32_t present;  /**< QBID_OFFER_* bits. */
    uint64_t provider; /**< The machine or tier that makes the offer. */
    double start;      /**< When the job would start. */
    double completion; /**< When it would end. */
    /** Money in all. Default: the price for the declared duration. */
    double payment;
    double price; /**< Money per hour that goes to the provider. */
} qbid_offer_t;

/** What everybody in a double auction can see happen. */
typedef enum qbid_event_kind {
    QBID_EVENT_BID = 0,       /**< A bid found no match. */
    QBID_EVENT_ASK = 1,       /**< An ask found no match. */
    QBID_EVENT_BID_TAKEN = 2, /**< A seller traded with a resting bid. */
    QBID_EVENT_ASK_TAKEN = 3, /**< A buyer traded with a resting ask. */
    QBID_EVENT_PERIOD = 4     /**< A trading period ended; it has no price. */
} qbid_event_kind_t;

/** Bits of an event's `present` mask, one for each optional field. */
enum {
    QBID_EVENT_HAS_TIME = 1 << 0,
    QBID_EVENT_HAS_BEST_BID = 1 << 1,
    QBID_EVENT_HAS_BEST_ASK = 1 << 2
};

/** A public order or trade. */
typedef struct qbid_event {
    uint32_t size;    /**< sizeof this record. */
    uint32_t present; /**< QBID_EVENT_HAS_* bits. */
    int32_t kind;     /**< A qbid_event_kind_t value. */
    /** 1 if a quote clock repeats an order that was seen before; else 0. */
    uint32_t repeated;
    double price;    /**< Of the order or the trade, in money per hour. */
    double time;     /**< When it happened. */
    double best_bid; /**< The highest resting bid just before it. */
    double best_ask; /**< The lowest resting ask just before it. */
} qbid_event_t;

/** Bits of a context's `present` mask, one for each field. */
enum {
    QBID_CONTEXT_NOW = 1 << 0,
    QBID_CONTEXT_JOBS = 1 << 1,
    QBID_CONTEXT_MACHINES = 1 << 2,
    QBID_CONTEXT_PRICE = 1 << 3,
    QBID_CONTEXT_QUOTED_COST = 1 << 4,
    QBID_CONTEXT_BEST_BID = 1 << 5,
    QBID_CONTEXT_BEST_ASK = 1 << 6,
    QBID_CONTEXT_PERIOD_LEFT = 1 << 7,
    QBID_CONTEXT_CHANCES = 1 << 8,
    QBID_CONTEXT_BALANCE = 1 << 9,     /**< @since 1.1 */
    QBID_CONTEXT_INCOME = 1 << 10,     /**< @since 1.1 */
    QBID_CONTEXT_MAX_BALANCE = 1 << 11 /**< @since 1.1 */
};

/** What a strategy may be told when it bids. Every field is optional. */
typedef struct qbid_context {
    uint32_t size;    /**< sizeof this record. */
    uint32_t present; /**< QBID_CONTEXT_* bits. */
    double now;       /**< The time of the bid. */
    double jobs;      /**< Jobs that are waiting or running. */
    double machines;  /**< Jobs that can run at full speed at once. */
    /** The going rate for an hour of a machine, in money. */
    double price;
    /**
     * The money that the job would lose on the best offer for a truthful bid:
     * its valuation over the hours until completion, plus the payment.
     */
    double quoted_cost;
    double best_bid;    /**< The highest resting bid, in money per hour. */
    double best_ask;    /**< The lowest resting ask, in money per hour. */
    double period_left; /**< The share of the trading period left, 0 to 1. */
    double chances;     /**< Bidding chances left, counting this one. */
    /**
     * The money that the user can spend now. Giving it says that the user has
     * an allowance, which is good for nothing but bids. @since 1.1
     */
    double balance;
    double income;      /**< The allowance, in money per hour. @since 1.1 */
    double max_balance; /**< Income past this balance is lost. @since 1.1 */
} qbid_context_t;

QBID_END_DECLS

#endif
