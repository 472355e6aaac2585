#include "trace/units.h"

#define GROUP_DIGITS 3

/* The year 5138 in seconds, and 1973 in milliseconds. */
#define MAX_UNIX_SECONDS 1e11

double qb_unix_seconds(double stamp)
{
    double scale = 1;
    while (scale < 1e9 && stamp > MAX_UNIX_SECONDS * scale)
        scale *= 1e3;
    return stamp / scale;
}

/* The bytes of a separator that can only group thousands, or 0. */
static size_t blank_separator(qb_span_t text)
{
    static const char *const separators[] = {" ", "'", "\xC2\xA0",
                                             "\xE2\x80\xAF", "\xE2\x80\x99"};
    for (size_t i = 0; i < QB_COUNT(separators); i++)
        if (qb_span_starts(text, separators[i]))
            return strlen(separators[i]);
    return 0;
}

/* Reads a number in one notation, where the other mark groups thousands. */
static bool parse_with(qb_span_t text, char decimal, char grouping, double *out)
{
    char plain[2 * QB_NUMBER_SIZE];
    if (text.length >= sizeof plain)
        return false;
    qb_span_t digits = qb_span_take_while(&text, qb_is_digit);
    bool may_group =
        digits.length && digits.length <= GROUP_DIGITS && digits.text[0] != '0';
    memcpy(plain, digits.text, digits.length);
    size_t length = digits.length;
    while (may_group && text.length) {
        size_t separator = text.text[0] == grouping ? 1 : blank_separator(text);
        if (separator == 0)
            break;
        text = qb_span_after(text, separator);
        digits = qb_span_take_while(&text, qb_is_digit);
        if (digits.length != GROUP_DIGITS)
            return false;
        memcpy(plain + length, digits.text, GROUP_DIGITS);
        length += GROUP_DIGITS;
    }
    if (qb_span_find(text, grouping))
        return false;
    for (size_t i = 0; i < text.length; i++)
        plain[length++] = (char)(text.text[i] == decimal ? '.' : text.text[i]);
    return qb_parse_number(plain, length, out);
}

/* For "1.234" or "1,234", whose only mark is `written`. */
static qb_decimal_mark_t choose_mark(const qb_notation_t *notation,
                                     qb_decimal_mark_t written)
{
    if (notation->mark != QB_MARK_UNKNOWN)
        return notation->mark;
    if (written == QB_MARK_POINT && notation->usual == QB_MARK_POINT)
        return written;
    bool is_decimal = notation->ungrouped && notation->usual == QB_MARK_COMMA;
    return is_decimal ? written : QB_MARK_UNKNOWN;
}

qb_parsed_t qb_parse_local_number(qb_span_t text, bool whole,
                                  qb_notation_t *notation, double *out)
{
    qb_span_t rest = text;
    double value = 0;
    if (qb_span_take_whole(&rest, &value) && rest.length == 0) {
        notation->ungrouped |= text.length > GROUP_DIGITS;
        *out = value;
        return QB_PARSED;
    }
    double with_point = 0;
    double with_comma = 0;
    bool point = parse_with(text, '.', ',', &with_point);
    bool comma = parse_with(text, ',', '.', &with_comma);
    if (!point && !comma)
        return QB_MALFORMED;

    qb_decimal_mark_t mark = point ? QB_MARK_POINT : QB_MARK_COMMA;
    if (point != comma) {
        if (notation->mark == QB_MARK_UNKNOWN)
            notation->mark = mark;
    } else if (with_point != with_comma) {
        bool point_is_smaller = with_point < with_comma;
        mark = choose_mark(notation,
                           point_is_smaller ? QB_MARK_POINT : QB_MARK_COMMA);
        if (mark == QB_MARK_UNKNOWN && !whole)
            return QB_AMBIGUOUS;
        if (mark == QB_MARK_UNKNOWN)
            mark = point_is_smaller ? QB_MARK_COMMA : QB_MARK_POINT;
    }
    *out = mark == QB_MARK_POINT ? with_point : with_comma;
    return QB_PARSED;
}
