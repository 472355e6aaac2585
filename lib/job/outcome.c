#include "job/outcome.h"

#include "core/error.h"
#include "core/record.h"

static const qb_record_field_t fields[] = {
    QB_RECORD_FIELD(qbid_outcome_t, submit, QBID_OUTCOME_SUBMIT, QB_CLOCK_TIME),
    QB_RECORD_FIELD(qbid_outcome_t, start, QBID_OUTCOME_START, QB_CLOCK_TIME),
    QB_RECORD_FIELD(qbid_outcome_t, end, QBID_OUTCOME_END, QB_CLOCK_TIME),
    QB_RECORD_FIELD(qbid_outcome_t, run_time, QBID_OUTCOME_RUN_TIME,
                    QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_outcome_t, cpu_time, QBID_OUTCOME_CPU_TIME,
                    QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_outcome_t, cpus, QBID_OUTCOME_CPUS, QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_outcome_t, memory, QBID_OUTCOME_MEMORY,
                    QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_outcome_t, paid, QBID_OUTCOME_PAID, QB_ANY_SIGN),
    QB_RECORD_FIELD(qbid_outcome_t, eligible, QBID_OUTCOME_ELIGIBLE,
                    QB_CLOCK_TIME),
    QB_RECORD_FIELD(qbid_outcome_t, nodes, QBID_OUTCOME_NODES, QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_outcome_t, gpus, QBID_OUTCOME_GPUS, QB_NOT_NEGATIVE),
    QB_RECORD_FIELD(qbid_outcome_t, given_memory, QBID_OUTCOME_GIVEN_MEMORY,
                    QB_NOT_NEGATIVE),
};

const char *qbid_ending_name(qbid_ending_t ending)
{
    static const char *const names[] = {
        [QBID_COMPLETED] = "completed",     [QBID_FAILED] = "failed",
        [QBID_TIMED_OUT] = "timeout",       [QBID_CANCELLED] = "cancelled",
        [QBID_INTERRUPTED] = "interrupted", [QBID_EXPIRED] = "expired",
        [QBID_UNFINISHED] = "unfinished",   [QBID_ENDED] = "ended",
    };
    return (unsigned)ending < QB_COUNT(names) ? names[ending] : NULL;
}

static void complete_times(qbid_outcome_t *outcome)
{
    const uint32_t all =
        QBID_OUTCOME_START | QBID_OUTCOME_END | QBID_OUTCOME_RUN_TIME;
    switch (all & ~outcome->present) {
    case QBID_OUTCOME_START:
        outcome->start = outcome->end - outcome->run_time;
        break;
    case QBID_OUTCOME_END:
        outcome->end = outcome->start + outcome->run_time;
        break;
    case QBID_OUTCOME_RUN_TIME:
        outcome->run_time = outcome->end - outcome->start;
        break;
    default:
        return;
    }
    outcome->present |= all;
}

qbid_status_t qb_outcome_read(qbid_outcome_t *ours,
                              const qbid_outcome_t *theirs, qbid_error_t *err)
{
    QB_TRY(qb_record_read(ours, sizeof *ours, theirs, QB_OUTCOME_SIZE_1_0,
                          "outcome", err));
    uint32_t doubles = ours->present & ~(uint32_t)(QBID_OUTCOME_PROVIDER |
                                                   QBID_OUTCOME_OUT_OF_MEMORY);
    QB_TRY(qb_record_check_fields(ours, doubles, fields, QB_COUNT(fields),
                                  "outcome", err));
    if (!qbid_ending_name((qbid_ending_t)ours->ending))
        return qb_fail(err, QBID_ERR_INVALID, "outcome: %d is not an ending",
                       (int)ours->ending);
    if (ours->provider && !(ours->present & QBID_OUTCOME_PROVIDER))
        return qb_fail(
            err, QBID_ERR_INVALID,
            "outcome: provider is set, but its bit is not in `present`");
    complete_times(ours);
    if ((ours->present & QBID_OUTCOME_RUN_TIME) && ours->end < ours->start)
        return qb_fail(err, QBID_ERR_INVALID,
                       "outcome: negative duration, from %.15g to %.15g",
                       ours->start, ours->end);
    QB_TRY(qb_check_time(ours->start, "outcome: end - run_time", err));
    return qb_check_time(ours->end, "outcome: start + run_time", err);
}

void qb_outcome_write(qbid_outcome_t *theirs, const qbid_outcome_t *ours)
{
    qb_record_write(theirs, ours, sizeof *ours);
    if (theirs->size <= QB_OUTCOME_SIZE_1_0)
        theirs->present &= QBID_OUTCOME_ELIGIBLE - 1;
}
