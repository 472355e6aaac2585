#include "market/harness.h"

static const char *const mechanisms[] = {"share", "pay-as-bid"};

START_TEST(shares_match_the_worked_examples)
{
    const struct {
        const char *mechanism;
        double bids[3], shares[3];
    } cases[] = {{"share", {1, 2, 4}, {1.0 / 7, 2.0 / 7, 4.0 / 7}},
                 {"pay-as-bid", {1, 3}, {1.0 / 6, 5.0 / 6}},
                 {"pay-as-bid", {1, 2, 4}, {5.0 / 48, 11.0 / 48, 2.0 / 3}}};
    harness_t *h = open_market(cases[_i].mechanism, "", 1);

    for (size_t i = 0; i < 3 && cases[_i].bids[i] > 0; i++)
        submit(h, (order_t){0, 1, cases[_i].bids[i]});
    for (size_t i = 0; i < h->job_count; i++)
        assert_near(job_info(h, &h->jobs[i]).speed, cases[_i].shares[i]);
    close_market(h);
}
END_TEST

START_TEST(two_jobs_end_and_pay_as_in_the_worked_example)
{
    const double second_end[] = {4, 3.6};
    const double second_paid[] = {12, 10.8};
    harness_t *h = open_market(mechanisms[_i], "", 1);
    qbid_offer_t offers[8];
    const fate_t *first = submit(h, (order_t){0, 2, 1});

    ck_assert_uint_eq(quote(h, (order_t){0, 3, 3}, offers), 1);
    assert_near(offers[0].completion / HOUR, second_end[_i]);
    assert_near(offers[0].payment, second_paid[_i]);

    const fate_t *second = submit(h, (order_t){0, 3, 3});
    run_until(h, 1);
    assert_near(job_info(h, second).work / HOUR, 3 / second_end[_i]);
    run_until(h, INFINITY);
    assert_near(first->end, 5.0);
    assert_near(first->paid, 5.0);
    assert_near(first->run_time, 2.0);
    assert_near(second->end, second_end[_i]);
    assert_near(second->paid, second_paid[_i]);
    assert_near(provider_info(h, 0).revenue, 5 + second_paid[_i]);
    assert_near(provider_info(h, 0).busy, 5 * HOUR);
    close_market(h);
}
END_TEST

START_TEST(a_job_joins_the_lowest_bid_total)
{
    harness_t *h = open_market(mechanisms[_i], "", 2);

    submit(h, (order_t){0, 1, 5});
    submit(h, (order_t){0, 1, 1});
    submit(h, (order_t){0, 1, 2});
    assert_near(context_for(h, (order_t){0, 1, 9}).price, 3.0);
    ck_assert_uint_eq(job_info(h, submit(h, (order_t){0, 1, 9})).provider, 1);
    ck_assert_uint_eq(job_info(h, submit(h, (order_t){0, 1, 1})).provider, 0);
    close_market(h);
}
END_TEST

START_TEST(a_machine_takes_no_bid_below_its_reserve)
{
    harness_t *h = open_market(mechanisms[_i], "", 0);

    add_machine(h, 0, 0, 5, QBID_CHARGE_SLOT);
    add_machine(h, 0, 0, 2, QBID_CHARGE_SLOT);
    assert_fails(try_submit(h, (order_t){0, 1, 1}, QBID_ANY_PROVIDER),
                 QBID_ERR_REFUSED, "below the reserve");

    const fate_t *job = submit(h, (order_t){0, 4, 3, .bid = 1, .run_time = 1});
    run_until(h, INFINITY);
    ck_assert_uint_eq(job->provider, 1);
    assert_near(job->paid, 2.0);
    close_market(h);
}
END_TEST

START_TEST(the_host_ends_a_job_and_the_rest_speed_up)
{
    harness_t *h = open_market(mechanisms[_i], "", 1);
    const fate_t *untold = submit(h, (order_t){0, 1, 2, .run_time = INFINITY});
    const fate_t *other = submit(h, (order_t){0, 5, 2});

    run_until(h, 6);
    assert_ok(
        qbid_market_complete(h->market, untold->ticket, QBID_FAILED, &error));
    run_until(h, INFINITY);
    ck_assert_int_eq(untold->ending, QBID_FAILED);
    assert_near(untold->run_time, 3.0);
    assert_near(untold->paid, 12.0);
    assert_near(other->end, 8.0);
    close_market(h);
}
END_TEST

