/* As scripts.c, for the handles that trade on a cluster or watch its queue. */
#include "state/scripts.h"

#include <qbid/qbid.h>

#include <string.h>

/* A script gets its handle through a pointer of the right type. */
#define DEFINE_CREATE(name)                                          \
    qbid_status_t create_##name(const char *variant, void **handle)  \
    {                                                                \
        (void)variant;                                               \
        qbid_##name##_t *made = NULL;                                \
        qbid_status_t status = qbid_##name##_new(NULL, &made, NULL); \
        *handle = made;                                              \
        return status;                                               \
    }

DEFINE_CREATE(steering)
DEFINE_CREATE(waits)
DEFINE_CREATE(allowances)
DEFINE_CREATE(advisor)

qbid_status_t create_tracker(const char *variant, void **handle)
{
    (void)variant;
    qbid_tracker_t *tracker = NULL;
    qbid_status_t status = qbid_tracker_new(&tracker, NULL);
    *handle = tracker;
    return status;
}

/* So the state of "cluster" holds a planner with nodes, a partition and a
 * limit. */
static void add_cluster(qbid_market_t *market)
{
    const qbid_partition_t partition = {.size = sizeof partition,
                                        .name = "main"};
    const qbid_limit_t limit = {
        .size = sizeof limit, .user = "*", .resource = "jobs", .amount = 2};
    qbid_cluster_t *cluster = NULL;
    qbid_cluster_new(&cluster, NULL);
    qbid_cluster_add_nodes(cluster, "n[1-2]", 2, 1e9, NULL);
    qbid_cluster_set_node_resource(cluster, "n2", "gpu:a100", 1, NULL);
    qbid_cluster_set_partition(cluster, &partition, NULL);
    qbid_cluster_add_to_partition(cluster, "main", NULL, NULL);
    qbid_cluster_set_limit(cluster, &limit, NULL);
    qbid_market_add_cluster(market, cluster, NULL);
    qbid_cluster_free(cluster);
}

qbid_status_t create_market(const char *variant, void **handle)
{
    qbid_market_t *market = NULL;
    qbid_status_t status = qbid_market_new(variant, NULL, &market, NULL);
    if (strcmp(variant, "cluster") == 0)
        add_cluster(market);
    else
        qbid_market_add_provider(market, NULL, NULL);
    *handle = market;
    return status;
}

double step_market(exercise_t *exercise, unsigned step)
{
    qbid_market_t *market = exercise->handle;
    qbid_notice_t notice = {.size = sizeof notice};
    double figure = 0;
    /* A forged clock could otherwise tick for years. */
    for (int i = 0; i < 1000 && qbid_market_advance(market, time_of(step),
                                                    &notice, NULL) == QBID_OK;
         i++)
        if (notice.outcome)
            figure += notice.time + notice.outcome->paid;

    qbid_job_t *job = job_of(step);
    qbid_bid_t bid = QBID_BID(1 + step % 5);
    qbid_outcome_t outcome = outcome_of(step);
    qbid_ticket_t ticket = 0;
    qbid_market_accept(market, job, &bid, QBID_ANY_PROVIDER, step, &ticket,
                       NULL);
    qbid_market_complete_after(market, ticket, outcome.end - outcome.start,
                               NULL);
    qbid_job_free(job);
    return figure;
}

/* A narrow job fits into the gap before a wide one, and has started by the next
 * step. */
