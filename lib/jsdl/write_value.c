#include "jsdl/write_value.h"

#include <libxml/chvalid.h>
#include <libxml/uri.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void check_text(qb_jsdl_writing_t *writing, const char *name,
                       const char *text)
{
    writing->needs_spaces |=
        *text && (qb_is_space(*text) || qb_is_space(text[strlen(text) - 1]));
    while (*text && !writing->unfit) {
        int32_t character = qb_take_character(&text);
        if (!xmlIsCharQ(character))
            writing->unfit = name;
    }
}

bool qb_jsdl_is_valid_id(const char *id)
{
    /* Validators go by an older, narrower list of letters than ours. */
    return qb_is_label(id) && xmlValidateNCName(BAD_CAST id, 0) == 0;
}

xmlNode *qb_jsdl_write_element(qb_jsdl_writing_t *writing, qb_xml_space_t space,
                               const char *name, const char *text)
{
    if (space == QB_XML_POSIX && writing->as_hpc)
        space = QB_XML_HPC;
    check_text(writing, name, text);
    xmlNode *element =
        xmlNewTextChild(writing->parent, writing->spaces[space], BAD_CAST name,
                        *text ? BAD_CAST text : NULL);
    writing->failed |= !element || (*text && !element->children);
    return element;
}

void qb_jsdl_write_attribute(qb_jsdl_writing_t *writing, xmlNode *element,
                             xmlNs *ns, const char *name, const char *value)
{
    writing->failed |=
        !element || !xmlNewNsProp(element, ns, BAD_CAST name, BAD_CAST value);
}

static void write_file_system(qb_jsdl_writing_t *writing, xmlNode *element,
                              const char *name)
{
    if (!*qb_or_empty(name))
        return;
    qb_jsdl_write_attribute(writing, element, NULL, "filesystemName", name);
    writing->needs_posix = true;
}

/* XML Schema's anyURI, which lets some characters go without escapes. */
static bool is_uri(qb_jsdl_writing_t *writing, const char *text)
{
    char *plain = qb_copy_text(text, strlen(text));
    if (!plain) {
        writing->failed = true;
        return false;
    }
    for (char *byte = plain; *byte; byte++)
        if ((unsigned char)*byte >= '\x7f' || strchr(" <>\"{}|\\^`'", *byte))
            *byte = '_';
    xmlURI *uri = xmlParseURI(plain);
    bool is_valid = uri && *text != ' ' && text[strlen(text) - 1] != ' ';
    xmlFreeURI(uri);
    free(plain);
    return is_valid;
}

/* The nearest text that the schema allows in the element. */
static const char *valid_text(qb_jsdl_writing_t *writing,
                              const qb_jsdl_element_t *row, const char *text)
{
    if (!*text)
        return text;
    if (row->kind == QB_JSDL_URI)
        return is_uri(writing, text) ? text : "";
    if (row->kind != QB_JSDL_OPEN_WORD)
        return text;
    const char *word = qb_find_word(row->words, text);
    return word ? word : "other";
}

static void write_text(qb_jsdl_writing_t *writing, const qb_jsdl_element_t *row)
{
    const qbid_job_t *job = writing->job;
    const char *text = writing->part
                           ? qb_or_empty(writing->part->texts[row->field])
                           : qb_job_any_text(job, row->field);
    if ((row->kind == QB_JSDL_EXACT_TEXT && !writing->inexact) ||
        (row->kind == QB_JSDL_ID && qb_jsdl_is_valid_id(text)))
        return;
    const char *valid = valid_text(writing, row, text);
    const char *file_system =
        row->kind == QB_JSDL_PATH
            ? qb_job_any_text(job, qb_jsdl_path_file_system(row->field))
            : "";
    writing->inexact = strcmp(valid, text) != 0;
    if (!*valid && !*file_system && !row->fallback)
        return;
    writing->needs_posix |= !writing->part && row->field == QBID_JOB_GROUP;
    xmlNode *element =
        qb_jsdl_write_element(writing, row->space, row->name,
                              *valid ? valid : qb_or_empty(row->fallback));
    write_file_system(writing, element, file_system);
}

