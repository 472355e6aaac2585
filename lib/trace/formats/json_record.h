/* One job in JSON, whose texts need not be UTF-8. */
#ifndef QB_TRACE_JSON_RECORD_H
#define QB_TRACE_JSON_RECORD_H

#include "trace/reader.h"

#include <jansson.h>

/* All zeros before the first. */
typedef struct qb_json_record {
    json_t *root;
    bool escaped; /* Its bytes above 127 stand as private characters. */
    char *bytes;
    size_t capacity;
} qb_json_record_t;

/* QBID_OK, QB_SKIPPED or QBID_ERR_NOMEM. */
qbid_status_t qb_json_record_parse(qb_json_record_t *record,
                                   qbid_trace_t *trace, qb_span_t text);

/* Gives an entry's texts the bytes that they had in the file. */
void qb_json_record_restore(qb_json_record_t *record, qb_entry_t *entry);

void qb_json_record_release(qb_json_record_t *record);

/* Empty unless it is a string. */
qb_span_t qb_json_text(const json_t *value);

static inline qb_span_t qb_json_text_at(const json_t *object, const char *key)
{
    return qb_json_text(json_object_get(object, key));
}

#endif
