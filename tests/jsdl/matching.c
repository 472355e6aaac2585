#include "jsdl/helpers.h"

#define AT_LEAST(element, value)                                               \
    "<" element "><LowerBoundedRange>" #value "</LowerBoundedRange></" element \
    ">"
#define HOST(name) \
    "<CandidateHosts><HostName>" name "</HostName></CandidateHosts>"
#define ARCH(name)                                \
    "<CPUArchitecture><CPUArchitectureName>" name \
    "</CPUArchitectureName></CPUArchitecture>"
#define VERSION(number)                                \
    "<OperatingSystem><OperatingSystemVersion>" number \
    "</OperatingSystemVersion></OperatingSystem>"
#define NEEDS(resources) JOB(RESOURCES(resources))

/* Four nodes, each of 16 processors and 1000 bytes. */
static qbid_resource_t *new_cluster(void)
{
    qbid_resource_t *cluster = NULL;
    qbid_jsdl_t *document = NULL;
    assert_ok(qbid_resource_new(&cluster, &error));
    assert_ok(qbid_jsdl_open(sample_path("offer"), NULL, &document, &error));
    assert_ok(qbid_jsdl_resource(document, 0, cluster, &error));
    qbid_jsdl_free(document);
    assert_ok(qbid_resource_set_number(cluster, QBID_RESOURCE_GPUS, 0, &error));
    assert_ok(
        qbid_resource_set_number(cluster, QBID_RESOURCE_DISK, 50, &error));
    assert_ok(qbid_resource_set_number(cluster, QBID_RESOURCE_CPU_SPEED, 3e9,
                                       &error));
    assert_ok(qbid_resource_set_number(cluster, QBID_RESOURCE_MAX_WALL_TIME, 60,
                                       &error));
    assert_ok(qbid_resource_set_text(cluster, QBID_RESOURCE_ARCHITECTURE,
                                     "amd64", &error));
    assert_ok(qbid_resource_set_text(cluster, QBID_RESOURCE_OS_VERSION, "12.4",
                                     &error));
    return cluster;
}

static const struct {
    const char *job, *reason; /* NULL if it fits. */
} cases[] = {
    {JOB("")},
    {NEEDS(EXACT("TotalCPUCount", 64))},
    {NEEDS(EXACT("TotalCPUCount", 65)),
     "needs =65, and the resource can give 64"},
    {NEEDS(EXACT("IndividualCPUCount", 4))},
    {NEEDS(EXACT("IndividualCPUCount", 17)), "CPUs per node"},
    {NEEDS(EXACT("TotalCPUCount", 32) EXACT("TotalResourceCount", 1)),
     "can give 16"},
    {NEEDS(EXACT("TotalCPUCount", 32) EXACT("IndividualCPUCount", 4)),
     "can give 16"},
    {NEEDS("<TotalCPUCount><UpperBoundedRange>99</UpperBoundedRange></"
           "TotalCPUCount>")},
    {NEEDS("<TotalCPUCount><LowerBoundedRange "
           "exclusiveBound='true'>64</LowerBoundedRange></TotalCPUCount>"),
     ">64"},
    {NEEDS(AT_LEAST("TotalResourceCount", 5)), "nodes"},
    {NEEDS(AT_LEAST("IndividualPhysicalMemory", 1001)), "1000 bytes"},
    {NEEDS(AT_LEAST("TotalVirtualMemory", 1e15))},
    {NEEDS(AT_LEAST("IndividualCPUSpeed", 2e9))},
    {NEEDS(EXACT("IndividualCPUSpeed", 2e9)), "CPU speed"},
    {NEEDS("<FileSystem name='a'>" AT_LEAST("DiskSpace", 51) "</FileSystem>"),
     "file system"},
    {NEEDS("<q:GPUCount>1</q:GPUCount>"), "GPUs"},
    {NEEDS(HOST("long:?.NORTH.*"))},
    {NEEDS(HOST("*.north")), "host"},
    {NEEDS(ARCH("x86"))},
    {NEEDS(ARCH("x86_64"))},
    {NEEDS(ARCH("arm")), "architecture"},
    {NEEDS(VERSION("12"))},
    {NEEDS(VERSION("1")), "version"},
    {NEEDS("<q:Request name='gpu:a100'>999</q:Request>"), "GPUs"},
    {JOB(POSIX("<p:WallTimeLimit>61</p:WallTimeLimit>")), "wall time"},
};

