/* qbid slurm warm and sync: learn from sacct, or from a saved log. */
#include "common/results.h"
#include "common/units.h"
#include "common/values.h"
#include "log/log.h"
#include "slurm/adapter.h"
#include "slurm/state/history.h"
#include "slurm/state/publish.h"
#include "slurm/state/store.h"

#include <math.h>
#include <time.h>

/* The service lends the state after its cycle. Anyone else should be brief. */
#define PATIENCE_WITH_SERVICE (15 * MINUTE)
#define PATIENCE 5.0

static history_counts_t learn(const config_t *config,
                              const qbid_workload_t *workload)
{
    qbid_error_t err;
    adapter_become_owner(config);
    qbid_state_lock_t *request =
        store_lock(config, WANTED_SUFFIX, PATIENCE_WITH_SERVICE, &err);
    if (!request)
        die_input("%s", err.message);
    bool has_service =
        store_is_locked(config, SERVICE_SUFFIX) && !store_has_journal(config);
    qbid_state_lock_t *lock = store_lock(
        config, "", has_service ? PATIENCE_WITH_SERVICE : PATIENCE, &err);
    if (!lock)
        die_input("%s%s", err.message,
                  err.code == QBID_ERR_BUSY ? "; " HELD_BY_RELEASE_1_0 : "");

    state_t *state = adapter_state(config);
    history_counts_t counts = {0};
    if (!history_learn(state, workload, (double)time(NULL), &counts, &err) ||
        !history_learn_waits(state, workload, &err) ||
        !store_write(config, state, &err) ||
        !publish_excerpts(config, state, true, &err))
        die_input("%s", err.message);
    state_free(state);
    qbid_state_unlock(lock);
    qbid_state_unlock(request);
    return counts;
}

static history_counts_t learn_from_accounting(const config_t *config,
                                              double from)
{
    qbid_error_t err;
    qbid_workload_t *workload = NULL;
    if (!history_read(&(client_t){0}, from, (double)time(NULL) + 1, &workload,
                      &err))
        die_input("%s", err.message);
    history_counts_t counts = learn(config, workload);
    qbid_workload_free(workload);
    return counts;
}

static history_counts_t learn_from_files(const config_t *config,
                                         const log_source_t *source,
                                         char *const *paths)
{
    qbid_error_t err;
    log_t *log = NULL;
    check_usage(log_load(source, paths, 0, &log, &err), &err);
    if (log->info.relative_times)
        die_input("%s does not say on which dates its jobs ran", log->title);
    check_input(qbid_workload_require(log->workload, QBID_COLUMN_USER, &err),
                &err);
    history_counts_t counts = learn(config, log->workload);
    log_free(log);
    return counts;
}

static void print_result(const history_counts_t *counts, bool as_json)
{
    static const column_t columns[] = {
        {"learned", "Jobs learned", STYLE_NUMBER},
        {"known", "Known already, or too old to tell", STYLE_NUMBER},
        {"not_run", "Left out: no whole run", STYLE_NUMBER},
        {"unknown_user", "Left out: the user has no uid here", STYLE_NUMBER},
        {0}};
    json_t *result = json_object();
    set_figure(result, "learned", (double)counts->learned);
    set_figure(result, "known", (double)counts->known);
    set_figure(result, "not_run", (double)counts->not_run);
    set_figure(result, "unknown_user", (double)counts->strangers);
    if (as_json)
        print_json(result);
    else
        print_facts(columns, result);
    json_decref(result);
}

int slurm_warm_command(int argc, char **argv)
{
    char *config_path = NULL, *days_text = NULL;
    gboolean as_json = FALSE;
    log_source_t source = {0};
    const GOptionEntry entries[] = {CONFIG_OPTION(&config_path),
                                    {"days", 0, 0, G_OPTION_ARG_STRING,
                                     &days_text,
                                     "How far back to ask sacct (90)", "N"},
                                    JSON_OPTION(&as_json),
                                    {0}};
    const syntax_t syntax = {
        .operands = "[LOG...]",
        .summary = "Learn from the jobs that sacct knows, or from those of "
                   "saved logs.\n"
                   "The service may be running, and no job counts twice.",
        .entries = entries,
        .group = log_option_group(&source),
        .most = G_MAXINT};
    int files = parse_arguments(&syntax, argc, argv);
    if (source.generate)
        die_usage(
            "--generate would make the service learn from jobs that never ran");
    if (files && days_text)
        die_usage("--days is for sacct, and does not go with a log");
    uint64_t days =
        count_value("--days", days_text, DEFAULT_DAYS, 1, MOST_DAYS);
    config_t *config = adapter_config(config_path);
    history_counts_t counts =
        files ? learn_from_files(config, &source, argv + 1)
              : learn_from_accounting(config,
                                      (double)time(NULL) - (double)days * DAY);
    print_result(&counts, as_json);
    config_free(config);
    log_source_clear(&source);
    free_arguments(entries);
    return EXIT_SUCCESS;
}

int slurm_sync_command(int argc, char **argv)
{
    char *config_path = NULL, *since_text = NULL;
    const GOptionEntry entries[] = {CONFIG_OPTION(&config_path),
                                    {"since", 0, 0, G_OPTION_ARG_STRING,
                                     &since_text,
                                     "Ask sacct for the jobs that ended after "
                                     "this (the service's last look)",
                                     "TIME"},
                                    {0}};
    const syntax_t syntax = {
        .operands = "",
        .summary = "Learn from the jobs that have ended since the service last "
                   "looked. The\n"
                   "service does this by itself when it has been away.",
        .entries = entries};
    parse_arguments(&syntax, argc, argv);
    double since = date_value("--since", since_text, NAN);
    config_t *config = adapter_config(config_path);
    if (isnan(since)) {
        state_t *state = adapter_state(config);
        since = history_resume_time(state, (double)time(NULL));
        state_free(state);
    }
    learn_from_accounting(config,
                          fmax(since, (double)time(NULL) - MOST_DAYS * DAY));
    config_free(config);
    free_arguments(entries);
    return EXIT_SUCCESS;
}
