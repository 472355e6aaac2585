#include "trace/notation.h"

#include <math.h>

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

typedef struct qb_character_range {
    uint32_t first, last;
} qb_character_range_t;

/* Each list ends with {0}. */
static const qb_character_range_t blanks[] = {
    {'\t', '\r'},     {' ', ' '},       {0xA0, 0xA0},
    {0x2000, 0x200A}, {0x2028, 0x2029}, {0x202F, 0x202F},
    {0x205F, 0x205F}, {0x3000, 0x3000}, {0}};
static const qb_character_range_t apostrophes[] = {
    {'\'', '\''}, {0x2019, 0x2019}, {0}};
static const qb_character_range_t minus_signs[] = {
    {'-', '-'}, {0x2212, 0x2212}, {0}};
static const qb_character_range_t currencies[] = {{'$', '$'},
                                                  {0xA2, 0xA5},
                                                  {0xE3F, 0xE3F},
                                                  {0x20A0, 0x20CF},
                                                  {0xFF04, 0xFF04},
                                                  {0xFFE0, 0xFFE6},
                                                  {0}};

/* The bytes of the first UTF-8 character if it is one of these, or else 0. */
static size_t leading(qb_span_t text, const qb_character_range_t *ranges)
{
    uint32_t code = (unsigned char)qb_span_first(text);
    size_t length = code < 0x80 ? 1 : code < 0xE0 ? 2 : 3;
    if (length > text.length || (length > 1 && (code < 0xC2 || code > 0xEF)))
        return 0;
    code &= length == 1 ? 0x7F : 0x7FU >> length;
    for (size_t i = 1; i < length; i++)
        code = code << 6 | ((unsigned char)text.text[i] & 0x3FU);
    for (; ranges->first; ranges++)
        if (code >= ranges->first && code <= ranges->last)
            return length;
    return 0;
}

static qb_span_t trim(qb_span_t text, const qb_character_range_t *ranges)
{
    for (size_t length; (length = leading(text, ranges));)
        text = qb_span_after(text, length);
    while (text.length) {
        size_t last = text.length - 1;
        while (last && qb_continues_character(text.text[last]))
            last--;
        if (!leading(qb_span_after(text, last), ranges))
            break;
        text.length = last;
    }
    return text;
}

qb_span_t qb_trim_blanks(qb_span_t text)
{
    text = qb_span_trim(text);
    bool is_ascii = !((qb_span_first(text) | qb_span_last(text)) & 0x80);
    return is_ascii ? text : trim(text, blanks);
}

qb_span_t qb_plain_quantity(qb_span_t text, char buffer[QB_NUMBER_SIZE])
{
    if (text.length > QB_NUMBER_SIZE)
        return text;
    size_t length = 0;
    while (text.length) {
        size_t blank = text.text[0] & 0x80 ? leading(text, blanks) : 0;
        bool is_mark =
            text.text[0] == ',' && text.length > 1 && qb_is_digit(text.text[1]);
        buffer[length++] = (char)(blank ? ' ' : is_mark ? '.' : text.text[0]);
        text = qb_span_after(text, blank ? blank : 1);
    }
    return (qb_span_t){buffer, length};
}

/* The bytes of a separator that can only group thousands, or 0. */
static size_t blank_separator(qb_span_t text)
{
    return leading(text, blanks) + leading(text, apostrophes);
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
        bool has_fraction = fmod(fmin(with_point, with_comma), 1) != 0;
        if (mark == QB_MARK_UNKNOWN ||
            (whole && has_fraction && notation->mark == QB_MARK_UNKNOWN))
            mark = point_is_smaller ? QB_MARK_COMMA : QB_MARK_POINT;
    }
    *out = mark == QB_MARK_POINT ? with_point : with_comma;
    return QB_PARSED;
}

static qb_span_t trim_currency(qb_span_t text)
{
    return trim(trim(trim(text, blanks), currencies), blanks);
}

static qb_parsed_t parse_amount(qb_span_t text, qb_notation_t *notation,
                                double *out)
{
    text = trim_currency(text);
    size_t minus = leading(text, minus_signs);
    size_t sign = minus ? minus : qb_span_first(text) == '+';
    text = trim_currency(qb_span_after(text, sign));
    if (qb_span_first(text) == '-' || qb_span_first(text) == '+')
        return QB_MALFORMED;
    qb_parsed_t parsed = qb_parse_local_number(text, false, notation, out);
    *out = minus ? -*out : *out;
    return parsed;
}

qb_parsed_t qb_parse_typed_number(qb_span_t text, qb_notation_t *notation,
                                  double *out)
{
    bool is_fraction = qb_span_find(text, '/');
    double above = 0, below = 1;
    qb_parsed_t parsed =
        parse_amount(qb_span_take(&text, '/'), notation, &above);
    if (parsed == QB_PARSED && is_fraction)
        parsed = parse_amount(text, notation, &below);
    if (parsed == QB_PARSED && !isfinite(above / below))
        return QB_MALFORMED;
    if (parsed == QB_PARSED)
        *out = above / below;
    return parsed;
}
