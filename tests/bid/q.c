/* The Q-Strategy. */
#include "bid/helpers.h"

#include <stdio.h>

START_TEST(it_explores_below_the_valuation_with_the_chance_epsilon)
{
    qbid_strategy_t *q = make_strategy("q", "epsilon=0.25 scale=0.6");
    int explored = 0;
    double lowest = INFINITY;
    for (int i = 0; i < 2000; i++) {
        quote_t quote = quote_at(q, 10, NULL);
        bool explores = decision_of(q, quote.ticket).explored;
        ck_assert(explores ? quote.price <= 10 : quote.price == 10);
        assert_near(quote.price * 10, round(quote.price * 10));
        assert_near(revised(q, quote.ticket, NULL), quote.price);
        explored += explores;
        lowest = fmin(lowest, quote.price);
    }
    ck_assert_double_eq_tol(explored, 500, 60);
    ck_assert_double_eq_tol(lowest, 6, 0.11);
    qbid_strategy_free(q);
}
END_TEST

/* Bids of at least `needed` start at once, and the others wait ten hours. */
static double train(qbid_strategy_t *q, const qbid_job_t *job, double needed)
{
    double greedy = 0;
    for (int i = 0; i < 2000; i++) {
        quote_t quote = bid_for(q, job, NULL);
        double wait = quote.price >= needed - 1e-9 ? 0 : 10;
        if (!decision_of(q, quote.ticket).explored)
            greedy = quote.price;
        finish(q, quote.ticket, wait, wait + 1, quote.price);
    }
    return greedy;
}

START_TEST(each_class_finds_its_cheapest_winning_bid)
{
    qbid_strategy_t *q =
        make_strategy("q", "epsilon=0.5 ceiling=2 classes=exact");
    qbid_job_t *small = make_job(1, 10);
    qbid_job_t *large = make_job(1, 10);
    assert_ok(qbid_job_set_number(large, QBID_JOB_CPUS, 16, &error));
    assert_ok(qbid_job_set_number(large, QBID_JOB_MAX_BID, 30, &error));
    assert_near(train(q, small, 7), 7);
    assert_near(train(q, large, 15), 15);
    qbid_job_free(small);
    qbid_job_free(large);
    qbid_strategy_free(q);
}
END_TEST

START_TEST(its_table_can_be_read_saved_and_given_to_another)
{
    qbid_strategy_t *first = make_strategy("q", "epsilon=0");
    qbid_job_t *job = make_job(2, 4);
    const qbid_qtable_t *table = qbid_strategy_qtable(first);
    quote_t quote = bid_for(first, job, NULL);
    uint64_t state = decision_of(first, quote.ticket).job_class;
    finish(first, quote.ticket, 1, 3, 4);

    /* Three hours at 4 and a payment of 4, over two hours at 4. */
    qbid_qentry_t entry = {.size = sizeof entry};
    assert_ok(qbid_qtable_get(table, state, 100, &entry, &error));
    assert_near(entry.value, -2);

    qbid_qtable_t *loaded = NULL;
    assert_ok(qbid_qtable_save_file(table, scratch_path("table"), &error));
    assert_ok(qbid_qtable_load_file(scratch_path("table"), &loaded, &error));
    ck_assert_str_eq(qbid_qtable_state_name(loaded, state),
                     "2-4 h at 4-8 per hour");
    ck_assert_str_eq(qbid_qtable_state_name(loaded, state + 1), "");

    qbid_strategy_t *second = make_strategy("q", "epsilon=0");
    uint64_t job_class = 0;
    assert_ok(qbid_strategy_job_class(second, job, NULL, &job_class, &error));
    assert_ok(qbid_qtable_set(loaded, job_class, 75, -1.5, 3, &error));
    assert_ok(qbid_strategy_set_qtable(second, loaded, &error));
    quote = bid_for(second, job, NULL);
    assert_near(quote.price, 3);
    /* The seeded value counts for three rewards, and this one is -3.5. */
    finish(second, quote.ticket, 4, 6, 4);
    assert_ok(qbid_qtable_get(qbid_strategy_qtable(second), state, 75, &entry,
                              &error));
    assert_near(entry.value, -2);
    qbid_qtable_free(loaded);
    qbid_job_free(job);
    qbid_strategy_free(first);
    qbid_strategy_free(second);
}
END_TEST

static uint64_t class_with_gpus(qbid_strategy_t *q, const char *type,
                                double count)
{
    qbid_job_t *job = make_job(1, 1);
    uint64_t job_class = 0;
    assert_ok(qbid_job_set_request(job, type, count, QBID_PER_JOB, &error));
    assert_ok(qbid_strategy_job_class(q, job, NULL, &job_class, &error));
    qbid_job_free(job);
    return job_class;
}

