/* qbid replay: schedule a log again, and show who gains and who loses. */
#include "commands.h"
#include "common/arguments.h"
#include "common/csv_writer.h"
#include "common/output_file.h"
#include "common/values.h"
#include "replay/present.h"
#include "replay/summary.h"
#include "report/report.h"

#include <qbid/profiler.h>

#include <math.h>

#define MOST_SEEDS 1000
#define MOST_CPUS 1e9
#define MOST_WATTS 1e12

typedef struct request {
    log_source_t source;
    char *cpus, *planners, *model, *queue, *policy, *power_cap;
    char *seed, *seeds, *schedule, *report;
    char **settings;
    gboolean all_jobs, simulated_users, list_options, json;
} request_t;

/* The library's own spelling of one of its names, or of `extra`. */
static const char *choose_name(const char *option, const char *text,
                               const char *(*name_at)(size_t),
                               const char *extra)
{
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; name_at(i); i++)
        g_ptr_array_add(names, (void *)name_at(i));
    g_ptr_array_add(names, (void *)extra);
    g_ptr_array_add(names, NULL);
    const char *const *choices = (const char *const *)names->pdata;
    const char *name = choices[choice_value(option, text, 0, choices)];
    g_ptr_array_unref(names);
    return name;
}

static bool has_entered(const GArray *contenders, const char *name)
{
    for (guint i = 0; i < contenders->len; i++)
        if (strcmp(g_array_index(contenders, contender_t, i).name, name) == 0)
            return true;
    return false;
}

static void enter(GArray *contenders, const char *name, const char *model)
{
    if (has_entered(contenders, name)) {
        guint last = contenders->len - 1;
        if (strcmp(g_array_index(contenders, contender_t, last).name, name) !=
            0)
            die_usage("--planner: name %s once, and before those that are set "
                      "against it",
                      name);
        return;
    }
    contender_t contender = {.name = name, .model = model};
    g_array_append_val(contenders, contender);
}

static void choose_contenders(const request_t *request, contest_t *contest)
{
    const char *model =
        choose_name("--model", request->model, qbid_profiler_name, CLAIRVOYANT);
    GArray *contenders = g_array_new(FALSE, FALSE, sizeof(contender_t));
    enter(contenders, AS_LOGGED, NULL);
    enter(contenders, "easy", NULL);
    char **words =
        g_strsplit(request->planners ? request->planners : "default", ",", 0);
    if (!*words)
        die_usage("--planner needs a name");
    for (char **word = words; *word; word++) {
        const char *name = choose_name("--planner", g_strstrip(*word),
                                       qbid_planner_name, NULL);
        if (strcmp(name, "satisfaction") == 0) {
            contest->simulated_users = true;
            if (!has_entered(contenders, "default"))
                enter(contenders, "default", model);
        }
        bool published = strcmp(name, "easy++") == 0 && !request->model;
        enter(contenders, name, published ? "last2" : model);
    }
    g_strfreev(words);
    contest->count = contenders->len;
    contest->contenders = (contender_t *)g_array_free(contenders, FALSE);
}

static bool sets(const char *setting, const char *option)
{
    return g_str_has_prefix(setting, option) && setting[strlen(option)] == '=';
}

static bool takes(const char *planner, const char *setting)
{
    qbid_option_info_t info = {.size = sizeof info};
    for (size_t i = 0; qbid_planner_option(planner, i, &info, NULL) == QBID_OK;
         i++)
        if (sets(setting, info.name))
            return true;
    return false;
}

static bool anyone_takes(const contest_t *contest, const char *setting)
{
    for (size_t i = 1; i < contest->count; i++)
        if (takes(contest->contenders[i].name, setting))
            return true;
    return false;
}

/* A setting that no planner takes goes to all, whose refusal explains it. */
static void configure(const contest_t *contest, contender_t *contender,
                      char **settings)
{
    GPtrArray *own = g_ptr_array_new();
    char *seed =
        g_strdup_printf("seed=%" G_GUINT64_FORMAT, contest->first_seed);
    g_ptr_array_add(own, seed);
    g_ptr_array_add(own, "max-jobs=100000000");
    for (; settings && *settings; settings++)
        if (takes(contender->name, *settings) ||
            !anyone_takes(contest, *settings))
            g_ptr_array_add(own, *settings);
    g_ptr_array_add(own, NULL);
    contender->options = options_from_settings((char *const *)own->pdata);
    g_ptr_array_unref(own);
    g_free(seed);

    qbid_planner_t *trial = NULL;
    qbid_error_t err;
    check_usage(
        qbid_planner_new(contender->name, contender->options, &trial, &err),
        &err);
    qbid_planner_free(trial);
}

