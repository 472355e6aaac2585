/* Reading files into a log. */
#ifndef LOG_READ_H
#define LOG_READ_H

#include "log/log.h"

/* Appends their jobs in file order, each job once. `files` ends with NULL. */
qbid_status_t log_read_files(const log_source_t *source, char *const *files,
                             log_t *log, qbid_error_t *err);

/* The name of a path in messages. */
const char *log_file_name(const char *path);

qbid_status_t log_fail(qbid_error_t *err, qbid_status_t status,
                       const char *pattern, ...) G_GNUC_PRINTF(3, 4);

#endif
