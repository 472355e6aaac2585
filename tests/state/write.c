/*
 * Writes a state file of every kind into a folder, and in contents.txt what
 * each handle held and forecast without being saved and loaded.
 */
#include "state/learners.h"
#include "state/survey.h"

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
                          FILE *contents)
{
    char name[64];
    snprintf(name, sizeof name, "%s%s%s.state",
             qbid_state_kind_name(learner->kind), variant ? "-" : "",
             variant ? variant : "");
    exercise_t exercise = {0};
    void *bytes = NULL;
    size_t size = 0;
    require(learner->create(variant, &exercise.handle) == QBID_OK, name);
    practise(learner, &exercise, 0, FIXTURE_STEPS);
    require(learner->save(exercise.handle, &bytes, &size) == QBID_OK &&
                qbid_state_write(name, bytes, size, NULL) == QBID_OK,
            name);

    survey_t survey = survey_of(learner->kind, exercise.handle);
    fputs(name, contents);
    for (size_t i = 0; i < survey.count; i++)
        fprintf(contents, " %s=%.12g", survey.findings[i].name,
                survey.findings[i].value);
    fputc('\n', contents);
    qbid_free(bytes);
    learner->release(exercise.handle);
}

int main(int argc, char **argv)
{
    require(argc == 2 && chdir(argv[1]) == 0, "without a folder to write in");
    FILE *contents = fopen("contents.txt", "w");
    require(contents, "contents.txt");
    for (int kind = QBID_STATE_PROFILER; learner_of(kind); kind++) {
        const learner_t *learner = learner_of(kind);
        if (!learner->variant)
            write_fixture(learner, NULL, contents);
        for (size_t i = 0; learner->variant && learner->variant(i); i++)
            write_fixture(learner, learner->variant(i), contents);
    }
    require(fclose(contents) == 0, "contents.txt");
    return EXIT_SUCCESS;
}
