#include "support/allocation.h"
#include "jsdl/helpers.h"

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

START_TEST(offers_survive_each_failed_allocation)
{
    path = sample_path("offer");
    fail_each_allocation(handle_an_offer);
}
END_TEST

void add_tests(TCase *tests)
{
    add_cases(tests, documents_survive_each_failed_allocation, samples);
    tcase_add_test(tests, offers_survive_each_failed_allocation);
}
