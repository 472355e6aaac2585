/*
 * The pay-as-bid mechanism of Sanghavi and Hajek. With w the bids over the
 * highest, job i gets the share w_i times the integral over [0, 1] of the
 * product of (1 - s w_k) for the others. A job's mark is its work done.
 *
 * Every arrival and end changes all the shares of a machine, but on a crowded
 * one it hardly changes their ratios. There the jobs run as in share.c, with
 * their shares as weights, which are renewed when the bids have changed enough.
 */
#include "market/mechanisms/quadrature.h"
#include "market/mechanisms/share.h"
#include "market/mechanisms/sharing.h"

#include <math.h>

/* A machine with more jobs is crowded. */
#define MOST_EXACT_JOBS 256

/*
 * The ratios err by about the highest bid's part of the total, times the part
 * of the total that has come or gone since the weights were set.
 */
#define MAX_ERROR 1e-3
#define MAX_DRIFT 0.25

/* The weight of a larger part of the total cannot be told from the tilt. */
#define SMALL_BID (1.0 / 64)

/*
 * The product is below exp(-s W), with W the others' sum. Cutting the integral
 * where that exponent is reached keeps QB_MAX_NODES good to ten digits.
 */
#define CUT_EXPONENT 30

typedef struct pay_as_bid {
    qb_sharing_t sharing;
    qb_quadrature_t rules[QB_MAX_NODES];
} pay_as_bid_t;

/* The integrand that a machine's jobs have in common, at each node. */
typedef struct integral {
    size_t count;
    double highest_bid, total_bids;
    double nodes[QB_MAX_NODES], terms[QB_MAX_NODES];
} integral_t;

static bool init(qbid_market_t *market)
{
    pay_as_bid_t *state = market->state;

    for (size_t i = 0; i < QB_MAX_NODES; i++)
        qb_quadrature_init(&state->rules[i], i + 1);
    return true;
}

static void include_bid(integral_t *integral, double bid)
{
    double weight = bid / integral->highest_bid;

    for (size_t i = 0; i < integral->count; i++)
        integral->terms[i] *= 1 - integral->nodes[i] * weight;
}

/* For the jobs of a machine, and a newcomer's bid unless that is 0. */
static void set_up(integral_t *integral, const qbid_market_t *market,
                   const qb_market_machine_t *machine, double newcomer)
{
    const pay_as_bid_t *state = market->state;
    const qb_market_job_t *jobs = market->jobs;
    size_t bidders = machine->jobs + (newcomer > 0);
    size_t nodes = (bidders + 1) / 2;
    const qb_quadrature_t *rule =
        &state->rules[(nodes < QB_MAX_NODES ? nodes : QB_MAX_NODES) - 1];

    integral->highest_bid = integral->total_bids = newcomer;
    for (qb_market_slot_t slot = machine->running; slot;
         slot = jobs[slot].on_machine.next) {
        integral->highest_bid =
            qb_max(integral->highest_bid, jobs[slot].terms.bid);
        integral->total_bids += jobs[slot].terms.bid;
    }

    double others = integral->total_bids / integral->highest_bid - 1;
    double reach = others > CUT_EXPONENT ? CUT_EXPONENT / others : 1;
    integral->count = rule->count;
    for (size_t i = 0; i < rule->count; i++) {
        integral->nodes[i] = reach * rule->nodes[i];
        integral->terms[i] = reach * rule->weights[i];
    }
    include_bid(integral, newcomer);
    for (qb_market_slot_t slot = machine->running; slot;
         slot = jobs[slot].on_machine.next)
        include_bid(integral, jobs[slot].terms.bid);
}

static double share_of(const integral_t *integral, double bid)
{
    double weight = bid / integral->highest_bid;
    double sum = 0;

    for (size_t i = 0; i < integral->count; i++)
        sum += integral->terms[i] / (1 - integral->nodes[i] * weight);
    return qb_min(weight * sum, 1);
}

static bool is_crowded(const qbid_market_t *market, qb_market_slot_t slot)
{
    return market->machines[market->jobs[slot].machine].crowded;
}

static double work(const qbid_market_t *market, qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];
    double elapsed = market->now - market->machines[job->machine].settled;

    return is_crowded(market, slot) ? qb_share_execution.work(market, slot)
                                    : job->mark + job->speed * elapsed;
}

static double speed(const qbid_market_t *market, qb_market_slot_t slot)
{
    return is_crowded(market, slot) ? qb_share_execution.speed(market, slot)
                                    : market->jobs[slot].speed;
}

static double end_of(const qbid_market_t *market, qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];

    return market->machines[job->machine].settled +
           (job->run_time - job->mark) / job->speed;
}

static void expect_next(qbid_market_t *market, uint32_t index)
{
    qb_market_slot_t next = 0;
    double soonest = INFINITY;

    /* The list has the latest job first, and ties go to the earlier. */
    for (qb_market_slot_t slot = market->machines[index].running; slot;
         slot = market->jobs[slot].on_machine.next) {
        double end = end_of(market, slot);
        if (end <= soonest) {
            soonest = end;
            next = slot;
        }
    }
    qb_sharing_expect(market, index, next, soonest);
}

