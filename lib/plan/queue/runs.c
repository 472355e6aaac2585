#include "plan/queue/runs.h"

#include "core/numeric.h"
#include "plan/queue/limits.h"
#include "plan/queue/shapes.h"

/* An expected end moves by at least this much, and this share of the run. */
#define LEAST_EXTENSION 60.0
#define LEAST_EXTENSION_SHARE 0.05

#define TYPICAL_HALF_LIFE (90 * QB_SECONDS_PER_DAY)

/* Jobs without a limit end after all times, in the order of their starts. */
#define NO_LIMIT (4 * QBID_MAX_TIME)

static void keep_spare(qbid_planner_t *planner, qb_plan_run_t *run)
{
    run->next = planner->spare_runs;
    planner->spare_runs = run;
    planner->spare_run_count++;
}

bool qb_run_reserve(qbid_planner_t *planner, size_t jobs)
{
    while (planner->spare_run_count + planner->counts[QB_PLAN_RUNNING] < jobs) {
        qb_plan_run_t *run = qb_slab_take(&planner->slab, sizeof *run);
        if (!run)
            return false;
        keep_spare(planner, run);
    }
    return true;
}

qb_plan_run_t *qb_run_new(qbid_planner_t *planner, qb_plan_shape_t *shape,
                          uint32_t entry, uint64_t key)
{
    qb_plan_run_t *run = planner->spare_runs;
    if (run) {
        planner->spare_runs = run->next;
        planner->spare_run_count--;
    } else if (!(run = qb_slab_take(&planner->slab, sizeof *run))) {
        return NULL;
    }
    *run = (qb_plan_run_t){.hold.claim.demand = &shape->demand,
                           .shape = shape,
                           .key = key,
                           .entry = entry};
    shape->references++;
    return run;
}

void qb_run_free(qbid_planner_t *planner, qb_plan_run_t *run)
{
    if (!run)
        return;
    qb_claim_release(&planner->timeline, &run->hold.claim);
    qb_shape_drop(planner, run->shape);
    keep_spare(planner, run);
}

bool qb_run_is_countable(const qbid_planner_t *planner,
                         const qb_plan_run_t *run)
{
    const qb_timeline_t *timeline = &planner->timeline;
    const qb_claim_t *claim = &run->hold.claim;
    for (size_t i = 0; i < claim->demand->count; i++) {
        const qb_need_t *need = &claim->demand->needs[i];
        int64_t most =
            need->resource == QB_CPU ? QB_ENDLESS / 1024 : QB_ENDLESS;
        if (need->total > most - timeline->used[need->resource])
            return false;
    }
    size_t width = planner->machine.width;
    for (size_t i = 0; i < claim->count * width; i++)
        if (claim->amounts[i] >
            QB_ENDLESS +
                timeline->free[claim->nodes[i / width] * width + i % width])
            return false;
    return true;
}

double qb_run_length(const qbid_planner_t *planner, const qb_plan_job_t *job)
{
    return qb_min(qb_min(qb_plan_expect(planner, job, 0), QB_LONGEST_RUN),
                  job->request);
}

/* The expected end always lies ahead, however coarse the clock has become. */
static double ahead(const qbid_planner_t *planner, double end)
{
    return end > planner->now ? end : nextafter(planner->now, INFINITY);
}

static double requested_end(const qb_plan_job_t *job, double start)
{
    return start + qb_min(job->request, NO_LIMIT);
}

void qb_run_hold(qbid_planner_t *planner, qb_plan_run_t *run, double start,
                 double expected_end)
{
    const qb_plan_job_t *job = run->job;
    const double ends[QB_VIEWS] = {expected_end, requested_end(job, start)};
    qb_timeline_hold(&planner->timeline, &run->hold, ends,
                     job->history.serial + (run->key - job->key));
    qb_limits_count(planner, run, 1);
}

void qb_run_let_go(qbid_planner_t *planner, qb_plan_run_t *run)
{
    qb_timeline_let_go(&planner->timeline, &run->hold);
    qb_limits_count(planner, run, -1);
}

void qb_run_settle_store(qbid_planner_t *planner)
{
    planner->store.charge = qbid_planner_charge(planner, planner->now);
    planner->store_time = qb_max(planner->store_time, planner->now);
}

/* Thousandths of processors that a running job's fair share is charged. */
static int64_t rate_of(const qbid_planner_t *planner, const qb_plan_job_t *job)
{
    const qb_plan_entry_t *entry = &job->entries[job->run->entry];
    double cpus =
        planner->kind->charges_cpus ? qb_plan_cpus(entry) : entry->width;
    return qb_units_needed(qb_min(cpus, QB_MAX_CPUS), QB_THOUSANDTHS);
}

