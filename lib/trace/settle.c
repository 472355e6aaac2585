#include "trace/settle.h"

/* Submit and start times may come from the clocks of different hosts. */
#define MAX_CLOCK_SKEW 300

/* Past these, a value is a marker such as 2^32 - 2, or damage. */
#define MAX_TIME 1e10
#define MAX_COUNT 1e9

static qbid_status_t check_ranges(qbid_trace_t *trace, const qb_entry_t *entry)
{
    const struct {
        const char *name;
        double value, most;
    } ranges[] = {
        {"submit time", entry->submit, MAX_TIME},
        {"start time", entry->start, MAX_TIME},
        {"end time", entry->end, MAX_TIME},
        {"run time", entry->run_time, QB_MAX_LOGGED_DURATION},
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
