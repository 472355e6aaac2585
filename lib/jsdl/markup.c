#include "jsdl/markup.h"

#include "core/text/text.h"

#include <libxml/xmlIO.h>
#include <string.h>

static int append(void *out, const char *bytes, int size)
{
    qb_put_bytes(out, bytes, (size_t)size);
    return size;
}

void qb_xml_dump(qb_writer_t *out, xmlNode *element)
{
    xmlOutputBuffer *buffer = xmlOutputBufferCreateIO(append, NULL, out, NULL);
    if (buffer)
        xmlNodeDumpOutput(buffer, element->doc, element, 0, 0, "UTF-8");
    out->failed |= xmlOutputBufferClose(buffer) < 0;
}

static bool declares(const xmlNode *node, const xmlChar *prefix)
{
    const xmlNs *ns = node->nsDef;
    while (ns && !xmlStrEqual(ns->prefix, prefix))
        ns = ns->next;
    return ns;
}

/* Whether a text or an attribute's value in the tree holds "prefix:". */
static bool mentions(const xmlNode *node, const char *prefix)
{
    if (node->type == XML_TEXT_NODE) {
        const char *text = (const char *)node->content;
        while (text && (text = strstr(text, prefix)))
            if (text++ [strlen(prefix)] == ':')
                return true;
        return false;
    }
    for (const xmlAttr *each = node->properties; each; each = each->next)
        if (each->children && mentions(each->children, prefix))
            return true;
    for (const xmlNode *child = node->children; child; child = child->next)
        if (mentions(child, prefix))
            return true;
    return false;
}

/* Values such as xsi:type="a:B" use prefixes where no parser sees them. */
static bool declare_mentioned(xmlNode *copy, const xmlNode *original)
{
    for (const xmlNode *node = original->parent;
         node && node->type == XML_ELEMENT_NODE; node = node->parent)
        for (const xmlNs *ns = node->nsDef; ns; ns = ns->next)
            if (ns->prefix && !declares(copy, ns->prefix) &&
                mentions(copy, (const char *)ns->prefix) &&
                !xmlNewNs(copy, ns->href, ns->prefix))
                return false;
    return true;
}

/* Under a prefix that the document has not given to another namespace. */
static xmlNs *declare_ours(xmlNode *node)
{
    const char *usual = qb_xml_space_prefix(QB_XML_OURS);
    char prefix[QB_NUMBER_SIZE];
    for (int taken = 0;; taken++) {
        qb_format(prefix, sizeof prefix, "%s%.0d", usual, taken);
        xmlNs *ns = xmlSearchNs(node->doc, node, BAD_CAST prefix);
        if (!ns)
            return xmlNewNs(node, BAD_CAST qb_xml_space_uri(QB_XML_OURS),
                            BAD_CAST prefix);
        if (qb_xml_space_of(ns) == QB_XML_OURS)
            return ns;
    }
}

static bool rename_unknown(xmlNode *node)
{
    for (xmlAttr *each = node->properties, *next; each; each = next) {
        qb_xml_space_t space = qb_xml_space_of(each->ns);
        next = each->next;
        if (space == QB_XML_OURS || space == QB_XML_INSTANCE)
            xmlRemoveProp(each);
    }
    xmlNs *ours = declare_ours(node);
    if (!ours || !xmlNewNsProp(node, ours, BAD_CAST "element", node->name) ||
        (node->ns &&
         !xmlNewNsProp(node, ours, BAD_CAST "namespace", node->ns->href)))
        return false;
    xmlSetNs(node, ours);
    xmlNodeSetName(node, BAD_CAST QB_UNKNOWN_ELEMENT);
    return qb_xml_is(node, QB_UNKNOWN_ELEMENT);
}

static bool rename_tree(xmlNode *node)
{
    qb_xml_space_t space = qb_xml_space_of(node->ns);
    if ((!node->parent || (space != QB_XML_NONE && space <= QB_XML_OURS)) &&
        !qb_xml_is_in(node, QB_XML_OURS, QB_UNKNOWN_ELEMENT) &&
        !rename_unknown(node))
        return false;
    QB_EACH_ELEMENT (child, node)
        if (!rename_tree(child))
            return false;
    return true;
}

void qb_xml_dump_alone(qb_writer_t *out, xmlNode *element, bool as_unknown)
{
    xmlNode *copy = xmlDocCopyNode(element, element->doc, 1);
    if (copy && declare_mentioned(copy, element) &&
        (!as_unknown || rename_tree(copy)))
        qb_xml_dump(out, copy);
    else
        out->failed = true;
    xmlFreeNode(copy);
}
