/* What a bid and an update cost, and how soon the Q-Strategy converges. */
#include "bench.h"

#include <qbid/qbid.h>

#include <math.h>

#define HOUR 3600.0
#define TIMED_JOBS 100000
#define IN_FLIGHT 16
#define SEEDS 20
#define LEARNED_JOBS 30000
#define WINDOW 100

/* The paper's durations and valuations. */
static void draw_job(qbid_job_t *job, qbid_random_t *random)
{
    double hours = fmax(1, 5 + sqrt(3) * qbid_random_normal(random));
    double valuation = fmax(1, 3.6 + qbid_random_normal(random));
    MUST(qbid_job_set_number(job, QBID_JOB_DURATION, hours * HOUR, NULL));
    MUST(qbid_job_set_number(job, QBID_JOB_VALUATION, valuation, NULL));
    MUST(qbid_job_set_number(job, QBID_JOB_MAX_BID, 4 * valuation, NULL));
}

/* The job shares a machine with rivals who bid this much in all. */
static qbid_outcome_t share(const qbid_bid_t *bid, double rivals)
{
    double stay = bid->duration * (1 + rivals / fmax(bid->price, 0.01));
    return (qbid_outcome_t)QBID_OUTCOME(QBID_COMPLETED, 0, stay);
}

static void time_strategy(const char *name, qbid_job_t *job)
{
    qbid_strategy_t *strategy = NULL;
    qbid_ticket_t tickets[IN_FLIGHT] = {0};
    qbid_outcome_t outcomes[IN_FLIGHT];
    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    MUST(qbid_strategy_new(name, NULL, &strategy, NULL));
    for (int i = 0; i < 200; i++) {
        qbid_event_t event = {.size = sizeof event,
                              .kind = i % 4,
                              .price = 1 + 4 * qbid_random_uniform(&random)};
        MUST(qbid_strategy_observe(strategy, &event, true, NULL));
    }

    double started = cpu_seconds();
    for (size_t i = 0; i < TIMED_JOBS; i++) {
        size_t slot = i % IN_FLIGHT;
        if (tickets[slot])
            MUST(qbid_strategy_update(strategy, tickets[slot], &outcomes[slot],
                                      NULL));
        draw_job(job, &random);
        qbid_context_t context = {
            .size = sizeof context,
            .present = QBID_CONTEXT_NOW | QBID_CONTEXT_JOBS |
                       QBID_CONTEXT_MACHINES | QBID_CONTEXT_PRICE,
            .jobs = 100 * qbid_random_uniform(&random),
            .machines = 50,
            .price = 6 * qbid_random_uniform(&random)};
        qbid_bid_t bid = {.size = sizeof bid};
        qbid_status_t status = qbid_strategy_bid(strategy, job, &context, &bid,
                                                 &tickets[slot], NULL);
        MUST(status == QBID_DONE ? QBID_OK : status);
        outcomes[slot] = share(&bid, context.price);
    }
    double elapsed = cpu_seconds() - started;

    qbid_strategy_info_t info = {.size = sizeof info};
    MUST(qbid_strategy_info(strategy, &info, NULL));
    printf("| `%s` | %.2f | %.1f |\n", name, 1e6 * elapsed / TIMED_JOBS,
           (double)info.bytes / 1000);
    qbid_strategy_free(strategy);
}

/* In each window of jobs: what greedy bids saved on truth, and what they could.
 */
typedef struct progress {
    double saved[LEARNED_JOBS / WINDOW], possible[LEARNED_JOBS / WINDOW];
} progress_t;

static double mean_cost(double valuation, double bid, double rivals)
{
    return (valuation + bid) * (1 + rivals / bid);
}

static void learn(const qbid_options_t *options, uint64_t seed, qbid_job_t *job,
                  progress_t *progress)
{
    const double rivals = 1.2;
    qbid_context_t context = {.size = sizeof context,
                              .present = QBID_CONTEXT_NOW};
    qbid_strategy_t *q = NULL;
    qbid_random_t random;
    qbid_random_seed(&random, seed, 1);
    MUST(qbid_strategy_new("q", options, &q, NULL));
    for (size_t i = 0; i < LEARNED_JOBS; i++) {
        qbid_bid_t bid = {.size = sizeof bid};
        qbid_decision_t decision = {.size = sizeof decision};
        qbid_ticket_t ticket = 0;
        draw_job(job, &random);
        MUST(qbid_strategy_bid(q, job, &context, &bid, &ticket, NULL));
        MUST(qbid_strategy_decision(q, ticket, &decision, NULL));
        qbid_outcome_t outcome =
            share(&bid, rivals * (0.75 + qbid_random_uniform(&random) / 2));
        MUST(qbid_strategy_update(q, ticket, &outcome, NULL));
        if (decision.explored)
            continue;
        double valuation = decision.valuation;
        double truth = mean_cost(valuation, valuation, rivals);
        double best =
            fmin(fmax(sqrt(valuation * rivals), valuation / 2), valuation);
        progress->saved[i / WINDOW] +=
            truth - mean_cost(valuation, bid.price, rivals);
        progress->possible[i / WINDOW] +=
            truth - mean_cost(valuation, best, rivals);
    }
    qbid_strategy_free(q);
}

static void print_jobs_until(const progress_t *progress, double level)
{
    size_t window = 0;
    while (window < LEARNED_JOBS / WINDOW &&
           progress->saved[window] < level * progress->possible[window])
        window++;
    if (window < LEARNED_JOBS / WINDOW)
        printf(" %zu |", (window + 1) * WINDOW);
    else
        printf(" over %d |", LEARNED_JOBS);
}

static void converge(const char *classes, const char *tolerance,
                     qbid_job_t *job)
{
    progress_t progress = {0};
    qbid_options_t *options = NULL;
    MUST(qbid_options_new(&options, NULL));
    MUST(qbid_options_set(options, "classes", classes, NULL));
    if (*tolerance)
        MUST(qbid_options_set(options, "tolerance", tolerance, NULL));
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        MUST(qbid_options_set_number(options, "seed", (double)seed, NULL));
        learn(options, seed, job, &progress);
    }
    qbid_options_free(options);
    printf("| %s %s |", classes, tolerance);
    print_jobs_until(&progress, 0.5);
    print_jobs_until(&progress, 0.8);
    print_jobs_until(&progress, 0.9);
    putchar('\n');
}

int main(void)
{
    qbid_job_t *job = NULL;
    MUST(qbid_job_new(&job, NULL));
    puts("| Strategy | Bid and update, µs | Memory, KB |\n|---|---|---|");
    for (size_t i = 0; qbid_strategy_name(i); i++)
        time_strategy(qbid_strategy_name(i), job);

    puts("\nJobs until the Q-Strategy's greedy bids get a share of the "
         "possible saving\n\n"
         "| Classes | 50% | 80% | 90% |\n|---|---|---|---|");
    converge("exact", "", job);
    converge("tolerance", "0.2", job);
    converge("tolerance", "0.5", job);
    converge("tolerance", "1", job);
    converge("logarithmic", "", job);
    qbid_job_free(job);
    return EXIT_SUCCESS;
}
