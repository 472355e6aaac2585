#include "trace/entry.h"

void qb_entry_clear(qb_entry_t *entry)
{
    static const qb_entry_t unknown = {
        .wall_limit = NAN,
        .cpu_limit = NAN,
        .cpus = NAN,
        .nodes = NAN,
        .gpus = NAN,
        .memory = NAN,
        .tasks = NAN,
        .submit = NAN,
        .start = NAN,
        .end = NAN,
        .run_time = NAN,
        .cpu_time = NAN,
        .given_cpus = NAN,
        .used_memory = NAN,
        .ending = QBID_ENDED,
    };
    *entry = unknown;
}

/* Logs write 0 where nothing was asked for. */
static void set_request(qbid_job_t *job, qbid_job_number_t field, double value,
                        double unlimited_from)
{
    if (value >= unlimited_from)
        (void)qbid_job_set_unlimited(job, field, NULL);
    else if (value > 0)
        (void)qbid_job_set_number(job, field, value, NULL);
}

qbid_status_t qb_entry_to_job(const qb_entry_t *entry, qbid_job_t *job,
                              qbid_error_t *err)
{
    qbid_job_reset(job);
    set_request(job, QBID_JOB_WALL_TIME, entry->wall_limit,
                QB_MAX_LOGGED_DURATION);
    set_request(job, QBID_JOB_CPU_TIME, entry->cpu_limit, QB_MAX_MAGNITUDE);
    set_request(job, QBID_JOB_CPUS, entry->cpus, INFINITY);
    set_request(job, QBID_JOB_NODES, entry->nodes, INFINITY);
    set_request(job, QBID_JOB_GPUS, entry->gpus, INFINITY);
    set_request(job, QBID_JOB_MEMORY, entry->memory, INFINITY);
    set_request(job, QBID_JOB_TASKS, entry->tasks, INFINITY);
    for (size_t i = 0; i < QB_JOB_TEXTS; i++)
        if (entry->texts[i].length)
            QB_TRY(qb_job_set_bytes(job, (qbid_job_text_t)i,
                                    entry->texts[i].text,
                                    entry->texts[i].length, err));
    return QBID_OK;
}

static double note(uint32_t *present, uint32_t bit, double value)
{
    if (isnan(value))
        return 0;
    *present |= bit;
    return value;
}

qbid_outcome_t qb_entry_to_outcome(const qb_entry_t *entry)
{
    qbid_outcome_t outcome = {.size = sizeof outcome,
                              .ending = (int32_t)entry->ending};
    uint32_t *present = &outcome.present;
    outcome.submit = note(present, QBID_OUTCOME_SUBMIT, entry->submit);
    outcome.start = note(present, QBID_OUTCOME_START, entry->start);
    outcome.end = note(present, QBID_OUTCOME_END, entry->end);
    outcome.run_time = note(present, QBID_OUTCOME_RUN_TIME, entry->run_time);
    outcome.cpu_time = note(present, QBID_OUTCOME_CPU_TIME, entry->cpu_time);
    if (entry->given_cpus > 0)
        outcome.cpus = note(present, QBID_OUTCOME_CPUS, entry->given_cpus);
    if (entry->used_memory > 0)
        outcome.memory = note(present, QBID_OUTCOME_MEMORY, entry->used_memory);
    return outcome;
}
