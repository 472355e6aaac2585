/* From a kind's record and a forecast to advice, for one target. */
#ifndef QB_ADVICE_RULE_H
#define QB_ADVICE_RULE_H

#include "profile/models/model.h"

#include <qbid/advice.h>

/* What the jobs of one kind have used, in seconds or bytes. */
typedef struct qb_advice_record {
    uint32_t evidence; /* Jobs that ended well. */
    uint8_t shortages; /* A bit for each of the last jobs that needed more. */
    double peaks[2];   /* In this block of jobs, and in the one before. */
    qbid_usage_t usage;
} qb_advice_record_t;

void qb_advice_learn(qb_advice_record_t *record,
                     const qb_profile_result_t *result);

/* Gives a kind that has seldom run the evidence and the peaks of its family. */
void qb_advice_borrow(qb_advice_record_t *record,
                      const qb_advice_record_t *family);

/* `advised` is the lower request that the job was advised to make, or 0. */
void qb_advice_count(qbid_usage_t *usage, const qb_profile_result_t *result,
                     double advised);

/* `site` is the usage of all kinds. */
qbid_request_advice_t qb_advice_decide(const qb_advice_record_t *record,
                                       const qbid_usage_t *site, size_t target,
                                       uint32_t least_jobs,
                                       const qbid_forecast_t *forecast);

#endif
