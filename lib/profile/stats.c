#include "profile/stats.h"

#include <math.h>

void qb_profile_stats_add(qb_profile_stats_t *stats,
                          const qb_profile_result_t *result)
{
    if (!stats->learned || result->end > stats->last_end)
        stats->last_end = result->end;
    stats->learned++;
    stats->covered += result->actual <= result->bound;
    stats->accuracy += qb_profile_accuracy(result->estimate, result->actual);
    stats->error += fabs(result->estimate - result->actual);
    if (result->request > 0) {
        stats->requested++;
        stats->request_accuracy +=
            qb_profile_accuracy(result->request, result->actual);
        stats->tightness += result->bound / result->request;
    }
}

void qb_profile_put_stats(qb_writer_t *writer, const qb_profile_stats_t *stats)
{
    qb_put_u64(writer, stats->learned);
    qb_put_u64(writer, stats->requested);
    qb_put_u64(writer, stats->covered);
    qb_put_u64(writer, stats->never_ran);
    qb_put_u64(writer, stats->forgotten);
    qb_put_u64(writer, stats->forgotten_users);
    qb_put_f64(writer, stats->accuracy);
    qb_put_f64(writer, stats->error);
    qb_put_f64(writer, stats->request_accuracy);
    qb_put_f64(writer, stats->tightness);
    qb_put_f64(writer, stats->last_end);
}

void qb_profile_get_stats(qb_reader_t *reader, qb_profile_stats_t *stats)
{
    stats->learned = qb_get_u64(reader);
    stats->requested = qb_get_u64(reader);
    stats->covered = qb_get_u64(reader);
    stats->never_ran = qb_get_u64(reader);
    stats->forgotten = qb_get_u64(reader);
    stats->forgotten_users = qb_get_u64(reader);
    stats->accuracy = qb_get_f64(reader);
    stats->error = qb_get_f64(reader);
    stats->request_accuracy = qb_get_f64(reader);
    stats->tightness = qb_get_f64(reader);
    stats->last_end = qb_get_f64(reader);
}
