#include "bid/adaptive/bandit.h"
#include "bid/helpers.h"

#define HOME 6

static const double plain[QB_BID_FEATURES] = {1};

static double prior_loss(int arm)
{
    return 1 + 0.005 * (arm - HOME) * (arm - HOME);
}

/* The expected values come from a separate calculation with numpy. */
START_TEST(one_outcome_moves_the_neighbouring_arms_too)
{
    const double expected[] = {1.62823, 1.62417, 1.63073, 1.64667};
    static qb_bid_bandit_t bandit;
    qb_bid_bandit_init(&bandit, HOME);
    qb_bid_bandit_update(&bandit, 7, plain, 1 + log(2) - prior_loss(7), false);
    for (int arm = 5; arm <= 8; arm++)
        ck_assert_double_eq_tol(prior_loss(arm) +
                                    qb_bid_bandit_mean(&bandit, arm, plain),
                                expected[arm - 5], 1e-5);
    ck_assert_double_eq_tol(bandit.noise, 0.085738, 1e-6);
}
END_TEST

START_TEST(the_prior_doubt_grows_with_the_steps_between_arms)
{
    const double sloped[QB_BID_FEATURES] = {1, 2};
    static qb_bid_bandit_t bandit;
    qb_bid_bandit_init(&bandit, HOME);
    assert_near(qb_bid_bandit_deviation(&bandit, 3, 4, plain), 0.05);
    assert_near(qb_bid_bandit_deviation(&bandit, 5, 7, plain),
                0.05 * sqrt(2 + 2 * 0.6));
    assert_near(qb_bid_bandit_deviation(&bandit, 7, 6, sloped),
                hypot(0.05, 2 * 0.03));
}
END_TEST

START_TEST(exact_losses_are_recovered_and_a_shift_is_followed)
{
    static qb_bid_bandit_t bandit;
    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    qb_bid_bandit_init(&bandit, HOME);
    for (int i = 0; i < 40000; i++) {
        double features[QB_BID_FEATURES] = {1, 0, 0, 0,
                                            qbid_random_normal(&random)};
        int arm = (int)qbid_random_below(&random, QB_BID_ARMS);
        double level = i < 30000 ? 0 : 1;
        qb_bid_bandit_update(&bandit, arm, features,
                             level + 0.01 * arm * (1 + features[4]), true);
    }
    const double probe[QB_BID_FEATURES] = {1, 0, 0, 0, 2};
    ck_assert_double_eq_tol(qb_bid_bandit_mean(&bandit, 10, probe), 1.3, 0.01);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, one_outcome_moves_the_neighbouring_arms_too);
    tcase_add_test(tests, the_prior_doubt_grows_with_the_steps_between_arms);
    tcase_add_test(tests, exact_losses_are_recovered_and_a_shift_is_followed);
}
