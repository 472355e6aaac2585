/* Making a planner, and setting its limits. */
#include "core/error.h"
#include "core/numeric.h"
#include "core/record.h"
#include "core/text.h"
#include "plan/queue.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const qb_planner_kind_t *const kinds[] = {
    &qb_default_planner,      &qb_easy_planner,  &qb_easy_plus_planner,
    &qb_satisfaction_planner, &qb_slurm_planner,
};

const qb_option_t qb_plan_schema[] = {
    {"patience", QB_OPTION_NUMBER, QB_PLAN_SETTING(patience), 3, 0, 100,
     "A job is overdue, and goes first, once it has waited this many times "
     "the site's typical run time."},
    {"max-patience", QB_OPTION_NUMBER, QB_PLAN_SETTING(max_patience),
     4 * QB_SECONDS_PER_DAY, 0, QB_LONGEST_RUN,
     "Seconds of waiting after which a job is overdue at any site."},
    {"headroom", QB_OPTION_NUMBER, QB_PLAN_SETTING(headroom), 0.01, 0, 0.5,
     "The share of the machine that default and satisfaction keep from long "
     "jobs when they backfill."},
    {"watts-per-cpu", QB_OPTION_NUMBER, QB_PLAN_SETTING(watts_per_cpu), 0, 0,
     1e6, "The draw of each processor of a job that does not state its power."},
    {"dependency-wait", QB_OPTION_NUMBER, QB_PLAN_SETTING(dependency_wait),
     QB_SECONDS_PER_HOUR, 0, QB_LONGEST_RUN,
     "Seconds that a job waits for an unknown dependency to be submitted."},
    {"max-jobs", QB_OPTION_COUNT, QB_PLAN_SETTING(max_jobs), 1e6, 1, 1e8,
     "Jobs that may wait or run at once."},
    {"seed", QB_OPTION_SEED, QB_PLAN_SETTING(seed), 1, 0, 0,
     "Starts the random numbers of the satisfaction models and search."},
    {0},
};

const char *qbid_planner_name(size_t index)
{
    return index < QB_COUNT(kinds) ? kinds[index]->name : NULL;
}

const qb_planner_kind_t *qb_planner_kind(const char *name)
{
    if (!name)
        return &qb_default_planner;
    for (size_t i = 0; i < QB_COUNT(kinds); i++)
        if (strcmp(name, kinds[i]->name) == 0)
            return kinds[i];
    return NULL;
}

static void explain_unknown(const char *name, qbid_error_t *err)
{
    char known[128] = "";
    size_t length = 0;
    for (size_t i = 0; i < QB_COUNT(kinds); i++)
        length += qb_format(known + length, sizeof known - length, "%s%s",
                            i ? ", " : "", kinds[i]->name);
    qb_error_set(err, QBID_ERR_INVALID, (qb_place_t){0},
                 "unknown planner '%.100s'; choose from %s", name, known);
}

qbid_status_t qbid_planner_option(const char *name, size_t index,
                                  qbid_option_info_t *info, qbid_error_t *err)
{
    const qb_planner_kind_t *kind = qb_planner_kind(name);
    if (!kind) {
        explain_unknown(name, err);
        return QBID_ERR_INVALID;
    }
    const qb_option_t *const schemas[] = {kind->schema, qb_plan_schema,
                                          qb_model_schema};
    return qb_options_describe(schemas, QB_COUNT(schemas), index, info, err);
}

qbid_planner_t *qb_planner_create(const qb_planner_kind_t *kind)
{
    qbid_planner_t *planner = calloc(1, sizeof *planner);
    if (!planner)
        return NULL;
    planner->kind = kind;
    planner->now = planner->pace.updated = -QB_MAX_MAGNITUDE;
    planner->power_cap = INFINITY;
    qb_table_init(&planner->jobs, sizeof(qb_planned_job_t));
    qb_table_init(&planner->user_jobs, sizeof(uint32_t));
    qb_graph_init(&planner->dependencies);
    return planner;
}

qbid_status_t qbid_planner_new(const char *name, const qbid_options_t *options,
                               qbid_planner_t **out, qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    const qb_planner_kind_t *kind = qb_planner_kind(name);
    if (!kind) {
        explain_unknown(name, err);
        return QBID_ERR_INVALID;
    }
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
    *out = planner;
    return QBID_OK;
}

