#include "support/allocation.h"

#include <qbid/lab.h>

static qbid_options_t *short_seeds, *small_search;
static double first_result;

static void assert_as_at_first(double result)
{
    if (first_result == 0)
        first_result = result;
    ck_assert_double_eq(result, first_result);
}

static qbid_lab_t *make_pair(void)
{
    const double valuation = 30, cost = 10;
    qbid_lab_t *lab = NULL;
    PERSIST(qbid_lab_new(short_seeds, &valuation, 1, &cost, 1, &lab, &error));
    return lab;
}

static void run_a_seed(void)
{
    qbid_lab_t *lab = make_pair();
    PERSIST(qbid_lab_add_traders(lab, QBID_LAB_BUYERS, "q", &error));
    PERSIST(qbid_lab_add_traders(lab, QBID_LAB_SELLERS, "zic", &error));
    qbid_lab_score_t score = {.size = sizeof score};
    while (!score.trades.count) {
        PERSIST(qbid_lab_step(lab, &error));
        assert_ok(qbid_lab_score(lab, 0, &score, &error));
    }
    assert_as_at_first((double)score.orders);
    qbid_lab_free(lab);
}

static void run_a_generation(void)
{
    qbid_lab_t *lab = make_pair();
    qbid_lab_search_t *search = NULL;
    qbid_lab_score_t defaults = {.size = sizeof defaults}, evolved = defaults;
    double loss = 0;
    PERSIST(qbid_lab_search_new(lab, small_search, &search, &error));
    PERSIST(qbid_lab_search_step(search, &loss, &error));
    PERSIST(qbid_lab_search_score(search, 1, &defaults, &evolved, &error));
    assert_as_at_first(loss + evolved.loss.mean);
    qbid_lab_search_free(search);
    qbid_lab_free(lab);
}

static void (*const scenarios[])(void) = {run_a_seed, run_a_generation};

START_TEST(a_lack_of_memory_changes_no_result)
{
    short_seeds = make_options("periods=2 turns=20");
    small_search = make_options("population=2 trials=1");
    first_result = 0;
    fail_each_allocation(scenarios[_i]);
    qbid_options_free(short_seeds);
    qbid_options_free(small_search);
}
END_TEST

void add_tests(TCase *tests)
{
    add_cases(tests, a_lack_of_memory_changes_no_result, scenarios);
}
