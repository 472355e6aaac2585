#include "plan/state/save.h"

#include "core/error.h"
#include "core/numeric.h"
#include "plan/kinds/kinds.h"
#include "plan/queue/records.h"
#include "plan/queue/runs.h"
#include "plan/state/fields.h"

static void put_machine(qb_writer_t *writer, const qbid_planner_t *planner)
{
    qb_put_cluster(writer, planner->machine.cluster);
    qb_put_u8(writer, planner->machine.described);
    qb_put_u8(writer, planner->machine.closed);
    const qb_store_t *store = &planner->store;
    qb_put_f64(writer, store->capacity);
    qb_put_f64(writer, store->charge);
    qb_put_f64(writer, store->period);
    qb_put_u32(writer, (uint32_t)store->steps);
    qb_put_f64s(writer, store->supply, store->steps);
}

static void put_clock(qb_writer_t *writer, const qbid_planner_t *planner)
{
    qb_put_f64(writer, planner->event_time);
    qb_put_f64(writer, planner->store_time);
    qb_put_f64(writer, planner->priority_time);
    qb_put_u8(writer, planner->changed);
    qb_put_u32(writer, (uint32_t)planner->edges_passed);
    qb_put_unbounded(writer, planner->full_pass.due);
    qb_put_f64(writer, planner->full_pass.last);
    qb_put_unbounded(writer, planner->backfill_pass.due);
    qb_put_f64(writer, planner->backfill_pass.last);
}

static void put_usage(qb_writer_t *writer, const qb_fair_share_t *shares)
{
    qb_put_u32(writer, (uint32_t)shares->users);
    for (const qb_association_t *it = shares->all;
         it < shares->all + shares->count; it++) {
        if (!it->user)
            continue;
        qb_put_text(writer, it->account);
        qb_put_u64(writer, it->user);
        qb_put_f64(writer, it->usage);
        qb_put_f64(writer, it->updated);
        qb_put_f64(writer, it->factor);
    }
}

static void put_arrays(qb_writer_t *writer, const qbid_planner_t *planner)
{
    uint32_t count = 0;
    const qb_tree_node_t *node = NULL;
    for (node = planner->arrays.first; node; node = qb_tree_next(node))
        count++;
    qb_put_u32(writer, count);
    for (node = planner->arrays.first; node; node = qb_tree_next(node)) {
        const qb_plan_array_t *array =
            qb_tree_record(node, qb_plan_array_t, node);
        qb_put_u64(writer, node->key.tie);
        qb_put_u32(writer, array->tasks);
        qb_put_u32(writer, array->throttle);
        qb_put_u64(writer, array->waiter ? array->waiter->name : 0);
        qb_put_waiter(writer, array->waiter);
    }
}

static void put_forecast(qb_writer_t *writer, const qbid_forecast_t *forecast)
{
    qb_put_f64(writer, forecast->wall_time);
    qb_put_f64(writer, forecast->mean);
    qb_put_f64(writer, forecast->mean_inverse);
    qb_put_u32(writer, forecast->knots);
    qb_put_f32s(writer, forecast->levels, forecast->knots);
    qb_put_f32s(writer, forecast->times, forecast->knots);
}

static void put_score(qb_writer_t *writer, const qb_plan_score_t *score)
{
    qb_put_f64(writer, score->priority);
    qb_put_f64(writer, score->weight);
    qb_put_u8(writer, score->timed);
    if (score->timed)
        qb_put_f32s(writer, score->satisfaction, QB_SCORE_KNOTS);
}

static void put_request(qb_writer_t *writer, const qb_request_t *request)
{
    qb_put_u32(writer, request->nodes);
    qb_put_u32(writer, request->processes);
    qb_put_u8(writer, request->exclusive);
    qb_put_u8(writer, request->unknown_power);
    qb_put_text(writer, request->features);
    qb_put_text(writer, request->reservation);
    qb_put_u32(writer, request->count);
    for (size_t i = 0; i < request->count; i++) {
        qb_put_u32(writer, request->asks[i].resource);
        qb_put_u64(writer, (uint64_t)request->asks[i].in_all);
        qb_put_u64(writer, (uint64_t)request->asks[i].per_node);
    }
}

