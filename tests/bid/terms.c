/* The highest bid, the budget and the policy. */
#include "bid/helpers.h"

START_TEST(a_bid_stops_at_the_highest_bid)
{
    qbid_strategy_t *eager = make_strategy("truth", "factor=3");
    qbid_job_t *job = make_job(1, 2);
    qbid_bid_t bid = {.size = sizeof bid};
    assert_fails(qbid_strategy_bid(eager, job, NULL, &bid, NULL, &error),
                 QBID_ERR_INVALID, "'factor': 3 has no effect");
    assert_ok(qbid_job_set_number(job, QBID_JOB_MAX_BID, 5, &error));
    quote_t quote = bid_for(eager, job, NULL);
    assert_near(quote.price, 5);

    qbid_offer_t offers[] = {
        tier(0, 5.1),
        {.size = sizeof *offers, .present = QBID_OFFER_PAYMENT, .payment = 6}};
    size_t chosen = 0;
    assert_fails(qbid_strategy_select_offer(eager, quote.ticket, offers,
                                            sizeof *offers, 2, &chosen, &error),
                 QBID_ERR_REFUSED, "2 are above the highest bid");
    qbid_job_free(job);
    qbid_strategy_free(eager);
}
END_TEST

START_TEST(open_bids_hold_their_price_for_the_wall_time)
{
    qbid_strategy_t *truth = make_strategy("truth", "headroom=1");
    qbid_job_t *job = make_job(1, 3);
    qbid_bid_t bid = {.size = sizeof bid};
    assert_ok(qbid_job_set_number(job, QBID_JOB_WALL_TIME, 2 * HOUR, &error));
    assert_ok(qbid_strategy_set_budget(truth, 10, &error));
    quote_t first = bid_for(truth, job, NULL);
    quote_t second = bid_for(truth, job, NULL);
    assert_near(first.price, 3);
    assert_near(second.price, 2);
    assert_fails(qbid_strategy_bid(truth, job, NULL, &bid, NULL, &error),
                 QBID_ERR_REFUSED, "budget is spent");

    /* Without word of the payment, it is the price for the time that it ran. */
    qbid_outcome_t done = QBID_OUTCOME(QBID_COMPLETED, 0, HOUR / 2);
    assert_ok(qbid_strategy_update(truth, first.ticket, &done, &error));
    ck_assert(info_of(truth).budget == 8.5 && info_of(truth).committed == 4);
    assert_ok(qbid_strategy_cancel(truth, second.ticket, &error));
    ck_assert(info_of(truth).budget == 8.5 && info_of(truth).committed == 0);
    assert_fails(qbid_strategy_set_budget(truth, NAN, &error), QBID_ERR_INVALID,
                 "budget");
    qbid_job_free(job);
    qbid_strategy_free(truth);
}
END_TEST

START_TEST(a_bid_states_the_most_that_it_may_pay)
{
    const double budgets[] = {1000, 100, 4, 1};
    const double expected[] = {100, 25, 2, 1};
    qbid_strategy_t *truth = make_strategy("truth", "");
    qbid_job_t *job = make_job(1, 2);
    qbid_bid_t bid = {.size = sizeof bid};
    for (size_t i = 0; i < 4; i++) {
        assert_ok(qbid_strategy_set_budget(truth, budgets[i], &error));
        assert_ok(qbid_strategy_bid(truth, job, NULL, &bid, NULL, &error));
        ck_assert(bid.present & QBID_BID_MAX_PAYMENT);
        assert_near(bid.max_payment, expected[i]);
    }
    qbid_job_free(job);
    qbid_strategy_free(truth);
}
END_TEST

START_TEST(offers_beyond_the_budget_are_passed_over)
{
    qbid_strategy_t *truth = make_strategy("truth", "max-tickets=1");
    qbid_offer_t offers[] = {timed_offer(0, 1, 11), timed_offer(1, 20, 7)};
    assert_ok(qbid_strategy_set_budget(truth, 10, &error));
    ck_assert_uint_eq(
        select_from(truth, quote_at(truth, 1, NULL).ticket, offers, 2), 1);
    assert_near(info_of(truth).committed, 7);

    /* The money of a ticket that expires counts as spent. */
    quote_at(truth, 1, NULL);
    assert_near(info_of(truth).budget, 3);
    qbid_strategy_free(truth);
}
END_TEST

static qbid_context_t random_context(qbid_random_t *random)
{
    qbid_context_t context =
        book(5 * qbid_random_uniform(random), 5 + qbid_random_uniform(random));
    context.present |= QBID_CONTEXT_JOBS | QBID_CONTEXT_MACHINES;
    context.jobs = (double)qbid_random_below(random, 40);
    context.machines = 10;
    return context;
}

