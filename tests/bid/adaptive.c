/* The adaptive strategy, against small markets whose best bid is known. */
#include "bid/helpers.h"

#include <math.h>

static qbid_job_t *capped_job(double valuation, double factor)
{
    qbid_job_t *job = make_job(1, valuation);
    assert_ok(
        qbid_job_set_number(job, QBID_JOB_MAX_BID, valuation * factor, &error));
    return job;
}

static qbid_context_t loaded(double jobs, double price)
{
    qbid_context_t context = context_at(0);
    context.present |=
        QBID_CONTEXT_JOBS | QBID_CONTEXT_MACHINES | QBID_CONTEXT_PRICE;
    context.jobs = jobs;
    context.machines = 10;
    context.price = price;
    return context;
}

/*
 * The job shares a machine with rivals who bid `rivals` in all, so it costs
 * (v + b)(1 + rivals / b), which is least at b = sqrt(v * rivals). Returns the
 * mean cost of the later half of the jobs.
 */
static double share_machine(qbid_strategy_t *agent, const qbid_job_t *job,
                            const qbid_context_t *context, double rivals,
                            int jobs)
{
    double valuation = qbid_job_number(job, QBID_JOB_VALUATION, 0);
    double sum = 0;
    for (int i = 0; i < jobs; i++) {
        quote_t quote = bid_for(agent, job, context);
        double hours = 1 + rivals / quote.price;
        finish(agent, quote.ticket, 0, hours, quote.price * hours);
        sum += 2 * i >= jobs ? (valuation + quote.price) * hours : 0;
    }
    return 2 * sum / jobs;
}

START_TEST(it_finds_the_best_bid_without_any_context)
{
    qbid_strategy_t *agent = make_strategy("adaptive", "");
    qbid_job_t *job = capped_job(1, 4);
    for (int i = 0; i < 4; i++)
        assert_near(bid_for(agent, job, NULL).price, 1);
    /* Truth costs 10, and the best bid, 2, costs 9. */
    ck_assert_double_lt(share_machine(agent, job, NULL, 4, 400), 9.1);
    qbid_job_free(job);
    qbid_strategy_free(agent);
}
END_TEST

START_TEST(it_overrules_a_context_that_misleads)
{
    qbid_strategy_t *agent = make_strategy("adaptive", "");
    qbid_job_t *job = capped_job(1, 4);
    qbid_context_t rush = loaded(100, 9);
    assert_near(bid_for(agent, job, &rush).price, 4);
    /* Bidding 4 costs 6.25, and the best bid, 1, costs 4. */
    ck_assert_double_lt(share_machine(agent, job, &rush, 1, 400), 4.1);
    qbid_job_free(job);
    qbid_strategy_free(agent);
}
END_TEST

START_TEST(in_its_first_rush_it_bids_just_past_the_going_rate)
{
    qbid_strategy_t *agent = make_strategy("adaptive", "");
    qbid_job_t *job = capped_job(2, 4);
    qbid_context_t auction = loaded(500, 2.5);
    auction.present |= QBID_CONTEXT_BEST_BID;
    auction.best_bid = 2.4;
    assert_near(bid_for(agent, job, &auction).price, 4);
    qbid_job_unset_number(job, QBID_JOB_MAX_BID);
    assert_near(bid_for(agent, job, &auction).price, 2);
    qbid_job_free(job);
    qbid_strategy_free(agent);
}
END_TEST

START_TEST(it_shades_step_by_step_and_never_against_a_quote)
{
    qbid_strategy_t *agent = make_strategy("adaptive", "caution=20");
    qbid_job_t *job = make_job(1, 1);
    qbid_context_t calm = loaded(2, 0);
    assert_near(share_machine(agent, job, &calm, 0, 20), 2);
    assert_near(bid_for(agent, job, &calm).price, 0.84);
    ck_assert_double_lt(share_machine(agent, job, &calm, 0, 1000), 1.4);
    calm.present |= QBID_CONTEXT_QUOTED_COST;
    calm.quoted_cost = 1;
    assert_near(bid_for(agent, job, &calm).price, 1);

    /* Nor in an auction, even at a moment when its book is empty. */
    calm = loaded(2, 0);
    calm.present |= QBID_CONTEXT_BEST_ASK;
    assert_near(bid_for(agent, job, &calm).price, 1);
    calm = loaded(2, 0);
    assert_near(bid_for(agent, job, &calm).price, 1);
    qbid_job_free(job);
    qbid_strategy_free(agent);
}
END_TEST

