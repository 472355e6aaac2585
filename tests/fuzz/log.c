/*
 * Reads the input as a log, in pieces of uneven size. Every job that comes out
 * must be sound. A first line that starts with "@" names the columns.
 */
#include "fuzz/target.h"

#include <math.h>
#include <qbid/trace.h>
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input_t input = {data, size};
    qbid_trace_t *trace = NULL;
    qbid_job_t *job = NULL;
    require(qbid_job_new(&job, NULL) == QBID_OK);
    require(qbid_trace_open_stream("input", read_input, &input, NULL, &trace,
                                   NULL) == QBID_OK);
    qbid_trace_set_time_zone(trace, restless_zone, NULL);
    take_columns(trace, &input);

    qbid_outcome_t outcome = {.size = sizeof outcome};
    qbid_error_t err = {0};
    qbid_status_t status;
    while ((status = qbid_trace_next(trace, job, &outcome, &err)) == QBID_OK)
        check_outcome(&outcome);
    require(status == QBID_DONE || status == QBID_ERR_FORMAT ||
            status == QBID_ERR_LIMIT);
    require(status == QBID_DONE || strncmp(err.message, "input", 5) == 0);
    qbid_trace_free(trace);
    qbid_job_free(job);
    return 0;
}
