#include "support/allocation.h"

#include <qbid/qbid.h>

static qbid_workload_t *workload;

static void follow_and_clone(void)
{
    qbid_waits_t *waits = NULL, *copy = NULL;
    qbid_job_t *job = NULL;
    qbid_forecast_t *forecast = NULL;
    PERSIST(qbid_waits_new(NULL, &waits, &error));
    PERSIST(qbid_job_new(&job, &error));
    PERSIST(qbid_forecast_new(&forecast, &error));
    PERSIST(qbid_waits_submit(waits, 1, job, NULL, 0, NULL, &error));
    PERSIST(qbid_waits_submit(waits, 2, job, NULL, 0, NULL, &error));
    PERSIST(qbid_waits_clone(waits, &copy, &error));

    size_t before = allocation_count();
    bool ok = !qbid_waits_predict(copy, job, NULL, 5, forecast, &error) &&
              !qbid_waits_refresh(copy, 1, NULL, 900, forecast, &error) &&
              !qbid_waits_start(copy, 1, 900, &error);
    ck_assert(allocation_count() == before && ok);
    qbid_waits_info_t info = {.size = sizeof info};
    assert_ok(qbid_waits_info(copy, &info, &error));
    ck_assert(info.waiting == 1 && info.running == 1);
    qbid_job_free(job);
    qbid_forecast_free(forecast);
    qbid_waits_free(waits);
    qbid_waits_free(copy);
}

static void replay(void)
{
    qbid_waits_t *waits = NULL;
    qbid_scoring_t *scoring = NULL;
    PERSIST(qbid_waits_new(NULL, &waits, &error));
    PERSIST(qbid_scoring_new_waits(workload, waits, NULL, &scoring, &error));
    PERSIST(qbid_scoring_step(scoring, 10, &error));
    qbid_waits_info_t info = {.size = sizeof info};
    assert_ok(qbid_waits_info(waits, &info, &error));
    ck_assert(info.started == 3 && info.running == 0);
    qbid_scoring_free(scoring);
    qbid_waits_free(waits);
}

START_TEST(every_allocation_may_fail)
{
    fail_each_allocation(follow_and_clone);
}

START_TEST(a_replay_goes_on_after_a_failure)
{
    static const char log[] =
        "1 0 5 50 1 -1 -1 1 600 -1 1 1 1 -1 -1 -1 -1 -1\n"
        "2 10 45 50 1 -1 -1 1 600 -1 1 1 1 -1 -1 -1 -1 -1\n"
        "3 200 0 50 2 -1 -1 2 600 -1 1 1 1 -1 -1 -1 -1 -1\n";
    assert_ok(qbid_workload_load(write_scratch("log.swf", log, sizeof log - 1),
                                 NULL, &workload, &error));
    fail_each_allocation(replay);
    qbid_workload_free(workload);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_allocation_may_fail);
    tcase_add_test(tests, a_replay_goes_on_after_a_failure);
}
