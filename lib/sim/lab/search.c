/* A genetic search for the ZIP parameters that settle a market soonest. */
#include "core/error.h"
#include "core/numeric.h"
#include "core/options/schema.h"
#include "sim/lab/genome.h"
#include "sim/lab/lab.h"

#include <math.h>
#include <stdlib.h>

#define SEARCH_STREAM 3
#define GENOME_STREAM 4
#define TOURNAMENT 3
#define MUTATIONS 3.0 /* Genes that a child changes, on average. */
#define MUTATION_SIZE 0.08
#define ALPHA_WITHOUT_TRADES 100

typedef struct individual {
    qb_lab_genome_t genome;
    double loss;
} individual_t;

struct qbid_lab_search {
    int is_zip60;
    uint32_t population, trials;
    qb_lab_auction_t auction;
    qbid_options_t *options; /* Of the trader that is being made. */
    qbid_random_t random;
    individual_t *all, *children; /* The first is the best so far. */
};

static const char *const genomes[] = {"zip8", "zip60", NULL};

static const qb_option_t schema[] = {
    {"genome", QB_OPTION_CHOICE, offsetof(qbid_lab_search_t, is_zip60), 0, 0, 0,
     "which of Cliff's genomes to evolve", genomes},
    {"population", QB_OPTION_COUNT, offsetof(qbid_lab_search_t, population), 24,
     2, 1e4, "genomes in a generation"},
    {"trials", QB_OPTION_COUNT, offsetof(qbid_lab_search_t, trials), 6, 1, 1e4,
     "seeds for a genome in a generation"},
    {0},
};

static void mutate(qb_lab_genome_t *genome, double chance,
                   qbid_random_t *random)
{
    for (size_t i = 0; i < genome->length; i++)
        if (qbid_random_uniform(random) < chance)
            genome->genes[i] = qb_clamp(
                genome->genes[i] + MUTATION_SIZE * qbid_random_normal(random),
                0, 1);
}

static qbid_status_t populate(qbid_lab_search_t *search,
                              const qbid_options_t *options, qbid_error_t *err)
{
    QB_TRY(qb_options_apply(options, &(qb_settings_t){schema, search}, 1, err));
    search->all = calloc(search->population, sizeof(individual_t));
    search->children = calloc(search->population, sizeof(individual_t));
    if (!search->all || !search->children)
        return qb_fail_memory(err);
    qb_lab_genome_t defaults =
        qb_lab_default_genome(search->is_zip60 ? QB_LAB_ZIP60 : QB_LAB_ZIP8);
    qbid_random_seed(&search->random, search->auction.design.seed,
                     SEARCH_STREAM);
    for (size_t i = 0; i < search->population; i++) {
        search->all[i].genome = defaults;
        mutate(&search->all[i].genome, i > 0, &search->random);
    }
    return qbid_options_new(&search->options, err);
}

qbid_status_t qbid_lab_search_new(const qbid_lab_t *lab,
                                  const qbid_options_t *options,
                                  qbid_lab_search_t **out, qbid_error_t *err)
{
    if (!lab || !out)
        return qb_fail_null(err);
    qbid_lab_search_t *search = calloc(1, sizeof *search);
    if (!search)
        return qb_fail_memory(err);
    search->auction.design = lab->auction.design;
    qbid_status_t status = populate(search, options, err);
    if (status == QBID_OK)
        *out = search;
    else
        qbid_lab_search_free(search);
    return status;
}

void qbid_lab_search_free(qbid_lab_search_t *search)
{
    if (!search)
        return;
    qb_lab_auction_clear(&search->auction);
    qbid_options_free(search->options);
    free(search->all);
    free(search->children);
    free(search);
}

static qbid_status_t make_traders(qbid_lab_search_t *search,
                                  const qb_lab_genome_t *genome, uint64_t seed,
                                  qbid_error_t *err)
{
    qb_lab_auction_t *auction = &search->auction;
    const qb_lab_design_t *design = &auction->design;
    qbid_options_t *options = search->options;
    qbid_random_t random;
    qbid_random_seed(&random, seed, GENOME_STREAM);
    QB_TRY(qb_lab_auction_begin(auction, seed, err));
    for (int side = 0; side < QB_LAB_SIDES; side++) {
        for (size_t i = 0; i < design->info.traders[side]; i++) {
            QB_TRY(qb_lab_set_options(design, side, qbid_random_bits(&random),
                                      options, err));
            QB_TRY(qb_lab_genome_draw(genome, side, &random, options, err));
            QB_TRY(qbid_strategy_new(
                "zip", options, &auction->strategies[auction->count], err));
            auction->traders[auction->count++] = (qb_lab_trader_t){
                .side = side, .limit = design->limits[side][i]};
        }
    }
    return QBID_OK;
}

