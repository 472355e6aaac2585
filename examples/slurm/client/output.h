/* The layouts in which Slurm's clients print, and the values in them. */
#ifndef SLURM_CLIENT_OUTPUT_H
#define SLURM_CLIENT_OUTPUT_H

#include "slurm/failure.h"

#include <qbid/job.h>

#define DELIMITER_LENGTH 14

/*
 * Slurm prints users' text as it is. So fields end with a delimiter that is
 * drawn anew for each call, which no name or comment can contain.
 */
typedef struct delimiter {
    char text[DELIMITER_LENGTH + 1];
} delimiter_t;

delimiter_t delimiter_draw(void);

typedef struct table {
    char *text;
    GPtrArray *cells; /* They point into the text. */
    size_t rows, columns;
} table_t;

/*
 * Splits rows in which the delimiter ends every field and a newline follows the
 * last. It takes the text over; NULL fails and leaves `err` as it is. Release
 * the table in either case.
 */
bool table_split(table_t *table, char *text, const char *delimiter,
                 size_t columns, qbid_error_t *err);
void table_release(table_t *table);

static inline char **table_row(const table_t *table, size_t row)
{
    return (char **)table->cells->pdata + row * table->columns;
}

/* Lines of KEY=VALUE words, as `scontrol --oneliner show` prints them. */
typedef struct records {
    char *text;
    GPtrArray *words; /* Each record's, and NULL after them. */
    GArray *starts;   /* The index of each record's first word. */
} records_t;

typedef char *const *record_t;

/* Keeps the lines that begin with the key. It takes the text over. */
void records_split(records_t *records, char *text, const char *key);
void records_release(records_t *records);

size_t records_count(const records_t *records);
record_t records_at(const records_t *records, size_t index);

/* The first value of a key in any case; "" if it is missing or unset. */
const char *record_value(record_t record, const char *key);

/* "" in place of Slurm's words for no value, such as "(null)". */
const char *value_or_empty(const char *text);

/* Each gives NAN for a word such as "N/A", and for anything malformed. */
double value_number(const char *text); /* Of "2-4", the first. */
double value_seconds(const char *text);
double value_bytes(const char *text);

/* Whether a list such as "IDLE+DRAIN" or "jobs,usage" has a word, in any case.
 */
bool value_has(const char *list, const char *word);

typedef struct counted {
    char name[QBID_MAX_RESOURCE_NAME + 1]; /* Such as "gpu:a100" or "mem". */
    double amount;                         /* Memory is in bytes. */
} counted_t;

/*
 * Takes the next item off a list of resources in any of Slurm's spellings:
 * "cpu=2,mem=1G,gres/gpu=1", "gres:gpu:a100:2", "gpu:4(S:0-1)" or "matlab".
 */
bool counted_next(const char **list, counted_t *item);

/* The amount of one resource in such a list, or 0. */
double counted_amount(const char *list, const char *name);

/* The GPUs of all types in a list of generic resources. */
double counted_gpus(const char *list);

#endif
