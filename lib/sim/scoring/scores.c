/* Reading the results of a replay. */
#include "core/error.h"
#include "core/record.h"
#include "sim/scoring/handle.h"

#define QB_SCORING_INFO_SIZE_1_1 QB_SIZE_THROUGH(qbid_scoring_info_t, within)
#define QB_SCORE_SIZE_1_1 QB_SIZE_THROUGH(qbid_score_t, held)

const double *qbid_scoring_column(const qbid_scoring_t *scoring,
                                  qbid_scoring_column_t column)
{
    return scoring && (unsigned)column < QB_SCORING_COLUMNS
               ? scoring->columns[column]
               : NULL;
}

typedef struct {
    double sum, weight;
} qb_scoring_mean_t;

typedef struct {
    qb_scoring_mean_t accuracy, error, coverage, tightness;
    qb_scoring_mean_t requests, cpu, usage_coverage, held;
} qb_scoring_means_t;

static void add(qb_scoring_mean_t *mean, double value, double weight)
{
    mean->sum += value * weight;
    mean->weight += weight;
}

static double mean(qb_scoring_mean_t mean)
{
    return mean.weight > 0 ? mean.sum / mean.weight : NAN;
}

static void add_job(const qbid_scoring_t *scoring, size_t index,
                    const double *estimates, qb_scoring_means_t *means)
{
    const qb_workload_job_t *job = &scoring->workload->jobs[index];
    double request = scoring->columns[QBID_SCORING_REQUESTED][index];
    double actual =
        fmax(scoring->columns[QBID_SCORING_ACTUAL][index], scoring->floor);
    double estimate = fmax(estimates[index], scoring->floor);
    double bound = scoring->columns[QBID_SCORING_BOUND][index];
    double cpu_time = scoring->columns[QBID_SCORING_CPU_TIME][index];
    /* It turns seconds into processor seconds, and bytes into byte seconds. */
    double scale = scoring->target == QB_PROFILE_MEMORY ? job->run_time
                                                        : qb_workload_cpus(job);
    add(&means->accuracy, qb_profile_accuracy(estimate, actual), 1);
    add(&means->error, fabs(estimate - actual), 1);
    add(&means->coverage, actual <= bound, 1);
    add(&means->usage_coverage, actual <= bound, actual * scale);
    if (request > 0) {
        add(&means->tightness, bound / request, 1);
        add(&means->held, bound / request, request * scale);
        add(&means->requests, qb_profile_accuracy(request, actual), 1);
    }
    if (job->cpu_time > 0 && cpu_time >= 0)
        add(&means->cpu, qb_profile_accuracy(cpu_time, job->cpu_time), 1);
}

qbid_status_t qbid_scoring_score(const qbid_scoring_t *scoring,
                                 const uint32_t *jobs, size_t count,
                                 qbid_score_t *score, qbid_error_t *err)
{
    return qbid_scoring_score_column(scoring, QBID_SCORING_PREDICTED, jobs,
                                     count, score, err);
}

qbid_status_t qbid_scoring_score_column(const qbid_scoring_t *scoring,
                                        qbid_scoring_column_t column,
                                        const uint32_t *jobs, size_t count,
                                        qbid_score_t *score, qbid_error_t *err)
{
    if (!scoring)
        return qb_fail_null(err);
    const double *estimates = qbid_scoring_column(scoring, column);
    if (!estimates)
        return qb_fail(err, QBID_ERR_INVALID, "the replay has no column %d",
                       (int)column);
    QB_TRY(qb_record_check(score, QB_SCORE_SIZE_1_1, "score", err));
    qb_scoring_means_t means = {0};
    for (size_t n = 0; n < (jobs ? count : scoring->workload->count); n++) {
        size_t index = jobs ? jobs[n] : n;
        if (index >= scoring->workload->count)
            return qb_fail(err, QBID_ERR_INVALID,
                           "the workload has no job at index %zu", index);
        if (!isnan(estimates[index]))
            add_job(scoring, index, estimates, &means);
    }
    const qbid_score_t ours = {.jobs = (uint32_t)means.accuracy.weight,
                               .accuracy = mean(means.accuracy),
                               .mean_error = mean(means.error),
                               .coverage = mean(means.coverage),
                               .tightness = mean(means.tightness),
                               .request_accuracy = mean(means.requests),
                               .cpu_accuracy = mean(means.cpu),
                               .usage_coverage = mean(means.usage_coverage),
                               .held = mean(means.held)};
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
