#include "keeper.h"

#include "custody.h"
#include "inbox.h"
#include "notices.h"
#include "priority.h"
#include "shared.h"
#include "syncer.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TICK (G_TIME_SPAN_SECOND / 4)
#define CONFIG_RETRY (2 * G_TIME_SPAN_SECOND)
#define LONGEST_START (3 * G_TIME_SPAN_SECOND)
#define LONGEST_STOP_SECONDS 10
#define IMPORTS_PER_WRITE 256

/* Tells when a file has changed. All 0 if it is not there. */
typedef struct file_stamp {
    int64_t inode, size, seconds, nanoseconds;
} file_stamp_t;

static struct keeper {
    pthread_t thread;
    pid_t process;
    const shared_t *shared;
    char *config_path;
    file_stamp_t config_stamp, policy_stamp;
    gint64 config_retry_at;
    custody_t custody;
    syncer_t syncer;
    size_t imports;
} keeper;

static bool has_changed(const char *path, file_stamp_t *known)
{
    file_stamp_t stamp = {0};
    struct stat file;
    if (path && stat(path, &file) == 0)
        stamp = (file_stamp_t){(int64_t)file.st_ino, file.st_size,
                               file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
    bool changed = memcmp(&stamp, known, sizeof stamp) != 0;
    *known = stamp;
    return changed;
}

static void adopt_config(config_t *config)
{
    config_t *old = keeper.shared->config;
    if (old && strcmp(old->state, config->state) != 0) {
        custody_write(&keeper.custody);
        custody_close(&keeper.custody);
        notice_over(TOPIC_STATE);
    }
    has_changed(config->policy_path, &keeper.policy_stamp);
    notice_over(TOPIC_CONFIG);
    notice_over(TOPIC_JOB);
    notice_news("read %s; the mode is %s", config->path,
                config->observes ? "observe" : "prioritize");

    shared_t *shared = shared_lock_for_keeper();
    shared->config = config;
    shared->config_is_bad = false;
    shared_unlock();
    config_free(old);
    syncer_hurry(&keeper.syncer);
}

static bool config_is_due(void)
{
    const shared_t *shared = keeper.shared;
    if (has_changed(keeper.config_path, &keeper.config_stamp)) {
        notice_over(TOPIC_CONFIG);
        return true;
    }
    /* What gets mended may be a policy whose path never became known. */
    if (!shared->config || shared->config_is_bad)
        return g_get_monotonic_time() >= keeper.config_retry_at;
    return has_changed(shared->config->policy_path, &keeper.policy_stamp);
}

static void read_config(void)
{
    qbid_error_t err;
    config_t *config = config_load(keeper.config_path, &err);
    if (config) {
        adopt_config(config);
        return;
    }
    notice_trouble(TOPIC_CONFIG, "%s. " UNCHANGED_UNTIL_MENDED, err.message);
    keeper.config_retry_at = g_get_monotonic_time() + CONFIG_RETRY;
    shared_lock_for_keeper()->config_is_bad = true;
    shared_unlock();
}

static bool import_event(event_t *event, void *unused)
{
    (void)unused;
    qbid_error_t err;
    const shared_t *shared = shared_lock_for_keeper();
    bool ok = model_apply(shared->model, shared->config, event, &err);
    shared_unlock();
    if (!ok)
        notice_trouble(TOPIC_INBOX, "a job of the history: %s", err.message);
    return ++keeper.imports % IMPORTS_PER_WRITE != 0 ||
           (custody_write(&keeper.custody) && !shared->stops);
}

/* A file that is read again after a crash brings nothing twice. */
static void read_inbox(void)
{
    qbid_error_t err;
    char *path = inbox_oldest(keeper.shared->config);
    if (path && !inbox_read(path, import_event, NULL, &err))
        notice_trouble(TOPIC_INBOX, "%s", err.message);
    else if (path && !keeper.shared->stops && custody_secure(&keeper.custody))
        unlink(path);
    g_free(path);
}

static void review_settings(const config_t *config, const model_t *model)
{
    if (strcmp(config->model_summary, model->made_with) != 0)
        notice_trouble(TOPIC_PROFILER,
                       "the section [profiler] applies only to a new state; "
                       "%s keeps the settings that it was made with",
                       config->state);
    else
        notice_over(TOPIC_PROFILER);

    const cluster_t *cluster = &model->totals.cluster;
    const char *obstacle = priority_obstacle(config, cluster);
    if (obstacle && (cluster->traits & CLUSTER_KNOWN) && !config->observes)
        notice_trouble(TOPIC_PRIORITY,
                       "%s. Jobs get forecasts, but keep their order",
                       obstacle);
    else
        notice_over(TOPIC_PRIORITY);
}

static void load(void)
{
    if (config_is_due())
        read_config();
    const config_t *config = keeper.shared->config;
    if (config && custody_open(&keeper.custody, config))
        syncer_hurry(&keeper.syncer);
}

static void tick(void)
{
    const shared_t *shared = keeper.shared;
    load();
    if (custody_secure(&keeper.custody))
        read_inbox();
    if (!shared->model || shared->config_is_bad)
        return;
    review_settings(shared->config, shared->model);
    syncer_poll(&keeper.syncer, shared->config, shared->model->totals.synced);
}

static void rest_until(gint64 deadline)
{
    const shared_t *shared = shared_lock_for_keeper();
    while (!shared->stops && !(shared->model && shared->model->journal->len) &&
           shared_wait_until(deadline))
        continue;
    shared_unlock();
}

static void *keep(void *unused)
{
    (void)unused;
    custody_close(&keeper.custody);
    load();
    shared_t *shared = shared_lock_for_keeper();
    shared->has_tried = true;
    shared_unlock();
    shared_signal();

    gint64 next_tick = 0;
    while (!shared->stops) {
        if (g_get_monotonic_time() >= next_tick) {
            tick();
            next_tick = g_get_monotonic_time() + TICK;
        }
        rest_until(next_tick);
        custody_write(&keeper.custody);
    }
    custody_secure(&keeper.custody);
    custody_close(&keeper.custody);
    return NULL;
}

static void stop(void)
{
    /* A forked child has the handler, but not the thread. */
    if (getpid() != keeper.process)
        return;
    shared_lock_for_hook()->stops = true;
    shared_unlock();
    shared_signal();
    struct timespec deadline = {.tv_sec = time(NULL) + LONGEST_STOP_SECONDS};
    pthread_timedjoin_np(keeper.thread, NULL, &deadline);
}

/* The controller's signals are for its own threads. */
static int create_thread(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&keeper.thread, NULL, keep, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

static void start(void)
{
    keeper.process = getpid();
    keeper.config_path = config_default_path();
    keeper.syncer.environment = g_get_environ();
    keeper.shared = shared_lock_for_hook();
    int error = create_thread();
    if (error) {
        notice_trouble(TOPIC_STATE,
                       "cannot start a thread: %s. Jobs are left unchanged",
                       g_strerror(error));
    } else {
        atexit(stop);
        gint64 deadline = g_get_monotonic_time() + LONGEST_START;
        while (!keeper.shared->has_tried && shared_wait_until(deadline))
            continue;
    }
    shared_unlock();
}

void keeper_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}
