#include "support/support.h"

#include <qbid/policy.h>
#include <qbid/random.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static qbid_job_t *job;
static qbid_policy_t *policy;

/* Two hours of waiting and one of running, until Thursday 1970-01-08 09:30. */
static const qbid_facts_t facts = {
    .size = sizeof facts,
    .present = QBID_FACT_NOW | QBID_FACT_UTC_OFFSET | QBID_FACT_USER_JOBS |
               QBID_FACT_WAIT | QBID_FACT_RUN_TIME | QBID_FACT_PAYMENT,
    .now = 7 * 86400 + 8.5 * 3600,
    .utc_offset = 3600,
    .user_jobs = 5,
    .wait = 7200,
    .run_time = 3600,
    .payment = 4,
};

static void describe_job(void)
{
    assert_ok(qbid_job_new(&job, &error));
    assert_ok(qbid_job_set_text(job, QBID_JOB_NAME, "render-Été", &error));
    assert_ok(qbid_job_set_text(job, QBID_JOB_QUEUE, "debug", &error));
    assert_ok(qbid_job_set_text(job, QBID_JOB_USER, "u1", &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_CPUS, 16, &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_DISK, 3 * 0x1p30, &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_WALL_TIME, 5400, &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_VALUATION, 3, &error));
    assert_ok(
        qbid_job_set_number(job, QBID_JOB_DEADLINE, facts.now - 900, &error));
    assert_ok(qbid_job_set_unlimited(job, QBID_JOB_CPU_TIME, &error));
}

static void release(void)
{
    qbid_job_free(job);
    qbid_policy_free(policy);
    policy = NULL;
}

static void compile(const char *text)
{
    qbid_policy_free(policy);
    assert_ok(qbid_policy_compile(text, "site.policy", &policy, &error));
}

/* NaN if no rule fires. */
static double score_of(const char *pattern, const char *part)
{
    char text[8192];
    snprintf(text, sizeof text, pattern, part);
    compile(text);
    double score = NAN;
    qbid_status_t status =
        qbid_policy_score(policy, job, &facts, &score, &error);
    ck_assert_msg(status <= QBID_DONE, "%s: %s", part, error.message);
    return score;
}

static const struct {
    const char *expression;
    double value;
} values[] = {
    {"-valuation * flow_time - payment", -13},
    {"2 + 3 * 4 - 10 / 4 / 5", 13.5},
    {"10 - 3 - 2 - -(1 + 1) * 2", 9},
    {"wall_time + duration", 3},
    {"1h30m + 2 days", 49.5},
    {"1G / 1MiB", 1024},
    {"90min + 1800 s + 1d + 2H", 28},
    {"disk / 1GiB + 2kB + 1.5e2", 2153},
    {"min(cpus, 9, 12) + max(1, 2) + abs(-1)", 12},
    {"floor(1.7) + ceil(1.2) + sqrt(cpus) + log(exp(2))", 9},
    {"100 * wait + 10 * run_time + slowdown", 213},
    {"100 * weekday + hour", 409},
    {"now - deadline + lateness", 0.5},
    {"max_bid + price + tasks + user_jobs", 12},
    {"min(cpu_time, 7h)", 7},
};

START_TEST(expressions_have_their_values)
{
    ck_assert_double_eq_tol(score_of("score = %s", values[_i].expression),
                            values[_i].value, 1e-12);
}
END_TEST

enum {
    NO,
    YES,
    UNKNOWN
};

