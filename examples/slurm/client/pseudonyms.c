#include "slurm/client/pseudonyms.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS 26

/* After the kinds of names come the two kinds of parts of a job's name. */
enum {
    JOB_WORD = NAME_JOB,
    JOB_NUMBER,
    SERIES
};

struct pseudonyms {
    GHashTable *numbers[SERIES]; /* From 1, in the order first seen. */
    GStringChunk *texts;
};

pseudonyms_t *pseudonyms_new(void)
{
    pseudonyms_t *pseudonyms = g_new(pseudonyms_t, 1);
    for (int i = 0; i < SERIES; i++)
        pseudonyms->numbers[i] =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    pseudonyms->texts = g_string_chunk_new(4096);
    return pseudonyms;
}

void pseudonyms_free(pseudonyms_t *pseudonyms)
{
    if (!pseudonyms)
        return;
    for (int i = 0; i < SERIES; i++)
        g_hash_table_unref(pseudonyms->numbers[i]);
    g_string_chunk_free(pseudonyms->texts);
    g_free(pseudonyms);
}

static guint number_of(GHashTable *numbers, const char *part, size_t length)
{
    char *key = g_strndup(part, length);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
    if (!number)
        number = g_hash_table_size(numbers) + 1;
    g_hash_table_insert(numbers, key, GUINT_TO_POINTER(number));
    return number;
}

static void append_job_name(pseudonyms_t *pseudonyms, GString *text,
                            const char *name)
{
    while (*name) {
        bool is_number = g_ascii_isdigit(*name);
        size_t length =
            is_number ? strspn(name, DIGITS) : strcspn(name, DIGITS);
        guint number =
            number_of(pseudonyms->numbers[is_number ? JOB_NUMBER : JOB_WORD],
                      name, length);
        if (is_number)
            g_string_append_printf(text, "%u", number);
        for (; !is_number && number; number /= LETTERS)
            g_string_append_c(text, (char)('a' + number % LETTERS));
        name += length;
    }
}

static void append_list(pseudonyms_t *pseudonyms, GString *text,
                        name_kind_t kind, const char *list)
{
    static const char *const stems[] = {"user", "account", "partition", "qos",
                                        "reservation"};
    while (*list) {
        size_t length = strcspn(list, ",");
        g_string_append_printf(
            text, "%s%s%u", text->len ? "," : "", stems[kind],
            number_of(pseudonyms->numbers[kind], list, length));
        list += length + (list[length] == ',');
    }
}

const char *pseudonym(pseudonyms_t *pseudonyms, name_kind_t kind,
                      const char *name)
{
    if (!pseudonyms || (kind == NAME_ACCOUNT && strcmp(name, "root") == 0))
        return name;
    GString *text = g_string_new(NULL);
    if (kind == NAME_JOB)
        append_job_name(pseudonyms, text, name);
    else
        append_list(pseudonyms, text, kind, name);
    const char *kept =
        g_string_chunk_insert_const(pseudonyms->texts, text->str);
    g_string_free(text, TRUE);
    return kept;
}
