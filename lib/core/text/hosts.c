#include "core/text/hosts.h"

#include "core/collections/array.h"

#include <qbid/text.h>
#include <stdlib.h>

#define MAX_DIGITS 15

/* Keeps a short list such as "a[1-999]b[1-999]c" from filling the memory. */
#define MAX_RANGES_PER_BYTE 32

/* Names that end in consecutive numbers of one length, or one without any. */
typedef struct qb_host_range {
    size_t prefix_offset; /* In the set's `prefixes`, which may move. */
    qb_span_t prefix;
    size_t digits;
    uint64_t low, high;
} qb_host_range_t;

typedef struct qb_host_set {
    qb_host_range_t *ranges;
    size_t count, capacity;
    char *prefixes;
    size_t prefixes_length, prefixes_capacity;
    size_t hosts, bytes; /* Of all the names, with a NUL for each. */
    size_t most_ranges;  /* 0 for any number. */
    qb_span_t list;
    qbid_error_t *err;
} qb_host_set_t;

static bool is_separator(char c)
{
    return c == ',' || qb_is_space(c);
}

static bool is_in_name(char c)
{
    return c && c != '[' && c != ']' && !is_separator(c);
}

static size_t count_digits(uint64_t number)
{
    size_t digits = 1;
    for (; number >= 10; number /= 10)
        digits++;
    return digits;
}

static char *put_number(char *end, uint64_t number, size_t digits)
{
    for (size_t i = digits; i > 0; i--, number /= 10)
        end[i - 1] = (char)('0' + number % 10);
    return end + digits;
}

static qbid_status_t refuse(const qb_host_set_t *set, const char *problem)
{
    return qb_fail(set->err, QBID_ERR_FORMAT, "host list '%.*s': %s",
                   QB_SHOW(set->list), problem);
}

static qbid_status_t check_length(const qb_host_set_t *set, size_t length)
{
    if (length <= QBID_MAX_HOST_NAME)
        return QBID_OK;
    return qb_fail(set->err, QBID_ERR_LIMIT,
                   "a host's name is longer than %d bytes", QBID_MAX_HOST_NAME);
}

static qbid_status_t check_count(const qb_host_set_t *set, uint64_t more)
{
    if (more <= QBID_MAX_HOSTS - set->hosts)
        return QBID_OK;
    return qb_fail(set->err, QBID_ERR_LIMIT,
                   "a host list has more than %d names", QBID_MAX_HOSTS);
}

static qbid_status_t add_range(qb_host_set_t *set, qb_host_range_t range)
{
    size_t length = range.prefix.length;
    QB_TRY(check_length(set, length + range.digits));
    QB_TRY(check_count(set, range.high - range.low + 1));
    if (set->most_ranges && set->count == set->most_ranges)
        return refuse(set, "it has no compact spelling");
    if (!qb_reserve(set->ranges, set->capacity, set->count + 1) ||
        !qb_reserve(set->prefixes, set->prefixes_capacity,
                    set->prefixes_length + length + 1))
        return qb_fail_memory(set->err);
    range.prefix_offset = set->prefixes_length;
    memcpy(set->prefixes + range.prefix_offset, range.prefix.text, length);
    set->prefixes_length += length;
    set->ranges[set->count++] = range;
    size_t hosts = (size_t)(range.high - range.low + 1);
    set->hosts += hosts;
    set->bytes += hosts * (length + range.digits + 1);
    return QBID_OK;
}

static qbid_status_t add_name(qb_host_set_t *set, qb_span_t name)
{
    qb_host_range_t range = {.prefix = name};
    while (range.digits < MAX_DIGITS &&
           qb_is_digit(qb_span_last(range.prefix))) {
        range.prefix.length--;
        range.digits++;
    }
    qb_parse_unsigned(qb_span_end(range.prefix), range.digits, &range.low);
    range.high = range.low;
    return add_range(set, range);
}

