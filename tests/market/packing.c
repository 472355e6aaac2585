/* Providers that hold several jobs, and markets with many providers. */
#include "market/harness.h"

#include <qbid/random.h>

static harness_t *open_packed(int mechanism, double cpus, double memory,
                              double gpus)
{
    harness_t *h =
        open_market(qbid_market_name(mechanism), "multiple-jobs=on", 0);

    add_sized_machine(h, cpus, memory, gpus, 0);
    return h;
}

START_TEST(small_jobs_run_side_by_side)
{
    harness_t *h = open_packed(_i, 64, 0, 0);

    for (int i = 0; i < 4; i++)
        submit(h, (order_t){0, 2, 1, .cpus = 1});
    run_until(h, INFINITY);
    for (int i = 0; i < 4; i++) {
        assert_near(h->jobs[i].end, 2);
        assert_near(h->jobs[i].paid, 0);
    }
    assert_near(provider_info(h, 0).busy, 2 * HOUR * 4 / 64);
    close_market(h);
}
END_TEST

START_TEST(memory_and_gpus_count_too)
{
    harness_t *h = open_packed(_i, 64, 100, 2);

    submit(h, (order_t){0, 2, 1, .memory = 60, .gpus = 1});
    submit(h, (order_t){0, 3, 1, .memory = 60});
    submit(h, (order_t){0, 30, 1, .gpus = 2});
    run_until(h, INFINITY);
    assert_near(h->jobs[1].start, 2);
    assert_near(h->jobs[2].start, 2);
    close_market(h);
}
END_TEST

START_TEST(withdrawing_a_wide_head_lets_the_rest_start)
{
    harness_t *h = open_packed(_i, 8, 0, 0);

    submit(h, (order_t){0, 9, 1, .cpus = 4});
    submit(h, (order_t){0, 1, 100, .cpus = 8});
    for (int i = 0; i < 4; i++)
        submit(h, (order_t){0, 1, 1, .cpus = 1});
    run_until(h, 1);
    assert_ok(qbid_market_withdraw(h->market, h->jobs[1].ticket, &error));
    run_until(h, INFINITY);
    for (int i = 2; i < 6; i++)
        assert_near(h->jobs[i].start, 1);
    close_market(h);
}
END_TEST

START_TEST(in_dlgm_a_job_pays_for_its_share)
{
    harness_t *h = open_packed(0, 8, 0, 0);

    ask(h, 0, 4);
    submit(h, (order_t){0, 1, 1, .cpus = 8});

    const fate_t *wide = submit(h, (order_t){0, 1, 3, .cpus = 8});
    const fate_t *narrow = submit(h, (order_t){0, 2, 5, .cpus = 2});
    run_until(h, INFINITY);
    assert_near(narrow->paid, 0.25 * 2 * (3 + 4));
    assert_near(wide->paid, 4 - 0.25 * 2 * 3);
    close_market(h);
}
END_TEST

START_TEST(no_resource_is_overdrawn_and_the_last_quote_holds)
{
    harness_t *h = open_packed(_i % 2, 16, 100, 0);
    qbid_offer_t offers[8];
    qbid_random_t random;
    double paid = 0;

    qbid_random_seed(&random, _i, 0);
    for (int i = 0; i < 60; i++) {
        order_t order = {i / 4.0, 0.5 + 3 * qbid_random_uniform(&random),
                         1 + 5 * qbid_random_uniform(&random),
                         .cpus = 1 + (double)qbid_random_below(&random, 10),
                         .memory = 1 + (double)qbid_random_below(&random, 50)};
        ck_assert_uint_eq(quote(h, order, offers), 1);
        submit(h, order);
    }
    run_until(h, INFINITY);
    assert_near(h->jobs[59].start, offers[0].start / HOUR);
    for (const fate_t *job = h->jobs; job < h->jobs + 60; job++) {
        double cpus = 0, memory = 0;
        for (const fate_t *other = h->jobs; other < h->jobs + 60; other++) {
            bool runs = other->start <= job->start && job->start < other->end;
            cpus += runs * other->order.cpus;
            memory += runs * other->order.memory;
        }
        ck_assert(cpus <= 16 && memory <= 100);
        paid += job->paid;
    }
    assert_near(paid, 0);
    close_market(h);
}
END_TEST

/* Machines that fit no job make the market large, and change nothing else. */
START_TEST(a_large_market_chooses_as_a_small_one)
{
    harness_t *both[2];

    for (int large = 0; large < 2; large++) {
        harness_t *h = both[large] =
            open_market(qbid_market_name(_i % 5), "", 0);
        qbid_random_t random;
        qbid_random_seed(&random, _i, 0);
        for (int i = 0; i < (large ? 200 : 60); i++)
            add_machine(h, i < 60 ? 2 + i % 3 : 1, 0, i % 5 / 4.0,
                        QBID_CHARGE_USE);
        for (int i = 0; i < MAX_JOBS; i++)
            submit(h, (order_t){
                          floor(i / 40.0), 1 + 3 * qbid_random_uniform(&random),
                          1 + 5 * qbid_random_uniform(&random),
                          .run_time = 0.5 + 4 * qbid_random_uniform(&random),
                          .cpus = 2 + i % 3});
        run_until(h, INFINITY);
    }
    for (int i = 0; i < MAX_JOBS; i++) {
        ck_assert_uint_eq(both[0]->jobs[i].provider, both[1]->jobs[i].provider);
        assert_near(both[0]->jobs[i].end, both[1]->jobs[i].end);
    }
    close_market(both[0]);
    close_market(both[1]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, small_jobs_run_side_by_side, 0, 2);
    tcase_add_loop_test(tests, memory_and_gpus_count_too, 0, 2);
    tcase_add_loop_test(tests, withdrawing_a_wide_head_lets_the_rest_start, 0,
                        2);
    tcase_add_test(tests, in_dlgm_a_job_pays_for_its_share);
    tcase_add_loop_test(
        tests, no_resource_is_overdrawn_and_the_last_quote_holds, 0, 20);
    tcase_add_loop_test(tests, a_large_market_chooses_as_a_small_one, 0, 15);
}
