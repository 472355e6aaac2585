/* A saved or cloned strategy goes on exactly as the original does. */
#include "bid/helpers.h"

#include <string.h>

#define IN_FLIGHT 5

typedef struct host {
    qbid_strategy_t *strategy;
    qbid_random_t random;
    qbid_ticket_t tickets[IN_FLIGHT];
} host_t;

/* Returns the sum of the prices and of the providers chosen. */
static double play(host_t *host, size_t rounds)
{
    qbid_random_t *random = &host->random;
    double sum = 0;
    for (size_t round = 0; round < rounds; round++) {
        qbid_ticket_t *ticket = &host->tickets[round % IN_FLIGHT];
        if (*ticket)
            finish(host->strategy, *ticket, 2,
                   3 + qbid_random_exponential(random), 2);
        qbid_context_t context = book(2 + qbid_random_uniform(random),
                                      3 + qbid_random_uniform(random));
        quote_t quote = quote_at(host->strategy,
                                 1 + 4 * qbid_random_uniform(random), &context);
        *ticket = quote.ticket;
        sum += quote.price;
        qbid_offer_t offers[] = {tier(1, 0.2), tier(2, 0.5),
                                 timed_offer(3, 2, 1)};
        if (!info_of(host->strategy).sells)
            sum += (double)select_from(host->strategy, *ticket, offers, 3);
        show(host->strategy, (qbid_event_kind_t)qbid_random_below(random, 5),
             2 + 2 * qbid_random_uniform(random), true);
    }
    return sum;
}

static void assert_same_state(const qbid_strategy_t *one,
                              const qbid_strategy_t *other)
{
    void *bytes[2] = {NULL};
    size_t sizes[2] = {0};
    assert_ok(qbid_strategy_save(one, &bytes[0], &sizes[0], &error));
    assert_ok(qbid_strategy_save(other, &bytes[1], &sizes[1], &error));
    ck_assert(sizes[0] == sizes[1] &&
              memcmp(bytes[0], bytes[1], sizes[0]) == 0);
    qbid_free(bytes[0]);
    qbid_free(bytes[1]);
}

static void check_continues(const char *name, const char *settings)
{
    host_t original = {.strategy = make_strategy(name, settings)};
    qbid_random_seed(&original.random, 3, 0);
    if (!info_of(original.strategy).sells) {
        give_policy(original.strategy,
                    "when valuation > 4: class = \"dear\"\n"
                    "score = -price * flow_time - 2 * payment");
        assert_ok(qbid_strategy_set_budget(original.strategy, 1e5, &error));
    }
    play(&original, 200);
    host_t copies[2] = {original, original};
    assert_ok(
        qbid_strategy_clone(original.strategy, &copies[0].strategy, &error));
    assert_ok(qbid_strategy_save_file(original.strategy, scratch_path("state"),
                                      &error));
    assert_ok(qbid_strategy_load_file(scratch_path("state"),
                                      &copies[1].strategy, &error));
    double expected = play(&original, 200);
    for (size_t i = 0; i < 2; i++) {
        ck_assert_double_eq(play(&copies[i], 200), expected);
        assert_same_state(copies[i].strategy, original.strategy);
        qbid_strategy_free(copies[i].strategy);
    }
    qbid_strategy_free(original.strategy);
}

START_TEST(every_strategy_continues_on_both_sides)
{
    check_continues(qbid_strategy_name((size_t)_i), "seed=5");
    check_continues(qbid_strategy_name((size_t)_i),
                    "seed=6 side=seller tick=0.01");
}
END_TEST

START_TEST(bounded_tables_continue_too)
{
    check_continues("q",
                    "classes=tolerance tolerance=0.1 gamma=0.5 max-states=4");
    check_continues("adaptive", "max-classes=1");
}
END_TEST

START_TEST(an_arrays_ended_tasks_are_kept)
{
    qbid_strategy_t *truth = make_strategy("truth", "");
    qbid_strategy_t *loaded = NULL;
    qbid_job_t *job = make_job(1, 1);
    qbid_outcome_t done = completion(0, 1, 0);
    void *bytes = NULL;
    size_t size = 0;
    assert_ok(qbid_job_set_number(job, QBID_JOB_TASKS, 100, &error));
    qbid_ticket_t ticket = bid_for(truth, job, NULL).ticket;
    done.task = 77;
    assert_ok(qbid_strategy_update(truth, ticket, &done, &error));
    assert_ok(qbid_strategy_save(truth, &bytes, &size, &error));
    ck_assert_int_eq(qbid_strategy_load(bytes, size - 1, &loaded, &error),
                     QBID_ERR_FORMAT);
    assert_ok(qbid_strategy_load(bytes, size, &loaded, &error));
    assert_fails(qbid_strategy_update(loaded, ticket, &done, &error),
                 QBID_ERR_REFUSED, "task 77");
    assert_near(info_of(loaded).committed, 99);
    qbid_free(bytes);
    qbid_job_free(job);
    qbid_strategy_free(truth);
    qbid_strategy_free(loaded);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_strategy_continues_on_both_sides, 0,
                        STRATEGIES);
    tcase_add_test(tests, bounded_tables_continue_too);
    tcase_add_test(tests, an_arrays_ended_tasks_are_kept);
}
