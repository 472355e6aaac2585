#include "lab/lineup.h"

#include "common/arguments.h"
#include "market/population.h"

#define TRADER_STREAM 2

static qbid_strategy_t *make_trader(const cohort_t *cohort,
                                    const design_t *design, uint64_t seed)
{
    qbid_strategy_t *strategy = NULL;
    qbid_error_t err;
    design_set_options(design, cohort->side, seed, cohort->options);
    check_usage(
        qbid_strategy_new(cohort->strategy, cohort->options, &strategy, &err),
        &err);
    return strategy;
}

static void add_side(lineup_t *lineup, const design_t *design, int side,
                     const char *list)
{
    const char *name = side == BUYERS ? "buyers" : "sellers";
    unsigned places = design->limits[side]->len;
    population_t population = population_parse(name, list, places);
    if (population.members->len != places)
        die_usage("'%s' makes %u %s, but the schedule has %u", list,
                  population.members->len, name, places);
    for (guint i = 0; i < population.groups->len; i++) {
        const group_t *group = population_group(&population, i);
        cohort_t cohort = {g_strdup(group->label), g_strdup(group->parts[0]),
                           side, group->size,
                           options_from_settings(group->parts + 1)};
        g_array_append_val(lineup->cohorts, cohort);
        /* A wrong name or setting shows now, before any file is written. */
        qbid_strategy_free(make_trader(&cohort, design, 0));
    }
    population_free(&population);
}

lineup_t *lineup_new(const design_t *design, const char *const lists[SIDES])
{
    lineup_t *lineup = g_new(lineup_t, 1);
    lineup->name =
        g_str_equal(lists[BUYERS], lists[SELLERS])
            ? g_strdup(lists[BUYERS])
            : g_strdup_printf("%s / %s", lists[BUYERS], lists[SELLERS]);
    lineup->cohorts = g_array_new(false, false, sizeof(cohort_t));
    for (int side = 0; side < SIDES; side++)
        add_side(lineup, design, side, lists[side]);
    return lineup;
}

void lineup_free(lineup_t *lineup)
{
    for (guint i = 0; i < lineup->cohorts->len; i++) {
        const cohort_t *cohort = lineup_cohort(lineup, i);
        g_free(cohort->label);
        g_free(cohort->strategy);
        qbid_options_free(cohort->options);
    }
    g_array_unref(lineup->cohorts);
    g_free(lineup->name);
    g_free(lineup);
}

void lineup_make_traders(const lineup_t *lineup, const design_t *design,
                         uint64_t seed, trader_t *traders, size_t *cohorts)
{
    qbid_random_t random;
    qbid_random_seed(&random, seed, TRADER_STREAM);
    size_t made = 0;
    size_t dealt[SIDES] = {0};
    for (guint index = 0; index < lineup->cohorts->len; index++) {
        const cohort_t *cohort = lineup_cohort(lineup, index);
        for (unsigned i = 0; i < cohort->count; i++, made++) {
            size_t rank = dealt[cohort->side]++;
            cohorts[made] = index;
            traders[made] =
                (trader_t){.strategy = make_trader(cohort, design,
                                                   qbid_random_bits(&random)),
                           .side = cohort->side};
            /* A shuffle that grows by one trader at a time. */
            trader_t *other =
                &traders[made - qbid_random_below(&random, rank + 1)];
            traders[made].limit = other->limit;
            other->limit =
                g_array_index(design->limits[cohort->side], double, rank);
        }
    }
}
