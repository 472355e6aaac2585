#include "trace/formats/json_stream.h"

#define MAX_DEPTH 64

typedef struct qb_json_scan {
    size_t depth;
    bool in_string, escaped, done;
} qb_json_scan_t;

qbid_status_t qb_json_peek(qbid_trace_t *trace, char *next)
{
    qb_source_t *source = &trace->source;
    for (;; source->begin++) {
        while (source->begin == source->end)
            QB_TRY(qb_source_widen(source));
        *next = source->text[source->begin];
        if (!qb_is_space(*next) && *next != ',')
            return QBID_OK;
        source->lines += *next == source->newline;
    }
}

static qbid_status_t fail_limit(qbid_trace_t *trace, const char *what)
{
    return qb_fail_at(&trace->error, QBID_ERR_LIMIT,
                      ((qb_place_t){trace->name, trace->source.lines + 1, 0}),
                      "%s", what);
}

qbid_status_t qb_excerpt_add(qbid_trace_t *trace, qb_excerpt_t *excerpt,
                             qb_span_t text)
{
    if (text.length > sizeof excerpt->text - excerpt->length)
        return fail_limit(trace, "a job's description is longer than 256 KiB");
    memcpy(excerpt->text + excerpt->length, text.text, text.length);
    excerpt->length += text.length;
    return QBID_OK;
}

/* Returns whether the byte is still a part of the value. */
static bool scan_byte(qb_json_scan_t *scan, char c)
{
    if (scan->in_string) {
        scan->in_string = scan->escaped || c != '"';
        scan->escaped = !scan->escaped && c == '\\';
        scan->done = !scan->in_string && scan->depth == 0;
        return true;
    }
    bool closes = c == '}' || c == ']';
    if (scan->depth == 0 && (closes || c == ',' || qb_is_space(c))) {
        scan->done = true;
        return false;
    }
    scan->in_string = c == '"';
    scan->depth += c == '{' || c == '[';
    scan->done = closes && --scan->depth == 0;
    return true;
}

qbid_status_t qb_json_pass(qbid_trace_t *trace, qb_excerpt_t *excerpt)
{
    qb_source_t *source = &trace->source;
    qb_json_scan_t scan = {0};
    while (!scan.done) {
        while (source->begin == source->end)
            QB_TRY(qb_source_widen(source));
        qb_span_t window = qb_source_window(source);
        qb_span_t passed = {window.text, 0};
        uint64_t lines = 0;
        while (!scan.done && passed.length < window.length &&
               scan.depth <= MAX_DEPTH &&
               scan_byte(&scan, window.text[passed.length]))
            lines += window.text[passed.length++] == source->newline;
        qb_source_advance(
            source, (qb_cursor_t){.offset = passed.length, .lines = lines});
        if (scan.depth > MAX_DEPTH)
            return fail_limit(trace, "the JSON is nested more than 64 deep");
        if (excerpt)
            QB_TRY(qb_excerpt_add(trace, excerpt, passed));
    }
    return QBID_OK;
}
