#include "market/harness.h"

static void assert_event(const harness_t *h, size_t index,
                         qbid_event_kind_t kind, double price)
{
    ck_assert_uint_lt(index, h->event_count);
    ck_assert_int_eq(h->events[index].kind, kind);
    assert_near(h->events[index].price, price);
}

START_TEST(trades_happen_at_the_resting_price)
{
    harness_t *h = open_market("cda", "quote-clock=0", 2);

    ask(h, 0, 3);
    ask(h, 1, 2);
    run_until(h, 0);
    h->event_count = 0;

    const fate_t *first = submit(h, (order_t){0, 2, 4});
    const fate_t *second = submit(h, (order_t){1, 1, 2.5});
    while (!first->ends)
        step(h, INFINITY);
    ask(h, 1, 2.2);
    run_until(h, INFINITY);

    ck_assert_uint_eq(first->provider, 1);
    assert_near(utility(first), -12.0);
    ck_assert_uint_eq(second->provider, 1);
    assert_near(utility(second), -7.5);
    assert_near(provider_info(h, 1).revenue, 6.5);
    assert_event(h, 0, QBID_EVENT_ASK_TAKEN, 2);
    assert_event(h, 1, QBID_EVENT_BID, 2.5);
    assert_near(h->events[1].best_ask, 3.0);
    ck_assert(!(h->events[1].present & QBID_EVENT_HAS_BEST_BID));
    assert_event(h, 2, QBID_EVENT_BID_TAKEN, 2.5);
    assert_near(h->events[2].time, 2 * HOUR);
    assert_event(h, 3, QBID_EVENT_ASK, 2.2);
    close_market(h);
}
END_TEST

START_TEST(bids_go_by_price_and_then_time)
{
    harness_t *h = open_market("cda", "", 1);

    submit(h, (order_t){0, 1, 1});

    const fate_t *low = submit(h, (order_t){0, 1, 2});
    const fate_t *high = submit(h, (order_t){0, 1, 3});
    const fate_t *equal = submit(h, (order_t){0, 1, 3});
    run_until(h, INFINITY);
    assert_near(high->start, 1.0);
    assert_near(equal->start, 2.0);
    assert_near(low->start, 3.0);
    assert_near(low->paid, 2.0);
    close_market(h);
}
END_TEST

START_TEST(asks_go_by_price_and_then_time)
{
    harness_t *h = open_market("cda", "", 3);
    qbid_offer_t offers[8];

    ask(h, 2, 1);
    ask(h, 1, 1);
    ask(h, 0, 2);
    ask(h, 2, 1); /* The same price keeps its place. */
    ck_assert_uint_eq(quote(h, (order_t){0, 2, 0.5}, offers), 0);
    ck_assert_uint_eq(quote(h, (order_t){0, 2, 5}, offers), 1);
    assert_near(offers[0].payment, 2.0);
    for (uint64_t i = 0; i < 3; i++)
        ck_assert_uint_eq(job_info(h, submit(h, (order_t){0, 2, 5})).provider,
                          2 - i);
    close_market(h);
}
END_TEST

START_TEST(a_new_bid_replaces_the_old_one)
{
    harness_t *h = open_market("cda", "reserve=1", 1);
    qbid_bid_t lower = QBID_BID(0.1);
    qbid_bid_t higher = QBID_BID(6);

    ask(h, 0, 5);

    const fate_t *job = submit(h, (order_t){0, 2, 9, .bid = 3});
    assert_ok(qbid_market_rebid(h->market, job->ticket, &lower, &error));
    assert_near(job_info(h, job).bid, 1.0);
    run_until(h, 1);
    assert_ok(qbid_market_rebid(h->market, job->ticket, &higher, &error));
    assert_fails(qbid_market_rebid(h->market, job->ticket, &higher, &error),
                 QBID_ERR_REFUSED, "not in an order book");
    run_until(h, INFINITY);
    assert_near(job->start, 1.0);
    assert_near(job->paid, 10.0);
    close_market(h);
}
END_TEST

START_TEST(a_low_bid_is_raised_to_the_reserve_but_not_past_its_cap)
{
    harness_t *h = open_market("cda", "reserve=1", 0);

    add_machine(h, 4, 0.5, 0, QBID_CHARGE_USE);
    add_machine(h, 64, 3, 0, QBID_CHARGE_USE);
    assert_fails(try_submit(h, (order_t){0, 1, 0.9}, QBID_ANY_PROVIDER),
                 QBID_ERR_REFUSED, "below the reserve price: 0.9 against 1");
    assert_fails(
        try_submit(h, (order_t){0, 1, 2, .cpus = 32}, QBID_ANY_PROVIDER),
        QBID_ERR_REFUSED, "2 against 3");

    const fate_t *small = submit(h, (order_t){0, 1, 2, .bid = 0.1});
    const fate_t *large =
        submit(h, (order_t){0, 1, 2, .max_bid = 4, .cpus = 32});
    assert_near(job_info(h, small).bid, 1.0);
    assert_near(job_info(h, large).bid, 3.0);
    run_until(h, INFINITY);
    assert_near(small->paid, 0.5);
    assert_near(large->paid, 3.0);
    close_market(h);
}
END_TEST

