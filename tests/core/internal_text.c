#include "support/support.h"

#include "core/text/text.h"

#include <qbid/random.h>

#include <math.h>
#include <string.h>

static const struct {
    const char *text;
    double value; /* NaN if it is to be refused. */
} numbers[] = {
    {"12.5", 12.5},
    {"-1", -1},
    {"+.5", 0.5},
    {"7.", 7},
    {"0.1", 0.1},
    {"1E-3", 1e-3},
    {"1.000000", 1},
    {"9007199254740993", 9007199254740992.0},
    {"0.30000000000000004", 0.30000000000000004},
    {"", NAN},
    {"-", NAN},
    {".", NAN},
    {"1,5", NAN},
    {" 1", NAN},
    {"1 ", NAN},
    {"0x10", NAN},
    {"nan", NAN},
    {"inf", NAN},
    {"1e999", NAN},
    {"1e", NAN},
    {"1.2.3", NAN},
};

START_TEST(numbers_are_plain_decimals)
{
    double value = NAN;
    bool parsed =
        qb_parse_number(numbers[_i].text, strlen(numbers[_i].text), &value);
    ck_assert_int_eq(parsed, !isnan(numbers[_i].value));
    ck_assert(!parsed || value == numbers[_i].value);
}
END_TEST

START_TEST(whole_numbers_stop_at_64_bits)
{
    uint64_t value = 0;
    ck_assert(qb_parse_unsigned("18446744073709551615", 20, &value));
    ck_assert_uint_eq(value, UINT64_MAX);
    ck_assert(!qb_parse_unsigned("18446744073709551616", 20, &value));
    ck_assert(!qb_parse_unsigned("-1", 2, &value));
    ck_assert(!qb_parse_unsigned("", 0, &value));
}
END_TEST

START_TEST(every_number_reads_back_from_its_text)
{
    char text[QB_NUMBER_SIZE];
    ck_assert_str_eq(qb_format_number(text, 0.25), "0.25");
    ck_assert_str_eq(qb_format_number(text, 0.1), "0.1");
    qbid_random_t random;
    qbid_random_seed(&random, 3, 0);
    for (int i = 0; i < 5000; i++) {
        double value = ldexp(qbid_random_normal(&random), i % 400 - 200),
               read_back = 0;
        qb_format_number(text, value);
        if (!qb_parse_number(text, strlen(text), &read_back) ||
            read_back != value)
            ck_abort_msg("%a came back from %s as %a", value, text, read_back);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    add_cases(tests, numbers_are_plain_decimals, numbers);
    tcase_add_test(tests, whole_numbers_stop_at_64_bits);
    tcase_add_test(tests, every_number_reads_back_from_its_text);
}
