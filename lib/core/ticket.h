/*
 * A ticket is a hash of all the jobs that its handle has seen. So a handle
 * that is saved and loaded goes on to issue the same tickets for the same jobs,
 * while one that restarts from an older snapshot, or is another handle, issues
 * other tickets as soon as one job differs.
 */
#ifndef QB_TICKET_H
#define QB_TICKET_H

#include "core/collections/table.h"
#include "core/state/codec.h"

typedef struct qb_tickets {
    uint64_t history; /* Starts as any number, such as a seed. */
    uint32_t epoch;
} qb_tickets_t;

/*
 * Adds a job's fingerprint to the history, and gives a ticket that is not a key
 * of `open`. It is below 2^53, so a double, JSON or Lua holds it exactly.
 */
qbid_ticket_t qb_tickets_issue(qb_tickets_t *tickets, uint64_t fingerprint,
                               const qb_table_t *open);

/* Changes all later tickets. Refuses an epoch that is not above the last. */
qbid_status_t qb_tickets_set_epoch(qb_tickets_t *tickets, uint32_t epoch,
                                   qbid_error_t *err);

/* Version 1 of a section has 1.0's counter in their place. */
void qb_tickets_write(const qb_tickets_t *tickets, qb_writer_t *writer);
void qb_tickets_read(qb_tickets_t *tickets, qb_reader_t *reader);

void qb_tickets_explain(qbid_ticket_t ticket, qbid_error_t *err);

#define qb_fail_closed_ticket(err, ticket) \
    (qb_tickets_explain(ticket, err), QBID_ERR_NOT_FOUND)

#endif
