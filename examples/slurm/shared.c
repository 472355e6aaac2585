#include "shared.h"

#define YIELD_MICROSECONDS 20

static shared_t shared;
static GMutex mutex;
static GCond changed;
static atomic_int waiting_hooks;

shared_t *shared_lock_for_hook(void)
{
    waiting_hooks++;
    g_mutex_lock(&mutex);
    waiting_hooks--;
    return &shared;
}

/* A mutex is not fair, and the keeper takes it for each job of a history. */
shared_t *shared_lock_for_keeper(void)
{
    while (waiting_hooks > 0)
        g_usleep(YIELD_MICROSECONDS);
    g_mutex_lock(&mutex);
    return &shared;
}

void shared_unlock(void)
{
    g_mutex_unlock(&mutex);
}

bool shared_wait_until(gint64 deadline)
{
    return g_cond_wait_until(&changed, &mutex, deadline);
}

void shared_signal(void)
{
    g_cond_broadcast(&changed);
}
