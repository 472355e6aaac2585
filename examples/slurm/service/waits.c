#include "slurm/service/waits.h"

#include <math.h>

/* A deeper queue is taken in over several cycles. */
#define MOST_NEW_JOBS 2000

/* Until so many jobs have started, the plan is the better estimate. */
#define LEAST_STARTS 100

static qbid_wait_hints_t hints_for(const state_t *state, const slurm_job_t *job)
{
    qbid_wait_hints_t hints = QBID_WAIT_HINTS;
    hints.run_time =
        qbid_forecast_wall_time(qbid_tracker_forecast(state->tracker, job->id));
    return hints;
}

/* A job that a limit keeps back is in the queue, unlike one that is held. */
static bool is_queued(const slurm_job_t *job, double now)
{
    return job->priority != 0 && job->eligible <= now && !*job->dependency;
}

static bool enter(snapshot_t *snapshot, const slurm_job_t *job)
{
    if (snapshot->new_waits >= MOST_NEW_JOBS)
        return false;
    qbid_wait_hints_t hints = hints_for(snapshot->state, job);
    bool is_new = qbid_waits_submit(
                      snapshot->state->waits, job->id, snapshot->job, &hints,
                      fmax(job->eligible, job->submit), NULL, NULL) == QBID_OK;
    snapshot->new_waits += is_new;
    return is_new;
}

void waits_follow(snapshot_t *snapshot, const slurm_job_t *job,
                  uint32_t changes)
{
    qbid_waits_t *waits = snapshot->state->waits;
    double now = snapshot->now;
    if (changes & QBID_TRACKED_REPLACED)
        qbid_waits_finish(waits, job->id, now, NULL);
    if (job->phase == JOB_WAITING) {
        if (is_queued(job, now))
            enter(snapshot, job);
        else
            qbid_waits_finish(waits, job->id, now, NULL);
        return;
    }
    /* Slurm gives a start even to a job that was cancelled while it waited. */
    bool has_run = job->phase == JOB_RUNNING || job->run_time > 0;
    if (changes && has_run &&
        qbid_waits_start(waits, job->id, job->start, NULL) ==
            QBID_ERR_NOT_FOUND &&
        enter(snapshot, job))
        qbid_waits_start(waits, job->id, job->start, NULL);
    if (changes & QBID_TRACKED_ENDED)
        qbid_waits_finish(waits, job->id, fmin(job->end, now), NULL);
}

void waits_forecast(model_t *model, const slurm_job_t *job, double *start,
                    double *bound)
{
    const state_t *state = model->snapshot->state;
    double now = model->snapshot->now;
    qbid_start_estimate_t plan = model_estimate(model, job);
    qbid_wait_hints_t hints = hints_for(state, job);
    hints.start = plan.start;
    hints.start_by_requests = plan.start_by_requests;
    hints.alone = plan.alone;
    hints.alone_by_requests = plan.alone_by_requests;
    *start = isfinite(plan.start) ? plan.start : NAN;
    *bound = NAN;

    /* An array's record waits until its last task starts, not its next. */
    qbid_waits_info_t info = {.size = sizeof info};
    qbid_forecast_t *forecast = NULL;
    if (!*job->waiting_tasks && job_is_eligible(job, now) &&
        qbid_waits_info(state->waits, &info, NULL) == QBID_OK &&
        qbid_forecast_new(&forecast, NULL) == QBID_OK &&
        qbid_waits_refresh(state->waits, job->id, &hints, now, forecast,
                           NULL) == QBID_OK) {
        if (info.started >= LEAST_STARTS)
            *start = now + qbid_forecast_estimate(forecast);
        *bound = fmax(now + qbid_forecast_bound(forecast), *start);
    }
    qbid_forecast_free(forecast);
}
