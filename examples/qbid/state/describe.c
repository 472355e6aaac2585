#include "state/describe.h"

#include "common/errors.h"

#include <qbid/qbid.h>

#include <float.h>
#include <inttypes.h>
#include <math.h>

#define MAX_NESTING 4

/* The bytes being described, and where their facts and errors go. */
typedef struct subject {
    const char *path;
    const void *bytes;
    size_t size;
    json_t *facts;
    int depth; /* Of bundles around it. */
    qbid_error_t err;
} subject_t;

static void describe(subject_t *subject);

static void check(const subject_t *subject, qbid_status_t status)
{
    if (status != QBID_OK)
        die_input("%s: %s", subject->path, subject->err.message);
}

static void set_count(json_t *facts, const char *key, uint64_t count)
{
    set_figure(facts, key, (double)count);
}

static void add_scores(json_t *facts, const qbid_profiler_info_t *info)
{
    if (info->learned) {
        set_figure(facts, "last_end", info->last_end);
        set_figure(facts, "accuracy", info->accuracy);
        set_figure(facts, "mae", info->mean_error);
        set_figure(facts, "coverage", info->coverage);
    }
    if (info->requested) {
        set_figure(facts, "request_accuracy", info->request_accuracy);
        set_figure(facts, "tightness", info->tightness);
    }
}

static void describe_profiler(subject_t *subject)
{
    json_t *facts = subject->facts;
    qbid_error_t *err = &subject->err;
    qbid_profiler_t *profiler = NULL;
    qbid_profiler_info_t info = {.size = sizeof info};
    check(subject,
          qbid_profiler_load(subject->bytes, subject->size, &profiler, err));
    check(subject, qbid_profiler_advance(profiler, INFINITY, err));
    check(subject, qbid_profiler_info(profiler, &info, err));
    set_text(facts, "model", qbid_profiler_model(profiler));
    set_count(facts, "users", info.users);
    set_count(facts, "jobs", info.submitted);
    set_count(facts, "learned", info.learned);
    set_count(facts, "in_flight", info.in_flight);
    set_count(facts, "never_ran", info.never_ran);
    set_count(facts, "forgotten", info.forgotten);
    set_count(facts, "forgotten_users", info.forgotten_users);
    if (info.horizon > -DBL_MAX)
        set_figure(facts, "horizon", info.horizon);
    add_scores(facts, &info);
    set_count(facts, "shared_bytes", info.shared_bytes);
    set_count(facts, "user_bytes", info.user_bytes);
    set_count(facts, "ticket_bytes", info.ticket_bytes);

    check(subject, qbid_profiler_memory_info(profiler, &info, err));
    if (info.learned) {
        set_count(facts, "memory_learned", info.learned);
        set_figure(facts, "memory_accuracy", info.accuracy);
    }

    json_t *options = json_object();
    qbid_option_info_t option = {.size = sizeof option};
    for (size_t i = 0;
         qbid_profiler_setting(profiler, i, &option, err) == QBID_OK; i++)
        set_text(options, option.name, option.fallback);
    json_object_set_new(facts, "options", options);
    qbid_profiler_free(profiler);
}

typedef struct listing {
    const qbid_qtable_t *table;
    json_t *rows;
    uint64_t updates;
    qbid_qentry_t best; /* In the state of the latest row. */
} listing_t;

static bool list_entry(const qbid_qentry_t *entry, void *data)
{
    listing_t *listing = data;
    if (!listing->best.visits || listing->best.state != entry->state)
        qbid_qtable_best_action(listing->table, entry->state, &listing->best,
                                NULL);
    char state[24]; /* As text, since JSON's numbers do not hold 64 bits. */
    g_snprintf(state, sizeof state, "%" PRIu64, entry->state);
    const char *name = qbid_qtable_state_name(listing->table, entry->state);
    json_t *row = json_object();
    set_text(row, "state", state);
    set_text(row, "class", *name ? name : NULL);
    set_count(row, "action", entry->action);
    set_figure(row, "value", entry->value);
    set_count(row, "visits", entry->visits);
    json_object_set_new(row, "best",
                        json_boolean(entry->action == listing->best.action));
    json_array_append_new(listing->rows, row);
    listing->updates += entry->visits;
    return true;
}

static void add_qtable(json_t *facts, const qbid_qtable_t *table)
{
    listing_t listing = {table, json_array(), .best.size = sizeof listing.best};
    qbid_qtable_each(table, list_entry, &listing);
    set_count(facts, "states", qbid_qtable_states(table));
    set_count(facts, "entries", json_array_size(listing.rows));
    set_count(facts, "updates", listing.updates);
    json_object_set_new(facts, "table", listing.rows);
}

