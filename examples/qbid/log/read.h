/* Reading files into a log. */
#ifndef LOG_READ_H
#define LOG_READ_H

#include "log/log.h"

/* `paths` ends with NULL. `zone` is that of the log's local times. */
qbid_status_t log_read(const log_source_t *source, char *const *paths,
                       time_zone_t *zone, qbid_workload_t **out,
                       qbid_error_t *err);

/* The name of a path in messages. */
const char *log_file_name(const char *path);

qbid_status_t log_fail(qbid_error_t *err, qbid_status_t status,
                       const char *pattern, ...) G_GNUC_PRINTF(3, 4);

#endif
