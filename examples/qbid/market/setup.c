/* From the command line to the library's experiments. */
#include "common/errors.h"
#include "common/values.h"
#include "jsdl/load.h"
#include "market/market.h"

#include <math.h>
#include <string.h>

#define MAX_JOBS 16000000
#define MAX_SEEDS 100000

/* So that a spreadsheet or a JSON reader holds every seed exactly. */
#define MAX_SEED 1000000000000000

static const char *const workloads[] = {"paper1", "paper2", "paper3", "wave",
                                        "wide",   "steady", NULL};
static const char *const durations[] = {"actual", "requested", "profiler",
                                        NULL};

static GPtrArray *parse_mechanisms(const char *text)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    char *lower = g_ascii_strdown(text ? text : "all", -1);
    char **given = g_strsplit(lower, ",", 0);

    if (g_str_equal(lower, "all"))
        for (size_t i = 0; qbid_market_name(i); i++)
            g_ptr_array_add(names, g_strdup(qbid_market_name(i)));
    else
        for (size_t i = 0; given[i]; i++)
            if (!g_ptr_array_find_with_equal_func(names, g_strstrip(given[i]),
                                                  g_str_equal, NULL))
                g_ptr_array_add(names, g_strdup(given[i]));
    if (!names->len)
        die_usage("--mechanism needs a name, such as dlgm");
    g_strfreev(given);
    g_free(lower);
    return names;
}

static const char *durations_of(const market_flags_t *flags)
{
    return durations[choice_value("--durations", flags->durations, 0,
                                  durations)];
}

static const char *workload_of(const market_flags_t *flags)
{
    return workloads[choice_value("--workload", flags->workload, 0, workloads)];
}

/* The numbers that the command line gives, under the library's names. */
static json_t *numbers_of(const market_flags_t *flags)
{
    double shortest = duration_value("--min-runtime", flags->min_run_time, 0);
    double longest = duration_value("--max-runtime", flags->max_run_time, 1e18);
    double validity = duration_value("--validity", flags->validity, 0);

    if (shortest > longest)
        die_usage("--min-runtime is above --max-runtime");
    if (flags->validity && validity <= 0)
        die_usage("--validity must be above 0");
    return json_pack(
        "{sf sf sf sf sf sf sf sf}", "min-runtime", shortest, "max-runtime",
        longest, "validity", validity, "count",
        (double)count_value("--count", flags->count, 0, 1, MAX_JOBS),
        "machines",
        (double)count_value("--machines", flags->machines, 0, 1,
                            QBID_MAX_PROVIDERS),
        "max-bid", number_value("--max-bid", flags->max_bid, 0, 1e-3, 1e6),
        "budget", number_value("--budget", flags->budget, 0, 1e-9, 1e18),
        "run-as-requested", (double)flags->run_as_requested);
}

static void set_option(qbid_options_t *options, const char *name,
                       const char *value)
{
    qbid_error_t err;

    check_input(qbid_options_set(options, name, value, &err), &err);
}

market_run_t market_run_new(const market_study_t *study, size_t index)
{
    const market_flags_t *flags = study->flags;
    size_t pair = index / study->runs_per_seed;
    market_run_t run = {
        .mechanism = study->mechanisms->pdata[pair / study->seeds],
        .seed = study->first_seed + pair % study->seeds,
        .baseline = index % study->runs_per_seed == 1,
    };
    qbid_experiment_setup_t setup = study->setup;
    json_t *numbers = numbers_of(flags);
    char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, run.seed);
    qbid_options_t *options = NULL;
    qbid_error_t err;
    const char *name;
    json_t *value;

    run.detailed = (flags->report || flags->shard) && !run.baseline &&
                   run.seed == study->first_seed;
    check_input(qbid_options_new(&options, &err), &err);
    json_object_foreach(numbers, name, value)
    {
        check_input(qbid_options_set_number(options, name,
                                            json_number_value(value), &err),
                    &err);
    }
    set_option(options, "seed", seed);
    set_option(options, "workload", workload_of(flags));
    set_option(options, "durations", durations_of(flags));
    set_option(options, "baseline", run.baseline ? "on" : "off");
    set_option(options, "classes", run.detailed ? "on" : "off");
    setup.mechanism = run.mechanism;

    qbid_status_t status =
        qbid_experiment_new(&setup, options, &run.experiment, &err);
    if (status == QBID_ERR_INVALID &&
        (g_str_has_prefix(err.message, "consumers:") ||
         g_str_has_prefix(err.message, "sellers:")))
        die_usage("--%s", err.message);
    check_usage(status, &err);
    qbid_options_free(options);
    json_decref(numbers);
    g_free(seed);
    return run;
}