START_TEST(named_requests_set_classes_apart)
{
    qbid_strategy_t *q = make_strategy("q", "");
    uint64_t two = class_with_gpus(q, "gpu:a100", 2);
    ck_assert(class_with_gpus(q, "gpu:a100", 3) == two);
    ck_assert(class_with_gpus(q, "gpu:a100", 4) != two);
    ck_assert(class_with_gpus(q, "gpu:v100", 2) != two);
    qbid_strategy_free(q);
}
END_TEST

START_TEST(a_table_that_does_not_fit_is_refused)
{
    qbid_strategy_t *small = make_strategy("q", "max-states=1");
    qbid_strategy_t *zip = make_strategy("zip", "");
    qbid_qtable_t *table = NULL;
    assert_ok(qbid_qtable_new(NULL, &table, &error));
    assert_fails(qbid_qtable_set(table, 1, 1, 1, 0, &error), QBID_ERR_INVALID,
                 "visits");
    for (uint64_t state = 0; state < 2; state++)
        assert_ok(qbid_qtable_set(table, state, 100, -1, 1, &error));
    assert_fails(qbid_strategy_set_qtable(small, table, &error), QBID_ERR_LIMIT,
                 "max-states");
    ck_assert_uint_eq(qbid_qtable_states(qbid_strategy_qtable(small)), 0);
    assert_fails(qbid_strategy_set_qtable(zip, table, &error), QBID_ERR_INVALID,
                 "no Q-table");
    ck_assert_ptr_null(qbid_strategy_qtable(zip));
    qbid_qtable_free(table);
    qbid_strategy_free(small);
    qbid_strategy_free(zip);
}
END_TEST

static const struct {
    const char *settings, *name;
    double hours, valuation, cpus;
    bool is_similar; /* To 2.4 hours at 4.2 on 4 CPUs. */
} class_cases[] = {
    {"classes=exact", "4 CPUs, 2 h at 4 per hour", 1.6, 3.6, 4, true},
    {"classes=exact", "4 CPUs, 3 h at 4 per hour", 2.6, 4.2, 4, false},
    {"classes=exact", "5 CPUs, 2 h at 4 per hour", 2.4, 4.2, 5, false},
    {"", "4-7 CPUs, 2-4 h at 4-8 per hour", 3.9, 7.9, 7, true},
    {"", "4-7 CPUs, 2-4 h at 2-4 per hour", 2.4, 3.9, 4, false},
    {"", "2-4 h at 4-8 per hour", 2.4, 4.2, 1, false},
    {"", "28-56 s at 0.25-0.5 per hour", 0.01, 0.3, 1, false},
    {"classes=tolerance tolerance=0.2", "about 4 CPUs, 2.4 h at 4.2 per hour",
     2.87, 3.51, 4, true},
    {"classes=tolerance tolerance=0.2", "about 4 CPUs, 2.9 h at 4.2 per hour",
     2.9, 4.2, 4, false},
    {"classes=tolerance tolerance=0.2", "about 2.4 h at 4.2 per hour", 2.4, 4.2,
     1, false},
};

static qbid_ticket_t bid_on_cpus(qbid_strategy_t *q, double hours,
                                 double valuation, double cpus)
{
    qbid_job_t *job = make_job(hours, valuation);
    assert_ok(qbid_job_set_number(job, QBID_JOB_CPUS, cpus, &error));
    qbid_ticket_t ticket = bid_for(q, job, NULL).ticket;
    qbid_job_free(job);
    return ticket;
}

START_TEST(jobs_for_another_platform_have_another_class)
{
    qbid_strategy_t *q = make_strategy("q", "");
    qbid_job_t *job = make_job(2, 4);
    uint64_t anywhere = decision_of(q, bid_for(q, job, NULL).ticket).job_class;
    assert_ok(qbid_job_set_text(job, QBID_JOB_OS, "LINUX", &error));
    uint64_t on_linux = decision_of(q, bid_for(q, job, NULL).ticket).job_class;
    assert_ok(qbid_job_set_text(job, QBID_JOB_ARCHITECTURE, "arm", &error));
    uint64_t on_arm = decision_of(q, bid_for(q, job, NULL).ticket).job_class;
    ck_assert(anywhere != on_linux && on_linux != on_arm && on_arm != anywhere);
    qbid_job_free(job);
    qbid_strategy_free(q);
}
END_TEST

START_TEST(similar_jobs_share_a_class)
{
    qbid_strategy_t *q = make_strategy("q", class_cases[_i].settings);
    qbid_ticket_t first = bid_on_cpus(q, 2.4, 4.2, 4);
    qbid_ticket_t second =
        bid_on_cpus(q, class_cases[_i].hours, class_cases[_i].valuation,
                    class_cases[_i].cpus);
    char name[64];
    ck_assert_int_eq(decision_of(q, first).job_class ==
                         decision_of(q, second).job_class,
                     class_cases[_i].is_similar);
    assert_ok(qbid_strategy_class_name(q, second, name, sizeof name, &error));
    ck_assert_str_eq(name, class_cases[_i].name);
    qbid_strategy_free(q);
}
END_TEST

