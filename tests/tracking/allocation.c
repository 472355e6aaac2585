#include "support/allocation.h"

#include <qbid/tracker.h>

static void track_save_and_load(void)
{
    qbid_tracker_t *tracker = NULL, *loaded = NULL;
    qbid_profiler_t *profiler = NULL;
    qbid_job_t *job = NULL;
    PERSIST(qbid_tracker_new(&tracker, &error));
    PERSIST(qbid_profiler_new("last2", NULL, &profiler, &error));
    PERSIST(qbid_job_new(&job, &error));
    qbid_outcome_t state = {.size = sizeof state,
                            .present = QBID_OUTCOME_SUBMIT,
                            .ending = QBID_UNFINISHED};
    uint32_t changes = 0;
    for (uint64_t key = 0; key < 20; key++) {
        PERSIST(qbid_tracker_see(tracker, profiler, key, job, &state, 1,
                                 &changes, &error));
        ck_assert_uint_eq(changes, QBID_TRACKED_ARRIVED);
    }
    void *bytes = NULL;
    size_t size = 0;
    PERSIST(qbid_tracker_save(tracker, &bytes, &size, &error));
    PERSIST(qbid_tracker_load(bytes, size, &loaded, &error));
    state = (qbid_outcome_t)QBID_OUTCOME(QBID_COMPLETED, 1, 9);
    state.present |= QBID_OUTCOME_SUBMIT;
    PERSIST(qbid_tracker_see(loaded, profiler, 3, job, &state, 9, &changes,
                             &error));
    qbid_profiler_info_t info = {.size = sizeof info};
    assert_ok(qbid_profiler_info(profiler, &info, &error));
    ck_assert(changes == QBID_TRACKED_ENDED && info.learned == 1 &&
              info.in_flight == 19);
    qbid_free(bytes);
    qbid_job_free(job);
    qbid_profiler_free(profiler);
    qbid_tracker_free(loaded);
    qbid_tracker_free(tracker);
}

START_TEST(a_failed_call_changes_nothing)
{
    fail_each_allocation(track_save_and_load);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_failed_call_changes_nothing);
}