static const struct {
    const char *condition;
    int truth;
} conditions[] = {
    {"name ~ /^render-/ and cpus >= 16", YES},
    {"name ~ /^RENDER-éTÉ$/i", YES},
    {"name ~ /^RENDER/", NO},
    {"name !~ /a\\/b/", YES},
    {"queue == \"debug\" and queue != 'Debug'", YES},
    {"queue in (\"long\", 'debug', user)", YES},
    {"user in (\"it's\", 'a\\'b')", NO},
    {"cpus < 16 or cpus > 16 or cpus != 16", NO},
    {"cpus <= 16 and cpus == 16", YES},
    {"true or false and false", YES},
    {"not cpus > 20 and wall_time == 90min", YES},
    {"cpu_time > 1000d", YES},
    {"memory > 1GiB", UNKNOWN},
    {"memory != 1", UNKNOWN},
    {"max(memory, 1) > 0", UNKNOWN},
    {"memory > 1 or cpus == 16", YES},
    {"memory > 1 and cpus == 15", NO},
    {"memory > 1 and cpus == 16", UNKNOWN},
    {"known(memory) or known(project)", NO},
    {"known(cpus) and known(name)", YES},
    {"cpus != 16 and 1 / (cpus - 16) > 0", NO},
    {"cpus == 16 or 1 / (cpus - 16) > 0", YES},
};

START_TEST(conditions_are_true_false_or_unknown)
{
    bool fires = score_of("when %s: score = 1", conditions[_i].condition) == 1;
    bool opposite =
        score_of("when not (%s): score = 1", conditions[_i].condition) == 1;
    ck_assert_int_eq(fires, conditions[_i].truth == YES);
    ck_assert_int_eq(opposite, conditions[_i].truth == NO);
}
END_TEST

START_TEST(the_first_rule_with_a_known_value_wins)
{
    compile("when queue == \"long\": price = 100\n"
            "price = memory\n"
            "class = project\n"
            "when queue == \"debug\": price = 2 * valuation  # hurry\n"
            "price = valuation\n"
            "class = user\n");
    double price = 0;
    const char *name = NULL, *rule = NULL;
    uint32_t line = 0;
    assert_ok(qbid_policy_price(policy, job, NULL, &price, &error));
    assert_ok(qbid_policy_class(policy, job, NULL, &name, &error));
    assert_ok(qbid_policy_explain(policy, QBID_POLICY_PRICE, job, NULL, &line,
                                  &rule, &error));
    ck_assert_double_eq(price, 6);
    ck_assert_str_eq(name, "u1");
    ck_assert_uint_eq(line, 4);
    ck_assert_str_eq(rule, "when queue == \"debug\": price = 2 * valuation");
    ck_assert_uint_eq(qbid_policy_rules(policy, QBID_POLICY_PRICE), 4);
    ck_assert_int_eq(qbid_policy_score(policy, job, NULL, &price, &error),
                     QBID_DONE);
    ck_assert_double_eq(price, 6);
}
END_TEST

START_TEST(a_refusal_names_its_rule)
{
    compile("when user == \"root\": admit = true\n"
            "when wall_time > 1h: admit = cpus < 8\n");
    assert_fails(qbid_policy_admit(policy, job, NULL, &error), QBID_ERR_REFUSED,
                 "site.policy:2: refused by the rule 'when wall_time > 1h");
    assert_ok(qbid_job_set_text(job, QBID_JOB_USER, "root", &error));
    assert_ok(qbid_policy_admit(policy, job, NULL, &error));
    qbid_job_reset(job);
    assert_ok(qbid_policy_admit(policy, job, NULL, &error));
}
END_TEST

START_TEST(a_file_saved_on_windows_reads_the_same)
{
    const char text[] = "\xef\xbb\xbf# Prices\r\n\r\nWHEN (Cpus > 1\r\n  AND "
                        "cpus < 99):\r\n\tPrice =\xc2\xa0"
                        "2.5";
    qbid_policy_t *original = NULL;
    assert_ok(qbid_policy_compile_file(write_scratch("p", text, strlen(text)),
                                       &original, &error));
    assert_ok(qbid_policy_clone(original, &policy, &error));
    qbid_policy_free(original);
    double price = 0;
    assert_ok(qbid_policy_price(policy, job, NULL, &price, &error));
    ck_assert_double_eq(price, 2.5);
    ck_assert_str_eq(qbid_policy_text(policy), text);
}
END_TEST