static void put_history(qb_writer_t *writer, const qb_plan_history_t *history)
{
    qb_put_u64(writer, history->serial);
    qb_put_f64(writer, history->submit);
    qb_put_f64(writer, history->ready);
    qb_put_unbounded(writer, history->held);
    qb_put_unbounded(writer, qb_max(history->deferred, -QB_MAX_MAGNITUDE));
    qb_put_u8(writer, history->has_priority * QB_PLAN_HAS_PRIORITY |
                          history->is_sample * QB_PLAN_IS_SAMPLE);
    qb_put_f64(writer, history->priority);
    qb_put_f64(writer, history->weight);
    qb_put_f64(writer, history->site_factor);
}

static void put_run(qb_writer_t *writer, const qbid_planner_t *planner,
                    const qb_plan_run_t *run)
{
    const qb_claim_t *claim = &run->hold.claim;
    size_t width = planner->machine.width;
    qb_put_u32(writer, run->entry);
    qb_put_u8(writer, run->backfilled);
    qb_put_u32(writer, claim->count);
    for (size_t i = 0; i < claim->count; i++) {
        qb_put_u32(writer, claim->nodes[i]);
        for (size_t column = 0; column < width; column++)
            qb_put_u64(writer, (uint64_t)claim->amounts[i * width + column]);
    }
}

static void put_job(qb_writer_t *writer, const qbid_planner_t *planner,
                    const qb_plan_job_t *job)
{
    const qb_plan_owner_t *owner = job->entries[0].owner;
    qb_put_u32(writer, job->entry_count);
    qb_put_text(writer, job->id);
    qb_put_u64(writer, job->key);
    qb_put_u32(writer, job->tasks);
    qb_put_u64(writer, job->name);
    qb_put_u64(writer, owner->user->hash);
    qb_put_text(writer, owner->user->name);
    qb_put_text(writer, owner->account);
    qb_put_text(writer, owner->qos);
    put_request(writer, &job->entries[0].shape->request);
    for (size_t i = 0; i < job->entry_count; i++) {
        qb_put_u32(writer, job->entries[i].shape->partition);
        qb_put_f64(writer, job->entries[i].width);
    }
    qb_put_f64(writer, job->earliest);
    put_history(writer, &job->history);
    qb_put_unbounded(writer, job->request);
    qb_put_unbounded(writer, job->deadline);
    put_score(writer, &job->score);
    put_forecast(writer, &job->forecast);
    qb_put_u8(writer, job->run != NULL);
    if (job->run) {
        qb_put_f64(writer, job->start);
        qb_put_f64(writer, qb_run_end(job->run));
        qb_put_u32(writer, job->extensions);
        put_run(writer, planner, job->run);
    }
    qb_put_waiter(writer, job->waiter);
}

/* They say where each job goes that starts before the next plan. */
static void put_proposals(qb_writer_t *writer, const qbid_planner_t *planner)
{
    QB_PLAN_EACH (&planner->proposals, qb_plan_run_t, run) {
        const qb_plan_job_t *job = qb_record_find_job(planner, run->key);
        if (!job || job->run || !qb_run_is_for(run, job))
            continue;
        qb_put_u8(writer, true);
        qb_put_u64(writer, run->key);
        put_run(writer, planner, run);
    }
    qb_put_u8(writer, false);
}

void qb_plan_write(const void *handle, qb_writer_t *writer)
{
    const qbid_planner_t *planner = handle;
    size_t mark = qb_begin_section(writer, "PLAN", QB_PLAN_STATE_VERSION);
    qb_put_text(writer, planner->kind->name);
    qb_put_settings(writer, qb_plan_schema, &planner->settings);
    qb_put_settings(writer, planner->kind->schema, &planner->settings);
    qb_put_text(writer, qbid_policy_text(planner->policy));
    put_machine(writer, planner);
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "JOBS", QB_PLAN_STATE_VERSION);
    qb_put_f64(writer, planner->now);
    put_clock(writer, planner);
    put_usage(writer, &planner->shares);
    put_arrays(writer, planner);
    qb_put_u32(writer, (uint32_t)planner->jobs.count);
    QB_PLAN_EACH (&planner->jobs, qb_plan_job_t, job)
        put_job(writer, planner, job);
    qb_put_graph(writer, &planner->graph);
    put_proposals(writer, planner);
    qb_put_u64(writer, planner->serial);
    qb_put_f64(writer, planner->typical.run_time);
    qb_put_f64(writer, planner->typical.weight);
    qb_put_f64(writer, planner->typical.updated);
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "SATI", 1);
    qb_put_models(writer, &planner->models);
    qb_end_section(writer, mark);
}
