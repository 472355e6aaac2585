#include "support/allocation.h"
#include "profile/helpers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *model;
static qbid_options_t *options;

static qbid_profiler_t *fill(void)
{
    qbid_profiler_t *profiler = NULL;
    qbid_ticket_t ticket = 0;
    PERSIST(qbid_profiler_new(model, options, &profiler, &error));
    for (int i = 0; i < 5; i++) {
        const char name[] = {(char)('a' + i), '\0'};
        qbid_job_t *job = job_from(JOB(name, name, 100, 1, 100));
        PERSIST(qbid_profiler_submit(profiler, job, i, NULL, &ticket, &error));
    }

    qbid_job_t *job = job_from(JOB("learner", "1"));
    PERSIST(qbid_profiler_learn(profiler, job, ran(5, 5, 10), &error));
    job = job_from(JOB("replayer", "2"));
    PERSIST(qbid_profiler_replay(profiler, job, ran(6, 6, 10), NULL, &error));
    return profiler;
}

static void check_and_free(qbid_profiler_t *profiler)
{
    assert_ok(qbid_profiler_advance(profiler, INFINITY, &error));
    qbid_profiler_info_t info = info_of(profiler);
    ck_assert(info.users == 7 && info.in_flight == 500 && info.learned == 2);
    qbid_profiler_free(profiler);
}

static void learn_and_clone(void)
{
    qbid_profiler_t *profiler = fill(), *copy = NULL;
    PERSIST(qbid_profiler_clone(profiler, &copy, &error));
    check_and_free(profiler);
    check_and_free(copy);
}

static void save_and_load(void)
{
    qbid_profiler_t *profiler = fill(), *loaded = NULL, *read = NULL;
    void *bytes = NULL;
    size_t size = 0;
    const char *path = scratch_path("state");
    PERSIST(qbid_profiler_save(profiler, &bytes, &size, &error));
    PERSIST(qbid_profiler_load(bytes, size, &loaded, &error));
    qbid_free(bytes);
    PERSIST(qbid_profiler_save_excerpt(loaded, (const char *[]){"a"}, 1, &bytes,
                                       &size, &error));
    PERSIST(qbid_profiler_save_file(loaded, path, &error));
    PERSIST(qbid_profiler_load_file(path, &read, &error));
    qbid_free(bytes);
    check_and_free(profiler);
    check_and_free(loaded);
    check_and_free(read);
}

START_TEST(every_allocation_may_fail)
{
    model = qbid_profiler_name(_i);
    options = make_options("window=8");
    fail_each_allocation(learn_and_clone);
    /* A clone has already saved and loaded each model's own part. */
    if (strcmp(model, "last2") == 0)
        fail_each_allocation(save_and_load);
    qbid_options_free(options);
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
    assert_ok(qbid_profiler_refresh(profiler,
                                    submit(profiler, JOB("new"), 1.9e9), 1.9e9,
                                    shared_forecast(), &error));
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
