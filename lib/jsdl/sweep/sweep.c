#include "jsdl/sweep/sweep.h"

#include "core/collections/array.h"
#include "jsdl/sweep/values.h"

#include <qbid/jsdl.h>
#include <stdlib.h>
#include <string.h>

#define MOST_PARAMETERS 1000
#define IDLE SIZE_MAX

/* A Sweep element. They are kept in the order in which they start. */
typedef struct level {
    size_t steps; /* The number of values in each of its assignments. */
    size_t jobs;  /* With the levels inside it. */
    size_t after; /* The first level that is not inside it. */
    size_t step;  /* For the job being made, or IDLE. */
} level_t;

typedef struct assignment {
    size_t level;
    qb_jsdl_values_t values;
} assignment_t;

/* Those of one node are kept together, in the order of their text. */
typedef struct parameter {
    qb_jsdl_target_t target;
    size_t assignment;
    bool applied;
    xmlNode *children, *last; /* The node's own, while applied. */
} parameter_t;

struct qb_jsdl_sweep {
    xmlNode *elements; /* Out of the tree, and linked by `next`. */
    level_t *levels;
    assignment_t *assignments;
    parameter_t *parameters;
    size_t level_count, level_capacity;
    size_t assignment_count, assignment_capacity;
    size_t parameter_count, parameter_capacity;
    size_t jobs;
};

typedef struct compiling {
    qb_jsdl_sweep_t *sweep;
    qb_jsdl_source_t *source;
    qb_jsdl_finder_t *finder;
    xmlNode *definition;
    size_t weight, parameters_seen;
    qbid_error_t *err;
} compiling_t;

static bool is_sweep(const xmlNode *node)
{
    return qb_xml_is_in(node, QB_XML_SWEEP, "Sweep");
}

/* Levels that are still being compiled enclose the current one. */
static bool is_unfinished(const qb_jsdl_sweep_t *sweep,
                          const parameter_t *parameter)
{
    return !sweep->levels[sweep->assignments[parameter->assignment].level]
                .after;
}

static qbid_status_t add_parameter(compiling_t *compiling, xmlNode *node)
{
    qb_jsdl_sweep_t *sweep = compiling->sweep;
    parameter_t added = {.assignment = sweep->assignment_count - 1};
    QB_TRY(qb_jsdl_target_find(compiling->finder, compiling->source,
                               compiling->definition, compiling->weight, node,
                               &added.target, compiling->err));
    if (!added.target.node)
        return QBID_OK;

    size_t position = sweep->parameter_count;
    bool shares_node = false;
    for (size_t i = 0; i < sweep->parameter_count; i++) {
        const parameter_t *other = &sweep->parameters[i];
        if (is_unfinished(sweep, other) &&
            qb_jsdl_targets_overlap(&other->target, &added.target))
            return qb_jsdl_fail(compiling->err, compiling->source, node,
                                "two parameters sweep the same part of %.80s",
                                qb_xml_name(added.target.node));
        if (other->target.node != added.target.node)
            continue;
        if (other->target.start <= added.target.start)
            position = i + 1;
        else if (!shares_node)
            position = i;
        shares_node = true;
    }
    if (!qb_reserve(sweep->parameters, sweep->parameter_capacity,
                    sweep->parameter_count + 1))
        return qb_fail_memory(compiling->err);
    memmove(&sweep->parameters[position + 1], &sweep->parameters[position],
            (sweep->parameter_count++ - position) * sizeof added);
    sweep->parameters[position] = added;
    return QBID_OK;
}

static qbid_status_t read_parameter(compiling_t *compiling, xmlNode *node)
{
    if (++compiling->parameters_seen > MOST_PARAMETERS)
        return qb_fail_at(compiling->err, QBID_ERR_LIMIT,
                          qb_jsdl_place(compiling->source, node),
                          "more than %d parameters in a job's sweeps",
                          MOST_PARAMETERS);
    if (qb_xml_is(node, "DocumentNode") || qb_xml_is(node, "Parameter"))
        return add_parameter(compiling, node);
    if (!qb_xml_is(node, "FileSweep"))
        return qb_jsdl_fail(compiling->err, compiling->source, node,
                            "%.80s is no parameter or function of a sweep",
                            qb_xml_name(node));
    qb_jsdl_note(compiling->source, node,
                 "FileSweep makes its jobs, but the files that it names are "
                 "not read or changed");
    return QBID_OK;
}

