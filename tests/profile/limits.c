/* Bounded memory: who goes when the profiler is full, and when. */
#include "profile/helpers.h"

#include <math.h>
#include <stdio.h>

/* Cancels the ticket in a copy, so that asking does not count as a use. */
static bool is_open(const qbid_profiler_t *profiler, qbid_ticket_t ticket)
{
    qbid_profiler_t *copy = NULL;
    assert_ok(qbid_profiler_clone(profiler, &copy, &error));
    bool open = qbid_profiler_cancel(copy, ticket, NULL) == QBID_OK;
    qbid_profiler_free(copy);
    return open;
}

START_TEST(the_longest_idle_user_goes_first)
{
    qbid_profiler_t *profiler = make_profiler("last2", "max-users=2");
    run_job(profiler, JOB("ada"), 0, 10);
    run_job(profiler, JOB("bob"), 100, 20);
    qbid_ticket_t bobs = submit(profiler, JOB("bob"), 150);
    run_job(profiler, JOB("ada"), 200, 10);
    run_job(profiler, JOB("cy"), 300, 30);

    ck_assert_double_eq(estimate(profiler, JOB("ada"), 400), 10);
    ck_assert_double_eq(estimate(profiler, JOB("bob"), 400), 3600);
    ck_assert_double_eq(estimate(profiler, JOB("cy"), 400), 30);
    ck_assert(!is_open(profiler, bobs));
    qbid_profiler_info_t info = info_of(profiler);
    ck_assert(info.users == 2 && info.forgotten_users == 1 &&
              info.forgotten == 1);
    qbid_profiler_free(profiler);
}

START_TEST(among_equals_the_longest_idle_ticket_goes_first)
{
    qbid_profiler_t *profiler = make_profiler("last2", "max-jobs=3");
    qbid_ticket_t ada = submit(profiler, JOB("ada"), 0);
    qbid_ticket_t bob = submit(profiler, JOB("bob"), 1);
    qbid_ticket_t cy = submit(profiler, JOB("cy"), 2);
    assert_ok(qbid_profiler_start(profiler, ada, 0, 3, &error));
    submit(profiler, JOB("dee"), 4);
    ck_assert(is_open(profiler, ada) && is_open(profiler, cy));
    ck_assert(!is_open(profiler, bob));
    qbid_profiler_free(profiler);
}

START_TEST(a_flood_pushes_out_only_its_own_jobs)
{
    qbid_profiler_t *profiler =
        make_profiler(qbid_profiler_name(_i), "max-jobs=20");
    qbid_ticket_t others[6], flood[1000];
    for (int i = 0; i < 3; i++)
        others[i] = submit(profiler, JOB("ada", .request = 100), 0);
    for (int i = 0; i < 1000; i++)
        flood[i] = submit(profiler, JOB("flood", .request = 100), 1);
    for (int i = 3; i < 6; i++)
        others[i] = submit(profiler, JOB("bob", .request = 100), 2);

    ck_assert_uint_eq(info_of(profiler).in_flight, 20);
    ck_assert_uint_eq(info_of(profiler).forgotten, 1006 - 20);
    ck_assert(is_open(profiler, flood[986]) && !is_open(profiler, flood[985]));
    for (int i = 0; i < 6; i++)
        assert_ok(
            qbid_profiler_finish(profiler, others[i], ran(0, 5, 50), &error));
    qbid_profiler_free(profiler);
}

START_TEST(a_large_array_counts_for_its_memory)
{
    qbid_profiler_t *profiler = make_profiler("last2", "max-jobs=10");
    qbid_ticket_t small = submit(profiler, JOB("ada"), 0);
    qbid_ticket_t first = submit(profiler, JOB("bob", .tasks = 4 * 4096), 0);
    submit(profiler, JOB("bob", .tasks = 3 * 4096), 0);
    ck_assert(is_open(profiler, first));
    submit(profiler, JOB("bob"), 0);
    ck_assert(!is_open(profiler, first) && is_open(profiler, small));
    qbid_profiler_free(profiler);
}

START_TEST(a_ticket_expires_without_news)
{
    qbid_profiler_t *profiler = make_profiler("last2", "ticket-lifetime=100");
    qbid_ticket_t silent = submit(profiler, JOB("ada"), 0);
    qbid_ticket_t started = submit(profiler, JOB("ada"), 0);
    assert_ok(qbid_profiler_start(profiler, started, 0, 50, &error));
    submit(profiler, JOB("bob"), 100);
    ck_assert(is_open(profiler, silent));
    submit(profiler, JOB("bob"), 101);
    ck_assert(!is_open(profiler, silent) && is_open(profiler, started));
    submit(profiler, JOB("bob"), 151);
    assert_fails(
        qbid_profiler_finish(profiler, started, ran(0, 50, 200), &error),
        QBID_ERR_NOT_FOUND, "expired");
    assert_ok(qbid_profiler_learn(profiler, job_from(JOB("ada")),
                                  ran(0, 50, 200), &error));
    ck_assert_double_eq(estimate(profiler, JOB("ada"), 300), 200);
    qbid_profiler_free(profiler);
}

START_TEST(a_logged_outcome_outlasts_the_ticket_lifetime)
{
    qbid_profiler_t *profiler = make_profiler("last2", "ticket-lifetime=100");
    assert_ok(qbid_profiler_replay(profiler, job_from(JOB("ada", "1")),
                                   ran(0, 0, 5000), NULL, &error));
    submit(profiler, JOB("bob"), 1000);
    submit(profiler, JOB("bob"), 5000);
    ck_assert_double_eq(estimate(profiler, JOB("ada"), 5000), 5000);
    qbid_profiler_free(profiler);
}

