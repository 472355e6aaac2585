#include "slurm/conf/fields.h"

#include <qbid/text.h>

#include <math.h>
#include <string.h>

#define SEPARATORS ", "
#define MOST_NAMED 100
#define LARGEST_NUMBER 1e18

const conf_line_t *conf_line(const conf_reader_t *reader, conf_kind_t kind,
                             size_t index)
{
    const GPtrArray *lines = reader->lines[kind];
    return reader->status == QBID_OK && index < lines->len ? lines->pdata[index]
                                                           : NULL;
}

void conf_fail(conf_reader_t *reader, const conf_field_t *field,
               const char *pattern, ...)
{
    if (reader->status != QBID_OK)
        return;
    va_list arguments;
    va_start(arguments, pattern);
    char *message = g_strdup_vprintf(pattern, arguments);
    va_end(arguments);
    reader->status = QBID_ERR_FORMAT;
    reader->error = (qbid_error_t){QBID_ERR_FORMAT, field->line};
    size_t room = sizeof reader->error.message;
    const char *file =
        field->file + strlen(field->file) - MIN(strlen(field->file), room / 2);
    if (field->line)
        g_snprintf(reader->error.message, room, "%s:%u: %s", file, field->line,
                   message);
    else
        g_snprintf(reader->error.message, room, "%s: %s", file, message);
    g_free(message);
}

bool conf_check(conf_reader_t *reader, const conf_field_t *field,
                qbid_status_t status, const qbid_error_t *err)
{
    if (status != QBID_OK)
        conf_fail(reader, field, "%s: %s", field->key, err->message);
    return reader->status == QBID_OK;
}

void conf_unmodelled(conf_reader_t *reader, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *text = g_strdup_vprintf(pattern, arguments);
    va_end(arguments);
    GPtrArray *list = reader->file->unmodelled;
    char *kept = g_string_chunk_insert_const(
        reader->file->texts, list->len < MOST_NAMED ? text : "and more");
    if (g_hash_table_add(reader->named, kept))
        g_ptr_array_add(list, kept);
    g_free(text);
}

/* The next word of a list, or NULL. */
static const char *next_word(const char **list, size_t *length)
{
    const char *word = *list + strspn(*list, SEPARATORS);
    *length = strcspn(word, SEPARATORS);
    *list = word + *length;
    return *length ? word : NULL;
}

bool conf_has_word(const char *list, const char *word)
{
    size_t length = 0;
    for (const char *at = NULL; (at = next_word(&list, &length));)
        if (g_ascii_strncasecmp(at, word, length) == 0 && !word[length])
            return true;
    return false;
}

static bool is_unset(const char *value)
{
    return !*value || conf_has_word("(null) N/A NONE", value);
}

const conf_field_t *conf_find(const conf_line_t *line, const char *keys)
{
    for (guint i = line->len; i-- > 0;) {
        const conf_field_t *field = conf_name(line) + i;
        if (conf_has_word(keys, field->key))
            return is_unset(field->value) ? NULL : field;
    }
    return NULL;
}

const char *conf_text(const conf_line_t *line, const char *keys)
{
    const conf_field_t *field = conf_find(line, keys);
    return field ? field->value : "";
}

static bool is_unlimited(const conf_field_t *field)
{
    return conf_has_word("UNLIMITED INFINITE -1", field->value);
}

double conf_number(conf_reader_t *reader, const conf_field_t *field,
                   double fallback)
{
    if (!field || is_unlimited(field))
        return field ? INFINITY : fallback;
    char *end = NULL;
    double number = g_ascii_strtod(field->value, &end);
    const char *units = "KMGTP";
    const char *unit = *end ? strchr(units, g_ascii_toupper(*end)) : NULL;
    if (unit) {
        number = ldexp(number, 10 * (int)(unit - units + 1));
        end++;
    }
    if (g_ascii_isdigit(*field->value) && !*end && number <= LARGEST_NUMBER)
        return number;
    conf_fail(reader, field, "%s: '%.80s' is not a number", field->key,
              field->value);
    return fallback;
}

double conf_count(conf_reader_t *reader, const conf_field_t *field,
                  double fallback)
{
    double number = conf_number(reader, field, fallback);
    if (!field || (isfinite(number) && number == floor(number)))
        return number;
    conf_fail(reader, field, "%s: '%.80s' is not a whole number", field->key,
              field->value);
    return fallback;
}

