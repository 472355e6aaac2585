#include "hooks.h"

#include "notices.h"
#include "priority.h"
#include "shared.h"

#include <math.h>

/* Some 300,000 events that wait for a disk that does not answer. */
#define LARGEST_BACKLOG (64 << 20)

static void report(const qbid_error_t *err)
{
    notice_trouble(TOPIC_JOB,
                   "%s. Such jobs are left unchanged; only this first one is "
                   "reported",
                   err->message);
}

static bool can_record(const shared_t *shared)
{
    if (!shared->model)
        return false;
    if (shared->model->journal->len < LARGEST_BACKLOG)
        return true;
    notice_trouble(TOPIC_STATE,
                   "%s: the disk does not answer. Jobs are left unchanged",
                   shared->config->state);
    return false;
}

static bool prioritizes(const shared_t *shared)
{
    return !shared->config->observes &&
           !priority_obstacle(shared->config, &shared->model->totals.cluster);
}

static uint64_t unused_key(const model_t *model)
{
    uint64_t key = 0;
    while (!key || g_hash_table_contains(model->tickets, &key))
        key = (uint64_t)g_random_int() << 32 | g_random_int();
    return key;
}

/* Money is set aside for the whole request, so that no forecast can overdraw.
 */
static bool quote(const shared_t *shared, event_t *event, double valuation,
                  qbid_error_t *why)
{
    model_t *model = shared->model;
    if (isnan(valuation))
        return fail(why, "write the valuation as in qbid:valuation=2.5");
    const char *obstacle =
        priority_bid_obstacle(shared->config, &model->totals.cluster);
    if (obstacle)
        return fail(why, "%s", obstacle);
    if (!model_predict(model, event, why) ||
        qbid_job_set_number(model->job, QBID_JOB_VALUATION, valuation, why) !=
            QBID_OK)
        return false;

    double seconds = event->is.request.limit > 0
                         ? event->is.request.limit
                         : qbid_forecast_bound(model->forecast);
    terms_t terms = {.valuation = valuation,
                     .hours = seconds / SECONDS_PER_HOUR};
    if (!account_quote(model_account(model, shared->config, event),
                       shared->config, model->job, event->is.time, &terms, why))
        return false;
    event->is.terms = terms;
    return true;
}

static bool rank(const shared_t *shared, double bid, double now, double *factor,
                 qbid_error_t *err)
{
    const model_t *model = shared->model;
    return priority_factor(shared->config, &model->totals.cluster, model->job,
                           model->forecast, bid, now, factor, err);
}

static bool advise_submit(const shared_t *shared, event_t *event,
                          advice_t *advice, qbid_error_t *err)
{
    model_t *model = shared->model;
    double valuation = event->is.terms.valuation;
    event->is.terms = (terms_t){0};
    qbid_error_t why;
    if (valuation != 0 && !quote(shared, event, valuation, &why))
        advice->no_bid = why;

    event->is.key = unused_key(model);
    double factor = 0;
    if (!model_apply(model, shared->config, event, err) ||
        (prioritizes(shared) &&
         !rank(shared, event->is.terms.bid, event->is.time, &factor, err)))
        return false;

    advice->tag = (tag_t){.key = event->is.key,
                          .estimate = qbid_forecast_wall_time(model->forecast),
                          .bound = qbid_forecast_bound(model->forecast),
                          .bid = event->is.terms.bid};
    advice->sets_site_factor = factor > 0;
    advice->site_factor = event->is.site_factor + factor;
    return true;
}

advice_t hook_submit(event_t *event)
{
    advice_t advice = {0};
    qbid_error_t err;
    const shared_t *shared = shared_lock_for_hook();
    if (can_record(shared) && !shared->config_is_bad &&
        !advise_submit(shared, event, &advice, &err))
        report(&err);
    /* Waking the keeper would take longer than all this; its tick will do. */
    shared_unlock();
    return advice;
}

/*
 * A job submitted as short and narrow, and then enlarged, must not keep its
 * lead. The factor only falls, and one that an operator raised is left alone.
 */
static bool advise_modify(const shared_t *shared, const event_t *event,
                          double site_factor, advice_t *advice,
                          qbid_error_t *err)
{
    const ticket_t *ticket = model_ticket(shared->model, event);
    double base = ticket ? ticket->site_factor : 0;
    const cluster_t *cluster = &shared->model->totals.cluster;
    if (site_factor > base + priority_largest_factor(shared->config, cluster))
        return true;
    double bid = ticket ? ticket->bid : 0;
    double factor = 0;
    if (!model_predict(shared->model, event, err) ||
        !rank(shared, bid, event->is.time, &factor, err))
        return false;
    advice->site_factor = base + factor;
    advice->sets_site_factor = advice->site_factor < site_factor;
    return true;
}

advice_t hook_modify(const event_t *event, double site_factor)
{
    advice_t advice = {0};
    qbid_error_t err;
    const shared_t *shared = shared_lock_for_hook();
    if (event->is.key && shared->model && !shared->config_is_bad &&
        prioritizes(shared) &&
        !advise_modify(shared, event, site_factor, &advice, &err))
        report(&err);
    shared_unlock();
    return advice;
}

void hook_complete(event_t *event)
{
    qbid_error_t err;
    const shared_t *shared = shared_lock_for_hook();
    if (can_record(shared) &&
        !model_apply(shared->model, shared->config, event, &err))
        report(&err);
    shared_unlock();
    shared_signal();
}
