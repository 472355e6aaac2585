/* A JobDefinition element to a job. */
#ifndef QB_JSDL_READ_H
#define QB_JSDL_READ_H

#include "jsdl/source.h"

#include <qbid/job.h>

/* Fills an empty job, with the fields of an offer or a bid too. */
qbid_status_t qb_jsdl_read(qb_jsdl_source_t *source, xmlNode *definition,
                           qbid_job_t *job, qbid_error_t *err);

#endif
