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

/* How a cell writes a duration. */
typedef enum qb_duration_form {
    QB_DURATION_NUMBER,    /* "2.5", under a heading without a unit. */
    QB_DURATION_TWO_PARTS, /* "2:30" */
    QB_DURATION_WITH_UNIT
} qb_duration_form_t;

/* How one table writes its values. */
typedef struct qb_dialect {
    qb_column_t columns[QB_FIELDS];
    qb_notation_t notation;
    qb_date_order_t date_order;
    bool serial_dates;    /* Times are a spreadsheet's days since 1900. */
    bool saw_other_times; /* Which rule that out. */
    /* Seconds in one of each form, where 2:30 is 150; 0 if that is unknown. */
    double units[QB_DURATION_WITH_UNIT], limit_units[QB_DURATION_WITH_UNIT];
    bool run_time_may_be_limit; /* It is headed "wall time". */
    bool from_slurm;
    bool from_database;  /* Slurm's own table of jobs. */
    bool ids_are_floats; /* Each ends in a fraction, as in "12.0". */
    uint64_t last_job;   /* A hash of its identifier. */
    char labels[QB_FIELD_PROJECT + 1][QB_NUMBER_SIZE]; /* Respelt numbers. */
    bool has_unknown_state;
} qb_dialect_t;

/* A cell for each field, empty where the table has none. */
typedef struct qb_row {
    qb_span_t cells[QB_FIELDS];
    qb_field_t last; /* The field at the end of the line, if any. */
} qb_row_t;

static inline void qb_row_clear(qb_row_t *row)
{
    for (int field = 0; field < QB_FIELDS; field++)
        row->cells[field] = qb_span_of("");
    row->last = QB_FIELD_NONE;
}

static inline qb_span_t qb_row_id(const qb_row_t *row)
{
    bool has_raw = row->cells[QB_FIELD_RAW_ID].length;
    return row->cells[has_raw ? QB_FIELD_RAW_ID : QB_FIELD_ID];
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

/* Reads a header, and gives what each column may hold. */
qbid_status_t qb_dialect_name_columns(qb_dialect_t *dialect,
                                      qbid_trace_t *trace,
                                      const qb_span_t *headings, size_t count,
                                      qb_content_t *contents);

/* Makes the column of one field that of another. */
void qb_dialect_move(qb_dialect_t *dialect, qb_field_t from, qb_field_t to);

/* Learns the notation and date order. Whether a value is still ambiguous. */
bool qb_dialect_study(qb_dialect_t *dialect, const qb_row_t *row);

/* Learns how identifiers are written, and which values cannot be read. */
qbid_status_t qb_dialect_study_labels(qb_dialect_t *dialect,
                                      qbid_trace_t *trace, const qb_row_t *row);

#endif
