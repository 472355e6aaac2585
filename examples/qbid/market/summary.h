/* From the tallies of all runs to the result, and showing it. */
#ifndef MARKET_SUMMARY_H
#define MARKET_SUMMARY_H

#include "common/results.h"

/* Means over the seeds, with 95% intervals and the gains over truth-telling. */
json_t *summarise(json_t *setup, const json_t *tallies);

/* A table of the result, with a row for each mechanism and strategy. */
typedef struct table {
    const char *title, *explanation;
    const column_t *columns;
    json_t *rows;
} table_t;

#define RESULT_TABLES 5

extern const column_t setup_columns[];

/* Fills in those that have rows, and returns how many. Release their rows. */
size_t result_tables(const json_t *result, table_t tables[RESULT_TABLES]);

void print_result(const json_t *result);
void write_report(const json_t *result, const json_t *tallies,
                  const char *path);

#endif
