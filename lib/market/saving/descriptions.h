/* Saving the descriptions that a market keeps of providers and held jobs. */
#ifndef QB_MARKET_DESCRIPTIONS_H
#define QB_MARKET_DESCRIPTIONS_H

#include "core/state/codec.h"

#include <qbid/resource.h>

/* Each takes or gives NULL for none. The readers fail only for memory. */
void qb_market_put_resource(qb_writer_t *writer,
                            const qbid_resource_t *resource);
qbid_status_t qb_market_get_resource(qb_reader_t *reader,
                                     qbid_resource_t **resource,
                                     qbid_error_t *err);

/* Of a job, only what a planner goes by. */
void qb_market_put_description(qb_writer_t *writer, const qbid_job_t *job);
qbid_status_t qb_market_get_description(qb_reader_t *reader, qbid_job_t **job,
                                        qbid_error_t *err);

#endif
