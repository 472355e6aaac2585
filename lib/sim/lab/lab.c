/* Groups of traders, and their scores over seeds. */
#include "sim/lab/lab.h"

#include "core/collections/array.h"
#include "core/text/text.h"
#include "sim/common/groups.h"

#include <math.h>
#include <stdlib.h>

#define TRADER_STREAM 2

typedef struct qb_lab_group {
    qbid_lab_group_t info;
    char strategy[64];
    qbid_lab_trader_fn make; /* NULL for a built-in strategy. */
    void *data;
    qbid_options_t *options;
    double profit, equilibrium_profit; /* Summed over the running seed. */
} group_t;

static qbid_status_t allocate_records(qbid_lab_t *lab, qbid_error_t *err)
{
    qb_lab_auction_t *auction = &lab->auction;
    const qbid_lab_info_t *info = &auction->design.info;
    size_t pairs = info->traders[info->traders[1] < info->traders[0]];
    auction->trade_capacity = pairs * info->periods;
    auction->columns =
        calloc(auction->trade_capacity, QB_LAB_COLUMNS * sizeof(double));
    lab->periods = calloc(info->periods, sizeof *lab->periods);
    lab->scores = calloc(info->periods + 1, sizeof *lab->scores);
    return auction->columns && lab->periods && lab->scores
               ? QBID_OK
               : qb_fail_memory(err);
}

qbid_status_t qbid_lab_new(const qbid_options_t *options,
                           const double *valuations, size_t buyers,
                           const double *costs, size_t sellers,
                           qbid_lab_t **out, qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    qbid_lab_t *lab = calloc(1, sizeof *lab);
    if (!lab)
        return qb_fail_memory(err);
    qbid_status_t status = qb_lab_design_init(
        &lab->auction.design, options, (const double *[]){valuations, costs},
        (size_t[]){buyers, sellers}, err);
    if (status == QBID_OK)
        status = allocate_records(lab, err);
    if (status == QBID_OK)
        *out = lab;
    else
        qbid_lab_free(lab);
    return status;
}

void qbid_lab_free(qbid_lab_t *lab)
{
    if (!lab)
        return;
    qb_lab_auction_clear(&lab->auction);
    for (size_t i = 0; i < lab->group_count; i++)
        qbid_options_free(lab->groups[i].options);
    free(lab->groups);
    free(lab->auction.columns);
    free(lab->periods);
    free(lab->scores);
    free(lab);
}

qbid_status_t qbid_lab_info(const qbid_lab_t *lab, qbid_lab_info_t *info,
                            qbid_error_t *err)
{
    if (!lab)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(info, QB_LAB_INFO_SIZE_1_1, "info", err));
    qb_record_write(info, &lab->auction.design.info, sizeof *info);
    return QBID_OK;
}

static qbid_status_t make_trader(const qbid_lab_t *lab, const group_t *group,
                                 uint64_t seed, qbid_strategy_t **out,
                                 qbid_error_t *err)
{
    QB_TRY(qb_lab_set_options(&lab->auction.design, group->info.side, seed,
                              group->options, err));
    if (group->make)
        return group->make(group->data, group->options, out, err);
    return qbid_strategy_new(group->strategy, group->options, out, err);
}

/* Keeps the groups that there were before a call that failed. */
static qbid_status_t undo_on_failure(qbid_lab_t *lab, size_t groups,
                                     qbid_status_t status)
{
    while (status != QBID_OK && lab->group_count > groups) {
        group_t *group = &lab->groups[--lab->group_count];
        lab->placed[group->info.side] -= group->info.count;
        qbid_options_free(group->options);
    }
    return status;
}

static qbid_status_t find_room(const qbid_lab_t *lab, int side, uint32_t *room,
                               qbid_error_t *err)
{
    if (side != QBID_LAB_BUYERS && side != QBID_LAB_SELLERS)
        return qb_fail(err, QBID_ERR_INVALID, "unknown side %d", side);
    *room =
        lab->auction.design.info.traders[side] - (uint32_t)lab->placed[side];
    return QBID_OK;
}

