#include "core/text/text.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* More than the 309 digits of the largest double written out in full. */
#define LONGEST_NUMBER 400
#define EXACT_DIGITS 15

size_t qb_count_characters(const char *text, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += !qb_continues_character(text[i]);
    return count;
}

bool qb_is_word(const char *text, size_t length, const char *word)
{
    for (size_t i = 0; i < length; i++)
        if (!word[i] || qb_lower(text[i]) != qb_lower(word[i]))
            return false;
    return !word[length];
}

static bool parse_with_libc(const char *text, size_t length, double *out)
{
    char copy[LONGEST_NUMBER + 1];
    if (length > LONGEST_NUMBER)
        return false;
    memcpy(copy, text, length);
    copy[length] = '\0';
    if (strspn(copy, "0123456789+-.eE") != length)
        return false;

    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    char *end = NULL;
    double value = strtod_l(copy, &end, plain);
    freelocale(plain);
    if (end != copy + length || !isfinite(value))
        return false;
    *out = value;
    return true;
}

/*
 * Logs are mostly short plain decimals. Their digits and their power of ten
 * are both exact in a double, so one division rounds correctly.
 */
bool qb_parse_number(const char *text, size_t length, double *out)
{
    bool negative = length && text[0] == '-';
    bool in_fraction = false;
    uint64_t digits = 0, scale = 1;
    int count = 0;
    for (size_t i = negative; i < length; i++) {
        if (qb_is_digit(text[i]) && count < EXACT_DIGITS) {
            digits = digits * 10 + (uint64_t)(text[i] - '0');
            scale *= in_fraction ? 10 : 1;
            count++;
        } else if (text[i] == '.' && !in_fraction) {
            in_fraction = true;
        } else {
            return parse_with_libc(text, length, out);
        }
    }
    if (!count)
        return false;
    double value = (double)(int64_t)digits;
    if (in_fraction)
        value /= (double)(int64_t)scale;
    *out = negative ? -value : value;
    return true;
}

bool qb_parse_unsigned(const char *text, size_t length, uint64_t *out)
{
    uint64_t value = 0;
    for (size_t i = 0; i < length; i++)
        if (!qb_is_digit(text[i]) ||
            __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, text[i] - '0', &value))
            return false;
    if (length)
        *out = value;
    return length > 0;
}

const char *qb_format_number(char buffer[QB_NUMBER_SIZE], double value)
{
    for (int digits = EXACT_DIGITS; digits <= EXACT_DIGITS + 2; digits++) {
        size_t length =
            qb_format(buffer, QB_NUMBER_SIZE, "%.*g", digits, value);
        double read_back = 0;
        if (qb_parse_number(buffer, length, &read_back) && read_back == value)
            break;
    }
    return buffer;
}

char *qb_copy_text(const char *text, size_t length)
{
    char *copy = malloc(length + 1);
    if (copy) {
        memcpy(copy, text, length);
        copy[length] = '\0';
    }
    return copy;
}
