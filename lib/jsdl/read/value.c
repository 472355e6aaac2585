#include "jsdl/read/value.h"

#include "jsdl/read/dialect.h"
#include "jsdl/read/range.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define REPEATED "repeats an earlier one"

static qbid_status_t locate(const qb_jsdl_reading_t *reading,
                            const xmlNode *node, qbid_status_t status)
{
    return qb_jsdl_locate(reading->source, node, status, reading->err);
}

const char *qb_jsdl_earlier_text(const qb_jsdl_reading_t *reading, int field)
{
    return reading->part ? qb_or_empty(reading->part->texts[field])
                         : qb_job_any_text(reading->job, field);
}

static qbid_status_t put_text(qb_jsdl_reading_t *reading, const xmlNode *node,
                              int field, const char *text)
{
    return locate(
        reading, node,
        reading->part
            ? qb_text_replace(&reading->part->texts[field], text, "its text",
                              reading->err)
            : qb_job_put_text(reading->job, field, text, reading->err));
}

/* An attribute's value if it is a valid name; else "". */
static const char *label_in(qb_jsdl_reading_t *reading,
                            const xmlNode *attribute)
{
    const char *word = qb_xml_word(attribute, &reading->source->scratch);
    if (!*word || qb_is_label(word))
        return word;
    qb_jsdl_note(reading->source, attribute,
                 "%s '%.80s' is not a valid name, and is dropped",
                 qb_xml_name(attribute), word);
    return "";
}

qbid_status_t qb_jsdl_read_label(qb_jsdl_reading_t *reading,
                                 const xmlNode *attribute, int field)
{
    const char *label = label_in(reading, attribute);
    return *label ? put_text(reading, attribute, field, label) : QBID_OK;
}

/* An element's text as it is stored, or NULL if it is not allowed there. */
static const char *text_in(qb_jsdl_reading_t *reading, const xmlNode *node,
                           const qb_jsdl_element_t *row)
{
    qb_writer_t *scratch = &reading->source->scratch;
    if (row->kind != QB_JSDL_WORD && row->kind != QB_JSDL_LABEL &&
        row->kind != QB_JSDL_TRUTH)
        return qb_xml_text(node, scratch);

    const char *word = qb_xml_word(node, scratch);
    bool truth = false;
    if (!*word)
        return word;
    if (row->kind == QB_JSDL_WORD)
        return qb_find_word(row->words, word);
    if (row->kind == QB_JSDL_LABEL)
        return qb_is_label(word) ? word : NULL;
    if (!qb_xml_switch(word, &truth))
        return NULL;
    return truth ? "true" : "false";
}

/*
 * The functions below set *flaw, rather than fail, where the job can do
 * without the element.
 */
static qbid_status_t read_text(qb_jsdl_reading_t *reading, const xmlNode *node,
                               const qb_jsdl_element_t *row, const char **flaw)
{
    const char *text = text_in(reading, node, row);
    if (!text && row->space == QB_XML_OURS)
        return qb_jsdl_fail(reading->err, reading->source, node,
                            "%s is '%.80s', not '%s' or '%s'", row->name,
                            qb_xml_word(node, &reading->source->scratch),
                            row->words[0], row->words[1]);
    if (!text) {
        *flaw = "has a value that JSDL does not allow";
        return QBID_OK;
    }
    const char *earlier = qb_jsdl_earlier_text(reading, row->field);
    if (*text && *earlier && row->kind != QB_JSDL_EXACT_TEXT &&
        row->kind != QB_JSDL_ID) {
        if (strcmp(text, earlier) != 0)
            *flaw = REPEATED;
        return QBID_OK;
    }
    if (*text)
        QB_TRY(put_text(reading, node, row->field, text));
    if (row->kind != QB_JSDL_PATH)
        return QBID_OK;
    return qb_jsdl_read_label(reading, qb_xml_attribute(node, "filesystemName"),
                              qb_jsdl_path_file_system(row->field));
}

