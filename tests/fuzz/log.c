/*
 * Reads the input as a log, in pieces of uneven size. Every job that comes out
 * must be sound. It is also tried as a sheet, a duration and a host list. A
 * first line that starts with "@" names the columns.
 */
#include "fuzz/target.h"

#include <math.h>
#include <qbid/sheet.h>
#include <qbid/text.h>
#include <qbid/workload.h>
#include <stdlib.h>
#include <string.h>

typedef struct input {
    const uint8_t *bytes;
    size_t size;
} input_t;

static void require(bool holds)
{
    if (!holds)
        abort();
}

static int read_input(void *buffer, size_t size, size_t *filled, void *data)
{
    input_t *input = data;
    size_t piece = input->size / 2 + (input->size != 0);
    piece = piece < input->size ? piece : input->size;
    *filled = piece < size ? piece : size;
    if (*filled)
        memcpy(buffer, input->bytes, *filled);
    input->bytes += *filled;
    input->size -= *filled;
    return 0;
}

/* Clocks that change every few days reach more of the code than real ones. */
static int32_t restless_zone(double time, void *data)
{
    (void)data;
    return fmod(time, 1e6) < 5e5 ? 3600 : 7200;
}

static void take_columns(qbid_trace_t *trace, input_t *input)
{
    const uint8_t *end = input->size && input->bytes[0] == '@'
                             ? memchr(input->bytes, '\n', input->size)
                             : NULL;
    if (!end)
        return;
    size_t length = (size_t)(end - input->bytes);
    char *columns = strndup((const char *)input->bytes + 1, length - 1);
    qbid_status_t status = qbid_trace_set_columns(trace, columns, NULL);
    require(status == QBID_OK || status == QBID_ERR_INVALID);
    free(columns);
    input->bytes += length + 1;
    input->size -= length + 1;
}

static void check_outcome(const qbid_outcome_t *outcome)
{
    const double values[] = {
        outcome->submit,   outcome->start, outcome->end,   outcome->run_time,
        outcome->cpu_time, outcome->cpus,  outcome->memory};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        require(isfinite(values[i]) && values[i] >= 0);
    require(qbid_ending_name((qbid_ending_t)outcome->ending));
    require(outcome->present & QBID_OUTCOME_SUBMIT);
    if (outcome->present & QBID_OUTCOME_START)
        require(outcome->start >= outcome->submit);
    if (outcome->present & QBID_OUTCOME_END)
        require(outcome->end >= outcome->submit &&
                outcome->end >= outcome->start);
    if (outcome->ending == QBID_UNFINISHED)
        require(!(outcome->present & QBID_OUTCOME_RUN_TIME));
}

static void check_workload(const qbid_workload_t *workload)
{
    qbid_job_t *job = NULL;
    require(qbid_job_new(&job, NULL) == QBID_OK);
    qbid_outcome_t outcome = {.size = sizeof outcome};
    for (size_t i = 0; i < qbid_workload_count(workload); i++) {
        double last_submit = outcome.submit;
        require(qbid_workload_job(workload, i, job, &outcome, NULL) == QBID_OK);
        require(outcome.submit >= last_submit);
        check_outcome(&outcome);
    }
    qbid_job_free(job);
}

static void read_as_log(input_t input)
{
    qbid_trace_t *trace = NULL;
    qbid_workload_builder_t *builder = NULL;
    qbid_workload_t *workload = NULL;
    require(qbid_workload_builder_new(NULL, NULL, &builder, NULL) == QBID_OK);
    require(qbid_trace_open_stream("input", read_input, &input, NULL, &trace,
                                   NULL) == QBID_OK);
    qbid_trace_set_time_zone(trace, restless_zone, NULL);
    take_columns(trace, &input);

    qbid_error_t err = {0};
    qbid_status_t status =
        qbid_workload_builder_add_trace(builder, trace, &err);
    if (status == QBID_OK)
        status = qbid_workload_build(builder, &workload, &err);
    require(status == QBID_OK || status == QBID_ERR_FORMAT ||
            status == QBID_ERR_LIMIT);
    require(status == QBID_OK || strncmp(err.message, "input", 5) == 0);
    check_workload(workload);
    qbid_workload_free(workload);
    qbid_workload_builder_free(builder);
    qbid_trace_free(trace);
}

static void read_as_sheet(input_t input)
{
    qbid_sheet_t *sheet = NULL;
    qbid_sheet_read("input", read_input, NULL, &input, &sheet, NULL);
    for (size_t row = 0; row < qbid_sheet_rows(sheet); row++) {
        double value = 0;
        qbid_sheet_number(sheet, row, 1, &value, NULL);
        require(isfinite(value));
    }
    qbid_sheet_free(sheet);
}

static void read_as_text(input_t input)
{
    enum {
        MOST_BYTES = 100,
        MOST_HOSTS = 1000
    };
    char *text = strndup((const char *)input.bytes,
                         input.size < MOST_BYTES ? input.size : MOST_BYTES);
    double seconds = 0, bytes = 0;
    qbid_parse_duration(text, (qbid_notation_t)(input.size % 2), &seconds,
                        NULL);
    qbid_parse_size(text, (qbid_notation_t)(input.size % 2), &bytes, NULL);
    require(seconds >= 0 && bytes >= 0 && isfinite(seconds) && isfinite(bytes));
    char **names = NULL, *list = NULL;
    size_t count = 0, distinct = 0;
    if (qbid_hosts_expand(text, &names, &count, NULL) == QBID_OK &&
        count < MOST_HOSTS) {
        require(qbid_hosts_compress((const char *const *)names, count, &list,
                                    NULL) == QBID_OK);
        require(qbid_hosts_expand(list, NULL, &distinct, NULL) == QBID_OK);
        require(distinct <= count && !distinct == !count);
    }
    qbid_free(names);
    qbid_free(list);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input_t input = {data, size};
    read_as_log(input);
    read_as_sheet(input);
    read_as_text(input);
    return 0;
}
