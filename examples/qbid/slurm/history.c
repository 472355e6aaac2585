#include "slurm/history.h"

#include "slurm/clients.h"

#include <glib/gstdio.h>
#include <math.h>
#include <pwd.h>
#include <time.h>

#define NO_UID UINT32_MAX

void history_add_mark(history_t *history, event_numbers_t mark)
{
    event_encode(&(event_t){.is = mark}, history->frames);
}

static uint32_t uid_of(const char *user)
{
    guint64 uid = 0;
    if (g_ascii_string_to_unsigned(user, 10, 0, NO_UID, &uid, NULL))
        return (uint32_t)uid;
    const struct passwd *entry = getpwnam(user);
    return entry ? entry->pw_uid : NO_UID;
}

static double or_zero(double value)
{
    return isfinite(value) ? value : 0;
}

static event_t event_of(const log_t *log, const log_job_t *job, uint32_t uid)
{
    return (event_t){.is = {.kind = EVENT_HISTORY,
                            .ending = job->ending,
                            .uid = uid,
                            .tasks = 1,
                            .request = {.limit = or_zero(job->requested),
                                        .cpus = log_job_cpus(job),
                                        .gpus = or_zero(job->gpus),
                                        .memory = or_zero(job->memory)},
                            .run = {.submit = job->submit,
                                    .end = log_job_end(job),
                                    .run_time = job->run_time}},
                     .texts = {[TEXT_ID] = job->id,
                               [TEXT_ACCOUNT] = log_text(log, job->project),
                               [TEXT_PARTITION] = log_text(log, job->queue),
                               [TEXT_QOS] = log_text(log, job->qos),
                               [TEXT_NAME] = log_text(log, job->name)}};
}

void history_add_log(history_t *history, const log_t *log)
{
    uint32_t *uids = g_new(uint32_t, log->user_count);
    for (uint32_t user = 0; user < log->user_count; user++)
        uids[user] = uid_of(log_user(log, user));

    for (size_t i = 0; i < log->count; i++) {
        const log_job_t *job = &log->jobs[i];
        if (!(job->run_time > 0) || job->ending == QBID_INTERRUPTED ||
            job->ending == QBID_UNFINISHED) {
            history->not_run++;
        } else if (uids[job->user] == NO_UID) {
            history->strangers++;
        } else {
            event_t event = event_of(log, job, uids[job->user]);
            event_encode(&event, history->frames);
            history->jobs++;
        }
    }
    g_free(uids);
    history_add_mark(history, (event_numbers_t){.kind = EVENT_ADVANCE,
                                                .time = (double)time(NULL)});
}

/* The loader of logs reads files. */
static log_t *load_table(const char *table, qbid_error_t *err)
{
    GError *error = NULL;
    log_t *log = NULL;
    char *folder = g_dir_make_tmp("qbid-XXXXXX", &error);
    char *path = folder ? g_build_filename(folder, "sacct", NULL) : NULL;
    if (path && g_file_set_contents(path, table, -1, &error)) {
        log_load(&(log_source_t){0}, (char *[]){path, NULL}, 0, &log, err);
        g_remove(path);
    } else {
        fail(err, "%s", error->message);
    }
    if (folder)
        g_rmdir(folder);
    g_clear_error(&error);
    g_free(path);
    g_free(folder);
    return log;
}

bool history_add_accounting(history_t *history, double seconds,
                            qbid_error_t *err)
{
    char *table = slurm_accounting(seconds, err);
    if (!table)
        return false;
    bool is_empty = !*table;
    log_t *log = is_empty ? NULL : load_table(table, err);
    g_free(table);
    if (!log)
        return is_empty;
    history_add_log(history, log);
    log_free(log);
    return true;
}
