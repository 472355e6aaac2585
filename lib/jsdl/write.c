/* Writing a document, and the elements that have children. */
#include "jsdl/markup.h"
#include "jsdl/parse.h"
#include "jsdl/write_value.h"

#include <libxml/parserInternals.h>
#include <math.h>
#include <qbid/jsdl.h>
#include <stdlib.h>

#define FOREIGN_PROGRAM_PREFIX "app"

static void write_rows(qb_jsdl_writing_t *writing,
                       const qb_jsdl_element_t *table);

static xmlNs *declare(qb_jsdl_writing_t *writing, xmlNode *element,
                      const char *uri, const char *prefix)
{
    xmlNs *ns =
        element ? xmlNewNs(element, BAD_CAST uri, BAD_CAST prefix) : NULL;
    writing->failed |= !ns;
    return ns;
}

static void take_back(xmlNode *element)
{
    xmlUnlinkNode(element);
    xmlFreeNode(element);
}

static const qb_job_extras_t *extras_of(const qb_jsdl_writing_t *writing)
{
    return writing->part ? &writing->part->extras : &writing->details->extras;
}

static void write_foreign_attributes(qb_jsdl_writing_t *writing,
                                     xmlNode *element, int place)
{
    const qb_job_extras_t *extras = extras_of(writing);
    size_t written = 0;
    for (size_t i = 0; i < extras->count; i++) {
        const qb_job_extra_t *extra = &extras->items[i];
        if (extra->place != place || !extra->name)
            continue;
        char prefix[QB_NUMBER_SIZE];
        qb_format(prefix, sizeof prefix, "a%zu", ++written);
        qb_jsdl_write_attribute(writing, element,
                                declare(writing, element, extra->space, prefix),
                                extra->name, extra->text);
    }
}

static void write_foreign_elements(qb_jsdl_writing_t *writing, xmlNode *parent,
                                   int place)
{
    const qb_job_extras_t *extras = extras_of(writing);
    for (size_t i = 0; i < extras->count; i++) {
        if (extras->items[i].place != place || extras->items[i].name)
            continue;
        /* It is markup already. As a comment, it is merged with no text. */
        xmlNode *markup = xmlNewComment(BAD_CAST extras->items[i].text);
        if (!xmlAddChild(parent, markup)) {
            writing->failed = true;
            xmlFreeNode(markup);
        }
    }
}

static void write_label(qb_jsdl_writing_t *writing, xmlNode *element,
                        const char *name, const char *label)
{
    if (qb_is_label(qb_or_empty(label)))
        qb_jsdl_write_attribute(writing, element, NULL, name, label);
}

/* Foreign elements follow the element where its schema has no room for them. */
static void write_contents(qb_jsdl_writing_t *writing, xmlNode *element,
                           const qb_jsdl_element_t *row)
{
    if (!element)
        return;
    int place = row->kind == QB_JSDL_PART ? QB_IN_PART : row->field;
    write_foreign_attributes(writing, element, place);
    writing->parent = element;
    write_rows(writing, row->children);
    writing->parent = element->parent;

    bool has_room = row != &qb_jsdl_posix && row != &qb_jsdl_hpc &&
                    (row->kind != QB_JSDL_NAMING_GROUP || element->children);
    write_foreign_elements(writing, has_room ? element : element->parent,
                           place);
    if (!element->children && place != QB_IN_PART &&
        place != QB_IN_DESCRIPTION && place != QB_IN_DEFINITION)
        take_back(element);
}

static void write_parts(qb_jsdl_writing_t *writing,
                        const qb_jsdl_element_t *row)
{
    const qb_job_parts_t *parts = &writing->details->parts[row->field];
    for (size_t i = 0; i < parts->count; i++) {
        writing->part = &parts->items[i];
        xmlNode *element =
            qb_jsdl_write_element(writing, row->space, row->name, "");
        write_label(writing, element, "name",
                    writing->part->texts[QB_PART_NAME]);
        write_contents(writing, element, row);
    }
    writing->part = NULL;
}

static void write_program_as(qb_jsdl_writing_t *writing,
                             const qb_jsdl_element_t *row)
{
    const qbid_job_t *job = writing->job;
    xmlNode *element =
        qb_jsdl_write_element(writing, row->space, row->name, "");
    if (row->space == QB_XML_FOREIGN)
        xmlSetNs(element,
                 declare(writing, element,
                         qb_job_any_text(job, QB_JOB_PROGRAM_NAMESPACE),
                         FOREIGN_PROGRAM_PREFIX));
    write_label(writing, element, "name",
                qb_job_any_text(job, QB_JOB_PROGRAM_LABEL));
    writing->as_hpc = row == &qb_jsdl_hpc;
    writing->needs_posix = false;
    write_contents(writing, element, row);
    writing->as_hpc = false;
}

static bool is_parallel(const qbid_job_t *job)
{
    return !isnan(qb_job_any_number(job, QBID_JOB_PROCESSES)) ||
           !isnan(qb_job_any_number(job, QBID_JOB_PROCESSES_PER_NODE)) ||
           !isnan(qb_job_any_number(job, QBID_JOB_THREADS)) ||
           *qb_job_any_text(job, QBID_JOB_PARALLELISM);
}

/* Only by these does a reader know a foreign element for a program. */
static bool has_command(const qbid_job_t *job)
{
    return *qb_job_any_text(job, QBID_JOB_EXECUTABLE) ||
           qbid_job_item(job, QBID_LIST_ARGUMENTS, 0);
}

