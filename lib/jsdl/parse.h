/* Bytes to a tree, through a libxml2 that the host may be using too. */
#ifndef QB_JSDL_PARSE_H
#define QB_JSDL_PARSE_H

#include <qbid/base.h>

#include <libxml/parser.h>

/* The most namespace declarations in force at one element. */
#define QB_XML_MOST_NAMESPACES 128

/* The calling thread's error handlers, while ours stand in for them. */
typedef struct qb_xml_handlers {
    xmlStructuredErrorFunc structured;
    xmlGenericErrorFunc generic;
    void *structured_data, *generic_data;
} qb_xml_handlers_t;

/*
 * Put these around all use of libxml2, so that it prints nothing. `failed` is
 * set if it runs out of memory.
 */
qb_xml_handlers_t qb_xml_enter(bool *failed);
void qb_xml_leave(const qb_xml_handlers_t *hosts);

/* The tree holds only elements, attributes and text. `name` may be NULL. */
qbid_status_t qb_xml_parse(const void *bytes, size_t size, const char *name,
                           xmlDoc **out, qbid_error_t *err);

#endif
