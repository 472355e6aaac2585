#include "jsdl/parse.h"

#include "core/text/text.h"
#include "jsdl/node.h"

#include <libxml/SAX2.h>
#include <libxml/parserInternals.h>
#include <pthread.h>
#include <qbid/jsdl.h>
#include <string.h>

#define MOST_DEPTH 100
#define MOST_NODES 300000
/* libxml2's table of names slows down as it fills. */
#define MOST_NAMES 50000
#define MOST_ATTRIBUTES 256
#define LONGEST_NAMESPACE 1024
/* Just under libxml2's own limit, which it reports as other errors. */
#define LONGEST_TEXT 9900000

#if LIBXML_VERSION >= 21200
typedef const xmlError xml_error_t;
#else
typedef xmlError xml_error_t;
#endif

typedef struct parsing {
    xmlParserCtxt *context;
    const char *name, *next, *end;
    size_t depth, nodes;
    size_t fed, decoded;            /* Bytes since the last tag. */
    int namespaces[MOST_DEPTH + 1]; /* In force at each depth. */
    qbid_status_t status;           /* The first failure. */
    qbid_error_t *err;
} parsing_t;

/* Some calls of libxml2 2.9 report a failed allocation only in this way. */
static void note_lack_of_memory(void *failed, xml_error_t *error)
{
    *(bool *)failed |= error->code == XML_ERR_NO_MEMORY;
}

static void ignore_message(void *data, const char *pattern, ...)
{
    (void)data;
    (void)pattern;
}

qb_xml_handlers_t qb_xml_enter(bool *failed)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, xmlInitParser);
    qb_xml_handlers_t hosts = {xmlStructuredError, xmlGenericError,
                               xmlStructuredErrorContext,
                               xmlGenericErrorContext};
    xmlSetStructuredErrorFunc(failed, note_lack_of_memory);
    xmlSetGenericErrorFunc(NULL, ignore_message);
    return hosts;
}

void qb_xml_leave(const qb_xml_handlers_t *hosts)
{
    xmlSetStructuredErrorFunc(hosts->structured_data, hosts->structured);
    xmlSetGenericErrorFunc(hosts->generic_data, hosts->generic);
}

static parsing_t *parsing_of(void *context)
{
    return ((xmlParserCtxt *)context)->_private;
}

static qb_place_t current_place(const parsing_t *parsing)
{
    return (qb_place_t){parsing->name,
                        (uint64_t)xmlSAX2GetLineNumber(parsing->context), 0};
}

static void pass_limit(parsing_t *parsing, int most, const char *what)
{
    if (parsing->status == QBID_OK)
        parsing->status =
            qb_fail_at(parsing->err, QBID_ERR_LIMIT, current_place(parsing),
                       "more than %d %s", most, what);
}

static void record_error(void *data, xml_error_t *error)
{
    parsing_t *parsing = data;
    /* A namespace's name need not be a proper URI to be compared. */
    if (parsing->status != QBID_OK || error->level < XML_ERR_ERROR ||
        error->code == XML_WAR_NS_URI)
        return;
    const char *message = error->message ? error->message : "";
    qb_place_t place = {parsing->name, (uint64_t)error->line,
                        error->line ? (uint64_t)error->int2 : 0};
    int length = (int)strcspn(message, "\n");

    if (error->code == XML_ERR_NO_MEMORY)
        parsing->status = qb_fail_memory(parsing->err);
    else if (error->domain == XML_FROM_I18N)
        parsing->status = qb_fail_at(
            parsing->err, QBID_ERR_FORMAT, place,
            "not in the encoding that it declares: %.*s", length, message);
    else
        parsing->status =
            qb_fail_at(parsing->err, QBID_ERR_FORMAT, place,
                       "not well-formed XML: %.*s", length, message);
}

static void on_error(void *context, xml_error_t *error)
{
    record_error(parsing_of(context), error);
}

static void on_doctype(void *context, const xmlChar *name,
                       const xmlChar *public_id, const xmlChar *system_id)
{
    (void)name;
    (void)public_id;
    (void)system_id;
    parsing_t *parsing = parsing_of(context);
    if (parsing->status == QBID_OK)
        parsing->status = qb_fail_at(
            parsing->err, QBID_ERR_FORMAT, current_place(parsing),
            "a DOCTYPE is refused, since it can define entities; remove it");
    xmlStopParser(context);
}

static void check_element(parsing_t *parsing, int namespace_count,
                          const xmlChar **namespaces, int attribute_count)
{
    parsing->nodes += 1 + (size_t)namespace_count + (size_t)attribute_count;
    if (parsing->nodes > MOST_NODES)
        pass_limit(parsing, MOST_NODES, "elements and attributes");
    if (attribute_count > MOST_ATTRIBUTES)
        pass_limit(parsing, MOST_ATTRIBUTES, "attributes in one element");
    for (int i = 0; i < 2 * namespace_count; i++)
        if (namespaces[i] &&
            strlen((const char *)namespaces[i]) > LONGEST_NAMESPACE)
            pass_limit(parsing, LONGEST_NAMESPACE, "bytes in a namespace");
    if (parsing->depth == MOST_DEPTH) {
        pass_limit(parsing, MOST_DEPTH, "levels of nested elements");
        return;
    }
    int in_force = parsing->namespaces[parsing->depth] + namespace_count;
    parsing->namespaces[++parsing->depth] = in_force;
    if (in_force > QB_XML_MOST_NAMESPACES)
        pass_limit(parsing, QB_XML_MOST_NAMESPACES, "namespaces in force");
}

