#include "jsdl/helpers.h"

#include <qbid/random.h>

START_TEST(random_jobs_read_back_the_same)
{
    static const char *const pieces[] = {" ",     "\r\n", "\t",   "<b>",
                                         "&amp;", "]]>",  "=1+1", "\"'",
                                         "é",     "%",    ":",    "linux"};
    static const qbid_job_text_t texts[] = {
        QBID_JOB_ID,    QBID_JOB_NAME,         QBID_JOB_USER,
        QBID_JOB_GROUP, QBID_JOB_QUEUE,        QBID_JOB_EXECUTABLE,
        QBID_JOB_OS,    QBID_JOB_ARCHITECTURE, QBID_JOB_PARALLELISM};
    qbid_random_t random;
    qbid_random_seed(&random, (uint64_t)_i, 0);
    qbid_job_t *job = new_job();
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        char text[40] = "", *end = text;
        while (end < text + 30 && qbid_random_uniform(&random) < 0.6)
            end = stpcpy(end, pieces[qbid_random_below(
                                  &random, sizeof pieces / sizeof *pieces)]);
        assert_ok(qbid_job_set_text(job, texts[i], text, &error));
    }
    for (qbid_job_number_t field = 0; field < QBID_JOB_TASKS; field++)
        if (qbid_random_uniform(&random) < 0.7)
            assert_ok(qbid_job_set_number(
                job, field, 1e4 * qbid_random_uniform(&random), &error));
    if (_i % 4 == 0)
        assert_ok(qbid_job_set_unlimited(
            job, _i % 8 ? QBID_JOB_WALL_TIME : QBID_JOB_CPU_TIME, &error));

    char *document = NULL;
    assert_ok(qbid_job_to_jsdl(job, &document, &error));
    qbid_job_t *copy = job_from(document);
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        assert_text(copy, texts[i], qbid_job_text(job, texts[i]));
    for (qbid_job_number_t field = 0; field <= QBID_JOB_TASKS; field++) {
        assert_number(copy, field, qbid_job_number(job, field, -1));
        ck_assert(qbid_job_is_unlimited(copy, field) ==
                  qbid_job_is_unlimited(job, field));
    }
    qbid_free(document);
    qbid_job_free(copy);
    qbid_job_free(job);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, random_jobs_read_back_the_same, 0, 60);
}
