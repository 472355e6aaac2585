/* Reading files into a log. */
#ifndef LOG_READ_H
#define LOG_READ_H

#include "common/time_zone.h"

#include <qbid/workload.h>

/* What the shared options said. All zeros is the default. */
typedef struct log_source {
    char *time_zone;
    char *columns;
    char *date_order, *decimal_mark, *encoding;
    int generate; /* Jobs to make up in place of reading a log, or 0. */
} log_source_t;

/* `paths` ends with NULL. `zone` is that of the log's local times. */
qbid_status_t log_read(const log_source_t *source, char *const *paths,
                       time_zone_t *zone, qbid_workload_t **out,
                       qbid_error_t *err);

qbid_status_t log_fail(qbid_error_t *err, qbid_status_t status,
                       const char *pattern, ...) G_GNUC_PRINTF(3, 4);

#endif
