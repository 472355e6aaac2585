/* The result of a study, as the object that --json prints. */
#include "common/errors.h"
#include "common/results.h"
#include "replay/replay.h"

#include <math.h>

static const qbid_wait_group_t *all_jobs(const candidate_t *candidate)
{
    return qbid_waits_group(candidate->waits, QBID_ALL_JOBS, 0);
}

static json_t *describe_distribution(const candidate_t *candidate)
{
    json_t *marks = json_array();
    const qbid_wait_group_t *group = NULL;
    for (size_t i = 0;
         (group = qbid_waits_group(candidate->waits, QBID_WAITED_BEYOND, i));
         i++) {
        json_t *mark = json_object();
        set_figure(mark, "wait", group->limit);
        set_figure(mark, "share",
                   group->jobs.mean / all_jobs(candidate)->jobs.mean);
        json_array_append_new(marks, mark);
        if (group->jobs.mean == 0)
            break;
    }
    return marks;
}

static json_t *describe_candidate(const study_t *study,
                                  const candidate_t *candidate)
{
    const qbid_wait_group_t *all = all_jobs(candidate);
    json_t *object = json_object();
    set_text(object, "planner", candidate->name);
    set_text(object, "model", candidate->model);
    set_figure(object, "jobs", all->jobs.mean);
    set_figure(object, "refused", first_run(candidate).refused);
    set_sample_mean(object, "slowdown", &all->slowdown);
    set_figure(object, "unshaken_slowdown",
               get_figure(json_array_get(candidate->runs, 0), "slowdown"));
    set_sample_mean(object, "mean_wait", &all->wait);
    set_figure(object, "longest_wait", all->longest);
    if (study->simulated_users) {
        set_sample_mean(object, "satisfaction", &all->satisfaction);
        for (size_t i = 0; i < 2; i++)
            set_sample_mean(
                object, i ? "lowest_tenth_of_jobs" : "lowest_tenth_of_users",
                &qbid_waits_group(candidate->waits, QBID_LEAST_SATISFIED, i)
                     ->satisfaction);
    }
    json_object_set(object, "runs", candidate->runs);
    json_object_set_new(object, "waits_beyond",
                        describe_distribution(candidate));
    return object;
}

static const char *const verdicts[] = {"gains", "same", "loses"};

static json_t *describe_change(const qbid_wait_change_t *change,
                               qbid_grouping_t grouping)
{
    bool worst = grouping == QBID_BY_PERCENTILE && change->after->limit == 100;
    double before = worst ? change->before->longest : change->before->wait.mean;
    double after = worst ? change->after->longest : change->after->wait.mean;
    json_t *row = json_object();
    set_text(row, "name", change->after->name);
    if (grouping == QBID_BY_PERCENTILE)
        set_figure(row, "percentile", change->after->limit);
    else
        set_figure(row, "jobs", change->after->jobs.mean);
    set_figure(row, "wait_before", before);
    set_figure(row, "wait_after", after);
    set_figure(row, "change_percent", 100 * (after / before - 1));
    set_figure(row, "slowdown_before", change->before->slowdown.mean);
    set_figure(row, "slowdown_after", change->after->slowdown.mean);
    if (grouping == QBID_BY_USER)
        set_text(row, "verdict", verdicts[change->direction + 1]);
    return row;
}

static void compare_groups(json_t *object, const char *key,
                           qbid_grouping_t grouping, const candidate_t *before,
                           const candidate_t *after)
{
    size_t count = 0;
    while (qbid_waits_group(after->waits, grouping, count))
        count++;
    qbid_wait_change_t *changes = g_new(qbid_wait_change_t, count);
    qbid_error_t err;
    check_input(qbid_waits_compare(before->waits, after->waits, grouping,
                                   changes, sizeof *changes, count, &count,
                                   &err),
                &err);
    json_t *rows = json_array();
    double directions[G_N_ELEMENTS(verdicts)] = {0};
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(rows, describe_change(&changes[i], grouping));
        directions[changes[i].direction + 1]++;
    }
    if (grouping == QBID_BY_USER) {
        set_figure(object, "users_gaining", directions[0]);
        set_figure(object, "users_losing", directions[2]);
        set_figure(object, "users_same", directions[1]);
    }
    json_object_set_new(object, key, rows);
    g_free(changes);
}

/* The last planner against easy or, if it is easy, against the log. */
static json_t *compare(const study_t *study)
{
    const candidate_t *before = &study->candidates[study->count > 2 ? 1 : 0];
    const candidate_t *after = &study->candidates[study->count - 1];
    if (all_jobs(before)->jobs.mean == 0)
        return json_null();
    json_t *object = json_object();
    set_text(object, "before", before->name);
    set_text(object, "after", after->name);
    compare_groups(object, "by_percentile", QBID_BY_PERCENTILE, before, after);
    compare_groups(object, "by_cpus", QBID_BY_CPUS, before, after);
    compare_groups(object, "by_run_time", QBID_BY_RUN_TIME, before, after);
    compare_groups(object, "by_user", QBID_BY_USER, before, after);
    return object;
}

static json_t *describe_site(const qbid_site_info_t *info)
{
    json_t *object = json_object();
    set_figure(object, "jobs", (double)info->jobs);
    set_figure(object, "cpus", info->cpus);
    set_text(object, "cpus_source", info->cpus_source);
    set_figure(object, "load", info->load);
    if (info->assumed_request > 0)
        set_figure(object, "assumed_request", info->assumed_request);
    json_t *left_out = json_object();
    set_figure(left_out, "other_queue", (double)info->other_queue);
    set_figure(left_out, "never_ran", (double)info->never_ran);
    set_figure(left_out, "no_request", (double)info->no_request);
    set_figure(left_out, "too_wide", (double)info->too_wide);
    json_object_set_new(object, "left_out", left_out);
    return object;
}

json_t *summarise_study(const study_t *study)
{
    json_t *result = json_object();
    json_object_set_new(result, "log", log_describe(study->log));
    json_object_set_new(result, "workload", describe_site(&study->info));
    set_figure(result, "seeds", (double)study->seeds);
    json_object_set_new(result, "simulated_users",
                        json_boolean(study->simulated_users));
    json_t *planners = json_array();
    for (size_t i = 0; i < study->count; i++)
        if (all_jobs(&study->candidates[i])->jobs.mean > 0)
            json_array_append_new(
                planners, describe_candidate(study, &study->candidates[i]));
    json_object_set_new(result, "planners", planners);
    json_object_set_new(result, "comparison", compare(study));
    return result;
}
