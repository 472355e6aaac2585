/* qbid slurm status: the administrator's view of the adapter. */
#include "common/results.h"
#include "slurm/adapter.h"
#include "slurm/priority.h"

#include <qbid/state.h>

#include <errno.h>
#include <math.h>
#include <pwd.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const column_t facts[] = {
    {"config", "Settings", STYLE_TEXT},
    {"state", "State", STYLE_TEXT},
    {"running", "In use by a controller", STYLE_TEXT},
    {"mode", "Mode", STYLE_TEXT},
    {"no_priority", "No site_factor is set, as", STYLE_TEXT},
    {"head_start", "Longest head start", STYLE_DURATION},
    {"largest_site_factor", "Largest site_factor", STYLE_NUMBER},
    {"no_bidding", "No bids are taken, as", STYLE_TEXT},
    {"synced", "Accounting read until (UTC)", STYLE_TIME},
    {"model", "Model", STYLE_TEXT},
    {"users", "Users", STYLE_NUMBER},
    {"submitted", "Submissions seen", STYLE_NUMBER},
    {"in_flight", "Jobs in flight", STYLE_NUMBER},
    {"learned", "Jobs learned", STYLE_NUMBER},
    {"imported", "  of them from the accounting", STYLE_NUMBER},
    {"accuracy", "Accuracy of the forecasts", STYLE_NUMBER, 3},
    {"request_accuracy", "Accuracy of users' requests", STYLE_NUMBER, 3},
    {"mean_error", "Mean error of the forecasts", STYLE_DURATION},
    {"coverage", "Jobs within their bound", STYLE_PERCENT, 1},
    {0}};

static const column_t account_columns[] = {
    {"user", "user", STYLE_TEXT},
    {"bids", "bids", STYLE_NUMBER},
    {"spent", "spent", STYLE_NUMBER, 2},
    {"balance", "balance", STYLE_NUMBER, 2},
    {"held", "held", STYLE_NUMBER, 2},
    {0}};

/* Leaves if the controller could not keep its state there either. */
static bool is_in_use(const config_t *config)
{
    char *folder = g_path_get_dirname(config->state);
    if (access(folder, W_OK) != 0)
        die_input("%s: cannot write: %s", folder, g_strerror(errno));
    g_free(folder);

    qbid_error_t err;
    qbid_state_lock_t *lock = NULL;
    qbid_status_t status = qbid_state_lock(config->state, false, &lock, &err);
    qbid_state_unlock(lock);
    if (status != QBID_ERR_BUSY)
        check_input(status, &err);
    return status == QBID_ERR_BUSY;
}

static void describe_mode(json_t *result, const config_t *config,
                          const totals_t *totals)
{
    const cluster_t *cluster = &totals->cluster;
    set_text(result, "mode", config->observes ? "observe" : "prioritize");
    const char *obstacle = config->observes
                               ? "the mode is observe"
                               : priority_obstacle(config, cluster);
    if (obstacle) {
        set_text(result, "no_priority", obstacle);
    } else {
        set_figure(result, "head_start", priority_head_start(config, cluster));
        set_figure(result, "largest_site_factor",
                   priority_largest_factor(config, cluster));
    }
    obstacle = priority_bid_obstacle(config, cluster);
    if (obstacle)
        set_text(result, "no_bidding", obstacle);
    if (cluster->traits & CLUSTER_SLURMDBD)
        set_figure(result, "synced", totals->synced);
}

static void describe_learning(json_t *result, const model_t *model)
{
    qbid_error_t err;
    qbid_profiler_info_t info = {.size = sizeof info};
    check_input(qbid_profiler_info(model->profiler, &info, &err), &err);
    set_text(result, "model", qbid_profiler_model(model->profiler));
    set_figure(result, "users", info.users);
    set_figure(result, "submitted", (double)model->totals.submitted);
    set_figure(result, "in_flight", (double)info.in_flight);
    set_figure(result, "learned", (double)info.learned);
    set_figure(result, "imported", (double)model->totals.imported);
    set_figure(result, "accuracy", info.learned ? info.accuracy : NAN);
    set_figure(result, "request_accuracy",
               info.requested ? info.request_accuracy : NAN);
    set_figure(result, "mean_error", info.learned ? info.mean_error : NAN);
    set_figure(result, "coverage", info.learned ? info.coverage : NAN);
}

static int by_uid(const void *left, const void *right)
{
    uint64_t one = ((const account_t *)left)->purse.uid;
    uint64_t other = ((const account_t *)right)->purse.uid;
    return (one > other) - (one < other);
}

static json_t *describe_account(const account_t *account,
                                const config_t *config)
{
    const purse_t *purse = &account->purse;
    const struct passwd *entry = getpwuid((uid_t)purse->uid);
    char *name = entry ? g_strdup(entry->pw_name)
                       : g_strdup_printf("%" G_GUINT64_FORMAT, purse->uid);
    json_t *row = json_object();
    set_text(row, "user", name);
    set_figure(row, "uid", (double)purse->uid);
    set_figure(row, "bids", (double)purse->bids);
    set_figure(row, "spent", purse->spent);
    set_figure(row, "balance",
               account_balance(account, config, (double)time(NULL)));
    set_figure(row, "held", purse->held);
    g_free(name);
    return row;
}

static json_t *describe_accounts(const model_t *model, const config_t *config)
{
    json_t *rows = json_array();
    GList *accounts =
        g_list_sort(g_hash_table_get_values(model->accounts), by_uid);
    for (GList *link = accounts; link; link = link->next)
        json_array_append_new(rows, describe_account(link->data, config));
    g_list_free(accounts);
    return rows;
}

int slurm_status_command(int argc, char **argv)
{
    char *config_path = NULL;
    gboolean as_json = FALSE;
    const GOptionEntry entries[] = {
        CONFIG_OPTION(&config_path), JSON_OPTION(&as_json), {0}};
    const syntax_t syntax = {
        .operands = "",
        .summary = "Check the adapter's settings and state, and show how its "
                   "forecasts compare\nwith users' requests.",
        .details = "A job's accuracy is the smaller of its estimate and its "
                   "run time over the larger.",
        .entries = entries};
    parse_arguments(&syntax, argc, argv);
    config_t *config = adapter_config(config_path);
    adapter_become_owner(config);
    model_t *model = adapter_model(config);

    json_t *result = json_object();
    set_text(result, "config", config->path);
    set_text(result, "state", config->state);
    json_object_set_new(result, "running", json_boolean(is_in_use(config)));
    describe_mode(result, config, &model->totals);
    describe_learning(result, model);
    json_t *accounts = describe_accounts(model, config);
    json_object_set_new(result, "accounts", accounts);

    if (as_json) {
        print_json(result);
    } else {
        print_facts(facts, result);
        if (json_array_size(accounts)) {
            putchar('\n');
            print_table(account_columns, accounts);
        }
    }
    json_decref(result);
    model_free(model);
    config_free(config);
    free_arguments(entries);
    return EXIT_SUCCESS;
}
