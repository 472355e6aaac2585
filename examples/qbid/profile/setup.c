/* The log, the profiler and the replay that the command line asks for. */
#include "common/arguments.h"
#include "common/tasks.h"
#include "common/values.h"
#include "profile/profile.h"

#include <math.h>
#include <string.h>

#define JOBS_PER_STEP 4096

static const profile_target_t targets[] = {
    {"runtime", "Run-time forecasts", "run time", "core-hours",
     QBID_COLUMN_REQUESTED, QBID_COLUMN_RUN_TIME, STYLE_DURATION, 0.95},
    {"memory", "Memory forecasts", "used memory", "byte-hours",
     QBID_COLUMN_MEMORY, QBID_COLUMN_USED_MEMORY, STYLE_BYTES, 0.95},
    {"wait", "Forecasts of waits", "wait", "core-hours", QBID_COLUMN_REQUESTED,
     QBID_COLUMN_START, STYLE_DURATION, 0.9}};

void profile_choose_target(profile_options_t *options)
{
    static const char *const moments[] = {"submit", "start", NULL};
    const char *names[G_N_ELEMENTS(targets) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        names[i] = targets[i].name;
    options->target =
        &targets[choice_value("--target", options->target_name, 0, names)];
    options->moment = moments[choice_value("--at", options->at, 0, moments)];
}

/* The NAME=VALUE texts of --seed, --set and `more`, then NULL. */
static GPtrArray *list_settings(const profile_options_t *options,
                                char *const *more)
{
    GPtrArray *settings = g_ptr_array_new_with_free_func(g_free);
    /* Memory would double the work, and nothing would keep or show it. */
    if (!options->state && options->target->used == QBID_COLUMN_RUN_TIME)
        g_ptr_array_add(settings, g_strdup("learn-memory=false"));
    if (options->seed)
        g_ptr_array_add(settings, g_strconcat("seed=", options->seed, NULL));
    for (char *const *text = options->settings; text && *text; text++)
        g_ptr_array_add(settings, g_strdup(*text));
    for (char *const *text = more; text && *text; text++)
        g_ptr_array_add(settings, g_strdup(*text));
    g_ptr_array_add(settings, NULL);
    return settings;
}

qbid_options_t *model_options(const profile_options_t *options,
                              char *const *more)
{
    GPtrArray *settings = list_settings(options, more);
    qbid_options_t *chosen = options_from_settings((char **)settings->pdata);
    g_ptr_array_unref(settings);
    return chosen;
}

qbid_profiler_t *new_profiler(const profile_options_t *options,
                              char *const *more)
{
    qbid_options_t *chosen = model_options(options, more);
    qbid_profiler_t *profiler = NULL;
    qbid_error_t err;
    check_usage(qbid_profiler_new(options->model, chosen, &profiler, &err),
                &err);
    qbid_options_free(chosen);
    return profiler;
}

qbid_profiler_t *new_baseline(const profile_options_t *options,
                              const char *model)
{
    const profile_options_t plain = {.model = (char *)model,
                                     .target = options->target};
    return new_profiler(&plain, NULL);
}

static bool is_named(const GPtrArray *settings, const char *name)
{
    for (char **text = (char **)settings->pdata; *text; text++)
        if (g_str_has_prefix(*text, name) && (*text)[strlen(name)] == '=')
            return true;
    return false;
}

/* The options of saved state are fixed, and none may be ignored silently. */
static void check_agreement(const profile_options_t *options,
                            const qbid_profiler_t *saved)
{
    profile_options_t same_model = *options;
    same_model.model = (char *)qbid_profiler_model(saved);
    if (options->model && strcmp(options->model, same_model.model) != 0)
        die_usage("%s holds the model %s, not %s", options->state,
                  same_model.model, options->model);

    qbid_profiler_t *wanted = new_profiler(&same_model, NULL);
    GPtrArray *settings = list_settings(options, NULL);
    qbid_option_info_t has = {.size = sizeof has}, wants = has;
    for (size_t i = 0;
         qbid_profiler_setting(saved, i, &has, NULL) == QBID_OK &&
         qbid_profiler_setting(wanted, i, &wants, NULL) == QBID_OK;
         i++)
        if (is_named(settings, has.name) &&
            strcmp(has.fallback, wants.fallback) != 0)
            die_usage("%s has %s=%s, which cannot be changed to %s",
                      options->state, has.name, has.fallback, wants.fallback);
    g_ptr_array_unref(settings);
    qbid_profiler_free(wanted);
}

qbid_profiler_t *open_profiler(const profile_options_t *options)
{
    if (!options->state)
        return new_profiler(options, NULL);
    qbid_profiler_t *profiler = NULL;
    qbid_error_t err;
    qbid_status_t status =
        qbid_profiler_load_file(options->state, &profiler, &err);
    if (status == QBID_ERR_NOT_FOUND)
        return new_profiler(options, NULL);
    check_input(status, &err);
    check_agreement(options, profiler);
    return profiler;
}

static qbid_options_t *replay_options(const profile_options_t *options)
{
    qbid_options_t *chosen = options_from_settings(NULL);
    const char *const settings[][2] = {
        {"requested-only", options->requested_only ? "true" : "false"},
        {"calibrate", options->report ? "true" : "false"},
        {"target", options->target->name},
        {"at", options->moment}};
    size_t count = profile_is_of_waits(options) ? 2 : G_N_ELEMENTS(settings);
    qbid_error_t err;
    for (size_t i = 0; i < count; i++)
        check_input(
            qbid_options_set(chosen, settings[i][0], settings[i][1], &err),
            &err);
    return chosen;
}

static void run_to_end(const log_t *log, qbid_scoring_t *run)
{
    qbid_error_t err;
    qbid_status_t status = QBID_OK;
    for (; status == QBID_OK; tasks_advance(JOBS_PER_STEP))
        status = qbid_scoring_step(run, JOBS_PER_STEP, &err);
    if (status != QBID_DONE)
        die_input("%s: %s", log->title, err.message);
}

qbid_scoring_t *replay_log(const profile_options_t *options, log_t *log,
                           qbid_profiler_t *profiler)
{
    qbid_options_t *chosen = replay_options(options);
    qbid_scoring_t *run = NULL;
    qbid_error_t err;
    qbid_profiler_set_time_zone(profiler, time_zone_offset, log->time_zone);
    check_input(qbid_scoring_new(log->workload, profiler, chosen, &run, &err),
                &err);
    qbid_options_free(chosen);
    run_to_end(log, run);
    return run;
}

qbid_scoring_t *replay_waits(const profile_options_t *options, log_t *log,
                             qbid_waits_t *waits)
{
    qbid_options_t *chosen = replay_options(options);
    qbid_scoring_t *run = NULL;
    qbid_error_t err;
    qbid_waits_set_time_zone(waits, time_zone_offset, log->time_zone);
    check_input(
        qbid_scoring_new_waits(log->workload, waits, chosen, &run, &err), &err);
    qbid_options_free(chosen);
    run_to_end(log, run);
    return run;
}

/* A log of waiting jobs is still news to a state file. */
static void check_has_work(const profile_options_t *options, const log_t *log)
{
    const qbid_workload_t *workload = log->workload;
    bool has_taken = false, has_scored = false;
    for (size_t i = 0; i < qbid_workload_count(workload) && !has_scored; i++) {
        bool taken = !options->requested_only ||
                     isfinite(qbid_workload_number(workload, i,
                                                   options->target->requested));
        has_taken |= taken;
        has_scored |= taken && qbid_workload_number(workload, i,
                                                    QBID_COLUMN_RUN_TIME) > 0;
    }
    if (!has_taken)
        die_input(
            "%s: no job has a requested %s, so --requested-only leaves none",
            log->title,
            options->target->style == STYLE_BYTES ? "memory" : "time");
    if (!has_scored && !options->state)
        die_input("%s: no job has a run time above 0", log->title);
}

log_t *profile_load_log(const profile_options_t *options, char **paths)
{
    uint64_t seed = count_value("--seed", options->seed, 1, 0, UINT64_MAX);
    log_t *log = NULL;
    qbid_error_t err;
    check_usage(log_load(&options->source, paths, seed, &log, &err), &err);
    check_has_work(options, log);
    if (options->target->used != QBID_COLUMN_RUN_TIME &&
        qbid_workload_require(log->workload, options->target->used, &err) !=
            QBID_OK)
        die_input("%s: %s", log->title, err.message);
    if (options->target->style != STYLE_BYTES)
        log_check_sizes(log, profile_is_of_waits(options));
    if (strcmp(options->moment, "start") == 0 &&
        qbid_workload_require(log->workload, QBID_COLUMN_START, &err) !=
            QBID_OK)
        remark("each job is taken to start at its submit: %s", err.message);
    log_check_users(log);
    return log;
}
