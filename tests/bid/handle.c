/* What the handle does for every strategy: tickets, offers and outcomes. */
#include "bid/helpers.h"

#include <qbid/profiler.h>

typedef struct learner {
    double price, utility, seen;
    int samples;
} learner_t;

static double learner_price(void *data, const qbid_job_t *job,
                            const qbid_decision_t *terms,
                            const qbid_context_t *context)
{
    (void)job;
    (void)terms;
    return ((learner_t *)data)->price + context->price;
}

static double highest_provider(void *data, const qbid_decision_t *decision,
                               const qbid_offer_t *offer, double utility)
{
    (void)data;
    (void)decision;
    (void)utility;
    return (double)offer->provider;
}

static void learner_observe(void *data, const qbid_event_t *event, bool active)
{
    ((learner_t *)data)->seen = active ? event->price : -event->price;
}

static void learner_learn(void *data, const qbid_decision_t *decision,
                          double utility)
{
    learner_t *learner = data;
    (void)decision;
    learner->utility = utility;
    learner->samples++;
}

static qbid_strategy_t *make_learner(learner_t *learner, const char *settings)
{
    qbid_strategy_callbacks_t callbacks = {sizeof callbacks, 0,
                                           learner_price,    highest_provider,
                                           learner_observe,  learner_learn};
    qbid_options_t *options = make_options(settings);
    qbid_strategy_t *strategy = NULL;
    assert_ok(qbid_strategy_new_custom(&callbacks, learner, options, &strategy,
                                       &error));
    qbid_options_free(options);
    return strategy;
}

START_TEST(strategies_and_their_options_are_listed)
{
    qbid_option_info_t info = {.size = sizeof info};
    qbid_strategy_t *strategy = make_strategy(NULL, "");
    qbid_strategy_info_t about = info_of(strategy);
    ck_assert_str_eq(about.name, "adaptive");
    ck_assert(!about.listens && !about.sells && isinf(about.budget));
    qbid_strategy_free(strategy);
    ck_assert_str_eq(qbid_strategy_name(9), "aa");
    ck_assert_ptr_null(qbid_strategy_name(10));
    assert_ok(qbid_strategy_option("Q", 0, &info, &error));
    ck_assert_str_eq(info.name, "epsilon");
    assert_fails(qbid_strategy_option("zap", 0, &info, &error),
                 QBID_ERR_INVALID, "'zap'");
    assert_fails(qbid_strategy_new("zap", NULL, &strategy, &error),
                 QBID_ERR_INVALID, "truth, q, zip");
}
END_TEST

static const char *const contradictions[][3] = {
    {"zip", "beta-min=0.9", "'beta-min'"},
    {"aa", "beta2-max=0.1", "'beta2-min'"},
    {"zic", "min-price=5 max-price=4", "'min-price'"},
    {"truth", "epsilon=0.1", "'epsilon'"},
};

START_TEST(wrong_options_are_refused)
{
    qbid_options_t *options = make_options(contradictions[_i][1]);
    qbid_strategy_t *strategy = NULL;
    assert_fails(
        qbid_strategy_new(contradictions[_i][0], options, &strategy, &error),
        QBID_ERR_INVALID, contradictions[_i][2]);
    ck_assert_ptr_null(strategy);
    qbid_options_free(options);
}
END_TEST

START_TEST(a_bid_carries_the_jobs_duration_and_validity)
{
    qbid_strategy_t *truth = make_strategy("truth", "");
    qbid_job_t *job = make_job(2, 3.5);
    qbid_bid_t bid = {.size = sizeof bid};
    assert_ok(qbid_job_set_number(job, QBID_JOB_BID_VALIDITY, 60, &error));
    assert_ok(qbid_strategy_bid(truth, job, NULL, &bid, NULL, &error));
    ck_assert_uint_eq(bid.present, QBID_BID_DURATION | QBID_BID_VALIDITY);
    ck_assert(bid.price == 3.5 && bid.duration == 2 * HOUR &&
              bid.validity == 60);
    ck_assert(info_of(truth).tickets == 0 && info_of(truth).bids == 1);

    qbid_job_unset_number(job, QBID_JOB_DURATION);
    assert_fails(qbid_strategy_bid(truth, job, NULL, &bid, NULL, &error),
                 QBID_ERR_INVALID, "duration");
    qbid_job_unset_number(job, QBID_JOB_VALUATION);
    assert_fails(qbid_strategy_bid(truth, job, NULL, &bid, NULL, &error),
                 QBID_ERR_INVALID, "valuation");
    qbid_job_free(job);
    qbid_strategy_free(truth);
}
END_TEST

