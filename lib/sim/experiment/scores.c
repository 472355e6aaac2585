/* The figures of one run, and their means over several. */
#include "core/collections/array.h"
#include "core/record.h"
#include "sim/experiment/run.h"

#include <qbid/sim.h>

#include <stdlib.h>

#define HOUR QB_SECONDS_PER_HOUR
#define SCORE_SIZE_1_1 \
    QB_SIZE_THROUGH(qbid_experiment_score_t, request_accuracy)

/* A score is a row of figures, and those before the cost are counts. */
#define FIGURE(name) \
    ((offsetof(qbid_experiment_score_t, name) - FIRST_FIGURE) / sizeof(double))
#define FIRST_FIGURE offsetof(qbid_experiment_score_t, jobs)
#define FIGURES \
    ((sizeof(qbid_experiment_score_t) - FIRST_FIGURE) / sizeof(double))

static double *figure_at(qbid_experiment_score_t *score, size_t index)
{
    return (double *)(void *)((char *)score + FIRST_FIGURE) + index;
}

static double wait_of(const qbid_experiment_job_t *job)
{
    return qb_max(job->end - job->release - job->run_time, 0);
}

static void score_jobs(const qbid_experiment_t *run, size_t group,
                       qbid_experiment_score_t *score)
{
    qbid_experiment_score_t sum = {0};

    for (size_t i = 0; i < run->info.arrived; i++) {
        const qbid_experiment_job_t *job = &run->entries[i].record;
        if (group != QBID_ALL_GROUPS &&
            group != run->buyers.groups.members[job->consumer])
            continue;
        sum.jobs++;
        sum.refused += job->refusal != NULL;
        sum.expired += job->ending == QBID_EXPIRED;
        sum.cancelled += job->ending == QBID_CANCELLED && !job->refusal;
        if (job->ending != QBID_COMPLETED)
            continue;
        sum.completed++;
        sum.time_cost += job->valuation * (job->end - job->release) / HOUR;
        sum.paid += job->paid;
        sum.wait += wait_of(job);
        sum.weighted_wait += job->valuation * wait_of(job) / HOUR;
        score->max_wait = fmax(score->max_wait, wait_of(job));
        sum.bid_ratio += job->bid / job->valuation;
    }
    sum.cost = sum.time_cost + sum.paid;
    for (size_t i = 0; i < FIGURE(seeds_won); i++)
        *figure_at(score, i) = *figure_at(&sum, i);
    for (size_t i = FIGURE(cost); i <= FIGURE(weighted_wait); i++)
        *figure_at(score, i) = *figure_at(&sum, i) / sum.completed;
}

/* From the first arrival to the last end. */
static void score_machines(const qbid_experiment_t *run, size_t group,
                           qbid_experiment_score_t *score)
{
    qbid_market_provider_info_t sum = {0};
    double span = run->last_end - run->info.origin;
    double machines = 0;

    for (size_t i = 0; i < run->info.machines; i++) {
        qbid_market_provider_info_t info = {.size = sizeof info};
        if (group != QBID_ALL_GROUPS && group != run->sellers.groups.members[i])
            continue;
        qbid_market_provider_info(run->market, i, &info, NULL);
        machines++;
        sum.busy += info.busy;
        sum.revenue += info.revenue;
        sum.profit += info.profit;
        if (run->sellers.count)
            sum.profit -= run->sellers.agents[i].drawn_cost * info.busy / HOUR;
    }
    score->utilisation = sum.busy / (machines * span);
    score->revenue = sum.revenue;
    score->price = sum.revenue / (sum.busy / HOUR);
    score->profit = sum.profit / (machines * span / HOUR);
}

/* As the profiler scores itself: a run time counts only up to its request. */
static void score_forecasts(const qbid_experiment_t *run,
                            qbid_experiment_score_t *score)
{
    qbid_experiment_score_t sum = {0};
    double requests = 0;

    for (size_t i = 0; i < run->info.arrived; i++) {
        const qb_experiment_entry_t *entry = &run->entries[i];
        double declared = entry->record.declared;
        double requested = run->setup.workload
                               ? qb_experiment_logged(run, entry)->requested
                               : NAN;
        double actual = fmin(entry->record.run_time, requested);
        sum.accuracy += qb_min(declared, actual) / qb_max(declared, actual);
        sum.mean_error += fabs(declared - actual);
        if (isfinite(requested)) {
            sum.request_accuracy += actual / requested;
            requests++;
        }
    }
    score->accuracy = sum.accuracy / (double)run->info.arrived;
    score->mean_error = sum.mean_error / (double)run->info.arrived;
    score->request_accuracy = sum.request_accuracy / requests;
}

