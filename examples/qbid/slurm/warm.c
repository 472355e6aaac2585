/* qbid slurm warm: learn from sacct, or from a saved log. */
#include "common/results.h"
#include "common/values.h"
#include "slurm/adapter.h"
#include "slurm/history.h"
#include "slurm/inbox.h"
#include "slurm/store.h"

#include <glib/gstdio.h>

#define DEFAULT_DAYS 90
#define MOST_DAYS 3650
#define POLL_MICROSECONDS 50000

typedef struct learner {
    const config_t *config;
    model_t *model;
} learner_t;

static bool learn(event_t *event, void *data)
{
    const learner_t *learner = data;
    qbid_error_t err;
    if (!model_apply(learner->model, learner->config, event, &err))
        remark("job %s: %s", event->texts[TEXT_ID], err.message);
    return true;
}

/* Returns false if a controller holds the state, and so reads the inbox. */
static bool deliver_ourselves(const config_t *config, const char *posted)
{
    qbid_error_t err;
    learner_t learner = {.config = config};
    store_t *store = store_open(config, &learner.model, &err);
    if (!store && err.code == QBID_ERR_BUSY)
        return false;

    qbid_bundle_t *snapshot = NULL;
    if (store && inbox_read(posted, learn, &learner, &err))
        snapshot = snapshot_take(learner.model, &err);
    bool ok = snapshot && store_replace(store, snapshot, &err);
    g_remove(posted);
    if (!ok)
        die_input("%s", err.message);
    model_free(learner.model);
    store_close(store);
    return true;
}

static void deliver(const config_t *config, const GByteArray *frames)
{
    qbid_error_t err;
    char *posted = inbox_post(config, frames, &err);
    if (!posted)
        die_input("%s", err.message);
    while (g_file_test(posted, G_FILE_TEST_EXISTS) &&
           !deliver_ourselves(config, posted))
        g_usleep(POLL_MICROSECONDS);
    g_free(posted);
}

static uint64_t count_imported(const config_t *config)
{
    model_t *model = adapter_model(config);
    uint64_t imported = model->totals.imported;
    model_free(model);
    return imported;
}

static void add_files(history_t *history, const log_source_t *source,
                      char *const *paths)
{
    qbid_error_t err;
    log_t *log = NULL;
    check_usage(log_load(source, paths, 0, &log, &err), &err);
    if (log->relative_times)
        die_input("%s does not say on which dates its jobs ran", log->title);
    history_add_log(history, log);
    log_free(log);
}

static void print_result(const history_t *history, uint64_t learned,
                         bool as_json)
{
    static const column_t columns[] = {
        {"learned", "Jobs learned", STYLE_NUMBER},
        {"known", "Known already, or too old to tell", STYLE_NUMBER},
        {"not_run", "Left out: no whole run", STYLE_NUMBER},
        {"unknown_user", "Left out: the user has no uid here", STYLE_NUMBER},
        {0}};
    /* The controller's own sync may have brought a few more meanwhile. */
    learned = MIN(learned, history->jobs);
    json_t *result = json_object();
    set_figure(result, "learned", (double)learned);
    set_figure(result, "known", (double)(history->jobs - learned));
    set_figure(result, "not_run", (double)history->not_run);
    set_figure(result, "unknown_user", (double)history->strangers);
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
        .summary = "Teach the adapter the jobs that sacct knows, or those of "
                   "saved logs.\nThe controller may be running, and no job "
                   "counts twice.",
        .entries = entries,
        .group = log_option_group(&source),
        .most = G_MAXINT};
    int files = parse_arguments(&syntax, argc, argv);
    if (source.generate)
        die_usage("--generate would teach the cluster jobs that never ran");
    if (files && days_text)
        die_usage("--days is for sacct, and does not go with a log");
    uint64_t days =
        count_value("--days", days_text, DEFAULT_DAYS, 1, MOST_DAYS);
    config_t *config = adapter_config(config_path);

    history_t history = {.frames = g_byte_array_new()};
    qbid_error_t err;
    if (files)
        add_files(&history, &source, argv + 1);
    else if (!history_add_accounting(&history, (double)days * SECONDS_PER_DAY,
                                     &err))
        die_input("%s", err.message);

    adapter_become_owner(config);
    uint64_t before = count_imported(config);
    if (history.jobs)
        deliver(config, history.frames);
    print_result(&history, count_imported(config) - before, as_json);

    g_byte_array_unref(history.frames);
    config_free(config);
    log_source_clear(&source);
    free_arguments(entries);
    return EXIT_SUCCESS;
}
