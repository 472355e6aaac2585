#include "policy/lexer.h"

#include "core/text/units.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while ((qb_lower(text[length]) >= 'a' && qb_lower(text[length]) <= 'z') ||
           text[length] == '_' || (length && qb_is_digit(text[length])))
        length++;
    return length;
}

static void consume(qb_policy_lexer_t *lexer, size_t length)
{
    lexer->place.column += qb_count_characters(lexer->next, length);
    lexer->next += length;
}

static void consume_newline(qb_policy_lexer_t *lexer)
{
    lexer->next += starts_with(lexer->next, "\r\n") ? 2 : 1;
    lexer->place.line++;
    lexer->place.column = 1;
}

static bool is_newline(char c)
{
    return c == '\n' || c == '\r';
}

static void skip_blanks(qb_policy_lexer_t *lexer)
{
    for (;;) {
        if (*lexer->next == ' ' || *lexer->next == '\t')
            consume(lexer, 1);
        else if (starts_with(lexer->next, NO_BREAK_SPACE))
            consume(lexer, strlen(NO_BREAK_SPACE));
        else if (*lexer->next == '#')
            consume(lexer, strcspn(lexer->next, "\r\n"));
        else if (is_newline(*lexer->next) && lexer->open_parentheses)
            consume_newline(lexer);
        else
            return;
    }
}

/* "2h" and "2 h" are the same; no name is spelt like a unit. */
static qbid_status_t scan_unit(qb_policy_token_t *token, const char *text_end,
                               qbid_error_t *err)
{
    const char *end = token->start + token->length;
    const char *unit = end + strspn(end, " ");
    size_t length = word_length(unit);
    qb_span_t rest = qb_span_between(token->start, text_end);
    /* Alone, it could be minutes or mebibytes. */
    bool is_clear = !qb_is_word(unit, length, "m");
    if (is_clear && qb_take_duration(&rest, &token->number))
        token->number /= QB_SECONDS_PER_HOUR;
    else if (is_clear)
        qb_take_size(&rest, true, &token->number);
    token->has_unit = rest.text > end;
    if (token->has_unit)
        token->length = (size_t)(rest.text - token->start);
    else if (length && unit == end)
        return qb_fail_at(
            err, QBID_ERR_FORMAT, token->place,
            "unknown unit '%.*s' (known: s, min, h, d, KiB to TiB, kB to TB)",
            (int)qb_min((double)length, 32), unit);
    return QBID_OK;
}

static qbid_status_t scan_number(qb_policy_token_t *token, const char *text_end,
                                 qbid_error_t *err)
{
    const char *end = token->start + strspn(token->start, "0123456789.");
    if (qb_lower(*end) == 'e') {
        const char *digits = end + 1 + (end[1] == '+' || end[1] == '-');
        if (qb_is_digit(*digits))
            end = digits + strspn(digits, "0123456789");
    }
    token->kind = QB_TOKEN_NUMBER;
    token->length = (size_t)(end - token->start);
    if (!qb_parse_number(token->start, token->length, &token->number))
        return qb_fail_at(err, QBID_ERR_FORMAT, token->place,
                          "'%.*s' is not a finite number",
                          (int)qb_min((double)token->length, 32), token->start);
    return scan_unit(token, text_end, err);
}

/* A string or a pattern ends at the character that it starts with. */
static qbid_status_t scan_enclosed(qb_policy_token_t *token, qbid_error_t *err)
{
    const char delimiter = *token->start, *end = token->start + 1;
    for (; *end != delimiter; end++) {
        end += *end == '\\';
        if (!*end || is_newline(*end))
            return qb_fail_at(err, QBID_ERR_FORMAT, token->place,
                              "this %c is not closed on its line", delimiter);
    }
    end++;
    token->kind = delimiter == '/' ? QB_TOKEN_PATTERN : QB_TOKEN_STRING;
    if (token->kind == QB_TOKEN_PATTERN &&
        qb_is_word(end, word_length(end), "i"))
        end++;
    token->length = (size_t)(end - token->start);
    return QBID_OK;
}

static qbid_status_t scan_symbol(qb_policy_token_t *token, qbid_error_t *err)
{
    const char *start = token->start;
    token->kind = QB_TOKEN_SYMBOL;
    token->length = 1;
    if ((strchr("<>=!", *start) && start[1] == '=') || starts_with(start, "!~"))
        token->length = 2;
    if (token->length == 2 || strchr("()+-*/<>=~:,", *start))
        return QBID_OK;

    while (token->length < 4 && qb_continues_character(start[token->length]))
        token->length++;
    const char *advice = "";
    if (strchr("&|!", *start))
        advice = "; write and, or, not";
    else if (starts_with(start, "“") || starts_with(start, "‘") ||
             starts_with(start, "„"))
        advice = "; write straight quotes";
    return qb_fail_at(err, QBID_ERR_FORMAT, token->place,
                      "unexpected character '%.*s'%s", (int)token->length,
                      start, advice);
}

qb_policy_lexer_t qb_policy_lexer_start(const char *text, const char *origin)
{
    if (starts_with(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    return (qb_policy_lexer_t){
        .next = text, .end = text + strlen(text), .place = {origin, 1, 1}};
}

qbid_status_t qb_policy_lexer_advance(qb_policy_lexer_t *lexer,
                                      qbid_error_t *err)
{
    qb_policy_token_t *token = &lexer->token;
    bool wants_pattern =
        qb_policy_token_is(token, "~") || qb_policy_token_is(token, "!~");
    lexer->previous_end = lexer->next;
    skip_blanks(lexer);
    *token = (qb_policy_token_t){.start = lexer->next, .place = lexer->place};

    char first = *lexer->next;
    if (!first)
        return QBID_OK;
    if (is_newline(first)) {
        token->kind = QB_TOKEN_NEWLINE;
        consume_newline(lexer);
        return QBID_OK;
    }
    token->length = word_length(token->start);
    if (token->length)
        token->kind = QB_TOKEN_WORD;
    else if (qb_is_digit(first) || first == '.')
        QB_TRY(scan_number(token, lexer->end, err));
    else if (first == '"' || first == '\'' || (first == '/' && wants_pattern))
        QB_TRY(scan_enclosed(token, err));
    else
        QB_TRY(scan_symbol(token, err));

    lexer->open_parentheses += first == '(';
    lexer->open_parentheses -= first == ')' && lexer->open_parentheses;
    consume(lexer, token->length);
    return QBID_OK;
}

bool qb_policy_token_is(const qb_policy_token_t *token, const char *spelling)
{
    return (token->kind == QB_TOKEN_WORD || token->kind == QB_TOKEN_SYMBOL) &&
           qb_is_word(token->start, token->length, spelling);
}
