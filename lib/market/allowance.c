/*
 * The payment rule is DLGM's, with the cluster as one machine on which a job
 * takes its share times its duration. The money goes to the site and not to the
 * delayed jobs: otherwise allowances would pile up, and overbidding would earn.
 */
#include "market/allowance.h"

#include "core/array.h"
#include "core/hash.h"
#include "core/numeric.h"
#include "core/record.h"
#include "core/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BALANCE_SIZE_1_1 QB_SIZE_THROUGH(qbid_balance_t, savings)
#define BID_SIZE_1_1 QB_SIZE_THROUGH(qbid_cluster_bid_t, max_payment)
#define CHARGE_SIZE_1_1 QB_SIZE_THROUGH(qbid_charge_t, work_ahead)

#define DEFAULT_DAYS_SAVED 7

/* Keeps a lowered bid behind the job that it cannot afford to pass. */
#define JUST_BELOW (1 - 1e-9)

/* Seconds of the whole cluster. Less would make a bid's rank overflow. */
#define LEAST_WORK 1e-12

const qb_option_t qb_allowance_schema[] = {
    {.name = "allowance",
     .type = QB_OPTION_NUMBER,
     .offset = offsetof(qb_allowance_settings_t, allowance),
     .high = 1e15,
     .help = "Money that each user receives a day. At 0 nobody has a limit."},
    {.name = "savings",
     .type = QB_OPTION_NUMBER,
     .offset = offsetof(qb_allowance_settings_t, savings),
     .high = 1e18,
     .help = "The most that a user can save. At 0 it is seven days' "
             "allowance."},
    {.name = "base-bid",
     .type = QB_OPTION_NUMBER,
     .offset = offsetof(qb_allowance_settings_t, base_bid),
     .fallback = 0.02,
     .low = 1e-9,
     .high = 1e9,
     .help = "What every job counts as bidding without paying for it, in money "
             "for an hour sooner."},
    {0},
};

qbid_status_t qbid_allowances_option(size_t index, qbid_option_info_t *info,
                                     qbid_error_t *err)
{
    const qb_option_t *only = qb_allowance_schema;
    return qb_options_describe(&only, 1, index, info, err);
}

qbid_allowances_t *qb_allowances_make(const qb_allowance_settings_t *settings)
{
    qbid_allowances_t *allowances = calloc(1, sizeof *allowances);

    if (!allowances)
        return NULL;
    allowances->income =
        settings->allowance > 0 ? settings->allowance : INFINITY;
    allowances->savings = settings->savings > 0
                              ? settings->savings
                              : DEFAULT_DAYS_SAVED * settings->allowance;
    allowances->base_bid = settings->base_bid;
    qb_table_init(&allowances->user_index, sizeof(uint32_t));
    qb_table_init(&allowances->slots, sizeof(qb_market_slot_t));
    return allowances;
}

qbid_status_t qbid_allowances_new(const qbid_options_t *options,
                                  qbid_allowances_t **out, qbid_error_t *err)
{
    qb_allowance_settings_t values;
    qb_settings_t settings = {qb_allowance_schema, &values};

    if (!out)
        return qb_fail_null(err);
    QB_TRY(qb_options_apply(options, &settings, 1, err));

    qbid_allowances_t *allowances = qb_allowances_make(&values);
    if (!allowances)
        return qb_fail_memory(err);
    *out = allowances;
    return QBID_OK;
}

void qbid_allowances_free(qbid_allowances_t *allowances)
{
    if (!allowances)
        return;
    for (size_t i = 0; i < allowances->user_count; i++)
        free(allowances->users[i].name);
    qb_table_release(&allowances->user_index);
    qb_table_release(&allowances->slots);
    qb_queues_release(&allowances->queues);
    free(allowances->users);
    free(allowances->jobs);
    free(allowances->roots);
    free(allowances);
}

static qb_allowance_user_t *find_user(const qbid_allowances_t *allowances,
                                      const char *name)
{
    const uint32_t *index =
        qb_table_find(&allowances->user_index, qb_hash_text(name ? name : ""));
    return index ? &allowances->users[*index] : NULL;
}

static qb_allowance_user_t new_user(double income, double savings, double now)
{
    return (qb_allowance_user_t){.income = income,
                                 .savings = savings,
                                 .balance = qb_min(income, savings),
                                 .updated = now};
}