/* In the element that it was read from, if that can still hold all of it. */
static void write_program(qb_jsdl_writing_t *writing)
{
    const qbid_job_t *job = writing->job;
    const char *name = qb_job_any_text(job, QB_JOB_PROGRAM_ELEMENT);
    bool is_foreign = *qb_job_any_text(job, QB_JOB_PROGRAM_NAMESPACE);
    qb_jsdl_element_t foreign = {name, QB_XML_FOREIGN, QB_JSDL_PROGRAM,
                                 QB_IN_PROGRAM, qb_jsdl_posix.children};
    const qb_jsdl_element_t *row = &qb_jsdl_posix;
    if (is_parallel(job) ||
        (!is_foreign && qb_is_word(name, strlen(name), qb_jsdl_spmd.name)))
        row = &qb_jsdl_spmd;
    else if (is_foreign)
        row = has_command(job) ? &foreign : &qb_jsdl_posix;
    else if (*name)
        row = &qb_jsdl_hpc;

    const xmlNode *before = writing->parent->last;
    write_program_as(writing, row);
    if (row == &qb_jsdl_hpc && writing->needs_posix) {
        while (writing->parent->last != before)
            take_back(writing->parent->last);
        write_program_as(writing, &qb_jsdl_posix);
    }
}

static void write_rows(qb_jsdl_writing_t *writing,
                       const qb_jsdl_element_t *table)
{
    for (const qb_jsdl_element_t *row = table; row->name; row++) {
        if (row->space == QB_XML_NONE)
            continue;
        if (row->kind == QB_JSDL_PART) {
            write_parts(writing, row);
        } else if (row->kind == QB_JSDL_PROGRAM) {
            write_program(writing);
        } else if (row->children) {
            write_contents(
                writing,
                qb_jsdl_write_element(writing, row->space, row->name, ""), row);
        } else {
            qb_jsdl_write_value(writing, row);
        }
    }
}

/* libxml2 would not indent an element that holds ready markup. */
static void indent(qb_jsdl_writing_t *writing, xmlNode *element, int depth)
{
    static const xmlChar line[] = "\n                ";
    if (!element->children || element->children->type == XML_TEXT_NODE)
        return;
    for (xmlNode *child = element->children; child; child = child->next) {
        writing->failed |=
            !xmlAddPrevSibling(child, xmlNewTextLen(line, 3 + 2 * depth));
        indent(writing, child, depth + 1);
    }
    writing->failed |=
        !xmlAddChild(element, xmlNewTextLen(line, 1 + 2 * depth));
}

/* Marks the namespaces that are used, and lets ready markup out unescaped. */
static void finish(xmlNode *node)
{
    if (node->type == XML_COMMENT_NODE) {
        node->type = XML_TEXT_NODE;
        node->name = xmlStringTextNoenc;
    }
    if (node->type == XML_TEXT_NODE)
        return;
    node->ns->_private = node;
    for (const xmlAttr *each = node->properties; each; each = each->next)
        if (each->ns)
            each->ns->_private = node;
    for (xmlNode *child = node->children; child; child = child->next)
        finish(child);
}

static void write_document(qb_jsdl_writing_t *writing, xmlNode *root,
                           qb_writer_t *out)
{
    for (qb_xml_space_t space = QB_XML_CORE; space <= QB_XML_INSTANCE; space++)
        writing->spaces[space] = declare(writing, root, qb_xml_space_uri(space),
                                         qb_xml_space_prefix(space));
    xmlSetNs(root, writing->spaces[QB_XML_CORE]);
    const char *id = qb_job_text(writing->job, QBID_JOB_ID);
    if (qb_jsdl_is_valid_id(id))
        write_label(writing, root, "id", id);
    write_contents(writing, root, &qb_jsdl_definition);
    if (writing->needs_spaces)
        qb_jsdl_write_attribute(writing, root, NULL, "xml:space", "preserve");
    if (writing->failed || writing->unfit)
        return;
    indent(writing, root, 0);
    finish(root);
    for (xmlNs **link = &root->nsDef, *ns; (ns = *link);) {
        if (ns->_private) {
            link = &ns->next;
        } else {
            *link = ns->next;
            xmlFreeNs(ns);
        }
    }
    qb_xml_append(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    qb_xml_dump(out, root);
    qb_put_bytes(out, "\n", sizeof "\n");
}

static qbid_status_t check_result(const qb_jsdl_writing_t *writing,
                                  const qb_writer_t *out, qbid_error_t *err)
{
    if (writing->failed || out->failed)
        return qb_fail_memory(err);
    if (writing->unfit)
        return qb_fail(err, QBID_ERR_INVALID,
                       "the text for %s has a control character or is not "
                       "UTF-8, so XML cannot hold it",
                       writing->unfit);
    if (out->size > QBID_JSDL_MAX_SIZE)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "the document would be larger than %d bytes",
                       QBID_JSDL_MAX_SIZE);
    return QBID_OK;
}

qbid_status_t qbid_job_to_jsdl(const qbid_job_t *job, char **text,
                               qbid_error_t *err)
{
    static const qb_job_details_t no_details;
    if (!job || !text)
        return qb_fail_null(err);
    qb_jsdl_writing_t writing = {
        .job = job, .details = job->details ? job->details : &no_details};
    qb_xml_handlers_t hosts = qb_xml_enter(&writing.failed);
    qb_writer_t out = {0};
    xmlNode *root = xmlNewNode(NULL, BAD_CAST qb_jsdl_definition.name);
    write_document(&writing, root, &out);
    xmlFreeNode(root);
    qb_xml_leave(&hosts);

    qbid_status_t status = check_result(&writing, &out, err);
    if (status == QBID_OK)
        *text = (char *)out.bytes;
    else
        free(out.bytes);
    return status;
}
