/*
 * Telling apart the records that share an identifier and a submit time, as the
 * tasks of an array do in some tables, and those that have no identifier.
 * Otherwise a profiler would take all but one of them for repeats.
 */
#ifndef LOG_TASKS_H
#define LOG_TASKS_H

#include "log/log.h"

#include <qbid/profiler.h>

/* Stands in for a missing identifier. */
#define NO_ID "-"

/*
 * A task number for each job's outcome, which an overlapping log gives again.
 * Release the array with g_free().
 */
uint32_t *number_tasks(const log_t *log);

/*
 * qbid_profiler_submit() for a simulation, where each record has a ticket of
 * its own and so cannot carry its task number in its outcome. It goes into the
 * identifier that the profiler sees. `job` is left as it was.
 */
qbid_status_t submit_task(qbid_profiler_t *profiler, qbid_job_t *job,
                          uint32_t task, double now, qbid_forecast_t *forecast,
                          qbid_ticket_t *ticket, qbid_error_t *err);

#endif
