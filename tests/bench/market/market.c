/* Jobs placed and completed per second of CPU time, on 50 machines. */
#include "bench.h"

#include <qbid/market.h>
#include <qbid/random.h>

#include <math.h>
#include <string.h>

#define MACHINES 50
#define MEAN_DURATION (5 * 3600.0)
#define JOBS 200000
#define REPEATS 3

typedef struct scenario {
    const char *name;
    double load; /* Work that arrives over work that can be done. */
} scenario_t;

static size_t advance(qbid_market_t *market, double until)
{
    qbid_notice_t notice = {.size = sizeof notice};
    size_t ended = 0;

    while (qbid_market_advance(market, until, &notice, NULL) == QBID_OK)
        ended += notice.kind == QBID_NOTICE_ENDED;
    return ended;
}

static double time_run(const char *mechanism, double load, size_t jobs)
{
    qbid_market_t *market = NULL;
    qbid_job_t *job = NULL;
    qbid_random_t random;
    double now = 0;
    size_t ended = 0;
    double started = cpu_seconds();

    qbid_random_seed(&random, 1, 0);
    MUST(qbid_market_new(mechanism, NULL, &market, NULL));
    MUST(qbid_job_new(&job, NULL));
    for (int i = 0; i < MACHINES; i++)
        MUST(qbid_market_add_provider(market, NULL, NULL));
    for (size_t i = 0; i < jobs; i++) {
        double duration =
            MEAN_DURATION * (0.2 + 1.6 * qbid_random_uniform(&random));
        double valuation = 1 + 5 * qbid_random_uniform(&random);
        qbid_ticket_t ticket;

        now += qbid_random_exponential(&random) * MEAN_DURATION /
               (MACHINES * load);
        ended += advance(market, now);
        MUST(qbid_job_set_number(job, QBID_JOB_DURATION, duration, NULL));
        MUST(qbid_job_set_number(job, QBID_JOB_VALUATION, valuation, NULL));
        MUST(qbid_market_accept(market, job, NULL, QBID_ANY_PROVIDER, i,
                                &ticket, NULL));
        MUST(qbid_market_complete_after(market, ticket, duration, NULL));
    }
    ended += advance(market, INFINITY);
    MUST(ended == jobs ? QBID_OK : QBID_ERR_NOT_FOUND);
    qbid_job_free(job);
    qbid_market_free(market);
    return cpu_seconds() - started;
}

static double best_time(const char *mechanism, double load, size_t jobs)
{
    double best = INFINITY;

    for (int i = 0; i < REPEATS; i++)
        best = fmin(best, time_run(mechanism, load, jobs));
    return best;
}

static void measure(const char *mechanism, scenario_t scenario, size_t jobs)
{
    double small = best_time(mechanism, scenario.load, jobs / 10);
    double large = best_time(mechanism, scenario.load, jobs);

    printf("%-10s  %-9s  %9zu  %10.0f  %10.0f  %6.1f\n", mechanism,
           scenario.name, jobs, (double)jobs / large, (double)jobs / 10 / small,
           large / small);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    const scenario_t busy = {"load 0.9", 0.9};
    const scenario_t overloaded = {"load 1.5", 1.5};
    const scenario_t burst = {"burst", INFINITY};
    const char *name;

    printf("%-10s  %-9s  %9s  %10s  %10s  %6s\n", "mechanism", "arrivals",
           "jobs", "jobs/s", "at a tenth", "growth");
    for (size_t i = 0; (name = qbid_market_name(i)); i++) {
        if (argc > 1 && strcmp(argv[1], name) != 0)
            continue;
        /* It needs jobs with sizes, which the benchmark of gaming has. */
        if (strcmp(name, "cluster") == 0)
            continue;
        measure(name, busy, JOBS);
        measure(name, overloaded, JOBS);
        measure(name, burst, JOBS);
    }
    return EXIT_SUCCESS;
}
