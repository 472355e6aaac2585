#include "support/allocation.h"

#include <qbid/sheet.h>
#include <qbid/text.h>
#include <qbid/workload.h>
#include <sys/stat.h>

static const char *path;

static void build_workload(void)
{
    qbid_workload_builder_t *builder = NULL;
    qbid_workload_t *workload = NULL;
    qbid_job_t *job = NULL;
    qbid_outcome_t outcome = QBID_OUTCOME(QBID_FAILED, 1, 2);
    outcome.present |= QBID_OUTCOME_SUBMIT;
    PERSIST(qbid_job_new(&job, &error));
    PERSIST(qbid_job_set_request(job, "license:x", 2, QBID_PER_JOB, &error));
    PERSIST(qbid_workload_builder_new(NULL, NULL, &builder, &error));
    PERSIST(
        qbid_workload_builder_set_columns(builder, "submit=Submit", &error));
    PERSIST(qbid_workload_builder_add_path(builder, path, &error));
    PERSIST(qbid_workload_builder_add_job(builder, job, &outcome, &error));
    PERSIST(qbid_workload_build(builder, &workload, &error));
    for (size_t i = 0; i < 3; i++)
        PERSIST(qbid_workload_job(workload, i, job, &outcome, &error));
    char *users = NULL;
    size_t size = 0;
    PERSIST(
        qbid_workload_texts(workload, QBID_COLUMN_USER, &users, &size, &error));
    ck_assert_uint_eq(size, 7);
    ck_assert_mem_eq(users, "\0bo\0al", size);
    qbid_free(users);
    qbid_workload_free(workload);
    qbid_workload_builder_free(builder);
    qbid_job_free(job);
}

START_TEST(a_workload_is_the_same_after_any_failed_allocation)
{
    const char text[] = "JobID|User|Submit|Elapsed|NodeList|ReqTRES|Odd\n"
                        "1|al|9|5|n[2,1]|gres/gpu:a=1|\n2|bo|7|5|n3||\n";
    path = scratch_path("logs");
    ck_assert_int_eq(mkdir(path, 0700), 0);
    write_scratch("logs/a", text, strlen(text));
    write_scratch("logs/b", text, strlen(text));
    write_scratch("logs/c", "", 0);
    fail_each_allocation(build_workload);
}
END_TEST

static void generate_and_list_hosts(void)
{
    qbid_workload_t *workload = NULL;
    PERSIST(qbid_workload_generate(30, 1, &workload, &error));
    ck_assert_str_eq(qbid_workload_text(workload, 29, QBID_COLUMN_ID), "30");
    qbid_workload_free(workload);
    char **names = NULL, *list = NULL;
    size_t count = 0;
    PERSIST(qbid_hosts_expand("b[1-20],a", &names, &count, &error));
    PERSIST(
        qbid_hosts_compress((const char *const *)names, count, &list, &error));
    ck_assert_str_eq(list, "a,b[1-20]");
    qbid_free(names);
    qbid_free(list);
}

START_TEST(so_are_a_generated_one_and_host_lists)
{
    fail_each_allocation(generate_and_list_hosts);
}
END_TEST

static void load_sheet(void)
{
    qbid_sheet_t *sheet = NULL;
    PERSIST(qbid_sheet_load(path, NULL, NULL, &sheet, &error));
    ck_assert_str_eq(qbid_sheet_cell(sheet, 1, 1), "2");
    qbid_sheet_free(sheet);
}

START_TEST(so_is_a_sheet)
{
    path = write_scratch("t.csv", "a,b\n1,2\n", 8);
    qbid_sheet_t *sheet = NULL;
    if (qbid_sheet_load(path, NULL, NULL, &sheet, &error) !=
        QBID_ERR_UNSUPPORTED)
        fail_each_allocation(load_sheet);
    qbid_sheet_free(sheet);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_workload_is_the_same_after_any_failed_allocation);
    tcase_add_test(tests, so_are_a_generated_one_and_host_lists);
    tcase_add_test(tests, so_is_a_sheet);
}
