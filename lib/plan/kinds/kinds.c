#include "plan/kinds/kinds.h"

#include "core/error.h"
#include "core/numeric.h"
#include "core/text/text.h"

#include <string.h>

static const qb_plan_kind_t *const kinds[] = {
    &qb_default_planner,      &qb_easy_planner,       &qb_easy_plus_planner,
    &qb_satisfaction_planner, &qb_head_start_planner, &qb_site_planner,
};

static const char *const views[] = {"forecasts", "requests", NULL};

const qb_option_t qb_plan_schema[] = {
    {"patience", QB_OPTION_NUMBER, QB_PLAN_SETTING(patience), 3, 0, 100,
     "A job is overdue, and goes first, once it has waited this many times "
     "the site's typical run time."},
    {"min-patience", QB_OPTION_NUMBER, QB_PLAN_SETTING(min_patience),
     QB_SECONDS_PER_HOUR, 0, QB_LONGEST_RUN,
     "Seconds of waiting before which a job is overdue at no site."},
    {"max-patience", QB_OPTION_NUMBER, QB_PLAN_SETTING(max_patience),
     4 * QB_SECONDS_PER_DAY, 0, QB_LONGEST_RUN,
     "Seconds of waiting after which a job is overdue at any site."},
    {"promise", QB_OPTION_NUMBER, QB_PLAN_SETTING(promise), 2.2, 0, 100,
     "No wrong forecast delays the first job beyond this many times the "
     "patience."},
    {"overdue-first", QB_OPTION_SWITCH, QB_PLAN_SETTING(overdue_first), 1, 0, 1,
     "Whether overdue jobs go first. If not, the host's priorities must keep "
     "jobs from starving."},
    {"reservations", QB_OPTION_COUNT, QB_PLAN_SETTING(reservations), 1, 1, 1e5,
     "Waiting jobs for which room is kept. Beyond these, it is kept for the "
     "first job of each set of nodes."},
    {"backfill-by", QB_OPTION_CHOICE, QB_PLAN_SETTING(backfill_by), 0, 0, 0,
     "What a planner that can use forecasts takes jobs' run times from.",
     views},
    {"backfill-by-priority", QB_OPTION_SWITCH,
     QB_PLAN_SETTING(backfill_by_priority), 1, 0, 1,
     "Whether tiers and priorities also decide which jobs fill the gaps."},
    {"headroom", QB_OPTION_NUMBER, QB_PLAN_SETTING(headroom), 0.01, 0, 0.5,
     "The share of the machine that default and satisfaction keep from long "
     "jobs when they backfill."},
    {"fair-share", QB_OPTION_SWITCH, QB_PLAN_SETTING(fair_share), 0, 0, 1,
     "Whether the users who have had the least of their share go first."},
    {"half-life", QB_OPTION_NUMBER, QB_PLAN_SETTING(half_life),
     7 * QB_SECONDS_PER_DAY, 0, QB_LONGEST_RUN,
     "Seconds in which usage decays to half, or 0 for no decay."},
    {"priority-period", QB_OPTION_NUMBER, QB_PLAN_SETTING(priority_period), 300,
     1, QB_LONGEST_RUN,
     "Seconds after which fair shares and the host's rule are worked out "
     "again."},
    {"refuse-over-limit", QB_OPTION_SWITCH, QB_PLAN_SETTING(refuse_over_limit),
     1, 0, 1,
     "Whether a job that passes a limit by itself is refused, or waits for the "
     "limit to change."},
    {"watts-per-cpu", QB_OPTION_NUMBER, QB_PLAN_SETTING(watts_per_cpu), 0, 0,
     1e6, "The draw of each processor of a job that does not state its power."},
    {"dependency-wait", QB_OPTION_NUMBER, QB_PLAN_SETTING(dependency_wait),
     QB_LONGEST_RUN, 0, QB_LONGEST_RUN,
     "Seconds after which an unknown dependency is taken to have completed. "
     "The most means never."},
    {"max-jobs", QB_OPTION_COUNT, QB_PLAN_SETTING(max_jobs), 1e6, 1, 1e8,
     "Jobs that may wait or run at once. An array's waiting tasks are one."},
    {"seed", QB_OPTION_SEED, QB_PLAN_SETTING(seed), 1, 0, 0,
     "Starts the random numbers of the satisfaction models and search."},
    {0},
};

const char *qbid_planner_name(size_t index)
{
    return index < QB_COUNT(kinds) ? kinds[index]->name : NULL;
}

qbid_status_t qb_plan_find_kind(const char *name, const qb_plan_kind_t **kind,
                                qbid_error_t *err)
{
    char known[128] = "";
    for (size_t i = 0; i < QB_COUNT(kinds); i++) {
        *kind = kinds[i];
        if (!name || strcmp(name, kinds[i]->name) == 0)
            return QBID_OK;
        qb_format_add_name(known, sizeof known, kinds[i]->name);
    }
    return qb_fail(err, QBID_ERR_INVALID,
                   "unknown planner '%.100s'; choose from %s", name, known);
}

qbid_status_t qbid_planner_option(const char *name, size_t index,
                                  qbid_option_info_t *info, qbid_error_t *err)
{
    const qb_plan_kind_t *kind = NULL;
    QB_TRY(qb_plan_find_kind(name, &kind, err));
    const qb_option_t *const schemas[] = {kind->schema, qb_plan_schema,
                                          qb_model_schema};
    return qb_options_describe(schemas, QB_COUNT(schemas), index, info, err);
}
