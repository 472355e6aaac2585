/*
 * What the hooks and the keeper thread share. Slurm runs its two scripts in
 * separate Lua states and reloads them, so this lives in the process. Nobody
 * touches a file while holding it.
 */
#ifndef SLURM_SHARED_H
#define SLURM_SHARED_H

#include "model.h"

#include <stdatomic.h>

/* Only the keeper sets these pointers, so it may read them without the lock. */
typedef struct shared {
    config_t *config;   /* The last one that was valid, or NULL. */
    bool config_is_bad; /* The file no longer gives that one. */
    model_t *model;     /* NULL while the state cannot be read or written. */
    bool has_tried;     /* To load both, at least once. */
    atomic_bool stops;  /* The process is exiting. */
} shared_t;

shared_t *shared_lock_for_hook(void);

/* Lets the hooks that are waiting go first. */
shared_t *shared_lock_for_keeper(void);

void shared_unlock(void);

/* Lets go of the lock until shared_signal(); false at the monotonic time. */
bool shared_wait_until(gint64 deadline);
void shared_signal(void);

#endif
