#include "support/allocation.h"
#include "plan/helpers.h"

static void whole_life(void)
{
    qbid_policy_t *policy = NULL;
    assert_ok(qbid_policy_compile("score = -wait", NULL, &policy, &error));
    qbid_job_t *first = make_job(&(wanted_t){.id = "a", .user = "ann"});
    qbid_job_t *second = make_job(&(wanted_t){.after = {"a", "b"}});
    qbid_outcome_t outcome = outcome_of(0, 1, 1);

    qbid_planner_t *planner = NULL;
    PERSIST(qbid_planner_new("satisfaction", NULL, &planner, &error));
    assert_ok(qbid_planner_set_capacity(planner, 2, &error));
    PERSIST(qbid_planner_set_policy(planner, policy, &error));
    PERSIST(qbid_planner_submit(planner, 0, first, NULL, 0, &error));
    for (uint64_t key = 1; key < 40; key++)
        PERSIST(qbid_planner_submit(planner, key, second, NULL, 0, &error));
    PERSIST(qbid_planner_report(planner, first, &outcome, 1, &error));

    void *bytes = NULL;
    size_t size = 0;
    const char *path = scratch_path("planner.state");
    qbid_planner_t *copies[3] = {NULL};
    PERSIST(qbid_planner_save(planner, &bytes, &size, &error));
    PERSIST(qbid_planner_load(bytes, size, &copies[0], &error));
    PERSIST(qbid_planner_save_file(copies[0], path, &error));
    PERSIST(qbid_planner_load_file(path, &copies[1], &error));
    PERSIST(qbid_planner_clone(copies[1], &copies[2], &error));
    assert_starts(copies[2], 0, "0");
    finish(copies[2], 1, 0);
    assert_ok(qbid_planner_end_outside(copies[2], "b", true, 1, &error));
    assert_starts(copies[2], HOUR, "1 2");
    ck_assert_uint_eq(info_of(copies[2]).users, 1);

    for (size_t i = 0; i < 3; i++)
        qbid_planner_free(copies[i]);
    qbid_free(bytes);
    qbid_planner_free(planner);
    qbid_job_free(second);
    qbid_job_free(first);
    qbid_policy_free(policy);
}

START_TEST(every_allocation_may_fail)
{
    fail_each_allocation(whole_life);
}
END_TEST

static size_t drain(qbid_planner_t *planner, const qbid_job_t *job)
{
    for (uint64_t key = 0; key < 300; key++)
        qbid_planner_submit(planner, key, job, NULL, 0, NULL);
    size_t finished = 0;
    qbid_plan_t plan = {.size = sizeof plan};
    while (qbid_planner_plan(planner, 0, &plan, NULL) == QBID_OK &&
           plan.count) {
        qbid_planner_start(planner, plan.keys[0], 0, NULL);
        finished +=
            qbid_planner_finish(planner, plan.keys[0], 0, NULL) == QBID_OK;
    }
    return finished;
}

START_TEST(the_steady_state_does_not_allocate)
{
    qbid_planner_t *planner =
        make_planner(qbid_planner_name((size_t)_i), "", 3);
    qbid_job_t *job = make_job(&(wanted_t){.id = "a", .user = "ann"});
    drain(planner, job);
    size_t before = allocation_count();
    size_t finished = drain(planner, job);
    size_t after = allocation_count();
    ck_assert_uint_eq(finished, 300);
    ck_assert_uint_eq(after, before);
    qbid_job_free(job);
    qbid_planner_free(planner);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_allocation_may_fail);
    tcase_add_loop_test(tests, the_steady_state_does_not_allocate, 0, PLANNERS);
}
