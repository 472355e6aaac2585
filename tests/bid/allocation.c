#include "support/allocation.h"
#include "bid/helpers.h"

static const char *const cases[][2] = {
    {"adaptive", "max-classes=2"},
    {"q", "classes=tolerance tolerance=0.05 gamma=0.5 epsilon=0.5"},
    {"zip", ""},
};

static size_t current;
static uint64_t first_digest;

/* The state must not depend on which allocation failed on the way. */
static void check_digest(const unsigned char *bytes, size_t size)
{
    uint64_t digest = 1;
    for (size_t i = 0; i < size; i++)
        digest = digest * 31 + bytes[i];
    if (!first_digest)
        first_digest = digest;
    ck_assert(digest == first_digest);
}

static void trade(qbid_strategy_t *strategy, qbid_job_t *job, int round)
{
    const char *const users[] = {"ada", "bo", "cy"};
    qbid_context_t context = context_at(0);
    qbid_bid_t bid = {.size = sizeof bid};
    qbid_offer_t offer = timed_offer((uint64_t)round, 2, 1);
    qbid_outcome_t done = completion(1, 3, 1);
    qbid_ticket_t ticket = 0;
    size_t chosen = 0;
    assert_ok(qbid_job_set_text(job, QBID_JOB_USER, users[round % 3], &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_VALUATION, 1 + round, &error));
    uint64_t job_class = 0;
    PERSIST(qbid_strategy_job_class(strategy, job, NULL, &job_class, &error));
    PERSIST(qbid_strategy_bid(strategy, job, &context, &bid, &ticket, &error));
    PERSIST(qbid_strategy_select_offer(strategy, ticket, &offer, sizeof offer,
                                       1, &chosen, &error));
    PERSIST(qbid_strategy_update(strategy, ticket, &done, &error));
    done.task = 1;
    if (round % 2)
        PERSIST(qbid_strategy_update(strategy, ticket, &done, &error));
}

static void use_a_strategy(void)
{
    qbid_options_t *options = make_options(cases[current][1]);
    qbid_strategy_t *all[4] = {NULL};
    qbid_policy_t *policy = NULL;
    qbid_job_t *job = make_job(1, 1);
    void *bytes = NULL;
    size_t size = 0;
    assert_ok(qbid_job_set_number(job, QBID_JOB_TASKS, 2, &error));
    assert_ok(qbid_policy_compile(
        "when valuation < 5: class = user\nscore = -payment", NULL, &policy,
        &error));
    PERSIST(qbid_strategy_new(cases[current][0], options, &all[0], &error));
    PERSIST(qbid_strategy_set_policy(all[0], policy, &error));
    for (int round = 0; round < 10; round++)
        trade(all[0], job, round);
    PERSIST(qbid_strategy_clone(all[0], &all[1], &error));
    PERSIST(qbid_strategy_save(all[1], &bytes, &size, &error));
    PERSIST(qbid_strategy_load(bytes, size, &all[2], &error));
    check_digest(bytes, size);
    for (size_t i = 0; i < 4; i++)
        qbid_strategy_free(all[i]);
    qbid_free(bytes);
    qbid_job_free(job);
    qbid_policy_free(policy);
    qbid_options_free(options);
}

START_TEST(strategies_survive_each_failure)
{
    current = (size_t)_i;
    first_digest = 0;
    fail_each_allocation(use_a_strategy);
}
END_TEST

static void use_a_seller(void)
{
    qbid_options_t *options = make_options("side=seller epsilon=0");
    qbid_strategy_t *all[2] = {NULL};
    qbid_context_t times[] = {context_at(0), context_at(2)};
    qbid_bid_t ask = {.size = sizeof ask};
    qbid_ticket_t ticket = 0;
    const char *path = scratch_path("seller");
    PERSIST(qbid_strategy_new("q", options, &all[0], &error));
    PERSIST(qbid_strategy_ask(all[0], 1, &times[0], &ask, &ticket, &error));
    PERSIST(qbid_strategy_revise(all[0], ticket, &times[1], &ask, &error));
    PERSIST(qbid_strategy_save_file(all[0], path, &error));
    PERSIST(qbid_strategy_load_file(path, &all[1], &error));
    ck_assert(info_of(all[1]).bids == 1 && info_of(all[1]).learned == 1);
    qbid_strategy_free(all[0]);
    qbid_strategy_free(all[1]);
    qbid_options_free(options);
}

