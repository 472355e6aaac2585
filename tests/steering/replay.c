#include "support/support.h"

#include <qbid/replay.h>

#include <math.h>

/* Job 2 needs the whole machine at 1000. Job 3 asks for far more than it needs.
 */
static double start_of_short_job(const char *mode)
{
    static const struct {
        double submit, cpus, request, run_time;
    } jobs[] = {{0, 4, 1000, 1000}, {1, 8, 9000, 2000}, {40, 4, 9000, 100}};
    qbid_workload_builder_t *builder = NULL;
    qbid_job_t *job = NULL;
    assert_ok(qbid_workload_builder_new(NULL, NULL, &builder, &error));
    assert_ok(qbid_job_new(&job, &error));
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++) {
        qbid_outcome_t outcome = QBID_OUTCOME(
            QBID_COMPLETED, jobs[i].submit, jobs[i].submit + jobs[i].run_time);
        outcome.present |= QBID_OUTCOME_SUBMIT;
        outcome.submit = jobs[i].submit;
        assert_ok(
            qbid_job_set_number(job, QBID_JOB_CPUS, jobs[i].cpus, &error));
        assert_ok(qbid_job_set_number(job, QBID_JOB_WALL_TIME, jobs[i].request,
                                      &error));
        assert_ok(
            qbid_workload_builder_add_job(builder, job, &outcome, &error));
    }
    qbid_options_t *options[] = {make_options("cpus=8"),
                                 make_options("clairvoyant=true"),
                                 make_options(mode)};
    qbid_workload_t *workload = NULL;
    qbid_site_t *site = NULL;
    qbid_planner_t *planner = NULL;
    qbid_steering_t *steering = NULL;
    qbid_replay_t *replay = NULL;
    assert_ok(qbid_workload_build(builder, &workload, &error));
    assert_ok(qbid_site_new(workload, NULL, NULL, options[0], &site, &error));
    assert_ok(qbid_site_planner(site, "site", NULL, &planner, &error));
    assert_ok(
        qbid_replay_new(site, planner, NULL, options[1], &replay, &error));
    assert_ok(qbid_steering_new(options[2], &steering, &error));
    assert_fails(qbid_replay_set_steering(replay, steering, 0, &error),
                 QBID_ERR_INVALID, "interval");
    assert_ok(qbid_replay_set_steering(replay, steering, 30, &error));
    assert_ok(qbid_replay_run(replay, INFINITY, &error));
    double start = 0;
    assert_ok(
        qbid_replay_column(replay, QBID_REPLAY_START, 2, 1, &start, &error));
    qbid_replay_free(replay);
    qbid_steering_free(steering);
    qbid_planner_free(planner);
    qbid_site_free(site);
    qbid_workload_free(workload);
    qbid_workload_builder_free(builder);
    qbid_job_free(job);
    for (int i = 0; i < 3; i++)
        qbid_options_free(options[i]);
    return start;
}

START_TEST(a_replayed_job_is_lifted_at_the_next_cycle)
{
    ck_assert_double_eq(start_of_short_job("mode=backfill"), 60);
}
END_TEST

START_TEST(an_observer_changes_no_start)
{
    ck_assert_double_eq(start_of_short_job("mode=observe"), 3000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_replayed_job_is_lifted_at_the_next_cycle);
    tcase_add_test(tests, an_observer_changes_no_start);
}
