/* Reading JSDL's RangeValue, which is the union of its children. */
#ifndef QB_JSDL_READ_RANGE_H
#define QB_JSDL_READ_RANGE_H

#include "jsdl/read/keep.h"

/* Adds an element's intervals to a range. */
qbid_status_t qb_jsdl_read_range(qb_jsdl_reading_t *reading, xmlNode *node,
                                 qb_job_range_t *range);

#endif
