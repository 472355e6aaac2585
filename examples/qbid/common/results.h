/*
 * A command builds its result once, as JSON. It is printed as it is under
 * --json; tables and reports are drawn from the same object.
 */
#ifndef COMMON_RESULTS_H
#define COMMON_RESULTS_H

#include <qbid/sim.h>

#include <jansson.h>

typedef enum style {
    STYLE_TEXT,     /* A string, or a boolean as yes or no. */
    STYLE_NUMBER,   /* With the column's decimals and thousands separators. */
    STYLE_SIGNED,   /* The same, with a plus sign too. */
    STYLE_PERCENT,  /* A share, times 100. */
    STYLE_DURATION, /* Seconds, shown as 45 s, 12.0 min, 3.5 h or 2.1 d. */
    STYLE_TIME,     /* Unix seconds, shown as a date in UTC. */
    STYLE_BYTES     /* Shown as 512 B or 1.5 GiB. */
} style_t;

/* A list of columns ends with {0}. A missing or null value shows as "-". */
typedef struct column {
    const char *key, *heading;
    style_t style;
    int decimals;
    const char *margin_key;  /* A value to show after " ± ". May be NULL. */
    const char *meaning;     /* A sentence, unless the heading says it all. */
    const char *unit_key;    /* An earlier column whose unit this one shares. */
    const struct unit *unit; /* Left to fit_columns(). */
} column_t;

/* A name that a reader may not know. A list of these ends with {0}. */
typedef struct term {
    const char *name, *meaning;
} term_t;

/* A string, with bytes that are not UTF-8 replaced; null for NULL. */
json_t *json_text(const char *text);

/* An integer where the value is whole, and null where it is not finite. */
json_t *json_figure(double value);

void set_text(json_t *object, const char *key, const char *text);
void set_figure(json_t *object, const char *key, double value);

/* Sets KEY to the sample's mean, and KEY_margin to half its 95% interval. */
void set_sample_mean(json_t *object, const char *key,
                     const qbid_sample_t *sample);

/* The number under a key, or NaN. */
double get_figure(const json_t *object, const char *key);

/* The string under a key, or "". */
const char *get_text(const json_t *object, const char *key);

/* The printable text of one cell. Use g_free. */
char *cell_text(const column_t *column, const json_t *row);

/* A copy in which each column has one unit for all its rows. Use g_free. */
column_t *fit_columns(const column_t *columns, const json_t *rows);

/* One line for each object of an array, under a line of headings. */
void print_table(const column_t *columns, const json_t *rows);

/* The same for at most so many rows, and then how many more --json has. */
void print_first_rows(const column_t *columns, const json_t *rows, size_t most);

/* One "heading  value" line for each column that the object has. */
void print_facts(const column_t *columns, const json_t *object);

/* A line for each column that has a meaning, or for each term. */
void print_meanings(const column_t *columns);
void print_terms(const term_t *terms);

/* One line, which on a terminal is broken between words. */
void print_paragraph(const char *text);

/* With its answer first. */
void print_json(const json_t *result);

#endif
