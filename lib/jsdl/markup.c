#include "jsdl/markup.h"

#include "core/text.h"
#include "jsdl/parse.h"

#include <string.h>

/* The declarations that an element takes from its ancestors. */
typedef struct borrowed {
    const xmlNode *root;
    const xmlNs *spaces[QB_XML_MOST_NAMESPACES];
    size_t count;
} borrowed_t;

void qb_put_markup(qb_writer_t *out, const char *markup)
{
    qb_put_bytes(out, markup, strlen(markup));
}

void qb_put_name(qb_writer_t *out, const char *prefix, const char *name)
{
    if (prefix) {
        qb_put_markup(out, prefix);
        qb_put_markup(out, ":");
    }
    qb_put_markup(out, name);
}

static void put_escaped(qb_writer_t *out, const char *text, const char *special)
{
    static const char *const references[] = {
        ['\t'] = "&#9;", ['\n'] = "&#10;", ['\r'] = "&#13;", ['"'] = "&quot;",
        ['&'] = "&amp;", ['<'] = "&lt;",   ['>'] = "&gt;"};
    for (;;) {
        size_t plain = strcspn(text, special);
        qb_put_bytes(out, text, plain);
        if (!text[plain])
            return;
        qb_put_markup(out, references[(unsigned char)text[plain]]);
        text += plain + 1;
    }
}

void qb_put_escaped(qb_writer_t *out, const char *text)
{
    put_escaped(out, text, "&<>\r");
}

static void put_attribute_text(qb_writer_t *out, const char *text)
{
    put_escaped(out, text, "&<>\r\n\t\"");
}

static void begin_attribute(qb_writer_t *out, const char *prefix,
                            const char *name)
{
    qb_put_markup(out, " ");
    qb_put_name(out, prefix, name);
    qb_put_markup(out, "=\"");
}

void qb_put_attribute(qb_writer_t *out, const char *prefix, const char *name,
                      const char *value)
{
    begin_attribute(out, prefix, name);
    put_attribute_text(out, value);
    qb_put_markup(out, "\"");
}

static const char *prefix_of(const xmlNs *ns)
{
    return ns ? (const char *)ns->prefix : NULL;
}

/* A length of 0 is the default namespace. */
static bool has_prefix(const xmlNs *ns, const char *prefix, size_t length)
{
    const char *own = prefix_of(ns);
    return own ? length && !strncmp(own, prefix, length) && !own[length]
               : !length;
}

static void borrow(borrowed_t *borrowed, const char *prefix, size_t length)
{
    for (size_t i = 0; i < borrowed->count; i++)
        if (has_prefix(borrowed->spaces[i], prefix, length))
            return;
    for (const xmlNode *node = borrowed->root;
         node && node->type == XML_ELEMENT_NODE; node = node->parent)
        for (const xmlNs *ns = node->nsDef; ns; ns = ns->next) {
            if (!has_prefix(ns, prefix, length))
                continue;
            if (node != borrowed->root &&
                borrowed->count < QB_COUNT(borrowed->spaces))
                borrowed->spaces[borrowed->count++] = ns;
            return;
        }
}

static void borrow_space(borrowed_t *borrowed, const xmlNs *ns)
{
    const char *prefix = prefix_of(ns);
    if (ns)
        borrow(borrowed, prefix, prefix ? strlen(prefix) : 0);
}

static bool is_name_byte(char byte)
{
    return (qb_lower(byte) >= 'a' && qb_lower(byte) <= 'z') ||
           qb_is_digit(byte) || byte == '_' || byte == '-' || byte == '.' ||
           (unsigned char)byte > '\x7f';
}

/* Values such as xsi:type="a:B" use prefixes where no parser sees them. */
static void borrow_for_text(borrowed_t *borrowed, const xmlNode *node)
{
    const char *text = (const char *)node->content;
    for (const char *colon = text ? strchr(text, ':') : NULL; colon;
         colon = strchr(colon + 1, ':')) {
        const char *start = colon;
        while (start > text && is_name_byte(start[-1]))
            start--;
        if (start < colon && is_name_byte(colon[1]))
            borrow(borrowed, start, (size_t)(colon - start));
    }
}

