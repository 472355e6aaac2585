#include "replay/summary.h"

#include "common/interval.h"
#include "common/results.h"

#include <math.h>

/* A user's mean wait counts as changed beyond both of these. */
#define NOTICEABLE_SECONDS 60.0
#define NOTICEABLE_SHARE 0.05

/* A figure of tally_t, by its offset, over a contender's runs. */
static sample_t over_runs(const contest_t *contest,
                          const contender_t *contender, size_t offset)
{
    sample_t sample = {0};
    for (size_t run = 0; run < contest->seeds; run++) {
        const char *tally = (const char *)&contender->tallies[run];
        sample_add(&sample, *(const double *)(tally + offset));
    }
    return sample;
}

static double mean_of_element(const contest_t *contest,
                              const contender_t *contender, size_t array,
                              size_t index)
{
    return over_runs(contest, contender, array + index * sizeof(double)).mean;
}

/* The longest wait is that of any run; the others are means over the runs. */
static double wait_percentile(const contest_t *contest,
                              const contender_t *contender, size_t index)
{
    if (index < PERCENTILES - 1)
        return mean_of_element(contest, contender, offsetof(tally_t, waits),
                               index);
    double longest = NAN;
    for (size_t run = 0; run < contest->seeds; run++)
        longest = fmax(longest, contender->tallies[run].waits[index]);
    return longest;
}

static void set_interval(json_t *object, const char *key, sample_t sample)
{
    char *margin_key = g_strconcat(key, "_margin", NULL);
    set_figure(object, key, sample.mean);
    set_figure(object, margin_key, sample_margin(&sample));
    g_free(margin_key);
}

static json_t *describe_run(const contest_t *contest, const tally_t *tally,
                            size_t run)
{
    json_t *object = json_object();
    set_figure(object, "seed", (double)(contest->first_seed + run));
    set_figure(object, "slowdown", tally->all.slowdown / tally->all.jobs);
    set_figure(object, "mean_wait", tally->all.wait / tally->all.jobs);
    set_figure(object, "longest_wait", tally->waits[PERCENTILES - 1]);
    if (contest->simulated_users)
        set_figure(object, "satisfaction",
                   tally->all.satisfaction / tally->all.jobs);
    return object;
}

static sample_t over_rows(const json_t *rows, const char *key)
{
    sample_t sample = {0};
    for (size_t i = 0; i < json_array_size(rows); i++)
        sample_add(&sample, get_figure(json_array_get(rows, i), key));
    return sample;
}

static json_t *describe_distribution(const contest_t *contest,
                                     const contender_t *contender)
{
    json_t *marks = json_array();
    double share = 1;
    for (size_t i = 0; i < WAIT_MARKS && share > 0; i++) {
        share = mean_of_element(contest, contender,
                                offsetof(tally_t, share_beyond), i);
        json_t *mark = json_object();
        set_figure(mark, "wait", wait_mark(i));
        set_figure(mark, "share", share);
        json_array_append_new(marks, mark);
    }
    return marks;
}

static json_t *describe_contender(const contest_t *contest,
                                  const contender_t *contender)
{
    json_t *runs = json_array();
    for (size_t run = 0; run < contest->seeds; run++)
        json_array_append_new(
            runs, describe_run(contest, &contender->tallies[run], run));
    json_t *object = json_object();
    set_text(object, "planner", contender->name);
    set_text(object, "model", contender->model);
    set_figure(object, "jobs", contender->tallies[0].all.jobs);
    set_figure(object, "refused", (double)contender->unshaken.refused);
    set_interval(object, "slowdown", over_rows(runs, "slowdown"));
    set_figure(object, "unshaken_slowdown",
               get_figure(json_array_get(runs, 0), "slowdown"));
    set_interval(object, "mean_wait", over_rows(runs, "mean_wait"));
    set_figure(object, "longest_wait",
               wait_percentile(contest, contender, PERCENTILES - 1));
    if (contest->simulated_users) {
        set_interval(object, "satisfaction", over_rows(runs, "satisfaction"));
        set_interval(
            object, "lowest_tenth_of_users",
            over_runs(contest, contender, offsetof(tally_t, lowest_users)));
        set_interval(
            object, "lowest_tenth_of_jobs",
            over_runs(contest, contender, offsetof(tally_t, lowest_jobs)));
    }
    json_object_set_new(object, "runs", runs);
    json_object_set_new(object, "waits_beyond",
                        describe_distribution(contest, contender));
    return object;
}

typedef struct comparison {
    const contest_t *contest;
    const contender_t *before, *after;
} comparison_t;

typedef enum grouping {
    BY_USER,
    BY_WIDTH,
    BY_LENGTH
} grouping_t;

static totals_t group_totals(const contest_t *contest,
                             const contender_t *contender, grouping_t grouping,
                             size_t group)
{
    totals_t sum = {0};
    for (size_t run = 0; run < contest->seeds; run++) {
        const tally_t *tally = &contender->tallies[run];
        const totals_t *groups[] = {[BY_USER] = tally->users,
                                    [BY_WIDTH] = tally->widths,
                                    [BY_LENGTH] = tally->lengths};
        totals_add(&sum, &groups[grouping][group]);
    }
    return sum;
}

static void set_change(json_t *row, double before, double after)
{
    set_figure(row, "wait_before", before);
    set_figure(row, "wait_after", after);
    set_figure(row, "change_percent", 100 * (after / before - 1));
}

