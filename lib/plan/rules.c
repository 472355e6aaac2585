#include "plan/rules.h"

#include "core/error.h"
#include "core/numeric.h"

#include <math.h>

static const double knot_hours[QB_SCORE_KNOTS] = {0, 0.25, 1, 3, 8, 24, 96};

/* The weight is the mean change up to this knot. */
#define WEIGHT_KNOT 5

static qbid_facts_t facts_at(const qb_plan_context_t *context, double time)
{
    time = qb_min(time, QB_MAX_MAGNITUDE);
    return (qbid_facts_t){
        .size = sizeof(qbid_facts_t),
        .present = QBID_FACT_NOW | QBID_FACT_UTC_OFFSET | QBID_FACT_USER_JOBS,
        .now = time,
        .utc_offset = round(qb_zone_local(context->zone, time) - time),
        .user_jobs = context->user_jobs,
    };
}

qbid_status_t qb_rules_admit(const qb_plan_context_t *context,
                             qbid_error_t *err)
{
    if (!context->policy)
        return QBID_OK;
    qbid_facts_t facts = facts_at(context, context->submit);
    return qbid_policy_admit(context->policy, context->job, &facts, err);
}

/* Leaves a score as it is where no rule fires. */
static qbid_status_t sample_scores(const qb_plan_context_t *context,
                                   double run_time,
                                   double scores[QB_SCORE_KNOTS],
                                   qbid_error_t *err)
{
    qbid_facts_t facts = facts_at(context, context->submit);
    double price = 0;
    qbid_status_t status =
        qbid_policy_price(context->policy, context->job, &facts, &price, err);
    for (size_t i = 0; i < QB_SCORE_KNOTS && status <= QBID_DONE; i++) {
        double wait = knot_hours[i] * QB_SECONDS_PER_HOUR;
        facts = facts_at(context, context->submit + wait + run_time);
        facts.present |= QBID_FACT_WAIT | QBID_FACT_RUN_TIME |
                         QBID_FACT_PAYMENT | (price > 0 ? QBID_FACT_PRICE : 0);
        facts.price = price;
        facts.wait = wait;
        facts.run_time = run_time;
        status = qbid_policy_score(context->policy, context->job, &facts,
                                   &scores[i], err);
        scores[i] = qb_clamp(scores[i], -QB_MAX_MAGNITUDE, QB_MAX_MAGNITUDE);
    }
    return status == QBID_DONE ? QBID_OK : status;
}

qbid_status_t qb_rules_score(const qb_plan_context_t *context, double run_time,
                             qb_plan_score_t *score, qbid_error_t *err)
{
    *score = (qb_plan_score_t){0};
    if (qbid_policy_rules(context->policy, QBID_POLICY_SCORE) == 0)
        return QBID_OK;
    double scores[QB_SCORE_KNOTS] = {0};
    QB_TRY(sample_scores(context, run_time, scores, err));

    double best = scores[0];
    for (size_t i = 1; i < QB_SCORE_KNOTS; i++) {
        score->timed |= scores[i] != scores[0];
        best = qb_max(best, scores[i]);
    }
    if (!score->timed) {
        score->priority = scores[0];
        return QBID_OK;
    }
    score->weight =
        fabs(scores[0] - scores[WEIGHT_KNOT]) / knot_hours[WEIGHT_KNOT];
    /* A score that is never positive is a cost. */
    for (size_t i = 0; i < QB_SCORE_KNOTS; i++)
        score->satisfaction[i] =
            (float)(best > 0 ? qb_clamp(scores[i], 0, 1) : 1 / (1 - scores[i]));
    return QBID_OK;
}

double qb_score_satisfaction(const qb_plan_score_t *score, double wait)
{
    double hours = wait / QB_SECONDS_PER_HOUR;
    size_t next = 1;
    while (next < QB_SCORE_KNOTS - 1 && knot_hours[next] < hours)
        next++;
    double along = qb_min((hours - knot_hours[next - 1]) /
                              (knot_hours[next] - knot_hours[next - 1]),
                          1);
    return (1 - along) * score->satisfaction[next - 1] +
           along * score->satisfaction[next];
}
