/* What holds in every mechanism: matching, expiry, dependencies, bad input. */
#include "market/harness.h"

#define MECHANISMS 6
#define QUEUEING_MECHANISMS 3 /* The first ones, in which a job can wait. */

START_TEST(mechanisms_and_their_options_are_listed)
{
    qbid_option_info_t info = {.size = sizeof info};
    qbid_options_t *options = make_options("quote-clock=1");
    qbid_market_t *market = NULL;

    ck_assert_str_eq(qbid_market_name(0), "dlgm");
    ck_assert_str_eq(qbid_market_name(MECHANISMS - 1), "cluster");
    ck_assert_ptr_null(qbid_market_name(MECHANISMS));
    assert_ok(qbid_market_option("cda", 1, &info, &error));
    ck_assert_str_eq(info.name, "quote-clock");
    ck_assert_str_eq(info.fallback, "120");
    ck_assert_int_eq(qbid_market_option("fifo", 1, &info, &error), QBID_DONE);
    assert_fails(qbid_market_new("dutch", NULL, &market, &error),
                 QBID_ERR_INVALID, "'dutch'; there are: dlgm, fifo, cda");
    assert_fails(qbid_market_new(NULL, options, &market, &error),
                 QBID_ERR_INVALID, "quote-clock");
    ck_assert_ptr_null(market);
    qbid_options_free(options);
}
END_TEST

START_TEST(a_job_runs_only_where_it_fits)
{
    harness_t *h = open_market(qbid_market_name(_i), "", 0);

    assert_fails(try_submit(h, (order_t){0, 1, 1}, QBID_ANY_PROVIDER),
                 QBID_ERR_REFUSED, "no provider");
    add_machine(h, 4, 0, 0, QBID_CHARGE_USE);
    add_machine(h, 64, 0, 0, QBID_CHARGE_USE);
    assert_fails(
        try_submit(h, (order_t){0, 1, 1, .cpus = 128}, QBID_ANY_PROVIDER),
        QBID_ERR_REFUSED, "128");
    assert_fails(try_submit(h, (order_t){0, 1, 1, .cpus = 8}, 0),
                 QBID_ERR_REFUSED, "makes no offer");
    for (int i = 0; i < 3; i++)
        submit(h, (order_t){0, 1, 1, .cpus = 8});
    run_until(h, INFINITY);
    assert_near(provider_info(h, 0).busy, 0.0);
    /* On a cluster, each takes only its 8 processors. */
    assert_near(provider_info(h, 1).busy, 3 * HOUR / (_i == 5 ? 8 : 1));
    close_market(h);
}
END_TEST

START_TEST(a_later_provider_serves_a_resting_job_only_if_it_fits_all)
{
    harness_t *h = open_market("cda", "", 1);

    submit(h, (order_t){0, 9, 1});

    const fate_t *job = submit(h, (order_t){0, 1, 1, .cpus = 8});
    add_machine(h, 2, 0, 0, QBID_CHARGE_USE);
    run_until(h, 1);
    assert_ok(qbid_market_add_provider(h->market, NULL, &error));
    run_until(h, INFINITY);
    ck_assert_uint_eq(job->provider, 2);
    assert_near(job->start, 1.0);
    close_market(h);
}
END_TEST

START_TEST(a_bid_expires_unless_its_job_starts_in_time)
{
    harness_t *h = open_market(qbid_market_name(_i), "", 1);
    const fate_t *running = submit(h, (order_t){0, 3, 1, .validity = 1});
    const fate_t *in_time = submit(h, (order_t){1, 5, 1, .validity = 2});
    const fate_t *late = submit(h, (order_t){1, 5, 1, .validity = 4});

    run_until(h, INFINITY);
    ck_assert_int_eq(running->ending, QBID_COMPLETED);
    ck_assert_int_eq(in_time->ending, QBID_COMPLETED);
    ck_assert_int_eq(late->ending, QBID_EXPIRED);
    ck_assert_int_eq(late->starts, 0);
    assert_near(late->end, 5.0);
    assert_near(late->paid, 0.0);
    close_market(h);
}
END_TEST

