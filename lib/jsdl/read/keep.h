/* A reader's state, and keeping what it does not understand. */
#ifndef QB_JSDL_READ_KEEP_H
#define QB_JSDL_READ_KEEP_H

#include "jsdl/grammar.h"
#include "jsdl/source.h"

typedef struct qb_jsdl_reading {
    qb_jsdl_source_t *source;
    qbid_error_t *err;
    qbid_job_t *job;
    qb_job_part_t *part;   /* The file system or staging being read, or NULL. */
    qb_jsdl_place_t place; /* Where foreign elements go. */
    uint32_t places_seen;  /* A bit for each whose attributes are kept. */
    size_t kept_bytes;
    bool has_arguments; /* From an earlier program element. */
    bool copying;       /* Inside an element that is kept whole anyway. */
    /* The ways in which dialects give a wall time. */
    qb_job_range_t genesis_wall, arc_total_wall, arc_node_wall;
    bool is_grisu;
} qb_jsdl_reading_t;

/* Keeps an element. `states` is the plain number that it gives, if any. */
qbid_status_t qb_jsdl_keep(qb_jsdl_reading_t *reading, xmlNode *node,
                           int states);

/* The same for one that says nothing to us, with a note if it is JSDL's. */
qbid_status_t qb_jsdl_keep_unknown(qb_jsdl_reading_t *reading, xmlNode *node);

/* Keeps an element as qbid:Unknown, and notes its flaw: "is unknown". */
qbid_status_t qb_jsdl_set_aside(qb_jsdl_reading_t *reading, xmlNode *node,
                                const char *flaw);

/* Keeps a group's foreign attributes if it may, and notes any others. */
qbid_status_t qb_jsdl_keep_attributes(qb_jsdl_reading_t *reading,
                                      const xmlNode *node, bool may_keep);

#endif
