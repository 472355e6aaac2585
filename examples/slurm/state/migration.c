#include "slurm/state/migration.h"

#include "qbid/common/units.h"
#include "slurm/state/journal.h"
#include "slurm/state/words.h"

#include <math.h>

typedef struct totals_1_0 {
    uint64_t sequence; /* Of the last event that the state holds. */
    uint64_t submitted, imported;
    double synced;
    event_cluster_t cluster;
} totals_1_0_t;

typedef struct balance_1_0 {
    uint64_t uid, bids;
    double balance, updated, held, spent;
} balance_1_0_t;

_Static_assert(sizeof(totals_1_0_t) == WORDS(7) &&
                   sizeof(inherited_job_t) == WORDS(11) &&
                   sizeof(balance_1_0_t) == WORDS(6),
               "the layouts that release 1.0 wrote");

typedef struct migration {
    state_t *state;
    const config_t *config;
    totals_1_0_t totals;
    GHashTable *balances; /* By uid. */
    qbid_job_t *job;
} migration_t;

static balance_1_0_t *balance_of(migration_t *migration, const event_t *event)
{
    balance_1_0_t opened = {.uid = event->is.uid,
                            .balance = fmin(migration->config->allowance,
                                            migration->config->savings),
                            .updated = event->is.time};
    balance_1_0_t *known =
        g_hash_table_lookup(migration->balances, &opened.uid);
    return known ? known
                 : state_keep(migration->balances, &opened, sizeof opened);
}

/* Release 1.0 charged a job its own bid for the time that it ran. */
static double charge(migration_t *migration, const event_t *end, double bid)
{
    const config_t *config = migration->config;
    balance_1_0_t *money = balance_of(migration, end);
    double days = fmax(end->is.time - money->updated, 0) / DAY;
    if (config->allowance > 0)
        money->balance =
            fmin(money->balance + days * config->allowance, config->savings);
    money->updated = fmax(money->updated, end->is.time);
    double seconds = end->is.run.run_time;
    if (end->is.request.limit > 0)
        seconds = fmin(seconds, end->is.request.limit);
    money->balance -= bid * seconds / HOUR;
    money->spent += bid * seconds / HOUR;
    return bid * seconds / HOUR;
}

static qbid_outcome_t outcome_of(const event_t *event)
{
    const event_run_t *run = &event->is.run;
    return (qbid_outcome_t){.size = sizeof(qbid_outcome_t),
                            .present =
                                QBID_OUTCOME_SUBMIT | QBID_OUTCOME_END |
                                (run->run_time > 0 ? QBID_OUTCOME_RUN_TIME : 0),
                            .ending = (int32_t)event->is.ending,
                            .submit = run->submit,
                            .end = run->end,
                            .run_time = run->run_time};
}

static qbid_ticket_t repeat_bid(migration_t *migration, const event_t *event,
                                double duration)
{
    qbid_job_set_number(migration->job, QBID_JOB_DURATION, duration, NULL);
    qbid_job_set_number(migration->job, QBID_JOB_VALUATION,
                        event->is.terms.valuation, NULL);
    qbid_job_set_number(migration->job, QBID_JOB_MAX_BID,
                        event->is.terms.highest, NULL);
    user_t *user = state_user(migration->state, event->is.uid);
    if (!user->strategy)
        qbid_strategy_new(migration->config->strategy, NULL, &user->strategy,
                          NULL);
    qbid_context_t context = {.size = sizeof context,
                              .present = QBID_CONTEXT_NOW,
                              .now = event->is.time};
    qbid_bid_t bid = QBID_BID(0);
    qbid_ticket_t ticket = 0;
    qbid_strategy_bid(user->strategy, migration->job, &context, &bid, &ticket,
                      NULL);
    balance_of(migration, event)->bids += event->is.terms.bid > 0;
    return ticket;
}

static void repeat_submit(migration_t *migration, const event_t *event)
{
    const event_terms_t *terms = &event->is.terms;
    inherited_job_t job = {.key = event->is.key,
                           .uid = event->is.uid,
                           .tasks = event->is.tasks,
                           .limit = event->is.request.limit,
                           .site_factor = event->is.site_factor,
                           .bid = terms->bid,
                           .hold = terms->bid * terms->hours};
    qbid_forecast_t *forecast = NULL;
    qbid_forecast_new(&forecast, NULL);
    qbid_profiler_submit(migration->state->profiler, migration->job,
                         event->is.time, forecast, &job.for_profiler, NULL);
    if (terms->highest > 0)
        job.for_strategy =
            repeat_bid(migration, event, qbid_forecast_wall_time(forecast));
    qbid_forecast_free(forecast);
    state_keep(migration->state->inherited, &job, sizeof job);
    migration->totals.submitted++;
}

