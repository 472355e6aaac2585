/* What came out, in a sentence or two. */
#include "common/answer.h"
#include "common/units.h"
#include "market/market.h"

#include <math.h>

/* A percentage that would not show in a table. */
#define LEAST_GAIN 0.05

/* Nothing if the seeds rule out that a gain is chance. */
static const char *certainty(const json_t *row, const char *key)
{
    char *margin_key = g_strconcat(key, "_margin", NULL);
    double margin = get_figure(row, margin_key);

    g_free(margin_key);
    if (isnan(margin))
        return " (on one seed, so it may be chance)";
    return fabs(get_figure(row, key)) > margin ? "" : " (which may be chance)";
}

static void answer_for_cluster(json_t *result, const json_t *market)
{
    double ours = get_figure(market, "weighted_wait");
    double gain = get_figure(market, "wait_gain");

    if (isnan(get_figure(market, "baseline_weighted_wait"))) {
        answer_add(result,
                   "With bids, the mean wait weighted by valuation is %s.",
                   duration_words(ours * HOUR));
        return;
    }
    if (fmax(get_figure(market, "baseline_weighted_wait"), ours) * HOUR < 1) {
        answer_add(result, "%s on this machine, so bids change nothing.",
                   ours > 0 ? "Jobs wait less than a second on average"
                            : "No job waits");
        return;
    }
    answer_add(
        result,
        "With bids, the mean wait weighted by valuation goes %s, which is %s "
        "%s "
        "than under the same planner without bids%s.",
        duration_change_words(
            get_figure(market, "baseline_weighted_wait") * HOUR, ours * HOUR),
        percent_words(fabs(gain) / 100), gain >= 0 ? "less" : "more",
        certainty(market, "wait_gain"));
    double before = get_figure(market, "baseline_max_wait");
    double after = get_figure(market, "max_wait");
    if (durations_read_alike(before, after))
        answer_add(result, "The longest wait stays at %s.",
                   duration_words(after));
    else
        answer_add(result, "The longest wait goes %s.",
                   duration_change_words(before, after));
}

/* One that serves fewer jobs is not cheaper for leaving the dear ones out. */
static bool is_cheaper(const json_t *one, const json_t *other)
{
    if (get_figure(one, "completed") != get_figure(other, "completed"))
        return get_figure(one, "completed") > get_figure(other, "completed");
    return get_figure(one, "cost") < get_figure(other, "cost");
}

static void name_mechanism(json_t *result, const json_t *mechanisms)
{
    const json_t *best = json_array_get(mechanisms, 0), *next = NULL;

    for (size_t i = 1; i < json_array_size(mechanisms); i++) {
        const json_t *other = json_array_get(mechanisms, i);
        if (is_cheaper(other, best)) {
            next = best;
            best = other;
        } else if (!next || is_cheaper(other, next)) {
            next = other;
        }
    }

    const char *name = get_text(best, "mechanism");
    const char *cost = number_words(get_figure(best, "cost"), 2);
    if (!next)
        answer_add(result, "A job costs %s in %s.", cost, name);
    else if (get_figure(next, "completed") < get_figure(best, "completed"))
        answer_add(result,
                   "The best mechanism is %s: it completes the most jobs, at a "
                   "cost of %s each.",
                   name, cost);
    else if (!is_cheaper(best, next))
        answer_add(result, "%s and %s do equally well, at a cost of %s a job.",
                   name, get_text(next, "mechanism"), cost);
    else
        answer_add(result,
                   "The best mechanism is %s: a job costs %s, against %s in "
                   "%s, which comes next.",
                   name, cost, number_words(get_figure(next, "cost"), 2),
                   get_text(next, "mechanism"));
}

static void name_strategy(json_t *result, const json_t *mechanisms,
                          const char *key, const char *baseline)
{
    const json_t *best = NULL, *where = NULL;

    for (size_t i = 0; i < json_array_size(mechanisms); i++) {
        const json_t *rows =
            json_object_get(json_array_get(mechanisms, i), "strategies");
        for (size_t k = 0; k < json_array_size(rows); k++) {
            const json_t *row = json_array_get(rows, k);
            if (isnan(get_figure(row, key)) ||
                (!market_is_on_cluster(result) &&
                 g_str_equal(get_text(row, "strategy"), "truth")) ||
                (best && get_figure(row, key) <= get_figure(best, key)))
                continue;
            best = row;
            where = json_array_get(mechanisms, i);
        }
    }
    if (best && get_figure(best, key) < LEAST_GAIN)
        answer_add(result, "No strategy does better than %s.", baseline);
    else if (best)
        answer_add(result,
                   "The strategy that gains most is %s in %s: %s over %s%s.",
                   get_text(best, "strategy"), get_text(where, "mechanism"),
                   percent_words(get_figure(best, key) / 100), baseline,
                   certainty(best, key));
}

void market_add_answer(json_t *result)
{
    const json_t *mechanisms = json_object_get(result, "mechanisms");
    const json_t *first = json_array_get(mechanisms, 0);
    double completed = 0;

    for (size_t i = 0; i < json_array_size(mechanisms); i++)
        completed += get_figure(json_array_get(mechanisms, i), "completed");
    if (!(completed > 0)) {
        answer_add(result, "No job completed; the tables below say why.");
    } else if (market_is_on_cluster(result)) {
        answer_for_cluster(result, first);
        if (json_array_size(json_object_get(first, "strategies")) > 1)
            name_strategy(result, mechanisms, "wait_gain",
                          "a cluster without bids");
    } else {
        name_mechanism(result, mechanisms);
        name_strategy(result, mechanisms, "gain", "truthful bids");
    }
}
