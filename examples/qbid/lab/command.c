/* qbid lab: the classic experiments on traders in a double auction. */
#include "commands.h"
#include "common/arguments.h"
#include "common/output_file.h"
#include "common/values.h"
#include "lab/run.h"
#include "lab/show.h"
#include "lab/winner.h"
#include "report/report.h"

#define MAX_SEED ((uint64_t)1 << 52)

enum {
    BUYERS = QBID_LAB_BUYERS,
    SELLERS,
    SIDES
};

typedef struct request {
    char *traders, *lists[SIDES], *schedule, *limits[SIDES];
    char *min_price, *max_price, *tick, *periods, *turns, *seed, *seeds;
    char *evolve, *generations, *population, *trials;
    char *options_of, *trades, *report;
    gboolean json;
} request_t;

/* Snipers alone never trade, so they are not among these. */
static const char *const classics[] = {"zic", "zip", "gd", "mgd", "gdx", "aa"};

/* Reads a list such as "300,250,200x4", and gives its length. */
static size_t parse_limits(const char *option, const char *list, double *limits)
{
    size_t count = 0;
    char **items = g_strsplit(list ? list : "", ",", -1);
    for (char **item = items; *item; item++) {
        char **parts = g_strsplit(**item ? *item : " ", "x", 2);
        double limit =
            number_value(option, g_strstrip(parts[0]), 0, 0, G_MAXDOUBLE);
        uint64_t copies =
            count_value(option, parts[1], 1, 1, QBID_LAB_MAX_TRADERS);
        if (count + copies > QBID_LAB_MAX_TRADERS)
            die_usage("%s: a side has at most %d traders", option,
                      QBID_LAB_MAX_TRADERS);
        while (copies--)
            limits[count++] = limit;
        g_strfreev(parts);
    }
    g_strfreev(items);
    return count;
}

/* From names and values in turn. A NULL value was not given. */
static qbid_options_t *given_options(const char *const *pairs)
{
    qbid_options_t *options = options_from_settings(NULL);
    qbid_error_t err;
    for (; pairs[0]; pairs += 2)
        if (pairs[1])
            check_input(qbid_options_set(options, pairs[0], pairs[1], &err),
                        &err);
    return options;
}

static qbid_lab_t *make_lab(const request_t *request)
{
    double values[QBID_LAB_MAX_TRADERS], costs[QBID_LAB_MAX_TRADERS];
    size_t buyers =
        parse_limits("--buyer-limits", request->limits[BUYERS], values);
    size_t sellers =
        parse_limits("--seller-limits", request->limits[SELLERS], costs);
    qbid_options_t *options = given_options(
        (const char *[]){"schedule", request->schedule, "min-price",
                         request->min_price, "max-price", request->max_price,
                         "tick", request->tick, "periods", request->periods,
                         "turns", request->turns, "seed", request->seed, NULL});
    qbid_lab_t *lab = NULL;
    qbid_error_t err;
    check_usage(qbid_lab_new(options, request->limits[BUYERS] ? values : NULL,
                             buyers, request->limits[SELLERS] ? costs : NULL,
                             sellers, &lab, &err),
                &err);
    qbid_options_free(options);
    return lab;
}

/* Adds a side's traders, and a row for each of its groups. */
static void add_side(qbid_lab_t *lab, int side, const char *list,
                     unsigned places, json_t *rows)
{
    const char *name = side == BUYERS ? "buyer" : "seller";
    qbid_lab_group_t group = {.size = sizeof group};
    qbid_error_t err;
    unsigned count = 0;
    check_usage(qbid_lab_add_traders(lab, side, list, &err), &err);
    while (qbid_lab_group(lab, json_array_size(rows), &group, NULL) ==
           QBID_OK) {
        json_array_append_new(rows, json_pack("{sosssi}", "strategy",
                                              json_text(group.label), "side",
                                              name, "count", (int)group.count));
        count += group.count;
    }
    if (count != places)
        die_usage("'%s' makes %u %ss, but the schedule has %u", list, count,
                  name, places);
}

/* `both` is for a side that has no list of its own. */
static lab_market_t make_market(const request_t *request,
                                const qbid_lab_info_t *info, const char *both)
{
    const char *buyers = request->lists[BUYERS] ? request->lists[BUYERS] : both;
    const char *sellers =
        request->lists[SELLERS] ? request->lists[SELLERS] : both;
    char *name = g_str_equal(buyers, sellers)
                     ? g_strdup(buyers)
                     : g_strdup_printf("%s / %s", buyers, sellers);
    json_t *rows = json_array();
    lab_market_t market = {
        make_lab(request),
        json_pack("{soso}", "market", json_text(name), "traders", rows)};
    add_side(market.lab, BUYERS, buyers, info->traders[BUYERS], rows);
    add_side(market.lab, SELLERS, sellers, info->traders[SELLERS], rows);
    g_free(name);
    return market;
}

static bool names_traders(const request_t *request)
{
    return request->traders || request->lists[BUYERS] ||
           request->lists[SELLERS];
}

static json_t *compare(const request_t *request, const qbid_lab_info_t *info,
                       uint64_t seeds)
{
    if (request->generations || request->population || request->trials)
        die_usage("--generations, --population and --trials need --evolve");
    lab_market_t markets[G_N_ELEMENTS(classics)];
    lab_run_t run = {markets, 0,
                     count_value("--seed", request->seed, 1, 0, MAX_SEED),
                     seeds};
    if (names_traders(request))
        markets[run.count++] = make_market(
            request, info, request->traders ? request->traders : "zip");
    else
        for (; run.count < G_N_ELEMENTS(classics); run.count++)
            markets[run.count] =
                make_market(request, info, classics[run.count]);
    csv_writer_t trades;
    if (request->trades) {
        trades = csv_open(request->trades, TRADES_HEADER);
        run.trades = &trades;
    }
    json_t *result = lab_compare(&run);
    if (run.trades)
        csv_close(&trades);
    return result;
}

