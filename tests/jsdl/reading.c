#include "jsdl/helpers.h"

#include <stdio.h>

START_TEST(every_part_of_a_job_is_read_and_written)
{
    qbid_job_t *first = NULL;
    char *text = NULL, *again = NULL;
    assert_ok(qbid_job_from_jsdl_file(sample_path("full"), &first, &error));
    assert_ok(qbid_job_to_jsdl(first, &text, &error));
    qbid_job_t *job = job_from(text);
    assert_ok(qbid_job_to_jsdl(job, &again, &error));
    ck_assert(strcmp(text, again) == 0);

    assert_text(job, QBID_JOB_NAME, "tide & wind");
    assert_text(job, QBID_JOB_EXECUTABLE_FILE_SYSTEM, "HOME");
    ck_assert_str_eq(qbid_job_item(job, QBID_LIST_ENVIRONMENT, 0), "MODE=fast");
    ck_assert_str_eq(qbid_job_item(job, QBID_LIST_OTHER_PROJECTS, 0),
                     "harbour");
    ck_assert_str_eq(range_text(job, QBID_RANGE_NODES), "(1,8]");
    ck_assert_str_eq(range_text(job, QBID_RANGE_NODE_MEMORY), "[1000,1048]");
    assert_number(job, QBID_JOB_CPUS, 8);
    assert_number(job, QBID_JOB_MEMORY, 2000);
    assert_number(job, QBID_JOB_PROCESSES, 0);
    assert_number(job, QBID_JOB_STACK_SIZE_LIMIT, 8388608);
    assert_number(job, QBID_JOB_MAX_BID, 4);

    qbid_file_system_t system = {.size = sizeof system};
    assert_ok(qbid_job_file_system(job, 0, &system, &error));
    ck_assert_str_eq(system.type, "temporary");
    ck_assert_double_eq(system.space[0].low, 1e9);
    qbid_staging_t staging = {.size = sizeof staging};
    assert_ok(qbid_job_staging(job, 0, &staging, &error));
    ck_assert_str_eq(staging.source, "file:///data/grid.dat");
    ck_assert_int_eq(staging.remove, 1);

    ck_assert_ptr_nonnull(
        strstr(text, "xmlns:t=\"urn:example:types\" kind=\"t:Floating\">solver "
                     "<x:Seats>2<"));
    ck_assert_ptr_nonnull(strstr(text, ":tier=\"fast\""));
    qbid_free(text);
    qbid_free(again);
    qbid_job_free(first);
    qbid_job_free(job);
}
END_TEST

#define LIMIT POSIX("<p:WallTimeLimit>100</p:WallTimeLimit>")

static const struct {
    const char *job;
    qbid_job_number_t field;
    double value;
} dialects[] = {
    {JOB(LIMIT RESOURCES(EXACT("IndividualCPUTime", 30))), QBID_JOB_WALL_TIME,
     100},
    {JOB(RESOURCES(EXACT("IndividualCPUTime", 30))), QBID_JOB_WALL_TIME, 30},
    {JOB(RESOURCES(EXACT("x:WallclockTime", 40))), QBID_JOB_WALL_TIME, 40},
    {JOB(LIMIT RESOURCES(
         "<x:TotalWallTime><x:Value>50</x:Value></x:TotalWallTime>")),
     QBID_JOB_WALL_TIME, 50},
    {JOB(RESOURCES(
         "<IndividualWallTime>" EXACT("Value", 60) "</IndividualWallTime>")),
     QBID_JOB_WALL_TIME, 60},
    {JOB("<Application><TotalCPUTime>80</TotalCPUTime>" EXACT(
         "TotalCPUCount", 4) "</Application>"),
     QBID_JOB_WALL_TIME, 20},
    {JOB(RESOURCES(EXACT("TotalCPUTime", 80))), QBID_JOB_WALL_TIME, -1},
    {JOB(POSIX("<p:CPUTimeLimit>90</p:CPUTimeLimit>")), QBID_JOB_CPU_TIME, 90},
    {JOB(POSIX(
         "<p:NumberOfProcesses>8</p:NumberOfProcesses><p:ThreadsPerProcess>2</"
         "p:ThreadsPerProcess>")),
     QBID_JOB_CPUS, 16},
    {JOB("<Application><m:MPI "
         "xmlns:m='urn:gridsam:mpi'><p:Executable>a</"
         "p:Executable><m:ProcessorCount>6</m:ProcessorCount></m:MPI></"
         "Application>"),
     QBID_JOB_CPUS, 6},
};

