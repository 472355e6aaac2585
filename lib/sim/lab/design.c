#include "sim/lab/design.h"

#include "core/collections/array.h"
#include "core/options/schema.h"
#include "core/text/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define MAX_PRICE 1e9
#define TURNS_PER_TRADER 30

static const char *const schedule_names[] = {
    "reference", "flat-supply", "excess-demand", "excess-supply", NULL};
static const struct {
    uint32_t count;
    double first, step;
} schedules[][QB_LAB_SIDES] = {
    {{11, 75, 25}, {11, 75, 25}},
    {{11, 75, 25}, {11, 200, 0}},
    {{11, 200, 0}, {6, 50, 0}},
    {{6, 320, 0}, {11, 200, 0}},
};

#define AT(field) offsetof(qb_lab_design_t, field)

static const qb_option_t schema[] = {
    {"schedule", QB_OPTION_CHOICE, AT(schedule), 0, 0, 0,
     "the limits of a side that has none of its own", schedule_names},
    {"min-price", QB_OPTION_NUMBER, AT(min_price), 1, 1 / MAX_PRICE, MAX_PRICE,
     "the lowest price"},
    {"max-price", QB_OPTION_NUMBER, AT(max_price), 500, 0, MAX_PRICE,
     "the highest price"},
    {"tick", QB_OPTION_NUMBER, AT(tick), 1, 0, MAX_PRICE,
     "the step between prices, or 0"},
    {"periods", QB_OPTION_COUNT, AT(info.periods), 10, 1, 1e4,
     "trading periods in a seed"},
    {"turns", QB_OPTION_COUNT, AT(info.turns), 0, 0, 1e7,
     "turns in a period, or 0 for 30 for each trader"},
    {"seed", QB_OPTION_SEED, AT(seed), 1, 0, 0, "the first seed"},
    {0},
};

static qbid_status_t set_limits(qb_lab_design_t *design, int side,
                                const double *given, size_t count,
                                qbid_error_t *err)
{
    if (!given)
        count = schedules[design->schedule][side].count;
    if (count > QBID_LAB_MAX_TRADERS)
        return qb_fail(err, QBID_ERR_INVALID, "a side has at most %d traders",
                       QBID_LAB_MAX_TRADERS);
    for (size_t i = 0; i < count; i++) {
        double limit =
            given ? given[i]
                  : schedules[design->schedule][side].first +
                        schedules[design->schedule][side].step * (double)i;
        if (!(limit >= design->min_price && limit <= design->max_price))
            return qb_fail(err, QBID_ERR_INVALID,
                           "a %s's limit of %g is outside the prices [%g, %g]",
                           qb_lab_side_name(side), limit, design->min_price,
                           design->max_price);
        design->limits[side][i] = limit;
    }
    qb_sort_numbers(design->limits[side], count);
    design->info.traders[side] = (uint32_t)count;
    return QBID_OK;
}

static void find_equilibrium(qb_lab_design_t *design)
{
    uint32_t buyers = design->info.traders[QBID_LAB_BUYERS];
    uint32_t sellers = design->info.traders[QBID_LAB_SELLERS];
    /* Any price that clears the market lies in [low, high]. */
    double low = -INFINITY;
    double high = INFINITY;
    for (uint32_t rank = 0; rank < buyers || rank < sellers; rank++) {
        double value = rank < buyers
                           ? design->limits[QBID_LAB_BUYERS][buyers - 1 - rank]
                           : -INFINITY;
        double cost =
            rank < sellers ? design->limits[QBID_LAB_SELLERS][rank] : INFINITY;
        low = fmax(low, fmin(value, cost));
        high = fmin(high, fmax(value, cost));
        design->info.best_surplus += fmax(value - cost, 0);
    }
    design->info.equilibrium = (low + high) / 2;
}

qbid_status_t qb_lab_design_init(qb_lab_design_t *design,
                                 const qbid_options_t *options,
                                 const double *const limits[QB_LAB_SIDES],
                                 const size_t counts[QB_LAB_SIDES],
                                 qbid_error_t *err)
{
    qbid_lab_info_t *info = &design->info;
    QB_TRY(qb_options_apply(options, &(qb_settings_t){schema, design}, 1, err));
    for (int side = 0; side < QB_LAB_SIDES; side++)
        QB_TRY(set_limits(design, side, limits[side], counts[side], err));
    if (design->tick > design->max_price)
        return qb_fail(err, QBID_ERR_INVALID,
                       "option 'tick': %g is above max-price", design->tick);
    if (!info->turns)
        info->turns = TURNS_PER_TRADER * (info->traders[0] + info->traders[1]);
    info->first_scored = info->periods / 2 + 1;
    find_equilibrium(design);
    if (info->best_surplus == 0)
        return qb_fail(err, QBID_ERR_INVALID,
                       "no buyer's limit is above a seller's, so there is "
                       "nothing to gain from trade");
    return QBID_OK;
}

qbid_status_t qb_lab_set_options(const qb_lab_design_t *design, int side,
                                 uint64_t seed, qbid_options_t *options,
                                 qbid_error_t *err)
{
    char digits[QB_NUMBER_SIZE];
    qb_format(digits, sizeof digits, "%" PRIu64, seed);
    QB_TRY(qbid_options_set(options, "seed", digits, err));
    QB_TRY(qbid_options_set(options, "side", qb_lab_side_name(side), err));
    QB_TRY(
        qbid_options_set_number(options, "min-price", design->min_price, err));
    QB_TRY(
        qbid_options_set_number(options, "max-price", design->max_price, err));
    return qbid_options_set_number(options, "tick", design->tick, err);
}
