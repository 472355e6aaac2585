/* Taking bids, offers, public events and contexts from the host. */
#ifndef QB_OFFER_H
#define QB_OFFER_H

#include <qbid/offer.h>

/* Each copies and checks a record of the host's. */
qbid_status_t qb_bid_read(qbid_bid_t *ours, const qbid_bid_t *theirs,
                          qbid_error_t *err);
qbid_status_t qb_offer_read(qbid_offer_t *ours, const qbid_offer_t *theirs,
                            qbid_error_t *err);
qbid_status_t qb_event_read(qbid_event_t *ours, const qbid_event_t *theirs,
                            qbid_error_t *err);

/* NULL gives a context with no field present. */
qbid_status_t qb_context_read(qbid_context_t *ours,
                              const qbid_context_t *theirs, qbid_error_t *err);

/* Fills a checked context. An older host gets no bit for a field it lacks. */
void qb_context_write(qbid_context_t *theirs, const qbid_context_t *ours);

#endif
