#include "market/harness.h"

#include <qbid/queue.h>
#include <qbid/random.h>

static harness_t *open_pool(const char *settings, double cpus)
{
    harness_t *h = open_market("cluster", settings, 0);

    add_sized_machine(h, cpus, 0, 0, 0);
    return h;
}

START_TEST(an_idle_machine_is_free_and_holds_several_jobs)
{
    harness_t *h = open_pool("", 64);
    qbid_offer_t offers[8];

    ck_assert_uint_eq(quote(h, (order_t){0, 2, 9, .cpus = 1}, offers), 1);
    ck_assert(offers[0].start == 0 && offers[0].payment == 0);
    for (int i = 0; i < 4; i++)
        submit(h, (order_t){0, 2, 1 + i, .cpus = 1});
    run_until(h, INFINITY);
    for (int i = 0; i < 4; i++)
        ck_assert(h->jobs[i].end == 2 && h->jobs[i].paid == 0);
    close_market(h);
}
END_TEST

START_TEST(a_higher_bid_goes_first_and_pays_for_the_time_that_it_runs)
{
    harness_t *h = open_pool("", 8);
    order_t order = {0.1, 0.25, 5, .run_time = _i ? 0.5 : 0.25, .cpus = 8};
    qbid_offer_t offers[8];

    submit(h, (order_t){0, 0.2, 1, .cpus = 8});

    const fate_t *patient = submit(h, (order_t){0, 0.25, 2, .cpus = 8});
    quote(h, order, offers);

    const fate_t *urgent = submit(h, order);
    run_until(h, INFINITY);
    assert_near(offers[0].payment, 2 * 0.25);
    ck_assert_double_eq_tol(offers[0].start, 0.2 * HOUR, 1);
    assert_near(urgent->start, 0.2);
    assert_near(patient->start, 0.2 + order.run_time);
    assert_near(urgent->paid, 2 * order.run_time);
    assert_near(patient->paid, 0);
    assert_near(provider_info(h, 0).revenue, urgent->paid);
    close_market(h);
}
END_TEST

START_TEST(a_job_that_takes_every_gpu_pays_as_a_wide_one)
{
    harness_t *h = open_market("cluster", "", 0);

    add_sized_machine(h, 64, 1e12, 4, 2);
    submit(h, (order_t){0, 0.2, 1, .cpus = 2, .gpus = 4});
    submit(h, (order_t){0, 0.25, 2, .cpus = 2, .gpus = 4});

    const fate_t *urgent =
        submit(h, (order_t){0.1, 0.25, 5, .cpus = 2, .gpus = 4});
    const fate_t *beside = submit(h, (order_t){0.1, 0.25, 5, .cpus = 2});
    size_t nodes = 0;
    run_until(h, 0.3);
    qbid_planner_nodes(qbid_market_planner(h->market, 0), urgent->ticket,
                       &nodes);
    ck_assert_uint_eq(nodes, 2);
    run_until(h, INFINITY);
    assert_near(urgent->paid, 2 * 0.25);
    assert_near(beside->start, 0.1);
    assert_near(beside->paid, 0);
    close_market(h);
}
END_TEST

START_TEST(a_user_without_money_waits_but_is_not_refused)
{
    harness_t *h = open_pool("allowance=48", 8);
    qbid_allowances_t *allowances = qbid_market_allowances(h->market);
    order_t order = {0, 0.25, 5, .cpus = 8, .user = "rich"};

    assert_ok(qbid_allowances_set(allowances, "poor", 0, 0, 0, &error));
    submit(h, (order_t){0, 0.2, 1, .cpus = 8});
    submit(h, (order_t){0, 0.25, 2, .cpus = 8});
    submit(h, order);

    qbid_context_t context = context_for(h, order);
    ck_assert(context.present & QBID_CONTEXT_BALANCE);
    assert_near(context.balance, 47.5);
    assert_near(context.income, 2);
    assert_near(context.max_balance, 7 * 48);

    const fate_t *poor =
        submit(h, (order_t){0, 0.25, 99, .cpus = 8, .user = "poor"});
    run_until(h, INFINITY);
    assert_near(poor->start, 0.7);
    assert_near(poor->paid, 0);
    close_market(h);
}
END_TEST

START_TEST(a_user_who_understates_run_times_is_soon_not_believed)
{
    harness_t *h = open_pool("", 8);
    qbid_offer_t offers[8];

    for (int i = 0; i < 30; i++)
        submit(h, (order_t){4 * i, 1, 1, .run_time = 4, .user = "sly"});
    quote(h, (order_t){200, 1, 1, .user = "sly"}, offers);
    ck_assert_double_eq_tol(offers[0].completion / HOUR, 204, 0.01);
    quote(h, (order_t){200, 1, 1, .user = "sly", .wall_time = 2}, offers);
    assert_near(offers[0].completion / HOUR, 202);
    quote(h, (order_t){200, 1, 1, .user = "ann"}, offers);
    assert_near(offers[0].completion / HOUR, 201);
    close_market(h);
}
END_TEST

