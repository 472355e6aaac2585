#include "custody.h"

#include "notices.h"
#include "shared.h"

#define LONGEST_RETRY (30 * G_TIME_SPAN_SECOND)
#define SNAPSHOT_INTERVAL G_TIME_SPAN_HOUR
#define LARGEST_JOURNAL (4 << 20) /* Some 20,000 events. */

/* Another process may hold the lock for a moment, as in a reconfigure. */
#define PATIENCE_WITH_LOCK (10 * G_TIME_SPAN_SECOND)

static void report(const qbid_error_t *err)
{
    notice_trouble(TOPIC_STATE, "%s. " UNCHANGED_UNTIL_MENDED, err->message);
}

bool custody_open(custody_t *custody, const config_t *config)
{
    if (custody->store || g_get_monotonic_time() < custody->retry_at)
        return false;
    qbid_error_t err;
    model_t *model = NULL;
    custody->store = store_open(config, &model, &err);
    gint64 now = g_get_monotonic_time();
    if (!custody->store) {
        gint64 closed_for = now - custody->closed_at;
        if (err.code != QBID_ERR_BUSY || closed_for > PATIENCE_WITH_LOCK) {
            report(&err);
            custody->retry_at = now + MIN(closed_for / 2, LONGEST_RETRY);
        }
        return false;
    }
    custody->snapshot_at = now + SNAPSHOT_INTERVAL;
    custody->spare = g_byte_array_new();
    model->journal = g_byte_array_new();
    shared_lock_for_keeper()->model = model;
    shared_unlock();
    return true;
}

void custody_close(custody_t *custody)
{
    shared_t *shared = shared_lock_for_keeper();
    model_t *model = shared->model;
    shared->model = NULL;
    shared_unlock();
    if (model) {
        g_byte_array_unref(model->journal);
        g_byte_array_unref(custody->spare);
        model_free(model);
    }
    store_close(custody->store);
    *custody = (custody_t){.closed_at = g_get_monotonic_time()};
}

static bool give_up(custody_t *custody, const qbid_error_t *err)
{
    report(err);
    custody_close(custody);
    custody->retry_at = custody->closed_at + G_TIME_SPAN_SECOND;
    return false;
}

bool custody_write(custody_t *custody)
{
    if (!custody->store)
        return false;
    model_t *model = shared_lock_for_keeper()->model;
    GByteArray *frames = model->journal;
    model->journal = custody->spare;
    shared_unlock();
    custody->spare = frames;

    qbid_error_t err;
    if (!store_append(custody->store, frames, &err))
        return give_up(custody, &err);
    /* Not at the opening, which on a full disk may succeed again and again. */
    if (frames->len && notice_over(TOPIC_STATE))
        notice_news("the state is being kept again");
    g_byte_array_set_size(frames, 0);
    return true;
}

static bool snapshot_is_due(const custody_t *custody)
{
    size_t size = store_journal_size(custody->store);
    return size > LARGEST_JOURNAL ||
           (size > 0 && g_get_monotonic_time() >= custody->snapshot_at);
}

bool custody_secure(custody_t *custody)
{
    qbid_error_t err;
    if (!custody_write(custody))
        return false;
    if (!snapshot_is_due(custody))
        return store_flush(custody->store, &err) || give_up(custody, &err);

    qbid_bundle_t *snapshot =
        snapshot_take(shared_lock_for_keeper()->model, &err);
    shared_unlock();
    custody->snapshot_at = g_get_monotonic_time() + SNAPSHOT_INTERVAL;
    return (snapshot && store_replace(custody->store, snapshot, &err)) ||
           give_up(custody, &err);
}
