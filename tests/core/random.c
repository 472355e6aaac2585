#include "support/support.h"

#include <qbid/random.h>

#include <math.h>

#define DRAWS 200000

START_TEST(the_generator_is_xoshiro256_star_star)
{
    /* The known first outputs for this state. */
    qbid_random_t random = {{1, 2, 3, 4}};
    ck_assert_uint_eq(qbid_random_bits(&random), 11520);
    ck_assert_uint_eq(qbid_random_bits(&random), 0);
    ck_assert_uint_eq(qbid_random_bits(&random), 1509978240);
    ck_assert_uint_eq(qbid_random_bits(&random), 1215971899390074240);
}
END_TEST

START_TEST(seeding_is_splitmix64_and_streams_differ)
{
    qbid_random_t first, second;
    qbid_random_seed(&first, 0, 0);
    qbid_random_seed(&second, 0, 1);
    ck_assert_uint_eq(first.state[0], 0xe220a8397b1dcdafU);
    ck_assert_uint_ne(qbid_random_bits(&first), qbid_random_bits(&second));
}
END_TEST

static double draw_below_six(qbid_random_t *random)
{
    return (double)qbid_random_below(random, 6);
}

static const struct {
    double (*draw)(qbid_random_t *random);
    double mean, variance, threshold, share_below;
} distributions[] = {
    {qbid_random_uniform, 0.5, 1.0 / 12, 0.1, 0.1},
    {qbid_random_normal, 0, 1, -1, 0.158655},
    {qbid_random_exponential, 1, 1, 1, 0.632121},
    {draw_below_six, 2.5, 35.0 / 12, 5, 5.0 / 6},
};

START_TEST(draws_follow_their_distribution)
{
    qbid_random_t random;
    qbid_random_seed(&random, 7, 0);
    double sum = 0, squares = 0, below = 0;
    for (int i = 0; i < DRAWS; i++) {
        double value = distributions[_i].draw(&random);
        sum += value;
        squares += pow(value - distributions[_i].mean, 2);
        below += value < distributions[_i].threshold;
    }
    ck_assert_double_eq_tol(sum / DRAWS, distributions[_i].mean, 0.015);
    ck_assert_double_eq_tol(squares / DRAWS / distributions[_i].variance, 1,
                            0.03);
    ck_assert_double_eq_tol(below / DRAWS, distributions[_i].share_below,
                            0.005);
}
END_TEST

START_TEST(no_generator_draws_zero)
{
    qbid_random_seed(NULL, 1, 0);
    ck_assert_uint_eq(qbid_random_bits(NULL), 0);
    ck_assert_uint_eq(qbid_random_below(NULL, 6), 0);
    ck_assert_double_eq(qbid_random_uniform(NULL), 0);
    ck_assert_double_eq(qbid_random_normal(NULL), 0);
    ck_assert_double_eq(qbid_random_exponential(NULL), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, no_generator_draws_zero);
    tcase_add_test(tests, the_generator_is_xoshiro256_star_star);
    tcase_add_test(tests, seeding_is_splitmix64_and_streams_differ);
    add_cases(tests, draws_follow_their_distribution, distributions);
}