static void repeat_end(migration_t *migration, const event_t *event,
                       inherited_job_t *job)
{
    state_t *state = migration->state;
    bool was_interrupted = event->is.ending == QBID_INTERRUPTED;
    double bid = job ? job->bid : was_interrupted ? 0 : event->is.terms.bid;
    double paid = bid > 0 ? charge(migration, event, bid) : 0;
    if (was_interrupted)
        return;

    qbid_outcome_t outcome = outcome_of(event);
    bool was_extended = job && job->limit > 0 &&
                        outcome.run_time > job->limit &&
                        event->is.request.limit != job->limit;
    if (job && !was_extended) {
        qbid_outcome_t of_task = outcome;
        of_task.task = (uint32_t)job->tasks_ended;
        qbid_profiler_finish_as(state->profiler, job->for_profiler,
                                event->texts[TEXT_ID], &of_task, NULL);
    }
    /* This is refused if the ticket has served. */
    if (outcome.run_time > 0)
        qbid_profiler_learn(state->profiler, migration->job, &outcome, NULL);
    if (!job)
        return;
    outcome.task = (uint32_t)job->tasks_ended;
    outcome.present |= QBID_OUTCOME_PAID;
    outcome.paid = paid;
    qbid_strategy_update(state_user(state, job->uid)->strategy,
                         job->for_strategy, &outcome, NULL);
    if (++job->tasks_ended >= job->tasks)
        inherited_job_drop(state, job);
}

/* An event that fails now failed in the same way when it was new. */
static void repeat(const event_t *event, void *data)
{
    migration_t *migration = data;
    state_t *state = migration->state;
    qbid_error_t ignored;
    if (event->is.sequence <= migration->totals.sequence ||
        !event_describe(event, migration->job, &ignored))
        return;
    inherited_job_t *job =
        g_hash_table_lookup(state->inherited, &event->is.key);
    if (job && job->uid != event->is.uid)
        job = NULL;
    qbid_outcome_t outcome = outcome_of(event);
    switch ((event_kind_t)event->is.kind) {
    case EVENT_SUBMIT:
        state_user(state, event->is.uid);
        repeat_submit(migration, event);
        break;
    case EVENT_END:
        repeat_end(migration, event, job);
        break;
    case EVENT_HISTORY:
        state_user(state, event->is.uid);
        migration->totals.imported +=
            qbid_profiler_replay(state->profiler, migration->job, &outcome,
                                 NULL, NULL) == QBID_OK;
        break;
    case EVENT_DROP:
        if (job)
            inherited_job_drop(state, job);
        break;
    case EVENT_CLUSTER:
        migration->totals.cluster = event->is.cluster;
        break;
    case EVENT_SYNCED:
        migration->totals.synced =
            fmax(migration->totals.synced, event->is.time);
        break;
    case EVENT_ADVANCE:
        qbid_profiler_advance(state->profiler, event->is.time, NULL);
        break;
    }
}

void inherited_job_drop(state_t *state, const inherited_job_t *job)
{
    qbid_profiler_cancel(state->profiler, job->for_profiler, NULL);
    qbid_strategy_cancel(state_user(state, job->uid)->strategy,
                         job->for_strategy, NULL);
    g_hash_table_remove(state->inherited, &job->key);
}

static bool hand_over(const migration_t *migration, qbid_error_t *err)
{
    state_t *state = migration->state;
    state->totals = (totals_t){.submitted = migration->totals.submitted,
                               .imported = migration->totals.imported,
                               .synced = migration->totals.synced};
    /* Its head start was at most half of PriorityMaxAge. */
    state->inherited_factor = (double)migration->totals.cluster.weight_age / 2;
    GHashTableIter iterator;
    void *value = NULL;
    g_hash_table_iter_init(&iterator, migration->balances);
    while (g_hash_table_iter_next(&iterator, NULL, &value)) {
        const balance_1_0_t *money = value;
        state_user(state, money->uid)->bids = money->bids;
        if (qbid_allowances_set_balance(
                state->allowances, uid_text(money->uid).text, money->balance,
                money->spent, money->updated, err) != QBID_OK)
            return false;
    }
    return true;
}

bool migrate(state_t *state, const config_t *config,
             const qbid_bundle_t *bundle, const char *journal,
             qbid_error_t *err)
{
    migration_t migration = {.state = state,
                             .config = config,
                             .balances = g_hash_table_new_full(
                                 g_int64_hash, g_int64_equal, NULL, g_free)};
    bool ok =
        qbid_job_new(&migration.job, err) == QBID_OK &&
        piece_get_record(bundle, "totals", &migration.totals,
                         sizeof migration.totals, err) &&
        piece_get_table(bundle, "tickets", state->inherited,
                        sizeof(inherited_job_t), sizeof(inherited_job_t),
                        err) &&
        piece_get_table(bundle, "purses", migration.balances,
                        sizeof(balance_1_0_t), sizeof(balance_1_0_t), err) &&
        journal_read(journal, repeat, &migration, err) &&
        hand_over(&migration, err);
    qbid_job_free(migration.job);
    g_hash_table_unref(migration.balances);
    return ok;
}
