/* Technical matching: which machines a job may run on. */
#ifndef QB_FIT_H
#define QB_FIT_H

#include "market/queue.h"

#include <qbid/market.h>

#define QB_FIT_WORD 64

/*
 * A bit for each of the first `width` machines. Those past it fit if they have
 * no description.
 */
typedef struct qb_fit {
    const uint64_t *bits;
    uint32_t width, count;
    double lowest_reserve;
} qb_fit_t;

/* Room for the bits, which a const call keeps on its stack. */
typedef struct qb_fit_bits {
    uint64_t words[QBID_MAX_PROVIDERS / QB_FIT_WORD];
} qb_fit_bits_t;

/*
 * The jobs that fit the same machines. With a book for each group, an ask
 * never has to search past the bids that its machine cannot serve.
 */
typedef struct qb_fit_group {
    qb_fit_t fit;
    uint64_t *words;
    size_t word_capacity;
    uint32_t jobs;
    qb_slot_t book;
} qb_fit_group_t;

typedef struct qb_fit_groups {
    qb_fit_group_t *items;
    size_t count, capacity;
} qb_fit_groups_t;

/* QBID_ERR_REFUSED, with the reason, if no machine fits. */
qbid_status_t qb_fit_find(const qbid_market_t *market, const qbid_job_t *job,
                          qb_fit_bits_t *bits, qb_fit_t *fit,
                          qbid_error_t *err);

/* Finds or makes the group of a fit, without a job. False if no memory. */
bool qb_fit_group(qb_fit_groups_t *groups, const qb_fit_t *fit,
                  uint32_t *index);

void qb_fit_groups_release(qb_fit_groups_t *groups);

#endif
