/*
 * The unit of a table's durations. A spreadsheet saves 2:30:00 as 2:30, 2.5 or
 * 0.104166667, and only the start and the end beside it tell which.
 */
#ifndef QB_TRACE_DURATIONS_H
#define QB_TRACE_DURATIONS_H

#include "trace/table/cell.h"

#define QB_DURATION_UNITS 5

/* What the first rows of a table show. All zeros before the first. */
typedef struct qb_duration_study {
    /* For each form that lacks a unit. */
    struct qb_duration_evidence {
        size_t runs, agreeing[QB_DURATION_UNITS];
        size_t limits, overruns;
        double most_used; /* The largest run time for one of a limit. */
    } forms[QB_DURATION_WITH_UNIT];
    size_t runs, agreeing; /* Of any form. */
} qb_duration_study_t;

/* Whether the table has the columns for that. */
bool qb_durations_need_study(const qb_dialect_t *dialect);

void qb_durations_study(qb_duration_study_t *study, qb_cells_t cells);

/* Sets the dialect's units. */
void qb_durations_conclude(const qb_duration_study_t *study,
                           qb_dialect_t *dialect);

/* Reads the times and the durations of a row whose sizes are read. */
qbid_status_t qb_read_times(qb_cells_t cells, qb_entry_t *entry);

#endif
