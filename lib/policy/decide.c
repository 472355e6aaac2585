/* Finding the rule that fires, and checking what it gives. */
#include "core/record.h"
#include "policy/machine.h"

#include <math.h>

#define MOST_PARTITIONS 100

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
    const qb_policy_rule_t *rule;
    const char *class_name;
    double value;      /* NaN if the rule does not fire. */
    bool is_undecided; /* It refuses for that reason, which is in the error. */
} decision_t;

static qbid_status_t try_rule(const qb_policy_machine_t *machine,
                              qbid_policy_output_t output, decision_t *decision)
{
    const qb_policy_rule_t *rule = decision->rule;
    double holds = 0;
    QB_TRY(qb_policy_machine_run(machine, rule->condition, QB_POLICY_NO_LIMITS,
                                 &holds));
    if (holds != 1)
        return QBID_OK;
    if (output == QBID_POLICY_CLASS) {
        decision->class_name =
            qb_policy_machine_text(machine, rule->class_text);
        decision->value = *decision->class_name ? 0 : NAN;
        return QBID_OK;
    }
    QB_TRY(qb_policy_machine_run(machine, rule->value, QB_POLICY_NO_DEFAULTS,
                                 &decision->value));
    if (isnan(decision->value))
        return QBID_OK;
    return output == QBID_POLICY_PRICE
               ? qb_check_positive(decision->value, "price", machine->err)
               : qb_check_finite(decision->value, "score", machine->err);
}

/* A rule that might refuse the job is an error, and one that might admit it is
 * passed over. */
static qbid_status_t try_admit_rule(const qb_policy_machine_t *machine,
                                    decision_t *decision)
{
    const qb_policy_rule_t *rule = decision->rule;
    double holds = 0, admits = 0;
    QB_TRY(qb_policy_machine_run(machine, rule->condition,
                                 QB_POLICY_SMALLEST_JOB, &holds));
    if (holds == 0)
        return QBID_OK;
    QB_TRY(qb_policy_machine_run(machine, rule->value, QB_POLICY_SMALLEST_JOB,
                                 &admits));
    if (holds == 1 && !isnan(admits))
        decision->value = admits;
    else if (admits != 1) {
        const char *name = qb_policy_machine_unknown(machine, rule);
        return qb_fail(machine->err, QBID_ERR_INVALID, "%s is not known",
                       name ? name : "its value");
    }
    return QBID_OK;
}

static qbid_status_t find_rule(const qb_policy_machine_t *machine,
                               qbid_policy_output_t output,
                               decision_t *decision)
{
    const qb_policy_rule_list_t *list = &machine->policy->outputs[output];
    for (size_t i = 0; i < list->count; i++) {
        *decision = (decision_t){.rule = &list->rules[i], .value = NAN};
        QB_TRY(output == QBID_POLICY_ADMIT
                   ? try_admit_rule(machine, decision)
                   : try_rule(machine, output, decision));
        if (!isnan(decision->value))
            return QBID_OK;
    }
    return QBID_DONE;
}

/*
 * A job may run in any partition that it names, so a refusal in one of them
 * stands. Otherwise the earliest rule that fires in any of them wins.
 */
static qbid_status_t try_partitions(qb_policy_machine_t *machine,
                                    qbid_policy_output_t output,
                                    decision_t *best)
{
    qb_span_t rest = qb_span_of(machine->policy->reads_partition
                                    ? qb_job_text(machine->job, QBID_JOB_QUEUE)
                                    : "");
    int count = 0;
    do {
        decision_t decision;
        machine->partition = qb_span_trim(qb_span_take(&rest, ','));
        if (!machine->partition.length && rest.length)
            continue;
        if (++count > MOST_PARTITIONS) {
            best->rule = machine->policy->outputs[output].rules;
            return qb_fail(machine->err, QBID_ERR_LIMIT,
                           "the job names more than %d partitions",
                           MOST_PARTITIONS);
        }
        qbid_status_t status = find_rule(machine, output, &decision);
        if (status == QBID_DONE)
            continue;
        bool is_final = status != QBID_OK ||
                        (output == QBID_POLICY_ADMIT && decision.value == 0);
        if (is_final || !best->rule || decision.rule < best->rule)
            *best = decision;
        if (is_final)
            return status;
    } while (rest.length);
    return best->rule ? QBID_OK : QBID_DONE;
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
    if (!policy->outputs[output].count)
        return QBID_DONE;
    qbid_status_t status = try_partitions(&machine, output, decision);
    if (status == QBID_OK || status == QBID_DONE)
        return status;
    decision->is_undecided =
        output == QBID_POLICY_ADMIT && status != QBID_ERR_NOMEM;
    if (!decision->is_undecided)
        qb_error_locate(err,
                        (qb_place_t){policy->origin, decision->rule->line, 0});
    return status;
}

static const char *text_of(const qbid_policy_t *policy,
                           const qb_policy_rule_t *rule)
{
    return policy->literals[rule->source - QB_JOB_TEXTS];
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
    if (!decision.is_undecided && (status != QBID_OK || decision.value != 0))
        return status == QBID_DONE ? QBID_OK : status;
    qb_place_t place = {policy->origin, decision.rule->line, 0};
    const char *rule = text_of(policy, decision.rule);
    if (!decision.is_undecided || !err)
        return qb_fail_at(err, QBID_ERR_REFUSED, place,
                          "refused by the rule '%s'", rule);
    qbid_error_t cause = *err;
    return qb_fail_at(
        err, QBID_ERR_REFUSED, place,
        "refused by the rule '%.200s', which cannot be decided: %s", rule,
        cause.message);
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
    qbid_error_t cause;
    qbid_status_t status =
        decide(policy, output, job, facts, &decision, &cause);
    if (status != QBID_OK && !decision.is_undecided) {
        if (err && status != QBID_DONE)
            *err = cause;
        return status;
    }
    *line = decision.rule->line;
    if (rule)
        *rule = text_of(policy, decision.rule);
    return QBID_OK;
}
