#include "bid/classes.h"

#include "core/collections/hash.h"
#include "core/state/table_codec.h"
#include "core/text/text.h"
#include "job/job.h"

/* The logarithms of hours and of money per hour. */
typedef struct point {
    double duration, valuation;
} point_t;

/* What a class's name shows. */
typedef struct figures {
    double cpus, hours, valuation;
} figures_t;

static const qbid_job_number_t requirements[] = {QBID_JOB_CPUS, QBID_JOB_NODES,
                                                 QBID_JOB_GPUS, QBID_JOB_MEMORY,
                                                 QBID_JOB_DISK};

static const qbid_job_text_t platform[] = {QBID_JOB_OS, QBID_JOB_ARCHITECTURE};

static double power_of_two_below(double value)
{
    int exponent = 0;
    return frexp(value, &exponent) > 0 ? ldexp(0.5, exponent) : 0;
}

static uint64_t hash_requirements(const qbid_job_t *job, bool is_exact)
{
    uint64_t hash = 0;
    for (size_t i = 0; job && i < QB_COUNT(requirements); i++) {
        double value = qb_job_number(job, requirements[i], 0);
        if (value > 0)
            hash = qb_hash_number(qb_hash_add(hash, i),
                                  is_exact ? value : power_of_two_below(value));
    }
    /* A sum, so that the order of the requests does not matter. */
    for (size_t i = 0; job && i < job->request_count; i++) {
        const qb_job_request_t *request = &job->requests[i];
        hash += qb_hash_number(qb_hash_text(request->name) + request->scope,
                               is_exact ? request->amount
                                        : power_of_two_below(request->amount));
    }
    for (size_t i = 0; i < QB_COUNT(platform); i++) {
        const char *name = qbid_job_text(job, platform[i]);
        if (*name)
            hash = qb_hash_add(hash, qb_hash_text(name));
    }
    return hash;
}

static uint64_t class_of(uint64_t needs, double duration, double valuation)
{
    return qb_hash_number(qb_hash_number(needs, duration), valuation);
}

uint64_t qb_bid_logarithmic_class(const qb_bid_order_t *order)
{
    return class_of(hash_requirements(order->host_job, false),
                    power_of_two_below(qb_bid_order_hours(order)),
                    power_of_two_below(order->decision.valuation));
}

uint64_t qb_bid_exact_class(const qb_bid_order_t *order)
{
    return class_of(hash_requirements(order->host_job, true),
                    round(qb_bid_order_hours(order)),
                    round(order->decision.valuation));
}

static point_t point_of(const qb_bid_order_t *order)
{
    double hours = qb_bid_order_hours(order);
    return (point_t){hours > 0 ? qb_log(hours) : 0,
                     qb_log(order->decision.valuation)};
}

/*
 * The centres lie on a grid whose cells are one tolerance wide. A cell holds at
 * most one, as a second would be within reach of the first, and a job's
 * candidates are in the nine cells around it.
 */
bool qb_bid_tolerance_class(qb_bid_centres_t *centres,
                            const qb_bid_order_t *order, uint64_t *job_class)
{
    uint64_t needs = hash_requirements(order->host_job, true);
    point_t job = point_of(order);
    double row = floor(job.duration / centres->width);
    double column = floor(job.valuation / centres->width);
    point_t *nearest = NULL;
    double least = INFINITY;
    for (int down = -1; down <= 1; down++) {
        for (int across = -1; across <= 1; across++) {
            point_t *centre = qb_table_find(
                &centres->table, class_of(needs, row + down, column + across));
            if (!centre)
                continue;
            double distance = qb_max(fabs(centre->duration - job.duration),
                                     fabs(centre->valuation - job.valuation));
            bool is_near = distance <= centres->width || (!down && !across);
            if (is_near && distance < least) {
                nearest = centre;
                least = distance;
            }
        }
    }
    if (!nearest) {
        nearest = qb_table_use(&centres->table, class_of(needs, row, column),
                               centres->most);
        if (!nearest)
            return false;
        *nearest = job;
    }
    qb_table_touch(&centres->table, nearest);
    *job_class = qb_table_key(nearest);
    return true;
}

/* Two significant digits, or a whole number. Equal ends are one figure. */
static size_t add_range(char *text, size_t size, double low, double high,
                        const char *unit)
{
    size_t used = qb_format(text, size, low < 10 ? "%.2g" : "%.0f", low);
    if (high > low)
        used += qb_format(text + used, size - used,
                          high < 10 ? "-%.2g" : "-%.0f", high);
    return used + qb_format(text + used, size - used, " %s", unit);
}

/* Each figure is the low end of a range that is `width` times as high. */
static void name_class(const qb_bid_order_t *order, figures_t low, double width,
                       char *text, size_t size)
{
    size_t used = 0;
    if (low.cpus > 1)
        used = add_range(text, size, low.cpus, width * low.cpus - 1, "CPUs, ");
    if (order->decision.duration > 0) {
        double time = low.hours;
        const char *const units[] = {"h at ", "min at ", "s at "};
        size_t unit = 0;
        for (; time > 0 && time < 1 && unit + 1 < QB_COUNT(units); unit++)
            time *= 60;
        used += add_range(text + used, size - used, time, width * time,
                          units[unit]);
    }
    add_range(text + used, size - used, low.valuation, width * low.valuation,
              "per hour");
}

void qb_bid_name_logarithmic_class(const qb_bid_order_t *order, char *text,
                                   size_t size)
{
    figures_t low = {power_of_two_below(order->cpus),
                     power_of_two_below(qb_bid_order_hours(order)),
                     power_of_two_below(order->decision.valuation)};
    name_class(order, low, 2, text, size);
}

void qb_bid_name_exact_class(const qb_bid_order_t *order, char *text,
                             size_t size)
{
    figures_t whole = {order->cpus, round(qb_bid_order_hours(order)),
                       round(order->decision.valuation)};
    name_class(order, whole, 1, text, size);
}

void qb_bid_name_tolerance_class(const qb_bid_centres_t *centres,
                                 const qb_bid_order_t *order, char *text,
                                 size_t size)
{
    const point_t *kept =
        qb_table_find(&centres->table, order->decision.job_class);
    point_t centre = kept ? *kept : point_of(order);
    figures_t middle = {order->cpus, qb_exp(centre.duration),
                        qb_exp(centre.valuation)};
    size_t used = qb_format(text, size, "about ");
    name_class(order, middle, 1, text + used, size - used);
}

void qb_bid_centres_init(qb_bid_centres_t *centres, double tolerance,
                         size_t most)
{
    qb_table_init(&centres->table, sizeof(point_t));
    centres->width = qb_log(1 + tolerance);
    centres->most = most;
}

static void write_centre(qb_writer_t *writer, const void *record)
{
    const point_t *centre = record;
    qb_put_f64(writer, centre->duration);
    qb_put_f64(writer, centre->valuation);
}

static qbid_status_t read_centre(void *record, void *data, qb_reader_t *reader,
                                 qbid_error_t *err)
{
    point_t *centre = record;
    (void)data;
    (void)err;
    centre->duration = qb_get_f64(reader);
    centre->valuation = qb_get_f64(reader);
    return QBID_OK;
}

void qb_bid_centres_write(const qb_bid_centres_t *centres, qb_writer_t *writer)
{
    qb_put_table(writer, &centres->table, write_centre);
}

qbid_status_t qb_bid_centres_read(qb_bid_centres_t *centres,
                                  qb_reader_t *reader, qbid_error_t *err)
{
    return qb_get_table(reader, &centres->table, centres->most, read_centre,
                        NULL, err);
}
