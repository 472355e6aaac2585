#include "support/support.h"

#include <math.h>
#include <qbid/random.h>
#include <qbid/workload.h>
#include <stdio.h>
#include <sys/stat.h>

#define HEADER "JobID|User|Submit|Start|End|AllocCPUS|State\n"

static const char *write_log(const char *name, const char *text)
{
    return write_scratch(name, text, strlen(text));
}

static qbid_workload_t *build(qbid_workload_builder_t *builder)
{
    qbid_workload_t *workload = NULL;
    assert_ok(qbid_workload_build(builder, &workload, &error));
    qbid_workload_builder_free(builder);
    return workload;
}

START_TEST(a_folder_is_merged_in_submit_order_with_each_job_once)
{
    ck_assert_int_eq(mkdir(scratch_path("logs"), 0700), 0);
    write_log("logs/1", HEADER "3|cy|300|310|320|1|COMPLETED\n"
                               "1|al|100|110|Unknown|2|RUNNING\n"
                               "2|al|300|305|400|4|FAILED\n");
    write_log("logs/2", HEADER "1|al|100|110|900|2|TIMEOUT\n"
                               "2|al|300|305|400|4|FAILED\n");
    write_log("logs/3", "");
    qbid_workload_t *workload = NULL;
    assert_ok(
        qbid_workload_load(scratch_path("logs"), NULL, &workload, &error));
    ck_assert_uint_eq(qbid_workload_count(workload), 3);

    char *ids = NULL;
    size_t size = 0;
    double run_times[3];
    assert_ok(
        qbid_workload_texts(workload, QBID_COLUMN_ID, &ids, &size, &error));
    ck_assert_uint_eq(size, 6);
    ck_assert_mem_eq(ids,
                     "1\0"
                     "3\0"
                     "2",
                     size);
    assert_ok(qbid_workload_numbers(workload, QBID_COLUMN_RUN_TIME, run_times,
                                    3, &error));
    ck_assert(run_times[0] == 790 && run_times[1] == 10 && run_times[2] == 95);
    size_t user =
        (size_t)qbid_workload_number(workload, 2, QBID_COLUMN_USER_NUMBER);
    ck_assert_str_eq(qbid_workload_user(workload, user), "al");

    qbid_workload_skips_t skips = {.size = sizeof skips};
    assert_ok(qbid_workload_skips(workload, 0, &skips, &error));
    ck_assert(skips.reason == QBID_SKIP_DUPLICATE && skips.count == 2);
    ck_assert_int_eq(qbid_workload_skips(workload, 1, &skips, &error),
                     QBID_DONE);
    ck_assert_ptr_nonnull(
        strstr(qbid_workload_warning(workload, 0), "3 is empty"));
    qbid_workload_info_t info = {.size = sizeof info};
    assert_ok(qbid_workload_info(workload, &info, &error));
    ck_assert(info.jobs == 3 && info.users == 2 && info.relative_times);
    ck_assert_str_eq(info.format, "sacct");

    ck_assert(qbid_workload_has(workload, QBID_COLUMN_CPUS));
    assert_fails(qbid_workload_require(workload, QBID_COLUMN_REQUESTED, &error),
                 QBID_ERR_FORMAT, "no requested times");
    assert_fails(
        qbid_workload_numbers(workload, QBID_COLUMN_ID, run_times, 3, &error),
        QBID_ERR_INVALID, "not a column of numbers");
    assert_fails(
        qbid_workload_numbers(workload, QBID_COLUMN_END, run_times, 2, &error),
        QBID_ERR_INVALID, "3 jobs");
    ck_assert_str_eq(qbid_column_name(QBID_COLUMN_REQUESTS), "requests");
    ck_assert_str_eq(qbid_column_name(QBID_COLUMN_USER_NUMBER), "user_number");
    qbid_free(ids);
    qbid_workload_free(workload);
}
END_TEST

START_TEST(a_hosts_jobs_come_back_whole_in_a_stable_order)
{
    enum {
        JOBS = 300
    };
    qbid_workload_builder_t *builder = NULL;
    qbid_job_t *job = NULL;
    qbid_random_t random;
    qbid_random_seed(&random, 5, 0);
    assert_ok(qbid_workload_builder_new(NULL, NULL, &builder, &error));
    assert_ok(qbid_job_new(&job, &error));
    qbid_outcome_t outcome = QBID_OUTCOME(QBID_COMPLETED, 50, 60);
    assert_fails(qbid_workload_builder_add_job(builder, job, &outcome, &error),
                 QBID_ERR_INVALID, "no submit time");
    outcome.present |= QBID_OUTCOME_SUBMIT;
    for (int i = 1; i <= JOBS; i++) {
        outcome.submit = (double)qbid_random_below(&random, 20);
        assert_ok(qbid_job_set_number(job, QBID_JOB_VALUATION, i, &error));
        assert_ok(
            qbid_workload_builder_add_job(builder, job, &outcome, &error));
    }
    qbid_workload_t *workload = build(builder);

    double last = 0, sum = 0;
    uint32_t tasks[JOBS];
    for (size_t i = 0; i < JOBS; i++) {
        double submit = qbid_workload_number(workload, i, QBID_COLUMN_SUBMIT);
        assert_ok(qbid_workload_job(workload, i, job, &outcome, &error));
        double added = qbid_job_number(job, QBID_JOB_VALUATION, NAN);
        ck_assert_double_gt(submit * 1000 + added, last);
        last = submit * 1000 + added;
        sum += added;
        tasks[i] = outcome.task;
        ck_assert(i == 0 || tasks[i] != tasks[i - 1]);
    }
    ck_assert_double_eq(sum, JOBS * (JOBS + 1) / 2.0);
    ck_assert_int_eq(qbid_workload_job(workload, JOBS, job, NULL, &error),
                     QBID_DONE);
    qbid_job_free(job);
    qbid_workload_free(workload);
}
END_TEST

