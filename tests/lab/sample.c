#include "support/support.h"

#include <qbid/sim.h>

#include <math.h>

START_TEST(the_interval_is_students)
{
    /* Variance 2.5, so the standard error is sqrt(0.5); t(4) is 2.776. */
    qbid_sample_t sample = {0};
    for (int value = 1; value <= 5; value++)
        qbid_sample_add(&sample, value);
    ck_assert_double_eq(qbid_sample_mean(&sample), 3);
    ck_assert_double_eq_tol(qbid_sample_margin(&sample), 1.963, 1e-3);

    /* 1 to 31 has the variance 31 * 32 / 12; t(30) is 2.042. */
    for (int value = 6; value <= 31; value++)
        qbid_sample_add(&sample, value);
    ck_assert_double_eq_tol(qbid_sample_margin(&sample),
                            2.042 * sqrt(32.0 / 12), 1e-3);
}
END_TEST

START_TEST(missing_values_are_left_out)
{
    qbid_sample_t sample = {0};
    qbid_sample_add(&sample, NAN);
    ck_assert_double_nan(qbid_sample_mean(&sample));
    qbid_sample_add(&sample, 7);
    ck_assert_double_eq(qbid_sample_mean(&sample), 7);
    ck_assert_double_nan(qbid_sample_margin(&sample));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_interval_is_students);
    tcase_add_test(tests, missing_values_are_left_out);
}
