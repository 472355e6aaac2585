#include "trace/reading.h"

static const char *const layouts[] = {"logs/sacct.txt", "logs/sacct-fixed.txt",
                                      "logs/jobcomp.txt", "logs/sacct.json"};

START_TEST(every_layout_gives_the_same_jobs)
{
    if (strstr(layouts[_i], "json") && !has_format("sacct-json"))
        return;
    assert_ok(read_fixture(layouts[_i]));
    assert_text(0, NAME, "sort|uniq");
    assert_text(0, USER, "ann");
    assert_text(0, PROJECT, "optics");
    assert_times(0, MONDAY, MONDAY + 60, MONDAY + 660, 600);
    assert_number(0, WALL_TIME, 3600);
    assert_number(0, MEMORY, 8192 * MIB);
    assert_outcome(0, CPUS, cpus, 4);
    assert_ending(0, QBID_COMPLETED);

    assert_text(1, ID, "103");
    assert_text(1, NAME, "two\nlines");
    assert_text(1, QUEUE, "gpu");
    assert_number(1, GPUS, 1);
    assert_outcome(1, RUN_TIME, run_time, 86420);
    assert_ending(1, QBID_TIMED_OUT);

    assert_times(2, MONDAY + 180, -1, MONDAY + 240, -1);
    assert_number(2, CPUS, 8);
    assert_number(2, NODES, 2);
    assert_ending(2, QBID_CANCELLED);

    /* A completion log has no job that still runs. */
    ck_assert_uint_eq(got.count, strstr(layouts[_i], "jobcomp") ? 3 : 4);
    if (got.count == 3)
        return;
    assert_text(3, USER, "zo\xC3\xA9");
    assert_times(3, MONDAY + 300, MONDAY + 360, -1, -1);
    ck_assert(qbid_job_is_unlimited(got.jobs[3], QBID_JOB_WALL_TIME));
    assert_ending(3, QBID_UNFINISHED);
}
END_TEST

START_TEST(a_delimiter_in_the_only_text_column_belongs_to_it)
{
    static const char *const logs[][2] = {
        {"JobID|JobName|Submit|Elapsed|State\n7|sort|uniq|5|00:02:00|"
         "COMPLETED\n",
         "sort|uniq"},
        {"JobID|Submit|Elapsed|JobName|\n7|5|00:02:00|sort|uniq||\n",
         "sort|uniq|"},
        {"JobID^|^JobName^|^Submit^|^Elapsed\n7^|^a|b\nc^|^5^|^02:00\n",
         "a|b\nc"},
        {"jobid||jobname||submit||elapsed\n7||a|b||5||02:00\n", "a|b"},
        {"JobID,JobName,Submit,Elapsed\n7,\"a\" b, c,5,02:00\n", "\"a\" b, c"},
    };
    for (int i = 0; i < COUNT(logs) - !has_format("csv"); i++) {
        assert_ok(read_text(logs[i][0]));
        assert_text(0, NAME, logs[i][1]);
        assert_outcome(0, RUN_TIME, run_time, 120);
    }
}
END_TEST

START_TEST(with_two_text_columns_it_is_ambiguous)
{
    assert_ok(read_text("JobID|JobName|Comment|Submit|Elapsed\n"
                        "6|a|b|5|02:00\n7|sort|uniq|c|5|02:00\n"));
    ck_assert_uint_eq(got.count, 1);
    assert_skips(QBID_SKIP_AMBIGUOUS, 1, 3, "--delimiter");
}
END_TEST

START_TEST(a_stray_line_does_not_hide_in_a_name)
{
    assert_ok(read_text("JobID|Submit|Elapsed|JobName\n"
                        "1|5|02:00|a\n2|5\n3|5|02:00|b\nstray\n"));
    assert_text(0, NAME, "a");
    assert_skips(QBID_SKIP_DAMAGED, 1, 3, "2 fields instead of 4");
    assert_skips(QBID_SKIP_CONTINUATION, 1, 5, "'stray'");
    assert_fails(read_text("JobID|Submit|Elapsed|JobName\n1|5|02:00|a\nx\ny\n"),
                 QBID_ERR_FORMAT, "log:3:");
}
END_TEST