START_TEST(no_money_starves_a_job)
{
    harness_t *h = open_pool("max-patience=7200", 8);

    submit(h, (order_t){0, 0.25, 1, .cpus = 8, .wall_time = 0.25});

    const fate_t *meek =
        submit(h, (order_t){0, 1, 1e-3, .cpus = 8, .wall_time = 1});
    for (int i = 0; i < 400; i++)
        submit(h, (order_t){i / 10.0, 0.5, 1e6, .cpus = 2, .wall_time = 0.5});
    run_until(h, INFINITY);
    /* It is overdue after two hours, and promised its start after 2.2 times
     * that. */
    ck_assert_double_gt(meek->start, 0.5);
    ck_assert_double_le(meek->start, 4.4);
    close_market(h);
}
END_TEST

START_TEST(each_cluster_that_can_run_a_job_makes_an_offer)
{
    harness_t *h = open_pool("", 8);
    qbid_cluster_t *cluster = NULL;
    qbid_offer_t offers[8];

    assert_ok(qbid_cluster_new(&cluster, &error));
    assert_ok(qbid_cluster_add_nodes(cluster, "n[1-2]", 8, 0, &error));
    assert_ok(qbid_market_add_cluster(h->market, cluster, &error));
    ck_assert_uint_eq(quote(h, (order_t){0, 1, 1, .cpus = 16}, offers), 1);
    assert_ok(try_submit(h, (order_t){0, 3, 1, .cpus = 8}, 0));
    ck_assert_uint_eq(quote(h, (order_t){0, 1, 1, .cpus = 4}, offers), 2);
    ck_assert_double_eq_tol(offers[0].start, 3 * HOUR, 1);
    assert_near(offers[1].start, 0);

    const fate_t *job = submit(h, (order_t){0, 1, 1, .cpus = 4});
    assert_fails(try_submit(h, (order_t){0, 1, 1, .cpus = 17, .after = "later"},
                            QBID_ANY_PROVIDER),
                 QBID_ERR_REFUSED, "17");
    run_until(h, INFINITY);
    ck_assert_uint_eq(job->provider, 1);
    close_market(h);
    h = open_market("dlgm", "", 0);
    assert_fails(qbid_market_add_cluster(h->market, cluster, &error),
                 QBID_ERR_REFUSED, "dlgm");
    ck_assert_ptr_null(qbid_market_allowances(h->market));
    qbid_cluster_free(cluster);
    close_market(h);
}
END_TEST

START_TEST(running_out_the_clock_ends_while_a_job_runs_on)
{
    harness_t *h = open_pool("", 8);

    submit(h, (order_t){0, 1, 1, .run_time = INFINITY, .cpus = 8});

    const fate_t *next = submit(h, (order_t){0, 1, 1, .cpus = 8});
    run_until(h, INFINITY);
    ck_assert_int_eq(next->starts, 0);
    close_market(h);
}
END_TEST

START_TEST(money_balances_and_nobody_overdraws)
{
    static const char *const users[] = {"ann", "bob", "cy"};
    harness_t *h = open_pool("allowance=4 savings=6", 16);
    qbid_allowances_t *allowances = qbid_market_allowances(h->market);
    qbid_balance_t balance = {.size = sizeof balance};
    qbid_random_t random;
    double paid = 0, spent = 0;

    qbid_random_seed(&random, _i, 0);
    for (int i = 0; i < 300; i++) {
        submit(h, (order_t){i / 2.0, 0.2 + 2 * qbid_random_uniform(&random),
                            0.1 + 3 * qbid_random_exponential(&random),
                            .cpus = 1 + (double)qbid_random_below(&random, 12),
                            .user = users[i % 3]});
        assert_ok(qbid_allowances_balance(allowances, users[i % 3],
                                          i * HOUR / 2, &balance, &error));
        ck_assert(balance.available > -1e-9 && balance.available <= 6);
    }
    run_until(h, INFINITY);
    for (const fate_t *job = h->jobs; job < h->jobs + 300; job++) {
        double cpus = 0;
        for (const fate_t *other = h->jobs; other < h->jobs + 300; other++)
            cpus += (other->start <= job->start && job->start < other->end) *
                    other->order.cpus;
        ck_assert(job->completions == 1 && job->paid >= 0 && cpus <= 16);
        paid += job->paid;
    }
    for (int i = 0; i < 3; i++) {
        assert_ok(
            qbid_allowances_balance(allowances, users[i], 0, &balance, &error));
        spent += balance.spent;
    }
    ck_assert_double_gt(paid, 10);
    assert_near(spent, paid);
    assert_near(provider_info(h, 0).revenue, paid);
    close_market(h);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_idle_machine_is_free_and_holds_several_jobs);
    tcase_add_loop_test(
        tests, a_higher_bid_goes_first_and_pays_for_the_time_that_it_runs, 0,
        2);
    tcase_add_test(tests, a_job_that_takes_every_gpu_pays_as_a_wide_one);
    tcase_add_test(tests, a_user_without_money_waits_but_is_not_refused);
    tcase_add_test(tests,
                   a_user_who_understates_run_times_is_soon_not_believed);
    tcase_add_test(tests, no_money_starves_a_job);
    tcase_add_test(tests, each_cluster_that_can_run_a_job_makes_an_offer);
    tcase_add_test(tests, running_out_the_clock_ends_while_a_job_runs_on);
    tcase_add_loop_test(tests, money_balances_and_nobody_overdraws, 0, 5);
}
