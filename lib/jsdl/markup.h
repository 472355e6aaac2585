/* Writing XML into a buffer. */
#ifndef QB_JSDL_MARKUP_H
#define QB_JSDL_MARKUP_H

#include "jsdl/node.h"

#define QB_UNKNOWN_ELEMENT "Unknown"

void qb_put_markup(qb_writer_t *out, const char *markup);

/* "prefix:name", or the name alone for a NULL prefix. */
void qb_put_name(qb_writer_t *out, const char *prefix, const char *name);

void qb_put_escaped(qb_writer_t *out, const char *text);

/* Writes a space first. */
void qb_put_attribute(qb_writer_t *out, const char *prefix, const char *name,
                      const char *value);

/*
 * Writes an element so that it stands alone, with the declarations that it
 * needs from its ancestors. To `disown` it turns it, and the elements of JSDL
 * inside it, into qbid:Unknown, which no schema objects to.
 */
void qb_put_element(qb_writer_t *out, xmlNode *element, bool disown);

#endif
