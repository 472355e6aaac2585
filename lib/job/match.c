/* Technical matching. Each check gives false with the reason, if wanted. */
#include "job/details.h"
#include "job/needs.h"
#include "job/resource.h"

#include <math.h>
#include <string.h>

#define NEED_SIZE 120

/* A quantity that a job can ask for in all and on each node. */
typedef struct supply {
    qbid_resource_number_t capacity;
    qbid_range_t total, per_node;
    const char *unit;
} supply_t;

/* The unit of things that come only whole. */
static const char counted[] = "";

static const supply_t supplies[] = {
    {QBID_RESOURCE_CPUS, QBID_RANGE_CPUS, QBID_RANGE_NODE_CPUS, counted},
    {QBID_RESOURCE_MEMORY, QBID_RANGE_MEMORY, QBID_RANGE_NODE_MEMORY, " bytes"},
    {QBID_RESOURCE_VIRTUAL_MEMORY, QBID_RANGE_VIRTUAL_MEMORY,
     QBID_RANGE_NODE_VIRTUAL_MEMORY, " bytes"},
    {QBID_RESOURCE_DISK, QBID_RANGE_DISK, QBID_RANGE_NODE_DISK, " bytes"},
};

static double capacity_of(const qbid_resource_t *resource,
                          qbid_resource_number_t field)
{
    return qb_resource_number(resource, field, INFINITY);
}

static bool lacks(const char *what, const char *need, double capacity,
                  const char *unit, qbid_error_t *reason)
{
    char digits[QB_NUMBER_SIZE];
    (void)qb_fail(reason, QBID_ERR_REFUSED,
                  "%s: the job needs %s, and the resource can give %s%s", what,
                  need, qb_format_amount(digits, capacity), unit);
    return false;
}

static bool lacks_range(const char *what, const qb_job_range_t *range,
                        double capacity, const char *unit, qbid_error_t *reason)
{
    if (!reason)
        return false;
    char need[NEED_SIZE];
    qbid_intervals_format(range->intervals, range->count, need, sizeof need);
    return lacks(what, need, capacity, unit, reason);
}

static bool has_amount(const char *what, double amount, double capacity,
                       const char *unit, qbid_error_t *reason)
{
    if (amount <= capacity)
        return true;
    char digits[QB_NUMBER_SIZE];
    return reason &&
           lacks(what,
                 isinf(amount) ? "no limit" : qb_format_amount(digits, amount),
                 capacity, unit, reason);
}

/* The plain number to check, or 0 where it only sums up some ranges. */
static double plain_need(const qbid_job_t *job, qbid_range_t total,
                         qbid_range_t per_node)
{
    int field = qb_range_number(total);
    const qb_job_details_t *details = job->details;
    if (field == QB_NO_FIELD ||
        (details->derived >> field & 1 &&
         (details->ranges[total].count || details->ranges[per_node].count)))
        return 0;
    return qb_job_number(job, (qbid_job_number_t)field, 0);
}

/* Sets *granted to the most that the job can take of `capacity`. */
static bool can_supply(const qbid_job_t *job, qbid_range_t range,
                       double capacity, const char *unit, double *granted,
                       qbid_error_t *reason)
{
    const qb_job_range_t *accepted = &job->details->ranges[range];
    *granted = qb_range_most_within(accepted, capacity, unit == counted);
    return !isnan(*granted) ||
           lacks_range(qb_range_name(range), accepted, capacity, unit, reason);
}

/* The resource is split over `nodes`, of which the job takes `taken`. */
static bool has_supply(const qbid_resource_t *resource, const qbid_job_t *job,
                       const supply_t *supply, double nodes, double taken,
                       qbid_error_t *reason)
{
    double total = capacity_of(resource, supply->capacity);
    double share = total / nodes;
    double granted = 0;
    if (!can_supply(job, supply->per_node, share, supply->unit, &granted,
                    reason))
        return false;
    /* For the whole, dividing and multiplying could lose the last bit. */
    if (granted < share || taken < nodes)
        total = fmin(total, granted * taken);
    return can_supply(job, supply->total, total, supply->unit, &granted,
                      reason) &&
           has_amount(qb_range_name(supply->total),
                      plain_need(job, supply->total, supply->per_node), total,
                      supply->unit, reason);
}

