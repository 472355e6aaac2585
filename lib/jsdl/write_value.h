/* Adding elements to the document that is being written. */
#ifndef QB_JSDL_WRITE_VALUE_H
#define QB_JSDL_WRITE_VALUE_H

#include "jsdl/grammar.h"

typedef struct qb_jsdl_writing {
    xmlNode *parent; /* Where elements are added. */
    const qbid_job_t *job;
    const qb_job_details_t *details; /* Never NULL. */
    const qb_job_part_t *part;       /* The one being written, or NULL. */
    xmlNs *spaces[QB_XML_FOREIGN + 1];
    bool as_hpc;       /* POSIX's elements go in the HPC Profile's space. */
    bool needs_posix;  /* Something was written that the profile lacks. */
    bool needs_spaces; /* A text starts or ends with white space. */
    bool inexact;      /* The last element could not hold its text. */
    bool failed;       /* For lack of memory. */
    const char *unfit; /* The element of a text that XML cannot hold. */
} qb_jsdl_writing_t;

/* Whether the definition's attribute can hold it. */
bool qb_jsdl_is_valid_id(const char *id);

/* Returns NULL if memory has run out, which the other functions accept. */
xmlNode *qb_jsdl_write_element(qb_jsdl_writing_t *writing, qb_xml_space_t space,
                               const char *name, const char *text);

/* `ns` may be NULL. */
void qb_jsdl_write_attribute(qb_jsdl_writing_t *writing, xmlNode *element,
                             xmlNs *ns, const char *name, const char *value);

/* Writes the elements of a row that has no children, if its field is set. */
void qb_jsdl_write_value(qb_jsdl_writing_t *writing,
                         const qb_jsdl_element_t *row);

#endif