START_TEST(dialects_give_plain_numbers_that_the_host_can_replace)
{
    qbid_job_t *job = job_from(dialects[_i].job);
    const double values[] = {dialects[_i].value, 7};
    for (int turn = 0; turn < 2; turn++) {
        char *text = NULL;
        assert_ok(qbid_job_to_jsdl(job, &text, &error));
        qbid_job_t *copy = job_from(text);
        assert_number(job, dialects[_i].field, values[turn]);
        assert_number(copy, dialects[_i].field, values[turn]);
        assert_ok(qbid_job_set_number(job, dialects[_i].field, 7, &error));
        qbid_job_free(copy);
        qbid_free(text);
    }
    qbid_job_free(job);
}
END_TEST

START_TEST(what_is_not_understood_is_moved_and_reported_once)
{
    qbid_job_t *job = new_job();
    char *text = NULL;
    qbid_jsdl_t *document =
        document_from(JOB(RESOURCES("\n<Colour>red</Colour><x:Own/>")));
    for (int turn = 0; turn < 2; turn++)
        assert_ok(qbid_jsdl_job(document, 0, job, &error));
    ck_assert_str_eq(qbid_jsdl_note(document, 0),
                     "a.jsdl:2: Colour in Resources is unknown, and is kept as "
                     "qbid:Unknown");
    ck_assert_ptr_null(qbid_jsdl_note(document, 1));
    assert_ok(qbid_job_to_jsdl(job, &text, &error));
    ck_assert_ptr_nonnull(
        strstr(text, "qbid:element=\"Colour\" qbid:namespace=\"" JSDL
                     "\">red</qbid:Unknown>"));
    qbid_free(text);
    qbid_jsdl_free(document);
    qbid_job_free(job);
}
END_TEST

START_TEST(a_range_is_the_union_of_its_intervals)
{
    qbid_job_t *job = job_from(JOB(
        RESOURCES("<TotalCPUCount><UpperBoundedRange>2</UpperBoundedRange>"
                  "<LowerBoundedRange exclusiveBound='1'>7</LowerBoundedRange>"
                  "<Exact>4</Exact></TotalCPUCount>")));
    ck_assert_str_eq(range_text(job, QBID_RANGE_CPUS), "<=2|>7|=4");
    for (int cpus = 1; cpus <= 9; cpus++)
        ck_assert_int_eq(qbid_job_accepts(job, QBID_RANGE_CPUS, cpus),
                         cpus <= 2 || cpus == 4 || cpus >= 8);
    ck_assert(qbid_job_accepts(job, QBID_RANGE_DISK, 1e12));

    char cut[5];
    ck_assert_uint_eq(
        qbid_intervals_format(qbid_job_range(job, QBID_RANGE_CPUS, NULL), 3,
                              cut, sizeof cut),
        9);
    ck_assert_str_eq(cut, "<=2|");
    qbid_job_free(job);
}
END_TEST

START_TEST(several_jobs_are_never_taken_for_one)
{
    const char *text = "<all>" JOB(NAMED("a")) "<one>" JOB(NAMED(
        "b")) "</one>" JOB(POSIX("<p:MemoryLimit>x</p:MemoryLimit>")) "</all>";
    qbid_job_t *job = new_job(), *none = NULL;
    assert_fails(qbid_job_from_jsdl(text, strlen(text), &none, &error),
                 QBID_ERR_REFUSED, "3 jobs");
    qbid_jsdl_t *document = document_from(text);
    assert_ok(qbid_jsdl_job(document, 1, job, &error));
    assert_fails(qbid_jsdl_job(document, 2, job, &error), QBID_ERR_FORMAT,
                 "a.jsdl:1: MemoryLimit");
    assert_text(job, QBID_JOB_NAME, "b");
    ck_assert_int_eq(qbid_jsdl_job(document, 3, job, &error), QBID_DONE);
    qbid_jsdl_free(document);
    qbid_job_free(job);
}
END_TEST

START_TEST(a_bid_reads_back_the_same)
{
    qbid_job_t *job =
        job_from(JOB("<q:Terms><q:Valuation>9</q:Valuation></q:Terms>"));
    qbid_bid_t bid = {
        sizeof bid,
        QBID_BID_DURATION | QBID_BID_VALIDITY | QBID_BID_MAX_PAYMENT,
        0.1,
        60,
        30,
        5};
    qbid_bid_t copy = {.size = sizeof copy};
    char *text = NULL;
    assert_ok(qbid_bid_to_jsdl(&bid, job, &text, &error));
    ck_assert_ptr_null(strstr(text, "Valuation"));
    qbid_jsdl_t *document = document_from(text);
    assert_ok(qbid_jsdl_bid(document, 0, &copy, &error));
    ck_assert_mem_eq(&copy, &bid, sizeof bid);
    qbid_jsdl_free(document);
    qbid_free(text);
    qbid_job_free(job);
}
END_TEST

