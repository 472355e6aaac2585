#include "jsdl/helpers.h"

#include <qbid/random.h>

START_TEST(random_jobs_read_back_the_same)
{
    static const char *const pieces[] = {" ",     "\r\n", "\t",   "<b>",
                                         "&amp;", "]]>",  "=1+1", "\"'",
                                         "é",     "%",    ":",    "linux"};
    static const qbid_job_text_t texts[] = {
        QBID_JOB_ID,       QBID_JOB_NAME,         QBID_JOB_USER,
        QBID_JOB_GROUP,    QBID_JOB_QUEUE,        QBID_JOB_EXECUTABLE,
        QBID_JOB_OS,       QBID_JOB_ARCHITECTURE, QBID_JOB_PARALLELISM,
        QBID_JOB_FEATURES, QBID_JOB_RESERVATION};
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

START_TEST(what_a_job_needs_of_a_cluster_reads_back_the_same)
{
    static const char *const names[] = {"gpu:a100", " license:\"é\"\n<&",
                                        "memory"};
    qbid_job_t *job = new_job();
    assert_ok(
        qbid_job_set_number(job, QBID_JOB_EARLIEST_START, 1.8e9 + 0.5, &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_MAX_RUNNING_TASKS, 20, &error));
    for (int i = 0; i < 3; i++)
        assert_ok(qbid_job_set_request(job, names[i], i + 0.5, i % 2, &error));
    for (qbid_condition_t condition = 0; condition <= QBID_AFTER_FAILURE;
         condition++)
        assert_ok(qbid_job_add_dependency_on(job, "7", condition, &error));

    char *text = NULL;
    assert_ok(qbid_job_to_jsdl(job, &text, &error));
    qbid_jsdl_t *document = document_from(text);
    qbid_job_reset(job);
    assert_ok(qbid_jsdl_job(document, 0, job, &error));
    ck_assert_ptr_null(qbid_jsdl_note(document, 0));
    assert_number(job, QBID_JOB_EARLIEST_START, 1.8e9 + 0.5);
    assert_number(job, QBID_JOB_MAX_RUNNING_TASKS, 20);
    for (int i = 0; i < 3; i++) {
        double amount = 0;
        qbid_scope_t scope = QBID_PER_JOB;
        ck_assert_str_eq(qbid_job_request(job, i, &amount, &scope), names[i]);
        ck_assert(amount == i + 0.5 && (int)scope == i % 2);
    }
    for (qbid_condition_t condition = 0; condition <= QBID_AFTER_FAILURE;
         condition++)
        ck_assert_int_eq(qbid_job_dependency_condition(job, condition),
                         condition);
    qbid_free(text);

    assert_ok(qbid_job_set_request(job, "\x07", 1, QBID_PER_JOB, &error));
    assert_fails(qbid_job_to_jsdl(job, &text, &error), QBID_ERR_INVALID,
                 "Request has a control");
    qbid_jsdl_free(document);
    qbid_job_free(job);
}
END_TEST

/* Overlong, a surrogate, past U+10FFFF, cut short, stray, and no character. */
static const char *const unfit[] = {
    "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80",
    "\xe2\x82", "a\x80",        "\xef\xbf\xbf"};

START_TEST(a_text_that_xml_cannot_hold_is_refused)
{
    qbid_job_t *job = new_job();
    char *text = NULL;
    assert_ok(qbid_job_set_text(job, QBID_JOB_NAME, unfit[_i], &error));
    assert_fails(qbid_job_to_jsdl(job, &text, &error), QBID_ERR_INVALID,
                 "JobName");
    qbid_job_free(job);
}
END_TEST

START_TEST(a_kept_element_takes_the_prefixes_that_it_uses)
{
    qbid_job_t *job =
        job_from(JOB("<Odd xmlns:qbid='urn:other' qbid:a='1'>x:y</Odd>"));
    char *first = NULL, *second = NULL;
    assert_ok(qbid_job_to_jsdl(job, &first, &error));
    qbid_job_t *copy = job_from(first);
    assert_ok(qbid_job_to_jsdl(copy, &second, &error));
    ck_assert_str_eq(first, second);
    ck_assert(strstr(first, "xmlns:x=\"urn:x\"") &&
              strstr(first, "qbid:a=\"1\"") && strstr(first, "<qbid1:Unknown"));
    qbid_free(first);
    qbid_free(second);
    qbid_job_free(copy);
    qbid_job_free(job);
}
END_TEST

START_TEST(every_foreign_attribute_keeps_its_namespace)
{
    qbid_job_t *job = job_from(
        "<JobDefinition id='j' xmlns='" JSDL "' xmlns:x='urn:x' "
        "xmlns:y='urn:y' x:a='1' y:b='2'><JobDescription/></JobDefinition>");
    char *text = NULL;
    assert_ok(qbid_job_to_jsdl(job, &text, &error));
    ck_assert_ptr_nonnull(strstr(text, " xmlns:a1=\"urn:x\" xmlns:a2=\"urn:y\" "
                                       "id=\"j\" a1:a=\"1\" a2:b=\"2\""));
    qbid_free(text);
    qbid_job_free(job);
}
END_TEST

START_TEST(a_foreign_program_with_no_command_keeps_its_limits)
{
    qbid_job_t *job = job_from(JOB("<Application><x:Run><p:Executable/>"
                                   "<p:WallTimeLimit>7200</p:WallTimeLimit>"
                                   "</x:Run></Application>"));
    char *text = NULL;
    assert_ok(qbid_job_to_jsdl(job, &text, &error));
    qbid_job_t *copy = job_from(text);
    assert_number(copy, QBID_JOB_WALL_TIME, 7200);
    qbid_free(text);
    qbid_job_free(copy);
    qbid_job_free(job);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, what_a_job_needs_of_a_cluster_reads_back_the_same);
    add_cases(tests, a_text_that_xml_cannot_hold_is_refused, unfit);
    tcase_add_test(tests, a_kept_element_takes_the_prefixes_that_it_uses);
    tcase_add_test(tests, every_foreign_attribute_keeps_its_namespace);
    tcase_add_test(tests, a_foreign_program_with_no_command_keeps_its_limits);
    tcase_add_loop_test(tests, random_jobs_read_back_the_same, 0, 60);
}
