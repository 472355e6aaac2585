/* Rules: [when CONDITION:] OUTPUT = VALUE, one to a line. */
#include "core/collections/array.h"
#include "policy/parse_expression.h"

static const struct {
    const char *name;
    qb_policy_value_type_t type;
} outputs[QB_POLICY_OUTPUTS] = {
    [QBID_POLICY_PRICE] = {"price", QB_TYPE_NUMBER},
    [QBID_POLICY_CLASS] = {"class", QB_TYPE_TEXT},
    [QBID_POLICY_SCORE] = {"score", QB_TYPE_NUMBER},
    [QBID_POLICY_ADMIT] = {"admit", QB_TYPE_TRUTH},
};

static qbid_status_t parse_condition(qb_policy_parser_t *parser)
{
    if (!qb_policy_at(parser, "when"))
        return qb_policy_emit(
            parser, (qb_policy_instruction_t){QB_OP_CONSTANT, .number = 1});
    qb_policy_expression_t condition;
    QB_TRY(qb_policy_advance(parser));
    QB_TRY(qb_policy_parse_expression(parser, &condition));
    if (qb_policy_at(parser, "="))
        return qb_policy_fail(parser, parser->lexer.token.place,
                              "write == to compare");
    QB_TRY(qb_policy_require_type(parser, &condition, QB_TYPE_TRUTH));
    QB_TRY(qb_policy_expect(parser, ":"));
    while (parser->lexer.token.kind == QB_TOKEN_NEWLINE)
        QB_TRY(qb_policy_advance(parser));
    return QBID_OK;
}

static qbid_status_t parse_output(qb_policy_parser_t *parser, size_t *output)
{
    const qb_policy_token_t *token = &parser->lexer.token;
    for (*output = 0; *output < QB_POLICY_OUTPUTS; ++*output)
        if (qb_policy_token_is(token, outputs[*output].name)) {
            QB_TRY(qb_policy_advance(parser));
            return qb_policy_expect(parser, "=");
        }
    if (token->kind != QB_TOKEN_WORD)
        return qb_policy_expected(parser, "price, class, score or admit");
    return qb_policy_fail(
        parser, token->place,
        "unknown name '%.*s'; a rule sets price, class, score or admit",
        qb_policy_quoted_length(token), token->start);
}

static qbid_status_t check_end(const qb_policy_parser_t *parser, size_t output)
{
    const qb_policy_token_t *token = &parser->lexer.token,
                            *name = &parser->outcome_name;
    if (qb_policy_token_is(token, ","))
        return qb_policy_fail(
            parser, token->place,
            "unexpected ','; write decimals with a point, and "
            "one rule to a line");
    if (token->length)
        return qb_policy_expected(parser, "an operator or the end of the line");
    if (name->length && output != QBID_POLICY_SCORE)
        return qb_policy_fail(parser, name->place,
                              "only a score rule can use '%.*s'",
                              qb_policy_quoted_length(name), name->start);
    return QBID_OK;
}

static qbid_status_t parse_rule(qb_policy_parser_t *parser)
{
    qbid_policy_t *policy = parser->policy;
    const char *start = parser->lexer.token.start;
    qb_policy_rule_t rule = {.line = (uint32_t)parser->lexer.token.place.line,
                             .condition = (uint32_t)policy->code_count};
    parser->outcome_name.length = 0;
    QB_TRY(parse_condition(parser));
    QB_TRY(qb_policy_emit(parser, (qb_policy_instruction_t){QB_OP_RETURN}));

    size_t output = 0;
    qb_policy_expression_t value;
    rule.value = (uint32_t)policy->code_count;
    QB_TRY(parse_output(parser, &output));
    QB_TRY(qb_policy_parse_expression(parser, &value));
    QB_TRY(qb_policy_require_type(parser, &value, outputs[output].type));
    QB_TRY(check_end(parser, output));
    QB_TRY(qb_policy_emit(parser, (qb_policy_instruction_t){QB_OP_RETURN}));
    rule.class_text = value.text;
    QB_TRY(qb_policy_keep(parser, start,
                          (size_t)(parser->lexer.previous_end - start),
                          &rule.source));

    qb_policy_rule_list_t *list = &policy->outputs[output];
    if (!qb_reserve(list->rules, list->capacity, list->count + 1))
        return qb_fail_memory(parser->err);
    list->rules[list->count++] = rule;
    return QBID_OK;
}

qbid_status_t qb_policy_parse(qbid_policy_t *policy, qbid_error_t *err)
{
    qb_policy_parser_t parser = {
        .policy = policy,
        .lexer = qb_policy_lexer_start(policy->text, policy->origin),
        .err = err};
    do {
        QB_TRY(qb_policy_advance(&parser));
        if (parser.lexer.token.length)
            QB_TRY(parse_rule(&parser));
    } while (parser.lexer.token.kind != QB_TOKEN_END);
    if (!policy->code_count)
        return qb_policy_fail(&parser, parser.lexer.place,
                              "the policy is empty: it has no rules");
    return QBID_OK;
}
