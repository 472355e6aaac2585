/**
 * @file
 * A small table, as a person typed it or a spreadsheet saved it.
 *
 * It may have tabs, semicolons, commas or bars between its cells, a title above
 * its header, empty rows, and a point or a comma in its numbers. Row 0 is the
 * header. Empty rows, lines that start with "# " and repeats of the header are
 * left out, and cells are trimmed.
 */
#ifndef QBID_SHEET_H
#define QBID_SHEET_H

#include <qbid/trace.h>

QBID_BEGIN_DECLS

/** A table in memory. @since 1.1 */
typedef struct qbid_sheet qbid_sheet_t;

/**
 * Says whether a row is the header that the host expects. It is asked about the
 * first 50 rows, as each separator splits them, and may look at the next row.
 *
 * @since 1.1
 */
typedef bool (*qbid_header_fn)(const qbid_sheet_t *sheet, size_t row,
                               void *data);

/**
 * Read a table of at most 8 MiB, 100,000 rows and 1,000 columns.
 *
 * @param is_header NULL takes the first row that has several cells.
 * @param data      Passed to @p is_header.
 * @param out       Receives the table, which has a row below its header.
 *                  Release it with qbid_sheet_free().
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOT_FOUND, QBID_ERR_IO,
 *         QBID_ERR_FORMAT, QBID_ERR_LIMIT, QBID_ERR_NOMEM, QBID_ERR_REFUSED if
 *         no row is the header, or QBID_ERR_UNSUPPORTED in a build without CSV.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_sheet_load(const char *path,
                                       qbid_header_fn is_header, void *data,
                                       qbid_sheet_t **out, qbid_error_t *err);

/**
 * As qbid_sheet_load(), with bytes that come from the host.
 *
 * @param name Stands for the table in messages.
 * @param data Passed to both functions.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_sheet_read(const char *name, qbid_read_fn read,
                                       qbid_header_fn is_header, void *data,
                                       qbid_sheet_t **out, qbid_error_t *err);

/** Release a table. @since 1.1 */
QBID_API void qbid_sheet_free(qbid_sheet_t *sheet);

/** The number of rows, with the header. @since 1.1 */
QBID_API size_t qbid_sheet_rows(const qbid_sheet_t *sheet);

/** The cells of a row, up to its last that is not empty. @since 1.1 */
QBID_API size_t qbid_sheet_width(const qbid_sheet_t *sheet, size_t row);

/** A cell, in the file's own bytes; "" if there is no such one. @since 1.1 */
QBID_API const char *qbid_sheet_cell(const qbid_sheet_t *sheet, size_t row,
                                     size_t column);

/** The line on which a row starts, from 1; 0 past the last. @since 1.1 */
QBID_API size_t qbid_sheet_line(const qbid_sheet_t *sheet, size_t row);

/**
 * Read a cell such as "1.5", "1,5", "1 200", "$3" or "1/3". The table's other
 * numbers decide whether "1.200" has thousands or decimals.
 *
 * @return QBID_OK, QBID_ERR_INVALID, or QBID_ERR_FORMAT unless the cell holds
 *         one number beyond doubt.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_sheet_number(const qbid_sheet_t *sheet, size_t row,
                                         size_t column, double *value,
                                         qbid_error_t *err);

QBID_END_DECLS

#endif
