/* Estimating a valuation from decisions on offers. */
#include "valuation/helpers.h"

static qbid_valuation_t *make_estimator(const char *settings)
{
    qbid_options_t *options = make_options(settings);
    qbid_valuation_t *valuation = NULL;
    assert_ok(qbid_valuation_new(options, &valuation, &error));
    qbid_options_free(options);
    return valuation;
}

static qbid_estimate_t estimate_of(const qbid_valuation_t *valuation)
{
    qbid_estimate_t estimate = {.size = sizeof estimate};
    assert_ok(qbid_valuation_estimate(valuation, &estimate, &error));
    return estimate;
}

/* A user whose judgement wavers by about 20%, facing widely spread offers. */
static void simulate(qbid_valuation_t *valuation, double truth, int offers,
                     qbid_random_t *random)
{
    while (offers--) {
        double hours = 4 * qbid_random_normal(random);
        double money = hours * truth * exp(0.5 + qbid_random_normal(random));
        double felt = truth * exp(0.2 * qbid_random_normal(random));
        assert_ok(qbid_valuation_observe(valuation, hours * HOUR, money,
                                         felt * hours > money, &error));
    }
}

static const double truths[] = {0.002, 3.6, 50000};

START_TEST(the_estimate_converges_on_a_simulated_users_valuation)
{
    qbid_valuation_t *valuation = make_estimator("");
    qbid_random_t random;
    qbid_random_seed(&random, 1, (uint64_t)_i);
    simulate(valuation, truths[_i], 30, &random);
    qbid_estimate_t early = estimate_of(valuation);
    simulate(valuation, truths[_i], 4970, &random);
    qbid_estimate_t late = estimate_of(valuation);
    ck_assert_double_eq_tol(early.valuation / truths[_i], 1, 0.4);
    ck_assert_double_eq_tol(late.valuation / truths[_i], 1, 0.03);
    ck_assert_double_lt(log(late.high / late.low),
                        log(early.high / early.low) / 5);
    ck_assert(late.decisions == 5000 && late.agreeing > 4500 &&
              late.agreeing < 5000);
    qbid_valuation_free(valuation);
}
END_TEST

START_TEST(the_interval_holds_the_truth_about_19_times_in_20)
{
    qbid_random_t random;
    qbid_random_seed(&random, 2, 0);
    int hits = 0;
    for (int user = 0; user < 200; user++) {
        qbid_valuation_t *valuation = make_estimator("");
        simulate(valuation, 5, 60, &random);
        qbid_estimate_t estimate = estimate_of(valuation);
        hits += estimate.low <= 5 && 5 <= estimate.high;
        qbid_valuation_free(valuation);
    }
    ck_assert(hits >= 180 && hits < 200);
}
END_TEST

START_TEST(a_guess_stands_until_decisions_overrule_it)
{
    qbid_valuation_t *valuation = make_estimator("guess=8 spread=2");
    qbid_random_t random;
    qbid_estimate_t estimate = estimate_of(valuation);
    ck_assert_double_eq_tol(estimate.valuation, 8, 0.01);
    ck_assert_double_eq_tol(estimate.low, 4, 0.02);
    ck_assert_double_eq_tol(estimate.high, 16, 0.08);
    qbid_random_seed(&random, 3, 0);
    simulate(valuation, 800, 2000, &random);
    ck_assert_double_eq_tol(estimate_of(valuation).valuation, 800, 40);
    qbid_valuation_free(valuation);
}
END_TEST

START_TEST(offers_without_a_trade_off_are_not_learned_from)
{
    const double offers[][2] = {{HOUR, 0}, {0, 5}, {HOUR, -5}, {-HOUR, 5}};
    qbid_valuation_t *valuation = make_estimator("");
    qbid_estimate_t estimate = {.size = sizeof estimate};
    qbid_option_info_t info = {.size = sizeof info};
    for (size_t i = 0; i < 4; i++)
        ck_assert_int_eq(qbid_valuation_observe(valuation, offers[i][0],
                                                offers[i][1], true, &error),
                         QBID_DONE);
    assert_fails(qbid_valuation_observe(valuation, HOUR, NAN, true, &error),
                 QBID_ERR_INVALID, "extra cost");
    ck_assert_int_eq(qbid_valuation_estimate(valuation, &estimate, &error),
                     QBID_DONE);
    assert_ok(qbid_valuation_option(0, &info, &error));
    ck_assert_str_eq(info.name, "guess");

    /* Above 2, and, by taking 8 to wait an hour, below 8. */
    assert_ok(qbid_valuation_observe(valuation, HOUR, 2, true, &error));
    assert_ok(qbid_valuation_observe(valuation, -HOUR, -8, true, &error));
    estimate = estimate_of(valuation);
    ck_assert_double_eq_tol(estimate.valuation, 4, 1e-6);
    ck_assert_uint_eq(estimate.above, 1);
    qbid_valuation_free(valuation);
}
END_TEST

START_TEST(copies_forget_the_same_old_decisions)
{
    qbid_valuation_t *all[4] = {make_estimator("memory=300")};
    qbid_random_t random;
    void *bytes = NULL;
    size_t size = 0;
    qbid_random_seed(&random, 4, 0);
    simulate(all[0], 2, 1000, &random);
    assert_ok(qbid_valuation_clone(all[0], &all[1], &error));
    assert_ok(qbid_valuation_save(all[0], &bytes, &size, &error));
    assert_ok(qbid_valuation_load(bytes, size, &all[2], &error));
    assert_ok(qbid_valuation_save_file(all[0], scratch_path("v"), &error));
    assert_ok(qbid_valuation_load_file(scratch_path("v"), &all[3], &error));
    for (size_t i = 0; i < 4; i++) {
        qbid_random_t same = random;
        simulate(all[i], 20, 290, &same);
        ck_assert_double_eq(estimate_of(all[i]).valuation,
                            estimate_of(all[0]).valuation);
    }
    ck_assert_double_eq_tol(estimate_of(all[0]).valuation, 20, 2);
    for (size_t i = 0; i < 4; i++)
        qbid_valuation_free(all[i]);
    qbid_free(bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    add_cases(tests, the_estimate_converges_on_a_simulated_users_valuation,
              truths);
    tcase_add_test(tests, the_interval_holds_the_truth_about_19_times_in_20);
    tcase_add_test(tests, a_guess_stands_until_decisions_overrule_it);
    tcase_add_test(tests, offers_without_a_trade_off_are_not_learned_from);
    tcase_add_test(tests, copies_forget_the_same_old_decisions);
}
