#include "market/harness.h"

/* Two long jobs fill both machines, X queues, and the urgent Y passes it. */
static const order_t example[] = {{0, 4, 1}, {0, 6, 1}, {1, 4, 2}, {2, 1, 5}};

START_TEST(quotes_and_outcomes_match_the_worked_example)
{
    const double quotes[4][2][2] = {{{4, 0}, {4, 0}},
                                    {{10, 0}, {6, 0}},
                                    {{8, 0}, {10, 0}},
                                    {{5, 2}, {7, 0}}};
    const struct {
        uint64_t machine;
        double end, paid, utility;
    } expected[] = {
        {0, 4, 0, -4}, {1, 6, 0, -6}, {0, 9, -2, -14}, {0, 5, 2, -17}};
    harness_t *h = open_market("dlgm", "", 2);
    qbid_offer_t offers[8];

    for (size_t i = 0; i < 4; i++) {
        ck_assert_uint_eq(quote(h, example[i], offers), 2);
        for (size_t machine = 0; machine < 2; machine++) {
            ck_assert_uint_eq(offers[machine].provider, machine);
            assert_near(offers[machine].completion / HOUR,
                        quotes[i][machine][0]);
            assert_near(offers[machine].payment, quotes[i][machine][1]);
        }
        submit(h, example[i]);
    }
    run_until(h, INFINITY);
    for (size_t i = 0; i < 4; i++) {
        ck_assert_uint_eq(h->jobs[i].provider, expected[i].machine);
        assert_near(h->jobs[i].end, expected[i].end);
        assert_near(h->jobs[i].paid, expected[i].paid);
        assert_near(utility(&h->jobs[i]), expected[i].utility);
    }
    assert_near(total_utility(h), -41.0);
    assert_near(provider_info(h, 0).revenue, 0.0);
    close_market(h);
}
END_TEST

static double utility_of_x(double bid)
{
    harness_t *h = open_market("dlgm", "", 2);

    for (size_t i = 0; i < 4; i++) {
        order_t order = example[i];
        order.bid = i == 2 ? bid : 0;
        submit(h, order);
    }
    run_until(h, INFINITY);

    double result = utility(&h->jobs[2]);
    close_market(h);
    return result;
}

START_TEST(shading_loses_and_overbidding_gains)
{
    assert_near(utility_of_x(1), -15.0);
    assert_near(utility_of_x(3), -13.0);
}
END_TEST

START_TEST(the_context_gives_the_truthful_quote)
{
    harness_t *h = open_market("dlgm", "", 2);

    for (size_t i = 0; i < 3; i++)
        submit(h, example[i]);

    qbid_context_t context = context_for(h, example[3]);
    assert_near(context.now, 2 * HOUR);
    assert_near(context.jobs, 3.0);
    assert_near(context.machines, 2.0);
    assert_near(context.quoted_cost, 17.0);
    assert_near(context.price, 12.0);
    assert_ok(qbid_market_context(h->market, NULL, &context, &error));
    ck_assert(!(context.present & QBID_CONTEXT_QUOTED_COST));
    close_market(h);
}
END_TEST

START_TEST(a_release_date_lets_the_urgent_job_go_first)
{
    const struct {
        const char *settings;
        double first, second, total;
    } cases[] = {{"", 10, 11, -110}, {"release-factor=0.2", 12, 2, -22}};
    harness_t *h = open_market("dlgm", cases[_i].settings, 1);
    const fate_t *first = submit(h, (order_t){0, 10, 1});
    const fate_t *second = submit(h, (order_t){1, 1, 10});

    run_until(h, INFINITY);
    assert_near(first->end, cases[_i].first);
    assert_near(second->end, cases[_i].second);
    assert_near(total_utility(h), cases[_i].total);
    close_market(h);
}
END_TEST

