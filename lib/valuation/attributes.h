/* What the two ways of weighing attributes share. */
#ifndef QB_VALUATION_ATTRIBUTES_H
#define QB_VALUATION_ATTRIBUTES_H

#include "core/text/text.h"

#include <qbid/valuation.h>

/* An attribute as a message names it. */
typedef struct qb_valuation_label {
    char text[80];
} qb_valuation_label_t;

static inline qb_valuation_label_t qb_valuation_label(const char *const *names,
                                                      size_t index)
{
    qb_valuation_label_t label;
    if (names && names[index])
        qb_format(label.text, sizeof label.text, "'%.70s'", names[index]);
    else
        qb_format(label.text, sizeof label.text, "attribute %zu", index + 1);
    return label;
}

static inline qbid_status_t qb_valuation_check_count(size_t count,
                                                     qbid_error_t *err)
{
    if (!count)
        return qb_fail(err, QBID_ERR_INVALID, "there are no attributes");
    if (count > QBID_MAX_ATTRIBUTES)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "there are %zu attributes; the limit is %d", count,
                       QBID_MAX_ATTRIBUTES);
    return QBID_OK;
}

#endif
