/* Jobs that have their part of a machine to themselves, until they end. */
#ifndef QB_MARKET_EXCLUSIVE_H
#define QB_MARKET_EXCLUSIVE_H

#include "market/state.h"

extern const qb_market_execution_t qb_exclusive;

/*
 * Seconds until the running job should end. One that is past its declared time
 * is expected to take as long again, or every newcomer would queue behind it.
 */
static inline double qb_exclusive_remaining(const qb_market_machine_t *machine,
                                            double now)
{
    if (!machine->running)
        return 0;
    return now <= machine->booked_until ? machine->booked_until - now
                                        : now - machine->started;
}

/* Starts an assigned job on its machine. */
void qb_exclusive_start(qbid_market_t *market, qb_market_slot_t slot);

/* Assigns a job, and starts it or queues it under `key`. */
void qb_exclusive_join(qbid_market_t *market, qb_market_slot_t slot,
                       uint32_t machine, double key);

/* A job is about to end. */
void qb_exclusive_leave(qbid_market_t *market, qb_market_slot_t slot);

/* Starts the head of a machine's queue, if there is room for it. */
void qb_exclusive_start_next(qbid_market_t *market, uint32_t index);

/* The same, when the machine's timer has fired. */
qbid_status_t qb_exclusive_wake(qbid_market_t *market,
                                const qb_market_timer_t *timer,
                                qbid_error_t *err);

qb_market_slot_t *qb_exclusive_queue_of(qbid_market_t *market,
                                        qb_market_slot_t slot);

#endif
