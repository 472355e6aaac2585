/*
 * The priority of a job by itself, and what a host such as Slurm makes of it:
 * a head start in a queue that is otherwise by age, and backfills by requests.
 */
#include "core/numeric.h"
#include "plan/kinds/kinds.h"
#include "plan/round/backfill.h"

/* The size, in seconds on one processor, that has a priority of one half. */
#define MIDDLE_SIZE 10000.0

/* Beyond this, a score has made the priority 0 or 1. */
#define DECISIVE_SCORE 50.0

double qb_head_start_priority(const qb_plan_job_t *job, double width)
{
    double size =
        qb_default_length(&job->forecast) * sqrt(width) / qb_plan_weight(job);
    double score =
        qb_clamp(job->score.priority, -DECISIVE_SCORE, DECISIVE_SCORE);
    return 1 / (1 + sqrt(size / MIDDLE_SIZE) * qb_exp(-score));
}

static qb_plan_ranks_t rank_entry(const qbid_planner_t *planner,
                                  const qb_plan_entry_t *entry)
{
    const qb_plan_job_t *job = entry->job;
    double rank =
        qb_plan_eligible(job) - planner->settings.head_start *
                                    qb_head_start_priority(job, entry->width);
    return (qb_plan_ranks_t){rank, rank, qb_easy_expect(job, 0), 0};
}

static const qb_option_t schema[] = {
    {"head-start", QB_OPTION_NUMBER, QB_PLAN_SETTING(head_start),
     QB_SECONDS_PER_DAY, 0, QB_LONGEST_RUN,
     "Seconds of waiting that a priority of 1 is worth."},
    {0},
};

const qb_plan_kind_t qb_head_start_planner = {
    .name = "slurm",
    .schema = schema,
    .plan = qb_backfill_plan,
    .rank = rank_entry,
    .expect = qb_easy_expect,
};