static bool has_amounts(const qbid_resource_t *resource, const qbid_job_t *job,
                        qbid_error_t *reason)
{
    double nodes = capacity_of(resource, QBID_RESOURCE_NODES);
    double fixed = plain_need(job, QBID_RANGE_NODES, QBID_RANGE_NODE_CPUS);
    double taken = fixed;
    if (fixed ? !has_amount("nodes", fixed, nodes, counted, reason)
              : !can_supply(job, QBID_RANGE_NODES, nodes, counted, &taken,
                            reason))
        return false;
    /* A resource that does not count its nodes splits as the job likes. */
    if (isinf(nodes))
        nodes = fmax(fixed,
                     qb_range_fewest(&job->details->ranges[QBID_RANGE_NODES]));
    for (size_t i = 0; i < QB_COUNT(supplies); i++)
        if (!has_supply(resource, job, &supplies[i], nodes, taken, reason))
            return false;
    double bandwidth = 0;
    return can_supply(job, QBID_RANGE_BANDWIDTH,
                      capacity_of(resource, QBID_RESOURCE_BANDWIDTH), " bit/s",
                      &bandwidth, reason);
}

/* has_amounts() for a job with no ranges, which markets see by the million. */
static bool has_plain_amounts(const qbid_resource_t *resource,
                              const qbid_job_t *job, qbid_error_t *reason)
{
    double nodes = qb_resource_number(resource, QBID_RESOURCE_NODES, NAN);
    double taken = qb_job_number(job, QBID_JOB_NODES, NAN);
    if (taken > nodes)
        return has_amount("nodes", taken, nodes, counted, reason);
    for (size_t i = 0; i < QB_COUNT(supplies); i++) {
        const supply_t *supply = &supplies[i];
        if (!(resource->present >> supply->capacity & 1))
            continue;
        int field = qb_range_number(supply->total);
        double total = resource->numbers[supply->capacity];
        if (field != QB_NO_FIELD &&
            !has_amount(qb_range_name(supply->total),
                        qb_job_number(job, (qbid_job_number_t)field, 0),
                        taken < nodes ? total / nodes * taken : total,
                        supply->unit, reason))
            return false;
    }
    return true;
}

/* A job cannot take a part of a processor's speed. */
static bool has_speed(const qbid_resource_t *resource, const qbid_job_t *job,
                      qbid_error_t *reason)
{
    const qb_job_range_t *accepted =
        &job->details->ranges[QBID_RANGE_CPU_SPEED];
    double speed = capacity_of(resource, QBID_RESOURCE_CPU_SPEED);
    return isinf(speed) || qb_range_contains(accepted, speed) ||
           lacks_range("CPU speed", accepted, speed, " Hz", reason);
}

static bool has_file_space(const qbid_resource_t *resource,
                           const qbid_job_t *job, qbid_error_t *reason)
{
    const qb_job_parts_t *systems = &job->details->parts[QB_FILE_SYSTEMS];
    double disk = capacity_of(resource, QBID_RESOURCE_DISK);
    for (size_t i = 0; i < systems->count; i++) {
        const qb_job_part_t *system = &systems->items[i];
        if (isnan(qb_range_most_within(&system->space, disk, false)))
            return lacks_range("file system space", &system->space, disk,
                               " bytes", reason);
    }
    return true;
}

static bool is_same_word(const char *a, const char *b)
{
    return qb_is_word(a, strlen(a), b);
}

/* JSDL's "x86" is the whole family, and each member has other names. */
static bool is_architecture(const char *wanted, const char *actual)
{
    static const char *const families[][4] = {
        {"x86_64", "amd64", "x64", NULL},
        {"x86_32", "i386", "i686", NULL},
        {"aarch64", "arm64", NULL},
    };
    static const char *const family_names[] = {"x86", "x86", "arm"};
    for (size_t i = 0; i < QB_COUNT(families); i++)
        if (qb_find_word(families[i], actual))
            return qb_find_word(families[i], wanted) ||
                   is_same_word(wanted, family_names[i]);
    return is_same_word(wanted, actual);
}

