/* A log as CSV or JSON, which have the same columns. */
#include "common/csv_writer.h"
#include "common/results.h"
#include "log/export.h"
#include "log/numbering.h"

#include <math.h>

#define USUAL_COLUMNS 12

static const qbid_column_t columns[] = {QBID_COLUMN_ID,
                                        QBID_COLUMN_USER,
                                        QBID_COLUMN_QUEUE,
                                        QBID_COLUMN_NAME,
                                        QBID_COLUMN_SUBMIT,
                                        QBID_COLUMN_START,
                                        QBID_COLUMN_END,
                                        QBID_COLUMN_CPUS,
                                        QBID_COLUMN_REQUESTED,
                                        QBID_COLUMN_RUN_TIME,
                                        QBID_COLUMN_CPU_TIME,
                                        QBID_COLUMN_ENDING,
                                        QBID_COLUMN_GROUP,
                                        QBID_COLUMN_PROJECT,
                                        QBID_COLUMN_QOS,
                                        QBID_COLUMN_GIVEN_CPUS,
                                        QBID_COLUMN_NODES,
                                        QBID_COLUMN_GPUS,
                                        QBID_COLUMN_MEMORY,
                                        QBID_COLUMN_USED_MEMORY,
                                        QBID_COLUMN_REQUESTED_CPU_TIME,
                                        QBID_COLUMN_TASKS,
                                        QBID_COLUMN_ELIGIBLE,
                                        QBID_COLUMN_NODE_LIST,
                                        QBID_COLUMN_GIVEN_NODES,
                                        QBID_COLUMN_GIVEN_GPUS,
                                        QBID_COLUMN_GIVEN_MEMORY,
                                        QBID_COLUMN_REQUESTS,
                                        QBID_COLUMN_FEATURES,
                                        QBID_COLUMN_RESERVATION,
                                        QBID_COLUMN_EXCLUSIVE,
                                        QBID_COLUMN_OUT_OF_MEMORY};

#define COLUMNS G_N_ELEMENTS(columns)

typedef struct log_table {
    const qbid_workload_t *workload;
    bool pseudonyms;
    GHashTable *numberings[COLUMNS];
    char number[24];
    char *nodes; /* The last list, with numbers for its names. */
} log_table_t;

static void release_table(log_table_t *table)
{
    for (size_t i = 0; i < COLUMNS; i++)
        g_clear_pointer(&table->numberings[i], g_hash_table_unref);
    qbid_free(table->nodes);
}

/* NULL in a column of numbers. */
static const char *text_at(log_table_t *table, size_t job, size_t index)
{
    qbid_column_t column = columns[index];
    if (column == QBID_COLUMN_ENDING)
        return qbid_ending_name(
            (qbid_ending_t)qbid_workload_number(table->workload, job, column));
    if (column < QBID_COLUMN_ID)
        return NULL;
    if (table->pseudonyms && column == QBID_COLUMN_ID) {
        g_snprintf(table->number, sizeof table->number, "%zu", job + 1);
        return table->number;
    }
    if (table->pseudonyms && !table->numberings[index])
        table->numberings[index] = numbering_new();
    if (table->pseudonyms && column == QBID_COLUMN_REQUESTS)
        return "";
    if (table->pseudonyms && column == QBID_COLUMN_NODE_LIST) {
        qbid_free(table->nodes);
        table->nodes = numbering_apply_to_hosts(
            table->numberings[index],
            qbid_workload_text(table->workload, job, column));
        return table->nodes;
    }
    return numbering_apply(
        table->numberings[index],
        column == QBID_COLUMN_NAME
            ? log_job_name(table->workload, job)
            : qbid_workload_text(table->workload, job, column));
}

void log_write_csv(const log_t *log, bool pseudonyms, bool all_columns)
{
    size_t count = all_columns ? COLUMNS : USUAL_COLUMNS;
    GString *header = g_string_new(qbid_column_name(columns[0]));
    for (size_t i = 1; i < count; i++)
        g_string_append_printf(header, ",%s", qbid_column_name(columns[i]));
    csv_writer_t csv = csv_open("-", header->str);
    g_string_free(header, TRUE);

    log_table_t table = {.workload = log->workload, .pseudonyms = pseudonyms};
    for (size_t job = 0; job < log->info.jobs; job++) {
        for (size_t i = 0; i < count; i++) {
            const char *text = text_at(&table, job, i);
            double number =
                qbid_workload_number(log->workload, job, columns[i]);
            if (isinf(number))
                text = all_columns ? "unlimited" : "";
            if (text)
                csv_text(&csv, text);
            else
                csv_number(&csv, number);
        }
        csv_end_row(&csv);
    }
    release_table(&table);
    csv_close(&csv);
}

static void dump_and_release(json_t *value)
{
    /* More would show the rounding of decimal fractions. */
    enum {
        DIGITS = 15
    };
    json_dumpf(value, stdout, JSON_REAL_PRECISION(DIGITS));
    json_decref(value);
}

/* The title and the skipped records may give names away. */
static json_t *describe(const log_t *log, bool pseudonyms)
{
    json_t *facts = log_describe(log);
    if (!pseudonyms)
        return facts;
    set_text(facts, "title", "a log with pseudonyms");
    json_t *skipped = json_object_get(facts, "skipped");
    for (void *at = json_object_iter(skipped); at;
         at = json_object_iter_next(skipped, at))
        set_text(json_object_iter_value(at), "first", NULL);
    return facts;
}

/* One job at a time, since a tree of them all would be many times the log. */
void log_write_json(const log_t *log, bool pseudonyms)
{
    fputs("{\"log\": ", stdout);
    dump_and_release(describe(log, pseudonyms));
    fputs(",\n \"jobs\": [", stdout);
    log_table_t table = {.workload = log->workload, .pseudonyms = pseudonyms};
    for (size_t job = 0; job < log->info.jobs; job++) {
        json_t *row = json_object();
        for (size_t i = 0; i < COLUMNS; i++) {
            const char *key = qbid_column_name(columns[i]);
            const char *text = text_at(&table, job, i);
            if (text)
                set_text(row, key, *text ? text : NULL);
            else
                set_figure(
                    row, key,
                    qbid_workload_number(log->workload, job, columns[i]));
        }
        double limit =
            qbid_workload_number(log->workload, job, QBID_COLUMN_REQUESTED);
        json_object_set_new(row, "unlimited", json_boolean(isinf(limit)));
        fputs(job ? ",\n  " : "\n  ", stdout);
        dump_and_release(row);
    }
    release_table(&table);
    fputs("\n]}\n", stdout);
}
