/*
 * The value in one cell of a row. Each call leaves `out` alone if the cell is
 * empty or says that it has no value, and skips the record if it is nonsense.
 */
#ifndef QB_TRACE_CELL_H
#define QB_TRACE_CELL_H

#include "trace/table/dialect.h"

typedef struct qb_cells {
    qbid_trace_t *trace;
    qb_dialect_t *dialect;
    const qb_row_t *row;
} qb_cells_t;

qbid_status_t qb_cell_time(qb_cells_t cells, qb_field_t field,
                           double not_before, double *out);

/* In a limit, a word for "no limit" gives INFINITY. */
qbid_status_t qb_cell_duration(qb_cells_t cells, qb_field_t field, double *out);

qbid_status_t qb_cell_count(qb_cells_t cells, qb_field_t field, double *out);

/* Slurm before 21.08 gives it for each of the entry's processors or nodes. */
qbid_status_t qb_cell_memory(qb_cells_t cells, qb_field_t field,
                             const qb_entry_t *entry, double *out);

#endif
