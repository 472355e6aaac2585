#include "core/text/units.h"

#include <math.h>
#include <qbid/text.h>

#define WORD_BYTES 8

double qb_take_fraction(qb_span_t *rest)
{
    if (!qb_span_accept(rest, '.') && !qb_span_accept(rest, ','))
        return 0;
    size_t before = rest->length;
    double digits = 0;
    double scale = 1;
    qb_span_take_whole(rest, &digits);
    for (size_t i = rest->length; i < before; i++)
        scale *= 10;
    return digits / scale;
}

static bool is_in_number(char c)
{
    return qb_is_digit(c) || c == '.';
}

/* Takes a number without a sign, and the word that follows it. */
static bool take_quantity(qb_span_t *rest, double *amount, qb_span_t *unit)
{
    qb_span_t number = qb_span_take_while(rest, is_in_number);
    qb_span_t exponent = *rest;
    if (qb_span_accept(&exponent, 'e') || qb_span_accept(&exponent, 'E')) {
        if (!qb_span_accept(&exponent, '+'))
            qb_span_accept(&exponent, '-');
        if (qb_span_take_while(&exponent, qb_is_digit).length)
            *rest = exponent;
    }
    if (!qb_span_number(qb_span_between(number.text, rest->text), amount))
        return false;
    while (qb_span_accept(rest, ' '))
        continue;
    *unit = qb_span_take_while(rest, qb_is_letter);
    return unit->length && qb_span_first(*rest) != '_';
}

static double seconds_in(qb_span_t unit, bool decimal)
{
    static const struct {
        const char *names[6];
        double seconds;
    } units[] = {
        {{"s", "sec", "secs", "second", "seconds"}, 1},
        {{"m", "min", "mins", "minute", "minutes"}, QB_SECONDS_PER_MINUTE},
        {{"h", "hr", "hrs", "hour", "hours"}, QB_SECONDS_PER_HOUR},
        {{"d", "day", "days"}, QB_SECONDS_PER_DAY},
        {{"w", "week", "weeks"}, 7 * QB_SECONDS_PER_DAY},
    };
    (void)decimal;
    for (size_t i = 0; i < QB_COUNT(units); i++)
        for (const char *const *name = units[i].names; *name; name++)
            if (qb_span_is(unit, *name))
                return units[i].seconds;
    return NAN;
}

static double bytes_in(qb_span_t unit, bool decimal)
{
    const qb_span_t prefixes = QB_LITERAL("kmgtp");
    const char *prefix = qb_span_find(prefixes, qb_lower(qb_span_first(unit)));
    double bytes = 1;
    if (prefix) {
        unit = qb_span_after(unit, 1);
        double base = decimal && qb_span_is(unit, "b") ? 1000 : QB_KIB;
        for (const char *p = prefixes.text; p <= prefix; p++)
            bytes *= base;
        if (qb_span_starts(unit, "i"))
            unit = qb_span_after(unit, 1);
    }
    if (!decimal && qb_span_is(unit, "w"))
        return bytes * WORD_BYTES;
    return !unit.length || qb_span_is(unit, "b") ? bytes : NAN;
}

static bool take_sum(qb_span_t *rest, double (*size_of)(qb_span_t, bool),
                     bool decimal, double *out)
{
    double sum = NAN;
    double amount = 0;
    qb_span_t unit;
    for (qb_span_t next = *rest; take_quantity(&next, &amount, &unit);) {
        amount *= size_of(unit, decimal);
        if (!isnan(sum))
            amount += sum;
        if (!isfinite(amount))
            break;
        sum = amount;
        *rest = next;
        while (qb_span_accept(&next, ' '))
            continue;
    }
    if (!isnan(sum))
        *out = sum;
    return !isnan(sum);
}

bool qb_take_duration(qb_span_t *rest, double *seconds)
{
    return take_sum(rest, seconds_in, false, seconds);
}

bool qb_take_size(qb_span_t *rest, bool decimal, double *bytes)
{
    return take_sum(rest, bytes_in, decimal, bytes);
}

static bool take_day_mark(qb_span_t *rest)
{
    if (!qb_span_starts(*rest, " day"))
        return qb_span_accept(rest, '-');
    *rest = qb_span_after(*rest, strlen(" day"));
    qb_span_accept(rest, 's');
    qb_span_accept(rest, ',');
    return qb_span_accept(rest, ' ');
}

