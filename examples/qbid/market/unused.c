/* Input that is sound, but that this experiment has no use for. */
#include "common/errors.h"
#include "market/flags.h"

#include <qbid/resource.h>

#include <string.h>

static void remark_on_documents(size_t count, const char *what, const char *why)
{
    if (count)
        remark("ignored the %s in %zu of the documents: %s", what, count, why);
}

static void remark_on_jobs(const flags_t *flags, const GPtrArray *jobs)
{
    size_t arrays = 0, deadlines = 0, wishes = 0;

    for (guint i = 0; i < jobs->len; i++) {
        const qbid_job_t *job = jobs->pdata[i];
        arrays += qbid_job_number(job, QBID_JOB_TASKS, 1) > 1;
        deadlines += qbid_job_number(job, QBID_JOB_DEADLINE, 0) > 0;
        wishes += *qbid_job_text(job, QBID_JOB_STRATEGY) != '\0';
    }
    remark_on_documents(arrays, "task count", "an array runs as one job");
    if (!flags->policy)
        remark_on_documents(deadlines, "deadline", "only a --policy reads it");
    if (flags->consumers)
        remark_on_documents(wishes, "job's strategy",
                            "--consumers replaces it");
}

static void remark_on_providers(const flags_t *flags,
                                const experiment_t *experiment)
{
    size_t validities = 0, prices = 0, wishes = 0;

    for (guint i = 0; i < experiment->providers->len; i++) {
        const qbid_resource_t *offer = experiment->providers->pdata[i];
        validities +=
            qbid_resource_number(offer, QBID_RESOURCE_OFFER_VALIDITY, 0) > 0;
        prices += qbid_resource_number(offer, QBID_RESOURCE_PRICE, -1) >= 0 &&
                  !group_is(group_of(&experiment->sellers, i), POSTED_PRICE);
        wishes += *qbid_resource_text(offer, QBID_RESOURCE_STRATEGY) != '\0';
    }
    remark_on_documents(validities, "offer's validity",
                        "a provider stays for the whole experiment");
    remark_on_documents(prices, "price", "the seller's strategy sets it");
    if (flags->sellers)
        remark_on_documents(wishes, "provider's strategy",
                            "--sellers replaces it");
}

static bool runs_in(const experiment_t *experiment, const char *mechanism)
{
    return g_strv_contains((const char *const *)experiment->mechanisms,
                           mechanism);
}

static bool has_group_options(const char *groups)
{
    return groups && strchr(groups, ':');
}

void remark_on_unused(const flags_t *flags, const experiment_t *experiment)
{
    if (!experiment->workload.log)
        log_remark_on_unused(&flags->log_source);
    if (experiment->workload.documents)
        remark_on_jobs(flags, experiment->workload.documents);
    if (experiment->providers)
        remark_on_providers(flags, experiment);
    if (!runs_in(experiment, "cda") && !runs_in(experiment, "dlgm"))
        remark_if_given(flags->sellers, "--sellers",
                        "only cda and dlgm have sellers");
    if (experiment->state &&
        (flags->settings || has_group_options(flags->consumers) ||
         has_group_options(flags->sellers)))
        remark("%s: the learners in it keep the options that they first had",
               flags->state);
}
