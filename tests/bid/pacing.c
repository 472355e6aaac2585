/* The adaptive strategy under an allowance. */
#include "bid/helpers.h"

#define INCOME 10.0 /* An hour. */
#define SAVINGS (7 * 24 * INCOME)

/* A site that charges a share of each bid, for jobs of two hours. */
typedef struct site {
    qbid_strategy_t *user;
    double charged, inflation;
    double hours, balance;
    double spent, least_balance, weighted_bids, valuations;
    qbid_random_t random;
} site_t;

static site_t open_site(const char *settings, double charged)
{
    site_t site = {make_strategy("adaptive", settings), charged, 1,
                   .balance = 24 * INCOME};
    qbid_random_seed(&site.random, 1, 0);
    return site;
}

static qbid_context_t context_of(const site_t *site)
{
    qbid_context_t context = context_at(site->hours);
    context.present |=
        QBID_CONTEXT_BALANCE | QBID_CONTEXT_INCOME | QBID_CONTEXT_MAX_BALANCE;
    context.balance = site->balance;
    context.income = INCOME;
    context.max_balance = SAVINGS;
    return context;
}

/* Returns the share of those hours' income that was spent. */
static double run(site_t *site, double hours, double jobs_an_hour,
                  uint32_t tasks)
{
    site->spent = site->weighted_bids = site->valuations = 0;
    site->least_balance = site->balance;
    for (int i = 0; i < hours * jobs_an_hour; i++) {
        site->hours += 1 / jobs_an_hour;
        site->balance = fmin(site->balance + INCOME / jobs_an_hour, SAVINGS);
        double valuation = exp(qbid_random_normal(&site->random));
        qbid_job_t *job = make_job(2, site->inflation * valuation);
        assert_ok(qbid_job_set_number(job, QBID_JOB_TASKS, tasks, &error));
        qbid_context_t context = context_of(site);
        quote_t quote = bid_for(site->user, job, &context);
        qbid_job_free(job);
        double paid =
            fmin(site->charged * 2 * quote.price, site->balance / tasks);
        qbid_outcome_t done = completion(site->hours, site->hours + 2, paid);
        for (done.task = 0; done.task < tasks; done.task++)
            assert_ok(
                qbid_strategy_update(site->user, quote.ticket, &done, &error));
        site->balance = fmax(site->balance - paid * tasks, 0);
        site->spent += paid * tasks;
        site->least_balance = fmin(site->least_balance, site->balance);
        site->weighted_bids += quote.price;
        site->valuations += valuation;
    }
    return site->spent / (hours * INCOME);
}

static const struct {
    const char *settings;
    double charged;
    uint32_t tasks;
} sites[] = {
    {"", 1, 1}, {"", 20, 1}, {"", 1, 10}, {"", 0.1, 1}, {"reserve=0", 0.01, 1}};

START_TEST(it_spends_its_income_and_is_never_broke)
{
    site_t site = open_site(sites[_i].settings, sites[_i].charged);
    run(&site, 1000, 1, sites[_i].tasks);
    ck_assert_double_eq_tol(run(&site, 2000, 1, sites[_i].tasks), 1, 0.05);
    ck_assert_double_gt(site.least_balance, SAVINGS / 10);

    /* Valuations have the mean sqrt(e), which fixes the multiple that pays. */
    double multiple =
        INCOME / (2 * sites[_i].charged * sites[_i].tasks * exp(0.5));
    ck_assert_double_eq_tol(site.weighted_bids / site.valuations / multiple, 1,
                            0.1);
    ck_assert_double_eq_tol(info_of(site.user).money_value * multiple, 1, 0.4);
    qbid_strategy_free(site.user);
}
END_TEST

START_TEST(it_follows_a_change_of_demand)
{
    site_t site = open_site("", 1);
    run(&site, 1000, 0.25, 1);
    run(&site, 500, 2, 1);
    ck_assert_double_gt(site.least_balance, 0);
    ck_assert_double_eq_tol(run(&site, 1000, 2, 1), 1, 0.1);
    qbid_strategy_free(site.user);
}
END_TEST

START_TEST(inflated_valuations_change_no_bid)
{
    site_t honest = open_site("", 1), inflated = open_site("", 1);
    inflated.inflation = 1000;
    run(&honest, 300, 1, 1);
    run(&inflated, 300, 1, 1);
    assert_near(inflated.weighted_bids / honest.weighted_bids, 1);
    qbid_strategy_free(honest.user);
    qbid_strategy_free(inflated.user);
}
END_TEST

START_TEST(free_service_does_not_drive_its_bids_up)
{
    /* Full savings give twice the income: 20 a job, for the reserve's six
     * hours. */
    site_t site = open_site("", 0);
    run(&site, 3000, 1, 1);
    run(&site, 1000, 1, 1);
    ck_assert_double_eq_tol(site.weighted_bids / 1000, 20.0 / 6, 0.2);
    qbid_strategy_free(site.user);
}
END_TEST

START_TEST(it_goes_on_alike_after_a_load)
{
    site_t site = open_site("", 3);
    run(&site, 100, 1, 1);
    site_t copy = site;
    assert_ok(qbid_strategy_clone(site.user, &copy.user, &error));
    ck_assert_double_eq(run(&copy, 100, 1, 1), run(&site, 100, 1, 1));
    qbid_strategy_free(site.user);
    qbid_strategy_free(copy.user);
}
END_TEST

