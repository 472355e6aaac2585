/* The fields that make a kind of job, in a block of fixed size. */
#ifndef QB_ADVICE_DESCRIPTION_H
#define QB_ADVICE_DESCRIPTION_H

#include "core/state/codec.h"
#include "job/job.h"

#define QB_ADVICE_TEXTS 5
#define QB_ADVICE_TEXT_SIZE 96
#define QB_ADVICE_NUMBERS 5

typedef struct qb_advice_description {
    char texts[QB_ADVICE_TEXTS][QB_ADVICE_TEXT_SIZE];
    double numbers[QB_ADVICE_NUMBERS]; /* 0 if unset. */
} qb_advice_description_t;

/* Returns the key of the job's kind, which is never 0. */
uint64_t qb_advice_describe(const qbid_job_t *job,
                            qb_advice_description_t *description);

/* The key of the kinds that share its user, executable and name. Never 0. */
uint64_t qb_advice_family(const qb_advice_description_t *description);

/*
 * The job as the advisor's profiler sees it, so that a kind that is listed gets
 * the same forecasts as its jobs. It borrows from both arguments.
 */
qbid_job_t qb_advice_view(const qbid_job_t *job,
                          qb_advice_description_t *description);

qbid_status_t qb_advice_fill(const qb_advice_description_t *description,
                             qbid_job_t *job, qbid_error_t *err);

void qb_advice_put_description(qb_writer_t *writer,
                               const qb_advice_description_t *description);
void qb_advice_get_description(qb_reader_t *reader,
                               qb_advice_description_t *description);

#endif