static qbid_status_t add_group(qbid_lab_t *lab, group_t group,
                               qbid_error_t *err)
{
    uint32_t room = 0;
    size_t count = (size_t)group.info.count;
    QB_TRY(find_room(lab, group.info.side, &room, err));
    if (!count || count > room)
        return qb_fail(err, QBID_ERR_INVALID,
                       "cannot add %zu %ss: %u limits have no trader yet",
                       count, qb_lab_side_name(group.info.side), room);
    if (!qb_reserve(lab->groups, lab->group_capacity, lab->group_count + 1))
        return qb_fail_memory(err);
    QB_TRY(qbid_options_new(&group.options, err));
    lab->groups[lab->group_count++] = group;
    lab->placed[group.info.side] += count;
    return QBID_OK;
}

/* Makes one of its traders, so that a wrong name or option shows at once. */
static qbid_status_t add_built_in(qbid_lab_t *lab, int side,
                                  const qb_sim_group_t *item, qbid_error_t *err)
{
    group_t fresh = {.info = {.side = side, .count = item->count}};
    qb_format(fresh.info.label, sizeof fresh.info.label, "%s", item->label);
    qb_format(fresh.strategy, sizeof fresh.strategy, "%s", item->name);
    QB_TRY(add_group(lab, fresh, err));
    const group_t *group = &lab->groups[lab->group_count - 1];
    qbid_strategy_t *trial = NULL;
    QB_TRY(qb_group_apply(item, group->options, err));
    QB_TRY(make_trader(lab, group, 1, &trial, err));
    qbid_strategy_info_t info = {.size = sizeof info};
    qbid_strategy_info(trial, &info, NULL);
    qbid_strategy_free(trial);
    if (info.sells ? info.factor < 1 : info.factor > 1)
        return qb_fail(err, QBID_ERR_INVALID,
                       "'%s' asks for %g times a %s's limit, but no trader may "
                       "quote at a loss",
                       item->label, info.factor, qb_lab_side_name(side));
    return QBID_OK;
}

qbid_status_t qbid_lab_add_traders(qbid_lab_t *lab, qbid_lab_side_t side,
                                   const char *list, qbid_error_t *err)
{
    if (!lab || !list)
        return qb_fail_null(err);
    uint32_t room = 0;
    QB_TRY(find_room(lab, side, &room, err));
    qb_sim_groups_t parsed = {0};
    size_t before = lab->group_count;
    qbid_status_t status =
        qb_groups_parse(&parsed, side == QBID_LAB_BUYERS ? "buyers" : "sellers",
                        list, room, err);
    for (size_t i = 0; status == QBID_OK && i < parsed.count; i++)
        status = add_built_in(lab, side, &parsed.items[i], err);
    free(parsed.members);
    return undo_on_failure(lab, before, status);
}

qbid_status_t qbid_lab_add_custom_traders(qbid_lab_t *lab, qbid_lab_side_t side,
                                          size_t count, qbid_lab_trader_fn make,
                                          void *data, qbid_error_t *err)
{
    if (!lab || !make)
        return qb_fail_null(err);
    group_t group = {.info = {.side = side, .count = count, .label = "custom"},
                     .make = make,
                     .data = data};
    return add_group(lab, group, err);
}

/* Assigns the limits by a shuffle that grows by one trader at a time. */
static qbid_status_t make_side(qbid_lab_t *lab, int side, qbid_random_t *random,
                               qbid_error_t *err)
{
    qb_lab_auction_t *auction = &lab->auction;
    size_t rank = 0;
    if (lab->placed[side] < auction->design.info.traders[side])
        return qb_fail(err, QBID_ERR_INVALID, "there are %zu %ss for %u limits",
                       lab->placed[side], qb_lab_side_name(side),
                       auction->design.info.traders[side]);
    for (uint32_t index = 0; index < lab->group_count; index++) {
        group_t *group = &lab->groups[index];
        group->profit = group->equilibrium_profit = 0;
        for (size_t i = 0; group->info.side == side && i < group->info.count;
             i++) {
            qbid_strategy_t *strategy = NULL;
            QB_TRY(make_trader(lab, group, qbid_random_bits(random), &strategy,
                               err));
            auction->strategies[auction->count] = strategy;
            qb_lab_trader_t *trader = &auction->traders[auction->count++];
            qb_lab_trader_t *other =
                trader - qbid_random_below(random, rank + 1);
            *trader = (qb_lab_trader_t){side, index, other->limit};
            other->limit = auction->design.limits[side][rank++];
        }
    }
    return QBID_OK;
}

