#include "market/harness.h"

#include <qbid/random.h>

#include <stdio.h>

#define MECHANISMS 5
#define MACHINES 3
#define JOBS 120
#define ROUNDS 40
#define SLACK 1e-7

static qbid_random_t generator;

static double between(double low, double high)
{
    return low + (high - low) * qbid_random_uniform(&generator);
}

static bool one_in(uint64_t count)
{
    return qbid_random_below(&generator, count) == 0;
}

/* Small whole numbers make ties in time and in priority common. */
static order_t draw_order(double *clock)
{
    order_t order = {.release = *clock += one_in(3)};

    order.duration = ceil(between(0.1, 6));
    order.valuation = ceil(between(0.1, 6));
    return order;
}

static double cost_of(const order_t *order, const qbid_offer_t *offer)
{
    return order->valuation * (offer->completion / HOUR - order->release) +
           offer->payment;
}

static qbid_offer_t best_offer(harness_t *h, order_t order)
{
    qbid_offer_t offers[8];
    size_t count = quote(h, order, offers);
    qbid_offer_t best = offers[0];

    for (size_t i = 1; i < count; i++)
        if (cost_of(&order, &offers[i]) < cost_of(&order, &best))
            best = offers[i];
    return best;
}

START_TEST(dlgm_outcomes_differ_from_quotes_by_the_misreported_delay)
{
    harness_t *h = open_market("dlgm", "", MACHINES);
    qbid_offer_t taken[JOBS];
    double clock = 0;

    qbid_random_seed(&generator, _i, 0);
    for (size_t i = 0; i < JOBS; i++) {
        order_t order = draw_order(&clock);
        qbid_offer_t truthful = best_offer(h, order);
        order.bid = order.valuation * (one_in(2) ? 1 : between(0.2, 3));
        taken[i] = best_offer(h, order);
        ck_assert_double_le(cost_of(&order, &truthful),
                            cost_of(&order, &taken[i]) + SLACK);
        assert_ok(try_submit(h, order, taken[i].provider));
    }
    run_until(h, INFINITY);
    for (size_t i = 0; i < JOBS; i++) {
        const order_t *order = &h->jobs[i].order;
        double delay = h->jobs[i].end - taken[i].completion / HOUR;
        ck_assert_double_ge(delay, -SLACK);
        assert_near(utility(&h->jobs[i]),
                    -cost_of(order, &taken[i]) +
                        (order->bid - order->valuation) * delay);
    }
    close_market(h);
}
END_TEST

static double utility_with_factor(uint64_t seed, size_t deviant, double factor)
{
    harness_t *h = open_market("dlgm", "", MACHINES);
    double clock = 0;

    qbid_random_seed(&generator, seed, 1);
    for (size_t i = 0; i < JOBS / 4; i++) {
        order_t order = draw_order(&clock);
        order.bid = order.valuation * (i == deviant ? factor : 1);
        submit(h, order);
    }
    run_until(h, INFINITY);

    double result = utility(&h->jobs[deviant]);
    close_market(h);
    return result;
}

START_TEST(in_dlgm_shading_never_gains_but_overbidding_can)
{
    int gains = 0;

    for (size_t seed = 0; seed < 300; seed++) {
        size_t deviant = seed % (JOBS / 4);
        double truthful = utility_with_factor(seed, deviant, 1);
        ck_assert_double_le(utility_with_factor(seed, deviant, between(0.1, 1)),
                            truthful + SLACK);
        gains += utility_with_factor(seed, deviant, 1.3) > truthful + SLACK;
    }
    ck_assert_int_gt(gains, 0);
}
END_TEST

START_TEST(in_dlgm_an_honest_job_keeps_its_quote_among_careless_ones)
{
    harness_t *h = open_market("dlgm", "", MACHINES);
    double quoted[JOBS];
    double clock = 0;

    qbid_random_seed(&generator, _i, 2);
    for (size_t i = 0; i < JOBS; i++) {
        order_t order = draw_order(&clock);
        qbid_offer_t offer = best_offer(h, order);
        order.run_time = i % 2 ? order.duration * between(0.2, 4) : 0;
        quoted[i] = cost_of(&order, &offer);
        submit(h, order);
    }
    run_until(h, INFINITY);
    for (size_t i = 0; i < JOBS; i += 2)
        ck_assert_double_le(-utility(&h->jobs[i]), quoted[i] + SLACK);
    close_market(h);
}
END_TEST

