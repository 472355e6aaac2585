/*
 * A small simulator with a strategy of its own. Ten consumers share a DLGM
 * market, and the first one overbids whenever the machines are all taken.
 *
 *     cc simulator.c $(pkg-config --cflags --libs qbid)
 */
#include <qbid/qbid.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define HOUR 3600.0
#define MACHINES 8
#define CONSUMERS 10
#define JOBS 50000

static qbid_error_t error;

static void check(qbid_status_t status)
{
    if (status != QBID_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static double hurry(void *data, const qbid_job_t *job,
                    const qbid_decision_t *terms, const qbid_context_t *context)
{
    (void)data, (void)job;
    return terms->valuation * (context->jobs >= context->machines ? 1.3 : 1);
}

static qbid_strategy_t *consumers[CONSUMERS];
static qbid_ticket_t tickets[JOBS];
static double valuations[JOBS], costs[CONSUMERS];

/* Lets time pass. A job's tag is its number, which leads to its consumer. */
static void run_until(qbid_market_t *market, double time)
{
    qbid_notice_t notice = {.size = sizeof notice};
    while (qbid_market_advance(market, time, &notice, &error) == QBID_OK) {
        const qbid_outcome_t *outcome = notice.outcome;
        if (notice.kind != QBID_NOTICE_ENDED)
            continue;
        size_t i = notice.tag, owner = i % CONSUMERS;
        double hours = (outcome->end - outcome->submit) / HOUR;
        costs[owner] += valuations[i] * hours + outcome->paid;
        check(qbid_strategy_update(consumers[owner], tickets[i], outcome,
                                   &error));
    }
}

int main(void)
{
    qbid_strategy_callbacks_t own = {.size = sizeof own, .price = hurry};
    qbid_market_t *market = NULL;
    qbid_job_t *job = NULL;
    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    check(qbid_job_new(&job, &error));
    check(qbid_market_new("dlgm", NULL, &market, &error));
    for (int i = 0; i < MACHINES; i++)
        check(qbid_market_add_provider(market, NULL, &error));
    check(qbid_strategy_new_custom(&own, NULL, NULL, &consumers[0], &error));
    for (int i = 1; i < CONSUMERS; i++)
        check(qbid_strategy_new("truth", NULL, &consumers[i], &error));

    for (size_t i = 0; i < JOBS; i++) {
        double gap = qbid_random_exponential(&random) * 2.05 * HOUR / MACHINES;
        double duration = (1 + 2 * qbid_random_uniform(&random)) * HOUR;
        qbid_context_t context = {.size = sizeof context};
        qbid_bid_t bid = {.size = sizeof bid};
        qbid_ticket_t placed = 0;
        valuations[i] = 2 + 2 * qbid_random_uniform(&random);
        run_until(market, qbid_market_now(market) + gap);
        check(qbid_job_set_number(job, QBID_JOB_DURATION, duration, &error));
        check(qbid_job_set_number(job, QBID_JOB_VALUATION, valuations[i],
                                  &error));
        check(qbid_job_set_number(job, QBID_JOB_MAX_BID, 10, &error));
        check(qbid_market_context(market, job, &context, &error));
        check(qbid_strategy_bid(consumers[i % CONSUMERS], job, &context, &bid,
                                &tickets[i], &error));
        check(qbid_market_accept(market, job, &bid, QBID_ANY_PROVIDER, i,
                                 &placed, &error));
        check(qbid_market_complete_after(market, placed, duration, &error));
    }
    run_until(market, INFINITY);

    for (int i = 0; i < CONSUMERS; i++) {
        printf("%s: %.2f per job\n", i ? "truth" : "hurry",
               costs[i] * CONSUMERS / JOBS);
        qbid_strategy_free(consumers[i]);
    }
    qbid_job_free(job);
    qbid_market_free(market);
    return EXIT_SUCCESS;
}
