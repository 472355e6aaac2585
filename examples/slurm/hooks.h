/* What the adapter does inside Slurm's hooks. None of it waits for the disk. */
#ifndef SLURM_HOOKS_H
#define SLURM_HOOKS_H

#include "event.h"
#include "tag.h"

/* How to change a job. All 0 leaves it as it is. */
typedef struct advice {
    tag_t tag;
    bool sets_site_factor;
    double site_factor;
    qbid_error_t no_bid; /* For the user: why a valuation gave no bid. */
} advice_t;

/* The event's valuation is what tag_valuation() gave. */
advice_t hook_submit(event_t *event);

/* For a pending job whose request changes, and which has this site_factor. */
advice_t hook_modify(const event_t *event, double site_factor);

void hook_complete(event_t *event);

#endif
