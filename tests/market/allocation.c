#include "support/allocation.h"
#include "market/harness.h"

#include <qbid/mechanism.h>

#include <stdio.h>

#define MECHANISMS 6
#define JOBS 40

static const char *mechanism;

static qbid_market_t *make_market(void)
{
    qbid_market_t *market = NULL;
    qbid_resource_t *resource = NULL;

    PERSIST(qbid_market_new(mechanism, NULL, &market, &error));
    PERSIST(qbid_resource_new(&resource, &error));
    PERSIST(qbid_market_add_provider(market, resource, &error));
    qbid_resource_free(resource);
    return market;
}

/* Every third job waits for the one before it. */
static qbid_ticket_t accept_job(qbid_market_t *market, qbid_job_t *job,
                                int number)
{
    qbid_ticket_t ticket = 0;
    char id[16];

    qbid_job_reset(job);
    PERSIST(qbid_job_set_number(job, QBID_JOB_DURATION, HOUR, &error));
    PERSIST(qbid_job_set_number(job, QBID_JOB_VALUATION, 2, &error));
    snprintf(id, sizeof id, "%d", number);
    PERSIST(qbid_job_set_text(job, QBID_JOB_ID, id, &error));
    snprintf(id, sizeof id, "%d", number - 1);
    if (number % 3 == 2)
        PERSIST(qbid_job_add_dependency(job, id, &error));
    PERSIST(qbid_market_accept(market, job, NULL, QBID_ANY_PROVIDER, 0, &ticket,
                               &error));
    PERSIST(qbid_market_complete_after(market, ticket, HOUR, &error));
    return ticket;
}

static int count_completions(qbid_market_t *market)
{
    qbid_notice_t notice = {.size = sizeof notice};
    qbid_status_t status = QBID_OK;
    int count = 0;

    while (status == QBID_OK) {
        PERSIST(status =
                    qbid_market_advance(market, INFINITY, &notice, &error));
        count += status == QBID_OK && notice.outcome &&
                 notice.outcome->ending == QBID_COMPLETED;
    }
    return count;
}

/* No notice is taken until the end, so that their list has to grow. */
static void busy_day(void)
{
    qbid_market_t *market = make_market();
    qbid_job_t *job = NULL;
    qbid_ticket_t tickets[JOBS];
    qbid_bid_t price = QBID_BID(1);

    PERSIST(qbid_job_new(&job, &error));
    for (int i = 0; i < JOBS; i++)
        tickets[i] = accept_job(market, job, i);
    /* A cluster starts its jobs only when the clock is advanced. */
    if (mechanism == qbid_market_name(5))
        PERSIST(qbid_market_complete_after(market, tickets[0], 0, &error));
    else
        PERSIST(
            qbid_market_complete(market, tickets[0], QBID_COMPLETED, &error));
    if (mechanism == qbid_market_name(2)) {
        PERSIST(qbid_market_rebid(market, tickets[1], &price, &error));
        PERSIST(qbid_market_ask(market, 0, &price, &error));
    }
    for (int i = JOBS / 2; i < JOBS; i++)
        PERSIST(qbid_market_withdraw(market, tickets[i], &error));
    ck_assert_int_eq(count_completions(market), JOBS / 2);
    assert_near(qbid_market_now(market), (JOBS - 2) * HOUR / 2);
    qbid_job_free(job);
    qbid_market_free(market);
}

static void array_through_saved_state(void)
{
    qbid_market_t *market = make_market();
    qbid_market_t *copy = NULL;
    qbid_job_t *job = NULL;
    qbid_ticket_t ticket = 0;

    PERSIST(qbid_job_new(&job, &error));
    for (int i = 0; i < 3; i++)
        accept_job(market, job, i);
    PERSIST(qbid_job_set_text(job, QBID_JOB_ID, "array", &error));
    PERSIST(qbid_job_add_dependency(job, "outside", &error));
    PERSIST(qbid_job_set_number(job, QBID_JOB_TASKS, 20, &error));
    PERSIST(qbid_market_accept(market, job, NULL, QBID_ANY_PROVIDER, 0, &ticket,
                               &error));
    PERSIST(qbid_market_complete_after(market, ticket, HOUR, &error));
    PERSIST(qbid_market_clone(market, &copy, &error));
    PERSIST(qbid_market_end_outside(copy, "outside", true, &error));
    ck_assert_int_eq(count_completions(copy), 23);
    qbid_job_free(job);
    qbid_market_free(copy);
    qbid_market_free(market);
}

