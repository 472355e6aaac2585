/* A job to a document. */
#ifndef QB_JSDL_WRITE_H
#define QB_JSDL_WRITE_H

#include "jsdl/grammar.h"

/* An element in the making. */
typedef struct qb_tag {
    const char *prefix, *name;
    size_t start, inside; /* Offsets of its tag and of its contents. */
    uint32_t spaces_used; /* Before it, in case it is taken back. */
} qb_tag_t;

/* Shared by the files that do the writing. */
typedef struct qb_writing {
    qb_writer_t out;
    const qbid_job_t *job;
    const qb_details_t *details; /* Never NULL. */
    const qb_part_t *part;       /* The one being written, or NULL. */
    size_t depth;
    uint32_t spaces_used; /* A bit for each qb_space_t. */
    bool as_hpc;          /* POSIX's elements go in the HPC Profile's space. */
    bool needs_posix;     /* Something was written that the profile lacks. */
    bool needs_spaces;    /* A text starts or ends with white space. */
    bool inexact;         /* The last element could not hold its text. */
    const char *unfit;    /* The element of a text that XML cannot hold. */
} qb_writing_t;

/* Writes "<prefix:name" on a new line. Attributes may follow. */
qb_tag_t qb_tag_begin(qb_writing_t *writing, qb_space_t space,
                      const char *name);

/* Ends the element with this text in it. */
void qb_tag_end_text(qb_writing_t *writing, const qb_tag_t *tag,
                     const char *text);

/* Around an element's children. It is taken back if it is empty and `may_go`.
 */
void qb_tag_open(qb_writing_t *writing, qb_tag_t *tag);
void qb_tag_close(qb_writing_t *writing, const qb_tag_t *tag, bool may_go);

void qb_write_new_line(qb_writing_t *writing);

/* Writes the elements of a row that has no children, if its field is set. */
void qb_write_value(qb_writing_t *writing, const qb_element_t *row);

#endif
