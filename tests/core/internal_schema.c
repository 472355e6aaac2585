#include "support/support.h"

#include "core/options/schema.h"

#include <stdlib.h>

typedef struct settings {
    double rate;
    uint32_t depth;
    uint64_t seed;
    bool loud;
    int colour;
} settings_t;

static const char *const colours[] = {"red", "green", NULL};
static const qb_option_t schema[] = {
    {"rate", QB_OPTION_NUMBER, offsetof(settings_t, rate), 0.25, 0, 1,
     "How fast."},
    {"depth", QB_OPTION_COUNT, offsetof(settings_t, depth), 3, 1, 9,
     "How deep."},
    {"seed", QB_OPTION_SEED, offsetof(settings_t, seed), 1, 0, 0,
     "Where to start."},
    {"loud", QB_OPTION_SWITCH, offsetof(settings_t, loud), 0, 0, 0,
     "Whether to shout."},
    {"colour", QB_OPTION_CHOICE, offsetof(settings_t, colour), 0, 0, 0,
     "Which one.", colours},
    {0},
};

static qbid_status_t apply(const char *text, settings_t *settings)
{
    qbid_options_t *options = make_options(text);
    qbid_status_t status = qb_options_apply(
        options, &(qb_settings_t){schema, settings}, 1, &error);
    qbid_options_free(options);
    return status;
}

START_TEST(settings_are_parsed_saved_and_read_back)
{
    settings_t given, loaded;
    assert_ok(apply("rate=0.1 seed=18446744073709551615 loud=Yes colour=GREEN",
                    &given));
    qb_writer_t writer = {0};
    qb_put_settings(&writer, schema, &given);
    qb_reader_t reader = {writer.bytes, writer.bytes + writer.size, NULL};
    qb_get_settings(&reader, schema, &loaded);
    free(writer.bytes);
    ck_assert_ptr_null(reader.problem);
    ck_assert(loaded.rate == 0.1 && loaded.depth == 3 &&
              loaded.seed == UINT64_MAX && loaded.loud && loaded.colour == 1);
}
END_TEST

static const struct {
    const char *text, *words;
} mistakes[] = {
    {"rate=0,5", "option 'rate': '0,5' is not a number in [0, 1]"},
    {"rate=nan", "'nan' is not a number"},
    {"depth=2.5", "is not a whole number in [1, 9]"},
    {"depth=10", "is not a whole number in [1, 9]"},
    {"seed=-1", "is not a whole number from 0"},
    {"loud=maybe", "is not true or false"},
    {"colour=blue", "is not one of red, green"},
    {"rat=1", "unknown option 'rat' (known: rate, depth, seed, loud, colour)"},
};

START_TEST(a_wrong_setting_is_explained)
{
    settings_t settings;
    assert_fails(apply(mistakes[_i].text, &settings), QBID_ERR_INVALID,
                 mistakes[_i].words);
}
END_TEST

START_TEST(options_describe_themselves)
{
    const qb_option_t *const schemas[] = {NULL, schema};
    qbid_option_info_t info = {.size = sizeof info};
    assert_ok(qb_options_describe(schemas, 2, 4, &info, &error));
    ck_assert_str_eq(info.name, "colour");
    ck_assert_str_eq(info.fallback, "red");
    ck_assert_int_eq(qb_options_describe(schemas, 2, 5, &info, &error),
                     QBID_DONE);
    info.size = 0;
    assert_fails(qb_options_describe(schemas, 2, 0, &info, &error),
                 QBID_ERR_INVALID, "set it to the record's sizeof");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, settings_are_parsed_saved_and_read_back);
    add_cases(tests, a_wrong_setting_is_explained, mistakes);
    tcase_add_test(tests, options_describe_themselves);
}
