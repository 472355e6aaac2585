/* The machine and the allowances of an experiment in the "cluster" market. */
#include "core/text/text.h"
#include "sim/experiment/run.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_CPUS 50
#define DEFAULT_SPREAD 1.5

/* One pool, of the given size or of that which the log's machine had. */
static qbid_status_t make_site(qbid_experiment_t *run, qbid_options_t **options)
{
    QB_TRY(qbid_options_new(options, &run->err));
    QB_TRY(qbid_options_set(*options, "infer", "false", &run->err));
    QB_TRY(qbid_options_set(*options, "all-jobs", "true", &run->err));
    QB_TRY(qbid_options_set_number(*options, "cpus", run->settings.cpus,
                                   &run->err));
    QB_TRY(qbid_site_new(run->setup.workload, NULL, NULL, *options,
                         &run->own_site, &run->err));
    run->setup.site = run->own_site;
    return QBID_OK;
}

qbid_status_t qb_experiment_choose_site(qbid_experiment_t *run)
{
    qbid_experiment_setup_t *setup = &run->setup;
    const char *name =
        setup->market ? qbid_market_mechanism(setup->market) : setup->mechanism;
    int machines = !!setup->site + !!setup->clusters + !!setup->providers +
                   (run->settings.cpus > 0);

    run->info.cpus = NAN;
    run->on_cluster = name && strcmp(name, "cluster") == 0;
    if (!run->on_cluster && machines > !!setup->providers)
        return qb_fail(
            &run->err, QBID_ERR_INVALID,
            "a site, clusters and 'cpus' are for the mechanism 'cluster'");
    if (!run->on_cluster)
        return QBID_OK;
    if (machines > 1 || run->settings.machines ||
        (setup->site && setup->workload))
        return qb_fail(&run->err, QBID_ERR_INVALID,
                       "give the cluster in one way: a site, clusters, "
                       "providers or 'cpus'");
    if (run->settings.valuation_spread < 0)
        run->settings.valuation_spread = DEFAULT_SPREAD;
    if (setup->workload && !setup->clusters && !setup->providers) {
        qbid_options_t *options = NULL;
        qbid_status_t status = make_site(run, &options);
        qbid_options_free(options);
        QB_TRY(status);
    }
    if (setup->site) {
        setup->workload = setup->site->workload;
        run->info.too_wide = setup->site->info.too_wide;
        run->info.no_run_time = setup->site->info.never_ran;
        run->info.no_request = setup->site->info.no_request;
    }
    return QBID_OK;
}

static qbid_status_t add_pool(qbid_experiment_t *run, qbid_resource_t **pool)
{
    double cpus = run->settings.cpus > 0 ? run->settings.cpus : DEFAULT_CPUS;

    QB_TRY(qbid_resource_new(pool, &run->err));
    QB_TRY(
        qbid_resource_set_number(*pool, QBID_RESOURCE_CPUS, cpus, &run->err));
    return qbid_market_add_provider(run->market, *pool, &run->err);
}

qbid_status_t qb_experiment_add_clusters(qbid_experiment_t *run)
{
    const qbid_experiment_setup_t *setup = &run->setup;

    run->info.cpus = 0;
    for (size_t i = 0; i < run->info.machines; i++) {
        qbid_resource_t *pool = NULL;
        qbid_status_t status;
        if (setup->site || setup->clusters)
            status = qbid_market_add_cluster(run->market,
                                             setup->site ? setup->site->cluster
                                                         : setup->clusters[i],
                                             &run->err);
        else if (setup->providers)
            status = qbid_market_add_provider(run->market, setup->providers[i],
                                              &run->err);
        else
            status = add_pool(run, &pool);
        qbid_resource_free(pool);
        QB_TRY(status);
        run->info.cpus += qbid_cluster_total(
            qbid_planner_cluster(qbid_market_planner(run->market, i)), "cpu");
    }
    return QBID_OK;
}

/* The money comes evenly, from the first arrival to the last. */
static qbid_status_t give(qbid_experiment_t *run, uint32_t consumer,
                          double money)
{
    qbid_allowances_t *allowances = qbid_market_allowances(run->market);
    double now = run->info.origin;
    double days = (run->entries[run->info.jobs - 1].record.release - now) /
                  QB_SECONDS_PER_DAY;
    double income = money / qb_max(days, run->settings.savings);
    double savings = income * run->settings.savings;
    char number[QB_NUMBER_SIZE];
    const char *user = run->setup.workload
                           ? qb_workload_user(run->setup.workload, consumer)
                           : qb_format_number(number, consumer);

    QB_TRY(
        qbid_allowances_set(allowances, user, income, savings, now, &run->err));
    return qbid_allowances_set_balance(allowances, user, savings, 0, now,
                                       &run->err);
}

qbid_status_t qb_experiment_give_allowances(qbid_experiment_t *run)
{
    qbid_balance_t anyone = {.size = sizeof anyone};
    qbid_status_t status = QBID_OK;
    double total = 0;

    /* The market's own option "allowance" gives every user the same. */
    qbid_allowances_balance(qbid_market_allowances(run->market), NULL, 0,
                            &anyone, NULL);
    if (run->settings.allowance == 0 || isfinite(anyone.income))
        return QBID_OK;

    double *parts = calloc(run->info.consumers, sizeof *parts);
    if (!parts)
        return qb_fail_memory(&run->err);
    for (size_t i = 0; i < run->info.jobs; i++) {
        const qb_experiment_entry_t *entry = &run->entries[i];
        double part =
            run->settings.allowance_by == QB_ALLOW_BY_JOBS
                ? 1
                : qb_experiment_width(run, entry) * entry->record.run_time;
        parts[entry->record.consumer] += part;
        total += part;
    }
    for (uint32_t i = 0; status == QBID_OK && i < run->info.consumers; i++)
        status = give(run, i,
                      run->settings.allowance * (double)run->info.jobs *
                          parts[i] / total);
    free(parts);
    return status;
}
