/* A causal replay of a workload through a profiler, and its scores. */
#include "core/error.h"
#include "core/numeric.h"
#include "core/record.h"
#include "profile/handle.h"
#include "workload/workload.h"

#include <qbid/scoring.h>

#include <stdlib.h>

#define QB_SCORING_INFO_SIZE_1_1 QB_SIZE_THROUGH(qbid_scoring_info_t, within)
#define QB_SCORE_SIZE_1_1 QB_SIZE_THROUGH(qbid_score_t, cpu_accuracy)
#define COLUMNS (QBID_SCORING_CPU_TIME + 1)

struct qbid_scoring {
    bool requested_only, calibrate;
    const qbid_workload_t *workload;
    qbid_profiler_t *profiler;
    qbid_job_t *job;
    size_t next;
    qbid_scoring_info_t info;
    double *columns[COLUMNS];
};

static const qb_option_t schema[] = {
    {"requested-only", QB_OPTION_SWITCH,
     offsetof(qbid_scoring_t, requested_only),
     .help = "Leave out the jobs that have no request."},
    {"calibrate", QB_OPTION_SWITCH, offsetof(qbid_scoring_t, calibrate),
     .help = "Count the jobs within each quantile."},
    {0}};

static qbid_status_t prepare(qbid_scoring_t *scoring,
                             const qbid_options_t *options, qbid_error_t *err)
{
    QB_TRY(
        qb_options_apply(options, &(qb_settings_t){schema, scoring}, 1, err));
    for (size_t column = 0; column < COLUMNS; column++) {
        double *values = malloc(scoring->workload->count * sizeof *values);
        if (!values)
            return qb_fail_memory(err);
        for (size_t i = 0; i < scoring->workload->count; i++)
            values[i] = NAN;
        scoring->columns[column] = values;
    }
    return qbid_job_new(&scoring->job, err);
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
    qbid_status_t status = prepare(scoring, options, err);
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
    for (size_t column = 0; column < COLUMNS; column++)
        free(scoring->columns[column]);
    qbid_job_free(scoring->job);
    free(scoring);
}

static void keep(qbid_scoring_t *scoring, const qb_workload_job_t *record,
                 const qbid_forecast_t *forecast)
{
    double request = isfinite(record->requested) ? record->requested : NAN;
    double actual = request < record->run_time ? request : record->run_time;
    const double row[COLUMNS] = {request, actual, forecast->wall_time,
                                 forecast->bound, forecast->cpu_time};
    for (size_t column = 0; column < COLUMNS; column++)
        scoring->columns[column][scoring->next] = row[column];
    scoring->info.scored++;
    for (int i = 0; scoring->calibrate && i < QBID_SCORING_LEVELS; i++)
        scoring->info.within[i] +=
            actual <= qbid_forecast_quantile(
                          forecast, (i + 1.0) / (QBID_SCORING_LEVELS + 1));
}

static qbid_status_t replay_next(qbid_scoring_t *scoring, qbid_error_t *err)
{
    const qb_workload_job_t *record = &scoring->workload->jobs[scoring->next];
    qbid_scoring_info_t *info = &scoring->info;
    if (scoring->requested_only && !isfinite(record->requested)) {
        info->no_request++;
        return QBID_OK;
    }
    QB_TRY(qb_workload_fill(scoring->workload, record, scoring->job, err));
    /* With no identifier, a job would be learned again from the same log. */
    if (!*record->id)
        QB_TRY(qbid_job_set_text(scoring->job, QBID_JOB_ID, "-", err));
    qbid_outcome_t outcome = qb_workload_outcome(record);
    qbid_forecast_t forecast;
    uint64_t forgotten = scoring->profiler->stats.forgotten;
    qbid_status_t status = qbid_profiler_replay(scoring->profiler, scoring->job,
                                                &outcome, &forecast, err);
    info->forgotten += scoring->profiler->stats.forgotten - forgotten;
    if (status == QBID_DONE)
        info->resumed++;
    else if (status == QBID_ERR_REFUSED)
        info->repeated++;
    else if (status == QBID_ERR_LIMIT)
        info->too_old++;
    else if (status != QBID_OK)
        return status;
    else if (record->ending == QBID_UNFINISHED)
        info->unfinished++;
    else if (record->run_time > 0)
        keep(scoring, record, &forecast);
    else
        info->never_ran++;
    return QBID_OK;
}

