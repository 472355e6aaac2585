/* Making a planner, and asking it for a plan. */
#include "plan/planner.h"

#include "core/collections/array.h"
#include "core/error.h"
#include "core/numeric.h"
#include "core/record.h"
#include "core/text/text.h"
#include "plan/kinds/kinds.h"
#include "plan/queue/clock.h"
#include "plan/queue/records.h"
#include "plan/round/round.h"

#include <stdlib.h>

/* Enough for a head's two reservations in each of a few lanes. */
#define LEAST_PENDING 8

/* Sets the pointers from a planner's parts to its other parts. */
static void connect(qbid_planner_t *planner)
{
    planner->timeline.machine = &planner->machine;
    planner->timeline.slab = &planner->slab;
    planner->graph.data = planner;
}

static qb_table_t *table_at(qbid_planner_t *planner, size_t index)
{
    qb_table_t *const tables[] = {&planner->jobs,      &planner->users,
                                  &planner->owners,    &planner->shapes,
                                  &planner->bins,      &planner->lanes,
                                  &planner->groups,    &planner->gauges,
                                  &planner->proposals, NULL};
    return tables[index];
}

qbid_planner_t *qb_planner_create(const qb_plan_kind_t *kind)
{
    qbid_planner_t *planner = calloc(1, sizeof *planner);
    if (!planner)
        return NULL;
    planner->kind = kind;
    planner->now = planner->event_time = planner->store_time =
        planner->typical.updated = -QB_MAX_MAGNITUDE;
    planner->priority_time = QB_MAX_MAGNITUDE;
    planner->full_pass = planner->backfill_pass =
        (qb_site_timer_t){INFINITY, -QBID_MAX_TIME};
    for (size_t i = 0; table_at(planner, i); i++)
        qb_table_init(table_at(planner, i), sizeof(void *));
    qb_graph_init(&planner->graph, qb_record_notify, planner);
    return planner;
}

qbid_status_t qb_planner_adopt_cluster(qbid_planner_t *planner,
                                       qbid_cluster_t *cluster,
                                       qbid_error_t *err)
{
    QB_TRY(qb_machine_init(&planner->machine, cluster, err));
    for (size_t i = 0; i < cluster->partition_count; i++)
        planner->top_partition =
            qb_max(planner->top_partition, cluster->partitions[i].is.priority);
    for (size_t i = 0; i < cluster->qos_count; i++)
        planner->top_qos = qb_max(planner->top_qos, cluster->qos[i].priority);
    planner->node_sets =
        calloc(2 * planner->machine.words + 1, sizeof(uint64_t));
    if (!planner->node_sets ||
        !qb_timeline_init(&planner->timeline, &planner->machine,
                          &planner->slab) ||
        !qb_reserve(planner->pending, planner->pending_capacity,
                    LEAST_PENDING) ||
        !qb_fair_share_init(&planner->shares, cluster,
                            planner->settings.half_life))
        return qb_fail_memory(err);
    return QBID_OK;
}

void qb_planner_swap(qbid_planner_t *a, qbid_planner_t *b)
{
    unsigned char *left = (unsigned char *)a;
    unsigned char *right = (unsigned char *)b;
    /* A planner is too large for the stack of a host's thread. */
    for (size_t i = 0; i < sizeof *a; i++) {
        unsigned char byte = left[i];
        left[i] = right[i];
        right[i] = byte;
    }
    connect(a);
    connect(b);
}

qbid_status_t qbid_planner_new(const char *name, const qbid_options_t *options,
                               qbid_planner_t **out, qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    const qb_plan_kind_t *kind = NULL;
    QB_TRY(qb_plan_find_kind(name, &kind, err));
    qb_plan_settings_t settings = {0};
    qb_model_settings_t model_settings = {0};
    const qb_settings_t parts[] = {{kind->schema, &settings},
                                   {qb_plan_schema, &settings},
                                   {qb_model_schema, &model_settings}};
    QB_TRY(qb_options_apply(options, parts, QB_COUNT(parts), err));

    qbid_planner_t *planner = qb_planner_create(kind);
    if (!planner)
        return qb_fail_memory(err);
    planner->settings = settings;
    planner->models.settings = model_settings;
    qbid_random_seed(&planner->models.random, settings.seed, 0);
    qbid_cluster_t *pool = NULL;
    qbid_status_t status = qbid_cluster_new(&pool, err);
    if (status == QBID_OK)
        status = qb_planner_adopt_cluster(planner, pool, err);
    if (status == QBID_OK)
        *out = planner;
    else
        qbid_planner_free(planner);
    return status;
}