/* Writes "NAME=", if the element has a valid name. */
static bool begin_variable(qb_jsdl_reading_t *reading, const xmlNode *node,
                           qb_writer_t *variable)
{
    qb_writer_t *scratch = &reading->source->scratch;
    const char *name = qb_xml_word(qb_xml_attribute(node, "name"), scratch);
    if (!qb_is_label(name))
        return false;
    qb_put_bytes(variable, name, strlen(name));
    qb_put_u8(variable, '=');
    return true;
}

static qbid_status_t read_item(qb_jsdl_reading_t *reading, const xmlNode *node,
                               qbid_list_t list, const char **flaw)
{
    bool is_path = list == QBID_LIST_ARGUMENTS || list == QBID_LIST_ENVIRONMENT;
    qb_writer_t item = {0};
    if (list == QBID_LIST_ARGUMENTS && reading->has_arguments) {
        *flaw = "belongs to a second program";
        return QBID_OK;
    }
    if (list == QBID_LIST_ENVIRONMENT &&
        !begin_variable(reading, node, &item)) {
        *flaw = "has no valid name";
        return QBID_OK;
    }
    const char *text = qb_xml_text(node, &reading->source->scratch);
    if (!*text && !is_path)
        return QBID_OK;
    qb_put_bytes(&item, text, strlen(text) + 1);

    const char *file_system =
        is_path ? label_in(reading, qb_xml_attribute(node, "filesystemName"))
                : NULL;
    qbid_status_t status =
        item.failed ? qb_fail_memory(reading->err)
                    : qbid_job_add_item(reading->job, list, (char *)item.bytes,
                                        file_system, reading->err);
    free(item.bytes);
    return locate(reading, node, status);
}

/* The index of an attribute's word among a row's; 0 if it is not there. */
static qbid_status_t read_choice(qb_jsdl_reading_t *reading,
                                 const xmlNode *node,
                                 const qb_jsdl_element_t *row, const char *name,
                                 int *choice)
{
    const char *word =
        qb_xml_word(qb_xml_attribute(node, name), &reading->source->scratch);
    for (*choice = 0; row->words[*choice]; ++*choice)
        if (!*word || qb_is_word(word, strlen(word), row->words[*choice]))
            return QBID_OK;
    return qb_jsdl_fail(reading->err, reading->source, node,
                        "%s: %s='%.80s' is not one of its words, such as '%s'",
                        row->name, name, word, row->words[1]);
}

static qbid_status_t read_dependency(qb_jsdl_reading_t *reading,
                                     const xmlNode *node,
                                     const qb_jsdl_element_t *row)
{
    int condition = 0;
    QB_TRY(read_choice(reading, node, row, "after", &condition));
    const char *id = qb_xml_text(node, &reading->source->scratch);
    if (!*id)
        return QBID_OK;
    return locate(reading, node,
                  qbid_job_add_dependency_on(reading->job, id,
                                             (qbid_condition_t)condition,
                                             reading->err));
}

static qbid_status_t read_request(qb_jsdl_reading_t *reading,
                                  const xmlNode *node,
                                  const qb_jsdl_element_t *row,
                                  const char **flaw)
{
    int scope = 0;
    double amount = NAN;
    QB_TRY(read_choice(reading, node, row, "per", &scope));
    QB_TRY(qb_jsdl_number(reading->source, node, &amount, reading->err));
    const char *name =
        qb_xml_text(qb_xml_attribute(node, "name"), &reading->source->scratch);
    for (size_t i = 0; i < reading->job->request_count; i++)
        if (!strcmp(reading->job->requests[i].name, name))
            *flaw = REPEATED;
    if (*flaw || isnan(amount))
        return QBID_OK;
    return locate(reading, node,
                  qbid_job_set_request(reading->job, name, amount,
                                       (qbid_scope_t)scope, reading->err));
}

