/* The waits of a planner's runs, by group, and how two planners differ. */
#include "sim/replay/waits.h"

#include "core/collections/array.h"
#include "core/record.h"
#include "core/text/text.h"
#include "sim/replay/state.h"

#include <math.h>
#include <stdlib.h>

#define QB_WAIT_GROUP_SIZE_1_1 QB_SIZE_THROUGH(qbid_wait_group_t, satisfaction)
#define QB_WAIT_CHANGE_SIZE_1_1 QB_SIZE_THROUGH(qbid_wait_change_t, after)

/* Bounded slowdown counts a shorter job as this many seconds. */
#define SLOWDOWN_FLOOR 10.0

#define LOWEST_SHARE 0.1

/* A mean wait counts as changed beyond both of these. */
#define NOTICEABLE_SECONDS 60.0
#define NOTICEABLE_SHARE 0.05

#define WIDTHS 16
#define WAIT_MARKS 46 /* From 1 s to 68 days. */
#define GROUPINGS (QBID_HELD_OUT + 1)

typedef struct fixed_group {
    const char *name;
    double limit;
} fixed_group_t;

static const fixed_group_t lengths[] = {
    {"up to 1 min", 60}, {"1-10 min", 600}, {"10-60 min", 3600},
    {"1-6 h", 21600},    {"6-24 h", 86400}, {"over 24 h", INFINITY},
};

static const fixed_group_t percentiles[] = {
    {"50th", 50}, {"90th", 90},     {"95th", 95},
    {"99th", 99}, {"99.9th", 99.9}, {"worst", 100},
};

struct qbid_wait_stats {
    const qbid_site_t *site;
    size_t first[GROUPINGS + 1]; /* Where each grouping's groups begin. */
    char width_names[WIDTHS][QB_NUMBER_SIZE];
    qbid_wait_group_t groups[];
};

/* A group's sums in one run. */
typedef struct totals {
    double jobs, wait, slowdown, satisfaction, longest;
} totals_t;

static fixed_group_t name_width(qbid_wait_stats_t *waits, size_t width)
{
    double limit = ldexp(1, 2 * (int)width);
    double least = floor(limit / 4) + 1;
    double most = fmin(limit, waits->site->info.cpus);
    qb_format(waits->width_names[width], QB_NUMBER_SIZE,
              least < most ? "%.0f-%.0f" : "%.0f", least, most);
    return (fixed_group_t){waits->width_names[width],
                           width < WIDTHS - 1 ? limit : INFINITY};
}

static fixed_group_t name_group(qbid_wait_stats_t *waits,
                                qbid_grouping_t grouping, size_t index)
{
    switch (grouping) {
    case QBID_BY_USER:
        return (fixed_group_t){
            qbid_workload_user(waits->site->workload, index)};
    case QBID_BY_CPUS:
        return name_width(waits, index);
    case QBID_BY_RUN_TIME:
        return lengths[index];
    case QBID_BY_PERCENTILE:
        return percentiles[index];
    case QBID_WAITED_BEYOND:
        return (fixed_group_t){
            "", ldexp(index % 2 ? sqrt(2) : 1, (int)(index / 2))};
    case QBID_LEAST_SATISFIED:
        return (fixed_group_t){index ? "jobs" : "users"};
    case QBID_BY_PARTITION:
        return (fixed_group_t){waits->site->original->partitions.items[index]};
    case QBID_BY_SHARE:
        return (fixed_group_t){index ? "over" : "under"};
    case QBID_HELD_OUT:
        return index ? percentiles[1] : (fixed_group_t){"all"};
    default:
        return (fixed_group_t){"all"};
    }
}

qbid_status_t qbid_wait_stats_new(const qbid_site_t *site,
                                  qbid_wait_stats_t **out, qbid_error_t *err)
{
    if (!site || !out)
        return qb_fail_null(err);
    const size_t counts[GROUPINGS] = {
        [QBID_ALL_JOBS] = 1,
        [QBID_BY_USER] = site->users,
        [QBID_BY_CPUS] = WIDTHS,
        [QBID_BY_RUN_TIME] = QB_COUNT(lengths),
        [QBID_BY_PERCENTILE] = QB_COUNT(percentiles),
        [QBID_WAITED_BEYOND] = WAIT_MARKS,
        [QBID_LEAST_SATISFIED] = 2,
        [QBID_BY_PARTITION] = site->original->partitions.count,
        [QBID_BY_SHARE] = 2,
        [QBID_HELD_OUT] = 2,
    };
    size_t total = 0;
    for (size_t grouping = 0; grouping < GROUPINGS; grouping++)
        total += counts[grouping];
    qbid_wait_stats_t *waits =
        calloc(1, sizeof *waits + total * sizeof *waits->groups);
    if (!waits)
        return qb_fail_memory(err);
    waits->site = site;
    for (qbid_grouping_t grouping = 0; grouping < GROUPINGS; grouping++) {
        waits->first[grouping + 1] = waits->first[grouping] + counts[grouping];
        for (uint32_t i = 0; i < counts[grouping]; i++) {
            fixed_group_t group = name_group(waits, grouping, i);
            waits->groups[waits->first[grouping] + i] = (qbid_wait_group_t){
                sizeof *waits->groups, i, group.name, group.limit, NAN};
        }
    }
    *out = waits;
    return QBID_OK;
}

