/* A ticket names one job of one handle, with no call to remember. */
#include "bid/helpers.h"

static qbid_ticket_t bid_as(qbid_strategy_t *strategy, const char *user,
                            double hours)
{
    qbid_job_t *job = make_job(1, 2);
    qbid_context_t context = context_at(hours);
    assert_ok(qbid_job_set_text(job, QBID_JOB_USER, user, &error));
    qbid_ticket_t ticket = bid_for(strategy, job, &context).ticket;
    qbid_job_free(job);
    return ticket;
}

static const struct {
    const char *user;
    double hours;
    uint32_t epoch;
} after_restart[] = {{"bob", 1, 0}, {"ada", 2, 0}, {"ada", 1, 7}};

START_TEST(a_ticket_from_after_the_snapshot_names_no_new_job)
{
    qbid_strategy_t *lost = make_strategy("adaptive", "seed=5");
    qbid_strategy_t *restarted = NULL;
    qbid_ticket_t saved = bid_as(lost, "ada", 0);
    assert_ok(qbid_strategy_clone(lost, &restarted, &error));
    qbid_ticket_t stale[] = {bid_as(lost, "ada", 1), bid_as(lost, "cy", 3)};

    if (after_restart[_i].epoch)
        assert_ok(qbid_strategy_set_epoch(restarted, after_restart[_i].epoch,
                                          &error));
    bid_as(restarted, after_restart[_i].user, after_restart[_i].hours);
    bid_as(restarted, "cy", 3);
    qbid_outcome_t done = completion(4, 5, 1);
    for (size_t i = 0; i < 2; i++)
        assert_fails(qbid_strategy_update(restarted, stale[i], &done, &error),
                     QBID_ERR_NOT_FOUND, "ticket");
    assert_ok(qbid_strategy_update(restarted, saved, &done, &error));
    qbid_strategy_free(lost);
    qbid_strategy_free(restarted);
}
END_TEST

START_TEST(equal_jobs_get_distinct_tickets_that_a_double_holds)
{
    qbid_strategy_t *truth = make_strategy("truth", "");
    for (int i = 0; i < 1000; i++) {
        qbid_ticket_t ticket = bid_as(truth, "ada", 0);
        ck_assert(ticket && ticket < UINT64_C(1) << 53);
    }
    ck_assert_uint_eq(info_of(truth).tickets, 1000);
    qbid_strategy_free(truth);
}
END_TEST

static const char *const random_strategies[] = {"zic", "q", "zip"};

START_TEST(unseeded_agents_differ_once_their_jobs_have)
{
    qbid_strategy_t *all[3];
    double sums[3] = {0};
    qbid_ticket_t tickets[3];
    for (size_t i = 0; i < 3; i++) {
        all[i] = make_strategy(random_strategies[_i], "");
        bid_as(all[i], i < 2 ? "ada" : "bob", 0);
        for (int round = 0; round < 50; round++) {
            quote_t quote = quote_at(all[i], 10, NULL);
            sums[i] += quote.price;
            tickets[i] = quote.ticket;
        }
    }
    ck_assert(sums[0] == sums[1] && tickets[0] == tickets[1]);
    ck_assert_double_ne(sums[0], sums[2]);
    assert_fails(qbid_strategy_cancel(all[2], tickets[0], &error),
                 QBID_ERR_NOT_FOUND, "ticket");
    for (size_t i = 0; i < 3; i++)
        qbid_strategy_free(all[i]);
}
END_TEST

START_TEST(an_outcome_from_long_before_the_bid_is_refused)
{
    qbid_strategy_t *truth = make_strategy("truth", "");
    qbid_ticket_t ticket = bid_as(truth, "ada", 10);
    qbid_outcome_t early = completion(5, 12, 1);
    assert_fails(qbid_strategy_update(truth, ticket, &early, &error),
                 QBID_ERR_REFUSED, "long before its bid");
    finish(truth, ticket, 9.9, 12, 1); /* Clocks differ a little. */
    qbid_strategy_free(truth);
}
END_TEST

START_TEST(a_ticket_of_release_1_0_is_still_good)
{
    /* 1.0 counted from here with its default seed, and made 40 bids. */
    const qbid_ticket_t origin = (1U << 30) + 0x5692161d100b05e5U % (1U << 30);
    qbid_strategy_t *truth = NULL;
    assert_ok(qbid_strategy_load_file(
        fixture_path("state-1/strategy-truth.state"), &truth, &error));
    bid_as(truth, "ada", 480000);
    finish(truth, origin + 40, 480000, 480001, 1);
    assert_fails(qbid_strategy_cancel(truth, origin + 41, &error),
                 QBID_ERR_NOT_FOUND, "ticket");
    qbid_strategy_free(truth);
}
END_TEST

void add_tests(TCase *tests)
{
    add_cases(tests, a_ticket_from_after_the_snapshot_names_no_new_job,
              after_restart);
    tcase_add_test(tests, equal_jobs_get_distinct_tickets_that_a_double_holds);
    add_cases(tests, unseeded_agents_differ_once_their_jobs_have,
              random_strategies);
    tcase_add_test(tests, an_outcome_from_long_before_the_bid_is_refused);
    tcase_add_test(tests, a_ticket_of_release_1_0_is_still_good);
}
