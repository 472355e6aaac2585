#include "lab/winner.h"

#include "common/answer.h"

#include <math.h>
#include <stdbool.h>

/* A figure where less is better, and half its interval. */
typedef struct rating {
    double value, margin;
} rating_t;

/* As in the search: alpha plus the percent of the surplus forgone. */
static rating_t rate_market(const json_t *market)
{
    return (rating_t){get_figure(market, "alpha") +
                          100 * (1 - get_figure(market, "efficiency")),
                      hypot(get_figure(market, "alpha_margin"),
                            100 * get_figure(market, "efficiency_margin"))};
}

static rating_t rate_group(const json_t *group)
{
    return (rating_t){-get_figure(group, "excess"),
                      get_figure(group, "excess_margin")};
}

/* The best row but one; NULL if no other has a figure. */
static const json_t *best_row(const json_t *rows,
                              rating_t (*rate)(const json_t *),
                              const json_t *except)
{
    const json_t *best = NULL;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (row != except &&
            rate(row).value < (best ? rate(best).value : INFINITY))
            best = row;
    }
    return best;
}

/* False also for a single seed, which has no intervals. */
static bool is_clearly_better(rating_t one, rating_t other)
{
    return other.value - one.value > hypot(one.margin, other.margin);
}

static void describe_market(json_t *result, const json_t *market)
{
    answer_add(result,
               "They realise %s%% of the possible surplus, at prices %s%% from "
               "the equilibrium.",
               number_words(100 * get_figure(market, "efficiency"), 1),
               number_words(get_figure(market, "alpha"), 1));
}

static void compare_markets(json_t *result, const json_t *markets,
                            const json_t *best)
{
    const json_t *second = best_row(markets, rate_market, best);
    set_text(result, "winner", get_text(best, "market"));
    answer_add(result, "The %s traders make the best market.",
               get_text(best, "market"));
    describe_market(result, best);
    if (second && !is_clearly_better(rate_market(best), rate_market(second)))
        answer_add(result,
                   "Their lead over the %s traders is within the noise.",
                   get_text(second, "market"));
}

static void compare_groups(json_t *result, const json_t *market)
{
    const json_t *groups = json_object_get(market, "traders");
    const json_t *best = best_row(groups, rate_group, NULL);
    const json_t *second = best_row(groups, rate_group, best);
    answer_add(result, "The traders make %s trades in a period.",
               number_words(get_figure(market, "trades"), 1));
    describe_market(result, market);
    set_text(result, "winner", get_text(best, "strategy"));
    double excess = get_figure(best, "excess");
    answer_add(result,
               "The %s %ss do best: each earns %s %s in a period than at the "
               "equilibrium price.",
               get_text(best, "strategy"), get_text(best, "side"),
               number_words(fabs(excess), 2), excess < 0 ? "less" : "more");
    if (!is_clearly_better(rate_group(best), rate_group(second)))
        answer_add(result, "Their lead over the %s %ss is within the noise.",
                   get_text(second, "strategy"), get_text(second, "side"));
}

void lab_name_winner(json_t *result)
{
    const json_t *markets = json_object_get(result, "markets");
    const json_t *best = best_row(markets, rate_market, NULL);
    if (!best)
        answer_add(result, "Nobody trades, so there is no winner.");
    else if (json_array_size(markets) > 1)
        compare_markets(result, markets, best);
    else
        compare_groups(result, best);
}
