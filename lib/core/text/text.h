/* Text and numbers, the same in every locale. */
#ifndef QB_CORE_TEXT_H
#define QB_CORE_TEXT_H

#include "core/error.h"

/* Room for any result of qb_format_number(). */
#define QB_NUMBER_SIZE 32

static inline bool qb_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool qb_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline char qb_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* The number of UTF-8 characters in `length` bytes. */
size_t qb_count_characters(const char *text, size_t length);

/* Whether `length` bytes of text spell `word`, in any ASCII letter case. */
bool qb_is_word(const char *text, size_t length, const char *word);

/*
 * Parses exactly `length` bytes as a finite decimal number, correctly rounded.
 * No white space, hexadecimal, "inf" or "nan".
 */
bool qb_parse_number(const char *text, size_t length, double *out);

/* Parses exactly `length` digits. */
bool qb_parse_unsigned(const char *text, size_t length, uint64_t *out);

/* Writes the fewest digits that qb_parse_number() reads back as `value`. */
const char *qb_format_number(char buffer[QB_NUMBER_SIZE], double value);

/* A copy from malloc with a closing NUL, or NULL. */
char *qb_copy_text(const char *text, size_t length);

#endif
