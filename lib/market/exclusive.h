/* Machines that run one job at a time, to its end. */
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

/* Starts an assigned job on its idle machine. */
void qb_exclusive_start(qbid_market_t *market, qb_market_slot_t slot);

/* Assigns a job, and starts it or queues it under `key`. */
void qb_exclusive_join(qbid_market_t *market, qb_market_slot_t slot,
                       uint32_t machine, double key);

/* Takes a waiting job out of its queue. It collects for all its delays. */
void qb_exclusive_dequeue(qbid_market_t *market, qb_market_slot_t slot);

/* Starts the head of a machine's queue, or marks the machine as idle. */
void qb_exclusive_start_next(qbid_market_t *market, uint32_t machine);

/* Marks a machine as idle. */
void qb_exclusive_stop(qbid_market_t *market, uint32_t machine);

#endif
