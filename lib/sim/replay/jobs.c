#include "sim/replay/jobs.h"

#include "core/collections/array.h"
#include "core/text/text.h"

#include <qbid/queue.h>

static qbid_status_t describe(qbid_replay_t *replay, size_t key,
                              qbid_error_t *err)
{
    QB_TRY(qb_site_describe(replay->site, &replay->site->jobs[key], replay->job,
                            err));
    double deadline =
        replay->users
            ? qb_replay_deadline(replay->users, key, replay->runs[key].eligible)
            : NAN;
    if (isnan(deadline))
        return QBID_OK;
    return qbid_job_set_number(replay->job, QBID_JOB_DEADLINE, deadline, err);
}

/* With no identifier, records that share one are not taken for repeats. */
static qbid_status_t forecast(qbid_replay_t *replay, size_t key, double now,
                              qbid_error_t *err)
{
    const qb_replay_job_t *job = &replay->site->jobs[key];
    if (replay->clairvoyant || !replay->profiler)
        return qbid_forecast_set_wall_time(replay->forecast,
                                           replay->clairvoyant ? job->run_time
                                                               : job->request,
                                           job->request, err);
    if (replay->runs[key].ticket)
        return QBID_OK;
    QB_TRY(qbid_job_set_text(replay->job, QBID_JOB_ID, NULL, err));
    QB_TRY(qbid_profiler_submit(replay->profiler, replay->job, now,
                                replay->forecast, &replay->runs[key].ticket,
                                err));
    return qbid_job_set_text(replay->job, QBID_JOB_ID, job->record->id, err);
}

static qbid_status_t refuse(qbid_replay_t *replay, size_t key, const char *why,
                            qbid_error_t *err)
{
    if (replay->info.refused++ == 0)
        qb_format(replay->info.first_refusal, sizeof replay->info.first_refusal,
                  "job %s: %s", replay->site->jobs[key].record->id, why);
    if (!replay->runs[key].ticket)
        return QBID_OK;
    return qbid_profiler_cancel(replay->profiler, replay->runs[key].ticket,
                                err);
}

qbid_status_t qb_replay_submit(qbid_replay_t *replay, size_t key, double now,
                               qbid_error_t *err)
{
    if (replay->refresh && !qb_table_reserve(&replay->waiting, 1))
        return qb_fail_memory(err);
    QB_TRY(describe(replay, key, err));
    QB_TRY(forecast(replay, key, now, err));
    if (replay->hooks.submitted)
        replay->hooks.submitted(key, replay->job, now, replay->forecast,
                                replay->hooks.data);
    qb_replay_job_t job = replay->site->jobs[key];
    job.cpus = qb_replay_cpus(replay, key);
    QB_TRY(qb_site_adapt(replay->site, &job, replay->job, NULL, err));
    bool forecasts =
        replay->profiler || replay->clairvoyant || replay->hooks.submitted;
    qbid_error_t why;
    qbid_status_t status =
        qbid_planner_submit(replay->planner, key, replay->job,
                            forecasts ? replay->forecast : NULL, now, &why);
    if (status != QBID_OK && status != QBID_ERR_REFUSED)
        return qb_fail(err, status, "%s", why.message);
    replay->info.submitted++;
    if (status == QBID_ERR_REFUSED)
        return refuse(replay, key, why.message, err);
    if (replay->refresh)
        *(size_t *)qb_table_add(&replay->waiting, replay->runs[key].ticket) =
            key;
    return QBID_OK;
}

/* In a long queue, the profiler may have let a ticket expire. */
static qbid_status_t unless_expired(qbid_status_t status)
{
    return status == QBID_ERR_NOT_FOUND ? QBID_OK : status;
}