/* "12" is met by "12" and "12.4", but not by "120". */
static bool is_version(const char *wanted, const char *actual)
{
    size_t length = strlen(wanted);
    return strlen(actual) >= length && qb_is_word(actual, length, wanted) &&
           (!actual[length] || actual[length] == '.' || actual[length] == '-');
}

static bool has_text(const char *what, const char *wanted, const char *actual,
                     bool (*meets)(const char *, const char *),
                     qbid_error_t *reason)
{
    if (!*wanted || !actual || meets(wanted, actual))
        return true;
    (void)qb_fail(reason, QBID_ERR_REFUSED,
                  "%s: the job needs '%.80s', and the resource has '%.80s'",
                  what, wanted, actual);
    return false;
}

static bool has_platform(const qbid_resource_t *resource, const qbid_job_t *job,
                         qbid_error_t *reason)
{
    char *const *texts = resource->texts;
    return has_text("operating system", qb_job_any_text(job, QBID_JOB_OS),
                    texts[QBID_RESOURCE_OS], is_same_word, reason) &&
           has_text("system version", qb_job_any_text(job, QBID_JOB_OS_VERSION),
                    texts[QBID_RESOURCE_OS_VERSION], is_version, reason) &&
           has_text("architecture", qb_job_any_text(job, QBID_JOB_ARCHITECTURE),
                    texts[QBID_RESOURCE_ARCHITECTURE], is_architecture, reason);
}

/* fnmatch() folds letter case by the locale, and host names must not. */
static bool fits_pattern(const char *pattern, const char *host)
{
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*host) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = host;
        } else if (*pattern == '?' || qb_lower(*pattern) == qb_lower(*host)) {
            pattern++;
            host++;
        } else if (after_star) {
            pattern = after_star;
            host = ++retry;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

static bool is_candidate(const qbid_resource_t *resource, const qbid_job_t *job,
                         qbid_error_t *reason)
{
    const qb_job_list_t *hosts = &job->details->lists[QBID_LIST_HOSTS];
    const char *host = resource->texts[QBID_RESOURCE_HOST];
    if (!host)
        host = resource->texts[QBID_RESOURCE_NAME];
    if (!hosts->count || !host)
        return true;
    for (size_t i = 0; i < hosts->count; i++) {
        const char *pattern = hosts->items[i].text;
        const char *colon = strchr(pattern, ':'); /* Grisu's "queue:host". */
        if (fits_pattern(pattern, host) ||
            (colon && fits_pattern(colon + 1, host)))
            return true;
    }
    (void)qb_fail(reason, QBID_ERR_REFUSED,
                  "host: the job needs '%.80s'%s, and the resource is '%.80s'",
                  hosts->items[0].text,
                  hosts->count > 1 ? " or another candidate" : "", host);
    return false;
}

static bool has_details(const qbid_resource_t *resource, const qbid_job_t *job,
                        qbid_error_t *reason)
{
    return has_platform(resource, job, reason) &&
           is_candidate(resource, job, reason) &&
           has_amounts(resource, job, reason) &&
           has_speed(resource, job, reason) &&
           has_file_space(resource, job, reason);
}

bool qbid_resource_matches(const qbid_resource_t *resource,
                           const qbid_job_t *job, qbid_error_t *reason)
{
    if (!resource || !job) {
        (void)qb_fail_null(reason);
        return false;
    }
    double wall_time =
        job->unlimited >> QBID_JOB_WALL_TIME & 1
            ? INFINITY
            : qb_job_number(job, QBID_JOB_WALL_TIME, qb_job_duration(job));
    return (job->details ? has_details(resource, job, reason)
                         : has_plain_amounts(resource, job, reason)) &&
           has_amount("GPUs", fmax(qb_job_total(job, QBID_JOB_GPUS), 0),
                      capacity_of(resource, QBID_RESOURCE_GPUS), counted,
                      reason) &&
           has_amount("wall time", wall_time,
                      capacity_of(resource, QBID_RESOURCE_MAX_WALL_TIME), " s",
                      reason);
}
