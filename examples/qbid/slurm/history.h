/* Jobs of the past, as events for the adapter. */
#ifndef SLURM_HISTORY_H
#define SLURM_HISTORY_H

#include "log/log.h"
#include "slurm/event.h"

typedef struct history {
    GByteArray *frames;
    size_t jobs;      /* Those in the frames. */
    size_t not_run;   /* Left out: no run that ended by itself or its limit. */
    size_t strangers; /* Left out: their users have no uid here. */
} history_t;

void history_add_mark(history_t *history, event_numbers_t mark);

void history_add_log(history_t *history, const log_t *log);

/* Asks sacct for the jobs that ended in the last so many seconds. */
bool history_add_accounting(history_t *history, double seconds,
                            qbid_error_t *err);

#endif
