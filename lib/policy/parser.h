/* What the parsers of rules and of expressions share. Both emit as they go. */
#ifndef QB_POLICY_PARSER_H
#define QB_POLICY_PARSER_H

#include "policy/lexer.h"
#include "policy/program.h"

typedef enum qb_value_type {
    QB_TYPE_NUMBER,
    QB_TYPE_TRUTH,
    QB_TYPE_TEXT
} qb_value_type_t;

/* A parsed expression. A text has no code, and takes no room on the stack. */
typedef struct qb_expression {
    qb_value_type_t type;
    qb_place_t place;
    qb_text_ref_t text;
    bool is_time, is_bare_number; /* To catch `wall_time > 3600`. */
} qb_expression_t;

typedef struct qb_parser {
    qbid_policy_t *policy;
    qb_lexer_t lexer;
    qbid_error_t *err;
    int nesting;
    qb_token_t outcome_name; /* This rule's first, if it has a length. */
} qb_parser_t;

#define qb_fail_parse(parser, place, ...) \
    qb_fail_at((parser)->err, QBID_ERR_FORMAT, place, __VA_ARGS__)

static inline bool qb_parser_at(const qb_parser_t *parser, const char *spelling)
{
    return qb_token_is(&parser->lexer.token, spelling);
}

static inline qbid_status_t qb_parser_advance(qb_parser_t *parser)
{
    return qb_lexer_advance(&parser->lexer, parser->err);
}

/* How much of a token a message quotes. */
static inline int qb_quoted_length(const qb_token_t *token)
{
    return token->length < 64 ? (int)token->length : 64;
}

/* Says what was expected in place of the current token. */
void qb_parser_complain(const qb_parser_t *parser, const char *expected);
#define qb_fail_expected(parser, expected) \
    (qb_parser_complain(parser, expected), QBID_ERR_FORMAT)

/* Steps over a symbol that must be there. */
qbid_status_t qb_parser_expect(qb_parser_t *parser, const char *symbol);

qbid_status_t qb_parser_require_type(const qb_parser_t *parser,
                                     const qb_expression_t *expression,
                                     qb_value_type_t type);

qbid_status_t qb_parser_emit(qb_parser_t *parser, qb_instruction_t instruction);

/* Keeps a copy of some text in the policy. */
qbid_status_t qb_parser_keep(qb_parser_t *parser, const char *text,
                             size_t length, qb_text_ref_t *kept);

qbid_status_t qb_parse_expression(qb_parser_t *parser, qb_expression_t *out);

/* A literal, a name, a call or an expression in parentheses. */
qbid_status_t qb_parse_operand(qb_parser_t *parser, qb_expression_t *out);

#endif
