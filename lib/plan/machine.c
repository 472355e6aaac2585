/* The calls through which a host tells of changes to its machine. */
#include "core/collections/hash.h"
#include "core/error.h"
#include "core/numeric.h"
#include "plan/queue/clock.h"
#include "plan/queue/records.h"
#include "plan/queue/runs.h"

#include <string.h>

const qbid_cluster_t *qbid_planner_cluster(const qbid_planner_t *planner)
{
    return planner ? planner->machine.cluster : NULL;
}

static qbid_status_t follow_cluster(qbid_planner_t *planner)
{
    qb_machine_refresh(&planner->machine);
    qb_clock_end_deferrals(planner);
    planner->changed = true;
    return QBID_OK;
}

qbid_status_t qbid_planner_set_node_state(qbid_planner_t *planner,
                                          const char *nodes,
                                          qbid_node_state_t state,
                                          qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    QB_TRY(qbid_cluster_set_node_state(planner->machine.cluster, nodes, state,
                                       err));
    if (!nodes && !planner->machine.nodes)
        planner->machine.closed = state != QBID_NODE_UP;
    follow_cluster(planner);
    qb_timeline_refresh(&planner->timeline);
    return QBID_OK;
}

qbid_status_t qbid_planner_set_total(qbid_planner_t *planner,
                                     const char *resource, double amount,
                                     qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    QB_TRY(qbid_cluster_set_total(planner->machine.cluster, resource, amount,
                                  err));
    follow_cluster(planner);
    if (planner->settings.site.weight_size > 0)
        qb_record_regroup(planner);
    return QBID_OK;
}

qbid_status_t qbid_planner_set_capacity(qbid_planner_t *planner, double cpus,
                                        qbid_error_t *err)
{
    if (!(cpus >= 0 && cpus <= QB_MAX_CPUS))
        return qb_fail(err, QBID_ERR_INVALID,
                       "the machine's processors: %g is outside [0, %g]", cpus,
                       QB_MAX_CPUS);
    return qbid_planner_set_total(planner, "cpu", cpus, err);
}

qbid_status_t qbid_planner_set_power_cap(qbid_planner_t *planner, double watts,
                                         qbid_error_t *err)
{
    if (watts != INFINITY && !(watts >= 0 && watts <= QB_MAX_WATTS))
        return qb_fail(err, QBID_ERR_INVALID,
                       "the power cap: %g is outside [0, %g]", watts,
                       QB_MAX_WATTS);
    return qbid_planner_set_total(planner, "power", watts, err);
}

qbid_status_t qbid_planner_set_limit(qbid_planner_t *planner,
                                     const qbid_limit_t *limit,
                                     qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    size_t before = planner->machine.cluster->limit_count;
    QB_TRY(qbid_cluster_set_limit(planner->machine.cluster, limit, err));
    planner->limits_stale = planner->changed = true;
    qb_clock_end_deferrals(planner);
    if (before == 0)
        qb_record_regroup(planner);
    return QBID_OK;
}

/* Those that have ended stay until their room is needed, should time go back.
 */
static size_t drop_ended(qbid_planner_t *planner, size_t most,
                         bool unnamed_only)
{
    qbid_cluster_t *cluster = planner->machine.cluster;
    size_t count = 0;
    for (size_t i = 0; i < cluster->reservation_count; i++)
        count += !unnamed_only || !cluster->reservations[i].name;
    for (size_t i = 0; count >= most && i < cluster->reservation_count;) {
        const qb_cluster_reservation_t *it = &cluster->reservations[i];
        if (it->is.end > planner->now || (unnamed_only && it->name)) {
            i++;
            continue;
        }
        qb_cluster_drop_reservation(cluster, i);
        qb_machine_refresh(&planner->machine);
        planner->edges_passed = SIZE_MAX;
        count--;
    }
    return count;
}

qbid_status_t
qbid_planner_add_reservation(qbid_planner_t *planner,
                             const qbid_reservation_t *reservation,
                             const char *nodes, qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    drop_ended(planner, QBID_MAX_WINDOWS, false);
    QB_TRY(qbid_cluster_add_reservation(planner->machine.cluster, reservation,
                                        nodes, err));
    return follow_cluster(planner);
}

