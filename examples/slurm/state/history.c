#include "slurm/state/history.h"

#include "qbid/common/units.h"
#include "slurm/client/accounting.h"

#include <math.h>
#include <pwd.h>
#include <qbid/scoring.h>
#include <string.h>

#define NO_UID UINT32_MAX

/* A job's record may reach slurmdbd some time after its end. */
#define ACCOUNTING_LAG (15 * MINUTE)
#define LONGEST_CATCH_UP (90 * DAY)

typedef struct unread {
    const char *bytes;
    size_t size;
} unread_t;

static int read_bytes(void *buffer, size_t size, size_t *filled, void *data)
{
    unread_t *unread = data;
    *filled = MIN(size, unread->size);
    memcpy(buffer, unread->bytes, *filled);
    unread->bytes += *filled;
    unread->size -= *filled;
    return 0;
}

bool history_read(client_t *client, double from, double until,
                  qbid_workload_t **out, qbid_error_t *err)
{
    accounting_query_t query = {
        .from = from,
        .until = until,
        .fields =
            COMMAND("JobIDRaw", "Submit", "UID", "Account", "Partition", "QOS",
                    "Start", "End", "ElapsedRaw", "TimelimitRaw", "ReqCPUS",
                    "AllocCPUS", "ReqTRES", "State", "JobName")};
    size_t jobs = 0;
    GString *text = accounting_read(client, &query, &jobs, err);
    if (!text)
        return false;
    *out = NULL;
    unread_t unread = {text->str, text->len};
    qbid_trace_t *trace = NULL;
    qbid_workload_builder_t *builder = NULL;
    bool ok =
        !jobs ||
        (qbid_trace_open_stream("sacct", read_bytes, &unread, NULL, &trace,
                                err) == QBID_OK &&
         qbid_workload_builder_new(NULL, NULL, &builder, err) == QBID_OK &&
         qbid_workload_builder_add_trace(builder, trace, err) == QBID_OK &&
         qbid_workload_build(builder, out, err) == QBID_OK);
    qbid_workload_builder_free(builder);
    qbid_trace_free(trace);
    g_string_free(text, TRUE);
    return ok;
}

static uint32_t uid_of(const char *user)
{
    guint64 uid = 0;
    if (g_ascii_string_to_unsigned(user, 10, 0, NO_UID, &uid, NULL))
        return (uint32_t)uid;
    const struct passwd *entry = getpwnam(user);
    return entry ? entry->pw_uid : NO_UID;
}

static GArray *list_uids(const qbid_workload_t *workload)
{
    GArray *uids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (const char *name; (name = qbid_workload_user(workload, uids->len));) {
        uint32_t uid = uid_of(name);
        g_array_append_val(uids, uid);
    }
    return uids;
}

static bool learn_job(state_t *state, qbid_job_t *job,
                      const qbid_outcome_t *outcome, uint32_t uid,
                      history_counts_t *counts, qbid_error_t *err)
{
    if (!(outcome->run_time > 0) || outcome->ending == QBID_INTERRUPTED ||
        outcome->ending == QBID_UNFINISHED) {
        counts->not_run++;
        return true;
    }
    if (uid == NO_UID) {
        counts->strangers++;
        return true;
    }
    if (qbid_job_set_text(job, QBID_JOB_USER, uid_text(uid).text, err) !=
        QBID_OK)
        return false;
    qbid_status_t status =
        qbid_profiler_replay(state->profiler, job, outcome, NULL, err);
    bool is_new = status == QBID_OK || status == QBID_DONE;
    counts->learned += is_new;
    counts->known += !is_new;
    state->totals.imported += is_new;
    state_user(state, uid)->has_news |= is_new;
    return status != QBID_ERR_INVALID && status != QBID_ERR_NOMEM;
}

bool history_learn(state_t *state, const qbid_workload_t *workload, double now,
                   history_counts_t *counts, qbid_error_t *err)
{
    if (!workload)
        return true;
    GArray *uids = list_uids(workload);
    qbid_job_t *job = NULL;
    bool ok = qbid_job_new(&job, err) == QBID_OK;
    for (size_t i = 0; ok && i < qbid_workload_count(workload); i++) {
        qbid_outcome_t outcome = {.size = sizeof outcome};
        guint user =
            (guint)qbid_workload_number(workload, i, QBID_COLUMN_USER_NUMBER);
        ok = qbid_workload_job(workload, i, job, &outcome, err) == QBID_OK &&
             learn_job(state, job, &outcome,
                       g_array_index(uids, uint32_t, user), counts, err);
    }
    qbid_profiler_advance(state->profiler, now, NULL);
    qbid_job_free(job);
    g_array_unref(uids);
    return ok;
}

bool history_learn_waits(state_t *state, const qbid_workload_t *workload,
                         qbid_error_t *err)
{
    qbid_scoring_t *replay = NULL;
    bool ok =
        !workload || (qbid_scoring_new_waits(workload, state->waits, NULL,
                                             &replay, err) == QBID_OK &&
                      qbid_scoring_step(replay, SIZE_MAX, err) == QBID_DONE);
    qbid_scoring_free(replay);
    return ok;
}

double history_resume_time(const state_t *state, double now)
{
    return fmax(fmin(state->totals.synced, now) - ACCOUNTING_LAG,
                now - LONGEST_CATCH_UP);
}
