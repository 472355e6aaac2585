/* Logs that a spreadsheet, a script or a narrow column has changed. */
#include "trace/reading.h"

/* Each job ran from 19:00 to 21:30, and had asked for four hours. */
static const char *const durations[][2] = {
    {"02:30:00", "04:00:00"},
    {"2:30", "4:00"},
    {"2:30:00 AM", "04:00:00 AM"},
    {"02:30", "04:00:00"},
    {"0.104166667", "0.166666667"},
    {"0.104166667", "4:00"},
    {"0.10417", "0-04:00:00"},
    {"2.5", "4"},
    {"2,5", "4:00"},
    {"150", "240"},
    {"150:00", "240:00"},
    {"9000", "4:00"},
    {"9000000", "14400000"},
    {"9,000", "4:00:00"},
    {"9000\xC2\xA0", "4,0\xC2\xA0h"},
    {"2h30m", "4 hours"},
    {"02:30:+", "04:00:+"},
};

START_TEST(a_rows_own_times_settle_its_durations)
{
    char text[200];
    snprintf(text, sizeof text,
             "JobID;Submit;Start;End;Elapsed;Timelimit\n"
             "1;2026-03-02 19:00;2026-03-02 19:00;2026-03-02 21:30;%s;%s\n",
             durations[_i][0], durations[_i][1]);
    assert_ok(read_text(text));
    assert_outcome(0, RUN_TIME, run_time, 9000);
    assert_number(0, WALL_TIME, 14400);
}
END_TEST

#define TIMES "submit,start,end,runtime,requested,cpu_time\n"

START_TEST(what_the_rows_show_holds_for_the_whole_table)
{
    assert_ok(read_text(TIMES "0,7,9032,2:30,4:00,2:00\n"
                              "0,7,50,0:00,0:10,\n"
                              "0,7,95407,2:30,48:00,\n"
                              "0,7,,0:20,1:00,\n"
                              "0,7,3607,1:00,2:00,\n"
                              "job," TIMES "1,0,7,157,2:30,4:00,2:00\n"));
    const double run_times[] = {9025, 43, 95400, 1200, 3600, 150};
    const double limits[] = {14400, 600, 172800, 3600, 7200, 240};
    for (int i = 0; i < COUNT(run_times); i++) {
        assert_outcome(i, RUN_TIME, run_time, run_times[i]);
        assert_number(i, WALL_TIME, limits[i]);
    }
    assert_outcome(0, CPU_TIME, cpu_time, 7200);
}
END_TEST

START_TEST(a_suspension_is_kept_and_a_contradiction_is_refused)
{
    assert_ok(
        read_text(TIMES "0,7,107,100,,\n0,7,9007,700,,\n0,7,107,9000,,\n"));
    assert_outcome(1, RUN_TIME, run_time, 700);
    assert_skips(QBID_SKIP_DAMAGED, 1, 4,
                 "its run time is 9000 s, but it ends 100 s after");
    const char *in_minutes = TIMES "0,7,3007,3000,60,\n";
    assert_fails(read_text(in_minutes), QBID_ERR_FORMAT,
                 "log:2: requested '60' is ambiguous");
    setup.columns = "requested_seconds=requested";
    assert_ok(read_text(in_minutes));
    assert_number(0, WALL_TIME, 60);
}
END_TEST

START_TEST(wall_time_is_whichever_the_other_columns_lack)
{
    const char *const texts[] = {
        "submit,run_time,wall_time\n1,50,600\n",
        "submit,WallTime,requested\n1,50,600\n",
        "submit,start,end,wall_time\n1,7,57,600\n",
        "submit,start,end,Wall time (min),elapsed\n1,7,57,10,50\n",
    };
    for (int i = 0; i < COUNT(texts); i++) {
        assert_ok(read_text(texts[i]));
        assert_outcome(0, RUN_TIME, run_time, 50);
        assert_number(0, WALL_TIME, 600);
    }
    assert_ok(read_text("submit,start,end,wall_time\n1,7,57,50\n"));
    assert_number(0, WALL_TIME, -1);
    assert_fails(read_text("user,submit,wall_time\nal,1,50\n"), QBID_ERR_FORMAT,
                 "--columns 'runtime=wall_time'");
}
END_TEST

START_TEST(headings_are_understood_by_their_words_or_named)
{
    assert_ok(read_text(",job_unique_id,account_id,partition_id_x,submit,"
                        "runtime,cpu_num,Number of nodes,"
                        "allocGPUs,peak_mem_gb,node_id,cpu_hours,mem\n"
                        "0,7,phys,3,1,50,8.0,2,4,1.5,9,9,9\n"));
    assert_text(0, ID, "7");
    assert_text(0, USER, "phys");
    assert_text(0, QUEUE, "3");
    assert_number(0, CPUS, 8);
    assert_number(0, NODES, 2);
    assert_outcome(0, GPUS, gpus, 4);
    assert_outcome(0, MEMORY, memory, 1536 * MIB);
    ck_assert_str_eq(got.ignored, "node_id;cpu_hours;mem (no unit);");
    setup.columns = "-=cores";
    assert_ok(read_text("submit,runtime,cores\n1,5,many\n"));
    ck_assert_str_eq(got.ignored, "cores;");
    assert_fails(read_text("user,queued,runtime\nal,1,5\n"), QBID_ERR_FORMAT,
                 "ignored: queued");
}
END_TEST

