/*
 * A made-up log. Users return to a few tasks of their own, submit them in
 * bursts, mostly by day, and ask for far more time than they need.
 */
#include "core/collections/array.h"
#include "core/text/units.h"
#include "workload/order.h"
#include "workload/record.h"

#include <qbid/random.h>
#include <stdlib.h>

#define MINUTE QB_SECONDS_PER_MINUTE
#define HOUR QB_SECONDS_PER_HOUR
#define DAY QB_SECONDS_PER_DAY
#define FIRST_MONDAY 1767571200.0 /* 5 January 2026. */

#define MACHINE_CPUS 256
#define LOAD 0.87
#define BURSTS_TO_CATCH_UP 32
#define LEAST_USERS 20
#define JOBS_PER_USER 500
#define TASKS_PER_USER 4
#define GROUPS 8

/* The scheduler looks so far down its queue, until the head is overdue. */
#define LOOKAHEAD 64
#define OVERDUE (12 * HOUR)

/* What one user runs again and again. */
typedef struct qb_generator_task {
    const char *program;
    double typical; /* Seconds; drifts from one burst to the next. */
    double spread;  /* Of its run times, in doublings. */
    double requested, cpus, failure_rate, burst;
    uint32_t name, queue;
    bool numbered;
    unsigned runs;
} qb_generator_task_t;

typedef struct qb_generator {
    qbid_workload_t *log;
    qbid_random_t random;
    qb_generator_task_t *tasks;
    uint32_t groups[GROUPS], queues[3];
    bool failed; /* For lack of memory. */
} qb_generator_t;

static const char *const programs[] = {
    "align", "assemble", "blast", "cfd",    "climate", "dock",  "fit",
    "fold",  "md",       "mesh",  "render", "relax",   "sweep", "train"};

static uint32_t add_name(qb_generator_t *generator, qb_names_t *names,
                         const char *name)
{
    uint32_t number = 0;
    generator->failed |= !qb_names_add(names, name, &number);
    return number;
}

/* About 2^x, from exact operations, so that every machine agrees. */
static double doublings(double x)
{
    return ldexp(1 + x - floor(x), (int)floor(x));
}

static double uniform(qb_generator_t *generator)
{
    return qbid_random_uniform(&generator->random);
}

static double scatter(qb_generator_t *generator, double spread)
{
    return doublings(spread * qbid_random_normal(&generator->random));
}

/* Low numbers are far more likely, as a few users submit most jobs. */
static size_t skewed(qb_generator_t *generator, size_t count)
{
    double draw = uniform(generator);
    return (size_t)(draw * draw * (double)count);
}

static double round_request(double seconds)
{
    static const double habits[] = {10 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR,
                                    4 * HOUR,    12 * HOUR,   DAY,  2 * DAY};
    size_t i = 0;
    while (i + 1 < QB_COUNT(habits) && habits[i] < seconds)
        i++;
    return habits[i];
}

/* Each comparison has a draw of its own; a seed's jobs depend on that. */
static double draw_typical(qb_generator_t *generator)
{
    const double least = 20, median = 20 * MINUTE, most = DAY / 2, spread = 2.5;
    if (median * scatter(generator, spread) > most)
        return most;
    if (median * scatter(generator, spread) < least)
        return least;
    return median * scatter(generator, spread);
}

static qb_generator_task_t make_task(qb_generator_t *generator)
{
    static const double sizes[] = {1, 1, 2, 4, 8, 16, 16, 32, 64};
    qb_generator_task_t task = {0};
    task.program =
        programs[qbid_random_below(&generator->random, QB_COUNT(programs))];
    task.typical = draw_typical(generator);
    task.spread = 0.05 + uniform(generator);
    task.requested =
        round_request(task.typical * doublings(1 + 3 * uniform(generator)));
    task.cpus = sizes[skewed(generator, QB_COUNT(sizes))];
    task.failure_rate = 0.2 * uniform(generator);
    task.burst = 1 + 12 * uniform(generator) / sqrt(task.cpus);
    task.numbered = uniform(generator) < 0.4;
    task.name = add_name(generator, &generator->log->texts, task.program);
    task.queue = generator->queues[(task.requested > 30 * MINUTE) +
                                   (task.requested > 12 * HOUR)];
    return task;
}

