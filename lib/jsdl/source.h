/* Errors and notes that point into a document. */
#ifndef QB_JSDL_SOURCE_H
#define QB_JSDL_SOURCE_H

#include "core/error.h"
#include "jsdl/node.h"

#define QB_JSDL_MOST_NOTES 100

typedef struct qb_jsdl_source {
    char *name;        /* NULL if it has none. */
    bool quiet;        /* While a definition is read again. */
    size_t note_count; /* With those past the limit. */
    char *notes[QB_JSDL_MOST_NOTES];
    char overflow[sizeof "and 18446744073709551615 more notes"];
    qb_writer_t scratch; /* For qb_xml_text(). */
} qb_jsdl_source_t;

qb_place_t qb_jsdl_place(const qb_jsdl_source_t *source, const xmlNode *node);

#define qb_jsdl_fail(err, source, node, ...) \
    qb_fail_at(err, QBID_ERR_FORMAT, qb_jsdl_place(source, node), __VA_ARGS__)

/*
 * Passes on the status of a call that checked a node's value, and makes its
 * message point at the node.
 */
qbid_status_t qb_jsdl_locate(const qb_jsdl_source_t *source,
                             const xmlNode *node, qbid_status_t status,
                             qbid_error_t *err);

/* The number in an element or attribute, or NAN if it is empty or NULL. */
qbid_status_t qb_jsdl_number(qb_jsdl_source_t *source, const xmlNode *node,
                             double *out, qbid_error_t *err);

/* Like a failure of the scratch buffer, lack of memory shows in the next. */
void qb_jsdl_note(qb_jsdl_source_t *source, const xmlNode *node,
                  const char *pattern, ...) QB_PRINTF(3, 4);

/*
 * Ends a call that began with `note_count` notes. If memory ran out unseen,
 * that becomes its status. A call that fails leaves no notes.
 */
qbid_status_t qb_jsdl_end_call(qb_jsdl_source_t *source, size_t note_count,
                               qbid_status_t status, qbid_error_t *err);

const char *qb_jsdl_note_at(const qb_jsdl_source_t *source, size_t index);

void qb_jsdl_source_release(qb_jsdl_source_t *source);

#endif
