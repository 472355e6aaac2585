/*
 * Gjerstad and Dickhaut's belief: the chance that an order at a price trades,
 * judged from recent orders. GD, MGD and GDX act on it.
 */
#ifndef QB_BELIEF_H
#define QB_BELIEF_H

#include "bid/trader.h"

#define QB_REMEMBERED_ORDERS 64

typedef struct qb_order {
    double price; /* Times the trader's sign. */
    uint8_t age;  /* Orders remembered since. */
    bool own_side, accepted;
} qb_order_t;

/* A strategy's state starts with this, for the functions that take `self`. */
typedef struct qb_belief {
    qb_order_t orders[QB_REMEMBERED_ORDERS]; /* By price. */
    size_t count;
    qb_periods_t periods;
} qb_belief_t;

/* How a trader acts on its belief. */
typedef struct qb_outlook {
    /*
     * Whether a price less keen than every trade of the previous period has no
     * chance, and one keener than all of them is sure.
     */
    bool bounded;
    uint32_t chances; /* To quote, counting this one. */
    double discount;  /* On a surplus that comes one chance later. */
} qb_outlook_t;

void qb_belief_observe(qbid_strategy_t *self, const qbid_event_t *event,
                       bool active);
void qb_belief_write(const qbid_strategy_t *self, qb_writer_t *writer);
qbid_status_t qb_belief_read(qbid_strategy_t *self, qb_reader_t *reader,
                             qbid_error_t *err);

/* The price that improves the book with the highest expected surplus. */
double qb_belief_price(const qbid_strategy_t *self,
                       const qbid_context_t *context, qb_outlook_t outlook);

#endif
