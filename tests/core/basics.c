#include "support/support.h"

#include <qbid/state.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

START_TEST(the_version_at_run_time_is_that_of_the_headers)
{
    ck_assert_str_eq(qbid_version(), "1.1.0");
    ck_assert_uint_eq(qbid_version_number(), 10100);
    ck_assert_uint_eq(qbid_version_number(), QBID_VERSION_NUMBER);
}
END_TEST

START_TEST(each_status_has_its_own_words)
{
    for (qbid_status_t a = QBID_OK; a <= QBID_ERR_BUSY; a++)
        for (qbid_status_t b = a + 1; b <= QBID_ERR_BUSY + 1; b++)
            ck_assert_str_ne(qbid_status_text(a), qbid_status_text(b));
    ck_assert_str_eq(qbid_status_text(QBID_ERR_NOMEM), "out of memory");
}
END_TEST

START_TEST(options_refuse_nan_and_too_many_names)
{
    qbid_options_t *options = make_options("");
    assert_fails(qbid_options_set_number(options, "alpha", NAN, &error),
                 QBID_ERR_INVALID, "option 'alpha': nan");
    assert_fails(qbid_options_set(options, NULL, "1", &error), QBID_ERR_INVALID,
                 "NULL");
    for (int i = 0; i < 256; i++) {
        char name[16];
        snprintf(name, sizeof name, "n%d", i);
        assert_ok(qbid_options_set_number(options, name, i, &error));
    }
    assert_ok(qbid_options_set(options, "n7", "again", &error));
    assert_fails(qbid_options_set(options, "more", "1", &error), QBID_ERR_LIMIT,
                 "more than 256");
    qbid_options_free(options);
}
END_TEST

START_TEST(a_long_path_is_shortened_from_the_left_and_stays_one_line)
{
    char path[1024], *end = path;
    for (int i = 0; i < 200; i++)
        end = stpcpy(end, "é/");
    stpcpy(end, "line\nbreak");
    void *bytes = NULL;
    size_t size = 0;
    ck_assert_int_eq(qbid_state_read(path, &bytes, &size, &error),
                     QBID_ERR_NOT_FOUND);
    ck_assert_mem_eq(error.message, "...é/é/", strlen("...é/é/"));
    ck_assert_ptr_nonnull(strstr(
        error.message, "é/line?break: cannot open: No such file or directory"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_version_at_run_time_is_that_of_the_headers);
    tcase_add_test(tests, each_status_has_its_own_words);
    tcase_add_test(tests, options_refuse_nan_and_too_many_names);
    tcase_add_test(tests,
                   a_long_path_is_shortened_from_the_left_and_stays_one_line);
}
