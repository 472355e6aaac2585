/* From the flags to an experiment. */
#include "common/errors.h"
#include "common/values.h"
#include "jsdl/load.h"
#include "market/flags.h"
#include "market/handles.h"

#include <math.h>

#define DEFAULT_CONSUMERS "truth=49,adaptive=1"
#define DEFAULT_CONSUMER_COUNT 50
#define DEFAULT_SELLER "zip"
#define MAX_JOBS 16000000
#define MAX_SEEDS 100000

/* So that a spreadsheet or a JSON reader holds every seed exactly. */
#define MAX_SEED 1000000000000000

static char **parse_mechanisms(const char *text)
{
    GPtrArray *names = g_ptr_array_new();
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
    g_ptr_array_add(names, NULL);
    g_strfreev(given);
    g_free(lower);
    return (char **)g_ptr_array_free(names, FALSE);
}

static bool has_log(const flags_t *flags)
{
    return flags->operands[0] || flags->log_source.generate;
}

static void check_combination(const flags_t *flags, durations_t durations)
{
    if (has_log(flags) + !!flags->workload + !!flags->job_folder != 1)
        die_usage("give the jobs in one way: a LOG, --workload NAME or "
                  "--job-folder DIR");
    if (!has_log(flags) &&
        (flags->min_run_time || flags->max_run_time || flags->run_as_requested))
        die_usage("--min-runtime, --max-runtime and --run-as-requested need a "
                  "LOG");
    if (flags->count && flags->job_folder)
        die_usage("--count does not go with --job-folder");
    if (flags->machines && flags->provider_folder)
        die_usage("--machines does not go with --provider-folder, which says "
                  "how many there are");
    if (flags->model && durations != DURATIONS_PROFILER)
        die_usage("--model needs --durations profiler");
}

static workload_t load_workload(const flags_t *flags,
                                const experiment_t *experiment)
{
    log_filter_t filter = {
        .min_run_time = duration_value("--min-runtime", flags->min_run_time, 0),
        .max_run_time =
            duration_value("--max-runtime", flags->max_run_time, INFINITY),
        .needs_request = flags->run_as_requested ||
                         experiment->durations == DURATIONS_REQUESTED,
        .run_as_requested = flags->run_as_requested,
        .most = count_value("--count", flags->count, 0, 1, MAX_JOBS),
    };
    log_t *log = NULL;
    qbid_error_t err;

    if (flags->workload)
        return workload_generate(flags->workload, filter.most);
    if (flags->job_folder)
        return workload_from_folder(flags->job_folder);
    if (filter.min_run_time > filter.max_run_time)
        die_usage("--min-runtime is above --max-runtime");
    check_usage(log_load(&flags->log_source, flags->operands,
                         experiment->first_seed, &log, &err),
                &err);
    return workload_from_log(log, &filter);
}

/* A strategy that a document names, in the library's spelling. */
static const char *known_strategy(const char *wish, const char *who)
{
    for (size_t i = 0; qbid_strategy_name(i); i++)
        if (g_ascii_strcasecmp(wish, qbid_strategy_name(i)) == 0)
            return qbid_strategy_name(i);
    die_input("'%s' prefers the unknown strategy '%s'", who, wish);
}

/* One consumer for each strategy that the jobs prefer. */
static population_t consumers_for_documents(workload_t *workload)
{
    population_t consumers = population_new();

    workload->owners = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (size_t i = 0; i < workload->count; i++) {
        const char *wish =
            qbid_job_text(workload->documents->pdata[i], QBID_JOB_STRATEGY);
        const char *name =
            *wish ? known_strategy(wish, workload_job_id(workload, i))
                  : "truth";
        uint32_t owner = 0;
        while (owner < consumers.members->len &&
               !group_is(group_of(&consumers, owner), name))
            owner++;
        if (owner == consumers.members->len)
            population_add(&consumers, name, 1);
        g_array_append_val(workload->owners, owner);
    }
    return consumers;
}

static void add_described_seller(experiment_t *experiment,
                                 const qbid_resource_t *resource)
{
    const char *wish = qbid_resource_text(resource, QBID_RESOURCE_STRATEGY);
    bool has_price =
        qbid_resource_number(resource, QBID_RESOURCE_PRICE, -1) >= 0;

    population_add(
        &experiment->sellers,
        *wish       ? known_strategy(wish,
                                     qbid_resource_text(resource, QBID_RESOURCE_NAME))
        : has_price ? POSTED_PRICE
                    : DEFAULT_SELLER,
        1);
    experiment->sellers_chosen |= *wish != '\0';
}

static void set_up_providers(experiment_t *experiment, const flags_t *flags)
{
    uint32_t machines = (uint32_t)count_value(
        "--machines", flags->machines, workload_machines(&experiment->workload),
        1, QBID_MAX_PROVIDERS);

    if (flags->provider_folder) {
        experiment->providers = jsdl_load_resources(flags->provider_folder);
        machines = experiment->providers->len;
    }
    if (flags->sellers || !experiment->providers) {
        experiment->sellers = population_parse(
            "--sellers", flags->sellers ? flags->sellers : DEFAULT_SELLER,
            machines);
        experiment->sellers_chosen = flags->sellers != NULL;
    } else {
        experiment->sellers = population_new();
        for (uint32_t i = 0; i < machines; i++)
            add_described_seller(experiment, experiment->providers->pdata[i]);
    }
    experiment->machines = experiment->sellers.members->len;
    if ((flags->machines || experiment->providers) &&
        experiment->machines != machines)
        die_usage("--sellers names %u sellers for %u machines",
                  experiment->machines, machines);
}

experiment_t experiment_from_flags(const flags_t *flags)
{
    experiment_t experiment = {
        .mechanisms = parse_mechanisms(flags->mechanisms),
        .durations = choice_value("--durations", flags->durations,
                                  DURATIONS_ACTUAL, duration_names),
        .model = flags->model,
        .max_bid = number_value("--max-bid", flags->max_bid, 0, 1e-3, 1e6),
        .validity = duration_value("--validity", flags->validity, 0),
        .budget = number_value("--budget", flags->budget, 0, 1e-9, 1e18),
        .settings = flags->settings,
        .first_seed = count_value("--seed", flags->seed, 1, 0, MAX_SEED),
        .seed_count = count_value("--seeds", flags->seeds, 1, 1, MAX_SEEDS),
        .paired = !flags->no_baseline,
        .detailed = flags->report || flags->shard,
    };
    qbid_error_t err;

    check_combination(flags, experiment.durations);
    if (flags->validity && experiment.validity <= 0)
        die_usage("--validity must be above 0");
    if (flags->policy)
        check_input(
            qbid_policy_compile_file(flags->policy, &experiment.policy, &err),
            &err);
    experiment.workload = load_workload(flags, &experiment);
    if (flags->job_folder && !flags->consumers)
        experiment.consumers = consumers_for_documents(&experiment.workload);
    else
        experiment.consumers = population_parse(
            "--consumers",
            flags->consumers ? flags->consumers : DEFAULT_CONSUMERS,
            DEFAULT_CONSUMER_COUNT);
    set_up_providers(&experiment, flags);
    check_handles(&experiment);
    return experiment;
}
