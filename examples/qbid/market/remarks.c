/* Input that is sound, but that this experiment has no use for. */
#include "common/errors.h"
#include "market/market.h"

#include <string.h>

static void remark_on_documents(size_t count, const char *what, const char *why)
{
    if (count)
        remark("ignored the %s in %zu of the documents: %s", what, count, why);
}

static void remark_on_jobs(const market_flags_t *flags,
                           const qbid_job_t *const *jobs)
{
    size_t deadlines = 0, wishes = 0;

    for (; jobs && *jobs; jobs++) {
        deadlines += qbid_job_number(*jobs, QBID_JOB_DEADLINE, 0) > 0;
        wishes += *qbid_job_text(*jobs, QBID_JOB_STRATEGY) != '\0';
    }
    remark_on_documents(flags->policy ? 0 : deadlines, "deadline",
                        "only a --policy reads it");
    remark_on_documents(flags->consumers ? wishes : 0, "job's strategy",
                        "--consumers replaces it");
}

static void remark_on_providers(const market_flags_t *flags,
                                const qbid_resource_t *const *offers)
{
    size_t validities = 0, prices = 0, wishes = 0;

    for (; offers && *offers; offers++) {
        bool wish = *qbid_resource_text(*offers, QBID_RESOURCE_STRATEGY);
        validities +=
            qbid_resource_number(*offers, QBID_RESOURCE_OFFER_VALIDITY, 0) > 0;
        prices += qbid_resource_number(*offers, QBID_RESOURCE_PRICE, -1) >= 0 &&
                  (flags->sellers ? !strstr(flags->sellers, "posted") : wish);
        wishes += wish;
    }
    remark_on_documents(validities, "offer's validity",
                        "a provider stays for the whole experiment");
    remark_on_documents(prices, "price", "the seller's strategy sets it");
    remark_on_documents(flags->sellers ? wishes : 0, "provider's strategy",
                        "--sellers replaces it");
}

void market_remark_on_unused(const market_study_t *study)
{
    const market_flags_t *flags = study->flags;

    if (!study->log)
        log_remark_on_unused(&flags->log_source);
    if (study->cluster && study->cluster->outages->len)
        remark("%s: ignored its outages, which a market does not have",
               flags->cluster);
    for (size_t i = 0; qbid_site_ignored(study->site, i); i++)
        remark("ignored '%s' in the jobs: the cluster has none",
               qbid_site_ignored(study->site, i));
    remark_on_jobs(flags, study->setup.jobs);
    remark_on_providers(flags, study->setup.providers);
    if (!g_strv_contains(study->setup.compared, "cda") &&
        !g_strv_contains(study->setup.compared, "dlgm"))
        remark_if_given(flags->sellers, "--sellers",
                        "only cda and dlgm have sellers");
    if (study->state && (flags->settings ||
                         (flags->consumers && strchr(flags->consumers, ':')) ||
                         (flags->sellers && strchr(flags->sellers, ':'))))
        remark("%s: the learners in it keep the options that they first had",
               flags->state);
}
