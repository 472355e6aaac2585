/*
 * Files that the command writes. Each is written under a temporary name, and
 * takes its place only when the whole command has succeeded. It never replaces
 * an input, or a file of another kind.
 */
#ifndef COMMON_OUTPUT_FILE_H
#define COMMON_OUTPUT_FILE_H

#include <stdbool.h>
#include <stdio.h>

/* Where a command's results go. A path is NULL if it was not given. */
typedef struct outputs {
    const char *state, *csv, *report;
    bool json;
    const char *csv_header; /* As for csv_open(). */
} outputs_t;

typedef struct output_kind {
    const char *name;    /* Such as "a cluster file". */
    const char *pattern; /* A regular expression that its first 4 KiB match. */
} output_kind_t;

extern const output_kind_t page_kind;

/* Remembers the files on the command line, so that none is overwritten. */
void output_protect(int argc, char **argv);

/* Before the work: leaves if two go to one place, or one cannot be written. */
void output_check(outputs_t outputs);

/* Whether one of them takes standard output from the readable tables. */
bool output_takes_stdout(outputs_t outputs);

/* "-" is standard output. Both leave with a message on failure. */
FILE *output_open(const char *path, const output_kind_t *kind);
void output_close(FILE *file, const char *path);

/* For a CSV file, whose kind is its header. */
FILE *output_open_csv(const char *path, const char *header);

/* Closes a result that has nothing in it. An earlier one is kept. */
void output_close_empty(FILE *file, const char *path);

/* Ends a run that has succeeded. */
void output_commit(void);

#endif