START_TEST(numbers_that_are_names_or_counts_are_whole)
{
    assert_ok(
        read_text("user,submit,runtime,cpus,status\n1001.0,1,5,2.048,fini\n"));
    assert_text(0, USER, "1001");
    assert_number(0, CPUS, 2048);
    ck_assert_str_eq(got.ignored, "status (values such as 'fini');");
}
END_TEST

START_TEST(values_that_a_fixed_width_cut_keep_their_job)
{
    assert_ok(read_text(
        "JobID        Submit    Elapsed  Timelimit  NCPUS   AllocTRES   "
        "NodeList\n"
        "------------ ------ ---------- ---------- ------ ----------- "
        "----------\n"
        "1                 9 13-01:02:+ 14-00:00:+  1.02K             "
        "n[001-003+\n"
        "2                 9   00:00:05 Partition+  1.02K    cpu=1040\n"
        "3                 9   00:00:05 365-00:00+  1234+\n"
        "4                 9   00:00:05     UNLIM+      1\n"));
    ck_assert_uint_eq(got.count, 4);
    assert_outcome(0, RUN_TIME, run_time, 13 * 86400 + 3720);
    assert_number(0, WALL_TIME, 14 * 86400);
    assert_number(0, CPUS, 1044);
    ck_assert_str_eq(got.nodes[0], "");
    assert_number(1, WALL_TIME, -1);
    assert_number(1, CPUS, 1040);
    assert_number(2, WALL_TIME, 365 * 86400);
    assert_number(2, CPUS, -1);
    ck_assert(qbid_job_is_unlimited(got.jobs[3], QBID_JOB_WALL_TIME));
}
END_TEST

START_TEST(an_identifier_with_a_fraction_is_a_step_only_below_its_job)
{
    const char *const texts[] = {
        "JobID,Submit,Elapsed\n1.0,9,5\n2.0,9,5\n",
        "JobID,Submit,Elapsed\n1,9,5\n1.0,9,5\n2,9,5\n",
        "JobID,User,Submit,Elapsed\n1.0,a,9,5\n1.0,,9,5\n1.1,,9,5\n2.0,a,9,5",
        "job_id,submit,runtime\n1,9,5\n1.0,9,5\n1.1,9,5\n2,9,5\n",
    };
    for (int i = 0; i < COUNT(texts); i++) {
        assert_ok(read_text(texts[i]));
        ck_assert_uint_eq(got.count, 2);
        assert_text(0, ID, "1");
        assert_text(1, ID, "2");
    }
}
END_TEST

START_TEST(lines_that_a_spreadsheet_took_for_cells_are_as_they_were)
{
    const char *const texts[] = {
        "\"JobID|Submit|Elapsed|ReqTRES|JobName\"\r\n\"1001|9|5|cpu=2,mem=1G|a "
        "\"\"b\"\"\"\r\n",
        "JobID|Submit|Elapsed|ReqTRES|JobName\n\"1001|9|5|cpu=2,mem=1G|a "
        "\"\"b\"\"\"\n",
        "JobID|Submit|Elapsed|ReqTRES|JobName,,\n1001|9|5|cpu=2,mem=1G|a "
        "\"b\",\n",
        ("\"job,submit,runtime,cpus,name\"\n\"1001,9,5,2,\"\"a "
         "\"\"\"\"b\"\"\"\"\"\"\"\n"),
    };
    for (int i = 0; i < COUNT(texts); i++) {
        assert_ok(read_text(texts[i]));
        assert_text(0, ID, "1001");
        assert_text(0, NAME, "a \"b\"");
        assert_number(0, CPUS, 2);
    }
}
END_TEST

#define SWF(job, status) \
#job " 0 5 100 4 -1 -1 -1 200 -1 " #status " 1 1 -1 1 -1 -1 -1\n"

START_TEST(exit_codes_in_swf_are_not_partial_executions)
{
    assert_ok(read_text("; Preemption: No\n" SWF(1, 2) SWF(2, 1)));
    assert_outcome(0, RUN_TIME, run_time, 100);
    assert_ending(0, QBID_ENDED);
    assert_ending(1, QBID_COMPLETED);
    assert_ok(read_text(SWF(1, 2) SWF(2, 127) SWF(3, 265) SWF(4, 1) SWF(5, 0)));
    for (int i = 0; i < 5; i++) {
        assert_outcome(i, RUN_TIME, run_time, 100);
        assert_ending(i, i < 4 ? QBID_FAILED : QBID_COMPLETED);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    add_cases(tests, a_rows_own_times_settle_its_durations, durations);
    tcase_add_test(tests, what_the_rows_show_holds_for_the_whole_table);
    tcase_add_test(tests, a_suspension_is_kept_and_a_contradiction_is_refused);
    tcase_add_test(tests, wall_time_is_whichever_the_other_columns_lack);
    tcase_add_test(tests, headings_are_understood_by_their_words_or_named);
    tcase_add_test(tests, numbers_that_are_names_or_counts_are_whole);
    tcase_add_test(tests, values_that_a_fixed_width_cut_keep_their_job);
    tcase_add_test(tests,
                   an_identifier_with_a_fraction_is_a_step_only_below_its_job);
    tcase_add_test(tests,
                   lines_that_a_spreadsheet_took_for_cells_are_as_they_were);
    tcase_add_test(tests, exit_codes_in_swf_are_not_partial_executions);
}
