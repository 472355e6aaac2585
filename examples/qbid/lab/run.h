/* Stepping the library's laboratory, and its scores as JSON. */
#ifndef LAB_RUN_H
#define LAB_RUN_H

#include "common/csv_writer.h"

#include <qbid/lab.h>

#include <jansson.h>

#define TRADES_HEADER \
    "market,seed,period,turn,price,buyer,buyer_limit,seller,seller_limit"

/* One mix of traders. */
typedef struct lab_market {
    qbid_lab_t *lab;
    json_t *result; /* Has its name under "market", and its "traders". */
} lab_market_t;

typedef struct lab_run {
    lab_market_t *markets;
    size_t count;
    uint64_t first_seed, seeds;
    csv_writer_t *trades; /* May be NULL. */
} lab_run_t;

json_t *lab_compare(lab_run_t *run);
json_t *lab_evolve(qbid_lab_search_t *search, uint64_t generations,
                   uint64_t seeds);

#endif
