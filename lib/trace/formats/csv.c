/* CSV with a header, as programs and spreadsheets write it. */
#include "trace/formats/formats.h"
#include "trace/table/bare.h"
#include "trace/table/quoted.h"

typedef struct qb_csv_reader {
    qb_log_table_t table;
    qb_csv_splitter_t splitter;
} qb_csv_reader_t;

static qb_match_t match(const qbid_trace_t *trace, qb_span_t line,
                        qb_span_t following)
{
    (void)following;
    qb_layout_t layout = qb_find_layout(line, trace->columns);
    return layout.quoted ? layout.match : QB_NO_MATCH;
}

static qbid_status_t split(qbid_trace_t *trace, qb_cursor_t *cursor)
{
    qb_csv_reader_t *csv = trace->state;
    qb_log_table_t *table = &csv->table;
    if (qb_span_is_blank(qb_log_table_text(table)))
        return QBID_OK;
    /* A return in a name is kept, unless the file ends its lines with them. */
    if (table->width == 0)
        csv->splitter.keeps_returns = !cursor->had_return;
    qb_cursor_t ahead = *cursor;
    bool parsed = false;
    qbid_status_t status =
        qb_csv_split(&csv->splitter, &trace->source, qb_log_table_text(table),
                     table->delimiter[0], &ahead, &parsed);
    if (status == QBID_DONE && cursor->unterminated && !trace->previewing)
        return qb_truncated(trace);
    if (status != QBID_DONE)
        QB_TRY(status);

    table->count = csv->splitter.count;
    bool one_line = ahead.lines == cursor->lines;
    if (parsed && (table->width == 0 || qb_log_table_fits(table) ||
                   (one_line && !table->dialect.from_slurm))) {
        *cursor = ahead;
        return QBID_OK;
    }
    /* Then its quotes are just characters, as from sacct --delimiter=,. */
    return qb_split_bare(trace, cursor);
}

static qbid_status_t start(qbid_trace_t *trace, qb_cursor_t matched)
{
    qb_csv_reader_t *csv = trace->state;
    if (!csv->table.started) {
        qb_csv_init(&csv->splitter, csv->table.cells, QB_MAX_COLUMNS, true);
        csv->splitter.keeps_returns = true;
    }
    csv->table.split = split;
    csv->table.guarded = true;
    qb_log_table_find_delimiter(trace, matched);
    return qb_log_table_start(trace, matched);
}

static void release(void *state)
{
    qb_csv_reader_t *csv = state;
    qb_csv_release(&csv->splitter);
    qb_log_table_release(&csv->table);
}

const qb_log_format_t qb_csv_format = {
    .name = "csv",
    .match = match,
    .state_size = sizeof(qb_csv_reader_t),
    .start = start,
    .next = qb_log_table_next,
    .release = release,
};
