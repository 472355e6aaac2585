#include "lab/run.h"

#include "common/errors.h"
#include "common/progress.h"
#include "common/results.h"
#include "common/tasks.h"

static json_t *add_score(json_t *row, const qbid_lab_score_t *score)
{
    set_sample_mean(row, "efficiency", &score->efficiency);
    set_sample_mean(row, "alpha", &score->alpha);
    if (score->loss.count)
        set_sample_mean(row, "loss", &score->loss);
    else
        set_sample_mean(row, "trades", &score->trades);
    return row;
}

static double trade_value(const qbid_lab_t *lab, qbid_lab_column_t column,
                          size_t trade)
{
    size_t count = 0;
    return qbid_lab_trades(lab, column, &count)[trade];
}

static void write_trade(csv_writer_t *csv, const lab_market_t *market,
                        uint64_t seed, size_t trade)
{
    const json_t *groups = json_object_get(market->result, "traders");
    csv_text(csv, get_text(market->result, "market"));
    csv_number(csv, (double)seed);
    for (int column = QBID_LAB_PERIOD; column <= QBID_LAB_PRICE; column++)
        csv_number(csv, trade_value(market->lab, column, trade));
    for (int side = QBID_LAB_BUYERS; side <= QBID_LAB_SELLERS; side++) {
        double group =
            trade_value(market->lab, QBID_LAB_BUYER_GROUP + side, trade);
        csv_text(csv,
                 get_text(json_array_get(groups, (size_t)group), "strategy"));
        csv_number(
            csv, trade_value(market->lab, QBID_LAB_BUYER_LIMIT + side, trade));
    }
    csv_end_row(csv);
}

static json_t *describe_trade(const qbid_lab_t *lab, size_t trade)
{
    return json_pack("{sisisf}", "period",
                     (int)trade_value(lab, QBID_LAB_PERIOD, trade), "turn",
                     (int)trade_value(lab, QBID_LAB_TURN, trade), "price",
                     trade_value(lab, QBID_LAB_PRICE, trade));
}

static void add_scores(const qbid_lab_t *lab, json_t *result)
{
    qbid_lab_score_t score = {.size = sizeof score};
    qbid_lab_score(lab, 0, &score, NULL);
    set_figure(add_score(result, &score), "orders", (double)score.orders);
    json_t *periods = json_array();
    for (int i = 1; qbid_lab_score(lab, i, &score, NULL) == QBID_OK; i++)
        json_array_append_new(
            periods, add_score(json_pack("{si}", "period", i), &score));
    json_object_set_new(result, "periods", periods);

    qbid_lab_group_t group = {.size = sizeof group};
    for (size_t i = 0; qbid_lab_group(lab, i, &group, NULL) == QBID_OK; i++) {
        json_t *row = json_array_get(json_object_get(result, "traders"), i);
        set_sample_mean(row, "profit", &group.profit);
        set_sample_mean(row, "excess", &group.excess);
    }
}

static void run_market(size_t index, void *data)
{
    const lab_run_t *run = data;
    const lab_market_t *market = &run->markets[index];
    json_t *first_trades = json_array();
    for (uint64_t i = 0; i < run->seeds; i++) {
        qbid_error_t err;
        qbid_status_t status;
        while ((status = qbid_lab_step(market->lab, &err)) != QBID_DONE)
            check_usage(status, &err);
        size_t trades = 0;
        qbid_lab_trades(market->lab, QBID_LAB_PRICE, &trades);
        for (size_t trade = 0; trade < trades; trade++) {
            if (run->trades)
                write_trade(run->trades, market, run->first_seed + i, trade);
            if (i == 0)
                json_array_append_new(first_trades,
                                      describe_trade(market->lab, trade));
        }
        tasks_advance(1);
    }
    add_scores(market->lab, market->result);
    json_object_set_new(market->result, "first_seed_trades", first_trades);
}

json_t *lab_compare(lab_run_t *run)
{
    tasks_run(
        &(tasks_t){.count = run->count,
                   .run = run_market,
                   .data = run,
                   .threads = run->trades ? 1 : 0, /* Rows keep their order. */
                   .label = "seeds",
                   .work = run->count * run->seeds});
    json_t *markets = json_array();
    for (size_t i = 0; i < run->count; i++) {
        json_array_append_new(markets, run->markets[i].result);
        qbid_lab_free(run->markets[i].lab);
    }
    return json_pack("{so}", "markets", markets);
}

json_t *lab_evolve(qbid_lab_search_t *search, uint64_t generations,
                   uint64_t seeds)
{
    qbid_error_t err;
    json_t *history = json_array();
    for (uint64_t i = 0; i < generations; i++) {
        double loss = 0;
        progress_show("generations", (double)i, (double)generations);
        check_input(qbid_lab_search_step(search, &loss, &err), &err);
        json_array_append_new(history, json_pack("{sisf}", "generation",
                                                 (int)i + 1, "loss", loss));
    }
    progress_clear();

    json_t *ranges = json_array();
    qbid_lab_range_t range = {.size = sizeof range};
    for (size_t i = 0;
         qbid_lab_search_range(search, i, &range, NULL) == QBID_OK; i++)
        json_array_append_new(
            ranges, json_pack("{sssssssfsf}", "side", range.side, "rule",
                              range.rule, "parameter", range.parameter, "low",
                              range.low, "high", range.high));
    qbid_lab_score_t before = {.size = sizeof before}, after = before;
    check_input(qbid_lab_search_score(search, seeds, &before, &after, &err),
                &err);
    return json_pack("{s[oo]soso}", "markets",
                     add_score(json_pack("{ss}", "market", "default"), &before),
                     add_score(json_pack("{ss}", "market", "evolved"), &after),
                     "parameters", ranges, "generations", history);
}
