/* What a forecast of a wait costs, with queues of several lengths. */
#include "bench.h"

#include <qbid/qbid.h>

#include <math.h>

#define CPUS 16384
#define RUNNING 1000
#define USERS 200
#define ROUNDS 3000
#define SECONDS_BETWEEN_SUBMITS 20

typedef enum step {
    PLAN,
    PREDICT,
    REFRESH,
    FOLLOW,
    STEPS
} step_t;

typedef struct site {
    qbid_waits_t *waits;
    qbid_planner_t *planner;
    qbid_job_t *job;
    qbid_forecast_t *forecast;
    qbid_random_t random;
    double seconds[STEPS], clock;
} site_t;

static void charge(site_t *site, step_t step)
{
    double now = cpu_seconds();
    site->seconds[step] += now - site->clock;
    site->clock = now;
}

static void draw_job(site_t *site)
{
    char user[16];
    snprintf(user, sizeof user, "user%u",
             (unsigned)qbid_random_below(&site->random, USERS));
    MUST(qbid_job_set_text(site->job, QBID_JOB_USER, user, NULL));
    MUST(qbid_job_set_number(site->job, QBID_JOB_CPUS,
                             1 << qbid_random_below(&site->random, 7), NULL));
    MUST(qbid_job_set_number(site->job, QBID_JOB_WALL_TIME,
                             3600 << qbid_random_below(&site->random, 5),
                             NULL));
}

static qbid_wait_hints_t plan(site_t *site, double now)
{
    qbid_start_estimate_t start = {.size = sizeof start};
    MUST(qbid_planner_estimate_new(site->planner, site->job, NULL, 1, now,
                                   &start, NULL));
    qbid_wait_hints_t hints = QBID_WAIT_HINTS;
    hints.start = start.start;
    hints.start_by_requests = start.start_by_requests;
    hints.alone = start.alone;
    hints.alone_by_requests = start.alone_by_requests;
    return hints;
}

/* One job arrives, the oldest waiting one starts, and the oldest running ends.
 */
static void take_turn(site_t *site, uint64_t key, uint64_t waiting, bool asks)
{
    double now = (double)key * SECONDS_BETWEEN_SUBMITS;
    bool starts = key >= waiting, ends = key >= waiting + RUNNING;
    qbid_wait_hints_t hints = QBID_WAIT_HINTS;
    draw_job(site);
    site->clock = cpu_seconds();
    if (asks) {
        hints = plan(site, now);
        charge(site, PLAN);
        MUST(qbid_waits_predict(site->waits, site->job, &hints, now,
                                site->forecast, NULL));
        charge(site, PREDICT);
        MUST(qbid_waits_refresh(site->waits, key - waiting / 2, &hints, now,
                                site->forecast, NULL));
        charge(site, REFRESH);
    }
    MUST(qbid_waits_submit(site->waits, key, site->job, &hints, now,
                           site->forecast, NULL));
    if (starts)
        MUST(qbid_waits_start(site->waits, key - waiting, now, NULL));
    if (ends)
        MUST(
            qbid_waits_finish(site->waits, key - waiting - RUNNING, now, NULL));
    if (asks)
        charge(site, FOLLOW);
    MUST(qbid_planner_submit(site->planner, key, site->job, NULL, now, NULL));
    if (starts)
        MUST(qbid_planner_start(site->planner, key - waiting, now, NULL));
    if (ends)
        MUST(qbid_planner_finish(site->planner, key - waiting - RUNNING, now,
                                 NULL));
}

static void measure(uint64_t waiting)
{
    site_t site = {0};
    qbid_random_seed(&site.random, 1, 0);
    MUST(qbid_waits_new(NULL, &site.waits, NULL));
    MUST(qbid_planner_new("easy", NULL, &site.planner, NULL));
    MUST(qbid_planner_set_capacity(site.planner, CPUS, NULL));
    MUST(qbid_job_new(&site.job, NULL));
    MUST(qbid_forecast_new(&site.forecast, NULL));
    uint64_t first = waiting + 3 * RUNNING;
    for (uint64_t key = 0; key < first + ROUNDS; key++)
        take_turn(&site, key, waiting, key >= first);

    void *bytes = NULL;
    size_t size = 0;
    MUST(qbid_waits_save(site.waits, &bytes, &size, NULL));
    printf("| %.0f |", (double)waiting);
    for (step_t step = 0; step < STEPS; step++)
        printf(" %.1f |", site.seconds[step] / ROUNDS * 1e6);
    printf(" %.1f |\n", (double)size / 1e6);
    qbid_free(bytes);
    qbid_waits_free(site.waits);
    qbid_planner_free(site.planner);
    qbid_job_free(site.job);
    qbid_forecast_free(site.forecast);
}

int main(void)
{
    puts("| Waiting jobs | The planner's hints, µs | Predict, µs | Refresh, µs "
         "| Submit, start and finish, µs | Saved state, MB |");
    puts("|--:|--:|--:|--:|--:|--:|");
    measure(10);
    measure(1000);
    measure(100000);
    return EXIT_SUCCESS;
}