/* The profiler says which are due, and bounds their number. */
qbid_status_t qb_replay_refresh_waiting(qbid_replay_t *replay, double now,
                                        qbid_error_t *err)
{
    while (replay->refresh) {
        qbid_ticket_t ticket = 0;
        qbid_status_t status = qbid_profiler_refresh_next(
            replay->profiler, now, replay->forecast, &ticket, err);
        if (status != QBID_OK)
            return status == QBID_DONE ? QBID_OK : status;
        const size_t *key = qb_table_find(&replay->waiting, ticket);
        replay->info.refreshed += key != NULL;
        if (key)
            QB_TRY(qbid_planner_set_forecast(replay->planner, *key,
                                             replay->forecast, err));
    }
    return QBID_OK;
}

static qbid_status_t start_profile(qbid_replay_t *replay, size_t key,
                                   double now, qbid_error_t *err)
{
    const qb_replay_run_t *run = &replay->runs[key];
    void *waiting = qb_table_find(&replay->waiting, run->ticket);
    if (waiting)
        qb_table_remove(&replay->waiting, waiting);
    if (replay->refresh && now > run->eligible) {
        QB_TRY(qbid_profiler_refresh(replay->profiler, run->ticket, now,
                                     replay->forecast, err));
        QB_TRY(qbid_planner_set_forecast(replay->planner, key, replay->forecast,
                                         err));
        replay->info.refreshed++;
    }
    return qbid_profiler_start(replay->profiler, run->ticket, 0, now, err);
}

qbid_status_t qb_replay_start(qbid_replay_t *replay, size_t key, double now,
                              qbid_error_t *err)
{
    qb_replay_run_t *run = &replay->runs[key];
    size_t count = 0;
    const uint32_t *nodes =
        replay->keep_nodes && replay->site->has_nodes
            ? qbid_planner_nodes(replay->planner, key, &count)
            : NULL;
    if (!qb_reserve(replay->nodes, replay->node_capacity,
                    replay->node_count + count))
        return qb_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        replay->nodes[replay->node_count + i] = nodes[i];
    QB_TRY(qbid_planner_start(replay->planner, key, now, err));
    *run = (qb_replay_run_t){run->eligible, now, run->ticket,
                             replay->node_count, (uint32_t)count};
    replay->node_count += count;
    replay->info.started++;
    qb_replay_schedule(replay, now + replay->site->jobs[key].run_time,
                       QB_REPLAY_JOB_ENDS, key);
    return run->ticket ? unless_expired(start_profile(replay, key, now, err))
                       : QBID_OK;
}

qbid_status_t qb_replay_finish(qbid_replay_t *replay, size_t key, double now,
                               qbid_error_t *err)
{
    const qb_replay_job_t *job = &replay->site->jobs[key];
    const qb_replay_run_t *run = &replay->runs[key];
    qbid_outcome_t outcome = QBID_OUTCOME(job->record->ending, run->start, now);
    outcome.present |= QBID_OUTCOME_SUBMIT;
    outcome.submit = run->eligible;
    if (job->run_time < job->record->run_time)
        outcome.ending = QBID_TIMED_OUT;
    double said =
        replay->users && replay->takes_reports
            ? qb_replay_report(replay->users, key, run->eligible, run->start)
            : NAN;
    if (!isnan(said)) {
        QB_TRY(describe(replay, key, err));
        QB_TRY(qbid_planner_report(replay->planner, replay->job, &outcome, said,
                                   err));
    }
    if (run->ticket)
        QB_TRY(unless_expired(qbid_profiler_finish(
            replay->profiler, run->ticket, &outcome, err)));
    /* A run that was cut off keeps its ticket, but its next run has its own. */
    if (run->ticket && outcome.ending == QBID_INTERRUPTED)
        QB_TRY(unless_expired(
            qbid_profiler_cancel(replay->profiler, run->ticket, err)));
    bool completed =
        outcome.ending == QBID_COMPLETED || outcome.ending == QBID_ENDED;
    QB_TRY((completed ? qbid_planner_finish
                      : qbid_planner_fail)(replay->planner, key, now, err));
    if (replay->hooks.ended)
        replay->hooks.ended(key, &outcome, replay->hooks.data);
    return QBID_OK;
}
