/* qbid slurm status: whether the service works, and what it has done. */
#include "common/answer.h"
#include "common/units.h"
#include "slurm/adapter.h"
#include "slurm/health.h"
#include "slurm/prometheus.h"
#include "slurm/state/store.h"

#include <math.h>
#include <pwd.h>
#include <stdio.h>
#include <time.h>

/* A cycle may wait this long for Slurm's commands, or for `warm`. */
#define LONGEST_CYCLE (5 * MINUTE)

static const column_t facts[] = {
    {"config", "Settings", STYLE_TEXT},
    {"state", "State", STYLE_TEXT},
    {"mode", "Mode", STYLE_TEXT},
    {"running", "The service is running", STYLE_TEXT},
    {"last_cycle", "Its last cycle (UTC)", STYLE_TIME},
    {"pause", "Time until the next", STYLE_DURATION},
    {"no_priority", "No priority is changed, as", STYLE_TEXT},
    {"no_bidding", "No bids are taken, as", STYLE_TEXT},
    {"accounting_problem", "The accounting cannot be read", STYLE_TEXT},
    {"max_delay", "Longest wait that lifts may cause", STYLE_DURATION},
    {"waiting", "Jobs waiting", STYLE_NUMBER},
    {"preemptors", "  never lifted, as they could preempt", STYLE_NUMBER},
    {"standing_lifts", "Factors raised now", STYLE_NUMBER},
    {"chosen", "Jobs chosen to start", STYLE_NUMBER},
    {"lifted", "Jobs lifted and started", STYLE_NUMBER},
    {"refused", "Lifts that did not start a job", STYLE_NUMBER},
    {"mean_earlier", "Earlier than Slurm planned, on average", STYLE_DURATION},
    {"overruns", "Lifted jobs that overran their gap", STYLE_NUMBER},
    {"delayed", "First jobs delayed by that", STYLE_NUMBER},
    {"delay", "  in all by", STYLE_DURATION},
    {"restrained_users", "Users now lifted less", STYLE_NUMBER},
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

static void describe_lifts(json_t *result, const state_t *state)
{
    qbid_error_t err;
    qbid_steering_info_t info = {.size = sizeof info};
    check_input(qbid_steering_info(state->steering, &info, &err), &err);
    const totals_t *totals = &state->totals;
    set_figure(result, "max_delay", info.max_delay);
    set_figure(result, "head_start", info.head_start);
    set_figure(result, "chosen", (double)info.chosen);
    set_figure(result, "lifted", (double)totals->lifted);
    set_figure(result, "refused", (double)info.refused);
    set_figure(result, "compared", (double)totals->compared);
    set_figure(result, "earlier", totals->gained);
    set_figure(result, "mean_earlier",
               totals->gained / (double)totals->compared);
    set_figure(result, "overruns", (double)info.overruns);
    set_figure(result, "delayed", (double)info.delayed);
    set_figure(result, "delay", info.delay);
    set_figure(result, "restrained_users", info.restrained_users);
    set_figure(result, "synced", totals->synced);
}

static void describe_learning(json_t *result, const state_t *state)
{
    qbid_error_t err;
    qbid_profiler_info_t info = {.size = sizeof info};
    check_input(qbid_profiler_info(state->profiler, &info, &err), &err);
    set_text(result, "model", qbid_profiler_model(state->profiler));
    set_figure(result, "users", info.users);
    set_figure(result, "submitted", (double)state->totals.submitted);
    set_figure(result, "in_flight", (double)info.in_flight);
    set_figure(result, "learned", (double)info.learned);
    set_figure(result, "imported", (double)state->totals.imported);
    set_figure(result, "accuracy", info.learned ? info.accuracy : NAN);
    set_figure(result, "request_accuracy",
               info.requested ? info.request_accuracy : NAN);
    set_figure(result, "mean_error", info.learned ? info.mean_error : NAN);
    set_figure(result, "coverage", info.learned ? info.coverage : NAN);
}

static double held_under_release_1_0(const state_t *state, uint64_t uid)
{
    double held = 0;
    GHashTableIter iterator;
    void *value = NULL;
    g_hash_table_iter_init(&iterator, state->inherited);
    while (g_hash_table_iter_next(&iterator, NULL, &value)) {
        const inherited_job_t *job = value;
        if (job->uid == uid)
            held += job->hold * (double)(job->tasks - job->tasks_ended);
    }
    return held;
}

static void add_account(json_t *rows, const state_t *state, const user_t *user)
{
    uid_text_t uid = uid_text(user->uid);
    qbid_balance_t money = {.size = sizeof money};
    qbid_allowances_balance(state->allowances, uid.text, (double)time(NULL),
                            &money, NULL);
    if (!user->bids && money.spent == 0)
        return;
    const struct passwd *entry = getpwuid((uid_t)user->uid);
    json_t *row = json_object();
    set_text(row, "user", entry ? entry->pw_name : uid.text);
    set_figure(row, "uid", (double)user->uid);
    set_figure(row, "bids", (double)user->bids);
    set_figure(row, "spent", money.spent);
    set_figure(row, "balance", money.available + money.held);
    set_figure(row, "held",
               money.held + held_under_release_1_0(state, user->uid));
    json_array_append_new(rows, row);
}

static int by_uid(const void *left, const void *right)
{
    uint64_t one = ((const user_t *)left)->uid,
             other = ((const user_t *)right)->uid;
    return (one > other) - (one < other);
}

static json_t *describe_accounts(const state_t *state)
{
    json_t *rows = json_array();
    GList *users = g_list_sort(g_hash_table_get_values(state->users), by_uid);
    for (GList *link = users; link; link = link->next)
        add_account(rows, state, link->data);
    g_list_free(users);
    return rows;
}

static bool is_set(const json_t *result, const char *key)
{
    return json_is_true(json_object_get(result, key));
}

/* Why the service is not doing its job, or "". */
static const char *find_fault(const json_t *result, const config_t *config)
{
    double silence = (double)time(NULL) - get_figure(result, "last_cycle");
    if (!is_set(result, "running"))
        return "it is not running; start qbid-slurm.service, or run 'qbid "
               "slurm steer'";
    if (isnan(silence))
        return "it has not finished a cycle yet";
    if (*get_text(result, "problem"))
        return get_text(result, "problem");
    if (silence > get_figure(result, "pause") + LONGEST_CYCLE)
        return "it has not finished a cycle for a long time";
    if (config->mode != MODE_OBSERVE && !is_set(result, "standing_by"))
        return get_text(result, "no_priority");
    return "";
}

static void add_answer(json_t *result, const config_t *config,
                       const char *fault)
{
    bool observes = config->mode == MODE_OBSERVE;
    if (*fault)
        answer_add(result, "The service is not doing its job: %s.", fault);
    else if (is_set(result, "standing_by"))
        answer_add(result,
                   "The service is standing by, on a backup controller.");
    else
        answer_add(result, "The service is working%s.",
                   is_set(result, "backing_off")
                       ? ", at longer intervals as the controller is slow"
                       : "");
    answer_add(
        result, observes ? "It would have lifted %s." : "It has lifted %s.",
        count_words(get_figure(result, observes ? "chosen" : "lifted"), "job"));
    if (get_figure(result, "compared") > 0)
        answer_add(
            result,
            "Where Slurm had planned a start, they %s %s earlier on average.",
            observes ? "would have started" : "started",
            duration_words(get_figure(result, "mean_earlier")));
}

static json_t *describe(const config_t *config, const state_t *state)
{
    json_t *result = health_read(config);
    set_text(result, "config", config->path);
    set_text(result, "state", config->state);
    set_text(result, "mode", mode_names[config->mode]);
    json_object_set_new(result, "running",
                        json_boolean(store_is_locked(config, SERVICE_SUFFIX)));
    char *fault = g_strdup(find_fault(result, config));
    json_object_set_new(result, "healthy", json_boolean(!*fault));
    if (*fault)
        set_text(result, "problem", fault);
    if (config->mode == MODE_OBSERVE)
        set_text(result, "no_priority", "the mode is observe");
    if (config->allowance == 0 || *get_text(result, "no_priority"))
        set_text(result, "no_bidding",
                 config->allowance == 0 ? "the site gives no allowance"
                                        : "no priority is changed");
    describe_lifts(result, state);
    describe_learning(result, state);
    json_object_set_new(result, "accounts", describe_accounts(state));
    add_answer(result, config, fault);
    g_free(fault);
    return result;
}

static void print_status(const json_t *result)
{
    const json_t *accounts = json_object_get(result, "accounts");
    print_answer(result);
    print_facts(facts, result);
    if (json_array_size(accounts)) {
        putchar('\n');
        print_table(account_columns, accounts);
    }
}

int slurm_status_command(int argc, char **argv)
{
    char *config_path = NULL;
    gboolean as_json = FALSE, as_metrics = FALSE;
    const GOptionEntry entries[] = {
        CONFIG_OPTION(&config_path),
        JSON_OPTION(&as_json),
        {"prometheus", 0, 0, G_OPTION_ARG_NONE, &as_metrics,
         "Print the figures in Prometheus's text format", NULL},
        {0}};
    const syntax_t syntax = {
        .operands = "",
        .summary = "Show whether the service is doing its job, what its lifts "
                   "have come to, and\n"
                   "how its forecasts compare with users' requests.",
        .details = "The exit status is 1 if it is not doing its job. A job's "
                   "accuracy is the\n"
                   "smaller of its estimate and its run time over the larger.",
        .entries = entries};
    parse_arguments(&syntax, argc, argv);
    if (as_json && as_metrics)
        die_usage("--json and --prometheus do not go together");
    config_t *config = adapter_config(config_path);
    adapter_become_owner(config);
    state_t *state = adapter_state(config);
    if (strcmp(state->made_with, config->model_summary) != 0)
        remark("[profiler] has changed, but applies only to a new state");

    json_t *result = describe(config, state);
    if (as_json)
        print_json(result);
    else if (as_metrics)
        print_prometheus(result);
    else
        print_status(result);
    bool is_healthy = is_set(result, "healthy");
    if (!is_healthy)
        remark("the service is not doing its job: %s",
               get_text(result, "problem"));
    json_decref(result);
    state_free(state);
    config_free(config);
    free_arguments(entries);
    return is_healthy ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}
