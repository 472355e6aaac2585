#include "common/results.h"

#include "common/errors.h"
#include "common/progress.h"
#include "common/units.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#define GUTTER 2
#define LINE_WIDTH 79

/* Each serves amounts below a bound, and the last has none. */
typedef struct unit {
    double below, size;
    const char *name;
} unit_t;

static const unit_t time_units[] = {{2 * MINUTE, 1, " s"},
                                    {2 * HOUR, MINUTE, " min"},
                                    {3 * DAY, HOUR, " h"},
                                    {INFINITY, DAY, " d"}};

static const unit_t byte_units[] = {{0x1p10, 1, " B"},
                                    {MIB, 0x1p10, " KiB"},
                                    {GIB, MIB, " MiB"},
                                    {0x1p40, GIB, " GiB"},
                                    {INFINITY, 0x1p40, " TiB"}};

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

static const unit_t *unit_for(style_t style, double amount)
{
    const unit_t *unit = style == STYLE_BYTES ? byte_units : time_units;
    while (fabs(amount) >= unit->below)
        unit++;
    return unit;
}

static void append_amount(GString *cell, const column_t *column, double amount)
{
    const unit_t *unit =
        column->unit ? column->unit : unit_for(column->style, amount);
    double shown = amount / unit->size;
    if (shown > 0 && shown < 0.05)
        g_string_append(cell, "<0.1");
    else
        append_number(cell, shown, unit->size > 1 || shown != floor(shown),
                      false);
    g_string_append(cell, unit->name);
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
    case STYLE_BYTES:
        append_amount(cell, column, value);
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

static bool shares_unit(const column_t *column, const column_t *first)
{
    return column == first || g_strcmp0(column->unit_key, first->key) == 0;
}

/* By the geometric mean, which one extreme row does not sway. */
static void choose_unit(column_t *first, const json_t *rows)
{
    double sum = 0, count = 0;
    for (const column_t *column = first; column->key; column++)
        for (size_t i = 0;
             shares_unit(column, first) && i < json_array_size(rows); i++) {
            double amount =
                fabs(get_figure(json_array_get(rows, i), column->key));
            if (amount > 0) {
                sum += log(amount);
                count++;
            }
        }
    /* Rounded, so that equal amounts give that very amount. */
    const unit_t *unit =
        unit_for(first->style, count ? round(exp(sum / count)) : 0);
    for (column_t *column = first; column->key; column++)
        if (shares_unit(column, first))
            column->unit = unit;
}

static size_t count_columns(const column_t *columns)
{
    size_t count = 0;
    while (columns[count].key)
        count++;
    return count;
}

column_t *fit_columns(const column_t *columns, const json_t *rows)
{
    size_t size = (count_columns(columns) + 1) * sizeof *columns;
    column_t *fitted = memcpy(g_malloc(size), columns, size);
    for (column_t *column = fitted; column->key; column++)
        if (!column->unit &&
            (column->style == STYLE_DURATION || column->style == STYLE_BYTES))
            choose_unit(column, rows);
    return fitted;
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

void print_first_rows(const column_t *columns, const json_t *rows, size_t most)
{
    progress_clear();
    column_t *fitted = fit_columns(columns, rows);
    size_t lines = MIN(json_array_size(rows), most) + 1;
    size_t count = count_columns(fitted);
    int *widths = g_new0(int, count + 1);
    for (size_t line = 0; line < lines; line++)
        for (size_t i = 0; i < count; i++) {
            char *text = table_text(&fitted[i], rows, line);
            widths[i] = MAX(widths[i], width_of(text));
            g_free(text);
        }

    for (size_t line = 0; line < lines; line++) {
        int owed = 0;
        for (size_t i = 0; i < count; i++) {
            char *text = table_text(&fitted[i], rows, line);
            int spare = widths[i] - width_of(text);
            bool left_aligned = fitted[i].style == STYLE_TEXT;
            printf("%*s%s", owed + (left_aligned ? 0 : spare), "", text);
            owed = GUTTER + (left_aligned ? spare : 0);
            g_free(text);
        }
        putchar('\n');
    }
    if (json_array_size(rows) > most)
        printf("... and %zu more; --json gives them all.\n",
               json_array_size(rows) - most);
    g_free(widths);
    g_free(fitted);
}

void print_table(const column_t *columns, const json_t *rows)
{
    print_first_rows(columns, rows, json_array_size(rows));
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

void print_paragraph(const char *text)
{
    progress_clear();
    char *safe = printable(text), *line = safe, *space = NULL;
    for (char *next = isatty(STDOUT_FILENO) ? safe : ""; *next; next++) {
        if (*next == ' ')
            space = next;
        if (space && next - line >= LINE_WIDTH) {
            *space = '\n';
            line = space + 1;
            space = NULL;
        }
    }
    puts(safe);
    g_free(safe);
}

static void print_term(const char *name, const char *meaning)
{
    char *line = g_strconcat(name, ": ", meaning, NULL);
    if (meaning)
        print_paragraph(line);
    g_free(line);
}

void print_meanings(const column_t *columns)
{
    for (; columns->key; columns++)
        print_term(columns->heading, columns->meaning);
}

void print_terms(const term_t *terms)
{
    for (; terms->name; terms++)
        print_term(terms->name, terms->meaning);
}

void print_json(const json_t *result)
{
    progress_clear();
    json_t *ordered =
        json_pack("{sO*}", "answer", json_object_get(result, "answer"));
    json_object_update(ordered, (json_t *)result);
    char *text =
        json_dumps(ordered, JSON_INDENT(2) | JSON_REAL_PRECISION(DBL_DIG));
    char *safe = escape_json(text);
    puts(safe);
    g_free(safe);
    free(text);
    json_decref(ordered);
}
