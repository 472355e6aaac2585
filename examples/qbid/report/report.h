/*
 * The page that --report writes: one file, with no scripts and nothing to
 * fetch, that stays under 2 MB.
 */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "common/results.h"
#include "report/plot.h"

#define REPORT_OPTION(path)                                       \
    {                                                             \
        "report", 0, 0, G_OPTION_ARG_FILENAME, (path),            \
            "Write a self-contained HTML page with plots", "FILE" \
    }

typedef struct report report_t;

/* `subject` says what was run, such as the log's name. */
report_t *report_new(const char *title, const char *subject);

void report_heading(report_t *report, const char *text);
void report_paragraph(report_t *report, const char *pattern, ...)
    G_GNUC_PRINTF(2, 3);

/* The headline figures of one object, as a row of tiles. */
void report_facts(report_t *report, const column_t *columns,
                  const json_t *object);

/* The first 100 rows, and how many more there are. */
void report_table(report_t *report, const column_t *columns,
                  const json_t *rows);

/* Takes the plot over. The caption says how to read it, and may be NULL. */
void report_plot(report_t *report, plot_t *plot, const char *caption);

/* Writes the page and frees the report. Leaves with a message on failure. */
void report_finish(report_t *report, const char *path);

#endif
