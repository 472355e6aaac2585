#include "profile/run.h"

#include "common/errors.h"
#include "common/progress.h"
#include "common/results.h"
#include "log/tasks.h"

#include <math.h>

double calibration_level(size_t index)
{
    return (double)(index + 1) / (CALIBRATION_LEVELS + 1);
}

double request_of(const log_job_t *job)
{
    return isfinite(job->requested) ? job->requested : NAN;
}

double actual_of(const log_job_t *job)
{
    return job->requested < job->run_time ? job->requested : job->run_time;
}

double accuracy_of(double estimate, double actual)
{
    return MIN(estimate, actual) / MAX(estimate, actual);
}

static void keep(run_t *run, const log_job_t *job,
                 const qbid_forecast_t *forecast)
{
    run->predictions[run->count++] = (prediction_t){
        job, qbid_forecast_wall_time(forecast),
        qbid_forecast_cpu_time(forecast), qbid_forecast_bound(forecast)};
    for (size_t i = 0; run->calibrate && i < CALIBRATION_LEVELS; i++)
        run->within_level[i] +=
            actual_of(job) <=
            qbid_forecast_quantile(forecast, calibration_level(i));
}

static void replay_job(run_t *run, qbid_profiler_t *profiler,
                       const log_job_t *record, uint32_t task, qbid_job_t *job,
                       qbid_forecast_t *forecast)
{
    qbid_error_t err;
    check_input(log_fill_job(run->log, record, job, &err), &err);
    if (!*record->id)
        check_input(qbid_job_set_text(job, QBID_JOB_ID, NO_ID, &err), &err);
    qbid_outcome_t outcome = log_outcome(record);
    outcome.task = task;
    qbid_status_t status =
        qbid_profiler_replay(profiler, job, &outcome, forecast, &err);
    if (status == QBID_DONE)
        run->resumed++;
    else if (status == QBID_ERR_REFUSED)
        run->repeated++;
    else if (status == QBID_ERR_LIMIT)
        run->too_old++;
    else if (status != QBID_OK)
        die_input("%s: job %s: %s", run->log->title, record->id, err.message);
    else if (record->ending == QBID_UNFINISHED)
        run->unfinished++;
    else if (record->run_time > 0)
        keep(run, record, forecast);
    else
        run->never_ran++;
}

static uint64_t count_forgotten(const qbid_profiler_t *profiler)
{
    qbid_profiler_info_t info = {.size = sizeof info};
    qbid_error_t err;
    check_input(qbid_profiler_info(profiler, &info, &err), &err);
    return info.forgotten;
}

void run_replay(run_t *run, qbid_profiler_t *profiler)
{
    const log_t *log = run->log;
    qbid_error_t err;
    qbid_job_t *job = NULL;
    qbid_forecast_t *forecast = NULL;
    check_input(qbid_job_new(&job, &err), &err);
    check_input(qbid_forecast_new(&forecast, &err), &err);
    qbid_profiler_set_time_zone(profiler, log_zone_offset, run->log);
    uint64_t forgotten_before = count_forgotten(profiler);
    uint32_t *tasks = number_tasks(log);
    run->predictions = g_new(prediction_t, log->count);
    for (size_t i = 0; i < log->count; i++) {
        if (run->label)
            progress_show(run->label, (double)i, (double)log->count);
        if (run->requested_only && isnan(request_of(&log->jobs[i])))
            run->unrequested++;
        else
            replay_job(run, profiler, &log->jobs[i], tasks[i], job, forecast);
    }
    run->forgotten = count_forgotten(profiler) - forgotten_before;
    g_free(tasks);
    qbid_forecast_free(forecast);
    qbid_job_free(job);
}

void run_clear(run_t *run)
{
    g_clear_pointer(&run->predictions, g_free);
    run->count = 0;
}

void run_narrow(run_t *run, const run_t *other)
{
    size_t kept = 0, theirs = 0;
    for (size_t ours = 0; ours < run->count; ours++) {
        const log_job_t *job = run->predictions[ours].job;
        while (theirs < other->count && other->predictions[theirs].job < job)
            theirs++;
        if (theirs < other->count && other->predictions[theirs].job == job)
            run->predictions[kept++] = run->predictions[ours];
    }
    run->count = kept;
}

typedef struct mean {
    double sum, count;
} mean_t;

static void add(mean_t *mean, double value)
{
    mean->sum += value;
    mean->count++;
}

static void set_mean(json_t *object, const char *key, mean_t mean)
{
    set_figure(object, key, mean.count > 0 ? mean.sum / mean.count : NAN);
}

json_t *run_score(const run_t *run, job_group_t group)
{
    mean_t accuracy = {0}, error = {0}, coverage = {0};
    mean_t tightness = {0}, cpu_accuracy = {0};
    for (size_t i = 0; i < run->count; i++) {
        const prediction_t *prediction = &run->predictions[i];
        const log_job_t *job = prediction->job;
        bool requested = !isnan(request_of(job));
        if (group == (requested ? WITHOUT_REQUEST : WITH_REQUEST))
            continue;
        double actual = actual_of(job);
        add(&accuracy, accuracy_of(prediction->wall_time, actual));
        add(&error, fabs(prediction->wall_time - actual));
        add(&coverage, actual <= prediction->bound);
        if (requested)
            add(&tightness, prediction->bound / job->requested);
        if (job->cpu_time > 0)
            add(&cpu_accuracy,
                accuracy_of(prediction->cpu_time, job->cpu_time));
    }
    json_t *score = json_object();
    set_figure(score, "jobs", accuracy.count);
    set_mean(score, "accuracy", accuracy);
    set_mean(score, "mae", error);
    set_mean(score, "coverage", coverage);
    set_mean(score, "tightness", tightness);
    set_mean(score, "cpu_accuracy", cpu_accuracy);
    return score;
}
