#include "store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct store {
    char *path, *journal_path;
    qbid_state_lock_t *lock;
    int journal; /* -1 before the first snapshot. */
    size_t journal_size, flushed_size;
};

typedef struct replay {
    model_t *model;
    const config_t *config;
} replay_t;

static char *journal_path_of(const config_t *config)
{
    return g_strconcat(config->state, ".journal", NULL);
}

static model_t *read_snapshot(const config_t *config, qbid_error_t *err)
{
    void *bytes = NULL;
    size_t size = 0;
    qbid_status_t status = qbid_state_read(config->state, &bytes, &size, err);
    if (status == QBID_ERR_NOT_FOUND)
        return model_new(config, (double)time(NULL), err);
    if (status != QBID_OK)
        return NULL;

    qbid_bundle_t *bundle = NULL;
    status = qbid_bundle_load(bytes, size, &bundle, err);
    qbid_free(bytes);
    model_t *model = status == QBID_OK ? snapshot_restore(bundle, err) : NULL;
    qbid_bundle_free(bundle);
    if (!model)
        fail_at(err, config->state);
    return model;
}

/* An event that fails now failed in the same way when it was new. */
static bool replay_event(event_t *event, void *data)
{
    const replay_t *replay = data;
    totals_t *totals = &replay->model->totals;
    uint64_t sequence = event->is.sequence;
    if (sequence > totals->sequence) {
        qbid_error_t ignored;
        model_apply(replay->model, replay->config, event, &ignored);
        totals->sequence = sequence;
    }
    return true;
}

/*
 * The journal is opened first. If the writer then replaces both files, the new
 * snapshot holds all that is in the old journal.
 */
static model_t *read_both(const config_t *config, const char *journal_path,
                          qbid_error_t *err)
{
    int journal = open(journal_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (journal < 0 && errno != ENOENT) {
        fail_system(err, journal_path, "read");
        return NULL;
    }
    model_t *model = read_snapshot(config, err);
    if (journal < 0)
        return model;
    if (!model) {
        close(journal);
        return NULL;
    }
    replay_t replay = {model, config};
    if (events_read(journal, journal_path, replay_event, &replay, err))
        return model;
    model_free(model);
    return NULL;
}

model_t *store_read(const config_t *config, qbid_error_t *err)
{
    char *journal_path = journal_path_of(config);
    model_t *model = read_both(config, journal_path, err);
    g_free(journal_path);
    return model;
}

static bool start_journal(store_t *store, qbid_error_t *err)
{
    if (store->journal >= 0)
        close(store->journal);
    store->journal = -1;
    store->journal_size = store->flushed_size = 0;
    if (unlink(store->journal_path) == 0 || errno == ENOENT)
        store->journal =
            open(store->journal_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                 S_IRUSR | S_IWUSR);
    return store->journal >= 0 ||
           fail_system(err, store->journal_path, "write");
}

bool store_replace(store_t *store, qbid_bundle_t *snapshot, qbid_error_t *err)
{
    void *bytes = NULL;
    size_t size = 0;
    qbid_status_t status = qbid_bundle_save(snapshot, &bytes, &size, err);
    qbid_bundle_free(snapshot);
    if (status == QBID_OK)
        status = qbid_state_write(store->path, bytes, size, err);
    qbid_free(bytes);
    return status == QBID_OK && start_journal(store, err);
}

store_t *store_open(const config_t *config, model_t **model, qbid_error_t *err)
{
    store_t *store = g_new(store_t, 1);
    *store = (store_t){.path = g_strdup(config->state),
                       .journal_path = journal_path_of(config),
                       .journal = -1};
    model_t *found = NULL;
    if (qbid_state_lock(store->path, false, &store->lock, err) == QBID_OK)
        found = store_read(config, err);
    qbid_bundle_t *snapshot = found ? snapshot_take(found, err) : NULL;
    if (snapshot && store_replace(store, snapshot, err)) {
        *model = found;
        return store;
    }
    model_free(found);
    store_close(store);
    return NULL;
}

void store_close(store_t *store)
{
    if (!store)
        return;
    if (store->journal >= 0)
        close(store->journal);
    qbid_state_unlock(store->lock);
    g_free(store->journal_path);
    g_free(store->path);
    g_free(store);
}

bool store_append(store_t *store, const GByteArray *frames, qbid_error_t *err)
{
    for (size_t done = 0; done < frames->len;) {
        ssize_t written =
            write(store->journal, frames->data + done, frames->len - done);
        if (written < 0 && errno != EINTR)
            return fail_system(err, store->journal_path, "write");
        if (written > 0)
            done += (size_t)written;
    }
    store->journal_size += frames->len;
    return true;
}

bool store_flush(store_t *store, qbid_error_t *err)
{
    if (store->flushed_size == store->journal_size)
        return true;
    store->flushed_size = store->journal_size;
    return fdatasync(store->journal) == 0 ||
           fail_system(err, store->journal_path, "write");
}

size_t store_journal_size(const store_t *store)
{
    return store->journal_size;
}
