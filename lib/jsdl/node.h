/* Looking at libxml2's nodes, by namespace and never by prefix. */
#ifndef QB_JSDL_NODE_H
#define QB_JSDL_NODE_H

#include "core/state/codec.h"

#include <libxml/tree.h>
#include <string.h>

/* A namespace, with its drafts and variants. */
typedef enum qb_xml_space {
    QB_XML_NONE,
    QB_XML_CORE,
    QB_XML_POSIX,
    QB_XML_HPC,
    QB_XML_SPMD,
    QB_XML_OURS,
    QB_XML_INSTANCE, /* XML Schema's attributes. */
    QB_XML_XML,
    QB_XML_SWEEP,
    QB_XML_FOREIGN
} qb_xml_space_t;

qb_xml_space_t qb_xml_space_of(xmlNs *ns);

/* As they are written, from QB_XML_CORE to QB_XML_INSTANCE. */
const char *qb_xml_space_uri(qb_xml_space_t space);
const char *qb_xml_space_prefix(qb_xml_space_t space);

/* Real documents mix these up, so an element may be in any one of them. */
static inline bool qb_xml_space_is_jsdl(qb_xml_space_t space)
{
    return space <= QB_XML_SPMD;
}

#define QB_EACH_ELEMENT(child, parent)                            \
    for (xmlNode * (child) = xmlFirstElementChild(parent); child; \
         (child) = xmlNextElementSibling(child))

static inline const char *qb_xml_name(const xmlNode *node)
{
    return (const char *)node->name;
}

/* Names are compared in any letter case. */
bool qb_xml_is(const xmlNode *node, const char *name);
bool qb_xml_is_in(const xmlNode *node, qb_xml_space_t space, const char *name);

/* The first child element of that name, or NULL. */
xmlNode *qb_xml_child(xmlNode *parent, qb_xml_space_t space, const char *name);

/* One of JSDL's attributes, as a node, or NULL. */
xmlNode *qb_xml_attribute(const xmlNode *node, const char *name);

/*
 * The text directly in an element or attribute, lent until `scratch` is next
 * used; "" for a NULL node. Afterwards `scratch->failed` tells if memory ran
 * out. The first trims white space; the second obeys xml:space.
 */
const char *qb_xml_word(const xmlNode *node, qb_writer_t *scratch);
const char *qb_xml_text(const xmlNode *node, qb_writer_t *scratch);

static inline void qb_xml_append(qb_writer_t *out, const char *text)
{
    qb_put_bytes(out, text, strlen(text));
}

/* XML Schema's double, without NaN, and its boolean. */
bool qb_xml_amount(const char *word, double *out);
bool qb_xml_switch(const char *word, bool *out);

#endif