START_TEST(the_competitive_release_factor_follows_the_machines)
{
    /* (sqrt(17 m^2 - 2 m + 1) - m + 1) / 4m is 1 for one machine. */
    const double factors[] = {1, 0.8827822185373186};
    harness_t *h = open_market("dlgm", "competitive-release=on", _i + 1);
    qbid_offer_t offers[8];

    ck_assert_uint_eq(quote(h, (order_t){0, 2, 1}, offers), 0);

    const fate_t *job = submit(h, (order_t){0, 2, 1});
    ck_assert_int_eq(job_info(h, job).stage, QBID_STAGE_HELD);
    run_until(h, INFINITY);
    assert_near(job->start, 2 * factors[_i]);
    close_market(h);
}
END_TEST

START_TEST(equal_priorities_keep_their_order_and_pay_nothing)
{
    harness_t *h = open_market("dlgm", "", 1);

    submit(h, (order_t){0, 1, 1});

    const fate_t *earlier = submit(h, (order_t){0, 3, 1});
    const fate_t *later = submit(h, (order_t){0, 9, 3});
    run_until(h, INFINITY);
    assert_near(earlier->start, 1.0);
    assert_near(later->start, 4.0);
    assert_near(later->paid, 0.0);
    close_market(h);
}
END_TEST

START_TEST(a_job_may_take_a_worse_offer)
{
    harness_t *h = open_market("dlgm", "", 2);

    submit(h, (order_t){0, 4, 1});
    assert_ok(try_submit(h, (order_t){0, 1, 1}, 0));
    assert_fails(try_submit(h, (order_t){0, 1, 1}, 2), QBID_ERR_NOT_FOUND,
                 "there is no provider 2");
    run_until(h, INFINITY);
    assert_near(h->jobs[1].start, 4.0);
    close_market(h);
}
END_TEST

START_TEST(an_overrun_is_not_cut_short_and_pays_those_that_it_delays)
{
    harness_t *h = open_market("dlgm", "", 1);
    const fate_t *slow = submit(h, (order_t){0, 2, 1, .run_time = 5});
    const fate_t *early = submit(h, (order_t){1, 1, 3});
    const fate_t *late = submit(h, (order_t){4, 1, 2});

    run_until(h, INFINITY);
    assert_near(slow->end, 5.0);
    assert_near(early->paid, -3.0 * 3);
    assert_near(late->paid, -1.0 * 2);
    assert_near(slow->paid, 11.0);
    assert_near(utility(early), -6.0); /* As quoted: done at 3. */
    close_market(h);
}
END_TEST

START_TEST(an_overrunning_job_is_expected_to_take_as_long_again)
{
    harness_t *h = open_market("dlgm", "", 2);
    qbid_offer_t offers[8];

    submit(h, (order_t){0, 1, 1, .run_time = 20});
    submit(h, (order_t){0, 4, 1});
    quote(h, (order_t){3, 1, 1}, offers);
    assert_near(offers[0].start, 6 * HOUR);
    assert_near(offers[1].start, 4 * HOUR);
    close_market(h);
}
END_TEST

START_TEST(an_early_end_moves_the_queue_up_without_a_refund)
{
    harness_t *h = open_market("dlgm", "", 1);

    submit(h, (order_t){0, 1, 1});

    const fate_t *passed = submit(h, (order_t){0, 4, 2});
    const fate_t *quick = submit(h, (order_t){0, 3, 9, .run_time = 1});
    run_until(h, INFINITY);
    assert_near(passed->start, 2.0);
    assert_near(quick->paid, 6.0);
    assert_near(passed->paid, -6.0);
    close_market(h);
}
END_TEST

START_TEST(a_withdrawn_job_leaves_its_compensation_behind)
{
    harness_t *h = open_market("dlgm", "", 1);

    submit(h, (order_t){0, 1, 1});

    const fate_t *passed = submit(h, (order_t){0, 4, 2});
    const fate_t *fickle = submit(h, (order_t){0, 3, 9});
    assert_ok(qbid_market_withdraw(h->market, fickle->ticket, &error));
    run_until(h, INFINITY);
    ck_assert_int_eq(fickle->ending, QBID_CANCELLED);
    assert_near(fickle->paid, 6.0);
    assert_near(passed->paid, -6.0);
    assert_near(passed->start, 1.0);
    close_market(h);
}
END_TEST

