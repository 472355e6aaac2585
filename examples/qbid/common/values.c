#include "common/values.h"

#include "common/errors.h"
#include "common/time_zone.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct unit {
    const char *names; /* Between spaces. */
    double size;
} unit_t;

static const unit_t time_units[] = {
    {" s sec second seconds ", 1}, {" m min minute minutes ", 60},
    {" h hr hour hours ", 3600},   {" d day days ", 86400},
    {" w week weeks ", 604800},    {0},
};

static const unit_t byte_units[] = {
    {" b ", 1},          {" k kib ", 0x1p10},
    {" m mib ", 0x1p20}, {" g gib ", 0x1p30},
    {" t tib ", 0x1p40}, {" kb ", 1e3},
    {" mb ", 1e6},       {" gb ", 1e9},
    {" tb ", 1e12},      {0},
};

double number_value(const char *option, const char *text, double fallback,
                    double low, double high)
{
    if (!text)
        return fallback;
    char *end = NULL;
    double value = g_ascii_strtod(text, &end);
    if (end == text || *end || !isfinite(value))
        die_usage("%s: '%s' is not a number", option, text);
    if (value < low || value > high)
        die_usage("%s: %s is outside [%g, %g]", option, text, low, high);
    return value;
}

uint64_t count_value(const char *option, const char *text, uint64_t fallback,
                     uint64_t low, uint64_t high)
{
    guint64 value = fallback;
    if (text && !g_ascii_string_to_unsigned(text, 10, low, high, &value, NULL))
        die_usage("%s: '%s' is not a whole number from %" PRIu64 " to %" PRIu64,
                  option, text, low, high);
    return value;
}

static double unit_size(const unit_t *units, const char *name, size_t length)
{
    char *word = g_strdup_printf(" %.*s ", (int)length, name);
    while (units->names && !strcasestr(units->names, word))
        units++;
    g_free(word);
    return units->names ? units->size : NAN;
}

/* A bare number, or a sum of numbers with units; NaN if it is neither. */
static double sum_of_units(const unit_t *units, const char *text)
{
    double sum = *text ? 0 : NAN;
    for (const char *next = text; *next; next += strspn(next, " ")) {
        char *end = NULL;
        double amount = g_ascii_strtod(next, &end);
        if (end == next || !(g_ascii_isdigit(*next) || *next == '.'))
            return NAN;
        if (next == text && !*end)
            return amount;
        const char *unit = end + strspn(end, " ");
        for (next = unit; g_ascii_isalpha(*next);)
            next++;
        sum += amount * unit_size(units, unit, (size_t)(next - unit));
    }
    return sum;
}

static double clock_seconds(const char *text)
{
    char **parts = g_regex_split_simple(
        "^(?:(\\d+)-)?(\\d+):([0-5]?\\d):([0-5]?\\d)$", text, 0, 0);
    const double sizes[] = {86400, 3600, 60, 1};
    double seconds = g_strv_length(parts) > G_N_ELEMENTS(sizes) ? 0 : NAN;
    for (size_t i = 0; i < G_N_ELEMENTS(sizes) && !isnan(seconds); i++)
        seconds += sizes[i] * g_ascii_strtod(parts[i + 1], NULL);
    g_strfreev(parts);
    return seconds;
}

double duration_value(const char *option, const char *text, double fallback)
{
    if (!text)
        return fallback;
    if (text[0] == '-')
        die_usage("%s: '%s' is a negative duration", option, text);
    /* Slurm reads 1:30 as minutes and seconds, people as hours and minutes. */
    double seconds = strchr(text, ':') ? clock_seconds(text)
                                       : sum_of_units(time_units, text);
    if (!isfinite(seconds))
        die_usage("%s: '%s' is not a clear duration; write 90s, 15m, 1.5h, 2d "
                  "or 1:30:00",
                  option, text);
    return seconds;
}

double date_value(const char *option, const char *text, double fallback)
{
    if (!text || text[strspn(text, "0123456789.")] == '\0')
        return number_value(option, text, fallback, 0, INFINITY);
    /* GLib wants the seconds, which people leave out. */
    static const char *const endings[] = {"", ":00", "T00:00:00"};
    GDateTime *date = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(endings) && !date; i++) {
        char *whole = g_strconcat(text, endings[i], NULL);
        date = g_date_time_new_from_iso8601(whole, time_zone_local()->rules);
        g_free(whole);
    }
    if (!date)
        die_usage("%s: '%s' is not a date; write 2027-01-31, 2027-01-31T08:00, "
                  "2027-01-31T08:00:00Z or Unix seconds",
                  option, text);
    double seconds = (double)g_date_time_to_unix(date);
    g_date_time_unref(date);
    return seconds;
}

double bytes_value(const char *option, const char *text, double fallback)
{
    if (!text)
        return fallback;
    double bytes = sum_of_units(byte_units, text);
    if (!isfinite(bytes))
        die_usage("%s: '%s' is not a size; write 512M, 4GiB or 2TB", option,
                  text);
    return bytes;
}

int choice_value(const char *option, const char *text, int fallback,
                 const char *const *choices)
{
    if (!text)
        return fallback;
    GString *known = g_string_new(NULL);
    for (int i = 0; choices[i]; i++) {
        if (g_ascii_strcasecmp(choices[i], text) == 0) {
            g_string_free(known, TRUE);
            return i;
        }
        g_string_append_printf(known, "%s%s", i ? ", " : "", choices[i]);
    }
    die_usage("%s: '%s' is not one of %s", option, text, known->str);
}
