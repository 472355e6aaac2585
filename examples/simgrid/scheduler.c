/*
 * A batch scheduler in SimGrid, which owns the clock and the machines, while
 * libqbid forecasts each job and decides which ones start.
 *
 *     cc scheduler.c $(pkg-config --cflags --libs qbid simgrid) -lm
 *     ./a.out platform.xml default
 *     ./a.out platform.xml easy
 *
 * SimGrid runs one actor at a time, so they share the handles without a lock.
 */
#include <qbid/qbid.h>

#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <simgrid/semaphore.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    JOBS = 3000,
    WIDEST = 8,
    REQUEST = 4 * 3600,
    MEAN_GAP = 500
};

/* Everybody asks for four hours, so only a profiler can tell them apart. */
static const struct user {
    const char *name;
    int hosts;
    double flops_per_host;
} users[] = {
    {"ada", 1, 6e10}, {"ben", 2, 3e11}, {"cy", 4, 1e12}, {"di", WIDEST, 2e12}};

typedef struct task {
    const struct user *user;
    qbid_ticket_t ticket;
    double submit, flops[WIDEST];
    sg_host_t hosts[WIDEST];
} task_t;

static task_t tasks[JOBS];
static qbid_profiler_t *profiler;
static qbid_planner_t *planner;
static qbid_error_t err;
static sg_sem_t news;
static sg_host_t *idle_hosts;
static size_t idle_count, finished;
static double total_wait;

static void check(qbid_status_t status)
{
    if (status != QBID_OK) {
        fprintf(stderr, "scheduler: %s\n", err.message);
        exit(EXIT_FAILURE);
    }
}

static void submit_tasks(int argc, char **argv)
{
    (void)argc, (void)argv;
    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    qbid_job_t *job = NULL;
    qbid_forecast_t *forecast = NULL;
    check(qbid_job_new(&job, &err));
    check(qbid_forecast_new(&forecast, &err));
    check(qbid_job_set_number(job, QBID_JOB_WALL_TIME, REQUEST, &err));

    for (uint64_t key = 0; key < JOBS; key++) {
        sg_actor_sleep_for(2 * MEAN_GAP * qbid_random_uniform(&random));
        double now = simgrid_get_clock();
        const struct user *user =
            &users[qbid_random_below(&random, sizeof users / sizeof *users)];
        task_t *task = &tasks[key];
        *task = (task_t){.user = user, .submit = now};
        for (int i = 0; i < user->hosts; i++)
            task->flops[i] = user->flops_per_host *
                             (0.8 + 0.4 * qbid_random_uniform(&random));

        check(qbid_job_set_text(job, QBID_JOB_USER, user->name, &err));
        check(qbid_job_set_number(job, QBID_JOB_CPUS, user->hosts, &err));
        check(qbid_profiler_submit(profiler, job, now, forecast, &task->ticket,
                                   &err));
        check(qbid_planner_submit(planner, key, job, forecast, now, &err));
        sg_sem_release(news);
    }
    qbid_forecast_free(forecast);
    qbid_job_free(job);
}

static void run_task(int argc, char **argv)
{
    (void)argc, (void)argv;
    task_t *task = sg_actor_self_get_data();
    double start = simgrid_get_clock();
    sg_actor_parallel_execute(task->user->hosts, task->hosts, task->flops,
                              NULL);

    double now = simgrid_get_clock();
    qbid_outcome_t done = QBID_OUTCOME(QBID_COMPLETED, start, now);
    check(qbid_profiler_finish(profiler, task->ticket, &done, &err));
    check(qbid_planner_finish(planner, (uint64_t)(task - tasks), now, &err));
    for (int i = 0; i < task->user->hosts; i++)
        idle_hosts[idle_count++] = task->hosts[i];
    total_wait += start - task->submit;
    finished++;
    sg_sem_release(news);
}

static void start_task(uint64_t key, double now)
{
    task_t *task = &tasks[key];
    check(qbid_planner_start(planner, key, now, &err));
    check(qbid_profiler_start(profiler, task->ticket, 0, now, &err));
    for (int i = 0; i < task->user->hosts; i++)
        task->hosts[i] = idle_hosts[--idle_count];
    sg_actor_t actor = sg_actor_init("task", task->hosts[0]);
    sg_actor_set_data(actor, task);
    sg_actor_start(actor, run_task, 0, NULL);
}

/* Plans after each submit and each end, and when the last plan asked to. */
static void schedule(int argc, char **argv)
{
    (void)argc, (void)argv;
    while (finished < JOBS) {
        double now = simgrid_get_clock();
        qbid_plan_t plan = {.size = sizeof plan};
        check(qbid_planner_plan(planner, now, &plan, &err));
        /* Starting an actor lets the others run, so plan afresh after each. */
        if (plan.count > 0)
            start_task(plan.keys[0], now);
        else if (isinf(plan.wake))
            sg_sem_acquire(news);
        else
            sg_sem_acquire_timeout(news, fmax(plan.wake - now, 1));
    }
}

int main(int argc, char **argv)
{
    simgrid_init(&argc, argv);
    if (argc != 3) {
        fprintf(stderr, "Usage: %s PLATFORM.xml PLANNER\n", argv[0]);
        return EXIT_FAILURE;
    }
    simgrid_load_platform(argv[1]);
    idle_hosts = sg_host_list();
    idle_count = sg_host_count();
    check(qbid_profiler_new(NULL, NULL, &profiler, &err));
    check(qbid_planner_new(argv[2], NULL, &planner, &err));
    check(qbid_planner_set_capacity(planner, (double)idle_count, &err));

    news = sg_sem_init(0);
    sg_actor_create("users", idle_hosts[0], submit_tasks, 0, NULL);
    sg_actor_create("scheduler", idle_hosts[0], schedule, 0, NULL);
    simgrid_run();

    qbid_profiler_info_t info = {.size = sizeof info};
    check(qbid_profiler_info(profiler, &info, &err));
    printf(
        "jobs       %zu\nmean wait  %.0f s\naccuracy   %.2f (requests: %.2f)\n",
        finished, total_wait / JOBS, info.accuracy, info.request_accuracy);
    sg_sem_destroy(news);
    free(idle_hosts);
    qbid_planner_free(planner);
    qbid_profiler_free(profiler);
    return finished == JOBS ? EXIT_SUCCESS : EXIT_FAILURE;
}