qbid_status_t qbid_scoring_step(qbid_scoring_t *scoring, size_t jobs,
                                qbid_error_t *err)
{
    if (!scoring)
        return qb_fail_null(err);
    for (; scoring->next < scoring->workload->count; scoring->next++) {
        if (!jobs--)
            return QBID_OK;
        QB_TRY(replay_next(scoring, err));
    }
    return QBID_DONE;
}

const double *qbid_scoring_column(const qbid_scoring_t *scoring,
                                  qbid_scoring_column_t column)
{
    return scoring && (unsigned)column < COLUMNS ? scoring->columns[column]
                                                 : NULL;
}

typedef struct {
    double sum, weight;
} qb_scoring_mean_t;

static void add(qb_scoring_mean_t *mean, double value)
{
    mean->sum += value;
    mean->weight++;
}

static double mean(qb_scoring_mean_t mean)
{
    return mean.weight > 0 ? mean.sum / mean.weight : NAN;
}

qbid_status_t qbid_scoring_score(const qbid_scoring_t *scoring,
                                 const uint32_t *jobs, size_t count,
                                 qbid_score_t *score, qbid_error_t *err)
{
    if (!scoring)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(score, QB_SCORE_SIZE_1_1, "score", err));
    double *const *columns = scoring->columns;
    qb_scoring_mean_t accuracy = {0}, error = {0}, coverage = {0};
    qb_scoring_mean_t tightness = {0}, requests = {0}, cpu = {0};
    for (size_t n = 0; n < (jobs ? count : scoring->workload->count); n++) {
        size_t i = jobs ? jobs[n] : n;
        if (i >= scoring->workload->count)
            return qb_fail(err, QBID_ERR_INVALID,
                           "the workload has no job at index %zu", i);
        double actual = columns[QBID_SCORING_ACTUAL][i];
        double request = columns[QBID_SCORING_REQUESTED][i];
        double cpu_time = scoring->workload->jobs[i].cpu_time;
        if (isnan(actual))
            continue;
        add(&accuracy,
            qb_profile_accuracy(columns[QBID_SCORING_PREDICTED][i], actual));
        add(&error, fabs(columns[QBID_SCORING_PREDICTED][i] - actual));
        add(&coverage, actual <= columns[QBID_SCORING_BOUND][i]);
        if (request > 0) {
            add(&tightness, columns[QBID_SCORING_BOUND][i] / request);
            add(&requests, qb_profile_accuracy(request, actual));
        }
        if (cpu_time > 0)
            add(&cpu, qb_profile_accuracy(columns[QBID_SCORING_CPU_TIME][i],
                                          cpu_time));
    }
    const qbid_score_t ours = {.jobs = (uint32_t)accuracy.weight,
                               .accuracy = mean(accuracy),
                               .mean_error = mean(error),
                               .coverage = mean(coverage),
                               .tightness = mean(tightness),
                               .request_accuracy = mean(requests),
                               .cpu_accuracy = mean(cpu)};
    qb_record_write(score, &ours, sizeof ours);
    return QBID_OK;
}

qbid_status_t qbid_scoring_info(const qbid_scoring_t *scoring,
                                qbid_scoring_info_t *info, qbid_error_t *err)
{
    if (!scoring)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(info, QB_SCORING_INFO_SIZE_1_1, "info", err));
    qb_record_write(info, &scoring->info, sizeof scoring->info);
    return QBID_OK;
}
