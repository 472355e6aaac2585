#include "model.h"

#include "local_time.h"

#include <math.h>

/* A bound on memory, should the census keep failing. */
#define MOST_TICKETS 1000000

/* Between the submit hook and the job's record, Slurm lets go of its locks. */
#define CENSUS_GRACE 30

model_t *model_around(qbid_profiler_t *profiler, qbid_error_t *err)
{
    model_t *model = g_new0(model_t, 1);
    model->profiler = profiler;
    qbid_profiler_set_time_zone(profiler, time_zone_offset, time_zone_local());
    model->tickets =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    model->accounts =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, account_free);
    if (qbid_job_new(&model->job, err) == QBID_OK &&
        qbid_forecast_new(&model->forecast, err) == QBID_OK)
        return model;
    model_free(model);
    return NULL;
}

model_t *model_new(const config_t *config, double now, qbid_error_t *err)
{
    qbid_profiler_t *profiler = NULL;
    if (qbid_profiler_new(config->model, config->model_options, &profiler,
                          err) != QBID_OK)
        return NULL;
    model_t *model = model_around(profiler, err);
    if (model) {
        model->made_with = g_strdup(config->model_summary);
        model->totals.synced = now;
    }
    return model;
}

void model_free(model_t *model)
{
    if (!model)
        return;
    qbid_forecast_free(model->forecast);
    qbid_job_free(model->job);
    g_hash_table_unref(model->accounts);
    g_hash_table_unref(model->tickets);
    g_free(model->made_with);
    qbid_profiler_free(model->profiler);
    g_free(model);
}

ticket_t *model_ticket(const model_t *model, const event_t *event)
{
    ticket_t *ticket = g_hash_table_lookup(model->tickets, &event->is.key);
    return ticket && ticket->uid == event->is.uid ? ticket : NULL;
}

account_t *model_account(model_t *model, const config_t *config,
                         const event_t *event)
{
    uint64_t uid = event->is.uid;
    account_t *account = g_hash_table_lookup(model->accounts, &uid);
    if (!account) {
        account = account_new(config, event->is.uid, event->is.time);
        g_hash_table_insert(model->accounts, &account->purse.uid, account);
    }
    return account;
}

static void record(model_t *model, event_t *event)
{
    event->is.sequence = ++model->totals.sequence;
    if (model->journal)
        event_encode(event, model->journal);
}

static bool show_to_policy(model_t *model, const event_t *event,
                           qbid_error_t *err)
{
    const char *name = event->texts[TEXT_USER];
    if (name && *name &&
        qbid_job_set_text(model->job, QBID_JOB_USER, name, err) != QBID_OK)
        return false;
    return qbid_job_set_number(model->job, QBID_JOB_DURATION,
                               qbid_forecast_wall_time(model->forecast),
                               err) == QBID_OK;
}

bool model_predict(model_t *model, const event_t *event, qbid_error_t *err)
{
    return event_describe(event, model->job, err) &&
           qbid_profiler_predict(model->profiler, model->job, event->is.time,
                                 model->forecast, err) == QBID_OK &&
           show_to_policy(model, event, err);
}

static bool submit(model_t *model, const config_t *config, event_t *event,
                   qbid_error_t *err)
{
    if (g_hash_table_size(model->tickets) >= MOST_TICKETS)
        return fail(err, "%d jobs are in flight already", MOST_TICKETS);
    ticket_t ticket = {.key = event->is.key,
                       .uid = event->is.uid,
                       .tasks = event->is.tasks,
                       .seen = event->is.time,
                       .limit = event->is.request.limit,
                       .site_factor = event->is.site_factor};
    if (!event_describe(event, model->job, err) ||
        qbid_profiler_submit(model->profiler, model->job, event->is.time,
                             model->forecast, &ticket.for_profiler,
                             err) != QBID_OK)
        return false;

    bool ok = show_to_policy(model, event, err);
    if (ok && event->is.terms.highest > 0)
        ok = account_bid(model_account(model, config, event), config,
                         model->job, event, &ticket.for_strategy, err);
    ticket.bid = event->is.terms.bid;
    ticket.hold = ticket.bid * event->is.terms.hours;

    ticket_t *kept = g_memdup2(&ticket, sizeof ticket);
    g_hash_table_replace(model->tickets, &kept->key, kept);
    model->totals.submitted++;
    record(model, event);
    return ok;
}

/* It has no start, since the hooks never see a job start either. */
static qbid_outcome_t outcome_of(const event_t *event)
{
    const run_t *run = &event->is.run;
    return (qbid_outcome_t){.size = sizeof(qbid_outcome_t),
                            .present =
                                QBID_OUTCOME_SUBMIT | QBID_OUTCOME_END |
                                (run->run_time > 0 ? QBID_OUTCOME_RUN_TIME : 0),
                            .ending = (int32_t)event->is.ending,
                            .submit = run->submit,
                            .end = run->end,
                            .run_time = run->run_time};
}

static bool is_failure(qbid_status_t status)
{
    return status == QBID_ERR_INVALID || status == QBID_ERR_NOMEM;
}

static bool learn_without_ticket(model_t *model, const event_t *event,
                                 qbid_error_t *err)
{
    qbid_outcome_t outcome = outcome_of(event);
    return event->is.run.run_time <= 0 ||
           (event_describe(event, model->job, err) &&
            !is_failure(qbid_profiler_learn(model->profiler, model->job,
                                            &outcome, err)));
}

