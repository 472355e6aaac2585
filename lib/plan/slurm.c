/*
 * The priority of a job by itself, and what a host such as Slurm makes of it:
 * a head start in a queue that is otherwise by age, and backfills by requests.
 */
#include "core/numeric.h"
#include "plan/planner.h"

#include <math.h>

/* The size, in seconds on one processor, that has a priority of one half. */
#define MIDDLE_SIZE 10000.0

/* Beyond this, a score has made the priority 0 or 1. */
#define DECISIVE_SCORE 50.0

double qb_priority(const qb_planned_job_t *job)
{
    double size = qb_job_length(&job->forecast) *
                  sqrt(job->cpus / QB_THOUSANDTHS) /
                  qb_merit_weight(&job->merit);
    double score =
        qb_clamp(job->merit.standing, -DECISIVE_SCORE, DECISIVE_SCORE);
    return 1 / (1 + sqrt(size / MIDDLE_SIZE) * qb_exp(-score));
}

static qb_placing_t place(const qbid_planner_t *planner,
                          const qb_planned_job_t *job)
{
    double rank = job->ready - planner->settings.head_start * qb_priority(job);
    return (qb_placing_t){rank, rank, qb_expect_request(job, 0), 0};
}

static const qb_option_t schema[] = {
    {"head-start", QB_OPTION_NUMBER, QB_PLAN_SETTING(head_start),
     QB_SECONDS_PER_DAY, 0, QB_LONGEST_RUN,
     "Seconds of waiting that a priority of 1 is worth."},
    {0},
};

const qb_planner_kind_t qb_slurm_planner = {
    .name = "slurm",
    .schema = schema,
    .place = place,
    .expect = qb_expect_request,
};
