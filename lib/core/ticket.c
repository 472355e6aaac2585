#include "core/ticket.h"

#include "core/collections/hash.h"
#include "core/error.h"

#include <inttypes.h>

#define TICKET_BITS 53

qbid_ticket_t qb_tickets_issue(qb_tickets_t *tickets, uint64_t fingerprint,
                               const qb_table_t *open)
{
    for (;; fingerprint++) {
        tickets->history = qb_hash_add(tickets->history, fingerprint);
        qbid_ticket_t ticket = tickets->history >> (64 - TICKET_BITS);
        if (ticket && !qb_table_find(open, ticket))
            return ticket;
    }
}

qbid_status_t qb_tickets_set_epoch(qb_tickets_t *tickets, uint32_t epoch,
                                   qbid_error_t *err)
{
    if (epoch <= tickets->epoch)
        return qb_fail(err, QBID_ERR_INVALID,
                       "epoch %" PRIu32
                       " is not above the current one, %" PRIu32,
                       epoch, tickets->epoch);
    tickets->epoch = epoch;
    tickets->history = qb_hash_add(tickets->history, epoch);
    return QBID_OK;
}

void qb_tickets_write(const qb_tickets_t *tickets, qb_writer_t *writer)
{
    qb_put_u64(writer, tickets->history);
    qb_put_u32(writer, tickets->epoch);
}

void qb_tickets_read(qb_tickets_t *tickets, qb_reader_t *reader)
{
    tickets->history = qb_get_u64(reader);
    tickets->epoch = reader->version > 1 ? qb_get_u32(reader)
                                         : (uint32_t)(tickets->history >> 32);
}

void qb_tickets_explain(qbid_ticket_t ticket, qbid_error_t *err)
{
    qb_error_set(err, QBID_ERR_NOT_FOUND, (qb_place_t){NULL, 0, 0},
                 "ticket %" PRIu64 " is used, has expired or was never issued "
                 "by this handle",
                 ticket);
}
