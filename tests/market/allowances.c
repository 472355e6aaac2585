#include "market/harness.h"

#include <qbid/allowance.h>

#include <stdlib.h>

#define DAY (24 * HOUR)

static qbid_allowances_t *open_allowances(const char *settings)
{
    qbid_options_t *options = make_options(settings);
    qbid_allowances_t *allowances = NULL;

    assert_ok(qbid_allowances_new(options, &allowances, &error));
    qbid_options_free(options);
    return allowances;
}

static qbid_cluster_bid_t bid_of(const char *user, double bid, double share,
                                 double hours)
{
    return (qbid_cluster_bid_t){.size = sizeof(qbid_cluster_bid_t),
                                .user = user,
                                .bid = bid,
                                .share = share,
                                .duration = hours * HOUR,
                                .max_payment = INFINITY};
}

static qbid_charge_t enter(qbid_allowances_t *allowances, uint64_t key,
                           qbid_cluster_bid_t bid)
{
    qbid_charge_t quoted = {.size = sizeof quoted};
    qbid_charge_t charge = {.size = sizeof charge};

    assert_ok(qbid_allowances_quote(allowances, &bid, 0, &quoted, &error));
    assert_ok(
        qbid_allowances_submit(allowances, key, &bid, 0, &charge, &error));
    ck_assert_mem_eq(&quoted, &charge, sizeof charge);
    assert_ok(qbid_allowances_charge(allowances, key, &quoted, &error));
    ck_assert_mem_eq(&quoted, &charge, sizeof charge);
    return charge;
}

static qbid_balance_t balance_of(const qbid_allowances_t *allowances,
                                 const char *user, double now)
{
    qbid_balance_t balance = {.size = sizeof balance};

    assert_ok(qbid_allowances_balance(allowances, user, now, &balance, &error));
    return balance;
}

/* Three jobs of the whole cluster wait, with 4, 2 and 1 for each hour of it. */
static qbid_allowances_t *with_queue(const char *settings)
{
    qbid_allowances_t *allowances = open_allowances(settings);

    assert_ok(qbid_allowances_set(allowances, "rich", INFINITY, 0, 0, &error));
    assert_near(enter(allowances, 1, bid_of("rich", 4, 1, 1)).payment, 0);
    assert_near(enter(allowances, 2, bid_of("rich", 4, 1, 2)).payment, 0);
    assert_near(enter(allowances, 3, bid_of("rich", 3, 1, 3)).payment, 0);
    return allowances;
}

START_TEST(a_job_pays_the_bids_that_it_passes_for_its_share)
{
    qbid_allowances_t *allowances = with_queue("base-bid=0.01");
    qbid_charge_t charge = enter(allowances, 4, bid_of("ann", 3, 0.5, 2));
    double paid = 0;

    assert_near(charge.weight, 300);
    assert_near(charge.price, 0.5 * (4 + 3));
    assert_near(charge.payment, 7);
    assert_near(charge.work_ahead, HOUR);
    ck_assert(!charge.lowered);
    assert_ok(qbid_allowances_start(allowances, 4, &error));
    assert_ok(
        qbid_allowances_finish(allowances, 4, 3 * HOUR, DAY, &paid, &error));
    assert_near(paid, 10.5);
    assert_near(balance_of(allowances, "ann", DAY).spent, 10.5);
    qbid_allowances_free(allowances);
}
END_TEST

START_TEST(started_jobs_other_queues_and_the_base_bid_cost_nothing)
{
    qbid_allowances_t *allowances = with_queue("base-bid=0.01");
    qbid_cluster_bid_t elsewhere = bid_of("ann", 100, 1, 1);

    elsewhere.queue = 7;
    assert_near(enter(allowances, 4, elsewhere).payment, 0);
    assert_ok(qbid_allowances_start(allowances, 1, &error));
    assert_ok(qbid_allowances_start(allowances, 1, &error));
    assert_near(enter(allowances, 5, bid_of("ann", 100, 1, 1)).payment, 7);
    /* At 0.01 for 0.004 hours it is ahead of the jobs with 2 and 1 anyway. */
    assert_near(enter(allowances, 6, bid_of("bob", 1, 0.004, 1)).price,
                0.004 * 100);
    assert_near(enter(allowances, 7, bid_of("bob", 0, 0.004, 1)).payment, 0);
    qbid_allowances_free(allowances);
}
END_TEST

