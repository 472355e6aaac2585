#include "support/support.h"

#include <qbid/lab.h>

typedef struct fixed {
    double price;
    int made, most;
} fixed_t;

static double fixed_price(void *data, const qbid_job_t *job,
                          const qbid_decision_t *terms,
                          const qbid_context_t *context)
{
    (void)job, (void)terms, (void)context;
    return ((fixed_t *)data)->price;
}

static qbid_status_t make_fixed(void *data, const qbid_options_t *options,
                                qbid_strategy_t **out, qbid_error_t *err)
{
    qbid_strategy_callbacks_t callbacks = {sizeof callbacks,
                                           .price = fixed_price};
    fixed_t *fixed = data;
    if (fixed->made++ == fixed->most)
        return QBID_ERR_REFUSED;
    return qbid_strategy_new_custom(&callbacks, data, options, out, err);
}

/* A buyer at 30 and a seller at 10, for four periods. */
static qbid_lab_t *make_pair(void)
{
    const double valuation = 30, cost = 10;
    qbid_options_t *options = make_options("periods=4");
    qbid_lab_t *lab = NULL;
    assert_ok(qbid_lab_new(options, &valuation, 1, &cost, 1, &lab, &error));
    qbid_options_free(options);
    return lab;
}

/* Both quote 25, so every period has one trade at that price. */
static void add_fixed(qbid_lab_t *lab, fixed_t *fixed)
{
    assert_ok(qbid_lab_add_custom_traders(lab, QBID_LAB_SELLERS, 1, make_fixed,
                                          fixed, &error));
    assert_ok(qbid_lab_add_custom_traders(lab, QBID_LAB_BUYERS, 1, make_fixed,
                                          fixed, &error));
}

static void run_seed(qbid_lab_t *lab)
{
    for (int period = 1; period < 4; period++)
        assert_ok(qbid_lab_step(lab, &error));
    ck_assert_int_eq(qbid_lab_step(lab, &error), QBID_DONE);
}

START_TEST(a_hosts_traders_are_recorded_and_scored)
{
    const double last_row[] = {4, -1, 25, 1, 0, 30, 10};
    fixed_t fixed = {25, 0, -1};
    qbid_lab_t *lab = make_pair();
    add_fixed(lab, &fixed);
    run_seed(lab);
    run_seed(lab);
    ck_assert_int_eq(fixed.made, 4);
    size_t count = 0;
    for (int column = 0; column <= QBID_LAB_SELLER_LIMIT; column++)
        if (column != QBID_LAB_TURN)
            ck_assert_double_eq(qbid_lab_trades(lab, column, &count)[3],
                                last_row[column]);
    ck_assert_uint_eq(count, 4);
    ck_assert_ptr_null(qbid_lab_trades(lab, 7, &count));

    qbid_lab_score_t score = {.size = sizeof score};
    assert_ok(qbid_lab_score(lab, 0, &score, &error));
    ck_assert_uint_eq(score.alpha.count, 2);
    ck_assert_double_eq(score.alpha.mean, 25); /* 25 is a quarter above 20. */
    ck_assert_double_eq(score.efficiency.mean, 1);
    ck_assert_int_eq(qbid_lab_score(lab, 5, &score, &error), QBID_DONE);
    qbid_lab_group_t sellers = {.size = sizeof sellers};
    assert_ok(qbid_lab_group(lab, 0, &sellers, &error));
    ck_assert_double_eq(sellers.profit.mean, 15);
    ck_assert_double_eq(sellers.excess.mean, 5);
    ck_assert_int_eq(qbid_lab_group(lab, 2, &sellers, &error), QBID_DONE);
    qbid_lab_free(lab);
}
END_TEST

START_TEST(a_seed_that_fails_is_not_scored)
{
    fixed_t fixed = {25, 0, 1};
    qbid_lab_t *lab = make_pair();
    add_fixed(lab, &fixed);
    ck_assert_int_eq(qbid_lab_step(lab, &error), QBID_ERR_REFUSED);
    run_seed(lab);
    qbid_lab_score_t score = {.size = sizeof score};
    assert_ok(qbid_lab_score(lab, 1, &score, &error));
    ck_assert_uint_eq(score.trades.count, 1);
    qbid_lab_free(lab);
}
END_TEST

START_TEST(the_reference_schedule_clears_at_200)
{
    qbid_lab_t *lab = NULL;
    qbid_lab_info_t info = {.size = sizeof info};
    assert_ok(qbid_lab_new(NULL, NULL, 0, NULL, 0, &lab, &error));
    assert_ok(qbid_lab_info(lab, &info, &error));
    ck_assert_double_eq(info.equilibrium, 200);
    ck_assert_double_eq(info.best_surplus, 250 + 200 + 150 + 100 + 50);
    ck_assert_uint_eq(info.turns, 660);
    ck_assert_uint_eq(info.first_scored, 6);
    qbid_lab_free(lab);
}
END_TEST

START_TEST(every_limit_needs_exactly_one_trader)
{
    qbid_lab_t *lab = make_pair();
    assert_fails(qbid_lab_add_traders(lab, QBID_LAB_BUYERS, "zip=2", &error),
                 QBID_ERR_INVALID, "cannot add 2 buyers");
    assert_fails(qbid_lab_add_traders(lab, QBID_LAB_BUYERS, "zap", &error),
                 QBID_ERR_INVALID, "unknown strategy");
    assert_ok(qbid_lab_add_traders(lab, QBID_LAB_BUYERS, "zip", &error));
    assert_fails(qbid_lab_step(lab, &error), QBID_ERR_INVALID,
                 "0 sellers for 1 limits");
    qbid_lab_free(lab);
}
END_TEST

START_TEST(a_search_starts_from_the_defaults_of_zip)
{
    qbid_lab_t *lab = make_pair();
    qbid_lab_search_t *search = NULL;
    assert_ok(qbid_lab_search_new(lab, NULL, &search, &error));
    qbid_lab_free(lab);
    qbid_lab_range_t range = {.size = sizeof range};
    assert_ok(qbid_lab_search_range(search, 1, &range, &error));
    ck_assert_str_eq(range.parameter, "beta");
    ck_assert_double_eq_tol(range.low, 0.1, 1e-12);
    ck_assert_double_eq_tol(range.high, 0.5, 1e-12);
    ck_assert_int_eq(qbid_lab_search_range(search, 5, &range, &error),
                     QBID_DONE);

    qbid_lab_score_t defaults = {.size = sizeof defaults}, evolved = defaults;
    assert_ok(qbid_lab_search_score(search, 5, &defaults, &evolved, &error));
    ck_assert_uint_eq(evolved.loss.count, 5);
    ck_assert_double_eq(evolved.loss.mean, defaults.loss.mean);
    qbid_lab_search_free(search);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_hosts_traders_are_recorded_and_scored);
    tcase_add_test(tests, a_seed_that_fails_is_not_scored);
    tcase_add_test(tests, the_reference_schedule_clears_at_200);
    tcase_add_test(tests, every_limit_needs_exactly_one_trader);
    tcase_add_test(tests, a_search_starts_from_the_defaults_of_zip);
}
