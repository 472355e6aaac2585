#include "market/harness.h"

START_TEST(the_worked_example_holds_whatever_the_bids)
{
    const order_t orders[] = {{0, 4, 1}, {0, 6, 1}, {1, 4, 2}, {2, 1, 5}};
    const double ends[] = {4, 6, 8, 7};
    harness_t *h = open_market("fifo", "", 2);

    for (size_t i = 0; i < 4; i++) {
        order_t order = orders[i];
        order.bid = _i * 100.0 * (double)i;
        submit(h, order);
    }
    run_until(h, INFINITY);
    for (size_t i = 0; i < 4; i++) {
        ck_assert_uint_eq(h->jobs[i].provider, i % 2);
        assert_near(h->jobs[i].end, ends[i]);
        assert_near(h->jobs[i].paid, 0.0);
    }
    assert_near(total_utility(h), -49.0);
    close_market(h);
}
END_TEST

START_TEST(there_is_one_offer_and_no_price)
{
    harness_t *h = open_market("fifo", "", 2);
    qbid_offer_t offers[8];
    qbid_bid_t price = QBID_BID(1);

    submit(h, (order_t){0, 4, 1});
    submit(h, (order_t){0, 3, 1});
    ck_assert_uint_eq(quote(h, (order_t){1, 2, 1}, offers), 1);
    ck_assert_uint_eq(offers[0].provider, 1);
    assert_near(offers[0].completion, 5 * HOUR);
    assert_fails(try_submit(h, (order_t){1, 2, 1}, 0), QBID_ERR_REFUSED,
                 "makes no offer");
    assert_ok(try_submit(h, (order_t){1, 2, 1}, 1));
    assert_fails(qbid_market_ask(h->market, 0, &price, &error),
                 QBID_ERR_REFUSED, "no prices in fifo");
    close_market(h);
}
END_TEST

START_TEST(the_queue_follows_real_run_times_at_no_charge)
{
    harness_t *h = open_market("fifo", "", 1);
    const fate_t *slow = submit(h, (order_t){0, 1, 1, .run_time = 3});
    const fate_t *quick = submit(h, (order_t){0, 5, 1, .run_time = 1});
    const fate_t *last = submit(h, (order_t){0, 1, 9});

    run_until(h, INFINITY);
    assert_near(quick->start, 3.0);
    assert_near(last->start, 4.0);
    assert_near(slow->paid, 0.0);
    assert_near(last->paid, 0.0);
    close_market(h);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_worked_example_holds_whatever_the_bids, 0,
                        2);
    tcase_add_test(tests, there_is_one_offer_and_no_price);
    tcase_add_test(tests, the_queue_follows_real_run_times_at_no_charge);
}
