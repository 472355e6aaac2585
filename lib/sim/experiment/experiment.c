/* Setting an experiment up: its options, and who takes part. */
#include "core/options/schema.h"
#include "core/record.h"
#include "core/text/text.h"
#include "sim/experiment/run.h"

#include <stdlib.h>
#include <string.h>

#define SETUP_SIZE_1_1 QB_SIZE_THROUGH(qbid_experiment_setup_t, time_zone_data)
#define DEFAULT_CONSUMERS "truth=49,adaptive=1"
#define DEFAULT_CONSUMER_COUNT 50
#define DEFAULT_SELLER "zip"

#define OPTION(name, type, field, ...)                                     \
    {                                                                      \
        name, QB_OPTION_##type, offsetof(qb_experiment_settings_t, field), \
            __VA_ARGS__                                                    \
    }

static const char *const durations[] = {"actual", "requested", "profiler",
                                        NULL};

static const char *const parts[] = {"jobs", "work", NULL};

static const qb_option_t schema[] = {
    OPTION("workload", CHOICE, generator, .choices = qb_experiment_generators,
           .help = "The jobs to generate, if the host gives none."),
    OPTION("seed", SEED, seed, .fallback = 1,
           .help = "Decides the jobs, their owners and what learners draw."),
    OPTION("count", COUNT, count, .high = QB_EXPERIMENT_MAX_JOBS,
           .help = "Generate this many jobs, or take a log's first; 0 is all."),
    OPTION("machines", COUNT, machines, .high = QBID_MAX_PROVIDERS,
           .help = "At 0 there are 50, or as many as keep a log's load at "
                   "0.9."),
    OPTION("durations", CHOICE, durations, .choices = durations,
           .help = "What a job declares. A host's profiler always decides."),
    OPTION("min-runtime", NUMBER, min_run_time, .high = 1e18,
           .help = "Leave out a log's jobs that run for fewer seconds."),
    OPTION("max-runtime", NUMBER, max_run_time, .fallback = 1e18, .high = 1e18,
           .help = "Leave out a log's jobs that run for more seconds."),
    OPTION("run-as-requested", SWITCH, run_as_requested, .high = 1,
           .help = "A log's jobs run for their requested time."),
    OPTION("max-bid", NUMBER, max_bid, .high = 1e6,
           .help = "The highest bid as a multiple of the valuation, unless the "
                   "job has its own; 0 leaves it unset."),
    OPTION("validity", NUMBER, validity, .high = 1e18,
           .help = "Seconds after which a waiting job expires; 0 is never."),
    OPTION("budget", NUMBER, budget, .high = 1e18,
           .help = "Each consumer's money for the whole run; 0 is no limit."),
    OPTION("valuation-spread", NUMBER, valuation_spread, .fallback = -1,
           .low = -1, .high = 5,
           .help = "Valuations are log-normal with a mean of 1 and this sigma. "
                   "Below 0 it is 1.5 in cluster, and elsewhere they are the "
                   "workload's own."),
    OPTION("cpus", NUMBER, cpus, .high = 1e9,
           .help = "In cluster: the processors of a pool. At 0 there are as "
                   "many as the log's machine had, or 50."),
    OPTION("allowance", NUMBER, allowance, .fallback = 1, .high = 1e6,
           .help = "In cluster: the money that the users receive over the "
                   "whole run, for each job. At 0 they have no limit."),
    OPTION("allowance-by", CHOICE, allowance_by, .choices = parts,
           .help = "In cluster: share that out by each user's jobs, or by "
                   "their processor time."),
    OPTION("savings", NUMBER, savings, .fallback = 30, .low = 1e-6, .high = 1e6,
           .help = "In cluster: the days of allowance that a user can save, "
                   "and starts with."),
    OPTION("baseline", SWITCH, baseline, .high = 1,
           .help = "Every consumer bids truthfully, or in cluster not at all, "
                   "to measure gains against."),
    OPTION("classes", SWITCH, classes, .high = 1,
           .help = "Record how each job's strategy classed it."),
    {0},
};

