/* Files that the command writes. Open one only once the input is accepted. */
#ifndef COMMON_OUTPUT_FILE_H
#define COMMON_OUTPUT_FILE_H

#include <stdio.h>

/* Remembers the files on the command line, so that none is overwritten. */
void output_protect(int argc, char **argv);

/* "-" is standard output. Both leave with a message on failure. */
FILE *output_open(const char *path);
void output_close(FILE *file, const char *path);

#endif
