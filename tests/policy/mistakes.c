#include "support/support.h"

#include <qbid/policy.h>

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *text, *message;
} mistakes[] = {
    {"price = 1\n\n      prise = 2", "p:3:7: unknown name 'prise'"},
    {"price = 1\r\nprice = valuaton", "p:2:9: unknown name 'valuaton'"},
    {"class = \"été\" x", "p:1:15: expected an operator or the end"},
    {"price = ", "p:1:9: expected a value before the end of the text"},
    {"price = (1 + 2", "p:1:15: expected ')'"},
    {"price 2", "p:1:7: expected '=', not '2'"},
    {"= 2", "p:1:1: expected price, class, score or admit"},
    {"price = 1,5", "p:1:10: unexpected ','; write decimals with a point"},
    {"price = 1.2.3", "p:1:9: '1.2.3' is not a finite number"},
    {"price = 1e999", "p:1:9: '1e999' is not a finite number"},
    {"price = 30m", "p:1:9: unknown unit 'm'"},
    {"price = user", "p:1:9: this must be a number, but is a text"},
    {"price = 1 + name", "p:1:13: this must be a number"},
    {"price = min(1)", "p:1:14: expected ','"},
    {"price = wait", "p:1:9: only a score rule can use 'wait'"},
    {"class = 3", "p:1:9: this must be a text, but is a number"},
    {"class = \"open\nprice = 1", "p:1:9: this \" is not closed"},
    {"class = “a”", "p:1:9: unexpected character '“'; write straight quotes"},
    {"when cpus: price = 1", "p:1:6: this must be true or false"},
    {"when cpus > 1\nprice = 1",
     "p:1:14: expected ':' before the end of the line"},
    {"when queue = \"a\": price = 1", "p:1:12: write == to compare"},
    {"when true && true: price = 1",
     "p:1:11: unexpected character '&'; write and"},
    {"when 1 < cpus < 3: price = 1", "p:1:6: this must be a number"},
    {"when name < \"b\": price = 1", "p:1:6: this must be a number"},
    {"when wall_time > 3600: admit = false", "p:1:18: a time needs its unit"},
    {"when name ~ \"a\": price = 1", "p:1:13: expected a /pattern/"},
    {"when name ~ /ab(/: price = 1", "p:1:17: pattern: missing closing"},
    {"# nothing\n", "p:2:1: the policy is empty"},
};

START_TEST(a_mistake_has_its_line_and_column)
{
    qbid_policy_t *policy = NULL;
    assert_fails(qbid_policy_compile(mistakes[_i].text, "p", &policy, &error),
                 QBID_ERR_FORMAT, mistakes[_i].message);
    ck_assert_ptr_null(policy);
}
END_TEST

START_TEST(the_position_is_also_in_the_error_record)
{
    qbid_policy_t *policy = NULL;
    ck_assert_int_eq(qbid_policy_compile("\nprice = x", NULL, &policy, &error),
                     QBID_ERR_FORMAT);
    ck_assert_uint_eq(error.line, 2);
    ck_assert_uint_eq(error.column, 9);
}
END_TEST

static qbid_status_t compile_repeated(const char *head, const char *open,
                                      const char *middle, const char *close,
                                      size_t times)
{
    char *text = malloc(64 + times * (strlen(open) + strlen(close)));
    char *end = stpcpy(text, head);
    for (size_t i = 0; i < times; i++)
        end = stpcpy(end, open);
    end = stpcpy(end, middle);
    for (size_t i = 0; i < times; i++)
        end = stpcpy(end, close);

    qbid_policy_t *policy = NULL;
    qbid_job_t *job = NULL;
    assert_ok(qbid_job_new(&job, &error));
    qbid_status_t status = qbid_policy_compile(text, "p", &policy, &error);
    if (status == QBID_OK)
        status = qbid_policy_admit(policy, job, NULL, &error);
    qbid_job_free(job);
    qbid_policy_free(policy);
    free(text);
    return status;
}

START_TEST(limits_hold_and_the_largest_policies_run)
{
    assert_ok(
        compile_repeated("admit = 0 < ", "1 + 2 * max(1, ", "1", ")", 32));
    assert_ok(compile_repeated("admit = 0 < ", "1 + ", "1", "", 200000));
    assert_fails(compile_repeated("price = ", "(", "1", ")", 33),
                 QBID_ERR_LIMIT, "deeper than 32");
    assert_fails(compile_repeated("price = ", "-", "1", "", 100000),
                 QBID_ERR_LIMIT, "deeper than 32");
    assert_fails(
        compile_repeated("admit = ", "name ~ /a/ or ", "true", "", 1001),
        QBID_ERR_LIMIT, "more than 1000 patterns");
    assert_fails(compile_repeated("price = 1", " ", "", "", 1 << 20),
                 QBID_ERR_LIMIT, "larger than the limit");
}
END_TEST

START_TEST(unreadable_files_are_named)
{
    qbid_policy_t *policy = NULL;
    assert_fails(
        qbid_policy_compile_file(scratch_path("absent"), &policy, &error),
        QBID_ERR_NOT_FOUND, "absent: cannot open: No such file");
    assert_fails(
        qbid_policy_compile_file(write_scratch("wide", "\xff\xfep\0r\0", 6),
                                 &policy, &error),
        QBID_ERR_FORMAT, "wide:1: the file is UTF-16");
    assert_fails(qbid_policy_compile_file("/dev/zero", &policy, &error),
                 QBID_ERR_LIMIT, "larger than");
    assert_fails(qbid_policy_compile_file(scratch_path(""), &policy, &error),
                 QBID_ERR_IO, "Is a directory");
}
END_TEST

void add_tests(TCase *tests)
{
    add_cases(tests, a_mistake_has_its_line_and_column, mistakes);
    tcase_add_test(tests, the_position_is_also_in_the_error_record);
    tcase_add_test(tests, limits_hold_and_the_largest_policies_run);
    tcase_add_test(tests, unreadable_files_are_named);
}
