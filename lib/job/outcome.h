/* Outcomes on their way from and to the host. */
#ifndef QB_JOB_OUTCOME_H
#define QB_JOB_OUTCOME_H

#include <qbid/outcome.h>

/*
 * Copies and checks an outcome. Where two of start, end and run time are
 * present, it works out the third.
 */
qbid_status_t qb_outcome_read(qbid_outcome_t *ours,
                              const qbid_outcome_t *theirs, qbid_error_t *err);

/*
 * Fills a checked outcome of the host's. An older host gets no bit for a field
 * that it lacks, as it may pass the record back in.
 */
void qb_outcome_write(qbid_outcome_t *theirs, const qbid_outcome_t *ours);

#endif
