/* Random jobs and mishaps on a cluster, under each planner. */
#include "plan/cluster_checker.h"

#include <qbid/random.h>

#include <stdio.h>
#include <stdlib.h>

#define SEEDS 3

static const struct {
    const char *name, *options;
} setups[] = {
    {"default", ""},
    {"default", "fair-share=on reservations=4"},
    {"default", "max-patience=600 min-patience=600 backfill-by=requests"},
    {"easy", "reservations=50"},
    {"easy++", ""},
    {"satisfaction", "evaluations=4"},
    {"slurm", ""},
    {"site",
     "weight-age=1000 weight-fair-share=5000 weight-size=100 "
     "weight-partition=50 max-age=5000 bf-max-job-user=6 queue-depth=5"},
    {"site", "backfill=off"},
};

#define SETUPS ((int)(sizeof setups / sizeof *setups))

typedef struct world {
    ledger_t ledger;
    qbid_planner_t *planner;
    qbid_random_t random;
    bool restless; /* It saves, loads and asks all the time. */
    uint64_t digest;
    int started, refused, mishaps;
} world_t;

static int below(world_t *world, int bound)
{
    return (int)qbid_random_below(&world->random, (uint64_t)bound);
}

static void draw_size(world_t *world, task_t *task)
{
    int kind = below(world, 10);
    task->nodes = kind == 0 ? 2 + below(world, 3) : 0;
    task->spreads = kind == 1;
    task->exclusive = below(world, 12) == 0;
    task->asks[CPUS] = task->nodes + 1 + below(world, kind < 3 ? 24 : 6);
    task->asks[MEMORY] = kind == 3 ? 100 + below(world, 200) : below(world, 30);
    task->asks[GPUS] = kind == 4 || kind == 5 ? 1 + below(world, 4) : 0;
    task->asks[FAST_GPUS] = kind == 5 ? 1 : 0;
    task->licences = below(world, 8) == 0 ? 1 + below(world, 2) : 0;
    task->watts = 10 * task->asks[CPUS];
    task->needs_feature = below(world, 10) == 0;
    task->reserved = below(world, 30) == 0;
    task->partitions = below(world, 4);
}

static void draw_jobs(world_t *world)
{
    task_t *tasks = world->ledger.tasks;
    double time = 0;
    for (int i = 0; i < TASKS;) {
        task_t task = {.job = i, .user = below(world, USERS), .parent = -1};
        draw_size(world, &task);
        task.submit = time += below(world, 400);
        task.earliest = below(world, 15) == 0 ? time + below(world, 5000) : 0;
        task.request = 60 + below(world, 4000);
        task.forecast = 1 + below(world, (int)task.request);
        if (i > 0 && below(world, 8) == 0)
            task.parent = tasks[below(world, i)].job;
        int count =
            below(world, 15) == 0 && i + 12 < TASKS ? 2 + below(world, 10) : 1;
        task.throttle = count > 1 ? below(world, 4) : 0;
        for (int k = 0; k < count; k++, i++) {
            task.key =
                100 * (uint64_t)task.job + (count > 1 ? (uint64_t)k + 1 : 0);
            task.run_time = 1 + below(world, (int)task.request);
            tasks[i] = task;
        }
    }
}

static qbid_job_t *describe(const task_t *task, int count)
{
    static const char *const queues[] = {NULL, "main", "big", "big,main"};
    char id[16], parent[16];
    snprintf(id, sizeof id, "%d", task->job);
    snprintf(parent, sizeof parent, "%d", task->parent);
    return make_job(&(wanted_t){
        .cpus = task->asks[CPUS],
        .request = task->request,
        .power = task->watts,
        .user = user_names[task->user],
        .account = user_names[task->user],
        .id = id,
        .after = {task->parent >= 0 ? parent : NULL},
        .nodes = task->nodes,
        .memory = task->asks[MEMORY],
        .gpus = task->asks[GPUS],
        .tasks = count,
        .throttle = task->throttle,
        .earliest = task->earliest,
        .exclusive = task->exclusive,
        .spreads = task->spreads,
        .queue = queues[task->partitions],
        .features = task->needs_feature ? "even" : NULL,
        .reservation = task->reserved ? "course" : NULL,
        .named = {{"gpu:fast", task->asks[FAST_GPUS]},
                  {"license:x", task->licences}},
    });
}

