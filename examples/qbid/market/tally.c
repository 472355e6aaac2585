/* The library's scores as JSON: for each run, and over the seeds. */
#include "common/errors.h"
#include "market/market.h"

#include <math.h>

#define MAX_REASONS 20
#define PERCENTILES 100
#define CLASSES_SHOWN 4
#define MAX_BIDS_SHOWN 250

typedef qbid_experiment_score_t score_t;

/* The parts of a score that a row can show. */
enum {
    JOBS = 1,
    GAINS = 2,
    MACHINES = 4,
    FORECASTS = 8,
    TOTAL = 16 /* Not a part: the figure has no interval. */
};

#define FIGURE(name, part)                   \
    {                                        \
#name, offsetof(score_t, name), part \
    }

static const struct market_figure {
    const char *key;
    size_t offset;
    int part;
} figures[] = {
    FIGURE(jobs, JOBS | TOTAL),
    FIGURE(completed, JOBS | TOTAL),
    FIGURE(refused, JOBS | TOTAL),
    FIGURE(expired, JOBS | TOTAL),
    FIGURE(cancelled, JOBS | TOTAL),
    FIGURE(cost, JOBS),
    FIGURE(time_cost, JOBS),
    FIGURE(paid, JOBS),
    FIGURE(wait, JOBS),
    FIGURE(bid_ratio, JOBS),
    FIGURE(weighted_wait, JOBS),
    FIGURE(max_wait, JOBS),
    FIGURE(baseline_weighted_wait, GAINS),
    FIGURE(baseline_max_wait, GAINS),
    FIGURE(wait_gain, GAINS),
    FIGURE(truth_cost, GAINS),
    FIGURE(gain, GAINS),
    FIGURE(time_gain, GAINS),
    FIGURE(seeds_won, GAINS | TOTAL),
    FIGURE(utilisation, MACHINES),
    FIGURE(revenue, MACHINES),
    FIGURE(price, MACHINES),
    FIGURE(profit, MACHINES),
    FIGURE(accuracy, FORECASTS),
    FIGURE(mean_error, FORECASTS),
    FIGURE(request_accuracy, FORECASTS),
};

static double *figure_in(score_t *score, size_t figure)
{
    return (double *)(void *)((char *)score + figures[figure].offset);
}

/* Returns the row. `margin` may be NULL. */
static json_t *set_figures(json_t *row, int parts, score_t *score,
                           score_t *margin)
{
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        if (!(figures[i].part & parts))
            continue;

        char *margin_key = g_strconcat(figures[i].key, "_margin", NULL);
        set_figure(row, figures[i].key, *figure_in(score, i));
        if (margin && !(figures[i].part & TOTAL))
            set_figure(row, margin_key, *figure_in(margin, i));
        g_free(margin_key);
    }
    return row;
}

/* Reasons that differ only in their numbers count as one. */
static void count_refusal(json_t *refusals, const qbid_experiment_job_t *job,
                          size_t index)
{
    GString *kind = g_string_new(NULL);

    for (const char *c = job->refusal; *c; c++)
        if (!g_ascii_isdigit(*c) && *c != '.')
            g_string_append_c(kind, *c);

    char *valid = g_utf8_make_valid(kind->str, -1);
    const char *key = valid, *reason = job->refusal;
    if (!json_object_get(refusals, key) &&
        json_object_size(refusals) >= MAX_REASONS)
        key = reason = "other reasons";
    g_string_printf(kind, "%zu", index);
    if (!json_object_get(refusals, key))
        json_object_set_new(refusals, key,
                            json_pack("{si so so}", "jobs", 0, "first_job",
                                      json_text(job->id ? job->id : kind->str),
                                      "reason", json_text(reason)));

    json_t *refusal = json_object_get(refusals, key);
    set_figure(refusal, "jobs", get_figure(refusal, "jobs") + 1);
    g_string_free(kind, TRUE);
    g_free(valid);
}

