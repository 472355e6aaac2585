#include "replay/simulation.h"

#include "log/tasks.h"

#include <qbid/random.h>

#include <math.h>

/* Shaking delays each submit by fewer whole seconds than this. */
#define SHAKE 60

#define PROGRESS_STEP 1024

#define TRY(call)                       \
    do {                                \
        qbid_status_t status_ = (call); \
        if (status_ != QBID_OK)         \
            return status_;             \
    } while (0)

typedef struct simulation {
    const scenario_t *scenario;
    const replay_job_t *jobs;
    schedule_t *schedule;
    qbid_planner_t *planner;
    qbid_profiler_t *profiler;
    qbid_job_t *job;
    qbid_forecast_t *forecast;
    qbid_ticket_t *tickets;
    GArray *arrivals;   /* Job numbers, in the order of their submits. */
    GSequence *running; /* Jobs, in the order of their ends. */
    double now;
    qbid_error_t *err;
} simulation_t;

static schedule_t new_schedule(const workload_t *workload)
{
    schedule_t schedule = {g_new(double, workload->count),
                           g_new(double, workload->count)};
    for (size_t i = 0; i < workload->count; i++) {
        schedule.submit[i] = workload->jobs[i].record->submit;
        schedule.start[i] = NAN;
    }
    return schedule;
}

schedule_t schedule_from_log(const workload_t *workload)
{
    schedule_t schedule = new_schedule(workload);
    for (size_t i = 0; i < workload->count; i++) {
        const log_job_t *record = workload->jobs[i].record;
        if (!isnan(record->start))
            schedule.start[i] = fmax(record->start, record->submit);
    }
    return schedule;
}

void schedule_clear(schedule_t *schedule)
{
    g_free(schedule->submit);
    g_free(schedule->start);
    g_free(schedule->first_refusal);
}

static int compare(double a, double b, size_t first, size_t second)
{
    if (a != b)
        return a < b ? -1 : 1;
    return (first > second) - (first < second);
}

static int by_submit(const void *left, const void *right, void *data)
{
    const double *submit = data;
    size_t a = *(const size_t *)left;
    size_t b = *(const size_t *)right;
    return compare(submit[a], submit[b], a, b);
}

static size_t number_of(const simulation_t *sim, const replay_job_t *job)
{
    return (size_t)(job - sim->jobs);
}

static double end_of(const simulation_t *sim, size_t number)
{
    return sim->schedule->start[number] + sim->jobs[number].run_time;
}

static int by_end(const void *left, const void *right, void *data)
{
    size_t a = number_of(data, left);
    size_t b = number_of(data, right);
    return compare(end_of(data, a), end_of(data, b), a, b);
}

static void order_arrivals(simulation_t *sim)
{
    const scenario_t *scenario = sim->scenario;
    double *submit = sim->schedule->submit;
    qbid_random_t random;
    qbid_random_seed(&random, scenario->seed, 0);
    for (size_t i = 0; i < scenario->workload->count; i++) {
        if (scenario->shaken)
            submit[i] += (double)qbid_random_below(&random, SHAKE);
        g_array_append_val(sim->arrivals, i);
    }
    g_array_sort_with_data(sim->arrivals, by_submit, submit);
}

static qbid_status_t set_up(simulation_t *sim)
{
    const scenario_t *scenario = sim->scenario;
    void *log = (void *)scenario->workload->log;
    qbid_error_t *err = sim->err;
    TRY(qbid_job_new(&sim->job, err));
    TRY(qbid_planner_new(scenario->planner, scenario->options, &sim->planner,
                         err));
    TRY(qbid_planner_set_capacity(sim->planner, scenario->workload->cpus, err));
    TRY(qbid_planner_set_power_cap(sim->planner, scenario->power_cap, err));
    TRY(qbid_planner_set_policy(sim->planner, scenario->policy, err));
    qbid_planner_set_time_zone(sim->planner, log_zone_offset, log);
    if (!scenario->model)
        return QBID_OK;
    TRY(qbid_forecast_new(&sim->forecast, err));
    if (strcmp(scenario->model, CLAIRVOYANT) == 0)
        return QBID_OK;
    TRY(qbid_profiler_new(scenario->model, NULL, &sim->profiler, err));
    qbid_profiler_set_time_zone(sim->profiler, log_zone_offset, log);
    return QBID_OK;
}

/* Only what was known at submit. */
static qbid_status_t describe(simulation_t *sim, size_t number)
{
    const replay_job_t *job = &sim->jobs[number];
    const audience_t *audience = sim->scenario->audience;
    TRY(log_fill_job(sim->scenario->workload->log, job->record, sim->job,
                     sim->err));
    /* Each record is one job here. */
    qbid_job_unset_number(sim->job, QBID_JOB_TASKS);
    TRY(qbid_job_set_number(sim->job, QBID_JOB_WALL_TIME, job->request,
                            sim->err));
    double deadline =
        audience
            ? audience_deadline(audience, number, sim->schedule->submit[number])
            : NAN;
    if (isnan(deadline))
        return QBID_OK;
    return qbid_job_set_number(sim->job, QBID_JOB_DEADLINE, deadline, sim->err);
}

static qbid_status_t refuse(simulation_t *sim, size_t number)
{
    if (sim->schedule->refused++ == 0)
        sim->schedule->first_refusal = g_strdup_printf(
            "job %s: %s", sim->jobs[number].record->id, sim->err->message);
    if (!sim->profiler)
        return QBID_OK;
    return qbid_profiler_cancel(sim->profiler, sim->tickets[number], sim->err);
}

