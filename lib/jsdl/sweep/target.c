#include "jsdl/sweep/target.h"

#include "core/text/text.h"
#include "job/words.h"
#include "jsdl/parse.h"
#include "jsdl/sweep/values.h"

#include <libxml/xpathInternals.h>
#include <math.h>
#include <string.h>

#define LONGEST_PATH 2000
/* One step of XPath can read the whole definition, so both count. */
#define MOST_WORK 2e9
#define PART_FUNCTION "qbid-substring"

/* Stands in for an outer substring(): notes which part, and keeps the node. */
static void note_part(xmlXPathParserContext *parser, int argument_count)
{
    qb_jsdl_finder_t *finder = parser->context->userData;
    if (argument_count != 2 && argument_count != 3) {
        xmlXPathErr(parser, XPATH_INVALID_ARITY);
        return;
    }
    finder->length = argument_count == 3 ? xmlXPathPopNumber(parser) : INFINITY;
    finder->first = xmlXPathPopNumber(parser);
}

/* These can take more than one pass over the definition in one step. */
static bool calls_unbounded_function(const char *path)
{
    static const char *const names[] = {
        "concat",          "contains",         "id",
        "substring-after", "substring-before", "translate"};
    for (size_t i = 0; i < QB_COUNT(names); i++)
        for (const char *at = path; (at = strstr(at, names[i]));) {
            at += strlen(names[i]);
            if (at[strspn(at, " \t\r\n")] == '(')
                return true;
        }
    return false;
}

static qbid_status_t prepare(qb_jsdl_finder_t *finder, xmlDoc *tree,
                             qbid_error_t *err)
{
    if (finder->xpath)
        return QBID_OK;
    finder->xpath = xmlXPathNewContext(tree);
    if (!finder->xpath)
        return qb_fail_memory(err);
    finder->xpath->userData = finder;
    return xmlXPathRegisterFunc(finder->xpath, BAD_CAST PART_FUNCTION,
                                note_part)
               ? qb_fail_memory(err)
               : QBID_OK;
}

/* The draft has no NamespaceBinding, and uses the prefixes in force. */
static void bind_declared(xmlXPathContext *xpath, const xmlNode *node)
{
    if (!node || node->type != XML_ELEMENT_NODE)
        return;
    bind_declared(xpath, node->parent);
    for (const xmlNs *ns = node->nsDef; ns; ns = ns->next)
        if (ns->prefix)
            xmlXPathRegisterNs(xpath, ns->prefix, ns->href);
}

static void bind_prefixes(xmlXPathContext *xpath, qb_jsdl_source_t *source,
                          xmlNode *parameter)
{
    if (!qb_xml_child(parameter, QB_XML_SWEEP, "NamespaceBinding"))
        bind_declared(xpath, parameter);
    QB_EACH_ELEMENT (child, parameter) {
        char prefix[LONGEST_PATH];
        if (!qb_xml_is(child, "NamespaceBinding"))
            continue;
        const char *word =
            qb_xml_word(qb_xml_attribute(child, "prefix"), &source->scratch);
        if (strlen(word) >= sizeof prefix)
            continue; /* No path is long enough to use it. */
        memcpy(prefix, word, strlen(word) + 1);
        xmlXPathRegisterNs(xpath, BAD_CAST prefix,
                           BAD_CAST qb_xml_word(qb_xml_attribute(child, "ns"),
                                                &source->scratch));
    }
}

/* Paths start at the definition, whatever it is wrapped in. */
static xmlXPathObject *evaluate_alone(xmlXPathContext *xpath, const char *path,
                                      xmlNode *definition)
{
    xmlDoc *tree = definition->doc;
    xmlNode *root = tree->children;
    const xmlNode links = *definition;
    tree->children = tree->last = definition;
    definition->parent = (xmlNode *)tree;
    definition->prev = definition->next = NULL;

    xmlXPathObject *result =
        xmlXPathNodeEval((xmlNode *)tree, BAD_CAST path, xpath);

    tree->children = tree->last = root;
    definition->parent = links.parent;
    definition->prev = links.prev;
    definition->next = links.next;
    return result;
}