/* A consumer's bids by class, each [its number, bid / valuation, explored]. */
static json_t *bids_by_class(const qbid_experiment_t *experiment,
                             uint32_t consumer)
{
    qbid_experiment_job_t job = {.size = sizeof job};
    json_t *classes = json_object();

    for (size_t i = 0;
         qbid_experiment_job(experiment, i, &job, NULL) == QBID_OK; i++) {
        if (job.consumer != consumer || isnan(job.bid) || !job.job_class)
            continue;

        char *name = g_utf8_make_valid(job.job_class, -1);
        if (!json_object_get(classes, name))
            json_object_set_new(classes, name, json_array());

        json_t *bids = json_object_get(classes, name);
        json_array_append_new(
            bids,
            json_pack("[Iob]", (json_int_t)json_array_size(bids) + 1,
                      json_figure(job.bid / job.valuation), (int)job.explored));
        g_free(name);
    }
    return classes;
}

/* Moves a sample of the commonest class's bids into `shown`. */
static void take_commonest(json_t *classes,
                           const qbid_experiment_group_t *group, json_t *shown)
{
    const char *name, *commonest = NULL;
    json_t *bids, *most = NULL;

    json_object_foreach(classes, name, bids)
    {
        if (json_array_size(bids) > json_array_size(most)) {
            most = bids;
            commonest = name;
        }
    }
    if (!most)
        return;

    size_t count = MIN(json_array_size(most), MAX_BIDS_SHOWN);
    bids = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append(
            bids, json_array_get(most, i * json_array_size(most) / count));
    json_array_append_new(shown, json_pack("{so si ss so}", "strategy",
                                           json_text(group->label), "consumer",
                                           (int)group->first, "class",
                                           commonest, "bids", bids));
    json_array_clear(most);
}

/* What a report plots: the waits, and the bids of each learner's first. */
static json_t *detail_of(const qbid_experiment_t *experiment, size_t groups)
{
    qbid_experiment_group_t group = {.size = sizeof group};
    json_t *percentiles = json_array(), *shown = json_array();
    json_t *classes = json_array();
    double waits[PERCENTILES + 1];
    qbid_error_t err;

    check_input(qbid_experiment_waits(experiment, waits, PERCENTILES + 1, &err),
                &err);
    for (size_t i = 0; i <= PERCENTILES && !isnan(waits[i]); i++)
        json_array_append_new(percentiles, json_figure(round(waits[i])));
    for (size_t i = 0; i < CLASSES_SHOWN * groups; i++) {
        qbid_experiment_group(experiment, i % groups, &group, NULL);
        if (i < groups)
            json_array_append_new(classes,
                                  g_str_has_prefix(group.label, "truth")
                                      ? json_object()
                                      : bids_by_class(experiment, group.first));
        take_commonest(json_array_get(classes, i % groups), &group, shown);
    }
    json_decref(classes);
    return json_pack("{so so}", "wait_percentiles", percentiles, "classes",
                     shown);
}

json_t *market_tally(const market_run_t *run)
{
    const qbid_experiment_t *experiment = run->experiment;
    qbid_experiment_info_t info = {.size = sizeof info};
    qbid_experiment_group_t group = {.size = sizeof group};
    qbid_experiment_job_t job = {.size = sizeof job};
    score_t score = {.size = sizeof score};
    json_t *consumers = json_array(), *sellers = json_array();
    json_t *refusals = json_object();

    qbid_experiment_info(experiment, &info, NULL);
    for (size_t i = 0;
         qbid_experiment_group(experiment, i, &group, NULL) == QBID_OK; i++) {
        qbid_experiment_score(experiment, i, &score, NULL);
        if (!group.sells || info.has_sellers)
            json_array_append_new(group.sells ? sellers : consumers,
                                  set_figures(json_object(),
                                              group.sells ? MACHINES : JOBS,
                                              &score, NULL));
    }
    qbid_experiment_score(experiment, QBID_ALL_GROUPS, &score, NULL);
    for (size_t i = 0; score.refused > 0 && i < info.jobs; i++)
        if (qbid_experiment_job(experiment, i, &job, NULL) == QBID_OK &&
            job.refusal)
            count_refusal(refusals, &job, i);

    json_t *tally = json_pack(
        "{so so so so so}", "all",
        set_figures(json_object(), JOBS, &score, NULL), "consumers", consumers,
        "providers", set_figures(json_object(), MACHINES, &score, NULL),
        "sellers", sellers, "refusals", refusals);
    if (!isnan(score.accuracy))
        json_object_set_new(
            tally, "forecasts",
            set_figures(json_object(), FORECASTS, &score, NULL));
    if (run->detailed)
        json_object_set_new(tally, "detail",
                            detail_of(experiment, json_array_size(consumers)));
    return tally;
}