static void describe_qtable(subject_t *subject)
{
    qbid_qtable_t *table = NULL;
    check(subject, qbid_qtable_load(subject->bytes, subject->size, &table,
                                    &subject->err));
    add_qtable(subject->facts, table);
    qbid_qtable_free(table);
}

static void describe_strategy(subject_t *subject)
{
    json_t *facts = subject->facts;
    qbid_strategy_t *strategy = NULL;
    qbid_strategy_info_t info = {.size = sizeof info};
    check(subject, qbid_strategy_load(subject->bytes, subject->size, &strategy,
                                      &subject->err));
    check(subject, qbid_strategy_info(strategy, &info, &subject->err));
    set_text(facts, "strategy", info.name);
    set_text(facts, "side", info.sells ? "seller" : "buyer");
    set_count(facts, "bids", info.bids);
    set_count(facts, "learned", info.learned);
    set_count(facts, "in_flight", info.tickets);
    set_count(facts, "forgotten", info.expired);
    if (isfinite(info.budget)) {
        set_figure(facts, "budget", info.budget);
        set_figure(facts, "committed", info.committed);
    }
    if (info.money_value != 1)
        set_figure(facts, "money_value", info.money_value);
    if (qbid_strategy_qtable(strategy))
        add_qtable(facts, qbid_strategy_qtable(strategy));
    qbid_strategy_free(strategy);
}

static void describe_planner(subject_t *subject)
{
    qbid_planner_t *planner = NULL;
    check(subject, qbid_planner_load(subject->bytes, subject->size, &planner,
                                     &subject->err));
    qbid_planner_info_t info = {.size = sizeof info};
    check(subject, qbid_planner_info(planner, &info, &subject->err));
    set_text(subject->facts, "planner", info.name);
    set_figure(subject->facts, "cpus", info.cpus);
    set_count(subject->facts, "users", info.users);
    set_count(subject->facts, "waiting", info.waiting + info.held);
    set_count(subject->facts, "running", info.running);
    qbid_planner_free(planner);
}

static void describe_valuation(subject_t *subject)
{
    qbid_valuation_t *valuation = NULL;
    qbid_estimate_t estimate = {.size = sizeof estimate};
    check(subject, qbid_valuation_load(subject->bytes, subject->size,
                                       &valuation, &subject->err));
    check(subject,
          qbid_valuation_estimate(valuation, &estimate, &subject->err));
    set_count(subject->facts, "decisions", estimate.decisions);
    set_figure(subject->facts, "valuation", estimate.valuation);
    set_figure(subject->facts, "low", estimate.low);
    set_figure(subject->facts, "high", estimate.high);
    qbid_valuation_free(valuation);
}

static void describe_advisor(subject_t *subject)
{
    qbid_advisor_t *advisor = NULL;
    qbid_advisor_info_t info = {.size = sizeof info};
    check(subject, qbid_advisor_load(subject->bytes, subject->size, &advisor,
                                     &subject->err));
    check(subject, qbid_advisor_info(advisor, &info, &subject->err));
    set_count(subject->facts, "kinds", info.kinds);
    set_count(subject->facts, "advised", info.advised);
    set_count(subject->facts, "too_little", info.cut_short);
    if (info.last_end != 0)
        set_figure(subject->facts, "last_end", info.last_end);
    qbid_advisor_free(advisor);
}

/* At time 0 no income is due, so each balance is as at its last change. */
static void add_balances(subject_t *subject,
                         const qbid_allowances_t *allowances)
{
    json_t *rows = json_array();
    const char *user = NULL;
    while ((user = qbid_allowances_user(allowances, json_array_size(rows)))) {
        qbid_balance_t balance = {.size = sizeof balance};
        check(subject, qbid_allowances_balance(allowances, user, 0, &balance,
                                               &subject->err));
        json_t *row = json_object();
        set_text(row, "user", user);
        set_figure(row, "available", balance.available);
        set_figure(row, "held", balance.held);
        set_figure(row, "spent", balance.spent);
        set_figure(row, "income", balance.income);
        json_array_append_new(rows, row);
    }
    set_count(subject->facts, "users", json_array_size(rows));
    json_object_set_new(subject->facts, "balances", rows);
}

static void describe_allowances(subject_t *subject)
{
    qbid_allowances_t *allowances = NULL;
    check(subject, qbid_allowances_load(subject->bytes, subject->size,
                                        &allowances, &subject->err));
    add_balances(subject, allowances);
    qbid_allowances_free(allowances);
}

