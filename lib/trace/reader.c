#include "trace/reader.h"

qbid_status_t qb_next_line(qbid_trace_t *trace, qb_span_t *line)
{
    do {
        qb_cursor_t cursor = {0};
        QB_TRY(qb_source_peek(&trace->source, &cursor, line));
        qb_source_advance(&trace->source, cursor);
        trace->line = trace->source.lines;
        trace->unterminated = cursor.unterminated;
    } while (qb_span_is_blank(*line));
    return QBID_OK;
}

void qb_count_skip(qbid_trace_t *trace, qbid_skip_reason_t reason,
                   const char *pattern, ...)
{
    qbid_trace_skips_t *skips = &trace->skips[reason];
    if (trace->previewing)
        return;
    trace->held.takes_steps &=
        reason == QBID_SKIP_STEP || reason == QBID_SKIP_CONTINUATION;
    if (skips->count++)
        return;
    skips->first_line = trace->line;
    va_list args;
    va_start(args, pattern);
    qb_vformat(skips->first_cause, sizeof skips->first_cause, pattern, args);
    va_end(args);
    for (char *c = skips->first_cause; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7F')
            *c = '?';
}
void qb_count_step(qbid_trace_t *trace, const qb_entry_t *step)
{
    qbid_outcome_t *outcome = &trace->held.outcome;
    if (!trace->held.takes_steps)
        return;
    if (step->used_memory > outcome->memory &&
        step->used_memory <= QB_MAX_MAGNITUDE)
        outcome->memory = qb_outcome_note(
            &outcome->present, QBID_OUTCOME_MEMORY, step->used_memory);
    if (step->out_of_memory && outcome->ending == QBID_FAILED)
        outcome->present |= QBID_OUTCOME_OUT_OF_MEMORY;
}