static void make_users(qb_generator_t *generator, size_t count)
{
    static const char *const queues[] = {"short", "normal", "long"};
    char name[32];
    add_name(generator, &generator->log->texts, "");
    for (size_t i = 0; i < QB_COUNT(queues); i++)
        generator->queues[i] =
            add_name(generator, &generator->log->texts, queues[i]);
    for (int i = 0; i < GROUPS; i++) {
        qb_format(name, sizeof name, "lab%d", i + 1);
        generator->groups[i] =
            add_name(generator, &generator->log->texts, name);
    }
    for (size_t i = 0; i < count * TASKS_PER_USER; i++)
        generator->tasks[i] = make_task(generator);
    for (size_t i = 0; i < count; i++) {
        qb_format(name, sizeof name, "user%02zu", i + 1);
        add_name(generator, &generator->log->users, name);
    }
}

static void run_task(qb_generator_t *generator, qb_generator_task_t *task,
                     qb_workload_job_t *job)
{
    job->name = task->name;
    if (task->numbered) {
        char name[32];
        qb_format(name, sizeof name, "%s-%04u", task->program, ++task->runs);
        job->name = add_name(generator, &generator->log->texts, name);
    }
    job->queue = task->queue;
    job->requested = task->requested;
    job->requested_cpus = job->given_cpus = (float)task->cpus;
    job->memory = task->cpus * 2 * QB_GIB;

    double run_time = task->typical * scatter(generator, task->spread);
    double fate = uniform(generator);
    job->ending = QBID_COMPLETED;
    if (fate < task->failure_rate) {
        job->ending = QBID_FAILED;
        if (run_time >= 10 * scatter(generator, 1.5))
            run_time = 10 * scatter(generator, 1.5);
    } else if (fate > 0.98) {
        job->ending = QBID_CANCELLED;
        run_time *= uniform(generator);
    }
    if (run_time >= task->requested)
        job->ending = QBID_TIMED_OUT;
    job->run_time = ceil(qb_clamp(run_time, 1, task->requested));
    job->cpu_time =
        round(job->run_time * task->cpus * (0.7 + 0.3 * uniform(generator)));
}

/* Moves three quarters of an even flow to between 08:00 and 18:00. */
static double favour_daytime(double time)
{
    static const double shares[] = {0, 0.1, 0.85, 1};
    static const double hours[] = {0, 8, 18, 24};
    double share = fmod(time, DAY) / DAY;
    size_t i = (share >= shares[1]) + (share >= shares[2]);
    double hour = hours[i] + (hours[i + 1] - hours[i]) * (share - shares[i]) /
                                 (shares[i + 1] - shares[i]);
    return floor(time / DAY) * DAY + round(hour * HOUR);
}

/* Returns the processor seconds that it added. */
static double add_burst(qb_generator_t *generator, double time, size_t most)
{
    qbid_workload_t *log = generator->log;
    size_t user = skewed(generator, log->users.count);
    qb_generator_task_t *task =
        &generator
             ->tasks[user * TASKS_PER_USER + skewed(generator, TASKS_PER_USER)];
    double drifted = task->typical * scatter(generator, 0.25);
    task->typical =
        qb_clamp(drifted, task->requested / 64, task->requested * 0.7);
    size_t count =
        1 + (size_t)(task->burst * qbid_random_exponential(&generator->random));
    /* A script submits at once; a person waits for each result. */
    double pause = uniform(generator) < 0.5 ? 2 : task->typical + 5 * MINUTE;
    double submit = FIRST_MONDAY + favour_daytime(time);
    double work = 0;
    for (size_t i = 0; i < count && i < most; i++) {
        qb_workload_job_t *job = qb_workload_append(log);
        job->user = (uint32_t)user;
        job->group = generator->groups[user % GROUPS];
        job->submit = round(submit);
        run_task(generator, task, job);
        work += job->run_time * job->given_cpus;
        submit += pause * scatter(generator, 0.5);
    }
    return work;
}

typedef struct qb_generator_machine {
    const qb_workload_job_t *running[MACHINE_CPUS];
    qb_workload_job_t *waiting[LOOKAHEAD];
    size_t running_count, waiting_count;
    double free_cpus;
} qb_generator_machine_t;

