#include "slurm/state/store.h"

#include "slurm/state/migration.h"
#include "slurm/state/words.h"

#include <inttypes.h>
#include <stddef.h>
#include <time.h>
#include <unistd.h>

#define LAYOUT_STEM "slurm adapter "
#define LAYOUT LAYOUT_STEM "2"
#define JOURNAL_SUFFIX ".journal"
#define STRATEGY_STEM "strategy-"
#define SAVED_USER_SIZE offsetof(user_t, strategy)
#define LOCK_POLL_MICROSECONDS 20000

_Static_assert(sizeof(totals_t) == WORDS(6) && SAVED_USER_SIZE == WORDS(2) &&
                   sizeof(open_bid_t) == WORDS(5),
               "other records need another LAYOUT");

typedef struct saved {
    void *bytes;
    size_t size;
} saved_t;

/* Adds what a _save call gave, if that succeeded, and frees it. */
static bool put_saved(qbid_bundle_t *bundle, const char *name,
                      qbid_status_t status, saved_t *saved, qbid_error_t *err)
{
    if (status != QBID_OK)
        return false;
    status = qbid_bundle_put(bundle, name, saved->bytes, saved->size, err);
    qbid_free(saved->bytes);
    return status == QBID_OK;
}

#define PUT_HANDLE(name, save, handle)                                    \
    put_saved(bundle, name, save(handle, &saved.bytes, &saved.size, err), \
              &saved, err)

static bool put_handles(qbid_bundle_t *bundle, const state_t *state,
                        qbid_error_t *err)
{
    saved_t saved = {0};
    bool ok = PUT_HANDLE("profiler", qbid_profiler_save, state->profiler) &&
              PUT_HANDLE("tracker", qbid_tracker_save, state->tracker) &&
              PUT_HANDLE("waits", qbid_waits_save, state->waits) &&
              PUT_HANDLE("steering", qbid_steering_save, state->steering) &&
              PUT_HANDLE("allowances", qbid_allowances_save, state->allowances);
    GHashTableIter iterator;
    void *value = NULL;
    g_hash_table_iter_init(&iterator, state->users);
    while (ok && g_hash_table_iter_next(&iterator, NULL, &value)) {
        const user_t *user = value;
        char *name = g_strdup_printf(STRATEGY_STEM "%" PRIu64, user->uid);
        ok = !user->strategy ||
             PUT_HANDLE(name, qbid_strategy_save, user->strategy);
        g_free(name);
    }
    return ok;
}

static bool put_text(qbid_bundle_t *bundle, const char *name, const char *text,
                     qbid_error_t *err)
{
    return qbid_bundle_put(bundle, name, text, strlen(text), err) == QBID_OK;
}

bool store_write(const config_t *config, const state_t *state,
                 qbid_error_t *err)
{
    qbid_bundle_t *bundle = NULL;
    bool ok =
        qbid_bundle_new(&bundle, err) == QBID_OK &&
        put_text(bundle, "layout", LAYOUT, err) &&
        put_text(bundle, "made-with", state->made_with, err) &&
        piece_put_record(bundle, "totals", &state->totals, sizeof state->totals,
                         err) &&
        piece_put_table(bundle, "users", state->users, SAVED_USER_SIZE, err) &&
        piece_put_table(bundle, "bids", state->bids, sizeof(open_bid_t), err) &&
        piece_put_table(bundle, "inherited", state->inherited,
                        sizeof(inherited_job_t), err) &&
        piece_put_record(bundle, "inherited-factor", &state->inherited_factor,
                         WORDS(1), err) &&
        put_handles(bundle, state, err) &&
        qbid_bundle_save_file(bundle, config->state, err) == QBID_OK;
    qbid_bundle_free(bundle);
    /* The file now holds all that a journal of release 1.0 had. */
    char *journal = store_path(config, JOURNAL_SUFFIX);
    if (ok)
        unlink(journal);
    g_free(journal);
    return ok;
}

static bool find_piece(const qbid_bundle_t *bundle, const char *name,
                       saved_t *saved, qbid_error_t *err)
{
    saved->bytes = (void *)qbid_bundle_get(bundle, name, &saved->size);
    return saved->bytes || fail(err, "the piece '%s' is missing", name);
}

#define GET_HANDLE(name, kind, handle)                                  \
    (qbid_##kind##_free(handle), (handle) = NULL,                       \
     find_piece(bundle, name, &saved, err) &&                           \
         qbid_##kind##_load(saved.bytes, saved.size, &(handle), err) == \
             QBID_OK)

static bool get_strategies(const qbid_bundle_t *bundle, state_t *state,
                           qbid_error_t *err)
{
    saved_t saved;
    const char *name = NULL;
    for (size_t i = 0; (name = qbid_bundle_name(bundle, i)); i++) {
        if (!g_str_has_prefix(name, STRATEGY_STEM))
            continue;
        user_t *user = state_user(
            state, g_ascii_strtoull(name + strlen(STRATEGY_STEM), NULL, 10));
        if (!GET_HANDLE(name, strategy, user->strategy))
            return false;
    }
    return true;
}

