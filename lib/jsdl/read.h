/* A JobDefinition element to a job. */
#ifndef QB_JSDL_READ_H
#define QB_JSDL_READ_H

#include "jsdl/grammar.h"
#include "jsdl/source.h"

/* Fills an empty job, with the fields of an offer or a bid too. */
qbid_status_t qb_jsdl_read(qb_jsdl_source_t *source, xmlNode *definition,
                           qbid_job_t *job, qbid_error_t *err);

/* The rest is shared by the files that do the reading. */
typedef struct qb_reading {
    qb_jsdl_source_t *source;
    qbid_error_t *err;
    qbid_job_t *job;
    qb_part_t *part;       /* The file system or staging being read, or NULL. */
    qb_jsdl_place_t place; /* Where foreign elements go. */
    uint32_t places_seen;  /* A bit for each whose attributes are kept. */
    size_t kept_bytes;
    bool has_arguments; /* From an earlier program element. */
    bool copying;       /* Inside an element that is kept whole anyway. */
    /* The ways in which dialects give a wall time. */
    qb_range_t genesis_wall, arc_total_wall, arc_node_wall;
    bool is_grisu;
} qb_reading_t;

/* An element that holds a text, an entry of a list, a number or a range. */
qbid_status_t qb_read_value(qb_reading_t *reading, xmlNode *node,
                            const qb_element_t *row);

/* A text of the part being read, or else of the job. */
const char *qb_read_so_far(const qb_reading_t *reading, int field);

/* Sets a text from an attribute, if that is there and is a valid name. */
qbid_status_t qb_read_label(qb_reading_t *reading, const xmlNode *attribute,
                            int field);

/* Adds an element's intervals to a range. */
qbid_status_t qb_read_range(qb_reading_t *reading, xmlNode *node,
                            qb_range_t *range);

/* Keeps an element that no table has, and takes what a dialect says in it. */
qbid_status_t qb_read_other(qb_reading_t *reading, xmlNode *node);

/* Keeps an element as qbid:Unknown, and notes its flaw: "is unknown". */
qbid_status_t qb_set_aside(qb_reading_t *reading, xmlNode *node,
                           const char *flaw);

/* Keeps a group's foreign attributes if it may, and notes any others. */
qbid_status_t qb_read_other_attributes(qb_reading_t *reading,
                                       const xmlNode *node, bool may_keep);

/* Settles the wall time and the other plain numbers. */
qbid_status_t qb_read_finish(qb_reading_t *reading);

#endif
