/* Reading the elements that hold one value. */
#ifndef QB_JSDL_READ_VALUE_H
#define QB_JSDL_READ_VALUE_H

#include "jsdl/read/keep.h"

/* An element that holds a text, an entry of a list, a number or a range. */
qbid_status_t qb_jsdl_read_value(qb_jsdl_reading_t *reading, xmlNode *node,
                                 const qb_jsdl_element_t *row);

/* A text of the part being read, or else of the job. */
const char *qb_jsdl_earlier_text(const qb_jsdl_reading_t *reading, int field);

/* Sets a text from an attribute, if that is there and is a valid name. */
qbid_status_t qb_jsdl_read_label(qb_jsdl_reading_t *reading,
                                 const xmlNode *attribute, int field);

#endif
