/* A user's allowance, and the strategy that spends it. */
#ifndef SLURM_ACCOUNT_H
#define SLURM_ACCOUNT_H

#include "config.h"
#include "event.h"

#include <qbid/strategy.h>

/* Saved word by word: see "words.h". */
typedef struct purse {
    uint64_t uid;
    uint64_t bids;
    double balance; /* At `updated`. Below 0 if a job outran its limit. */
    double updated;
    double held; /* The part of the balance that open bids may need. */
    double spent;
} purse_t;

typedef struct account {
    purse_t purse;
    qbid_strategy_t *strategy; /* NULL before the first bid. */
    unsigned policy_serial;    /* Of the configuration that it last saw. */
} account_t;

/* With one day's allowance. */
account_t *account_new(const config_t *config, uint64_t uid, double now);
void account_free(void *account);

double account_balance(const account_t *account, const config_t *config,
                       double now);

/*
 * Completes terms that have a valuation and hours with the highest bid that the
 * policy, the full bid and the allowance leave. If that is 0, `why` says so.
 */
bool account_quote(const account_t *account, const config_t *config,
                   const qbid_job_t *job, double now, terms_t *terms,
                   qbid_error_t *why);

/*
 * Has the strategy bid within the event's terms, and sets the money aside. A
 * bid that the event already has, from the journal, stands.
 */
bool account_bid(account_t *account, const config_t *config, qbid_job_t *job,
                 event_t *event, qbid_ticket_t *ticket, qbid_error_t *err);

void account_release(account_t *account, double money);

/* Charges a bid for the time that a job ran, and returns the money. */
double account_charge(account_t *account, const config_t *config,
                      const event_t *end, double bid);

#endif
