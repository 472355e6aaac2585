#include "support/allocation.h"
#include "valuation/helpers.h"

static void use_valuations(void)
{
    qbid_valuation_t *all[2] = {NULL};
    qbid_estimate_t estimate = {.size = sizeof estimate};
    PERSIST(qbid_valuation_new(NULL, &all[0], &error));
    for (int rate = 1; rate <= 40; rate++)
        PERSIST(qbid_valuation_observe(all[0], HOUR, rate, rate < 9, &error));
    PERSIST(qbid_valuation_add_source(all[0], 7, &error));
    PERSIST(qbid_valuation_clone(all[0], &all[1], &error));
    ck_assert(qbid_valuation_has_source(all[1], 7));
    ck_assert(!qbid_valuation_has_source(all[1], 8));
    assert_ok(qbid_valuation_estimate(all[1], &estimate, &error));
    ck_assert(estimate.decisions == 40 && estimate.agreeing == 40);
    qbid_valuation_free(all[0]);
    qbid_valuation_free(all[1]);

    double weights[2];
    double worths[2];
    double quality = 0;
    PERSIST(qbid_valuation_ahp(2, NULL, (double[]){1, 3, 0, 1}, weights,
                               &quality, &error));
    assert_near(weights[0], 0.75);
    qbid_survey_t survey = {
        sizeof survey,   1, 2, NULL, (uint32_t[]){2}, (uint32_t[]){0, 1},
        (double[]){5, 1}};
    PERSIST(
        qbid_valuation_conjoint(&survey, worths, weights, &quality, &error));
    assert_near(worths[0], 2);
}

START_TEST(valuations_survive_each_failure)
{
    fail_each_allocation(use_valuations);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, valuations_survive_each_failure);
}
