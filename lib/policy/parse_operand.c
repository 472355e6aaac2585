/* Literals, names and calls. */
#include "core/numeric.h"
#include "policy/names.h"
#include "policy/parser.h"

typedef struct function {
    const char *name;
    qb_opcode_t opcode;
} function_t;

static const function_t functions[] = {
    {"min", QB_OP_MIN},     {"max", QB_OP_MAX},   {"abs", QB_OP_ABS},
    {"floor", QB_OP_FLOOR}, {"ceil", QB_OP_CEIL}, {"sqrt", QB_OP_SQRT},
    {"log", QB_OP_LOG},     {"exp", QB_OP_EXP},   {"known", QB_OP_KNOWN},
};

static qbid_status_t parse_number(qb_parser_t *parser)
{
    qb_expression_t argument;
    QB_TRY(qb_parse_expression(parser, &argument));
    return qb_parser_require_type(parser, &argument, QB_TYPE_NUMBER);
}

static qbid_status_t parse_known(qb_parser_t *parser, qb_expression_t *out)
{
    qb_expression_t argument;
    QB_TRY(qb_parse_expression(parser, &argument));
    out->type = QB_TYPE_TRUTH;
    qb_opcode_t opcode =
        argument.type == QB_TYPE_TEXT ? QB_OP_TEXT_KNOWN : QB_OP_KNOWN;
    return qb_parser_emit(parser, (qb_instruction_t){opcode, argument.text});
}

static qbid_status_t parse_arguments(qb_parser_t *parser, qb_opcode_t opcode,
                                     qb_expression_t *out)
{
    if (opcode == QB_OP_KNOWN)
        return parse_known(parser, out);
    QB_TRY(parse_number(parser));
    if (opcode != QB_OP_MIN && opcode != QB_OP_MAX)
        return qb_parser_emit(parser, (qb_instruction_t){opcode});
    do {
        QB_TRY(qb_parser_expect(parser, ","));
        QB_TRY(parse_number(parser));
        QB_TRY(qb_parser_emit(parser, (qb_instruction_t){opcode}));
    } while (qb_parser_at(parser, ","));
    return QBID_OK;
}

static qbid_status_t parse_call(qb_parser_t *parser, qb_opcode_t opcode,
                                qb_expression_t *out)
{
    QB_TRY(qb_parser_advance(parser));
    QB_TRY(qb_parser_expect(parser, "("));
    QB_TRY(parse_arguments(parser, opcode, out));
    return qb_parser_expect(parser, ")");
}

static qbid_status_t emit_name(qb_parser_t *parser, qb_expression_t *out)
{
    const qb_token_t *token = &parser->lexer.token;
    if (qb_token_is(token, "true") || qb_token_is(token, "false")) {
        out->type = QB_TYPE_TRUTH;
        return qb_parser_emit(
            parser, (qb_instruction_t){QB_OP_CONSTANT,
                                       .number = qb_token_is(token, "true")});
    }
    qb_name_t name;
    if (!qb_name_find(token->start, token->length, &name))
        return qb_fail_parse(parser, token->place, "unknown name '%.*s'",
                             qb_quoted_length(token), token->start);
    if (name.of_outcome && !parser->outcome_name.length)
        parser->outcome_name = *token;
    if (name.kind == QB_NAME_TEXT) {
        out->type = QB_TYPE_TEXT;
        out->text = name.index;
        return QBID_OK;
    }
    out->is_time = name.is_time;
    qb_opcode_t opcode =
        name.kind == QB_NAME_VARIABLE ? QB_OP_VARIABLE : QB_OP_JOB_NUMBER;
    return qb_parser_emit(
        parser,
        (qb_instruction_t){opcode, name.index,
                           .number = name.is_time ? QB_SECONDS_PER_HOUR : 1});
}

/* A backslash protects a quote or another backslash, and otherwise stays. */
static void unescape(char *text)
{
    for (const char *next = text; *next; next++) {
        next += next[0] == '\\' &&
                (next[1] == '"' || next[1] == '\'' || next[1] == '\\');
        *text++ = *next;
    }
    *text = '\0';
}

qbid_status_t qb_parse_operand(qb_parser_t *parser, qb_expression_t *out)
{
    const qb_token_t *token = &parser->lexer.token;
    *out = (qb_expression_t){QB_TYPE_NUMBER, token->place};
    if (qb_token_is(token, "(")) {
        QB_TRY(qb_parser_advance(parser));
        QB_TRY(qb_parse_expression(parser, out));
        return qb_parser_expect(parser, ")");
    }
    for (size_t i = 0; i < QB_COUNT(functions); i++)
        if (qb_token_is(token, functions[i].name))
            return parse_call(parser, functions[i].opcode, out);

    switch (token->kind) {
    case QB_TOKEN_WORD:
        QB_TRY(emit_name(parser, out));
        break;
    case QB_TOKEN_NUMBER:
        out->is_bare_number = !token->has_unit && token->number != 0;
        QB_TRY(qb_parser_emit(
            parser,
            (qb_instruction_t){QB_OP_CONSTANT, .number = token->number}));
        break;
    case QB_TOKEN_STRING:
        out->type = QB_TYPE_TEXT;
        QB_TRY(qb_parser_keep(parser, token->start + 1, token->length - 2,
                              &out->text));
        unescape(parser->policy->literals[out->text - QB_JOB_TEXTS]);
        break;
    default:
        return qb_fail_expected(parser, "a value");
    }
    return qb_parser_advance(parser);
}