/* Takes "8" or "008-120" off what stands between two brackets. */
static qbid_status_t take_range(const qb_host_set_t *set, qb_span_t *rest,
                                qb_host_range_t *range)
{
    qb_span_t high = qb_span_trim(qb_span_take(rest, ','));
    bool single = !qb_span_find(high, '-');
    qb_span_t low = single ? high : qb_span_take(&high, '-');
    range->digits = low.length;
    if (low.length > MAX_DIGITS || high.length > MAX_DIGITS ||
        !qb_parse_unsigned(low.text, low.length, &range->low) ||
        !qb_parse_unsigned(high.text, high.length, &range->high))
        return refuse(set, "brackets hold numbers and ranges, as in [1,3-5]");
    if (range->low > range->high)
        return refuse(set, "a range runs backwards");
    return check_count(set, range->high - range->low + 1);
}

/* Splits 8-120 into 8-9, 10-99 and 100-120. */
static qbid_status_t add_ranges(qb_host_set_t *set, qb_host_range_t range)
{
    const uint64_t last = range.high;
    uint64_t limit = 1;
    for (size_t i = 0; i < range.digits; i++)
        limit *= 10;
    for (; range.low <= last; range.low = limit, limit *= 10, range.digits++) {
        range.high = last < limit ? last : limit - 1;
        QB_TRY(add_range(set, range));
    }
    return QBID_OK;
}

/*
 * Adds the names that start with `length` bytes of `name` and go on as `rest`
 * says. Each call makes the name longer, which bounds the recursion.
 */
/* NOLINTNEXTLINE(misc-no-recursion) */
static qbid_status_t add_item(qb_host_set_t *set, char *name, size_t length,
                              qb_span_t rest)
{
    qb_span_t plain = qb_span_take_while(&rest, is_in_name);
    QB_TRY(check_length(set, length + plain.length));
    memcpy(name + length, plain.text, plain.length);
    qb_host_range_t range = {.prefix = {name, length + plain.length}};
    if (!rest.length)
        return add_name(set, range.prefix);
    if (!qb_span_accept(&rest, '[') || !qb_span_find(rest, ']'))
        return refuse(set, "its brackets are not paired");

    qb_span_t ranges = qb_span_take(&rest, ']');
    do {
        QB_TRY(take_range(set, &ranges, &range));
        if (!rest.length && !qb_is_digit(qb_span_last(range.prefix))) {
            QB_TRY(add_ranges(set, range));
            continue;
        }
        for (uint64_t n = range.low; n <= range.high; n++) {
            size_t digits = count_digits(n);
            char *end =
                put_number(name + range.prefix.length, n,
                           digits > range.digits ? digits : range.digits);
            QB_TRY(add_item(set, name, (size_t)(end - name), rest));
        }
    } while (ranges.length);
    return QBID_OK;
}

static qbid_status_t add_list(qb_host_set_t *set, qb_span_t list)
{
    char name[QBID_MAX_HOST_NAME + MAX_DIGITS];
    set->list = list;
    for (qb_span_take_while(&list, is_separator); list.length;
         qb_span_take_while(&list, is_separator)) {
        qb_span_t item = {list.text, 0};
        for (bool inside = false; item.length < list.length; item.length++) {
            char c = list.text[item.length];
            if (!inside && is_separator(c))
                break;
            inside = c == '[' || (inside && c != ']');
        }
        QB_TRY(add_item(set, name, 0, item));
        list = qb_span_after(list, item.length);
    }
    return QBID_OK;
}

static void settle_prefixes(qb_host_set_t *set)
{
    for (size_t i = 0; i < set->count; i++)
        set->ranges[i].prefix.text =
            set->prefixes + set->ranges[i].prefix_offset;
}

static qbid_status_t release(qb_host_set_t *set, qbid_status_t status)
{
    free(set->ranges);
    free(set->prefixes);
    return status;
}

static qbid_status_t write_names(qb_host_set_t *set, char ***out)
{
    char **names = malloc((set->hosts + 1) * sizeof *names + set->bytes);
    if (!names)
        return qb_fail_memory(set->err);
    *out = names;
    char *end = (char *)(names + set->hosts + 1);
    settle_prefixes(set);
    for (size_t i = 0; i < set->count; i++) {
        const qb_host_range_t *range = &set->ranges[i];
        for (uint64_t n = range->low; n <= range->high; n++) {
            *names++ = end;
            end = mempcpy(end, range->prefix.text, range->prefix.length);
            end = put_number(end, n, range->digits);
            *end++ = '\0';
        }
    }
    *names = NULL;
    return QBID_OK;
}

