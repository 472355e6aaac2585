/* Walking the elements that have children. */
#include "jsdl/read/read.h"

#include "jsdl/read/dialect.h"
#include "jsdl/read/value.h"

#include <string.h>

static qbid_status_t read_children(qb_jsdl_reading_t *reading, xmlNode *node,
                                   const qb_jsdl_element_t *table);

static bool names(const qb_jsdl_element_t *row, const xmlNode *node,
                  qb_xml_space_t space)
{
    return (row->space == QB_XML_OURS) == (space == QB_XML_OURS) &&
           qb_xml_is(node, row->name);
}

/* GridSAM and others put POSIX's children in an element of their own. */
static bool is_foreign_program(xmlNode *node)
{
    return qb_xml_is(node->parent, "Application") &&
           (qb_xml_child(node, QB_XML_POSIX, "Executable") ||
            qb_xml_child(node, QB_XML_POSIX, "Argument"));
}

static bool is_program(xmlNode *node, qb_xml_space_t space)
{
    if (space == QB_XML_FOREIGN)
        return is_foreign_program(node);
    return qb_xml_space_is_jsdl(space) &&
           (qb_xml_is(node, qb_jsdl_posix.name) ||
            qb_xml_is(node, qb_jsdl_hpc.name) ||
            qb_xml_is(node, qb_jsdl_spmd.name));
}

static const qb_jsdl_element_t *find_row(const qb_jsdl_reading_t *reading,
                                         const qb_jsdl_element_t *table,
                                         xmlNode *node)
{
    qb_xml_space_t space = qb_xml_space_of(node->ns);
    for (const qb_jsdl_element_t *row = table; row->name; row++) {
        if (row->kind == QB_JSDL_PROGRAM && is_program(node, space))
            return row;
        if (space > QB_XML_OURS || !names(row, node, space))
            continue;
        /* Once a text is set, a list of the same name takes the others. */
        if (row[1].kind == QB_JSDL_ITEM && names(&row[1], node, space) &&
            *qb_jsdl_earlier_text(reading, row->field))
            return &row[1];
        return row;
    }
    return NULL;
}

static const qb_jsdl_element_t *find_misplaced(const qb_jsdl_reading_t *reading,
                                               xmlNode *node)
{
    /* These mean different things in different parents. */
    static const char *const ambiguous[] = {"Description", "Name", "Offer",
                                            "Bid", NULL};
    if (reading->part || qb_xml_space_of(node->ns) > QB_XML_OURS ||
        qb_find_word(ambiguous, qb_xml_name(node)))
        return NULL;
    const qb_jsdl_element_t *row = NULL;
    for (size_t i = 0; !row && qb_jsdl_main_tables[i]; i++)
        row = find_row(reading, qb_jsdl_main_tables[i], node);
    return row;
}

static qbid_status_t read_group(qb_jsdl_reading_t *reading, xmlNode *node,
                                const qb_jsdl_element_t *table,
                                qb_jsdl_place_t place)
{
    qb_jsdl_place_t outer = reading->place;
    bool is_first =
        place != QB_IN_PARENT && !(reading->places_seen >> place & 1);
    if (place != QB_IN_PARENT)
        reading->place = place;
    reading->places_seen |= 1U << place;
    QB_TRY(qb_jsdl_keep_attributes(reading, node, is_first));
    QB_TRY(read_children(reading, node, table));
    reading->place = outer;
    return QBID_OK;
}

/* Other readers, and the paths of a sweep, expect the same element back. */
static qbid_status_t remember_program(qb_jsdl_reading_t *reading,
                                      const xmlNode *node)
{
    qbid_job_t *job = reading->job;
    bool is_foreign = qb_xml_space_of(node->ns) == QB_XML_FOREIGN;
    if (*qb_job_any_text(job, QB_JOB_PROGRAM_NAMESPACE) ||
        (!is_foreign && qb_xml_is(node, qb_jsdl_posix.name)))
        return QBID_OK;
    if (is_foreign)
        QB_TRY(qb_job_put_text(job, QB_JOB_PROGRAM_NAMESPACE,
                               (const char *)node->ns->href, reading->err));
    return qb_job_put_text(job, QB_JOB_PROGRAM_ELEMENT, qb_xml_name(node),
                           reading->err);
}

