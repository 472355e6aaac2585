#include "support/allocation.h"
#include "trace/reading.h"

#define LONG_LINE 300000

static const char *path;
static uint64_t expected_jobs, expected_skips;

static void read_log(void)
{
    qbid_trace_t *trace = NULL;
    qbid_job_t *job = NULL;
    PERSIST(qbid_job_new(&job, &error));
    PERSIST(qbid_trace_open(path, NULL, &trace, &error));
    PERSIST(qbid_trace_set_columns(trace, "submit=Submit", &error));
    qbid_outcome_t outcome = {.size = sizeof outcome};
    qbid_status_t status;
    do
        PERSIST(status = qbid_trace_next(trace, job, &outcome, &error));
    while (status == QBID_OK);

    qbid_trace_info_t info = {.size = sizeof info};
    assert_ok(qbid_trace_info(trace, &info, &error));
    ck_assert_uint_eq(info.jobs, expected_jobs);
    uint64_t skipped = 0;
    qbid_trace_skips_t skips = {.size = sizeof skips};
    for (int i = 0; qbid_trace_skips(trace, i, &skips, NULL) == QBID_OK; i++)
        skipped += skips.count;
    ck_assert_uint_eq(skipped, expected_skips);
    qbid_trace_free(trace);
    qbid_job_free(job);
}

static const struct {
    const char *name;
    uint64_t jobs, skips;
} fixtures[] = {
    {"logs/parts.swf", 4, 1},      {"logs/accounting.pbs", 2, 2},
    {"logs/accounting.sge", 2, 1}, {"logs/jobcomp.txt", 3, 0},
    {"logs/sacct.txt", 4, 2},      {"logs/sacct-fixed.txt", 4, 1},
    {"logs/sacct.json", 4, 0},     {"logs/accounting.jsonl", 2, 1},
};

START_TEST(reading_goes_on_after_any_failed_allocation)
{
    if (strstr(fixtures[_i].name, "json") && !has_format("sacct-json"))
        return;
    path = fixture_path(fixtures[_i].name);
    expected_jobs = fixtures[_i].jobs;
    expected_skips = fixtures[_i].skips;
    fail_each_allocation(read_log);
}
END_TEST

START_TEST(also_in_gzipped_csv_with_a_long_row)
{
    if (!has_format("csv"))
        return;
    static char text[2 * LONG_LINE];
    char *end = stpcpy(text, "submit,runtime,notes\n");
    for (int i = 0; i < 10000; i++)
        end = stpcpy(end, "1,1,\n");
    end = stpcpy(end, "2,1,\"a\n");
    memset(end, 'x', LONG_LINE);
    stpcpy(end + LONG_LINE, "\"\n3,1,\n");
    size_t size = 0;
    unsigned char *zipped = gzipped(text, &size);
    path = write_scratch("long.csv.gz", zipped, size);
    free(zipped);
    expected_jobs = 10002;
    expected_skips = 0;
    fail_each_allocation(read_log);
}
END_TEST

static int repeat_record(void *buffer, size_t size, size_t *filled, void *data)
{
    static const char record[] =
        "1 0 5 100 4 -1 -1 4 200 -1 1 1 1 -1 1 -1 -1 -1\n";
    size_t *position = data;
    for (*filled = 0; *filled < size; ++*filled)
        ((char *)buffer)[*filled] = record[(*position)++ % (sizeof record - 1)];
    return 0;
}

START_TEST(a_long_log_takes_no_more_allocations)
{
    size_t position = 0;
    qbid_trace_t *trace = NULL;
    qbid_job_t *job = NULL;
    qbid_outcome_t outcome = {.size = sizeof outcome};
    assert_ok(qbid_job_new(&job, &error));
    assert_ok(qbid_trace_open_stream("endless", repeat_record, &position, NULL,
                                     &trace, &error));
    size_t warm = 0;
    int read = 0;
    while (read < 50000 &&
           qbid_trace_next(trace, job, &outcome, &error) == QBID_OK)
        if (++read == 2)
            warm = allocation_count();
    ck_assert_uint_eq(allocation_count(), warm);
    ck_assert_int_eq(read, 50000);
    qbid_trace_free(trace);
    qbid_job_free(job);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reading_goes_on_after_any_failed_allocation, 0,
                        COUNT(fixtures));
    tcase_add_test(tests, also_in_gzipped_csv_with_a_long_row);
    tcase_add_test(tests, a_long_log_takes_no_more_allocations);
}
