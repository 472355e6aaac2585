#include "slurm/service/bids.h"

#include "qbid/common/time_zone.h"
#include "qbid/common/units.h"
#include "slurm/hook/tag.h"

#include <math.h>

/* A policy's score changes a job's weight by at most this factor. */
#define LARGEST_WEIGHT 1e9

static qbid_facts_t local_facts(double now)
{
    return (qbid_facts_t){.size = sizeof(qbid_facts_t),
                          .present = QBID_FACT_NOW | QBID_FACT_UTC_OFFSET,
                          .now = now,
                          .utc_offset =
                              time_zone_offset(now, time_zone_local())};
}

static double expected_seconds(const snapshot_t *snapshot,
                               const slurm_job_t *job)
{
    const qbid_forecast_t *forecast =
        qbid_tracker_forecast(snapshot->state->tracker, job->id);
    return fmax(forecast ? qbid_forecast_wall_time(forecast) : job->run_time,
                1);
}

/* Rules see the user's name, and all that the job takes. */
static bool is_admitted(snapshot_t *snapshot, const slurm_job_t *job,
                        double valuation)
{
    qbid_error_t err;
    qbid_job_t *described = snapshot->job;
    if (!job_describe(job, described, &err))
        return false;
    qbid_job_set_text(described, QBID_JOB_USER, job->user, NULL);
    qbid_job_set_number(described, QBID_JOB_CPUS,
                        job_size(&snapshot->partitions, job).cpus, NULL);
    qbid_job_set_number(described, QBID_JOB_NODES, job->nodes, NULL);
    qbid_job_set_number(described, QBID_JOB_EXCLUSIVE, job->is_exclusive, NULL);
    qbid_job_set_number(described, QBID_JOB_DURATION,
                        expected_seconds(snapshot, job), NULL);
    qbid_job_set_number(described, QBID_JOB_VALUATION, valuation, NULL);
    qbid_facts_t facts = local_facts(job->submit);
    return !snapshot->config->policy ||
           qbid_policy_admit(snapshot->config->policy, described, &facts,
                             NULL) == QBID_OK;
}

static bool prepare_strategy(user_t *user, const config_t *config)
{
    qbid_strategy_info_t info = {.size = sizeof info};
    if (qbid_strategy_info(user->strategy, &info, NULL) != QBID_OK ||
        g_ascii_strcasecmp(info.name, config->strategy) != 0) {
        g_clear_pointer(&user->strategy, qbid_strategy_free);
        qbid_strategy_new(config->strategy, NULL, &user->strategy, NULL);
        user->policy_serial = 0;
    }
    if (user->policy_serial == config->serial)
        return true;
    qbid_strategy_set_time_zone(user->strategy, time_zone_offset,
                                time_zone_local());
    if (qbid_strategy_set_policy(user->strategy, config->policy, NULL) !=
        QBID_OK)
        return false;
    user->policy_serial = config->serial;
    return true;
}

/* The strategy applies the policy's price. Returns 0 for no bid. */
static double ask_strategy(snapshot_t *snapshot, const slurm_job_t *job,
                           open_bid_t *open)
{
    const config_t *config = snapshot->config;
    user_t *user = state_user(snapshot->state, job->uid);
    qbid_balance_t money = {.size = sizeof money};
    if (!is_admitted(snapshot, job, open->valuation) ||
        !prepare_strategy(user, config) ||
        qbid_allowances_balance(snapshot->state->allowances,
                                uid_text(job->uid).text, snapshot->now, &money,
                                NULL) != QBID_OK)
        return 0;
    double price = open->valuation;
    qbid_facts_t facts = local_facts(job->submit);
    if (config->policy)
        qbid_policy_price(config->policy, snapshot->job, &facts, &price, NULL);
    double full_bid =
        config->full_bid * job_size(&snapshot->partitions, job).cpus;
    qbid_job_set_number(snapshot->job, QBID_JOB_MAX_BID, fmin(price, full_bid),
                        NULL);
    qbid_context_t context = {
        .size = sizeof context,
        .present = QBID_CONTEXT_NOW | QBID_CONTEXT_BALANCE |
                   QBID_CONTEXT_INCOME | QBID_CONTEXT_MAX_BALANCE,
        .now = snapshot->now,
        .balance = fmax(money.available, 0),
        .income = money.income * HOUR / DAY,
        .max_balance = money.savings};
    qbid_bid_t bid = QBID_BID(0);
    if (qbid_strategy_bid(user->strategy, snapshot->job, &context, &bid,
                          &open->ticket, NULL) != QBID_OK)
        return 0;
    user->bids++;
    return bid.price;
}

/* Those without a valuation are entered too, since passing them has a price. */
static void enter(snapshot_t *snapshot, const slurm_job_t *job,
                  double valuation)
{
    uid_text_t payer = uid_text(job->uid);
    job_size_t size = job_size(&snapshot->partitions, job);
    qbid_cluster_bid_t bid = {.size = sizeof bid,
                              .queue = size.queue,
                              .user = payer.text,
                              .share = size.share,
                              .duration = expected_seconds(snapshot, job),
                              .max_payment = INFINITY};
    if (valuation > 0) {
        open_bid_t open = {
            .id = job->id, .uid = job->uid, .valuation = valuation};
        bid.bid = ask_strategy(snapshot, job, &open);
        state_keep(snapshot->state->bids, &open, sizeof open);
    }
    qbid_allowances_submit(snapshot->state->allowances, job->id, &bid,
                           snapshot->now, NULL, NULL);
}

