#include "support/allocation.h"
#include "steering/helpers.h"

static void choose_save_and_load(void)
{
    open_site("n[1-2]", 4, "");
    run((test_job_t){1, 4, 5000, 1000});
    submit((test_job_t){2, 8, 9000, 9000});
    submit((test_job_t){3, 2, 9000, 50, 1});
    qbid_steering_free(steering);
    PERSIST(qbid_steering_new(NULL, &steering, &error));
    size_t count = 0, size = 0;
    PERSIST(qbid_steering_choose(steering, planner, 10, NULL, &count, &error));
    ck_assert_uint_eq(count, 1);
    void *bytes = NULL;
    PERSIST(qbid_steering_save(steering, &bytes, &size, &error));
    qbid_steering_free(steering);
    PERSIST(qbid_steering_load(bytes, size, &steering, &error));
    PERSIST(qbid_steering_choose(steering, planner, 20, NULL, &count, &error));
    ck_assert(count == 0 && steering_info().chosen == 1 &&
              steering_info().refused == 1);
    qbid_free(bytes);
    close_site();
}

START_TEST(a_failed_call_changes_nothing)
{
    fail_each_allocation(choose_save_and_load);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_failed_call_changes_nothing);
}
