#include "slurm/service/comments.h"

#include "qbid/common/units.h"
#include "slurm/hook/tag.h"
#include "slurm/service/bids.h"
#include "slurm/service/waits.h"

#include <math.h>
#include <stdlib.h>

/* Each takes the controller's write lock, so a figure may be this far off. */
#define TOLERANCE 0.25
#define TOLERANCE_OF_MONEY 0.02
#define TOLERANCE_OF_BOUNDS 0.5
#define TOLERATED_BOUND_SECONDS (10 * MINUTE)
#define TOLERATED_SECONDS (2 * MINUTE)

#define MOST_WRITES 40
#define JOBS_REVIEWED \
    100 /* At the front of the queue, and as many further on. */

/* A balance tells of use, which PrivateData may hide where it shows jobs. */
static bool may_show_balance(const snapshot_t *snapshot)
{
    const char *hidden = site_setting(snapshot->site, "PrivateData");
    return snapshot->config->allowance > 0 &&
           (value_has(hidden, "jobs") ||
            !(value_has(hidden, "usage") || value_has(hidden, "users")));
}

static tag_t make_tag(model_t *model, const slurm_job_t *job,
                      const qbid_forecast_t *forecast)
{
    const snapshot_t *snapshot = model->snapshot;
    tag_t tag = tag_empty();
    tag.estimate = fmax(qbid_forecast_wall_time(forecast), 1);
    tag.bound = ceil(qbid_forecast_bound(forecast));
    if (job->phase == JOB_WAITING)
        waits_forecast(model, job, &tag.start, &tag.start_bound);
    if (bids_amount(snapshot, job) > 0)
        tag.bid = bids_amount(snapshot, job);
    qbid_balance_t money = {.size = sizeof money};
    if (may_show_balance(snapshot) &&
        qbid_allowances_balance(snapshot->state->allowances,
                                uid_text(job->uid).text, snapshot->now, &money,
                                NULL) == QBID_OK)
        tag.balance = money.available;
    return tag;
}

static bool differs(double old, double fresh, double share, double amount)
{
    return isnan(old) != isnan(fresh) ||
           fabs(old - fresh) > fmax(share * fabs(fresh), amount);
}

static bool is_out_of_date(const tag_t *old, const tag_t *fresh, double now)
{
    return differs(old->estimate, fresh->estimate, TOLERANCE, 1) ||
           differs(old->bound, fresh->bound, TOLERANCE, 1) ||
           differs(old->start - now, fresh->start - now, TOLERANCE,
                   TOLERATED_SECONDS) ||
           differs(old->start_bound - now, fresh->start_bound - now,
                   TOLERANCE_OF_BOUNDS, TOLERATED_BOUND_SECONDS) ||
           differs(old->bid, fresh->bid, TOLERANCE, 1e-4) ||
           differs(old->balance, fresh->balance, TOLERANCE_OF_MONEY, 1e-2);
}

/*
 * The site may have changed the comment since the snapshot, so it is read
 * again. A range of tasks also reaches those within it that have left the
 * array.
 */
static char *current_comment(client_t *client, const slurm_job_t *job)
{
    qbid_error_t err;
    slurm_jobs_t jobs;
    bool is_array = *job->waiting_tasks;
    char *filter = g_strconcat(
        "--jobs=", is_array ? job->id_text : job_name(job).text, NULL);
    const slurm_job_t *same = jobs_read(client, filter, &jobs, &err)
                                  ? jobs_find(&jobs, job->key)
                                  : NULL;
    for (size_t i = 0; same && is_array && i < jobs.count; i++)
        if (!tag_is_only_difference(jobs.all[i].admin_comment,
                                    same->admin_comment))
            same = NULL;
    char *comment = same ? g_strdup(same->admin_comment) : NULL;
    jobs_release(&jobs);
    g_free(filter);
    return comment;
}

/* A failure costs only the note, and is usually a job that has just ended. */
static void write_tag(client_t *client, const slurm_job_t *job,
                      const tag_t *tag)
{
    char *old = current_comment(client, job);
    char *comment = old ? tag_write(old, tag) : NULL;
    if (comment) {
        qbid_error_t err;
        char *name = g_strconcat("JobId=", job_name(job).text, NULL);
        char *setting = g_strconcat("AdminComment=", comment, NULL);
        g_free(client_run(client, COMMAND("scontrol", "update", name, setting),
                          NULL, &err));
        g_free(setting);
        g_free(name);
    }
    free(comment);
    g_free(old);
}

typedef struct writer {
    model_t *model;
    const lifts_t *lifts;
    unsigned writes;
} writer_t;

static bool may_write(const writer_t *writer)
{
    return writer->writes < MOST_WRITES && lifts_may_call(writer->lifts, 2);
}

static void review(writer_t *writer, const slurm_job_t *job, bool wants_missing)
{
    const snapshot_t *snapshot = writer->model->snapshot;
    const qbid_forecast_t *forecast =
        qbid_tracker_forecast(snapshot->state->tracker, job->id);
    tag_t old = tag_read(job->admin_comment);
    if (!forecast || isnan(old.estimate) != wants_missing)
        return;
    tag_t fresh = make_tag(writer->model, job, forecast);
    if (job->phase == JOB_RUNNING && !wants_missing) {
        fresh.start = old.start;
        fresh.start_bound = old.start_bound;
    }
    if (!is_out_of_date(&old, &fresh, snapshot->now))
        return;
    write_tag(writer->lifts->client, job, &fresh);
    writer->writes++;
}

void comments_write(model_t *model, const lifts_t *lifts, size_t *cursor)
{
    const slurm_jobs_t *jobs = &model->snapshot->jobs;
    writer_t writer = {model, lifts, 0};
    for (size_t i = 0;
         i < jobs->count && may_write(&writer) &&
         (writer.writes < MOST_WRITES / 2 || jobs->count <= JOBS_REVIEWED);
         i++)
        review(&writer, &jobs->all[i], true);

    size_t front = 0;
    for (size_t seen = 0;
         front < jobs->count && seen < JOBS_REVIEWED && may_write(&writer);
         front++) {
        seen += jobs->all[front].phase == JOB_WAITING;
        if (jobs->all[front].phase == JOB_WAITING ||
            jobs->count <= JOBS_REVIEWED)
            review(&writer, &jobs->all[front], false);
    }
    for (size_t seen = 0; jobs->count > JOBS_REVIEWED && seen < JOBS_REVIEWED &&
                          may_write(&writer);
         seen++) {
        *cursor = (*cursor + 1) % jobs->count;
        if (*cursor >= front || jobs->all[*cursor].phase != JOB_WAITING)
            review(&writer, &jobs->all[*cursor], false);
    }
}