void qbid_planner_free(qbid_planner_t *planner)
{
    if (!planner)
        return;
    QB_PLAN_EACH (&planner->jobs, qb_plan_job_t, job)
        free(job->waiter);
    for (const qb_tree_node_t *node = planner->arrays.first; node;
         node = qb_tree_next(node))
        free(qb_tree_record(node, qb_plan_array_t, node)->waiter);
    for (size_t i = 0; table_at(planner, i); i++)
        qb_table_release(table_at(planner, i));
    qbid_policy_free(planner->policy);
    qb_graph_release(&planner->graph);
    qb_fair_share_release(&planner->shares);
    qb_timeline_release(&planner->timeline);
    qb_machine_release(&planner->machine);
    qb_slab_release(&planner->slab);
    qb_slab_release(&planner->gauge_slab);
    qb_models_release(&planner->models);
    free(planner->keys);
    free(planner->pending);
    free(planner->node_sets);
    free(planner);
}

static uint32_t as_count(uint64_t count)
{
    return count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
}

qbid_status_t qbid_planner_info(const qbid_planner_t *planner,
                                qbid_planner_info_t *info, qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    QB_TRY(
        qb_record_check(info, QB_PLANNER_INFO_SIZE_1_0, "planner info", err));
    qbid_planner_info_t ours = {
        .held = as_count(planner->counts[QB_PLAN_BLOCKED]),
        .waiting = as_count(planner->counts[QB_PLAN_WAITING]),
        .running = as_count(planner->counts[QB_PLAN_RUNNING]),
        .users = (uint32_t)planner->models.users.count,
        .cpus = (double)planner->machine.total[QB_CPU] / QB_THOUSANDTHS,
        .used_cpus = (double)planner->timeline.used[QB_CPU] / QB_THOUSANDTHS,
        .watts = (double)planner->timeline.used[QB_POWER] / QB_THOUSANDTHS,
        .patience = qb_clock_overdue(planner),
    };
    qb_format(ours.name, sizeof ours.name, "%s", planner->kind->name);
    qb_record_write(info, &ours, sizeof ours);
    return QBID_OK;
}

qbid_status_t qbid_planner_plan(qbid_planner_t *planner, double now,
                                qbid_plan_t *plan, qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(plan, QB_PLAN_SIZE_1_0, "plan", err));
    QB_TRY(qb_check_time(now, "now", err));
    if (!qb_clock_prepare(planner, now))
        return qb_fail_memory(err);
    const qb_site_timer_t timers[] = {planner->full_pass,
                                      planner->backfill_pass};
    qb_round_t round;
    qb_round_begin(&round, planner, false);
    planner->kind->plan(&round);
    if (!qb_round_end(&round)) {
        planner->full_pass = timers[0];
        planner->backfill_pass = timers[1];
        return qb_fail_memory(err);
    }
    planner->changed = false;
    qbid_plan_t ours = {.count = (uint32_t)round.count,
                        .wake = round.wake,
                        .keys = planner->keys};
    qb_record_write(plan, &ours, sizeof ours);
    return QBID_OK;
}

qbid_status_t qbid_planner_set_policy(qbid_planner_t *planner,
                                      const qbid_policy_t *policy,
                                      qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    qbid_policy_t *copy = NULL;
    if (policy)
        QB_TRY(qbid_policy_clone(policy, &copy, err));
    qbid_policy_free(planner->policy);
    planner->policy = copy;
    return QBID_OK;
}

void qbid_planner_set_time_zone(qbid_planner_t *planner, qbid_time_zone_fn zone,
                                void *data)
{
    if (planner)
        planner->host.zone = (qb_zone_t){zone, data};
}

void qbid_planner_set_priority_rule(qbid_planner_t *planner,
                                    qbid_priority_fn rule, void *data)
{
    if (!planner)
        return;
    planner->host.rule = rule;
    planner->host.rule_data = data;
    planner->priority_time = QB_MAX_MAGNITUDE;
}

void qbid_planner_set_fit_check(qbid_planner_t *planner, qbid_fit_fn fits,
                                void *data)
{
    if (!planner)
        return;
    planner->host.fits = fits;
    planner->host.fits_data = data;
}