static qbid_status_t run_period(qbid_lab_t *lab, qbid_error_t *err)
{
    qb_lab_auction_t *auction = &lab->auction;
    const qbid_lab_info_t *info = &auction->design.info;
    if (!auction->periods_run) {
        uint64_t seed = auction->design.seed + lab->seeds_run;
        qbid_random_t random;
        qbid_random_seed(&random, seed, TRADER_STREAM);
        QB_TRY(qb_lab_auction_begin(auction, seed, err));
        for (int side = 0; side < QB_LAB_SIDES; side++)
            QB_TRY(make_side(lab, side, &random, err));
    }
    QB_TRY(qb_lab_auction_run(auction, err));
    lab->periods[auction->periods_run - 1] = auction->period;
    if (auction->periods_run < info->first_scored)
        return QBID_OK;
    for (size_t i = 0; i < auction->count; i++) {
        const qb_lab_trader_t *trader = &auction->traders[i];
        group_t *group = &lab->groups[trader->group];
        group->profit += trader->profit;
        group->equilibrium_profit +=
            fmax(qb_lab_profit_at(trader, info->equilibrium), 0);
    }
    return auction->periods_run < info->periods ? QBID_OK : QBID_DONE;
}

static void add_figures(qbid_lab_score_t *score, double efficiency,
                        double alpha, double trades)
{
    qbid_sample_add(&score->efficiency, efficiency);
    qbid_sample_add(&score->alpha, alpha);
    qbid_sample_add(&score->trades, trades);
}

static void score_seed(qbid_lab_t *lab)
{
    const qbid_lab_info_t *info = &lab->auction.design.info;
    qbid_lab_score_t later = {0};
    for (uint32_t number = 1; number <= info->periods; number++) {
        qb_lab_period_t period = lab->periods[number - 1];
        double trades = (double)period.trades;
        add_figures(&lab->scores[number], period.efficiency, period.alpha,
                    trades);
        if (number >= info->first_scored)
            add_figures(&later, period.efficiency, period.alpha, trades);
        lab->scores[number].orders += period.orders;
        lab->scores->orders += period.orders;
    }
    add_figures(lab->scores, later.efficiency.mean,
                qbid_sample_mean(&later.alpha), later.trades.mean);
    for (size_t i = 0; i < lab->group_count; i++) {
        group_t *group = &lab->groups[i];
        double units = (double)(later.trades.count * group->info.count);
        qbid_sample_add(&group->info.profit, group->profit / units);
        qbid_sample_add(&group->info.excess,
                        (group->profit - group->equilibrium_profit) / units);
    }
    lab->seeds_run++;
}

qbid_status_t qbid_lab_step(qbid_lab_t *lab, qbid_error_t *err)
{
    if (!lab)
        return qb_fail_null(err);
    qbid_status_t status = run_period(lab, err);
    if (lab->auction.periods_run && status == QBID_DONE)
        score_seed(lab);
    if (status != QBID_OK)
        qb_lab_auction_clear(&lab->auction);
    return status;
}

const double *qbid_lab_trades(const qbid_lab_t *lab, qbid_lab_column_t column,
                              size_t *count)
{
    if (!lab || !count || (unsigned)column >= QB_LAB_COLUMNS)
        return NULL;
    *count = lab->auction.trade_count;
    return lab->auction.columns + column * lab->auction.trade_capacity;
}

qbid_status_t qbid_lab_score(const qbid_lab_t *lab, size_t period,
                             qbid_lab_score_t *score, qbid_error_t *err)
{
    if (!lab)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(score, QB_LAB_SCORE_SIZE_1_1, "score", err));
    if (period > lab->auction.design.info.periods)
        return QBID_DONE;
    qb_record_write(score, &lab->scores[period], sizeof *score);
    return QBID_OK;
}

qbid_status_t qbid_lab_group(const qbid_lab_t *lab, size_t index,
                             qbid_lab_group_t *group, qbid_error_t *err)
{
    if (!lab)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(group, QB_LAB_GROUP_SIZE_1_1, "group", err));
    if (index >= lab->group_count)
        return QBID_DONE;
    qb_record_write(group, &lab->groups[index].info, sizeof *group);
    return QBID_OK;
}
