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

typedef struct qb_duration {
    double value; /* NAN if there is none; INFINITY for "no limit". */
    double
        precision; /* How far from the truth its rounding may have left it. */
    qb_duration_form_t form;
} qb_duration_t;

/* Unlike the others, this one always fills `out`. */
qbid_status_t qb_cell_duration(qb_cells_t cells, qb_field_t field,
                               qb_duration_t *out);

qb_span_t qb_cell_text(qb_cells_t cells, qb_field_t field);
bool qb_cell_is_true(qb_cells_t cells, qb_field_t field);

qbid_status_t qb_cell_count(qb_cells_t cells, qb_field_t field, double *out);

/* Slurm before 21.08 gives it for each of the entry's processors or nodes. */
qbid_status_t qb_cell_memory(qb_cells_t cells, qb_field_t field,
                             const qb_entry_t *entry, double *out);

#endif
