#include "market/experiment.h"

#include "common/results.h"

#include <qbid/profiler.h>

#include <math.h>

const char *const duration_names[] = {"actual", "requested", "profiler", NULL};

static bool has_strategists(const experiment_t *experiment)
{
    const population_t *consumers = &experiment->consumers;

    return consumers->groups->len > 1 ||
           !group_is(population_group(consumers, 0), "truth");
}

static size_t runs_per_seed(const experiment_t *experiment)
{
    return experiment->paired && has_strategists(experiment) ? 2 : 1;
}

size_t experiment_run_count(const experiment_t *experiment)
{
    return g_strv_length(experiment->mechanisms) * experiment->seed_count *
           runs_per_seed(experiment);
}

run_plan_t experiment_plan(const experiment_t *experiment, size_t index)
{
    size_t pair = index / runs_per_seed(experiment);

    return (run_plan_t){
        .mechanism = experiment->mechanisms[pair / experiment->seed_count],
        .seed = experiment->first_seed + pair % experiment->seed_count,
        .baseline = index % runs_per_seed(experiment) == 1,
    };
}

static json_t *describe_texts(char *const *texts)
{
    json_t *list = json_array();

    for (; texts && *texts; texts++)
        json_array_append_new(list, json_text(*texts));
    return list;
}

static json_t *describe_population(const population_t *population)
{
    json_t *list = json_array();

    for (size_t i = 0; i < population->groups->len; i++) {
        json_t *group = json_object();
        set_text(group, "strategy", population_group(population, i)->label);
        set_figure(group, "count", population_group(population, i)->size);
        json_array_append_new(list, group);
    }
    return list;
}

static void set_if_given(json_t *setup, const char *key, double value)
{
    set_figure(setup, key, value > 0 ? value : NAN);
}

static void describe_workload(json_t *setup, const experiment_t *experiment)
{
    const workload_t *workload = &experiment->workload;

    set_text(setup, "workload", workload->title);
    set_text(setup, "note", workload_note(workload));
    set_figure(setup, "jobs", (double)workload->count);
    set_figure(setup, "machines", experiment->machines);
    if (!workload->log)
        return;
    set_figure(setup, "load",
               workload->work / (workload->span * experiment->machines));
    json_object_set_new(setup, "log", log_describe(workload->log));
    json_object_set(setup, "left_out", workload->left_out);
}

json_t *experiment_describe(const experiment_t *experiment)
{
    json_t *setup = json_object();

    describe_workload(setup, experiment);
    json_object_set_new(setup, "mechanisms",
                        describe_texts(experiment->mechanisms));
    json_object_set_new(setup, "consumers",
                        describe_population(&experiment->consumers));
    json_object_set_new(setup, "sellers",
                        describe_population(&experiment->sellers));
    set_text(setup, "durations", duration_names[experiment->durations]);
    if (experiment->durations == DURATIONS_PROFILER)
        set_text(setup, "model",
                 experiment->model ? experiment->model : qbid_profiler_name(0));
    set_if_given(setup, "max_bid", experiment->max_bid);
    set_if_given(setup, "validity", experiment->validity);
    set_if_given(setup, "budget", experiment->budget);
    set_text(setup, "policy",
             experiment->policy ? qbid_policy_text(experiment->policy) : NULL);
    json_object_set_new(setup, "settings",
                        describe_texts(experiment->settings));
    json_object_set_new(setup, "seed",
                        json_integer((json_int_t)experiment->first_seed));
    set_figure(setup, "seeds", (double)experiment->seed_count);
    set_figure(setup, "runs", (double)experiment_run_count(experiment));
    return setup;
}

void experiment_free(experiment_t *experiment)
{
    workload_free(&experiment->workload);
    g_strfreev(experiment->mechanisms);
    population_free(&experiment->consumers);
    population_free(&experiment->sellers);
    g_clear_pointer(&experiment->providers, g_ptr_array_unref);
    qbid_policy_free(experiment->policy);
    qbid_bundle_free(experiment->state);
}
