/* Capacity, power, energy and maintenance. */
#include "plan/helpers.h"

static qbid_planner_t *planner_number(int index, double cpus)
{
    return make_planner(qbid_planner_name((size_t)index), "", cpus);
}

START_TEST(jobs_that_can_never_run_are_refused_with_the_reason)
{
    qbid_planner_t *planner = planner_number(_i, 4);
    assert_ok(qbid_planner_set_power_cap(planner, 100, &error));
    assert_ok(qbid_planner_set_store(planner, 1000, 500, 0, &error));
    assert_fails(try_submit(planner, 0, 1, 5, 10), QBID_ERR_REFUSED,
                 "too wide: it needs 5 processors, and the machine has 4");
    assert_fails(try_submit(planner, 0, 1, 1, 1, .power = 101),
                 QBID_ERR_REFUSED, "it draws 101 W, and the cap is 100");
    assert_fails(try_submit(planner, 0, 1, 1, 11, .forecast = 1, .power = 100),
                 QBID_ERR_REFUSED, "1100 J, and the store holds at most 1000");
    assert_fails(try_submit(planner, 0, 1, 1, .power = 1), QBID_ERR_REFUSED,
                 "has no time limit");
    assert_fails(try_submit(planner, 0, 1, 1, 6, .power = 100),
                 QBID_ERR_REFUSED, "500 left and does not recharge");
    submit(planner, 0, 1, 4, 5, .power = 100);
    assert_starts(planner, 0, "1");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(a_job_that_no_longer_fits_holds_up_no_other)
{
    qbid_planner_t *planner = planner_number(_i, 8);
    submit(planner, 0, 1, 8, 10);
    assert_ok(qbid_planner_set_capacity(planner, 4, &error));
    submit(planner, DAY, 2, 4, DAY);
    assert_starts(planner, DAY, "2");
    finish(planner, 2 * DAY, 2);
    assert_starts(planner, 2 * DAY, "");
    assert_ok(qbid_planner_set_capacity(planner, 8, &error));
    assert_starts(planner, 2 * DAY, "1");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(fractions_of_a_processor_add_up_exactly)
{
    qbid_planner_t *planner = make_planner("easy", "", 3.3);
    for (uint64_t key = 1; key <= 4; key++)
        submit(planner, 0, key, 1.1, 10);
    assert_starts(planner, 0, "1 2 3");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(the_head_has_a_reservation_on_power_too)
{
    qbid_planner_t *planner = make_planner("easy", "watts-per-cpu=10", 100);
    assert_ok(qbid_planner_set_power_cap(planner, 100, &error));
    submit(planner, 0, 1, 6, 100, .unknown_power = true);
    submit(planner, 0, 2, 1, 100, .power = 90);
    submit(planner, 0, 3, 2, 101, .unknown_power = true);
    submit(planner, 0, 4, 2, 100, .unknown_power = true);
    submit(planner, 0, 5, 1, 500, .unknown_power = true);
    assert_starts(planner, 0, "1 4 5");
    ck_assert_double_eq(info_of(planner).watts, 90);
    qbid_planner_free(planner);
}
END_TEST

START_TEST(energy_is_reserved_for_the_request_and_refunded)
{
    qbid_planner_t *planner = planner_number(_i, 4);
    assert_ok(qbid_planner_set_store(planner, 1000, 1000, 0, &error));
    submit(planner, 0, 1, 1, 60, .forecast = 1, .power = 10);
    submit(planner, 0, 2, 1, 60, .forecast = 2, .power = 10);
    assert_starts(planner, 0, "1");
    finish(planner, 40, 1);
    ck_assert_double_eq(qbid_planner_charge(planner, 40), 600);
    assert_starts(planner, 40, "2");
    qbid_planner_free(planner);
}
END_TEST

/* 10 W for the first 50 s of every 100. */
static qbid_planner_t *with_solar_store(double capacity, double charge)
{
    qbid_planner_t *planner = make_planner("easy", "", 4);
    const double watts[] = {10, 0};
    assert_ok(qbid_planner_set_store(planner, capacity, charge, 0, &error));
    assert_ok(qbid_planner_set_recharge(planner, watts, 2, 100, 0, &error));
    return planner;
}

START_TEST(the_planner_wakes_when_the_energy_has_arrived)
{
    qbid_planner_t *planner = with_solar_store(2000, 0);
    submit(planner, 20, 1, 1, 130, .power = 10);
    submit(planner, 20, 2, 1, 1, .power = 10); /* Would take the head's. */
    submit(planner, 20, 3, 1, 1000);
    ck_assert_str_eq(proposed(planner, 20), "3");
    ck_assert_double_eq(wake_time(planner, 20), 230);
    assert_starts(planner, 230, "1 3");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(the_charge_follows_the_profile_and_stops_at_the_capacity)
{
    qbid_planner_t *planner = with_solar_store(1000, 900);
    ck_assert_double_eq(qbid_planner_charge(planner, 5), 950);
    ck_assert_double_eq(qbid_planner_charge(planner, 1e15), 1000);
    submit(planner, 0, 1, 1, 100, .power = 6);
    assert_starts(planner, 0, "1");
    /* Full at 25 s. Each night costs 300 J, and each day gives 200. */
    ck_assert_double_eq(qbid_planner_charge(planner, 100), 700);
    ck_assert_double_eq(qbid_planner_charge(planner, 410), 440);
    ck_assert_double_eq(qbid_planner_charge(planner, 1e6), 0);
    qbid_planner_free(planner);
}
END_TEST

START_TEST(no_request_reaches_into_a_window)
{
    qbid_planner_t *planner = planner_number(_i, 4);
    assert_ok(
        qbid_planner_add_maintenance(planner, 100, 200, INFINITY, &error));
    submit(planner, 0, 1, 1, 101, .forecast = 1);
    submit(planner, 0, 2, 4, 100);
    assert_starts(planner, 0, "2");
    finish(planner, 100, 2);
    assert_starts(planner, 100, "");
    ck_assert_double_eq(wake_time(planner, 100), 200);
    assert_starts(planner, 200, "1");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(windows_add_up_and_can_be_called_off)
{
    qbid_planner_t *planner = make_planner("easy", "", 4);
    assert_ok(qbid_planner_add_maintenance(planner, 150, 300, 1, &error));
    assert_ok(qbid_planner_add_maintenance(planner, 100, 200, 2, &error));
    submit(planner, 0, 1, 1, 500);
    submit(planner, 0, 2, 1, 500);
    submit(planner, 0, 3, 1, 150);
    ck_assert_str_eq(proposed(planner, 0), "1 3");
    qbid_planner_clear_maintenance(planner);
    ck_assert_str_eq(proposed(planner, 0), "1 2 3");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(bad_limits_are_rejected)
{
    qbid_planner_t *planner = make_planner("easy", "", 4);
    const double watts[] = {1, -1};
    assert_fails(qbid_planner_set_capacity(planner, NAN, &error),
                 QBID_ERR_INVALID, "processors");
    assert_fails(qbid_planner_set_power_cap(planner, -INFINITY, &error),
                 QBID_ERR_INVALID, "power cap");
    assert_fails(qbid_planner_set_store(planner, 10, 11, 0, &error),
                 QBID_ERR_INVALID, "more than the capacity");
    assert_fails(qbid_planner_set_recharge(planner, watts, 2, 10, 0, &error),
                 QBID_ERR_INVALID, "recharge rate");
    assert_fails(qbid_planner_set_recharge(planner, watts, 0, 10, 0, &error),
                 QBID_ERR_INVALID, "at least one step");
    assert_fails(qbid_planner_set_recharge(planner, watts, 1, 0, 0, &error),
                 QBID_ERR_INVALID, "below 1 s");
    assert_fails(qbid_planner_set_recharge(planner, watts, 1441, 9, 0, &error),
                 QBID_ERR_LIMIT, "1440");
    assert_fails(qbid_planner_add_maintenance(planner, 5, 5, 1, &error),
                 QBID_ERR_INVALID, "not after its start");
    assert_fails(qbid_planner_add_maintenance(planner, 5, 6, NAN, &error),
                 QBID_ERR_INVALID, "processors");
    for (int i = 0; i < QBID_MAX_WINDOWS; i++)
        assert_ok(qbid_planner_add_maintenance(planner, i, i + 1, 1, &error));
    assert_fails(qbid_planner_add_maintenance(planner, 5, 6, 1, &error),
                 QBID_ERR_LIMIT, "100 maintenance windows");
    ck_assert_double_eq(info_of(planner).cpus, 4);
    ck_assert_double_eq(qbid_planner_charge(planner, 0), 0);
    qbid_planner_free(planner);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests,
                        jobs_that_can_never_run_are_refused_with_the_reason, 0,
                        PLANNERS);
    tcase_add_loop_test(tests, a_job_that_no_longer_fits_holds_up_no_other, 0,
                        PLANNERS);
    tcase_add_test(tests, fractions_of_a_processor_add_up_exactly);
    tcase_add_test(tests, the_head_has_a_reservation_on_power_too);
    tcase_add_loop_test(tests, energy_is_reserved_for_the_request_and_refunded,
                        0, PLANNERS);
    tcase_add_test(tests, the_planner_wakes_when_the_energy_has_arrived);
    tcase_add_test(tests,
                   the_charge_follows_the_profile_and_stops_at_the_capacity);
    tcase_add_loop_test(tests, no_request_reaches_into_a_window, 0, PLANNERS);
    tcase_add_test(tests, windows_add_up_and_can_be_called_off);
    tcase_add_test(tests, bad_limits_are_rejected);
}
