#include "plan/helpers.h"

static double predicted(const qbid_planner_t *planner, const char *user,
                        double wait, double run_time)
{
    qbid_job_t *job = make_job(&(wanted_t){.user = user});
    qbid_outcome_t outcome = outcome_of(0, wait, run_time);
    double satisfaction = NAN;
    assert_ok(qbid_planner_satisfaction(planner, job, &outcome, &satisfaction,
                                        &error));
    qbid_job_free(job);
    return satisfaction;
}

/* The user is content with any wait up to `patience`, and with none beyond. */
static void train(qbid_planner_t *planner, const char *user, double patience,
                  int reports)
{
    qbid_job_t *job = make_job(&(wanted_t){.user = user});
    for (int i = 0; i < reports; i++) {
        double wait = ldexp(60, i % 11);
        qbid_outcome_t outcome = outcome_of(i * 5 * HOUR, wait, 600);
        assert_ok(qbid_planner_report(planner, job, &outcome, wait <= patience,
                                      &error));
    }
    qbid_job_free(job);
}

START_TEST(a_stranger_gets_a_function_of_slowdown)
{
    qbid_planner_t *planner = make_planner("satisfaction", "", 1);
    ck_assert_double_eq(predicted(planner, "ann", 0, 100), 1);
    ck_assert_double_eq(predicted(planner, "ann", 9, 1), 1);
    ck_assert_double_eq_tol(predicted(planner, "ann", 900, 100),
                            1 / (1 + log(10)), 1e-12);
    qbid_planner_free(planner);
}
END_TEST

START_TEST(a_stranger_gets_the_policys_score)
{
    qbid_planner_t *planner = make_planner("satisfaction", "", 1);
    set_rules(planner, "when user == \"ann\": score = 1 - wait / 8\n"
                       "score = -flow_time");
    ck_assert_double_eq_tol(predicted(planner, "ann", 2 * HOUR, 1), 0.75, 1e-6);
    ck_assert_double_eq(predicted(planner, "ann", 9 * DAY, 1), 0);
    ck_assert_double_eq_tol(predicted(planner, "bob", 3 * HOUR, HOUR), 0.2,
                            1e-6);
    qbid_planner_free(planner);
}
END_TEST

START_TEST(each_user_has_a_model_that_learns)
{
    qbid_planner_t *planner = make_planner("satisfaction", "", 1);
    train(planner, "hasty", 600, 100);
    train(planner, "calm", DAY, 100);
    ck_assert_double_gt(predicted(planner, "hasty", 60, 600), 0.8);
    ck_assert_double_lt(predicted(planner, "hasty", 4 * HOUR, 600), 0.2);
    ck_assert_double_gt(predicted(planner, "calm", 4 * HOUR, 600), 0.8);
    qbid_planner_free(planner);
}
END_TEST

START_TEST(the_user_who_minds_waiting_goes_first)
{
    qbid_planner_t *planner = make_planner("satisfaction", "", 1);
    train(planner, "hasty", 600, 100);
    train(planner, "calm", DAY, 100);
    submit(planner, 0, 1, 1, 1700, .user = "calm");
    submit(planner, 0, 2, 1, 1800, .user = "hasty");
    ck_assert_str_eq(proposed(planner, 0), "2");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(a_patient_job_leaves_room_for_the_impatient)
{
    qbid_planner_t *planner = make_planner("satisfaction", "", 10);
    train(planner, "hasty", 600, 100);
    train(planner, "calm", DAY, 100);
    submit(planner, 0, 1, 5, DAY, .user = "calm");
    assert_starts(planner, 0, "1");
    submit(planner, 0, 2, 5, DAY, .user = "calm");
    assert_starts(planner, 0, "");
    ck_assert_double_eq(wake_time(planner, 0), 1800);
    submit(planner, 0, 3, 5, 2000, .user = "hasty");
    assert_starts(planner, 0, "3");
    finish(planner, 2000, 3);
    assert_starts(planner, 2 * HOUR, "2"); /* It is overdue by now. */
    qbid_planner_free(planner);
}
END_TEST

START_TEST(the_longest_silent_user_is_dropped)
{
    qbid_planner_t *planner = make_planner("default", "max-users=2", 1);
    double stranger = predicted(planner, "ann", HOUR, 60);
    train(planner, "ann", DAY, 1);
    train(planner, "bob", DAY, 1);
    train(planner, "ann", DAY, 1);
    train(planner, "eve", DAY, 1);
    ck_assert_uint_eq(info_of(planner).users, 2);
    ck_assert_double_ne(predicted(planner, "ann", HOUR, 60), stranger);
    ck_assert_double_eq(predicted(planner, "bob", HOUR, 60), stranger);
    qbid_planner_free(planner);
}
END_TEST

START_TEST(a_saved_model_goes_on_learning_the_same)
{
    qbid_planner_t *planner = make_planner("satisfaction", "seed=7", 1);
    train(planner, "ann", 600, 20);
    const char *path = scratch_path("planner.state");
    assert_ok(qbid_planner_save_file(planner, path, &error));
    qbid_planner_t *loaded = NULL;
    assert_ok(qbid_planner_load_file(path, &loaded, &error));
    train(planner, "ann", 600, 5);
    train(loaded, "ann", 600, 5);
    ck_assert_double_eq(predicted(loaded, "ann", 900, 60),
                        predicted(planner, "ann", 900, 60));
    qbid_planner_free(loaded);
    qbid_planner_free(planner);
}
END_TEST

START_TEST(a_bad_report_is_not_learned_from)
{
    qbid_planner_t *planner = make_planner("satisfaction", "", 1);
    qbid_job_t *job = make_job(&(wanted_t){.user = "ann"});
    qbid_outcome_t outcome = outcome_of(0, 1, 1);
    assert_fails(qbid_planner_report(planner, job, &outcome, 1.5, &error),
                 QBID_ERR_INVALID, "1.5 is outside [0, 1]");
    assert_fails(qbid_planner_report(planner, job, &outcome, NAN, &error),
                 QBID_ERR_INVALID, "outside [0, 1]");
    outcome = (qbid_outcome_t)QBID_OUTCOME(QBID_COMPLETED, 1, 2);
    assert_fails(qbid_planner_report(planner, job, &outcome, 1, &error),
                 QBID_ERR_INVALID, "submit, start and end");
    ck_assert_uint_eq(info_of(planner).users, 0);
    qbid_job_free(job);
    qbid_planner_free(planner);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_stranger_gets_a_function_of_slowdown);
    tcase_add_test(tests, a_stranger_gets_the_policys_score);
    tcase_add_test(tests, each_user_has_a_model_that_learns);
    tcase_add_test(tests, the_user_who_minds_waiting_goes_first);
    tcase_add_test(tests, a_patient_job_leaves_room_for_the_impatient);
    tcase_add_test(tests, the_longest_silent_user_is_dropped);
    tcase_add_test(tests, a_saved_model_goes_on_learning_the_same);
    tcase_add_test(tests, a_bad_report_is_not_learned_from);
}
