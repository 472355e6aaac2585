/* --report: the tables, with plots of costs, waits and the learners' bids. */
#include "report/report.h"
#include "market/market.h"

#define MAX_CLASS_PLOTS 24

/* A bar for each mechanism and strategy. */
static plot_t *plot_by_strategy(const json_t *result, const char *title,
                                const char *label, const char *key)
{
    const json_t *mechanisms = json_object_get(result, "mechanisms");
    const json_t *groups =
        json_object_get(json_object_get(result, "setup"), "consumers");
    plot_t *plot = plot_new_bars(title, PLOT_NARROW,
                                 (axis_t){.label = label, .from_zero = true});
    char *margin_key = g_strconcat(key, "_margin", NULL);

    for (size_t group = 0; group < json_array_size(groups); group++) {
        series_t *bars = plot_series(
            plot, get_text(json_array_get(groups, group), "strategy"),
            MARK_BARS);
        for (size_t i = 0; i < json_array_size(mechanisms); i++) {
            const json_t *mechanism = json_array_get(mechanisms, i);
            const json_t *row =
                json_array_get(json_object_get(mechanism, "strategies"), group);
            series_add_bar(bars, get_text(mechanism, "mechanism"),
                           get_figure(row, key), get_figure(row, margin_key));
        }
    }
    g_free(margin_key);
    return plot;
}

static void plot_costs(report_t *report, const json_t *result)
{
    const json_t *first =
        json_array_get(json_object_get(result, "mechanisms"), 0);
    const char *intervals =
        get_figure(json_object_get(result, "setup"), "seeds") > 1
            ? "Whiskers are 95% confidence intervals over the seeds."
            : "This is one seed; --seeds adds confidence intervals.";
    char *caption = g_strconcat("Lower is better. ", intervals, NULL);

    bool waits = market_is_on_cluster(result);
    report_plot(report,
                waits ? plot_by_strategy(result, "Weighted wait by strategy",
                                         "Valuation times hours of waiting",
                                         "weighted_wait")
                      : plot_by_strategy(result, "Cost by strategy",
                                         "Cost per job (money)", "cost"),
                caption);
    if (json_object_get(first, "gain"))
        report_plot(
            report,
            waits ? plot_by_strategy(result, "Gain over no bids",
                                     "Weighted wait saved (%)", "wait_gain")
                  : plot_by_strategy(result, "Gain over truth-telling",
                                     "Cost saved (%)", "gain"),
            waits ? "Higher is better. Each group is compared with its own "
                    "jobs when nobody bids."
                  : "Higher is better. Each group is compared with its own "
                    "jobs in a market where every bid is truthful.");
    g_free(caption);
}

/* The detail of a mechanism's first run. */
static const json_t *detail_of(const json_t *result, const json_t *tallies,
                               size_t mechanism, const char *key)
{
    size_t runs = json_array_size(tallies) /
                  json_array_size(json_object_get(result, "mechanisms"));

    return json_object_get(
        json_object_get(json_array_get(tallies, mechanism * runs), "detail"),
        key);
}

static void plot_waits(report_t *report, const json_t *result,
                       const json_t *tallies)
{
    const json_t *mechanisms = json_object_get(result, "mechanisms");
    plot_t *plot = plot_new(
        "Distribution of waits", PLOT_WIDE,
        (axis_t){.label = "Wait", .unit = AXIS_DURATION, .logarithmic = true},
        (axis_t){.label = "Jobs that waited no longer",
                 .unit = AXIS_PERCENT,
                 .high = 1});

    for (size_t i = 0; i < json_array_size(mechanisms); i++) {
        const json_t *waits = detail_of(result, tallies, i, "wait_percentiles");
        series_t *line = plot_series(
            plot, get_text(json_array_get(mechanisms, i), "mechanism"),
            MARK_LINE);
        for (size_t k = 0; k < json_array_size(waits); k++)
            series_add(line, json_number_value(json_array_get(waits, k)),
                       (double)k / (double)(json_array_size(waits) - 1));
    }
    report_plot(report, plot,
                "The first seed. On a shared machine, a job's wait is the time "
                "that it loses by running slowly.");
}

static void plot_class(report_t *report, const char *mechanism,
                       const json_t *job_class)
{
    const json_t *bids = json_object_get(job_class, "bids");
    char *title =
        g_strdup_printf("%s in %s: %s", get_text(job_class, "strategy"),
                        mechanism, get_text(job_class, "class"));
    plot_t *plot = plot_new(
        title, PLOT_NARROW,
        (axis_t){.label = "Jobs of this class so far", .from_zero = true},
        (axis_t){.label = "Bid / valuation", .high = 1.2});
    series_t *chosen = plot_series(plot, "to gain", MARK_POINTS);
    series_t *explored = plot_series(plot, "to explore", MARK_POINTS);
    series_t *truth = plot_series(plot, "truthful", MARK_GUIDE);
    double number = 0;

    for (size_t i = 0; i < json_array_size(bids); i++) {
        const json_t *bid = json_array_get(bids, i);
        number = json_number_value(json_array_get(bid, 0));
        series_add(json_is_true(json_array_get(bid, 2)) ? explored : chosen,
                   number, json_number_value(json_array_get(bid, 1)));
    }
    series_add(truth, 0, 1);
    series_add(truth, number, 1);
    report_plot(report, plot, NULL);
    g_free(title);
}

static void plot_convergence(report_t *report, const json_t *result,
                             const json_t *tallies)
{
    const json_t *mechanisms = json_object_get(result, "mechanisms");
    size_t room = MAX_CLASS_PLOTS / json_array_size(mechanisms);
    bool introduced = false;

    for (size_t i = 0; i < json_array_size(mechanisms); i++) {
        const json_t *classes = detail_of(result, tallies, i, "classes");
        for (size_t k = 0; k < MIN(json_array_size(classes), room); k++) {
            if (!introduced) {
                report_heading(report, "How the bids converge");
                report_paragraph(report,
                                 "One consumer of each strategy on the first "
                                 "seed, in its commonest classes of job.");
            }
            introduced = true;
            plot_class(report,
                       get_text(json_array_get(mechanisms, i), "mechanism"),
                       json_array_get(classes, k));
        }
    }
}

void market_write_report(const json_t *result, const json_t *tallies,
                         const char *path)
{
    report_t *report =
        report_new("Market experiment",
                   get_text(json_object_get(result, "setup"), "workload"));

    report_answer(report, result);
    market_show_setup(result, report);
    plot_costs(report, result);
    plot_waits(report, result, tallies);
    market_show_tables(result, report);
    plot_convergence(report, result, tallies);
    report_finish(report, path);
}
