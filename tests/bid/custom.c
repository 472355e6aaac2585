/* A host's own strategy: outcomes, saving, and what it may not return. */
#include "bid/helpers.h"

#include <string.h>

/* Bids what its last job paid. */
typedef struct follower {
    double price, rating;
    double waits, utilities; /* Summed over its outcomes. */
    qbid_context_t context;
} follower_t;

static double price(void *data, const qbid_job_t *job,
                    const qbid_decision_t *terms, const qbid_context_t *context)
{
    follower_t *follower = data;
    (void)job, (void)terms;
    memcpy(&follower->context, context, context->size);
    return follower->price;
}

static double rate_offer(void *data, const qbid_decision_t *decision,
                         const qbid_offer_t *offer, double utility)
{
    (void)decision, (void)offer, (void)utility;
    return ((follower_t *)data)->rating;
}

static void learn_outcome(void *data, const qbid_decision_t *decision,
                          const qbid_outcome_t *outcome, double utility)
{
    follower_t *follower = data;
    (void)decision;
    follower->price = outcome->paid;
    follower->waits += outcome->start / HOUR;
    follower->utilities += utility;
}

static const void *save(void *data, size_t *size)
{
    *size = sizeof(double);
    return &((follower_t *)data)->price;
}

static bool load(void *data, const void *bytes, size_t size)
{
    if (data)
        memcpy(&((follower_t *)data)->price, bytes, size);
    return data != NULL;
}

static const qbid_strategy_callbacks_t callbacks = {
    .size = sizeof callbacks,
    .price = price,
    .rate_offer = rate_offer,
    .learn_outcome = learn_outcome,
    .save = save,
    .load = load,
};

static qbid_strategy_t *make_follower(follower_t *follower)
{
    qbid_strategy_t *strategy = NULL;
    assert_ok(qbid_strategy_new_custom(&callbacks, follower, NULL, &strategy,
                                       &error));
    return strategy;
}

START_TEST(it_sees_the_outcome_of_each_task)
{
    follower_t follower = {.price = 1.5};
    qbid_strategy_t *strategy = make_follower(&follower);
    qbid_job_t *job = make_job(1, 2);
    assert_ok(qbid_job_set_number(job, QBID_JOB_TASKS, 3, &error));
    assert_ok(qbid_strategy_set_budget(strategy, 100, &error));
    qbid_ticket_t ticket = bid_for(strategy, job, NULL).ticket;
    for (uint32_t task = 0; task < 3; task++) {
        double start = (task + 1) * HOUR;
        qbid_outcome_t done =
            QBID_OUTCOME(task == 2 ? QBID_CANCELLED : QBID_COMPLETED, start,
                         start + 2 * HOUR);
        done.task = task;
        assert_ok(qbid_strategy_update(strategy, ticket, &done, &error));
    }
    /* Each paid 1.5 for two hours, and the first two ended after 3 and 4. */
    assert_near(follower.price, 3);
    assert_near(follower.waits, 1 + 2);
    assert_near(follower.utilities, -2 * (3 + 4) - 2 * 3);
    qbid_strategy_info_t info = info_of(strategy);
    ck_assert(info.tickets == 0 && info.committed == 0 && info.budget == 91);
    qbid_job_free(job);
    qbid_strategy_free(strategy);
}
END_TEST

START_TEST(a_score_sees_the_jobs_requests_also_after_a_load)
{
    follower_t follower = {.price = 1};
    qbid_strategy_t *strategy = make_follower(&follower), *copy = NULL;
    qbid_job_t *job = make_job(1, 2);
    give_policy(strategy, "when exclusive: score = -gpus");
    assert_ok(qbid_job_set_request(job, "gpu:a100", 4, QBID_PER_JOB, &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_EXCLUSIVE, 1, &error));
    qbid_ticket_t ticket = bid_for(strategy, job, NULL).ticket;
    assert_ok(qbid_strategy_clone(strategy, &copy, &error));
    assert_ok(qbid_strategy_set_callbacks(copy, &callbacks, &follower, &error));
    finish(copy, ticket, 0, 1, 0);
    assert_near(follower.utilities, -4);
    qbid_job_free(job);
    qbid_strategy_free(strategy);
    qbid_strategy_free(copy);
}
END_TEST

#define assert_too_early(call) \
    assert_fails(call, QBID_ERR_INVALID, "qbid_strategy_set_callbacks")