qbid_status_t qbid_experiment_option(size_t index, qbid_option_info_t *info,
                                     qbid_error_t *err)
{
    const qb_option_t *only = schema;
    return qb_options_describe(&only, 1, index, info, err);
}

/* Gives the library's spelling of a strategy that a job or provider names. */
static qbid_status_t find_strategy(const char *wish, const char *who,
                                   const char **name, qbid_error_t *err)
{
    for (size_t i = 0; *wish && (*name = qbid_strategy_name(i)); i++)
        if (qb_is_word(wish, strlen(wish), *name))
            return QBID_OK;
    if (!*wish)
        return QBID_OK;
    return qb_fail(err, QBID_ERR_FORMAT,
                   "'%.100s' prefers the unknown strategy '%.100s'", who, wish);
}

static qbid_status_t gather_consumers(qbid_experiment_t *run)
{
    const qbid_experiment_setup_t *setup = &run->setup;
    qb_sim_groups_t *groups = &run->buyers.groups;

    if (run->on_cluster && setup->workload) {
        size_t users = setup->workload->users.count;
        if (users > QB_MAX_MEMBERS)
            return qb_fail(&run->err, QBID_ERR_LIMIT,
                           "the log has %zu users, and a market takes %d",
                           users, QB_MAX_MEMBERS);
        QB_TRY(qb_groups_parse(groups, "consumers",
                               setup->consumers ? setup->consumers : "adaptive",
                               (uint32_t)users, &run->err));
        if (groups->member_count == users)
            return QBID_OK;
        return qb_fail(
            &run->err, QBID_ERR_INVALID,
            "consumers: that makes %zu, but the log has %zu users; a "
            "strategy without a count takes the rest",
            groups->member_count, users);
    }
    if (setup->consumers || !setup->jobs)
        return qb_groups_parse(groups, "consumers",
                               setup->consumers  ? setup->consumers
                               : run->on_cluster ? "adaptive"
                                                 : DEFAULT_CONSUMERS,
                               DEFAULT_CONSUMER_COUNT, &run->err);
    run->jobs_name_owners = true;
    for (size_t i = 0; i < run->info.jobs; i++) {
        const qbid_job_t *job = setup->jobs[run->entries[i].source];
        uint32_t *owner = &run->entries[i].record.consumer;
        const char *name = "truth";
        QB_TRY(find_strategy(qbid_job_text(job, QBID_JOB_STRATEGY),
                             qbid_job_text(job, QBID_JOB_ID), &name,
                             &run->err));
        while (*owner < groups->count &&
               strcmp(groups->items[*owner].label, name) != 0)
            ++*owner;
        if (*owner == groups->count)
            QB_TRY(qb_groups_add(groups, name, 1, &run->err));
    }
    return QBID_OK;
}

static qbid_status_t add_described_seller(qbid_experiment_t *run,
                                          const qbid_resource_t *resource)
{
    const char *wish = qbid_resource_text(resource, QBID_RESOURCE_STRATEGY);
    bool has_price =
        qbid_resource_number(resource, QBID_RESOURCE_PRICE, -1) >= 0;
    const char *name = has_price ? "posted" : DEFAULT_SELLER;

    QB_TRY(find_strategy(wish, qbid_resource_text(resource, QBID_RESOURCE_NAME),
                         &name, &run->err));
    run->sellers_chosen |= *wish != '\0';
    return qb_groups_add(&run->sellers.groups, name, 1, &run->err);
}

