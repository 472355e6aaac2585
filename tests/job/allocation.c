#include "support/allocation.h"
#include "job/helpers.h"

static void use_setters(void)
{
    qbid_job_t *job = NULL;
    qbid_interval_t two = {2, 2};
    qbid_file_system_t system = {sizeof system, 1, &two, "HOME", "Normal"};
    qbid_staging_t staging = {sizeof staging, -1, "in", .source = "file:in"};
    PERSIST(qbid_job_new(&job, &error));
    PERSIST(qbid_job_set_number(job, QBID_JOB_THREADS, 1, &error));
    PERSIST(qbid_job_set_range(job, QBID_RANGE_CPUS, &two, 1, &error));
    PERSIST(qbid_job_add_file_system(job, &system, &error));
    PERSIST(qbid_job_add_staging(job, &staging, &error));
    assert_number(job, QBID_JOB_CPUS, 2);
    ck_assert_int_eq(qbid_job_staging(job, 1, &staging, &error), QBID_DONE);
    assert_ok(qbid_job_file_system(job, 0, &system, &error));
    ck_assert_str_eq(system.type, "normal");
    qbid_job_free(job);
}

START_TEST(setters_survive_each_failed_allocation)
{
    fail_each_allocation(use_setters);
}
END_TEST

START_TEST(a_reused_job_does_not_allocate)
{
    qbid_job_t *job = new_job();
    qbid_resource_t *resource = NULL;
    assert_ok(qbid_resource_new(&resource, &error));
    assert_ok(qbid_job_set_text(job, QBID_JOB_USER, "grace", &error));
    size_t before = allocation_count();
    qbid_job_reset(job);
    bool done = qbid_job_set_text(job, QBID_JOB_USER, "ada", NULL) == QBID_OK &&
                qbid_job_set_number(job, QBID_JOB_CPUS, 2, NULL) == QBID_OK &&
                qbid_resource_matches(resource, job, NULL);
    size_t after = allocation_count();
    ck_assert(done && after == before);
    qbid_resource_free(resource);
    qbid_job_free(job);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, setters_survive_each_failed_allocation);
    tcase_add_test(tests, a_reused_job_does_not_allocate);
}
