#include "job/helpers.h"

START_TEST(fields_are_set_cloned_and_reset)
{
    qbid_job_t *job = new_job(), *copy = NULL;
    assert_ok(qbid_job_set_number(job, QBID_JOB_CPUS, 4, &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_THREAD_LIMIT, 9, &error));
    assert_ok(qbid_job_set_unlimited(job, QBID_JOB_WALL_TIME, &error));
    assert_ok(qbid_job_set_text(job, QBID_JOB_USER, "ada", &error));
    assert_ok(qbid_job_set_text(job, QBID_JOB_OS, "AIX", &error));
    assert_ok(qbid_job_add_dependency(job, "7", &error));
    assert_ok(qbid_job_add_item(job, QBID_LIST_ARGUMENTS, "", "HOME", &error));
    assert_ok(qbid_job_clone(job, &copy, &error));
    qbid_job_reset(job);

    assert_number(job, QBID_JOB_CPUS, -1);
    assert_text(job, QBID_JOB_OS, "");
    ck_assert_ptr_null(qbid_job_dependency(job, 0));
    assert_number(copy, QBID_JOB_CPUS, 4);
    assert_number(copy, QBID_JOB_THREAD_LIMIT, 9);
    ck_assert(qbid_job_is_unlimited(copy, QBID_JOB_WALL_TIME));
    assert_text(copy, QBID_JOB_USER, "ada");
    assert_text(copy, QBID_JOB_OS, "AIX");
    ck_assert_str_eq(qbid_job_dependency(copy, 0), "7");
    ck_assert_str_eq(qbid_job_item_file_system(copy, QBID_LIST_ARGUMENTS, 0),
                     "HOME");

    qbid_job_unset_number(copy, QBID_JOB_THREAD_LIMIT);
    qbid_job_clear_list(copy, QBID_LIST_ARGUMENTS);
    assert_number(copy, QBID_JOB_THREAD_LIMIT, -1);
    ck_assert_ptr_null(qbid_job_item(copy, QBID_LIST_ARGUMENTS, 0));
    qbid_job_free(copy);
    qbid_job_free(job);
}
END_TEST

static const struct {
    qbid_job_number_t field;
    double value;
    const char *words;
} bad_numbers[] = {
    {QBID_JOB_CPUS, 0, "cpus"},
    {QBID_JOB_WALL_TIME, -1, "wall_time"},
    {QBID_JOB_VALUATION, NAN, "valuation"},
    {QBID_JOB_TASKS, QBID_MAX_TASKS + 1, "tasks"},
    {QBID_JOB_EXCLUSIVE, 2, "whole"},
    {QBID_JOB_MEMORY_LIMIT, 0.5, "whole"},
    {QBID_JOB_THREAD_LIMIT + 1, 1, "no number"},
};

START_TEST(a_bad_number_is_refused)
{
    qbid_job_t *job = new_job();
    assert_fails(qbid_job_set_number(job, bad_numbers[_i].field,
                                     bad_numbers[_i].value, &error),
                 QBID_ERR_INVALID, bad_numbers[_i].words);
    assert_number(job, bad_numbers[_i].field, -1);
    qbid_job_free(job);
}
END_TEST

START_TEST(bad_details_are_refused)
{
    qbid_job_t *job = new_job();
    const qbid_status_t invalid = QBID_ERR_INVALID;
    assert_fails(
        qbid_job_add_item(job, QBID_LIST_ENVIRONMENT, "1=x", NULL, &error),
        invalid, "starts with a letter");
    assert_fails(qbid_job_add_item(job, QBID_LIST_HOSTS, "", NULL, &error),
                 invalid, "needs a text");
    assert_fails(
        qbid_job_set_text(job, QBID_JOB_INPUT_FILE_SYSTEM, "\xff", &error),
        invalid, "file system");
    assert_fails(qbid_job_set_range(job, QBID_RANGE_CPUS,
                                    &(qbid_interval_t){NAN, 1}, 1, &error),
                 invalid, "not a number");
    assert_fails(
        qbid_job_add_file_system(
            job, &(qbid_file_system_t){sizeof(qbid_file_system_t)}, &error),
        invalid, "needs a name");
    qbid_staging_t staging = {sizeof staging, .creation = "maybe"};
    assert_fails(qbid_job_add_staging(job, &staging, &error), invalid, "maybe");
    ck_assert_int_eq(qbid_job_staging(job, 0, &staging, &error), QBID_DONE);
    qbid_job_free(job);
}
END_TEST

START_TEST(the_last_word_on_a_quantity_holds)
{
    qbid_job_t *job = new_job();
    assert_ok(qbid_job_set_range(job, QBID_RANGE_NODE_CPUS,
                                 &(qbid_interval_t){4, 4}, 1, &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_NODES, 3, &error));
    assert_number(job, QBID_JOB_CPUS, 12);
    assert_ok(qbid_job_set_number(job, QBID_JOB_CPUS, 10, &error));
    assert_ok(qbid_job_set_range(job, QBID_RANGE_CPUS, &(qbid_interval_t){6, 8},
                                 1, &error));
    assert_number(job, QBID_JOB_CPUS, 6);
    assert_ok(qbid_job_set_number(job, QBID_JOB_CPUS, 11, &error));
    ck_assert_str_eq(range_text(job, QBID_RANGE_CPUS), "");
    assert_number(job, QBID_JOB_CPUS, 11);
    qbid_job_free(job);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, fields_are_set_cloned_and_reset);
    add_cases(tests, a_bad_number_is_refused, bad_numbers);
    tcase_add_test(tests, bad_details_are_refused);
    tcase_add_test(tests, the_last_word_on_a_quantity_holds);
}
