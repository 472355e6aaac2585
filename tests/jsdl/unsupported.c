/* A library that is built without libxml2. */
#include "support/support.h"

#include <qbid/jsdl.h>

START_TEST(reading_and_writing_say_what_is_missing)
{
    qbid_job_t *job = NULL;
    qbid_jsdl_t *document = NULL;
    char *text = NULL;
    assert_fails(qbid_jsdl_parse("<a/>", 4, NULL, NULL, &document, &error),
                 QBID_ERR_UNSUPPORTED, "libxml2");
    assert_fails(qbid_job_from_jsdl("<a/>", 4, &job, &error),
                 QBID_ERR_UNSUPPORTED, "libxml2");
    assert_ok(qbid_job_new(&job, &error));
    assert_fails(qbid_job_to_jsdl(job, &text, &error), QBID_ERR_UNSUPPORTED,
                 "libxml2");
    ck_assert(!document && !text);
    qbid_job_free(job);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, reading_and_writing_say_what_is_missing);
}