START_TEST(no_strategy_passes_the_highest_bid_or_overdraws)
{
    enum {
        IN_FLIGHT = 8
    };
    qbid_strategy_t *buyer =
        make_strategy(qbid_strategy_name((size_t)_i), "tick=0.01");
    qbid_ticket_t tickets[IN_FLIGHT] = {0};
    double owed[IN_FLIGHT] = {0};
    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    assert_ok(qbid_strategy_set_budget(buyer, 3000, &error));
    for (size_t round = 0; round < 1000; round++) {
        size_t slot = round % IN_FLIGHT;
        if (tickets[slot])
            finish(buyer, tickets[slot], 1, 2, owed[slot]);
        tickets[slot] = 0;
        double cap = 0.1 + 12 * qbid_random_uniform(&random);
        qbid_job_t *job = make_job(0.1 + qbid_random_exponential(&random), 6);
        qbid_context_t context = random_context(&random);
        qbid_bid_t bid = {.size = sizeof bid};
        assert_ok(qbid_job_set_number(job, QBID_JOB_MAX_BID, cap, &error));
        qbid_status_t status = qbid_strategy_bid(buyer, job, &context, &bid,
                                                 &tickets[slot], &error);
        ck_assert(status == QBID_OK || status == QBID_DONE ||
                  status == QBID_ERR_REFUSED);
        ck_assert(bid.price >= 0 && bid.price <= cap);
        ck_assert_double_le(bid.price * bid.duration / HOUR,
                            bid.max_payment + 1e-9);
        ck_assert_double_ge(info_of(buyer).budget, -1e-9);
        owed[slot] = bid.max_payment;
        show(buyer, (qbid_event_kind_t)qbid_random_below(&random, 5),
             context.best_ask, true);
        qbid_job_free(job);
    }
    qbid_strategy_free(buyer);
}
END_TEST

START_TEST(a_policy_admits_prices_and_classes)
{
    qbid_strategy_t *truth = make_strategy("truth", "");
    qbid_job_t *job = make_job(1, 2);
    qbid_bid_t bid = {.size = sizeof bid};
    char name[16];
    give_policy(truth, "when cpus > 64: admit = false\n"
                       "when name ~ /^render-/: class = \"render\"\n"
                       "price = 3 * valuation\n");
    assert_ok(qbid_job_set_text(job, QBID_JOB_NAME, "render-7", &error));
    quote_t quote = bid_for(truth, job, NULL);
    assert_near(quote.price, 6);
    assert_ok(qbid_strategy_class_name(truth, quote.ticket, name, sizeof name,
                                       &error));
    ck_assert_str_eq(name, "render");

    assert_ok(qbid_job_set_number(job, QBID_JOB_MAX_BID, 2.5, &error));
    assert_near(bid_for(truth, job, NULL).price, 2.5);
    assert_ok(qbid_job_set_number(job, QBID_JOB_CPUS, 128, &error));
    assert_fails(qbid_strategy_bid(truth, job, NULL, &bid, NULL, &error),
                 QBID_ERR_REFUSED, "cpus > 64");
    assert_ok(qbid_strategy_set_policy(truth, NULL, &error));
    assert_near(bid_for(truth, job, NULL).price, 2);
    qbid_job_free(job);
    qbid_strategy_free(truth);
}
END_TEST

START_TEST(a_policy_scores_offers)
{
    qbid_strategy_t *truth = make_strategy("truth", "");
    qbid_offer_t offers[] = {timed_offer(0, 1, 3), timed_offer(1, 9, 1),
                             timed_offer(2, 11, 0)};
    ck_assert_uint_eq(
        select_from(truth, quote_at(truth, 1, NULL).ticket, offers, 3), 0);
    give_policy(truth, "when flow_time > 10h: score = -100\nscore = -payment");
    ck_assert_uint_eq(
        select_from(truth, quote_at(truth, 1, NULL).ticket, offers, 3), 1);
    qbid_strategy_free(truth);
}
END_TEST

static int32_t fixed_zone(double time, void *data)
{
    (void)time;
    return *(int32_t *)data;
}

START_TEST(a_policy_sees_the_local_hour)
{
    qbid_strategy_t *truth = make_strategy("truth", "");
    qbid_strategy_t *copy = NULL;
    int32_t offset = 9 * 3600;
    give_policy(truth, "when hour >= 8: price = 5");
    assert_near(quote_at(truth, 1, NULL).price, 1);
    qbid_strategy_set_time_zone(truth, fixed_zone, &offset);
    assert_ok(qbid_strategy_clone(truth, &copy, &error));
    assert_near(quote_at(copy, 1, NULL).price, 5);
    qbid_strategy_free(copy);
    qbid_strategy_free(truth);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_bid_stops_at_the_highest_bid);
    tcase_add_test(tests, open_bids_hold_their_price_for_the_wall_time);
    tcase_add_test(tests, a_bid_states_the_most_that_it_may_pay);
    tcase_add_test(tests, offers_beyond_the_budget_are_passed_over);
    tcase_add_loop_test(tests, no_strategy_passes_the_highest_bid_or_overdraws,
                        0, STRATEGIES);
    tcase_add_test(tests, a_policy_admits_prices_and_classes);
    tcase_add_test(tests, a_policy_scores_offers);
    tcase_add_test(tests, a_policy_sees_the_local_hour);
}
