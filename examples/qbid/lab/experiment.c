#include "lab/experiment.h"

#include "common/progress.h"
#include "common/results.h"
#include "lab/figure.h"

#include <math.h>

typedef struct figures {
    sample_t efficiency, alpha, trades;
} figures_t;

/* A cohort's profit, against what trading at the equilibrium would give it. */
typedef struct earnings {
    double profit, fair_profit; /* Summed over one seed. */
    sample_t profits, excesses; /* For a trader and a period, over seeds. */
} earnings_t;

typedef struct run {
    const experiment_t *experiment;
    const lineup_t *lineup;
    trader_t *traders;
    size_t *cohorts;
    figures_t settled, *by_period;
    earnings_t *earnings;
    uint64_t orders;
    json_t *first_trades;
} run_t;

static void add_figures(figures_t *figures, double efficiency, double alpha,
                        double trades)
{
    sample_add(&figures->efficiency, efficiency);
    sample_add(&figures->trades, trades);
    if (!isnan(alpha))
        sample_add(&figures->alpha, alpha);
}

static json_t *describe_figures(const figures_t *figures)
{
    json_t *object = json_object();
    set_sample(object, "efficiency", &figures->efficiency);
    set_sample(object, "alpha", &figures->alpha);
    set_sample(object, "trades", &figures->trades);
    return object;
}

static void write_trade(const run_t *run, uint64_t seed, unsigned period,
                        const trade_t *trade)
{
    csv_writer_t *csv = run->experiment->trades;
    csv_text(csv, run->lineup->name);
    csv_number(csv, (double)seed);
    csv_number(csv, period + 1);
    csv_number(csv, trade->turn + 1);
    csv_number(csv, trade->price);
    for (int side = 0; side < SIDES; side++) {
        size_t who = trade->traders[side];
        csv_text(csv, lineup_cohort(run->lineup, run->cohorts[who])->label);
        csv_number(csv, run->traders[who].limit);
    }
    csv_end_row(csv);
}

static void record_trades(run_t *run, uint64_t seed, unsigned period,
                          const GArray *trades)
{
    for (guint i = 0; i < trades->len; i++) {
        const trade_t *trade = &g_array_index(trades, trade_t, i);
        if (run->experiment->trades)
            write_trade(run, seed, period, trade);
        if (seed == run->experiment->first_seed)
            json_array_append_new(
                run->first_trades,
                json_pack("{sisisf}", "period", (int)period + 1, "turn",
                          (int)trade->turn + 1, "price", trade->price));
    }
}

static void count_earnings(run_t *run)
{
    const design_t *design = run->experiment->design;
    for (size_t i = 0; i < design_traders(design); i++) {
        earnings_t *earnings = &run->earnings[run->cohorts[i]];
        earnings->profit += run->traders[i].profit;
        earnings->fair_profit +=
            fmax(trader_margin(&run->traders[i], design->equilibrium), 0);
    }
}

static void close_earnings(run_t *run, double periods)
{
    for (guint i = 0; i < run->lineup->cohorts->len; i++) {
        earnings_t *earnings = &run->earnings[i];
        double units = periods * lineup_cohort(run->lineup, i)->count;
        sample_add(&earnings->profits, earnings->profit / units);
        sample_add(&earnings->excesses,
                   (earnings->profit - earnings->fair_profit) / units);
        earnings->profit = earnings->fair_profit = 0;
    }
}

static void run_seed(run_t *run, uint64_t seed)
{
    const design_t *design = run->experiment->design;
    lineup_make_traders(run->lineup, design, seed, run->traders, run->cohorts);
    auction_t *auction =
        auction_new(design, run->traders, design_traders(design), seed);
    figures_t settled = {0};
    for (unsigned index = 0; index < design->periods; index++) {
        period_t period = auction_run_period(auction);
        run->orders += period.orders;
        record_trades(run, seed, index, period.trades);
        add_figures(&run->by_period[index], period.efficiency, period.alpha,
                    period.trades->len);
        if (index >= first_settled_period(design)) {
            add_figures(&settled, period.efficiency, period.alpha,
                        period.trades->len);
            count_earnings(run);
        }
    }
    auction_free(auction);
    add_figures(&run->settled, sample_mean(&settled.efficiency),
                sample_mean(&settled.alpha), sample_mean(&settled.trades));
    close_earnings(run, design->periods - first_settled_period(design));
}

static json_t *describe_run(const run_t *run)
{
    json_t *periods = json_array();
    for (unsigned i = 0; i < run->experiment->design->periods; i++) {
        json_t *row = describe_figures(&run->by_period[i]);
        set_figure(row, "period", i + 1);
        json_array_append_new(periods, row);
    }
    json_t *cohorts = json_array();
    for (guint i = 0; i < run->lineup->cohorts->len; i++) {
        const cohort_t *cohort = lineup_cohort(run->lineup, i);
        json_t *row =
            json_pack("{sosssi}", "strategy", json_text(cohort->label), "side",
                      cohort->side == BUYERS ? "buyer" : "seller", "count",
                      (int)cohort->count);
        set_sample(row, "profit", &run->earnings[i].profits);
        set_sample(row, "excess", &run->earnings[i].excesses);
        json_array_append_new(cohorts, row);
    }
    json_t *market = describe_figures(&run->settled);
    set_text(market, "market", run->lineup->name);
    set_figure(market, "orders", (double)run->orders);
    json_object_set_new(market, "periods", periods);
    json_object_set_new(market, "traders", cohorts);
    json_object_set_new(market, "first_seed_trades", run->first_trades);
    return market;
}

json_t *experiment_run(const experiment_t *experiment, const lineup_t *lineup)
{
    const design_t *design = experiment->design;
    run_t run = {
        .experiment = experiment,
        .lineup = lineup,
        .traders = g_new(trader_t, design_traders(design)),
        .cohorts = g_new(size_t, design_traders(design)),
        .by_period = g_new0(figures_t, design->periods),
        .earnings = g_new0(earnings_t, lineup->cohorts->len),
        .first_trades = json_array(),
    };
    for (uint64_t i = 0; i < experiment->seeds; i++) {
        progress_show(lineup->name, (double)i, (double)experiment->seeds);
        run_seed(&run, experiment->first_seed + i);
    }
    progress_clear();
    json_t *market = describe_run(&run);
    g_free(run.traders);
    g_free(run.cohorts);
    g_free(run.by_period);
    g_free(run.earnings);
    return market;
}
