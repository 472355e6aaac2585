#include "support/allocation.h"

#include <qbid/advice.h>

#include <math.h>

static void learn_and_clone(void)
{
    qbid_advisor_t *advisor = NULL, *copy = NULL;
    qbid_job_t *job = NULL;
    PERSIST(qbid_advisor_new(NULL, &advisor, &error));
    PERSIST(qbid_job_new(&job, &error));
    PERSIST(qbid_job_set_text(job, QBID_JOB_USER, "ada", &error));
    qbid_outcome_t outcome = QBID_OUTCOME(QBID_COMPLETED, 0, 10);
    outcome.present |= QBID_OUTCOME_SUBMIT;
    PERSIST(qbid_advisor_learn(advisor, job, &outcome, &error));
    PERSIST(qbid_advisor_replay(advisor, job, &outcome, &error));
    PERSIST(qbid_advisor_clone(advisor, &copy, &error));
    assert_ok(qbid_advisor_advance(copy, INFINITY, &error));
    uint64_t cursor = 0;
    PERSIST(qbid_advisor_next_kind(copy, &cursor, job, &error));

    qbid_advice_t advice = {.size = sizeof advice};
    size_t before = allocation_count();
    qbid_status_t status = qbid_advisor_advise(copy, job, 20, &advice, &error);
    ck_assert(allocation_count() == before && status == QBID_OK);
    ck_assert_uint_eq(advice.time.evidence, 2);
    qbid_job_free(job);
    qbid_advisor_free(advisor);
    qbid_advisor_free(copy);
}

START_TEST(every_allocation_may_fail)
{
    fail_each_allocation(learn_and_clone);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_allocation_may_fail);
}
