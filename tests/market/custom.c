#include "market/harness.h"

#include <qbid/mechanism.h>

/* The highest bid wins the first idle machine, at the second-highest bid. */
static void second_price(void *data, const qbid_round_t *round,
                         qbid_award_t *award)
{
    double highest = -1;

    (void)data;
    award->provider = round->providers[0].provider;
    award->price = round->providers[0].ask;
    for (const qbid_waiting_job_t *job = round->jobs;
         job < round->jobs + round->job_count; job++) {
        if (!qbid_market_fits(round->market, job->ticket, award->provider))
            continue;
        award->price = fmax(award->price, fmin(highest, job->bid));
        if (job->bid > highest) {
            highest = job->bid;
            award->ticket = job->ticket;
        }
    }
}

/* Sells only at whole hours, for a fee. */
static void hourly(void *data, const qbid_round_t *round, qbid_award_t *award)
{
    (void)data;
    if (fmod(round->now, HOUR) != 0) {
        award->wake = ceil(round->now / HOUR) * HOUR;
        return;
    }
    award->ticket = round->jobs[0].ticket;
    award->fee = 7;
}

static void as_told(void *data, const qbid_round_t *round, qbid_award_t *award)
{
    (void)round;
    *award = *(qbid_award_t *)data;
}

static harness_t *open_custom(void (*allocate)(void *, const qbid_round_t *,
                                               qbid_award_t *),
                              void *data)
{
    qbid_mechanism_callbacks_t own = {.size = sizeof own, .allocate = allocate};
    qbid_market_t *market = NULL;

    assert_ok(qbid_market_new_custom(&own, data, &market, &error));

    harness_t *h = harness_for(market);
    add_machine(h, 4, 0, 0.5, QBID_CHARGE_USE);
    return h;
}

START_TEST(a_second_price_auction_runs)
{
    harness_t *h = open_custom(second_price, NULL);
    const fate_t *first = submit(h, (order_t){0, 2, 1});
    const fate_t *low = submit(h, (order_t){1, 1, 3});
    const fate_t *high = submit(h, (order_t){1, 2, 2});
    qbid_bid_t more = QBID_BID(5);

    ck_assert_str_eq(qbid_market_mechanism(h->market), "custom");
    assert_ok(qbid_market_rebid(h->market, high->ticket, &more, &error));
    run_until(h, INFINITY);
    assert_near(first->paid, 2 * 0.5);
    assert_near(high->start, 2);
    assert_near(high->paid, 2 * 3);
    assert_near(low->start, 4);
    assert_near(provider_info(h, 0).revenue, 1 + 6 + 0.5);
    close_market(h);
}
END_TEST

START_TEST(a_mechanism_can_wait_and_charge_a_fee_for_each_task)
{
    harness_t *h = open_custom(hourly, NULL);
    const fate_t *array = submit(h, (order_t){0.25, 0.5, 1, .tasks = 3});

    run_until(h, INFINITY);
    assert_near(array->end, 3.5);
    assert_near(array->paid, 21);
    close_market(h);
}
END_TEST

START_TEST(a_bad_decision_is_an_error_and_changes_nothing)
{
    qbid_award_t told = {0};
    harness_t *h = open_custom(as_told, &told);
    const fate_t *job = submit(h, (order_t){1, 1, 1});
    qbid_notice_t notice = {.size = sizeof notice};
    const struct {
        qbid_award_t award;
        const char *words;
    } cases[] = {{{.ticket = job->ticket, .price = NAN}, "price"},
                 {{.ticket = job->ticket, .fee = -1}, "fee"},
                 {{.ticket = job->ticket, .provider = 1}, "provider 1"},
                 {{.ticket = job->ticket + 1}, "not waiting"},
                 {{.wake = 1}, "not after"},
                 {{.wake = NAN}, "time to wake"}};

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        told = cases[i].award;
        assert_fails(qbid_market_advance(h->market, INFINITY, &notice, &error),
                     QBID_ERR_INVALID, cases[i].words);
    }
    told = (qbid_award_t){.ticket = job->ticket, .price = 2};
    run_until(h, INFINITY);
    assert_near(job->end, 2);
    assert_near(job->paid, 2);
    close_market(h);
}
END_TEST

START_TEST(a_loaded_market_needs_its_callbacks_again)
{
    qbid_mechanism_callbacks_t own = {.size = sizeof own,
                                      .allocate = second_price};
    harness_t *h = open_custom(second_price, NULL);
    const fate_t *job = submit(h, (order_t){1, 1, 1});
    qbid_notice_t notice = {.size = sizeof notice};

    assert_ok(qbid_market_save_file(h->market, scratch_path("m"), &error));
    qbid_market_free(h->market);
    assert_ok(qbid_market_load_file(scratch_path("m"), &h->market, &error));
    assert_fails(qbid_market_advance(h->market, INFINITY, &notice, &error),
                 QBID_ERR_INVALID, "qbid_market_set_callbacks");
    assert_ok(qbid_market_set_callbacks(h->market, &own, NULL, &error));
    run_until(h, INFINITY);
    assert_near(job->end, 2);
    close_market(h);
    h = open_market("fifo", "", 0);
    assert_fails(qbid_market_set_callbacks(h->market, &own, NULL, &error),
                 QBID_ERR_REFUSED, "built-in");
    close_market(h);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_second_price_auction_runs);
    tcase_add_test(tests, a_mechanism_can_wait_and_charge_a_fee_for_each_task);
    tcase_add_test(tests, a_bad_decision_is_an_error_and_changes_nothing);
    tcase_add_test(tests, a_loaded_market_needs_its_callbacks_again);
}
