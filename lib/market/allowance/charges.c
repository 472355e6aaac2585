/*
 * The payment rule is DLGM's, with the cluster as one machine on which a job
 * takes its share times its duration. The money goes to the site and not to the
 * delayed jobs: otherwise allowances would pile up, and overbidding would earn.
 */
#include "market/allowance/books.h"

#include "core/collections/array.h"
#include "core/error.h"
#include "core/numeric.h"
#include "core/record.h"

#include <inttypes.h>
#include <math.h>

#define BID_SIZE_1_1 QB_SIZE_THROUGH(qbid_cluster_bid_t, max_payment)
#define CHARGE_SIZE_1_1 QB_SIZE_THROUGH(qbid_charge_t, work_ahead)

/* Keeps a lowered bid behind the job that it cannot afford to pass. */
#define JUST_BELOW (1 - 1e-9)

/* One job moves a user's understatement as if it erred by at most this. */
#define MAX_SURPRISE 8.0

/* Seconds of the whole cluster. Less would make a bid's rank overflow. */
#define LEAST_WORK 1e-12

static qbid_status_t read_bid(qbid_cluster_bid_t *bid,
                              const qbid_cluster_bid_t *theirs, double now,
                              qbid_error_t *err)
{
    QB_TRY(qb_record_read(bid, sizeof *bid, theirs, BID_SIZE_1_1, "bid", err));
    QB_TRY(qb_check_not_negative(bid->bid, "bid", err));
    QB_TRY(qb_check_positive(bid->duration, "bid: duration", err));
    if (bid->max_payment != INFINITY)
        QB_TRY(
            qb_check_not_negative(bid->max_payment, "bid: max_payment", err));
    if (!(bid->share > 0 && bid->share <= 1))
        return qb_fail(err, QBID_ERR_INVALID,
                       "bid: share is %g, outside (0, 1]", bid->share);
    if (bid->queue >= QBID_MAX_BID_QUEUES)
        return qb_fail(err, QBID_ERR_INVALID, "bid: queue %u is not below %d",
                       bid->queue, QBID_MAX_BID_QUEUES);
    return qb_check_time(now, "time", err);
}

static double work_of(const qbid_cluster_bid_t *bid)
{
    return qb_max(bid->share * bid->duration, LEAST_WORK);
}

static qbid_charge_t charge_for(const qbid_allowances_t *allowances,
                                const qbid_cluster_bid_t *bid, double now)
{
    const qb_queues_t *queues = &allowances->queues;
    qb_market_slot_t root =
        bid->queue < allowances->root_count ? allowances->roots[bid->queue] : 0;
    double work = work_of(bid);
    double base = allowances->base_bid;
    double available = qb_max(
        qb_allowances_balance_of(allowances, bid->user, now).available, 0);
    double money = qb_min(available, bid->max_payment);
    qb_market_position_t unpaid;
    qb_market_position_t position;

    qb_queue_probe(queues, &root, 1, base / work, &unpaid);

    double affordable =
        JUST_BELOW * work *
        qb_queue_highest_key(queues, root,
                             unpaid.bids_behind +
                                 money * QB_SECONDS_PER_HOUR / work);
    /* Or a user with no money could bid any sum while nobody waits. */
    affordable = qb_min(affordable, available);

    qbid_charge_t charge = {.bid = qb_max(qb_min(bid->bid, affordable), base)};
    qb_queue_probe(queues, &root, 1, charge.bid / work, &position);
    charge.lowered = charge.bid < bid->bid;
    charge.weight = charge.bid / base;
    charge.price =
        bid->share * qb_max(position.bids_behind - unpaid.bids_behind, 0);
    charge.payment =
        qb_min(charge.price * bid->duration / QB_SECONDS_PER_HOUR, money);
    charge.work_ahead = position.work_ahead;
    return charge;
}

qbid_status_t qbid_allowances_quote(const qbid_allowances_t *allowances,
                                    const qbid_cluster_bid_t *bid, double now,
                                    qbid_charge_t *charge, qbid_error_t *err)
{
    qbid_cluster_bid_t ours;

    if (!allowances)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(charge, CHARGE_SIZE_1_1, "charge", err));
    QB_TRY(read_bid(&ours, bid, now, err));

    qbid_charge_t quoted = charge_for(allowances, &ours, now);
    qb_record_write(charge, &quoted, sizeof quoted);
    return QBID_OK;
}

bool qb_allowances_reserve(qbid_allowances_t *allowances, uint32_t queue)
{
    size_t slots = (size_t)allowances->last_slot + 2;

    if (slots > UINT32_MAX ||
        !qb_reserve(allowances->jobs, allowances->job_capacity, slots) ||
        !qb_queues_reserve(&allowances->queues, slots) ||
        !qb_table_reserve(&allowances->slots, 1) ||
        !qb_reserve(allowances->roots, allowances->root_capacity,
                    (size_t)queue + 1))
        return false;
    while (allowances->root_count <= queue)
        allowances->roots[allowances->root_count++] = 0;
    return true;
}

