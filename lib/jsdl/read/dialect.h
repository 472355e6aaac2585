/* What other systems say outside the standard. */
#ifndef QB_JSDL_READ_DIALECT_H
#define QB_JSDL_READ_DIALECT_H

#include "jsdl/read/keep.h"

/* Keeps an element that no table has, and takes what a dialect says in it. */
qbid_status_t qb_jsdl_read_other(qb_jsdl_reading_t *reading, xmlNode *node);

/* Settles the wall time and the other plain numbers. */
qbid_status_t qb_jsdl_read_finish(qb_jsdl_reading_t *reading);

#endif
