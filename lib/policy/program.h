/*
 * A compiled policy: code for a small stack machine. Every value is a double:
 * truth is 0 or 1, and NaN stands for "unknown".
 */
#ifndef QB_POLICY_PROGRAM_H
#define QB_POLICY_PROGRAM_H

#include "job/job.h"
#include "policy/pattern.h"

#include <qbid/policy.h>

#define QB_POLICY_OUTPUTS (QBID_POLICY_ADMIT + 1)
#define QB_POLICY_MOST_NESTING 32
/* One level of nesting leaves at most six values waiting for an operator. */
#define QB_POLICY_STACK (6 * (QB_POLICY_MOST_NESTING + 2))

typedef enum qb_policy_opcode {
    QB_OP_RETURN,
    /* These push a value. */
    QB_OP_CONSTANT,
    /* Number `first`, over `number`. With `second`, it has no default. */
    QB_OP_JOB_NUMBER,
    QB_OP_VARIABLE,
    QB_OP_REQUEST,     /* The resource that text `first` names. */
    QB_OP_TEXTS_EQUAL, /* Texts `first` and `second`. */
    QB_OP_TEXT_KNOWN,
    QB_OP_MATCHES, /* Text `first` and pattern `second`. */
    /* These go on at instruction `first` if the top settles the answer. */
    QB_OP_SKIP_IF_FALSE,
    QB_OP_SKIP_IF_TRUE,
    /* These replace the top value. */
    QB_OP_NEGATE,
    QB_OP_NOT,
    QB_OP_KNOWN,
    QB_OP_ABS,
    QB_OP_FLOOR,
    QB_OP_CEIL,
    QB_OP_SQRT,
    QB_OP_LOG,
    QB_OP_EXP,
    /* These replace the top two. */
    QB_OP_ADD,
    QB_OP_SUBTRACT,
    QB_OP_MULTIPLY,
    QB_OP_DIVIDE,
    QB_OP_MIN,
    QB_OP_MAX,
    QB_OP_AND,
    QB_OP_OR,
    QB_OP_LESS,
    QB_OP_AT_MOST,
    QB_OP_GREATER,
    QB_OP_AT_LEAST,
    QB_OP_EQUAL,
    QB_OP_UNEQUAL
} qb_policy_opcode_t;

typedef struct qb_policy_instruction {
    qb_policy_opcode_t opcode;
    uint32_t first, second;
    double number;
} qb_policy_instruction_t;

/* A text is a job's field, or from QB_JOB_TEXTS on, one of the literals. */
typedef uint32_t qb_policy_text_ref_t;

typedef struct qb_policy_rule {
    uint32_t line;
    uint32_t condition, value; /* Where their code starts. */
    qb_policy_text_ref_t
        class_text; /* In place of a value, for a class rule. */
    qb_policy_text_ref_t source;
} qb_policy_rule_t;

typedef struct qb_policy_rule_list {
    qb_policy_rule_t *rules;
    size_t count, capacity;
} qb_policy_rule_list_t;

struct qbid_policy {
    char *text, *origin;
    qb_policy_rule_list_t outputs[QB_POLICY_OUTPUTS];
    qb_policy_instruction_t *code;
    size_t code_count, code_capacity;
    char **literals;
    size_t literal_count, literal_capacity;
    qb_policy_patterns_t patterns;
    bool reads_partition;
};

/* Fills in everything else from the policy's text and origin. */
qbid_status_t qb_policy_parse(qbid_policy_t *policy, qbid_error_t *err);

#endif
