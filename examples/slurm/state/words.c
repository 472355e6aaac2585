#include "slurm/state/words.h"

bool piece_put_record(qbid_bundle_t *bundle, const char *name,
                      const void *record, size_t size, qbid_error_t *err)
{
    void *bytes = g_malloc(size + 1);
    copy_words(bytes, record, size);
    qbid_status_t status = qbid_bundle_put(bundle, name, bytes, size, err);
    g_free(bytes);
    return status == QBID_OK;
}

bool piece_put_table(qbid_bundle_t *bundle, const char *name, GHashTable *table,
                     size_t saved, qbid_error_t *err)
{
    GByteArray *records = g_byte_array_new();
    GHashTableIter iterator;
    void *record = NULL;
    g_hash_table_iter_init(&iterator, table);
    while (g_hash_table_iter_next(&iterator, NULL, &record))
        g_byte_array_append(records, record, (guint)saved);
    bool ok = piece_put_record(bundle, name, records->data, records->len, err);
    g_byte_array_unref(records);
    return ok;
}

static bool malformed(const char *name, qbid_error_t *err)
{
    return fail(err, "the piece '%s' is missing or malformed", name);
}

bool piece_get_table(const qbid_bundle_t *bundle, const char *name,
                     GHashTable *table, size_t saved, size_t size,
                     qbid_error_t *err)
{
    size_t found = 0;
    const char *bytes = qbid_bundle_get(bundle, name, &found);
    if (!bytes || found % saved != 0)
        return malformed(name, err);
    for (size_t offset = 0; offset < found; offset += saved) {
        void *record = g_malloc0(size);
        copy_words(record, bytes + offset, saved);
        g_hash_table_replace(table, record, record);
    }
    return true;
}

bool piece_get_record(const qbid_bundle_t *bundle, const char *name,
                      void *record, size_t size, qbid_error_t *err)
{
    size_t found = 0;
    const void *bytes = qbid_bundle_get(bundle, name, &found);
    if (!bytes || found != size)
        return malformed(name, err);
    copy_words(record, bytes, size);
    return true;
}

bool piece_is(const qbid_bundle_t *bundle, const char *name, const char *text)
{
    size_t size = 0;
    const void *bytes = qbid_bundle_get(bundle, name, &size);
    return bytes && size == strlen(text) && memcmp(bytes, text, size) == 0;
}
