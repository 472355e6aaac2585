/* qbid replay: schedule a log again, and show who gains and who loses. */
#include "commands.h"
#include "common/arguments.h"
#include "common/output_file.h"
#include "common/values.h"
#include "replay/replay.h"
#include "report/report.h"

#include <math.h>

#define MOST_SEEDS 1000
#define MOST_WATTS 1e12

/* So many jobs even out by themselves what three runs would. */
#define ONE_RUN_FROM 500000

static const output_kind_t cluster_kind = {"an inferred cluster file",
                                           "^" CLUSTER_FILE_HEADING};

static study_t plan_study(const replay_request_t *request)
{
    if (request->power_cap && !is_set(request, "watts-per-cpu"))
        die_usage("--power-cap needs --set watts-per-cpu=W, since logs do not "
                  "say what jobs draw");
    study_t study = {
        .request = request,
        .power_cap = number_value("--power-cap", request->power_cap, INFINITY,
                                  0, MOST_WATTS),
        .first_seed = count_value("--seed", request->seed, 1, 0, UINT32_MAX),
        .seeds = count_value("--seeds", request->seeds, 3, 1, MOST_SEEDS),
        .simulated_users = request->simulated_users,
    };
    choose_planners(&study);
    return study;
}

static void report_refusals(const study_t *study)
{
    for (guint i = 1; i < study->candidates->len; i++) {
        const candidate_t *candidate = study->candidates->pdata[i];
        qbid_replay_info_t run = first_run(candidate);
        if (run.refused == run.submitted)
            die_input("every job was refused; the first was %s",
                      run.first_refusal);
        if (run.refused > 0)
            remark("%s refused %u of the jobs; the first was %s",
                   candidate->label, run.refused, run.first_refusal);
        if (run.started + run.refused < run.submitted)
            remark(
                "under %s, %s never started", candidate->label,
                count_words(run.submitted - run.started - run.refused, "job"));
        if (run.started == 0)
            die_input("no job could start");
    }
}

static outputs_t outputs_of(const replay_request_t *request)
{
    return (outputs_t){NULL, request->schedule, request->report, request->json,
                       SCHEDULE_HEADER};
}

static bool prints_cluster(const replay_request_t *request)
{
    return g_strcmp0(request->write_cluster, "-") == 0;
}

static void write_cluster(const study_t *study, const char *path)
{
    char *text = cluster_file_format(study->site);
    FILE *file = output_open(path, &cluster_kind);
    fputs(text, file);
    output_close(file, path);
    g_free(text);
}

static void write_results(const study_t *study)
{
    const replay_request_t *request = study->request;
    json_t *result = summarise_study(study);
    put_into_words(study, result);
    if (request->schedule)
        write_schedule(study, request->schedule);
    if (request->report)
        write_replay_report(study, result, request->report);
    if (request->json)
        print_json(result);
    else if (!output_takes_stdout(outputs_of(request)) &&
             !prints_cluster(request))
        print_replay(result);
    json_decref(result);
}

