/* qbid slurm sync: what the controller's hooks cannot see for themselves. */
#include "common/values.h"
#include "slurm/adapter.h"
#include "slurm/clients.h"
#include "slurm/history.h"
#include "slurm/inbox.h"
#include "slurm/tag.h"

#include <math.h>
#include <time.h>

/* A job's record may reach slurmdbd some time after its end. */
#define ACCOUNTING_LAG (15 * SECONDS_PER_MINUTE)

static bool add_census(history_t *history, qbid_error_t *err)
{
    event_numbers_t mark = {.kind = EVENT_QUEUED, .time = (double)time(NULL)};
    char *comments = slurm_comments(err);
    if (!comments)
        return false;
    tag_t tag;
    for (const char *rest = comments; (rest = tag_next(rest, &tag));) {
        mark.key = tag.key;
        history_add_mark(history, mark);
    }
    g_free(comments);
    history_add_mark(
        history, (event_numbers_t){.kind = EVENT_CENSUS, .time = mark.time});
    return true;
}

static bool add_recent_jobs(history_t *history, double since, qbid_error_t *err)
{
    double now = (double)time(NULL);
    if (!history_add_accounting(history, fmax(now - since, 0) + ACCOUNTING_LAG,
                                err))
        return false;
    history_add_mark(history,
                     (event_numbers_t){.kind = EVENT_SYNCED, .time = now});
    return true;
}

static bool gather(history_t *history, double since, qbid_error_t *err)
{
    GHashTable *settings = slurm_settings(err);
    if (!settings)
        return false;
    cluster_t cluster = slurm_cluster(settings);
    g_hash_table_unref(settings);
    history_add_mark(
        history, (event_numbers_t){.kind = EVENT_CLUSTER, .cluster = cluster});
    return add_census(history, err) && (!(cluster.traits & CLUSTER_SLURMDBD) ||
                                        add_recent_jobs(history, since, err));
}

static double last_synced(const config_t *config)
{
    model_t *model = adapter_model(config);
    double synced = model->totals.synced;
    model_free(model);
    return synced;
}

int slurm_sync_command(int argc, char **argv)
{
    char *config_path = NULL, *since_text = NULL;
    const GOptionEntry entries[] = {
        CONFIG_OPTION(&config_path),
        {"since", 0, 0, G_OPTION_ARG_STRING, &since_text,
         "Ask sacct for the jobs that ended after this (the last sync)",
         "TIME"},
        {0}};
    const syntax_t syntax = {
        .operands = "",
        .summary = "Send the controller its priority settings, the tickets "
                   "that jobs still carry,\nand the jobs that have ended. The "
                   "controller runs this by itself.",
        .entries = entries};
    parse_arguments(&syntax, argc, argv);
    config_t *config = adapter_config(config_path);
    double since =
        since_text ? date_value("--since", since_text, 0) : last_synced(config);

    history_t history = {.frames = g_byte_array_new()};
    qbid_error_t err;
    bool is_whole = gather(&history, since, &err);
    /* While slurmdbd is down, the rest is still of use. */
    if (history.frames->len) {
        adapter_become_owner(config);
        char *posted = inbox_post(config, history.frames, &err);
        is_whole &= posted != NULL;
        g_free(posted);
    }
    if (!is_whole)
        die_input("%s", err.message);
    g_byte_array_unref(history.frames);
    config_free(config);
    free_arguments(entries);
    return EXIT_SUCCESS;
}