static json_t *evolve(const request_t *request, const qbid_lab_t *lab,
                      uint64_t seeds)
{
    if (names_traders(request) || request->trades)
        die_usage("--evolve makes its own traders, so it takes no --traders, "
                  "--buyers, --sellers or --trades");
    qbid_options_t *options = given_options(
        (const char *[]){"genome", request->evolve, "population",
                         request->population, "trials", request->trials, NULL});
    qbid_lab_search_t *search = NULL;
    qbid_error_t err;
    check_usage(qbid_lab_search_new(lab, options, &search, &err), &err);
    json_t *result = lab_evolve(
        search,
        count_value("--generations", request->generations, 25, 1, 100000),
        seeds);
    qbid_lab_search_free(search);
    qbid_options_free(options);
    return result;
}

static void run(const request_t *request)
{
    const outputs_t outputs = {NULL, request->trades, request->report,
                               request->json, TRADES_HEADER};
    output_check(outputs);
    if (request->limits[BUYERS] && request->limits[SELLERS])
        remark_if_given(request->schedule, "--schedule",
                        "both sides have their own limits");
    if (request->lists[BUYERS] && request->lists[SELLERS])
        remark_if_given(request->traders, "--traders",
                        "--buyers and --sellers replace it");
    qbid_lab_t *lab = make_lab(request);
    qbid_lab_info_t info = {.size = sizeof info};
    qbid_lab_info(lab, &info, NULL);
    uint64_t seeds = count_value("--seeds", request->seeds, 100, 1, 1000000);
    json_t *result = request->evolve ? evolve(request, lab, seeds)
                                     : compare(request, &info, seeds);
    set_figure(result, "first_period", request->evolve ? 1 : info.first_scored);
    set_figure(result, "buyers", info.traders[BUYERS]);
    set_figure(result, "sellers", info.traders[SELLERS]);
    set_figure(result, "equilibrium", info.equilibrium);
    set_figure(result, "best_surplus", info.best_surplus);
    set_figure(result, "periods", info.periods);
    set_figure(result, "turns", info.turns);
    set_figure(result, "seeds", (double)seeds);
    lab_name_winner(result);

    if (request->report)
        report_lab(result, request->report);
    if (request->json)
        print_json(result);
    else if (!output_takes_stdout(outputs))
        (request->evolve ? print_search : print_markets)(result);
    json_decref(result);
    qbid_lab_free(lab);
}

#define VALUE(name, field, help, value)                              \
    {                                                                \
        name, 0, 0, G_OPTION_ARG_STRING, &request.field, help, value \
    }

int lab_command(int argc, char **argv)
{
    static request_t request;
    static const GOptionEntry entries[] = {
        VALUE("traders", traders,
              "The strategies on each side, such as zip or zip=6,aa=5", "LIST"),
        VALUE("buyers", lists[BUYERS], "The same for the buyers alone", "LIST"),
        VALUE("sellers", lists[SELLERS], "The same for the sellers alone",
              "LIST"),
        VALUE("list-options", options_of, "List the options of a strategy",
              "STRATEGY"),
        VALUE(
            "schedule", schedule,
            "reference (default), flat-supply, excess-demand or excess-supply",
            "NAME"),
        VALUE("buyer-limits", limits[BUYERS],
              "Your own demand, such as 300,250,200x4", "LIST"),
        VALUE("seller-limits", limits[SELLERS], "Your own supply", "LIST"),
        VALUE("min-price", min_price, "The lowest price (default 1)", "PRICE"),
        VALUE("max-price", max_price, "The highest price (default 500)",
              "PRICE"),
        VALUE("tick", tick, "The step between prices, or 0 (default 1)",
              "PRICE"),
        VALUE("periods", periods, "Trading periods (default 10)", "N"),
        VALUE("turns", turns, "Turns in a period (default 30 for each trader)",
              "N"),
        VALUE("seed", seed, "The first seed (default 1)", "N"),
        VALUE("seeds", seeds, "How many seeds (default 100)", "COUNT"),
        VALUE("evolve", evolve, "Search ZIP's parameters as zip8 or zip60",
              "GENOME"),
        VALUE("generations", generations, "Of the search (default 25)", "N"),
        VALUE("population", population, "Genomes in a generation (default 24)",
              "N"),
        VALUE("trials", trials,
              "Seeds for a genome in a generation (default 6)", "N"),
        {"trades", 0, 0, G_OPTION_ARG_FILENAME, &request.trades,
         "Write every trade as CSV", "FILE"},
        REPORT_OPTION(&request.report),
        JSON_OPTION(&request.json),
        {0},
    };
    const syntax_t syntax = {
        .summary = "Run traders against each other in a continuous double "
                   "auction, and\n"
                   "measure efficiency and Smith's alpha. Without options it "
                   "compares the\n"
                   "classic traders on the reference schedule.",
        .details =
            "Strategies: zic, zip, gd, mgd, gdx, kaplan, aa, truth, q, "
            "adaptive.\n\n"
            "Examples:\n"
            "  qbid lab --traders zip=9,kaplan=2\n"
            "  qbid lab --buyers gdx --sellers aa --schedule flat-supply\n"
            "  qbid lab --traders zip=6,gdx:discount=0.99=5\n"
            "  qbid lab --evolve zip8\n",
        .entries = entries,
    };
    parse_arguments(&syntax, argc, argv);
    if (request.options_of)
        print_library_options(qbid_strategy_option, request.options_of);
    else
        run(&request);
    free_arguments(entries);
    return EXIT_SUCCESS;
}
