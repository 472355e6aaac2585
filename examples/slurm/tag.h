/*
 * The adapter's note in a job's admin_comment, which holds nothing but numbers:
 *
 *     qbid:ticket=5f3a9c01d2e47b68,estimate=840,bound=2710,bid=0.5
 *
 * and the user's note in the job's own comment:
 *
 *     qbid:valuation=2.5
 */
#ifndef SLURM_TAG_H
#define SLURM_TAG_H

#include <stdbool.h>
#include <stdint.h>

typedef struct tag {
    uint64_t key;
    double estimate, bound; /* Seconds. */
    double bid;             /* Money per hour, or 0. */
} tag_t;

/* The comment, which may be NULL, with the tag added. Use g_free. */
char *tag_append(const char *comment, const tag_t *tag);

/* Reads the key and the bid of the next tag. Returns what follows, or NULL. */
const char *tag_next(const char *text, tag_t *tag);

/*
 * A comment's tag; all 0 if it has none. Where a site copies users' text into
 * the comment there may be several: then no key counts, but the highest bid.
 */
tag_t tag_find(const char *comment);

/* 0 if the comment gives no valuation, and NaN if it gives a malformed one. */
double tag_valuation(const char *comment);

#endif