qb_allowance_user_t *qb_allowances_find_or_add(qbid_allowances_t *allowances,
                                               const char *name, double now)
{
    qb_allowance_user_t *user = find_user(allowances, name);

    if (user)
        return user;
    name = name ? name : "";
    if (!qb_reserve(allowances->users, allowances->user_capacity,
                    allowances->user_count + 1) ||
        !qb_table_reserve(&allowances->user_index, 1))
        return NULL;
    user = &allowances->users[allowances->user_count];
    *user = new_user(allowances->income, allowances->savings, now);
    user->name = qb_copy_text(name, strlen(name));
    if (!user->name)
        return NULL;
    *(uint32_t *)qb_table_add(&allowances->user_index, qb_hash_text(name)) =
        (uint32_t)allowances->user_count++;
    return user;
}

static void add_income(qb_allowance_user_t *user, double now)
{
    double days = qb_max(now - user->updated, 0) / QB_SECONDS_PER_DAY;

    if (isfinite(user->income) && user->balance < user->savings)
        user->balance =
            qb_min(user->balance + days * user->income, user->savings);
    user->updated = qb_max(user->updated, now);
}

static void change_income(qb_allowance_user_t *user, double income,
                          double savings, double now, bool is_new)
{
    add_income(user, now);
    user->balance =
        qb_min(is_new || isinf(user->income) ? income : user->balance, savings);
    user->income = income;
    user->savings = savings;
}

qbid_status_t qbid_allowances_set(qbid_allowances_t *allowances,
                                  const char *user, double income,
                                  double savings, double now, qbid_error_t *err)
{
    if (!allowances)
        return qb_fail_null(err);
    if (income != INFINITY)
        QB_TRY(qb_check_not_negative(income, "income", err));
    QB_TRY(qb_check_not_negative(savings, "savings", err));
    QB_TRY(qb_check_time(now, "time", err));
    if (!user) {
        allowances->income = income;
        allowances->savings = savings;
        for (size_t i = 0; i < allowances->user_count; i++)
            if (!allowances->users[i].has_own_income)
                change_income(&allowances->users[i], income, savings, now,
                              false);
        return QBID_OK;
    }

    bool is_new = !find_user(allowances, user);
    qb_allowance_user_t *own = qb_allowances_find_or_add(allowances, user, now);
    if (!own)
        return qb_fail_memory(err);
    change_income(own, income, savings, now, is_new);
    own->has_own_income = true;
    return QBID_OK;
}

qbid_status_t qbid_allowances_set_balance(qbid_allowances_t *allowances,
                                          const char *user, double available,
                                          double spent, double now,
                                          qbid_error_t *err)
{
    if (!allowances)
        return qb_fail_null(err);
    QB_TRY(qb_check_finite(available, "available money", err));
    QB_TRY(qb_check_not_negative(spent, "money spent", err));
    QB_TRY(qb_check_time(now, "time", err));

    qb_allowance_user_t *own = qb_allowances_find_or_add(allowances, user, now);
    if (!own)
        return qb_fail_memory(err);
    own->balance = available + own->held;
    own->spent = spent;
    own->updated = now;
    return QBID_OK;
}

static qbid_balance_t balance_of(const qbid_allowances_t *allowances,
                                 const char *name, double now)
{
    const qb_allowance_user_t *known = find_user(allowances, name);
    qb_allowance_user_t user =
        known ? *known : new_user(allowances->income, allowances->savings, now);

    add_income(&user, now);
    return (qbid_balance_t){
        .jobs = user.jobs,
        .available = isinf(user.income) ? INFINITY : user.balance - user.held,
        .held = user.held,
        .spent = user.spent,
        .income = user.income,
        .savings = user.savings};
}

qbid_status_t qbid_allowances_balance(const qbid_allowances_t *allowances,
                                      const char *user, double now,
                                      qbid_balance_t *balance,
                                      qbid_error_t *err)
{
    if (!allowances)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(balance, BALANCE_SIZE_1_1, "balance", err));
    QB_TRY(qb_check_time(now, "time", err));

    qbid_balance_t ours = balance_of(allowances, user, now);
    qb_record_write(balance, &ours, sizeof ours);
    return QBID_OK;
}

const char *qbid_allowances_user(const qbid_allowances_t *allowances,
                                 size_t index)
{
    return allowances && index < allowances->user_count
               ? allowances->users[index].name
               : NULL;
}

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
    double available =
        qb_max(balance_of(allowances, bid->user, now).available, 0);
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
    add_income(user, now);
    user->balance -= money;
    user->spent += money;
    user->held = --user->jobs ? qb_max(user->held - job->charge.payment, 0) : 0;
    qb_table_remove(&allowances->slots, qb_table_find(&allowances->slots, key));
    job->next_free = allowances->free_slot;
    allowances->free_slot = slot;
    if (paid)
        *paid = money;
    return QBID_OK;
}
