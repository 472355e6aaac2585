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

static void name_the_job(const char *piece, size_t times, const char *ending)
{
    char name[6000], *end = name;
    while (times--)
        end = stpcpy(end, piece);
    stpcpy(end, ending);
    assert_ok(qbid_job_set_text(job, QBID_JOB_NAME, name, &error));
}

START_TEST(a_pattern_past_its_limits_refuses_or_is_an_error)
{
    compile("when name ~ /^(a+)+$/: admit = false\n"
            "when name ~ /^(a+)+$/: price = 1");
    double price = 0;
    uint32_t line = 0;
    name_the_job("a", 50, "b");
    assert_fails(qbid_policy_admit(policy, job, NULL, &error), QBID_ERR_REFUSED,
                 "cannot be decided: pattern: match limit");
    assert_fails(qbid_policy_price(policy, job, NULL, &price, &error),
                 QBID_ERR_LIMIT, "site.policy:2: pattern: match limit");
    name_the_job("a", 5000, "");
    assert_fails(qbid_policy_admit(policy, job, NULL, &error), QBID_ERR_REFUSED,
                 "longer than 4096 bytes");
    ck_assert_int_eq(qbid_policy_admit(policy, job, NULL, NULL),
                     QBID_ERR_REFUSED);
    assert_ok(qbid_policy_explain(policy, QBID_POLICY_ADMIT, job, NULL, &line,
                                  NULL, &error));
    ck_assert_uint_eq(line, 1);
}
END_TEST

START_TEST(a_pattern_may_spend_its_steps_at_one_starting_point)
{
    const char *rule = "when %s: score = 1";
    name_the_job("ab", _i ? 2047 : 500, "");
    ck_assert_double_eq(score_of(rule, "name ~ /^(a|b)*$/"), 1);
    ck_assert_double_eq(score_of(rule, "name ~ /(a|b)*$/"), 1);
    name_the_job("ab", 1000, "éc");
    ck_assert_double_eq(score_of(rule, "name !~ /^(a|b)*$/"), 1);
    ck_assert_double_eq(score_of(rule, "name ~ /^(a|b)*$|(?<=é)c/"), 1);
}
END_TEST

/* For a job that states nothing. NULL is admitted. */
static const struct {
    const char *rules, *refusal;
} admissions[] = {
    {"when wall_time > 48h: admit = false", "refused by the rule"},
    {"when duration > 48h: admit = false", "refused by the rule"},
    {"admit = cpu_time <= 1000d", "refused by the rule"},
    {"when wall_time < 1h: admit = false", NULL},
    {"when known(wall_time) and wall_time > 48h: admit = false", NULL},
    {"when gpus > 0 or cpus > 1 or nodes > 1 or exclusive: admit = false",
     NULL},
    {"when memory > 1TiB: admit = false", "decided: memory is not known"},
    {"admit = user_jobs < 100", "decided: user_jobs is not known"},
    {"when known(memory) and memory > 1TiB: admit = false", NULL},
    {"when memory > 1TiB and user == 'ada': admit = false", NULL},
    {"when memory < 1GiB: admit = true", NULL},
    {"when memory < 1GiB: admit = true\nadmit = false", "policy:2: refused"},
    {"admit = 1 / gpus > 0", "decided: division by zero"},
};

START_TEST(a_rule_that_cannot_be_decided_does_not_admit)
{
    qbid_job_reset(job);
    compile(admissions[_i].rules);
    qbid_status_t status = qbid_policy_admit(policy, job, NULL, &error);
    if (admissions[_i].refusal)
        assert_fails(status, QBID_ERR_REFUSED, admissions[_i].refusal);
    else
        assert_ok(status);
}
END_TEST

START_TEST(a_missing_limit_is_above_all_in_a_condition_and_unknown_in_a_value)
{
    qbid_job_reset(job);
    ck_assert_double_eq(score_of("%s", "when wall_time > 9d: score = 1"), 1);
    ck_assert_double_eq(score_of("%s", "score = wall_time\nscore = 2"), 2);
}
END_TEST

START_TEST(rules_see_what_a_job_asks_of_a_cluster)
{
    assert_ok(qbid_job_set_text(job, QBID_JOB_PROJECT, "phys", &error));
    assert_ok(qbid_job_set_text(job, QBID_JOB_QOS, "high", &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_NODES, 3, &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_EXCLUSIVE, 1, &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_EARLIEST_START,
                                  facts.now + 7200, &error));
    assert_ok(qbid_job_set_request(job, "gpu:a100", 2, QBID_PER_NODE, &error));
    assert_ok(qbid_job_set_request(job, "gpu:v100", 1, QBID_PER_JOB, &error));
    assert_ok(qbid_job_set_request(job, "gpu", 4, QBID_PER_JOB, &error));
    assert_ok(qbid_job_set_request(job, "gpumem", 9, QBID_PER_JOB, &error));
    ck_assert_double_eq(
        score_of("when %s: score = gpus",
                 "account == 'phys' and qos == 'high' and exclusive"),
        7);
    ck_assert_double_eq(score_of("score = %s", "request('gpu:a100')"), 6);
    ck_assert_double_eq(score_of("score = %s", "request('license')"), 0);
    ck_assert_double_eq(score_of("score = %s", "earliest_start - now"), 2);
}
END_TEST

START_TEST(each_partition_is_tried)
{
    assert_ok(qbid_job_set_text(job, QBID_JOB_QUEUE, "main, brief,", &error));
    ck_assert_double_eq(
        score_of("when %s: score = 1\nscore = 2", "partition == 'brief'"), 1);
    compile("when queue == 'brief': admit = true\nadmit = queue ~ /^main$/");
    assert_ok(qbid_policy_admit(policy, job, NULL, &error));
    compile("when queue == 'main': admit = true\nadmit = false");
    assert_fails(qbid_policy_admit(policy, job, NULL, &error), QBID_ERR_REFUSED,
                 "policy:2");
    name_the_job("main,", 101, "");
    assert_ok(qbid_job_set_text(job, QBID_JOB_QUEUE,
                                qbid_job_text(job, QBID_JOB_NAME), &error));
    assert_fails(qbid_policy_admit(policy, job, NULL, &error), QBID_ERR_REFUSED,
                 "more than 100 partitions");
}
END_TEST

START_TEST(a_name_that_is_not_utf8_still_matches)
{
    assert_ok(
        qbid_job_set_text(job, QBID_JOB_NAME, "render-\xe9t\xe9", &error));
    ck_assert_double_eq(score_of("when %s: score = 1", "name ~ /^render-/"), 1);
    ck_assert_double_eq(score_of("when %s: score = 1", "name ~ /^render-.t.$/"),
                        1);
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
    tcase_add_test(tests, a_pattern_past_its_limits_refuses_or_is_an_error);
    tcase_add_loop_test(
        tests, a_pattern_may_spend_its_steps_at_one_starting_point, 0, 2);
    add_cases(tests, a_rule_that_cannot_be_decided_does_not_admit, admissions);
    tcase_add_test(
        tests,
        a_missing_limit_is_above_all_in_a_condition_and_unknown_in_a_value);
    tcase_add_test(tests, rules_see_what_a_job_asks_of_a_cluster);
    tcase_add_test(tests, each_partition_is_tried);
    tcase_add_test(tests, a_name_that_is_not_utf8_still_matches);
    tcase_add_test(tests, bad_facts_are_refused);
    tcase_add_test(tests, random_arithmetic_agrees_with_c);
}
