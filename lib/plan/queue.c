#include "plan/queue.h"

#include "core/array.h"
#include "core/numeric.h"

/* An expected end moves by at least this much, and this share of the run. */
#define LEAST_EXTENSION 60.0
#define LEAST_EXTENSION_SHARE 0.05

#define PACE_HALF_LIFE (90 * QB_SECONDS_PER_DAY)
#define LEAST_PATIENCE QB_SECONDS_PER_HOUR

uint32_t qb_planner_user_jobs(const qbid_planner_t *planner, uint64_t user)
{
    const uint32_t *count = qb_table_find(&planner->user_jobs, user);
    return count ? *count : 0;
}

static void unblock(void *data, uint64_t key)
{
    qbid_planner_t *planner = data;
    qb_planned_job_t *job = qb_table_find(&planner->jobs, key);
    if (--job->links.pending > 0)
        return;
    job->phase = QB_WAITING;
    job->ready = planner->now;
    qb_planner_line_up(planner, job);
}

void qb_planner_advance(qbid_planner_t *planner, double now)
{
    if (now > planner->now) {
        planner->store.charge = qbid_planner_charge(planner, now);
        planner->now = now;
    }
    qb_maintenance_drop_past(&planner->maintenance, planner->now);
    qb_graph_expire(&planner->dependencies, planner->now, unblock, planner);
}

bool qb_planner_reserve(qbid_planner_t *planner, size_t dependencies)
{
    size_t total = planner->jobs.count + 1;
    return qb_table_reserve(&planner->jobs, 1) &&
           qb_table_reserve(&planner->user_jobs, 1) &&
           qb_graph_reserve(&planner->dependencies, dependencies) &&
           qb_lineup_reserve(&planner->by_age, total) &&
           qb_lineup_reserve(&planner->by_head_rank, total) &&
           qb_lineup_reserve(&planner->by_backfill_rank, total) &&
           qb_lineup_reserve(&planner->running, total) &&
           qb_reserve(planner->proposals, planner->proposal_capacity, total);
}

qb_planned_job_t *qb_planner_add(qbid_planner_t *planner, uint64_t key,
                                 const qb_planned_job_t *job)
{
    qb_planned_job_t *added = qb_table_add(&planner->jobs, key);
    *added = *job;
    uint32_t *count = qb_table_find(&planner->user_jobs, job->user);
    if (!count)
        count = qb_table_add(&planner->user_jobs, job->user);
    ++*count;
    qb_graph_enter(&planner->dependencies, &added->links);
    return added;
}

qb_slot_t qb_running_slot(const qb_planned_job_t *job)
{
    return (qb_slot_t){
        .order = {0, job->expected_end, job->serial},
        .key = qb_table_key(job),
        .cpus = job->cpus,
        .power = job->power,
        .limit = job->start + job->request,
    };
}

typedef struct waiting_slots {
    qb_slot_t by_age, by_head_rank, by_backfill_rank;
} waiting_slots_t;

static waiting_slots_t waiting_slots(const qbid_planner_t *planner,
                                     const qb_planned_job_t *job)
{
    qb_placing_t placing = planner->kind->place(planner, job);
    qb_slot_t slot = {
        .order = {0, job->ready, job->serial},
        .key = qb_table_key(job),
        .cpus = job->cpus,
        .power = job->power,
        .hope = qb_min(placing.hope, job->request),
        .limit = job->request,
        .headroom = placing.headroom,
    };
    waiting_slots_t slots = {slot, slot, slot};
    /* Without the guard, a high standing could starve the others. */
    double standing = planner->kind->guarded ? job->merit.standing : 0;
    slots.by_head_rank.order =
        (qb_order_t){standing, placing.head_rank, job->serial};
    slots.by_backfill_rank.order =
        (qb_order_t){standing, placing.backfill_rank, job->serial};
    return slots;
}

