/* What tells one submission from another, for "core/ticket.h". */
#ifndef QB_JOB_FINGERPRINT_H
#define QB_JOB_FINGERPRINT_H

#include "core/collections/hash.h"
#include "job/job.h"

/* Fields that are not set leave no trace, so a new one changes no ticket. */
static inline uint64_t qb_job_fingerprint(const qbid_job_t *job, double now)
{
    uint64_t hash = qb_hash_number(0, now);
    for (unsigned field = 0; field < QB_JOB_NUMBERS; field++)
        if (job->present >> field & 1)
            hash = qb_hash_number(hash + field, job->numbers[field]);
    for (unsigned field = 0; field < QB_JOB_TEXTS; field++) {
        const qb_job_text_t *text = &job->texts[field];
        if (text->length)
            hash = qb_hash_add(hash + field,
                               qb_hash_bytes(text->bytes, text->length));
    }
    return hash;
}

#endif
