#include "trace/reading.h"

#define REST " 1 -1 -1 1 600 -1 "
#define OWNER " 2 3 -1 1 -1 -1 -1\n"

START_TEST(unknown_values_are_absent_and_do_not_stop_the_reading)
{
    assert_ok(read_text("; UnixStartTime: 1000000000\n"
                        "1 0 5 100 4 -1 -1 -1 200 -1 1 1 1 -1 1 -1 -1 -1\n"
                        "2 60 -1 -1 -1 -1 -1 2 300 -1 5 1 1 -1 1 -1 -1 -1\n"
                        "3 90 0 12.5 1 -1 -1 1 60 -1 1 2 1 -1 1 -1 -1 -1\n"));
    ck_assert_uint_eq(got.count, 3);
    ck_assert(!got.info.relative_times);
    assert_times(0, 1e9, 1e9 + 5, 1e9 + 105, 100);
    assert_number(0, CPUS, 4);
    assert_outcome(0, CPUS, cpus, 4);
    assert_number(0, WALL_TIME, 200);
    assert_text(0, EXECUTABLE, "");
    assert_times(1, 1e9 + 60, -1, -1, -1);
    assert_ending(1, QBID_CANCELLED);
    assert_times(2, 1e9 + 90, 1e9 + 90, 1e9 + 102.5, 12.5);
}
END_TEST

START_TEST(the_header_and_averages_are_understood)
{
    assert_ok(read_fixture("logs/parts.swf"));
    ck_assert_double_eq(got.info.cpus, 32);
    ck_assert_double_eq(got.info.nodes, 16);
    ck_assert_str_eq(got.info.time_zone, "Europe/Paris");
    assert_outcome(0, CPU_TIME, cpu_time, 4 * 20.5);
    assert_outcome(0, MEMORY, memory, 4 * MIB);
    assert_number(0, MEMORY, 2 * 2 * MIB);
    assert_text(0, GROUP, "3");
    assert_text(0, EXECUTABLE, "9");
    assert_ending(1, QBID_FAILED);
    assert_text(2, QUEUE, "7");
    assert_text(3, USER, "");
    assert_times(3, 1e9 + 30, -1, 1e9 + 45, -1);
}
END_TEST

START_TEST(a_log_may_lack_its_origin_and_its_waits)
{
    assert_ok(read_text("; UnixStartTime: UNKNOWN\n; TimeZone: -19800\n"
                        "1 7 -1 30" REST "-1" OWNER));
    ck_assert(got.info.relative_times);
    ck_assert_str_eq(got.info.time_zone, "-05:30");
    assert_times(0, 7, -1, -1, 30);
    assert_ending(0, QBID_ENDED);
}
END_TEST

#define FIRST_PART "8 10 2 30" REST "2" OWNER
#define LAST_PART "8 -1 8 40" REST "3" OWNER
#define SUMMARY "8 10 2 70" REST "1" OWNER

START_TEST(a_job_in_parts_counts_once)
{
    static const char *const logs[] = {
        FIRST_PART LAST_PART,
        SUMMARY FIRST_PART LAST_PART,
        FIRST_PART LAST_PART SUMMARY,
        FIRST_PART SUMMARY LAST_PART,
        "; Preemption: Double\n" FIRST_PART LAST_PART SUMMARY,
    };
    for (int i = 0; i < COUNT(logs); i++) {
        assert_ok(read_text(logs[i]));
        ck_assert_uint_eq(got.count, 1);
        assert_text(0, ID, "8");
        assert_outcome(0, START, start, 12);
        assert_outcome(0, RUN_TIME, run_time, 70);
        assert_ending(0, QBID_COMPLETED);
    }
    assert_ok(read_text(FIRST_PART "8 100 8 40" REST "4" OWNER));
    assert_times(0, 10, 12, 148, 70);
    assert_ending(0, QBID_FAILED);
    assert_ok(read_text(FIRST_PART));
    assert_times(0, 10, 12, -1, -1);
    assert_ending(0, QBID_UNFINISHED);
}
END_TEST

START_TEST(damage_is_skipped_with_its_line_and_cause)
{
    static const char *const cases[][2] = {
        {"2 0 0 nan" REST "1" OWNER, "run time 'nan' is not a number"},
        {"2 0 0 12,5" REST "1" OWNER, "'12,5'"},
        {"2 0 0 -30" REST "1" OWNER, "the run time, -30, is negative"},
        {"2 0 0 1e300" REST "1" OWNER, "too large"},
        {"2 0 0 30\n", "4 fields instead of 18"},
        {"2 0 0 30 " SUMMARY, "22 fields instead of 18"},
        {"2 0 0 \x1B[0m" REST "1" OWNER, "'?[0m'"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        char text[512];
        snprintf(text, sizeof text, SUMMARY "\n%s" SUMMARY, cases[i][0]);
        assert_ok(read_text(text));
        ck_assert_uint_eq(got.count, 2);
        assert_skips(QBID_SKIP_DAMAGED, 1, 3, cases[i][1]);
    }
    assert_ok(read_text(SUMMARY "9 -1 -1 -1" REST "1" OWNER));
    assert_skips(QBID_SKIP_INCOMPLETE, 1, 2, "no submit time");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests,
                   unknown_values_are_absent_and_do_not_stop_the_reading);
    tcase_add_test(tests, the_header_and_averages_are_understood);
    tcase_add_test(tests, a_log_may_lack_its_origin_and_its_waits);
    tcase_add_test(tests, a_job_in_parts_counts_once);
    tcase_add_test(tests, damage_is_skipped_with_its_line_and_cause);
}