static int32_t one_hour_east(double time, void *data)
{
    (void)time;
    (void)data;
    return 3600;
}

static const char *decode(const char *name, const char *file, uint64_t line,
                          void *data)
{
    (void)file;
    *(uint64_t *)data = line;
    return strcmp(name, "zo\xEB") == 0 ? "zoe" : NULL;
}

START_TEST(a_builder_reads_as_it_is_told_and_survives_a_bad_file)
{
    uint64_t line = 0;
    const qbid_workload_hooks_t hooks = {
        .size = sizeof hooks, .data = &line, .decode = decode};
    qbid_workload_builder_t *builder = NULL;
    qbid_workload_t *workload = NULL;
    assert_ok(qbid_workload_builder_new(NULL, &hooks, &builder, &error));
    assert_fails(qbid_workload_build(builder, &workload, &error),
                 QBID_ERR_FORMAT, "no jobs");
    assert_ok(qbid_workload_builder_set_columns(
        builder, "job,user,submit,runtime", &error));
    qbid_workload_builder_set_time_zone(builder, one_hour_east, NULL);
    assert_fails(qbid_workload_builder_add_path(
                     builder,
                     write_log("bad", "8|al|5|1\n9|al|x|1\n7|al|x|1\n"),
                     &error),
                 QBID_ERR_FORMAT, "damaged");
    assert_ok(qbid_workload_builder_add_path(
        builder, write_log("good", "1|zo\xEB|2001-09-09T02:46:40|5\n"),
        &error));
    qbid_trace_t *trace = NULL;
    assert_ok(qbid_trace_open(
        write_log("more",
                  HEADER "2|zoe|1000000001|1000000002|1000000003|4|FAILED\n"),
        NULL, &trace, &error));
    assert_ok(qbid_workload_builder_add_trace(builder, trace, &error));
    qbid_trace_free(trace);
    workload = build(builder);

    ck_assert_uint_eq(qbid_workload_count(workload), 2);
    ck_assert_double_eq(qbid_workload_number(workload, 0, QBID_COLUMN_SUBMIT),
                        1e9);
    ck_assert_str_eq(qbid_workload_text(workload, 0, QBID_COLUMN_USER), "zoe");
    ck_assert_ptr_null(qbid_workload_user(workload, 1));
    ck_assert_uint_eq(line, 1);
    qbid_workload_free(workload);
}
END_TEST

START_TEST(a_missing_field_is_refused_with_the_ignored_columns)
{
    qbid_workload_t *workload = NULL;
    assert_ok(qbid_workload_load(
        write_log("log", "JobID|Submit|Elapsed|Width|Cost\n1|5|9|4|2\n"), NULL,
        &workload, &error));
    ck_assert_str_eq(qbid_workload_ignored_column(workload, 1), "Cost");
    ck_assert_ptr_null(qbid_workload_ignored_column(workload, 2));
    assert_ok(qbid_workload_require(workload, QBID_COLUMN_RUN_TIME, &error));
    assert_fails(qbid_workload_require(workload, QBID_COLUMN_CPUS, &error),
                 QBID_ERR_FORMAT, "ignored: Width, Cost.");
    assert_fails(qbid_workload_require(workload, QBID_COLUMN_CPUS, &error),
                 QBID_ERR_FORMAT, "--columns cpus=HEADING");
    qbid_workload_free(workload);
}
END_TEST

START_TEST(a_generated_log_fits_its_machine)
{
    enum {
        JOBS = 1500
    };
    qbid_workload_t *workload = NULL;
    assert_fails(qbid_workload_generate(0, 1, &workload, &error),
                 QBID_ERR_INVALID, "1 to");
    assert_ok(qbid_workload_generate(JOBS, 1, &workload, &error));
    static double starts[JOBS], ends[JOBS], cpus[JOBS];
    assert_ok(qbid_workload_numbers(workload, QBID_COLUMN_START, starts, JOBS,
                                    &error));
    assert_ok(
        qbid_workload_numbers(workload, QBID_COLUMN_END, ends, JOBS, &error));
    assert_ok(
        qbid_workload_numbers(workload, QBID_COLUMN_CPUS, cpus, JOBS, &error));
    double peak = 0;
    for (size_t i = 0; i < JOBS; i++) {
        double busy = 0;
        for (size_t j = 0; j < JOBS; j++)
            busy += starts[j] <= starts[i] && starts[i] < ends[j] ? cpus[j] : 0;
        peak = fmax(peak, busy);
    }
    ck_assert_double_eq(peak, 256);
    qbid_workload_free(workload);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests,
                   a_folder_is_merged_in_submit_order_with_each_job_once);
    tcase_add_test(tests, a_hosts_jobs_come_back_whole_in_a_stable_order);
    tcase_add_test(tests,
                   a_builder_reads_as_it_is_told_and_survives_a_bad_file);
    tcase_add_test(tests, a_missing_field_is_refused_with_the_ignored_columns);
    tcase_add_test(tests, a_generated_log_fits_its_machine);
}
