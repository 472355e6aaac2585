/* Random sites and jobs with wrong forecasts, under every planner. */
#include "plan/checker.h"
#include "plan/helpers.h"

#include <qbid/random.h>

#include <stdio.h>
#include <string.h>

#define JOBS 150
#define SEEDS 24
#define MOST_ROUNDS 100000

typedef struct world {
    site_t site;
    ran_t jobs[JOBS];
    double requests[JOBS], forecasts[JOBS];
} world_t;

static double whole(qbid_random_t *random, double low, double high)
{
    return low + (double)qbid_random_below(random, (uint64_t)(high - low) + 1);
}

/* The bits of the seed choose the limits. */
static site_t draw_site(qbid_random_t *random, unsigned seed)
{
    site_t site = {.cpus = whole(random, 1, 300), .power_cap = INFINITY};
    if (seed & 1)
        site.power_cap = whole(random, 200, 900);
    if (seed & 2) {
        site.store = whole(random, 2e6, 6e6);
        site.charge = whole(random, 0, site.store);
        site.period = SUPPLY_STEPS * whole(random, 100, 3000);
        site.supply[1] = whole(random, 50, 3000);
        site.supply[2] = whole(random, 0, 100);
    }
    for (size_t i = 0; seed & 4 && i < SITE_WINDOWS; i++) {
        site.windows[i].start = whole(random, 0, DAY);
        site.windows[i].end = site.windows[i].start + whole(random, 1, 9000);
        site.windows[i].cpus = i ? whole(random, 1, site.cpus) : site.cpus;
    }
    return site;
}

static void draw_world(world_t *world, unsigned seed)
{
    qbid_random_t random;
    qbid_random_seed(&random, seed, 0);
    world->site = draw_site(&random, seed);
    double now = 0;
    for (int i = 0; i < JOBS; i++) {
        now += whole(&random, 0, 3) ? whole(&random, 0, 900) : 0;
        double request = whole(&random, 1, whole(&random, 1, 10000));
        world->requests[i] = request;
        /* Far too short, or unrelated to the truth. */
        world->forecasts[i] = i % 2 ? 1 : whole(&random, 1, request);
        world->jobs[i] = (ran_t){
            .submit = now,
            .cpus = whole(&random, 1, whole(&random, 1, world->site.cpus)),
            .power = i % 7 ? whole(&random, 1, 200) : 0,
            .run_time = i % 3 ? request : whole(&random, 1, request),
            .start = NAN,
            .end = NAN,
            .after = i % 5 == 4 ? (int)whole(&random, 0, i - 1) : -1,
        };
    }
}

static qbid_planner_t *planner_for(const char *name, const site_t *site)
{
    qbid_planner_t *planner = make_planner(name, "generations=1", site->cpus);
    assert_ok(qbid_planner_set_power_cap(planner, site->power_cap, &error));
    if (site->store > 0) {
        assert_ok(qbid_planner_set_store(planner, site->store, site->charge, 0,
                                         &error));
        assert_ok(qbid_planner_set_recharge(planner, site->supply, SUPPLY_STEPS,
                                            site->period, 0, &error));
    }
    for (size_t i = 0; i < SITE_WINDOWS && site->windows[i].cpus > 0; i++)
        assert_ok(qbid_planner_add_maintenance(planner, site->windows[i].start,
                                               site->windows[i].end,
                                               site->windows[i].cpus, &error));
    set_rules(planner, "when user == \"0\": score = 1\n"
                       "when user == \"1\": score = -flow_time\n");
    return planner;
}

static const char *user_of(size_t index)
{
    static const char *const users[] = {"0", "1", "2", "3"};
    return users[index % 4];
}

static void submit_job(qbid_planner_t *planner, const world_t *world,
                       size_t index)
{
    const ran_t *job = &world->jobs[index];
    char id[24];
    char after[24];
    snprintf(id, sizeof id, "%zu", index);
    snprintf(after, sizeof after, "%d", job->after);
    submit(planner, job->submit, index, job->cpus, world->requests[index],
           .forecast = world->forecasts[index], .power = job->power,
           .user = user_of(index), .id = id,
           .after = {job->after >= 0 ? after : NULL});
}

static void finish_job(qbid_planner_t *planner, ran_t *ran, size_t index,
                       double now)
{
    ran->end = now;
    finish(planner, now, index);
    qbid_job_t *job = make_job(&(wanted_t){.user = user_of(index)});
    double wait = ran->start - ran->submit;
    qbid_outcome_t outcome = outcome_of(ran->submit, wait, ran->run_time);
    assert_ok(qbid_planner_report(planner, job, &outcome, wait < HOUR, &error));
    qbid_job_free(job);
}

