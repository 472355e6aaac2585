/* Offers and bids are read and written as jobs with a few more fields. */
#ifndef QB_JSDL_TRADE_H
#define QB_JSDL_TRADE_H

#include <qbid/jsdl.h>

/* Fills an empty resource, which takes over the job whatever happens. */
qbid_status_t qb_jsdl_make_resource(qbid_resource_t *resource, qbid_job_t *job,
                                    qbid_error_t *err);

/* Moves the bid out of a job. Its price is NAN if there was none. */
qbid_bid_t qb_jsdl_take_bid(qbid_job_t *job);

#endif
