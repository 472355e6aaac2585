/* Finding the rule that fires, and checking what it gives. */
#include "core/record.h"
#include "policy/machine.h"

#include <math.h>

static const qb_record_field_t fact_fields[] = {
    QB_RECORD_FIELD(qbid_facts_t, now, QBID_FACT_NOW, QB_ANY_SIGN),
    QB_RECORD_FIELD(qbid_facts_t, utc_offset, QBID_FACT_UTC_OFFSET,
                    QB_ANY_SIGN),
    QB_RECORD_FIELD(qbid_facts_t, user_jobs, QBID_FACT_USER_JOBS,
                    QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_facts_t, price, QBID_FACT_PRICE, QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_facts_t, wait, QBID_FACT_WAIT, QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_facts_t, run_time, QBID_FACT_RUN_TIME,
                    QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_facts_t, payment, QBID_FACT_PAYMENT, QB_ANY_SIGN),
};

typedef struct decision {
    uint32_t line;
    const char *rule, *class_name;
    double value;
} decision_t;

/* Leaves the value NaN if the rule does not fire. */
static qbid_status_t try_rule(const qb_policy_machine_t *machine,
                              qbid_policy_output_t output,
                              const qb_policy_rule_t *rule,
                              decision_t *decision)
{
    double holds = 0;
    decision->value = NAN;
    QB_TRY(qb_policy_machine_run(machine, rule->condition, &holds));
    if (holds != 1)
        return QBID_OK;
    if (output == QBID_POLICY_CLASS) {
        decision->class_name =
            qb_policy_machine_text(machine, rule->class_text);
        decision->value = *decision->class_name ? 0 : NAN;
        return QBID_OK;
    }
    QB_TRY(qb_policy_machine_run(machine, rule->value, &decision->value));
    if (isnan(decision->value))
        return QBID_OK;
    return output == QBID_POLICY_PRICE
               ? qb_check_positive(decision->value, "price", machine->err)
               : qb_check_finite(decision->value, "score", machine->err);
}

static qbid_status_t decide(const qbid_policy_t *policy,
                            qbid_policy_output_t output, const qbid_job_t *job,
                            const qbid_facts_t *facts, decision_t *decision,
                            qbid_error_t *err)
{
    qb_policy_machine_t machine = {.policy = policy, .job = job, .err = err};
    if (facts) {
        QB_TRY(qb_record_read(&machine.facts, sizeof machine.facts, facts,
                              QB_FACTS_SIZE_1_0, "facts", err));
        QB_TRY(qb_record_check_fields(&machine.facts, machine.facts.present,
                                      fact_fields, QB_COUNT(fact_fields),
                                      "facts", err));
    }
    const qb_policy_rule_list_t *list = &policy->outputs[output];
    for (size_t i = 0; i < list->count; i++) {
        const qb_policy_rule_t *rule = &list->rules[i];
        qbid_status_t status = try_rule(&machine, output, rule, decision);
        if (status != QBID_OK) {
            qb_error_locate(err, (qb_place_t){policy->origin, rule->line, 0});
            return status;
        }
        if (!isnan(decision->value)) {
            decision->line = rule->line;
            decision->rule = qb_policy_machine_text(&machine, rule->source);
            return QBID_OK;
        }
    }
    return QBID_DONE;
}

qbid_status_t qbid_policy_price(const qbid_policy_t *policy,
                                const qbid_job_t *job,
                                const qbid_facts_t *facts, double *price,
                                qbid_error_t *err)
{
    if (!policy || !job || !price)
        return qb_fail_null(err);
    decision_t decision = {0};
    QB_TRY(decide(policy, QBID_POLICY_PRICE, job, facts, &decision, err));
    *price = decision.value;
    return QBID_OK;
}

qbid_status_t qbid_policy_class(const qbid_policy_t *policy,
                                const qbid_job_t *job,
                                const qbid_facts_t *facts, const char **name,
                                qbid_error_t *err)
{
    if (!policy || !job || !name)
        return qb_fail_null(err);
    decision_t decision = {0};
    QB_TRY(decide(policy, QBID_POLICY_CLASS, job, facts, &decision, err));
    *name = decision.class_name;
    return QBID_OK;
}

qbid_status_t qbid_policy_score(const qbid_policy_t *policy,
                                const qbid_job_t *job,
                                const qbid_facts_t *facts, double *score,
                                qbid_error_t *err)
{
    if (!policy || !job || !score)
        return qb_fail_null(err);
    decision_t decision = {0};
    QB_TRY(decide(policy, QBID_POLICY_SCORE, job, facts, &decision, err));
    *score = decision.value;
    return QBID_OK;
}

qbid_status_t qbid_policy_admit(const qbid_policy_t *policy,
                                const qbid_job_t *job,
                                const qbid_facts_t *facts, qbid_error_t *err)
{
    if (!policy || !job)
        return qb_fail_null(err);
    decision_t decision = {0};
    qbid_status_t status =
        decide(policy, QBID_POLICY_ADMIT, job, facts, &decision, err);
    if (status == QBID_OK && decision.value == 0)
        return qb_fail_at(err, QBID_ERR_REFUSED,
                          ((qb_place_t){policy->origin, decision.line, 0}),
                          "refused by the rule '%s'", decision.rule);
    return status == QBID_DONE ? QBID_OK : status;
}

qbid_status_t qbid_policy_explain(const qbid_policy_t *policy,
                                  qbid_policy_output_t output,
                                  const qbid_job_t *job,
                                  const qbid_facts_t *facts, uint32_t *line,
                                  const char **rule, qbid_error_t *err)
{
    if (!policy || !job || !line)
        return qb_fail_null(err);
    if ((unsigned)output >= QB_POLICY_OUTPUTS)
        return qb_fail(err, QBID_ERR_INVALID, "a policy has no output %d",
                       (int)output);
    decision_t decision = {0};
    QB_TRY(decide(policy, output, job, facts, &decision, err));
    *line = decision.line;
    if (rule)
        *rule = decision.rule;
    return QBID_OK;
}
