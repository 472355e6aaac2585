#include "trace/reading.h"

#define ENDED "03/02/2020 12:00:00;E;9.srv;ctime=100 start=200 end=400000 "

START_TEST(only_ends_of_jobs_count)
{
    assert_ok(read_fixture("logs/accounting.pbs"));
    assert_skips(QBID_SKIP_EVENT, 1, 1, "type Q");
    assert_skips(QBID_SKIP_STEP, 1, 3, "array");
    assert_text(0, ID, "7.srv");
    assert_text(0, NAME, "fit 2");
    assert_times(0, MONDAY, MONDAY + 60, MONDAY + 660, 598);
    assert_number(0, CPUS, 8);
    assert_number(0, GPUS, 2);
    assert_number(0, MEMORY, 8192 * MIB);
    assert_outcome(0, CPUS, cpus, 8);
    assert_outcome(0, MEMORY, memory, 2 * MIB);
    assert_text(1, PROJECT, "");
    assert_outcome(1, CPUS, cpus, 8);
}
END_TEST

START_TEST(each_duration_has_its_own_format)
{
    assert_ok(read_text(ENDED "user=u1 resources_used.cput=5400 "
                              "resources_used.walltime=100:00:05\n"));
    assert_outcome(0, CPU_TIME, cpu_time, 5400);
    assert_outcome(0, RUN_TIME, run_time, 360005);
}
END_TEST

START_TEST(quoted_values_hide_their_keys)
{
    assert_ok(read_text(
        ENDED "user=u1 account=\"lab user=u2;x\" jobname='say \"queue=x\"' "
              "Resource_List.select=2:ncpus=4 Exit_status=0\n" ENDED
              "jobname='tis account='a b' queue=q\n"));
    assert_text(0, USER, "u1");
    assert_text(0, PROJECT, "lab user=u2;x");
    assert_text(0, NAME, "say \"queue=x\"");
    assert_text(0, QUEUE, "");
    assert_number(0, CPUS, 8);
    assert_text(1, NAME, "'tis");
    assert_text(1, PROJECT, "a b");
}
END_TEST

START_TEST(processors_are_summed_over_chunks)
{
    static const struct {
        const char *request;
        double cpus;
    } cases[] = {
        {"nodes=3", 3},
        {"nodes=2:ppn=8+big1:ppn=4:fast", 20},
        {"nodes=2:ppn=8 Resource_List.ncpus=1", 16},
        {"procs=12", 12},
        {"select=ncpus=2:mem=1gb+3:ncpus=4+2", 16},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        char text[256];
        snprintf(text, sizeof text, ENDED "Resource_List.%s\n",
                 cases[i].request);
        assert_ok(read_text(text));
        assert_number(0, CPUS, cases[i].cpus);
    }
}
END_TEST

START_TEST(the_exit_status_and_the_limit_give_the_ending)
{
    static const struct {
        int status, seconds;
        qbid_ending_t ending;
    } cases[] = {
        {0, 61, QBID_COMPLETED},    {1, 61, QBID_FAILED},
        {-29, 59, QBID_TIMED_OUT},  {-11, 61, QBID_TIMED_OUT},
        {-11, 5, QBID_INTERRUPTED}, {271, 60, QBID_TIMED_OUT},
        {271, 5, QBID_CANCELLED},   {267, 5, QBID_FAILED},
        {-27, 5, QBID_FAILED},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        char text[256];
        snprintf(text, sizeof text,
                 ENDED "Resource_List.walltime=00:01:00 Exit_status=%d "
                       "resources_used.walltime=%d\n",
                 cases[i].status, cases[i].seconds);
        assert_ok(read_text(text));
        assert_ending(0, cases[i].ending);
    }
}
END_TEST

START_TEST(damage_and_truncation_are_reported)
{
    assert_ok(read_text(ENDED "\n" ENDED "resources_used.walltime=soon\n"));
    assert_skips(QBID_SKIP_DAMAGED, 1, 2, "'soon'");
    assert_fails(read_text(ENDED "Exit_status=0 resources_used.walltime=10:00"),
                 QBID_ERR_FORMAT, "log:1: the file is truncated");
    assert_ok(
        read_text(ENDED "Exit_status=0 resources_used.walltime=10:00:00"));
    ck_assert(got.info.unterminated);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_ends_of_jobs_count);
    tcase_add_test(tests, each_duration_has_its_own_format);
    tcase_add_test(tests, quoted_values_hide_their_keys);
    tcase_add_test(tests, processors_are_summed_over_chunks);
    tcase_add_test(tests, the_exit_status_and_the_limit_give_the_ending);
    tcase_add_test(tests, damage_and_truncation_are_reported);
}
