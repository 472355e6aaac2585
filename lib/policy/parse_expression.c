/* Operators, by precedence climbing. */
#include "policy/parser.h"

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
    qb_opcode_t opcode;
    qbid_status_t (*parse_rest)(qb_parser_t *parser, const struct infix *infix,
                                qb_expression_t *left);
} infix_t;

static qbid_status_t parse_level(qb_parser_t *parser, level_t level,
                                 qb_expression_t *out);

static qbid_status_t emit(qb_parser_t *parser, qb_opcode_t opcode)
{
    return qb_parser_emit(parser, (qb_instruction_t){opcode});
}

static qbid_status_t parse_typed(qb_parser_t *parser, level_t level,
                                 qb_value_type_t type, qb_expression_t *out)
{
    QB_TRY(parse_level(parser, level, out));
    return qb_parser_require_type(parser, out, type);
}

static qbid_status_t parse_arithmetic(qb_parser_t *parser, const infix_t *infix,
                                      qb_expression_t *left)
{
    qb_expression_t right;
    QB_TRY(qb_parser_require_type(parser, left, QB_TYPE_NUMBER));
    QB_TRY(parse_typed(parser, infix->level + 1, QB_TYPE_NUMBER, &right));
    return emit(parser, infix->opcode);
}

/* The right side is skipped when the left decides, so that it can guard it. */
static qbid_status_t parse_logic(qb_parser_t *parser, const infix_t *infix,
                                 qb_expression_t *left)
{
    qb_expression_t right;
    QB_TRY(qb_parser_require_type(parser, left, QB_TYPE_TRUTH));
    size_t skip = parser->policy->code_count;
    QB_TRY(emit(parser, infix->opcode == QB_OP_AND ? QB_OP_SKIP_IF_FALSE
                                                   : QB_OP_SKIP_IF_TRUE));
    QB_TRY(parse_typed(parser, infix->level + 1, QB_TYPE_TRUTH, &right));
    QB_TRY(emit(parser, infix->opcode));
    parser->policy->code[skip].first = (uint32_t)parser->policy->code_count;
    return QBID_OK;
}

static qbid_status_t emit_texts_equal(qb_parser_t *parser,
                                      const qb_expression_t *left,
                                      const qb_expression_t *right)
{
    return qb_parser_emit(
        parser, (qb_instruction_t){QB_OP_TEXTS_EQUAL, left->text, right->text});
}

static qbid_status_t parse_comparison(qb_parser_t *parser, const infix_t *infix,
                                      qb_expression_t *left)
{
    if (infix->opcode != QB_OP_EQUAL && infix->opcode != QB_OP_UNEQUAL)
        QB_TRY(qb_parser_require_type(parser, left, QB_TYPE_NUMBER));
    qb_expression_t right;
    QB_TRY(parse_typed(parser, LEVEL_SUM, left->type, &right));
    if ((left->is_time && right.is_bare_number) ||
        (left->is_bare_number && right.is_time))
        return qb_fail_parse(parser, left->is_time ? right.place : left->place,
                             "a time needs its unit here: s, min, h or d");
    if (left->type != QB_TYPE_TEXT)
        return emit(parser, infix->opcode);
    QB_TRY(emit_texts_equal(parser, left, &right));
    return infix->opcode == QB_OP_UNEQUAL ? emit(parser, QB_OP_NOT) : QBID_OK;
}

static qbid_status_t parse_list(qb_parser_t *parser, const infix_t *infix,
                                qb_expression_t *left)
{
    QB_TRY(qb_parser_require_type(parser, left, QB_TYPE_TEXT));
    QB_TRY(qb_parser_expect(parser, "("));
    for (bool first = true;; first = false) {
        qb_expression_t item;
        QB_TRY(qb_parse_expression(parser, &item));
        QB_TRY(qb_parser_require_type(parser, &item, QB_TYPE_TEXT));
        QB_TRY(emit_texts_equal(parser, left, &item));
        if (!first)
            QB_TRY(emit(parser, infix->opcode));
        if (!qb_parser_at(parser, ","))
            return qb_parser_expect(parser, ")");
        QB_TRY(qb_parser_advance(parser));
    }
}

static qbid_status_t parse_match(qb_parser_t *parser, const infix_t *infix,
                                 qb_expression_t *left)
{
    const qb_token_t *token = &parser->lexer.token;
    qb_patterns_t *patterns = &parser->policy->patterns;
    QB_TRY(qb_parser_require_type(parser, left, QB_TYPE_TEXT));
    if (token->kind != QB_TOKEN_PATTERN)
        return qb_fail_expected(parser, "a /pattern/");

    bool any_case = token->start[token->length - 1] != '/';
    qb_place_t place = token->place;
    place.column++;
    QB_TRY(qb_patterns_add(patterns, token->start + 1,
                           token->length - 2 - any_case, any_case, place,
                           parser->err));
    QB_TRY(qb_parser_emit(parser,
                          (qb_instruction_t){QB_OP_MATCHES, left->text,
                                             (uint32_t)patterns->count - 1}));
    if (infix->opcode == QB_OP_NOT)
        QB_TRY(emit(parser, QB_OP_NOT));
    return qb_parser_advance(parser);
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

static const infix_t *find_infix(const qb_parser_t *parser, level_t least)
{
    for (size_t i = 0; i < QB_COUNT(infixes); i++)
        if (infixes[i].level >= least &&
            qb_parser_at(parser, infixes[i].spelling))
            return &infixes[i];
    return NULL;
}

/* Every recursion passes through here, which bounds both stacks. */
static qbid_status_t parse_nested(qb_parser_t *parser, level_t level,
                                  qb_expression_t *out)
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

static qbid_status_t parse_prefixed(qb_parser_t *parser, qb_expression_t *out)
{
    bool is_not = qb_parser_at(parser, "not");
    if (!is_not && !qb_parser_at(parser, "-"))
        return qb_parse_operand(parser, out);
    qb_place_t place = parser->lexer.token.place;
    QB_TRY(qb_parser_advance(parser));
    QB_TRY(parse_nested(parser, is_not ? LEVEL_NOT : LEVEL_SIGN, out));
    QB_TRY(qb_parser_require_type(parser, out,
                                  is_not ? QB_TYPE_TRUTH : QB_TYPE_NUMBER));
    out->place = place;
    return emit(parser, is_not ? QB_OP_NOT : QB_OP_NEGATE);
}

static qbid_status_t parse_level(qb_parser_t *parser, level_t level,
                                 qb_expression_t *out)
{
    QB_TRY(parse_prefixed(parser, out));
    for (const infix_t *infix; (infix = find_infix(parser, level));) {
        QB_TRY(qb_parser_advance(parser));
        QB_TRY(infix->parse_rest(parser, infix, out));
        *out = (qb_expression_t){infix->level >= LEVEL_SUM ? QB_TYPE_NUMBER
                                                           : QB_TYPE_TRUTH,
                                 out->place};
    }
    return QBID_OK;
}

qbid_status_t qb_parse_expression(qb_parser_t *parser, qb_expression_t *out)
{
    return parse_nested(parser, LEVEL_OR, out);
}