bool qb_parse_clock(qb_span_t text, double *out)
{
    double days = 0;
    double seconds = 0;
    if (!qb_span_take_whole(&text, &seconds))
        return false;
    bool has_days = take_day_mark(&text);
    if (has_days) {
        days = seconds;
        if (!qb_span_take_whole(&text, &seconds))
            return false;
    }
    int parts = 1;
    for (; parts < 3 && qb_span_accept(&text, ':'); parts++) {
        double part = 0;
        if (!qb_span_take_whole(&text, &part) || part >= 60)
            return false;
        seconds = seconds * 60 + part;
    }
    seconds += qb_take_fraction(&text);
    if (text.length || parts == 1)
        return false;
    /* After days come hours, even where the seconds are left out. */
    if (has_days && parts == 2)
        seconds *= 60;
    *out = days * QB_SECONDS_PER_DAY + seconds;
    return true;
}

bool qb_parse_duration(qb_span_t text, double *out)
{
    if (qb_span_find(text, ':'))
        return qb_parse_clock(text, out);
    double seconds = 0;
    if (qb_take_duration(&text, &seconds) ? text.length
                                          : !qb_span_number(text, &seconds))
        return false;
    *out = seconds;
    return true;
}

static bool parse_size(qb_span_t text, bool decimal, double unit, double *out)
{
    double amount = 0;
    bool bare = !qb_is_letter(qb_span_last(text));
    bool parsed = bare ? qb_span_number(text, &amount) && !signbit(amount)
                       : qb_take_size(&text, decimal, &amount) && !text.length;
    if (parsed)
        *out = bare ? amount * unit : amount;
    return parsed;
}

bool qb_parse_size(qb_span_t text, double unit, double *out)
{
    return parse_size(text, false, unit, out);
}

static double slurm_duration(qb_span_t text)
{
    qb_span_t rest = text;
    double days = 0, hours = 0, value = NAN;
    if (qb_span_take_whole(&rest, &days) && qb_span_accept(&rest, '-') &&
        qb_span_take_whole(&rest, &hours) && !rest.length)
        return days * QB_SECONDS_PER_DAY + hours * QB_SECONDS_PER_HOUR;
    if (qb_span_number(text, &value))
        return value * QB_SECONDS_PER_MINUTE;
    return qb_parse_duration(text, &value) ? value : NAN;
}

/* Slurm reads 1:30 as minutes and seconds, people as hours and minutes. */
static double plain_duration(qb_span_t text)
{
    qb_span_t rest = text;
    qb_span_t head = qb_span_take(&rest, ':');
    bool unclear =
        rest.length && !qb_span_find(rest, ':') && !qb_span_find(head, '-');
    double seconds = NAN;
    return !unclear && qb_parse_duration(text, &seconds) ? seconds : NAN;
}

static qbid_status_t check_arguments(const char *text, qbid_notation_t notation,
                                     const double *out, qbid_error_t *err)
{
    if (!text || !out)
        return qb_fail(err, QBID_ERR_INVALID, "a required argument is NULL");
    if ((unsigned)notation > QBID_NOTATION_SLURM)
        return qb_fail(err, QBID_ERR_INVALID, "%d is not a notation",
                       (int)notation);
    return QBID_OK;
}

qbid_status_t qbid_parse_duration(const char *text, qbid_notation_t notation,
                                  double *seconds, qbid_error_t *err)
{
    QB_TRY(check_arguments(text, notation, seconds, err));
    qb_span_t span = qb_span_trim(qb_span_of(text));
    if (qb_span_first(span) == '-')
        return qb_fail(err, QBID_ERR_FORMAT, "'%.*s' is a negative duration",
                       QB_SHOW(span));
    double value = notation == QBID_NOTATION_SLURM ? slurm_duration(span)
                                                   : plain_duration(span);
    if (!isfinite(value))
        return qb_fail(err, QBID_ERR_FORMAT,
                       "'%.*s' is not a clear duration; write 90s, 15m, 1.5h, "
                       "2d or 1:30:00",
                       QB_SHOW(span));
    *seconds = value;
    return QBID_OK;
}

qbid_status_t qbid_parse_size(const char *text, qbid_notation_t notation,
                              double *bytes, qbid_error_t *err)
{
    QB_TRY(check_arguments(text, notation, bytes, err));
    qb_span_t span = qb_span_trim(qb_span_of(text));
    bool plain = notation == QBID_NOTATION_PLAIN;
    double value = 0;
    if (!parse_size(span, plain, plain ? 1 : QB_MIB, &value) ||
        !isfinite(value))
        return qb_fail(err, QBID_ERR_FORMAT,
                       "'%.*s' is not a size; write 512M, 4GiB or 2TB",
                       QB_SHOW(span));
    *bytes = value;
    return QBID_OK;
}