START_TEST(words_in_the_limit_are_not_zero)
{
    assert_ok(read_text(
        "JobID|Timelimit|Submit|Elapsed\n1|Partition_Limit|5|01:00\n"
        "2|UNLIMITED|5|01:00\n3|2-00:30:00|5|01:00\n4|INVALID|5|01:00\n"));
    assert_number(0, WALL_TIME, -1);
    ck_assert(!qbid_job_is_unlimited(got.jobs[0], QBID_JOB_WALL_TIME));
    ck_assert(qbid_job_is_unlimited(got.jobs[1], QBID_JOB_WALL_TIME));
    assert_number(2, WALL_TIME, 174600);
    assert_number(3, WALL_TIME, -1);

    assert_ok(read_text("TimelimitRaw|ElapsedRaw|Submit\n90|90|5\n"));
    assert_number(0, WALL_TIME, 5400);
    assert_outcome(0, RUN_TIME, run_time, 90);
}
END_TEST

START_TEST(memory_may_be_for_each_processor_or_node)
{
    assert_ok(
        read_text("JobID|NCPUS|NNodes|ReqMem|Submit|Elapsed\n"
                  "1|8|2|500Mc|5|01:00\n2|8|2|3Gn|5|01:00\n3|8|2|0c|5|01:00\n"
                  "4|1.50K|2|1.5G|5|01:00\n5|8|2|0?|5|01:00\n"));
    assert_number(0, MEMORY, 4000 * MIB);
    assert_number(1, MEMORY, 6144 * MIB);
    assert_number(2, MEMORY, -1);
    assert_number(3, MEMORY, 1536 * MIB);
    assert_outcome(3, CPUS, cpus, 1536);
    assert_number(4, MEMORY, -1);
}
END_TEST

START_TEST(cpu_time_is_what_was_used_not_what_was_held)
{
    assert_ok(read_text(
        "JobID|NCPUS|Elapsed|CPUTimeRAW|TotalCPU|Submit\n"
        "1|4|00:10:00|2400|07:30.250|5\n2|2|1-00:00:00|172800|1-02:00:00|5\n"
        "3|2|00:10:00|1200|00:00:00|5\n"));
    assert_outcome(0, CPU_TIME, cpu_time, 450.25);
    assert_outcome(1, CPU_TIME, cpu_time, 93600);
    assert_outcome(2, CPU_TIME, cpu_time, -1);
    assert_ok(
        read_text("JobID|CPUTime|Elapsed|Submit\n1|00:40:00|00:10:00|5\n"));
    assert_outcome(0, CPU_TIME, cpu_time, -1);
}
END_TEST

START_TEST(steps_arrays_and_requeues_are_told_apart)
{
    assert_ok(
        read_text("JobID|User|Submit|Start|End|State\n"
                  "2|ann|10|20|30|REQUEUED\n2.extern||20|20|30|CANCELLED\n"
                  "2|ann|30|40|50|OUT_OF_ME+\n2||40|40|50|COMPLETED\n"
                  "1234567_100+||40|40|50|COMPLETED\n"
                  "10_[1,3,5-9:2%2]|ann|60|99|Unknown|PENDING\n"
                  "21+1|ann|60|70|70|CANCELLED+\n"));
    ck_assert_uint_eq(got.count, 4);
    assert_skips(QBID_SKIP_STEP, 3, 3, "2.extern");
    assert_ending(0, QBID_INTERRUPTED);
    assert_ending(1, QBID_FAILED);
    assert_number(2, TASKS, 5);
    assert_times(2, 60, -1, -1, -1);
    assert_text(3, ID, "21+1");
    assert_times(3, 60, -1, 70, -1);
}
END_TEST

START_TEST(without_a_state_the_end_and_exit_code_tell)
{
    assert_ok(
        read_text("JobID|Submit|End|Elapsed|ExitCode\n1|5|Unknown|01:00|0:0\n"
                  "2|5|70|01:00|0:0\n3|5|70|01:00|0:9\n"));
    assert_ending(0, QBID_UNFINISHED);
    assert_ending(1, QBID_COMPLETED);
    assert_times(1, 5, 10, 70, 60);
    assert_ending(2, QBID_FAILED);
}
END_TEST

START_TEST(an_appended_export_may_have_other_columns)
{
    assert_ok(read_text("JobID|Submit|Start|End\n1|10|20|30\nJobID|End|Start|"
                        "Submit\n2|60|50|40\n"));
    assert_times(1, 40, 50, 60, 10);
}
END_TEST

START_TEST(output_without_times_is_refused_with_the_command)
{
    assert_fails(read_text("JobID    JobName      State \n----- ---------- "
                           "---------- \n1              a  COMPLETED \n"),
                 QBID_ERR_FORMAT,
                 "the submit time and the run time (or start and end); run: "
                 "SLURM_TIME_FORMAT=%s sacct");
    assert_fails(
        read_text("JobID|Submit|Start|End\n1|Ystday 23:59|06:23:33|06:25:01\n"),
        QBID_ERR_FORMAT, "relative");
}
END_TEST

