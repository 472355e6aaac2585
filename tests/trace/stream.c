/* What holds for every format: the handle, gzip, line ends and damage. */
#include "trace/reading.h"

#include <errno.h>

#define RECORD "1 0 5 100 4 -1 -1 4 200 -1 1 1 1 -1 1 -1 -1 -1\n"

static const struct {
    const char *name, *format;
    size_t jobs;
} fixtures[] = {
    {"logs/parts.swf", "swf", 4},
    {"logs/accounting.pbs", "pbs", 2},
    {"logs/accounting.sge", "sge", 2},
    {"logs/jobcomp.txt", "jobcomp", 3},
    {"logs/sacct.txt", "sacct", 4},
    {"logs/sacct-fixed.txt", "sacct-fixed", 4},
    {"logs/sacct.json", "sacct-json", 4},
};

static char *repeat(const char *head, const char *text, size_t times)
{
    char *result = malloc(strlen(head) + strlen(text) * times + 1);
    char *end = stpcpy(result, head);
    for (size_t i = 0; i < times; i++)
        end = stpcpy(end, text);
    return result;
}

START_TEST(formats_are_recognised_plain_or_gzipped)
{
    if (!has_format(fixtures[_i].format))
        return;
    char *text = read_whole(fixture_path(fixtures[_i].name), NULL);
    assert_ok(read_text(text));
    ck_assert_str_eq(got.info.format, fixtures[_i].format);
    ck_assert_uint_eq(got.info.jobs, fixtures[_i].jobs);
    ck_assert_uint_eq(got.info.bytes_read, strlen(text));

    size_t size = 0;
    unsigned char *zipped = gzipped(text, &size);
    assert_ok(read_bytes(zipped, size));
    ck_assert_uint_eq(got.count, fixtures[_i].jobs);
    ck_assert_uint_eq(got.info.bytes_read, size);
    free(zipped);
    free(text);
}
END_TEST

START_TEST(line_ends_and_a_byte_order_mark_change_nothing)
{
    if (!has_format(fixtures[_i].format))
        return;
    char *text = read_whole(fixture_path(fixtures[_i].name), NULL);
    assert_ok(read_text(text));
    const struct reading clean = got;
    static const char *const ends[] = {"\r\n", "\r"};
    for (int e = 0; e < COUNT(ends); e++) {
        char changed[8192] = "\xEF\xBB\xBF";
        char *end = changed + strlen(changed);
        for (const char *c = text; *c; c++)
            end = *c == '\n' ? stpcpy(end, ends[e]) : mempcpy(end, c, 1);
        assert_ok(read_text(changed));
        ck_assert_mem_eq(got.outcomes, clean.outcomes, sizeof got.outcomes);
        ck_assert_mem_eq(got.skips, clean.skips, sizeof got.skips);
    }
    free(text);
}
END_TEST

START_TEST(no_cut_in_the_middle_of_a_line_goes_unnoticed)
{
    if (!has_format(fixtures[_i].format))
        return;
    size_t size = 0;
    char *text = read_whole(fixture_path(fixtures[_i].name), &size);
    for (size_t cut = 1; cut + 1 < size; cut += 7) {
        qbid_status_t status = read_bytes(text, cut);
        ck_assert_msg(status == QBID_ERR_FORMAT || got.info.unterminated ||
                          got.count == 0 || text[cut - 1] == '\n',
                      "cut at %zu", cut);
    }
    free(text);
}
END_TEST

START_TEST(every_truncation_of_a_gzipped_log_is_an_error)
{
    size_t size = 0;
    unsigned char *zipped = gzipped(RECORD RECORD, &size);
    for (size_t cut = 2; cut < size; cut++)
        assert_fails(read_bytes(zipped, cut), QBID_ERR_FORMAT, "truncated");
    zipped[size - 5] ^= 1;
    assert_fails(read_bytes(zipped, size), QBID_ERR_FORMAT, "damaged");
    free(zipped);
}
END_TEST