static double read_power_cap(const request_t *request)
{
    bool draws = false;
    for (char **setting = request->settings; setting && *setting; setting++)
        draws |= sets(*setting, "watts-per-cpu");
    if (request->power_cap && !draws)
        die_usage("--power-cap needs --set watts-per-cpu=W, since logs do not "
                  "say what jobs draw");
    return number_value("--power-cap", request->power_cap, INFINITY, 0,
                        MOST_WATTS);
}

static contest_t arrange_contest(const request_t *request)
{
    contest_t contest = {
        .power_cap = read_power_cap(request),
        .first_seed = count_value("--seed", request->seed, 1, 0, UINT32_MAX),
        .seeds = count_value("--seeds", request->seeds, 3, 1, MOST_SEEDS),
        .simulated_users = request->simulated_users,
    };
    choose_contenders(request, &contest);
    for (size_t i = contest.count - 1; i > 0; i--)
        configure(&contest, &contest.contenders[i], request->settings);
    return contest;
}

static void report_refusals(const contest_t *contest)
{
    for (size_t i = 1; i < contest->count; i++) {
        const contender_t *contender = &contest->contenders[i];
        const schedule_t *schedule = &contender->unshaken;
        if (schedule->refused == contest->workload->count)
            die_input("every job was refused; the first was %s",
                      schedule->first_refusal);
        if (schedule->refused > 0)
            remark("%s refused %zu of the jobs; the first was %s",
                   contender->name, schedule->refused, schedule->first_refusal);
    }
}

static void write_schedule(const workload_t *workload,
                           const schedule_t *schedule, const char *path)
{
    csv_writer_t csv = csv_open(path, "job,user,submit,start,end,cpus");
    for (size_t i = 0; i < workload->count; i++) {
        const replay_job_t *job = &workload->jobs[i];
        if (isnan(schedule->start[i]))
            continue;
        csv_text(&csv, job->record->id);
        csv_text(&csv, log_user(workload->log, job->record->user));
        csv_number(&csv, schedule->submit[i]);
        csv_number(&csv, schedule->start[i]);
        csv_number(&csv, schedule->start[i] + job->run_time);
        csv_number(&csv, job->cpus);
        csv_end_row(&csv);
    }
    csv_close(&csv);
}

static outputs_t outputs_of(const request_t *request)
{
    return (outputs_t){NULL, request->schedule, request->report, request->json};
}

static void write_results(const request_t *request, const contest_t *contest)
{
    json_t *result = summarise_contest(contest);
    if (request->schedule)
        write_schedule(contest->workload,
                       &contest->contenders[contest->count - 1].unshaken,
                       request->schedule);
    if (request->report)
        write_replay_report(result, request->report);
    if (request->json)
        print_json(result);
    else if (!output_takes_stdout(outputs_of(request)))
        print_replay(result);
    json_decref(result);
}

static void remark_on_unused(const request_t *request, const contest_t *contest)
{
    bool forecasts = false;
    for (size_t i = 0; i < contest->count; i++)
        forecasts |= contest->contenders[i].model != NULL;
    if (!forecasts)
        remark_if_given(request->model, "--model", "easy uses no forecasts");
    if (qbid_policy_rules(contest->policy, QBID_POLICY_CLASS))
        remark("%s: ignored its class rules: planners have no classes",
               request->policy);
    if (qbid_policy_rules(contest->policy, QBID_POLICY_PRICE) &&
        !qbid_policy_rules(contest->policy, QBID_POLICY_SCORE))
        remark("%s: ignored its price rules: no score rule reads them",
               request->policy);
    if (g_regex_match_simple(
            "^[^#\n]*\\bvaluation\\b", qbid_policy_text(contest->policy),
            G_REGEX_MULTILINE | G_REGEX_CASELESS | G_REGEX_RAW, 0))
        remark("%s: a log has no valuations, so rules that need one never fire",
               request->policy);
}

