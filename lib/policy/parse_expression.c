/* Operands, and operators by precedence climbing. */
#include "policy/parse_expression.h"

#include "core/numeric.h"
#include "policy/names.h"

typedef enum level {
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_COMPARISON,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_SIGN
} level_t;

typedef struct infix {
    const char *spelling;
    level_t level;
    qb_policy_opcode_t opcode;
    qbid_status_t (*parse_rest)(qb_policy_parser_t *parser,
                                const struct infix *infix,
                                qb_policy_expression_t *left);
} infix_t;

static qbid_status_t parse_level(qb_policy_parser_t *parser, level_t level,
                                 qb_policy_expression_t *out);

static qbid_status_t emit(qb_policy_parser_t *parser, qb_policy_opcode_t opcode)
{
    return qb_policy_emit(parser, (qb_policy_instruction_t){opcode});
}

static qbid_status_t parse_typed(qb_policy_parser_t *parser, level_t level,
                                 qb_policy_value_type_t type,
                                 qb_policy_expression_t *out)
{
    QB_TRY(parse_level(parser, level, out));
    return qb_policy_require_type(parser, out, type);
}

typedef struct function {
    const char *name;
    qb_policy_opcode_t opcode;
} function_t;

static const function_t functions[] = {
    {"min", QB_OP_MIN},         {"max", QB_OP_MAX},   {"abs", QB_OP_ABS},
    {"floor", QB_OP_FLOOR},     {"ceil", QB_OP_CEIL}, {"sqrt", QB_OP_SQRT},
    {"log", QB_OP_LOG},         {"exp", QB_OP_EXP},   {"known", QB_OP_KNOWN},
    {"request", QB_OP_REQUEST},
};

static qbid_status_t parse_number(qb_policy_parser_t *parser)
{
    qb_policy_expression_t argument;
    QB_TRY(qb_policy_parse_expression(parser, &argument));
    return qb_policy_require_type(parser, &argument, QB_TYPE_NUMBER);
}

static qbid_status_t parse_known(qb_policy_parser_t *parser,
                                 qb_policy_expression_t *out)
{
    qb_policy_expression_t argument;
    qbid_policy_t *policy = parser->policy;
    size_t start = policy->code_count;
    QB_TRY(qb_policy_parse_expression(parser, &argument));
    for (size_t i = start; i < policy->code_count; i++)
        if (policy->code[i].opcode == QB_OP_JOB_NUMBER ||
            policy->code[i].opcode == QB_OP_VARIABLE)
            policy->code[i].second = true;
    out->type = QB_TYPE_TRUTH;
    qb_policy_opcode_t opcode =
        argument.type == QB_TYPE_TEXT ? QB_OP_TEXT_KNOWN : QB_OP_KNOWN;
    return qb_policy_emit(parser,
                          (qb_policy_instruction_t){opcode, argument.text});
}

static qbid_status_t parse_request(qb_policy_parser_t *parser)
{
    qb_policy_expression_t name;
    QB_TRY(qb_policy_parse_expression(parser, &name));
    QB_TRY(qb_policy_require_type(parser, &name, QB_TYPE_TEXT));
    return qb_policy_emit(parser,
                          (qb_policy_instruction_t){QB_OP_REQUEST, name.text});
}

static qbid_status_t parse_arguments(qb_policy_parser_t *parser,
                                     qb_policy_opcode_t opcode,
                                     qb_policy_expression_t *out)
{
    if (opcode == QB_OP_KNOWN)
        return parse_known(parser, out);
    if (opcode == QB_OP_REQUEST)
        return parse_request(parser);
    QB_TRY(parse_number(parser));
    if (opcode != QB_OP_MIN && opcode != QB_OP_MAX)
        return emit(parser, opcode);
    do {
        QB_TRY(qb_policy_expect(parser, ","));
        QB_TRY(parse_number(parser));
        QB_TRY(emit(parser, opcode));
    } while (qb_policy_at(parser, ","));
    return QBID_OK;
}

