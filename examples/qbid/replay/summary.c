/* The result of a study, as the object that --json prints. */
#include "common/errors.h"
#include "replay/replay.h"

#include <math.h>

static const qbid_wait_group_t *all_jobs(const candidate_t *candidate)
{
    return qbid_wait_stats_group(candidate->waits, QBID_ALL_JOBS, 0);
}

static json_t *describe_distribution(const candidate_t *candidate)
{
    json_t *marks = json_array();
    const qbid_wait_group_t *group = NULL;
    for (size_t i = 0; (group = qbid_wait_stats_group(candidate->waits,
                                                      QBID_WAITED_BEYOND, i));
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
    set_text(object, "planner", candidate->label);
    set_text(object, "model", candidate->model);
    set_figure(object, "jobs", all->jobs.mean);
    set_figure(object, "refused", first_run(candidate).refused);
    set_sample_mean(object, "slowdown", &all->slowdown);
    set_figure(object, "unshaken_slowdown",
               get_figure(json_array_get(candidate->runs, 0), "slowdown"));
    set_sample_mean(object, "mean_wait", &all->wait);
    set_figure(object, "longest_wait", all->longest);
    set_sample_mean(
        object, "under_share_wait",
        &qbid_wait_stats_group(candidate->waits, QBID_BY_SHARE, 0)->wait);
    set_figure(object, "refreshed", first_run(candidate).refreshed);
    if (study->simulated_users) {
        set_sample_mean(object, "satisfaction", &all->satisfaction);
        for (size_t i = 0; i < 2; i++)
            set_sample_mean(
                object, i ? "lowest_tenth_of_jobs" : "lowest_tenth_of_users",
                &qbid_wait_stats_group(candidate->waits, QBID_LEAST_SATISFIED,
                                       i)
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
    if (grouping != QBID_BY_PERCENTILE)
        set_text(row, "verdict", verdicts[change->direction + 1]);
    return row;
}

static void compare_groups(json_t *object, const char *key,
                           qbid_grouping_t grouping,
                           const qbid_wait_stats_t *before,
                           const qbid_wait_stats_t *after)
{
    size_t count = 0;
    while (qbid_wait_stats_group(after, grouping, count))
        count++;
    qbid_wait_change_t *changes = g_new(qbid_wait_change_t, count);
    qbid_error_t err;
    check_input(qbid_wait_stats_compare(before, after, grouping, changes,
                                        sizeof *changes, count, &count, &err),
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

static json_t *compare(const study_t *study)
{
    const qbid_wait_stats_t *before =
        study->common_waits ? study->common_waits : study->before->waits;
    const qbid_wait_stats_t *after = study->after->waits;
    const qbid_wait_group_t *all =
        qbid_wait_stats_group(before, QBID_ALL_JOBS, 0);
    if (all->jobs.mean == 0)
        return json_null();
    json_t *object = json_object();
    set_text(object, "before", study->before->label);
    set_text(object, "after", study->after->label);
    set_figure(object, "wait_before", all->wait.mean);
    set_figure(object, "wait_after", all_jobs(study->after)->wait.mean);
    compare_groups(object, "by_percentile", QBID_BY_PERCENTILE, before, after);
    compare_groups(object, "by_cpus", QBID_BY_CPUS, before, after);
    compare_groups(object, "by_run_time", QBID_BY_RUN_TIME, before, after);
    compare_groups(object, "by_partition", QBID_BY_PARTITION, before, after);
    compare_groups(object, "by_share", QBID_BY_SHARE, before, after);
    compare_groups(object, "by_user", QBID_BY_USER, before, after);
    return object;
}

/* A group's mean wait in the log and in the model. */
static json_t *describe_match(const study_t *study, qbid_grouping_t grouping,
                              size_t index)
{
    const qbid_wait_group_t *logged =
        qbid_wait_stats_group(study->logged->waits, grouping, index);
    const qbid_wait_group_t *model =
        qbid_wait_stats_group(study->model->waits, grouping, index);
    json_t *object = json_object();
    set_figure(object, "jobs", model->jobs.mean);
    set_figure(object, "logged_wait", qbid_sample_mean(&logged->wait));
    set_figure(object, "model_wait", qbid_sample_mean(&model->wait));
    json_object_set_new(
        object, "close",
        json_boolean(qbid_wait_verdict(logged, model) == QBID_TRUST_CLOSE));
    return object;
}

/* In both groupings, the second group is the 90th percentile. */
static json_t *with_90th(const study_t *study, qbid_grouping_t grouping,
                         json_t *object)
{
    set_figure(
        object, "logged_90th",
        qbid_sample_mean(
            &qbid_wait_stats_group(study->logged->waits, grouping, 1)->wait));
    set_figure(
        object, "model_90th",
        qbid_sample_mean(
            &qbid_wait_stats_group(study->model->waits, grouping, 1)->wait));
    return object;
}

static json_t *list_causes(const study_t *study, const qbid_trust_t *trust)
{
    json_t *causes = json_array();
    for (qbid_cause_t cause = 1; qbid_cause_text(cause); cause <<= 1) {
        if (!(trust->causes & cause))
            continue;
        char *text =
            cause == QBID_CAUSE_FEW_USERS
                ? g_strdup_printf(
                      "%s It is user '%s'.", qbid_cause_text(cause),
                      qbid_workload_user(study->log->workload, trust->user))
                : g_strdup(qbid_cause_text(cause));
        json_array_append_new(causes, json_text(text));
        g_free(text);
    }
    if (trust->causes && study->file && study->file->unmodelled->len > 0)
        json_array_append_new(
            causes,
            json_text("Some settings of the cluster are not modelled."));
    return causes;
}

static json_t *judge(const study_t *study)
{
    qbid_trust_t trust = {.size = sizeof trust};
    qbid_error_t err;
    check_input(qbid_wait_stats_trust(study->logged->waits, study->model->waits,
                                      &trust, &err),
                &err);
    json_t *object = with_90th(study, QBID_BY_PERCENTILE,
                               describe_match(study, QBID_ALL_JOBS, 0));
    const char *const words[] = {"unknown", "close", "far"};
    set_text(object, "verdict", words[trust.verdict]);
    set_figure(object, "ratio", trust.ratio);
    if (study->info.fitted_jobs > 0 && trust.verdict != QBID_TRUST_UNKNOWN)
        json_object_set_new(object, "held_out",
                            with_90th(study, QBID_HELD_OUT,
                                      describe_match(study, QBID_HELD_OUT, 0)));
    json_t *partitions = json_array();
    const qbid_wait_group_t *group = NULL;
    for (size_t i = 0; (group = qbid_wait_stats_group(study->logged->waits,
                                                      QBID_BY_PARTITION, i));
         i++) {
        if (group->jobs.mean == 0)
            continue;
        json_t *row = describe_match(study, QBID_BY_PARTITION, i);
        set_text(row, "name", *group->name ? group->name : "(none)");
        json_array_append_new(partitions, row);
    }
    json_object_set_new(object, "by_partition", partitions);
    json_object_set_new(object, "causes", list_causes(study, &trust));
    return object;
}

static json_t *describe_jobs(const qbid_site_info_t *info)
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
    json_object_set_new(result, "workload", describe_jobs(&study->info));
    set_figure(result, "cpus", study->info.cpus);
    json_object_set_new(result, "trust", judge(study));
    json_object_set_new(result, "site",
                        describe_machine(study->site, study->file));
    if (study->what_if)
        json_object_set_new(
            result, "what_if",
            describe_machine(study->changed_site, study->changed_file));
    set_figure(result, "seeds", (double)study->seeds);
    json_object_set_new(result, "simulated_users",
                        json_boolean(study->simulated_users));
    json_t *planners = json_array();
    for (guint i = 0; i < study->candidates->len; i++)
        if (all_jobs(study->candidates->pdata[i])->jobs.mean > 0)
            json_array_append_new(
                planners,
                describe_candidate(study, study->candidates->pdata[i]));
    json_object_set_new(result, "planners", planners);
    json_object_set_new(result, "comparison", compare(study));
    return result;
}
