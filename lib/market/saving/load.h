/* Reading a saved market, whose layout save.c gives. */
#ifndef QB_MARKET_LOAD_H
#define QB_MARKET_LOAD_H

#include "core/state/codec.h"

qbid_status_t qb_market_read(qb_reader_t *reader, void **handle,
                             qbid_error_t *err);

#endif