/* In the mode backfill, a bid has bought nothing unless its job was lifted. */
static void settle(snapshot_t *snapshot, uint64_t id, const qbid_outcome_t *end)
{
    state_t *state = snapshot->state;
    const open_bid_t *open = g_hash_table_lookup(state->bids, &id);
    bool pays = open && end &&
                (open->was_lifted || snapshot->config->mode == MODE_PRIORITIZE);
    double paid = 0;
    qbid_allowances_finish(state->allowances, id, pays ? end->run_time : 0,
                           snapshot->now, &paid, NULL);
    if (!open)
        return;
    qbid_strategy_t *strategy = state_user(state, open->uid)->strategy;
    if (end) {
        qbid_outcome_t outcome = *end;
        outcome.present |= QBID_OUTCOME_PAID;
        outcome.paid = paid;
        qbid_strategy_update(strategy, open->ticket, &outcome, NULL);
    }
    qbid_strategy_cancel(strategy, open->ticket, NULL);
    g_hash_table_remove(state->bids, &id);
}

void bids_withdraw(snapshot_t *snapshot, uint64_t id)
{
    settle(snapshot, id, NULL);
}

static bool is_entered(const snapshot_t *snapshot, const slurm_job_t *job,
                       qbid_charge_t *charge)
{
    *charge = (qbid_charge_t){.size = sizeof *charge};
    return qbid_allowances_charge(snapshot->state->allowances, job->id, charge,
                                  NULL) == QBID_OK;
}

static open_bid_t *open_bid_of(const snapshot_t *snapshot, uint64_t id)
{
    return g_hash_table_lookup(snapshot->state->bids, &id);
}

static void follow_waiting(snapshot_t *snapshot, const slurm_job_t *job)
{
    qbid_charge_t charge;
    double valuation = fmax(tag_valuation(job->comment), 0);
    const open_bid_t *open = open_bid_of(snapshot, job->id);
    if (valuation != (open ? open->valuation : 0))
        bids_withdraw(snapshot, job->id);
    if (!is_entered(snapshot, job, &charge) &&
        job_is_eligible(job, snapshot->now))
        enter(snapshot, job, valuation);
}

/*
 * A task that has left a bidding array pays for itself. The array then bids
 * anew, so that its weight follows the money that is left.
 */
static void charge_task(snapshot_t *snapshot, const slurm_job_t *task)
{
    const open_bid_t *array = open_bid_of(snapshot, task->array_id);
    if (!array || task->id == task->array_id)
        return;
    open_bid_t terms = *array;
    qbid_charge_t charge;
    if (!is_entered(snapshot, task, &charge))
        enter(snapshot, task, terms.valuation);
    const slurm_job_t *rest = jobs_find(&snapshot->jobs, task->array_id);
    if (rest && rest->phase == JOB_WAITING) {
        bids_withdraw(snapshot, rest->id);
        enter(snapshot, rest, terms.valuation);
    }
}

void bids_follow(snapshot_t *snapshot, const slurm_job_t *job, uint32_t changes,
                 bool was_lifted)
{
    bool takes_bids = snapshot->config->allowance > 0 && snapshot->can_lift;
    if (changes & QBID_TRACKED_REPLACED && job->phase == JOB_WAITING)
        bids_withdraw(snapshot, job->id);
    if (takes_bids && job->phase == JOB_WAITING)
        follow_waiting(snapshot, job);
    else if (takes_bids && changes & QBID_TRACKED_ARRIVED)
        charge_task(snapshot, job);
    open_bid_t *open = was_lifted ? open_bid_of(snapshot, job->id) : NULL;
    if (open && job->phase != JOB_WAITING)
        open->was_lifted = true;
    if (changes & QBID_TRACKED_STARTED)
        qbid_allowances_start(snapshot->state->allowances, job->id, NULL);
    if (changes & QBID_TRACKED_ENDED) {
        qbid_outcome_t outcome = job_outcome(job);
        settle(snapshot, job->id, &outcome);
    }
}

double bids_amount(const snapshot_t *snapshot, const slurm_job_t *job)
{
    qbid_charge_t charge;
    return is_entered(snapshot, job, &charge) && charge.weight > 1 ? charge.bid
                                                                   : 0;
}

/* A priority's odds go with the root of the weight that the score gives. */
static double score_weight(snapshot_t *snapshot, const slurm_job_t *job)
{
    const config_t *config = snapshot->config;
    const qbid_forecast_t *forecast =
        qbid_tracker_forecast(snapshot->state->tracker, job->id);
    double with = 0, without = 0;
    /* A valuation counts only through its bid. */
    if (!is_admitted(snapshot, job, 1) ||
        qbid_planner_priority(config->scored, snapshot->job, forecast,
                              job->submit, &with, NULL) != QBID_OK ||
        qbid_planner_priority(config->unscored, snapshot->job, forecast,
                              job->submit, &without, NULL) != QBID_OK)
        return 0;
    double odds = with * (1 - without) / (without * (1 - with));
    return fmin(fmax(odds * odds, 1 / LARGEST_WEIGHT), LARGEST_WEIGHT);
}

double job_weight(snapshot_t *snapshot, const slurm_job_t *job)
{
    qbid_charge_t charge;
    double weight = snapshot->config->policy ? score_weight(snapshot, job) : 1;
    return is_entered(snapshot, job, &charge) ? weight * charge.weight : weight;
}