START_TEST(the_terms_of_a_bid_override_those_of_its_job)
{
    harness_t *h = open_market("dlgm", "", 1);
    qbid_offer_t offer;
    size_t count;

    submit(h, (order_t){0, 9, 1});
    prepare(h, (order_t){0, 1, 1, .validity = 20});
    h->bid.present = QBID_BID_DURATION | QBID_BID_VALIDITY;
    h->bid.duration = 2 * HOUR;
    h->bid.validity = 3 * HOUR;
    assert_ok(qbid_market_quote(h->market, h->job, &h->bid, &offer,
                                sizeof offer, 1, &count, &error));
    assert_near(offer.completion, 11 * HOUR);
    assert_ok(
        qbid_market_accept(h->market, h->job, &h->bid, 0, 1, NULL, &error));
    assert_near(qbid_market_next_event(h->market), 3 * HOUR);
    close_market(h);
}
END_TEST

START_TEST(a_job_waits_for_all_its_dependencies)
{
    harness_t *h = open_market(qbid_market_name(_i), "", 3);
    qbid_ticket_t ticket;

    submit(h, (order_t){0, 2, 1, .id = "mesh"});
    submit(h, (order_t){0, 5, 1, .id = "data"});
    prepare(h, (order_t){1, 1, 1, .id = "solve", .after = "mesh"});
    assert_ok(qbid_job_add_dependency(h->job, "data", &error));
    assert_ok(qbid_market_accept(h->market, h->job, NULL, QBID_ANY_PROVIDER,
                                 h->job_count++, &ticket, &error));
    assert_ok(qbid_market_complete_after(h->market, ticket, HOUR, &error));

    const fate_t *plot = submit(h, (order_t){1, 1, 1, .after = "solve"});
    const fate_t *late = submit(h, (order_t){3, 1, 1, .after = "mesh"});
    run_until(h, INFINITY);
    assert_near(h->jobs[2].start, 5.0);
    assert_near(plot->start, 6.0);
    assert_near(late->start, 3.0);
    close_market(h);
}
END_TEST

START_TEST(a_failure_cancels_the_chain_behind_it)
{
    harness_t *h = open_market(qbid_market_name(_i), "", 1);
    const fate_t *a = submit(h, (order_t){0, 9, 1, .id = "a"});
    const fate_t *b = submit(h, (order_t){0, 1, 1, .id = "b", .after = "a"});
    const fate_t *c = submit(h, (order_t){0, 1, 1, .after = "b"});

    run_until(h, 2);
    assert_ok(qbid_market_complete(h->market, a->ticket, QBID_FAILED, &error));
    assert_fails(
        try_submit(h, (order_t){3, 1, 1, .after = "b"}, QBID_ANY_PROVIDER),
        QBID_ERR_REFUSED, "'b', which did not complete");
    ck_assert_int_eq(b->ending, QBID_CANCELLED);
    ck_assert_int_eq(c->ending, QBID_CANCELLED);
    assert_near(c->end, 2.0);

    submit(h, (order_t){3, 1, 1, .id = "b"});

    const fate_t *retry = submit(h, (order_t){3, 1, 1, .after = "b"});
    run_until(h, INFINITY);
    assert_near(retry->start, 4.0);
    close_market(h);
}
END_TEST

START_TEST(a_job_waits_for_a_parent_that_runs_elsewhere)
{
    harness_t *h = open_market(qbid_market_name(_i), "", 2);
    const fate_t *after_good = submit(h, (order_t){0, 1, 1, .after = "good"});
    const fate_t *after_bad =
        submit(h, (order_t){0, 1, 1, .id = "c", .after = "bad"});

    run_until(h, 500);
    ck_assert_int_eq(after_good->starts + after_bad->ends, 0);
    assert_ok(qbid_market_end_outside(h->market, "good", true, &error));
    assert_fails(qbid_market_end_outside(h->market, "c", true, &error),
                 QBID_ERR_REFUSED, "in this market");
    assert_fails(try_submit(h, (order_t){500, 1, 1, .id = "bad", .after = "c"},
                            QBID_ANY_PROVIDER),
                 QBID_ERR_REFUSED, "cycle");
    assert_ok(qbid_market_end_outside(h->market, "bad", false, &error));
    run_until(h, INFINITY);
    assert_near(after_good->start, 500);
    ck_assert_int_eq(after_bad->ending, QBID_CANCELLED);
    close_market(h);
}
END_TEST

