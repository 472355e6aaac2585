/*
 * Bidding and selecting an offer. A site posts three price tiers and does not
 * say how long each one's queue is. The agent finds out which suits its jobs.
 *
 *     cc bid.c $(pkg-config --cflags --libs qbid)
 */
#include <qbid/qbid.h>

#include <stdio.h>
#include <stdlib.h>

#define HOUR 3600.0
#define TIERS 3
#define JOBS 300

static const char *const names[TIERS] = {"economy", "standard", "express"};
static const double prices[TIERS] = {0.5, 1.5, 4};      /* Money per hour. */
static const double mean_waits[TIERS] = {6, 0.75, 0.1}; /* Hours. */

static qbid_error_t error;

static void check(qbid_status_t status)
{
    if (status != QBID_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

/* Runs one job, and returns the tier that the agent chose for it. */
static size_t run_job(qbid_strategy_t *agent, const qbid_job_t *job, double now,
                      qbid_random_t *random)
{
    qbid_context_t context = {
        .size = sizeof context, .present = QBID_CONTEXT_NOW, .now = now};
    qbid_bid_t bid = {.size = sizeof bid};
    qbid_ticket_t ticket = 0;
    check(qbid_strategy_bid(agent, job, &context, &bid, &ticket, &error));

    /* A market would answer bid.price with offers. This site has a list. */
    qbid_offer_t offers[TIERS];
    for (size_t i = 0; i < TIERS; i++)
        offers[i] = (qbid_offer_t){.size = sizeof *offers,
                                   .present = QBID_OFFER_PRICE,
                                   .provider = i,
                                   .price = prices[i]};
    size_t tier = 0;
    check(qbid_strategy_select_offer(agent, ticket, offers, sizeof *offers,
                                     TIERS, &tier, &error));

    double start =
        now + mean_waits[tier] * HOUR * qbid_random_exponential(random);
    qbid_outcome_t done =
        QBID_OUTCOME(QBID_COMPLETED, start, start + bid.duration);
    check(qbid_strategy_update(agent, ticket, &done, &error));
    return tier;
}

int main(void)
{
    qbid_strategy_t *agent = NULL;
    qbid_job_t *job = NULL;
    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    check(qbid_strategy_new("adaptive", NULL, &agent, &error));
    check(qbid_strategy_set_budget(agent, 5000, &error));

    /* Two hours of work, for someone to whom an hour is worth 4. */
    check(qbid_job_new(&job, &error));
    check(qbid_job_set_number(job, QBID_JOB_DURATION, 2 * HOUR, &error));
    check(qbid_job_set_number(job, QBID_JOB_VALUATION, 4, &error));

    int chosen[TIERS] = {0};
    for (int day = 0; day < JOBS; day++)
        chosen[run_job(agent, job, day * 24 * HOUR, &random)]++;
    for (size_t i = 0; i < TIERS; i++)
        printf("%-8s %3d jobs\n", names[i], chosen[i]);

    qbid_job_free(job);
    qbid_strategy_free(agent);
    return EXIT_SUCCESS;
}