START_TEST(gzipped_files_can_be_joined_and_padded)
{
    char *text = repeat("", RECORD, 20000);
    size_t size = 0;
    unsigned char *zipped = gzipped(text, &size);
    unsigned char *joined = calloc(3, size);
    memcpy(joined, zipped, size);
    memcpy(joined + size, zipped, size);
    assert_ok(read_bytes(joined, 3 * size));
    ck_assert_uint_eq(got.count, 40000);
    ck_assert_uint_eq(got.info.line, 40000);
    free(joined);
    free(zipped);
    free(text);
}
END_TEST

START_TEST(what_is_no_log_is_refused_with_the_cause)
{
    static const char *const cases[][2] = {
        {"", "log: the file is empty"},
        {" \r\n\n", "empty"},
        {"Dear reader,\nthis is a letter.\n", "not a log in a known format"},
        {"\xFF\xFEj", "UTF-16"},
        {"PK\3\4", "workbook"},
        {"BZh91AY", "bzcat"},
        {RECORD "2 9 5 1", "log:2: the file is truncated"},
        {RECORD "x\ny\n",
         "log:2: it has 1 fields instead of 18 (2 of 3 records"},
    };
    for (int i = 0; i < COUNT(cases); i++)
        assert_fails(read_text(cases[i][0]), QBID_ERR_FORMAT, cases[i][1]);
}
END_TEST

START_TEST(unmarked_utf16_is_refused_as_that)
{
    for (size_t high_first = 0; high_first < 2; high_first++) {
        char wide[2 * (sizeof RECORD - 1)] = {0};
        for (size_t i = 0; i < sizeof RECORD - 1; i++)
            wide[2 * i + high_first] = RECORD[i];
        assert_fails(read_bytes(wide, sizeof wide), QBID_ERR_FORMAT,
                     "log: this is UTF-16 text with no byte-order mark");
    }
}
END_TEST

START_TEST(limits_end_the_reading_early)
{
    char *endless = repeat(RECORD, "0123456789abcdef", (17 << 20) / 16);
    assert_fails(read_text(endless), QBID_ERR_LIMIT,
                 "log:2: a record is longer than 16 MiB");
    free(endless);

    char *hopeless = repeat(RECORD, "x\n", 1000000);
    assert_fails(read_text(hopeless), QBID_ERR_FORMAT, "damaged");
    ck_assert_uint_lt(got.info.bytes_read, 1000000);
    free(hopeless);
}
END_TEST

static int fail_to_read(void *buffer, size_t size, size_t *filled, void *data)
{
    (void)buffer;
    (void)size;
    *filled = 0;
    ++*(int *)data;
    return EIO;
}

START_TEST(a_failure_stays_and_leaves_the_job_alone)
{
    int calls = 0;
    qbid_trace_t *trace = NULL;
    qbid_job_t *job = NULL;
    qbid_outcome_t outcome = {.size = sizeof outcome};
    assert_ok(qbid_job_new(&job, &error));
    assert_ok(qbid_job_set_text(job, QBID_JOB_USER, "ann", &error));
    assert_ok(qbid_trace_open_stream("pipe", fail_to_read, &calls, NULL, &trace,
                                     &error));
    for (int i = 0; i < 2; i++)
        assert_fails(qbid_trace_next(trace, job, &outcome, &error), QBID_ERR_IO,
                     "pipe: cannot read");
    ck_assert_int_eq(calls, 1);
    ck_assert_str_eq(qbid_job_text(job, QBID_JOB_USER), "ann");
    assert_fails(qbid_trace_set_columns(trace, "submit,runtime", &error),
                 QBID_ERR_INVALID, "before the first job");
    qbid_trace_free(trace);
    qbid_job_free(job);
}
END_TEST

