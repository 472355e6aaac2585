/* The result as tables, for the terminal and for the report. */
#include "common/errors.h"
#include "market/market.h"
#include "report/report.h"

static const column_t setup_columns[] = {
    {"workload", "Workload", STYLE_TEXT},
    {"jobs", "Jobs", STYLE_NUMBER},
    {"machines", "Machines", STYLE_NUMBER},
    {"load", "Load", STYLE_NUMBER, 2},
    {"durations", "Declared durations", STYLE_TEXT},
    {"model", "Profiler", STYLE_TEXT},
    {"seeds", "Seeds", STYLE_NUMBER},
    {0},
};

#define COST_COLUMNS                                                         \
    {"mechanism", "Mechanism", STYLE_TEXT},                                  \
        {"strategy", "Strategy", STYLE_TEXT},                                \
        {"count", "Consumers", STYLE_NUMBER},                                \
        {"cost", "Cost per job", STYLE_NUMBER, 2, "cost_margin"},            \
        {"paid", "Paid", STYLE_NUMBER, 2}, {"wait", "Wait", STYLE_DURATION}, \
    {                                                                        \
        "bid_ratio", "Bid/value", STYLE_NUMBER, 2                            \
    }

static const column_t cost_columns[] = {COST_COLUMNS, {0}};

static const column_t gain_columns[] = {
    COST_COLUMNS,
    {"gain", "Gain %", STYLE_SIGNED, 2, "gain_margin"},
    {"time_gain", "In time %", STYLE_SIGNED, 2},
    {"seeds_won", "Seeds won", STYLE_NUMBER},
    {0},
};

static const column_t forecast_columns[] = {
    {"mechanism", "Mechanism", STYLE_TEXT},
    {"accuracy", "Forecast accuracy", STYLE_NUMBER, 3},
    {"request_accuracy", "Users' requests", STYLE_NUMBER, 3},
    {"mean_error", "Mean error", STYLE_DURATION},
    {0},
};

static const column_t seller_columns[] = {
    {"mechanism", "Mechanism", STYLE_TEXT},
    {"strategy", "Sellers", STYLE_TEXT},
    {"count", "Machines", STYLE_NUMBER},
    {"utilisation", "Busy", STYLE_PERCENT, 1},
    {"price", "Price", STYLE_NUMBER, 2},
    {"profit", "Profit per hour", STYLE_NUMBER, 3, "profit_margin"},
    {0},
};

static const column_t unserved_columns[] = {
    {"mechanism", "Mechanism", STYLE_TEXT},
    {"strategy", "Strategy", STYLE_TEXT},
    {"jobs", "Jobs", STYLE_NUMBER},
    {"completed", "Completed", STYLE_NUMBER},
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
                       const column_t *columns, json_t *rows,
                       const char *explanation)
{
    if (json_array_size(rows) && report) {
        char *text = g_strdelimit(g_strdup(explanation), "\n", ' ');
        report_heading(report, title);
        if (*text)
            report_paragraph(report, "%s", text);
        report_table(report, columns, rows);
        g_free(text);
    } else if (json_array_size(rows)) {
        putchar('\n');
        print_table(columns, rows);
        printf(*explanation ? "%s\n" : "%s", explanation);
    }
    json_decref(rows);
}

static bool has_gains(const json_t *result)
{
    return json_object_get(
        json_array_get(json_object_get(result, "mechanisms"), 0), "gain");
}

#define COST_MEANING                                                           \
    "A job's cost is its valuation for each hour in the system, plus what it " \
    "paid."

void market_show_tables(const json_t *result, report_t *report)
{
    const json_t *all = json_object_get(result, "mechanisms");
    bool gains = has_gains(result);

    show_table(report, "Forecasts", forecast_columns,
               rows_of(all, "forecasts", false, false),
               "Accuracy is the smaller of the declared and the real run time "
               "over the larger.");
    show_table(report, "Consumers", gains ? gain_columns : cost_columns,
               rows_of(all, "strategies", true, false),
               gains ? COST_MEANING
                   "\nGain is the cost saved against the same jobs with every "
                   "bid truthful;\n\"in time\" leaves out the payments."
                     : COST_MEANING);
    show_table(report, "Sellers", seller_columns,
               rows_of(all, "sellers", false, false),
               "Price is per busy hour, and profit per machine.");
    show_table(report, "Jobs that did not complete", unserved_columns,
               rows_of(all, "strategies", false, true),
               "These are totals over the seeds. Costs and gains leave such "
               "jobs out.");
    show_table(report, "Reasons for refusal", refusal_columns,
               rows_of(all, "refusals", false, false), "");
}

void market_show_setup(const json_t *result, report_t *report)
{
    const json_t *setup = json_object_get(result, "setup");

    if (report) {
        /* The workload's name is already in the title. */
        report_facts(report, setup_columns + 1, setup);
        report_paragraph(report, "%s", get_text(setup, "note"));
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
