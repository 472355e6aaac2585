/* The result as tables, for the terminal and for the report. */
#include "common/errors.h"
#include "market/summary.h"

const column_t setup_columns[] = {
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

static void add_rows(json_t *rows, const json_t *mechanism, const char *key)
{
    const json_t *list = json_object_get(mechanism, key);

    for (size_t i = 0; i < json_array_size(list); i++)
        add_row(rows, mechanism, json_array_get(list, i));
}

static void add_cost_rows(json_t *rows, json_t *mechanism)
{
    const json_t *strategies = json_object_get(mechanism, "strategies");
    double consumers = 0;

    add_rows(rows, mechanism, "strategies");
    if (json_array_size(strategies) < 2)
        return;
    for (size_t i = 0; i < json_array_size(strategies); i++)
        consumers += get_figure(json_array_get(strategies, i), "count");

    json_t *row = add_row(rows, mechanism, mechanism);
    set_text(row, "strategy", "(all)");
    set_figure(row, "count", consumers);
}

size_t result_tables(const json_t *result, table_t tables[RESULT_TABLES])
{
    const json_t *mechanisms = json_object_get(result, "mechanisms");
    table_t forecasts = {"Forecasts",
                         "Accuracy is the smaller of the declared and the real "
                         "run time over the larger.",
                         forecast_columns, json_array()};
    table_t costs = {"Consumers",
                     "A job's cost is its valuation for each hour in the "
                     "system, plus what it paid.",
                     cost_columns, json_array()};
    table_t sellers = {"Sellers",
                       "Price is per busy hour, and profit per machine.",
                       seller_columns, json_array()};
    table_t unserved = {
        "Jobs that did not complete",
        "These are totals over the seeds. Costs and gains leave "
        "such jobs out.",
        unserved_columns, json_array()};
    table_t refusals = {"Reasons for refusal", NULL, refusal_columns,
                        json_array()};

    for (size_t i = 0; i < json_array_size(mechanisms); i++) {
        json_t *mechanism = json_array_get(mechanisms, i);
        add_cost_rows(costs.rows, mechanism);
        add_rows(sellers.rows, mechanism, "sellers");
        add_rows(refusals.rows, mechanism, "refusals");
        if (json_object_get(mechanism, "forecasts"))
            add_row(forecasts.rows, mechanism,
                    json_object_get(mechanism, "forecasts"));
        if (get_figure(mechanism, "completed") < get_figure(mechanism, "jobs"))
            add_rows(unserved.rows, mechanism, "strategies");
    }
    if (json_object_get(json_array_get(mechanisms, 0), "gain")) {
        costs.columns = gain_columns;
        costs.explanation =
            "A job's cost is its valuation for each hour in the system, plus "
            "what it paid.\nGain is the cost saved against the same jobs with "
            "every bid truthful;\n\"in time\" leaves out the payments.";
    }

    const table_t all[RESULT_TABLES] = {forecasts, costs, sellers, unserved,
                                        refusals};
    size_t count = 0;
    for (size_t i = 0; i < RESULT_TABLES; i++)
        if (json_array_size(all[i].rows))
            tables[count++] = all[i];
        else
            json_decref(all[i].rows);
    return count;
}

void print_result(const json_t *result)
{
    const json_t *setup = json_object_get(result, "setup");
    char *note = cell_text(&(column_t){.key = "note"}, setup);
    table_t tables[RESULT_TABLES];
    size_t count = result_tables(result, tables);

    print_facts(setup_columns, setup);
    printf("%s\n", note);
    if (get_figure(setup, "seeds") > 1)
        printf("Figures are means over the seeds, ± a 95%% confidence "
               "interval.\n");
    else if (json_object_get(
                 json_array_get(json_object_get(result, "mechanisms"), 0),
                 "gain"))
        printf("On one seed a gain can be mere chance; --seeds 20 gives "
               "intervals.\n");
    for (size_t i = 0; i < count; i++) {
        putchar('\n');
        print_table(tables[i].columns, tables[i].rows);
        if (tables[i].explanation)
            printf("%s\n", tables[i].explanation);
        json_decref(tables[i].rows);
    }
    g_free(note);
}