static void count(qbid_planner_t *planner, const qb_plan_job_t *job,
                  int64_t sign)
{
    uint32_t association = job->entries[0].owner->association;
    if (association != QB_NONE)
        planner->shares.all[association].rate += sign * rate_of(planner, job);
    planner->counts[QB_PLAN_RUNNING] += (uint64_t)sign;
    job->entries[0].owner->user->running += (uint64_t)sign;
    planner->changed = true;
    if (job->array)
        job->array->running += (uint32_t)sign;
}

/* Brings the store and the usage up to a change in what runs. */
static void charge(qbid_planner_t *planner, const qb_plan_job_t *job,
                   int64_t sign, double time)
{
    uint32_t association = job->entries[0].owner->association;
    if (association != QB_NONE)
        qb_fair_share_charge(&planner->shares, association, 0,
                             sign * rate_of(planner, job), time);
    qb_run_settle_store(planner);
}

void qb_run_resume(qbid_planner_t *planner, qb_plan_job_t *job,
                   qb_plan_run_t *run, double expected_end)
{
    job->state = QB_PLAN_RUNNING;
    job->run = run;
    run->job = job;
    count(planner, job, 1);
    qb_run_hold(planner, run, job->start, expected_end);
}

void qb_run_start(qbid_planner_t *planner, qb_plan_job_t *job,
                  qb_plan_run_t *run, double start)
{
    job->run = run;
    job->start = start;
    charge(planner, job, 1, start);
    qb_run_resume(planner, job, run, start + qb_run_length(planner, job));
}

/*
 * The typical run time follows real run times alone. A scale taken from the
 * backlog would grow with the very waits that it is meant to bound.
 */
static void note_run(qbid_planner_t *planner, const qb_plan_job_t *job,
                     double end)
{
    qb_plan_typical_t *typical = &planner->typical;
    double run_time = qb_min(end - job->start, planner->settings.max_patience);
    if (run_time <= 0)
        return;
    double half_lives =
        qb_max(planner->now - typical->updated, 0) / TYPICAL_HALF_LIFE;
    double weight =
        job->entries[job->run->entry].width * QB_THOUSANDTHS * run_time;
    typical->weight = typical->weight * qb_exp(-QB_LN2 * half_lives) + weight;
    if (weight > 0)
        typical->run_time +=
            (run_time - typical->run_time) * (weight / typical->weight);
    typical->updated = planner->now;
}

void qb_run_stop(qbid_planner_t *planner, qb_plan_job_t *job, double end)
{
    note_run(planner, job, end);
    charge(planner, job, -1, qb_max(end, job->start));
    count(planner, job, -1);
    qb_run_let_go(planner, job->run);
    qb_run_free(planner, job->run);
    job->run = NULL;
    job->extensions = 0;
    job->state = QB_PLAN_OUTSIDE;
}

void qb_run_retime(qbid_planner_t *planner, qb_plan_job_t *job)
{
    job->extensions = 0;
    planner->changed = true;
    qb_timeline_move_end(&planner->timeline, &job->run->hold, QB_BY_FORECASTS,
                         job->start + qb_run_length(planner, job));
    qb_timeline_move_end(&planner->timeline, &job->run->hold, QB_BY_REQUESTS,
                         requested_end(job, job->start));
}

static void extend(qbid_planner_t *planner, qb_plan_job_t *job)
{
    double elapsed = planner->now - job->start;
    double least = qb_max(LEAST_EXTENSION, LEAST_EXTENSION_SHARE * elapsed);
    job->extensions++;
    double run_time =
        qb_clamp(qb_plan_expect(planner, job, elapsed), elapsed + least,
                 elapsed + qb_max(least, QB_LONGEST_RUN));
    if (planner->now < job->start + job->request)
        run_time = qb_min(run_time, job->request);
    qb_timeline_move_end(&planner->timeline, &job->run->hold, QB_BY_FORECASTS,
                         ahead(planner, job->start + run_time));
}

void qb_run_extend_all(qbid_planner_t *planner)
{
    const qb_tree_t *ends = &planner->timeline.changes[QB_BY_FORECASTS];
    while (ends->first && ends->first->key.rank <= planner->now)
        extend(planner, qb_run_at(ends->first)->job);
}

void qb_run_drop_proposals(qbid_planner_t *planner)
{
    qb_plan_run_t **run = NULL;
    while ((run = qb_table_oldest(&planner->proposals))) {
        qb_run_free(planner, *run);
        qb_table_remove(&planner->proposals, run);
    }
}
