#include "jsdl/read/range.h"

#include <math.h>

/* An interval while it is read. A bound that is not given is NAN. */
static const qbid_interval_t no_bounds = {NAN, NAN, 0};

static bool is_ours(const qb_jsdl_reading_t *reading, const xmlNode *node)
{
    /* In a dialect's own element, the children may be the dialect's too. */
    return reading->copying || qb_xml_space_is_jsdl(qb_xml_space_of(node->ns));
}

static qbid_status_t keep(qb_jsdl_reading_t *reading, xmlNode *node)
{
    return reading->copying ? QBID_OK : qb_jsdl_keep_unknown(reading, node);
}

static qbid_status_t read_bound(qb_jsdl_reading_t *reading, const xmlNode *node,
                                bool is_low, qbid_interval_t *interval)
{
    QB_TRY(qb_jsdl_number(reading->source, node,
                          is_low ? &interval->low : &interval->high,
                          reading->err));
    const char *word = qb_xml_word(qb_xml_attribute(node, "exclusiveBound"),
                                   &reading->source->scratch);
    bool is_open = false;
    if (*word && !qb_xml_switch(word, &is_open))
        return qb_jsdl_fail(reading->err, reading->source, node,
                            "exclusiveBound is '%.80s', not 'true' or 'false'",
                            word);
    if (is_open)
        interval->flags |=
            is_low ? QBID_INTERVAL_OPEN_LOW : QBID_INTERVAL_OPEN_HIGH;
    return QBID_OK;
}

static qbid_status_t read_bounds(qb_jsdl_reading_t *reading, xmlNode *node,
                                 qbid_interval_t *interval)
{
    interval->flags = QBID_INTERVAL_TWO_BOUNDS;
    QB_EACH_ELEMENT (child, node) {
        bool is_low = qb_xml_is(child, "LowerBound") ||
                      qb_xml_is(child, "LowerBoundedRange");
        bool is_high = qb_xml_is(child, "UpperBound") ||
                       qb_xml_is(child, "UpperBoundedRange");
        if (is_ours(reading, child) && ((is_low && isnan(interval->low)) ||
                                        (is_high && isnan(interval->high))))
            QB_TRY(read_bound(reading, child, is_low, interval));
        else
            QB_TRY(keep(reading, child));
    }
    return QBID_OK;
}

static qbid_status_t read_exact(qb_jsdl_reading_t *reading, const xmlNode *node,
                                qbid_interval_t *interval)
{
    double value = NAN;
    double epsilon = NAN;
    QB_TRY(qb_jsdl_number(reading->source, node, &value, reading->err));
    QB_TRY(qb_jsdl_number(reading->source, qb_xml_attribute(node, "epsilon"),
                          &epsilon, reading->err));
    if (isnan(epsilon))
        epsilon = 0;
    *interval = (qbid_interval_t){value - epsilon, value + epsilon, 0};
    return QBID_OK;
}

static qbid_status_t add(qb_jsdl_reading_t *reading, const xmlNode *node,
                         qbid_interval_t interval, qb_job_range_t *range)
{
    if (isnan(interval.low) && isnan(interval.high))
        return QBID_OK;
    if (isnan(interval.low))
        interval.low = -INFINITY;
    if (isnan(interval.high))
        interval.high = INFINITY;
    return qb_jsdl_locate(
        reading->source, node,
        qb_range_add(range, interval, "the range", reading->err), reading->err);
}

static qbid_status_t read_child(qb_jsdl_reading_t *reading, xmlNode *node,
                                qbid_interval_t *interval)
{
    if (!is_ours(reading, node))
        return keep(reading, node);
    /* "Value" is ARC's. */
    if (qb_xml_is(node, "Exact") || qb_xml_is(node, "Value"))
        return read_exact(reading, node, interval);
    if (qb_xml_is(node, "LowerBoundedRange"))
        return read_bound(reading, node, true, interval);
    if (qb_xml_is(node, "UpperBoundedRange"))
        return read_bound(reading, node, false, interval);
    if (qb_xml_is(node, "Range"))
        return read_bounds(reading, node, interval);
    return keep(reading, node);
}

qbid_status_t qb_jsdl_read_range(qb_jsdl_reading_t *reading, xmlNode *node,
                                 qb_job_range_t *range)
{
    /* Grisu writes a bare number. */
    qbid_interval_t interval = no_bounds;
    QB_TRY(read_exact(reading, node, &interval));
    QB_TRY(add(reading, node, interval, range));

    QB_EACH_ELEMENT (child, node) {
        /* ARC wraps a whole range in a Value too. */
        if (qb_xml_is(child, "Value") && xmlFirstElementChild(child) &&
            reading->copying) {
            QB_TRY(qb_jsdl_read_range(reading, child, range));
            continue;
        }
        interval = no_bounds;
        QB_TRY(read_child(reading, child, &interval));
        QB_TRY(add(reading, node, interval, range));
    }
    return reading->copying ? QBID_OK
                            : qb_jsdl_keep_attributes(reading, node, false);
}
