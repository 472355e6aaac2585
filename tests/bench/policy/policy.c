/* The cost of a price when all ten rules have to be tried. */
#include "bench.h"

#include <qbid/policy.h>

static const char rules[] =
    "when cpus > 512: price = 4 * valuation\n"
    "when cpus * wall_time > 10000: price = 3 * valuation\n"
    "when memory / cpus > 64GiB: price = valuation + 2\n"
    "when wall_time < 5min: price = 2 * valuation\n"
    "when valuation > 50 and cpus < 4: price = valuation / 2\n"
    "when wall_time > 3d or cpus == 333: price = valuation - 1\n"
    "when valuation * wall_time > 900: price = min(valuation, 20)\n"
    "when memory < 1MiB: price = 0.5 * valuation\n"
    "when cpus + 1 > 400: price = valuation * sqrt(cpus)\n"
    "price = valuation * (1 + cpus / 64) + 0.1 * wall_time\n";

int main(void)
{
    const int calls = 5000000;
    qbid_policy_t *policy = NULL;
    qbid_job_t *job = NULL;
    MUST(qbid_policy_compile(rules, NULL, &policy, NULL));
    MUST(qbid_job_new(&job, NULL));
    MUST(qbid_job_set_number(job, QBID_JOB_MEMORY, 8e9, NULL));
    MUST(qbid_job_set_number(job, QBID_JOB_WALL_TIME, 7200, NULL));
    MUST(qbid_job_set_number(job, QBID_JOB_VALUATION, 3, NULL));
    MUST(qbid_job_set_number(job, QBID_JOB_CPUS, 16, NULL));

    double price = 0, start = cpu_seconds();
    for (int i = 0; i < calls; i++)
        MUST(qbid_policy_price(policy, job, NULL, &price, NULL));
    printf(
        "policy of ten arithmetic rules, the last firing: %.3f µs (price %g)\n",
        (cpu_seconds() - start) / calls * 1e6, price);
    qbid_job_free(job);
    qbid_policy_free(policy);
    return EXIT_SUCCESS;
}
