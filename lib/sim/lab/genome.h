/* Cliff's genomes: the parameters of a market of ZIP traders. */
#ifndef QB_LAB_GENOME_H
#define QB_LAB_GENOME_H

#include "sim/lab/design.h"

/*
 * ZIP8 has the base and the width of the ranges of margin, beta and gamma, and
 * the relative and the absolute step. ZIP60 has a range for all five, for each
 * of the three rules on each side.
 */
enum {
    QB_LAB_ZIP8 = 8,
    QB_LAB_ZIP60 = 60
};

typedef struct qb_lab_genome {
    size_t length;
    double genes[QB_LAB_ZIP60]; /* In [0, 1]. */
} qb_lab_genome_t;

qb_lab_genome_t qb_lab_default_genome(size_t length);

/* Draws a ZIP trader's options from the genome's ranges. */
qbid_status_t qb_lab_genome_draw(const qb_lab_genome_t *genome, int side,
                                 qbid_random_t *random, qbid_options_t *options,
                                 qbid_error_t *err);

/* False past the last range. */
bool qb_lab_genome_range(const qb_lab_genome_t *genome, size_t index,
                         qbid_lab_range_t *range);

#endif
