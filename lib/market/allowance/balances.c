/* The users' money: their income, their savings and what they owe. */
#include "market/allowance/books.h"

#include "core/collections/array.h"
#include "core/collections/hash.h"
#include "core/numeric.h"
#include "core/record.h"
#include "core/text/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BALANCE_SIZE_1_1 QB_SIZE_THROUGH(qbid_balance_t, savings)

#define DEFAULT_DAYS_SAVED 7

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

double qb_allowances_understatement(const qbid_allowances_t *allowances,
                                    const char *user)
{
    const qb_allowance_user_t *known = find_user(allowances, user);
    return known ? known->understatement : 1;
}

static qb_allowance_user_t new_user(double income, double savings, double now)
{
    return (qb_allowance_user_t){.income = income,
                                 .savings = savings,
                                 .balance = qb_min(income, savings),
                                 .updated = now,
                                 .understatement = 1};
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

void qb_allowance_add_income(qb_allowance_user_t *user, double now)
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
    qb_allowance_add_income(user, now);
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

qbid_balance_t qb_allowances_balance_of(const qbid_allowances_t *allowances,
                                        const char *name, double now)
{
    const qb_allowance_user_t *known = find_user(allowances, name);
    qb_allowance_user_t user =
        known ? *known : new_user(allowances->income, allowances->savings, now);

    qb_allowance_add_income(&user, now);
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

    qbid_balance_t ours = qb_allowances_balance_of(allowances, user, now);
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
