/* CSV, and the dates, numbers and column names of every table. */
#include "trace/reading.h"

#include <qbid/random.h>
#include <time.h>

START_TEST(a_table_as_people_save_it_gives_the_same_job)
{
    static const char *const tables[] = {
        "job,user,submit,runtime\n1234,ann,1772442000,1234.5\n",
        "Jobs of March\n\nJOB , User,Submit time,Run Time,Notes\n\n1234, "
        "ann,1772442000, 1234.5,\"a,\nb\"\n,,,,\n",
        "sep=;\njob;user;submit;runtime;\n1.234;ann;1.772.442.000;1.234,5",
        "job\tuser\tsubmit\truntime\n1234.0\tann\t1772442000000\t1.2345e3\t\n",
        "\"job\",\"user\",\"submit\",\"runtime\"\n\"1,234\",\"ann\",\"1,772,"
        "442,000\",\"1,234.5\"\n",
        "job;user;submit;runtime\n1234;ann;1\xC2\xA0"
        "772\xC2\xA0"
        "442\xC2\xA0"
        "000;1 234,5\n",
        ",job_id,username,submit_time,Elapsed (min)\n0,1234,ann,2026-03-02 "
        "09:00:00,20.575\n",
        "job|user|submit|runtime\n1234|\"ann\"|46083.3750000|0 days "
        "00:20:34.5\n",
    };
    for (int i = 0; i < COUNT(tables); i++) {
        assert_ok(read_text(tables[i]));
        ck_assert_uint_eq(got.count, 1);
        ck_assert_uint_eq(got.skips[QBID_SKIP_DAMAGED].count, 0);
        assert_text(0, ID, "1234");
        assert_text(0, USER, "ann");
        assert_times(0, MONDAY, -1, -1, 1234.5);
    }
}
END_TEST

START_TEST(names_read_back_unchanged)
{
    assert_ok(read_text(
        "name,submit,runtime\n'=1+1,1,1\n''x,1,1\n'x,1,1\n\" "
        "a,\"\"b\"\"\r\n\n\",1,1\n5\" disk,1,1\n\"open,1,1\nz,1,1\n"));
    static const char *const names[] = {
        "=1+1", "'x", "'x", " a,\"b\"\r\n\n", "5\" disk", "\"open", "z"};
    ck_assert_uint_eq(got.count, COUNT(names));
    for (int i = 0; i < COUNT(names); i++)
        assert_text(i, NAME, names[i]);
}
END_TEST

static qbid_status_t read_submit(const char *submit)
{
    char text[256];
    snprintf(text, sizeof text, "submit;runtime\n%s;1\n", submit);
    return read_text(text);
}

START_TEST(dates_are_read_in_many_spellings)
{
    static const char *const spellings[] = {
        "2026-03-16T21:05:00",       "2026/03/16 21:05",
        "16.03.2026 21:05:00",       "16/03/26 21:05",
        "3/16/2026 9:05:00 PM",      "16-Mar-26 21:05",
        "March 16, 2026 21:05",      "Mon Mar 16 21:05:00 UTC 2026",
        "2026-03-16T22:35:00+01:30", "2026-03-16 16:05:00.000 -0500",
        "2026-03-16T21:05:00Z",      "2026 Mar 16 21:05",
    };
    for (int i = 0; i < COUNT(spellings); i++) {
        assert_ok(read_submit(spellings[i]));
        assert_outcome(0, SUBMIT, submit,
                       MONDAY + 14 * 86400 + 12 * 3600 + 300);
    }
    static const char *const wrong[] = {
        "2026-02-29 10:00", "2026-03-16",          "2026-03-16 24:00",
        "13/13/2026 10:00", "2026-03-16 13:00 PM", "2026-03-16 10:00 EST",
        "16 Mar 10:00",     "1.77244E+09",         "20260316210500"};
    for (int i = 0; i < COUNT(wrong); i++)
        assert_fails(read_submit(wrong[i]), QBID_ERR_FORMAT, "log:2: ");
}
END_TEST