START_TEST(each_side_keeps_to_its_own_calls)
{
    qbid_strategy_t *buyer = make_strategy("truth", "");
    qbid_strategy_t *seller = make_strategy("truth", "side=seller");
    qbid_job_t *job = make_job(1, 1);
    qbid_bid_t bid = {.size = sizeof bid};
    assert_fails(qbid_strategy_ask(buyer, 1, NULL, &bid, NULL, &error),
                 QBID_ERR_INVALID, "side=seller");
    assert_fails(qbid_strategy_bid(seller, job, NULL, &bid, NULL, &error),
                 QBID_ERR_INVALID, "cannot bid");
    assert_fails(qbid_strategy_ask(seller, 0, NULL, &bid, NULL, &error),
                 QBID_ERR_INVALID, "cost");
    assert_fails(qbid_strategy_set_budget(seller, 1, &error), QBID_ERR_INVALID,
                 "budget");
    qbid_job_free(job);
    qbid_strategy_free(buyer);
    qbid_strategy_free(seller);
}
END_TEST

START_TEST(bids_round_down_and_asks_round_up)
{
    qbid_strategy_t *buyer = make_strategy("truth", "tick=0.1");
    qbid_strategy_t *seller = make_strategy("truth", "tick=0.1 side=seller");
    assert_near(quote_at(buyer, 0.38, NULL).price, 0.3);
    assert_near(quote_at(buyer, 0.3, NULL).price, 0.3);
    assert_near(quote_at(seller, 0.31, NULL).price, 0.4);
    assert_near(quote_at(seller, 0.3, NULL).price, 0.3);
    qbid_strategy_free(buyer);
    qbid_strategy_free(seller);
}
END_TEST

START_TEST(a_ticket_is_used_once_and_the_oldest_expire)
{
    qbid_strategy_t *truth = make_strategy("truth", "max-tickets=2");
    qbid_outcome_t done = completion(0, 1, 0);
    qbid_ticket_t tickets[3];
    for (size_t i = 0; i < 3; i++)
        tickets[i] = quote_at(truth, 1, NULL).ticket;
    ck_assert(info_of(truth).tickets == 2 && info_of(truth).expired == 1);
    assert_ok(qbid_strategy_update(truth, tickets[2], &done, &error));
    assert_ok(qbid_strategy_cancel(truth, tickets[1], &error));
    for (size_t i = 0; i < 3; i++)
        assert_fails(qbid_strategy_update(truth, tickets[i], &done, &error),
                     QBID_ERR_NOT_FOUND, "ticket");
    ck_assert_uint_eq(info_of(truth).learned, 1);

    assert_ok(qbid_strategy_set_epoch(truth, 5, &error));
    ck_assert_uint_eq(info_of(truth).epoch, 5);
    assert_fails(qbid_strategy_set_epoch(truth, 5, &error), QBID_ERR_INVALID,
                 "epoch");
    qbid_strategy_free(truth);
}
END_TEST

START_TEST(another_handles_ticket_is_not_found)
{
    qbid_strategy_t *first = make_strategy("truth", "seed=1");
    qbid_strategy_t *second = make_strategy("truth", "seed=2");
    qbid_profiler_t *profiler = NULL;
    qbid_job_t *job = make_job(1, 1);
    assert_ok(qbid_profiler_new("request", NULL, &profiler, &error));
    for (uint32_t epoch = 1; epoch <= 2; epoch++) {
        qbid_ticket_t forecast = 0, own = quote_at(first, 1, NULL).ticket;
        qbid_ticket_t rival = quote_at(second, 1, NULL).ticket;
        assert_ok(
            qbid_profiler_submit(profiler, job, 0, NULL, &forecast, &error));
        assert_fails(qbid_strategy_cancel(first, forecast, &error),
                     QBID_ERR_NOT_FOUND, "handle");
        assert_fails(qbid_strategy_cancel(first, rival, &error),
                     QBID_ERR_NOT_FOUND, "handle");
        assert_fails(qbid_profiler_cancel(profiler, own, &error),
                     QBID_ERR_NOT_FOUND, "handle");
        assert_ok(qbid_strategy_set_epoch(first, epoch, &error));
        assert_ok(qbid_strategy_set_epoch(second, epoch, &error));
        assert_ok(qbid_profiler_set_epoch(profiler, epoch, &error));
    }
    qbid_job_free(job);
    qbid_profiler_free(profiler);
    qbid_strategy_free(second);
    qbid_strategy_free(first);
}
END_TEST

