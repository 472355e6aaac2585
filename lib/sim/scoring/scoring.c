/* A causal replay of a workload through a profiler. */
#include "core/error.h"
#include "profile/jobs/lifecycle.h"
#include "profile/records.h"
#include "sim/scoring/waits.h"

#include <float.h>
#include <stdlib.h>

#define SETTING(field) offsetof(qbid_scoring_t, field)

static const qb_option_t schema[] = {
    {"target", QB_OPTION_CHOICE, SETTING(target), .help = "What is forecast.",
     .choices = (const char *const[]){"runtime", "memory", NULL}},
    {"at", QB_OPTION_CHOICE, SETTING(at_start),
     .help = "When each job is forecast.",
     .choices = (const char *const[]){"submit", "start", NULL}},
    {"requested-only", QB_OPTION_SWITCH, SETTING(requested_only),
     .help = "Leave out the jobs that have no request."},
    {"calibrate", QB_OPTION_SWITCH, SETTING(calibrate),
     .help = "Count the jobs within each quantile."},
    {0}};

static qbid_status_t allocate(qbid_scoring_t *scoring, size_t columns,
                              qbid_error_t *err)
{
    for (size_t column = 0; column < columns; column++) {
        double *values = malloc(scoring->workload->count * sizeof *values);
        if (!values)
            return qb_fail_memory(err);
        for (size_t i = 0; i < scoring->workload->count; i++)
            values[i] = NAN;
        scoring->columns[column] = values;
    }
    return qbid_job_new(&scoring->job, err);
}

static qbid_status_t prepare(qbid_scoring_t *scoring,
                             const qbid_options_t *options, qbid_error_t *err)
{
    QB_TRY(
        qb_options_apply(options, &(qb_settings_t){schema, scoring}, 1, err));
    if ((size_t)scoring->target >= scoring->profiler->targets)
        return qb_fail(err, QBID_ERR_INVALID,
                       "this profiler was made with learn-memory=false");
    return allocate(scoring, QBID_SCORING_CPU_TIME + 1, err);
}

qbid_status_t qbid_scoring_new(const qbid_workload_t *workload,
                               qbid_profiler_t *profiler,
                               const qbid_options_t *options,
                               qbid_scoring_t **out, qbid_error_t *err)
{
    if (!workload || !profiler || !out)
        return qb_fail_null(err);
    qbid_scoring_t *scoring = calloc(1, sizeof *scoring);
    if (!scoring)
        return qb_fail_memory(err);
    *scoring = (qbid_scoring_t){.workload = workload, .profiler = profiler};
    qb_table_init(&scoring->waiting, sizeof(size_t));
    qbid_status_t status = prepare(scoring, options, err);
    if (status != QBID_OK) {
        qbid_scoring_free(scoring);
        return status;
    }
    profiler->replayed = -DBL_MAX;
    *out = scoring;
    return QBID_OK;
}

static qbid_status_t prepare_waits(qbid_scoring_t *scoring, qbid_waits_t *waits,
                                   const qbid_options_t *options,
                                   qbid_error_t *err)
{
    /* A wait has no other target or moment. */
    QB_TRY(qb_options_apply(options, &(qb_settings_t){schema + 2, scoring}, 1,
                            err));
    QB_TRY(allocate(scoring, QB_SCORING_COLUMNS, err));
    return qb_scoring_waits_prepare(scoring, waits, err);
}

qbid_status_t qbid_scoring_new_waits(const qbid_workload_t *workload,
                                     qbid_waits_t *waits,
                                     const qbid_options_t *options,
                                     qbid_scoring_t **out, qbid_error_t *err)
{
    if (!workload || !waits || !out)
        return qb_fail_null(err);
    qbid_scoring_t *scoring = calloc(1, sizeof *scoring);
    if (!scoring)
        return qb_fail_memory(err);
    scoring->workload = workload;
    qbid_status_t status = prepare_waits(scoring, waits, options, err);
    if (status == QBID_OK)
        *out = scoring;
    else
        qbid_scoring_free(scoring);
    return status;
}

void qbid_scoring_free(qbid_scoring_t *scoring)
{
    if (!scoring)
        return;
    for (size_t column = 0; column < QB_SCORING_COLUMNS; column++)
        free(scoring->columns[column]);
    qb_table_release(&scoring->waiting);
    qb_scoring_waits_free(scoring->waits);
    qbid_job_free(scoring->job);
    free(scoring);
}

static double request_of(const qbid_scoring_t *scoring, size_t index)
{
    const qb_workload_job_t *job = &scoring->workload->jobs[index];
    double request =
        scoring->target == QB_PROFILE_MEMORY ? job->memory : job->requested;
    return request > 0 && isfinite(request) ? request : NAN;
}

/* 0 if it was not measured. */
static double actual_of(const qbid_scoring_t *scoring, size_t index)
{
    qbid_outcome_t outcome =
        qb_workload_outcome(&scoring->workload->jobs[index]);
    qb_profile_report_t report =
        qb_profile_report_make(&outcome, 0, 0, outcome.submit);
    size_t target = (size_t)scoring->target;
    double unit = qb_profile_unit(target);
    return unit * qb_profile_actual(&report, target,
                                    request_of(scoring, index) / unit);
}