const qbid_site_t *qb_waits_site(const qbid_wait_stats_t *waits)
{
    return waits->site;
}

void qbid_wait_stats_free(qbid_wait_stats_t *waits)
{
    free(waits);
}

const qbid_wait_group_t *qbid_wait_stats_group(const qbid_wait_stats_t *waits,
                                               qbid_grouping_t grouping,
                                               size_t index)
{
    if (!waits || (unsigned)grouping >= GROUPINGS ||
        index >= waits->first[grouping + 1] - waits->first[grouping])
        return NULL;
    return &waits->groups[waits->first[grouping] + index];
}

static totals_t score_job(const qbid_replay_t *replay, size_t job)
{
    const qb_replay_run_t *run = &replay->runs[job];
    double run_time = replay->site->jobs[job].run_time;
    double wait = run->start - run->eligible;
    return (totals_t){
        1, wait, fmax(1, (wait + run_time) / fmax(run_time, SLOWDOWN_FLOOR)),
        replay->users ? qb_replay_satisfaction(replay->users, job,
                                               run->eligible, run->start)
                      : NAN,
        wait};
}

static void add(totals_t *totals, const totals_t *job)
{
    totals->jobs += job->jobs;
    totals->wait += job->wait;
    totals->slowdown += job->slowdown;
    totals->satisfaction += job->satisfaction;
    totals->longest = fmax(totals->longest, job->longest);
}

static size_t group_within(const qbid_wait_stats_t *waits,
                           qbid_grouping_t grouping, double value)
{
    size_t group = waits->first[grouping];
    while (value > waits->groups[group].limit)
        group++;
    return group;
}

static totals_t least_satisfied(double *values, size_t count)
{
    qb_sort_numbers(values, count);
    totals_t lowest = {ceil(LOWEST_SHARE * (double)count), NAN, NAN, 0, NAN};
    for (size_t i = 0; i < (size_t)lowest.jobs; i++)
        lowest.satisfaction += values[i];
    return lowest;
}

/* Each percentile is one of the values: the nearest rank. */
static size_t rank_of(double percentile, size_t count)
{
    return (size_t)ceil(percentile * (double)count / 100) - 1;
}

static void rank_jobs(const qbid_wait_stats_t *waits, totals_t *totals,
                      double *job_waits, double *slowdowns, size_t count)
{
    qb_sort_numbers(job_waits, count);
    qb_sort_numbers(slowdowns, count);
    for (size_t i = 0; i < QB_COUNT(percentiles) && count; i++) {
        size_t at = rank_of(percentiles[i].limit, count);
        totals[waits->first[QBID_BY_PERCENTILE] + i] =
            (totals_t){1, job_waits[at], slowdowns[at], NAN, job_waits[at]};
    }
    size_t within = 0;
    for (size_t mark = 0; mark < WAIT_MARKS; mark++) {
        size_t group = waits->first[QBID_WAITED_BEYOND] + mark;
        while (within < count &&
               job_waits[within] <= waits->groups[group].limit)
            within++;
        totals[group] =
            (totals_t){(double)(count - within), NAN, NAN, NAN, NAN};
    }
}

/* `values` has room for three figures of each job. */
static void total_run(const qbid_wait_stats_t *waits,
                      const qbid_replay_t *replay, totals_t *totals,
                      double *values)
{
    const qbid_site_t *site = waits->site;
    double *slowdowns = values + site->count;
    double *satisfactions = slowdowns + site->count;
    totals_t *users = totals + waits->first[QBID_BY_USER];
    totals_t *held_out = totals + waits->first[QBID_HELD_OUT];
    size_t count = 0;
    for (size_t i = 0; i < site->count; i++) {
        if (isnan(replay->runs[i].start) || site->jobs[i].unfit)
            continue;
        const qb_replay_job_t *job = &site->jobs[i];
        totals_t score = score_job(replay, i);
        add(&totals[0], &score);
        add(&users[job->record->user], &score);
        add(&totals[group_within(waits, QBID_BY_CPUS,
                                 qb_replay_cpus(replay, i))],
            &score);
        add(&totals[group_within(waits, QBID_BY_RUN_TIME, job->run_time)],
            &score);
        add(&totals[waits->first[QBID_BY_PARTITION] + job->partition], &score);
        add(&totals[waits->first[QBID_BY_SHARE] + !job->under_share], &score);
        if (i >= site->info.fitted_jobs)
            add(held_out, &score);
        values[count] = score.wait;
        slowdowns[count] = score.slowdown;
        satisfactions[count++] = score.satisfaction;
    }
    size_t later = (size_t)held_out->jobs;
    if (later > 0) {
        qb_sort_numbers(&values[count - later], later);
        double wait =
            values[count - later + rank_of(percentiles[1].limit, later)];
        held_out[1] = (totals_t){1, wait, NAN, NAN, wait};
    }
    rank_jobs(waits, totals, values, slowdowns, count);
    if (!replay->users)
        return;
    totals_t *lowest = totals + waits->first[QBID_LEAST_SATISFIED];
    lowest[1] = least_satisfied(satisfactions, count);
    count = 0;
    for (size_t user = 0; user < site->users; user++)
        if (users[user].jobs > 0)
            values[count++] = users[user].satisfaction / users[user].jobs;
    lowest[0] = least_satisfied(values, count);
}

