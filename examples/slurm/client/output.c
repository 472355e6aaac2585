#include "slurm/client/output.h"

#include <qbid/text.h>

#include <math.h>
#include <string.h>

#define LARGEST_NUMBER 1e15

delimiter_t delimiter_draw(void)
{
    static const char letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    /* Seeded by the kernel each time, so that one delimiter tells of no other.
     */
    GRand *random = g_rand_new();
    /* As its first byte occurs only there, it cannot overlap with a field. */
    delimiter_t delimiter = {"|"};
    for (int i = 1; i < DELIMITER_LENGTH; i++)
        delimiter.text[i] =
            letters[g_rand_int_range(random, 0, sizeof letters - 1)];
    g_rand_free(random);
    return delimiter;
}

bool table_split(table_t *table, char *text, const char *delimiter,
                 size_t columns, qbid_error_t *err)
{
    *table = (table_t){text, g_ptr_array_new(), 0, columns};
    if (!text)
        return false;
    const char *last = text + strlen(text);
    size_t length = strlen(delimiter);
    for (; text < last; text++, table->rows++) {
        for (size_t column = 0; column < columns; column++) {
            char *end = text;
            while ((end = memchr(end, *delimiter, (size_t)(last - end))) &&
                   strncmp(end, delimiter, length) != 0)
                end++;
            if (!end)
                return fail(err,
                            "row %zu of Slurm's output has %zu fields, "
                            "not %zu",
                            table->rows + 1, column, columns);
            *end = '\0';
            g_ptr_array_add(table->cells, text);
            text = end + length;
        }
        if (*text != '\n')
            return fail(err,
                        "row %zu of Slurm's output does not end after %zu "
                        "fields",
                        table->rows + 1, columns);
    }
    return true;
}

void table_release(table_t *table)
{
    if (table->cells)
        g_ptr_array_unref(table->cells);
    g_free(table->text);
    *table = (table_t){0};
}

void records_split(records_t *records, char *text, const char *key)
{
    *records = (records_t){text, g_ptr_array_new(),
                           g_array_new(FALSE, FALSE, sizeof(guint))};
    size_t length = strlen(key);
    for (char *line; (line = strsep(&text, "\n"));) {
        if (strncmp(line, key, length) != 0 || line[length] != '=')
            continue;
        g_array_append_val(records->starts, records->words->len);
        for (char *word; (word = strsep(&line, " "));)
            g_ptr_array_add(records->words, word);
        g_ptr_array_add(records->words, NULL);
    }
}

void records_release(records_t *records)
{
    if (records->words) {
        g_ptr_array_unref(records->words);
        g_array_unref(records->starts);
    }
    g_free(records->text);
    *records = (records_t){0};
}

size_t records_count(const records_t *records)
{
    return records->starts ? records->starts->len : 0;
}

record_t records_at(const records_t *records, size_t index)
{
    return (record_t)records->words->pdata +
           g_array_index(records->starts, guint, index);
}

const char *record_value(record_t record, const char *key)
{
    size_t length = strlen(key);
    for (; *record; record++)
        if (g_ascii_strncasecmp(*record, key, length) == 0 &&
            (*record)[length] == '=')
            return value_or_empty(*record + length + 1);
    return "";
}

const char *value_or_empty(const char *text)
{
    return !text || strcmp(text, "(null)") == 0 || strcmp(text, "N/A") == 0
               ? ""
               : text;
}

double value_number(const char *text)
{
    if (!g_ascii_isdigit(text[*text == '-']))
        return NAN;
    char *end = NULL;
    double number = (double)g_ascii_strtoll(text, &end, 10);
    if (*end == '.')
        number = g_ascii_strtod(text, &end);
    /* Older releases shorten large counts. */
    number *= *end == 'K' ? 1 << 10 : *end == 'M' ? 1 << 20 : 1;
    return fabs(number) <= LARGEST_NUMBER ? number : NAN;
}

double value_seconds(const char *text)
{
    double seconds = NAN;
    qbid_parse_duration(text, QBID_NOTATION_SLURM, &seconds, NULL);
    return seconds <= LARGEST_NUMBER ? seconds : NAN;
}

double value_bytes(const char *text)
{
    double bytes = NAN;
    qbid_parse_size(text, QBID_NOTATION_SLURM, &bytes, NULL);
    return bytes;
}

bool value_has(const char *list, const char *word)
{
    size_t wanted = strlen(word);
    while (*list) {
        size_t length = strcspn(list, ",+=*");
        if (length == wanted && g_ascii_strncasecmp(list, word, length) == 0)
            return true;
        list += length + (list[length] != '\0');
    }
    return false;
}

/* A type may begin with a digit, as in "gpu:2080ti" and "gpu:1g.5gb". */
static bool is_count(const char *text)
{
    size_t digits = strspn(text, "0123456789.");
    return digits > 0 && strlen(text + digits) <= 1 &&
           strchr("KMGTP", text[digits]);
}

bool counted_next(const char **list, counted_t *item)
{
    const char *text = *list + strspn(*list, ",;");
    if (!*text)
        return false;
    size_t length = strcspn(text, ",;(");
    *list = text + length;
    if (**list == '(') {
        *list += strcspn(*list, ")");
        *list += strcspn(*list, ",;");
    }
    if (g_str_has_prefix(text, "gres:") || g_str_has_prefix(text, "gres/")) {
        text += strlen("gres:");
        length -= strlen("gres:");
    }
    g_strlcpy(item->name, text, MIN(length + 1, sizeof item->name));
    item->amount = 1;
    char *equals = strrchr(item->name, '=');
    char *mark = equals ? equals : strrchr(item->name, ':');
    if (mark && is_count(mark + 1)) {
        *mark = '\0';
        if (strcmp(item->name, "mem") == 0)
            item->amount = value_bytes(mark + 1);
        else
            qbid_parse_size(mark + 1, QBID_NOTATION_PLAIN, &item->amount, NULL);
    }
    return true;
}

double counted_amount(const char *list, const char *name)
{
    counted_t item;
    while (counted_next(&list, &item))
        if (strcmp(item.name, name) == 0)
            return isfinite(item.amount) ? item.amount : 0;
    return 0;
}

double counted_gpus(const char *list)
{
    double gpus = 0;
    counted_t item;
    while (counted_next(&list, &item))
        if (strcmp(item.name, "gpu") == 0 ||
            g_str_has_prefix(item.name, "gpu:"))
            gpus += item.amount;
    return gpus;
}
