/*
 * State of format 1 must stay readable, and go on as it would have when it was
 * written, on every machine. docs/state.md says how the files are made.
 */
#include "state/learners.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>

/* Returns the state's kind. */
static int check_fixture(const char *name, uint64_t expected)
{
    char path[128];
    snprintf(path, sizeof path, "state-1/%s", name);
    void *bytes = NULL, *handle = NULL;
    size_t size = 0;
    qbid_state_info_t info = {.size = sizeof info};
    assert_ok(qbid_state_read(fixture_path(path), &bytes, &size, &error));
    assert_ok(qbid_state_inspect(bytes, size, &info, &error));
    ck_assert_uint_eq(info.version, 1);

    const learner_t *learner = learner_of((qbid_state_kind_t)info.kind);
    ck_assert_msg(learner->load(bytes, size, &handle, &error) == QBID_OK,
                  "%s: %s", name, error.message);
    ck_assert_msg(practise(learner, handle, FIXTURE_STEPS, 2 * FIXTURE_STEPS) ==
                      expected,
                  "%s goes on differently", name);
    learner->release(handle);
    qbid_free(bytes);
    return info.kind;
}

START_TEST(every_kind_opens_and_goes_on_as_when_it_was_written)
{
    FILE *digests = fopen(fixture_path("state-1/digests.txt"), "r");
    ck_assert_ptr_nonnull(digests);
    unsigned kinds = 0;
    char digest[17], name[64];
    while (fscanf(digests, "%16s %63s", digest, name) == 2)
        kinds |= 1U << check_fixture(name, strtoull(digest, NULL, 16));
    fclose(digests);
    for (int kind = QBID_STATE_PROFILER; kind <= QBID_STATE_BUNDLE; kind++)
        ck_assert_msg(kinds >> kind & 1, "no fixture of kind %d", kind);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_kind_opens_and_goes_on_as_when_it_was_written);
}
