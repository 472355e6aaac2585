#include "jsdl/source.h"

#include "core/text/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

qb_place_t qb_jsdl_place(const qb_jsdl_source_t *source, const xmlNode *node)
{
    long line = xmlGetLineNo(node);
    return (qb_place_t){source->name, line > 0 ? (uint64_t)line : 0, 0};
}

qbid_status_t qb_jsdl_locate(const qb_jsdl_source_t *source,
                             const xmlNode *node, qbid_status_t status,
                             qbid_error_t *err)
{
    if (status == QBID_OK || status == QBID_ERR_NOMEM)
        return status;
    if (status == QBID_ERR_INVALID)
        status = QBID_ERR_FORMAT;
    if (err) {
        qbid_error_t cause = *err;
        qb_error_set(err, status, qb_jsdl_place(source, node), "%.80s: %s",
                     qb_xml_name(node), cause.message);
    }
    return status;
}

qbid_status_t qb_jsdl_number(qb_jsdl_source_t *source, const xmlNode *node,
                             double *out, qbid_error_t *err)
{
    const char *word = qb_xml_word(node, &source->scratch);
    *out = NAN;
    if (!*word || qb_xml_amount(word, out))
        return QBID_OK;
    return qb_jsdl_fail(err, source, node,
                        "%.80s in %.80s: '%.80s' is not a number%s",
                        qb_xml_name(node), qb_xml_name(node->parent), word,
                        strchr(word, ',') ? "; write it like 1500 or 1.5" : "");
}

static void count_overflow(qb_jsdl_source_t *source)
{
    if (source->note_count > QB_JSDL_MOST_NOTES)
        qb_format(source->overflow, sizeof source->overflow,
                  "and %zu more notes",
                  source->note_count - QB_JSDL_MOST_NOTES);
}

void qb_jsdl_note(qb_jsdl_source_t *source, const xmlNode *node,
                  const char *pattern, ...)
{
    if (source->quiet || source->note_count++ >= QB_JSDL_MOST_NOTES)
        return;
    qbid_error_t note;
    char words[sizeof note.message];
    va_list args;
    va_start(args, pattern);
    qb_vformat(words, sizeof words, pattern, args);
    va_end(args);
    qb_error_set(&note, QBID_OK, qb_jsdl_place(source, node), "%s", words);

    char *copy = qb_copy_text(note.message, strlen(note.message));
    source->notes[source->note_count - 1] = copy;
    source->scratch.failed |= !copy;
}

static void drop_notes(qb_jsdl_source_t *source, size_t kept)
{
    for (size_t i = kept; i < source->note_count && i < QB_JSDL_MOST_NOTES; i++)
        free(source->notes[i]);
    source->note_count = kept;
}

qbid_status_t qb_jsdl_end_call(qb_jsdl_source_t *source, size_t note_count,
                               qbid_status_t status, qbid_error_t *err)
{
    if (source->scratch.failed)
        status = qb_fail_memory(err);
    source->scratch.failed = false;
    if (status != QBID_OK)
        drop_notes(source, note_count);
    count_overflow(source);
    return status;
}

const char *qb_jsdl_note_at(const qb_jsdl_source_t *source, size_t index)
{
    if (index >= source->note_count || index > QB_JSDL_MOST_NOTES)
        return NULL;
    return index < QB_JSDL_MOST_NOTES ? source->notes[index] : source->overflow;
}

void qb_jsdl_source_release(qb_jsdl_source_t *source)
{
    drop_notes(source, 0);
    free(source->name);
    free(source->scratch.bytes);
}