static double end_due(const ran_t *job)
{
    return isnan(job->end) && !isnan(job->start) ? job->start + job->run_time
                                                 : INFINITY;
}

static qbid_planner_t *replace_by_clone(qbid_planner_t *planner)
{
    qbid_planner_t *clone = NULL;
    assert_ok(qbid_planner_clone(planner, &clone, &error));
    qbid_planner_free(planner);
    return clone;
}

/* A restless host also restarts from saved state, and plans twice. */
static void host(const char *name, world_t *world, bool restless)
{
    qbid_planner_t *planner = planner_for(name, &world->site);
    size_t arrived = 0;
    double now = 0;
    for (int round = 0; isfinite(now); round++) {
        ck_assert_int_lt(round, MOST_ROUNDS);
        for (size_t i = 0; i < JOBS; i++)
            if (end_due(&world->jobs[i]) <= now)
                finish_job(planner, &world->jobs[i], i, now);
        for (; arrived < JOBS && world->jobs[arrived].submit <= now; arrived++)
            submit_job(planner, world, arrived);
        if (restless && round % 16 == 0)
            planner = replace_by_clone(planner);
        if (restless)
            proposed(planner, now);
        qbid_plan_t plan = {.size = sizeof plan};
        assert_ok(qbid_planner_plan(planner, now, &plan, &error));
        for (uint32_t i = 0; i < plan.count; i++) {
            world->jobs[plan.keys[i]].start = now;
            assert_ok(qbid_planner_start(planner, plan.keys[i], now, &error));
        }
        ck_assert(plan.wake > now);
        now = fmin(plan.wake,
                   arrived < JOBS ? world->jobs[arrived].submit : INFINITY);
        for (size_t i = 0; i < JOBS; i++)
            now = fmin(now, end_due(&world->jobs[i]));
    }
    qbid_planner_free(planner);
}

START_TEST(every_job_runs_and_no_limit_is_passed)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        world_t world;
        draw_world(&world, seed);
        host(qbid_planner_name((size_t)_i), &world, false);
        const char *fault = find_fault(&world.site, world.jobs, JOBS);
        ck_assert_msg(!*fault, "seed %u: %s", seed, fault);
    }
}
END_TEST

START_TEST(restarts_and_repeated_plans_change_no_schedule)
{
    for (unsigned seed = 5; seed < 9; seed++) {
        world_t steady;
        draw_world(&steady, seed);
        world_t restless = steady;
        host(qbid_planner_name((size_t)_i), &steady, false);
        host(qbid_planner_name((size_t)_i), &restless, true);
        for (size_t i = 0; i < JOBS; i++)
            ck_assert_double_eq(restless.jobs[i].start, steady.jobs[i].start);
    }
}
END_TEST

static const struct {
    ran_t second;
    const char *fault;
} faulty[] = {
    {{0, 2, 10, 10, 10, 20, 0}, ""},
    {{0, 1, 10, 10, NAN, NAN, -1}, "a job never ran"},
    {{11, 1, 10, 10, 10, 20, -1}, "a job started before its submit"},
    {{0, 1, 10, 10, 10, 19, -1}, "a job was cut short"},
    {{0, 1, 10, 10, 9, 19, 0}, "a job started before its dependency ended"},
    {{0, 2, 10, 10, 9, 19, -1}, "the machine was overbooked"},
    {{0, 2, 10, 10, 91, 101, -1}, "the machine was overbooked"},
    {{0, 1, 11, 10, 9, 19, -1}, "the power cap was passed"},
    {{0, 1, 20, 10, 10, 20, -1}, "the store was overdrawn"},
};

START_TEST(the_checker_finds_each_fault)
{
    const site_t site = {2, 20, 200, 200, 40, {1, 1, 1, 1}, {{100, 200, 1}}};
    const ran_t jobs[] = {{0, 1, 10, 10, 0, 10, -1}, faulty[_i].second};
    ck_assert_str_eq(find_fault(&site, jobs, 2), faulty[_i].fault);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_job_runs_and_no_limit_is_passed, 0,
                        PLANNERS);
    tcase_add_loop_test(tests, restarts_and_repeated_plans_change_no_schedule,
                        0, PLANNERS);
    add_cases(tests, the_checker_finds_each_fault, faulty);
}