double step_steering(exercise_t *exercise, unsigned step)
{
    double now = time_of(step);
    uint64_t narrow = 10 + step / 2;
    qbid_planner_t *planner = NULL;
    qbid_forecast_t *brief = NULL;
    qbid_job_t *job = job_of(1);
    qbid_planner_new("site", NULL, &planner, NULL);
    qbid_planner_set_capacity(planner, 4, NULL);
    qbid_forecast_new(&brief, NULL);
    qbid_forecast_set_wall_time(brief, 60, 3600, NULL);
    qbid_planner_restore(planner, 1, job, NULL, now - 1800, NULL, NULL, NULL);
    qbid_planner_submit(planner, narrow, job, brief, now - 10, NULL);
    qbid_job_set_number(job, QBID_JOB_CPUS, 4, NULL);
    qbid_planner_submit(planner, 2, job, NULL, now - 100, NULL);
    qbid_planner_set_priority(planner, 2, 100, NULL);
    if (step % 2)
        qbid_planner_start(planner, narrow, now - 5, NULL);

    size_t count = 0;
    qbid_steering_info_t info = {.size = sizeof info};
    qbid_steering_choose(exercise->handle, planner, now, NULL, &count, NULL);
    qbid_steering_info(exercise->handle, &info, NULL);
    qbid_job_free(job);
    qbid_forecast_free(brief);
    qbid_planner_free(planner);
    return (double)(count + 3 * info.chosen + 7 * info.started);
}

/* Each snapshot shows the last few jobs, of which the newest still waits. */
double step_tracker(exercise_t *exercise, unsigned step)
{
    qbid_profiler_t *profiler = NULL;
    qbid_profiler_new("request", NULL, &profiler, NULL);
    double figure = 0;
    for (unsigned seen = step < LAG ? 0 : step - LAG; seen <= step; seen++) {
        qbid_job_t *job = job_of(seen);
        qbid_outcome_t state = {.size = sizeof state,
                                .present = QBID_OUTCOME_SUBMIT,
                                .ending = QBID_UNFINISHED,
                                .submit = time_of(seen)};
        if (seen + LAG == step)
            state = outcome_of(seen);
        uint32_t changes = 0;
        qbid_tracker_see(exercise->handle, profiler, seen + 1, job, &state,
                         time_of(step), &changes, NULL);
        figure = 16 * figure + changes;
        qbid_job_free(job);
    }
    uint64_t gone = 0;
    while (qbid_tracker_sweep(exercise->handle, profiler, time_of(step), &gone,
                              NULL) == QBID_OK)
        figure += (double)gone;
    qbid_profiler_free(profiler);
    return figure;
}

double step_waits(exercise_t *exercise, unsigned step)
{
    qbid_waits_t *waits = exercise->handle;
    qbid_job_t *job = job_of(step);
    qbid_forecast_t *forecast = NULL;
    qbid_forecast_new(&forecast, NULL);
    qbid_waits_finish(waits, step - LAG, time_of(step), NULL);
    qbid_waits_start(waits, step - 1, time_of(step), NULL);
    qbid_waits_submit(waits, step, job, NULL, time_of(step), forecast, NULL);
    double figure =
        qbid_forecast_estimate(forecast) + qbid_forecast_bound(forecast) / 3;
    qbid_forecast_free(forecast);
    qbid_job_free(job);
    return figure;
}

double step_allowances(exercise_t *exercise, unsigned step)
{
    qbid_allowances_t *allowances = exercise->handle;
    const qbid_cluster_bid_t bid = {.size = sizeof bid,
                                    .user = step % 3 ? "ada" : "bob",
                                    .bid = 1 + step % 5,
                                    .share = 0.25,
                                    .duration = 1800};
    qbid_charge_t charge = {.size = sizeof charge};
    double now = time_of(step), paid = 0;
    if (step == 0)
        qbid_allowances_set(allowances, "ada", 100, 500, now, NULL);
    qbid_allowances_finish(allowances, step - LAG, 600, now, &paid, NULL);
    qbid_allowances_start(allowances, step - 2, NULL);
    qbid_allowances_submit(allowances, step, &bid, now, &charge, NULL);
    return paid + charge.payment / 3;
}

double step_advisor(exercise_t *exercise, unsigned step)
{
    qbid_job_t *job = job_of(step);
    qbid_outcome_t outcome = outcome_of(step);
    qbid_advice_t advice = {.size = sizeof advice};
    outcome.present |= QBID_OUTCOME_MEMORY;
    outcome.memory = 1e8 * (1 + step % 2);
    qbid_advisor_advise(exercise->handle, job, time_of(step), &advice, NULL);
    qbid_advisor_replay(exercise->handle, job, &outcome, NULL);
    qbid_job_free(job);
    return advice.time.peak + advice.time.advised / 3 + advice.memory.peak;
}
