#include "bid/terms.h"

#include "bid/classes.h"
#include "core/collections/hash.h"
#include "core/text/text.h"
#include "job/job.h"

static qbid_facts_t facts_at(const qbid_strategy_t *self, double time)
{
    qbid_facts_t facts = {.size = sizeof facts};
    if (!isnan(time)) {
        facts.present = QBID_FACT_NOW | QBID_FACT_UTC_OFFSET;
        facts.now = time;
        facts.utc_offset = qb_zone_local(&self->zone, time) - time;
    }
    return facts;
}

/* That no rule fires is no failure. */
static qbid_status_t if_any(qbid_status_t status)
{
    return status == QBID_DONE ? QBID_OK : status;
}

static qbid_status_t apply_policy(const qbid_strategy_t *self,
                                  qb_bid_order_t *order, qbid_error_t *err)
{
    const qbid_job_t *job = order->host_job;
    qbid_facts_t facts = facts_at(self, qb_bid_order_time(order));
    const char *group = NULL;
    QB_TRY(qbid_policy_admit(self->policy, job, &facts, err));
    QB_TRY(if_any(qbid_policy_price(self->policy, job, &facts,
                                    &order->decision.valuation, err)));
    QB_TRY(if_any(qbid_policy_class(self->policy, job, &facts, &group, err)));
    if (group) {
        order->group = qb_hash_text(group) | 1;
        qb_format(order->group_name, sizeof order->group_name, "%s", group);
    }
    return QBID_OK;
}

qbid_status_t qb_bid_terms_set(const qbid_strategy_t *self,
                               qb_bid_order_t *order, qbid_error_t *err)
{
    const qbid_job_t *job = order->host_job;
    qbid_decision_t *decision = &order->decision;
    decision->valuation = qb_job_number(job, QBID_JOB_VALUATION, 0);
    decision->duration = qb_job_duration(job);
    if (self->policy)
        QB_TRY(apply_policy(self, order, err));
    if (decision->valuation == 0)
        return qb_fail(err, QBID_ERR_INVALID,
                       "the job has no valuation, and no policy prices it");
    if (decision->duration == 0)
        return qb_fail(err, QBID_ERR_INVALID,
                       "the job has neither a duration nor a wall time");

    order->tasks = order->tasks_left =
        (uint32_t)qb_job_number(job, QBID_JOB_TASKS, 1);
    /* An allowance buys nothing else, so no bid from it is a loss. */
    order->cap =
        qb_job_number(job, QBID_JOB_MAX_BID,
                      qb_bid_order_has_allowance(order) ? QB_MAX_MAGNITUDE
                                                        : decision->valuation);
    order->longest =
        qb_max(decision->duration, qb_job_number(job, QBID_JOB_WALL_TIME, 0));
    order->validity = qb_job_number(job, QBID_JOB_BID_VALIDITY, 0);
    order->cpus = qb_job_number(job, QBID_JOB_CPUS, 0);
    decision->lowest = self->settings.min_price;
    decision->job_class =
        order->group ? order->group : qb_bid_logarithmic_class(order);
    return QBID_OK;
}

qbid_status_t qb_bid_terms_utility(const qbid_strategy_t *self,
                                   const qb_bid_order_t *order,
                                   qb_bid_execution_t execution,
                                   double *utility, qbid_error_t *err)
{
    double valuation = order->decision.valuation;
    *utility = -valuation * execution.flow_time / QB_SECONDS_PER_HOUR -
               order->money_value * execution.payment;
    if (order->job && self->policy) {
        qbid_facts_t facts = facts_at(self, execution.end);
        facts.present |= QBID_FACT_PRICE | QBID_FACT_WAIT | QBID_FACT_RUN_TIME |
                         QBID_FACT_PAYMENT;
        facts.price = valuation;
        facts.run_time = qb_clamp(execution.flow_time, 0, execution.run_time);
        facts.wait = qb_max(execution.flow_time - facts.run_time, 0);
        facts.payment = execution.payment;
        QB_TRY(if_any(
            qbid_policy_score(self->policy, order->job, &facts, utility, err)));
    }
    *utility = qb_clamp(*utility, -QB_MAX_MAGNITUDE, QB_MAX_MAGNITUDE);
    return QBID_OK;
}