static double parse(conf_reader_t *reader, const conf_field_t *field,
                    double value,
                    qbid_status_t (*parser)(const char *, qbid_notation_t,
                                            double *, qbid_error_t *))
{
    qbid_error_t err;
    if (field && is_unlimited(field))
        return INFINITY;
    if (field)
        conf_check(reader, field,
                   parser(field->value, QBID_NOTATION_SLURM, &value, &err),
                   &err);
    return value;
}

double conf_duration(conf_reader_t *reader, const conf_field_t *field,
                     double fallback)
{
    return parse(reader, field, fallback, qbid_parse_duration);
}

double conf_size(conf_reader_t *reader, const conf_field_t *field,
                 double fallback)
{
    return parse(reader, field, fallback, qbid_parse_size);
}

bool conf_yes(conf_reader_t *reader, const conf_field_t *field)
{
    if (field && conf_has_word("YES Y UP TRUE 1", field->value))
        return true;
    if (field && !conf_has_word("NO N DOWN FALSE 0", field->value))
        conf_fail(reader, field, "%s: '%.80s' is neither YES nor NO",
                  field->key, field->value);
    return false;
}

double conf_time(conf_reader_t *reader, const conf_field_t *field)
{
    char *end = NULL;
    double time = g_ascii_strtod(field->value, &end);
    if (!*end && fabs(time) <= QBID_MAX_TIME)
        return time;
    /* As in scontrol, the seconds or the whole time of day may be left out. */
    size_t length = strlen(field->value);
    char *text = g_strconcat(field->value,
                             length == strlen("2026-01-05") ? "T00:00:00"
                             : length == strlen("2026-01-05T08:00") ? ":00"
                                                                    : "",
                             NULL);
    GTimeZone *zone = g_time_zone_new_local();
    GDateTime *date = g_date_time_new_from_iso8601(text, zone);
    g_time_zone_unref(zone);
    g_free(text);
    if (!date) {
        conf_fail(reader, field,
                  "%s: '%.80s' is not a time such as 2026-01-05T08:00:00",
                  field->key, field->value);
        return 0;
    }
    time = (double)g_date_time_to_unix(date);
    g_date_time_unref(date);
    return time;
}

conf_field_t conf_part(conf_reader_t *reader, const conf_field_t *field,
                       const char *value)
{
    conf_field_t part = *field;
    part.value = g_string_chunk_insert_const(reader->file->texts, value);
    return part;
}

/* Whether one letter is missing, extra or wrong, or two are swapped. */
static bool is_misspelling(const char *key, const char *word, size_t length)
{
    size_t key_length = strlen(key);
    size_t shorter = MIN(key_length, length);
    size_t front = 0;
    while (front < shorter &&
           g_ascii_tolower(key[front]) == g_ascii_tolower(word[front]))
        front++;
    size_t back = 0;
    while (front + back < shorter &&
           g_ascii_tolower(key[key_length - 1 - back]) ==
               g_ascii_tolower(word[length - 1 - back]))
        back++;
    size_t rest = MAX(key_length, length) - front - back;
    return rest == 1 ||
           (rest == 2 && key_length == length &&
            g_ascii_tolower(key[front]) == g_ascii_tolower(word[front + 1]) &&
            g_ascii_tolower(key[front + 1]) == g_ascii_tolower(word[front]));
}

void conf_review_keys(conf_reader_t *reader, const conf_line_t *line,
                      const conf_keys_t *keys)
{
    for (guint i = 0; i < line->len; i++) {
        const conf_field_t *field = conf_name(line) + i;
        if (conf_has_word(keys->read, field->key) ||
            (keys->harmless && conf_has_word(keys->harmless, field->key)))
            continue;
        bool known = conf_has_word(keys->unmodelled, field->key);
        const char *list = keys->read;
        size_t length = 0;
        for (const char *word = NULL;
             !known && (word = next_word(&list, &length));)
            if (is_misspelling(field->key, word, length))
                conf_fail(reader, field, "unknown key '%s'; did you mean %.*s?",
                          field->key, (int)length, word);
        bool off =
            is_unset(field->value) || is_unlimited(field) ||
            conf_has_word(
                "0 NO OFF cluster preempt/none topology/none topology/default "
                "topology/flat site_factor/none",
                field->value);
        if ((known || keys->harmless) && !off)
            conf_unmodelled(reader, "%.80s", field->key);
    }
}