START_TEST(a_job_can_wait_for_a_failure_any_end_or_a_time)
{
    harness_t *h = open_market(qbid_market_name(_i), "", 4);
    const fate_t *parent = submit(h, (order_t){0, 9, 1, .id = "a"});
    const fate_t *failure = submit(
        h, (order_t){0, 1, 1, .after = "a", .condition = QBID_AFTER_FAILURE});
    const fate_t *any = submit(
        h, (order_t){0, 1, 1, .after = "a", .condition = QBID_AFTER_END});
    const fate_t *timed = submit(h, (order_t){0, 1, 1, .earliest = 7});

    run_until(h, 2);
    assert_ok(
        qbid_market_complete(h->market, parent->ticket, QBID_FAILED, &error));
    run_until(h, INFINITY);
    assert_near(failure->start, 2);
    assert_near(any->start, 2);
    assert_near(timed->start, 7);
    close_market(h);
}
END_TEST

START_TEST(a_held_job_can_expire_or_be_withdrawn)
{
    harness_t *h = open_market(qbid_market_name(_i), "", 2);

    submit(h, (order_t){0, 9, 1, .id = "a"});

    const fate_t *expiring =
        submit(h, (order_t){0, 1, 1, .validity = 2, .after = "a"});
    const fate_t *withdrawn = submit(h, (order_t){0, 1, 1, .after = "a"});
    ck_assert_uint_eq(job_info(h, withdrawn).provider, QBID_ANY_PROVIDER);
    assert_ok(qbid_market_withdraw(h->market, withdrawn->ticket, &error));

    /* It takes over the slot, but not the dependency. */
    const fate_t *next = submit(h, (order_t){1, 20, 1});
    run_until(h, INFINITY);
    ck_assert_int_eq(expiring->ending, QBID_EXPIRED);
    ck_assert_int_eq(withdrawn->starts, 0);
    ck_assert_int_eq(next->starts, 1);
    assert_near(next->end, 21.0);
    close_market(h);
}
END_TEST

START_TEST(a_job_runs_until_the_host_ends_it_once)
{
    harness_t *h = open_market(qbid_market_name(_i), "", 1);
    const fate_t *job = submit(h, (order_t){0, 1, 1, .run_time = INFINITY});
    qbid_market_t *market = h->market;

    run_until(h, 50);
    assert_near(qbid_market_now(market), 50 * HOUR);
    assert_near(job_info(h, job).work, 50 * HOUR);
    assert_near(job_info(h, job).speed, 1.0);
    assert_near(provider_info(h, 0).busy, 50 * HOUR);
    assert_fails(
        qbid_market_complete(market, job->ticket, QBID_UNFINISHED, &error),
        QBID_ERR_INVALID, "not a way");
    assert_ok(
        qbid_market_complete(market, job->ticket, QBID_COMPLETED, &error));
    assert_near(qbid_market_next_event(market), 50 * HOUR);
    submit(h, (order_t){50, 1, 1});
    assert_fails(
        qbid_market_complete(market, job->ticket, QBID_COMPLETED, &error),
        QBID_ERR_NOT_FOUND, "its job has ended");
    assert_fails(qbid_market_withdraw(market, 0, &error), QBID_ERR_NOT_FOUND,
                 "never issued");
    ck_assert_int_eq(job->ends, 1);
    close_market(h);
}
END_TEST

