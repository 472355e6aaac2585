/* The command's thread pool: numbered tasks, run on the processor's cores. */
#ifndef COMMON_TASKS_H
#define COMMON_TASKS_H

#include <stddef.h>

typedef struct tasks {
    size_t count;
    /* Called on any thread. Tasks start in the order of their indices. */
    void (*run)(size_t index, void *data);
    /* Called after each `run`, one at a time and in order. May be NULL. */
    void (*finish)(size_t index, void *data);
    void *data;
    size_t threads;    /* 0 for one on each core. */
    const char *label; /* For the progress bar. */
    size_t work; /* What tasks_advance() will add up to; 0 to count tasks. */
} tasks_t;

/* Returns when all have finished. A task may leave through die_input(). */
void tasks_run(const tasks_t *tasks);

/* Moves the progress bar, from within a task. */
void tasks_advance(size_t work);

#endif
