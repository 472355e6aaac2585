#include "job/range.h"

#include "core/collections/array.h"
#include "core/text/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define OPEN_BOUNDS (QBID_INTERVAL_OPEN_LOW | QBID_INTERVAL_OPEN_HIGH)
#define INTERVAL_TEXT_SIZE (2 * QB_NUMBER_SIZE + 4)

static bool is_open_low(const qbid_interval_t *interval)
{
    return interval->flags & QBID_INTERVAL_OPEN_LOW;
}

static bool is_open_high(const qbid_interval_t *interval)
{
    return interval->flags & QBID_INTERVAL_OPEN_HIGH;
}

static bool interval_contains(const qbid_interval_t *interval, double value)
{
    return (is_open_low(interval) ? value > interval->low
                                  : value >= interval->low) &&
           (is_open_high(interval) ? value < interval->high
                                   : value <= interval->high);
}

const char *qb_format_amount(char buffer[QB_NUMBER_SIZE], double value)
{
    if (isnan(value))
        return "NaN";
    if (isinf(value))
        return value < 0 ? "-INF" : "INF";
    if (value != floor(value) || fabs(value) > QB_MAX_WHOLE)
        return qb_format_number(buffer, value);
    qb_format(buffer, QB_NUMBER_SIZE, "%.0f", value);
    return buffer;
}

static size_t format_interval(char text[INTERVAL_TEXT_SIZE],
                              const qbid_interval_t *interval)
{
    char low_digits[QB_NUMBER_SIZE];
    char high_digits[QB_NUMBER_SIZE];
    const char *low = qb_format_amount(low_digits, interval->low);
    const char *high = qb_format_amount(high_digits, interval->high);

    if (interval->low == -INFINITY)
        return qb_format(text, INTERVAL_TEXT_SIZE, "%s%s",
                         is_open_high(interval) ? "<" : "<=", high);
    if (interval->high == INFINITY)
        return qb_format(text, INTERVAL_TEXT_SIZE, "%s%s",
                         is_open_low(interval) ? ">" : ">=", low);
    if (interval->low == interval->high && !interval->flags)
        return qb_format(text, INTERVAL_TEXT_SIZE, "=%s", low);
    return qb_format(text, INTERVAL_TEXT_SIZE, "%c%s,%s%c",
                     is_open_low(interval) ? '(' : '[', low, high,
                     is_open_high(interval) ? ')' : ']');
}

size_t qbid_intervals_format(const qbid_interval_t *intervals, size_t count,
                             char *buffer, size_t size)
{
    size_t length = 0;
    if (!buffer)
        size = 0;
    if (size)
        buffer[0] = '\0';
    for (size_t i = 0; intervals && i < count; i++) {
        char text[INTERVAL_TEXT_SIZE];
        size_t added = format_interval(text, &intervals[i]) + (i > 0);
        if (length < size)
            qb_format(buffer + length, size - length, "%s%s", i ? "|" : "",
                      text);
        length += added;
    }
    return length;
}

static const char *find_fault(const qbid_interval_t *interval)
{
    if (interval->flags & ~(uint64_t)(OPEN_BOUNDS | QBID_INTERVAL_TWO_BOUNDS))
        return "has an unknown flag";
    if (isnan(interval->low) || isnan(interval->high))
        return "is not a number";
    if (interval->low > interval->high || interval->low == INFINITY ||
        (interval->low == interval->high && interval->flags & OPEN_BOUNDS))
        return "holds no value";
    if (interval->high < 0 || (interval->high == 0 && is_open_high(interval)))
        return "is negative";
    return NULL;
}

