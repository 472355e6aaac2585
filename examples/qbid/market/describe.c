/* The options' values, and the "setup" of the result that records them. */
#include "common/errors.h"
#include "common/units.h"
#include "common/values.h"
#include "market/market.h"

#include <math.h>

#define MAX_JOBS 16000000
#define DEFAULT_SPREAD 1.5
#define DEFAULT_SAVINGS (30 * DAY)

static const char *const workloads[] = {"paper1", "paper2", "paper3", "wave",
                                        "wide",   "steady", NULL};
static const char *const durations[] = {"actual", "requested", "profiler",
                                        NULL};

const char *market_durations(const market_flags_t *flags)
{
    return durations[choice_value("--durations", flags->durations, 0,
                                  durations)];
}

const char *market_workload(const market_flags_t *flags)
{
    return workloads[choice_value("--workload", flags->workload, 0, workloads)];
}

const char *market_allowance_by(const market_flags_t *flags)
{
    static const char *const parts[] = {"jobs", "work", NULL};
    return parts[choice_value("--allowance-by", flags->allowance_by, 0, parts)];
}

/* The numbers that the command line gives, under the library's names. */
json_t *market_numbers(const market_flags_t *flags, bool on_cluster)
{
    bool unlimited =
        flags->allowance && !g_ascii_strcasecmp(flags->allowance, "unlimited");
    double savings =
        duration_value("--savings", flags->savings, DEFAULT_SAVINGS);
    double shortest = duration_value("--min-runtime", flags->min_run_time, 0);
    double longest = duration_value("--max-runtime", flags->max_run_time, 1e18);
    double validity = duration_value("--validity", flags->validity, 0);

    if (shortest > longest)
        die_usage("--min-runtime is above --max-runtime");
    if (savings < 1)
        die_usage("--savings must be at least a second");
    if (flags->validity && validity <= 0)
        die_usage("--validity must be above 0");
    return json_pack(
        "{sf sf sf sf sf sf sf sf sf sf sf sf}", "valuation-spread",
        number_value("--valuation-spread", flags->spread,
                     on_cluster ? DEFAULT_SPREAD : -1, 0, 5),
        "cpus", number_value("--cpus", flags->cpus, 0, 1, 1e9), "allowance",
        unlimited ? 0
                  : number_value("--allowance", flags->allowance, 1, 1e-6, 1e6),
        "savings", savings / DAY, "min-runtime", shortest, "max-runtime",
        longest, "validity", validity, "count",
        (double)count_value("--count", flags->count, 0, 1, MAX_JOBS),
        "machines",
        (double)count_value("--machines", flags->machines, 0, 1,
                            QBID_MAX_PROVIDERS),
        "max-bid", number_value("--max-bid", flags->max_bid, 0, 1e-3, 1e6),
        "budget", number_value("--budget", flags->budget, 0, 1e-9, 1e18),
        "run-as-requested", (double)flags->run_as_requested);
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
    static const char *const reasons[] = {"no run time",
                                          "no requested time",
                                          "shorter than --min-runtime",
                                          "longer than --max-runtime",
                                          "past --count",
                                          "the machine can never run them"};
    const uint64_t counts[] = {info->no_run_time, info->no_request,
                               info->too_short,   info->too_long,
                               info->past_count,  info->too_wide};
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
    if (study->on_cluster && study->log && !study->log->info.synthetic)
        return "The jobs and their users are the log's. Valuations and "
               "allowances are synthetic.";
    if (!study->log || study->log->info.synthetic)
        return "The jobs, their consumers and their valuations are synthetic.";
    return "Arrivals and run times are the log's. Consumers and valuations are "
           "synthetic, and each job takes one machine.";
}

json_t *market_describe(const market_study_t *study,
                        const qbid_experiment_t *experiment)
{
    static const char *const limits[][2] = {
        {"max_bid", "max-bid"}, {"validity", "validity"}, {"budget", "budget"}};
    const market_flags_t *flags = study->flags;
    qbid_experiment_info_t info = {.size = sizeof info};
    char *folder = study->jobs ? g_path_get_basename(flags->job_folder) : NULL;
    json_t *numbers = market_numbers(flags, study->on_cluster);
    json_t *setup = json_object();

    qbid_experiment_info(experiment, &info, NULL);
    set_text(setup, "workload",
             study->log ? study->log->title
             : folder   ? folder
                        : market_workload(flags));
    set_text(setup, "note", note_on(study));
    set_figure(setup, "jobs", (double)info.jobs);
    set_figure(setup, "machines", info.machines);
    if (study->on_cluster) {
        set_figure(setup, "cpus", info.cpus);
        set_text(setup, "cluster", flags->cluster);
        set_figure(setup, "allowance",
                   get_figure(numbers, "allowance") > 0
                       ? get_figure(numbers, "allowance")
                       : NAN);
        set_text(setup, "allowance_by", market_allowance_by(flags));
        set_figure(setup, "savings", get_figure(numbers, "savings") * DAY);
    }
    if (get_figure(numbers, "valuation-spread") >= 0)
        set_figure(setup, "valuation_spread",
                   get_figure(numbers, "valuation-spread"));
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
    set_text(setup, "durations", market_durations(flags));
    if (g_str_equal(market_durations(flags), "profiler"))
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