qbid_status_t qbid_planner_remove_reservation(qbid_planner_t *planner,
                                              const char *name,
                                              qbid_error_t *err)
{
    if (!planner || !name)
        return qb_fail_null(err);
    qbid_cluster_t *cluster = planner->machine.cluster;
    size_t before = cluster->reservation_count;
    for (size_t i = before; i-- > 0;)
        if (cluster->reservations[i].name == qb_hash_text(name))
            qb_cluster_drop_reservation(cluster, i);
    if (cluster->reservation_count == before)
        return qb_fail(err, QBID_ERR_NOT_FOUND,
                       "the cluster has no reservation '%.100s'", name);
    return follow_cluster(planner);
}

qbid_status_t qbid_planner_add_maintenance(qbid_planner_t *planner,
                                           double start, double end,
                                           double cpus, qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    cpus = cpus > QB_MAX_CPUS ? QB_MAX_CPUS : cpus;
    QB_TRY(qb_check_positive(cpus, "the window's processors", err));
    if (drop_ended(planner, QBID_MAX_WINDOWS, true) >= QBID_MAX_WINDOWS)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "there are already %d maintenance windows, the limit",
                       QBID_MAX_WINDOWS);
    const qbid_reservation_t window = {.size = sizeof window,
                                       .resource =
                                           cpus < QB_MAX_CPUS ? "cpu" : NULL,
                                       .amount = cpus,
                                       .start = start,
                                       .end = end};
    return qbid_planner_add_reservation(planner, &window, NULL, err);
}

void qbid_planner_clear_maintenance(qbid_planner_t *planner)
{
    if (!planner)
        return;
    qbid_cluster_t *cluster = planner->machine.cluster;
    for (size_t i = cluster->reservation_count; i-- > 0;)
        if (!cluster->reservations[i].name)
            qb_cluster_drop_reservation(cluster, i);
    follow_cluster(planner);
}

static void settle_store(qbid_planner_t *planner, double now)
{
    qb_clock_note_event(planner, now);
    qb_run_settle_store(planner);
    planner->changed = true;
}

qbid_status_t qbid_planner_set_store(qbid_planner_t *planner, double capacity,
                                     double charge, double now,
                                     qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    QB_TRY(qb_store_check(capacity, charge, err));
    QB_TRY(qb_check_time(now, "now", err));
    settle_store(planner, now);
    planner->store.capacity = capacity;
    planner->store.charge = charge;
    return QBID_OK;
}

qbid_status_t qbid_planner_set_recharge(qbid_planner_t *planner,
                                        const double *watts, size_t steps,
                                        double period, double now,
                                        qbid_error_t *err)
{
    if (!planner || !watts)
        return qb_fail_null(err);
    QB_TRY(qb_store_check_supply(watts, steps, period, err));
    QB_TRY(qb_check_time(now, "now", err));
    settle_store(planner, now);
    qb_store_set_supply(&planner->store, watts, steps, period);
    return QBID_OK;
}

double qbid_planner_charge(const qbid_planner_t *planner, double now)
{
    if (!planner || planner->store.capacity == 0)
        return 0;
    if (!(now > planner->store_time))
        return planner->store.charge;
    return qb_store_charge_at(
        &planner->store, planner->store_time, qb_min(now, QB_MAX_MAGNITUDE),
        (double)planner->timeline.used[QB_POWER] / QB_THOUSANDTHS);
}

double qbid_planner_fair_share(const qbid_planner_t *planner, const char *user,
                               const char *account)
{
    if (!planner)
        return 1;
    uint32_t index = qb_fair_share_find(&planner->shares, qb_or_empty(account),
                                        qb_hash_text(qb_or_empty(user)));
    return index == QB_NONE ? 1 : planner->shares.all[index].factor;
}

qbid_status_t qbid_planner_add_usage(qbid_planner_t *planner, const char *user,
                                     const char *account, double usage,
                                     double time, qbid_error_t *err)
{
    if (!planner || !user)
        return qb_fail_null(err);
    QB_TRY(qb_check_not_negative(usage, "the usage", err));
    QB_TRY(qb_check_time(time, "the usage's time", err));
    const qb_plan_names_t names = {qb_hash_text(user), user,
                                   qb_or_empty(account), ""};
    const qb_plan_owner_t *owner = qb_owner_get(planner, &names, QB_NONE);
    if (!owner || !qb_fair_share_reserve(&planner->shares))
        return qb_fail_memory(err);
    qb_fair_share_charge(
        &planner->shares,
        qb_fair_share_add(&planner->shares, owner->account, names.user_hash),
        usage, 0, time);
    planner->priority_time = QB_MAX_MAGNITUDE;
    return QBID_OK;
}
