#include "jsdl/sweep/values.h"

#include <math.h>
#include <qbid/jsdl.h>
#include <stdlib.h>
#include <string.h>

/* Whole numbers up to this are exact as doubles, also when added. */
#define MOST_LOOP_INTEGER 1e15
/* 0.3 is within this many steps of three steps of 0.1. */
#define STEP_TOLERANCE 1e-9
#define LOOP_DIGITS 15

size_t qb_jsdl_tree_weight(const xmlNode *node)
{
    size_t weight = QB_JSDL_NODE_WEIGHT;
    if (node->type == XML_TEXT_NODE)
        return weight + (size_t)xmlStrlen(node->content);
    if (node->type == XML_ELEMENT_NODE) {
        for (const xmlAttr *each = node->properties; each; each = each->next)
            weight += qb_jsdl_tree_weight((const xmlNode *)each);
        for (const xmlNs *ns = node->nsDef; ns; ns = ns->next)
            weight += QB_JSDL_NODE_WEIGHT + (size_t)xmlStrlen(ns->href);
    }
    for (const xmlNode *child = node->children; child; child = child->next)
        weight += qb_jsdl_tree_weight(child);
    return weight;
}

bool qb_jsdl_values_are_in(const xmlNode *node)
{
    /* "Loop" is the draft's. */
    return qb_xml_is(node, "Values") || qb_xml_is(node, "LoopInteger") ||
           qb_xml_is(node, "LoopDouble") || qb_xml_is(node, "Loop");
}

static qbid_status_t read_list(qb_jsdl_values_t *values,
                               qb_jsdl_source_t *source, xmlNode *function,
                               qbid_error_t *err)
{
    values->listed =
        calloc(xmlChildElementCount(function) + 1, sizeof(xmlNode *));
    if (!values->listed)
        return qb_fail_memory(err);
    QB_EACH_ELEMENT (child, function) {
        if (!qb_xml_is(child, "Value"))
            return qb_jsdl_fail(err, source, child,
                                "Values holds %.80s, which is not a Value",
                                qb_xml_name(child));
        if (qb_jsdl_tree_weight(child) > QBID_MAX_TEXT)
            return qb_fail_at(err, QBID_ERR_LIMIT, qb_jsdl_place(source, child),
                              "a sweep's Value is larger than %d bytes",
                              QBID_MAX_TEXT);
        values->listed[values->count++] = child;
    }
    return QBID_OK;
}

static qbid_status_t read_term(const qb_jsdl_values_t *values,
                               qb_jsdl_source_t *source,
                               const xmlNode *function, const char *name,
                               double *term, qbid_error_t *err)
{
    double fallback = *term;
    QB_TRY(qb_jsdl_number(source, qb_xml_attribute(function, name), term, err));
    if (isnan(*term))
        *term = fallback;
    if (values->whole
            ? *term == floor(*term) && fabs(*term) <= MOST_LOOP_INTEGER
            : isfinite(*term))
        return QBID_OK;
    return qb_jsdl_fail(err, source, function, "%s needs a %s '%s'",
                        qb_xml_name(function),
                        values->whole ? "whole number up to 1e15 as its"
                                      : "finite number as its",
                        name);
}

static int compare_steps(const void *left, const void *right)
{
    size_t a = *(const size_t *)left;
    size_t b = *(const size_t *)right;
    return (a > b) - (a < b);
}

static qbid_status_t read_exceptions(qb_jsdl_values_t *values,
                                     qb_jsdl_source_t *source,
                                     xmlNode *function, qbid_error_t *err)
{
    size_t *skipped =
        calloc(xmlChildElementCount(function) + 1, sizeof *skipped);
    if (!skipped)
        return qb_fail_memory(err);
    values->skipped = skipped;
    size_t found = 0;
    QB_EACH_ELEMENT (child, function) {
        double value = NAN;
        if (qb_xml_is(child, "Exception"))
            QB_TRY(qb_jsdl_number(source, child, &value, err));
        double steps = (value - values->start) / values->step;
        double nearest = round(steps);
        if (fabs(steps - nearest) <= (values->whole ? 0 : STEP_TOLERANCE) &&
            nearest >= 0 && nearest < (double)values->count)
            skipped[found++] = (size_t)nearest;
    }
    qsort(skipped, found, sizeof *skipped, compare_steps);
    for (size_t i = 0; i < found; i++)
        if (!i || skipped[i] != skipped[i - 1])
            skipped[values->skipped_count++] = skipped[i];
    values->count -= values->skipped_count;
    return QBID_OK;
}

static qbid_status_t read_loop(qb_jsdl_values_t *values,
                               qb_jsdl_source_t *source, xmlNode *function,
                               qbid_error_t *err)
{
    double end = NAN;
    values->whole = !qb_xml_is(function, "LoopDouble");
    values->start = NAN;
    values->step = values->whole ? 1 : NAN;
    QB_TRY(read_term(values, source, function, "start", &values->start, err));
    QB_TRY(read_term(values, source, function, "end", &end, err));
    QB_TRY(read_term(values, source, function, "step", &values->step, err));

    double steps = floor((end - values->start) / values->step +
                         (values->whole ? 0 : STEP_TOLERANCE));
    if (values->step == 0 || steps < 0)
        return qb_jsdl_fail(err, source, function,
                            "steps of %.15g never lead from %.15g to %.15g",
                            values->step, values->start, end);
    if (steps >= QBID_JSDL_MAX_JOBS)
        return qb_fail_at(err, QBID_ERR_LIMIT, qb_jsdl_place(source, function),
                          "the sweep makes more than %d jobs",
                          QBID_JSDL_MAX_JOBS);
    values->count = (size_t)steps + 1;
    return read_exceptions(values, source, function, err);
}

qbid_status_t qb_jsdl_values_read(qb_jsdl_values_t *values,
                                  qb_jsdl_source_t *source, xmlNode *function,
                                  qbid_error_t *err)
{
    QB_TRY(qb_xml_is(function, "Values")
               ? read_list(values, source, function, err)
               : read_loop(values, source, function, err));
    if (!values->count)
        return qb_jsdl_fail(err, source, function, "%s gives no value",
                            qb_xml_name(function));
    return QBID_OK;
}

/* How many skipped steps come before the value at `index`. */
static size_t skipped_before(const qb_jsdl_values_t *values, size_t index)
{
    size_t low = 0;
    size_t high = values->skipped_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (values->skipped[middle] - middle <= index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const char *qb_jsdl_values_number(const qb_jsdl_values_t *values, size_t index,
                                  char buffer[QB_NUMBER_SIZE])
{
    double distance =
        (double)(index + skipped_before(values, index)) * values->step;
    double value = values->start + distance + 0.0; /* No -0. */
    if (values->whole) {
        qb_format(buffer, QB_NUMBER_SIZE, "%.0f", value);
        return buffer;
    }
    /*
     * Digits count from the larger term, so that -0.3 + 3 * 0.1 is 0 and not
     * the error of its sum.
     */
    int digits = LOOP_DIGITS;
    double scale = fmax(fabs(values->start), fabs(distance));
    while (digits > 0 && scale > 10 * fabs(value)) {
        scale /= 10;
        digits--;
    }
    qb_format(buffer, QB_NUMBER_SIZE, "%.*g", digits > 1 ? digits - 1 : 1,
              digits > 1 ? value : 0);
    return buffer;
}

void qb_jsdl_values_release(qb_jsdl_values_t *values)
{
    free(values->listed);
    free(values->skipped);
}
