/*
 * Which waiting jobs are due a fresh forecast: those whose user has had an end
 * since their last one. Each submit and each end adds to the user's allowance
 * and each fresh forecast takes from it, so their number is bounded.
 */
#ifndef QB_PROFILE_WAITING_H
#define QB_PROFILE_WAITING_H

#include "profile/jobs/table.h"

bool qb_profile_is_waiting(const qb_profile_job_t *job);

/* Puts a job last among its user's waiting jobs, or takes it out. */
void qb_profile_set_waiting(qb_profile_table_t *table, qb_profile_job_t *job,
                            bool waiting);

void qb_profile_allow(qb_profile_table_t *table, qb_profile_user_t *user,
                      uint64_t forecasts);

/* NULL if none is due. The caller forecasts it, and puts it last. */
qb_profile_job_t *qb_profile_take_due(qb_profile_table_t *table);

void qb_profile_put_waiting(qb_writer_t *writer, const qb_profile_user_t *user);
void qb_profile_get_waiting(qb_reader_t *reader, qb_profile_table_t *table,
                            qb_profile_user_t *user);

#endif