START_TEST(a_file_is_read_by_its_path)
{
    qbid_trace_t *trace = NULL;
    qbid_job_t *job = NULL;
    qbid_outcome_t outcome = {0};
    assert_fails(qbid_trace_open(scratch_path("absent"), NULL, &trace, &error),
                 QBID_ERR_NOT_FOUND, "absent");
    assert_ok(qbid_trace_open(write_scratch("a", RECORD, strlen(RECORD)), NULL,
                              &trace, &error));
    assert_ok(qbid_job_new(&job, &error));
    assert_fails(qbid_trace_next(trace, job, &outcome, &error),
                 QBID_ERR_INVALID, "size");
    outcome.size = sizeof outcome;
    assert_ok(qbid_trace_next(trace, job, &outcome, &error));
    ck_assert_double_eq(outcome.run_time, 100);
    ck_assert_int_eq(qbid_trace_next(trace, job, &outcome, &error), QBID_DONE);
    ck_assert_int_eq(qbid_trace_next(trace, job, &outcome, &error), QBID_DONE);

    qbid_trace_skips_t skips = {.size = sizeof skips};
    ck_assert_int_eq(qbid_trace_skips(trace, COUNT(got.skips), &skips, &error),
                     QBID_DONE);
    qbid_trace_free(trace);
    qbid_job_free(job);
}
END_TEST

START_TEST(arguments_and_options_are_checked)
{
    qbid_trace_t *trace = NULL;
    qbid_options_t *options = make_options("date-order=ymd");
    assert_fails(qbid_trace_open("x", options, &trace, &error),
                 QBID_ERR_INVALID, "date-order");
    qbid_options_free(options);
    assert_fails(qbid_trace_open(NULL, NULL, &trace, &error), QBID_ERR_INVALID,
                 "NULL");
    assert_fails(qbid_trace_open_stream("x", NULL, NULL, NULL, &trace, &error),
                 QBID_ERR_INVALID, "NULL");
    assert_fails(qbid_trace_next(NULL, NULL, NULL, &error), QBID_ERR_INVALID,
                 "NULL");
    assert_fails(qbid_trace_info(NULL, NULL, &error), QBID_ERR_INVALID, "NULL");
    ck_assert_ptr_null(trace);
    qbid_trace_free(NULL);

    assert_ok(
        qbid_trace_open(fixture_path("logs/sacct.txt"), NULL, &trace, &error));
    assert_fails(qbid_trace_set_columns(trace, "submit", &error),
                 QBID_ERR_INVALID, "neither a list");
    assert_fails(qbid_trace_set_columns(trace, "sbumit=When", &error),
                 QBID_ERR_INVALID, "sbumit=When");
    qbid_trace_free(trace);

    qbid_option_info_t info = {.size = sizeof info};
    assert_ok(qbid_trace_option(1, &info, &error));
    ck_assert_str_eq(info.name, "decimal-mark");
    ck_assert_int_eq(qbid_trace_option(2, &info, &error), QBID_DONE);
    ck_assert_str_eq(qbid_skip_reason_name(QBID_SKIP_STEP), "step");
    ck_assert_ptr_null(qbid_skip_reason_name(QBID_SKIP_DUPLICATE + 1));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, formats_are_recognised_plain_or_gzipped, 0,
                        COUNT(fixtures));
    tcase_add_loop_test(tests, line_ends_and_a_byte_order_mark_change_nothing,
                        0, COUNT(fixtures));
    tcase_add_loop_test(tests, no_cut_in_the_middle_of_a_line_goes_unnoticed, 0,
                        COUNT(fixtures));
    tcase_add_test(tests, every_truncation_of_a_gzipped_log_is_an_error);
    tcase_add_test(tests, gzipped_files_can_be_joined_and_padded);
    tcase_add_test(tests, what_is_no_log_is_refused_with_the_cause);
    tcase_add_test(tests, unmarked_utf16_is_refused_as_that);
    tcase_add_test(tests, limits_end_the_reading_early);
    tcase_add_test(tests, a_failure_stays_and_leaves_the_job_alone);
    tcase_add_test(tests, a_file_is_read_by_its_path);
    tcase_add_test(tests, arguments_and_options_are_checked);
}