#if LIBXML_VERSION >= 20911
static xmlXPathObject *follow(qb_jsdl_finder_t *finder, const char *path,
                              xmlNode *definition, double weight)
{
    xmlXPathContext *xpath = finder->xpath;
    xpath->opCount = 0;
    xpath->opLimit =
        (unsigned long)fmax(1, ceil((MOST_WORK - finder->work) / weight));
    xmlXPathObject *result = evaluate_alone(xpath, path, definition);
    finder->work += (double)xpath->opCount * weight;
    return result;
}
#else
/* Whether a part of a path, met at any node, can lead to all the others. */
static bool fans_out(const char *at, char before)
{
    bool follows_step = before && !strchr("[(|,=<>+-*/ \t\r\n", before);
    if (*at == '/')
        return at[1] == '/' || (before && before != '/' && !follows_step);
    return (*at == ':' || *at == '.') && at[1] == *at;
}

/* These releases cannot stop a path, so it is charged its worst case first. */
static xmlXPathObject *follow(qb_jsdl_finder_t *finder, const char *path,
                              xmlNode *definition, double weight)
{
    double steps = 1;
    char before = '\0';
    for (const char *at = path; *at; at++) {
        if (fans_out(at, before))
            steps *= weight / QB_JSDL_NODE_WEIGHT;
        /* After these, "*" is a step and not a product. */
        bool is_wildcard = *at == '*' && before && strchr("/:", before);
        before = (char)(is_wildcard ? ']' : *at);
    }
    finder->work += (steps + (double)strlen(path)) * weight;
    return finder->work < MOST_WORK
               ? evaluate_alone(finder->xpath, path, definition)
               : NULL;
}
#endif

/* What follows "substring" if the path is a call of it; else NULL. */
static const char *substring_arguments(const char *path)
{
    static const char *const spellings[] = {"substring", "fn:substring"};
    for (size_t i = 0; i < QB_COUNT(spellings); i++) {
        size_t length = strlen(spellings[i]);
        if (!strncmp(path, spellings[i], length) &&
            path[length + strspn(path + length, " \t\r\n")] == '(')
            return path + length;
    }
    return NULL;
}

/* XPath counts characters from 1, and rounds. */
static size_t byte_at(const char *text, double position)
{
    size_t offset = 0;
    for (size_t character = 1; text[offset] && (double)character < position;
         character++)
        while (qb_continues_character(text[++offset]))
            continue;
    return offset;
}

static qbid_status_t narrow(const qb_jsdl_finder_t *finder,
                            qb_jsdl_source_t *source, const xmlNode *match,
                            qb_jsdl_target_t *target, qbid_error_t *err)
{
    const xmlNode *only = target->node->children;
    if (only && (only->type != XML_TEXT_NODE || only->next))
        return qb_jsdl_fail(err, source, match,
                            "substring() needs a plain text, and %.80s holds "
                            "elements",
                            qb_xml_name(target->node));
    const char *text = only ? qb_or_empty((const char *)only->content) : "";
    double first = floor(finder->first + 0.5);
    target->start = byte_at(text, first);
    target->end = byte_at(text, first + floor(finder->length + 0.5));
    if (target->start >= target->end) {
        qb_jsdl_note(source, match,
                     "the sweep's substring() selects nothing of %.80s "
                     "'%.80s', which is left as it is",
                     qb_xml_name(target->node), text);
        target->node = NULL;
    }
    return QBID_OK;
}

