/* Splits a policy's text into tokens. */
#ifndef QB_POLICY_LEXER_H
#define QB_POLICY_LEXER_H

#include "core/error.h"

typedef enum qb_policy_token_kind {
    QB_TOKEN_END,
    QB_TOKEN_NEWLINE, /* Not given inside parentheses. */
    QB_TOKEN_WORD,
    QB_TOKEN_NUMBER,
    QB_TOKEN_STRING,
    QB_TOKEN_PATTERN, /* Only straight after ~ or !~. */
    QB_TOKEN_SYMBOL
} qb_policy_token_kind_t;

typedef struct qb_policy_token {
    qb_policy_token_kind_t kind;
    const char *start; /* With its quotes, slashes, flag or unit. */
    size_t length;
    qb_place_t place;
    double number; /* In hours or bytes, if it has a unit. */
    bool has_unit;
} qb_policy_token_t;

typedef struct qb_policy_lexer {
    qb_policy_token_t token;
    const char *previous_end; /* Of the token before this one. */
    const char *next, *end;
    qb_place_t place; /* Of `next`. */
    size_t open_parentheses;
} qb_policy_lexer_t;

/* Call qb_policy_lexer_advance() for the first token. */
qb_policy_lexer_t qb_policy_lexer_start(const char *text, const char *origin);

qbid_status_t qb_policy_lexer_advance(qb_policy_lexer_t *lexer,
                                      qbid_error_t *err);

/* Whether the token is this symbol, or this word in any letter case. */
bool qb_policy_token_is(const qb_policy_token_t *token, const char *spelling);

#endif