static void check_combination(const market_flags_t *flags, bool has_log)
{
    if (has_log + !!flags->workload + !!flags->job_folder != 1)
        die_usage("give the jobs in one way: a LOG, --workload NAME or "
                  "--job-folder DIR");
    if (!has_log &&
        (flags->min_run_time || flags->max_run_time || flags->run_as_requested))
        die_usage("--min-runtime, --max-runtime and --run-as-requested need a "
                  "LOG");
    if (flags->count && flags->job_folder)
        die_usage("--count does not go with --job-folder");
    if (flags->machines && flags->provider_folder)
        die_usage("--machines does not go with --provider-folder, which says "
                  "how many there are");
    if (flags->model && !g_str_equal(durations_of(flags), "profiler"))
        die_usage("--model needs --durations profiler");
    json_decref(numbers_of(flags));
}

/* Ends a list with NULL, and gives it as the library takes it. */
static void *list_of(GPtrArray *items)
{
    if (!items)
        return NULL;
    g_ptr_array_add(items, NULL);
    return items->pdata;
}

static void read_inputs(market_study_t *study, bool has_log)
{
    const market_flags_t *flags = study->flags;
    qbid_error_t err;

    if (flags->policy)
        check_input(
            qbid_policy_compile_file(flags->policy, &study->policy, &err),
            &err);
    if (has_log)
        check_usage(log_load(&flags->log_source, flags->operands,
                             study->first_seed, &study->log, &err),
                    &err);
    if (flags->job_folder)
        study->jobs = jsdl_load_jobs(flags->job_folder);
    if (flags->provider_folder)
        study->providers = jsdl_load_resources(flags->provider_folder);
    if (flags->state) {
        qbid_status_t status =
            qbid_bundle_load_file(flags->state, &study->state, &err);
        check_input(status == QBID_ERR_NOT_FOUND ? QBID_OK : status, &err);
    }
    study->setup = (qbid_experiment_setup_t){
        .size = sizeof study->setup,
        .workload = has_log ? study->log->workload : NULL,
        .jobs = list_of(study->jobs),
        .providers = list_of(study->providers),
        .consumers = flags->consumers,
        .sellers = flags->sellers,
        .model = flags->model,
        .policy = study->policy,
        .settings = (const char *const *)flags->settings,
        .compared = list_of(study->mechanisms),
        .learners = study->state,
        .time_zone = has_log ? time_zone_offset : NULL,
        .time_zone_data = has_log ? study->log->time_zone : NULL,
    };
}

static json_t *describe_texts(const char *const *texts)
{
    json_t *list = json_array();

    for (; texts && *texts; texts++)
        json_array_append_new(list, json_text(*texts));
    return list;
}

static json_t *describe_groups(const qbid_experiment_t *experiment, bool sells)
{
    qbid_experiment_group_t group = {.size = sizeof group};
    json_t *list = json_array();

    for (size_t i = 0;
         qbid_experiment_group(experiment, i, &group, NULL) == QBID_OK; i++)
        if (group.sells == sells)
            json_array_append_new(list, json_pack("{so si}", "strategy",
                                                  json_text(group.label),
                                                  "count", (int)group.count));
    return list;
}