qbid_status_t qbid_hosts_expand(const char *list, char ***names, size_t *count,
                                qbid_error_t *err)
{
    if (!list || !count)
        return qb_fail_null(err);
    qb_host_set_t set = {.err = err};
    qbid_status_t status = add_list(&set, qb_span_of(list));
    if (status == QBID_OK && names)
        status = write_names(&set, names);
    if (status == QBID_OK)
        *count = set.hosts;
    return release(&set, status);
}

static int compare_ranges(const void *left, const void *right)
{
    const qb_host_range_t *a = left, *b = right;
    int order = qb_span_compare(a->prefix, b->prefix);
    if (!order)
        order = (a->digits > b->digits) - (a->digits < b->digits);
    return order ? order : (a->low > b->low) - (a->low < b->low);
}

/* Ranges that tie in the sort are merged, so their order does not matter. */
static void merge_ranges(qb_host_set_t *set)
{
    settle_prefixes(set);
    if (set->count > 1)
        qsort(set->ranges, set->count, sizeof *set->ranges, compare_ranges);
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++) {
        qb_host_range_t next = set->ranges[i];
        qb_host_range_t *last = &set->ranges[kept ? kept - 1 : 0];
        if (!kept || !qb_span_equal(last->prefix, next.prefix) ||
            last->digits != next.digits || next.low > last->high + 1)
            set->ranges[kept++] = next;
        else if (next.high > last->high)
            last->high = next.high;
    }
    set->count = kept;
}

/* Writes `count` ranges that have one prefix. */
static char *put_group(char *end, const qb_host_range_t *ranges, size_t count)
{
    bool brackets = count > 1 || ranges->low < ranges->high;
    end = mempcpy(end, ranges->prefix.text, ranges->prefix.length);
    for (size_t i = 0; i < count; i++) {
        const qb_host_range_t *first = &ranges[i];
        while (i + 1 < count && ranges[i + 1].low == ranges[i].high + 1 &&
               ranges[i + 1].digits == count_digits(ranges[i + 1].low))
            i++;
        if (brackets)
            *end++ = first == ranges ? '[' : ',';
        end = put_number(end, first->low, first->digits);
        if (ranges[i].high > first->low) {
            *end++ = '-';
            end = put_number(end, ranges[i].high, ranges[i].digits);
        }
    }
    if (brackets)
        *end++ = ']';
    return end;
}

static qbid_status_t write_list(qb_host_set_t *set, char **out)
{
    merge_ranges(set);
    size_t size = 1;
    for (size_t i = 0; i < set->count; i++) {
        const qb_host_range_t *range = &set->ranges[i];
        size += range->prefix.length + 2 * range->digits + strlen(",[-]");
    }
    char *end = malloc(size);
    if (!end)
        return qb_fail_memory(set->err);
    *out = end;
    for (size_t i = 0, count = 1; i < set->count; i += count) {
        const qb_host_range_t *group = &set->ranges[i];
        for (count = 1; group->digits && i + count < set->count &&
                        qb_span_equal(group[count].prefix, group->prefix);)
            count++;
        if (i)
            *end++ = ',';
        end = put_group(end, group, count);
    }
    *end = '\0';
    return QBID_OK;
}

qbid_status_t qbid_hosts_compress(const char *const *names, size_t count,
                                  char **list, qbid_error_t *err)
{
    if ((!names && count) || !list)
        return qb_fail_null(err);
    qb_host_set_t set = {.err = err};
    qbid_status_t status = QBID_OK;
    for (size_t i = 0; i < count && status == QBID_OK; i++) {
        qb_span_t rest = qb_span_of(names[i] ? names[i] : "");
        qb_span_t name = qb_span_take_while(&rest, is_in_name);
        status = name.length && !rest.length
                     ? add_name(&set, name)
                     : qb_fail(err, QBID_ERR_INVALID,
                               "'%.40s' is not a host's name", name.text);
    }
    return release(&set, status == QBID_OK ? write_list(&set, list) : status);
}

qbid_status_t qb_hosts_normalise(qb_span_t list, char **out, qbid_error_t *err)
{
    qb_host_set_t set = {.most_ranges = MAX_RANGES_PER_BYTE * list.length,
                         .err = err};
    qbid_status_t status = add_list(&set, list);
    if (status == QBID_OK)
        status = write_list(&set, out);
    return release(&set, status);
}
