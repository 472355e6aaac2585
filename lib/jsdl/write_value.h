/* Adding elements to the document that is being written. */
#ifndef QB_JSDL_WRITE_VALUE_H
#define QB_JSDL_WRITE_VALUE_H

#include "jsdl/grammar.h"

typedef struct qb_writing {
    xmlNode *parent; /* Where elements are added. */
    const qbid_job_t *job;
    const qb_details_t *details; /* Never NULL. */
    const qb_part_t *part;       /* The one being written, or NULL. */
    xmlNs *spaces[QB_SPACE_FOREIGN + 1];
    bool as_hpc;       /* POSIX's elements go in the HPC Profile's space. */
    bool needs_posix;  /* Something was written that the profile lacks. */
    bool needs_spaces; /* A text starts or ends with white space. */
    bool inexact;      /* The last element could not hold its text. */
    bool failed;       /* For lack of memory. */
    const char *unfit; /* The element of a text that XML cannot hold. */
} qb_writing_t;

/* Returns NULL if memory has run out, which the other functions accept. */
xmlNode *qb_write_element(qb_writing_t *writing, qb_space_t space,
                          const char *name, const char *text);

/* `ns` may be NULL. */
void qb_write_attribute(qb_writing_t *writing, xmlNode *element, xmlNs *ns,
                        const char *name, const char *value);

/* Writes the elements of a row that has no children, if its field is set. */
void qb_write_value(qb_writing_t *writing, const qb_element_t *row);

#endif