static void check_speeds(const harness_t *h)
{
    double speeds[MACHINES] = {0};

    for (size_t i = 0; i < h->job_count; i++) {
        qbid_market_job_info_t info = {.size = sizeof info};
        if (qbid_market_job_info(h->market, h->jobs[i].ticket, &info, NULL) ==
                QBID_OK &&
            info.stage == QBID_STAGE_RUNNING)
            speeds[info.provider] += info.speed;
    }
    for (uint64_t i = 0; i < MACHINES; i++)
        if (speeds[i] > 0)
            assert_near(speeds[i], 1.0);
}

/* Each call may be refused, since its job may be at any stage or gone. */
static void meddle(harness_t *h)
{
    qbid_ticket_t ticket =
        h->jobs[qbid_random_below(&generator, h->job_count)].ticket;
    qbid_bid_t price = QBID_BID(between(0, 1));

    if (one_in(4))
        qbid_market_withdraw(h->market, ticket, NULL);
    if (one_in(4))
        qbid_market_complete(h->market, ticket, QBID_FAILED, NULL);
    if (one_in(4))
        qbid_market_ask(h->market, qbid_random_below(&generator, MACHINES),
                        &price, NULL);
    price.price += 1;
    qbid_market_rebid(h->market, ticket, &price, NULL);
}

static void run_unruly_jobs(harness_t *h)
{
    static char names[JOBS][8];
    double clock = 0;

    for (size_t i = 0; i < JOBS; i++) {
        order_t order = draw_order(&clock);
        snprintf(names[i], sizeof names[i], "%zu", i);
        order.id = names[i];
        order.bid = order.valuation * between(1, 3);
        order.run_time = order.duration * (one_in(2) ? 1 : between(0.1, 3));
        order.validity = one_in(4) ? ceil(between(0.1, 20)) : 0;
        order.max_payment =
            one_in(3) ? order.bid * order.duration * between(1, 2) : 0;
        order.cpus = one_in(3) ? 8 : 1;
        if (i && one_in(5))
            order.after = names[qbid_random_below(&generator, i)];

        qbid_status_t status = try_submit(h, order, QBID_ANY_PROVIDER);
        ck_assert(status == QBID_OK ||
                  (status == QBID_ERR_REFUSED &&
                   (order.after || order.max_payment > 0)));
        if (status != QBID_OK)
            assert_ok(
                qbid_market_end_outside(h->market, order.id, false, &error));
        meddle(h);
        check_speeds(h);
    }
    run_until(h, INFINITY);
}

static void check_job(const fate_t *job)
{
    ck_assert_int_eq(job->ends, 1);
    ck_assert_int_le(job->starts, 1);
    ck_assert(job->order.max_payment == 0 ||
              job->paid <= job->order.max_payment);
    if (job->ending == QBID_COMPLETED) {
        ck_assert_int_eq(job->starts, 1);
        assert_near(job->run_time, job->order.run_time);
    }
    if (!job->starts)
        return;
    ck_assert_double_ge(job->start, job->order.release);
    ck_assert(job->order.cpus == 1 || job->provider != 0);
    ck_assert(job->order.validity == 0 ||
              job->start <= job->order.release + job->order.validity);
}

START_TEST(money_balances_nothing_is_overbooked_and_each_job_ends_once)
{
    harness_t *h = open_market(qbid_market_name(_i % MECHANISMS), "", 0);
    double work[MACHINES] = {0};
    double paid = 0;
    double revenue = 0;

    qbid_random_seed(&generator, _i, 3);
    add_machine(h, 4, 0.2, 0.5, QBID_CHARGE_USE);
    add_machine(h, 16, 0.7, 0, QBID_CHARGE_SLOT);
    assert_ok(qbid_market_add_provider(h->market, NULL, &error));
    run_unruly_jobs(h);
    for (size_t i = 0; i < h->job_count; i++) {
        check_job(&h->jobs[i]);
        paid += h->jobs[i].paid;
        work[h->jobs[i].provider] += h->jobs[i].run_time;
    }
    for (uint64_t i = 0; i < MACHINES; i++) {
        qbid_market_provider_info_t provider = provider_info(h, i);
        ck_assert_uint_eq(provider.jobs, 0);
        assert_near(work[i], provider.busy / HOUR);
        revenue += provider.revenue;
    }
    assert_near(paid, revenue);
    close_market(h);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(
        tests, dlgm_outcomes_differ_from_quotes_by_the_misreported_delay, 0,
        ROUNDS);
    tcase_add_test(tests, in_dlgm_shading_never_gains_but_overbidding_can);
    tcase_add_loop_test(
        tests, in_dlgm_an_honest_job_keeps_its_quote_among_careless_ones, 0,
        ROUNDS);
    tcase_add_loop_test(
        tests, money_balances_nothing_is_overbooked_and_each_job_ends_once, 0,
        ROUNDS * MECHANISMS);
}
