#include "trace/recognise.h"

#include "trace/formats/formats.h"
#include "trace/table/columns.h"

/* A log shows its format within so many lines of the first window. */
#define MAX_PREAMBLE_LINES 500

static const qb_log_format_t *const formats[] = {
    &qb_swf_format,         &qb_pbs_format,
    &qb_sge_format,         &qb_jobcomp_format,
#if QB_HAVE_JSON
    &qb_sge_json_format,    &qb_sacct_json_format,
#endif
    &qb_sacct_fixed_format, &qb_sacct_format,
#if QB_HAVE_CSV
    &qb_csv_format,
#endif
};

const char *qbid_trace_format_name(size_t index)
{
    return index < QB_COUNT(formats) ? formats[index]->name : NULL;
}

static qbid_status_t refuse_unknown(qbid_trace_t *trace)
{
    if (qb_columns_are_listed(trace->columns))
        return qb_refuse(trace,
                         "no line has the %zu columns that were named, "
                         "separated by '|', ',', ';' or tabs",
                         qb_columns_count(trace->columns));
    char names[120] = "";
    for (size_t i = 0; i < QB_COUNT(formats); i++)
        qb_format_add_name(names, sizeof names, formats[i]->name);
    return qb_refuse(trace,
                     "not a log in a known format (%s); if it is a table with "
                     "no header or with other column names, name its columns "
                     "with --columns",
                     names);
}

qbid_status_t qb_recognise(qbid_trace_t *trace, const qb_log_format_t **format,
                           qb_cursor_t *matched)
{
    const qb_span_t window = qb_source_window(&trace->source);
    qb_match_t best = QB_NO_MATCH;
    qb_span_t rest = window;
    qb_span_t following = qb_span_take(&rest, trace->source.newline);
    for (uint64_t i = 0; i < MAX_PREAMBLE_LINES && best != QB_MATCH; i++) {
        qb_span_t line = following;
        const char *begin = line.text;
        qb_unquote_line(&line);
        following = qb_span_take(&rest, trace->source.newline);
        qb_span_t next = following;
        qb_unquote_line(&next);
        if (qb_span_is_blank(line))
            continue;
        for (size_t f = 0; f < QB_COUNT(formats) && best != QB_MATCH; f++) {
            qb_match_t match = formats[f]->match(trace, line, next);
            if (match > best) {
                best = match;
                *format = formats[f];
                *matched = (qb_cursor_t){
                    .offset = (size_t)(begin - window.text), .lines = i};
            }
        }
    }
    trace->source.is_no_log = best != QB_MATCH;
    return best == QB_NO_MATCH ? refuse_unknown(trace) : QBID_OK;
}
