#include "common/csv_writer.h"

#include "common/escape.h"
#include "common/output_file.h"

#include <csv.h>
#include <float.h>
#include <glib.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

csv_writer_t csv_open(const char *path, const char *header)
{
    csv_writer_t csv = {.file = output_open_csv(path, header), .path = path};
    fprintf(csv.file, "%s\n", header);
    return csv;
}

void csv_close(csv_writer_t *csv)
{
    (csv->has_rows ? output_close : output_close_empty)(csv->file, csv->path);
}

static void begin_field(csv_writer_t *csv)
{
    if (csv->in_row)
        putc_unlocked(',', csv->file);
    csv->in_row = true;
}

void csv_text(csv_writer_t *csv, const char *text)
{
    begin_field(csv);
    const char *rest = text;
    while (g_ascii_isalnum(*rest) || *rest == '_' || *rest == '.')
        rest++;
    if (!*rest) {
        fwrite_unlocked(text, 1, (size_t)(rest - text), csv->file);
        return;
    }
    char *field = escape_controls(text);
    if (*field && strchr("=+-@'", *field)) {
        char *unguarded = field;
        field = g_strconcat("'", unguarded, NULL);
        g_free(unguarded);
    }
    /* Some spreadsheets also split at semicolons, or trim spaces. */
    if (strpbrk(field, "\",; "))
        csv_fwrite(csv->file, field, strlen(field));
    else
        fputs(field, csv->file);
    g_free(field);
}

/* Most numbers in a log are whole, and printf() is slow at them. */
static void put_whole(FILE *file, uint64_t value)
{
    char digits[sizeof "18446744073709551615"];
    char *end = digits + sizeof digits, *first = end;
    do
        *--first = (char)('0' + value % 10);
    while (value /= 10);
    fwrite_unlocked(first, 1, (size_t)(end - first), file);
}

void csv_number(csv_writer_t *csv, double value)
{
    begin_field(csv);
    if (isnan(value))
        return;
    if (value >= 0 && value < 0x1p53 && value == floor(value)) {
        put_whole(csv->file, (uint64_t)value);
        return;
    }
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    fputs(text, csv->file);
}

void csv_end_row(csv_writer_t *csv)
{
    putc('\n', csv->file);
    csv->in_row = false;
    csv->has_rows = true;
}
