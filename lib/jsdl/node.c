#include "jsdl/node.h"

#include "core/text/text.h"

#include <math.h>
#include <qbid/jsdl.h>
#include <string.h>

#define GGF "http://schemas.ggf.org/"
#define OGF "http://schemas.ogf.org/"

typedef struct known_space {
    const char *uri;
    qb_xml_space_t space;
    const char *prefix;
} known_space_t;

/* Those that are written come first, in the order of qb_xml_space_t. */
static const known_space_t known_spaces[] = {
    {"", QB_XML_NONE},
    {GGF "jsdl/2005/11/jsdl", QB_XML_CORE, "jsdl"},
    {GGF "jsdl/2005/11/jsdl-posix", QB_XML_POSIX, "posix"},
    {GGF "jsdl/2006/07/jsdl-hpcpa", QB_XML_HPC, "hpcpa"},
    {OGF "jsdl/2007/02/jsdl-spmd", QB_XML_SPMD, "spmd"},
    {QBID_JSDL_NAMESPACE, QB_XML_OURS, "qbid"},
    {"http://www.w3.org/2001/XMLSchema-instance", QB_XML_INSTANCE, "xsi"},
    {"http://www.w3.org/XML/1998/namespace", QB_XML_XML},
    {OGF "jsdl/2009/03/sweep", QB_XML_SWEEP},
    {OGF "jsdl/2007/01/jsdl-sweep", QB_XML_SWEEP},
    {GGF "jsdl/2006/07/jsdl-hpcp", QB_XML_HPC},
    {OGF "jsdl/2006/07/jsdl-hpcpa", QB_XML_HPC},
    {OGF "gin-profile/2008/11/jsdl", QB_XML_CORE},
    {NULL, QB_XML_FOREIGN},
};

qb_xml_space_t qb_xml_space_of(xmlNs *ns)
{
    if (!ns || !ns->href)
        return QB_XML_NONE;
    /* libxml2 leaves this member to the document's owner. */
    const known_space_t *known = ns->_private;
    if (!known) {
        known = known_spaces;
        while (known->uri && strcmp(known->uri, (const char *)ns->href) != 0)
            known++;
        ns->_private = (void *)known;
    }
    return known->space;
}

const char *qb_xml_space_uri(qb_xml_space_t space)
{
    return known_spaces[space].uri;
}

const char *qb_xml_space_prefix(qb_xml_space_t space)
{
    return known_spaces[space].prefix;
}

bool qb_xml_is(const xmlNode *node, const char *name)
{
    const char *own = qb_xml_name(node);
    while (*own && qb_lower(*own) == qb_lower(*name)) {
        own++;
        name++;
    }
    return !*own && !*name;
}

bool qb_xml_is_in(const xmlNode *node, qb_xml_space_t space, const char *name)
{
    return qb_xml_space_of(node->ns) == space && qb_xml_is(node, name);
}

xmlNode *qb_xml_child(xmlNode *parent, qb_xml_space_t space, const char *name)
{
    QB_EACH_ELEMENT (child, parent)
        if (qb_xml_is_in(child, space, name))
            return child;
    return NULL;
}

xmlNode *qb_xml_attribute(const xmlNode *node, const char *name)
{
    for (xmlAttr *each = node->properties; each; each = each->next)
        if (qb_xml_space_is_jsdl(qb_xml_space_of(each->ns)) &&
            qb_xml_is((xmlNode *)each, name))
            return (xmlNode *)each;
    return NULL;
}

static const char *gather(const xmlNode *node, qb_writer_t *scratch,
                          bool obey_space)
{
    scratch->size = 0;
    for (const xmlNode *part = node ? node->children : NULL; part;
         part = part->next)
        if (part->type == XML_TEXT_NODE && part->content)
            qb_put_bytes(scratch, part->content,
                         strlen((const char *)part->content));
    if (!scratch->size)
        return "";
    qb_put_u8(scratch, '\0');
    if (scratch->failed)
        return "";

    char *text = (char *)scratch->bytes;
    char *end = text + scratch->size - 1;
    const xmlNode *element =
        node->type == XML_ATTRIBUTE_NODE ? node->parent : node;
    if ((!qb_is_space(*text) && !qb_is_space(end[-1])) ||
        (obey_space && xmlNodeGetSpacePreserve(element) == 1))
        return text;
    while (qb_is_space(*text))
        text++;
    while (end > text && qb_is_space(end[-1]))
        end--;
    *end = '\0';
    return text;
}

const char *qb_xml_word(const xmlNode *node, qb_writer_t *scratch)
{
    return gather(node, scratch, false);
}

const char *qb_xml_text(const xmlNode *node, qb_writer_t *scratch)
{
    return gather(node, scratch, true);
}

bool qb_xml_amount(const char *word, double *out)
{
    if (qb_parse_number(word, strlen(word), out))
        return true;
    const char *name = word + (*word == '-' || *word == '+');
    /* Java writes the longer name. */
    if (!qb_is_word(name, strlen(name), "inf") &&
        !qb_is_word(name, strlen(name), "infinity"))
        return false;
    *out = *word == '-' ? -INFINITY : INFINITY;
    return true;
}

bool qb_xml_switch(const char *word, bool *out)
{
    size_t length = strlen(word);
    *out = qb_is_word(word, length, "true") || !strcmp(word, "1");
    return *out || qb_is_word(word, length, "false") || !strcmp(word, "0");
}
