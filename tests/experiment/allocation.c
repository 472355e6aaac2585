#include "support/allocation.h"

#include <qbid/experiment.h>

static const char *mechanism;

/* A step that fails ends the experiment, so the whole of it is made again. */
static qbid_status_t run(const qbid_options_t *options, qbid_bundle_t *learners,
                         double *completed)
{
    const char *settings[] = {"epsilon=0.5", NULL};
    qbid_experiment_setup_t setup = {.size = sizeof setup,
                                     .mechanism = mechanism,
                                     .consumers = "q=1,zip=1",
                                     .model = "last2",
                                     .settings = settings};
    qbid_experiment_score_t score = {.size = sizeof score};
    qbid_experiment_t *experiment = NULL;
    double waits[2];
    qbid_status_t status =
        qbid_experiment_new(&setup, options, &experiment, &error);

    if (status == QBID_OK)
        status = qbid_experiment_step(experiment, SIZE_MAX, &error);
    if (status == QBID_DONE)
        status = qbid_experiment_waits(experiment, waits, 2, &error);
    if (status == QBID_OK)
        status = qbid_experiment_save_learners(experiment, learners, &error);
    qbid_experiment_score(experiment, QBID_ALL_GROUPS, &score, NULL);
    *completed = score.completed;
    qbid_experiment_free(experiment);
    return status;
}

static void scenario(void)
{
    qbid_options_t *options =
        make_options("count=6 durations=profiler classes=on");
    qbid_bundle_t *learners = NULL;
    double completed = 0;

    PERSIST(qbid_options_set(
        options, mechanism == qbid_market_name(5) ? "cpus" : "machines", "2",
        &error));
    PERSIST(qbid_bundle_new(&learners, &error));
    PERSIST(run(options, learners, &completed));
    ck_assert_double_eq(completed, 6);
    qbid_bundle_free(learners);
    qbid_options_free(options);
}

START_TEST(every_allocation_may_fail)
{
    mechanism = qbid_market_name(_i ? 5 : 2);
    fail_each_allocation(scenario);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_allocation_may_fail, 0, 2);
}
