#include "market/harness.h"
#include "support/checksum.h"

#include <qbid/random.h>
#include <qbid/state.h>

#include <stdlib.h>
#include <string.h>

#define KINDS 8

static const char *const kinds[KINDS][2] = {{"dlgm", ""},
                                            {"fifo", ""},
                                            {"cda", "reserve=0.5"},
                                            {"share", ""},
                                            {"pay-as-bid", ""},
                                            {"cluster", "allowance=20"},
                                            {"dlgm", "multiple-jobs=on"},
                                            {"fifo", "multiple-jobs=on"}};

static void reload(harness_t *h)
{
    void *bytes = NULL;
    size_t size = 0;

    assert_ok(qbid_market_save(h->market, &bytes, &size, &error));
    qbid_market_free(h->market);
    assert_ok(qbid_market_load(bytes, size, &h->market, &error));
    qbid_free(bytes);
}

/* A day of arrays, dependencies, limits and withdrawals, left unfinished. */
static harness_t *trade(int kind, uint64_t seed, int jobs, bool interrupted)
{
    static const char *const names[] = {"a", "b",  "c",  "d",
                                        "e", NULL, NULL, NULL};
    harness_t *h = open_market(kinds[kind][0], kinds[kind][1], 1);
    qbid_random_t random;

    qbid_random_seed(&random, seed, 0);
    add_sized_machine(h, 8, 100, 0, 2);
    add_machine(h, 4, 0.2, 0.3, QBID_CHARGE_SLOT);
    for (int i = 0; i < jobs; i++) {
        uint64_t bits = qbid_random_bits(&random);
        order_t order = {floor(i / 3.0),
                         0.5 + 3 * qbid_random_uniform(&random),
                         1 + 5 * qbid_random_uniform(&random),
                         .run_time = 0.5 + 3 * qbid_random_uniform(&random),
                         .validity = bits & 3 ? 0 : 4,
                         .max_payment = bits >> 2 & 3 ? 0 : 25,
                         .cpus = 1 + (double)(bits >> 4 & 3),
                         .id = names[bits >> 6 & 7],
                         .after = bits >> 9 & 3 ? NULL : names[bits >> 11 & 7],
                         .user = names[bits >> 14 & 1],
                         .tasks = bits >> 15 & 7 ? 0 : 5,
                         .throttle = 2};
        if (try_submit(h, order, QBID_ANY_PROVIDER) == QBID_OK &&
            !(bits >> 18 & 7))
            qbid_market_withdraw(h->market, h->jobs[h->job_count / 2].ticket,
                                 NULL);
        if (interrupted)
            reload(h);
    }
    return h;
}

static void check_same(harness_t *one, harness_t *other)
{
    ck_assert_uint_eq(one->job_count, other->job_count);
    ck_assert_uint_eq(one->event_count, other->event_count);
    for (size_t i = 0; i < one->job_count; i++) {
        const fate_t *a = &one->jobs[i], *b = &other->jobs[i];
        ck_assert(a->ticket == b->ticket && a->provider == b->provider &&
                  a->ends == b->ends && a->ending == b->ending);
        ck_assert(a->start == b->start && a->end == b->end &&
                  a->paid == b->paid);
    }
    close_market(one);
    close_market(other);
}

START_TEST(a_market_goes_on_the_same_after_every_save)
{
    harness_t *both[2];

    for (int i = 0; i < 2; i++) {
        harness_t *h = both[i] = trade(_i % KINDS, _i, 70, i);
        double paid = 0;
        for (const char *name = "a\0b\0c\0d\0e\0"; *name; name += 2)
            qbid_market_end_outside(h->market, name, true, NULL);
        while (step(h, INFINITY))
            if (i)
                reload(h);
        for (const fate_t *job = h->jobs; job < h->jobs + h->job_count; job++) {
            ck_assert_int_eq(job->ends, job->order.tasks ? 5 : 1);
            paid += job->paid;
        }
        for (int provider = 0; provider < 3; provider++)
            paid -= provider_info(h, provider).revenue;
        assert_near(paid, 0);
    }
    check_same(both[0], both[1]);
}
END_TEST

START_TEST(large_and_crowded_markets_are_saved_too)
{
    harness_t *both[2];

    for (int i = 0; i < 2; i++) {
        both[i] = open_market(kinds[_i][0], "", _i == 4 ? 1 : 70);
        for (int job = 0; job < 400; job++) {
            submit(both[i], (order_t){job / 100.0, 1 + job % 3, 1 + job % 7});
            if (i && job % 50 == 0)
                reload(both[i]);
        }
        run_until(both[i], INFINITY);
    }
    check_same(both[0], both[1]);
}
END_TEST

/* The checksum is made to fit, as in a forged file. */
START_TEST(forged_state_is_refused_or_safe_to_run)
{
    harness_t *h = trade(_i, 1, 14, false);
    qbid_notice_t notice = {.size = sizeof notice};
    qbid_random_t random;
    void *saved = NULL;
    size_t size = 0;
    int refused = 0;

    qbid_random_seed(&random, _i, 1);
    assert_ok(qbid_market_save(h->market, &saved, &size, &error));

    size_t body = size - CHECKSUM_SIZE;
    unsigned char *bytes = malloc(size);
    for (int round = 0; round < 2000; round++) {
        qbid_market_t *market = NULL;
        memcpy(bytes, saved, size);
        bytes[HEADER_SIZE + qbid_random_below(&random, body - HEADER_SIZE)] ^=
            1 << qbid_random_below(&random, 8);
        reseal(bytes, size);

        refused += qbid_market_load(bytes, size, &market, NULL) != QBID_OK;
        qbid_market_accept(market, h->job, NULL, QBID_ANY_PROVIDER, 0, NULL,
                           NULL);
        for (int i = 0; i < 200 && qbid_market_advance(market, 1e6, &notice,
                                                       NULL) == QBID_OK;)
            i++;
        qbid_market_free(market);
    }
    ck_assert(refused > 200 && refused < 1800);
    free(bytes);
    qbid_free(saved);
    close_market(h);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_market_goes_on_the_same_after_every_save, 0,
                        3 * KINDS);
    tcase_add_loop_test(tests, large_and_crowded_markets_are_saved_too, 0, 5);
    tcase_add_loop_test(tests, forged_state_is_refused_or_safe_to_run, 0,
                        KINDS);
}