START_TEST(a_job_fits_or_is_told_why_not)
{
    qbid_resource_t *cluster = new_cluster();
    qbid_job_t *job = job_from(cases[_i].job);
    ck_assert(qbid_resource_matches(cluster, job, NULL) == !cases[_i].reason);
    if (!qbid_resource_matches(cluster, job, &error))
        assert_fails((qbid_status_t)error.code, QBID_ERR_REFUSED,
                     cases[_i].reason);
    qbid_job_free(job);
    qbid_resource_free(cluster);
}
END_TEST

START_TEST(plain_numbers_fit_as_their_document_does)
{
    qbid_resource_t *cluster = new_cluster();
    qbid_job_t *job = new_job();
    for (int nodes = 1; nodes <= 5; nodes++)
        for (int cpus = 16; cpus <= 80; cpus += 8) {
            char *text = NULL;
            assert_ok(qbid_job_set_number(job, QBID_JOB_NODES, nodes, &error));
            assert_ok(qbid_job_set_number(job, QBID_JOB_CPUS, cpus, &error));
            assert_ok(qbid_job_to_jsdl(job, &text, &error));
            qbid_job_t *copy = job_from(text);
            bool fits = nodes <= 4 && cpus <= 16 * nodes;
            ck_assert(qbid_resource_matches(cluster, job, &error) == fits);
            ck_assert(qbid_resource_matches(cluster, copy, &error) == fits);
            qbid_job_free(copy);
            qbid_free(text);
        }
    qbid_job_free(job);
    qbid_resource_free(cluster);
}
END_TEST

START_TEST(uncounted_nodes_share_the_total)
{
    qbid_resource_t *cluster = new_cluster();
    qbid_resource_unset_number(cluster, QBID_RESOURCE_NODES);
    qbid_job_t *small = job_from(
        NEEDS(EXACT("TotalResourceCount", 8) EXACT("IndividualCPUCount", 8)));
    qbid_job_t *large = job_from(
        NEEDS(EXACT("TotalResourceCount", 9) EXACT("IndividualCPUCount", 8)));
    ck_assert(qbid_resource_matches(cluster, small, NULL));
    ck_assert(!qbid_resource_matches(cluster, large, NULL));
    qbid_job_free(small);
    qbid_job_free(large);
    qbid_resource_free(cluster);
}
END_TEST

START_TEST(an_offer_reads_back_the_same)
{
    qbid_resource_t *cluster = new_cluster(), *copy = NULL;
    char *text = NULL;
    assert_fails(
        qbid_resource_set_number(cluster, QBID_RESOURCE_COST, -1, &error),
        QBID_ERR_INVALID, "cost");
    assert_fails(qbid_resource_set_charging(cluster, 2, &error),
                 QBID_ERR_INVALID, "charging");
    assert_ok(qbid_resource_clone(cluster, &copy, &error));
    assert_ok(qbid_resource_to_jsdl(copy, &text, &error));
    ck_assert_ptr_nonnull(
        strstr(text, "<Rack xmlns=\"urn:example:site\">7</Rack>"));
    assert_ok(qbid_resource_set_charging(copy, QBID_CHARGE_USE, &error));

    qbid_jsdl_t *document = document_from(text);
    ck_assert_int_eq(qbid_jsdl_kind(document, 0), QBID_JSDL_OFFER);
    assert_ok(qbid_jsdl_resource(document, 0, copy, &error));
    ck_assert_int_eq(qbid_resource_charging(copy), QBID_CHARGE_SLOT);
    ck_assert_double_eq(
        qbid_resource_number(copy, QBID_RESOURCE_RESERVE_PRICE, -1), 0.75);
    for (qbid_resource_number_t field = 0;
         field <= QBID_RESOURCE_OFFER_VALIDITY; field++)
        ck_assert_double_eq(qbid_resource_number(copy, field, -1),
                            qbid_resource_number(cluster, field, -1));
    for (qbid_resource_text_t field = 0; field <= QBID_RESOURCE_STRATEGY;
         field++)
        ck_assert_str_eq(qbid_resource_text(copy, field),
                         qbid_resource_text(cluster, field));
    qbid_jsdl_free(document);
    qbid_free(text);
    qbid_resource_free(copy);
    qbid_resource_free(cluster);
}
END_TEST

void add_tests(TCase *tests)
{
    add_cases(tests, a_job_fits_or_is_told_why_not, cases);
    tcase_add_test(tests, plain_numbers_fit_as_their_document_does);
    tcase_add_test(tests, uncounted_nodes_share_the_total);
    tcase_add_test(tests, an_offer_reads_back_the_same);
}
