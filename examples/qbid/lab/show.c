#include "lab/show.h"

#include "report/report.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define EFFICIENCY                                                            \
    {                                                                         \
        "efficiency", "Efficiency", STYLE_PERCENT, 1, "efficiency_margin",    \
            "The surplus that was realised, as a share of the most possible." \
    }
#define ALPHA                                              \
    {                                                      \
        "alpha", "Alpha", STYLE_NUMBER, 2, "alpha_margin", \
            "How far prices lie from the equilibrium, in " \
            "percent of it. Lower is better."              \
    }
#define TRADES                                       \
    {                                                \
        "trades", "Trades a period", STYLE_NUMBER, 1 \
    }

static const column_t market_columns[] = {
    {"market", "Traders", STYLE_TEXT}, EFFICIENCY, ALPHA, TRADES, {0},
};
static const column_t period_columns[] = {
    {"period", "Period", STYLE_NUMBER}, EFFICIENCY, ALPHA, TRADES, {0},
};
static const column_t trader_columns[] = {
    {"strategy", "Strategy", STYLE_TEXT},
    {"side", "Side", STYLE_TEXT},
    {"count", "Traders", STYLE_NUMBER},
    {"profit", "Profit a period", STYLE_NUMBER, 2, "profit_margin"},
    {"excess", "Above equilibrium", STYLE_SIGNED, 2, "excess_margin",
     "A trader's profit in a period, less what it would make at the "
     "equilibrium price."},
    {0},
};
static const column_t search_columns[] = {
    {"market", "Parameters", STYLE_TEXT},
    EFFICIENCY,
    ALPHA,
    {"loss", "Loss", STYLE_NUMBER, 2, "loss_margin",
     "Alpha plus the percent of the surplus forgone, which the search "
     "minimises."},
    {0},
};
static const column_t parameter_columns[] = {
    {"side", "Side", STYLE_TEXT},           {"rule", "Rule", STYLE_TEXT},
    {"parameter", "Parameter", STYLE_TEXT}, {"low", "From", STYLE_NUMBER, 3},
    {"high", "To", STYLE_NUMBER, 3},        {0},
};

static const term_t strategies[] = {
    {"zic", "Zero intelligence, constrained. It quotes at random, but never at "
            "a loss."},
    {"zip", "Zero intelligence plus. It moves its profit margin towards recent "
            "prices."},
    {"gd", "Gjerstad and Dickhaut's trader. It quotes the price of the highest "
           "expected profit."},
    {"mgd", "Modified GD. It also trusts the last period's range of prices."},
    {"gdx", "Extended GD. It holds out while it has chances to quote left."},
    {"aa",
     "Adaptive aggressive. It learns how much profit to give up for a trade."},
    {"kaplan", "Kaplan's sniper. It waits, and then takes the best order."},
    {"truth", "Quotes its limit."},
    {"q", "The Q-Strategy. It repeats the best price that it has tried."},
    {"adaptive", "Learns which multiple of its limit costs least."},
    {0},
};
static const term_t search_terms[] = {
    {"ZIP", "Zero intelligence plus, a trader that moves its profit margin "
            "towards recent prices."},
    {"margin", "Its profit margin at the start."},
    {"beta", "Its learning rate."},
    {"gamma", "Its momentum."},
    {"relative, absolute",
     "How far it aims past a price, as a share of it and in money."},
    {"raise, concede, compete",
     "Its rules, for a trade that it could have had, a trade that it missed, "
     "and a rival's unmatched quote."},
    {0},
};

static bool takes_part(const json_t *markets, const char *strategy)
{
    for (size_t i = 0; i < json_array_size(markets); i++) {
        const json_t *groups =
            json_object_get(json_array_get(markets, i), "traders");
        for (size_t j = 0; j < json_array_size(groups); j++) {
            const char *label = get_text(json_array_get(groups, j), "strategy");
            if (g_str_has_prefix(label, strategy) &&
                !g_ascii_isalpha(label[strlen(strategy)]))
                return true;
        }
    }
    return false;
}

/* Fills a list as long as `strategies`, and returns it. */
static const term_t *used_strategies(const json_t *markets, term_t *used)
{
    size_t count = 0;
    for (const term_t *term = strategies; term->name; term++)
        if (takes_part(markets, term->name))
            used[count++] = *term;
    used[count] = (term_t){0};
    return used;
}

static char *describe_design(const json_t *result)
{
    return g_strdup_printf(
        "%.0f buyers and %.0f sellers, equilibrium price %g. Means over "
        "periods "
        "%.0f-%.0f of %.0f seeds, with 95%% intervals.",
        get_figure(result, "buyers"), get_figure(result, "sellers"),
        get_figure(result, "equilibrium"), get_figure(result, "first_period"),
        get_figure(result, "periods"), get_figure(result, "seeds"));
}

