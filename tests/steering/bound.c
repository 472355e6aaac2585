/* The first job's deadline holds, by a check of our own, if every forecast is
 * wrong. */
#include "steering/helpers.h"

#include <qbid/random.h>

#include <math.h>

#define JOBS 150
#define NODES 3
#define NODE_CPUS 8
#define MAX_DELAY 900
#define STEP 10

static struct {
    test_job_t is;
    double start, end; /* NAN until it starts. */
    uint32_t node;
} jobs[JOBS];

static size_t nodes; /* A pool counts as one. */

/* When a job could start if each running one used its whole request. */
static double start_by_requests(double cpus, double now)
{
    for (int step = 0;; step++) {
        double time = now + step * STEP, used[NODES] = {0};
        for (size_t i = 0; i < JOBS; i++)
            if (jobs[i].end > now && jobs[i].start + jobs[i].is.request > time)
                used[jobs[i].node] += jobs[i].is.cpus;
        for (size_t node = 0; node < nodes; node++)
            if (used[node] + cpus <= NODE_CPUS)
                return time;
    }
}

static void start_what_is_planned(double now, qbid_random_t *random)
{
    qbid_plan_t plan = {.size = sizeof plan};
    assert_ok(qbid_planner_plan(planner, now, &plan, &error));
    for (size_t i = 0; i < plan.count; i++) {
        uint64_t key = plan.keys[i];
        size_t count = 0;
        assert_ok(qbid_planner_start(planner, key, now, &error));
        const uint32_t *placed = qbid_planner_nodes(planner, key, &count);
        jobs[key].node = count ? placed[0] : 0;
        jobs[key].start = now;
        jobs[key].end =
            now + (qbid_random_below(random, 4) ? jobs[key].is.request : STEP);
    }
}

static void set_factors(double to_start, double to_wait)
{
    qbid_lift_t lift = {.size = sizeof lift};
    for (size_t i = 0; qbid_steering_lift(steering, i, &lift, NULL) == QBID_OK;
         i++)
        qbid_planner_set_site_factor(planner, lift.key,
                                     lift.waits ? to_wait : to_start, NULL);
}

static void make_jobs(qbid_random_t *random)
{
    double submit = 0;
    for (uint64_t key = 0; key < JOBS; key++) {
        double request = STEP * (double)(1 + qbid_random_below(random, 60));
        double cpus =
            (double)(1 + qbid_random_below(random, key % 3 ? 3 : NODE_CPUS));
        submit += STEP * (double)qbid_random_below(random, nodes > 1 ? 8 : 30);
        jobs[key].is =
            (test_job_t){key, cpus, request,
                         qbid_random_below(random, 3) ? 1 : request, submit};
        jobs[key].start = jobs[key].end = NAN;
    }
}

/* Returns the overruns. */
static uint64_t simulate(uint64_t seed, bool has_nodes, bool reorders)
{
    qbid_random_t random;
    qbid_random_seed(&random, seed, 0);
    nodes = has_nodes ? NODES : 1;
    open_site(nodes > 1 ? "n[1-3]" : NULL, NODE_CPUS,
              reorders ? "max-delay=900 mode=prioritize head-start=300"
                       : "max-delay=900");
    make_jobs(&random);
    size_t first = 0, submitted = 0;
    double deadline = NAN;
    for (int step = 0; first < JOBS; step++) {
        double now = STEP * step;
        for (size_t key = 0; key < submitted; key++)
            if (jobs[key].end == now)
                assert_ok(qbid_planner_finish(planner, key, now, &error));
        for (; submitted < JOBS && jobs[submitted].is.submit <= now;
             submitted++)
            submit(jobs[submitted].is);
        start_what_is_planned(now, &random);
        for (; first < submitted && !isnan(jobs[first].start); first++)
            deadline = NAN;
        if (first < submitted && isnan(deadline))
            deadline = fmax(start_by_requests(jobs[first].is.cpus, now),
                            jobs[first].is.submit + MAX_DELAY);
        if (now >= deadline)
            ck_abort_msg("job %zu still waits at %g, past %g", first, now,
                         deadline);
        set_factors(0, 0);
        choose(now, NULL);
        set_factors(2, 1);
        start_what_is_planned(now, &random);
        set_factors(0, 1);
    }
    uint64_t overruns = steering_info().overruns;
    close_site();
    return overruns;
}

START_TEST(the_first_job_starts_by_its_deadline)
{
    uint64_t overruns = 0;
    for (uint64_t seed = 0; seed < 6; seed++)
        overruns += simulate(seed, _i % 2, _i / 2);
    ck_assert_uint_gt(overruns, 10);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_first_job_starts_by_its_deadline, 0, 4);
}