START_TEST(dates_agree_with_the_c_library)
{
    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    for (int i = 0; i < 300; i++) {
        time_t time = (time_t)qbid_random_below(&random, INT32_MAX);
        struct tm parts;
        char date[64];
        strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S",
                 gmtime_r(&time, &parts));
        assert_ok(read_submit(date));
        assert_outcome(0, SUBMIT, submit, (double)time);
    }
}
END_TEST

START_TEST(an_ambiguous_date_is_settled_by_later_rows_or_by_the_host)
{
    assert_fails(read_submit("02/03/2026 09:00"), QBID_ERR_FORMAT,
                 "log:2: submit '02/03/2026 09:00' is ambiguous");
    setup.options = "date-order=mdy";
    assert_ok(read_submit("03/02/2026 09:00"));
    assert_outcome(0, SUBMIT, submit, MONDAY);

    enum {
        ROWS = 20000
    };
    char *text = malloc(ROWS * 32);
    char *end = stpcpy(text, "submit,runtime\n");
    for (int i = 1; i < ROWS; i++)
        end = stpcpy(end, "02/03/2026 09:00,1\n");
    stpcpy(end, "13/03/2026 09:00,1\n");
    assert_ok(read_text(text));
    ck_assert_uint_eq(got.count, ROWS);
    assert_outcome(0, SUBMIT, submit, MONDAY);
    free(text);
}
END_TEST

START_TEST(an_ambiguous_number_is_settled_likewise)
{
#define TABLE "submit;runtime;cpus\n2026-03-02 09:00;1.250;1.024\n"
    assert_fails(read_text(TABLE), QBID_ERR_FORMAT, "--decimal-mark");
    assert_ok(read_text(TABLE "2026-03-02 09:00;0,5;1\n"));
    assert_outcome(0, RUN_TIME, run_time, 1250);
    assert_number(0, CPUS, 1024);
    setup.options = "decimal-mark=point";
    assert_ok(read_text(TABLE));
    assert_outcome(0, RUN_TIME, run_time, 1.25);

    assert_ok(read_text("submit;runtime\n1772442000;1,250\n"));
    assert_outcome(0, RUN_TIME, run_time, 1.25);
    assert_ok(read_text("submit,runtime,cpus\n1,1.250,\"1,024\"\n"));
    assert_outcome(0, RUN_TIME, run_time, 1.25);
    assert_number(0, CPUS, 1024);
    assert_fails(read_text("submit,runtime\n1772442000,\"1,250\"\n"),
                 QBID_ERR_FORMAT, "ambiguous");
}
END_TEST

START_TEST(a_bare_time_limit_needs_its_unit)
{
    const char *table = "submit,runtime,time_limit\n1,1,90\n";
    assert_fails(read_text(table), QBID_ERR_FORMAT,
                 "'requested_minutes=time_limit'");
    setup.columns = "requested_minutes=time_limit";
    assert_ok(read_text(table));
    assert_number(0, WALL_TIME, 5400);
}
END_TEST

/* Paris in 2026: summer time ends on 25 October at 01:00 UTC. */
#define CLOCKS_GO_BACK 1792890000.0

static int32_t paris(double time, void *data)
{
    (void)data;
    return time < CLOCKS_GO_BACK ? 7200 : 3600;
}

START_TEST(a_repeated_hour_is_placed_by_the_order_of_events)
{
    setup.zone = paris;
    assert_ok(
        read_text("submit,start,end,runtime\n"
                  "2026-10-25 02:50,2026-10-25 02:10,2026-10-25 03:10,\n"
                  "2026-10-25 01:00,2026-10-25 02:00,2026-10-25 02:30,5400\n"
                  "2026-10-25T02:00:00Z,2026-12-01 01:00,,1\n"));
    assert_times(0, CLOCKS_GO_BACK - 600, CLOCKS_GO_BACK + 600,
                 CLOCKS_GO_BACK + 4200, 3600);
    assert_times(1, CLOCKS_GO_BACK - 7200, CLOCKS_GO_BACK - 3600,
                 CLOCKS_GO_BACK + 1800, 5400);
    assert_outcome(2, SUBMIT, submit, CLOCKS_GO_BACK + 3600);
    assert_outcome(2, START, start, CLOCKS_GO_BACK - 3600 + 37 * 86400);
}
END_TEST

