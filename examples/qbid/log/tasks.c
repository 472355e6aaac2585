#include "log/tasks.h"

#include <inttypes.h>

uint32_t *number_tasks(const log_t *log)
{
    uint32_t *tasks = g_new(uint32_t, log->count);
    qbid_outcome_t outcome = {.size = sizeof outcome};
    for (size_t i = 0; i < log->count; i++) {
        qbid_workload_job(log->workload, i, NULL, &outcome, NULL);
        tasks[i] = outcome.task;
    }
    return tasks;
}

qbid_status_t submit_task(qbid_profiler_t *profiler, qbid_job_t *job,
                          uint32_t task, double now, qbid_forecast_t *forecast,
                          qbid_ticket_t *ticket, qbid_error_t *err)
{
    if (task == 0)
        return qbid_profiler_submit(profiler, job, now, forecast, ticket, err);
    char *id = g_strdup(qbid_job_text(job, QBID_JOB_ID));
    char *numbered = g_strdup_printf("%.64s#%" PRIu32, id, task);
    qbid_status_t status = qbid_job_set_text(job, QBID_JOB_ID, numbered, err);
    if (status == QBID_OK)
        status =
            qbid_profiler_submit(profiler, job, now, forecast, ticket, err);
    if (status == QBID_OK)
        status = qbid_job_set_text(job, QBID_JOB_ID, *id ? id : NULL, err);
    g_free(numbered);
    g_free(id);
    return status;
}
