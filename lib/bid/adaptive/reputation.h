/* How far providers and price tiers fall short of what their offers promise. */
#ifndef QB_BID_REPUTATION_H
#define QB_BID_REPUTATION_H

#include "core/collections/table.h"
#include "core/state/codec.h"

/* A shortfall is utility lost, in hours of the job's valuation. */
typedef struct qb_bid_reputations {
    qb_table_t table;
    double usual;  /* The shortfall of timed offers, whoever made them. */
    double spread; /* Its variance within one provider. */
    uint64_t count, timed_count;
} qb_bid_reputations_t;

void qb_bid_reputations_init(qb_bid_reputations_t *all);

/*
 * The shortfall to allow for. An offer with times is believed until there is
 * clear evidence. One without gets the benefit of any doubt, so it is tried.
 */
double qb_bid_reputation_shortfall(const qb_bid_reputations_t *all,
                                   uint64_t key, bool is_timed);

/* False, with nothing changed, if memory runs out. */
bool qb_bid_reputation_learn(qb_bid_reputations_t *all, uint64_t key,
                             bool is_timed, double shortfall);

void qb_bid_reputations_write(const qb_bid_reputations_t *all,
                              qb_writer_t *writer);
qbid_status_t qb_bid_reputations_read(qb_bid_reputations_t *all,
                                      qb_reader_t *reader, qbid_error_t *err);

#endif