static json_t *report_left_out(const qbid_experiment_info_t *info, size_t jobs)
{
    static const char *const reasons[] = {
        "no run time", "no requested time", "shorter than --min-runtime",
        "longer than --max-runtime", "past --count"};
    const uint64_t counts[] = {info->no_run_time, info->no_request,
                               info->too_short, info->too_long,
                               info->past_count};
    json_t *left_out = json_object();

    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        if (!counts[i])
            continue;
        set_figure(left_out, reasons[i], (double)counts[i]);
        remark("left out %zu of %zu jobs: %s", (size_t)counts[i], jobs,
               reasons[i]);
    }
    return left_out;
}

/* What of the jobs was made up, as a sentence. */
static const char *note_on(const market_study_t *study)
{
    if (study->jobs)
        return "The jobs all arrive at once. A duration or valuation that a "
               "document does not give is synthetic, and so are the consumers.";
    if (!study->log || study->log->info.synthetic)
        return "The jobs, their consumers and their valuations are synthetic.";
    return "Arrivals and run times are the log's. Consumers and valuations are "
           "synthetic, and each job takes one machine.";
}

static json_t *describe(const market_study_t *study,
                        const qbid_experiment_t *experiment)
{
    static const char *const limits[][2] = {
        {"max_bid", "max-bid"}, {"validity", "validity"}, {"budget", "budget"}};
    const market_flags_t *flags = study->flags;
    qbid_experiment_info_t info = {.size = sizeof info};
    char *folder = study->jobs ? g_path_get_basename(flags->job_folder) : NULL;
    json_t *numbers = numbers_of(flags);
    json_t *setup = json_object();

    qbid_experiment_info(experiment, &info, NULL);
    set_text(setup, "workload",
             study->log ? study->log->title
             : folder   ? folder
                        : workload_of(flags));
    set_text(setup, "note", note_on(study));
    set_figure(setup, "jobs", (double)info.jobs);
    set_figure(setup, "machines", info.machines);
    if (study->log) {
        set_figure(setup, "load", info.load);
        json_object_set_new(setup, "log", log_describe(study->log));
        json_object_set_new(
            setup, "left_out",
            report_left_out(&info, qbid_workload_count(study->log->workload)));
    }
    json_object_set_new(setup, "mechanisms",
                        describe_texts(study->setup.compared));
    json_object_set_new(setup, "consumers", describe_groups(experiment, false));
    json_object_set_new(setup, "sellers", describe_groups(experiment, true));
    set_text(setup, "durations", durations_of(flags));
    if (g_str_equal(durations_of(flags), "profiler"))
        set_text(setup, "model",
                 flags->model ? flags->model : qbid_profiler_name(0));
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        double limit = get_figure(numbers, limits[i][1]);
        set_figure(setup, limits[i][0], limit > 0 ? limit : NAN);
    }
    set_text(setup, "policy",
             study->policy ? qbid_policy_text(study->policy) : NULL);
    json_object_set_new(setup, "settings",
                        describe_texts(study->setup.settings));
    json_object_set_new(setup, "seed",
                        json_integer((json_int_t)study->first_seed));
    set_figure(setup, "seeds", (double)study->seeds);
    json_decref(numbers);
    g_free(folder);
    return setup;
}

static void remark_on_documents(size_t count, const char *what, const char *why)
{
    if (count)
        remark("ignored the %s in %zu of the documents: %s", what, count, why);
}

static void remark_on_jobs(const market_flags_t *flags,
                           const qbid_job_t *const *jobs)
{
    size_t arrays = 0, deadlines = 0, wishes = 0;

    for (; jobs && *jobs; jobs++) {
        arrays += qbid_job_number(*jobs, QBID_JOB_TASKS, 1) > 1;
        deadlines += qbid_job_number(*jobs, QBID_JOB_DEADLINE, 0) > 0;
        wishes += *qbid_job_text(*jobs, QBID_JOB_STRATEGY) != '\0';
    }
    remark_on_documents(arrays, "task count", "an array runs as one job");
    remark_on_documents(flags->policy ? 0 : deadlines, "deadline",
                        "only a --policy reads it");
    remark_on_documents(flags->consumers ? wishes : 0, "job's strategy",
                        "--consumers replaces it");
}