static void keep(qbid_scoring_t *scoring, size_t index,
                 const qbid_forecast_t *forecast)
{
    double actual = actual_of(scoring, index);
    const double row[] = {
        request_of(scoring, index), actual, forecast->wall_time,
        forecast->bound,
        scoring->target == QB_PROFILE_RUN_TIME ? forecast->cpu_time : NAN};
    for (size_t column = 0; column < QB_COUNT(row); column++)
        scoring->columns[column][index] = row[column];
    qb_scoring_count(scoring, forecast, actual);
}

static void forecast_at_start(void *data, qb_profile_job_t *job, double now)
{
    qbid_scoring_t *scoring = data;
    size_t *index = qb_table_find(&scoring->waiting, job->ticket);
    if (!index)
        return;
    qbid_forecast_t forecast;
    qb_profile_job_refresh(scoring->profiler, job, (size_t)scoring->target, now,
                           &forecast);
    keep(scoring, *index, &forecast);
    qb_table_remove(&scoring->waiting, index);
}

static void take_new_job(qbid_scoring_t *scoring,
                         const qb_profile_replayed_t *replayed)
{
    const qb_workload_job_t *job = &scoring->workload->jobs[scoring->next];

    if (job->ending == QBID_UNFINISHED)
        scoring->info.unfinished++;
    else if (!(job->run_time > 0))
        scoring->info.never_ran++;
    else if (actual_of(scoring, scoring->next) == 0)
        scoring->info.not_measured++;
    else if (replayed->is_late)
        scoring->info.late++;
    else if (scoring->at_start)
        *(size_t *)qb_table_add(&scoring->waiting, replayed->ticket) =
            scoring->next;
    else
        keep(scoring, scoring->next, &replayed->forecasts[scoring->target]);
}

static qbid_status_t replay_next(qbid_scoring_t *scoring, qbid_error_t *err)
{
    const qb_workload_job_t *record = &scoring->workload->jobs[scoring->next];
    qbid_scoring_info_t *info = &scoring->info;
    if (scoring->requested_only && isnan(request_of(scoring, scoring->next))) {
        info->no_request++;
        return QBID_OK;
    }
    if (!qb_table_reserve(&scoring->waiting, 1))
        return qb_fail_memory(err);
    qb_profile_replayed_t replayed;
    uint64_t forgotten = scoring->profiler->stats->forgotten;
    QB_TRY(qb_workload_fill(scoring->workload, record, scoring->job, err));
    /* With no identifier, a job would be learned again from the same log. */
    if (!*record->id)
        QB_TRY(qbid_job_set_text(scoring->job, QBID_JOB_ID, "-", err));
    qbid_outcome_t outcome = qb_workload_outcome(record);
    qbid_status_t status = qb_profile_replay(scoring->profiler, scoring->job,
                                             &outcome, &replayed, err);
    info->forgotten += scoring->profiler->stats->forgotten - forgotten;
    if (status == QBID_OK)
        take_new_job(scoring, &replayed);
    else if (status == QBID_DONE)
        info->resumed++;
    else if (status == QBID_ERR_REFUSED)
        info->repeated++;
    else if (status == QBID_ERR_LIMIT)
        info->too_old++;
    else
        return status;
    return QBID_OK;
}

/*
 * Jobs that start after the last submit are forecast by a copy, so that the
 * profiler still holds their outcomes back from the next log.
 */
static qbid_status_t forecast_the_rest(qbid_scoring_t *scoring,
                                       qbid_error_t *err)
{
    qbid_profiler_t *profiler = scoring->profiler;
    QB_TRY(qbid_profiler_clone(profiler, &scoring->profiler, err));
    scoring->profiler->observer = profiler->observer;
    qb_profile_deliver(scoring->profiler, INFINITY);
    qbid_profiler_free(scoring->profiler);
    scoring->profiler = profiler;
    qb_table_release(&scoring->waiting);
    return QBID_OK;
}

static qbid_status_t step(qbid_scoring_t *scoring, size_t jobs,
                          qbid_error_t *err)
{
    for (; scoring->next < scoring->workload->count; scoring->next++) {
        if (!jobs--)
            return QBID_OK;
        QB_TRY(replay_next(scoring, err));
    }
    if (scoring->waiting.count)
        QB_TRY(forecast_the_rest(scoring, err));
    return QBID_DONE;
}

qbid_status_t qbid_scoring_step(qbid_scoring_t *scoring, size_t jobs,
                                qbid_error_t *err)
{
    if (!scoring)
        return qb_fail_null(err);
    if (scoring->waits)
        return qb_scoring_waits_step(scoring, jobs, err);
    if (scoring->at_start)
        scoring->profiler->observer =
            (qb_profile_observer_t){scoring, forecast_at_start};
    qbid_status_t status = step(scoring, jobs, err);
    scoring->profiler->observer = (qb_profile_observer_t){0};
    return status;
}
