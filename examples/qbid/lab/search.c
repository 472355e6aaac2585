#include "lab/search.h"

#include "common/progress.h"
#include "common/results.h"
#include "lab/figure.h"

#include <math.h>

#define SEARCH_STREAM 3
#define GENOME_STREAM 4
#define TOURNAMENT 3
#define MUTATIONS 3.0 /* Genes that a child changes, on average. */
#define MUTATION_SIZE 0.08
#define ALPHA_WITHOUT_TRADES 100

typedef struct individual {
    genome_t genome;
    double loss;
} individual_t;

/* Means over all periods, since how soon the market settles is the point. */
typedef struct score {
    double efficiency, alpha;
} score_t;

/* Alpha alone would favour a market that makes one trade at the right price. */
static double loss_of(score_t score)
{
    return score.alpha + 100 * (1 - score.efficiency);
}

static score_t try_genome(const design_t *design, const genome_t *genome,
                          uint64_t seed)
{
    qbid_random_t random;
    qbid_random_seed(&random, seed, GENOME_STREAM);
    trader_t *traders = g_new(trader_t, design_traders(design));
    size_t count = 0;
    for (int side = 0; side < SIDES; side++)
        for (guint i = 0; i < design->limits[side]->len; i++)
            traders[count++] = (trader_t){
                .strategy = genome_make_trader(genome, design, side, &random),
                .side = side,
                .limit = g_array_index(design->limits[side], double, i)};

    auction_t *auction = auction_new(design, traders, count, seed);
    score_t score = {0};
    for (unsigned i = 0; i < design->periods; i++) {
        period_t period = auction_run_period(auction);
        score.efficiency += period.efficiency / design->periods;
        score.alpha +=
            (isnan(period.alpha) ? ALPHA_WITHOUT_TRADES : period.alpha) /
            design->periods;
    }
    auction_free(auction);
    g_free(traders);
    return score;
}

/* All meet the same seeds, which are new in each generation. Returns the best.
 */
static individual_t evaluate(const search_t *search, individual_t *all,
                             uint64_t first_seed)
{
    size_t best = 0;
    for (size_t i = 0; i < search->population; i++) {
        all[i].loss = 0;
        for (unsigned trial = 0; trial < search->trials; trial++)
            all[i].loss += loss_of(try_genome(search->design, &all[i].genome,
                                              first_seed + trial)) /
                           search->trials;
        if (all[i].loss < all[best].loss)
            best = i;
    }
    return all[best];
}

static const genome_t *select_parent(const search_t *search,
                                     const individual_t *all,
                                     qbid_random_t *random)
{
    const individual_t *winner = NULL;
    for (int i = 0; i < TOURNAMENT; i++) {
        const individual_t *rival =
            &all[qbid_random_below(random, search->population)];
        if (!winner || rival->loss < winner->loss)
            winner = rival;
    }
    return &winner->genome;
}

static void mutate(genome_t *genome, double chance, qbid_random_t *random)
{
    for (size_t i = 0; i < genome->length; i++) {
        if (qbid_random_uniform(random) < chance) {
            double moved =
                genome->genes[i] + MUTATION_SIZE * qbid_random_normal(random);
            genome->genes[i] = CLAMP(moved, 0, 1);
        }
    }
}

/* The next generation, which keeps the best of this one. */
static individual_t *breed(const search_t *search, const individual_t *parents,
                           individual_t best, qbid_random_t *random)
{
    individual_t *children = g_new0(individual_t, search->population);
    children[0] = best;
    for (size_t i = 1; i < search->population; i++) {
        genome_t *child = &children[i].genome;
        *child = *select_parent(search, parents, random);
        const genome_t *other = select_parent(search, parents, random);
        for (size_t gene = 0; gene < child->length; gene++)
            if (qbid_random_below(random, 2))
                child->genes[gene] = other->genes[gene];
        mutate(child, MUTATIONS / (double)child->length, random);
    }
    return children;
}

static json_t *test_genome(const search_t *search, const char *name,
                           const genome_t *genome, uint64_t first_seed)
{
    sample_t efficiency = {0};
    sample_t alpha = {0};
    sample_t loss = {0};
    for (uint64_t i = 0; i < search->test_seeds; i++) {
        score_t score = try_genome(search->design, genome, first_seed + i);
        sample_add(&efficiency, score.efficiency);
        sample_add(&alpha, score.alpha);
        sample_add(&loss, loss_of(score));
    }
    json_t *row = json_pack("{ss}", "market", name);
    set_sample(row, "efficiency", &efficiency);
    set_sample(row, "alpha", &alpha);
    set_sample(row, "loss", &loss);
    return row;
}

json_t *search_run(const search_t *search)
{
    qbid_random_t random;
    qbid_random_seed(&random, search->seed, SEARCH_STREAM);
    genome_t defaults = genome_of_defaults(search->genes);
    individual_t *all = g_new0(individual_t, search->population);
    for (size_t i = 0; i < search->population; i++) {
        all[i].genome = defaults;
        mutate(&all[i].genome, i > 0, &random);
    }

    json_t *history = json_array();
    individual_t best = all[0];
    for (unsigned generation = 0; generation < search->generations;
         generation++) {
        progress_show("generations", generation, search->generations);
        best = evaluate(search, all, qbid_random_bits(&random));
        json_array_append_new(history, json_pack("{sisf}", "generation",
                                                 (int)generation + 1, "loss",
                                                 best.loss));
        individual_t *children = breed(search, all, best, &random);
        g_free(all);
        all = children;
    }
    g_free(all);
    progress_clear();

    uint64_t unseen = qbid_random_bits(&random);
    return json_pack("{s[oo]soso}", "markets",
                     test_genome(search, "default", &defaults, unseen),
                     test_genome(search, "evolved", &best.genome, unseen),
                     "parameters", genome_describe(&best.genome), "generations",
                     history);
}
