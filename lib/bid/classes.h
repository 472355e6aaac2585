/* Which jobs count as similar: by requirements, duration and valuation. */
#ifndef QB_BID_CLASSES_H
#define QB_BID_CLASSES_H

#include "bid/order.h"
#include "core/collections/table.h"

/* The centres of the classes that form within a tolerance. */
typedef struct qb_bid_centres {
    qb_table_t table;
    double width; /* The tolerance, as a distance between logarithms. */
    size_t most;
} qb_bid_centres_t;

/* Each of the three needs `order->host_job`, unless the order is a seller's. */

/* Every figure within the same power of two. */
uint64_t qb_bid_logarithmic_class(const qb_bid_order_t *order);

/* Equal requirements, and the same whole hours and whole money. */
uint64_t qb_bid_exact_class(const qb_bid_order_t *order);

/*
 * Equal requirements, and the nearest centre within the tolerance; without
 * one, the job becomes a centre. False if memory runs out.
 */
bool qb_bid_tolerance_class(qb_bid_centres_t *centres,
                            const qb_bid_order_t *order, uint64_t *job_class);

void qb_bid_name_logarithmic_class(const qb_bid_order_t *order, char *text,
                                   size_t size);
void qb_bid_name_exact_class(const qb_bid_order_t *order, char *text,
                             size_t size);
void qb_bid_name_tolerance_class(const qb_bid_centres_t *centres,
                                 const qb_bid_order_t *order, char *text,
                                 size_t size);

void qb_bid_centres_init(qb_bid_centres_t *centres, double tolerance,
                         size_t most);
void qb_bid_centres_write(const qb_bid_centres_t *centres, qb_writer_t *writer);
qbid_status_t qb_bid_centres_read(qb_bid_centres_t *centres,
                                  qb_reader_t *reader, qbid_error_t *err);

#endif
