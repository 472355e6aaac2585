/*
 * Runs `qbid slurm sync` now and then. That asks Slurm what no hook can tell,
 * in a process of its own, and answers through the inbox.
 */
#ifndef SLURM_SYNCER_H
#define SLURM_SYNCER_H

#include "config.h"

#include <glib.h>
#include <sys/types.h>

typedef struct syncer {
    char **environment; /* Copied once, since other threads may change it. */
    pid_t child;        /* 0 if none is running. */
    int output;         /* Where the child writes its messages. */
    gint64 due;   /* To start the next child, or to give up on this one. */
    int failures; /* In a row. */
} syncer_t;

/* Starts or collects a child if it is time to. It never waits. */
void syncer_poll(syncer_t *syncer, const config_t *config, double synced);

/* Makes the next child start as soon as possible. */
void syncer_hurry(syncer_t *syncer);

#endif