START_TEST(the_defaults_fit_the_stated_memory)
{
    for (size_t targets = 1; targets <= 2; targets++) {
        qbid_profiler_t *profiler = make_profiler(
            qbid_profiler_name(_i), targets == 1 ? "learn-memory=false" : "");
        ck_assert_uint_le(info_of(profiler).user_bytes, targets * 20000);
        ck_assert_uint_le(info_of(profiler).shared_bytes, targets * 9000000);
        qbid_profiler_free(profiler);
    }
}

#define RECENT 8

/* Makes one call at random, and returns how many tasks it submitted. */
static uint32_t act_at_random(qbid_profiler_t *profiler, qbid_random_t random,
                              double now, qbid_ticket_t recent[RECENT])
{
    char user[16];
    snprintf(user, sizeof user, "%d", (int)qbid_random_below(&random, 7));
    qbid_ticket_t ticket = recent[qbid_random_below(&random, RECENT)];
    qbid_outcome_t *outcome = ran(now, now, (int)qbid_random_below(&random, 9));
    outcome->task = (uint32_t)qbid_random_below(&random, 2);
    uint32_t tasks = qbid_random_below(&random, 4) ? 1 : 40;
    switch (qbid_random_below(&random, 9)) {
    case 5:
        qbid_profiler_refresh_next(profiler, now, shared_forecast(), &ticket,
                                   NULL);
        return 0;
    case 0:
        qbid_profiler_cancel(profiler, ticket, NULL);
        return 0;
    case 1:
        qbid_profiler_start(profiler, ticket, outcome->task, now, NULL);
        return 0;
    case 2:
    case 3:
        qbid_profiler_finish(profiler, ticket, outcome, NULL);
        return 0;
    case 4:
        assert_ok(qbid_profiler_replay(profiler, job_from(JOB(user)), outcome,
                                       NULL, &error));
        return 1;
    default:
        recent[(size_t)now % RECENT] =
            submit(profiler, JOB(user, .request = 6, .tasks = tasks), now);
        return tasks;
    }
}

START_TEST(every_job_is_counted_once_and_a_reloaded_twin_keeps_step)
{
    const char *settings = "max-users=5 max-jobs=8 ticket-lifetime=25 window=4";
    qbid_profiler_t *profiler = make_profiler(qbid_profiler_name(_i), settings);
    qbid_profiler_t *twin = make_profiler(qbid_profiler_name(_i), settings);
    qbid_ticket_t recent[RECENT] = {0}, twins_recent[RECENT] = {0};
    uint64_t submitted = 0;
    for (int step = 0; step < 3000; step++) {
        qbid_random_t random;
        qbid_random_seed(&random, 1, (uint64_t)step);
        submitted += act_at_random(profiler, random, step, recent);
        act_at_random(twin, random, step, twins_recent);
        ck_assert_uint_eq(info_of(profiler).submitted, submitted);
        ck_assert_uint_le(info_of(profiler).users, 5);
        if (step % 100 == 0) {
            qbid_profiler_t *old = twin;
            assert_ok(qbid_profiler_clone(old, &twin, &error));
            qbid_profiler_free(old);
        }
    }
    qbid_profiler_info_t info = info_of(profiler);
    ck_assert(info.learned && info.never_ran && info.forgotten);
    assert_same_state(profiler, twin);
    qbid_profiler_free(profiler);
    qbid_profiler_free(twin);
}

START_TEST(a_logged_array_past_the_limit_on_tickets_is_learned_whole)
{
    enum {
        TASKS = 6000
    };
    qbid_profiler_t *profiler = make_profiler("neural", "max-jobs=1000");
    for (uint32_t task = 0; task < TASKS; task++) {
        qbid_outcome_t *outcome = ran(0, task, 100);
        outcome->task = task;
        assert_ok(qbid_profiler_replay(profiler, job_from(JOB("ada", "7", 600)),
                                       outcome, NULL, &error));
    }
    qbid_profiler_t *loaded = NULL;
    assert_ok(qbid_profiler_clone(profiler, &loaded, &error));
    assert_ok(qbid_profiler_advance(loaded, INFINITY, &error));
    ck_assert_uint_eq(info_of(loaded).learned, TASKS);
    qbid_profiler_free(profiler);
    qbid_profiler_free(loaded);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests,
                   a_logged_array_past_the_limit_on_tickets_is_learned_whole);
    tcase_add_test(tests, the_longest_idle_user_goes_first);
    tcase_add_test(tests, among_equals_the_longest_idle_ticket_goes_first);
    tcase_add_loop_test(tests, a_flood_pushes_out_only_its_own_jobs, 0,
                        model_count());
    tcase_add_test(tests, a_large_array_counts_for_its_memory);
    tcase_add_test(tests, a_ticket_expires_without_news);
    tcase_add_test(tests, a_logged_outcome_outlasts_the_ticket_lifetime);
    tcase_add_loop_test(tests, the_defaults_fit_the_stated_memory, 0,
                        model_count());
    tcase_add_loop_test(
        tests, every_job_is_counted_once_and_a_reloaded_twin_keeps_step, 0,
        model_count());
}
