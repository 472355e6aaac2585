#include "jsdl/read/keep.h"

#include "jsdl/markup.h"

#include <qbid/jsdl.h>

static qbid_status_t add_extra(qb_jsdl_reading_t *reading, const xmlNode *node,
                               qb_job_extra_t extra)
{
    if (reading->source->scratch.failed)
        return qb_fail_memory(reading->err);
    /* Each takes its namespaces along, so they can outgrow the document. */
    reading->kept_bytes +=
        strlen(extra.text) + strlen(qb_or_empty(extra.space));
    if (reading->kept_bytes > QBID_JSDL_MAX_SIZE)
        return qb_fail_at(
            reading->err, QBID_ERR_LIMIT, qb_jsdl_place(reading->source, node),
            "more than %d bytes of foreign elements", QBID_JSDL_MAX_SIZE);
    extra.place = (int)reading->place;
    return qb_extras_add(reading->part ? &reading->part->extras
                                       : &reading->job->details->extras,
                         &extra, reading->err);
}

static qbid_status_t keep(qb_jsdl_reading_t *reading, xmlNode *node,
                          bool as_unknown, int states)
{
    qb_writer_t *markup = &reading->source->scratch;
    markup->size = 0;
    qb_xml_dump_alone(markup, node, as_unknown);
    qb_put_u8(markup, '\0');
    return add_extra(
        reading, node,
        (qb_job_extra_t){.states = states, .text = (char *)markup->bytes});
}

qbid_status_t qb_jsdl_set_aside(qb_jsdl_reading_t *reading, xmlNode *node,
                                const char *flaw)
{
    qb_jsdl_note(reading->source, node,
                 "%.80s in %.80s %s, and is kept as qbid:" QB_UNKNOWN_ELEMENT,
                 qb_xml_name(node), qb_xml_name(node->parent), flaw);
    return keep(reading, node, true, QB_NO_FIELD);
}

static bool is_foreign(const xmlNode *node)
{
    return qb_xml_space_of(node->ns) > QB_XML_OURS ||
           qb_xml_is_in(node, QB_XML_OURS, QB_UNKNOWN_ELEMENT);
}

qbid_status_t qb_jsdl_keep(qb_jsdl_reading_t *reading, xmlNode *node,
                           int states)
{
    return keep(reading, node, !is_foreign(node), states);
}

qbid_status_t qb_jsdl_keep_unknown(qb_jsdl_reading_t *reading, xmlNode *node)
{
    return is_foreign(node) ? keep(reading, node, false, QB_NO_FIELD)
                            : qb_jsdl_set_aside(reading, node, "is unknown");
}

qbid_status_t qb_jsdl_keep_attributes(qb_jsdl_reading_t *reading,
                                      const xmlNode *node, bool may_keep)
{
    static const char *const known[] = {"name",
                                        "filesystemName",
                                        "id",
                                        "after",
                                        "per",
                                        "actualTotalCPUCount",
                                        "actualIndividualCPUCount",
                                        NULL};
    const char *dropped = NULL;
    for (xmlAttr *each = node->properties; each; each = each->next) {
        qb_xml_space_t space = qb_xml_space_of(each->ns);
        const char *name = (const char *)each->name;
        if (space == QB_XML_INSTANCE || space == QB_XML_XML ||
            (qb_xml_space_is_jsdl(space) && qb_find_word(known, name)))
            continue;
        if (!may_keep || space != QB_XML_FOREIGN) {
            dropped = dropped ? dropped : name;
            continue;
        }
        const char *value =
            qb_xml_word((xmlNode *)each, &reading->source->scratch);
        QB_TRY(add_extra(reading, node,
                         (qb_job_extra_t){.states = QB_NO_FIELD,
                                          .text = (char *)value,
                                          .name = (char *)name,
                                          .space = (char *)each->ns->href}));
    }
    if (dropped)
        qb_jsdl_note(reading->source, node,
                     "unknown attributes of %.80s, such as '%.80s', are "
                     "dropped",
                     qb_xml_name(node), dropped);
    return QBID_OK;
}
