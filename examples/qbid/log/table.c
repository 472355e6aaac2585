/* A log as CSV or JSON, which have the same columns. */
#include "common/csv_writer.h"
#include "common/errors.h"
#include "common/results.h"
#include "log/export.h"

#include <math.h>
#include <unistd.h>

#define USUAL_COLUMNS 12

static const char *const headings[] = {"job",
                                       "user",
                                       "queue",
                                       "name",
                                       "submit",
                                       "start",
                                       "end",
                                       "cpus",
                                       "requested",
                                       "runtime",
                                       "cpu_time",
                                       "status",
                                       "group",
                                       "project",
                                       "qos",
                                       "given_cpus",
                                       "nodes",
                                       "gpus",
                                       "memory_bytes",
                                       "used_memory_bytes",
                                       "requested_cpu_time",
                                       "tasks"};

#define COLUMNS G_N_ELEMENTS(headings)

/* A number unless it has a text. */
typedef struct cell {
    const char *text;
    double number;
} cell_t;

typedef struct row {
    cell_t cells[COLUMNS];
} row_t;

static cell_t limit_cell(double limit, bool name_unlimited)
{
    if (isinf(limit) && name_unlimited)
        return (cell_t){.text = "unlimited"};
    return (cell_t){.number = isinf(limit) ? NAN : limit};
}

static row_t row_of(const log_t *log, const log_job_t *job, bool name_unlimited)
{
    bool has_cpus = !isnan(job->requested_cpus) || !isnan(job->given_cpus);
    return (row_t){{
        {.text = job->id},
        {.text = log_user(log, job->user)},
        {.text = log_text(log, job->queue)},
        {.text = log_text(log, job->name ? job->name : job->executable)},
        {.number = job->submit},
        {.number = job->start},
        {.number = job->end},
        {.number = has_cpus ? log_job_cpus(job) : NAN},
        limit_cell(job->requested, name_unlimited),
        {.number = job->run_time},
        {.number = job->cpu_time},
        {.text = qbid_ending_name(job->ending)},
        {.text = log_text(log, job->group)},
        {.text = log_text(log, job->project)},
        {.text = log_text(log, job->qos)},
        {.number = job->given_cpus},
        {.number = job->nodes},
        {.number = job->gpus},
        {.number = job->memory},
        {.number = job->used_memory},
        limit_cell(job->requested_cpu_time, name_unlimited),
        {.number = job->tasks},
    }};
}

/* A name may hold control codes, which a terminal would obey. */
static void write_text(csv_writer_t *csv, const char *text, bool on_terminal)
{
    char *safe = on_terminal ? printable(text) : NULL;
    csv_text(csv, safe ? safe : text);
    g_free(safe);
}

void log_write_csv(const log_t *log, bool all_columns)
{
    size_t count = all_columns ? COLUMNS : USUAL_COLUMNS;
    GString *header = g_string_new(headings[0]);
    for (size_t i = 1; i < count; i++)
        g_string_append_printf(header, ",%s", headings[i]);
    csv_writer_t csv = csv_open("-", header->str);
    g_string_free(header, TRUE);
    bool on_terminal = isatty(STDOUT_FILENO);

    for (size_t j = 0; j < log->count; j++) {
        row_t row = row_of(log, &log->jobs[j], all_columns);
        for (size_t i = 0; i < count; i++)
            if (row.cells[i].text)
                write_text(&csv, row.cells[i].text, on_terminal);
            else
                csv_number(&csv, row.cells[i].number);
        csv_end_row(&csv);
    }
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

/* One job at a time, since a tree of them all would be many times the log. */
void log_write_json(const log_t *log)
{
    fputs("{\"log\": ", stdout);
    dump_and_release(log_describe(log));
    fputs(",\n \"jobs\": [", stdout);
    for (size_t j = 0; j < log->count; j++) {
        row_t row = row_of(log, &log->jobs[j], false);
        json_t *job = json_object();
        for (size_t i = 0; i < COLUMNS; i++) {
            const char *text = row.cells[i].text;
            if (text)
                set_text(job, headings[i], *text ? text : NULL);
            else
                set_figure(job, headings[i], row.cells[i].number);
        }
        json_object_set_new(job, "unlimited",
                            json_boolean(isinf(log->jobs[j].requested)));
        fputs(j ? ",\n  " : "\n  ", stdout);
        dump_and_release(job);
    }
    fputs("\n]}\n", stdout);
}
