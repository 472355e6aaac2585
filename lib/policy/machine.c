#include "policy/machine.h"

#include "core/numeric.h"
#include "job/needs.h"

#include <math.h>
#include <string.h>

const char *qb_policy_machine_text(const qb_policy_machine_t *machine,
                                   qb_policy_text_ref_t text)
{
    return text < QB_JOB_TEXTS
               ? qb_job_text(machine->job, (qbid_job_text_t)text)
               : machine->policy->literals[text - QB_JOB_TEXTS];
}

static qb_span_t tested_text(const qb_policy_machine_t *machine,
                             qb_policy_text_ref_t text)
{
    return text == QBID_JOB_QUEUE
               ? machine->partition
               : qb_span_of(qb_policy_machine_text(machine, text));
}

static qbid_status_t test_text(const qb_policy_machine_t *machine,
                               const qb_policy_instruction_t *step, bool *holds)
{
    qb_span_t text = tested_text(machine, step->first);
    if (step->opcode == QB_OP_MATCHES)
        return qb_policy_patterns_match(&machine->policy->patterns,
                                        step->second, text, holds,
                                        machine->err);
    if (step->opcode == QB_OP_TEXT_KNOWN) {
        *holds = text.length > 0;
        return QBID_OK;
    }
    qb_span_t other = tested_text(machine, step->second);
    *holds = text.length == other.length &&
             !memcmp(text.text, other.text, text.length);
    return QBID_OK;
}

static inline double load_number(const qb_policy_machine_t *machine,
                                 const qb_policy_instruction_t *step,
                                 qb_policy_defaults_t defaults)
{
    const qbid_job_t *job = machine->job;
    if (step->opcode == QB_OP_JOB_NUMBER && !job->request_count &&
        qb_job_has(job, (qbid_job_number_t)step->first))
        return job->numbers[step->first];
    if (step->second)
        defaults = QB_POLICY_NO_DEFAULTS;
    return step->opcode == QB_OP_VARIABLE
               ? qb_policy_variable_value(step->first, job, &machine->facts,
                                          defaults)
               : qb_policy_job_number(job, (qbid_job_number_t)step->first,
                                      defaults);
}

const char *qb_policy_machine_unknown(const qb_policy_machine_t *machine,
                                      const qb_policy_rule_t *rule)
{
    const qb_policy_instruction_t *code = machine->policy->code;
    for (uint32_t i = rule->condition;
         i < rule->value || code[i].opcode != QB_OP_RETURN; i++) {
        bool is_variable = code[i].opcode == QB_OP_VARIABLE;
        if ((is_variable || code[i].opcode == QB_OP_JOB_NUMBER) &&
            !code[i].second &&
            isnan(load_number(machine, &code[i], QB_POLICY_SMALLEST_JOB)))
            return is_variable
                       ? qb_policy_variable_name(code[i].first)
                       : qb_job_number_name((qbid_job_number_t)code[i].first);
    }
    return NULL;
}

static qbid_status_t apply_function(qb_policy_opcode_t opcode, double *value,
                                    qbid_error_t *err)
{
    if ((opcode == QB_OP_SQRT && *value < 0) ||
        (opcode == QB_OP_LOG && *value <= 0))
        return qb_fail(err, QBID_ERR_INVALID, "%s(%g) has no value",
                       opcode == QB_OP_LOG ? "log" : "sqrt", *value);
    switch (opcode) {
    case QB_OP_KNOWN:
        *value = !isnan(*value);
        break;
    case QB_OP_ABS:
        *value = fabs(*value);
        break;
    case QB_OP_FLOOR:
        *value = floor(*value);
        break;
    case QB_OP_CEIL:
        *value = ceil(*value);
        break;
    case QB_OP_SQRT:
        *value = sqrt(*value);
        break;
    case QB_OP_LOG:
        *value = qb_log(*value);
        break;
    default:
        *value = qb_exp(*value);
        break;
    }
    return QBID_OK;
}

/* One side can settle `and` and `or`; all else is unknown if a side is. */
static inline double combine(qb_policy_opcode_t opcode, double left,
                             double right)
{
    if (isunordered(left, right)) {
        double settling = opcode == QB_OP_OR;
        bool is_logic = opcode == QB_OP_OR || opcode == QB_OP_AND;
        return is_logic && (left == settling || right == settling) ? settling
                                                                   : NAN;
    }
    switch (opcode) {
    case QB_OP_MIN:
    case QB_OP_AND:
        return qb_min(left, right);
    case QB_OP_MAX:
    case QB_OP_OR:
        return qb_max(left, right);
    case QB_OP_LESS:
        return left < right;
    case QB_OP_AT_MOST:
        return left <= right;
    case QB_OP_GREATER:
        return left > right;
    case QB_OP_AT_LEAST:
        return left >= right;
    case QB_OP_EQUAL:
        return left == right;
    default:
        return left != right;
    }
}

/* The top of the stack stays in `top`, and the rest lies below `free_slot`. */
/* NOLINTBEGIN(clang-analyzer-core.*): the parser emits only balanced code. */
qbid_status_t qb_policy_machine_run(const qb_policy_machine_t *machine,
                                    uint32_t start,
                                    qb_policy_defaults_t defaults,
                                    double *result)
{
    double stack[QB_POLICY_STACK], *free_slot = stack, top = 0;
    const qb_policy_instruction_t *code = machine->policy->code;
    for (const qb_policy_instruction_t *step = code + start;; step++) {
        switch (step->opcode) {
        case QB_OP_RETURN:
            *result = top;
            return QBID_OK;
        case QB_OP_CONSTANT:
            *free_slot++ = top;
            top = step->number;
            break;
        case QB_OP_JOB_NUMBER:
        case QB_OP_VARIABLE:
            *free_slot++ = top;
            top = load_number(machine, step, defaults) / step->number;
            break;
        case QB_OP_REQUEST:
            *free_slot++ = top;
            top = qb_job_requested(
                machine->job, qb_policy_machine_text(machine, step->first));
            break;
        case QB_OP_TEXTS_EQUAL:
        case QB_OP_TEXT_KNOWN:
        case QB_OP_MATCHES: {
            bool holds = false;
            *free_slot++ = top;
            QB_TRY(test_text(machine, step, &holds));
            top = holds;
            break;
        }
        case QB_OP_SKIP_IF_FALSE:
        case QB_OP_SKIP_IF_TRUE:
            if (top == (step->opcode == QB_OP_SKIP_IF_TRUE))
                step = code + step->first - 1;
            break;
        case QB_OP_NEGATE:
            top = -top;
            break;
        case QB_OP_NOT:
            top = 1 - top;
            break;
        case QB_OP_ADD:
            top = *--free_slot + top;
            break;
        case QB_OP_SUBTRACT:
            top = *--free_slot - top;
            break;
        case QB_OP_MULTIPLY:
            top = *--free_slot * top;
            break;
        case QB_OP_DIVIDE:
            if (top == 0)
                return qb_fail(machine->err, QBID_ERR_INVALID,
                               "division by zero");
            top = *--free_slot / top;
            break;
        default:
            if (step->opcode > QB_OP_DIVIDE) {
                top = combine(step->opcode, *--free_slot, top);
            } else {
                double value = top;
                QB_TRY(apply_function(step->opcode, &value, machine->err));
                top = value;
            }
            break;
        }
    }
}
/* NOLINTEND(clang-analyzer-core.*) */
