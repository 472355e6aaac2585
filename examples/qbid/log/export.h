/* Writing a log to standard output, perhaps with numbers for all its names. */
#ifndef LOG_EXPORT_H
#define LOG_EXPORT_H

#include "log/log.h"

void log_write_csv(const log_t *log, bool pseudonyms, bool all_columns);
void log_write_json(const log_t *log, bool pseudonyms);
void log_write_swf(const log_t *log, bool pseudonyms);

#endif
