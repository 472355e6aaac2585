#include "policy/parser.h"

#include "core/collections/array.h"
#include "core/text/text.h"

void qb_policy_describe_expected(const qb_policy_parser_t *parser,
                                 const char *expected)
{
    const qb_policy_token_t *token = &parser->lexer.token;
    if (token->length)
        qb_error_set(parser->err, QBID_ERR_FORMAT, token->place,
                     "expected %s, not '%.*s'", expected,
                     qb_policy_quoted_length(token), token->start);
    else
        qb_error_set(parser->err, QBID_ERR_FORMAT, token->place,
                     "expected %s before the end of the %s", expected,
                     token->kind == QB_TOKEN_END ? "text" : "line");
}

qbid_status_t qb_policy_expect(qb_policy_parser_t *parser, const char *symbol)
{
    if (qb_policy_at(parser, symbol))
        return qb_policy_advance(parser);
    char quoted[8];
    qb_format(quoted, sizeof quoted, "'%s'", symbol);
    return qb_policy_expected(parser, quoted);
}

qbid_status_t qb_policy_require_type(const qb_policy_parser_t *parser,
                                     const qb_policy_expression_t *expression,
                                     qb_policy_value_type_t type)
{
    static const char *const names[] = {
        [QB_TYPE_NUMBER] = "a number",
        [QB_TYPE_TRUTH] = "true or false",
        [QB_TYPE_TEXT] = "a text",
    };
    if (expression->type == type)
        return QBID_OK;
    return qb_policy_fail(parser, expression->place,
                          "this must be %s, but is %s", names[type],
                          names[expression->type]);
}

qbid_status_t qb_policy_emit(qb_policy_parser_t *parser,
                             qb_policy_instruction_t instruction)
{
    qbid_policy_t *policy = parser->policy;
    if (!qb_reserve(policy->code, policy->code_capacity,
                    policy->code_count + 1))
        return qb_fail_memory(parser->err);
    policy->code[policy->code_count++] = instruction;
    return QBID_OK;
}

qbid_status_t qb_policy_keep(qb_policy_parser_t *parser, const char *text,
                             size_t length, qb_policy_text_ref_t *kept)
{
    qbid_policy_t *policy = parser->policy;
    if (!qb_reserve(policy->literals, policy->literal_capacity,
                    policy->literal_count + 1))
        return qb_fail_memory(parser->err);
    char *copy = qb_copy_text(text, length);
    if (!copy)
        return qb_fail_memory(parser->err);
    *kept = (qb_policy_text_ref_t)(QB_JOB_TEXTS + policy->literal_count);
    policy->literals[policy->literal_count++] = copy;
    return QBID_OK;
}
