#include "account.h"

#include "local_time.h"

#include <math.h>
#include <string.h>

/* A bid below this share of the full bid would buy nothing worth having. */
#define SMALLEST_SHARE 1e-3

account_t *account_new(const config_t *config, uint64_t uid, double now)
{
    account_t *account = g_new0(account_t, 1);
    account->purse =
        (purse_t){.uid = uid,
                  .balance = fmin(config->allowance, config->savings),
                  .updated = now};
    return account;
}

void account_free(void *account)
{
    qbid_strategy_free(((account_t *)account)->strategy);
    g_free(account);
}

double account_balance(const account_t *account, const config_t *config,
                       double now)
{
    const purse_t *purse = &account->purse;
    if (config->allowance == 0)
        return purse->balance;
    double days = fmax(now - purse->updated, 0) / SECONDS_PER_DAY;
    return fmin(purse->balance + days * config->allowance, config->savings);
}

static void top_up(account_t *account, const config_t *config, double now)
{
    account->purse.balance = account_balance(account, config, now);
    account->purse.updated = fmax(account->purse.updated, now);
}

static bool price_by_policy(const config_t *config, const qbid_job_t *job,
                            double now, double *price, qbid_error_t *why)
{
    if (!config->policy)
        return true;
    qbid_facts_t facts = local_facts(now);
    qbid_status_t status = qbid_policy_admit(config->policy, job, &facts, why);
    if (status == QBID_OK)
        status = qbid_policy_price(config->policy, job, &facts, price, why);
    return status == QBID_OK || status == QBID_DONE ||
           fail(why, "the site's policy allows none for this job");
}

bool account_quote(const account_t *account, const config_t *config,
                   const qbid_job_t *job, double now, terms_t *terms,
                   qbid_error_t *why)
{
    double price = terms->valuation;
    if (!price_by_policy(config, job, now, &price, why))
        return false;

    double full_bid = config->full_bid * qbid_job_number(job, QBID_JOB_CPUS, 1);
    double hours = terms->hours * qbid_job_number(job, QBID_JOB_TASKS, 1);
    double available =
        account_balance(account, config, now) - account->purse.held;
    if (available / hours < SMALLEST_SHARE * full_bid)
        return fail(why, "your allowance is spent, or held by other jobs");
    terms->highest = fmin(fmin(price, full_bid), available / hours);
    return true;
}

static bool is_configured(const qbid_strategy_t *strategy,
                          const config_t *config)
{
    qbid_strategy_info_t info = {.size = sizeof info};
    return strategy && qbid_strategy_info(strategy, &info, NULL) == QBID_OK &&
           g_ascii_strcasecmp(info.name, config->strategy) == 0;
}

static bool prepare_strategy(account_t *account, const config_t *config,
                             double now, qbid_error_t *err)
{
    if (!is_configured(account->strategy, config)) {
        qbid_strategy_t *fresh = NULL;
        if (qbid_strategy_new(config->strategy, NULL, &fresh, err) != QBID_OK)
            return false;
        /* Jobs may still hold tickets of the strategy that it replaces. */
        qbid_strategy_set_epoch(fresh, (uint32_t)now, NULL);
        qbid_strategy_free(account->strategy);
        account->strategy = fresh;
        account->policy_serial = 0;
    }
    if (account->policy_serial == config->serial)
        return true;
    qbid_strategy_set_time_zone(account->strategy, time_zone_offset,
                                time_zone_local());
    if (qbid_strategy_set_policy(account->strategy, config->policy, err) !=
        QBID_OK)
        return false;
    account->policy_serial = config->serial;
    return true;
}

static bool ask_strategy(account_t *account, const config_t *config,
                         qbid_job_t *job, const event_t *event, qbid_bid_t *bid,
                         qbid_ticket_t *ticket, qbid_error_t *err)
{
    const terms_t *terms = &event->is.terms;
    qbid_context_t context = {.size = sizeof context,
                              .present = QBID_CONTEXT_NOW,
                              .now = event->is.time};
    if (!prepare_strategy(account, config, event->is.time, err) ||
        qbid_job_set_number(job, QBID_JOB_VALUATION, terms->valuation, err) !=
            QBID_OK ||
        qbid_job_set_number(job, QBID_JOB_MAX_BID, terms->highest, err) !=
            QBID_OK)
        return false;
    qbid_status_t status =
        qbid_strategy_bid(account->strategy, job, &context, bid, ticket, err);
    return status == QBID_OK || status == QBID_DONE;
}

bool account_bid(account_t *account, const config_t *config, qbid_job_t *job,
                 event_t *event, qbid_ticket_t *ticket, qbid_error_t *err)
{
    terms_t *terms = &event->is.terms;
    qbid_bid_t bid = QBID_BID(0);
    bool ok = ask_strategy(account, config, job, event, &bid, ticket, err);
    if (terms->bid == 0)
        terms->bid = bid.price;

    account->purse.held += terms->bid * terms->hours * event->is.tasks;
    account->purse.bids += terms->bid > 0;
    return ok;
}

void account_release(account_t *account, double money)
{
    account->purse.held = fmax(account->purse.held - money, 0);
}

double account_charge(account_t *account, const config_t *config,
                      const event_t *end, double bid)
{
    double seconds = end->is.run.run_time;
    if (end->is.request.limit > 0)
        seconds = fmin(seconds, end->is.request.limit);
    double money = bid * seconds / SECONDS_PER_HOUR;
    top_up(account, config, end->is.time);
    account->purse.balance -= money;
    account->purse.spent += money;
    return money;
}
