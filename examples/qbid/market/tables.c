/* The result as tables, for the terminal and for the report. */
#include "common/errors.h"
#include "market/market.h"
#include "report/report.h"

#include <string.h>

static const column_t setup_columns[] = {
    {"workload", "Workload", STYLE_TEXT},
    {"jobs", "Jobs", STYLE_NUMBER},
    {"machines", "Machines", STYLE_NUMBER},
    {"cpus", "Processors", STYLE_NUMBER},
    {"load", "Load", STYLE_NUMBER, 2},
    {"valuation_spread", "Valuation spread", STYLE_NUMBER, 2},
    {"durations", "Declared durations", STYLE_TEXT},
    {"model", "Profiler", STYLE_TEXT},
    {"seeds", "Seeds", STYLE_NUMBER},
    {0},
};

static const term_t terms[] = {
    {"dlgm", "The Decentralized Local Greedy Mechanism: a job picks a "
             "machine's queue, and pays the jobs that it passes."},
    {"fifo", "First in, first out: bids are ignored, and nothing is paid."},
    {"cda",
     "A continuous double auction: jobs' bids meet the asks of idle machines."},
    {"share", "Proportional share: jobs share a machine at speeds in "
              "proportion to their bids."},
    {"pay-as-bid",
     "As proportional share, but high bids get more than their proportion."},
    {"cluster", "Bids weigh the planner's order, and a job pays for the delay "
                "that it causes."},
    {"truth",
     "Bids its valuation, which is what an hour costs the job's owner."},
    {"adaptive", "Learns what to bid, and spreads an allowance over its jobs."},
    {"q", "The Q-Strategy: learns a bid for each class of job by Q-learning."},
    {"zic", "Zero Intelligence, Constrained: random prices that make no loss."},
    {"zip",
     "Zero Intelligence Plus: moves its margin towards the latest prices."},
    {"gd", "Gjerstad and Dickhaut: the price with the best expected gain, by "
           "recent orders."},
    {"mgd", "Modified Gjerstad and Dickhaut: also goes by the last period's "
            "range of prices."},
    {"gdx",
     "Gjerstad and Dickhaut, extended: also counts the chances that are left."},
    {"kaplan",
     "Kaplan's sniper: waits, and takes a good price at the last moment."},
    {"aa", "Adaptive Aggressiveness: trades more eagerly the more it risks "
           "missing out."},
    {"posted", "Asks the price in its provider's description."},
};

#define CONSUMER_COLUMNS                      \
    {"mechanism", "Mechanism", STYLE_TEXT},   \
        {"strategy", "Strategy", STYLE_TEXT}, \
    {                                         \
        "count", "Consumers", STYLE_NUMBER    \
    }

#define COST_COLUMNS                                                         \
    CONSUMER_COLUMNS,                                                        \
        {"cost",                                                             \
         "Cost per job",                                                     \
         STYLE_NUMBER,                                                       \
         2,                                                                  \
         "cost_margin",                                                      \
         "The valuation for each hour in the system, plus the payment."},    \
        {"paid", "Paid", STYLE_NUMBER, 2}, {"wait", "Wait", STYLE_DURATION}, \
    {                                                                        \
        "bid_ratio", "Bid/value", STYLE_NUMBER, 2,                           \
            .meaning = "The mean bid as a multiple of the valuation."        \
    }

#define WAIT_COLUMNS                                                   \
    CONSUMER_COLUMNS,                                                  \
        {"weighted_wait",                                              \
         "Weighted wait",                                              \
         STYLE_NUMBER,                                                 \
         2,                                                            \
         "weighted_wait_margin",                                       \
         "The mean of a job's valuation times its hours of waiting."}, \
        {"wait", "Mean wait", STYLE_DURATION},                         \
        {"max_wait", "Longest", STYLE_DURATION},                       \
    {                                                                  \
        "paid", "Paid", STYLE_NUMBER, 2,                               \
            .meaning = "Allowance money for each job."                 \
    }

static const column_t cost_columns[] = {COST_COLUMNS, {0}};
static const column_t wait_columns[] = {WAIT_COLUMNS, {0}};

static const column_t gain_columns[] = {
    COST_COLUMNS,
    {"gain", "Gain %", STYLE_SIGNED, 2, "gain_margin",
     "The cost saved, against the same jobs with every bid truthful."},
    {"time_gain", "In time %", STYLE_SIGNED, 2,
     .meaning = "The same without the payments."},
    {"seeds_won", "Seeds won", STYLE_NUMBER,
     .meaning = "The seeds on which the gain was above 0."},
    {0},
};

static const column_t wait_gain_columns[] = {
    WAIT_COLUMNS,
    {"baseline_weighted_wait", "Without bids", STYLE_NUMBER, 2,
     .meaning = "The weighted wait of the same jobs under the same planner "
                "when nobody bids."},
    {"wait_gain", "Gain %", STYLE_SIGNED, 1, "wait_gain_margin",
     "The part of that which the bids save."},
    {0},
};

static const column_t forecast_columns[] = {
    {"mechanism", "Mechanism", STYLE_TEXT},
    {"accuracy", "Forecast accuracy", STYLE_NUMBER, 3,
     .meaning =
         "The smaller of the declared and the real run time over the larger."},
    {"request_accuracy", "Users' requests", STYLE_NUMBER, 3,
     .meaning = "The same for the times that users asked for."},
    {"mean_error", "Mean error", STYLE_DURATION},
    {0},
};

