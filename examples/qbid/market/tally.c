/* The figures of one run. Costs are means over the jobs that completed. */
#include "common/errors.h"
#include "common/results.h"
#include "market/run.h"

#include <math.h>

#define MAX_REASONS 20

typedef struct totals {
    double jobs, completed, refused, expired, cancelled;
    double time_cost, paid, wait, bid_ratio;
} totals_t;

static void add_entry(totals_t *totals, const entry_t *entry)
{
    const arrival_t *arrival = &entry->arrival;
    double flow_time = entry->end - arrival->release;

    totals->jobs++;
    totals->refused += entry->ending == ENDING_REFUSED;
    totals->expired += entry->ending == QBID_EXPIRED;
    totals->cancelled += entry->ending == QBID_CANCELLED;
    if (entry->ending != QBID_COMPLETED)
        return;
    totals->completed++;
    totals->time_cost += arrival->valuation * flow_time / HOUR;
    totals->paid += entry->paid;
    totals->wait += fmax(flow_time - arrival->run_time, 0);
    totals->bid_ratio += entry->bid / arrival->valuation;
}

static json_t *describe_totals(const totals_t *totals)
{
    json_t *figures = json_object();

    set_figure(figures, "jobs", totals->jobs);
    set_figure(figures, "completed", totals->completed);
    set_figure(figures, "refused", totals->refused);
    set_figure(figures, "expired", totals->expired);
    set_figure(figures, "cancelled", totals->cancelled);
    set_figure(figures, "cost",
               (totals->time_cost + totals->paid) / totals->completed);
    set_figure(figures, "time_cost", totals->time_cost / totals->completed);
    set_figure(figures, "paid", totals->paid / totals->completed);
    set_figure(figures, "wait", totals->wait / totals->completed);
    set_figure(figures, "bid_ratio", totals->bid_ratio / totals->completed);
    return figures;
}

static void tally_consumers(json_t *tally, const run_t *run)
{
    const population_t *consumers = &run->experiment->consumers;
    totals_t *by_group = g_new0(totals_t, consumers->groups->len);
    totals_t all = {0};
    json_t *groups = json_array();

    for (size_t i = 0; i < run->experiment->workload.count; i++) {
        const entry_t *entry = &run->entries[i];
        add_entry(&all, entry);
        add_entry(&by_group[group_index_of(consumers, entry->arrival.consumer)],
                  entry);
    }
    for (size_t i = 0; i < consumers->groups->len; i++)
        json_array_append_new(groups, describe_totals(&by_group[i]));
    json_object_set_new(tally, "all", describe_totals(&all));
    json_object_set_new(tally, "consumers", groups);
    g_free(by_group);
}

/* Per machine and hour, from the first arrival to the last end. */
static json_t *tally_providers(const run_t *run, const group_t *group)
{
    const experiment_t *experiment = run->experiment;
    double span = run->last_end - experiment->workload.origin;
    double machines = group ? group->size : experiment->machines;
    qbid_market_provider_info_t sum = {0};
    json_t *figures = json_object();
    qbid_error_t err;

    for (uint32_t i = 0; i < experiment->machines; i++) {
        qbid_market_provider_info_t info = {.size = sizeof info};
        if (group && group != group_of(&experiment->sellers, i))
            continue;
        check_input(qbid_market_provider_info(run->market, i, &info, &err),
                    &err);
        sum.busy += info.busy;
        sum.revenue += info.revenue;
        sum.profit += info.profit;
        if (run->sellers)
            sum.profit -= run->sellers[i].drawn_cost * info.busy / HOUR;
    }
    set_figure(figures, "utilisation", sum.busy / (machines * span));
    set_figure(figures, "revenue", sum.revenue);
    set_figure(figures, "price", sum.revenue / (sum.busy / HOUR));
    set_figure(figures, "profit", sum.profit / (machines * span / HOUR));
    return figures;
}

static json_t *tally_sellers(const run_t *run)
{
    const population_t *sellers = &run->experiment->sellers;
    json_t *groups = json_array();

    for (size_t i = 0; run->sellers && i < sellers->groups->len; i++)
        json_array_append_new(
            groups, tally_providers(run, population_group(sellers, i)));
    return groups;
}

/* As the profiler scores itself: a run time counts only up to its request. */
static json_t *tally_forecasts(const run_t *run)
{
    const workload_t *workload = &run->experiment->workload;
    double accuracy = 0;
    double error = 0;
    double request_accuracy = 0;
    double requests = 0;
    json_t *figures = json_object();

    for (size_t i = 0; i < workload->count; i++) {
        const entry_t *entry = &run->entries[i];
        const log_job_t *logged =
            workload->log ? workload->records->pdata[i] : NULL;
        double requested = logged ? logged->requested : NAN;
        double actual = fmin(entry->arrival.run_time, requested);
        accuracy +=
            fmin(entry->declared, actual) / fmax(entry->declared, actual);
        error += fabs(entry->declared - actual);
        if (isfinite(requested)) {
            request_accuracy += actual / requested;
            requests++;
        }
    }
    set_figure(figures, "accuracy", accuracy / (double)workload->count);
    set_figure(figures, "mean_error", error / (double)workload->count);
    set_figure(figures, "request_accuracy", request_accuracy / requests);
    return figures;
}

/* Reasons that differ only in their numbers count as one. */
static char *kind_of_reason(const char *reason)
{
    GString *kind = g_string_new(NULL);

    for (; *reason; reason++)
        if (!g_ascii_isdigit(*reason) && *reason != '.')
            g_string_append_c(kind, *reason);
    return g_string_free(kind, FALSE);
}

static json_t *new_refusal(const run_t *run, size_t index, const char *reason)
{
    const char *id = workload_job_id(&run->experiment->workload, index);
    char *number = g_strdup_printf("%zu", index);
    json_t *refusal = json_object();

    set_figure(refusal, "jobs", 0);
    set_text(refusal, "first_job", id ? id : number);
    set_text(refusal, "reason", reason);
    g_free(number);
    return refusal;
}

/* An object that has, for each kind of reason, a count and the first job. */
static json_t *tally_refusals(const run_t *run)
{
    json_t *refusals = json_object();

    for (size_t i = 0; i < run->experiment->workload.count; i++) {
        const char *reason = run->entries[i].refusal;
        if (!reason)
            continue;

        char *kind = kind_of_reason(reason);
        char *valid = g_utf8_make_valid(kind, -1);
        const char *key = valid;
        if (!json_object_get(refusals, key) &&
            json_object_size(refusals) >= MAX_REASONS)
            key = reason = "other reasons";
        if (!json_object_get(refusals, key))
            json_object_set_new(refusals, key, new_refusal(run, i, reason));

        json_t *refusal = json_object_get(refusals, key);
        set_figure(refusal, "jobs", get_figure(refusal, "jobs") + 1);
        g_free(valid);
        g_free(kind);
    }
    return refusals;
}

json_t *run_tally(const run_t *run)
{
    json_t *tally = json_object();

    tally_consumers(tally, run);
    if (run->plan.baseline)
        return tally;
    json_object_set_new(tally, "providers", tally_providers(run, NULL));
    json_object_set_new(tally, "sellers", tally_sellers(run));
    json_object_set_new(tally, "refusals", tally_refusals(run));
    if (run->profiler)
        json_object_set_new(tally, "forecasts", tally_forecasts(run));
    if (run->detailed)
        json_object_set_new(tally, "detail", run_detail(run));
    return tally;
}
