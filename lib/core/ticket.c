#include "core/ticket.h"

#include "core/error.h"
#include "core/hash.h"

#include <inttypes.h>

#define LEAST_ORIGIN (UINT64_C(1) << 30)

qbid_ticket_t qb_ticket_origin(uint64_t seed)
{
    return LEAST_ORIGIN + qb_hash_mix(seed) % LEAST_ORIGIN;
}

qbid_status_t qb_ticket_set_epoch(qbid_ticket_t *last, uint32_t epoch,
                                  qbid_error_t *err)
{
    uint32_t current = (uint32_t)(*last >> 32);
    if (epoch <= current)
        return qb_fail(err, QBID_ERR_INVALID,
                       "epoch %" PRIu32
                       " is not above the current one, %" PRIu32,
                       epoch, current);
    /* Handles share an epoch, so only their counts keep them apart. */
    *last = (uint64_t)epoch << 32 | *last % (2 * LEAST_ORIGIN);
    return QBID_OK;
}

void qb_ticket_explain(qbid_ticket_t last, qbid_ticket_t ticket,
                       qbid_error_t *err)
{
    bool issued = ticket && ticket <= last;
    qb_error_set(err, QBID_ERR_NOT_FOUND, (qb_place_t){NULL, 0, 0},
                 "ticket %" PRIu64 " %s", ticket,
                 issued ? "is used, has expired or is another handle's"
                        : "was never issued by this handle");
}
