/* Jobs that wait for others, which they name by identifier. */
#ifndef QB_MARKET_DEPENDENCY_H
#define QB_MARKET_DEPENDENCY_H

#include "market/state.h"

void qb_dependencies_init(qb_dependencies_t *dependencies);
void qb_dependencies_release(qb_dependencies_t *dependencies);

/* Counts those that a job must wait for. Refuses it if one has failed. */
qbid_status_t qb_dependencies_check(const qb_dependencies_t *dependencies,
                                    const qbid_job_t *job, uint32_t *awaited,
                                    qbid_error_t *err);

/* After this, linking the job and its end cannot fail. */
bool qb_dependencies_reserve(qb_dependencies_t *dependencies,
                             const qbid_job_t *job, uint32_t awaited);

void qb_dependencies_link(qbid_market_t *market, qb_market_slot_t slot,
                          const qbid_job_t *job);

/* Tells those that wait for a job that it has ended. */
void qb_dependencies_resolve(qbid_market_t *market, qb_market_slot_t slot,
                             bool completed,
                             void (*wake)(qbid_market_t *, qb_market_slot_t));

#endif
