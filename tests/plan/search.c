/*
 * Searches on nodes skip what earlier ones of the same plan have ruled out, but
 * not on a cluster with reservations. So one that ended long ago gives a
 * schedule to compare with.
 */
#include "plan/helpers.h"

#include <qbid/random.h>

#define JOBS 300
#define SEEDS 2

static const struct {
    const char *name, *options;
} setups[] = {
    {"site", ""},
    {"site", "bf-window=5000 bf-resolution=600"},
    {"easy", "reservations=50"},
    {"default", "reservations=50 max-patience=600 min-patience=600"},
};

#define SETUPS ((int)(sizeof setups / sizeof *setups))

static double below(qbid_random_t *random, uint64_t bound)
{
    return (double)qbid_random_below(random, bound);
}

/* Returns the job's run time. */
static double submit_any(qbid_planner_t *planner, qbid_random_t *random,
                         uint64_t key, double now)
{
    double kind = below(random, 10);
    wanted_t job = {.key = key, .spreads = kind == 1, .exclusive = kind == 2};
    job.nodes = kind == 0 ? 2 + below(random, 8) : 0;
    job.cpus = job.nodes + 1 + below(random, kind < 2 ? 12 : 4);
    job.memory = 1 + below(random, kind == 3 ? 100 : 8);
    job.request = 1000 * (1 + below(random, 4));
    job.forecast = 1 + below(random, (uint64_t)job.request);
    assert_ok(offer(planner, now, &job));
    return 1 + below(random, (uint64_t)job.request);
}

static qbid_planner_t *make_setup(int setup, bool reserved)
{
    qbid_cluster_t *cluster = make_cluster("n[0-9]", 8, 32);
    assert_ok(qbid_cluster_add_nodes(cluster, "m[0-1]", 16, 128, &error));
    const qbid_reservation_t past = {sizeof past, .start = 1, .end = 2};
    if (reserved)
        assert_ok(qbid_cluster_add_reservation(cluster, &past, "n0", &error));
    return plan_on(setups[setup].name, setups[setup].options, cluster);
}

/* A digest of every job's start and nodes. */
static uint64_t schedule(int setup, int seed, bool reserved)
{
    qbid_planner_t *planner = make_setup(setup, reserved);
    qbid_random_t random;
    qbid_random_seed(&random, (uint64_t)seed, 0);
    double run_times[JOBS], ends[JOBS];
    uint64_t digest = 0;
    size_t submitted = 0, started = 0;
    for (int minute = 1; started < JOBS; minute++) {
        double now = 60.0 * minute;
        ck_assert(now < DAY);
        for (size_t key = 0; key < submitted; key++) {
            if (ends[key] <= now) {
                finish(planner, now, key);
                ends[key] = INFINITY;
            }
        }
        for (int i = 0; i < 5 && submitted < JOBS; i++, submitted++) {
            run_times[submitted] = submit_any(planner, &random, submitted, now);
            ends[submitted] = INFINITY;
        }
        qbid_plan_t plan = {.size = sizeof plan};
        assert_ok(qbid_planner_plan(planner, now, &plan, &error));
        for (uint32_t i = 0; i < plan.count; i++, started++) {
            uint64_t key = plan.keys[i];
            assert_ok(qbid_planner_start(planner, key, now, &error));
            ends[key] = now + run_times[key];
            digest = (digest * 31 + key) * 31 + (uint64_t)now;
            for (const char *at = nodes_of(planner, key); *at; at++)
                digest = digest * 31 + (uint64_t)*at;
        }
    }
    qbid_planner_free(planner);
    return digest;
}

START_TEST(skipping_ahead_changes_no_schedule)
{
    ck_assert_uint_eq(schedule(_i % SETUPS, _i, false),
                      schedule(_i % SETUPS, _i, true));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, skipping_ahead_changes_no_schedule, 0,
                        SEEDS * SETUPS);
}