START_TEST(a_tiny_bid_does_not_blur_the_next_job)
{
    harness_t *h = open_market(mechanisms[_i], "", 1);
    const fate_t *meek = submit(h, (order_t){0, 2000, 1, .bid = 1e-300});
    const fate_t *bold = submit(h, (order_t){1000, 0.001, 1000});

    run_until(h, INFINITY);
    ck_assert_double_eq_tol(bold->end, 1000.001, 1e-9);
    assert_near(meek->end, 2000.001);
    close_market(h);
}
END_TEST

static double bid_of(int job)
{
    return 1 + job % 7;
}

/* Simpson's rule on the definition, as a check of the shortened quadrature. */
static double integrated_share(int jobs, int own)
{
    const int steps = 20000;
    double sum = 0;

    for (int i = 0; i <= steps; i++) {
        double product = i == 0 || i == steps ? 1 : 2 + 2 * (i % 2);
        for (int other = 0; other < jobs; other++)
            if (other != own)
                product *= 1 - (double)i / steps * bid_of(other) / 7;
        sum += product;
    }
    return bid_of(own) / 7 * sum / (3 * steps);
}

START_TEST(many_pay_as_bid_shares_are_exact_and_sum_to_one)
{
    const int counts[] = {7, 31, 32, 33, 54, 60, 256};
    harness_t *h = open_market("pay-as-bid", "", 1);
    double total = 0;

    for (int i = 0; i < counts[_i]; i++)
        submit(h, (order_t){0, 1, bid_of(i)});
    for (int i = 0; i < counts[_i]; i++)
        total += job_info(h, &h->jobs[i]).speed;
    assert_near(total, 1.0);
    for (int own = 0; own < 7; own += 6)
        assert_near(job_info(h, &h->jobs[own]).speed /
                        integrated_share(counts[_i], own),
                    1.0);
    close_market(h);
}
END_TEST

START_TEST(a_crowded_machine_keeps_the_shares_to_a_thousandth)
{
    const int count = 300 + 67 * _i;
    harness_t *h = open_market("pay-as-bid", "", 1);
    double last_end = 0;

    for (int i = 0; i < count; i++)
        submit(h, (order_t){0, 1, bid_of(i)});
    for (int own = count - 7; own < count; own += 3)
        ck_assert_double_eq_tol(job_info(h, &h->jobs[own]).speed /
                                    integrated_share(count, own),
                                1, 1e-3);
    run_until(h, INFINITY);
    for (int i = 0; i < count; i++) {
        ck_assert_double_eq_tol(h->jobs[i].run_time, 1, 1e-9);
        last_end = fmax(last_end, h->jobs[i].end);
    }
    ck_assert_double_eq_tol(last_end, count, 1e-6);
    close_market(h);
}
END_TEST

START_TEST(a_job_that_has_paid_its_most_goes_on_in_the_background)
{
    harness_t *h = open_market(mechanisms[_i], "", 1);
    const fate_t *capped = submit(h, (order_t){0, 3, 2, .max_payment = 8});
    const fate_t *other = submit(h, (order_t){0, 5, 2});

    /* Each has done 2 hours at 4, when the first has paid its 8. */
    run_until(h, INFINITY);
    ck_assert_double_eq_tol(other->end, 7, 1e-6);
    ck_assert_int_eq(capped->ending, QBID_COMPLETED);
    assert_near(capped->end, 8.0);
    assert_near(capped->paid, 8.0);
    assert_fails(
        try_submit(h, (order_t){9, 3, 2, .max_payment = 5}, QBID_ANY_PROVIDER),
        QBID_ERR_REFUSED, "does not cover");
    close_market(h);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(
        tests, a_job_that_has_paid_its_most_goes_on_in_the_background, 0, 2);
    tcase_add_loop_test(tests, shares_match_the_worked_examples, 0, 3);
    tcase_add_loop_test(tests, two_jobs_end_and_pay_as_in_the_worked_example, 0,
                        2);
    tcase_add_loop_test(tests, a_job_joins_the_lowest_bid_total, 0, 2);
    tcase_add_loop_test(tests, a_machine_takes_no_bid_below_its_reserve, 0, 2);
    tcase_add_loop_test(tests, the_host_ends_a_job_and_the_rest_speed_up, 0, 2);
    tcase_add_loop_test(tests, a_tiny_bid_does_not_blur_the_next_job, 0, 2);
    tcase_add_loop_test(tests, many_pay_as_bid_shares_are_exact_and_sum_to_one,
                        0, 7);
    tcase_add_loop_test(
        tests, a_crowded_machine_keeps_the_shares_to_a_thousandth, 0, 3);
}