static void allowances_through_saved_state(void)
{
    qbid_allowances_t *allowances = NULL;
    qbid_allowances_t *copy = NULL;
    qbid_cluster_bid_t bid = {sizeof bid, 0, "bob", 1, 1, HOUR, INFINITY};
    qbid_balance_t balance = {.size = sizeof balance};
    void *bytes = NULL;
    size_t size = 0;

    PERSIST(qbid_allowances_new(NULL, &allowances, &error));
    PERSIST(qbid_allowances_set(allowances, "ann", 5, 9, 0, &error));
    PERSIST(qbid_allowances_set_balance(allowances, "cy", 5, 0, 0, &error));
    PERSIST(qbid_allowances_submit(allowances, 1, &bid, 0, NULL, &error));
    bid.user = "ann";
    bid.bid = 2;
    PERSIST(qbid_allowances_submit(allowances, 2, &bid, 0, NULL, &error));
    PERSIST(qbid_allowances_save(allowances, &bytes, &size, &error));
    PERSIST(qbid_allowances_load(bytes, size, &copy, &error));
    assert_ok(qbid_allowances_balance(copy, "ann", 0, &balance, &error));
    assert_near(balance.available, 4);
    qbid_free(bytes);
    qbid_allowances_free(copy);
    qbid_allowances_free(allowances);
}

static void start_the_first(void *data, const qbid_round_t *round,
                            qbid_award_t *award)
{
    (void)data;
    award->ticket = round->jobs[0].ticket;
    award->provider = round->providers[0].provider;
}

static void own_mechanism(void)
{
    qbid_mechanism_callbacks_t own = {.size = sizeof own,
                                      .allocate = start_the_first};
    qbid_market_t *market = NULL;
    qbid_job_t *job = NULL;

    PERSIST(qbid_market_new_custom(&own, NULL, &market, &error));
    PERSIST(qbid_market_add_provider(market, NULL, &error));
    PERSIST(qbid_job_new(&job, &error));
    for (int i = 0; i < 3; i++)
        accept_job(market, job, i);
    ck_assert_int_eq(count_completions(market), 3);
    qbid_job_free(job);
    qbid_market_free(market);
}

START_TEST(allowances_and_own_mechanisms_survive_a_lack_of_memory)
{
    fail_each_allocation(allowances_through_saved_state);
    fail_each_allocation(own_mechanism);
}
END_TEST

START_TEST(every_allocation_may_fail)
{
    mechanism = qbid_market_name(_i);
    fail_each_allocation(busy_day);
    fail_each_allocation(array_through_saved_state);
}
END_TEST

START_TEST(a_market_in_steady_state_does_not_allocate)
{
    mechanism = qbid_market_name(_i);

    qbid_market_t *market = make_market();
    qbid_job_t *job = NULL;
    size_t allocations = 0;
    int completions = 0;

    assert_ok(qbid_job_new(&job, &error));
    for (int round = 0; round < 3; round++) {
        size_t before = allocation_count();
        for (int i = 0; i < JOBS; i++)
            accept_job(market, job, 3 * i);
        completions += count_completions(market);
        allocations = allocation_count() - before;
    }
    ck_assert_int_eq(completions, 3 * JOBS);
    ck_assert_uint_eq(allocations, 0);
    qbid_job_free(job);
    qbid_market_free(market);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests,
                   allowances_and_own_mechanisms_survive_a_lack_of_memory);
    tcase_add_loop_test(tests, every_allocation_may_fail, 0, MECHANISMS);
    tcase_add_loop_test(tests, a_market_in_steady_state_does_not_allocate, 0,
                        MECHANISMS);
}
