/* sacct's own layout: columns of fixed width under a ruler of dashes. */
#include "trace/formats/formats.h"
#include "trace/table/table.h"

typedef struct qb_sacct_fixed_reader {
    qb_log_table_t table;
    size_t count;
    size_t begins[QB_MAX_COLUMNS], ends[QB_MAX_COLUMNS];
} qb_sacct_fixed_reader_t;

static bool is_dash(char c)
{
    return c == '-';
}

static bool is_in_ruler(char c)
{
    return c == '-' || c == ' ';
}

static qb_match_t match(const qbid_trace_t *trace, qb_span_t line,
                        qb_span_t following)
{
    qb_span_t ruler = qb_span_trim(following);
    if (!qb_span_find(ruler, ' '))
        return QB_NO_MATCH;
    qb_span_take_while(&ruler, is_in_ruler);
    qb_headings_t headings = {0};
    for (size_t i = 0; !ruler.length && line.length && i < QB_MAX_COLUMNS;
         i++) {
        qb_span_take_while(&line, qb_is_space);
        qb_headings_add(&headings, qb_span_take(&line, ' '), trace->columns);
    }
    return qb_headings_match(&headings);
}

static qbid_status_t read_ruler(qbid_trace_t *trace, qb_cursor_t *cursor)
{
    qb_sacct_fixed_reader_t *fixed = trace->state;
    qb_span_t ruler;
    QB_TRY(qb_log_table_peek(trace, cursor, &ruler));
    qb_span_t rest = ruler;
    for (fixed->count = 0; fixed->count < QB_MAX_COLUMNS; fixed->count++) {
        qb_span_take_while(&rest, qb_is_space);
        qb_span_t dashes = qb_span_take_while(&rest, is_dash);
        if (dashes.length == 0)
            break;
        fixed->begins[fixed->count] = (size_t)(dashes.text - ruler.text);
        fixed->ends[fixed->count] = (size_t)(rest.text - ruler.text);
    }
    return QBID_OK;
}

static bool stops_in_free_text(const qb_sacct_fixed_reader_t *fixed)
{
    for (size_t i = 0; i < fixed->count; i++)
        if (fixed->table.length < fixed->ends[i])
            return fixed->table.is_free[i] &&
                   fixed->table.length >= fixed->begins[i];
    return false;
}

/* A line break in a name takes up one place in its column. */
static qbid_status_t join_lines(qbid_trace_t *trace, qb_cursor_t *cursor)
{
    qb_sacct_fixed_reader_t *fixed = trace->state;
    for (int i = 1; i < QB_MAX_RECORD_LINES && stops_in_free_text(fixed); i++) {
        qb_cursor_t ahead = *cursor;
        qb_span_t line;
        QB_TRY(qb_log_table_peek(trace, &ahead, &line));
        size_t room = fixed->ends[fixed->count - 1] - fixed->table.length;
        if (line.length == 0 || line.length > room)
            break;
        QB_TRY(qb_log_table_join(trace, line));
        *cursor = ahead;
    }
    return QBID_OK;
}

/* A line may be short because an editor trimmed it, unless it ends the file. */
static qbid_status_t cut(qbid_trace_t *trace, qb_cursor_t cursor)
{
    qb_sacct_fixed_reader_t *fixed = trace->state;
    qb_log_table_t *table = &fixed->table;
    const qb_span_t text = qb_log_table_text(table);
    for (size_t i = 0; i < fixed->count; i++) {
        bool is_last = i + 1 == fixed->count;
        size_t end = fixed->ends[i];
        if (text.length < end && table->width && cursor.unterminated)
            break;
        if (!is_last && end < text.length && text.text[end] != ' ' &&
            table->width)
            return qb_damaged(trace, "it is out of line with column %zu",
                              i + 1);
        end = is_last || end > text.length ? text.length : end;
        size_t begin = fixed->begins[i] < end ? fixed->begins[i] : end;
        qb_log_table_add_cell(table,
                              (qb_span_t){text.text + begin, end - begin});
    }
    return QBID_OK;
}

static qbid_status_t split(qbid_trace_t *trace, qb_cursor_t *cursor)
{
    const qb_log_table_t *table = trace->state;
    QB_TRY(table->width ? join_lines(trace, cursor)
                        : read_ruler(trace, cursor));
    return cut(trace, *cursor);
}

static qbid_status_t start(qbid_trace_t *trace, qb_cursor_t matched)
{
    qb_log_table_t *table = trace->state;
    table->split = split;
    return qb_log_table_start(trace, matched);
}

const qb_log_format_t qb_sacct_fixed_format = {
    .name = "sacct-fixed",
    .match = match,
    .state_size = sizeof(qb_sacct_fixed_reader_t),
    .start = start,
    .next = qb_log_table_next,
    .release = qb_log_table_release,
};
