#include "support/allocation.h"

#include <qbid/policy.h>

#include <string.h>

static const char text[] = "when name ~ /^a+b/: class = \"first\"\n"
                           "when name ~ /b$/: price = 2 * cpus\n"
                           "when name !~ /b/: admit = false\n"
                           "when name ~ /a/: score = 5\n";
static const char *path;

static void compile_and_decide(void)
{
    qbid_job_t *job = NULL;
    qbid_policy_t *original = NULL, *policy = NULL;
    PERSIST(qbid_job_new(&job, &error));
    PERSIST(qbid_job_set_text(job, QBID_JOB_NAME, "aab", &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_CPUS, 4, &error));
    PERSIST(qbid_policy_compile_file(path, &original, &error));
    PERSIST(qbid_policy_clone(original, &policy, &error));

    const char *name = "";
    double price = 0, score = 0;
    uint32_t line = 0;
    PERSIST(qbid_policy_class(policy, job, NULL, &name, &error));
    PERSIST(qbid_policy_price(policy, job, NULL, &price, &error));
    PERSIST(qbid_policy_score(policy, job, NULL, &score, &error));
    PERSIST(qbid_policy_admit(policy, job, NULL, &error));
    PERSIST(qbid_policy_explain(policy, QBID_POLICY_PRICE, job, NULL, &line,
                                NULL, &error));
    ck_assert(strcmp(name, "first") == 0 && price == 8 && score == 5 &&
              line == 2);
    qbid_policy_free(policy);
    qbid_policy_free(original);
    qbid_job_free(job);
}

START_TEST(every_allocation_may_fail)
{
    path = write_scratch("site.policy", text, strlen(text));
    fail_each_allocation(compile_and_decide);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_allocation_may_fail);
}