static void print_design(const json_t *result)
{
    char *design = describe_design(result);
    print_answer(result);
    print_paragraph(design);
    putchar('\n');
    g_free(design);
}

void print_markets(const json_t *result)
{
    const json_t *markets = json_object_get(result, "markets");
    print_design(result);
    print_table(market_columns, markets);
    putchar('\n');
    if (json_array_size(markets) == 1) {
        const json_t *market = json_array_get(markets, 0);
        print_table(trader_columns, json_object_get(market, "traders"));
        putchar('\n');
        print_table(period_columns, json_object_get(market, "periods"));
        putchar('\n');
        print_meanings(trader_columns);
    }
    term_t used[G_N_ELEMENTS(strategies)];
    print_meanings(market_columns);
    print_terms(used_strategies(markets, used));
}

void print_search(const json_t *result)
{
    print_design(result);
    print_table(search_columns, json_object_get(result, "markets"));
    putchar('\n');
    print_table(parameter_columns, json_object_get(result, "parameters"));
    putchar('\n');
    print_meanings(search_columns);
    print_terms(search_terms);
}

static void add_line(plot_t *plot, const char *name, const json_t *rows,
                     const char *x, const char *y)
{
    series_t *line = plot_series(plot, name, MARK_LINE);
    for (size_t i = 0; i < json_array_size(rows); i++)
        series_add(line, get_figure(json_array_get(rows, i), x),
                   get_figure(json_array_get(rows, i), y));
}

static void plot_by_period(report_t *report, const json_t *markets,
                           const char *key, axis_t axis, const char *caption)
{
    plot_t *plot =
        plot_new(axis.label, PLOT_NARROW, (axis_t){.label = "Period"}, axis);
    for (size_t i = 0; i < json_array_size(markets); i++) {
        const json_t *market = json_array_get(markets, i);
        add_line(plot, get_text(market, "market"),
                 json_object_get(market, "periods"), "period", key);
    }
    report_plot(report, plot, caption);
}

static void plot_trades(report_t *report, const json_t *result,
                        const json_t *market)
{
    double equilibrium = get_figure(result, "equilibrium");
    plot_t *plot = plot_new(get_text(market, "market"), PLOT_NARROW,
                            (axis_t){.label = "Time (periods)"},
                            (axis_t){.label = "Price",
                                     .low = equilibrium / 2,
                                     .high = 1.5 * equilibrium});
    series_t *points = plot_series(plot, "trade", MARK_POINTS);
    const json_t *trades = json_object_get(market, "first_seed_trades");
    for (size_t i = 0; i < json_array_size(trades); i++) {
        const json_t *trade = json_array_get(trades, i);
        series_add(points,
                   get_figure(trade, "period") - 1 +
                       get_figure(trade, "turn") / get_figure(result, "turns"),
                   get_figure(trade, "price"));
    }
    series_t *guide = plot_series(plot, "equilibrium", MARK_GUIDE);
    series_add(guide, 0, equilibrium);
    series_add(guide, get_figure(result, "periods"), equilibrium);
    report_plot(report, plot, NULL);
}

static void report_markets(report_t *report, const json_t *result)
{
    const json_t *markets = json_object_get(result, "markets");
    term_t used[G_N_ELEMENTS(strategies)];
    report_table(report, market_columns, markets);
    report_terms(report, used_strategies(markets, used));
    if (json_array_size(markets) == 1)
        report_table(report, trader_columns,
                     json_object_get(json_array_get(markets, 0), "traders"));
    plot_by_period(report, markets, "efficiency",
                   (axis_t){.label = "Efficiency", .unit = AXIS_PERCENT},
                   "The surplus realised, as a share of the most possible.");
    plot_by_period(report, markets, "alpha",
                   (axis_t){.label = "Smith's alpha", .from_zero = true},
                   "How far prices stray from the equilibrium, in percent.");
    report_heading(report, "The trades of the first seed");
    for (size_t i = 0; i < json_array_size(markets); i++)
        plot_trades(report, result, json_array_get(markets, i));
}

static void report_search(report_t *report, const json_t *result)
{
    report_table(report, search_columns, json_object_get(result, "markets"));
    plot_t *plot = plot_new("The best genome of each generation", PLOT_WIDE,
                            (axis_t){.label = "Generation"},
                            (axis_t){.label = "Loss", .from_zero = true});
    add_line(plot, NULL, json_object_get(result, "generations"), "generation",
             "loss");
    report_plot(report, plot,
                "The loss is alpha plus the percent of the surplus forgone.");
    report_table(report, parameter_columns,
                 json_object_get(result, "parameters"));
    report_terms(report, search_terms);
}

void report_lab(const json_t *result, const char *path)
{
    char *design = describe_design(result);
    report_t *report = report_new("Trader experiment", design);
    g_free(design);
    report_answer(report, result);
    if (json_object_get(result, "generations"))
        report_search(report, result);
    else
        report_markets(report, result);
    report_finish(report, path);
}
