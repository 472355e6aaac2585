/*
 * A made-up log. Users return to a few tasks of their own, submit them in
 * bursts, mostly by day, and ask for far more time than they need.
 */
#include "log/build.h"

#include <math.h>
#include <qbid/random.h>

#define MINUTE 60.0
#define HOUR 3600.0
#define DAY 86400.0
#define GIB 0x1p30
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
typedef struct task {
    const char *program;
    double typical; /* Seconds; drifts from one burst to the next. */
    double spread;  /* Of its run times, in doublings. */
    double requested, cpus, failure_rate, burst;
    log_text_t name, queue;
    bool numbered;
    unsigned runs;
} task_t;

typedef struct generator {
    log_t *log;
    qbid_random_t random;
    task_t *tasks;
    log_text_t groups[GROUPS], queues[3];
} generator_t;

static const char *const programs[] = {
    "align", "assemble", "blast", "cfd",    "climate", "dock",  "fit",
    "fold",  "md",       "mesh",  "render", "relax",   "sweep", "train"};

/* About 2^x, from exact operations, so that every machine agrees. */
static double doublings(double x)
{
    return ldexp(1 + x - floor(x), (int)floor(x));
}

static double uniform(generator_t *generator)
{
    return qbid_random_uniform(&generator->random);
}

static double scatter(generator_t *generator, double spread)
{
    return doublings(spread * qbid_random_normal(&generator->random));
}

/* Low numbers are far more likely, as a few users submit most jobs. */
static size_t skewed(generator_t *generator, size_t count)
{
    double draw = uniform(generator);
    return (size_t)(draw * draw * (double)count);
}

static double round_request(double seconds)
{
    static const double habits[] = {10 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR,
                                    4 * HOUR,    12 * HOUR,   DAY,  2 * DAY};
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(habits) && habits[i] < seconds)
        i++;
    return habits[i];
}

static task_t make_task(generator_t *generator)
{
    static const double sizes[] = {1, 1, 2, 4, 8, 16, 16, 32, 64};
    log_t *log = generator->log;
    task_t task = {0};
    task.program =
        programs[qbid_random_below(&generator->random, G_N_ELEMENTS(programs))];
    task.typical = CLAMP(20 * MINUTE * scatter(generator, 2.5), 20, DAY / 2);
    task.spread = 0.05 + uniform(generator);
    task.requested =
        round_request(task.typical * doublings(1 + 3 * uniform(generator)));
    task.cpus = sizes[skewed(generator, G_N_ELEMENTS(sizes))];
    task.failure_rate = 0.2 * uniform(generator);
    task.burst = 1 + 12 * uniform(generator) / sqrt(task.cpus);
    task.numbered = uniform(generator) < 0.4;
    task.name = log_add_text(log, log->texts, task.program);
    task.queue = generator->queues[(task.requested > 30 * MINUTE) +
                                   (task.requested > 12 * HOUR)];
    return task;
}

static void make_users(generator_t *generator, size_t count)
{
    static const char *const queues[] = {"short", "normal", "long"};
    log_t *log = generator->log;
    char name[32];
    for (size_t i = 0; i < G_N_ELEMENTS(queues); i++)
        generator->queues[i] = log_add_text(log, log->texts, queues[i]);
    for (int i = 0; i < GROUPS; i++) {
        g_snprintf(name, sizeof name, "lab%d", i + 1);
        generator->groups[i] = log_add_text(log, log->texts, name);
    }
    generator->tasks = g_new(task_t, count * TASKS_PER_USER);
    for (size_t i = 0; i < count * TASKS_PER_USER; i++)
        generator->tasks[i] = make_task(generator);
    for (size_t i = 0; i < count; i++) {
        g_snprintf(name, sizeof name, "user%02zu", i + 1);
        log_add_text(log, log->users, name);
    }
}

