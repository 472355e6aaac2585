/* AHP and conjoint analysis. */
#include "valuation/helpers.h"

static const char *const names[] = {"price", "speed", "memory", "disk"};

START_TEST(ahp_matches_the_closed_form_for_three_attributes)
{
    /* For three, the weights are the rows' geometric means. */
    const double upper[] = {0, 3, 5, 0, 0, 2, 0, 0, 0};
    const double means[] = {cbrt(15), cbrt(2.0 / 3), cbrt(0.1)};
    double eigenvalue = 1 + cbrt(5.0 / 6) + cbrt(6.0 / 5);
    double weights[3];
    double consistency = 0;
    assert_ok(
        qbid_valuation_ahp(3, NULL, upper, weights, &consistency, &error));
    for (size_t i = 0; i < 3; i++)
        assert_near(weights[i], means[i] / (means[0] + means[1] + means[2]));
    assert_near(consistency, (eigenvalue - 3) / 2 / 0.58);

    const double circular[] = {1, 9, 0.11, 0.11, 1, 9, 9, 0.11, 1};
    assert_ok(
        qbid_valuation_ahp(3, NULL, circular, weights, &consistency, &error));
    assert_near(weights[1], 1.0 / 3);
    ck_assert_double_gt(consistency, 6);
}
END_TEST

START_TEST(ahp_recovers_weights_from_any_linked_comparisons)
{
    static double matrix[QBID_MAX_ATTRIBUTES * QBID_MAX_ATTRIBUTES];
    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    for (size_t count = 1; count <= QBID_MAX_ATTRIBUTES; count += 7) {
        double truth[QBID_MAX_ATTRIBUTES];
        double weights[QBID_MAX_ATTRIBUTES];
        double sum = 0;
        double consistency = 1;
        for (size_t i = 0; i < count; i++)
            sum += truth[i] = 1 + 8 * qbid_random_uniform(&random);
        for (size_t row = 0; row < count; row++)
            for (size_t column = 0; column < count; column++)
                matrix[row * count + column] =
                    column + 1 == row || !qbid_random_below(&random, 9)
                        ? truth[row] / truth[column]
                        : 0;
        assert_ok(qbid_valuation_ahp(count, NULL, matrix, weights, &consistency,
                                     &error));
        for (size_t i = 0; i < count; i++)
            assert_near(weights[i], truth[i] / sum);
        assert_near(consistency, 0);
    }
}
END_TEST

static const struct {
    double matrix[4];
    qbid_status_t status;
    const char *words;
} bad_comparisons[] = {
    {{1, 3, 3, 1},
     QBID_ERR_INVALID,
     "'price' against 'speed' is 3, so the reverse must be 0.33"},
    {{1, -3, 0, 1}, QBID_ERR_INVALID, "is -3, outside"},
    {{1, NAN, 0, 1}, QBID_ERR_INVALID, "outside"},
    {{1, 3, 0, 2}, QBID_ERR_INVALID, "'speed' against itself"},
    {{1, 0, 0, 1}, QBID_ERR_REFUSED, "links 'price' with 'speed'"},
};

START_TEST(ahp_names_the_comparison_at_fault)
{
    double weights[2] = {7, 7};
    double consistency = 7;
    assert_fails(qbid_valuation_ahp(2, names, bad_comparisons[_i].matrix,
                                    weights, &consistency, &error),
                 bad_comparisons[_i].status, bad_comparisons[_i].words);
    ck_assert(weights[0] == 7 && consistency == 7);
}
END_TEST

