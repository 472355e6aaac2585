/* Living beside a host that uses libxml2 and threads itself. */
#include "jsdl/helpers.h"

#include <libxml/parser.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

static void *count_right_parses(void *count)
{
    static const char text[] =
        JOB(POSIX("<p:WallTimeLimit>3600</p:WallTimeLimit>"));
    for (int i = 0; i < 1000; i++) {
        qbid_job_t *job = NULL;
        qbid_job_from_jsdl(text, sizeof text - 1, &job, NULL);
        *(int *)count += qbid_job_number(job, QBID_JOB_WALL_TIME, 0) == 3600;
        qbid_job_free(job);
    }
    return NULL;
}

START_TEST(threads_parse_while_the_host_holds_a_document)
{
    xmlDoc *hosts = xmlReadDoc(BAD_CAST "<own/>", NULL, NULL, 0);
    pthread_t threads[2];
    int counts[2] = {0};
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(
            pthread_create(&threads[i], NULL, count_right_parses, &counts[i]),
            0);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    ck_assert_int_eq(counts[0] + counts[1], 2000);
    ck_assert_str_eq((const char *)xmlDocGetRootElement(hosts)->name, "own");
    xmlFreeDoc(hosts);
}
END_TEST

static void parse_bad_documents(void)
{
    static const char *const texts[] = {
        "<a>",
        "<?xml version='1.0' encoding='Shift_JIS'?><a>\x81\x20\xff\xff</a>",
        "<?xml version='1.0' encoding='none'?><a/>",
        JOB(NAMED("\xe9")),
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        qbid_job_t *job = NULL;
        ck_assert_int_eq(
            qbid_job_from_jsdl(texts[i], strlen(texts[i]), &job, &error),
            QBID_ERR_FORMAT);
    }
}

START_TEST(nothing_is_printed)
{
    int saved = dup(STDERR_FILENO);
    FILE *capture = fopen(scratch_path("stderr"), "w");
    dup2(fileno(capture), STDERR_FILENO);
    parse_bad_documents();
    dup2(saved, STDERR_FILENO);
    close(saved);
    struct stat written;
    ck_assert_int_eq(fstat(fileno(capture), &written), 0);
    ck_assert_int_eq(written.st_size, 0);
    fclose(capture);
}
END_TEST

static void count_message(void *count, const char *pattern, ...)
{
    (void)pattern;
    ++*(int *)count;
}

START_TEST(the_hosts_handler_hears_only_the_hosts_errors)
{
    int count = 0;
    xmlSetGenericErrorFunc(&count, count_message);
    parse_bad_documents();
    ck_assert_int_eq(count, 0);
    ck_assert_ptr_null(xmlReadDoc(BAD_CAST "<a>", NULL, NULL, 0));
    ck_assert_int_gt(count, 0);
    xmlSetGenericErrorFunc(NULL, NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, threads_parse_while_the_host_holds_a_document);
    tcase_add_test(tests, nothing_is_printed);
    tcase_add_test(tests, the_hosts_handler_hears_only_the_hosts_errors);
}
