#include "replay/tally.h"

#include <math.h>

/* Bounded slowdown counts a shorter job as this many seconds. */
#define SLOWDOWN_FLOOR 10.0

#define LOWEST_SHARE 0.1

const char *const length_names[LENGTHS] = {
    "up to 1 min", "1-10 min", "10-60 min", "1-6 h", "6-24 h", "over 24 h"};
static const double length_limits[LENGTHS] = {60,    600,   3600,
                                              21600, 86400, INFINITY};

const double percentiles[PERCENTILES] = {50, 90, 95, 99, 99.9, 100};

double width_limit(size_t width)
{
    return ldexp(1, 2 * (int)width);
}

double wait_mark(size_t mark)
{
    return ldexp(mark % 2 ? G_SQRT2 : 1, (int)(mark / 2));
}

void totals_add(totals_t *totals, const totals_t *more)
{
    totals->jobs += more->jobs;
    totals->wait += more->wait;
    totals->slowdown += more->slowdown;
    totals->satisfaction += more->satisfaction;
}

static void count_job(tally_t *tally, const replay_job_t *job,
                      const totals_t *figures)
{
    size_t width = 0;
    while (width < WIDTHS - 1 && job->cpus > width_limit(width))
        width++;
    size_t length = 0;
    while (length < LENGTHS - 1 && job->run_time > length_limits[length])
        length++;
    totals_add(&tally->all, figures);
    totals_add(&tally->widths[width], figures);
    totals_add(&tally->lengths[length], figures);
    totals_add(&tally->users[job->record->user], figures);
}

static int rising(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Sorts the values. Each percentile is one of them: the nearest rank. */
static void find_percentiles(double *values, size_t count,
                             double found[PERCENTILES])
{
    qsort(values, count, sizeof *values, rising);
    for (size_t i = 0; i < PERCENTILES; i++) {
        size_t rank = (size_t)ceil(percentiles[i] * (double)count / 100);
        found[i] = count ? values[rank - 1] : NAN;
    }
}

static void find_shares(const double *sorted, size_t count,
                        double share_beyond[WAIT_MARKS])
{
    size_t within = 0;
    for (size_t mark = 0; mark < WAIT_MARKS; mark++) {
        while (within < count && sorted[within] <= wait_mark(mark))
            within++;
        share_beyond[mark] = (double)(count - within) / (double)count;
    }
}

static double mean_of_lowest(double *values, size_t count)
{
    qsort(values, count, sizeof *values, rising);
    size_t lowest = (size_t)ceil(LOWEST_SHARE * (double)count);
    double sum = 0;
    for (size_t i = 0; i < lowest; i++)
        sum += values[i];
    return sum / (double)lowest;
}

static double lowest_users(const totals_t *users, size_t user_count)
{
    double *means = g_new(double, user_count);
    size_t count = 0;
    for (size_t user = 0; user < user_count; user++)
        if (users[user].jobs > 0)
            means[count++] = users[user].satisfaction / users[user].jobs;
    double mean = mean_of_lowest(means, count);
    g_free(means);
    return mean;
}

tally_t tally_schedule(const workload_t *workload, const schedule_t *schedule,
                       const audience_t *audience)
{
    size_t user_count = workload->log->user_count;
    tally_t tally = {.users = g_new0(totals_t, user_count)};
    double *waits = g_new(double, workload->count);
    double *slowdowns = g_new(double, workload->count);
    double *satisfactions = g_new(double, workload->count);
    size_t count = 0;
    for (size_t i = 0; i < workload->count; i++) {
        const replay_job_t *job = &workload->jobs[i];
        double submit = schedule->submit[i];
        double start = schedule->start[i];
        if (isnan(start))
            continue;
        totals_t figures = {1, start - submit, 0, NAN};
        figures.slowdown = fmax(1, (figures.wait + job->run_time) /
                                       fmax(job->run_time, SLOWDOWN_FLOOR));
        if (audience)
            figures.satisfaction =
                audience_satisfaction(audience, i, submit, start);
        count_job(&tally, job, &figures);
        waits[count] = figures.wait;
        slowdowns[count] = figures.slowdown;
        satisfactions[count++] = figures.satisfaction;
    }
    find_percentiles(waits, count, tally.waits);
    find_percentiles(slowdowns, count, tally.slowdowns);
    find_shares(waits, count, tally.share_beyond);
    tally.lowest_jobs = audience ? mean_of_lowest(satisfactions, count) : NAN;
    tally.lowest_users = audience ? lowest_users(tally.users, user_count) : NAN;
    g_free(waits);
    g_free(slowdowns);
    g_free(satisfactions);
    return tally;
}

void tally_clear(tally_t *tally)
{
    g_free(tally->users);
}