START_TEST(the_best_offer_has_the_least_waiting_cost_plus_payment)
{
    /* Released at 2 with a valuation of 5: 15 + 2 against 25 + 0. */
    qbid_strategy_t *truth = make_strategy("truth", "");
    qbid_context_t now = context_at(2);
    qbid_offer_t offers[] = {timed_offer(1, 7, 0), timed_offer(0, 5, 2),
                             timed_offer(2, 5, 2)};
    ck_assert_uint_eq(
        select_from(truth, quote_at(truth, 5, &now).ticket, offers, 3), 1);
    ck_assert_uint_eq(
        select_from(truth, quote_at(truth, 0.9, &now).ticket, offers, 3), 0);

    /* Without the time, a tier starts with the earliest timed offer. */
    qbid_context_t unknown = {.size = sizeof unknown};
    offers[0] = tier(1, 2.5);
    ck_assert_uint_eq(
        select_from(truth, quote_at(truth, 5, &unknown).ticket, offers, 2), 1);
    offers[0] = tier(1, 1.5);
    ck_assert_uint_eq(
        select_from(truth, quote_at(truth, 5, &unknown).ticket, offers, 2), 0);
    qbid_strategy_free(truth);
}
END_TEST

START_TEST(bad_offers_and_outcomes_leave_the_ticket_open)
{
    qbid_strategy_t *truth = make_strategy("truth", "");
    qbid_context_t unknown = {.size = sizeof unknown};
    qbid_ticket_t ticket = quote_at(truth, 1, &unknown).ticket;
    qbid_offer_t offer = timed_offer(0, NAN, 0);
    size_t chosen = 0;
    assert_fails(qbid_strategy_select_offer(truth, ticket, &offer, sizeof offer,
                                            1, &chosen, &error),
                 QBID_ERR_INVALID, "completion");
    assert_fails(qbid_strategy_select_offer(truth, ticket, &offer, 8, 1,
                                            &chosen, &error),
                 QBID_ERR_INVALID, "stride");
    assert_fails(qbid_strategy_select_offer(truth, ticket, NULL, sizeof offer,
                                            0, &chosen, &error),
                 QBID_ERR_REFUSED, "no offer");

    qbid_outcome_t done = completion(1, 2, 0);
    assert_fails(qbid_strategy_update(truth, ticket, &done, &error),
                 QBID_ERR_INVALID, "submit time");
    done.present |= QBID_OUTCOME_SUBMIT;
    done.submit = 3 * HOUR;
    assert_fails(qbid_strategy_update(truth, ticket, &done, &error),
                 QBID_ERR_INVALID, "before");
    done.submit = 0;
    done.ending = QBID_UNFINISHED;
    assert_fails(qbid_strategy_update(truth, ticket, &done, &error),
                 QBID_ERR_INVALID, "not ended");
    done.ending = QBID_FAILED;
    assert_ok(qbid_strategy_update(truth, ticket, &done, &error));
    qbid_strategy_free(truth);
}
END_TEST

START_TEST(a_hosts_strategy_is_called_and_kept_within_the_terms)
{
    learner_t learner = {.price = 1};
    qbid_strategy_t *custom = make_learner(&learner, "");
    qbid_context_t context = context_at(1);
    context.present |= QBID_CONTEXT_PRICE;
    context.price = 0.5;
    quote_t quote = quote_at(custom, 2, &context);
    assert_near(quote.price, 1.5);
    learner.price = 99;
    assert_near(revised(custom, quote.ticket, NULL), 2);
    learner.price = ABSTAINS;
    assert_near(revised(custom, quote.ticket, NULL), ABSTAINS);

    qbid_offer_t offers[] = {tier(1, 0), tier(2, 1), tier(3, 2.5)};
    ck_assert_uint_eq(select_from(custom, quote.ticket, offers, 3), 1);
    show(custom, QBID_EVENT_ASK, 7, false);
    assert_near(learner.seen, -7);
    finish(custom, quote.ticket, 5, 9, -2);
    assert_near(learner.utility, -14);

    qbid_strategy_t *copy = NULL;
    assert_fails(qbid_strategy_clone(custom, &copy, &error),
                 QBID_ERR_UNSUPPORTED, "own strategy");
    qbid_strategy_callbacks_t none = {.size = sizeof none};
    assert_fails(qbid_strategy_new_custom(&none, NULL, NULL, &copy, &error),
                 QBID_ERR_INVALID, "price");
    qbid_strategy_free(custom);
}
END_TEST

START_TEST(an_event_reaches_all_or_none)
{
    learner_t learners[2] = {0};
    qbid_strategy_t *all[] = {make_learner(&learners[0], ""),
                              make_strategy("truth", ""),
                              make_learner(&learners[1], ""), NULL};
    const bool active[] = {true, true, false, true};
    qbid_event_t event = {.size = sizeof event, .price = 3};
    assert_fails(qbid_strategy_broadcast(all, active, 4, &event, &error),
                 QBID_ERR_INVALID, "3 is NULL");
    assert_near(learners[0].seen, 0);
    assert_ok(qbid_strategy_broadcast(all, active, 3, &event, &error));
    ck_assert(learners[0].seen == 3 && learners[1].seen == -3);
    for (size_t i = 0; i < 3; i++)
        qbid_strategy_free(all[i]);
}
END_TEST

