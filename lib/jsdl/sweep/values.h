/* The values that an Assignment of a sweep steps through. */
#ifndef QB_JSDL_SWEEP_VALUES_H
#define QB_JSDL_SWEEP_VALUES_H

#include "core/text/text.h"
#include "jsdl/source.h"

/* Values that are listed, or else a loop. All zeros can be released. */
typedef struct qb_jsdl_values {
    size_t count;
    xmlNode **listed;
    double start, step;
    bool whole;
    size_t *skipped; /* The steps of a loop that are left out, in order. */
    size_t skipped_count;
} qb_jsdl_values_t;

bool qb_jsdl_values_are_in(const xmlNode *node);

qbid_status_t qb_jsdl_values_read(qb_jsdl_values_t *values,
                                  qb_jsdl_source_t *source, xmlNode *function,
                                  qbid_error_t *err);

/* A loop's value. */
const char *qb_jsdl_values_number(const qb_jsdl_values_t *values, size_t index,
                                  char buffer[QB_NUMBER_SIZE]);

void qb_jsdl_values_release(qb_jsdl_values_t *values);

#define QB_JSDL_NODE_WEIGHT 16 /* The least that a node adds to the next. */

/* About the bytes that a tree takes, as a measure of work on it. */
size_t qb_jsdl_tree_weight(const xmlNode *node);

#endif
