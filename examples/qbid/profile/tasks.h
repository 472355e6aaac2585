/*
 * Telling apart the records that share an identifier and a submit time, as the
 * tasks of an array do in some tables, and those that have no identifier.
 * Otherwise a profiler would take all but one of them for repeats.
 */
#ifndef PROFILE_TASKS_H
#define PROFILE_TASKS_H

#include "log/log.h"

/* Stands in for a missing identifier. */
#define NO_ID "-"

/*
 * A task number for each job's outcome, which an overlapping log gives again.
 * Release the array with g_free().
 */
uint32_t *number_tasks(const log_t *log);

#endif
