/*
 * The planner decides when and where a job starts, with the job's bid as its
 * weight, and the allowances decide what that weight costs. Both know a job by
 * its ticket.
 */
#include "market/mechanisms/cluster.h"

#include "core/text/text.h"
#include "forecast/forecast.h"
#include "job/job.h"
#include "job/resource.h"
#include "market/lifecycle.h"
#include "market/mechanisms/exclusive.h"
#include "market/offers.h"

#include <qbid/queue.h>

#include <pthread.h>

#define LEAST_SHARE 1e-9

typedef struct cluster_market {
    double patience, max_patience;
    /* An estimate uses the planner's scratch memory, yet a quote is const. */
    pthread_mutex_t estimating;
    bool has_mutex;
    qb_market_quote_t prepared; /* For the job that is being placed. */
    double prepared_bid;
} cluster_market_t;

static const qb_option_t schema[] = {
    {.name = "patience",
     .type = QB_OPTION_NUMBER,
     .offset = offsetof(cluster_market_t, patience),
     .high = 1e6,
     .help =
         "The planner's option: typical run times after which no bid passes "
         "a job. At 0 it is the planner's default."},
    {.name = "max-patience",
     .type = QB_OPTION_NUMBER,
     .offset = offsetof(cluster_market_t, max_patience),
     .high = 1e12,
     .help = "The planner's option: the most seconds that this may come to. At "
             "0 it is the planner's default."},
    {0},
};

static bool init(qbid_market_t *market)
{
    cluster_market_t *state = market->state;

    state->has_mutex = pthread_mutex_init(&state->estimating, NULL) == 0;
    market->allowances = qb_allowances_make(&market->settings.allowance);
    return state->has_mutex && market->allowances;
}

static void release(qbid_market_t *market)
{
    cluster_market_t *state = market->state;

    if (state->has_mutex)
        pthread_mutex_destroy(&state->estimating);
}

static qbid_status_t set_options(const cluster_market_t *state,
                                 qbid_options_t *options, qbid_error_t *err)
{
    if (state->patience > 0)
        QB_TRY(
            qbid_options_set_number(options, "patience", state->patience, err));
    if (state->max_patience > 0)
        QB_TRY(qbid_options_set_number(options, "max-patience",
                                       state->max_patience, err));
    return QBID_OK;
}

static qbid_status_t add_equal_nodes(qbid_cluster_t *cluster,
                                     const qbid_resource_t *resource,
                                     double nodes, qbid_error_t *err)
{
    double gpus = qb_resource_number(resource, QBID_RESOURCE_GPUS, 0);
    char names[QB_NUMBER_SIZE];

    qb_format(names, sizeof names, "n[1-%.0f]", nodes);
    QB_TRY(qbid_cluster_add_nodes(
        cluster, names, resource->numbers[QBID_RESOURCE_CPUS] / nodes,
        qb_resource_number(resource, QBID_RESOURCE_MEMORY, 0) / nodes, err));
    if (gpus <= 0)
        return QBID_OK;
    return qbid_cluster_set_node_resource(cluster, NULL, "gpu", gpus / nodes,
                                          err);
}

static qbid_status_t give_resource(qbid_planner_t *planner,
                                   const qbid_resource_t *resource,
                                   qbid_error_t *err)
{
    double nodes = floor(qb_resource_number(resource, QBID_RESOURCE_NODES, 0));
    double memory = qb_resource_number(resource, QBID_RESOURCE_MEMORY, -1);
    double gpus = qb_resource_number(resource, QBID_RESOURCE_GPUS, -1);
    qbid_cluster_t *cluster = NULL;

    if (nodes < 1) {
        QB_TRY(qbid_planner_set_capacity(
            planner, resource->numbers[QBID_RESOURCE_CPUS], err));
        if (memory >= 0)
            QB_TRY(qbid_planner_set_total(planner, "memory", memory, err));
        return gpus >= 0 ? qbid_planner_set_total(planner, "gpu", gpus, err)
                         : QBID_OK;
    }
    QB_TRY(qbid_cluster_new(&cluster, err));

    qbid_status_t status = add_equal_nodes(cluster, resource, nodes, err);
    if (status == QBID_OK)
        status = qbid_planner_set_cluster(planner, cluster, err);
    qbid_cluster_free(cluster);
    return status;
}