START_TEST(a_job_that_never_ran_is_no_bargain)
{
    learner_t learner = {.price = 1};
    qbid_strategy_t *custom = make_learner(&learner, "");
    qbid_outcome_t outcome = {.size = sizeof outcome,
                              .present = QBID_OUTCOME_END,
                              .ending = QBID_CANCELLED,
                              .end = 3 * HOUR};
    assert_ok(qbid_strategy_update(custom, quote_at(custom, 2, NULL).ticket,
                                   &outcome, &error));
    ck_assert_int_eq(learner.samples, 0);

    /* Three hours twice and one to run, at 2, and an hour at the highest bid.
     */
    outcome.ending = QBID_EXPIRED;
    assert_ok(qbid_strategy_update(custom, quote_at(custom, 2, NULL).ticket,
                                   &outcome, &error));
    assert_near(learner.utility, -16);
    qbid_strategy_free(custom);
}
END_TEST

START_TEST(an_array_is_learned_from_once_by_its_mean)
{
    learner_t learner = {.price = 1};
    qbid_strategy_t *custom = make_learner(&learner, "");
    qbid_job_t *job = make_job(1, 1);
    assert_ok(qbid_job_set_number(job, QBID_JOB_TASKS, 2, &error));
    qbid_ticket_t ticket = bid_for(custom, job, NULL).ticket;
    qbid_outcome_t task = completion(3, 4, 0);
    task.task = 2;
    assert_fails(qbid_strategy_update(custom, ticket, &task, &error),
                 QBID_ERR_INVALID, "task");
    task.task = 1;
    assert_ok(qbid_strategy_update(custom, ticket, &task, &error));
    assert_fails(qbid_strategy_update(custom, ticket, &task, &error),
                 QBID_ERR_REFUSED, "already");
    ck_assert_int_eq(learner.samples, 0);
    finish(custom, ticket, 0, 1, 1);
    ck_assert(learner.samples == 1 && info_of(custom).tickets == 0);
    assert_near(learner.utility, -3);
    qbid_job_free(job);
    qbid_strategy_free(custom);
}
END_TEST

START_TEST(a_sellers_utility_is_its_profit_above_the_usual)
{
    learner_t learner = {.price = 0.5};
    qbid_strategy_t *seller = make_learner(&learner, "side=seller");
    quote_t quote = quote_at(seller, 1, NULL);
    assert_near(quote.price, 1);
    finish(seller, quote.ticket, 2, 4, 10);
    assert_near(learner.utility, 8);

    /* That was 2 an hour. The same profit over six hours is 4 short of it. */
    finish(seller, quote_at(seller, 1, NULL).ticket, 4, 6, 10);
    assert_near(learner.utility, -4);
    qbid_strategy_free(seller);
}
END_TEST

START_TEST(a_policys_score_is_what_is_learned)
{
    learner_t learner = {.price = 1};
    qbid_strategy_t *custom = make_learner(&learner, "");
    qbid_job_t *job = make_job(1, 2);
    give_policy(custom,
                "when queue == \"a\": score = 100 - wait * wait - payment");
    assert_ok(qbid_job_set_text(job, QBID_JOB_QUEUE, "a", &error));
    qbid_ticket_t scored = bid_for(custom, job, NULL).ticket;
    assert_ok(qbid_job_set_text(job, QBID_JOB_QUEUE, "b", &error));
    qbid_ticket_t plain = bid_for(custom, job, NULL).ticket;
    qbid_job_free(job);
    finish(custom, scored, 3, 4, 1);
    assert_near(learner.utility, 90);
    finish(custom, plain, 3, 4, 1);
    assert_near(learner.utility, -9);
    qbid_strategy_free(custom);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, another_handles_ticket_is_not_found);
    tcase_add_test(tests, strategies_and_their_options_are_listed);
    add_cases(tests, wrong_options_are_refused, contradictions);
    tcase_add_test(tests, a_bid_carries_the_jobs_duration_and_validity);
    tcase_add_test(tests, each_side_keeps_to_its_own_calls);
    tcase_add_test(tests, bids_round_down_and_asks_round_up);
    tcase_add_test(tests, a_ticket_is_used_once_and_the_oldest_expire);
    tcase_add_test(tests,
                   the_best_offer_has_the_least_waiting_cost_plus_payment);
    tcase_add_test(tests, bad_offers_and_outcomes_leave_the_ticket_open);
    tcase_add_test(tests, a_hosts_strategy_is_called_and_kept_within_the_terms);
    tcase_add_test(tests, an_event_reaches_all_or_none);
    tcase_add_test(tests, a_job_that_never_ran_is_no_bargain);
    tcase_add_test(tests, an_array_is_learned_from_once_by_its_mean);
    tcase_add_test(tests, a_sellers_utility_is_its_profit_above_the_usual);
    tcase_add_test(tests, a_policys_score_is_what_is_learned);
}