static qbid_status_t put_number(qb_jsdl_reading_t *reading, const xmlNode *node,
                                int field, double value, const char **flaw)
{
    double earlier = qb_job_any_number(reading->job, field);
    if (isnan(value) || value == earlier)
        return QBID_OK;
    if (!isnan(earlier)) {
        *flaw = REPEATED;
        return QBID_OK;
    }
    return locate(reading, node,
                  qb_job_put_number(reading->job, field, value, reading->err));
}

static qbid_status_t read_number(qb_jsdl_reading_t *reading,
                                 const xmlNode *node,
                                 const qb_jsdl_element_t *row,
                                 const char **flaw)
{
    qb_writer_t *scratch = &reading->source->scratch;
    double value = NAN;
    bool truth = false;
    if (row->kind == QB_JSDL_SWITCH) {
        const char *word = qb_xml_word(node, scratch);
        if (*word && !qb_xml_switch(word, &truth))
            return qb_jsdl_fail(reading->err, reading->source, node,
                                "%s is '%.80s', not 'true' or 'false'",
                                row->name, word);
        return put_number(reading, node, row->field, *word ? truth : NAN, flaw);
    }
    QB_TRY(qb_jsdl_number(reading->source, node, &value, reading->err));
    if (row->kind == QB_JSDL_COUNT_OR_CPUS && isnan(value) &&
        qb_xml_switch(
            qb_xml_word(qb_xml_attribute(node, row->words[0]), scratch),
            &truth) &&
        truth)
        value = 0;
    return put_number(reading, node, row->field, value, flaw);
}

static qbid_status_t read_wall_limit(qb_jsdl_reading_t *reading,
                                     const xmlNode *node, const char **flaw)
{
    qb_job_range_t *range =
        &reading->job->details->ranges[QBID_RANGE_WALL_TIME];
    qbid_interval_t limit = {.low = -INFINITY};
    QB_TRY(qb_jsdl_number(reading->source, node, &limit.high, reading->err));
    if (isnan(limit.high))
        return QBID_OK;
    if (range->count) {
        if (range->intervals[0].high != limit.high)
            *flaw = REPEATED;
        return QBID_OK;
    }
    return locate(reading, node,
                  qb_range_add(range, limit, "the limit", reading->err));
}

static qbid_status_t read_range(qb_jsdl_reading_t *reading, xmlNode *node,
                                const qb_jsdl_element_t *row)
{
    qb_job_range_t *range = reading->part
                                ? &reading->part->space
                                : &reading->job->details->ranges[row->field];
    if (row->kind == QB_JSDL_WALL_RANGE)
        qb_range_clear(range);
    if (range->count)
        return qb_jsdl_set_aside(reading, node, REPEATED);
    return qb_jsdl_read_range(reading, node, range);
}

qbid_status_t qb_jsdl_read_value(qb_jsdl_reading_t *reading, xmlNode *node,
                                 const qb_jsdl_element_t *row)
{
    const char *flaw = NULL;
    switch (row->kind) {
    case QB_JSDL_RANGE:
    case QB_JSDL_WALL_RANGE:
        return read_range(reading, node, row);
    case QB_JSDL_WALL_LIMIT:
        QB_TRY(read_wall_limit(reading, node, &flaw));
        break;
    case QB_JSDL_NUMBER:
    case QB_JSDL_SWITCH:
    case QB_JSDL_COUNT_OR_CPUS:
        QB_TRY(read_number(reading, node, row, &flaw));
        break;
    case QB_JSDL_ITEM:
        QB_TRY(read_item(reading, node, (qbid_list_t)row->field, &flaw));
        break;
    case QB_JSDL_DEPENDENCY:
        QB_TRY(read_dependency(reading, node, row));
        break;
    case QB_JSDL_REQUEST:
        QB_TRY(read_request(reading, node, row, &flaw));
        break;
    default:
        QB_TRY(read_text(reading, node, row, &flaw));
    }
    if (flaw)
        return qb_jsdl_set_aside(reading, node, flaw);
    QB_EACH_ELEMENT (child, node)
        QB_TRY(qb_jsdl_read_other(reading, child));
    return qb_jsdl_keep_attributes(reading, node, false);
}
