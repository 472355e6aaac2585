#include "trace/settle.h"

/* Past this, a time is a marker or damage. */
#define MAX_TIME 1e10

static qbid_status_t check_ranges(qbid_trace_t *trace, const qb_entry_t *entry)
{
#define AT(member) offsetof(qb_entry_t, member)
    static const struct {
        const char *name;
        size_t offset;
        double most;
    } ranges[] = {
        {"submit time", AT(submit), MAX_TIME},
        {"start time", AT(start), MAX_TIME},
        {"end time", AT(end), MAX_TIME},
        {"run time", AT(run_time), QB_MAX_LOGGED_DURATION},
        {"requested time", AT(wall_limit), INFINITY},
        {"requested CPU time", AT(cpu_limit), INFINITY},
        {"CPU time", AT(cpu_time), QB_MAX_MAGNITUDE},
        {"processor count", AT(asked.cpus), QB_MAX_LOGGED_COUNT},
        {"processor count", AT(given.cpus), QB_MAX_LOGGED_COUNT},
        {"node count", AT(asked.nodes), QB_MAX_LOGGED_COUNT},
        {"node count", AT(given.nodes), QB_MAX_LOGGED_COUNT},
        {"GPU count", AT(asked.gpus), QB_MAX_LOGGED_COUNT},
        {"GPU count", AT(given.gpus), QB_MAX_LOGGED_COUNT},
        {"task count", AT(tasks), QB_MAX_LOGGED_COUNT},
        {"memory", AT(asked.memory), QB_MAX_MAGNITUDE},
        {"memory", AT(given.memory), QB_MAX_MAGNITUDE},
        {"memory", AT(used_memory), QB_MAX_MAGNITUDE},
    };
#undef AT
#pragma GCC unroll 32
    for (size_t i = 0; i < QB_COUNT(ranges); i++) {
        const double *value =
            (const void *)((const char *)entry + ranges[i].offset);
        if (*value < 0 || *value > ranges[i].most)
            return qb_damaged(trace, "the %s, %g, is %s", ranges[i].name,
                              *value, *value < 0 ? "negative" : "too large");
    }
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
    /* Local times that are read in the wrong zone may be an hour out. */
    if (entry->run_time >
        entry->end - entry->start + QB_SECONDS_PER_HOUR + QB_MAX_CLOCK_SKEW)
        return qb_damaged(
            trace, "its run time is %g s, but it ends %g s after it starts",
            entry->run_time, entry->end - entry->start);
    entry->run_time = qb_known_or(entry->run_time, entry->end - entry->start);
    entry->start = qb_known_or(entry->start, entry->end - entry->run_time);
    entry->end = qb_known_or(entry->end, entry->start + entry->run_time);

    double early = entry->submit - qb_known_or(entry->start, entry->end);
    if (early > QB_MAX_CLOCK_SKEW)
        return qb_damaged(trace, "it %s %g s before it is submitted",
                          isnan(entry->start) ? "ends" : "starts", early);
    if (early > 0)
        entry->submit = qb_known_or(entry->start, entry->end);
    /* Slurm has 2^32 - 1 for a job that was held until it was cancelled. */
    if (entry->eligible > entry->end || entry->eligible >= UINT32_MAX - 1)
        entry->eligible = NAN;
    if (entry->eligible > entry->start)
        entry->eligible = entry->start;
    if (entry->eligible < entry->submit)
        entry->eligible = entry->submit;
    return QBID_OK;
}

/* To microseconds, which removes the noise of sums such as 0.1 + 0.2. */
static void round_times(qb_entry_t *entry)
{
    double *const times[] = {&entry->submit,   &entry->eligible,
                             &entry->start,    &entry->end,
                             &entry->run_time, &entry->cpu_time};
#pragma GCC unroll 8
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