START_TEST(it_is_saved_with_its_tickets_and_the_hosts_bytes)
{
    follower_t before = {.price = 1}, after = {0};
    qbid_strategy_t *strategy = make_follower(&before), *loaded = NULL;
    finish(strategy, quote_at(strategy, 5, NULL).ticket, 0, 1, 2.5);
    qbid_ticket_t open = quote_at(strategy, 5, NULL).ticket;
    assert_ok(qbid_strategy_save_file(strategy, scratch_path("own"), &error));
    qbid_strategy_free(strategy);
    assert_ok(qbid_strategy_load_file(scratch_path("own"), &loaded, &error));
    assert_ok(qbid_strategy_clone(loaded, &strategy, &error));
    qbid_strategy_free(loaded);
    ck_assert_str_eq(info_of(strategy).name, "custom");

    qbid_outcome_t done = completion(0, 1, 4);
    qbid_bid_t bid = {.size = sizeof bid};
    qbid_event_t event = {.size = sizeof event};
    qbid_offer_t offer = tier(1, 1);
    qbid_job_t *job = make_job(1, 5);
    size_t chosen = 0;
    assert_too_early(
        qbid_strategy_bid(strategy, job, NULL, &bid, NULL, &error));
    assert_too_early(qbid_strategy_revise(strategy, open, NULL, &bid, &error));
    assert_too_early(qbid_strategy_select_offer(
        strategy, open, &offer, sizeof offer, 1, &chosen, &error));
    assert_too_early(qbid_strategy_observe(strategy, &event, true, &error));
    assert_too_early(qbid_strategy_update(strategy, open, &done, &error));
    qbid_strategy_callbacks_t without_load = {sizeof without_load,
                                              .price = price};
    assert_fails(
        qbid_strategy_set_callbacks(strategy, &without_load, &after, &error),
        QBID_ERR_INVALID, "load is NULL");
    assert_fails(
        qbid_strategy_set_callbacks(strategy, &callbacks, NULL, &error),
        QBID_ERR_REFUSED, "refused");

    assert_ok(
        qbid_strategy_set_callbacks(strategy, &callbacks, &after, &error));
    assert_near(bid_for(strategy, job, NULL).price, 2.5);
    assert_ok(qbid_strategy_update(strategy, open, &done, &error));
    assert_near(after.price, 4);
    qbid_job_free(job);
    qbid_strategy_free(strategy);
}
END_TEST

START_TEST(nan_is_an_error_that_changes_nothing)
{
    follower_t follower = {.price = 1, .rating = NAN};
    qbid_strategy_t *strategy = make_follower(&follower);
    qbid_job_t *job = make_job(1, 7);
    qbid_ticket_t open = quote_at(strategy, 5, NULL).ticket, ticket = 0;
    qbid_bid_t bid = {.size = sizeof bid};
    qbid_offer_t offer = tier(1, 1);
    size_t chosen = 0, sizes[2];
    void *bytes[2];
    follower.price = NAN;
    assert_ok(qbid_strategy_save(strategy, &bytes[0], &sizes[0], &error));
    assert_fails(qbid_strategy_bid(strategy, job, NULL, &bid, &ticket, &error),
                 QBID_ERR_INVALID, "price is NaN");
    assert_fails(qbid_strategy_revise(strategy, open, NULL, &bid, &error),
                 QBID_ERR_INVALID, "price is NaN");
    assert_fails(qbid_strategy_select_offer(strategy, open, &offer,
                                            sizeof offer, 1, &chosen, &error),
                 QBID_ERR_INVALID, "is NaN");
    assert_ok(qbid_strategy_save(strategy, &bytes[1], &sizes[1], &error));
    ck_assert(!ticket && sizes[0] == sizes[1]);
    ck_assert_mem_eq(bytes[0], bytes[1], sizes[0]);
    qbid_free(bytes[0]);
    qbid_free(bytes[1]);
    qbid_job_free(job);
    qbid_strategy_free(strategy);
}
END_TEST

START_TEST(callbacks_of_1_0_get_the_context_of_1_0)
{
    qbid_strategy_callbacks_t theirs = {.price = price};
    theirs.size =
        _i ? sizeof theirs : offsetof(qbid_strategy_callbacks_t, learn_outcome);
    follower_t follower = {.price = 1};
    qbid_strategy_t *strategy = NULL;
    assert_ok(
        qbid_strategy_new_custom(&theirs, &follower, NULL, &strategy, &error));
    qbid_context_t context = context_at(0);
    context.present |= QBID_CONTEXT_BALANCE;
    context.balance = 9;
    quote_at(strategy, 5, &context);
    ck_assert_uint_eq(follower.context.present,
                      _i ? context.present : QBID_CONTEXT_NOW);
    assert_near(follower.context.balance, _i ? 9 : 0);
    qbid_strategy_free(strategy);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, it_sees_the_outcome_of_each_task);
    tcase_add_test(tests, it_is_saved_with_its_tickets_and_the_hosts_bytes);
    tcase_add_test(tests, a_score_sees_the_jobs_requests_also_after_a_load);
    tcase_add_test(tests, nan_is_an_error_that_changes_nothing);
    tcase_add_loop_test(tests, callbacks_of_1_0_get_the_context_of_1_0, 0, 2);
}
