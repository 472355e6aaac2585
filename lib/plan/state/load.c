/* The calls that save, load and copy a planner, or move it to a new cluster. */
#include "core/error.h"
#include "core/numeric.h"
#include "core/state/container.h"
#include "plan/kinds/kinds.h"
#include "plan/planner.h"
#include "plan/queue/clock.h"
#include "plan/queue/runs.h"
#include "plan/state/load_jobs.h"
#include "plan/state/save.h"

#include <stdlib.h>

/* Of the container, whose sections are read here without it. */
#define FORMAT_WITH_VERSIONS 2

#define WINDOW_SIZE 24
#define LEAST_USAGE_SIZE 36

static void get_store(qb_reader_t *reader, qb_store_t *store)
{
    store->capacity = qb_get_amount(reader);
    store->charge = qb_get_within(reader, 0, store->capacity);
    double period = qb_get_f64(reader);
    size_t steps =
        qb_get_count(reader, sizeof(double), QBID_MAX_RECHARGE_STEPS);
    qb_get_f64s(reader, store->supply, steps);
    if (steps > 0 && qb_require(reader,
                                qb_store_check_supply(store->supply, steps,
                                                      period, NULL) == QBID_OK,
                                "the recharge profile is out of range"))
        qb_store_set_supply(store, store->supply, steps, period);
}

/* 1.0 counted processors and watts in thousandths. False if memory runs out. */
static bool get_pool(qb_reader_t *reader, qbid_cluster_t *cluster,
                     qb_store_t *store)
{
    cluster->resources[QB_CPU].total =
        qb_get_within(reader, 0, QB_MAX_CPUS * QB_THOUSANDTHS) / QB_THOUSANDTHS;
    cluster->resources[QB_POWER].total =
        qb_get_unbounded(reader, 0, QB_MAX_WATTS * QB_THOUSANDTHS) /
        QB_THOUSANDTHS;
    get_store(reader, store);
    for (size_t left = qb_get_count(reader, WINDOW_SIZE, QBID_MAX_WINDOWS);
         left > 0; left--) {
        qbid_reservation_t window = {.size = sizeof window, .resource = "cpu"};
        window.start = qb_get_time(reader);
        window.end = qb_get_time(reader);
        window.amount =
            qb_min(qb_get_amount(reader) / QB_THOUSANDTHS, QB_MAX_CPUS);
        qbid_status_t status =
            qbid_cluster_add_reservation(cluster, &window, NULL, NULL);
        if (status == QBID_ERR_NOMEM)
            return false;
        qb_require(reader, status == QBID_OK,
                   "a maintenance window is out of range");
    }
    return true;
}

static bool get_machine(qb_reader_t *reader, qbid_cluster_t *cluster,
                        qbid_planner_t *planner)
{
    if (reader->version == 1)
        return get_pool(reader, cluster, &planner->store);
    if (!qb_get_cluster(reader, cluster))
        return false;
    planner->machine.described = qb_get_u8(reader);
    planner->machine.closed = qb_get_u8(reader);
    get_store(reader, &planner->store);
    return true;
}

/* Returns whether anything had changed since the last plan. */
static bool get_clock(qb_reader_t *reader, qbid_planner_t *planner)
{
    planner->now = planner->event_time = planner->store_time =
        qb_get_time(reader);
    if (reader->version == 1)
        return true;
    planner->event_time =
        qb_get_within(reader, -QB_MAX_MAGNITUDE, planner->now);
    planner->store_time = qb_get_time(reader);
    planner->priority_time = qb_get_time(reader);
    bool changed = qb_get_u8(reader);
    planner->edges_passed = qb_get_u32(reader);
    planner->full_pass.due =
        qb_get_unbounded(reader, -QB_MAX_MAGNITUDE, QB_MAX_MAGNITUDE);
    planner->full_pass.last = qb_get_time(reader);
    planner->backfill_pass.due =
        qb_get_unbounded(reader, -QB_MAX_MAGNITUDE, QB_MAX_MAGNITUDE);
    planner->backfill_pass.last = qb_get_time(reader);
    return changed;
}

/* False if memory runs out. */
static bool get_usage(qb_reader_t *reader, qbid_planner_t *planner)
{
    qb_fair_share_t *shares = &planner->shares;
    for (size_t left = qb_get_count(reader, LEAST_USAGE_SIZE, UINT32_MAX);
         left > 0; left--) {
        const char *account = qb_slab_text(&planner->slab, qb_get_text(reader));
        uint64_t user = qb_get_u64(reader);
        if (!account || !qb_fair_share_reserve(shares))
            return false;
        if (!qb_require(reader, user != 0, "some usage is no user's"))
            break;
        qb_association_t *it =
            &shares->all[qb_fair_share_add(shares, account, user)];
        it->usage = qb_get_within(reader, 0, QB_PLAN_LARGEST);
        it->updated = qb_get_time(reader);
        it->factor = qb_get_within(reader, 0, 1);
    }
    return true;
}

static qbid_status_t get_queue(qb_plan_loader_t *loader)
{
    qb_reader_t *reader = loader->reader;
    qbid_planner_t *planner = loader->planner;
    const unsigned char *outer =
        qb_enter_section(reader, "JOBS", QB_PLAN_STATE_VERSION);
    loader->is_pool = reader->version == 1;
    qb_require(reader, !loader->is_pool || !planner->machine.nodes,
               "the jobs of a pool are on nodes");
    bool changed = get_clock(reader, planner);
    if (!loader->is_pool && !get_usage(reader, planner))
        return qb_fail_memory(loader->err);
    QB_TRY(qb_plan_load_jobs(loader));
    planner->changed = changed;
    planner->serial = qb_get_serial(reader);
    planner->typical.run_time = qb_get_amount(reader);
    planner->typical.weight = qb_get_within(reader, 0, QB_PLAN_LARGEST);
    planner->typical.updated = qb_get_time(reader);
    qb_leave_section(reader, outer);
    return QBID_OK;
}