START_TEST(bad_input_is_refused_and_changes_nothing)
{
    harness_t *h = open_market("dlgm", "", 1);
    qbid_market_t *market = h->market;
    qbid_notice_t notice = {.size = sizeof notice};
    qbid_notice_t unsized = {0};
    qbid_bid_t not_a_number = QBID_BID(NAN);
    qbid_bid_t negative = QBID_BID(-1);
    qbid_offer_t offer;
    size_t count;

    submit(h, (order_t){1, 2, 1});

    const fate_t *waiting = submit(h, (order_t){1, 2, 1});
    assert_fails(
        qbid_market_accept(market, h->job, &not_a_number, 0, 0, NULL, &error),
        QBID_ERR_INVALID, "price");
    assert_fails(qbid_market_ask(market, 0, &negative, &error),
                 QBID_ERR_INVALID, "price");
    assert_fails(qbid_market_ask(market, 1, NULL, &error), QBID_ERR_NOT_FOUND,
                 "no provider 1");
    assert_fails(qbid_market_quote(market, h->job, NULL, &offer, sizeof offer,
                                   0, &count, &error),
                 QBID_ERR_LIMIT, "room for 0");
    assert_fails(
        qbid_market_quote(market, h->job, NULL, &offer, 8, 1, &count, &error),
        QBID_ERR_INVALID, "stride");
    assert_fails(try_submit(h, (order_t){1, 0, 1}, 0), QBID_ERR_INVALID,
                 "declares no duration");
    assert_fails(qbid_market_advance(market, 0, &notice, &error),
                 QBID_ERR_INVALID, "before the market's clock");
    assert_fails(qbid_market_advance(market, 1.79e12, &notice, &error),
                 QBID_ERR_INVALID, "times are in seconds");
    assert_fails(qbid_market_advance(market, NAN, &notice, &error),
                 QBID_ERR_INVALID, "time");
    assert_fails(qbid_market_advance(market, 2 * HOUR, &unsized, &error),
                 QBID_ERR_INVALID, "size");
    assert_fails(
        qbid_market_complete(market, waiting->ticket, QBID_COMPLETED, &error),
        QBID_ERR_REFUSED, "has not started");
    assert_fails(
        qbid_market_complete_after(market, waiting->ticket, -1, &error),
        QBID_ERR_INVALID, "run time");
    assert_fails(qbid_market_withdraw(NULL, 1, &error), QBID_ERR_INVALID,
                 "NULL");
    run_until(h, INFINITY);
    assert_near(total_utility(h), -6.0);
    close_market(h);
}
END_TEST

START_TEST(offers_of_a_later_release_get_zeros_in_their_new_fields)
{
    harness_t *h = open_market("dlgm", "", 2);
    struct {
        qbid_offer_t offer;
        double added;
    } offers[2] = {{.added = 1}, {.added = 1}};
    size_t count;

    prepare(h, (order_t){0, 1, 1});
    assert_ok(qbid_market_quote(h->market, h->job, NULL, &offers[0].offer,
                                sizeof *offers, 2, &count, &error));
    ck_assert_uint_eq(offers[1].offer.provider, 1);
    ck_assert_uint_eq(offers[1].offer.size, sizeof *offers);
    ck_assert_double_eq(offers[1].added, 0);
    close_market(h);
}
END_TEST

START_TEST(the_number_of_providers_is_limited)
{
    harness_t *h = open_market("fifo", "", QBID_MAX_PROVIDERS);

    assert_fails(qbid_market_add_provider(h->market, NULL, &error),
                 QBID_ERR_LIMIT, "at most 65536");
    close_market(h);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_job_waits_for_a_parent_that_runs_elsewhere, 0,
                        MECHANISMS);
    tcase_add_loop_test(tests, a_job_can_wait_for_a_failure_any_end_or_a_time,
                        0, MECHANISMS);
    tcase_add_test(tests, mechanisms_and_their_options_are_listed);
    tcase_add_loop_test(tests, a_job_runs_only_where_it_fits, 0, MECHANISMS);
    tcase_add_test(tests,
                   a_later_provider_serves_a_resting_job_only_if_it_fits_all);
    tcase_add_loop_test(tests, a_bid_expires_unless_its_job_starts_in_time, 0,
                        QUEUEING_MECHANISMS);
    tcase_add_test(tests, the_terms_of_a_bid_override_those_of_its_job);
    tcase_add_loop_test(tests, a_job_waits_for_all_its_dependencies, 0,
                        MECHANISMS);
    tcase_add_loop_test(tests, a_failure_cancels_the_chain_behind_it, 0,
                        MECHANISMS);
    tcase_add_loop_test(tests, a_held_job_can_expire_or_be_withdrawn, 0,
                        MECHANISMS);
    tcase_add_loop_test(tests, a_job_runs_until_the_host_ends_it_once, 0,
                        MECHANISMS);
    tcase_add_test(tests, bad_input_is_refused_and_changes_nothing);
    tcase_add_test(tests,
                   offers_of_a_later_release_get_zeros_in_their_new_fields);
    tcase_add_test(tests, the_number_of_providers_is_limited);
}
