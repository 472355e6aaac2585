/* qbid lab: the classic experiments on traders in a double auction. */
#include "commands.h"
#include "common/arguments.h"
#include "common/output_file.h"
#include "common/values.h"
#include "lab/experiment.h"
#include "lab/search.h"
#include "lab/show.h"
#include "report/report.h"

#define MAX_TRADERS 1000 /* On one side. */
#define MAX_PRICE 1e9
#define MAX_SEED ((uint64_t)1 << 52)
#define TURNS_PER_TRADER 30

typedef struct request {
    char *traders, *lists[SIDES], *schedule, *limits[SIDES];
    char *min_price, *max_price, *tick, *periods, *turns, *seed, *seeds;
    char *evolve, *generations, *population, *trials;
    char *options_of, *trades, *report;
    gboolean json;
} request_t;

static const char *const schedule_names[] = {
    "reference", "flat-supply", "excess-demand", "excess-supply", NULL};
#define STAIRS "75,100,125,150,175,200,225,250,275,300,325"
static const char *const schedules[][SIDES] = {
    {STAIRS, STAIRS},
    {STAIRS, "200x11"},
    {"200x11", "50x6"},
    {"320x6", "200x11"},
};

/* Snipers alone never trade, so they are not among these. */
static const char *const classics[] = {"zic", "zip", "gd", "mgd", "gdx", "aa"};

static GArray *parse_limits(const char *option, const char *list,
                            const design_t *design)
{
    GArray *limits = g_array_new(false, false, sizeof(double));
    char **items = g_strsplit(list, ",", -1);
    for (char **item = items; *item; item++) {
        char **parts = g_strsplit(*item, "x", 2);
        double limit =
            number_value(option, parts[0] ? g_strstrip(parts[0]) : "", 0,
                         design->min_price, design->max_price);
        uint64_t copies = count_value(option, parts[1], 1, 1, MAX_TRADERS);
        if (limits->len + copies > MAX_TRADERS)
            die_usage("%s: a side has at most %d traders", option, MAX_TRADERS);
        while (copies--)
            g_array_append_val(limits, limit);
        g_strfreev(parts);
    }
    g_strfreev(items);
    return limits;
}

static design_t make_design(const request_t *request)
{
    static const char *const options[SIDES] = {"--buyer-limits",
                                               "--seller-limits"};
    design_t design = {0};
    design.min_price = number_value("--min-price", request->min_price, 1,
                                    1 / MAX_PRICE, MAX_PRICE);
    design.max_price = number_value("--max-price", request->max_price, 500,
                                    design.min_price, MAX_PRICE);
    design.tick = number_value("--tick", request->tick, 1, 0, design.max_price);
    int schedule =
        choice_value("--schedule", request->schedule, 0, schedule_names);
    for (int side = 0; side < SIDES; side++)
        design.limits[side] =
            parse_limits(options[side],
                         request->limits[side] ? request->limits[side]
                                               : schedules[schedule][side],
                         &design);
    design.periods =
        (unsigned)count_value("--periods", request->periods, 10, 1, 10000);
    design.turns = (unsigned)count_value(
        "--turns", request->turns, TURNS_PER_TRADER * design_traders(&design),
        1, 10000000);
    design_solve(&design);
    if (design.best_surplus == 0)
        die_usage(
            "no buyer's limit is above a seller's, so there is nothing to "
            "gain from trade");
    return design;
}

static GPtrArray *make_lineups(const request_t *request, const design_t *design)
{
    GPtrArray *lineups = g_ptr_array_new();
    if (request->traders || request->lists[BUYERS] || request->lists[SELLERS]) {
        const char *both = request->traders ? request->traders : "zip";
        const char *lists[SIDES];
        for (int side = 0; side < SIDES; side++)
            lists[side] = request->lists[side] ? request->lists[side] : both;
        g_ptr_array_add(lineups, lineup_new(design, lists));
        return lineups;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(classics); i++) {
        const char *lists[SIDES] = {classics[i], classics[i]};
        g_ptr_array_add(lineups, lineup_new(design, lists));
    }
    return lineups;
}

static json_t *compare(const request_t *request, experiment_t experiment)
{
    if (request->generations || request->population || request->trials)
        die_usage("--generations, --population and --trials need --evolve");
    GPtrArray *lineups = make_lineups(request, experiment.design);
    csv_writer_t trades;
    if (request->trades) {
        trades = csv_open(request->trades, TRADES_HEADER);
        experiment.trades = &trades;
    }
    json_t *markets = json_array();
    for (guint i = 0; i < lineups->len; i++) {
        json_array_append_new(markets,
                              experiment_run(&experiment, lineups->pdata[i]));
        lineup_free(lineups->pdata[i]);
    }
    g_ptr_array_unref(lineups);
    if (experiment.trades)
        csv_close(&trades);
    return json_pack("{siso}", "first_period",
                     (int)first_settled_period(experiment.design) + 1,
                     "markets", markets);
}

static json_t *evolve(const request_t *request, experiment_t experiment)
{
    static const char *const encodings[] = {"zip8", "zip60", NULL};
    if (request->traders || request->lists[BUYERS] || request->lists[SELLERS] ||
        request->trades)
        die_usage("--evolve makes its own traders, so it takes no --traders, "
                  "--buyers, --sellers or --trades");
    search_t search = {
        .design = experiment.design,
        .genes = choice_value("--evolve", request->evolve, 0, encodings) ? ZIP60
                                                                         : ZIP8,
        .generations = (unsigned)count_value(
            "--generations", request->generations, 25, 1, 100000),
        .population = (unsigned)count_value("--population", request->population,
                                            24, 2, 10000),
        .trials =
            (unsigned)count_value("--trials", request->trials, 6, 1, 10000),
        .test_seeds = experiment.seeds,
        .seed = experiment.first_seed,
    };
    json_t *result = search_run(&search);
    set_figure(result, "first_period", 1);
    return result;
}

static void remark_on_unused(const request_t *request)
{
    if (request->limits[BUYERS] && request->limits[SELLERS])
        remark_if_given(request->schedule, "--schedule",
                        "both sides have their own limits");
    if (request->lists[BUYERS] && request->lists[SELLERS])
        remark_if_given(request->traders, "--traders",
                        "--buyers and --sellers replace it");
}

static void run(const request_t *request)
{
    const outputs_t outputs = {NULL, request->trades, request->report,
                               request->json};
    output_check(outputs);
    remark_on_unused(request);
    design_t design = make_design(request);
    experiment_t experiment = {
        .design = &design,
        .first_seed = count_value("--seed", request->seed, 1, 0, MAX_SEED),
        .seeds = count_value("--seeds", request->seeds, 100, 1, 1000000),
    };
    json_t *result = (request->evolve ? evolve : compare)(request, experiment);
    set_figure(result, "buyers", design.limits[BUYERS]->len);
    set_figure(result, "sellers", design.limits[SELLERS]->len);
    set_figure(result, "equilibrium", design.equilibrium);
    set_figure(result, "best_surplus", design.best_surplus);
    set_figure(result, "periods", design.periods);
    set_figure(result, "turns", design.turns);
    set_figure(result, "seeds", (double)experiment.seeds);

    if (request->report)
        report_lab(result, request->report);
    if (request->json)
        print_json(result);
    else if (!output_takes_stdout(outputs))
        (request->evolve ? print_search : print_markets)(result);
    json_decref(result);
    for (int side = 0; side < SIDES; side++)
        g_array_unref(design.limits[side]);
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
