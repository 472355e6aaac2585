#include "slurm/client/accounting.h"

#include "qbid/common/units.h"
#include "slurm/client/output.h"

#include <math.h>
#include <string.h>

#define LONGEST_SLICE DAY
#define SHORTEST_SLICE (10 * MINUTE)

static const char final_states[] =
    "--state=COMPLETED,FAILED,TIMEOUT,CANCELLED,OUT_OF_MEMORY,DEADLINE,"
    "NODE_FAIL,PREEMPTED,REQUEUED";

static bool read_slice(client_t *client, const char *const *fields, double from,
                       double until, table_t *table, qbid_error_t *err)
{
    delimiter_t delimiter = delimiter_draw();
    char *start = client_time_option("--starttime=", from);
    char *end = client_time_option("--endtime=", until);
    char *format = g_strjoinv(",", (char **)fields);
    char *output = client_run(client,
                              COMMAND("sacct", "--allusers", "--allocations",
                                      "--duplicates", "--local", "--noheader",
                                      "--noconvert", "--parsable",
                                      "--delimiter", delimiter.text, start, end,
                                      final_states, "--format", format),
                              NULL, err);
    g_free(format);
    g_free(end);
    g_free(start);
    return table_split(table, output, delimiter.text,
                       g_strv_length((char **)fields), err);
}

static void append_row(GString *text, const char *const *row, size_t columns)
{
    for (size_t column = 0; column < columns; column++) {
        size_t start = text->len;
        g_string_append(text, row[column]);
        for (char *byte = text->str + start; *byte; byte++)
            if (*byte == '|' || *byte == '"' || g_ascii_iscntrl(*byte))
                *byte = '_';
        g_string_append_c(text, column + 1 < columns ? '|' : '\n');
    }
}

static void append_new_rows(GString *text, const table_t *table,
                            const accounting_query_t *query, GHashTable *known)
{
    for (size_t i = 0; i < table->rows; i++) {
        const char **row = (const char **)table_row(table, i);
        if (!g_hash_table_add(known, g_strjoin(" ", row[0], row[1], NULL)))
            continue;
        if (query->edit)
            query->edit(row, query->fields, query->data);
        append_row(text, row, table->columns);
    }
}

GString *accounting_read(client_t *client, const accounting_query_t *query,
                         size_t *jobs, qbid_error_t *err)
{
    GString *text = g_string_new(NULL);
    append_row(text, query->fields, g_strv_length((char **)query->fields));
    GHashTable *known =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    double from = query->from, slice = LONGEST_SLICE;
    bool ok = true;
    while (ok && from < query->until) {
        double until = fmin(from + slice, query->until);
        table_t table;
        if (read_slice(client, query->fields, from, until, &table, err)) {
            append_new_rows(text, &table, query, known);
            from = until;
        } else {
            slice = floor((until - from) / 4);
            ok = slice >= SHORTEST_SLICE;
        }
        table_release(&table);
    }
    *jobs = g_hash_table_size(known);
    g_hash_table_unref(known);
    if (ok)
        return text;
    g_string_free(text, TRUE);
    return NULL;
}