START_TEST(a_policys_classes_learn_apart)
{
    qbid_strategy_t *agent = make_strategy("adaptive", "exploration=0.5");
    qbid_job_t *job = capped_job(1, 4);
    give_policy(agent, "class = queue");
    assert_ok(qbid_job_set_text(job, QBID_JOB_QUEUE, "busy", &error));
    share_machine(agent, job, NULL, 9, 400);
    ck_assert_double_gt(bid_for(agent, job, NULL).price, 1.4);
    assert_ok(qbid_job_set_text(job, QBID_JOB_QUEUE, "new", &error));
    assert_near(bid_for(agent, job, NULL).price, 1);
    qbid_job_free(job);
    qbid_strategy_free(agent);
}
END_TEST

START_TEST(it_learns_the_waits_of_posted_tiers)
{
    const qbid_offer_t tiers[] = {tier(0, 0.1), tier(1, 1), tier(2, 3)};
    const double waits[] = {8, 1, 0};
    const double valuations[] = {0.1, 0.8, 20};
    qbid_strategy_t *agent = make_strategy("adaptive", "");
    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    int right = 0;
    for (size_t i = 0; i < 900; i++) {
        qbid_job_t *job = capped_job(valuations[i % 3], 40);
        qbid_ticket_t ticket = bid_for(agent, job, NULL).ticket;
        size_t chosen = select_from(agent, ticket, tiers, 3);
        double wait = waits[chosen] * qbid_random_exponential(&random);
        finish(agent, ticket, wait, wait + 1, tiers[chosen].price);
        right += chosen == i % 3;
        qbid_job_free(job);
    }
    ck_assert_int_gt(right, 800);
    qbid_strategy_free(agent);
}
END_TEST

START_TEST(it_leaves_a_provider_that_is_always_late)
{
    const qbid_offer_t offers[] = {timed_offer(0, 1, 0), timed_offer(1, 2, 0),
                                   timed_offer(2, 3, 0)};
    qbid_strategy_t *agent = make_strategy("adaptive", "");
    int chosen[3] = {0};
    for (int i = 0; i < 200; i++) {
        /* At first the late one is not always there. */
        size_t skip = i < 10 && i % 2;
        qbid_ticket_t ticket = quote_at(agent, 1, NULL).ticket;
        size_t provider =
            skip + select_from(agent, ticket, offers + skip, 3 - skip);
        finish(agent, ticket, 0, provider ? 1.0 + (double)provider : 6, 0);
        chosen[provider]++;
    }
    ck_assert(chosen[0] < 12 && chosen[2] == 0);
    qbid_strategy_free(agent);
}
END_TEST

START_TEST(wild_values_leave_it_sound_and_small)
{
    const double extremes[] = {1e-18, 1e-9, 1, 1e9, 1e14};
    qbid_strategy_t *agent = make_strategy("adaptive", "caution=1");
    qbid_strategy_t *copy = NULL;
    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    for (uint64_t i = 0; i < 3000; i++) {
        double drawn[6];
        for (size_t k = 0; k < 6; k++)
            drawn[k] = extremes[qbid_random_below(&random, 5)];
        qbid_job_t *job = make_job(drawn[0], drawn[1]);
        qbid_context_t context = loaded(drawn[2], drawn[3]);
        context.present |= i % 2 ? QBID_CONTEXT_BEST_BID : 0;
        quote_t quote = bid_for(agent, job, &context);
        qbid_offer_t offer = timed_offer(i, drawn[4], 0);
        ck_assert(quote.price >= 0 && quote.price <= drawn[1]);
        select_from(agent, quote.ticket, &offer, 1);
        finish(agent, quote.ticket, 0, fmin(drawn[4], QBID_MAX_TIME / HOUR / 2),
               drawn[5]);
        qbid_job_free(job);
    }
    ck_assert_uint_le(info_of(agent).bytes, 64000);
    assert_ok(qbid_strategy_clone(agent, &copy, &error));
    qbid_strategy_free(agent);
    qbid_strategy_free(copy);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, it_finds_the_best_bid_without_any_context);
    tcase_add_test(tests, it_overrules_a_context_that_misleads);
    tcase_add_test(tests, in_its_first_rush_it_bids_just_past_the_going_rate);
    tcase_add_test(tests, it_shades_step_by_step_and_never_against_a_quote);
    tcase_add_test(tests, a_policys_classes_learn_apart);
    tcase_add_test(tests, it_learns_the_waits_of_posted_tiers);
    tcase_add_test(tests, it_leaves_a_provider_that_is_always_late);
    tcase_add_test(tests, wild_values_leave_it_sound_and_small);
}