/* NULL if either side ran no job of the group. */
static json_t *compare_group(const comparison_t *comparison,
                             grouping_t grouping, size_t group,
                             const char *name)
{
    const contest_t *contest = comparison->contest;
    totals_t before =
        group_totals(contest, comparison->before, grouping, group);
    totals_t after = group_totals(contest, comparison->after, grouping, group);
    if (before.jobs == 0 || after.jobs == 0)
        return NULL;
    json_t *row = json_object();
    set_text(row, "name", name);
    set_figure(row, "jobs", after.jobs / (double)contest->seeds);
    set_change(row, before.wait / before.jobs, after.wait / after.jobs);
    set_figure(row, "slowdown_before", before.slowdown / before.jobs);
    set_figure(row, "slowdown_after", after.slowdown / after.jobs);
    return row;
}

static void append_row(json_t *rows, json_t *row)
{
    if (row)
        json_array_append_new(rows, row);
}

static json_t *compare_widths(const comparison_t *comparison)
{
    json_t *rows = json_array();
    for (size_t width = 0; width < WIDTHS; width++) {
        double most =
            fmin(width_limit(width), comparison->contest->workload->cpus);
        double least = width ? width_limit(width - 1) + 1 : 1;
        char *name = least < most ? g_strdup_printf("%.0f-%.0f", least, most)
                                  : g_strdup_printf("%.0f", least);
        append_row(rows, compare_group(comparison, BY_WIDTH, width, name));
        g_free(name);
    }
    return rows;
}

static json_t *compare_lengths(const comparison_t *comparison)
{
    json_t *rows = json_array();
    for (size_t length = 0; length < LENGTHS; length++)
        append_row(rows, compare_group(comparison, BY_LENGTH, length,
                                       length_names[length]));
    return rows;
}

static json_t *compare_percentiles(const comparison_t *comparison)
{
    const contest_t *contest = comparison->contest;
    const size_t slowdowns = offsetof(tally_t, slowdowns);
    json_t *rows = json_array();
    for (size_t i = 0; i < PERCENTILES; i++) {
        json_t *row = json_object();
        json_object_set_new(row, "name",
                            i < PERCENTILES - 1
                                ? json_sprintf("%gth", percentiles[i])
                                : json_string("worst"));
        set_figure(row, "percentile", percentiles[i]);
        set_change(row, wait_percentile(contest, comparison->before, i),
                   wait_percentile(contest, comparison->after, i));
        set_figure(row, "slowdown_before",
                   mean_of_element(contest, comparison->before, slowdowns, i));
        set_figure(row, "slowdown_after",
                   mean_of_element(contest, comparison->after, slowdowns, i));
        json_array_append_new(rows, row);
    }
    return rows;
}

static double extra_wait(const json_t *row)
{
    return get_figure(row, "wait_after") - get_figure(row, "wait_before");
}

static int greatest_gain_first(const void *left, const void *right)
{
    double a = extra_wait(*(json_t *const *)left);
    double b = extra_wait(*(json_t *const *)right);
    return (a > b) - (a < b);
}

static void compare_users(const comparison_t *comparison, json_t *object)
{
    const log_t *log = comparison->contest->workload->log;
    GPtrArray *sorted = g_ptr_array_new();
    for (uint32_t user = 0; user < log->user_count; user++) {
        json_t *row =
            compare_group(comparison, BY_USER, user, log_user(log, user));
        if (row)
            g_ptr_array_add(sorted, row);
    }
    g_ptr_array_sort(sorted, greatest_gain_first);
    json_t *rows = json_array();
    double gaining = 0;
    double losing = 0;
    for (guint i = 0; i < sorted->len; i++) {
        json_t *row = sorted->pdata[i];
        double noticeable =
            fmax(NOTICEABLE_SECONDS,
                 NOTICEABLE_SHARE * get_figure(row, "wait_before"));
        bool gains = extra_wait(row) < -noticeable;
        bool loses = extra_wait(row) > noticeable;
        set_text(row, "verdict", gains ? "gains" : loses ? "loses" : "same");
        gaining += gains;
        losing += loses;
        json_array_append_new(rows, row);
    }
    set_figure(object, "users_gaining", gaining);
    set_figure(object, "users_losing", losing);
    set_figure(object, "users_same", sorted->len - gaining - losing);
    json_object_set_new(object, "by_user", rows);
    g_ptr_array_unref(sorted);
}

/* The last contender against easy or, if it is easy, against the log. */
static json_t *compare(const contest_t *contest)
{
    const comparison_t comparison = {
        contest, &contest->contenders[contest->count > 2 ? 1 : 0],
        &contest->contenders[contest->count - 1]};
    if (comparison.before->tallies[0].all.jobs == 0)
        return json_null();
    json_t *object = json_object();
    set_text(object, "before", comparison.before->name);
    set_text(object, "after", comparison.after->name);
    json_object_set_new(object, "by_percentile",
                        compare_percentiles(&comparison));
    json_object_set_new(object, "by_cpus", compare_widths(&comparison));
    json_object_set_new(object, "by_run_time", compare_lengths(&comparison));
    compare_users(&comparison, object);
    return object;
}

json_t *summarise_contest(const contest_t *contest)
{
    json_t *result = json_object();
    json_object_set_new(result, "log", log_describe(contest->workload->log));
    json_object_set_new(result, "workload",
                        workload_describe(contest->workload));
    set_figure(result, "seeds", (double)contest->seeds);
    json_object_set_new(result, "simulated_users",
                        json_boolean(contest->simulated_users));
    json_t *planners = json_array();
    for (size_t i = 0; i < contest->count; i++) {
        const contender_t *contender = &contest->contenders[i];
        if (contender->tallies[0].all.jobs > 0)
            json_array_append_new(planners,
                                  describe_contender(contest, contender));
    }
    json_object_set_new(result, "planners", planners);
    json_object_set_new(result, "comparison", compare(contest));
    return result;
}
