#include "trace/entry.h"

#include "trace/reader.h"

/* Submit and start times may come from the clocks of different hosts. */
#define MAX_CLOCK_SKEW 300

/* Past these, a value is a marker such as 2^32 - 2, or damage. */
#define MAX_DURATION 1e9
#define MAX_TIME 1e10
#define MAX_COUNT 1e9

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

static qbid_status_t check_ranges(qbid_trace_t *trace, const qb_entry_t *entry)
{
    const struct {
        const char *name;
        double value, most;
    } ranges[] = {
        {"submit time", entry->submit, MAX_TIME},
        {"start time", entry->start, MAX_TIME},
        {"end time", entry->end, MAX_TIME},
        {"run time", entry->run_time, MAX_DURATION},
        {"requested time", entry->wall_limit, INFINITY},
        {"requested CPU time", entry->cpu_limit, INFINITY},
        {"CPU time", entry->cpu_time, QB_MAX_MAGNITUDE},
        {"processor count", entry->cpus, MAX_COUNT},
        {"processor count", entry->given_cpus, MAX_COUNT},
        {"node count", entry->nodes, MAX_COUNT},
        {"GPU count", entry->gpus, MAX_COUNT},
        {"task count", entry->tasks, MAX_COUNT},
        {"memory", entry->memory, QB_MAX_MAGNITUDE},
        {"memory", entry->used_memory, QB_MAX_MAGNITUDE},
    };
    for (size_t i = 0; i < QB_COUNT(ranges); i++)
        if (ranges[i].value < 0 || ranges[i].value > ranges[i].most)
            return qb_damaged(trace, "the %s, %g, is %s", ranges[i].name,
                              ranges[i].value,
                              ranges[i].value < 0 ? "negative" : "too large");
    return QBID_OK;
}

/* Fixed-width exports pad with NULs. */
static qbid_status_t settle_texts(qbid_trace_t *trace, qb_entry_t *entry)
{
    for (size_t i = 0; i < QB_JOB_TEXTS; i++) {
        qb_span_t *text = &entry->texts[i];
        if (text->length)
            text->length = strnlen(text->text, text->length);
        if (text->length > QBID_MAX_TEXT)
            return qb_damaged(trace, "the %s is longer than %d bytes",
                              qb_job_text_name((qbid_job_text_t)i),
                              QBID_MAX_TEXT);
    }
    return QBID_OK;
}

static qbid_status_t settle_times(qbid_trace_t *trace, qb_entry_t *entry)
{
    if (entry->ending == QBID_UNFINISHED)
        entry->end = entry->run_time = entry->cpu_time = NAN;
    if (entry->end < entry->start)
        return qb_damaged(trace, "it ends %g s before it starts",
                          entry->start - entry->end);
    entry->run_time = qb_known_or(entry->run_time, entry->end - entry->start);
    entry->start = qb_known_or(entry->start, entry->end - entry->run_time);
    entry->end = qb_known_or(entry->end, entry->start + entry->run_time);

    double early = entry->submit - qb_known_or(entry->start, entry->end);
    if (early > MAX_CLOCK_SKEW)
        return qb_damaged(trace, "it %s %g s before it is submitted",
                          isnan(entry->start) ? "ends" : "starts", early);
    if (early > 0)
        entry->submit = qb_known_or(entry->start, entry->end);
    return QBID_OK;
}

/* To microseconds, which removes the noise of sums such as 0.1 + 0.2. */
static void round_times(qb_entry_t *entry)
{
    double *const times[] = {&entry->submit, &entry->start, &entry->end,
                             &entry->run_time, &entry->cpu_time};
    for (size_t i = 0; i < QB_COUNT(times); i++)
        if (*times[i] > 0 && *times[i] != (double)(int64_t)*times[i])
            *times[i] = round(*times[i] * 1e6) / 1e6;
}

qbid_status_t qb_entry_settle(qbid_trace_t *trace, qb_entry_t *entry)
{
    if (isnan(entry->submit))
        return qb_skip(trace, QBID_SKIP_INCOMPLETE, "it has no submit time");
    QB_TRY(settle_times(trace, entry));
    QB_TRY(check_ranges(trace, entry));
    round_times(entry);
    return settle_texts(trace, entry);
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
    set_request(job, QBID_JOB_WALL_TIME, entry->wall_limit, MAX_DURATION);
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
