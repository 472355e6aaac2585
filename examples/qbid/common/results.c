#include "common/results.h"

#include "common/errors.h"
#include "common/progress.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define GUTTER 2

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    char *valid = g_utf8_make_valid(text, -1);
    json_t *string = json_string(valid);
    g_free(valid);
    return string;
}

json_t *json_figure(double value)
{
    if (!isfinite(value))
        return json_null();
    if (fabs(value) < 0x1p53 && value == floor(value))
        return json_integer((json_int_t)value);
    return json_real(value);
}

void set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_text(text));
}

void set_figure(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, json_figure(value));
}

void set_sample_mean(json_t *object, const char *key,
                     const qbid_sample_t *sample)
{
    char *margin_key = g_strconcat(key, "_margin", NULL);
    set_figure(object, key, qbid_sample_mean(sample));
    set_figure(object, margin_key, qbid_sample_margin(sample));
    g_free(margin_key);
}

const char *get_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double get_figure(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void append_number(GString *cell, double value, int decimals, bool plus)
{
    char *digits = g_strdup_printf("%.*f", decimals, fabs(value));
    bool shows_as_zero = !strpbrk(digits, "123456789");
    if (!shows_as_zero && (value < 0 || plus))
        g_string_append_c(cell, value < 0 ? '-' : '+');
    size_t whole = strcspn(digits, ".");
    for (size_t i = 0; digits[i]; i++) {
        if (i && i < whole && (whole - i) % 3 == 0)
            g_string_append_c(cell, ',');
        g_string_append_c(cell, digits[i]);
    }
    g_free(digits);
}

static void append_duration(GString *cell, double seconds)
{
    static const struct {
        double below, size;
        const char *name;
    } units[] = {{120, 1, " s"},
                 {7200, 60, " min"},
                 {259200, 3600, " h"},
                 {INFINITY, 86400, " d"}};
    size_t unit = 0;
    while (fabs(seconds) >= units[unit].below)
        unit++;
    append_number(cell, seconds / units[unit].size,
                  unit || seconds != floor(seconds), false);
    g_string_append(cell, units[unit].name);
}

static void append_time(GString *cell, double seconds)
{
    GDateTime *time = fabs(seconds) < 1e12
                          ? g_date_time_new_from_unix_utc((gint64)seconds)
                          : NULL;
    if (!time) {
        append_number(cell, seconds, 0, false);
        return;
    }
    char *text = g_date_time_format(time, "%F %T UTC");
    g_string_append(cell, text);
    g_free(text);
    g_date_time_unref(time);
}

static void append_figure(GString *cell, const column_t *column, double value,
                          bool is_margin)
{
    switch (column->style) {
    case STYLE_DURATION:
        append_duration(cell, value);
        break;
    case STYLE_TIME:
        append_time(cell, value);
        break;
    case STYLE_PERCENT:
        append_number(cell, 100 * value, column->decimals, false);
        g_string_append_c(cell, '%');
        break;
    case STYLE_TEXT:
        g_string_append_printf(cell, "%.*g", DBL_DIG, value);
        break;
    case STYLE_NUMBER:
    case STYLE_SIGNED:
        append_number(cell, value, column->decimals,
                      column->style == STYLE_SIGNED && !is_margin);
        break;
    }
}

char *cell_text(const column_t *column, const json_t *row)
{
    const json_t *value = json_object_get(row, column->key);
    if (json_is_string(value))
        return printable(json_string_value(value));
    if (json_is_boolean(value))
        return g_strdup(json_is_true(value) ? "yes" : "no");
    if (!json_is_number(value))
        return g_strdup("-");

    GString *cell = g_string_new(NULL);
    append_figure(cell, column, json_number_value(value), false);
    double margin =
        column->margin_key ? get_figure(row, column->margin_key) : NAN;
    if (!isnan(margin)) {
        g_string_append(cell, " ± ");
        append_figure(cell, column, margin, true);
    }
    return g_string_free(cell, FALSE);
}

static int width_of(const char *text)
{
    return (int)g_utf8_strlen(text, -1);
}

/* Line 0 holds the headings. */
static char *table_text(const column_t *column, const json_t *rows, size_t line)
{
    return line ? cell_text(column, json_array_get(rows, line - 1))
                : printable(column->heading);
}

void print_table(const column_t *columns, const json_t *rows)
{
    progress_clear();
    size_t lines = json_array_size(rows) + 1, count = 0;
    while (columns[count].key)
        count++;
    int *widths = g_new0(int, count + 1);
    for (size_t line = 0; line < lines; line++)
        for (size_t i = 0; i < count; i++) {
            char *text = table_text(&columns[i], rows, line);
            widths[i] = MAX(widths[i], width_of(text));
            g_free(text);
        }

    for (size_t line = 0; line < lines; line++) {
        int owed = 0;
        for (size_t i = 0; i < count; i++) {
            char *text = table_text(&columns[i], rows, line);
            int spare = widths[i] - width_of(text);
            bool left_aligned = columns[i].style == STYLE_TEXT;
            printf("%*s%s", owed + (left_aligned ? 0 : spare), "", text);
            owed = GUTTER + (left_aligned ? spare : 0);
            g_free(text);
        }
        putchar('\n');
    }
    g_free(widths);
}

void print_facts(const column_t *columns, const json_t *object)
{
    progress_clear();
    int width = 0;
    for (const column_t *column = columns; column->key; column++)
        if (json_object_get(object, column->key))
            width = MAX(width, width_of(column->heading));
    for (const column_t *column = columns; column->key; column++) {
        if (!json_object_get(object, column->key))
            continue;
        char *text = cell_text(column, object);
        printf("%s%*s%s\n", column->heading,
               width - width_of(column->heading) + GUTTER, "", text);
        g_free(text);
    }
}

void print_json(const json_t *result)
{
    progress_clear();
    json_dumpf(result, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(DBL_DIG));
    putchar('\n');
}
