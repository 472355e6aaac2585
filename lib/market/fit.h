/* Technical matching: which machines a job may run on. */
#ifndef QB_MARKET_FIT_H
#define QB_MARKET_FIT_H

#include "market/state.h"

/* QBID_ERR_REFUSED, with the reason, if no machine fits. */
qbid_status_t qb_fit_find(const qbid_market_t *market, const qbid_job_t *job,
                          qb_fit_bits_t *bits, qb_fit_t *fit,
                          qbid_error_t *err);

/* Finds or makes the group of a fit, without a job. False if no memory. */
bool qb_fit_group(qb_fit_groups_t *groups, const qb_fit_t *fit,
                  uint32_t *index);

void qb_fit_groups_release(qb_fit_groups_t *groups);

#endif