START_TEST(the_host_can_name_the_columns)
{
    static const char *const cases[][2] = {
        {"user,-,submit,runtime", "ann|x|5|60\n"},
        {"User|Cluster|Submit|Elapsed", "ann|x|5|01:00|\n"},
        {"user,,submit,runtime", "Wer;Wo;Wann;Dauer\nann;\"x;y\";5;60\n"},
        {"user=Wer, submit=Wann?,Dauer=runtime",
         "Wer,user,Wann?,Dauer\nann,bob,5,60\n"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        setup.columns = cases[i][0];
        assert_ok(read_text(cases[i][1]));
        ck_assert_uint_eq(got.count, 1);
        assert_text(0, USER, "ann");
        assert_times(0, 5, -1, -1, 60);
    }
    setup.columns = "user,submit,runtime";
    assert_fails(read_text("ann|5\n"), QBID_ERR_FORMAT, "the 3 columns");
    setup.columns = "user=Who";
    assert_fails(read_text("submit,runtime\n1,1\n"), QBID_ERR_FORMAT, "'Who'");
    assert_fails(read_text("job,user,runtime\n1,a,1\n"), QBID_ERR_FORMAT,
                 "log:1: no column gives the submit time;");
}
END_TEST

START_TEST(missing_times_follow_from_the_others)
{
    assert_ok(read_text("submit,wait,runtime\n10,5,60\n"));
    assert_times(0, 10, 15, 75, 60);
    assert_ok(read_text("submit,start,end,cpu_time\n1772442000,0,NULL,n/"
                        "a\n1772442002,1772442000,1772442000.3,0.1\n"));
    assert_times(0, MONDAY, -1, -1, -1);
    assert_ending(0, QBID_UNFINISHED);
    assert_times(1, MONDAY, MONDAY, MONDAY + 0.3, 0.3);
}
END_TEST

START_TEST(a_bad_row_is_skipped_with_its_line_and_cause)
{
    static const char *const cases[][2] = {
        {"1000,1000,900,,1", "ends 100 s before it starts"},
        {"1000,100,900,,1", "starts 900 s before it is submitted"},
        {"1000,,,-5,1", "the run time, -5, is negative"},
        {"1000,,,NaN,1", "runtime 'NaN' is not a duration"},
        {"1000,,,1:75,1", "'1:75'"},
        {"1000,,,5,#VALUE!", "cpus '#VALUE!' is not a number"},
        {"1000,,,12,5,1", "6 fields instead of 5"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        char text[256];
        snprintf(text, sizeof text,
                 "submit,start,end,runtime,cpus\n1,,,1,1\n%s\n", cases[i][0]);
        assert_ok(read_text(text));
        ck_assert_uint_eq(got.count, 1);
        assert_skips(QBID_SKIP_DAMAGED, 1, 3, cases[i][1]);
    }
    static const char *const cut[] = {"2,", "2,1,compl", "2,1,\"completed"};
    for (int i = 0; i < COUNT(cut); i++) {
        char text[256];
        snprintf(text, sizeof text, "submit,runtime,status\n1,1,failed\n%s",
                 cut[i]);
        assert_fails(read_text(text), QBID_ERR_FORMAT,
                     "log:3: the file is truncated");
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_table_as_people_save_it_gives_the_same_job);
    tcase_add_test(tests, names_read_back_unchanged);
    tcase_add_test(tests, dates_are_read_in_many_spellings);
    tcase_add_test(tests, dates_agree_with_the_c_library);
    tcase_add_test(tests,
                   an_ambiguous_date_is_settled_by_later_rows_or_by_the_host);
    tcase_add_test(tests, an_ambiguous_number_is_settled_likewise);
    tcase_add_test(tests, a_bare_time_limit_needs_its_unit);
    tcase_add_test(tests, a_repeated_hour_is_placed_by_the_order_of_events);
    tcase_add_test(tests, the_host_can_name_the_columns);
    tcase_add_test(tests, missing_times_follow_from_the_others);
    tcase_add_test(tests, a_bad_row_is_skipped_with_its_line_and_cause);
}
