/* A market with a record of all its notices. Times here are hours. */
#ifndef TESTS_MARKET_HARNESS_H
#define TESTS_MARKET_HARNESS_H

#include "support/support.h"

#include <qbid/market.h>

#include <math.h>

#define HOUR 3600.0
#define MAX_JOBS 512
#define MAX_EVENTS 256

#define assert_near(value, expected)         \
    ck_assert_double_eq_tol(value, expected, \
                            1e-9 * (1 + fabs((double)(expected))))

/* A field left at 0 takes its default. */
typedef struct order {
    double release, duration, valuation;
    double bid;      /* Default: the valuation. */
    double run_time; /* Default: the duration. INFINITY: never told. */
    double validity, max_bid, max_payment, cpus;
    const char *id, *after, *user;
    qbid_condition_t condition;
    double earliest, tasks, throttle, memory, gpus, wall_time;
} order_t;

/* Of an array, the counts and sums are over its tasks, and the rest is the
 * last's. */
typedef struct fate {
    order_t order;
    qbid_ticket_t ticket;
    int starts, ends, completions;
    uint64_t tasks_ended; /* A bit for each of the first 64. */
    int ending;
    uint64_t provider;
    double start, end, paid, earned, run_time;
} fate_t;

typedef struct harness {
    qbid_market_t *market;
    qbid_job_t *job;
    qbid_bid_t bid;
    fate_t jobs[MAX_JOBS];
    qbid_event_t events[MAX_EVENTS]; /* The first ones. */
    size_t job_count, event_count;
} harness_t;

harness_t *open_market(const char *mechanism, const char *settings,
                       int machines);
/* Takes the market over. */
harness_t *harness_for(qbid_market_t *market);
void close_market(harness_t *harness);

/* A number that is 0 stays unset. */
void add_machine(harness_t *harness, double cpus, double cost, double reserve,
                 qbid_charging_t charging);

void add_sized_machine(harness_t *harness, double cpus, double memory,
                       double gpus, double nodes);

void ask(harness_t *harness, uint64_t provider, double price);

/* Takes one notice; false if there is none by then. */
bool step(harness_t *harness, double until);
void run_until(harness_t *harness, double until);

/* Moves the clock to the release, and fills in the harness's job and bid. */
void prepare(harness_t *harness, order_t order);

/* Accepts an order at its release. It gets the next fate if that succeeds. */
qbid_status_t try_submit(harness_t *harness, order_t order, uint64_t provider);
fate_t *submit(harness_t *harness, order_t order);

/* The offers for an order at its release; room for 8. */
size_t quote(harness_t *harness, order_t order, qbid_offer_t *offers);

qbid_context_t context_for(harness_t *harness, order_t order);
qbid_market_job_info_t job_info(const harness_t *harness, const fate_t *job);
qbid_market_provider_info_t provider_info(const harness_t *harness,
                                          uint64_t provider);

double utility(const fate_t *job);
double total_utility(const harness_t *harness);

#endif