START_TEST(a_bid_is_lowered_to_what_its_owner_can_pay)
{
    qbid_allowances_t *allowances = with_queue("allowance=8");
    qbid_charge_t charge = enter(allowances, 4, bid_of("ann", 50, 1, 1));

    /* Passing all three would cost 11. */
    ck_assert(charge.lowered);
    assert_near(charge.payment, 7);
    ck_assert(charge.bid < 4 && charge.bid > 3.999);
    assert_near(balance_of(allowances, "ann", 0).available, 1);
    assert_near(balance_of(allowances, "ann", 0).held, 7);
    /* With nobody to pass, it still counts for no more than the money. */
    assert_near(enter(allowances, 5, bid_of("ann", 50, 1, 100)).bid, 1);
    assert_ok(qbid_allowances_finish(allowances, 4, 0, 0, NULL, &error));
    assert_near(balance_of(allowances, "ann", 0).available, 8);
    qbid_allowances_free(allowances);
}
END_TEST

START_TEST(income_stops_at_the_limit_and_pays_off_a_debt)
{
    qbid_allowances_t *allowances = with_queue("allowance=8");

    assert_near(balance_of(allowances, "new", 0).available, 8);
    enter(allowances, 4, bid_of("ann", 3, 1, 1));
    assert_ok(qbid_allowances_finish(allowances, 4, 2 * HOUR, 0, NULL, &error));
    assert_near(balance_of(allowances, "ann", 0).available, 8 - 14);
    assert_near(enter(allowances, 5, bid_of("ann", 3, 1, 1)).weight, 1);
    assert_near(balance_of(allowances, "ann", 1.5 * DAY).available, 6);
    assert_near(balance_of(allowances, "ann", 100 * DAY).available, 56);
    assert_ok(qbid_allowances_set(allowances, NULL, 1, 10, DAY, &error));
    assert_near(balance_of(allowances, "ann", 2 * DAY).available, 3);
    ck_assert(isinf(balance_of(allowances, "rich", DAY).available));
    assert_ok(
        qbid_allowances_set_balance(allowances, "ann", 99, 5, DAY, &error));
    assert_near(balance_of(allowances, "ann", 9 * DAY).available, 99);
    ck_assert_str_eq(qbid_allowances_user(allowances, 1), "ann");
    ck_assert_ptr_null(qbid_allowances_user(allowances, 2));
    qbid_allowances_free(allowances);
}
END_TEST

START_TEST(loaded_allowances_go_on_as_the_saved_ones)
{
    qbid_allowances_t *both[] = {with_queue("allowance=30"), NULL};
    qbid_charge_t charges[2];
    void *bytes = NULL;
    size_t size = 0;

    for (int i = 10; i < 60; i++)
        enter(both[0], i, bid_of(i % 2 ? "ann" : "bob", i % 7, 0.1, 1 + i % 5));
    assert_ok(qbid_allowances_start(both[0], 20, &error));
    assert_ok(qbid_allowances_save(both[0], &bytes, &size, &error));
    assert_ok(qbid_allowances_load(bytes, size, &both[1], &error));
    for (int i = 10; i < 60; i++) {
        for (int k = 0; k < 2; k++) {
            assert_ok(
                qbid_allowances_finish(both[k], i, HOUR, 0, NULL, &error));
            charges[k] = enter(both[k], i, bid_of("ann", i % 9, 0.2, 1));
        }
        ck_assert_mem_eq(&charges[0], &charges[1], sizeof *charges);
    }
    qbid_free(bytes);
    qbid_allowances_free(both[0]);
    qbid_allowances_free(both[1]);
}
END_TEST

START_TEST(bad_input_is_named)
{
    qbid_allowances_t *allowances = with_queue("");
    qbid_cluster_bid_t bid = bid_of("ann", NAN, 1, 1);
    qbid_option_info_t info = {.size = sizeof info};

    assert_fails(qbid_allowances_submit(allowances, 9, &bid, 0, NULL, &error),
                 QBID_ERR_INVALID, "bid");
    bid = bid_of("ann", 1, 1.5, 1);
    assert_fails(qbid_allowances_submit(allowances, 9, &bid, 0, NULL, &error),
                 QBID_ERR_INVALID, "share");
    bid.share = 1;
    assert_fails(qbid_allowances_submit(allowances, 1, &bid, 0, NULL, &error),
                 QBID_ERR_INVALID, "in use");
    assert_fails(qbid_allowances_start(allowances, 9, &error),
                 QBID_ERR_NOT_FOUND, "key 9");
    assert_ok(qbid_allowances_option(0, &info, &error));
    ck_assert_str_eq(info.name, "allowance");
    qbid_allowances_free(allowances);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_job_pays_the_bids_that_it_passes_for_its_share);
    tcase_add_test(tests,
                   started_jobs_other_queues_and_the_base_bid_cost_nothing);
    tcase_add_test(tests, a_bid_is_lowered_to_what_its_owner_can_pay);
    tcase_add_test(tests, income_stops_at_the_limit_and_pays_off_a_debt);
    tcase_add_test(tests, loaded_allowances_go_on_as_the_saved_ones);
    tcase_add_test(tests, bad_input_is_named);
}
