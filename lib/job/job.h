/* A job's plain fields, for the modules above. */
#ifndef QB_JOB_H
#define QB_JOB_H

#include "job/fields.h"

/* qbid_job_set_text() for bytes that need no closing NUL. */
qbid_status_t qb_job_set_bytes(qbid_job_t *job, qbid_job_text_t field,
                               const char *bytes, size_t length,
                               qbid_error_t *err);

/* Set any field, plain or detail, public or not. */
qbid_status_t qb_job_put_number(qbid_job_t *job, int field, double value,
                                qbid_error_t *err);
qbid_status_t qb_job_put_text(qbid_job_t *job, int field, const char *text,
                              qbid_error_t *err);

/* Names as messages and policies spell them, such as "wall_time". */
const char *qb_job_number_name(qbid_job_number_t field);
const char *qb_job_text_name(qbid_job_text_t field);

#endif
