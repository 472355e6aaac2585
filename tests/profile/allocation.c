#include "support/allocation.h"
#include "profile/helpers.h"

#include <math.h>
#include <stdlib.h>

static const char *model;

static void learn_save_and_load(void)
{
    qbid_profiler_t *profiler = NULL, *loaded = NULL, *read = NULL,
                    *copy = NULL;
    qbid_ticket_t ticket = 0;
    PERSIST(qbid_profiler_new(model, NULL, &profiler, &error));
    for (int i = 0; i < 5; i++) {
        const char name[] = {(char)('a' + i), '\0'};
        qbid_job_t *job = job_from(JOB(name, name, 100, 1, 100));
        PERSIST(qbid_profiler_submit(profiler, job, i, NULL, &ticket, &error));
    }
    ck_assert_uint_eq(ticket, 5);
    qbid_job_t *job = job_from(JOB("learner", "1"));
    PERSIST(qbid_profiler_learn(profiler, job, ran(5, 5, 10), &error));
    job = job_from(JOB("replayer", "2"));
    PERSIST(qbid_profiler_replay(profiler, job, ran(6, 6, 10), NULL, &error));

    void *bytes = NULL;
    size_t size = 0;
    const char *path = scratch_path("state");
    PERSIST(qbid_profiler_save(profiler, &bytes, &size, &error));
    PERSIST(qbid_profiler_load(bytes, size, &loaded, &error));
    PERSIST(qbid_profiler_save_file(loaded, path, &error));
    PERSIST(qbid_profiler_load_file(path, &read, &error));
    PERSIST(qbid_profiler_clone(read, &copy, &error));
    assert_ok(qbid_profiler_advance(copy, INFINITY, &error));
    qbid_profiler_stats_t stats = stats_of(copy);
    ck_assert(stats.users == 7 && stats.in_flight == 500 && stats.learned == 2);

    qbid_free(bytes);
    qbid_profiler_free(profiler);
    qbid_profiler_free(loaded);
    qbid_profiler_free(read);
    qbid_profiler_free(copy);
}

START_TEST(every_allocation_may_fail)
{
    model = qbid_profiler_name(_i);
    fail_each_allocation(learn_save_and_load);
}

START_TEST(steady_state_does_not_allocate)
{
    entry_t *entries = make_log(600, 7);
    qbid_profiler_t *profiler = make_profiler(
        qbid_profiler_name(_i), "max-users=4 max-jobs=6 window=20");
    replay_all(profiler, entries, 300, NULL);
    size_t before = allocation_count();
    replay_all(profiler, entries + 300, 300, NULL);
    run_job(profiler, JOB("new"), 1.8e9, 10);
    estimate(profiler, JOB("stranger"), 1.9e9);
    ck_assert_uint_eq(allocation_count(), before);
    qbid_profiler_free(profiler);
    free(entries);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_allocation_may_fail, 0, model_count());
    tcase_add_loop_test(tests, steady_state_does_not_allocate, 0,
                        model_count());
}
