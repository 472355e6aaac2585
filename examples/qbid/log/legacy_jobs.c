#include "log/log.h"

#include <math.h>

void log_copy_jobs(log_t *log)
{
    const qbid_workload_t *w = log->workload;
    log->count = log->info.jobs;
    log->user_count = log->info.user_numbers;
    log->cpus = log->info.cpus;
    log->zone = log->time_zone->rules;
    log->jobs = g_new(log_job_t, log->count);
#define NUMBER(name) qbid_workload_number(w, i, QBID_COLUMN_##name)
#define TEXT(name) qbid_workload_text(w, i, QBID_COLUMN_##name)
    for (size_t i = 0; i < log->count; i++)
        log->jobs[i] = (log_job_t){TEXT(ID),
                                   NUMBER(SUBMIT),
                                   NUMBER(START),
                                   NUMBER(END),
                                   NUMBER(RUN_TIME),
                                   NUMBER(CPU_TIME),
                                   NUMBER(REQUESTED),
                                   NUMBER(REQUESTED_CPU_TIME),
                                   (float)NUMBER(REQUESTED_CPUS),
                                   (float)NUMBER(GIVEN_CPUS),
                                   (float)NUMBER(NODES),
                                   (float)NUMBER(GPUS),
                                   NUMBER(MEMORY),
                                   NUMBER(USED_MEMORY),
                                   (uint32_t)NUMBER(USER_NUMBER),
                                   TEXT(GROUP),
                                   TEXT(PROJECT),
                                   TEXT(QUEUE),
                                   TEXT(NAME),
                                   TEXT(EXECUTABLE),
                                   TEXT(QOS),
                                   (uint32_t)NUMBER(TASKS),
                                   (qbid_ending_t)NUMBER(ENDING)};
}

int32_t log_zone_offset(double time, void *log)
{
    GTimeZone *zone = ((const log_t *)log)->zone;
    int interval =
        g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, (gint64)time);
    return g_time_zone_get_offset(zone, interval);
}

const char *log_text(const log_t *log, log_text_t text)
{
    (void)log;
    return text;
}

const char *log_user(const log_t *log, uint32_t user)
{
    return qbid_workload_user(log->workload, user);
}

static float logged_cpus(const log_job_t *job)
{
    return isnan(job->requested_cpus) ? job->given_cpus : job->requested_cpus;
}

double log_job_cpus(const log_job_t *job)
{
    return isnan(logged_cpus(job)) ? 1 : logged_cpus(job);
}

double log_job_start(const log_job_t *job)
{
    return isnan(job->start) ? job->submit : job->start;
}

double log_job_end(const log_job_t *job)
{
    return isnan(job->end) ? log_job_start(job) + job->run_time : job->end;
}

qbid_status_t log_fill_job(const log_t *log, const log_job_t *job,
                           qbid_job_t *out, qbid_error_t *err)
{
    const struct {
        qbid_job_number_t field;
        double value;
    } numbers[] = {
        {QBID_JOB_WALL_TIME, job->requested},
        {QBID_JOB_CPU_TIME, job->requested_cpu_time},
        {QBID_JOB_CPUS, logged_cpus(job)},
        {QBID_JOB_NODES, job->nodes},
        {QBID_JOB_GPUS, job->gpus},
        {QBID_JOB_MEMORY, job->memory},
    };
    const struct {
        qbid_job_text_t field;
        const char *value;
    } texts[] = {
        {QBID_JOB_ID, job->id},
        {QBID_JOB_USER, log_user(log, job->user)},
        {QBID_JOB_GROUP, log_text(log, job->group)},
        {QBID_JOB_PROJECT, log_text(log, job->project)},
        {QBID_JOB_QUEUE, log_text(log, job->queue)},
        {QBID_JOB_NAME, log_text(log, job->name)},
        {QBID_JOB_EXECUTABLE, log_text(log, job->executable)},
        {QBID_JOB_QOS, log_text(log, job->qos)},
    };
    qbid_job_reset(out);
    qbid_status_t status = QBID_OK;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers) && status == QBID_OK; i++)
        if (isinf(numbers[i].value))
            status = qbid_job_set_unlimited(out, numbers[i].field, err);
        else if (!isnan(numbers[i].value))
            status = qbid_job_set_number(out, numbers[i].field,
                                         numbers[i].value, err);
    for (size_t i = 0; i < G_N_ELEMENTS(texts) && status == QBID_OK; i++)
        if (*texts[i].value)
            status =
                qbid_job_set_text(out, texts[i].field, texts[i].value, err);
    return status;
}

static double note(uint32_t *present, uint32_t bit, double value)
{
    *present |= isnan(value) ? 0 : bit;
    return isnan(value) ? 0 : value;
}

qbid_outcome_t log_outcome(const log_job_t *job)
{
    qbid_outcome_t outcome = {.size = sizeof outcome, .ending = job->ending};
    uint32_t *bits = &outcome.present;
    double start = isnan(job->run_time) ? job->start : log_job_start(job);
    outcome.submit = note(bits, QBID_OUTCOME_SUBMIT, job->submit);
    outcome.start = note(bits, QBID_OUTCOME_START, start);
    outcome.end = note(bits, QBID_OUTCOME_END, log_job_end(job));
    outcome.run_time = note(bits, QBID_OUTCOME_RUN_TIME, job->run_time);
    outcome.cpu_time = note(bits, QBID_OUTCOME_CPU_TIME, job->cpu_time);
    outcome.cpus = note(bits, QBID_OUTCOME_CPUS, job->given_cpus);
    outcome.memory = note(bits, QBID_OUTCOME_MEMORY, job->used_memory);
    return outcome;
}