START_TEST(an_ask_passes_over_bids_that_do_not_fit)
{
    harness_t *h = open_market("cda", "", 0);

    add_machine(h, 4, 0, 0, QBID_CHARGE_USE);
    add_machine(h, 64, 0, 0, QBID_CHARGE_USE);
    submit(h, (order_t){0, 1, 1});
    submit(h, (order_t){0, 5, 1});

    const fate_t *large = submit(h, (order_t){0, 1, 9, .cpus = 32});
    const fate_t *small = submit(h, (order_t){0, 1, 2, .cpus = 2});
    run_until(h, INFINITY);
    assert_near(small->start, 1.0);
    assert_near(large->start, 5.0);
    close_market(h);
}
END_TEST

START_TEST(the_charging_model_decides_what_an_early_end_costs)
{
    const struct {
        qbid_charging_t charging;
        double run_time, paid;
    } cases[] = {{QBID_CHARGE_USE, 1, 2},
                 {QBID_CHARGE_SLOT, 1, 8},
                 {QBID_CHARGE_USE, 5, 10},
                 {QBID_CHARGE_SLOT, 5, 10}};
    harness_t *h = open_market("cda", "", 0);

    add_machine(h, 0, 2, 0, cases[_i].charging);

    const fate_t *job =
        submit(h, (order_t){0, 4, 3, .run_time = cases[_i].run_time});
    run_until(h, INFINITY);
    assert_near(job->end, cases[_i].run_time);
    assert_near(job->paid, cases[_i].paid);
    close_market(h);
}
END_TEST

START_TEST(the_clock_repeats_the_best_quotes_until_nothing_moves)
{
    harness_t *h = open_market("cda", "quote-clock=3600", 2);

    ask(h, 0, 7);
    ask(h, 1, 5);
    submit(h, (order_t){0, 1, 2});
    run_until(h, 2);
    ck_assert_uint_eq(h->event_count, 5);
    assert_event(h, 0, QBID_EVENT_BID, 2);
    assert_event(h, 1, QBID_EVENT_ASK, 5);
    ck_assert_uint_eq(h->events[1].repeated, 0);
    assert_event(h, 2, QBID_EVENT_BID, 2);
    ck_assert_uint_eq(h->events[2].repeated, 1);
    ck_assert_uint_eq(h->events[3].repeated, 1);
    assert_near(qbid_market_next_event(h->market), 3 * HOUR);

    run_until(h, INFINITY);
    ck_assert_uint_eq(h->event_count, 1 + 2 * 64);
    ck_assert(isinf(qbid_market_next_event(h->market)));
    ask(h, 1, 4);
    assert_near(qbid_market_next_event(h->market), 65 * HOUR);
    close_market(h);
}
END_TEST

START_TEST(a_machine_without_an_ask_does_not_trade)
{
    harness_t *h = open_market("cda", "", 1);
    const fate_t *first = submit(h, (order_t){0, 1, 2});

    assert_ok(qbid_market_ask(h->market, 0, NULL, &error));

    const fate_t *second = submit(h, (order_t){2, 1, 2});
    run_until(h, 4);
    ck_assert_int_eq(first->ends, 1);
    ck_assert_int_eq(second->starts, 0);
    ask(h, 0, 1);
    run_until(h, INFINITY);
    assert_near(second->start, 4.0);
    close_market(h);
}
END_TEST

START_TEST(the_going_rate_is_the_best_ask_or_else_the_last_trade)
{
    harness_t *h = open_market("cda", "", 1);
    const order_t order = {0, 1, 4};

    ask(h, 0, 3);

    qbid_context_t context = context_for(h, order);
    assert_near(context.best_ask, 3.0);
    assert_near(context.price, 3.0);
    submit(h, order);
    submit(h, order);
    context = context_for(h, order);
    ck_assert(!(context.present & QBID_CONTEXT_BEST_ASK));
    assert_near(context.best_bid, 4.0);
    assert_near(context.price, 3.0);
    close_market(h);
}
END_TEST

START_TEST(a_highest_payment_limits_a_new_bid_and_an_overrun)
{
    harness_t *h = open_market("cda", "", 1);
    qbid_bid_t higher = QBID_BID(9);

    submit(h, (order_t){0, 1, 1});

    const fate_t *job =
        submit(h, (order_t){0, 2, 1, .run_time = 10, .max_payment = 6});
    assert_ok(qbid_market_rebid(h->market, job->ticket, &higher, &error));
    assert_near(job_info(h, job).bid, 3.0);
    run_until(h, INFINITY);
    assert_near(job->end, 11.0);
    assert_near(job->paid, 6.0);
    close_market(h);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_highest_payment_limits_a_new_bid_and_an_overrun);
    tcase_add_test(tests, trades_happen_at_the_resting_price);
    tcase_add_test(tests, bids_go_by_price_and_then_time);
    tcase_add_test(tests, asks_go_by_price_and_then_time);
    tcase_add_test(tests, a_new_bid_replaces_the_old_one);
    tcase_add_test(tests,
                   a_low_bid_is_raised_to_the_reserve_but_not_past_its_cap);
    tcase_add_test(tests, an_ask_passes_over_bids_that_do_not_fit);
    tcase_add_loop_test(
        tests, the_charging_model_decides_what_an_early_end_costs, 0, 4);
    tcase_add_test(tests,
                   the_clock_repeats_the_best_quotes_until_nothing_moves);
    tcase_add_test(tests, a_machine_without_an_ask_does_not_trade);
    tcase_add_test(tests,
                   the_going_rate_is_the_best_ask_or_else_the_last_trade);
}