static void describe_market(subject_t *subject)
{
    qbid_market_t *market = NULL;
    check(subject, qbid_market_load(subject->bytes, subject->size, &market,
                                    &subject->err));
    set_text(subject->facts, "mechanism", qbid_market_mechanism(market));
    set_figure(subject->facts, "clock", qbid_market_now(market));
    if (qbid_market_allowances(market))
        add_balances(subject, qbid_market_allowances(market));
    qbid_market_free(market);
}

static void describe_steering(subject_t *subject)
{
    qbid_steering_t *steering = NULL;
    qbid_steering_info_t info = {.size = sizeof info};
    check(subject, qbid_steering_load(subject->bytes, subject->size, &steering,
                                      &subject->err));
    check(subject, qbid_steering_info(steering, &info, &subject->err));
    set_count(subject->facts, "chosen", info.chosen);
    set_count(subject->facts, "chosen_started", info.started);
    set_count(subject->facts, "overruns", info.overruns);
    qbid_steering_free(steering);
}

/* A tracker has no figures, but loading it checks that it is whole. */
static void describe_tracker(subject_t *subject)
{
    qbid_tracker_t *tracker = NULL;
    check(subject, qbid_tracker_load(subject->bytes, subject->size, &tracker,
                                     &subject->err));
    qbid_tracker_free(tracker);
}

static void describe_waits(subject_t *subject)
{
    qbid_waits_t *waits = NULL;
    qbid_waits_info_t info = {.size = sizeof info};
    check(subject, qbid_waits_load(subject->bytes, subject->size, &waits,
                                   &subject->err));
    check(subject, qbid_waits_info(waits, &info, &subject->err));
    set_count(subject->facts, "waiting", info.waiting);
    set_count(subject->facts, "running", info.running);
    set_count(subject->facts, "started", info.started);
    set_count(subject->facts, "covered", info.covered);
    qbid_waits_free(waits);
}

/* A piece is either state or the host's own data. */
static json_t *describe_piece(const subject_t *outer,
                              const qbid_bundle_t *bundle, const char *name)
{
    char *path = g_strdup_printf("%s, piece '%s'", outer->path, name);
    subject_t piece = {
        .path = path, .facts = json_object(), .depth = outer->depth + 1};
    piece.bytes = qbid_bundle_get(bundle, name, &piece.size);
    set_text(piece.facts, "name", name);
    qbid_state_info_t info = {.size = sizeof info};
    if (piece.depth <= MAX_NESTING &&
        qbid_state_inspect(piece.bytes, piece.size, &info, NULL) == QBID_OK) {
        describe(&piece);
    } else {
        set_text(piece.facts, "kind", "data");
        set_count(piece.facts, "bytes", piece.size);
    }
    g_free(path);
    return piece.facts;
}

static void describe_bundle(subject_t *subject)
{
    qbid_bundle_t *bundle = NULL;
    check(subject, qbid_bundle_load(subject->bytes, subject->size, &bundle,
                                    &subject->err));
    json_t *pieces = json_array();
    for (size_t i = 0; qbid_bundle_name(bundle, i); i++)
        json_array_append_new(
            pieces,
            describe_piece(subject, bundle, qbid_bundle_name(bundle, i)));
    json_object_set_new(subject->facts, "pieces", pieces);
    qbid_bundle_free(bundle);
}

static void describe(subject_t *subject)
{
    static void (*const describers[])(subject_t *) = {
        [QBID_STATE_PROFILER] = describe_profiler,
        [QBID_STATE_QTABLE] = describe_qtable,
        [QBID_STATE_STRATEGY] = describe_strategy,
        [QBID_STATE_PLANNER] = describe_planner,
        [QBID_STATE_VALUATION] = describe_valuation,
        [QBID_STATE_BUNDLE] = describe_bundle,
        [QBID_STATE_WAITS] = describe_waits,
        [QBID_STATE_TRACKER] = describe_tracker,
        [QBID_STATE_STEERING] = describe_steering,
        [QBID_STATE_MARKET] = describe_market,
        [QBID_STATE_ALLOWANCES] = describe_allowances,
        [QBID_STATE_ADVISOR] = describe_advisor};
    qbid_state_info_t info = {.size = sizeof info};
    check(subject, qbid_state_inspect(subject->bytes, subject->size, &info,
                                      &subject->err));
    set_text(subject->facts, "kind",
             qbid_state_kind_name((qbid_state_kind_t)info.kind));
    set_count(subject->facts, "format", info.version);
    set_count(subject->facts, "bytes", subject->size);
    /* A later library may know kinds that this program does not. */
    if ((size_t)info.kind < G_N_ELEMENTS(describers) && describers[info.kind])
        describers[info.kind](subject);
}

json_t *describe_state(const char *path, const void *bytes, size_t size)
{
    subject_t subject = {path, bytes, size, json_object()};
    describe(&subject);
    return subject.facts;
}