/* Returns the index after the job's tasks. */
static int submit_job(world_t *world, int first)
{
    task_t *task = &world->ledger.tasks[first];
    int count = 1;
    while (first + count < TASKS && task[count].job == first)
        count++;
    qbid_job_t *job = describe(task, count);
    qbid_forecast_t *forecast = make_forecast(task->forecast, task->request);
    if (world->restless) {
        qbid_start_estimate_t estimate = {.size = sizeof estimate};
        qbid_planner_estimate_new(world->planner, job, forecast, 1,
                                  task->submit, &estimate, NULL);
    }
    qbid_status_t status =
        qbid_planner_submit(world->planner, 100 * (uint64_t)first, job,
                            forecast, task->submit, &error);
    if (status != QBID_OK) {
        ck_assert_msg(status == QBID_ERR_REFUSED, "%s", error.message);
        /* Every node of the default partition could run this one. */
        ck_assert(task->asks[CPUS] > 8 || task->asks[MEMORY] > 32 ||
                  task->asks[GPUS] > 0 || task->nodes || task->reserved);
        assert_ok(qbid_planner_end_outside(world->planner,
                                           qbid_job_text(job, QBID_JOB_ID),
                                           false, task->submit, &error));
        world->refused += count;
    }
    for (int i = 0; i < count; i++)
        task[i].state = status == QBID_OK ? WAITING : ENDED;
    qbid_forecast_free(forecast);
    qbid_job_free(job);
    return first + count;
}

static void set_node(world_t *world, int node, bool down, double now)
{
    char name[8];
    snprintf(name, sizeof name, "n%d", node);
    world->ledger.down[node] = down;
    assert_ok(qbid_planner_set_node_state(
        world->planner, name, down ? QBID_NODE_DOWN : QBID_NODE_UP, &error));
    for (task_t *task = world->ledger.tasks; task < world->ledger.tasks + TASKS;
         task++) {
        if (down && task->state == RUNNING && task->takes[node][CPUS] > 0) {
            assert_ok(
                qbid_planner_requeue(world->planner, task->key, now, &error));
            task->state = WAITING;
        }
    }
}

static void cause_mishap(world_t *world, int submitted, double now)
{
    qbid_planner_t *planner = world->planner;
    task_t *task =
        &world->ledger.tasks[submitted - 1 -
                             below(world, submitted < 30 ? submitted : 30)];
    int kind = below(world, 8);
    int node = below(world, NODES);
    if (kind == 0)
        set_node(world, node, !world->ledger.down[node] && below(world, 3) == 0,
                 now);
    if (task->state != WAITING || kind == 0)
        return;
    world->mishaps++;
    if (kind == 1) {
        task->held = !task->held;
        assert_ok((task->held ? qbid_planner_hold : qbid_planner_release)(
            planner, task->key, now, &error));
    } else if (kind == 2) {
        assert_ok(qbid_planner_cancel(planner, task->key, now, &error));
        task->state = ENDED;
    } else if (kind == 3) {
        assert_ok(qbid_planner_defer(planner, task->key, now + 500, &error));
    } else if (kind == 4) {
        assert_ok(
            qbid_planner_set_priority(planner, task->key, node - 5, &error));
    } else if (kind == 5) {
        task->request += 100;
        qbid_job_t *job = describe(task, 1);
        assert_ok(
            qbid_planner_change(planner, task->key, job, NULL, now, &error));
        qbid_job_free(job);
    } else {
        assert_ok(
            qbid_planner_set_weight(planner, task->key, 1 + node, &error));
    }
}

static void mend_all(world_t *world, double now)
{
    for (int node = 0; node < NODES; node++)
        set_node(world, node, false, now);
    for (task_t *task = world->ledger.tasks; task < world->ledger.tasks + TASKS;
         task++) {
        if (task->held && task->state == WAITING)
            assert_ok(
                qbid_planner_release(world->planner, task->key, now, &error));
        task->held = false;
    }
}