qbid_status_t qbid_experiment_score(const qbid_experiment_t *run, size_t group,
                                    qbid_experiment_score_t *score,
                                    qbid_error_t *err)
{
    qbid_experiment_score_t ours = {0};
    bool all = group == QBID_ALL_GROUPS;

    if (!run)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(score, SCORE_SIZE_1_1, "score", err));

    size_t buying = run->buyers.groups.count;
    if (!all && group >= buying + run->sellers.groups.count)
        return qb_fail(err, QBID_ERR_INVALID, "there is no group %zu", group);
    for (size_t i = 0; i < FIGURES; i++)
        *figure_at(&ours, i) = NAN;
    if (all || group < buying)
        score_jobs(run, group, &ours);
    if (group >= buying)
        score_machines(run, all ? group : group - buying, &ours);
    if (all && run->profiler)
        score_forecasts(run, &ours);
    qb_record_write(score, &ours, sizeof ours);
    return QBID_OK;
}

qbid_status_t qbid_experiment_waits(const qbid_experiment_t *run, double *waits,
                                    size_t count, qbid_error_t *err)
{
    size_t completed = 0;

    if (!run || !waits)
        return qb_fail_null(err);
    if (count < 2)
        return qb_fail(err, QBID_ERR_INVALID, "ask for at least two quantiles");

    double *all = calloc(run->info.jobs, sizeof *all);
    if (!all)
        return qb_fail_memory(err);
    for (size_t i = 0; i < run->info.arrived; i++)
        if (run->entries[i].record.ending == QBID_COMPLETED)
            all[completed++] = wait_of(&run->entries[i].record);
    qb_sort_numbers(all, completed);
    for (size_t i = 0; i < count; i++)
        waits[i] = completed ? all[(completed - 1) * i / (count - 1)] : NAN;
    free(all);
    return QBID_OK;
}

static qbid_status_t read_score(const qbid_experiment_score_t *scores,
                                size_t offset, qbid_experiment_score_t *score,
                                qbid_error_t *err)
{
    return qb_record_read(score, sizeof *score, (const char *)scores + offset,
                          SCORE_SIZE_1_1, "score", err);
}

static double percent_saved(double figure, double baseline)
{
    return 100 * (baseline - figure) / fabs(baseline);
}

qbid_status_t
qbid_experiment_summarise(const qbid_experiment_score_t *scores,
                          const qbid_experiment_score_t *baselines,
                          size_t stride, size_t seeds,
                          qbid_experiment_score_t *mean,
                          qbid_experiment_score_t *margin, qbid_error_t *err)
{
    qbid_experiment_score_t means = {0};
    qbid_experiment_score_t margins = {0};
    qbid_sample_t samples[FIGURES] = {{0}};

    if (!scores)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(mean, SCORE_SIZE_1_1, "mean", err));
    QB_TRY(qb_record_check(margin, SCORE_SIZE_1_1, "margin", err));
    for (size_t seed = 0; seed < seeds; seed++) {
        qbid_experiment_score_t score;
        qbid_experiment_score_t baseline;
        QB_TRY(read_score(scores, seed * stride, &score, err));
        if (baselines) {
            QB_TRY(read_score(baselines, seed * stride, &baseline, err));
            score.baseline_weighted_wait = baseline.weighted_wait;
            score.baseline_max_wait = baseline.max_wait;
            score.wait_gain =
                percent_saved(score.weighted_wait, baseline.weighted_wait);
            score.truth_cost = baseline.cost;
            score.gain = percent_saved(score.cost, baseline.cost);
            score.time_gain =
                percent_saved(score.time_cost, baseline.time_cost);
            score.seeds_won = score.gain > 0;
        }
        /* A group may have had no job on some seed. */
        for (size_t i = 0; i < FIGURES; i++) {
            *figure_at(&means, i) += *figure_at(&score, i);
            if (isfinite(*figure_at(&score, i)))
                qbid_sample_add(&samples[i], *figure_at(&score, i));
        }
    }
    for (size_t i = FIGURE(cost); i < FIGURES; i++) {
        *figure_at(&means, i) = qbid_sample_mean(&samples[i]);
        *figure_at(&margins, i) = qbid_sample_margin(&samples[i]);
    }
    qb_record_write(mean, &means, sizeof means);
    qb_record_write(margin, &margins, sizeof margins);
    return QBID_OK;
}