#define HEAD "JobId=5 UserId=Unknown(77) GroupId=g(1) Name="
#define MIDDLE(state)                                                      \
    " JobState=" state " Partition=p TimeLimit=5 StartTime=20 EndTime=30 " \
    "NodeList=n NodeCnt=1 ProcCnt=1"
#define TAIL " WorkDir=/ SubmitTime=10 ExitCode=0:0 \n"

START_TEST(a_name_cannot_pass_for_the_keys_of_a_completion)
{
    assert_ok(read_text(HEAD "x JobState=FAILED y" MIDDLE("PENDING") TAIL HEAD
                        "x" MIDDLE("FAILED") " y" MIDDLE("COMPLETED") TAIL));
    assert_text(0, NAME, "x JobState=FAILED y");
    assert_text(0, USER, "77");
    assert_number(0, WALL_TIME, 300);
    assert_ending(0, QBID_INTERRUPTED);
    assert_skips(QBID_SKIP_AMBIGUOUS, 1, 2, "imitates");
    assert_fails(read_text(HEAD "old" MIDDLE("FAILED") " WorkDir=/\n"),
                 QBID_ERR_FORMAT, "no submit time");
}
END_TEST

START_TEST(older_json_has_bare_values)
{
    if (!has_format("sacct-json"))
        return;
    assert_ok(read_text(
        "{\"jobs\":[{\"job_id\":3,\"user\":null,\"association\":{\"user\":"
        "\"ann\"},"
        "\"state\":{\"current\":\"NODE_FAIL\"},\"required\":{\"CPUs\":2},"
        "\"time\":{\"submission\":5,\"start\":6,\"end\":9,\"elapsed\":2,"
        "\"limit\":4294967294,"
        "\"total\":{\"seconds\":1,\"microseconds\":500900}}},\n{\"name\":tru}]}"
        "\n"
        "{\"jobs\":[{\"job_id\":4,\"array\":{\"task\":\"1-4\"},\"time\":{"
        "\"submission\":5,\"limit\":2}}]}"));
    assert_text(0, USER, "ann");
    assert_times(0, 5, 6, 9, 2);
    assert_number(0, WALL_TIME, -1);
    assert_outcome(0, CPU_TIME, cpu_time, 1.5);
    assert_ending(0, QBID_INTERRUPTED);
    assert_text(1, ID, "4_[1-4]");
    assert_number(1, WALL_TIME, 120);
    assert_skips(QBID_SKIP_DAMAGED, 1, 2, "malformed");

    assert_fails(read_text("{\"nodes\": []}"), QBID_ERR_FORMAT, "no \"jobs\"");
    assert_fails(read_text("{\"jobs\": [7]}"), QBID_ERR_FORMAT,
                 "unexpected '7'");
    assert_fails(read_text("{\"jobs\": [{\"job_id\": 1}]}"), QBID_ERR_FORMAT,
                 "squeue");
    assert_fails(read_text("{\"jobs\": [{\"job_id\""), QBID_ERR_FORMAT,
                 "truncated");
    char deep[128] = "{\"meta\": ";
    memset(deep + strlen(deep), '[', 65);
    assert_fails(read_text(deep), QBID_ERR_LIMIT, "nested");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_layout_gives_the_same_jobs, 0,
                        COUNT(layouts));
    tcase_add_test(tests, a_delimiter_in_the_only_text_column_belongs_to_it);
    tcase_add_test(tests, with_two_text_columns_it_is_ambiguous);
    tcase_add_test(tests, a_stray_line_does_not_hide_in_a_name);
    tcase_add_test(tests, words_in_the_limit_are_not_zero);
    tcase_add_test(tests, memory_may_be_for_each_processor_or_node);
    tcase_add_test(tests, cpu_time_is_what_was_used_not_what_was_held);
    tcase_add_test(tests, steps_arrays_and_requeues_are_told_apart);
    tcase_add_test(tests, without_a_state_the_end_and_exit_code_tell);
    tcase_add_test(tests, an_appended_export_may_have_other_columns);
    tcase_add_test(tests, output_without_times_is_refused_with_the_command);
    tcase_add_test(tests, a_name_cannot_pass_for_the_keys_of_a_completion);
    tcase_add_test(tests, older_json_has_bare_values);
}