static void remark_on_providers(const market_flags_t *flags,
                                const qbid_resource_t *const *offers)
{
    size_t validities = 0, prices = 0, wishes = 0;

    for (; offers && *offers; offers++) {
        bool wish = *qbid_resource_text(*offers, QBID_RESOURCE_STRATEGY);
        validities +=
            qbid_resource_number(*offers, QBID_RESOURCE_OFFER_VALIDITY, 0) > 0;
        prices += qbid_resource_number(*offers, QBID_RESOURCE_PRICE, -1) >= 0 &&
                  (flags->sellers ? !strstr(flags->sellers, "posted") : wish);
        wishes += wish;
    }
    remark_on_documents(validities, "offer's validity",
                        "a provider stays for the whole experiment");
    remark_on_documents(prices, "price", "the seller's strategy sets it");
    remark_on_documents(flags->sellers ? wishes : 0, "provider's strategy",
                        "--sellers replaces it");
}

static void remark_on_unused(const market_study_t *study)
{
    const market_flags_t *flags = study->flags;

    if (!study->log)
        log_remark_on_unused(&flags->log_source);
    remark_on_jobs(flags, study->setup.jobs);
    remark_on_providers(flags, study->setup.providers);
    if (!g_strv_contains(study->setup.compared, "cda") &&
        !g_strv_contains(study->setup.compared, "dlgm"))
        remark_if_given(flags->sellers, "--sellers",
                        "only cda and dlgm have sellers");
    if (study->state && (flags->settings ||
                         (flags->consumers && strchr(flags->consumers, ':')) ||
                         (flags->sellers && strchr(flags->sellers, ':'))))
        remark("%s: the learners in it keep the options that they first had",
               flags->state);
}

market_study_t market_study_new(const market_flags_t *flags)
{
    bool has_log = flags->operands[0] || flags->log_source.generate;
    market_study_t study = {
        .flags = flags,
        .mechanisms = parse_mechanisms(flags->mechanisms),
        .first_seed = count_value("--seed", flags->seed, 1, 0, MAX_SEED),
        .seeds = count_value("--seeds", flags->seeds, 1, 1, MAX_SEEDS),
        .runs_per_seed = 1,
    };
    size_t mechanisms = study.mechanisms->len;

    check_combination(flags, has_log);
    read_inputs(&study, has_log);
    /* A wrong name or setting shows now, before any file is written. */
    for (size_t i = 0; i < mechanisms; i++) {
        market_run_t run = market_run_new(&study, i * study.seeds);
        if (!study.description)
            study.description = describe(&study, run.experiment);
        qbid_experiment_free(run.experiment);
    }

    json_t *groups = json_object_get(study.description, "consumers");
    if (!flags->no_baseline &&
        (json_array_size(groups) > 1 ||
         !g_str_equal(get_text(json_array_get(groups, 0), "strategy"),
                      "truth")))
        study.runs_per_seed = 2;
    study.runs = mechanisms * study.seeds * study.runs_per_seed;
    set_figure(study.description, "runs", (double)study.runs);
    remark_on_unused(&study);
    return study;
}

void market_study_free(market_study_t *study)
{
    g_ptr_array_unref(study->mechanisms);
    g_clear_pointer(&study->jobs, g_ptr_array_unref);
    g_clear_pointer(&study->providers, g_ptr_array_unref);
    g_clear_pointer(&study->log, log_free);
    qbid_policy_free(study->policy);
    qbid_bundle_free(study->state);
    json_decref(study->description);
}