qbid_status_t qbid_allowances_submit(qbid_allowances_t *allowances,
                                     uint64_t key,
                                     const qbid_cluster_bid_t *bid, double now,
                                     qbid_charge_t *charge, qbid_error_t *err)
{
    qbid_cluster_bid_t ours;
    qb_allowance_user_t *user;

    if (!allowances)
        return qb_fail_null(err);
    if (charge)
        QB_TRY(qb_record_check(charge, CHARGE_SIZE_1_1, "charge", err));
    QB_TRY(read_bid(&ours, bid, now, err));
    if (qb_table_find(&allowances->slots, key))
        return qb_fail(err, QBID_ERR_INVALID, "key %" PRIu64 " is in use", key);
    if (!qb_allowances_reserve(allowances, ours.queue) ||
        !(user = qb_allowances_find_or_add(allowances, ours.user, now)))
        return qb_fail_memory(err);

    qb_market_slot_t slot = allowances->free_slot;
    if (slot)
        allowances->free_slot = allowances->jobs[slot].next_free;
    else
        slot = ++allowances->last_slot;

    qb_allowance_job_t *job = &allowances->jobs[slot];
    *job = (qb_allowance_job_t){.key = key,
                                .charge = charge_for(allowances, &ours, now),
                                .duration = ours.duration,
                                .max_payment = ours.max_payment,
                                .user = (uint32_t)(user - allowances->users),
                                .queue = ours.queue,
                                .waits = true};
    *(qb_market_slot_t *)qb_table_add(&allowances->slots, key) = slot;
    qb_queue_insert(&allowances->queues, &allowances->roots[ours.queue], slot,
                    job->charge.bid / work_of(&ours), work_of(&ours),
                    job->charge.bid);
    user->held += job->charge.payment;
    user->jobs++;
    if (charge)
        qb_record_write(charge, &job->charge, sizeof job->charge);
    return QBID_OK;
}

static qbid_status_t look_up(const qbid_allowances_t *allowances, uint64_t key,
                             qb_market_slot_t *slot, qbid_error_t *err)
{
    if (!allowances)
        return qb_fail(err, QBID_ERR_INVALID, "the allowances are NULL");

    const qb_market_slot_t *found = qb_table_find(&allowances->slots, key);
    if (!found)
        return qb_fail(err, QBID_ERR_NOT_FOUND, "no job has the key %" PRIu64,
                       key);
    *slot = *found;
    return QBID_OK;
}

qbid_status_t qbid_allowances_charge(const qbid_allowances_t *allowances,
                                     uint64_t key, qbid_charge_t *charge,
                                     qbid_error_t *err)
{
    qb_market_slot_t slot;

    QB_TRY(qb_record_check(charge, CHARGE_SIZE_1_1, "charge", err));
    QB_TRY(look_up(allowances, key, &slot, err));
    qb_record_write(charge, &allowances->jobs[slot].charge, sizeof *charge);
    return QBID_OK;
}

qbid_status_t qbid_allowances_start(qbid_allowances_t *allowances, uint64_t key,
                                    qbid_error_t *err)
{
    qb_market_slot_t slot;

    QB_TRY(look_up(allowances, key, &slot, err));

    qb_allowance_job_t *job = &allowances->jobs[slot];
    if (job->waits)
        qb_queue_remove(&allowances->queues, &allowances->roots[job->queue],
                        slot);
    job->waits = false;
    return QBID_OK;
}

qbid_status_t qbid_allowances_finish(qbid_allowances_t *allowances,
                                     uint64_t key, double run_time, double now,
                                     double *paid, qbid_error_t *err)
{
    qb_market_slot_t slot;

    QB_TRY(qb_check_not_negative(run_time, "run time", err));
    QB_TRY(qb_check_time(now, "time", err));
    QB_TRY(look_up(allowances, key, &slot, err));
    QB_TRY(qbid_allowances_start(allowances, key, err));

    qb_allowance_job_t *job = &allowances->jobs[slot];
    qb_allowance_user_t *user = &allowances->users[job->user];
    double money = qb_min(job->charge.price * (run_time / QB_SECONDS_PER_HOUR),
                          job->max_payment);
    qb_allowance_add_income(user, now);
    user->balance -= money;
    user->spent += money;
    if (run_time > 0) {
        double ratio =
            qb_clamp(run_time / job->duration, 1 / MAX_SURPRISE, MAX_SURPRISE);
        user->understatement = qb_clamp(
            user->understatement * sqrt(sqrt(ratio)), 1, QB_MAX_UNDERSTATEMENT);
    }
    user->held = --user->jobs ? qb_max(user->held - job->charge.payment, 0) : 0;
    qb_table_remove(&allowances->slots, qb_table_find(&allowances->slots, key));
    job->next_free = allowances->free_slot;
    allowances->free_slot = slot;
    if (paid)
        *paid = money;
    return QBID_OK;
}
