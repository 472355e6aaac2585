/* Learning from what came of a deal. */
#ifndef QB_UPDATE_H
#define QB_UPDATE_H

#include "bid/kind.h"

/* Teaches a seller the profit that an ask brought over some seconds. */
qbid_status_t qb_learn_sale(qbid_strategy_t *self, const qb_deal_t *deal,
                            double profit, double elapsed, qbid_error_t *err);

#endif
