/* The site's policy, and users' bids out of their allowances. */
#ifndef SLURM_SERVICE_BIDS_H
#define SLURM_SERVICE_BIDS_H

#include "slurm/service/snapshot.h"

/* Opens or settles a job's bid. `changes` are the tracker's. */
void bids_follow(snapshot_t *snapshot, const slurm_job_t *job, uint32_t changes,
                 bool was_lifted);

/* For a job that left without being seen to end. */
void bids_withdraw(snapshot_t *snapshot, uint64_t id);

/* The bid that counts for a job, or 0. */
double bids_amount(const snapshot_t *snapshot, const slurm_job_t *job);

/*
 * What the policy's score and the bid make of a waiting job, as a weight for
 * the planner. It is 0 if the policy does not admit the job, or cannot decide.
 */
double job_weight(snapshot_t *snapshot, const slurm_job_t *job);

#endif
