#include "support/allocation.h"

#include <qbid/scoring.h>

#define JOBS 30

static qbid_workload_t *workload;
static qbid_options_t *options;

static void replay(void)
{
    qbid_profiler_t *profiler = NULL;
    qbid_scoring_t *scoring = NULL;
    PERSIST(qbid_profiler_new("last2", NULL, &profiler, &error));
    PERSIST(qbid_scoring_new(workload, profiler, options, &scoring, &error));
    PERSIST(qbid_scoring_step(scoring, JOBS, &error));
    qbid_scoring_info_t info = {.size = sizeof info};
    assert_ok(qbid_scoring_info(scoring, &info, &error));
    ck_assert_uint_eq(info.scored + info.never_ran, JOBS);
    qbid_scoring_free(scoring);
    qbid_profiler_free(profiler);
}

static const char *const settings[] = {"", "at=start"};

START_TEST(every_allocation_may_fail)
{
    assert_ok(qbid_workload_generate(JOBS, 1, &workload, &error));
    options = make_options(settings[_i]);
    fail_each_allocation(replay);
    qbid_options_free(options);
    qbid_workload_free(workload);
}

void add_tests(TCase *tests)
{
    add_cases(tests, every_allocation_may_fail, settings);
}
