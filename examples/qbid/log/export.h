/* Writing a log to standard output. */
#ifndef LOG_EXPORT_H
#define LOG_EXPORT_H

#include "log/log.h"

void log_write_csv(const log_t *log, bool all_columns);
void log_write_json(const log_t *log);

/* SWF has numbers for names, so this puts them into the log. */
void log_write_swf(log_t *log);

/* Replaces every name and identifier by a number, in order of appearance. */
void log_use_pseudonyms(log_t *log);

#endif
