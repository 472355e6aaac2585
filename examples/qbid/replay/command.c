/* qbid replay: schedule a log again, and show who gains and who loses. */
#include "commands.h"
#include "common/arguments.h"
#include "common/csv_writer.h"
#include "common/output_file.h"
#include "common/results.h"
#include "common/values.h"
#include "replay/replay.h"
#include "report/report.h"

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

static bool is_listed(const GArray *candidates, const char *name)
{
    for (guint i = 0; i < candidates->len; i++)
        if (strcmp(g_array_index(candidates, candidate_t, i).name, name) == 0)
            return true;
    return false;
}

static void add_candidate(GArray *candidates, const char *name,
                          const char *model)
{
    if (is_listed(candidates, name)) {
        guint last = candidates->len - 1;
        if (strcmp(g_array_index(candidates, candidate_t, last).name, name) !=
            0)
            die_usage("--planner: name %s once, and before those that are set "
                      "against it",
                      name);
        return;
    }
    candidate_t candidate = {.name = name, .model = model};
    g_array_append_val(candidates, candidate);
}

static void choose_candidates(const request_t *request, study_t *study)
{
    const char *model =
        choose_name("--model", request->model, qbid_profiler_name, CLAIRVOYANT);
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(candidate_t));
    add_candidate(candidates, AS_LOGGED, NULL);
    add_candidate(candidates, "easy", NULL);
    char **words =
        g_strsplit(request->planners ? request->planners : "default", ",", 0);
    if (!*words)
        die_usage("--planner needs a name");
    for (char **word = words; *word; word++) {
        const char *name = choose_name("--planner", g_strstrip(*word),
                                       qbid_planner_name, NULL);
        if (strcmp(name, "satisfaction") == 0) {
            study->simulated_users = true;
            if (!is_listed(candidates, "default"))
                add_candidate(candidates, "default", model);
        }
        bool published = strcmp(name, "easy++") == 0 && !request->model;
        add_candidate(candidates, name, published ? "last2" : model);
    }
    g_strfreev(words);
    study->count = candidates->len;
    study->candidates = (candidate_t *)g_array_free(candidates, FALSE);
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

static bool anyone_takes(const study_t *study, const char *setting)
{
    for (size_t i = 1; i < study->count; i++)
        if (takes(study->candidates[i].name, setting))
            return true;
    return false;
}

