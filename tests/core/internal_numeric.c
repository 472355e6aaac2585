#include "support/support.h"

#include "core/numeric.h"

#include <qbid/random.h>

#include <float.h>
#include <math.h>

static void assert_close(double ours, double libms, double tolerance,
                         double argument)
{
    if (!(fabs(ours - libms) <= tolerance))
        ck_abort_msg("at %a: %a, but libm has %a", argument, ours, libms);
}

START_TEST(results_agree_with_libm)
{
    qbid_random_t random;
    qbid_random_seed(&random, 5, 0);
    for (int i = 0; i < 50000; i++) {
        double x = (qbid_random_uniform(&random) - 0.5) * (i % 2 ? 1400 : 2);
        double y = exp(x), turns = x / 700, sine, cosine;
        assert_close(qb_exp(x), y, 2 * DBL_EPSILON * y, x);
        assert_close(qb_log(y), log(y), 3 * DBL_EPSILON * fabs(log(y)), y);
        qb_sincos_turns(turns, &sine, &cosine);
        assert_close(sine, sin(2 * M_PI * turns), 2e-15, turns);
        assert_close(cosine, cos(2 * M_PI * turns), 2e-15, turns);
    }
}
END_TEST

START_TEST(the_ends_of_the_range_are_right)
{
    ck_assert(qb_exp(0) == 1 && qb_exp(-800) == 0 && qb_exp(-INFINITY) == 0);
    ck_assert(qb_exp(710) == INFINITY && isnan(qb_exp(NAN)));
    ck_assert(qb_log(1) == 0 && qb_log(0) == -INFINITY &&
              qb_log(INFINITY) == INFINITY);
    ck_assert(isnan(qb_log(-1)));
    ck_assert_double_eq_tol(qb_log(0x1p-1074), -1074 * M_LN2, 1e-12);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, results_agree_with_libm);
    tcase_add_test(tests, the_ends_of_the_range_are_right);
}