/* The runs of one mechanism. */
typedef struct market_runs {
    const json_t *tallies;
    size_t first, seeds, per_seed;
} market_runs_t;

static json_t *member_of(const market_runs_t *runs, size_t run, const char *key)
{
    return json_object_get(json_array_get(runs->tallies, runs->first + run),
                           key);
}

/* Of the tallies' member `key`, or of its element `index` if it is a list. */
static json_t *set_means(json_t *row, const market_runs_t *runs,
                         const char *key, size_t index, int parts)
{
    size_t count = runs->seeds * runs->per_seed;
    bool paired = parts == JOBS && runs->per_seed > 1;
    score_t *scores = g_new0(score_t, count);
    score_t mean = {.size = sizeof mean}, margin = mean;
    json_t *costs = json_array(), *waits = json_array();
    qbid_error_t err;

    for (size_t run = 0; run < count; run++) {
        const json_t *member = member_of(runs, run, key);
        if (json_is_array(member))
            member = json_array_get(member, index);
        scores[run].size = sizeof *scores;
        for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
            *figure_in(&scores[run], i) = get_figure(member, figures[i].key);
        if (run % runs->per_seed)
            continue;
        json_array_append_new(costs, json_figure(scores[run].cost));
        json_array_append_new(waits, json_figure(scores[run].weighted_wait));
    }
    check_input(qbid_experiment_summarise(scores, paired ? scores + 1 : NULL,
                                          runs->per_seed * sizeof *scores,
                                          runs->seeds, &mean, &margin, &err),
                &err);
    set_figures(row, paired ? JOBS | GAINS : parts, &mean, &margin);
    if (parts == JOBS) {
        json_object_set(row, "cost_by_seed", costs);
        json_object_set(row, "weighted_wait_by_seed", waits);
    }
    json_decref(waits);
    json_decref(costs);
    g_free(scores);
    return row;
}

static json_t *summarise_groups(const json_t *setup, const market_runs_t *runs,
                                const char *key, int parts)
{
    const json_t *groups = json_object_get(setup, key);
    json_t *rows = json_array();

    for (size_t i = 0; i < json_array_size(member_of(runs, 0, key)); i++)
        json_array_append_new(
            rows, set_means(json_deep_copy(json_array_get(groups, i)), runs,
                            key, i, parts));
    return rows;
}

static json_t *summarise_refusals(const market_runs_t *runs)
{
    json_t *by_kind = json_object(), *rows = json_array();
    const char *kind;
    json_t *refusal;

    for (size_t seed = 0; seed < runs->seeds; seed++) {
        json_t *refusals = member_of(runs, seed * runs->per_seed, "refusals");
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

json_t *market_summarise(json_t *setup, const json_t *tallies)
{
    const json_t *names = json_object_get(setup, "mechanisms");
    size_t per_mechanism = json_array_size(tallies) / json_array_size(names);
    size_t seeds = (size_t)get_figure(setup, "seeds");
    json_t *mechanisms = json_array();

    for (size_t i = 0; i < json_array_size(names); i++) {
        market_runs_t runs = {tallies, i * per_mechanism, seeds,
                              per_mechanism / seeds};
        json_t *row = json_pack("{sO}", "mechanism", json_array_get(names, i));
        set_means(row, &runs, "all", 0, JOBS);
        set_means(row, &runs, "providers", 0, MACHINES);
        json_object_set_new(row, "strategies",
                            summarise_groups(setup, &runs, "consumers", JOBS));
        json_object_set_new(
            row, "sellers",
            summarise_groups(setup, &runs, "sellers", MACHINES));
        json_object_set_new(row, "refusals", summarise_refusals(&runs));
        if (member_of(&runs, 0, "forecasts"))
            json_object_set_new(
                row, "forecasts",
                set_means(json_object(), &runs, "forecasts", 0, FORECASTS));
        json_array_append_new(mechanisms, row);
    }
    return json_pack("{sO so}", "setup", setup, "mechanisms", mechanisms);
}
