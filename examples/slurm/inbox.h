/*
 * The folder STATE.inbox, through which other processes send events to the one
 * that holds the state's lock.
 */
#ifndef SLURM_INBOX_H
#define SLURM_INBOX_H

#include "config.h"
#include "event.h"

/* Returns the path of the new file, or NULL on failure. Use g_free. */
char *inbox_post(const config_t *config, const GByteArray *frames,
                 qbid_error_t *err);

/* The path of the oldest file, or NULL if there is none. Use g_free. */
char *inbox_oldest(const config_t *config);

/* As events_read(). A file that cannot be read is moved out of the way. */
bool inbox_read(const char *path, event_fn take, void *data, qbid_error_t *err);

#endif