/* Starting ten hours sooner on the second cluster costs 20. */
static size_t choose_cluster(double balance, double valuation)
{
    site_t site = open_site("", 1);
    run(&site, 1000, 1, 1);
    site.balance = balance;
    qbid_context_t context = context_of(&site);
    qbid_offer_t offers[] = {timed_offer(1, site.hours + 12, 0),
                             timed_offer(2, site.hours + 2, 20)};
    size_t chosen = select_from(
        site.user, quote_at(site.user, valuation, &context).ticket, offers, 2);
    qbid_strategy_free(site.user);
    return chosen;
}

START_TEST(it_chooses_a_cluster_by_what_its_money_is_worth)
{
    /* It bids about three times the valuation, so the turn is near 0.66. */
    ck_assert_uint_eq(choose_cluster(SAVINGS / 2, 0.4), 0);
    ck_assert_uint_eq(choose_cluster(SAVINGS / 2, 1), 1);
    ck_assert_uint_eq(choose_cluster(21, 1), 0);
    ck_assert_uint_eq(choose_cluster(21, 50), 1);
    ck_assert_uint_eq(choose_cluster(19, 50), 0);
}
END_TEST

static uint64_t submit_to(qbid_market_t *market, qbid_strategy_t *user,
                          double hours)
{
    qbid_job_t *job = make_job(hours, 1);
    qbid_context_t context = {.size = sizeof context};
    qbid_offer_t offers[2];
    size_t count = 0;
    assert_ok(qbid_job_set_number(job, QBID_JOB_CPUS, 4, &error));
    assert_ok(qbid_market_context(market, job, &context, &error));
    ck_assert(context.present & QBID_CONTEXT_BALANCE);
    quote_t quote = bid_for(user, job, &context);
    qbid_bid_t bid = QBID_BID(quote.price);
    assert_ok(qbid_market_quote(market, job, &bid, offers, sizeof *offers, 2,
                                &count, &error));
    uint64_t provider =
        offers[select_from(user, quote.ticket, offers, count)].provider;
    assert_ok(qbid_market_accept(market, job, &bid, provider, 0, NULL, &error));
    qbid_notice_t notice = {.size = sizeof notice};
    while (qbid_market_advance(market, context.now + 1, &notice, &error) ==
           QBID_OK)
        continue;
    qbid_job_free(job);
    return provider;
}

START_TEST(in_the_market_it_takes_the_cluster_that_is_free_first)
{
    qbid_options_t *options = make_options("allowance=100");
    qbid_strategy_t *user = make_strategy("adaptive", "");
    qbid_market_t *market = NULL;
    qbid_cluster_t *cluster = NULL;
    assert_ok(qbid_market_new("cluster", options, &market, &error));
    assert_ok(qbid_cluster_new(&cluster, &error));
    assert_ok(qbid_cluster_add_nodes(cluster, "n1", 4, 0, &error));
    for (int i = 0; i < 2; i++)
        assert_ok(qbid_market_add_cluster(market, cluster, &error));
    uint64_t busy = submit_to(market, user, 9);
    ck_assert_uint_ne(submit_to(market, user, 1), busy);
    ck_assert_uint_ne(submit_to(market, user, 1), busy);
    qbid_cluster_free(cluster);
    qbid_market_free(market);
    qbid_strategy_free(user);
    qbid_options_free(options);
}
END_TEST

START_TEST(a_highest_bid_holds_and_no_money_is_no_error)
{
    site_t site = open_site("", 1);
    qbid_context_t context = context_of(&site);
    qbid_job_t *job = make_job(2, 1);
    /* A first job gets an eighth of the balance of 240, for six hours. */
    assert_near(bid_for(site.user, job, &context).price, 5);
    assert_ok(qbid_job_set_number(job, QBID_JOB_MAX_BID, 3, &error));
    assert_near(bid_for(site.user, job, &context).price, 3);
    context.balance = 0;
    assert_near(bid_for(site.user, job, &context).price, 0);
    qbid_job_free(job);
    qbid_strategy_free(site.user);
}
END_TEST

START_TEST(every_strategy_trades_under_an_allowance)
{
    site_t site = open_site("", 1);
    qbid_strategy_t *user = make_strategy(qbid_strategy_name((size_t)_i), "");
    qbid_context_t context = context_of(&site);
    qbid_offer_t offers[] = {timed_offer(1, 1, 241), timed_offer(2, 900, 0)};
    qbid_ticket_t ticket = quote_at(user, 5, &context).ticket;
    ck_assert_uint_eq(select_from(user, ticket, offers, 2), 1);
    finish(user, ticket, 1, 2, 0);
    ck_assert_uint_eq(info_of(user).learned, 1);
    qbid_strategy_free(user);
    qbid_strategy_free(site.user);
}
END_TEST

void add_tests(TCase *tests)
{
    add_cases(tests, it_spends_its_income_and_is_never_broke, sites);
    tcase_add_test(tests, it_follows_a_change_of_demand);
    tcase_add_test(tests, inflated_valuations_change_no_bid);
    tcase_add_test(tests, free_service_does_not_drive_its_bids_up);
    tcase_add_test(tests, it_goes_on_alike_after_a_load);
    tcase_add_test(tests, it_chooses_a_cluster_by_what_its_money_is_worth);
    tcase_add_test(tests,
                   in_the_market_it_takes_the_cluster_that_is_free_first);
    tcase_add_test(tests, a_highest_bid_holds_and_no_money_is_no_error);
    tcase_add_loop_test(tests, every_strategy_trades_under_an_allowance, 0,
                        STRATEGIES);
}