static void write_items(qb_jsdl_writing_t *writing,
                        const qb_jsdl_element_t *row)
{
    const qb_job_list_t *list = &writing->details->lists[row->field];
    for (size_t i = 0; i < list->count; i++) {
        const char *text = list->items[i].text;
        const char *equals =
            row->field == QBID_LIST_ENVIRONMENT ? strchr(text, '=') : NULL;
        xmlNode *element = qb_jsdl_write_element(writing, row->space, row->name,
                                                 equals ? equals + 1 : text);
        if (equals) {
            char *name = qb_copy_text(text, (size_t)(equals - text));
            qb_jsdl_write_attribute(writing, name ? element : NULL, NULL,
                                    "name", name);
            free(name);
        }
        write_file_system(writing, element, list->items[i].file_system);
    }
}

static void write_dependencies(qb_jsdl_writing_t *writing,
                               const qb_jsdl_element_t *row)
{
    for (size_t i = 0; i < writing->job->dependency_count; i++) {
        const qb_job_dependency_t *dependency = &writing->job->dependencies[i];
        xmlNode *element = qb_jsdl_write_element(writing, row->space, row->name,
                                                 dependency->id);
        if (dependency->condition != QBID_AFTER_DEFAULT)
            qb_jsdl_write_attribute(writing, element, NULL, "after",
                                    row->words[dependency->condition]);
    }
}

static void write_requests(qb_jsdl_writing_t *writing,
                           const qb_jsdl_element_t *row)
{
    for (size_t i = 0; i < writing->job->request_count; i++) {
        const qb_job_request_t *request = &writing->job->requests[i];
        char digits[QB_NUMBER_SIZE];
        xmlNode *element =
            qb_jsdl_write_element(writing, row->space, row->name,
                                  qb_format_amount(digits, request->amount));
        check_text(writing, row->name, request->name);
        qb_jsdl_write_attribute(writing, element, NULL, "name", request->name);
        if (request->scope != QBID_PER_JOB)
            qb_jsdl_write_attribute(writing, element, NULL, "per",
                                    row->words[request->scope]);
    }
}

static void write_amount(qb_jsdl_writing_t *writing, qb_xml_space_t space,
                         const char *name, double amount, bool is_open)
{
    char digits[QB_NUMBER_SIZE];
    xmlNode *element = qb_jsdl_write_element(writing, space, name,
                                             qb_format_amount(digits, amount));
    if (is_open)
        qb_jsdl_write_attribute(writing, element, NULL, "exclusiveBound",
                                "true");
    writing->needs_posix |= space == QB_XML_POSIX;
}

static void write_number(qb_jsdl_writing_t *writing,
                         const qb_jsdl_element_t *row)
{
    double value = qb_job_any_number(writing->job, row->field);
    if (isnan(value))
        return;
    if (row->kind == QB_JSDL_SWITCH) {
        qb_jsdl_write_element(writing, row->space, row->name,
                              value ? "true" : "false");
    } else if (row->kind == QB_JSDL_COUNT_OR_CPUS && value == 0) {
        xmlNode *element =
            qb_jsdl_write_element(writing, row->space, row->name, "");
        qb_jsdl_write_attribute(
            writing, element, writing->spaces[QB_XML_INSTANCE], "nil", "true");
        qb_jsdl_write_attribute(writing, element, NULL, row->words[0], "true");
    } else {
        write_amount(writing, row->space, row->name, value, false);
    }
}

/* A row's range; a plain number that the host set makes one in `single`. */
static qb_job_range_t range_of(const qb_jsdl_writing_t *writing,
                               const qb_jsdl_element_t *row,
                               qbid_interval_t *single)
{
    if (writing->part)
        return writing->part->space;
    const qbid_job_t *job = writing->job;
    int field = qb_range_number((qbid_range_t)row->field);
    if (field == QB_NO_FIELD ||
        !((job->present | job->unlimited) >> field & 1) ||
        writing->details->derived >> field & 1)
        return writing->details->ranges[row->field];

    double amount = qb_job_number(job, (qbid_job_number_t)field, INFINITY);
    *single = (qbid_interval_t){amount, amount, 0};
    if (field == QBID_JOB_WALL_TIME || field == QBID_JOB_CPU_TIME)
        single->low = -INFINITY;
    if (field == QBID_JOB_MEMORY || field == QBID_JOB_DISK)
        single->high = INFINITY;
    return (qb_job_range_t){single, 1, 1};
}