static void add_run(qbid_wait_group_t *group, const totals_t *run)
{
    qbid_sample_add(&group->jobs, run->jobs);
    if (run->jobs == 0)
        return;
    qbid_sample_add(&group->wait, run->wait / run->jobs);
    qbid_sample_add(&group->slowdown, run->slowdown / run->jobs);
    qbid_sample_add(&group->satisfaction, run->satisfaction / run->jobs);
    group->longest = fmax(group->longest, run->longest);
}

qbid_status_t qbid_wait_stats_add(qbid_wait_stats_t *waits,
                                  const qbid_replay_t *replay,
                                  qbid_wait_group_t *run, qbid_error_t *err)
{
    if (!waits || !replay)
        return qb_fail_null(err);
    if (waits->site->original != replay->site->original)
        return qb_fail(err, QBID_ERR_INVALID, "the replay is of another site");
    if (run)
        QB_TRY(qb_record_check(run, QB_WAIT_GROUP_SIZE_1_1, "wait group", err));
    totals_t *totals = calloc(waits->first[GROUPINGS], sizeof *totals);
    double *values = calloc(3 * waits->site->count + 1, sizeof *values);
    bool allocated = totals && values;
    if (allocated) {
        total_run(waits, replay, totals, values);
        for (size_t i = 0; i < waits->first[GROUPINGS]; i++)
            add_run(&waits->groups[i], &totals[i]);
        qbid_wait_group_t all = {.name = waits->groups[0].name, .longest = NAN};
        add_run(&all, &totals[0]);
        if (run)
            qb_record_write(run, &all, sizeof all);
    }
    free(totals);
    free(values);
    return allocated ? QBID_OK : qb_fail_memory(err);
}

static qbid_wait_change_t compare(const qbid_wait_group_t *before,
                                  const qbid_wait_group_t *after)
{
    double rise = after->wait.mean - before->wait.mean;
    double noticeable =
        fmax(NOTICEABLE_SECONDS, NOTICEABLE_SHARE * before->wait.mean);
    return (qbid_wait_change_t){0, (rise > noticeable) - (rise < -noticeable),
                                before, after};
}

qbid_status_t qbid_wait_stats_compare(const qbid_wait_stats_t *before,
                                      const qbid_wait_stats_t *after,
                                      qbid_grouping_t grouping,
                                      qbid_wait_change_t *changes,
                                      size_t stride, size_t capacity,
                                      size_t *count, qbid_error_t *err)
{
    if (!before || !after || !count || (capacity && !changes))
        return qb_fail_null(err);
    if (before->site->original != after->site->original)
        return qb_fail(err, QBID_ERR_INVALID, "the waits are of two sites");
    if ((unsigned)grouping >= GROUPINGS || stride < QB_WAIT_CHANGE_SIZE_1_1)
        return qb_fail(err, QBID_ERR_INVALID,
                       "unknown grouping, or a short stride");
    const qbid_wait_group_t *a = &before->groups[before->first[grouping]];
    const qbid_wait_group_t *b = &after->groups[after->first[grouping]];
    size_t groups = before->first[grouping + 1] - before->first[grouping];
    qb_replay_pair_t *order = calloc(groups + 1, sizeof *order);
    if (!order)
        return qb_fail_memory(err);
    *count = 0;
    for (size_t i = 0; i < groups; i++)
        if (a[i].wait.count && b[i].wait.count)
            order[(*count)++] =
                (qb_replay_pair_t){b[i].wait.mean - a[i].wait.mean, (double)i};
    if (grouping == QBID_BY_USER)
        qb_replay_sort(order, *count);
    for (size_t i = 0; i < *count && i < capacity; i++) {
        size_t group = (size_t)order[i].value;
        qbid_wait_change_t change = compare(&a[group], &b[group]);
        qb_record_write_at(changes, stride, i, &change, sizeof change);
    }
    free(order);
    return QBID_OK;
}