static void finish_jobs(qb_generator_machine_t *machine, double now)
{
    size_t kept = 0;
    for (size_t i = 0; i < machine->running_count; i++)
        if (machine->running[i]->end <= now)
            machine->free_cpus += machine->running[i]->given_cpus;
        else
            machine->running[kept++] = machine->running[i];
    machine->running_count = kept;
}

static void start_jobs(qb_generator_machine_t *machine, double now)
{
    size_t kept = 0;
    for (size_t i = 0; i < machine->waiting_count; i++) {
        qb_workload_job_t *job = machine->waiting[i];
        bool held = kept && now - machine->waiting[0]->submit > OVERDUE;
        if (held || job->given_cpus > machine->free_cpus) {
            machine->waiting[kept++] = job;
            continue;
        }
        job->start = now;
        job->end = now + job->run_time;
        machine->free_cpus -= job->given_cpus;
        machine->running[machine->running_count++] = job;
    }
    machine->waiting_count = kept;
}

/* The waits are those of a first-fit queue. */
static void schedule(qbid_workload_t *log)
{
    qb_generator_machine_t machine = {.free_cpus = MACHINE_CPUS};
    double now = 0;
    for (size_t next = 0; next < log->count || machine.waiting_count;) {
        bool has_room = next < log->count && machine.waiting_count < LOOKAHEAD;
        double arrival =
            has_room ? qb_max(now, log->jobs[next].submit) : INFINITY;
        now = arrival;
        for (size_t i = 0; i < machine.running_count; i++)
            now = qb_min(now, machine.running[i]->end);
        if (now == arrival)
            machine.waiting[machine.waiting_count++] = &log->jobs[next++];
        finish_jobs(&machine, now);
        start_jobs(&machine, now);
    }
}

static bool number_jobs(qbid_workload_t *log)
{
    for (size_t i = 0; i < log->count; i++) {
        char id[QB_NUMBER_SIZE];
        size_t length = qb_format(id, sizeof id, "%zu", i + 1);
        log->jobs[i].id = qb_arena_copy(&log->ids, id, length);
        log->jobs[i].task = 0;
        if (!log->jobs[i].id)
            return false;
    }
    return true;
}

static bool generate(qbid_workload_t *log, size_t count, uint64_t seed)
{
    size_t users = count / JOBS_PER_USER;
    users = users < LEAST_USERS ? LEAST_USERS : users;
    qb_generator_t generator = {.log = log};
    generator.tasks = calloc(users * TASKS_PER_USER, sizeof *generator.tasks);
    if (!generator.tasks)
        return false;
    generator.failed = !qb_reserve(log->jobs, log->capacity, count);
    qbid_random_seed(&generator.random, seed, 0);
    make_users(&generator, users);
    double now = 0;
    double owed = 0; /* Processor seconds submitted ahead of the load. */
    while (!generator.failed && log->count < count) {
        owed += add_burst(&generator, now, count - log->count);
        double paid = owed * uniform(&generator) / BURSTS_TO_CATCH_UP;
        owed -= paid;
        now += paid / (MACHINE_CPUS * LOAD);
    }
    free(generator.tasks);

    const qb_workload_source_t source = {"", QB_REPEATS_NONE};
    if (generator.failed || qb_workload_order(log, &source, NULL) != QBID_OK)
        return false;
    schedule(log);
    return number_jobs(log);
}

qbid_status_t qbid_workload_generate(size_t jobs, uint64_t seed,
                                     qbid_workload_t **out, qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    if (jobs < 1 || jobs > QBID_MAX_WORKLOAD_JOBS)
        return qb_fail(err, QBID_ERR_INVALID,
                       "a generated log has 1 to %d jobs, not %zu",
                       QBID_MAX_WORKLOAD_JOBS, jobs);
    qbid_workload_t *log = calloc(1, sizeof *log);
    if (!log)
        return qb_fail_memory(err);
    log->info = (qbid_workload_info_t){
        .synthetic = true, .cpus = MACHINE_CPUS, .format = "generated"};
    if (!generate(log, jobs, seed)) {
        qbid_workload_free(log);
        return qb_fail_memory(err);
    }
    *out = log;
    return QBID_OK;
}
