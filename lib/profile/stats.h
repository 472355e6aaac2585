/* A profiler's record of how well it has done. */
#ifndef QB_PROFILE_STATS_H
#define QB_PROFILE_STATS_H

#include "profile/models/model.h"

/* Counts and sums behind qbid_profiler_info_t. */
typedef struct qb_profile_stats {
    uint64_t learned, requested, covered;
    uint64_t never_ran, forgotten, forgotten_users;
    double accuracy, error, request_accuracy, tightness;
    double last_end;
} qb_profile_stats_t;

void qb_profile_stats_add(qb_profile_stats_t *stats,
                          const qb_profile_result_t *result);
void qb_profile_put_stats(qb_writer_t *writer, const qb_profile_stats_t *stats);
void qb_profile_get_stats(qb_reader_t *reader, qb_profile_stats_t *stats);

#endif