/* Gives the planner the saved cluster, or else a copy of `other`. */
static qbid_status_t get_settings(qb_reader_t *reader,
                                  const qbid_cluster_t *other,
                                  qbid_planner_t **out, qbid_error_t *err)
{
    const unsigned char *outer =
        qb_enter_section(reader, "PLAN", QB_PLAN_STATE_VERSION);
    const qb_plan_kind_t *kind = NULL;
    bool known = qb_plan_find_kind(qb_get_text(reader), &kind, NULL) == QBID_OK;
    if (!qb_require_known(reader, known, "it holds a new planner"))
        return QBID_OK;
    qbid_planner_t *planner = *out = qb_planner_create(kind);
    if (!planner)
        return qb_fail_memory(err);
    qb_get_settings(reader, qb_plan_schema, &planner->settings);
    qb_get_settings(reader, kind->schema, &planner->settings);
    const char *rules = qb_get_text(reader);
    if (*rules)
        QB_TRY(
            qbid_policy_compile(rules, "saved policy", &planner->policy, err));
    qbid_cluster_t **cluster = &planner->machine.cluster;
    QB_TRY(qbid_cluster_new(cluster, err));
    if (!get_machine(reader, *cluster, planner))
        return qb_fail_memory(err);
    qb_leave_section(reader, outer);
    if (reader->problem)
        return QBID_OK;
    if (other) {
        qbid_cluster_free(*cluster);
        *cluster = NULL;
        planner->machine.described = true;
        planner->machine.closed = false;
        QB_TRY(qbid_cluster_clone(other, cluster, err));
    }
    return qb_planner_adopt_cluster(planner, *cluster, err);
}

/* `from` is the cluster of the saved planner, if it is to move to `to`. */
static qbid_status_t get_planner(qb_reader_t *reader,
                                 const qbid_cluster_t *from,
                                 const qbid_cluster_t *to, qbid_planner_t **out,
                                 qbid_error_t *err)
{
    QB_TRY(get_settings(reader, to, out, err));
    if (reader->problem || !*out)
        return QBID_OK;
    qb_plan_loader_t loader = {
        reader, *out, from ? from : (*out)->machine.cluster, false, err};
    QB_TRY(get_queue(&loader));
    const unsigned char *outer = qb_enter_section(reader, "SATI", 1);
    if (!qb_get_models(reader, &(*out)->models))
        return qb_fail_memory(err);
    qb_leave_section(reader, outer);
    return QBID_OK;
}

static qbid_status_t read_planner(qb_reader_t *reader, void **handle,
                                  qbid_error_t *err)
{
    qbid_planner_t *planner = NULL;
    qbid_status_t status = get_planner(reader, NULL, NULL, &planner, err);
    *handle = planner;
    return status;
}

qbid_status_t qbid_planner_set_cluster(qbid_planner_t *planner,
                                       const qbid_cluster_t *cluster,
                                       qbid_error_t *err)
{
    if (!planner || !cluster)
        return qb_fail_null(err);
    /* The last plan's nodes need not be in the new cluster. */
    qb_table_t proposals = planner->proposals;
    qb_table_init(&planner->proposals, sizeof(void *));
    qb_writer_t writer = {0};
    qb_plan_write(planner, &writer);
    planner->proposals = proposals;
    qbid_planner_t *moved = NULL;
    qbid_status_t status = writer.failed ? qb_fail_memory(err) : QBID_OK;
    if (status == QBID_OK) {
        qb_reader_t reader = {.next = writer.bytes,
                              .end = writer.bytes + writer.size,
                              .format = FORMAT_WITH_VERSIONS};
        status = get_planner(&reader, planner->machine.cluster, cluster, &moved,
                             err);
        if (status == QBID_OK && (reader.problem || !moved))
            status = qb_fail(err, QBID_ERR_LIMIT,
                             "the jobs cannot be counted on that cluster");
    }
    if (status == QBID_OK) {
        moved->host = planner->host;
        moved->priority_time = QB_MAX_MAGNITUDE;
        moved->changed = true;
        qb_planner_swap(planner, moved);
        qb_clock_end_deferrals(planner);
    }
    qbid_planner_free(moved);
    free(writer.bytes);
    return status;
}

static void release_planner(void *handle)
{
    qbid_planner_free(handle);
}

static const qb_state_type_t state_type = {QBID_STATE_PLANNER, qb_plan_write,
                                           read_planner, release_planner};

qbid_status_t qbid_planner_save(const qbid_planner_t *planner, void **bytes,
                                size_t *size, qbid_error_t *err)
{
    return qb_state_save(&state_type, planner, bytes, size, err);
}

qbid_status_t qbid_planner_load(const void *bytes, size_t size,
                                qbid_planner_t **out, qbid_error_t *err)
{
    return qb_state_load(&state_type, bytes, size, out, err);
}

qbid_status_t qbid_planner_save_file(const qbid_planner_t *planner,
                                     const char *path, qbid_error_t *err)
{
    return qb_state_save_file(&state_type, planner, path, err);
}

qbid_status_t qbid_planner_load_file(const char *path, qbid_planner_t **out,
                                     qbid_error_t *err)
{
    return qb_state_load_file(&state_type, path, out, err);
}

qbid_status_t qbid_planner_clone(const qbid_planner_t *planner,
                                 qbid_planner_t **out, qbid_error_t *err)
{
    QB_TRY(qb_state_clone(&state_type, planner, out, err));
    (*out)->host = planner->host;
    return QBID_OK;
}
