/* Within one build, a save and a load change no bit of what follows. */
#include "state/learners.h"
#include "support/support.h"

static void assert_continues(const learner_t *learner, const char *variant)
{
    exercise_t kept = {0};
    void *bytes = NULL;
    size_t size = 0;
    assert_ok(learner->create(variant, &kept.handle));
    practise(learner, &kept, 0, FIXTURE_STEPS);
    exercise_t loaded = kept;
    assert_ok(learner->save(kept.handle, &bytes, &size));
    assert_ok(learner->load(bytes, size, &loaded.handle, &error));
    ck_assert_msg(
        practise(learner, &kept, FIXTURE_STEPS, 2 * FIXTURE_STEPS) ==
            practise(learner, &loaded, FIXTURE_STEPS, 2 * FIXTURE_STEPS),
        "%s %s goes on differently", qbid_state_kind_name(learner->kind),
        variant ? variant : "");
    qbid_free(bytes);
    learner->release(kept.handle);
    learner->release(loaded.handle);
}

START_TEST(every_kind_goes_on_as_if_it_had_not_been_saved)
{
    for (int kind = QBID_STATE_PROFILER; learner_of(kind); kind++) {
        const learner_t *learner = learner_of(kind);
        if (!learner->variant)
            assert_continues(learner, NULL);
        for (size_t i = 0; learner->variant && learner->variant(i); i++)
            assert_continues(learner, learner->variant(i));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_kind_goes_on_as_if_it_had_not_been_saved);
}