static qbid_status_t read_program(qb_jsdl_reading_t *reading, xmlNode *node,
                                  const qb_jsdl_element_t *row)
{
    QB_TRY(remember_program(reading, node));
    QB_TRY(qb_jsdl_read_label(reading, qb_xml_attribute(node, "name"),
                              QB_JOB_PROGRAM_LABEL));
    QB_TRY(read_group(reading, node, row->children, QB_IN_PROGRAM));
    reading->has_arguments =
        qbid_job_item(reading->job, QBID_LIST_ARGUMENTS, 0) != NULL;
    return QBID_OK;
}

static qbid_status_t read_part(qb_jsdl_reading_t *reading, xmlNode *node,
                               const qb_jsdl_element_t *row)
{
    const xmlNode *name = qb_xml_attribute(node, "name");
    if (row->field == QB_FILE_SYSTEMS &&
        !qb_is_label(qb_xml_word(name, &reading->source->scratch)))
        return qb_jsdl_set_aside(reading, node, "has no valid name");

    qb_job_part_t part = {0};
    reading->part = &part;
    reading->places_seen &= (1U << QB_IN_PART) - 1;
    qbid_status_t status = qb_jsdl_read_label(reading, name, QB_PART_NAME);
    if (status == QBID_OK)
        status = read_group(reading, node, row->children, QB_IN_PART);
    reading->part = NULL;
    if (status != QBID_OK) {
        qb_part_release(&part);
        return status;
    }
    status = qb_job_add_part(reading->job, (qb_job_part_kind_t)row->field,
                             &part, reading->err);
    return qb_jsdl_locate(reading->source, node, status, reading->err);
}

static qbid_status_t read_element(qb_jsdl_reading_t *reading, xmlNode *node,
                                  const qb_jsdl_element_t *table)
{
    const qb_jsdl_element_t *row = find_row(reading, table, node);
    if (!row) {
        row = find_misplaced(reading, node);
        if (!row)
            return qb_jsdl_read_other(reading, node);
        qb_jsdl_note(reading->source, node,
                     "%s does not belong in %.80s, but is read", row->name,
                     qb_xml_name(node->parent));
        reading->is_grisu |=
            row->kind == QB_JSDL_RANGE && row->field == QBID_RANGE_CPU_TIME;
    }
    switch (row->kind) {
    case QB_JSDL_GROUP:
    case QB_JSDL_NAMING_GROUP:
        return read_group(reading, node, row->children,
                          (qb_jsdl_place_t)row->field);
    case QB_JSDL_PROGRAM:
        return read_program(reading, node, row);
    case QB_JSDL_PART:
        return read_part(reading, node, row);
    default:
        return qb_jsdl_read_value(reading, node, row);
    }
}

static qbid_status_t read_children(qb_jsdl_reading_t *reading, xmlNode *node,
                                   const qb_jsdl_element_t *table)
{
    for (xmlNode *child = node->children; child; child = child->next) {
        if (child->type == XML_ELEMENT_NODE) {
            QB_TRY(read_element(reading, child, table));
            continue;
        }
        const char *text = qb_or_empty((const char *)child->content);
        text += strspn(text, " \t\r\n");
        if (*text)
            qb_jsdl_note(reading->source, child,
                         "the text '%.40s' in %.80s is dropped", text,
                         qb_xml_name(node));
    }
    return QBID_OK;
}

static qbid_status_t read_definition(qb_jsdl_reading_t *reading, xmlNode *node)
{
    QB_TRY(qb_details_make(reading->job, reading->err));
    const char *id =
        qb_xml_word(qb_xml_attribute(node, "id"), &reading->source->scratch);
    QB_TRY(qb_jsdl_locate(
        reading->source, node,
        qbid_job_set_text(reading->job, QBID_JOB_ID, id, reading->err),
        reading->err));
    QB_TRY(read_group(reading, node, qb_jsdl_definition.children,
                      QB_IN_DEFINITION));
    return qb_jsdl_read_finish(reading);
}

qbid_status_t qb_jsdl_read(qb_jsdl_source_t *source, xmlNode *definition,
                           qbid_job_t *job, qbid_error_t *err)
{
    qb_jsdl_reading_t reading = {.source = source, .err = err, .job = job};
    qbid_status_t status = read_definition(&reading, definition);
    qb_range_clear(&reading.genesis_wall);
    qb_range_clear(&reading.arc_total_wall);
    qb_range_clear(&reading.arc_node_wall);
    return status;
}