void qb_planner_line_up(qbid_planner_t *planner, qb_planned_job_t *job)
{
    if (job->phase == QB_WAITING) {
        waiting_slots_t slots = waiting_slots(planner, job);
        qb_lineup_insert(&planner->by_age, &slots.by_age);
        qb_lineup_insert(&planner->by_head_rank, &slots.by_head_rank);
        qb_lineup_insert(&planner->by_backfill_rank, &slots.by_backfill_rank);
    } else if (job->phase == QB_RUNNING) {
        qb_slot_t slot = qb_running_slot(job);
        qb_lineup_insert(&planner->running, &slot);
        planner->used_cpus += job->cpus;
        planner->used_power += job->power;
    }
}

void qb_planner_step_out(qbid_planner_t *planner, qb_planned_job_t *job)
{
    if (job->phase == QB_WAITING) {
        waiting_slots_t slots = waiting_slots(planner, job);
        qb_lineup_remove(&planner->by_age, slots.by_age.order);
        qb_lineup_remove(&planner->by_head_rank, slots.by_head_rank.order);
        qb_lineup_remove(&planner->by_backfill_rank,
                         slots.by_backfill_rank.order);
    } else if (job->phase == QB_RUNNING) {
        qb_lineup_remove(&planner->running, qb_running_slot(job).order);
        planner->used_cpus -= job->cpus;
        planner->used_power -= job->power;
    } else {
        qb_graph_detach(&planner->dependencies, &job->links);
    }
}

/*
 * The pace follows real run times alone. A scale taken from the backlog would
 * grow with the very waits that it is meant to bound.
 */
static void note_run(qbid_planner_t *planner, const qb_planned_job_t *job)
{
    qb_pace_t *pace = &planner->pace;
    double run_time =
        qb_min(planner->now - job->start, planner->settings.max_patience);
    if (run_time == 0)
        return;
    double half_lives = (planner->now - pace->updated) / PACE_HALF_LIFE;
    double weight = job->cpus * run_time;
    pace->weight = pace->weight * qb_exp(-QB_LN2 * half_lives) + weight;
    pace->run_time += (run_time - pace->run_time) * (weight / pace->weight);
    pace->updated = planner->now;
}

void qb_planner_remove(qbid_planner_t *planner, qb_planned_job_t *job)
{
    if (job->phase == QB_RUNNING)
        note_run(planner, job);
    qb_planner_step_out(planner, job);
    uint32_t *count = qb_table_find(&planner->user_jobs, job->user);
    if (--*count == 0)
        qb_table_remove(&planner->user_jobs, count);
    qb_graph_leave(&planner->dependencies, job->links.name, unblock, planner);
    qb_table_remove(&planner->jobs, job);
}

/* The expected end always lies ahead, however coarse the clock has become. */
static void expect_end(const qbid_planner_t *planner, qb_planned_job_t *job,
                       double run_time)
{
    job->expected_end =
        qb_max(job->start + run_time, nextafter(planner->now, INFINITY));
}

void qb_planner_time_start(const qbid_planner_t *planner, qb_planned_job_t *job)
{
    job->start = planner->now;
    double run_time = qb_min(planner->kind->expect(job, 0), QB_LONGEST_RUN);
    expect_end(planner, job, qb_min(run_time, job->request));
}

static void extend(qbid_planner_t *planner, qb_planned_job_t *job)
{
    qb_planner_step_out(planner, job);
    double elapsed = planner->now - job->start;
    double least = qb_max(LEAST_EXTENSION, LEAST_EXTENSION_SHARE * elapsed);
    job->extensions++;
    double run_time =
        qb_clamp(planner->kind->expect(job, elapsed), elapsed + least,
                 elapsed + qb_max(least, QB_LONGEST_RUN));
    if (planner->now < job->start + job->request)
        run_time = qb_min(run_time, job->request);
    expect_end(planner, job, run_time);
    qb_planner_line_up(planner, job);
}

void qb_planner_extend(qbid_planner_t *planner)
{
    const qb_slot_t *first = NULL;
    while ((first = qb_lineup_first(&planner->running)) &&
           first->order.rank <= planner->now)
        extend(planner, qb_table_find(&planner->jobs, first->key));
}

double qb_planner_patience(const qbid_planner_t *planner)
{
    return qb_clamp(planner->settings.patience * planner->pace.run_time,
                    LEAST_PATIENCE, planner->settings.max_patience);
}