static const struct {
    const char *text, *words;
} unusable[] = {
    {"\nprice = 1 / (cpus - 16)", "site.policy:2: division by zero"},
    {"price = log(cpus - 16)", "log(0) has no value"},
    {"price = sqrt(-cpus)", "sqrt(-16) has no value"},
    {"price = -valuation", "price: -3 is negative"},
    {"price = cpu_time", "price: inf is beyond"},
};

START_TEST(an_unusable_result_is_an_error)
{
    compile(unusable[_i].text);
    double price = 7;
    assert_fails(qbid_policy_price(policy, job, NULL, &price, &error),
                 QBID_ERR_INVALID, unusable[_i].words);
    ck_assert_double_eq(price, 7);
}
END_TEST

START_TEST(a_runaway_pattern_is_an_error_and_not_a_miss)
{
    compile("when name ~ /^(a+)+$/: admit = false");
    char name[5000] = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab";
    assert_ok(qbid_job_set_text(job, QBID_JOB_NAME, name, &error));
    assert_fails(qbid_policy_admit(policy, job, NULL, &error), QBID_ERR_LIMIT,
                 "site.policy:1: pattern: match limit");
    memset(name, 'a', sizeof name - 1);
    assert_ok(qbid_job_set_text(job, QBID_JOB_NAME, name, &error));
    assert_fails(qbid_policy_admit(policy, job, NULL, &error), QBID_ERR_LIMIT,
                 "longer than 4096 bytes");
}
END_TEST

START_TEST(a_name_that_is_not_utf8_still_matches)
{
    assert_ok(
        qbid_job_set_text(job, QBID_JOB_NAME, "render-\xe9t\xe9", &error));
    ck_assert_double_eq(score_of("when %s: score = 1", "name ~ /^render-/"), 1);
}
END_TEST

START_TEST(bad_facts_are_refused)
{
    compile("score = wait");
    double score = 0;
    qbid_facts_t bad = {.size = sizeof bad, .wait = 5};
    assert_fails(qbid_policy_score(policy, job, &bad, &score, &error),
                 QBID_ERR_INVALID, "wait is set, but");
    bad = (qbid_facts_t){
        .size = sizeof bad, .present = QBID_FACT_WAIT, .wait = NAN};
    assert_fails(qbid_policy_score(policy, job, &bad, &score, &error),
                 QBID_ERR_INVALID, "wait is not a number");
}
END_TEST

/* Writes a random sum of products, and returns the value that C gives it. */
static double write_sum(qbid_random_t *random, FILE *text, int depth)
{
    double sum = 0;
    fputs("0", text);
    for (uint64_t terms = 1 + qbid_random_below(random, 3); terms--;) {
        bool subtracts = qbid_random_below(random, 2);
        int factor = 1 + (int)qbid_random_below(random, 9);
        fprintf(text, " %c %d * (", subtracts ? '-' : '+', factor);
        double inner = depth ? write_sum(random, text, depth - 1)
                             : (fputs("cpus", text), 16);
        fputs(") / 2", text);
        sum += (subtracts ? -1 : 1) * (factor * inner / 2);
    }
    return sum;
}

START_TEST(random_arithmetic_agrees_with_c)
{
    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    for (int round = 0; round < 200; round++) {
        char text[4096];
        FILE *stream = fmemopen(text, sizeof text, "w");
        double expected = write_sum(&random, stream, round % 4);
        fclose(stream);
        ck_assert_double_eq(score_of("score = %s", text), expected);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, describe_job, release);
    add_cases(tests, expressions_have_their_values, values);
    add_cases(tests, conditions_are_true_false_or_unknown, conditions);
    add_cases(tests, an_unusable_result_is_an_error, unusable);
    tcase_add_test(tests, the_first_rule_with_a_known_value_wins);
    tcase_add_test(tests, a_refusal_names_its_rule);
    tcase_add_test(tests, a_file_saved_on_windows_reads_the_same);
    tcase_add_test(tests, a_runaway_pattern_is_an_error_and_not_a_miss);
    tcase_add_test(tests, a_name_that_is_not_utf8_still_matches);
    tcase_add_test(tests, bad_facts_are_refused);
    tcase_add_test(tests, random_arithmetic_agrees_with_c);
}
