/* A job's way through a market, and the notices that tell the host of it. */
#ifndef QB_MARKET_LIFECYCLE_H
#define QB_MARKET_LIFECYCLE_H

#include "market/state.h"

/* Makes room for the notices of one call or timer, and `more`. */
bool qb_market_reserve_notices(qbid_market_t *market, size_t more);

/* Makes room for one more job. */
qbid_status_t qb_market_reserve_job(qbid_market_t *market, qbid_error_t *err);

/* The ticket that the next job will get. */
qbid_ticket_t qb_market_next_ticket(const qbid_market_t *market);

/* Makes an array's next task, held, in the room that was made. */
qb_market_slot_t qb_market_add_task(qbid_market_t *market,
                                    qb_market_slot_t array);

/* Lets a held job go from the jobs that it depends on. */
void qb_market_detach(qbid_market_t *market, qb_market_slot_t slot);

void qb_market_set_machine_timer(qbid_market_t *market, uint32_t machine,
                                 qb_market_timer_kind_t kind, double time);

/* Creates a held job in the room that was made. */
qb_market_slot_t qb_market_add_job(qbid_market_t *market,
                                   const qb_market_terms_t *terms,
                                   uint32_t fit_group, uint64_t tag);

/* Gives QBID_ERR_NOT_FOUND unless the market has this provider. */
qbid_status_t qb_market_check_provider(const qbid_market_t *market,
                                       uint64_t provider, qbid_error_t *err);

/* Replaces a job's one timer. */
void qb_market_set_job_timer(qbid_market_t *market, qb_market_slot_t slot,
                             qb_market_timer_kind_t kind, double time);

/* Sets a held job's timer for what is to happen to it next. */
void qb_market_hold(qbid_market_t *market, qb_market_slot_t slot);

/* Hands a held job to the mechanism. */
void qb_market_place(qbid_market_t *market, qb_market_slot_t slot,
                     uint32_t machine);

/* Puts a waiting job on a machine's books. */
void qb_market_assign(qbid_market_t *market, qb_market_slot_t slot,
                      uint32_t machine);

/* Starts a job on the machine that it was assigned. */
void qb_market_start(qbid_market_t *market, qb_market_slot_t slot);

/* Ends a job at any stage, and settles its payments. */
void qb_market_end(qbid_market_t *market, qb_market_slot_t slot,
                   qbid_ending_t ending);

void qb_market_publish(qbid_market_t *market, const qbid_event_t *event);

#endif