static void use_a_table(void)
{
    qbid_qtable_t *tables[2] = {NULL};
    qbid_qentry_t entry = {.size = sizeof entry};
    PERSIST(qbid_qtable_new(NULL, &tables[0], &error));
    for (uint32_t i = 0; i < 60; i++)
        PERSIST(qbid_qtable_update(tables[0], i % 5, i, i, NULL, &error));
    PERSIST(qbid_qtable_clone(tables[0], &tables[1], &error));
    assert_ok(qbid_qtable_best_action(tables[1], 4, &entry, &error));
    ck_assert(entry.action == 59 && entry.visits == 1);
    qbid_strategy_t *q = make_strategy("q", "");
    PERSIST(qbid_qtable_set(tables[1], 9, 9, 9, 9, &error));
    PERSIST(qbid_strategy_set_qtable(q, tables[1], &error));
    ck_assert_uint_eq(qbid_qtable_states(qbid_strategy_qtable(q)), 6);
    qbid_strategy_free(q);
    qbid_qtable_free(tables[0]);
    qbid_qtable_free(tables[1]);
}

static double bid_one(void *data, const qbid_job_t *job,
                      const qbid_decision_t *terms,
                      const qbid_context_t *context)
{
    (void)data, (void)job, (void)terms, (void)context;
    return 1;
}

static const void *save_nothing(void *data, size_t *size)
{
    (void)data;
    *size = 0;
    return "";
}

static void use_a_hosts_own(void)
{
    const qbid_strategy_callbacks_t callbacks = {
        sizeof callbacks, .price = bid_one, .save = save_nothing};
    qbid_strategy_t *all[2] = {NULL};
    PERSIST(qbid_strategy_new_custom(&callbacks, NULL, NULL, &all[0], &error));
    PERSIST(qbid_strategy_clone(all[0], &all[1], &error));
    PERSIST(qbid_strategy_set_callbacks(all[1], &callbacks, NULL, &error));
    assert_near(quote_at(all[1], 2, NULL).price, 1);
    qbid_strategy_free(all[0]);
    qbid_strategy_free(all[1]);
}

START_TEST(the_other_handles_survive_each_failure)
{
    fail_each_allocation(use_a_seller);
    fail_each_allocation(use_a_table);
    fail_each_allocation(use_a_hosts_own);
}
END_TEST

START_TEST(a_steady_stream_of_bids_does_not_allocate)
{
    qbid_strategy_t *strategy =
        make_strategy(qbid_strategy_name((size_t)_i), "");
    qbid_job_t *job = make_job(1, 3);
    qbid_offer_t offer = timed_offer(1, 2, 1);
    size_t settled = 0;
    give_policy(strategy, "class = user\nscore = -flow_time - payment");
    assert_ok(qbid_job_set_text(job, QBID_JOB_USER, "ada", &error));
    for (int round = 0; round < 3000; round++) {
        if (round == 2000)
            settled = allocation_count();
        qbid_ticket_t ticket = bid_for(strategy, job, NULL).ticket;
        select_from(strategy, ticket, &offer, 1);
        show(strategy, QBID_EVENT_ASK_TAKEN, 2, true);
        finish(strategy, ticket, 1, 2, 1);
    }
    ck_assert_uint_eq(allocation_count(), settled);
    qbid_job_free(job);
    qbid_strategy_free(strategy);
}
END_TEST

void add_tests(TCase *tests)
{
    add_cases(tests, strategies_survive_each_failure, cases);
    tcase_add_test(tests, the_other_handles_survive_each_failure);
    tcase_add_loop_test(tests, a_steady_stream_of_bids_does_not_allocate, 0,
                        STRATEGIES);
}
