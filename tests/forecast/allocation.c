#include "support/allocation.h"

#include <qbid/forecast.h>

static void fill_and_copy(void)
{
    static const double levels[] = {0.25, 0.75};
    static const double times[] = {100, 300};
    qbid_forecast_t *forecast = NULL;
    qbid_forecast_t *copy = NULL;
    PERSIST(qbid_forecast_new(&forecast, &error));
    PERSIST(qbid_forecast_new(&copy, &error));

    size_t allocations = allocation_count();
    PERSIST(qbid_forecast_set_quantiles(forecast, levels, times, 2, 0, &error));
    qbid_forecast_copy(copy, forecast);
    PERSIST(qbid_forecast_set_wall_time(forecast, 7, 0, &error));
    ck_assert_uint_eq(allocation_count(), allocations);

    ck_assert_double_eq(qbid_forecast_wall_time(copy), 200);
    ck_assert_double_eq(qbid_forecast_wall_time(forecast), 7);
    qbid_forecast_free(forecast);
    qbid_forecast_free(copy);
}

START_TEST(only_new_allocates_and_it_may_fail)
{
    fail_each_allocation(fill_and_copy);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_new_allocates_and_it_may_fail);
}