static const column_t seller_columns[] = {
    {"mechanism", "Mechanism", STYLE_TEXT},
    {"strategy", "Sellers", STYLE_TEXT},
    {"count", "Machines", STYLE_NUMBER},
    {"utilisation", "Busy", STYLE_PERCENT, 1},
    {"price", "Price", STYLE_NUMBER, 2, .meaning = "Money for each busy hour."},
    {"profit", "Profit per hour", STYLE_NUMBER, 3, "profit_margin",
     "For each machine, with its idle hours."},
    {0},
};

static const column_t unserved_columns[] = {
    {"mechanism", "Mechanism", STYLE_TEXT},
    {"strategy", "Strategy", STYLE_TEXT},
    {"jobs", "Jobs", STYLE_NUMBER, .meaning = "The total over the seeds."},
    {"completed", "Completed", STYLE_NUMBER,
     .meaning = "Only these count in costs, waits and gains."},
    {"refused", "Refused", STYLE_NUMBER},
    {"expired", "Expired", STYLE_NUMBER},
    {"cancelled", "Cancelled", STYLE_NUMBER},
    {0},
};

static const column_t refusal_columns[] = {
    {"mechanism", "Mechanism", STYLE_TEXT},
    {"jobs", "Refused", STYLE_NUMBER},
    {"first_job", "First job", STYLE_TEXT},
    {"reason", "Reason", STYLE_TEXT},
    {0},
};

static json_t *add_row(json_t *rows, const json_t *mechanism, json_t *figures)
{
    json_t *row = json_copy(figures);

    json_object_set(row, "mechanism", json_object_get(mechanism, "mechanism"));
    json_array_append_new(rows, row);
    return row;
}

/* A row for each element of each mechanism's member `key`. */
static json_t *rows_of(const json_t *mechanisms, const char *key,
                       bool with_whole, bool only_unserved)
{
    json_t *rows = json_array();

    for (size_t i = 0; i < json_array_size(mechanisms); i++) {
        json_t *mechanism = json_array_get(mechanisms, i);
        json_t *member = json_object_get(mechanism, key);
        double count = 0;
        if (only_unserved &&
            get_figure(mechanism, "completed") == get_figure(mechanism, "jobs"))
            continue;
        if (json_is_object(member))
            add_row(rows, mechanism, member);
        for (size_t k = 0; k < json_array_size(member); k++)
            count += get_figure(
                add_row(rows, mechanism, json_array_get(member, k)), "count");
        if (with_whole && json_array_size(member) > 1) {
            json_t *row = add_row(rows, mechanism, mechanism);
            set_text(row, "strategy", "(all)");
            set_figure(row, "count", count);
        }
    }
    return rows;
}

/* Takes the rows over, and shows nothing if there are none. */
static void show_table(report_t *report, const char *title,
                       const column_t *columns, json_t *rows)
{
    if (json_array_size(rows) && report) {
        report_heading(report, title);
        report_table(report, columns, rows);
    } else if (json_array_size(rows)) {
        putchar('\n');
        print_table(columns, rows);
        print_meanings(columns);
    }
    json_decref(rows);
}

/* Whether a row is about a mechanism or strategy, with any options. */
static bool mentions(const json_t *rows, const char *name)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *strategy = get_text(row, "strategy");
        if (g_str_equal(get_text(row, "mechanism"), name) ||
            (g_str_has_prefix(strategy, name) &&
             strcspn(strategy, ":") == strlen(name)))
            return true;
    }
    return false;
}

static void explain_names(const json_t *mechanisms, report_t *report)
{
    json_t *consumers = rows_of(mechanisms, "strategies", false, false);
    json_t *sellers = rows_of(mechanisms, "sellers", false, false);
    term_t used[G_N_ELEMENTS(terms) + 1] = {{0}};
    size_t count = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(terms); i++)
        if (mentions(consumers, terms[i].name) ||
            mentions(sellers, terms[i].name))
            used[count++] = terms[i];
    if (report) {
        report_terms(report, used);
    } else {
        putchar('\n');
        print_terms(used);
    }
    json_decref(consumers);
    json_decref(sellers);
}

static bool has_gains(const json_t *result)
{
    return json_object_get(
        json_array_get(json_object_get(result, "mechanisms"), 0), "gain");
}

void market_show_tables(const json_t *result, report_t *report)
{
    static const column_t *const columns[2][2] = {
        {cost_columns, gain_columns}, {wait_columns, wait_gain_columns}};
    const json_t *all = json_object_get(result, "mechanisms");

    show_table(report, "Forecasts", forecast_columns,
               rows_of(all, "forecasts", false, false));
    show_table(report, "Consumers",
               columns[market_is_on_cluster(result)][has_gains(result)],
               rows_of(all, "strategies", true, false));
    show_table(report, "Sellers", seller_columns,
               rows_of(all, "sellers", false, false));
    show_table(report, "Jobs that did not complete", unserved_columns,
               rows_of(all, "strategies", false, true));
    show_table(report, "Reasons for refusal", refusal_columns,
               rows_of(all, "refusals", false, false));
    if (!report)
        explain_names(all, NULL);
}

void market_show_setup(const json_t *result, report_t *report)
{
    const json_t *setup = json_object_get(result, "setup");

    if (report) {
        /* The workload's name is already in the title. */
        report_facts(report, setup_columns + 1, setup);
        report_paragraph(report, "%s", get_text(setup, "note"));
        explain_names(json_object_get(result, "mechanisms"), report);
        return;
    }

    char *note = printable(get_text(setup, "note"));
    print_facts(setup_columns, setup);
    printf("%s\n", note);
    if (get_figure(setup, "seeds") > 1)
        printf("Figures are means over the seeds, ± a 95%% confidence "
               "interval.\n");
    else if (has_gains(result))
        printf("On one seed a gain can be mere chance; --seeds 20 gives "
               "intervals.\n");
    g_free(note);
}
