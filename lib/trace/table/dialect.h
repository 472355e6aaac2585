/* A table's row, and how that table writes its values. */
#ifndef QB_TRACE_DIALECT_H
#define QB_TRACE_DIALECT_H

#include "trace/reader.h"
#include "trace/table/columns.h"

typedef struct qb_column {
    bool present;
    size_t index;
    qb_meaning_t meaning;
    char heading[32];
} qb_column_t;

/* How one table writes its values. */
typedef struct qb_dialect {
    qb_column_t columns[QB_FIELDS];
    qb_notation_t notation;
    qb_date_order_t date_order;
    bool serial_dates;    /* Times are a spreadsheet's days since 1900. */
    bool saw_other_times; /* Which rule that out. */
    bool from_slurm;
    uint64_t last_job; /* A hash of its identifier. */
    char id[QB_NUMBER_SIZE];
} qb_dialect_t;

/* A cell for each field, empty where the table has none. */
typedef struct qb_row {
    qb_span_t cells[QB_FIELDS];
    qb_field_t last; /* The field at the end of the line, if any. */
} qb_row_t;

static inline qb_row_t qb_empty_row(void)
{
    qb_row_t row;
    for (int field = 0; field < QB_FIELDS; field++)
        row.cells[field] = qb_span_of("");
    row.last = QB_FIELD_NONE;
    return row;
}

/* Between 1990 and 2100, if it counts days as spreadsheets do. */
static inline bool qb_may_be_serial_date(double number)
{
    return number >= 32874 && number < 73051;
}

/* Starts a dialect from the trace's options. */
void qb_dialect_init(qb_dialect_t *dialect, const qbid_trace_t *trace);

/* Takes a column into use unless its field has a better one. */
void qb_dialect_add(qb_dialect_t *dialect, size_t index, qb_span_t heading,
                    qb_meaning_t meaning);

/* Learns the notation and date order. Whether a value is still ambiguous. */
bool qb_dialect_study(qb_dialect_t *dialect, const qb_row_t *row);

#endif
