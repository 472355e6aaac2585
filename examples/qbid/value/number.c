#include "value/number.h"

#include <math.h>
#include <string.h>

#define MINUS_SIGN 0x2212
#define RIGHT_QUOTE 0x2019
#define LONGEST_NUMBER 64

static bool is_grouping(gunichar character)
{
    return g_unichar_isspace(character) || character == '\'' ||
           character == RIGHT_QUOTE;
}

/*
 * Reads a number whose decimal mark is `mark`. Any other mark or space must set
 * off a group of three digits. NaN if that makes no number of it.
 */
static double read_with(const char *text, const char *end, char mark)
{
    char plain[LONGEST_NUMBER + 1];
    size_t length = 0;
    size_t digits = 0; /* Since the start or the last group. */
    bool is_whole = true;
    if (end - text > LONGEST_NUMBER)
        return NAN;
    for (; text < end; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        bool is_mark = character == (gunichar)mark;
        bool is_other_mark = !is_mark && (character == '.' || character == ',');
        size_t following = strspn(g_utf8_next_char(text), "0123456789");
        if (g_unichar_type(character) == G_UNICODE_CURRENCY_SYMBOL ||
            (is_grouping(character) && (!digits || !following)))
            continue;
        if (is_other_mark || is_grouping(character)) {
            plain[length] = '\0';
            if (!is_whole || digits > 3 || following != 3 ||
                g_ascii_strtod(plain, NULL) == 0)
                return NAN;
            digits = 0;
            continue;
        }
        if (character == MINUS_SIGN)
            character = '-';
        if (character > G_MAXINT8 ||
            !strchr("0123456789+-eE.,", (int)character))
            return NAN;
        is_whole = is_whole && !is_mark;
        digits += g_ascii_isdigit(character);
        plain[length++] = is_mark ? '.' : (char)character;
    }
    plain[length] = '\0';
    char *rest = NULL;
    double value = g_ascii_strtod(plain, &rest);
    return length && !*rest && isfinite(value) ? value : NAN;
}

static double read_fraction(const char *text, char mark)
{
    const char *end = text + strlen(text);
    const char *bar = strchr(text, '/');
    if (!bar)
        return read_with(text, end, mark);
    double value = read_with(text, bar, mark) / read_with(bar + 1, end, mark);
    return isfinite(value) ? value : NAN;
}

char find_decimal_mark(const sheet_t *sheet)
{
    bool needs_point = false;
    bool needs_comma = false;
    for (guint i = 1; i < sheet->rows->len; i++) {
        for (char **cell = sheet_row(sheet, i)->cells; *cell; cell++) {
            if (!strpbrk(*cell, ".,"))
                continue;
            bool fits_point = !isnan(read_fraction(*cell, '.'));
            bool fits_comma = !isnan(read_fraction(*cell, ','));
            needs_point |= fits_point && !fits_comma;
            needs_comma |= fits_comma && !fits_point;
        }
    }
    if (needs_point != needs_comma)
        return needs_point ? '.' : ',';
    return !needs_comma && sheet->separator == ',' ? '.' : 0;
}

double sheet_number(const sheet_t *sheet, const row_t *row, size_t column)
{
    double with_point = read_fraction(row_cell(row, column), '.');
    double with_comma = read_fraction(row_cell(row, column), ',');
    if (isnan(with_point) && isnan(with_comma))
        die_in_cell(sheet, row, column, "is not a number");
    if (isnan(with_point) || isnan(with_comma) || with_point == with_comma)
        return fmax(with_point, with_comma);
    if (!sheet->decimal_mark)
        die_in_cell(sheet, row, column,
                    "could have thousands or decimals; write it without a "
                    "thousands mark, or with a fourth decimal");
    return sheet->decimal_mark == '.' ? with_point : with_comma;
}