qbid_status_t qb_range_add(qb_job_range_t *range, qbid_interval_t interval,
                           const char *what, qbid_error_t *err)
{
    const char *fault = find_fault(&interval);
    if (fault) {
        char text[INTERVAL_TEXT_SIZE];
        format_interval(text, &interval);
        return qb_fail(err, QBID_ERR_INVALID, "%s: %s %s", what, text, fault);
    }
    if (range->count == QBID_MAX_ITEMS)
        return qb_fail(err, QBID_ERR_LIMIT, "%s: more than %d intervals", what,
                       QBID_MAX_ITEMS);
    if (!qb_reserve(range->intervals, range->capacity, range->count + 1))
        return qb_fail_memory(err);

    /* Flags that say nothing go, so that equal intervals compare equal. */
    if (interval.low != interval.high)
        interval.flags &= OPEN_BOUNDS;
    if (isinf(interval.low))
        interval.flags &= QBID_INTERVAL_OPEN_HIGH;
    if (isinf(interval.high))
        interval.flags &= QBID_INTERVAL_OPEN_LOW;
    range->intervals[range->count++] = interval;
    return QBID_OK;
}

qbid_status_t qb_range_set(qb_job_range_t *range,
                           const qbid_interval_t *intervals, size_t count,
                           const char *what, qbid_error_t *err)
{
    if (count && !intervals)
        return qb_fail(err, QBID_ERR_INVALID, "%s: the intervals are NULL",
                       what);
    qb_job_range_t fresh = {0};
    for (size_t i = 0; i < count; i++) {
        qbid_status_t status = qb_range_add(&fresh, intervals[i], what, err);
        if (status != QBID_OK) {
            qb_range_clear(&fresh);
            return status;
        }
    }
    qb_range_clear(range);
    *range = fresh;
    return QBID_OK;
}

void qb_range_clear(qb_job_range_t *range)
{
    free(range->intervals);
    *range = (qb_job_range_t){0};
}

bool qb_range_contains(const qb_job_range_t *range, double value)
{
    for (size_t i = 0; i < range->count; i++)
        if (interval_contains(&range->intervals[i], value))
            return true;
    return !range->count && !isnan(value);
}

/* Narrows an interval to the counts in it, unless there is none. */
static qbid_interval_t narrowed(qbid_interval_t interval, bool whole)
{
    double low =
        is_open_low(&interval) ? floor(interval.low) + 1 : ceil(interval.low);
    double high = is_open_high(&interval) ? ceil(interval.high) - 1
                                          : floor(interval.high);
    if (!whole || low > high || high < 1)
        return interval;
    return (qbid_interval_t){isinf(low) ? low : fmax(low, 1), high, 0};
}

double qb_range_most_within(const qb_job_range_t *range, double capacity,
                            bool whole)
{
    double most = range->count ? NAN : capacity;
    for (size_t i = 0; i < range->count; i++) {
        qbid_interval_t interval = narrowed(range->intervals[i], whole);
        if (interval_contains(&interval, capacity))
            return capacity;
        if (interval.high <= capacity)
            most = fmax(most, interval.high);
    }
    return most;
}

double qb_range_fewest(const qb_job_range_t *range)
{
    double fewest = NAN;
    for (size_t i = 0; i < range->count; i++)
        fewest = fmin(fewest, narrowed(range->intervals[i], true).low);
    return fmax(fewest, 1);
}

static double named_amount(double bound)
{
    return bound >= 0 && bound <= QB_MAX_MAGNITUDE ? bound : NAN;
}

double qb_range_least_named(const qb_job_range_t *range, bool whole)
{
    double least = NAN;
    for (size_t i = 0; i < range->count; i++) {
        qbid_interval_t interval = narrowed(range->intervals[i], whole);
        least = fmin(least, fmin(named_amount(interval.low),
                                 named_amount(interval.high)));
    }
    return least;
}

double qb_range_most_named(const qb_job_range_t *range, bool whole)
{
    double most = NAN;
    for (size_t i = 0; i < range->count; i++) {
        qbid_interval_t interval = narrowed(range->intervals[i], whole);
        most = fmax(most, fmax(named_amount(interval.low),
                               named_amount(interval.high)));
    }
    return most;
}