void qbid_planner_free(qbid_planner_t *planner)
{
    if (!planner)
        return;
    qbid_policy_free(planner->policy);
    qb_table_release(&planner->jobs);
    qb_table_release(&planner->user_jobs);
    qb_graph_release(&planner->dependencies);
    qb_lineup_release(&planner->by_age);
    qb_lineup_release(&planner->by_head_rank);
    qb_lineup_release(&planner->by_backfill_rank);
    qb_lineup_release(&planner->running);
    qb_models_release(&planner->models);
    free(planner->proposals);
    free(planner);
}

qbid_status_t qbid_planner_info(const qbid_planner_t *planner,
                                qbid_planner_info_t *info, qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    QB_TRY(
        qb_record_check(info, QB_PLANNER_INFO_SIZE_1_0, "planner info", err));
    size_t waiting = planner->by_age.count;
    size_t running = planner->running.count;
    qbid_planner_info_t ours = {
        .held = (uint32_t)(planner->jobs.count - waiting - running),
        .waiting = (uint32_t)waiting,
        .running = (uint32_t)running,
        .users = (uint32_t)planner->models.users.count,
        .cpus = planner->capacity / QB_THOUSANDTHS,
        .used_cpus = planner->used_cpus / QB_THOUSANDTHS,
        .watts = planner->used_power / QB_THOUSANDTHS,
        .patience = qb_planner_patience(planner),
    };
    qb_format(ours.name, sizeof ours.name, "%s", planner->kind->name);
    qb_record_write(info, &ours, sizeof ours);
    return QBID_OK;
}

static qbid_status_t check_amount(double value, double most, const char *what,
                                  qbid_error_t *err)
{
    if (value >= 0 && value <= most)
        return QBID_OK;
    return qb_fail(err, QBID_ERR_INVALID, "%s: %g is outside [0, %g]", what,
                   value, most);
}

qbid_status_t qbid_planner_set_capacity(qbid_planner_t *planner, double cpus,
                                        qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    QB_TRY(check_amount(cpus, QB_MAX_CPUS, "the machine's processors", err));
    planner->capacity = qb_supply(cpus);
    return QBID_OK;
}

qbid_status_t qbid_planner_set_power_cap(qbid_planner_t *planner, double watts,
                                         qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    if (watts != INFINITY)
        QB_TRY(check_amount(watts, QB_MAX_WATTS, "the power cap", err));
    planner->power_cap = qb_supply(watts);
    return QBID_OK;
}

qbid_status_t qbid_planner_set_store(qbid_planner_t *planner, double capacity,
                                     double charge, double now,
                                     qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    QB_TRY(qb_store_check(capacity, charge, err));
    QB_TRY(qb_check_time(now, "now", err));
    qb_planner_advance(planner, now);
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
    qb_planner_advance(planner, now);
    qb_store_set_supply(&planner->store, watts, steps, period);
    return QBID_OK;
}

double qbid_planner_charge(const qbid_planner_t *planner, double now)
{
    if (!planner || planner->store.capacity == 0)
        return 0;
    if (!(now > planner->now))
        return planner->store.charge;
    return qb_store_charge_at(&planner->store, planner->now,
                              qb_min(now, QB_MAX_MAGNITUDE),
                              planner->used_power / QB_THOUSANDTHS);
}

qbid_status_t qbid_planner_add_maintenance(qbid_planner_t *planner,
                                           double start, double end,
                                           double cpus, qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    cpus = cpus > QB_MAX_CPUS ? QB_MAX_CPUS : cpus;
    QB_TRY(qb_check_time(start, "the window's start", err));
    QB_TRY(qb_check_finite(end, "the window's end", err));
    QB_TRY(qb_check_positive(cpus, "the window's processors", err));
    if (end <= start)
        return qb_fail(err, QBID_ERR_INVALID,
                       "the window ends at %.15g, not after its start at %.15g",
                       end, start);
    if (planner->maintenance.count == QBID_MAX_WINDOWS)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "there are already %d maintenance windows, the limit",
                       QBID_MAX_WINDOWS);
    qb_maintenance_add(&planner->maintenance,
                       (qb_window_t){start, end, qb_demand(cpus)});
    return QBID_OK;
}

void qbid_planner_clear_maintenance(qbid_planner_t *planner)
{
    if (planner)
        planner->maintenance.count = 0;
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
        planner->zone = (qb_zone_t){zone, data};
}
