#include "support/allocation.h"
#include "job/helpers.h"

static const char *path;
static char *expected;

static void read_and_write(void)
{
    qbid_jsdl_t *document = NULL;
    qbid_job_t *job = NULL, *copy = NULL;
    char *text = NULL;
    PERSIST(qbid_jsdl_open(path, NULL, &document, &error));
    PERSIST(qbid_job_new(&job, &error));
    PERSIST(qbid_jsdl_job(document, 0, job, &error));
    PERSIST(qbid_job_clone(job, &copy, &error));
    qbid_bid_t bid = QBID_BID(1);
    if (qbid_jsdl_kind(document, 0) == QBID_JSDL_BID)
        PERSIST(qbid_jsdl_bid(document, 0, &bid, &error));
    PERSIST(qbid_bid_to_jsdl(&bid, copy, &text, &error));
    if (expected) {
        ck_assert(strcmp(text, expected) == 0);
        qbid_free(text);
    } else {
        expected = text;
    }
    qbid_job_free(copy);
    qbid_job_free(job);
    qbid_jsdl_free(document);
}

static const char *const samples[] = {"full", "untidy", "sweep", "bid"};

START_TEST(documents_survive_each_failed_allocation)
{
    path = sample_path(samples[_i]);
    expected = NULL;
    read_and_write();
    fail_each_allocation(read_and_write);
    qbid_free(expected);
}
END_TEST

static void handle_an_offer(void)
{
    qbid_jsdl_t *document = NULL;
    qbid_resource_t *resource = NULL, *copy = NULL;
    char *text = NULL;
    PERSIST(qbid_jsdl_open(path, NULL, &document, &error));
    PERSIST(qbid_resource_new(&resource, &error));
    PERSIST(qbid_jsdl_resource(document, 0, resource, &error));
    PERSIST(qbid_resource_set_text(resource, QBID_RESOURCE_OS, "AIX", &error));
    PERSIST(qbid_resource_clone(resource, &copy, &error));
    PERSIST(qbid_resource_to_jsdl(copy, &text, &error));
    ck_assert(strstr(text, "AIX") && strstr(text, "Rack") &&
              strstr(text, ">64<"));
    qbid_free(text);
    qbid_resource_free(copy);
    qbid_resource_free(resource);
    qbid_jsdl_free(document);
}

static void use_setters(void)
{
    qbid_job_t *job = NULL;
    qbid_interval_t two = {2, 2};
    qbid_file_system_t system = {sizeof system, 1, &two, "HOME", "Normal"};
    qbid_staging_t staging = {sizeof staging, -1, "in", .source = "file:in"};
    PERSIST(qbid_job_from_jsdl(JOB(""), strlen(JOB("")), &job, &error));
    qbid_job_reset(job);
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

START_TEST(offers_and_setters_survive_each_failed_allocation)
{
    path = sample_path("offer");
    fail_each_allocation(handle_an_offer);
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
    add_cases(tests, documents_survive_each_failed_allocation, samples);
    tcase_add_test(tests, offers_and_setters_survive_each_failed_allocation);
    tcase_add_test(tests, a_reused_job_does_not_allocate);
}
