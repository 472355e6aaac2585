/* Turning libxml2's nodes into text. */
#ifndef QB_JSDL_MARKUP_H
#define QB_JSDL_MARKUP_H

#include "jsdl/node.h"

#define QB_UNKNOWN_ELEMENT "Unknown"

/* Appends an element as UTF-8. Lack of memory shows in `out->failed`. */
void qb_xml_dump(qb_writer_t *out, xmlNode *element);

/*
 * The same for one inside a document, with the declarations that it needs from
 * its ancestors. With `as_unknown` it, and the elements of JSDL inside it,
 * become qbid:Unknown, which no schema objects to.
 */
void qb_xml_dump_alone(qb_writer_t *out, xmlNode *element, bool as_unknown);

#endif
