#include "job/outcome.h"
#include "support/support.h"

#include <math.h>

enum {
    START = QBID_OUTCOME_START,
    END = QBID_OUTCOME_END,
    RUN = QBID_OUTCOME_RUN_TIME
};

#define OUTCOME(...)                        \
    {                                       \
        sizeof(qbid_outcome_t), __VA_ARGS__ \
    }

static const qbid_outcome_t pairs[] = {
    OUTCOME(START | END, .start = 10, .end = 25),
    OUTCOME(START | RUN, .start = 10, .run_time = 15),
    OUTCOME(END | RUN, .end = 25, .run_time = 15),
};

START_TEST(two_times_give_the_third)
{
    qbid_outcome_t read;
    assert_ok(qb_outcome_read(&read, &pairs[_i], &error));
    ck_assert_uint_eq(read.present, START | END | RUN);
    ck_assert(read.start == 10 && read.end == 25 && read.run_time == 15);
    ck_assert_str_eq(qbid_ending_name(read.ending), "completed");
}
END_TEST

static const struct {
    qbid_outcome_t outcome;
    const char *words;
} mistakes[] = {
    {OUTCOME(START | END, .start = 10, .end = 9), "negative duration"},
    {OUTCOME(RUN, .run_time = NAN), "run_time"},
    {OUTCOME(END, .end = 1790000000000), "times are in seconds"},
    {OUTCOME(START | RUN, .run_time = 2e12), "start + run_time"},
    {OUTCOME(0, .paid = 1), "paid"},
    {OUTCOME(0, .provider = 1), "provider"},
    {OUTCOME(0, .ending = -1), "not an ending"},
    {OUTCOME(1 << 20, .ending = 0), "unknown bits 0x100000"},
    {{.size = sizeof(qbid_outcome_t) + 1}, "size is 121"},
};

START_TEST(a_mistaken_outcome_is_refused)
{
    qbid_outcome_t read;
    assert_fails(qb_outcome_read(&read, &mistakes[_i].outcome, &error),
                 QBID_ERR_INVALID, mistakes[_i].words);
}
END_TEST

START_TEST(a_newer_hosts_field_is_refused_unless_it_is_zero)
{
    struct {
        qbid_outcome_t known;
        double newer;
    } theirs = {.known.size = sizeof theirs};
    qbid_outcome_t read;
    assert_ok(qb_outcome_read(&read, &theirs.known, &error));
    theirs.newer = 1;
    assert_fails(qb_outcome_read(&read, &theirs.known, &error),
                 QBID_ERR_UNSUPPORTED, "past the 120 bytes");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_newer_hosts_field_is_refused_unless_it_is_zero);
    add_cases(tests, two_times_give_the_third, pairs);
    add_cases(tests, a_mistaken_outcome_is_refused, mistakes);
}