static qbid_status_t read_assignment(compiling_t *compiling, xmlNode *node,
                                     size_t level)
{
    qb_jsdl_sweep_t *sweep = compiling->sweep;
    if (!qb_reserve(sweep->assignments, sweep->assignment_capacity,
                    sweep->assignment_count + 1))
        return qb_fail_memory(compiling->err);
    assignment_t *assignment = &sweep->assignments[sweep->assignment_count++];
    *assignment = (assignment_t){.level = level};

    size_t parameters_before = compiling->parameters_seen;
    QB_EACH_ELEMENT (child, node)
        QB_TRY(qb_jsdl_values_are_in(child) && !assignment->values.count
                   ? qb_jsdl_values_read(&assignment->values, compiling->source,
                                         child, compiling->err)
                   : read_parameter(compiling, child));

    size_t count = assignment->values.count;
    size_t *steps = &sweep->levels[level].steps;
    if (!count || compiling->parameters_seen == parameters_before)
        return qb_jsdl_fail(compiling->err, compiling->source, node,
                            "an Assignment needs a parameter and its values");
    if (*steps && *steps != count)
        return qb_jsdl_fail(compiling->err, compiling->source, node,
                            "the Assignments of one Sweep step together, but "
                            "have %zu and %zu values",
                            *steps, count);
    *steps = count;
    return QBID_OK;
}

/* Adds the jobs of a Sweep element to *jobs. */
static qbid_status_t read_level(compiling_t *compiling, xmlNode *node,
                                size_t *jobs)
{
    qb_jsdl_sweep_t *sweep = compiling->sweep;
    if (!qb_reserve(sweep->levels, sweep->level_capacity,
                    sweep->level_count + 1))
        return qb_fail_memory(compiling->err);
    size_t index = sweep->level_count++;
    sweep->levels[index] = (level_t){0};

    size_t inner_jobs = 0;
    QB_EACH_ELEMENT (child, node) {
        if (qb_xml_is_in(child, QB_XML_SWEEP, "Assignment"))
            QB_TRY(read_assignment(compiling, child, index));
    }
    QB_EACH_ELEMENT (child, node) {
        if (is_sweep(child))
            QB_TRY(read_level(compiling, child, &inner_jobs));
    }

    level_t *level = &sweep->levels[index];
    uint64_t own = (uint64_t)level->steps * (inner_jobs ? inner_jobs : 1);
    if (!own)
        return qb_jsdl_fail(compiling->err, compiling->source, node,
                            "a Sweep needs an Assignment");
    if (own + *jobs > QBID_JSDL_MAX_JOBS)
        return qb_fail_at(compiling->err, QBID_ERR_LIMIT,
                          qb_jsdl_place(compiling->source, node),
                          "the sweep makes more than %d jobs",
                          QBID_JSDL_MAX_JOBS);
    level->jobs = (size_t)own;
    level->after = sweep->level_count;
    *jobs += level->jobs;
    return QBID_OK;
}

/* Moves the Sweeps among an element's children to the end of a list. */
static xmlNode **take_sweeps(xmlNode *parent, xmlNode **end)
{
    xmlNode *next = NULL;
    for (xmlNode *child = xmlFirstElementChild(parent); child; child = next) {
        next = xmlNextElementSibling(child);
        if (!is_sweep(child))
            continue;
        xmlUnlinkNode(child);
        child->parent = parent; /* It still needs the namespaces in force. */
        *end = child;
        end = &child->next;
    }
    return end;
}

qbid_status_t qb_jsdl_sweep_new(qb_jsdl_source_t *source,
                                qb_jsdl_finder_t *finder, xmlNode *definition,
                                qb_jsdl_sweep_t **out, qbid_error_t *err)
{
    /* The schema has them in the first, but lets them into the second too. */
    xmlNode *elements = NULL;
    take_sweeps(qb_xml_child(definition, QB_XML_CORE, "JobDescription"),
                take_sweeps(definition, &elements));
    if (!elements)
        return QBID_OK;
    qb_jsdl_sweep_t *sweep = calloc(1, sizeof *sweep);
    if (!sweep) {
        xmlFreeNodeList(elements);
        return qb_fail_memory(err);
    }
    sweep->elements = elements;
    *out = sweep;

    compiling_t compiling = {
        sweep, source, finder, definition, qb_jsdl_tree_weight(definition),
        0,     err};
    for (xmlNode *element = elements; element; element = element->next)
        QB_TRY(read_level(&compiling, element, &sweep->jobs));
    return QBID_OK;
}

