#include "common/values.h"

#include "common/errors.h"
#include "common/time_zone.h"

#include <qbid/text.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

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

double duration_value(const char *option, const char *text, double fallback)
{
    qbid_error_t err;
    if (text && qbid_parse_duration(text, QBID_NOTATION_PLAIN, &fallback, &err))
        die_usage("%s: %s", option, err.message);
    return fallback;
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
    qbid_error_t err;
    if (text && qbid_parse_size(text, QBID_NOTATION_PLAIN, &fallback, &err))
        die_usage("%s: %s", option, err.message);
    return fallback;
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
