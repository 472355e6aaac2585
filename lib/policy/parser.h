/* What the parsers of rules and of expressions share. Both emit as they go. */
#ifndef QB_POLICY_PARSER_H
#define QB_POLICY_PARSER_H

#include "policy/lexer.h"
#include "policy/program.h"

typedef enum qb_policy_value_type {
    QB_TYPE_NUMBER,
    QB_TYPE_TRUTH,
    QB_TYPE_TEXT
} qb_policy_value_type_t;

/* A parsed expression. A text has no code, and takes no room on the stack. */
typedef struct qb_policy_expression {
    qb_policy_value_type_t type;
    qb_place_t place;
    qb_policy_text_ref_t text;
    bool is_time, is_bare_number; /* To catch `wall_time > 3600`. */
} qb_policy_expression_t;

typedef struct qb_policy_parser {
    qbid_policy_t *policy;
    qb_policy_lexer_t lexer;
    qbid_error_t *err;
    int nesting;
    qb_policy_token_t outcome_name; /* This rule's first, if it has a length. */
} qb_policy_parser_t;

#define qb_policy_fail(parser, place, ...) \
    qb_fail_at((parser)->err, QBID_ERR_FORMAT, place, __VA_ARGS__)

static inline bool qb_policy_at(const qb_policy_parser_t *parser,
                                const char *spelling)
{
    return qb_policy_token_is(&parser->lexer.token, spelling);
}

static inline qbid_status_t qb_policy_advance(qb_policy_parser_t *parser)
{
    return qb_policy_lexer_advance(&parser->lexer, parser->err);
}

/* How much of a token a message quotes. */
static inline int qb_policy_quoted_length(const qb_policy_token_t *token)
{
    return token->length < 64 ? (int)token->length : 64;
}

/* Says what was expected in place of the current token. */
void qb_policy_describe_expected(const qb_policy_parser_t *parser,
                                 const char *expected);
#define qb_policy_expected(parser, expected) \
    (qb_policy_describe_expected(parser, expected), QBID_ERR_FORMAT)

/* Steps over a symbol that must be there. */
qbid_status_t qb_policy_expect(qb_policy_parser_t *parser, const char *symbol);

qbid_status_t qb_policy_require_type(const qb_policy_parser_t *parser,
                                     const qb_policy_expression_t *expression,
                                     qb_policy_value_type_t type);

qbid_status_t qb_policy_emit(qb_policy_parser_t *parser,
                             qb_policy_instruction_t instruction);

/* Keeps a copy of some text in the policy. */
qbid_status_t qb_policy_keep(qb_policy_parser_t *parser, const char *text,
                             size_t length, qb_policy_text_ref_t *kept);

#endif
