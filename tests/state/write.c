/*
 * Writes a state file of every kind into a folder, and in digests.txt what
 * each handle went on to answer without being saved and loaded.
 */
#include "state/learners.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void require(bool holds, const char *name)
{
    if (!holds) {
        fprintf(stderr, "cannot write %s\n", name);
        exit(EXIT_FAILURE);
    }
}

static void write_fixture(const learner_t *learner, const char *variant,
                          FILE *digests)
{
    char name[64];
    snprintf(name, sizeof name, "%s%s%s.state",
             qbid_state_kind_name(learner->kind), variant ? "-" : "",
             variant ? variant : "");
    void *handle = NULL, *bytes = NULL;
    size_t size = 0;
    require(learner->create(variant, &handle) == QBID_OK, name);
    practise(learner, handle, 0, FIXTURE_STEPS);
    require(learner->save(handle, &bytes, &size) == QBID_OK &&
                qbid_state_write(name, bytes, size, NULL) == QBID_OK,
            name);
    fprintf(digests, "%016" PRIx64 " %s\n",
            practise(learner, handle, FIXTURE_STEPS, 2 * FIXTURE_STEPS), name);
    qbid_free(bytes);
    learner->release(handle);
}

int main(int argc, char **argv)
{
    require(argc == 2 && chdir(argv[1]) == 0, "without a folder to write in");
    FILE *digests = fopen("digests.txt", "w");
    require(digests, "digests.txt");
    for (int kind = QBID_STATE_PROFILER; learner_of(kind); kind++) {
        const learner_t *learner = learner_of(kind);
        if (!learner->variant)
            write_fixture(learner, NULL, digests);
        for (size_t i = 0; learner->variant && learner->variant(i); i++)
            write_fixture(learner, learner->variant(i), digests);
    }
    require(fclose(digests) == 0, "digests.txt");
    return EXIT_SUCCESS;
}
