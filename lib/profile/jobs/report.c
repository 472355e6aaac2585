#include "profile/jobs/report.h"

#include "core/collections/hash.h"
#include "core/error.h"
#include "core/numeric.h"

#include <math.h>

/* Keeps a hash from looking like the absence of one. */
#define NONZERO 1U

/* Clocks get set back, but not by a day. */
#define CLOCK_SLACK QB_SECONDS_PER_DAY

uint64_t qb_profile_id_hash(const char *id)
{
    return *id ? qb_hash_text(id) | NONZERO : 0;
}

/* Whole seconds, since one source may give fractions and another not. */
uint64_t qb_profile_identity(uint64_t id_hash, double submit)
{
    return id_hash ? qb_hash_number(id_hash, floor(submit)) | NONZERO : 0;
}

qbid_status_t qb_profile_check_ended(const qbid_outcome_t *outcome,
                                     qbid_error_t *err)
{
    if (outcome->ending == QBID_UNFINISHED)
        return qb_fail(err, QBID_ERR_INVALID,
                       "outcome: the job is unfinished, so it has no outcome");
    return QBID_OK;
}

qbid_status_t qb_profile_check_start(double start, double submit,
                                     qbid_error_t *err)
{
    if (start < submit - CLOCK_SLACK)
        return qb_fail(
            err, QBID_ERR_INVALID,
            "the job starts at %.15g, long before its submit at %.15g", start,
            submit);
    return QBID_OK;
}

/* A requeued job has one identity, and each run that was cut off a start. */
static uint64_t key_of(const qbid_outcome_t *outcome, uint64_t identity,
                       uint32_t task)
{
    if (!identity)
        return 0;
    uint64_t key = task ? qb_hash_add(identity, task) : identity;
    if (outcome->ending == QBID_INTERRUPTED)
        key = qb_hash_number(key, floor(outcome->start));
    return key | NONZERO;
}

static double end_of(const qbid_outcome_t *outcome, double submit)
{
    double start = outcome->present & QBID_OUTCOME_START
                       ? qb_max(outcome->start, submit)
                       : submit;
    return outcome->present & QBID_OUTCOME_END ? outcome->end
                                               : start + outcome->run_time;
}

qb_profile_report_t qb_profile_report_make(const qbid_outcome_t *outcome,
                                           uint64_t identity, uint32_t task,
                                           double submit)
{
    bool has_cpu_time = outcome->present & QBID_OUTCOME_CPU_TIME;
    bool out_of_memory = outcome->present & QBID_OUTCOME_OUT_OF_MEMORY;
    return (qb_profile_report_t){
        .key = key_of(outcome, identity, task),
        .ending = (qbid_ending_t)outcome->ending,
        .end = qb_min(end_of(outcome, submit), QB_MAX_MAGNITUDE),
        .run_time = qb_min(outcome->run_time, QB_MAX_MAGNITUDE),
        .cpu_time = has_cpu_time ? outcome->cpu_time : -1,
        .cpus = outcome->cpus,
        .memory =
            qb_max(outcome->memory, out_of_memory ? outcome->given_memory : 0),
        .out_of_memory = out_of_memory};
}

double qb_profile_actual(const qb_profile_report_t *report, size_t target,
                         double request)
{
    if (target == QB_PROFILE_MEMORY && report->out_of_memory && request > 0)
        return request;
    double used = target == QB_PROFILE_MEMORY
                      ? report->memory / qb_profile_unit(target)
                      : report->run_time;
    return request > 0 ? qb_min(used, request) : used;
}