START_TEST(providers_with_a_price_are_paid_and_compete)
{
    harness_t *h = open_market("dlgm", "", 0);
    qbid_offer_t offers[8];

    add_machine(h, 0, 1, 2, QBID_CHARGE_USE);
    add_machine(h, 0, 0.5, 0, QBID_CHARGE_SLOT);
    quote(h, (order_t){0, 4, 1}, offers);
    assert_near(offers[0].payment, 8.0);
    assert_near(offers[1].payment, 2.0);

    const fate_t *slot = submit(h, (order_t){0, 4, 1, .run_time = 1});
    ask(h, 0, 0.1); /* Raised to its reserve. */
    ask(h, 1, 9);
    const fate_t *use = submit(h, (order_t){0, 4, 1, .run_time = 3});
    run_until(h, INFINITY);
    assert_near(slot->paid, 0.5 * 4);
    assert_near(use->paid, 2.0 * 3);
    assert_near(use->earned, 6.0);
    assert_near(provider_info(h, 0).busy, 3 * HOUR);
    assert_near(provider_info(h, 0).profit, 3.0);
    assert_near(provider_info(h, 1).profit, 1.5);

    assert_ok(qbid_market_ask(h->market, 1, NULL, &error));
    quote(h, (order_t){5, 4, 1}, offers);
    assert_near(offers[1].price, 0.5);
    close_market(h);
}
END_TEST

START_TEST(machines_past_the_first_batch_are_quoted)
{
    harness_t *h = open_market("dlgm", "", 150);

    for (int i = 0; i < 150; i++)
        submit(h, (order_t){0, i == 131 ? 1 : 2, 1});

    const fate_t *job = submit(h, (order_t){0, 1, 1});
    run_until(h, INFINITY);
    ck_assert_uint_eq(job->provider, 131);
    close_market(h);
}
END_TEST

START_TEST(no_job_pays_more_than_its_highest_payment)
{
    harness_t *h = open_market("dlgm", "", 1);
    const fate_t *slow = submit(
        h, (order_t){0, 1, 1, .run_time = 5, .max_payment = 3, .id = "slow"});
    const fate_t *passed = submit(h, (order_t){0, 4, 2});
    const order_t urgent = {0, 1, 9, .max_payment = 1.5};

    assert_fails(try_submit(h, urgent, 0), QBID_ERR_REFUSED, "makes no offer");
    assert_fails(try_submit(h, urgent, QBID_ANY_PROVIDER), QBID_ERR_REFUSED,
                 "above its highest payment, 1.5");
    submit(h, (order_t){0, 9, 2});

    const fate_t *held =
        submit(h, (order_t){0, 1, 9, .max_payment = 1.5, .after = "slow"});
    run_until(h, INFINITY);
    assert_near(slow->end, 5.0);
    assert_near(slow->paid, 3.0);
    assert_near(passed->paid, -1.5);
    ck_assert_int_eq(held->ending, QBID_CANCELLED);
    close_market(h);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, no_job_pays_more_than_its_highest_payment);
    tcase_add_test(tests, quotes_and_outcomes_match_the_worked_example);
    tcase_add_test(tests, shading_loses_and_overbidding_gains);
    tcase_add_test(tests, the_context_gives_the_truthful_quote);
    tcase_add_loop_test(tests, a_release_date_lets_the_urgent_job_go_first, 0,
                        2);
    tcase_add_loop_test(
        tests, the_competitive_release_factor_follows_the_machines, 0, 2);
    tcase_add_test(tests, equal_priorities_keep_their_order_and_pay_nothing);
    tcase_add_test(tests, a_job_may_take_a_worse_offer);
    tcase_add_test(tests,
                   an_overrun_is_not_cut_short_and_pays_those_that_it_delays);
    tcase_add_test(tests, an_overrunning_job_is_expected_to_take_as_long_again);
    tcase_add_test(tests, an_early_end_moves_the_queue_up_without_a_refund);
    tcase_add_test(tests, a_withdrawn_job_leaves_its_compensation_behind);
    tcase_add_test(tests, providers_with_a_price_are_paid_and_compete);
    tcase_add_test(tests, machines_past_the_first_batch_are_quoted);
}