static void replay(const request_t *request, contest_t *contest, char **paths)
{
    const selection_t selection = {
        .cpus = number_value("--cpus", request->cpus, 0, 1, MOST_CPUS),
        .queue = request->queue,
        .all_jobs = request->all_jobs,
    };
    qbid_error_t err;
    qbid_policy_t *policy = NULL;
    if (request->policy)
        check_input(qbid_policy_compile_file(request->policy, &policy, &err),
                    &err);
    log_t *log = NULL;
    check_usage(
        log_load(&request->source, paths, contest->first_seed, &log, &err),
        &err);
    workload_t workload = workload_select(log, &selection);
    contest->workload = &workload;
    contest->policy = policy;
    remark_on_unused(request, contest);
    contest_run(contest);
    report_refusals(contest);
    write_results(request, contest);
    contest->workload = NULL;
    workload_clear(&workload);
    log_free(log);
    qbid_policy_free(policy);
}

static void serve(const request_t *request, char **paths)
{
    output_check(outputs_of(request));
    contest_t contest = arrange_contest(request);
    if (request->list_options)
        print_library_options(qbid_planner_option,
                              contest.contenders[contest.count - 1].name);
    else
        replay(request, &contest, paths);
    contest_clear(&contest);
}

int replay_command(int argc, char **argv)
{
    request_t request = {0};
    const GOptionEntry entries[] = {
        {"planner", 0, 0, G_OPTION_ARG_STRING, &request.planners,
         "default, easy, easy++, satisfaction or slurm; or several, with "
         "commas",
         "NAME"},
        {"cpus", 0, 0, G_OPTION_ARG_STRING, &request.cpus,
         "The machine's processors (default: the log's, or its peak use)", "N"},
        {"model", 0, 0, G_OPTION_ARG_STRING, &request.model,
         "The forecasts: neural, evolved, last2, request, or actual for the "
         "true run times",
         "NAME"},
        {"queue", 0, 0, G_OPTION_ARG_STRING, &request.queue,
         "Replay one queue or partition alone", "NAME"},
        {"all-jobs", 0, 0, G_OPTION_ARG_NONE, &request.all_jobs,
         "Keep the jobs that have no requested time", NULL},
        {"policy", 0, 0, G_OPTION_ARG_FILENAME, &request.policy,
         "Apply a policy's admit and score rules", "FILE"},
        {"power-cap", 0, 0, G_OPTION_ARG_STRING, &request.power_cap,
         "Limit the draw; needs --set watts-per-cpu=W", "WATTS"},
        {"simulate-users", 0, 0, G_OPTION_ARG_NONE, &request.simulated_users,
         "Measure simulated users' satisfaction (implied by that planner)",
         NULL},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &request.settings,
         "Set an option of the planners; may be repeated", "NAME=VALUE"},
        {"list-options", 0, 0, G_OPTION_ARG_NONE, &request.list_options,
         "Show what --set takes for the planner", NULL},
        {"seeds", 0, 0, G_OPTION_ARG_STRING, &request.seeds,
         "Runs to average; all but the first are shaken (default: 3)", "COUNT"},
        {"seed", 0, 0, G_OPTION_ARG_STRING, &request.seed,
         "The first seed (default: 1)", "N"},
        {"schedule", 0, 0, G_OPTION_ARG_FILENAME, &request.schedule,
         "Write the last planner's unshaken run as CSV", "FILE"},
        REPORT_OPTION(&request.report),
        JSON_OPTION(&request.json),
        {0},
    };
    const syntax_t syntax = {
        .operands = "LOG...",
        .summary = "Schedule a workload log again, and compare the waits with "
                   "the log's own\nand with EASY backfilling.",
        .details =
            "The planner \"slurm\" shows what the Slurm adapter can gain: it "
            "only reorders\nthe queue, and backfills by requests.\n\n"
            "Examples:\n"
            "  qbid replay jobs.sacct --cpus 2048 --report replay.html\n"
            "  qbid replay jobs.sacct --planner slurm --queue batch\n"
            "  qbid replay --generate 20000 --planner easy++,default",
        .entries = entries,
        .group = log_option_group(&request.source),
        .most = G_MAXINT,
    };
    parse_arguments(&syntax, argc, argv);
    serve(&request, argv + 1);
    free_arguments(entries);
    log_source_clear(&request.source);
    return EXIT_SUCCESS;
}
