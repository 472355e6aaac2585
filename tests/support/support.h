/* What every Check program shares. A program defines add_tests(). */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <qbid/job.h>
#include <qbid/options.h>

#include <check.h>

void add_tests(TCase *tests);

/* Runs a test once for each element of an array, whose index it gets as _i. */
#define add_cases(tests, test, cases) \
    tcase_add_loop_test(tests, test, 0, sizeof(cases) / sizeof *(cases))

/* Pass &error to a call inside the assertions below. */
extern qbid_error_t error;

void check_ok(qbid_status_t status, const char *call, const char *file,
              int line);
void check_fails(qbid_status_t status, qbid_status_t expected,
                 const char *words, const char *call, const char *file,
                 int line);

#define assert_ok(call) check_ok(call, #call, __FILE__, __LINE__)

/* The call gives this status, and a message that contains these words. */
#define assert_fails(call, status, words) \
    check_fails(call, status, words, #call, __FILE__, __LINE__)

/* snprintf with a decimal point, whatever locale the tests run in. */
void format_plainly(char *buffer, size_t size, const char *pattern, ...)
    __attribute__((format(printf, 3, 4)));

/* Options from "name=value name=value". The caller frees them. */
qbid_options_t *make_options(const char *settings);

/*
 * The paths below are lent until the test ends. Scratch files live in a folder
 * that is new for each test and removed after it.
 */
const char *scratch_path(const char *name);
const char *write_scratch(const char *name, const void *bytes, size_t size);
const char *fixture_path(const char *name);

/* The whole file with a NUL after it. The caller frees it. `size` may be NULL.
 */
char *read_whole(const char *path, size_t *size);

void open_scratch(void);
void close_scratch(void);

#endif
