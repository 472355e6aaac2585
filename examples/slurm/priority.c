#include "priority.h"

#include "local_time.h"

#include <math.h>

/* Age stops counting at PriorityMaxAge, so the head start stays well below. */
#define LARGEST_SHARE_OF_MAX_AGE 0.5

/* Well within the range that Slurm takes, whatever a site has added. */
#define LARGEST_FACTOR 1e9

double priority_head_start(const config_t *config, const cluster_t *cluster)
{
    return fmin(config->head_start,
                LARGEST_SHARE_OF_MAX_AGE * cluster->max_age);
}

static double age_factor(const config_t *config, const cluster_t *cluster)
{
    double age = priority_head_start(config, cluster) / cluster->max_age;
    return floor(fmin(cluster->weight_age * age, LARGEST_FACTOR));
}

const char *priority_obstacle(const config_t *config, const cluster_t *cluster)
{
    if (!(cluster->traits & CLUSTER_KNOWN))
        return "Slurm's settings have not been read yet";
    if (!(cluster->traits & CLUSTER_MULTIFACTOR))
        return "the cluster does not use PriorityType=priority/multifactor, "
               "so site_factor would have no effect";
    if (!(cluster->traits & CLUSTER_SLURMDBD))
        return "without slurmdbd Slurm ignores PriorityWeightAge, so a long "
               "job could wait for ever";
    if (!cluster->weight_age || !(cluster->max_age > 0))
        return "PriorityWeightAge or PriorityMaxAge is 0, so a long job could "
               "wait for ever";
    if (age_factor(config, cluster) < 1)
        return "PriorityWeightAge is so low that the head start is worth less "
               "than one point";
    return NULL;
}

const char *priority_bid_obstacle(const config_t *config,
                                  const cluster_t *cluster)
{
    if (config->allowance == 0)
        return "the site gives no allowance";
    if (config->observes || priority_obstacle(config, cluster))
        return "the adapter sets no priorities";
    if (!(cluster->traits & CLUSTER_JOBCOMP_LUA))
        return "without JobCompType=jobcomp/lua no job could be charged";
    return NULL;
}

double priority_largest_factor(const config_t *config, const cluster_t *cluster)
{
    return priority_obstacle(config, cluster) ? 0 : age_factor(config, cluster);
}

bool priority_factor(const config_t *config, const cluster_t *cluster,
                     qbid_job_t *job, const qbid_forecast_t *forecast,
                     double bid, double now, double *factor, qbid_error_t *err)
{
    *factor = 0;
    qbid_job_unset_number(job, QBID_JOB_MAX_BID);
    if (qbid_job_set_number(job, QBID_JOB_VALUATION, 1, err) != QBID_OK)
        return false;
    if (config->policy) {
        qbid_facts_t facts = local_facts(now);
        qbid_status_t status =
            qbid_policy_admit(config->policy, job, &facts, err);
        if (status != QBID_OK)
            return status == QBID_ERR_REFUSED;
    }
    double priority = 0;
    if (qbid_planner_priority(config->planner, job, forecast, now, &priority,
                              err) != QBID_OK)
        return false;

    double full_bid = config->full_bid * qbid_job_number(job, QBID_JOB_CPUS, 1);
    priority += (1 - priority) * fmin(bid / full_bid, 1);
    *factor = round(priority * priority_largest_factor(config, cluster));
    return true;
}