/* The schema's children of a range, in its order. */
typedef enum shape {
    AT_MOST,
    AT_LEAST,
    EXACTLY,
    BETWEEN,
    SHAPES
} shape_t;

static shape_t shape_of(const qbid_interval_t *interval)
{
    if (isinf(interval->low))
        return AT_MOST;
    if (isinf(interval->high))
        return AT_LEAST;
    return interval->low == interval->high && !interval->flags ? EXACTLY
                                                               : BETWEEN;
}

static void write_interval(qb_jsdl_writing_t *writing,
                           const qbid_interval_t *interval, shape_t shape)
{
    const qb_xml_space_t core = QB_XML_CORE;
    bool open_low = interval->flags & QBID_INTERVAL_OPEN_LOW;
    bool open_high = interval->flags & QBID_INTERVAL_OPEN_HIGH;
    if (shape == AT_MOST) {
        write_amount(writing, core, "UpperBoundedRange", interval->high,
                     open_high);
    } else if (shape == AT_LEAST) {
        write_amount(writing, core, "LowerBoundedRange", interval->low,
                     open_low);
    } else if (shape == EXACTLY) {
        write_amount(writing, core, "Exact", interval->low, false);
    } else {
        xmlNode *outer = writing->parent;
        writing->parent = qb_jsdl_write_element(writing, core, "Range", "");
        write_amount(writing, core, "LowerBound", interval->low, open_low);
        write_amount(writing, core, "UpperBound", interval->high, open_high);
        writing->parent = outer;
    }
}

static void write_intervals(qb_jsdl_writing_t *writing,
                            const qb_job_range_t *range)
{
    for (shape_t turn = 0; turn < SHAPES; turn++) {
        bool seen[SHAPES] = {false};
        for (size_t i = 0; i < range->count; i++) {
            shape_t own = shape_of(&range->intervals[i]);
            /* The schema has room for one of each one-sided shape. */
            shape_t shape = own < EXACTLY && seen[own] ? BETWEEN : own;
            seen[own] = true;
            if (shape == turn)
                write_interval(writing, &range->intervals[i], shape);
        }
    }
}

static bool is_whole_limit(const qb_job_range_t *range)
{
    const qbid_interval_t *only = range->intervals;
    return range->count == 1 && isinf(only->low) && !only->flags &&
           only->high == floor(only->high) && only->high <= QB_MAX_WHOLE;
}

static void write_range(qb_jsdl_writing_t *writing,
                        const qb_jsdl_element_t *row)
{
    qbid_interval_t single;
    qb_job_range_t range = range_of(writing, row, &single);
    if (!range.count ||
        (row->kind == QB_JSDL_WALL_RANGE && is_whole_limit(&range)))
        return;
    if (row->kind == QB_JSDL_WALL_LIMIT) {
        /* A reader that knows only POSIX must not end the job too early. */
        double most = qb_range_most_within(&range, INFINITY, false);
        if (most <= QB_MAX_WHOLE)
            write_amount(writing, row->space, row->name, ceil(most), false);
        return;
    }
    xmlNode *outer = writing->parent;
    writing->parent = qb_jsdl_write_element(writing, row->space, row->name, "");
    write_intervals(writing, &range);
    writing->parent = outer;
}

void qb_jsdl_write_value(qb_jsdl_writing_t *writing,
                         const qb_jsdl_element_t *row)
{
    switch (row->kind) {
    case QB_JSDL_ITEM:
        write_items(writing, row);
        break;
    case QB_JSDL_DEPENDENCY:
        write_dependencies(writing, row);
        break;
    case QB_JSDL_REQUEST:
        write_requests(writing, row);
        break;
    case QB_JSDL_NUMBER:
    case QB_JSDL_SWITCH:
    case QB_JSDL_COUNT_OR_CPUS:
        write_number(writing, row);
        break;
    case QB_JSDL_RANGE:
    case QB_JSDL_WALL_LIMIT:
    case QB_JSDL_WALL_RANGE:
        write_range(writing, row);
        break;
    default:
        write_text(writing, row);
    }
}
