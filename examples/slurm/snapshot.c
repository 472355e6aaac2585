#include "snapshot.h"

#include "words.h"

#include <inttypes.h>
#include <string.h>

#define LAYOUT "slurm adapter 1"

_Static_assert(sizeof(totals_t) == WORDS(7) && sizeof(ticket_t) == WORDS(11) &&
                   sizeof(purse_t) == WORDS(6),
               "other records need another LAYOUT");

typedef struct piece_name {
    char text[sizeof "strategy-18446744073709551615"];
} piece_name_t;

static piece_name_t strategy_piece(const account_t *account)
{
    piece_name_t name;
    g_snprintf(name.text, sizeof name.text, "strategy-%" PRIu64,
               account->purse.uid);
    return name;
}

static bool put(qbid_bundle_t *bundle, const char *name, const void *bytes,
                size_t size, qbid_error_t *err)
{
    return qbid_bundle_put(bundle, name, size ? bytes : "", size, err) ==
           QBID_OK;
}

/* Saves the first `size` bytes of each of a table's values. */
static bool put_records(qbid_bundle_t *bundle, const char *name,
                        GHashTable *table, guint size, qbid_error_t *err)
{
    GByteArray *records =
        g_byte_array_sized_new(g_hash_table_size(table) * size);
    GHashTableIter iterator;
    void *record = NULL;
    g_hash_table_iter_init(&iterator, table);
    while (g_hash_table_iter_next(&iterator, NULL, &record))
        g_byte_array_append(records, record, size);
    copy_words(records->data, records->data, records->len);
    bool ok = put(bundle, name, records->data, records->len, err);
    g_byte_array_unref(records);
    return ok;
}

static bool put_strategy(qbid_bundle_t *bundle, const account_t *account,
                         qbid_error_t *err)
{
    if (!account->strategy)
        return true;
    void *bytes = NULL;
    size_t size = 0;
    piece_name_t name = strategy_piece(account);
    bool ok =
        qbid_strategy_save(account->strategy, &bytes, &size, err) == QBID_OK &&
        put(bundle, name.text, bytes, size, err);
    qbid_free(bytes);
    return ok;
}

static bool put_learners(qbid_bundle_t *bundle, const model_t *model,
                         qbid_error_t *err)
{
    void *bytes = NULL;
    size_t size = 0;
    bool ok =
        qbid_profiler_save(model->profiler, &bytes, &size, err) == QBID_OK &&
        put(bundle, "profiler", bytes, size, err);
    qbid_free(bytes);

    GHashTableIter iterator;
    void *account = NULL;
    g_hash_table_iter_init(&iterator, model->accounts);
    while (ok && g_hash_table_iter_next(&iterator, NULL, &account))
        ok = put_strategy(bundle, account, err);
    return ok;
}

qbid_bundle_t *snapshot_take(const model_t *model, qbid_error_t *err)
{
    totals_t totals;
    copy_words(&totals, &model->totals, sizeof totals);
    qbid_bundle_t *bundle = NULL;
    if (qbid_bundle_new(&bundle, err) == QBID_OK &&
        put(bundle, "layout", LAYOUT, strlen(LAYOUT), err) &&
        put(bundle, "totals", &totals, sizeof totals, err) &&
        put(bundle, "made-with", model->made_with, strlen(model->made_with),
            err) &&
        put_records(bundle, "tickets", model->tickets, sizeof(ticket_t), err) &&
        put_records(bundle, "purses", model->accounts, sizeof(purse_t), err) &&
        put_learners(bundle, model, err))
        return bundle;
    qbid_bundle_free(bundle);
    return NULL;
}

typedef struct records {
    const char *bytes;
    size_t count;
} records_t;

static bool get_records(const qbid_bundle_t *bundle, const char *name,
                        size_t record_size, records_t *records,
                        qbid_error_t *err)
{
    size_t size = 0;
    records->bytes = qbid_bundle_get(bundle, name, &size);
    records->count = size / record_size;
    return (records->bytes && size % record_size == 0) ||
           fail(err, "the piece '%s' is missing or malformed", name);
}

static bool get_totals(const qbid_bundle_t *bundle, model_t *model,
                       qbid_error_t *err)
{
    records_t totals, made_with;
    if (!get_records(bundle, "totals", sizeof model->totals, &totals, err) ||
        !get_records(bundle, "made-with", 1, &made_with, err))
        return false;
    if (totals.count != 1)
        return fail(err, "the piece 'totals' is malformed");
    copy_words(&model->totals, totals.bytes, sizeof model->totals);
    model->made_with = g_strndup(made_with.bytes, made_with.count);
    return true;
}

static bool get_tickets(const qbid_bundle_t *bundle, model_t *model,
                        qbid_error_t *err)
{
    records_t tickets;
    if (!get_records(bundle, "tickets", sizeof(ticket_t), &tickets, err))
        return false;
    for (size_t i = 0; i < tickets.count; i++) {
        ticket_t *ticket = g_new(ticket_t, 1);
        copy_words(ticket, tickets.bytes + i * sizeof *ticket, sizeof *ticket);
        g_hash_table_replace(model->tickets, &ticket->key, ticket);
    }
    return true;
}

static bool get_accounts(const qbid_bundle_t *bundle, model_t *model,
                         qbid_error_t *err)
{
    records_t purses;
    if (!get_records(bundle, "purses", sizeof(purse_t), &purses, err))
        return false;
    for (size_t i = 0; i < purses.count; i++) {
        account_t *account = g_new0(account_t, 1);
        copy_words(&account->purse, purses.bytes + i * sizeof(purse_t),
                   sizeof(purse_t));
        g_hash_table_replace(model->accounts, &account->purse.uid, account);

        size_t size = 0;
        piece_name_t name = strategy_piece(account);
        const void *bytes = qbid_bundle_get(bundle, name.text, &size);
        if (bytes &&
            qbid_strategy_load(bytes, size, &account->strategy, err) != QBID_OK)
            return false;
    }
    return true;
}

static bool check_layout(const qbid_bundle_t *bundle, qbid_error_t *err)
{
    size_t size = 0;
    const void *layout = qbid_bundle_get(bundle, "layout", &size);
    return (layout && size == strlen(LAYOUT) &&
            memcmp(layout, LAYOUT, size) == 0) ||
           fail(err,
                "not a state of the Slurm adapter, or from a newer release");
}

model_t *snapshot_restore(const qbid_bundle_t *bundle, qbid_error_t *err)
{
    records_t saved;
    qbid_profiler_t *profiler = NULL;
    if (!check_layout(bundle, err) ||
        !get_records(bundle, "profiler", 1, &saved, err) ||
        qbid_profiler_load(saved.bytes, saved.count, &profiler, err) != QBID_OK)
        return NULL;
    model_t *model = model_around(profiler, err);
    if (model && get_totals(bundle, model, err) &&
        get_tickets(bundle, model, err) && get_accounts(bundle, model, err))
        return model;
    model_free(model);
    return NULL;
}
