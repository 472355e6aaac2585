/* From the planner's priority and a bid to Slurm's site_factor. */
#ifndef SLURM_PRIORITY_H
#define SLURM_PRIORITY_H

#include "config.h"
#include "event.h"

/* Why this cluster's jobs cannot be given a site_factor, or NULL. */
const char *priority_obstacle(const config_t *config, const cluster_t *cluster);

/* Why this cluster takes no bids, or NULL. */
const char *priority_bid_obstacle(const config_t *config,
                                  const cluster_t *cluster);

/* The configured head start, or less so that age always makes up for it. */
double priority_head_start(const config_t *config, const cluster_t *cluster);

/* What a priority of 1 adds: the age factor after the head start. */
double priority_largest_factor(const config_t *config,
                               const cluster_t *cluster);

/*
 * The whole number to add to a job's site_factor; 0 if the policy does not
 * admit the job. The job's valuation is set to 1, since what a user states
 * counts only through the bid that is paid for.
 */
bool priority_factor(const config_t *config, const cluster_t *cluster,
                     qbid_job_t *job, const qbid_forecast_t *forecast,
                     double bid, double now, double *factor, qbid_error_t *err);

#endif
