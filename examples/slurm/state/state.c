#include "slurm/state/state.h"

#include "qbid/common/time_zone.h"

#include <inttypes.h>
#include <string.h>

#define LARGEST_BALANCE 1e18

static void free_user(void *user)
{
    qbid_strategy_free(((user_t *)user)->strategy);
    g_free(user);
}

static GHashTable *new_table(GDestroyNotify release)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, release);
}

state_t *state_new(const config_t *config, double now, qbid_error_t *err)
{
    state_t *state = g_new(state_t, 1);
    *state = (state_t){.made_with = g_strdup(config->model_summary),
                       .totals.synced = now,
                       .users = new_table(free_user),
                       .bids = new_table(g_free),
                       .inherited = new_table(g_free)};
    if (qbid_profiler_new(config->model, config->model_options,
                          &state->profiler, err) == QBID_OK &&
        qbid_tracker_new(&state->tracker, err) == QBID_OK &&
        qbid_waits_new(NULL, &state->waits, err) == QBID_OK &&
        qbid_steering_new(NULL, &state->steering, err) == QBID_OK &&
        qbid_allowances_new(NULL, &state->allowances, err) == QBID_OK &&
        state_configure(state, config, 0, err))
        return state;
    state_free(state);
    return NULL;
}

void state_free(state_t *state)
{
    if (!state)
        return;
    g_hash_table_unref(state->inherited);
    g_hash_table_unref(state->bids);
    g_hash_table_unref(state->users);
    g_free(state->made_with);
    qbid_allowances_free(state->allowances);
    qbid_steering_free(state->steering);
    qbid_waits_free(state->waits);
    qbid_tracker_free(state->tracker);
    qbid_profiler_free(state->profiler);
    g_free(state);
}

bool state_configure(state_t *state, const config_t *config, double now,
                     qbid_error_t *err)
{
    qbid_profiler_set_time_zone(state->profiler, time_zone_offset,
                                time_zone_local());
    qbid_waits_set_time_zone(state->waits, time_zone_offset, time_zone_local());
    /* Balances are kept while there is no allowance. */
    return qbid_steering_configure(state->steering, config->steering, err) ==
               QBID_OK &&
           qbid_allowances_set(state->allowances, NULL, config->allowance,
                               config->allowance > 0 ? config->savings
                                                     : LARGEST_BALANCE,
                               now, err) == QBID_OK;
}

void *state_keep(GHashTable *table, const void *record, size_t size)
{
    void *kept = memcpy(g_malloc(size), record, size);
    g_hash_table_replace(table, kept, kept);
    return kept;
}

user_t *state_user(state_t *state, uint64_t uid)
{
    user_t *user = g_hash_table_lookup(state->users, &uid);
    return user ? user
                : state_keep(state->users, &(user_t){.uid = uid}, sizeof *user);
}

uid_text_t uid_text(uint64_t uid)
{
    uid_text_t name;
    g_snprintf(name.text, sizeof name.text, "%" PRIu64, uid);
    return name;
}
