/*
 * Files that the command writes. Each is written under a temporary name, and
 * takes its place only when the whole command has succeeded.
 */
#ifndef COMMON_OUTPUT_FILE_H
#define COMMON_OUTPUT_FILE_H

#include <stdbool.h>
#include <stdio.h>

/* Where a command's results go. A path is NULL if it was not given. */
typedef struct outputs {
    const char *state, *csv, *report;
    bool json;
} outputs_t;

/* Remembers the files on the command line, so that none is overwritten. */
void output_protect(int argc, char **argv);

/* Before the work: leaves if two go to one place, or one cannot be written. */
void output_check(outputs_t outputs);

/* Whether one of them takes standard output from the readable tables. */
bool output_takes_stdout(outputs_t outputs);

/* "-" is standard output. Both leave with a message on failure. */
FILE *output_open(const char *path);
void output_close(FILE *file, const char *path);

/* Ends a run that has succeeded. */
void output_commit(void);

#endif
