/* CSV that a spreadsheet opens without running anything. */
#ifndef COMMON_CSV_WRITER_H
#define COMMON_CSV_WRITER_H

#include <stdbool.h>
#include <stdio.h>

typedef struct csv_writer {
    FILE *file;
    const char *path;
    bool in_row, has_rows;
} csv_writer_t;

/* Opens the file ("-" is standard output) and writes the header line. */
csv_writer_t csv_open(const char *path, const char *header);
void csv_close(csv_writer_t *csv);

/* Controls are escaped, and what looks like a formula gets a ' in front. */
void csv_text(csv_writer_t *csv, const char *text);

/* With the digits that read back as the same number. NaN is an empty field. */
void csv_number(csv_writer_t *csv, double value);

void csv_end_row(csv_writer_t *csv);

#endif
