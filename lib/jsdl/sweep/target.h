/* The text in a definition that a parameter of a sweep points at. */
#ifndef QB_JSDL_SWEEP_TARGET_H
#define QB_JSDL_SWEEP_TARGET_H

#include "jsdl/source.h"

#include <libxml/xpath.h>

typedef struct qb_jsdl_target {
    xmlNode *node; /* An element or attribute; NULL if there is nothing. */
    bool whole;    /* All of its contents, or else these bytes of its text: */
    size_t start, end;
} qb_jsdl_target_t;

/* One for a document. All zeros is ready for use. */
typedef struct qb_jsdl_finder {
    xmlXPathContext *xpath;
    double work;          /* Done so far: steps times bytes searched. */
    double first, length; /* The last arguments of substring(). */
} qb_jsdl_finder_t;

/* `weight` is the definition's qb_jsdl_tree_weight(). */
qbid_status_t qb_jsdl_target_find(qb_jsdl_finder_t *finder,
                                  qb_jsdl_source_t *source, xmlNode *definition,
                                  size_t weight, xmlNode *parameter,
                                  qb_jsdl_target_t *target, qbid_error_t *err);

bool qb_jsdl_targets_overlap(const qb_jsdl_target_t *a,
                             const qb_jsdl_target_t *b);

void qb_jsdl_finder_release(qb_jsdl_finder_t *finder);

#endif