/* An array's tasks are numbered in the order in which they end. */
static bool teach_profiler(model_t *model, const ticket_t *ticket,
                           const event_t *event, qbid_error_t *err)
{
    qbid_outcome_t outcome = outcome_of(event);
    outcome.task = (uint32_t)ticket->tasks_ended;
    /* Under its ticket, it would count as having run for its first limit. */
    bool was_extended = ticket->limit > 0 && outcome.run_time > ticket->limit &&
                        event->is.request.limit != ticket->limit;
    if (was_extended && !learn_without_ticket(model, event, err))
        return false;
    qbid_status_t status =
        qbid_profiler_finish_as(model->profiler, ticket->for_profiler,
                                event->texts[TEXT_ID], &outcome, err);
    if (status == QBID_ERR_NOT_FOUND)
        return learn_without_ticket(model, event, err);
    return !is_failure(status);
}

static void settle_bid(account_t *account, const config_t *config,
                       const ticket_t *ticket, const event_t *event)
{
    qbid_outcome_t outcome = outcome_of(event);
    outcome.task = (uint32_t)ticket->tasks_ended;
    outcome.present |= QBID_OUTCOME_PAID;
    outcome.paid = account_charge(account, config, event, ticket->bid);
    account_release(account, ticket->hold);
    /* If the strategy has forgotten the ticket, only a lesson is lost. */
    qbid_strategy_update(account->strategy, ticket->for_strategy, &outcome,
                         NULL);
}

static bool end_task(model_t *model, const config_t *config, ticket_t *ticket,
                     const event_t *event, qbid_error_t *err)
{
    if (ticket->for_strategy || ticket->bid > 0)
        settle_bid(model_account(model, config, event), config, ticket, event);
    bool ok = teach_profiler(model, ticket, event, err);
    if (++ticket->tasks_ended >= ticket->tasks)
        g_hash_table_remove(model->tickets, &event->is.key);
    return ok;
}

/*
 * An interrupted run is paid for but teaches nothing, and the ticket waits for
 * the next. Slurm also reports one when a job that has ended is requeued; that
 * job has no ticket left.
 */
static bool end(model_t *model, const config_t *config, event_t *event,
                qbid_error_t *err)
{
    record(model, event);
    ticket_t *ticket = model_ticket(model, event);
    bool interrupted = event->is.ending == QBID_INTERRUPTED;
    if (ticket && !interrupted)
        return end_task(model, config, ticket, event, err);

    double bid = event->is.terms.bid;
    if (interrupted)
        bid = ticket ? ticket->bid : 0;
    if (bid > 0)
        account_charge(model_account(model, config, event), config, event, bid);
    return interrupted || learn_without_ticket(model, event, err);
}

static bool import(model_t *model, event_t *event, qbid_error_t *err)
{
    qbid_outcome_t outcome = outcome_of(event);
    if (!event_describe(event, model->job, err))
        return false;
    qbid_status_t status =
        qbid_profiler_replay(model->profiler, model->job, &outcome, NULL, err);
    if (status == QBID_OK) {
        model->totals.imported++;
        record(model, event);
    }
    return !is_failure(status);
}

static void drop(model_t *model, const config_t *config, event_t *event)
{
    const ticket_t *ticket = model_ticket(model, event);
    if (!ticket)
        return;
    qbid_profiler_cancel(model->profiler, ticket->for_profiler, NULL);
    if (ticket->for_strategy || ticket->bid > 0) {
        account_t *account = model_account(model, config, event);
        qbid_strategy_cancel(account->strategy, ticket->for_strategy, NULL);
        account_release(account, ticket->hold * (double)(ticket->tasks -
                                                         ticket->tasks_ended));
    }
    g_hash_table_remove(model->tickets, &event->is.key);
    record(model, event);
}

static void see(model_t *model, const event_t *event)
{
    ticket_t *ticket = g_hash_table_lookup(model->tickets, &event->is.key);
    if (ticket)
        ticket->seen = fmax(ticket->seen, event->is.time);
}

/*
 * The submit hook also runs for --test-only and for jobs that Slurm then
 * refuses, and no hook runs for array tasks that are cancelled while pending.
 */
static void drop_unseen(model_t *model, const config_t *config, double time)
{
    GList *tickets = g_hash_table_get_values(model->tickets);
    for (GList *link = tickets; link; link = link->next) {
        const ticket_t *ticket = link->data;
        if (ticket->seen >= time - CENSUS_GRACE)
            continue;
        event_t event = {.is = {.kind = EVENT_DROP,
                                .key = ticket->key,
                                .uid = ticket->uid,
                                .time = time}};
        drop(model, config, &event);
    }
    g_list_free(tickets);
}

bool model_apply(model_t *model, const config_t *config, event_t *event,
                 qbid_error_t *err)
{
    switch ((event_kind_t)event->is.kind) {
    case EVENT_SUBMIT:
        return submit(model, config, event, err);
    case EVENT_END:
        return end(model, config, event, err);
    case EVENT_HISTORY:
        return import(model, event, err);
    case EVENT_QUEUED:
        see(model, event);
        break;
    case EVENT_CENSUS:
        drop_unseen(model, config, event->is.time);
        break;
    case EVENT_DROP:
        drop(model, config, event);
        break;
    case EVENT_CLUSTER:
        model->totals.cluster = event->is.cluster;
        record(model, event);
        break;
    case EVENT_SYNCED:
        model->totals.synced = fmax(model->totals.synced, event->is.time);
        record(model, event);
        break;
    case EVENT_ADVANCE:
        qbid_profiler_advance(model->profiler, event->is.time, NULL);
        record(model, event);
        break;
    }
    return true;
}
