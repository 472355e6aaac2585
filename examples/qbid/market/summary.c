#include "market/summary.h"

#include "common/interval.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* Selects the figures of all consumers together, in place of one group's. */
#define WHOLE SIZE_MAX

/* The runs of one mechanism. */
typedef struct runs {
    const json_t *tallies;
    size_t first, seeds, runs_per_seed;
} runs_t;

/* Where in a tally an object of figures is. */
typedef struct place {
    const char *key;
    size_t index;
} place_t;

static const char *const job_counts[] = {"jobs",    "completed", "refused",
                                         "expired", "cancelled", NULL};
static const char *const job_means[] = {"cost", "time_cost", "paid",
                                        "wait", "bid_ratio", NULL};
static const char *const provider_means[] = {"utilisation", "revenue", "price",
                                             "profit", NULL};
static const char *const forecast_means[] = {"accuracy", "mean_error",
                                             "request_accuracy", NULL};

static json_t *tally_of(const runs_t *runs, size_t seed, bool baseline)
{
    return json_array_get(runs->tallies,
                          runs->first + seed * runs->runs_per_seed + baseline);
}

static const json_t *figures_at(const json_t *tally, place_t place)
{
    const json_t *member = json_object_get(tally, place.key);
    return place.index == WHOLE ? member : json_array_get(member, place.index);
}

static double figure_of(const runs_t *runs, size_t seed, bool baseline,
                        place_t place, const char *key)
{
    return get_figure(figures_at(tally_of(runs, seed, baseline), place), key);
}

/* A group may have had no job on some seed. */
static void add_if_known(sample_t *sample, double value)
{
    if (isfinite(value))
        sample_add(sample, value);
}

static void set_estimate(json_t *row, const char *key, const sample_t *sample)
{
    char *margin_key = g_strconcat(key, "_margin", NULL);

    set_figure(row, key, sample->count ? sample->mean : NAN);
    set_figure(row, margin_key, sample_margin(sample));
    g_free(margin_key);
}

static void set_means(json_t *row, const runs_t *runs, place_t place,
                      const char *const *keys)
{
    for (; *keys; keys++) {
        sample_t sample = {0};
        for (size_t seed = 0; seed < runs->seeds; seed++)
            add_if_known(&sample, figure_of(runs, seed, false, place, *keys));
        set_estimate(row, *keys, &sample);
    }
}

static void set_counts(json_t *row, const runs_t *runs, place_t place)
{
    for (const char *const *key = job_counts; *key; key++) {
        double total = 0;
        for (size_t seed = 0; seed < runs->seeds; seed++)
            total += figure_of(runs, seed, false, place, *key);
        set_figure(row, *key, total);
    }
}

/* The percentage of truth-telling's figure that was saved on one seed. */
static double gain_on(const runs_t *runs, size_t seed, place_t place,
                      const char *key)
{
    double truthful = figure_of(runs, seed, true, place, key);
    return 100 * (truthful - figure_of(runs, seed, false, place, key)) /
           fabs(truthful);
}

static void set_gains(json_t *row, const runs_t *runs, place_t place)
{
    sample_t truthful = {0};
    sample_t gain = {0};
    sample_t time_gain = {0};
    double won = 0;

    for (size_t seed = 0; seed < runs->seeds; seed++) {
        add_if_known(&truthful, figure_of(runs, seed, true, place, "cost"));
        add_if_known(&gain, gain_on(runs, seed, place, "cost"));
        add_if_known(&time_gain, gain_on(runs, seed, place, "time_cost"));
        won += gain_on(runs, seed, place, "cost") > 0;
    }
    set_estimate(row, "truth_cost", &truthful);
    set_estimate(row, "gain", &gain);
    set_estimate(row, "time_gain", &time_gain);
    set_figure(row, "seeds_won", won);
}

static void set_consumer_figures(json_t *row, const runs_t *runs, place_t place)
{
    json_t *costs = json_array();

    set_counts(row, runs, place);
    set_means(row, runs, place, job_means);
    if (runs->runs_per_seed > 1)
        set_gains(row, runs, place);
    for (size_t seed = 0; seed < runs->seeds; seed++)
        json_array_append_new(
            costs, json_figure(figure_of(runs, seed, false, place, "cost")));
    json_object_set_new(row, "cost_by_seed", costs);
}

static json_t *summarise_consumers(const runs_t *runs, const json_t *groups)
{
    json_t *rows = json_array();

    for (size_t i = 0; i < json_array_size(groups); i++) {
        json_t *row = json_deep_copy(json_array_get(groups, i));
        set_consumer_figures(row, runs, (place_t){"consumers", i});
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *summarise_sellers(const runs_t *runs, const json_t *groups)
{
    const json_t *first = json_object_get(tally_of(runs, 0, false), "sellers");
    json_t *rows = json_array();

    for (size_t i = 0; i < json_array_size(first); i++) {
        json_t *row = json_deep_copy(json_array_get(groups, i));
        set_means(row, runs, (place_t){"sellers", i}, provider_means);
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *summarise_refusals(const runs_t *runs)
{
    json_t *by_kind = json_object();
    json_t *rows = json_array();

    for (size_t seed = 0; seed < runs->seeds; seed++) {
        json_t *refusals =
            json_object_get(tally_of(runs, seed, false), "refusals");
        const char *kind;
        json_t *refusal;
        json_object_foreach(refusals, kind, refusal)
        {
            json_t *row = json_object_get(by_kind, kind);
            if (row) {
                set_figure(row, "jobs",
                           get_figure(row, "jobs") +
                               get_figure(refusal, "jobs"));
                continue;
            }
            row = json_deep_copy(refusal);
            json_object_set(by_kind, kind, row);
            json_array_append_new(rows, row);
        }
    }
    json_decref(by_kind);
    return rows;
}

static json_t *summarise_mechanism(const json_t *setup, const runs_t *runs,
                                   json_t *name)
{
    json_t *result = json_object();

    json_object_set(result, "mechanism", name);
    set_consumer_figures(result, runs, (place_t){"all", WHOLE});
    set_means(result, runs, (place_t){"providers", WHOLE}, provider_means);
    json_object_set_new(
        result, "strategies",
        summarise_consumers(runs, json_object_get(setup, "consumers")));
    json_object_set_new(
        result, "sellers",
        summarise_sellers(runs, json_object_get(setup, "sellers")));
    json_object_set_new(result, "refusals", summarise_refusals(runs));
    if (json_object_get(tally_of(runs, 0, false), "forecasts")) {
        json_t *forecasts = json_object();
        set_means(forecasts, runs, (place_t){"forecasts", WHOLE},
                  forecast_means);
        json_object_set_new(result, "forecasts", forecasts);
    }
    return result;
}

json_t *summarise(json_t *setup, const json_t *tallies)
{
    const json_t *names = json_object_get(setup, "mechanisms");
    size_t runs_per_mechanism =
        json_array_size(tallies) / json_array_size(names);
    size_t seeds = (size_t)get_figure(setup, "seeds");
    json_t *mechanisms = json_array();

    for (size_t i = 0; i < json_array_size(names); i++) {
        runs_t runs = {tallies, i * runs_per_mechanism, seeds,
                       runs_per_mechanism / seeds};
        json_array_append_new(
            mechanisms,
            summarise_mechanism(setup, &runs, json_array_get(names, i)));
    }
    return json_pack("{sO so}", "setup", setup, "mechanisms", mechanisms);
}
