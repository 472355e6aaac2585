/* Tickets: the epoch in the high 32 bits and a count in the low ones. */
#ifndef QB_TICKET_H
#define QB_TICKET_H

#include <qbid/base.h>

/*
 * A place to count from that is far from 0 and differs by seed, so that one
 * handle's tickets mean nothing to another.
 */
qbid_ticket_t qb_ticket_origin(uint64_t seed);

/* `last` is the handle's saved counter: at first 0, or an origin. */
static inline qbid_ticket_t qb_ticket_issue(qbid_ticket_t *last)
{
    return ++*last;
}

/* Refuses an epoch that is not above the current one. Unix time serves. */
qbid_status_t qb_ticket_set_epoch(qbid_ticket_t *last, uint32_t epoch,
                                  qbid_error_t *err);

/* Says whether the ticket was never issued, or is used or expired. */
void qb_ticket_explain(qbid_ticket_t last, qbid_ticket_t ticket,
                       qbid_error_t *err);

#define qb_fail_ticket(err, last, ticket) \
    (qb_ticket_explain(last, ticket, err), QBID_ERR_NOT_FOUND)

#endif