START_TEST(a_policys_class_shares_experience_across_valuations)
{
    qbid_strategy_t *q = make_strategy("q", "epsilon=0.2");
    qbid_job_t *job = make_job(1, 10);
    give_policy(q, "class = \"all\"");
    assert_near(train(q, job, 8), 8);
    quote_t quote;
    do
        quote = quote_at(q, 100, NULL);
    while (decision_of(q, quote.ticket).explored);
    assert_near(quote.price, 80);
    qbid_job_free(job);
    qbid_strategy_free(q);
}
END_TEST

START_TEST(exploring_takes_the_best_provider_not_yet_used)
{
    const size_t expected[] = {1, 2, 0, 1};
    qbid_offer_t offers[] = {timed_offer(10, 9, 0), timed_offer(11, 2, 0),
                             timed_offer(12, 5, 0)};
    qbid_strategy_t *curious = make_strategy("q", "epsilon=1");
    qbid_strategy_t *greedy = make_strategy("q", "epsilon=0");
    for (size_t i = 0; i < 4; i++) {
        ck_assert_uint_eq(
            select_from(curious, quote_at(curious, 1, NULL).ticket, offers, 3),
            expected[i]);
        ck_assert_uint_eq(
            select_from(greedy, quote_at(greedy, 1, NULL).ticket, offers, 3),
            1);
    }
    qbid_strategy_free(curious);
    qbid_strategy_free(greedy);
}
END_TEST

/* A low bid is cheaper, but is followed by a job of a far more costly class. */
static double bid_with_discount(double gamma)
{
    char settings[80];
    format_plainly(settings, sizeof settings,
                   "epsilon=0.5 scale=0.9 classes=exact alpha=0.5 gamma=%g",
                   gamma);
    qbid_strategy_t *q = make_strategy("q", settings);
    double greedy = 0;
    for (int i = 0; i < 400; i++) {
        quote_t quote = quote_at(q, 10, NULL);
        quote_t next = quote_at(q, quote.price < 9.45 ? 1000 : 1, NULL);
        if (!decision_of(q, quote.ticket).explored)
            greedy = quote.price;
        finish(q, next.ticket, 0, 1, 0);
        finish(q, quote.ticket, 0, 1, quote.price);
    }
    qbid_strategy_free(q);
    return greedy;
}

START_TEST(a_discount_counts_the_next_jobs_class)
{
    assert_near(bid_with_discount(0), 9);
    assert_near(bid_with_discount(0.5), 9.5);
}
END_TEST

/* Buyers come at once at up to 3 an hour, and never above. */
START_TEST(a_seller_learns_the_highest_ask_that_sells)
{
    qbid_strategy_t *seller =
        _i ? make_strategy("adaptive", "side=seller")
           : make_strategy("q", "side=seller scale=0.2 epsilon=0.3");
    double now = 0;
    double greedy = 0;
    for (int sale = 0; sale < 1500; sale++) {
        qbid_context_t context = context_at(now);
        quote_t quote = quote_at(seller, 1, &context);
        for (int tries = 0; quote.price > 3; tries++) {
            ck_assert_int_lt(tries, 100);
            context = context_at(now + 0.9);
            assert_near(revised(seller, quote.ticket, &context), quote.price);
            now += 1.1;
            context = context_at(now);
            quote.price = revised(seller, quote.ticket, &context);
        }
        ck_assert_double_ge(quote.price, 1);
        if (!decision_of(seller, quote.ticket).explored)
            greedy = quote.price;
        finish(seller, quote.ticket, now, now + 1, quote.price);
        now++;
    }
    ck_assert_double_ge(greedy, 2.5);
    qbid_strategy_free(seller);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, its_table_can_be_read_saved_and_given_to_another);
    tcase_add_test(tests, named_requests_set_classes_apart);
    tcase_add_test(tests, a_table_that_does_not_fit_is_refused);
    tcase_add_test(tests,
                   it_explores_below_the_valuation_with_the_chance_epsilon);
    tcase_add_test(tests, each_class_finds_its_cheapest_winning_bid);
    tcase_add_test(tests, jobs_for_another_platform_have_another_class);
    add_cases(tests, similar_jobs_share_a_class, class_cases);
    tcase_add_test(tests, a_policys_class_shares_experience_across_valuations);
    tcase_add_test(tests, exploring_takes_the_best_provider_not_yet_used);
    tcase_add_test(tests, a_discount_counts_the_next_jobs_class);
    tcase_add_loop_test(tests, a_seller_learns_the_highest_ask_that_sells, 0,
                        2);
}
