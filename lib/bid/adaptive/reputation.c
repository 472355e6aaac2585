#include "bid/adaptive/reputation.h"

#include "bid/order.h"
#include "core/error.h"
#include "core/numeric.h"
#include "core/state/table_codec.h"

#include <math.h>

#define MAX_REPUTATIONS 256
#define MEMORY 32.0         /* Outcomes that one reputation rests on. */
#define POOLED_MEMORY 256.0 /* And those of all providers together. */
/* After this many outcomes elsewhere, what one provider did counts for half. */
#define HALF_LIFE 256.0
#define LEAST_WEIGHT 2.5 /* Three recent outcomes, to doubt a timed offer. */
#define CLEAR_EVIDENCE 3 /* Standard errors. */
#define OPTIMISM 1.5
#define LEAST_VARIATION 0.25 /* Of a tier's wait, as a share of its mean. */

typedef struct reputation {
    double weight, mean, variance;
    uint64_t updated; /* The count of all outcomes at that time. */
} reputation_t;

void qb_bid_reputations_init(qb_bid_reputations_t *all)
{
    qb_table_init(&all->table, sizeof(reputation_t));
}

static double faded_weight(const qb_bid_reputations_t *all,
                           const reputation_t *one)
{
    return one->weight / (1 + (double)(all->count - one->updated) / HALF_LIFE);
}

double qb_bid_reputation_shortfall(const qb_bid_reputations_t *all,
                                   uint64_t key, bool is_timed)
{
    const reputation_t *one = qb_table_find(&all->table, key);
    if (!one)
        return is_timed ? all->usual : 0;
    double weight = faded_weight(all, one);
    if (!is_timed) {
        /* The first outcome says nothing of the variance, so assume it wide. */
        double unseen = one->mean * one->mean *
                        (LEAST_VARIATION * LEAST_VARIATION +
                         1 / (one->weight * one->weight));
        double error = sqrt((one->variance + unseen) / weight);
        return qb_max(one->mean - OPTIMISM * error, qb_min(one->mean, 0));
    }
    if (weight < LEAST_WEIGHT)
        return all->usual;
    double margin =
        CLEAR_EVIDENCE * sqrt(qb_max(all->spread, one->variance) / weight);
    return qb_clamp(all->usual, one->mean - margin, one->mean + margin);
}

bool qb_bid_reputation_learn(qb_bid_reputations_t *all, uint64_t key,
                             bool is_timed, double shortfall)
{
    reputation_t *one = qb_table_use(&all->table, key, MAX_REPUTATIONS);
    if (!one)
        return false;
    shortfall = qb_clamp(shortfall, -QB_MAX_MAGNITUDE, QB_MAX_MAGNITUDE);
    double surprise = shortfall - one->mean;
    one->weight = qb_min(faded_weight(all, one) + 1, MEMORY);
    one->mean += surprise / one->weight;
    double square = surprise * (shortfall - one->mean);
    one->variance += (qb_max(square, 0) - one->variance) / one->weight;
    one->updated = ++all->count;
    if (is_timed) {
        double weight = qb_min((double)all->timed_count++ + 1, POOLED_MEMORY);
        all->usual += (shortfall - all->usual) / weight;
        all->spread += (qb_max(square, 0) - all->spread) / weight;
    }
    return true;
}

static void write_one(qb_writer_t *writer, const void *record)
{
    const reputation_t *one = record;
    qb_put_f64(writer, one->weight);
    qb_put_f64(writer, one->mean);
    qb_put_f64(writer, one->variance);
    qb_put_u64(writer, one->updated);
}

static qbid_status_t read_one(void *record, void *data, qb_reader_t *reader,
                              qbid_error_t *err)
{
    reputation_t *one = record;
    (void)data;
    (void)err;
    one->weight = qb_get_within(reader, 1, MEMORY);
    one->mean = qb_get_within(reader, -QB_BID_MAX_SUM, QB_BID_MAX_SUM);
    one->variance = qb_get_within(reader, 0, QB_BID_MAX_SUM);
    one->updated = qb_get_u64(reader);
    return QBID_OK;
}

void qb_bid_reputations_write(const qb_bid_reputations_t *all,
                              qb_writer_t *writer)
{
    qb_put_f64(writer, all->usual);
    qb_put_f64(writer, all->spread);
    qb_put_u64(writer, all->count);
    qb_put_u64(writer, all->timed_count);
    qb_put_table(writer, &all->table, write_one);
}

qbid_status_t qb_bid_reputations_read(qb_bid_reputations_t *all,
                                      qb_reader_t *reader, qbid_error_t *err)
{
    all->usual = qb_get_within(reader, -QB_BID_MAX_SUM, QB_BID_MAX_SUM);
    all->spread = qb_get_within(reader, -QB_BID_MAX_SUM, QB_BID_MAX_SUM);
    all->count = qb_get_u64(reader);
    all->timed_count = qb_get_u64(reader);
    return qb_get_table(reader, &all->table, MAX_REPUTATIONS, read_one, NULL,
                        err);
}