/* A setting that no planner takes goes to all, whose refusal explains it. */
static void configure(const study_t *study, candidate_t *candidate,
                      char **settings)
{
    GPtrArray *own = g_ptr_array_new();
    char *seed = g_strdup_printf("seed=%" G_GUINT64_FORMAT, study->first_seed);
    g_ptr_array_add(own, seed);
    for (; settings && *settings; settings++)
        if (takes(candidate->name, *settings) ||
            !anyone_takes(study, *settings))
            g_ptr_array_add(own, *settings);
    g_ptr_array_add(own, NULL);
    candidate->options = options_from_settings((char *const *)own->pdata);
    g_ptr_array_unref(own);
    g_free(seed);

    qbid_planner_t *trial = NULL;
    qbid_error_t err;
    check_usage(
        qbid_planner_new(candidate->name, candidate->options, &trial, &err),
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

static study_t plan_study(const request_t *request)
{
    study_t study = {
        .power_cap = read_power_cap(request),
        .first_seed = count_value("--seed", request->seed, 1, 0, UINT32_MAX),
        .seeds = count_value("--seeds", request->seeds, 3, 1, MOST_SEEDS),
        .simulated_users = request->simulated_users,
    };
    choose_candidates(request, &study);
    for (size_t i = study.count - 1; i > 0; i--)
        configure(&study, &study.candidates[i], request->settings);
    return study;
}

static void report_refusals(const study_t *study)
{
    for (size_t i = 1; i < study->count; i++) {
        qbid_replay_info_t run = first_run(&study->candidates[i]);
        if (run.refused == run.jobs)
            die_input("every job was refused; the first was %s",
                      run.first_refusal);
        if (run.refused > 0)
            remark("%s refused %u of the jobs; the first was %s",
                   study->candidates[i].name, run.refused, run.first_refusal);
    }
}

static void write_schedule(const study_t *study, const char *path)
{
    const qbid_replay_t *replay = study->candidates[study->count - 1].unshaken;
    csv_writer_t csv = csv_open(path, "job,user,submit,start,end,cpus");
    for (size_t job = 0; job < study->info.jobs; job++) {
        double row[QBID_REPLAY_CPUS + 1];
        qbid_error_t err;
        for (qbid_replay_column_t i = 0; i <= QBID_REPLAY_CPUS; i++)
            check_input(qbid_replay_column(replay, i, job, 1, &row[i], &err),
                        &err);
        if (isnan(row[QBID_REPLAY_START]))
            continue;
        size_t record = (size_t)row[QBID_REPLAY_RECORD];
        csv_text(&csv, qbid_workload_text(study->log->workload, record,
                                          QBID_COLUMN_ID));
        csv_text(&csv, qbid_workload_text(study->log->workload, record,
                                          QBID_COLUMN_USER));
        for (size_t i = QBID_REPLAY_SUBMIT; i <= QBID_REPLAY_CPUS; i++)
            csv_number(&csv, row[i]);
        csv_end_row(&csv);
    }
    csv_close(&csv);
}

static outputs_t outputs_of(const request_t *request)
{
    return (outputs_t){NULL, request->schedule, request->report, request->json};
}

static void write_results(const request_t *request, const study_t *study)
{
    json_t *result = summarise_study(study);
    if (request->schedule)
        write_schedule(study, request->schedule);
    if (request->report)
        write_replay_report(result, request->report);
    if (request->json)
        print_json(result);
    else if (!output_takes_stdout(outputs_of(request)))
        print_replay(result);
    json_decref(result);
}

static void remark_on_unused(const request_t *request, const study_t *study)
{
    bool forecasts = false;
    for (size_t i = 0; i < study->count; i++)
        forecasts |= study->candidates[i].model != NULL;
    if (!forecasts)
        remark_if_given(request->model, "--model", "easy uses no forecasts");
    if (qbid_policy_rules(study->policy, QBID_POLICY_CLASS))
        remark("%s: ignored its class rules: planners have no classes",
               request->policy);
    if (qbid_policy_rules(study->policy, QBID_POLICY_PRICE) &&
        !qbid_policy_rules(study->policy, QBID_POLICY_SCORE))
        remark("%s: ignored its price rules: no score rule reads them",
               request->policy);
    if (g_regex_match_simple(
            "^[^#\n]*\\bvaluation\\b", qbid_policy_text(study->policy),
            G_REGEX_MULTILINE | G_REGEX_CASELESS | G_REGEX_RAW, 0))
        remark("%s: a log has no valuations, so rules that need one never fire",
               request->policy);
}

static void remark_on_left_out(uint64_t jobs, const char *reason)
{
    if (jobs > 0)
        remark("left out %" G_GUINT64_FORMAT " job%s %s", jobs,
               jobs == 1 ? "" : "s", reason);
}

static void choose_site(const request_t *request, study_t *study, double cpus)
{
    qbid_error_t err;
    qbid_options_t *options = NULL;
    check_input(qbid_options_new(&options, &err), &err);
    check_input(qbid_options_set_number(options, "cpus", cpus, &err), &err);
    check_input(
        qbid_options_set_number(options, "all-jobs", request->all_jobs, &err),
        &err);
    check_input(qbid_site_new(study->log->workload, request->queue, options,
                              &study->site, &err),
                &err);
    qbid_options_free(options);
    qbid_site_info_t *info = &study->info;
    info->size = sizeof *info;
    check_input(qbid_site_info(study->site, info, &err), &err);
    remark_on_left_out(info->other_queue, "in other queues");
    remark_on_left_out(info->never_ran, "without a run time");
    remark_on_left_out(info->no_request,
                       "without a requested time (--all-jobs keeps them)");
    remark_on_left_out(info->too_wide, "wider than the machine");
    if (info->jobs == 0)
        die_input("%s: no job is left to replay", study->log->title);
}

static void replay(const request_t *request, study_t *study, char **paths)
{
    double cpus = number_value("--cpus", request->cpus, 0, 1, MOST_CPUS);
    qbid_error_t err;
    if (request->policy)
        check_input(
            qbid_policy_compile_file(request->policy, &study->policy, &err),
            &err);
    check_usage(
        log_load(&request->source, paths, study->first_seed, &study->log, &err),
        &err);
    choose_site(request, study, cpus);
    remark_on_unused(request, study);
    run_study(study);
    report_refusals(study);
    write_results(request, study);
}

static void serve(const request_t *request, char **paths)
{
    output_check(outputs_of(request));
    study_t study = plan_study(request);
    if (request->list_options)
        print_library_options(qbid_planner_option,
                              study.candidates[study.count - 1].name);
    else
        replay(request, &study, paths);
    for (size_t i = 0; i < study.count; i++) {
        qbid_options_free(study.candidates[i].options);
        qbid_waits_free(study.candidates[i].waits);
        qbid_replay_free(study.candidates[i].unshaken);
        json_decref(study.candidates[i].runs);
    }
    g_free(study.candidates);
    qbid_site_free(study.site);
    log_free(study.log);
    qbid_policy_free(study.policy);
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
