#include "trace/date.h"

#include <math.h>

#define MONTHS 12
#define FIRST_YEAR 1970
#define LAST_YEAR 9999

/* A date's pieces, in the order written. */
typedef struct qb_date_pieces {
    double numbers[3];
    size_t count;
    int month;   /* From 1 if it was written as a word, else 0. */
    bool dotted; /* Those who write 01.02.2026 put the day first. */
    bool has_time, zoned;
    double time, offset; /* Seconds. */
} qb_date_pieces_t;

static bool is_leap(int year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

static int leap_days_before(int year)
{
    return (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400;
}

static bool count_days(double year, double month, double day, double *out)
{
    static const int before[MONTHS + 1] = {0,   31,  59,  90,  120, 151, 181,
                                           212, 243, 273, 304, 334, 365};
    if (year < 100)
        year += year < FIRST_YEAR % 100 ? 2000 : 1900;
    if (year < FIRST_YEAR || year > LAST_YEAR || month < 1 || month > MONTHS)
        return false;
    int whole_year = (int)year;
    int index = (int)month - 1;
    bool leap = is_leap(whole_year);
    int length = before[index + 1] - before[index] + (leap && month == 2);
    if (day < 1 || day > length)
        return false;
    *out = (year - FIRST_YEAR) * before[MONTHS] + leap_days_before(whole_year) -
           leap_days_before(FIRST_YEAR) + before[index] + (leap && month > 2) +
           day - 1;
    return true;
}

/* From 1, by the first three letters; 0 if it is none of the names. */
static int find_name(qb_span_t word, const char *const *names, int count)
{
    for (int i = 0; i < count; i++)
        if (qb_span_starts(word, names[i]))
            return i + 1;
    return 0;
}

static bool apply_half_day(qb_date_pieces_t *pieces, bool afternoon)
{
    const double half = QB_SECONDS_PER_DAY / 2;
    if (!pieces->has_time || pieces->time >= half + QB_SECONDS_PER_HOUR)
        return false;
    pieces->time = fmod(pieces->time, half) + (afternoon ? half : 0);
    return true;
}

static bool take_word(qb_span_t *rest, qb_date_pieces_t *pieces)
{
    static const char *const months[MONTHS] = {"jan", "feb", "mar", "apr",
                                               "may", "jun", "jul", "aug",
                                               "sep", "oct", "nov", "dec"};
    static const char *const weekdays[] = {"mon", "tue", "wed", "thu",
                                           "fri", "sat", "sun"};
    qb_span_t word = qb_span_take_while(rest, qb_is_letter);
    if (qb_span_is(word, "t"))
        return true;
    if (qb_span_is(word, "z") || qb_span_is(word, "utc") ||
        qb_span_is(word, "gmt")) {
        pieces->zoned = true;
        return true;
    }
    if (qb_span_is(word, "am") || qb_span_is(word, "pm"))
        return apply_half_day(pieces, qb_span_is(word, "pm"));
    if (find_name(word, weekdays, QB_COUNT(weekdays)))
        return true;
    if (pieces->month)
        return false;
    pieces->month = find_name(word, months, MONTHS);
    return pieces->month != 0;
}

/* Takes what follows the hour and its colon. */
static bool take_time(qb_span_t *rest, double hour, qb_date_pieces_t *pieces)
{
    double minute = 0;
    double second = 0;
    if (pieces->has_time || !qb_span_take_whole(rest, &minute))
        return false;
    if (qb_span_accept(rest, ':')) {
        if (!qb_span_take_whole(rest, &second))
            return false;
        second += qb_take_fraction(rest);
    }
    pieces->has_time = true;
    pieces->time =
        hour * QB_SECONDS_PER_HOUR + minute * QB_SECONDS_PER_MINUTE + second;
    return hour < 24 && minute < 60 && second < 61;
}

/* "+01:00", "-0500" or "+01". */
static bool take_offset(qb_span_t *rest, qb_date_pieces_t *pieces)
{
    double sign = rest->text[0] == '-' ? -1 : 1;
    *rest = qb_span_after(*rest, 1);
    size_t before = rest->length;
    double hours = 0;
    double minutes = 0;
    if (!qb_span_take_whole(rest, &hours))
        return false;
    if (before - rest->length > 2) {
        minutes = fmod(hours, 100);
        hours = floor(hours / 100);
    } else if (qb_span_accept(rest, ':') &&
               !qb_span_take_whole(rest, &minutes)) {
        return false;
    }
    pieces->zoned = true;
    pieces->offset =
        sign * (hours * QB_SECONDS_PER_HOUR + minutes * QB_SECONDS_PER_MINUTE);
    return hours < 24 && minutes < 60;
}

static bool take_piece(qb_span_t *rest, qb_date_pieces_t *pieces)
{
    double number = 0;
    if (qb_span_take_whole(rest, &number)) {
        if (qb_span_accept(rest, ':'))
            return take_time(rest, number, pieces);
        if (pieces->count == QB_COUNT(pieces->numbers))
            return false;
        pieces->numbers[pieces->count++] = number;
        return true;
    }
    char c = rest->text[0];
    if (pieces->has_time && (c == '+' || c == '-'))
        return take_offset(rest, pieces);
    if (qb_is_letter(c))
        return take_word(rest, pieces);
    pieces->dotted |= c == '.';
    *rest = qb_span_after(*rest, 1);
    return c == '-' || c == ' ' || c == '/' || c == '.' || c == ',' || c == '_';
}

static qb_parsed_t read_day_and_month(const qb_date_pieces_t *pieces,
                                      qb_date_order_t *order, double *days)
{
    const double *numbers = pieces->numbers;
    qb_date_order_t taken = *order;
    bool shows_order = numbers[0] > MONTHS || numbers[1] > MONTHS;
    if (taken == QB_ORDER_UNKNOWN && shows_order)
        taken = numbers[0] > MONTHS ? QB_DAY_FIRST : QB_MONTH_FIRST;
    if (taken == QB_ORDER_UNKNOWN && !pieces->dotted &&
        numbers[0] != numbers[1])
        return QB_AMBIGUOUS;
    size_t month = taken == QB_MONTH_FIRST ? 0 : 1;
    if (!count_days(numbers[2], numbers[month], numbers[1 - month], days))
        return QB_MALFORMED;
    *order = taken;
    return QB_PARSED;
}

static qb_parsed_t read_days(const qb_date_pieces_t *pieces,
                             qb_date_order_t *order, double *days)
{
    const double *numbers = pieces->numbers;
    if (pieces->count != (pieces->month ? 2 : 3))
        return QB_MALFORMED;
    bool valid = false;
    if (pieces->month && numbers[0] >= FIRST_YEAR)
        valid = count_days(numbers[0], pieces->month, numbers[1], days);
    else if (pieces->month)
        valid = count_days(numbers[1], pieces->month, numbers[0], days);
    else if (numbers[0] >= FIRST_YEAR)
        valid = count_days(numbers[0], numbers[1], numbers[2], days);
    else
        return read_day_and_month(pieces, order, days);
    return valid ? QB_PARSED : QB_MALFORMED;
}

static int two_digits(const char *text)
{
    bool sound = qb_is_digit(text[0]) && qb_is_digit(text[1]);
    return sound ? (text[0] - '0') * 10 + (text[1] - '0') : -1;
}

/* Most logs have no other form than "2026-03-02T09:00:00". */
static bool parse_usual(qb_span_t text, qb_date_t *out)
{
    const char *at = text.text;
    if (text.length != strlen("2026-03-02T09:00:00") || at[4] != '-' ||
        at[7] != '-' || (at[10] != 'T' && at[10] != ' ') || at[13] != ':' ||
        at[16] != ':')
        return false;
    int century = two_digits(at), year = two_digits(at + 2);
    int hour = two_digits(at + 11), minute = two_digits(at + 14),
        second = two_digits(at + 17);
    double days = 0;
    if (century < 1 || (year | hour | minute | second) < 0 || hour > 23 ||
        minute > 59 || second > 60 ||
        !count_days(century * 100 + year, two_digits(at + 5),
                    two_digits(at + 8), &days))
        return false;
    *out = (qb_date_t){days * QB_SECONDS_PER_DAY +
                           ((hour * 60 + minute) * 60 + second),
                       false};
    return true;
}

/* False unless there is a time of day among them. */
static bool take_pieces(qb_span_t text, qb_date_pieces_t *pieces)
{
    while (text.length)
        if (!take_piece(&text, pieces))
            return false;
    return pieces->has_time;
}

bool qb_parse_time_of_day(qb_span_t text, double *out)
{
    qb_date_pieces_t pieces = {0};
    if (!take_pieces(text, &pieces) || pieces.count || pieces.month ||
        pieces.zoned)
        return false;
    *out = pieces.time;
    return true;
}

qb_parsed_t qb_parse_date(qb_span_t text, qb_date_order_t *order,
                          qb_date_t *out)
{
    if (parse_usual(text, out))
        return QB_PARSED;
    qb_date_pieces_t pieces = {0};
    if (!take_pieces(text, &pieces))
        return QB_MALFORMED;
    double days = 0;
    qb_parsed_t parsed = read_days(&pieces, order, &days);
    if (parsed == QB_PARSED)
        *out =
            (qb_date_t){days * QB_SECONDS_PER_DAY + pieces.time - pieces.offset,
                        pieces.zoned};
    return parsed;
}

static const qb_day_offsets_t *offsets_around(qb_zone_cache_t *clock,
                                              double local)
{
    int64_t day = (int64_t)(local / QB_SECONDS_PER_DAY);
    qb_day_offsets_t *offsets = &clock->days[(uint64_t)day % QB_CACHED_DAYS];
    if (!offsets->known || offsets->day != day) {
        const qb_zone_t *zone = &clock->zone;
        double midnight = (double)day * QB_SECONDS_PER_DAY;
        *offsets = (qb_day_offsets_t){
            .day = day,
            .before = zone->offset(midnight - QB_SECONDS_PER_DAY, zone->data),
            .after =
                zone->offset(midnight + 2 * QB_SECONDS_PER_DAY, zone->data),
            .known = true};
    }
    return offsets;
}

double qb_unix_time(qb_zone_cache_t *clock, qb_date_t date, double not_before)
{
    if (date.zoned || !clock->zone.offset)
        return date.seconds;
    const qb_day_offsets_t *offsets = offsets_around(clock, date.seconds);
    double under_old = date.seconds - offsets->before;
    double under_new = date.seconds - offsets->after;
    if (under_old == under_new ||
        qb_zone_local(&clock->zone, under_new) != date.seconds)
        return under_old;
    bool twice = qb_zone_local(&clock->zone, under_old) == date.seconds;
    return twice && !(under_old < not_before) ? under_old : under_new;
}
