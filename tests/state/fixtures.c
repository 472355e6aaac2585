/*
 * The files of every released format open whole: they hold what the release
 * that wrote them reported, and forecast much as it did.
 */
#include "state/learners.h"
#include "state/survey.h"
#include "support/support.h"

#include <qbid/profiler.h>

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NEWEST_FORMAT 2
#define FORECAST_TOLERANCE 0.1
#define PRINTING_TOLERANCE 1e-11

static void assert_finding(const survey_t *survey, const char *file,
                           const char *name, double expected)
{
    for (size_t i = 0; i < survey->count; i++) {
        const finding_t *found = &survey->findings[i];
        if (strcmp(found->name, name) != 0)
            continue;
        double tolerance =
            found->is_forecast ? FORECAST_TOLERANCE : PRINTING_TOLERANCE;
        ck_assert_msg(
            fabs(found->value - expected) <= tolerance * fabs(expected),
            "%s: %s is %.12g, not %.12g", file, name, found->value, expected);
        return;
    }
    ck_abort_msg("%s has no %s", file, name);
}

static const char *fixture_of(int format, const char *name)
{
    char path[128];
    snprintf(path, sizeof path, "state-%d/%s", format, name);
    return fixture_path(path);
}

static survey_t survey_bytes(const learner_t *learner, const void *bytes,
                             size_t size, void **saved, size_t *saved_size)
{
    void *handle = NULL;
    assert_ok(learner->load(bytes, size, &handle, &error));
    assert_ok(learner->save(handle, saved, saved_size));
    survey_t survey = survey_of(learner->kind, handle);
    learner->release(handle);
    return survey;
}

/* Takes a line of contents.txt, and returns the state's kind. */
static int check_fixture(int format, const char *line)
{
    char file[64], name[64];
    int used = 0;
    ck_assert_int_eq(sscanf(line, "%63s%n", file, &used), 1);
    void *bytes[3] = {0};
    size_t sizes[3] = {0};
    qbid_state_info_t info = {.size = sizeof info};
    assert_ok(qbid_state_read(fixture_of(format, file), &bytes[0], &sizes[0],
                              &error));
    assert_ok(qbid_state_inspect(bytes[0], sizes[0], &info, &error));
    ck_assert_int_eq(info.version, format);

    /* As it was loaded, and again after being saved in today's format. */
    const learner_t *learner = learner_of((qbid_state_kind_t)info.kind);
    survey_t surveys[2];
    for (int i = 0; i < 2; i++)
        surveys[i] = survey_bytes(learner, bytes[i], sizes[i], &bytes[i + 1],
                                  &sizes[i + 1]);
    for (line += used; sscanf(line, " %63[^=]=%n", name, &used) == 1;) {
        char *end = NULL;
        double expected = strtod(line + used, &end);
        for (int i = 0; i < 2; i++)
            assert_finding(&surveys[i], file, name, expected);
        line = end;
    }
    for (int i = 0; i < 3; i++)
        qbid_free(bytes[i]);
    return info.kind;
}

START_TEST(every_kind_holds_and_forecasts_what_it_did)
{
    setlocale(LC_NUMERIC, "C");
    char *contents = read_whole(fixture_of(_i, "contents.txt"), NULL),
         *rest = NULL;
    unsigned kinds = 0;
    for (char *line = strtok_r(contents, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest))
        kinds |= 1U << check_fixture(_i, line);
    free(contents);
    int last = _i == 1 ? QBID_STATE_BUNDLE : INT32_MAX;
    for (int kind = QBID_STATE_PROFILER; kind <= last && learner_of(kind);
         kind++)
        ck_assert_msg(kinds >> kind & 1, "no fixture of kind %d", kind);
}
END_TEST

/* 1.0 numbered a profiler's tickets from 1, and step 38 was the last to get
 * one. */
START_TEST(a_ticket_of_format_1_still_names_its_job)
{
    const learner_t *learner = learner_of(QBID_STATE_PROFILER);
    size_t size = 0;
    char *bytes = read_whole(fixture_of(1, "profiler-neural.state"), &size);
    exercise_t exercise = {0};
    qbid_outcome_t outcome = outcome_of(38);
    assert_ok(learner->load(bytes, size, &exercise.handle, &error));
    assert_ok(qbid_profiler_finish(exercise.handle, 39, &outcome, &error));
    learner->release(exercise.handle);
    free(bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_kind_holds_and_forecasts_what_it_did, 1,
                        NEWEST_FORMAT + 1);
    tcase_add_test(tests, a_ticket_of_format_1_still_names_its_job);
}
