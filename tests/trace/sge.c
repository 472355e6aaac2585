#include "trace/reading.h"

#define USAGE "0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:NONE:d:NONE:1:0:100:0:0:"

START_TEST(requests_come_from_the_category)
{
    assert_ok(read_fixture("logs/accounting.sge"));
    assert_skips(QBID_SKIP_STEP, 1, 4, "parallel");
    assert_text(0, USER, "ann");
    assert_text(0, PROJECT, "optics");
    assert_times(0, MONDAY, MONDAY + 60, MONDAY + 660, 600);
    assert_number(0, WALL_TIME, 3600);
    assert_number(0, CPUS, 4);
    assert_number(0, MEMORY, 4 * 2048 * MIB);
    assert_outcome(0, CPU_TIME, cpu_time, 2000.5);
    assert_outcome(0, MEMORY, memory, 4096);
    assert_text(1, ID, "6_12");
    assert_text(1, PROJECT, "");
}
END_TEST

START_TEST(univa_counts_milliseconds)
{
    assert_ok(read_text("q:n1:g1:u1:j:5:sge:0:1600000000000:1600000030000:"
                        "1600000150500:0:0:120.5:" USAGE
                        "NONE:0:NONE:0:0:0\n"));
    assert_times(0, 1600000000, 1600000030, 1600000150.5, 120.5);
    assert_ending(0, QBID_COMPLETED);
}
END_TEST

START_TEST(the_failure_code_and_the_limit_give_the_ending)
{
    static const struct {
        const char *codes_and_run_time, *limit;
        qbid_ending_t ending;
    } cases[] = {
        {"0:1:5", "60", QBID_FAILED},
        {"15:0:5", "60", QBID_COMPLETED},
        {"26:0:0", "60", QBID_FAILED},
        {"25:0:5", "60", QBID_INTERRUPTED},
        {"100:137:5", "INFINITY", QBID_CANCELLED},
        {"100:137:60", "0:1:0", QBID_TIMED_OUT},
        {"37:137:61", "::60", QBID_TIMED_OUT},
        {"37:137:5", "60", QBID_FAILED},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        char text[256];
        snprintf(text, sizeof text,
                 "q:n:g:u:j:5:sge:0:10:20:90:%s:" USAGE "-l h_rt=%s:0:NONE:0\n",
                 cases[i].codes_and_run_time, cases[i].limit);
        assert_ok(read_text(text));
        assert_ending(0, cases[i].ending);
    }
}
END_TEST

START_TEST(records_without_times_or_fields_are_skipped)
{
#define GOOD "q:n:g:u:j:5:sge:0:10:20:90:0:0:70:" USAGE "NONE:0:NONE:0\n"
    assert_ok(read_text(GOOD GOOD GOOD "q:n:g:u:j:6:sge:0:0:0:0:1:0:0:" USAGE
                                       "NONE:0:NONE:0\n"
                                       "q:n:g:u:j:7:sge:0:x:0:0:1:0:0:" USAGE
                                       "NONE:0:NONE:0\nq:n:g\n"));
    assert_skips(QBID_SKIP_INCOMPLETE, 1, 4, "no submit time");
    assert_skips(QBID_SKIP_DAMAGED, 2, 5, "submission_time 'x'");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, requests_come_from_the_category);
    tcase_add_test(tests, univa_counts_milliseconds);
    tcase_add_test(tests, the_failure_code_and_the_limit_give_the_ending);
    tcase_add_test(tests, records_without_times_or_fields_are_skipped);
}
