/* Cliff's encodings of the parameters of a market of ZIP traders. */
#ifndef LAB_GENOME_H
#define LAB_GENOME_H

#include "lab/auction.h"

#include <jansson.h>

/*
 * ZIP8 has the base and the width of the ranges of margin, beta and gamma, and
 * the relative and the absolute step. ZIP60 has a range for all five, for each
 * of the three rules on each side.
 */
enum {
    ZIP8 = 8,
    ZIP60 = 60
};

typedef struct genome {
    size_t length;
    double genes[ZIP60]; /* In [0, 1]. */
} genome_t;

/* The genome of the library's default ZIP trader. */
genome_t genome_of_defaults(size_t length);

/* Draws a trader from the genome's ranges. */
qbid_strategy_t *genome_make_trader(const genome_t *genome,
                                    const design_t *design, int side,
                                    qbid_random_t *random);

/* A row for each range: its side, rule, parameter, low and high. */
json_t *genome_describe(const genome_t *genome);

#endif
