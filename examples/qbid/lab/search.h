/* A genetic search for the ZIP parameters that settle a market soonest. */
#ifndef LAB_SEARCH_H
#define LAB_SEARCH_H

#include "lab/genome.h"

typedef struct search {
    const design_t *design;
    size_t genes; /* ZIP8 or ZIP60. */
    unsigned generations, population;
    unsigned trials;     /* Seeds for a genome in each generation. */
    uint64_t test_seeds; /* Fresh ones, for the winner and the defaults. */
    uint64_t seed;
} search_t;

json_t *search_run(const search_t *search);

#endif
