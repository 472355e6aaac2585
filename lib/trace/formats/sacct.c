/* sacct -P, -p and --delimiter, which escape nothing in names and comments. */
#include "trace/formats/formats.h"
#include "trace/table/bare.h"

static qb_match_t match(const qbid_trace_t *trace, qb_span_t line,
                        qb_span_t following)
{
    (void)following;
    qb_layout_t layout = qb_find_layout(line, trace->columns);
    return layout.quoted ? QB_NO_MATCH : layout.match;
}

static qbid_status_t start(qbid_trace_t *trace, qb_cursor_t matched)
{
    qb_log_table_t *table = trace->state;
    table->split = qb_split_bare;
    qb_log_table_find_delimiter(trace, matched);
    return qb_log_table_start(trace, matched);
}

const qb_log_format_t qb_sacct_format = {
    .name = "sacct",
    .match = match,
    .state_size = sizeof(qb_log_table_t),
    .start = start,
    .next = qb_log_table_next,
    .release = qb_log_table_release,
};