qbid_status_t qb_cluster_market_open(const qbid_market_t *market,
                                     qb_market_machine_t *machine,
                                     const qbid_cluster_t *cluster,
                                     qbid_error_t *err)
{
    qbid_options_t *options = NULL;

    QB_TRY(qbid_options_new(&options, err));

    qbid_status_t status = set_options(market->state, options, err);
    if (status == QBID_OK)
        status = qbid_planner_new(NULL, options, &machine->planner, err);
    qbid_options_free(options);
    QB_TRY(status);
    machine->charges_booked = false;
    machine->sized = cluster || qbid_resource_number(machine->resource,
                                                     QBID_RESOURCE_CPUS, 0) > 0;
    if (cluster)
        return qbid_planner_set_cluster(machine->planner, cluster, err);
    if (machine->sized)
        return give_resource(machine->planner, machine->resource, err);
    return qbid_planner_set_capacity(machine->planner, 1, err);
}

/* One task as the planner sees it. It borrows from the request. */
typedef struct planned {
    qbid_job_t job;
    qbid_forecast_t forecast;
    double duration; /* Longer than declared if its user tends to run over. */
} planned_t;

/* The market has seen to the job's dependencies and its array. */
static void describe_task(const qbid_market_t *market, uint32_t index,
                          const qb_market_request_t *request, planned_t *task)
{
    const qb_market_machine_t *machine = &market->machines[index];
    double limit = qb_job_number(request->job, QBID_JOB_WALL_TIME, 0);
    double declared = request->terms.duration;
    double likely = declared * qb_allowances_understatement(
                                   market->allowances,
                                   qb_job_text(request->job, QBID_JOB_USER));
    uint32_t kept = ~(1U << QBID_JOB_TASKS | 1U << QBID_JOB_MAX_RUNNING_TASKS);

    task->job = *request->job;
    task->job.dependency_count = 0;
    task->job.texts[QBID_JOB_ID].length = 0;
    if (!machine->sized) {
        kept = 1U << QBID_JOB_WALL_TIME;
        task->job.request_count = 0;
        task->job.details = NULL;
    }
    task->job.present &= kept;
    task->duration = qb_clamp(
        likely, declared, qb_max(declared, limit > 0 ? limit : QBID_MAX_TIME));
    qb_forecast_point(&task->forecast, task->duration, limit);
}

static qbid_cluster_bid_t bid_for(const qb_market_request_t *request,
                                  const planned_t *task, uint32_t machine,
                                  double share)
{
    return (qbid_cluster_bid_t){.size = sizeof(qbid_cluster_bid_t),
                                .queue = machine,
                                .user =
                                    qb_job_text(request->job, QBID_JOB_USER),
                                .bid = request->terms.bid,
                                .share = share,
                                .duration = task->duration,
                                .max_payment = request->terms.max_payment};
}

static qbid_status_t quote_one(const qbid_market_t *market,
                               const qb_market_request_t *request,
                               uint32_t index, qb_market_offers_t *offers)
{
    qbid_planner_t *planner = market->machines[index].planner;
    qbid_start_estimate_t estimate = {.size = sizeof estimate};
    qbid_charge_t charge = {.size = sizeof charge};
    planned_t task;

    describe_task(market, index, request, &task);
    QB_TRY(qbid_planner_estimate_new(planner, &task.job, &task.forecast, 1,
                                     market->now, &estimate, offers->err));

    double cpus = qbid_cluster_total(qbid_planner_cluster(planner), "cpu");
    qb_market_quote_t quote = {
        .span = task.duration,
        .share = qb_clamp(estimate.width / cpus, LEAST_SHARE, 1),
        .at_once = estimate.reason == QBID_REASON_NONE};
    /* Where there is nothing to choose and no list, the terms do not matter. */
    if (!quote.at_once && (offers->records || request->fit.count > 1)) {
        qbid_cluster_bid_t bid = bid_for(request, &task, index, quote.share);
        QB_TRY(qbid_allowances_quote(market->allowances, &bid, market->now,
                                     &charge, offers->err));
        QB_TRY(qbid_planner_estimate_new(planner, &task.job, &task.forecast,
                                         charge.weight, market->now, &estimate,
                                         offers->err));
        quote.wait = qb_clamp(estimate.start - market->now, 0, QBID_MAX_TIME);
        quote.payment = charge.payment;
    }
    qb_offers_add(offers, market, &request->terms, index, quote);
    return QBID_OK;
}

static void quote(const qbid_market_t *market,
                  const qb_market_request_t *request,
                  qb_market_offers_t *offers)
{
    cluster_market_t *state = market->state;
    qbid_error_t *err = offers->err;
    qbid_error_t reason;

    offers->err = &reason;
    pthread_mutex_lock(&state->estimating);
    for (uint32_t i = 0; i < market->machine_count; i++) {
        if (!qb_fits(market, &request->fit, i) ||
            (offers->only != QB_NO_MACHINE && offers->only != i))
            continue;

        qbid_status_t status = quote_one(market, request, i, offers);
        /* One cluster may lack a partition or resource that another has. */
        if (status != QBID_OK)
            offers->status =
                status == QBID_ERR_NOT_FOUND ? QBID_ERR_REFUSED : status;
        if (offers->status != QBID_OK && offers->status != QBID_ERR_REFUSED)
            break;
    }
    pthread_mutex_unlock(&state->estimating);
    offers->err = err;
    if (offers->count && offers->status == QBID_ERR_REFUSED)
        offers->status = QBID_OK;
    if (err && offers->status != QBID_OK) {
        *err = reason;
        err->code = offers->status;
    }
}