static void reload(world_t *world)
{
    qbid_planner_t *copy = NULL;
    assert_ok(qbid_planner_clone(world->planner, &copy, &error));
    qbid_planner_free(world->planner);
    world->planner = copy;
}

static double plan_and_start(world_t *world, double now, int step)
{
    qbid_plan_t plan = {.size = sizeof plan};
    if (world->restless && step % 23 == 0) {
        static qbid_queued_t jobs[TASKS];
        size_t count = 0;
        reload(world);
        assert_ok(qbid_planner_list(world->planner, now, jobs, sizeof *jobs,
                                    TASKS, &count, &error));
        assert_ok(qbid_planner_plan(world->planner, now, &plan, &error));
    }
    if (qbid_planner_plan(world->planner, now, &plan, &error) != QBID_OK ||
        plan.wake <= now)
        ck_abort_msg("the plan at %g failed, or wakes at %g", now, plan.wake);
    uint64_t keys[TASKS];
    for (uint32_t i = 0; i < plan.count; i++)
        keys[i] = plan.keys[i];
    if (world->restless && plan.count > 1)
        reload(world);
    for (uint32_t i = 0; i < plan.count; i++) {
        task_t *task = &world->ledger.tasks[keys[i] / 100];
        task += keys[i] % 100 ? keys[i] % 100 - 1 : 0;
        check_start(&world->ledger, task, world->planner, now);
        assert_ok(qbid_planner_start(world->planner, keys[i], now, &error));
        size_t count = 0;
        uint32_t node = *qbid_planner_nodes(world->planner, keys[i], &count);
        world->digest =
            (world->digest * 31 + keys[i]) * 31 + (uint64_t)now + node;
        world->started++;
    }
    return plan.wake;
}

static double end_tasks(world_t *world, double now)
{
    double next = INFINITY;
    for (task_t *task = world->ledger.tasks; task < world->ledger.tasks + TASKS;
         task++) {
        if (task->state != RUNNING)
            continue;
        if (task->start + task->run_time > now) {
            next = fmin(next, task->start + task->run_time);
            continue;
        }
        finish(world->planner, now, task->key);
        task->state = ENDED;
    }
    return next;
}

static uint64_t simulate(int setup, int seed, bool restless)
{
    world_t *world = calloc(1, sizeof *world);
    ck_assert_ptr_nonnull(world);
    world->restless = restless;
    world->planner = plan_on(setups[setup].name, setups[setup].options,
                             make_checked_cluster());
    qbid_random_seed(&world->random, (uint64_t)seed, 0);
    draw_jobs(world);
    const task_t *tasks = world->ledger.tasks;
    int submitted = 0;
    double now = 0;
    for (int step = 0; !isinf(now); step++) {
        end_tasks(world, now);
        while (submitted < TASKS && tasks[submitted].submit <= now) {
            submitted = submit_job(world, submitted);
            cause_mishap(world, submitted, now);
            if (submitted == TASKS)
                mend_all(world, now);
        }
        double wake = plan_and_start(world, now, step);
        now = fmin(fmin(wake, end_tasks(world, now)),
                   submitted < TASKS ? tasks[submitted].submit : INFINITY);
        if (step == 100000)
            ck_abort_msg("the planner never comes to rest");
    }
    for (int i = 0; i < TASKS; i++)
        if (tasks[i].state != ENDED)
            ck_abort_msg("job %d never started", (int)tasks[i].key);
    ck_assert(world->started > TASKS / 2 && world->refused > 0 &&
              world->mishaps > 20);
    uint64_t digest = world->digest;
    qbid_planner_free(world->planner);
    free(world);
    return digest;
}

START_TEST(no_rule_is_broken_and_every_job_starts)
{
    simulate(_i % SETUPS, 100 + _i, false);
}
END_TEST

START_TEST(saving_loading_and_asking_change_no_schedule)
{
    ck_assert_uint_eq(simulate(_i % SETUPS, _i, true),
                      simulate(_i % SETUPS, _i, false));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, no_rule_is_broken_and_every_job_starts, 0,
                        SEEDS * SETUPS);
    tcase_add_loop_test(tests, saving_loading_and_asking_change_no_schedule, 0,
                        SETUPS);
}
