/* From the command line to the library's experiments. */
#include "common/errors.h"
#include "common/values.h"
#include "jsdl/load.h"
#include "market/market.h"

#define MAX_SEEDS 100000

/* So that a spreadsheet or a JSON reader holds every seed exactly. */
#define MAX_SEED 1000000000000000

static GPtrArray *parse_mechanisms(const char *text)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    char *lower = g_ascii_strdown(text ? text : "all", -1);
    char **given = g_strsplit(lower, ",", 0);

    /* "cluster" has other consumers and valuations, so it runs by itself. */
    if (g_str_equal(lower, "all"))
        for (size_t i = 0; !g_str_equal(qbid_market_name(i), "cluster"); i++)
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
    const qbid_cluster_t *clusters[] = {
        study->cluster ? study->cluster->cluster : NULL, NULL};
    json_t *numbers = market_numbers(flags, study->on_cluster);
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
    set_option(options, "workload", market_workload(flags));
    set_option(options, "durations", market_durations(flags));
    set_option(options, "baseline", run.baseline ? "on" : "off");
    set_option(options, "classes", run.detailed ? "on" : "off");
    set_option(options, "allowance-by", market_allowance_by(flags));
    setup.mechanism = run.mechanism;
    if (study->site)
        set_option(options, "cpus", "0");
    else if (study->cluster)
        setup.clusters = clusters;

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

static void check_combination(const market_flags_t *flags, bool has_log,
                              bool on_cluster)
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
    if (flags->model && !g_str_equal(market_durations(flags), "profiler"))
        die_usage("--model needs --durations profiler");
    if (on_cluster && flags->machines)
        die_usage(
            "--machines does not go with --mechanism cluster; give --cpus");
    if (!!flags->cpus + !!flags->cluster + !!flags->provider_folder > 1)
        die_usage("give the machine in one way: --cpus, --cluster or "
                  "--provider-folder");
    if (!on_cluster && (flags->cpus || flags->cluster || flags->allowance ||
                        flags->allowance_by || flags->savings))
        die_usage("--cpus, --cluster, --allowance, --allowance-by and "
                  "--savings need --mechanism cluster");
    json_decref(market_numbers(flags, on_cluster));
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
    if (has_log) {
        log_check_sizes(study->log, study->on_cluster);
        log_check_users(study->log);
    }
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

/* A log gets the machine and the jobs that its replay would have. */
static void choose_machine(market_study_t *study)
{
    const market_flags_t *flags = study->flags;
    qbid_options_t *options = NULL;
    qbid_error_t err;

    if (flags->cluster)
        check_input(cluster_file_read(flags->cluster, &study->cluster, &err),
                    &err);
    if (!study->log)
        return;
    check_input(qbid_options_new(&options, &err), &err);
    set_option(options, "infer", "false");
    set_option(options, "all-jobs", "true");
    check_input(qbid_options_set_number(
                    options, "cpus",
                    number_value("--cpus", flags->cpus, 0, 1, 1e9), &err),
                &err);
    check_input(qbid_site_new(study->log->workload,
                              study->cluster ? &study->cluster->config : NULL,
                              NULL, options, &study->site, &err),
                &err);
    study->setup.site = study->site;
    study->setup.workload = NULL;
    qbid_options_free(options);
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

    study.on_cluster = g_ptr_array_find_with_equal_func(
        study.mechanisms, "cluster", g_str_equal, NULL);
    if (study.on_cluster && mechanisms > 1)
        die_usage("--mechanism: run cluster by itself, since its jobs, "
                  "consumers and valuations are not those of the others");
    check_combination(flags, has_log, study.on_cluster);
    read_inputs(&study, has_log);
    if (study.on_cluster && !study.providers)
        choose_machine(&study);
    /* A wrong name or setting shows now, before any file is written. */
    for (size_t i = 0; i < mechanisms; i++) {
        market_run_t run = market_run_new(&study, i * study.seeds);
        if (!study.description)
            study.description = market_describe(&study, run.experiment);
        qbid_experiment_free(run.experiment);
    }

    json_t *groups = json_object_get(study.description, "consumers");
    if (!flags->no_baseline &&
        (study.on_cluster || json_array_size(groups) > 1 ||
         !g_str_equal(get_text(json_array_get(groups, 0), "strategy"),
                      "truth")))
        study.runs_per_seed = 2;
    study.runs = mechanisms * study.seeds * study.runs_per_seed;
    set_figure(study.description, "runs", (double)study.runs);
    market_remark_on_unused(&study);
    return study;
}

void market_study_free(market_study_t *study)
{
    g_ptr_array_unref(study->mechanisms);
    g_clear_pointer(&study->jobs, g_ptr_array_unref);
    g_clear_pointer(&study->providers, g_ptr_array_unref);
    qbid_site_free(study->site);
    g_clear_pointer(&study->cluster, cluster_file_free);
    g_clear_pointer(&study->log, log_free);
    qbid_policy_free(study->policy);
    qbid_bundle_free(study->state);
    json_decref(study->description);
}