void qb_jsdl_sweep_free(qb_jsdl_sweep_t *sweep)
{
    if (!sweep)
        return;
    xmlFreeNodeList(sweep->elements);
    for (size_t i = 0; i < sweep->assignment_count; i++)
        qb_jsdl_values_release(&sweep->assignments[i].values);
    free(sweep->levels);
    free(sweep->assignments);
    free(sweep->parameters);
    free(sweep);
}

size_t qb_jsdl_sweep_count(const qb_jsdl_sweep_t *sweep)
{
    return sweep->jobs;
}

static void choose_steps(qb_jsdl_sweep_t *sweep, size_t index)
{
    for (size_t i = 0; i < sweep->level_count; i++)
        sweep->levels[i].step = IDLE;
    size_t end = sweep->level_count;
    for (size_t i = 0; i < end;) {
        level_t *level = &sweep->levels[i];
        if (index >= level->jobs) {
            index -= level->jobs;
            i = level->after;
            continue;
        }
        size_t jobs_per_step = level->jobs / level->steps;
        level->step = index / jobs_per_step;
        index %= jobs_per_step;
        end = level->after;
        i++;
    }
}

/*
 * The new contents of the node that these parameters share: NULL if none of
 * them is stepping, or if memory runs out, which sets `text->failed`.
 */
static xmlNode *make_contents(const qb_jsdl_sweep_t *sweep,
                              qb_jsdl_source_t *source,
                              const parameter_t *first, const parameter_t *end,
                              qb_writer_t *text)
{
    const xmlNode *node = first->target.node;
    const char *rest = NULL; /* Of the node's own text. */
    text->size = 0;
    for (const parameter_t *each = first; each < end; each++) {
        const assignment_t *assignment = &sweep->assignments[each->assignment];
        const qb_jsdl_values_t *values = &assignment->values;
        size_t step = sweep->levels[assignment->level].step;
        if (step == IDLE)
            continue;
        xmlNode *listed = values->listed ? values->listed[step] : NULL;
        if (each->target.whole && node->type == XML_ELEMENT_NODE && listed &&
            xmlFirstElementChild(listed)) {
            xmlNode *copy = xmlDocCopyNodeList(node->doc, listed->children);
            text->failed |= !copy;
            return copy;
        }
        const char *own =
            each->target.whole ? "" : (const char *)node->children->content;
        if (!rest)
            rest = own;
        qb_put_bytes(text, rest, (size_t)(own + each->target.start - rest));
        char digits[QB_NUMBER_SIZE];
        qb_xml_append(text, listed
                                ? qb_xml_text(listed, &source->scratch)
                                : qb_jsdl_values_number(values, step, digits));
        rest = own + each->target.end;
    }
    if (!rest)
        return NULL;
    qb_put_bytes(text, rest, strlen(rest) + 1);
    xmlNode *contents =
        text->failed ? NULL : xmlNewDocText(node->doc, text->bytes);
    text->failed |= !contents;
    return contents;
}

static void replace_contents(parameter_t *parameter, xmlNode *contents)
{
    xmlNode *node = parameter->target.node;
    parameter->applied = true;
    parameter->children = node->children;
    parameter->last = node->last;
    node->children = contents;
    for (; contents; contents = contents->next) {
        contents->parent = node;
        node->last = contents;
    }
}

qbid_status_t qb_jsdl_sweep_apply(qb_jsdl_sweep_t *sweep,
                                  qb_jsdl_source_t *source, size_t index,
                                  qbid_error_t *err)
{
    choose_steps(sweep, index);
    qb_writer_t text = {0};
    for (size_t first = 0, end = 0; first < sweep->parameter_count;
         first = end) {
        parameter_t *parameters = sweep->parameters;
        while (end < sweep->parameter_count &&
               parameters[end].target.node == parameters[first].target.node)
            end++;
        xmlNode *contents = make_contents(sweep, source, &parameters[first],
                                          &parameters[end], &text);
        if (contents)
            replace_contents(&parameters[first], contents);
    }
    free(text.bytes);
    return text.failed ? qb_fail_memory(err) : QBID_OK;
}

void qb_jsdl_sweep_restore(qb_jsdl_sweep_t *sweep)
{
    for (size_t i = 0; i < sweep->parameter_count; i++) {
        parameter_t *parameter = &sweep->parameters[i];
        xmlNode *node = parameter->target.node;
        if (!parameter->applied)
            continue;
        xmlFreeNodeList(node->children);
        node->children = parameter->children;
        node->last = parameter->last;
        parameter->applied = false;
    }
}