static void remark_on_unused(const replay_request_t *request,
                             const study_t *study)
{
    bool forecasts = false;
    for (guint i = 0; i < study->candidates->len; i++)
        forecasts |=
            ((candidate_t *)study->candidates->pdata[i])->model != NULL;
    if (!forecasts)
        remark_if_given(request->model, "--model",
                        "easy and site use no forecasts");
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

static void replay(study_t *study, char **paths)
{
    const replay_request_t *request = study->request;
    qbid_error_t err;
    if (request->policy)
        check_input(
            qbid_policy_compile_file(request->policy, &study->policy, &err),
            &err);
    read_cluster_files(study, paths);
    check_usage(
        log_load(&request->source, paths, study->first_seed, &study->log, &err),
        &err);
    log_check_users(study->log);
    choose_site(study);
    if (!request->seeds && study->info.jobs >= ONE_RUN_FROM)
        study->seeds = 1;
    if (request->write_cluster)
        write_cluster(study, request->write_cluster);
    remark_on_unused(request, study);
    run_study(study);
    report_refusals(study);
    write_results(study);
}

static void serve(const replay_request_t *request, char **paths)
{
    output_check(outputs_of(request));
    if (prints_cluster(request) &&
        (request->json || output_takes_stdout(outputs_of(request))))
        die_usage("only one result can go to standard output");
    study_t study = plan_study(request);
    if (request->list_options && study.after->service)
        print_steering_options();
    if (request->list_options)
        print_library_options(qbid_planner_option,
                              library_name(study.after->name));
    else
        replay(&study, paths);
    g_ptr_array_unref(study.candidates);
    qbid_wait_stats_free(study.common_waits);
    qbid_site_free(study.changed_site);
    qbid_site_free(study.site);
    cluster_file_free(study.changed_file);
    cluster_file_free(study.file);
    log_free(study.log);
    qbid_policy_free(study.policy);
}

int replay_command(int argc, char **argv)
{
    replay_request_t request = {0};
    const GOptionEntry entries[] = {
        {"planner", 0, 0, G_OPTION_ARG_STRING, &request.planners,
         "default, site, slurm, easy, easy++ or satisfaction; or several, with "
         "commas",
         "NAME"},
        {"cluster", 0, 0, G_OPTION_ARG_FILENAME, &request.cluster,
         "A slurm.conf, or what qbid slurm export writes (default: infer the "
         "cluster from the log)",
         "FILE"},
        {"cpus", 0, 0, G_OPTION_ARG_STRING, &request.cpus,
         "Take the machine for one pool of so many processors", "N"},
        {"write-cluster", 0, 0, G_OPTION_ARG_FILENAME, &request.write_cluster,
         "Write what was inferred as a cluster file", "FILE"},
        {"what-if", 0, 0, G_OPTION_ARG_FILENAME, &request.what_if,
         "Run the same jobs on a changed cluster file", "FILE"},
        {"load", 0, 0, G_OPTION_ARG_STRING, &request.load,
         "What if jobs arrived so many times as fast, such as 1.2", "FACTOR"},
        {"right-size", 0, 0, G_OPTION_ARG_STRING, &request.right_size,
         "What if jobs asked for at most so many times what they used, such as "
         "1.5",
         "FACTOR"},
        {"model", 0, 0, G_OPTION_ARG_STRING, &request.model,
         "The forecasts: neural, evolved, last2, request, or actual for the "
         "true run times",
         "NAME"},
        {"no-refresh", 0, 0, G_OPTION_ARG_NONE, &request.no_refresh,
         "Keep each forecast as it was at the submit", NULL},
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
         "Runs to average (default: 3, or 1 from 500,000 jobs)", "COUNT"},
        {"seed", 0, 0, G_OPTION_ARG_STRING, &request.seed,
         "The first seed (default: 1)", "N"},
        {"schedule", 0, 0, G_OPTION_ARG_FILENAME, &request.schedule,
         "Write the last planner's first run as CSV", "FILE"},
        REPORT_OPTION(&request.report),
        JSON_OPTION(&request.json),
        {0},
    };
    const syntax_t syntax = {
        .operands = "LOG...",
        .summary = "Schedule a workload log again. Say how close a model of "
                   "the site's scheduler\ncomes to the log, and what another "
                   "planner or cluster would change.",
        .details = "The planner \"site\" is that model, and \"slurm\" is what "
                   "qbid slurm steer would\nmake of it.\n\n"
                   "Examples:\n"
                   "  qbid replay jobs.sacct --report replay.html\n"
                   "  qbid replay jobs.sacct --cluster /etc/slurm/slurm.conf "
                   "--planner slurm\n"
                   "  qbid replay jobs.sacct --cluster now.conf --what-if "
                   "more-gpus.conf\n"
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