static void run_task(generator_t *generator, task_t *task, log_job_t *job)
{
    job->name = task->name;
    if (task->numbered) {
        char name[32];
        g_snprintf(name, sizeof name, "%s-%04u", task->program, ++task->runs);
        job->name = log_add_text(generator->log, generator->log->texts, name);
    }
    job->queue = task->queue;
    job->requested = task->requested;
    job->requested_cpus = job->given_cpus = (float)task->cpus;
    job->memory = task->cpus * 2 * GIB;

    double run_time = task->typical * scatter(generator, task->spread);
    double fate = uniform(generator);
    job->ending = QBID_COMPLETED;
    if (fate < task->failure_rate) {
        job->ending = QBID_FAILED;
        run_time = MIN(run_time, 10 * scatter(generator, 1.5));
    } else if (fate > 0.98) {
        job->ending = QBID_CANCELLED;
        run_time *= uniform(generator);
    }
    if (run_time >= task->requested)
        job->ending = QBID_TIMED_OUT;
    job->run_time = ceil(CLAMP(run_time, 1, task->requested));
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
static double add_burst(generator_t *generator, double time, size_t most)
{
    log_t *log = generator->log;
    size_t user = skewed(generator, log->user_count);
    task_t *task =
        &generator
             ->tasks[user * TASKS_PER_USER + skewed(generator, TASKS_PER_USER)];
    double drifted = task->typical * scatter(generator, 0.25);
    task->typical = CLAMP(drifted, task->requested / 64, task->requested * 0.7);
    size_t count =
        1 + (size_t)(task->burst * qbid_random_exponential(&generator->random));
    /* A script submits at once; a person waits for each result. */
    double pause = uniform(generator) < 0.5 ? 2 : task->typical + 5 * MINUTE;
    double submit = FIRST_MONDAY + favour_daytime(time);
    double work = 0;
    for (size_t i = 0; i < MIN(count, most); i++) {
        log_job_t *job = log_add_job(log);
        job->user = (uint32_t)user;
        job->group = generator->groups[user % GROUPS];
        job->submit = round(submit);
        run_task(generator, task, job);
        work += job->run_time * job->given_cpus;
        submit += pause * scatter(generator, 0.5);
    }
    return work;
}

typedef struct machine {
    const log_job_t *running[MACHINE_CPUS];
    log_job_t *waiting[LOOKAHEAD];
    size_t running_count, waiting_count;
    double free_cpus;
} machine_t;

static void finish_jobs(machine_t *machine, double now)
{
    size_t kept = 0;
    for (size_t i = 0; i < machine->running_count; i++)
        if (machine->running[i]->end <= now)
            machine->free_cpus += machine->running[i]->given_cpus;
        else
            machine->running[kept++] = machine->running[i];
    machine->running_count = kept;
}

static void start_jobs(machine_t *machine, double now)
{
    size_t kept = 0;
    for (size_t i = 0; i < machine->waiting_count; i++) {
        log_job_t *job = machine->waiting[i];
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
static void schedule(log_t *log)
{
    machine_t machine = {.free_cpus = MACHINE_CPUS};
    double now = 0;
    for (size_t next = 0; next < log->count || machine.waiting_count;) {
        bool has_room = next < log->count && machine.waiting_count < LOOKAHEAD;
        double arrival = has_room ? MAX(now, log->jobs[next].submit) : INFINITY;
        now = arrival;
        for (size_t i = 0; i < machine.running_count; i++)
            now = MIN(now, machine.running[i]->end);
        if (now == arrival)
            machine.waiting[machine.waiting_count++] = &log->jobs[next++];
        finish_jobs(&machine, now);
        start_jobs(&machine, now);
    }
}

log_t *log_generate(size_t count, uint64_t seed)
{
    log_t *log = log_new();
    log->title = g_strdup("a generated log");
    log->format = g_strdup("generated");
    log->synthetic = true;
    log->cpus = MACHINE_CPUS;

    generator_t generator = {.log = log};
    qbid_random_seed(&generator.random, seed, 0);
    make_users(&generator, MAX(LEAST_USERS, count / JOBS_PER_USER));
    double now = 0;
    double owed = 0; /* Processor seconds submitted ahead of the load. */
    while (log->count < count) {
        owed += add_burst(&generator, now, count - log->count);
        double paid = owed * uniform(&generator) / BURSTS_TO_CATCH_UP;
        owed -= paid;
        now += paid / (MACHINE_CPUS * LOAD);
    }
    g_free(generator.tasks);

    log_sort(log);
    schedule(log);
    log_number_jobs(log);
    return log;
}
