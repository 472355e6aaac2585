/* Reading a whole file of bounded size. */
#ifndef QB_CORE_FILE_H
#define QB_CORE_FILE_H

#include <qbid/base.h>

/* Opens for reading; QBID_ERR_NOT_FOUND or QBID_ERR_IO, naming the path. */
qbid_status_t qb_file_open(const char *path, int *descriptor,
                           qbid_error_t *err);

/* Reads until `size` bytes or the end of the file. */
qbid_status_t qb_file_fill(int descriptor, const char *path, void *buffer,
                           size_t size, size_t *filled, qbid_error_t *err);

/*
 * Reads a file or a pipe into memory from malloc, with a NUL after it.
 * QBID_ERR_LIMIT past `limit` bytes.
 */
qbid_status_t qb_file_read(const char *path, size_t limit, char **bytes,
                           size_t *size, qbid_error_t *err);

#endif
