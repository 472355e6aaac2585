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

static double number_or_zero(const qbid_workload_t *workload, size_t index,
                             qbid_column_t column)
{
    double value = qbid_workload_number(workload, index, column);
    return isfinite(value) ? value : 0;
}

static event_t event_of(const qbid_workload_t *jobs, size_t index)
{
    qbid_outcome_t outcome = {.size = sizeof outcome};
    qbid_workload_job(jobs, index, NULL, &outcome, NULL);
    return (event_t){
        .is = {.kind = EVENT_HISTORY,
               .ending = (uint64_t)outcome.ending,
               .tasks = 1,
               .request =
                   {.limit = number_or_zero(jobs, index, QBID_COLUMN_REQUESTED),
                    .cpus =
                        fmax(number_or_zero(jobs, index, QBID_COLUMN_CPUS), 1),
                    .gpus = number_or_zero(jobs, index, QBID_COLUMN_GPUS),
                    .memory = number_or_zero(jobs, index, QBID_COLUMN_MEMORY)},
               .run = {outcome.submit, outcome.end, outcome.run_time}},
        .texts = {[TEXT_ID] = qbid_workload_text(jobs, index, QBID_COLUMN_ID),
                  [TEXT_ACCOUNT] =
                      qbid_workload_text(jobs, index, QBID_COLUMN_PROJECT),
                  [TEXT_PARTITION] =
                      qbid_workload_text(jobs, index, QBID_COLUMN_QUEUE),
                  [TEXT_QOS] = qbid_workload_text(jobs, index, QBID_COLUMN_QOS),
                  [TEXT_NAME] =
                      qbid_workload_text(jobs, index, QBID_COLUMN_NAME)}};
}

void history_add_log(history_t *history, const log_t *log)
{
    const qbid_workload_t *jobs = log->workload;
    uint32_t *uids = g_new(uint32_t, log->info.user_numbers);
    for (uint32_t user = 0; user < log->info.user_numbers; user++)
        uids[user] = uid_of(qbid_workload_user(jobs, user));

    for (size_t i = 0; i < log->info.jobs; i++) {
        event_t event = event_of(jobs, i);
        event.is.uid = uids[(size_t)qbid_workload_number(
            jobs, i, QBID_COLUMN_USER_NUMBER)];
        if (!(event.is.run.run_time > 0) ||
            event.is.ending == QBID_INTERRUPTED ||
            event.is.ending == QBID_UNFINISHED) {
            history->not_run++;
        } else if (event.is.uid == NO_UID) {
            history->strangers++;
        } else {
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