static bool get_this_layout(const qbid_bundle_t *bundle, state_t *state,
                            qbid_error_t *err)
{
    saved_t saved;
    return piece_get_record(bundle, "totals", &state->totals,
                            sizeof state->totals, err) &&
           piece_get_table(bundle, "users", state->users, SAVED_USER_SIZE,
                           sizeof(user_t), err) &&
           piece_get_table(bundle, "bids", state->bids, sizeof(open_bid_t),
                           sizeof(open_bid_t), err) &&
           piece_get_table(bundle, "inherited", state->inherited,
                           sizeof(inherited_job_t), sizeof(inherited_job_t),
                           err) &&
           piece_get_record(bundle, "inherited-factor",
                            &state->inherited_factor, WORDS(1), err) &&
           GET_HANDLE("tracker", tracker, state->tracker) &&
           GET_HANDLE("waits", waits, state->waits) &&
           GET_HANDLE("steering", steering, state->steering) &&
           GET_HANDLE("allowances", allowances, state->allowances) &&
           get_strategies(bundle, state, err);
}

static bool has_adapters_layout(const qbid_bundle_t *bundle)
{
    size_t size = 0;
    const void *layout = qbid_bundle_get(bundle, "layout", &size);
    return layout && size > strlen(LAYOUT_STEM) &&
           memcmp(layout, LAYOUT_STEM, strlen(LAYOUT_STEM)) == 0;
}

static bool restore(const qbid_bundle_t *bundle, const config_t *config,
                    state_t *state, qbid_error_t *err)
{
    bool is_old = piece_is(bundle, "layout", LAYOUT_1_0);
    if (!is_old && !piece_is(bundle, "layout", LAYOUT))
        return fail(err, has_adapters_layout(bundle)
                             ? "the state is from a later release of libqbid"
                             : "not a state of the Slurm adapter");
    saved_t saved;
    if (!GET_HANDLE("profiler", profiler, state->profiler) ||
        !find_piece(bundle, "made-with", &saved, err))
        return false;
    g_free(state->made_with);
    state->made_with = g_strndup(saved.bytes, saved.size);
    if (!is_old)
        return get_this_layout(bundle, state, err) &&
               state_configure(state, config, (double)time(NULL), err);

    char *journal = store_path(config, JOURNAL_SUFFIX);
    bool ok = get_strategies(bundle, state, err) &&
              state_configure(state, config, 0, err) &&
              migrate(state, config, bundle, journal, err);
    g_free(journal);
    return ok;
}

state_t *store_read(const config_t *config, qbid_error_t *err)
{
    qbid_bundle_t *bundle = NULL;
    qbid_status_t status = qbid_bundle_load_file(config->state, &bundle, err);
    if (status != QBID_OK && status != QBID_ERR_NOT_FOUND)
        return NULL;
    state_t *state = state_new(config, (double)time(NULL), err);
    if (state && bundle && !restore(bundle, config, state, err)) {
        fail_at(err, config->state);
        g_clear_pointer(&state, state_free);
    }
    qbid_bundle_free(bundle);
    return state;
}

static bool fold_journal(const char *path, qbid_bundle_t *bundle,
                         qbid_error_t *err)
{
    config_t *config = config_load(NULL, err);
    if (!config)
        return false;
    g_free(config->state);
    config->state = g_strdup(path);
    state_t *state = store_read(config, err);
    saved_t saved = {0};
    bool ok =
        state && PUT_HANDLE("profiler", qbid_profiler_save, state->profiler);
    state_free(state);
    config_free(config);
    return ok;
}

qbid_status_t store_read_any(const char *path, void **bytes, size_t *size,
                             bool *is_adapters, qbid_error_t *err)
{
    qbid_bundle_t *bundle = NULL;
    qbid_status_t status = qbid_state_read(path, bytes, size, err);
    bool is_bundle = status == QBID_OK &&
                     qbid_bundle_load(*bytes, *size, &bundle, NULL) == QBID_OK;
    if (is_adapters)
        *is_adapters = is_bundle && has_adapters_layout(bundle);
    if (is_bundle && piece_is(bundle, "layout", LAYOUT_1_0)) {
        qbid_free(*bytes);
        status = fold_journal(path, bundle, err)
                     ? qbid_bundle_save(bundle, bytes, size, err)
                     : QBID_ERR_FORMAT;
    }
    qbid_bundle_free(bundle);
    return status;
}

bool store_has_journal(const config_t *config)
{
    char *journal = store_path(config, JOURNAL_SUFFIX);
    bool exists = g_file_test(journal, G_FILE_TEST_EXISTS);
    g_free(journal);
    return exists;
}

char *store_path(const config_t *config, const char *suffix)
{
    return g_strconcat(config->state, suffix, NULL);
}

qbid_state_lock_t *store_lock(const config_t *config, const char *suffix,
                              double seconds, qbid_error_t *err)
{
    char *path = store_path(config, suffix);
    gint64 deadline =
        g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
    qbid_state_lock_t *lock = NULL;
    while (qbid_state_lock(path, false, &lock, err) == QBID_ERR_BUSY &&
           g_get_monotonic_time() < deadline)
        g_usleep(LOCK_POLL_MICROSECONDS);
    g_free(path);
    return lock;
}

bool store_is_locked(const config_t *config, const char *suffix)
{
    qbid_error_t err;
    qbid_state_lock_t *lock = store_lock(config, suffix, 0, &err);
    qbid_state_unlock(lock);
    return !lock && err.code == QBID_ERR_BUSY;
}