static qbid_status_t gather_sellers(qbid_experiment_t *run)
{
    const qbid_experiment_setup_t *setup = &run->setup;
    qb_sim_groups_t *groups = &run->sellers.groups;
    uint32_t stated = setup->providers ? 0 : run->settings.machines;

    if (run->on_cluster && !setup->providers) {
        stated = !setup->clusters;
        while (setup->clusters && setup->clusters[stated])
            stated++;
    }
    for (; setup->providers && setup->providers[stated]; stated++)
        if (!setup->sellers)
            QB_TRY(add_described_seller(run, setup->providers[stated]));
    if ((setup->providers || setup->clusters) && !stated)
        return qb_fail(&run->err, QBID_ERR_INVALID, "setup: no provider");
    run->sellers_chosen |= setup->sellers != NULL;
    if (!groups->count)
        QB_TRY(qb_groups_parse(
            groups, "sellers", setup->sellers ? setup->sellers : DEFAULT_SELLER,
            stated ? stated : run->info.machines, &run->err));
    run->info.machines = (uint32_t)groups->member_count;
    if (stated && run->info.machines != stated)
        return qb_fail(&run->err, QBID_ERR_INVALID,
                       "sellers: there are %u sellers for %u machines",
                       run->info.machines, stated);
    return QBID_OK;
}

static qbid_status_t set_up(qbid_experiment_t *run,
                            const qbid_experiment_setup_t *setup,
                            const qbid_options_t *options)
{
    qb_settings_t settings = {schema, &run->settings};

    QB_TRY(qb_record_read(&run->setup, sizeof run->setup, setup, SETUP_SIZE_1_1,
                          "setup", &run->err));
    QB_TRY(qb_options_apply(options, &settings, 1, &run->err));
    QB_TRY(qb_experiment_choose_site(run));
    QB_TRY(qb_experiment_select_jobs(run));
    QB_TRY(gather_consumers(run));
    QB_TRY(gather_sellers(run));
    run->info.consumers = (uint32_t)run->buyers.groups.member_count;

    run->last_end = run->info.origin;

    size_t agents = (size_t)run->info.consumers + run->info.machines;
    run->offers = calloc(run->info.machines, sizeof *run->offers);
    run->listeners = calloc(agents, sizeof(qbid_strategy_t *));
    run->active = calloc(agents, sizeof *run->active);
    if (!run->offers || !run->listeners || !run->active)
        return qb_fail_memory(&run->err);
    QB_TRY(qbid_job_new(&run->job, &run->err));
    QB_TRY(qbid_forecast_new(&run->forecast, &run->err));
    QB_TRY(qb_experiment_make_handles(run));
    run->info.load /= run->on_cluster ? run->info.cpus : run->info.machines;
    qb_experiment_draw_jobs(run);
    return run->on_cluster ? qb_experiment_give_allowances(run) : QBID_OK;
}

qbid_status_t qbid_experiment_new(const qbid_experiment_setup_t *setup,
                                  const qbid_options_t *options,
                                  qbid_experiment_t **out, qbid_error_t *err)
{
    if (!setup || !out)
        return qb_fail_null(err);

    qbid_experiment_t *run = calloc(1, sizeof *run);
    if (!run)
        return qb_fail_memory(err);
    qb_table_init(&run->texts, sizeof(char *));
    qb_table_init(&run->refused, sizeof(char));

    qbid_status_t status = set_up(run, setup, options);
    if (status == QBID_OK) {
        *out = run;
        return QBID_OK;
    }
    if (err)
        *err = run->err;
    qbid_experiment_free(run);
    return status;
}

static void release_side(qb_experiment_side_t *side)
{
    for (size_t i = 0; i < side->count; i++)
        if (!side->agents[i].borrowed)
            qbid_strategy_free(side->agents[i].strategy);
    free(side->agents);
    free(side->groups.members);
}

void qbid_experiment_free(qbid_experiment_t *run)
{
    if (!run)
        return;
    release_side(&run->buyers);
    release_side(&run->sellers);
    if (!run->setup.market)
        qbid_market_free(run->market);
    if (!run->setup.profiler)
        qbid_profiler_free(run->profiler);
    for (char **text = qb_table_oldest(&run->texts); text;
         text = qb_table_next(&run->texts, text))
        free(*text);
    qb_table_release(&run->texts);
    qb_table_release(&run->refused);
    qbid_site_free(run->own_site);
    qbid_job_free(run->job);
    qbid_forecast_free(run->forecast);
    free(run->entries);
    free(run->offers);
    free(run->listeners);
    free(run->active);
    free(run);
}
