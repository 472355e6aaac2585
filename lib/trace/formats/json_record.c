#include "trace/formats/json_record.h"

#include "core/collections/array.h"

#include <stdlib.h>

/* Byte B stands as U+E000 + B, whose UTF-8 takes three. */
#define ESCAPE '\xEE'
#define ESCAPE_LENGTH 3

static bool escape(qb_json_record_t *record, qb_span_t *text)
{
    if (!qb_reserve(record->bytes, record->capacity,
                    ESCAPE_LENGTH * text->length + 1))
        return false;
    char *end = record->bytes;
    for (size_t i = 0; i < text->length; i++) {
        unsigned char byte = (unsigned char)text->text[i];
        if (byte >= 0x80) {
            *end++ = ESCAPE;
            *end++ = (char)(0x80 | byte >> 6);
            byte = (unsigned char)(0x80 | (byte & 0x3F));
        }
        *end++ = (char)byte;
    }
    *text = qb_span_between(record->bytes, end);
    return true;
}

void qb_json_record_restore(qb_json_record_t *record, qb_entry_t *entry)
{
    char *end = record->bytes;
    for (size_t field = 0; record->escaped && field < QB_JOB_TEXTS; field++) {
        const qb_span_t text = entry->texts[field];
        if (!qb_span_find(text, ESCAPE))
            continue;
        const char *begin = end;
        for (size_t i = 0; i < text.length; i++) {
            const unsigned char *at = (const unsigned char *)text.text + i;
            bool stands_in =
                text.text[i] == ESCAPE && (at[1] == 0x82 || at[1] == 0x83);
            *end++ = (char)(stands_in ? at[1] << 6 | (at[2] & 0x3F) : at[0]);
            i += stands_in ? ESCAPE_LENGTH - 1 : 0;
        }
        entry->texts[field] = qb_span_between(begin, end);
    }
}

qbid_status_t qb_json_record_parse(qb_json_record_t *record,
                                   qbid_trace_t *trace, qb_span_t text)
{
    const size_t flags = JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL;
    json_error_t problem;
    json_decref(record->root);
    record->root = json_loadb(text.text, text.length, flags, &problem);
    record->escaped = !record->root && problem.text[0] &&
                      json_error_code(&problem) == json_error_invalid_utf8;
    if (record->escaped) {
        if (!escape(record, &text))
            return qb_fail_memory(&trace->error);
        record->root = json_loadb(text.text, text.length, flags, &problem);
    }
    if (record->root)
        return QBID_OK;
    /* Jansson gives no message for most allocations that fail. */
    if (!problem.text[0] ||
        json_error_code(&problem) == json_error_out_of_memory)
        return qb_fail_memory(&trace->error);
    return qb_too_short(trace, "its JSON is malformed: %s", problem.text);
}

void qb_json_record_release(qb_json_record_t *record)
{
    json_decref(record->root);
    free(record->bytes);
}

qb_span_t qb_json_text(const json_t *value)
{
    if (!json_is_string(value))
        return qb_span_of("");
    return (qb_span_t){json_string_value(value), json_string_length(value)};
}
