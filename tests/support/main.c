#include "support/support.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

qbid_error_t error;

/* Only a failure goes through Check, whose passing assertions cost a write. */
void check_ok(qbid_status_t status, const char *call, const char *file,
              int line)
{
    if (status != QBID_OK)
        ck_abort_msg("%s:%d: %s gave '%s': %s", file, line, call,
                     qbid_status_text(status), error.message);
}

void check_fails(qbid_status_t status, qbid_status_t expected,
                 const char *words, const char *call, const char *file,
                 int line)
{
    if (status != expected || error.code != (int32_t)expected ||
        !strstr(error.message, words))
        ck_abort_msg("%s:%d: %s gave '%s' (%s), not '%s' (%s)", file, line,
                     call, qbid_status_text(status), error.message,
                     qbid_status_text(expected), words);
    error = (qbid_error_t){0};
}

void format_plainly(char *buffer, size_t size, const char *pattern, ...)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t usual = uselocale(plain);
    va_list args;
    va_start(args, pattern);
    vsnprintf(buffer, size, pattern, args);
    va_end(args);
    uselocale(usual);
    freelocale(plain);
}

qbid_options_t *make_options(const char *settings)
{
    qbid_options_t *options = NULL;
    assert_ok(qbid_options_new(&options, &error));
    char name[64], value[128];
    for (int used = 0;
         sscanf(settings, " %63[^= ]=%127s%n", name, value, &used) == 2;
         settings += used)
        assert_ok(qbid_options_set(options, name, value, &error));
    ck_assert_msg(!*settings, "not name=value: %s", settings);
    return options;
}

int main(int argc, char **argv)
{
    /* As many hosts do. The release check runs under a decimal comma. */
    setlocale(LC_ALL, "");

    TCase *tests = tcase_create("tests");
    tcase_add_checked_fixture(tests, open_scratch, close_scratch);
    add_tests(tests);
    Suite *suite = suite_create(argc ? basename(argv[0]) : "libqbid");
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed =
        srunner_ntests_run(runner) > 0 && !srunner_ntests_failed(runner);
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
