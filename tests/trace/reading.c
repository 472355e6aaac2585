#include "trace/reading.h"

#include <zlib.h>

struct setup setup;
struct reading got;

typedef struct input {
    const char *bytes;
    size_t size;
} input_t;

/* In odd pieces, as a pipe may give them. */
static int read_input(void *buffer, size_t size, size_t *filled, void *data)
{
    input_t *input = data;
    size_t piece = 1 + input->size % 4093;
    piece = piece < input->size ? piece : input->size;
    *filled = piece < size ? piece : size;
    memcpy(buffer, input->bytes, *filled);
    input->bytes += *filled;
    input->size -= *filled;
    return 0;
}

static qbid_status_t keep_jobs(qbid_trace_t *trace)
{
    for (size_t i = 0; i < KEPT_JOBS; i++)
        qbid_job_free(got.jobs[i]);
    got = (struct reading){.info.size = sizeof got.info};
    qbid_job_t *job = NULL;
    assert_ok(qbid_job_new(&job, &error));
    qbid_outcome_t outcome = {.size = sizeof outcome};
    qbid_status_t status;
    while ((status = qbid_trace_next(trace, job, &outcome, &error)) ==
           QBID_OK) {
        if (got.count < KEPT_JOBS) {
            assert_ok(qbid_job_clone(job, &got.jobs[got.count], &error));
            got.outcomes[got.count] = outcome;
            const char *nodes = NULL;
            assert_ok(qbid_trace_node_list(trace, &nodes, &error));
            snprintf(got.nodes[got.count], sizeof got.nodes[0], "%s", nodes);
        }
        got.count++;
    }
    qbid_job_free(job);
    return status == QBID_DONE ? QBID_OK : status;
}

qbid_status_t read_bytes(const void *bytes, size_t size)
{
    input_t input = {bytes, size};
    qbid_options_t *options =
        setup.options ? make_options(setup.options) : NULL;
    qbid_trace_t *trace = NULL;
    assert_ok(qbid_trace_open_stream("log", read_input, &input, options, &trace,
                                     &error));
    qbid_options_free(options);
    qbid_trace_set_time_zone(trace, setup.zone, NULL);
    if (setup.columns)
        assert_ok(qbid_trace_set_columns(trace, setup.columns, &error));
    setup = (struct setup){0};

    qbid_status_t status = keep_jobs(trace);
    assert_ok(qbid_trace_info(trace, &got.info, NULL));
    for (int reason = 0; reason < COUNT(got.skips); reason++) {
        got.skips[reason].size = sizeof *got.skips;
        assert_ok(qbid_trace_skips(trace, reason, &got.skips[reason], NULL));
    }
    const char *heading;
    for (size_t i = 0; (heading = qbid_trace_ignored_column(trace, i)); i++) {
        size_t length = strlen(got.ignored);
        snprintf(got.ignored + length, sizeof got.ignored - length, "%s;",
                 heading);
    }
    qbid_trace_free(trace);
    return status;
}

qbid_status_t read_text(const char *text)
{
    return read_bytes(text, strlen(text));
}

qbid_status_t read_fixture(const char *name)
{
    char *text = read_whole(fixture_path(name), NULL);
    qbid_status_t status = read_text(text);
    free(text);
    return status;
}

unsigned char *gzipped(const char *text, size_t *size)
{
    const char *path = scratch_path("zipped.gz");
    gzFile file = gzopen(path, "w");
    ck_assert_int_eq(gzputs(file, text), (int)strlen(text));
    ck_assert_int_eq(gzclose(file), Z_OK);
    return (unsigned char *)read_whole(path, size);
}

bool has_format(const char *name)
{
    for (size_t i = 0; qbid_trace_format_name(i); i++)
        if (strcmp(qbid_trace_format_name(i), name) == 0)
            return true;
    return false;
}

void assert_skips(qbid_skip_reason_t reason, unsigned count, unsigned line,
                  const char *words)
{
    const qbid_trace_skips_t *skips = &got.skips[reason];
    ck_assert_int_eq(skips->reason, reason);
    ck_assert_uint_eq(skips->count, count);
    ck_assert_uint_eq(skips->first_line, line);
    ck_assert_msg(strstr(skips->first_cause, words), "'%s' lacks '%s'",
                  skips->first_cause, words);
}