static qbid_status_t choose_node(qb_jsdl_source_t *source, const xmlNode *match,
                                 const char *path, xmlXPathObject *result,
                                 qb_jsdl_target_t *target, qbid_error_t *err)
{
    if (!result)
        return qb_jsdl_fail(err, source, match,
                            "the sweep's path '%.200s' is not valid, or uses "
                            "an unknown prefix or function",
                            path);
    const xmlNodeSet *found =
        result->type == XPATH_NODESET ? result->nodesetval : NULL;
    xmlNode *node = found && found->nodeNr ? found->nodeTab[0] : NULL;
    if (node && node->type == XML_TEXT_NODE)
        node = node->parent;
    if (!node ||
        (node->type != XML_ELEMENT_NODE && node->type != XML_ATTRIBUTE_NODE))
        return qb_jsdl_fail(err, source, match,
                            "the sweep's path '%.200s' selects no element or "
                            "attribute",
                            path);
    if (found->nodeNr > 1)
        qb_jsdl_note(source, match,
                     "the sweep's path '%.200s' selects %d nodes; the first "
                     "is swept",
                     path, found->nodeNr);
    target->node = node;
    return QBID_OK;
}

qbid_status_t qb_jsdl_target_find(qb_jsdl_finder_t *finder,
                                  qb_jsdl_source_t *source, xmlNode *definition,
                                  size_t weight, xmlNode *parameter,
                                  qb_jsdl_target_t *target, qbid_error_t *err)
{
    if (xmlChildElementCount(parameter) > QB_XML_MOST_NAMESPACES + 1)
        return qb_fail_at(err, QBID_ERR_LIMIT, qb_jsdl_place(source, parameter),
                          "more than %d NamespaceBindings",
                          QB_XML_MOST_NAMESPACES);
    QB_TRY(prepare(finder, definition->doc, err));
    xmlXPathContext *xpath = finder->xpath;
    bind_prefixes(xpath, source, parameter);
    const xmlNode *match = qb_xml_child(parameter, QB_XML_SWEEP, "Match");
    if (!match)
        match = parameter;
    const char *path = qb_xml_word(match, &source->scratch);
    if (strlen(path) > LONGEST_PATH)
        return qb_fail_at(err, QBID_ERR_LIMIT, qb_jsdl_place(source, match),
                          "a sweep's path is longer than %d bytes",
                          LONGEST_PATH);
    const char *arguments = substring_arguments(path);
    char call[sizeof PART_FUNCTION + LONGEST_PATH];
    if (arguments)
        memcpy(stpcpy(call, PART_FUNCTION), arguments, strlen(arguments) + 1);

    xmlXPathObject *result = calls_unbounded_function(path)
                                 ? NULL
                                 : follow(finder, arguments ? call : path,
                                          definition, (double)weight);
    xmlXPathRegisteredNsCleanup(xpath);

    *target = (qb_jsdl_target_t){.whole = !arguments};
    qbid_status_t status =
        finder->work >= MOST_WORK
            ? qb_fail_at(err, QBID_ERR_LIMIT, qb_jsdl_place(source, match),
                         "the sweep's paths take too long to follow")
            : choose_node(source, match, path, result, target, err);
    xmlXPathFreeObject(result);
    if (status != QBID_OK || target->whole)
        return status;
    return narrow(finder, source, match, target, err);
}

static bool is_inside(const xmlNode *node, const xmlNode *ancestor)
{
    /* An element's own attributes are not among its contents. */
    if (node->type == XML_ATTRIBUTE_NODE)
        node = node->parent;
    for (node = node->parent; node; node = node->parent)
        if (node == ancestor)
            return true;
    return false;
}

bool qb_jsdl_targets_overlap(const qb_jsdl_target_t *a,
                             const qb_jsdl_target_t *b)
{
    if (a->node == b->node)
        return a->whole || b->whole || (a->start < b->end && b->start < a->end);
    return is_inside(a->node, b->node) || is_inside(b->node, a->node);
}

void qb_jsdl_finder_release(qb_jsdl_finder_t *finder)
{
    xmlXPathFreeContext(finder->xpath);
}