static qbid_status_t parse_call(qb_policy_parser_t *parser,
                                qb_policy_opcode_t opcode,
                                qb_policy_expression_t *out)
{
    QB_TRY(qb_policy_advance(parser));
    QB_TRY(qb_policy_expect(parser, "("));
    QB_TRY(parse_arguments(parser, opcode, out));
    return qb_policy_expect(parser, ")");
}

static qbid_status_t emit_name(qb_policy_parser_t *parser,
                               qb_policy_expression_t *out)
{
    const qb_policy_token_t *token = &parser->lexer.token;
    if (qb_policy_token_is(token, "true") ||
        qb_policy_token_is(token, "false")) {
        out->type = QB_TYPE_TRUTH;
        return qb_policy_emit(
            parser,
            (qb_policy_instruction_t){
                QB_OP_CONSTANT, .number = qb_policy_token_is(token, "true")});
    }
    qb_policy_name_t name;
    if (!qb_policy_name_find(token->start, token->length, &name))
        return qb_policy_fail(parser, token->place, "unknown name '%.*s'",
                              qb_policy_quoted_length(token), token->start);
    if (name.of_outcome && !parser->outcome_name.length)
        parser->outcome_name = *token;
    if (name.kind == QB_NAME_TEXT) {
        out->type = QB_TYPE_TEXT;
        out->text = name.index;
        parser->policy->reads_partition |= name.index == QBID_JOB_QUEUE;
        return QBID_OK;
    }
    out->type = name.is_truth ? QB_TYPE_TRUTH : QB_TYPE_NUMBER;
    out->is_time = name.is_time;
    qb_policy_opcode_t opcode =
        name.kind == QB_NAME_VARIABLE ? QB_OP_VARIABLE : QB_OP_JOB_NUMBER;
    return qb_policy_emit(
        parser, (qb_policy_instruction_t){
                    opcode, name.index,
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

/* A literal, a name, a call or an expression in parentheses. */
static qbid_status_t parse_operand(qb_policy_parser_t *parser,
                                   qb_policy_expression_t *out)
{
    const qb_policy_token_t *token = &parser->lexer.token;
    *out = (qb_policy_expression_t){QB_TYPE_NUMBER, token->place};
    if (qb_policy_token_is(token, "(")) {
        QB_TRY(qb_policy_advance(parser));
        QB_TRY(qb_policy_parse_expression(parser, out));
        return qb_policy_expect(parser, ")");
    }
    for (size_t i = 0; i < QB_COUNT(functions); i++)
        if (qb_policy_token_is(token, functions[i].name))
            return parse_call(parser, functions[i].opcode, out);

    switch (token->kind) {
    case QB_TOKEN_WORD:
        QB_TRY(emit_name(parser, out));
        break;
    case QB_TOKEN_NUMBER:
        out->is_bare_number = !token->has_unit && token->number != 0;
        QB_TRY(qb_policy_emit(
            parser, (qb_policy_instruction_t){QB_OP_CONSTANT,
                                              .number = token->number}));
        break;
    case QB_TOKEN_STRING:
        out->type = QB_TYPE_TEXT;
        QB_TRY(qb_policy_keep(parser, token->start + 1, token->length - 2,
                              &out->text));
        unescape(parser->policy->literals[out->text - QB_JOB_TEXTS]);
        break;
    default:
        return qb_policy_expected(parser, "a value");
    }
    return qb_policy_advance(parser);
}

static qbid_status_t parse_arithmetic(qb_policy_parser_t *parser,
                                      const infix_t *infix,
                                      qb_policy_expression_t *left)
{
    qb_policy_expression_t right;
    QB_TRY(qb_policy_require_type(parser, left, QB_TYPE_NUMBER));
    QB_TRY(parse_typed(parser, infix->level + 1, QB_TYPE_NUMBER, &right));
    return emit(parser, infix->opcode);
}

/* The right side is skipped when the left decides, so that it can guard it. */
static qbid_status_t parse_logic(qb_policy_parser_t *parser,
                                 const infix_t *infix,
                                 qb_policy_expression_t *left)
{
    qb_policy_expression_t right;
    QB_TRY(qb_policy_require_type(parser, left, QB_TYPE_TRUTH));
    size_t skip = parser->policy->code_count;
    QB_TRY(emit(parser, infix->opcode == QB_OP_AND ? QB_OP_SKIP_IF_FALSE
                                                   : QB_OP_SKIP_IF_TRUE));
    QB_TRY(parse_typed(parser, infix->level + 1, QB_TYPE_TRUTH, &right));
    QB_TRY(emit(parser, infix->opcode));
    parser->policy->code[skip].first = (uint32_t)parser->policy->code_count;
    return QBID_OK;
}

static qbid_status_t emit_texts_equal(qb_policy_parser_t *parser,
                                      const qb_policy_expression_t *left,
                                      const qb_policy_expression_t *right)
{
    return qb_policy_emit(
        parser,
        (qb_policy_instruction_t){QB_OP_TEXTS_EQUAL, left->text, right->text});
}

static qbid_status_t parse_comparison(qb_policy_parser_t *parser,
                                      const infix_t *infix,
                                      qb_policy_expression_t *left)
{
    if (infix->opcode != QB_OP_EQUAL && infix->opcode != QB_OP_UNEQUAL)
        QB_TRY(qb_policy_require_type(parser, left, QB_TYPE_NUMBER));
    qb_policy_expression_t right;
    QB_TRY(parse_typed(parser, LEVEL_SUM, left->type, &right));
    if ((left->is_time && right.is_bare_number) ||
        (left->is_bare_number && right.is_time))
        return qb_policy_fail(parser, left->is_time ? right.place : left->place,
                              "a time needs its unit here: s, min, h or d");
    if (left->type != QB_TYPE_TEXT)
        return emit(parser, infix->opcode);
    QB_TRY(emit_texts_equal(parser, left, &right));
    return infix->opcode == QB_OP_UNEQUAL ? emit(parser, QB_OP_NOT) : QBID_OK;
}

static qbid_status_t parse_list(qb_policy_parser_t *parser,
                                const infix_t *infix,
                                qb_policy_expression_t *left)
{
    QB_TRY(qb_policy_require_type(parser, left, QB_TYPE_TEXT));
    QB_TRY(qb_policy_expect(parser, "("));
    for (bool first = true;; first = false) {
        qb_policy_expression_t item;
        QB_TRY(qb_policy_parse_expression(parser, &item));
        QB_TRY(qb_policy_require_type(parser, &item, QB_TYPE_TEXT));
        QB_TRY(emit_texts_equal(parser, left, &item));
        if (!first)
            QB_TRY(emit(parser, infix->opcode));
        if (!qb_policy_at(parser, ","))
            return qb_policy_expect(parser, ")");
        QB_TRY(qb_policy_advance(parser));
    }
}

static qbid_status_t parse_match(qb_policy_parser_t *parser,
                                 const infix_t *infix,
                                 qb_policy_expression_t *left)
{
    const qb_policy_token_t *token = &parser->lexer.token;
    qb_policy_patterns_t *patterns = &parser->policy->patterns;
    QB_TRY(qb_policy_require_type(parser, left, QB_TYPE_TEXT));
    if (token->kind != QB_TOKEN_PATTERN)
        return qb_policy_expected(parser, "a /pattern/");

    bool any_case = token->start[token->length - 1] != '/';
    qb_place_t place = token->place;
    place.column++;
    QB_TRY(qb_policy_patterns_add(patterns, token->start + 1,
                                  token->length - 2 - any_case, any_case, place,
                                  parser->err));
    QB_TRY(qb_policy_emit(
        parser, (qb_policy_instruction_t){QB_OP_MATCHES, left->text,
                                          (uint32_t)patterns->count - 1}));
    if (infix->opcode == QB_OP_NOT)
        QB_TRY(emit(parser, QB_OP_NOT));
    return qb_policy_advance(parser);
}

static const infix_t infixes[] = {
    {"or", LEVEL_OR, QB_OP_OR, parse_logic},
    {"and", LEVEL_AND, QB_OP_AND, parse_logic},
    {"<", LEVEL_COMPARISON, QB_OP_LESS, parse_comparison},
    {"<=", LEVEL_COMPARISON, QB_OP_AT_MOST, parse_comparison},
    {">", LEVEL_COMPARISON, QB_OP_GREATER, parse_comparison},
    {">=", LEVEL_COMPARISON, QB_OP_AT_LEAST, parse_comparison},
    {"==", LEVEL_COMPARISON, QB_OP_EQUAL, parse_comparison},
    {"!=", LEVEL_COMPARISON, QB_OP_UNEQUAL, parse_comparison},
    {"in", LEVEL_COMPARISON, QB_OP_OR, parse_list},
    {"~", LEVEL_COMPARISON, QB_OP_MATCHES, parse_match},
    {"!~", LEVEL_COMPARISON, QB_OP_NOT, parse_match},
    {"+", LEVEL_SUM, QB_OP_ADD, parse_arithmetic},
    {"-", LEVEL_SUM, QB_OP_SUBTRACT, parse_arithmetic},
    {"*", LEVEL_PRODUCT, QB_OP_MULTIPLY, parse_arithmetic},
    {"/", LEVEL_PRODUCT, QB_OP_DIVIDE, parse_arithmetic},
};

static const infix_t *find_infix(const qb_policy_parser_t *parser,
                                 level_t least)
{
    for (size_t i = 0; i < QB_COUNT(infixes); i++)
        if (infixes[i].level >= least &&
            qb_policy_at(parser, infixes[i].spelling))
            return &infixes[i];
    return NULL;
}

/* Every recursion passes through here, which bounds both stacks. */
static qbid_status_t parse_nested(qb_policy_parser_t *parser, level_t level,
                                  qb_policy_expression_t *out)
{
    if (parser->nesting > QB_POLICY_MOST_NESTING)
        return qb_fail_at(
            parser->err, QBID_ERR_LIMIT, parser->lexer.token.place,
            "nested deeper than %d levels", QB_POLICY_MOST_NESTING);
    parser->nesting++;
    qbid_status_t status = parse_level(parser, level, out);
    parser->nesting--;
    return status;
}

static qbid_status_t parse_prefixed(qb_policy_parser_t *parser,
                                    qb_policy_expression_t *out)
{
    bool is_not = qb_policy_at(parser, "not");
    if (!is_not && !qb_policy_at(parser, "-"))
        return parse_operand(parser, out);
    qb_place_t place = parser->lexer.token.place;
    QB_TRY(qb_policy_advance(parser));
    QB_TRY(parse_nested(parser, is_not ? LEVEL_NOT : LEVEL_SIGN, out));
    QB_TRY(qb_policy_require_type(parser, out,
                                  is_not ? QB_TYPE_TRUTH : QB_TYPE_NUMBER));
    out->place = place;
    return emit(parser, is_not ? QB_OP_NOT : QB_OP_NEGATE);
}

static qbid_status_t parse_level(qb_policy_parser_t *parser, level_t level,
                                 qb_policy_expression_t *out)
{
    QB_TRY(parse_prefixed(parser, out));
    for (const infix_t *infix; (infix = find_infix(parser, level));) {
        QB_TRY(qb_policy_advance(parser));
        QB_TRY(infix->parse_rest(parser, infix, out));
        *out = (qb_policy_expression_t){
            infix->level >= LEVEL_SUM ? QB_TYPE_NUMBER : QB_TYPE_TRUTH,
            out->place};
    }
    return QBID_OK;
}

qbid_status_t qb_policy_parse_expression(qb_policy_parser_t *parser,
                                         qb_policy_expression_t *out)
{
    return parse_nested(parser, LEVEL_OR, out);
}