START_TEST(the_declared_encoding_is_used)
{
    static const char latin[] =
        "<?xml version='1.0' encoding='ISO-8859-15'?>" JOB(NAMED("\xe9t\xe9"));
    static const uint16_t wide[] = u"\ufeff" JOB(NAMED("été"));
    qbid_job_t *jobs[] = {job_from(latin),
                          job_from("\ufeff" JOB(NAMED("\r\n été\r\n"))), NULL};
    assert_ok(
        qbid_job_from_jsdl(wide, sizeof wide - sizeof *wide, &jobs[2], &error));
    for (int i = 0; i < 3; i++) {
        assert_text(jobs[i], QBID_JOB_NAME, "été");
        qbid_job_free(jobs[i]);
    }
}
END_TEST

static const struct {
    const char *text, *words;
} malformed[] = {
    {"", "empty"},
    {OPEN "<JobDescription>", "not well-formed"},
    {"<!DOCTYPE a [<!ENTITY e 'x'>]>" JOB(NAMED("&e;")), "DOCTYPE"},
    {JOB("<y:a/>"), "prefix y"},
    {"<jobDefinition xmlns='urn:other'/>", "wrong namespace"},
    {"<html/>", "no JobDefinition"},
    {OPEN DESCRIBE("") DESCRIBE("") "</JobDefinition>",
     "second JobDescription"},
    {JOB(RESOURCES("<TotalCPUTime><Exact>1,5</Exact></TotalCPUTime>")),
     "'1,5' is not a number"},
    {JOB(RESOURCES(EXACT("TotalCPUTime", NaN))), "not a number"},
    {JOB(RESOURCES(
         "<TotalCPUTime><Exact epsilon='-1'>5</Exact></TotalCPUTime>")),
     "holds no value"},
    {JOB(RESOURCES("<ExclusiveExecution>maybe</ExclusiveExecution>")), "maybe"},
    {JOB(POSIX("<p:WallTimeLimit>-5</p:WallTimeLimit>")), "negative"},
    {JOB("<q:Terms><q:Valuation>0</q:Valuation></q:Terms>"), "Valuation"},
    {JOB("<q:Offer><q:Charging>free</q:Charging></q:Offer>"),
     "'use' or 'slot'"},
    {JOB("<q:Terms><q:DependsOn after='ok'>1</q:DependsOn></q:Terms>"),
     "after='ok'"},
    {JOB(RESOURCES("<q:Request name='gpu' per='core'>1</q:Request>")),
     "per='core'"},
    {JOB(RESOURCES("<q:Request>1</q:Request>")), "name is empty"},
    {JOB("<q:Bid/>"), "no Price"},
};

START_TEST(a_malformed_document_is_refused_with_the_cause)
{
    qbid_job_t *job = NULL;
    const char *text = malformed[_i].text;
    assert_fails(qbid_job_from_jsdl(text, strlen(text), &job, &error),
                 QBID_ERR_FORMAT, malformed[_i].words);
    ck_assert_ptr_null(job);
}
END_TEST

/* The start of a document, and then a piece many times, with its number. */
static const struct {
    const char *start, *before, *after;
    int times;
    const char *words;
} floods[] = {
    {OPEN, "<a", ">", 101, "100 levels"},
    {OPEN, "<a b='", "'/>", 150001, "300000 elements"},
    {OPEN, "<a", "/>", 100000, "50000 different names"},
    {"<a", " a", "=''", 40000, "256 attributes"},
    {"<a", " xmlns:a", "='u'", 40000, "128 namespaces"},
    {"<a>", "abcdefghij", "", 700000, "bytes in one text"},
    {"<a b='", "abcdefghij", "", 700000, "bytes in one text"},
    {"<?xml version='1.0' encoding='ISO-8859-1'?><a>", "\xe9\xe9\xe9\xe9\xe9",
     "", 700000, "bytes in one text"},
    {"", "abcdefghijklmnop", "", 1000000, "larger than 16777216"},
};

START_TEST(input_past_a_limit_is_refused)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    fputs(floods[_i].start, stream);
    for (int i = 0; i < floods[_i].times; i++)
        fprintf(stream, "%s%d%s", floods[_i].before, i, floods[_i].after);
    fputs("/>", stream);
    fclose(stream);
    qbid_job_t *job = NULL;
    assert_fails(qbid_job_from_jsdl(text, size, &job, &error), QBID_ERR_LIMIT,
                 floods[_i].words);
    free(text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_part_of_a_job_is_read_and_written);
    add_cases(tests, dialects_give_plain_numbers_that_the_host_can_replace,
              dialects);
    tcase_add_test(tests, what_is_not_understood_is_moved_and_reported_once);
    tcase_add_test(tests, a_range_is_the_union_of_its_intervals);
    tcase_add_test(tests, several_jobs_are_never_taken_for_one);
    tcase_add_test(tests, a_bid_reads_back_the_same);
    tcase_add_test(tests, the_declared_encoding_is_used);
    add_cases(tests, a_malformed_document_is_refused_with_the_cause, malformed);
    add_cases(tests, input_past_a_limit_is_refused, floods);
}