static qbid_status_t submit(simulation_t *sim, size_t number)
{
    const replay_job_t *job = &sim->jobs[number];
    TRY(describe(sim, number));
    if (sim->profiler)
        TRY(submit_task(sim->profiler, sim->job, job->task, sim->now,
                        sim->forecast, &sim->tickets[number], sim->err));
    else if (sim->forecast)
        TRY(qbid_forecast_set_wall_time(sim->forecast, job->run_time,
                                        job->request, sim->err));
    qbid_status_t status = qbid_planner_submit(
        sim->planner, number, sim->job, sim->forecast, sim->now, sim->err);
    return status == QBID_ERR_REFUSED ? refuse(sim, number) : status;
}

/* In a long queue, the profiler may have let a ticket expire. */
static qbid_status_t unless_expired(qbid_status_t status)
{
    return status == QBID_ERR_NOT_FOUND ? QBID_OK : status;
}

static qbid_status_t start(simulation_t *sim, size_t number)
{
    sim->schedule->start[number] = sim->now;
    g_sequence_insert_sorted(sim->running, (void *)&sim->jobs[number], by_end,
                             sim);
    if (sim->profiler)
        TRY(unless_expired(qbid_profiler_start(
            sim->profiler, sim->tickets[number], 0, sim->now, sim->err)));
    return qbid_planner_start(sim->planner, number, sim->now, sim->err);
}

static qbid_status_t hear_report(simulation_t *sim, size_t number,
                                 const qbid_outcome_t *outcome)
{
    const audience_t *audience = sim->scenario->audience;
    double said =
        audience_report(audience, number,
                        audience_satisfaction(audience, number, outcome->submit,
                                              outcome->start));
    if (isnan(said))
        return QBID_OK;
    TRY(describe(sim, number));
    return qbid_planner_report(sim->planner, sim->job, outcome, said, sim->err);
}

static qbid_status_t finish(simulation_t *sim, size_t number)
{
    const replay_job_t *job = &sim->jobs[number];
    qbid_outcome_t outcome = QBID_OUTCOME(
        job->record->ending, sim->schedule->start[number], sim->now);
    outcome.present |= QBID_OUTCOME_SUBMIT;
    outcome.submit = sim->schedule->submit[number];
    if (job->run_time < job->record->run_time)
        outcome.ending = QBID_TIMED_OUT;
    if (sim->profiler)
        TRY(unless_expired(qbid_profiler_finish(
            sim->profiler, sim->tickets[number], &outcome, sim->err)));
    /* The other planners would learn from reports, but not act on them. */
    if (sim->scenario->audience &&
        strcmp(sim->scenario->planner, "satisfaction") == 0)
        TRY(hear_report(sim, number, &outcome));
    return qbid_planner_finish(sim->planner, number, sim->now, sim->err);
}

/* Ends the jobs that are due, and gives the time of the next end. */
static qbid_status_t finish_due(simulation_t *sim, double *next_end)
{
    *next_end = INFINITY;
    while (!g_sequence_is_empty(sim->running)) {
        GSequenceIter *first = g_sequence_get_begin_iter(sim->running);
        size_t number = number_of(sim, g_sequence_get(first));
        if (end_of(sim, number) > sim->now) {
            *next_end = end_of(sim, number);
            break;
        }
        g_sequence_remove(first);
        TRY(finish(sim, number));
    }
    return QBID_OK;
}

/* Submits the jobs that are due, and gives the time of the next submit. */
static qbid_status_t submit_due(simulation_t *sim, guint *arrived,
                                double *next_submit)
{
    *next_submit = INFINITY;
    for (; *arrived < sim->arrivals->len; ++*arrived) {
        size_t number = g_array_index(sim->arrivals, size_t, *arrived);
        if (sim->schedule->submit[number] > sim->now) {
            *next_submit = sim->schedule->submit[number];
            break;
        }
        TRY(submit(sim, number));
        if (*arrived % PROGRESS_STEP == PROGRESS_STEP - 1)
            sim->scenario->progress(PROGRESS_STEP,
                                    sim->scenario->progress_data);
    }
    return QBID_OK;
}

static qbid_status_t run(simulation_t *sim)
{
    guint arrived = 0;
    sim->now = sim->schedule->submit[g_array_index(sim->arrivals, size_t, 0)];
    while (isfinite(sim->now)) {
        double next_end = 0;
        double next_submit = 0;
        TRY(finish_due(sim, &next_end));
        TRY(submit_due(sim, &arrived, &next_submit));
        qbid_plan_t plan = {.size = sizeof plan};
        TRY(qbid_planner_plan(sim->planner, sim->now, &plan, sim->err));
        for (uint32_t i = 0; i < plan.count; i++) {
            TRY(start(sim, (size_t)plan.keys[i]));
            next_end = fmin(next_end, end_of(sim, (size_t)plan.keys[i]));
        }
        sim->now = fmin(fmin(next_end, next_submit), plan.wake);
    }
    return QBID_OK;
}

qbid_status_t simulate(const scenario_t *scenario, schedule_t *schedule,
                       qbid_error_t *err)
{
    *schedule = new_schedule(scenario->workload);
    simulation_t sim = {
        .scenario = scenario,
        .jobs = scenario->workload->jobs,
        .schedule = schedule,
        .tickets = g_new(qbid_ticket_t, scenario->workload->count),
        .arrivals = g_array_new(FALSE, FALSE, sizeof(size_t)),
        .running = g_sequence_new(NULL),
        .err = err,
    };
    order_arrivals(&sim);
    qbid_status_t status = set_up(&sim);
    if (status == QBID_OK)
        status = run(&sim);
    g_sequence_free(sim.running);
    g_array_unref(sim.arrivals);
    g_free(sim.tickets);
    qbid_forecast_free(sim.forecast);
    qbid_job_free(sim.job);
    qbid_profiler_free(sim.profiler);
    qbid_planner_free(sim.planner);
    return status;
}
