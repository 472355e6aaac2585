/*
 * The adapter's note in a job's AdminComment, which holds nothing but numbers:
 *
 *     qbid:estimate=840,bound=2710,start=1798718612,bid=0.5,balance=12
 *
 * and the user's note in the job's own comment:
 *
 *     qbid:valuation=2.5
 *
 * The submit hook shares this file, so it uses only libc, in the C locale that
 * both slurmctld and the command keep for numbers.
 */
#ifndef SLURM_HOOK_TAG_H
#define SLURM_HOOK_TAG_H

#include <stdbool.h>
#include <stdint.h>

/* A figure that is NAN is left out. */
typedef struct tag {
    double estimate, bound;    /* Of the run time, in seconds. */
    double start, start_bound; /* Unix times. */
    double bid;                /* Money per hour. */
    double balance;            /* What its owner can spend. */
} tag_t;

/* A tag with no figures. */
tag_t tag_empty(void);

/*
 * The comment with the tag in place of any earlier one. NULL if memory runs
 * out. Use free.
 */
char *tag_write(const char *comment, const tag_t *tag);

/* Empty if the comment has none. */
tag_t tag_read(const char *comment);

/* Whether two comments are the same apart from their tags. */
bool tag_is_only_difference(const char *one, const char *other);

/* The ticket in a tag of release 1.0, or 0. */
uint64_t tag_ticket(const char *comment);

/* 0 if the comment gives no valuation, and NaN if it gives a malformed one. */
double tag_valuation(const char *comment);

#endif
