/* Each planner's runs, on the thread pool. */
#include "common/errors.h"
#include "common/tasks.h"
#include "replay/replay.h"

typedef struct run {
    const study_t *study;
    candidate_t *candidate;
    uint64_t seed;
    qbid_replay_t *replay;
} run_t;

static qbid_options_t *options_of(const run_t *run)
{
    const study_t *study = run->study;
    const candidate_t *candidate = run->candidate;
    bool textbook = g_str_has_prefix(candidate->name, "easy");
    bool first = run->seed == study->first_seed;
    qbid_options_t *options = NULL;
    set_option(&options, "seed", (double)run->seed);
    set_option(&options, "shake", !first);
    set_option(&options, "simulate-users", study->simulated_users);
    set_option(&options, "clairvoyant",
               g_strcmp0(candidate->model, CLAIRVOYANT) == 0);
    set_option(&options, "refresh", !study->request->no_refresh && !textbook);
    set_option(&options, "as-requested",
               study->research ||
                   (textbook && !study->file &&
                    g_str_equal(study->log->info.format, "swf")));
    set_option(&options, "keep-nodes",
               first && candidate == study->after && study->request->schedule);
    return options;
}

static void step_to_end(qbid_replay_t *replay)
{
    qbid_error_t err;
    qbid_replay_info_t info = {.size = sizeof info};
    qbid_status_t status = QBID_OK;
    for (unsigned steps = 1; status == QBID_OK; steps++) {
        status = qbid_replay_step(replay, &err);
        uint32_t shown = info.submitted;
        if (steps % 1024 == 0 &&
            qbid_replay_info(replay, &info, NULL) == QBID_OK)
            tasks_advance(info.submitted - shown);
    }
    check_input(status == QBID_DONE ? QBID_OK : status, &err);
}

static void run_one(size_t index, void *runs)
{
    run_t *run = (run_t *)runs + index;
    const study_t *study = run->study;
    const candidate_t *candidate = run->candidate;
    qbid_planner_t *planner = NULL;
    qbid_profiler_t *profiler = NULL;
    qbid_error_t err;
    if (candidate != study->logged)
        check_input(qbid_site_planner(site_of(study, candidate),
                                      library_name(candidate->name),
                                      candidate->options, &planner, &err),
                    &err);
    /* The model stands for the site as it is. */
    if (planner && candidate != study->model) {
        if (study->request->power_cap)
            check_input(
                qbid_planner_set_power_cap(planner, study->power_cap, &err),
                &err);
        check_input(qbid_planner_set_policy(planner, study->policy, &err),
                    &err);
    }
    if (candidate->model && strcmp(candidate->model, CLAIRVOYANT) != 0)
        check_input(qbid_profiler_new(candidate->model, NULL, &profiler, &err),
                    &err);
    qbid_options_t *options = options_of(run);
    check_input(qbid_replay_new(site_of(study, candidate), planner, profiler,
                                options, &run->replay, &err),
                &err);
    qbid_replay_set_time_zone(run->replay, time_zone_offset,
                              study->log->time_zone);
    qbid_steering_t *steering = NULL;
    if (candidate->service) {
        check_input(
            qbid_steering_new(candidate->service->steering, &steering, &err),
            &err);
        check_input(qbid_replay_set_steering(run->replay, steering,
                                             candidate->service->interval,
                                             &err),
                    &err);
    }
    step_to_end(run->replay);
    qbid_steering_free(steering);
    qbid_options_free(options);
    qbid_profiler_free(profiler);
    qbid_planner_free(planner);
}

static void score_one(size_t index, void *runs)
{
    const run_t *run = (run_t *)runs + index;
    candidate_t *candidate = run->candidate;
    qbid_error_t err;
    if (!candidate->first_run) {
        check_input(qbid_wait_stats_new(site_of(run->study, candidate),
                                        &candidate->waits, &err),
                    &err);
        candidate->first_run = run->replay;
        candidate->runs = json_array();
    }
    qbid_wait_group_t all = {.size = sizeof all};
    check_input(qbid_wait_stats_add(candidate->waits, run->replay, &all, &err),
                &err);
    if (candidate == run->study->before && run->study->common_waits)
        check_input(qbid_wait_stats_add(run->study->common_waits, run->replay,
                                        NULL, &err),
                    &err);
    json_t *row = json_object();
    set_figure(row, "seed", (double)run->seed);
    set_figure(row, "slowdown", all.slowdown.mean);
    set_figure(row, "mean_wait", all.wait.mean);
    set_figure(row, "longest_wait", all.longest);
    if (run->study->simulated_users)
        set_figure(row, "satisfaction", all.satisfaction.mean);
    json_array_append_new(candidate->runs, row);
    if (run->replay != candidate->first_run)
        qbid_replay_free(run->replay);
}

void run_study(study_t *study)
{
    qbid_error_t err;
    if (study->what_if)
        check_input(qbid_wait_stats_new(study->changed_site,
                                        &study->common_waits, &err),
                    &err);
    size_t planners = study->candidates->len;
    size_t count = planners * study->seeds;
    run_t *runs = g_new(run_t, count);
    /* The slowest planners come last in the list, so they start first. */
    for (size_t i = 0; i < count; i++)
        runs[i] = (run_t){
            study, study->candidates->pdata[planners - 1 - i / study->seeds],
            study->first_seed + i % study->seeds};
    tasks_run(&(tasks_t){count, run_one, score_one, runs, .label = "Replaying",
                         .work = (count - study->seeds) * study->info.jobs});
    g_free(runs);
}

double scheduled(const candidate_t *candidate, qbid_replay_column_t column,
                 size_t job)
{
    double value = 0;
    qbid_error_t err;
    check_input(
        qbid_replay_column(candidate->first_run, column, job, 1, &value, &err),
        &err);
    return value;
}

qbid_replay_info_t first_run(const candidate_t *candidate)
{
    qbid_replay_info_t info = {.size = sizeof info};
    qbid_error_t err;
    check_input(qbid_replay_info(candidate->first_run, &info, &err), &err);
    return info;
}
