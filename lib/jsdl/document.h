/* A parsed document. */
#ifndef QB_JSDL_DOCUMENT_H
#define QB_JSDL_DOCUMENT_H

#include "jsdl/sweep/sweep.h"

#include <qbid/jsdl.h>

typedef struct qb_jsdl_definition {
    xmlNode *node;
    qb_jsdl_sweep_t *sweep; /* NULL if it is one entry. */
    size_t first;           /* The index of its first entry. */
    qbid_jsdl_kind_t kind;
    bool noted; /* It has been read once, so its notes are made. */
} qb_jsdl_definition_t;

struct qbid_jsdl {
    qb_jsdl_source_t source;
    xmlDoc *tree;
    qb_jsdl_definition_t *definitions;
    size_t definition_count, definition_capacity;
    size_t count;
};

/* The definition that an existing entry comes from. */
qb_jsdl_definition_t *qb_jsdl_definition_at(const qbid_jsdl_t *document,
                                            size_t index);

#endif