static void on_start(void *context, const xmlChar *name, const xmlChar *prefix,
                     const xmlChar *uri, int namespace_count,
                     const xmlChar **namespaces, int attribute_count,
                     int defaulted, const xmlChar **attributes)
{
    parsing_t *parsing = parsing_of(context);
    parsing->fed = parsing->decoded = 0;
    check_element(parsing, namespace_count, namespaces, attribute_count);
    if (parsing->status != QBID_OK)
        xmlStopParser(context);
    else
        xmlSAX2StartElementNs(context, name, prefix, uri, namespace_count,
                              namespaces, attribute_count, defaulted,
                              attributes);
}

static void on_end(void *context, const xmlChar *name, const xmlChar *prefix,
                   const xmlChar *uri)
{
    parsing_t *parsing = parsing_of(context);
    parsing->fed = parsing->decoded = 0;
    parsing->depth--;
    xmlSAX2EndElementNs(context, name, prefix, uri);
}

static void check_length(parsing_t *parsing, size_t length)
{
    if (length > LONGEST_TEXT)
        pass_limit(parsing, LONGEST_TEXT, "bytes in one text or tag");
}

static void on_text(void *context, const xmlChar *text, int length)
{
    parsing_t *parsing = parsing_of(context);
    parsing->decoded += (size_t)length;
    check_length(parsing, parsing->decoded);
    if (parsing->status == QBID_OK)
        xmlSAX2Characters(context, text, length);
}

/* Half of a tree's nodes would be this. Only foreign elements need it kept. */
static void on_indentation(void *context, const xmlChar *text, int length)
{
    const xmlNode *parent = ((xmlParserCtxt *)context)->node;
    qb_xml_space_t space = qb_xml_space_of(parent ? parent->ns : NULL);
    if (space == QB_XML_NONE || space == QB_XML_FOREIGN)
        on_text(context, text, length);
}

/*
 * Feeding the parser by parts lets us stop it after an error, and inside a
 * tag: older releases compare all pairs of attributes before on_start() runs.
 */
static int feed(void *data, char *buffer, int room)
{
    parsing_t *parsing = data;
#if LIBXML_VERSION < 21200
    /* Each takes 5 slots of an array that doubles, and a namespace takes 2. */
    if (parsing->context->maxatts > 4 * 5 * MOST_ATTRIBUTES)
        pass_limit(parsing, MOST_ATTRIBUTES, "attributes in one element");
    if (parsing->context->nsNr > 2 * QB_XML_MOST_NAMESPACES)
        pass_limit(parsing, QB_XML_MOST_NAMESPACES, "namespaces in force");
#endif
    if (xmlDictSize(parsing->context->dict) > MOST_NAMES)
        pass_limit(parsing, MOST_NAMES, "different names");
    check_length(parsing, parsing->fed);
    size_t size = (size_t)(parsing->end - parsing->next);
    if (parsing->status != QBID_OK)
        return 0;
    if (size > (size_t)room)
        size = (size_t)room;
    memcpy(buffer, parsing->next, size);
    parsing->next += size;
    parsing->fed += size;
    return (int)size;
}

static void set_callbacks(xmlSAXHandler *sax)
{
    /* Undoes the defaults that a host can change for the whole thread. */
    xmlSAXVersion(sax, 2);
    sax->characters = on_text;
    sax->ignorableWhitespace = on_indentation;
    sax->comment = NULL;
    sax->processingInstruction = NULL;
    sax->internalSubset = on_doctype;
    sax->startElementNs = on_start;
    sax->endElementNs = on_end;
    sax->serror = on_error;
}

qbid_status_t qb_xml_parse(const void *bytes, size_t size, const char *name,
                           xmlDoc **out, qbid_error_t *err)
{
    qb_place_t whole = {name, 0, 0};
    if (!size)
        return qb_fail_at(err, QBID_ERR_FORMAT, whole, "the document is empty");
    if (size > QBID_JSDL_MAX_SIZE)
        return qb_fail_at(err, QBID_ERR_LIMIT, whole,
                          "the document is larger than %d bytes",
                          QBID_JSDL_MAX_SIZE);
    parsing_t parsing = {.context = xmlNewParserCtxt(),
                         .name = name,
                         .next = bytes,
                         .end = (const char *)bytes + size,
                         .err = err};
    if (!parsing.context)
        return qb_fail_memory(err);
    parsing.context->_private = &parsing;
    set_callbacks(parsing.context->sax);

    /* Errors of encoding bypass the context. */
    void *failed = xmlStructuredErrorContext;
    xmlSetStructuredErrorFunc(&parsing, record_error);
    xmlDoc *tree =
        xmlCtxtReadIO(parsing.context, feed, NULL, &parsing, NULL, NULL,
                      XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_COMPACT |
                          XML_PARSE_BIG_LINES);
    xmlSetStructuredErrorFunc(failed, note_lack_of_memory);
    xmlFreeParserCtxt(parsing.context);

    if (parsing.status == QBID_OK && !xmlDocGetRootElement(tree))
        parsing.status = qb_fail_memory(err);
    if (parsing.status == QBID_OK)
        *out = tree;
    else
        xmlFreeDoc(tree);
    return parsing.status;
}