/* Turns the speeds into weights, which for small bids are about the bids. */
static void crowd(qbid_market_t *market, uint32_t index,
                  const integral_t *integral)
{
    qb_market_machine_t *machine = &market->machines[index];
    double area = 0;
    double moment = 0;

    for (size_t i = 0; i < integral->count; i++) {
        area += integral->terms[i];
        moment += integral->terms[i] * integral->nodes[i];
    }
    machine->tilt = moment / area / integral->highest_bid;
    machine->drift_left =
        integral->total_bids *
        qb_min(MAX_ERROR * integral->total_bids / integral->highest_bid,
               MAX_DRIFT);
    for (qb_market_slot_t slot = machine->running; slot;
         slot = market->jobs[slot].on_machine.next) {
        qb_market_job_t *job = &market->jobs[slot];
        job->weight = job->speed * integral->highest_bid / area;
        job->mark = -job->mark / job->weight;
    }
    qb_share_restart(market, machine);
    qb_share_expect_next(market, index);
}

/* Credits the work done at the old speeds, and sets the new ones. */
static void divide(qbid_market_t *market, uint32_t index)
{
    qb_market_machine_t *machine = &market->machines[index];
    integral_t integral = {0};

    if (machine->crowded && machine->jobs > MOST_EXACT_JOBS &&
        machine->drift_left > 0) {
        qb_share_expect_next(market, index);
        return;
    }
    if (machine->running)
        set_up(&integral, market, machine, 0);
    for (qb_market_slot_t slot = machine->running; slot;
         slot = market->jobs[slot].on_machine.next) {
        qb_market_job_t *job = &market->jobs[slot];
        job->mark = work(market, slot);
        job->speed = share_of(&integral, job->terms.bid);
    }
    machine->settled = market->now;
    machine->total_bids = integral.total_bids;
    machine->progress = 0;
    machine->queue = 0;
    machine->crowded = machine->jobs > MOST_EXACT_JOBS;
    if (machine->crowded)
        crowd(market, index, &integral);
    else
        expect_next(market, index);
}

static void add_drift(qb_market_machine_t *machine, double bid)
{
    if (bid > SMALL_BID * machine->total_bids)
        machine->drift_left = 0;
    machine->drift_left = qb_max(machine->drift_left - bid, 0);
}

static void place(qbid_market_t *market, qb_market_slot_t slot, uint32_t index)
{
    add_drift(&market->machines[index], market->jobs[slot].terms.bid);
    if (market->machines[index].crowded)
        qb_share_place(market, slot, index);
    else
        qb_sharing_join(market, slot, index);
    divide(market, index);
}

static void leave(qbid_market_t *market, qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];

    add_drift(&market->machines[job->machine], job->terms.bid);
    if (is_crowded(market, slot))
        qb_share_leave(market, slot);
}

static void retime(qbid_market_t *market, qb_market_slot_t slot)
{
    if (is_crowded(market, slot))
        qb_share_execution.retime(market, slot);
    else
        expect_next(market, market->jobs[slot].machine);
}

static void reweigh(qbid_market_t *market, qb_market_slot_t slot, double bid)
{
    qb_market_job_t *job = &market->jobs[slot];

    add_drift(&market->machines[job->machine], fabs(job->terms.bid - bid));
    if (is_crowded(market, slot))
        qb_share_execution.reweigh(market, slot, bid);
    job->terms.bid = bid;
    divide(market, job->machine);
}

static qb_market_slot_t *queue_of(qbid_market_t *market, qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];

    if (job->stage != QBID_STAGE_RUNNING || !is_crowded(market, slot))
        return NULL;
    return &market->machines[job->machine].queue;
}

static double newcomer_share(const qbid_market_t *market,
                             const qb_market_machine_t *machine, double bid)
{
    integral_t integral;

    set_up(&integral, market, machine, bid);
    return share_of(&integral, bid);
}

static void quote(const qbid_market_t *market,
                  const qb_market_request_t *request,
                  qb_market_offers_t *offers)
{
    qb_sharing_quote(market, request, newcomer_share, offers);
}

static const qb_market_execution_t execution = {
    .work = work, .speed = speed, .retime = retime, .reweigh = reweigh};

const qb_market_mechanism_t qb_pay_as_bid = {
    .name = "pay-as-bid",
    .schema = qb_sharing_schema,
    .state_size = sizeof(pay_as_bid_t),
    .execution = &execution,

    .quote = quote,
    .place = place,
    .leave = leave,
    .keys = qb_sharing_keys,
    .queue_of = queue_of,
    .vacated = divide,
    .init = init,
    .provider_added = qb_sharing_provider_added,
    .reserve = qb_sharing_reserve,
    .describe = qb_sharing_describe,
};
