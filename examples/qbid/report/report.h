/*
 * The page that --report writes: one file, with no scripts and nothing to
 * fetch, that stays under 2 MB. It fits a phone, and follows the reader's
 * light or dark theme.
 */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "common/answer.h"
#include "report/plot.h"

#define REPORT_OPTION(path)                                       \
    {                                                             \
        "report", 0, 0, G_OPTION_ARG_FILENAME, (path),            \
            "Write a self-contained HTML page with plots", "FILE" \
    }

typedef struct report report_t;

/* `subject` says what was run, such as the log's name. */
report_t *report_new(const char *title, const char *subject);

/* Call this first. */
void report_answer(report_t *report, const json_t *result);

void report_heading(report_t *report, const char *text);
void report_paragraph(report_t *report, const char *pattern, ...)
    G_GNUC_PRINTF(2, 3);

/* The headline figures of one object, as a row of tiles. */
void report_facts(report_t *report, const column_t *columns,
                  const json_t *object);

/* Explains each term, unless the page has done so already. */
void report_terms(report_t *report, const term_t *terms);

/* Give it every row: it folds a long table, and explains the columns. */
void report_table(report_t *report, const column_t *columns,
                  const json_t *rows);

/* Takes the plot over. The caption says how to read it, and may be NULL. */
void report_plot(report_t *report, plot_t *plot, const char *caption);

/*
 * Writes the page and frees the report. Leaves with a message on failure. A
 * page without a row or a point replaces no earlier one.
 */
void report_finish(report_t *report, const char *path);

#endif