static qbid_status_t prepare(qbid_market_t *market,
                             const qb_market_request_t *request,
                             const qb_market_offers_t *offers,
                             qbid_ticket_t ticket, qbid_error_t *err)
{
    cluster_market_t *state = market->state;
    qbid_planner_t *planner = market->machines[offers->best].planner;

    qbid_charge_t charge = {.size = sizeof charge};
    planned_t task;

    describe_task(market, offers->best, request, &task);

    qbid_cluster_bid_t bid =
        bid_for(request, &task, offers->best, offers->best_quote.share);
    QB_TRY(qbid_allowances_quote(market->allowances, &bid, market->now, &charge,
                                 err));
    state->prepared = offers->best_quote;
    state->prepared_bid = charge.bid;
    /* A job that would start now in any case delays nobody by its bid. */
    if (offers->best_quote.at_once)
        bid.bid = 0;
    QB_TRY(qbid_allowances_submit(market->allowances, ticket, &bid, market->now,
                                  NULL, err));

    qbid_status_t status = qbid_planner_submit(
        planner, ticket, &task.job, &task.forecast, market->now, err);
    if (status == QBID_OK) {
        status = qbid_planner_set_weight(planner, ticket, charge.weight, err);
        if (status != QBID_OK)
            qbid_planner_cancel(planner, ticket, market->now, NULL);
    }
    if (status != QBID_OK)
        qbid_allowances_finish(market->allowances, ticket, 0, market->now, NULL,
                               NULL);
    return status;
}

static void plan_now(qbid_market_t *market, uint32_t machine)
{
    qb_market_set_machine_timer(market, machine, QB_TIMER_PLAN, market->now);
}

static void place(qbid_market_t *market, qb_market_slot_t slot,
                  uint32_t machine)
{
    const cluster_market_t *state = market->state;
    qb_market_job_t *job = &market->jobs[slot];

    job->share = state->prepared.share;
    job->terms.bid = qb_min(job->terms.bid, state->prepared_bid);
    qb_market_assign(market, slot, machine);
    plan_now(market, machine);
}

static void leave(qbid_market_t *market, qb_market_slot_t slot)
{
    qb_market_job_t *job = &market->jobs[slot];
    qbid_planner_t *planner = market->machines[job->machine].planner;
    bool ran = job->stage == QBID_STAGE_RUNNING;

    if (ran)
        qbid_planner_finish(planner, job->ticket, market->now, NULL);
    else
        qbid_planner_cancel(planner, job->ticket, market->now, NULL);
    qbid_allowances_finish(market->allowances, job->ticket,
                           ran ? market->now - job->start : 0, market->now,
                           &job->fee, NULL);
    plan_now(market, job->machine);
}

static qbid_status_t wake(qbid_market_t *market, const qb_market_timer_t *timer,
                          qbid_error_t *err)
{
    uint32_t machine = timer->owner / 2;
    qbid_planner_t *planner = market->machines[machine].planner;
    qbid_plan_t plan = {.size = sizeof plan};

    QB_TRY(qbid_planner_plan(planner, market->now, &plan, err));
    if (!qb_market_reserve_notices(market, plan.count))
        return qb_fail_memory(err);
    for (uint32_t i = 0; i < plan.count; i++) {
        qb_market_slot_t slot = qb_market_find(market, plan.keys[i]);
        if (!slot || market->jobs[slot].stage != QBID_STAGE_WAITING ||
            market->jobs[slot].machine != machine)
            return qb_fail(err, QBID_ERR_INVALID,
                           "the planner has a job that is not the market's");
        QB_TRY(qbid_planner_start(planner, plan.keys[i], market->now, err));
        qbid_allowances_start(market->allowances, plan.keys[i], NULL);
        qb_exclusive_start(market, slot);
    }
    if (plan.wake > market->now)
        qb_market_set_machine_timer(market, machine, QB_TIMER_PLAN, plan.wake);
    return QBID_OK;
}

const qb_market_mechanism_t qb_cluster_market = {
    .name = "cluster",
    .schema = schema,
    .state_size = sizeof(cluster_market_t),
    .common_schema = qb_allowance_schema,
    .execution = &qb_exclusive,
    .gives_choice = true,
    .quote = quote,
    .place = place,
    .leave = leave,
    .vacated = plan_now,
    .init = init,
    .release = release,
    .prepare = prepare,
    .wake = wake,
};