START_TEST(conjoint_analysis_of_a_balanced_design_compares_means)
{
    const uint32_t counts[] = {2, 2};
    const uint32_t levels[] = {0, 0, 0, 1, 1, 0, 1, 1};
    const double ratings[] = {9, 6, 5, 1};
    const double expected[] = {2.25, -2.25, 1.75, -1.75};
    qbid_survey_t survey = {sizeof survey, 2,      4,      names,
                            counts,        levels, ratings};
    double worths[4];
    double weights[2];
    double fit = 0;
    assert_ok(qbid_valuation_conjoint(&survey, worths, weights, &fit, &error));
    for (size_t i = 0; i < 4; i++)
        assert_near(worths[i], expected[i]);
    assert_near(weights[0], 4.5 / 8);
    assert_near(fit, 1 - 0.25 / 32.75);
}
END_TEST

START_TEST(conjoint_analysis_recovers_worths_from_an_unbalanced_design)
{
    enum {
        PROFILES = 40
    };
    const uint32_t counts[] = {3, 1, 4};
    const double truth[] = {2, -3, 1, 0, 0.5, 1, -1, -0.5};
    uint32_t levels[PROFILES][3] = {{0}};
    double ratings[PROFILES];
    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    for (size_t i = 0; i < PROFILES; i++) {
        levels[i][0] = (uint32_t)qbid_random_below(&random, 3);
        levels[i][2] = (uint32_t)qbid_random_below(&random, 4);
        ratings[i] = 50 + truth[levels[i][0]] + truth[4 + levels[i][2]];
    }
    qbid_survey_t survey = {sizeof survey, 3,      PROFILES, NULL, counts,
                            &levels[0][0], ratings};
    double worths[8];
    double weights[3];
    double fit = 0;
    assert_ok(qbid_valuation_conjoint(&survey, worths, weights, &fit, &error));
    for (size_t i = 0; i < 8; i++)
        assert_near(worths[i], truth[i]);
    assert_near(weights[2], 2.0 / 7);
    assert_near(fit, 1);
}
END_TEST

static const struct {
    uint32_t counts[2], levels[8];
    double ratings[4];
    qbid_status_t status;
    const char *words;
} bad_surveys[] = {
    {{2, 2},
     {0, 0, 1, 1, 0, 0, 1, 1},
     {1, 2, 3, 4},
     QBID_ERR_REFUSED,
     "vary 'speed'"},
    {{2, 2},
     {0, 0, 0, 1, 1, 0, 1, 1},
     {0.1, 0.1, 0.1, 0.1},
     QBID_ERR_REFUSED,
     "do not depend"},
    {{3, 3}, {0}, {0}, QBID_ERR_REFUSED, "at least 5 rated profiles"},
    {{2, 2}, {0, 0, 0, 2}, {0}, QBID_ERR_INVALID, "'speed' has no level 2"},
    {{2, 2}, {0}, {NAN}, QBID_ERR_INVALID, "rating"},
    {{2, 0}, {0}, {0}, QBID_ERR_INVALID, "no levels"},
    {{2, 600}, {0}, {0}, QBID_ERR_LIMIT, "512 levels"},
};

START_TEST(conjoint_analysis_refuses_what_it_cannot_fit)
{
    qbid_survey_t survey = {sizeof survey,
                            2,
                            4,
                            names,
                            bad_surveys[_i].counts,
                            bad_surveys[_i].levels,
                            bad_surveys[_i].ratings};
    double worths[6];
    double weights[2];
    double fit = 7;
    assert_fails(
        qbid_valuation_conjoint(&survey, worths, weights, &fit, &error),
        bad_surveys[_i].status, bad_surveys[_i].words);
    ck_assert(fit == 7);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, ahp_matches_the_closed_form_for_three_attributes);
    tcase_add_test(tests, ahp_recovers_weights_from_any_linked_comparisons);
    add_cases(tests, ahp_names_the_comparison_at_fault, bad_comparisons);
    tcase_add_test(tests,
                   conjoint_analysis_of_a_balanced_design_compares_means);
    tcase_add_test(tests,
                   conjoint_analysis_recovers_worths_from_an_unbalanced_design);
    add_cases(tests, conjoint_analysis_refuses_what_it_cannot_fit, bad_surveys);
}