/*
 * Adds a seed to a score. All periods count, since how soon the market settles
 * is the point. Alpha alone would favour one trade at the right price.
 */
static qbid_status_t try_genome(qbid_lab_search_t *search,
                                const qb_lab_genome_t *genome, uint64_t seed,
                                qbid_lab_score_t *score, qbid_error_t *err)
{
    const qb_lab_period_t *period = &search->auction.period;
    uint32_t periods = search->auction.design.info.periods;
    double efficiency = 0, alpha = 0;
    QB_TRY(make_traders(search, genome, seed, err));
    for (uint32_t i = 0; i < periods; i++) {
        QB_TRY(qb_lab_auction_run(&search->auction, err));
        efficiency += period->efficiency / periods;
        alpha +=
            (period->trades ? period->alpha : ALPHA_WITHOUT_TRADES) / periods;
        score->orders += period->orders;
    }
    qbid_sample_add(&score->efficiency, efficiency);
    qbid_sample_add(&score->alpha, alpha);
    qbid_sample_add(&score->trades,
                    (double)search->auction.trade_count / periods);
    qbid_sample_add(&score->loss, alpha + 100 * (1 - efficiency));
    return QBID_OK;
}

static const qb_lab_genome_t *select_parent(qbid_lab_search_t *search)
{
    const individual_t *winner = NULL;
    for (int i = 0; i < TOURNAMENT; i++) {
        const individual_t *rival =
            &search
                 ->all[qbid_random_below(&search->random, search->population)];
        if (!winner || rival->loss < winner->loss)
            winner = rival;
    }
    return &winner->genome;
}

static void breed(qbid_lab_search_t *search, const individual_t *best)
{
    individual_t *children = search->children;
    children[0] = *best;
    for (size_t i = 1; i < search->population; i++) {
        qb_lab_genome_t *child = &children[i].genome;
        *child = *select_parent(search);
        const qb_lab_genome_t *other = select_parent(search);
        for (size_t gene = 0; gene < child->length; gene++)
            if (qbid_random_below(&search->random, 2))
                child->genes[gene] = other->genes[gene];
        mutate(child, MUTATIONS / (double)child->length, &search->random);
    }
    search->children = search->all;
    search->all = children;
}

qbid_status_t qbid_lab_search_step(qbid_lab_search_t *search, double *loss,
                                   qbid_error_t *err)
{
    if (!search || !loss)
        return qb_fail_null(err);
    qbid_random_t random = search->random;
    uint64_t first_seed = qbid_random_bits(&random);
    const individual_t *best = search->all;
    for (size_t i = 0; i < search->population; i++) {
        individual_t *one = &search->all[i];
        one->loss = 0;
        for (uint32_t trial = 0; trial < search->trials; trial++) {
            qbid_lab_score_t score = {0};
            QB_TRY(try_genome(search, &one->genome, first_seed + trial, &score,
                              err));
            one->loss += score.loss.mean / search->trials;
        }
        if (one->loss < best->loss)
            best = one;
    }
    *loss = best->loss;
    search->random = random;
    breed(search, best);
    return QBID_OK;
}

qbid_status_t qbid_lab_search_score(qbid_lab_search_t *search, size_t seeds,
                                    qbid_lab_score_t *defaults,
                                    qbid_lab_score_t *evolved,
                                    qbid_error_t *err)
{
    if (!search)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(defaults, QB_LAB_SCORE_SIZE_1_1, "defaults", err));
    QB_TRY(qb_record_check(evolved, QB_LAB_SCORE_SIZE_1_1, "evolved", err));
    const qb_lab_genome_t *best = &search->all->genome;
    qb_lab_genome_t first = qb_lab_default_genome(best->length);
    qbid_lab_score_t before = {0}, after = {0};
    qbid_random_t random = search->random;
    uint64_t unseen = qbid_random_bits(&random);
    for (size_t i = 0; i < seeds; i++) {
        QB_TRY(try_genome(search, &first, unseen + i, &before, err));
        QB_TRY(try_genome(search, best, unseen + i, &after, err));
    }
    qb_record_write(defaults, &before, sizeof before);
    qb_record_write(evolved, &after, sizeof after);
    return QBID_OK;
}

qbid_status_t qbid_lab_search_range(const qbid_lab_search_t *search,
                                    size_t index, qbid_lab_range_t *range,
                                    qbid_error_t *err)
{
    qbid_lab_range_t ours;
    if (!search)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(range, QB_LAB_RANGE_SIZE_1_1, "range", err));
    if (!qb_lab_genome_range(&search->all->genome, index, &ours))
        return QBID_DONE;
    qb_record_write(range, &ours, sizeof ours);
    return QBID_OK;
}
