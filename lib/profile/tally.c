/* A profiler's record of how well it has done. */
#include "core/error.h"
#include "core/numeric.h"
#include "core/record.h"
#include "profile/profiler.h"

static double accuracy(double estimate, double actual)
{
    return qb_min(estimate, actual) / qb_max(estimate, actual);
}

void qb_tally_add(qb_tally_t *tally, const qb_result_t *result)
{
    if (!tally->learned || result->end > tally->last_end)
        tally->last_end = result->end;
    tally->learned++;
    tally->covered += result->actual <= result->bound;
    tally->accuracy += accuracy(result->estimate, result->actual);
    tally->error += qb_max(result->estimate, result->actual) -
                    qb_min(result->estimate, result->actual);
    if (result->request > 0) {
        tally->requested++;
        tally->request_accuracy += accuracy(result->request, result->actual);
        tally->tightness += result->bound / result->request;
    }
}

void qb_put_tally(qb_writer_t *writer, const qb_tally_t *tally)
{
    qb_put_u64(writer, tally->learned);
    qb_put_u64(writer, tally->requested);
    qb_put_u64(writer, tally->covered);
    qb_put_u64(writer, tally->never_ran);
    qb_put_u64(writer, tally->forgotten);
    qb_put_u64(writer, tally->forgotten_users);
    qb_put_f64(writer, tally->accuracy);
    qb_put_f64(writer, tally->error);
    qb_put_f64(writer, tally->request_accuracy);
    qb_put_f64(writer, tally->tightness);
    qb_put_f64(writer, tally->last_end);
}

void qb_get_tally(qb_reader_t *reader, qb_tally_t *tally)
{
    tally->learned = qb_get_u64(reader);
    tally->requested = qb_get_u64(reader);
    tally->covered = qb_get_u64(reader);
    tally->never_ran = qb_get_u64(reader);
    tally->forgotten = qb_get_u64(reader);
    tally->forgotten_users = qb_get_u64(reader);
    tally->accuracy = qb_get_f64(reader);
    tally->error = qb_get_f64(reader);
    tally->request_accuracy = qb_get_f64(reader);
    tally->tightness = qb_get_f64(reader);
    tally->last_end = qb_get_f64(reader);
}

static double mean(double sum, uint64_t count)
{
    return count ? sum / (double)count : 0;
}

qbid_status_t qbid_profiler_info(const qbid_profiler_t *profiler,
                                 qbid_profiler_info_t *info, qbid_error_t *err)
{
    if (!profiler)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(info, QB_PROFILER_INFO_SIZE_1_0, "info", err));
    const qb_tally_t *tally = &profiler->tally;
    const qb_roster_t *roster = &profiler->roster;
    qbid_profiler_info_t ours = {
        .users = (uint32_t)roster->users.count,
        .in_flight = roster->open,
        .submitted =
            roster->open + tally->learned + tally->never_ran + tally->forgotten,
        .learned = tally->learned,
        .requested = tally->requested,
        .never_ran = tally->never_ran,
        .forgotten = tally->forgotten,
        .forgotten_users = tally->forgotten_users,
        .shared_bytes = sizeof *profiler + profiler->sizes.shared +
                        profiler->sizes.user +
                        qb_ledger_bytes(&profiler->ledger),
        .user_bytes =
            roster->user_size + roster->users.stride + sizeof(qb_heap_entry_t),
        .ticket_bytes = roster->flight_size + roster->flights.stride +
                        roster->named.stride + sizeof(qb_heap_entry_t),
        .accuracy = mean(tally->accuracy, tally->learned),
        .mean_error = mean(tally->error, tally->learned),
        .coverage = mean((double)tally->covered, tally->learned),
        .request_accuracy = mean(tally->request_accuracy, tally->requested),
        .tightness = mean(tally->tightness, tally->requested),
        .last_end = tally->last_end,
        .horizon = profiler->ledger.horizon};
    qb_record_write(info, &ours, sizeof ours);
    return QBID_OK;
}