static bool is_disowned(const xmlNode *node, const borrowed_t *borrowed,
                        bool disown)
{
    qb_space_t space = qb_space_of(node->ns);
    if (!disown || qb_node_is_in(node, QB_SPACE_OURS, QB_UNKNOWN_ELEMENT))
        return false;
    return node == borrowed->root ||
           (space != QB_SPACE_NONE && space <= QB_SPACE_OURS);
}

static void borrow_for_tree(borrowed_t *borrowed, const xmlNode *node,
                            bool disown)
{
    if (node->type == XML_TEXT_NODE) {
        borrow_for_text(borrowed, node);
        return;
    }
    if (!is_disowned(node, borrowed, disown))
        borrow_space(borrowed, node->ns);
    for (const xmlAttr *each = node->properties; each; each = each->next) {
        borrow_space(borrowed, each->ns);
        for (const xmlNode *part = each->children; part; part = part->next)
            borrow_for_text(borrowed, part);
    }
    for (const xmlNode *child = node->children; child; child = child->next)
        borrow_for_tree(borrowed, child, disown);
}

/* A disowned element has declared our prefix already. */
static void put_declaration(qb_writer_t *out, const xmlNs *ns, bool disowned)
{
    const char *prefix = prefix_of(ns);
    const char *uri = ns->href ? (const char *)ns->href : "";
    if (!prefix)
        qb_put_attribute(out, NULL, "xmlns", uri);
    else if (!disowned || strcmp(prefix, qb_space_prefix(QB_SPACE_OURS)) != 0)
        qb_put_attribute(out, "xmlns", prefix, uri);
}

static void put_attributes(qb_writer_t *out, const xmlNode *node, bool disowned)
{
    const char *ours = qb_space_prefix(QB_SPACE_OURS);
    if (disowned)
        qb_put_attribute(out, ours, "element", qb_node_name(node));
    if (disowned && node->ns)
        qb_put_attribute(out, ours, "namespace", (const char *)node->ns->href);
    for (const xmlAttr *each = node->properties; each; each = each->next) {
        qb_space_t space = qb_space_of(each->ns);
        const char *prefix = prefix_of(each->ns);
        if (disowned && (space == QB_SPACE_OURS || space == QB_SPACE_INSTANCE ||
                         (prefix && !strcmp(prefix, ours))))
            continue;
        begin_attribute(out, prefix, (const char *)each->name);
        for (const xmlNode *part = each->children; part; part = part->next)
            if (part->content)
                put_attribute_text(out, (const char *)part->content);
        qb_put_markup(out, "\"");
    }
}

static void put_tree(qb_writer_t *out, const xmlNode *node,
                     const borrowed_t *borrowed, bool disown)
{
    if (node->type == XML_TEXT_NODE) {
        if (node->content)
            qb_put_escaped(out, (const char *)node->content);
        return;
    }
    bool disowned = is_disowned(node, borrowed, disown);
    const char *prefix =
        disowned ? qb_space_prefix(QB_SPACE_OURS) : prefix_of(node->ns);
    const char *name = disowned ? QB_UNKNOWN_ELEMENT : qb_node_name(node);

    qb_put_markup(out, "<");
    qb_put_name(out, prefix, name);
    if (disowned)
        qb_put_attribute(out, "xmlns", prefix, qb_space_uri(QB_SPACE_OURS));
    for (size_t i = 0; node == borrowed->root && i < borrowed->count; i++)
        put_declaration(out, borrowed->spaces[i], disowned);
    for (const xmlNs *ns = node->nsDef; ns; ns = ns->next)
        put_declaration(out, ns, disowned);
    put_attributes(out, node, disowned);
    qb_put_markup(out, node->children ? ">" : "/>");
    if (!node->children)
        return;

    for (const xmlNode *child = node->children; child; child = child->next)
        put_tree(out, child, borrowed, disown);
    qb_put_markup(out, "</");
    qb_put_name(out, prefix, name);
    qb_put_markup(out, ">");
}

void qb_put_element(qb_writer_t *out, xmlNode *element, bool disown)
{
    borrowed_t borrowed;
    borrowed.root = element;
    borrowed.count = 0;
    borrow_for_tree(&borrowed, element, disown);
    put_tree(out, element, &borrowed, disown);
}
