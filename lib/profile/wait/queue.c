#include "profile/wait/queue.h"

#include "core/collections/hash.h"
#include "core/numeric.h"
#include "job/job.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_FIGURE 1e12
#define SMALLEST_FIGURE 1e-3
#define UNKNOWN_RUN_TIME QB_SECONDS_PER_HOUR

/* A peak fades, since limits change and machines shrink. */
#define PEAK_LIFETIME (30 * QB_SECONDS_PER_DAY)

void qb_wait_queue_init(qb_wait_queue_t *queue)
{
    qb_table_init(&queue->jobs, sizeof(void *));
    qb_table_init(&queue->groups, sizeof(void *));
}

static void release_table(qb_table_t *table)
{
    for (void **item = qb_table_oldest(table); item;
         item = qb_table_next(table, item))
        free(*item);
    qb_table_release(table);
}

void qb_wait_queue_release(qb_wait_queue_t *queue)
{
    release_table(&queue->jobs);
    release_table(&queue->groups);
}

static float usable(double figure)
{
    return (float)qb_clamp(figure, SMALLEST_FIGURE, LARGEST_FIGURE);
}

/* Equal for amounts within one power of two: 1, 2, 3 to 4, 5 to 8. */
static uint64_t size_class(double amount)
{
    return amount > 0 ? (uint64_t)(ilogb(qb_max(amount * 0.999, 0.5)) + 2) : 0;
}

static uint64_t add_text(uint64_t hash, const qbid_job_t *job,
                         qbid_job_text_t field)
{
    return qb_hash_add(hash, qb_hash_text(qb_job_text(job, field)));
}

qb_wait_request_t qb_wait_describe(const qbid_job_t *job, double run_time)
{
    double limit = qb_job_number(job, QBID_JOB_WALL_TIME, 0);
    double gpus = qb_job_number(job, QBID_JOB_GPUS, 0);
    qb_wait_request_t request = {
        .cpus = usable(qb_job_number(job, QBID_JOB_CPUS,
                                     qb_job_number(job, QBID_JOB_NODES, 1))),
        .limit = limit > 0 && isfinite(limit) ? usable(limit) : 0};
    if (run_time == 0)
        run_time = request.limit > 0 ? request.limit : UNKNOWN_RUN_TIME;
    request.run_time = usable(run_time);

    uint64_t *keys = request.groups;
    keys[QB_WAIT_SITE] = QB_WAIT_SITE;
    keys[QB_WAIT_USER] = add_text(QB_WAIT_USER, job, QBID_JOB_USER);
    keys[QB_WAIT_PARTITION] =
        add_text(add_text(add_text(QB_WAIT_PARTITION, job, QBID_JOB_QUEUE), job,
                          QBID_JOB_QOS),
                 job, QBID_JOB_RESERVATION);
    keys[QB_WAIT_SIZE] = qb_hash_add(
        qb_hash_add(QB_WAIT_SIZE, size_class(request.cpus)), size_class(gpus));
    keys[QB_WAIT_SHAPE] =
        qb_hash_add(qb_hash_add(keys[QB_WAIT_PARTITION], keys[QB_WAIT_SIZE]),
                    size_class(request.limit / QB_SECONDS_PER_HOUR));
    keys[QB_WAIT_SIBLINGS] = qb_hash_number(
        qb_hash_number(qb_hash_add(keys[QB_WAIT_SHAPE], keys[QB_WAIT_USER]),
                       request.cpus),
        request.limit);
    for (size_t i = 0; i < QB_WAIT_SCOPES; i++)
        keys[i] += i - qb_wait_scope_of(keys[i]);
    return request;
}

static void *find(const qb_table_t *table, uint64_t key)
{
    void **item = qb_table_find(table, key);
    return item ? *item : NULL;
}

qb_wait_job_t *qb_wait_find_job(const qb_wait_queue_t *queue, uint64_t key)
{
    return find(&queue->jobs, key);
}

qb_wait_group_t *qb_wait_find_group(const qb_wait_queue_t *queue, uint64_t key)
{
    return find(&queue->groups, key);
}

qb_wait_job_t *qb_wait_job_new(qb_wait_queue_t *queue, uint64_t key,
                               const qb_wait_request_t *request)
{
    qb_wait_group_t *made[QB_WAIT_SCOPES] = {0};
    qb_wait_job_t *job = calloc(1, sizeof *job);
    bool ok = job && qb_table_reserve(&queue->jobs, 1) &&
              qb_table_reserve(&queue->groups, QB_WAIT_SCOPES);
    for (size_t i = 0; ok && i < QB_WAIT_SCOPES; i++) {
        job->in[i].group = qb_wait_find_group(queue, request->groups[i]);
        if (!job->in[i].group)
            job->in[i].group = made[i] = calloc(1, sizeof *made[i]);
        ok = job->in[i].group;
    }
    for (size_t i = 0; i < QB_WAIT_SCOPES; i++) {
        if (!ok)
            free(made[i]);
        else if (made[i])
            *(void **)qb_table_add(&queue->groups, request->groups[i]) =
                made[i];
    }
    if (!ok) {
        free(job);
        return NULL;
    }
    job->key = key;
    job->request = *request;
    *(void **)qb_table_add(&queue->jobs, key) = job;
    return job;
}

/* Whole numbers, so that a sum does not depend on what came and went before. */
static void count_in(qb_wait_list_t *list, const qb_wait_job_t *job, int sign)
{
    const double most = 0x1p28;
    double cpus = qb_min(ceil(job->request.cpus), most);
    double minutes = ceil(cpus * job->request.run_time / 60);
    list->count += (uint32_t)sign;
    list->cpus += sign * cpus;
    list->work += sign * qb_min(minutes, most) * 60;
}

void qb_wait_job_link(qb_wait_job_t *job)
{
    for (size_t i = 0; i < QB_WAIT_SCOPES; i++) {
        qb_wait_list_t *list = &job->in[i].group->lists[job->phase];
        job->in[i].previous = list->last;
        job->in[i].next = NULL;
        *(list->last ? &list->last->in[i].next : &list->first) = job;
        list->last = job;
        count_in(list, job, 1);
    }
}

static void unlink_job(qb_wait_job_t *job)
{
    for (size_t i = 0; i < QB_WAIT_SCOPES; i++) {
        const qb_wait_membership_t *in = &job->in[i];
        qb_wait_list_t *list = &in->group->lists[job->phase];
        *(in->previous ? &in->previous->in[i].next : &list->first) = in->next;
        *(in->next ? &in->next->in[i].previous : &list->last) = in->previous;
        count_in(list, job, -1);
    }
}

static void touch(qb_table_t *table, uint64_t key)
{
    qb_table_touch(table, qb_table_find(table, key));
}

void qb_wait_job_submit(qb_wait_queue_t *queue, qb_wait_job_t *job, double now)
{
    job->submit = now;
    job->load = qb_wait_load(job->in[QB_WAIT_SITE].group);
    for (size_t i = 0; i < QB_WAIT_SCOPES; i++) {
        qb_wait_group_t *group = job->in[i].group;
        job->in[i].number = group->submits++;
        job->in[i].ahead = (float)group->lists[QB_WAIT_WAITING].count;
        group->last_submit = now;
        touch(&queue->groups, job->request.groups[i]);
    }
    qb_wait_job_link(job);
}

static void note_start(const qb_wait_job_t *job, qb_wait_scope_t scope)
{
    qb_wait_group_t *group = job->in[scope].group;
    const qb_wait_list_t *running = &group->lists[QB_WAIT_RUNNING];
    double idle = qb_max(job->start - group->starts[0].time, 0);
    double kept = 1 / (1 + idle / PEAK_LIFETIME);
    group->peak_cpus = (float)qb_max(group->peak_cpus * kept, running->cpus);
    group->peak_jobs = (float)qb_max(group->peak_jobs * kept, running->count);

    memmove(group->starts + 1, group->starts,
            sizeof group->starts - sizeof group->starts[0]);
    group->start_count += group->start_count < QB_WAIT_RECENT_STARTS;
    group->starts[0] =
        (qb_wait_start_t){.time = job->start,
                          .wait = (float)qb_max(job->start - job->submit, 0),
                          .cpus = job->request.cpus,
                          .limit = job->request.limit,
                          .ahead = job->in[scope].ahead,
                          .planned = job->planned,
                          .load = job->load,
                          .user = (uint32_t)job->request.groups[QB_WAIT_USER]};
}

void qb_wait_job_start(qb_wait_queue_t *queue, qb_wait_job_t *job, double now)
{
    unlink_job(job);
    job->phase = QB_WAIT_RUNNING;
    job->start = now;
    qb_wait_job_link(job);
    touch(&queue->jobs, job->key);
    for (qb_wait_scope_t scope = 0; scope < QB_WAIT_SCOPES; scope++)
        note_start(job, scope);
}

void qb_wait_job_remove(qb_wait_queue_t *queue, qb_wait_job_t *job)
{
    unlink_job(job);
    qb_table_remove(&queue->jobs, qb_table_find(&queue->jobs, job->key));
    free(job);
}

void qb_wait_trim_groups(qb_wait_queue_t *queue, size_t most)
{
    qb_table_t *groups = &queue->groups;
    for (int tries = 0; groups->count > most && tries < 2 * QB_WAIT_SCOPES;
         tries++) {
        qb_wait_group_t **oldest = qb_table_oldest(groups);
        if ((*oldest)->lists[QB_WAIT_WAITING].count ||
            (*oldest)->lists[QB_WAIT_RUNNING].count) {
            qb_table_touch(groups, oldest);
        } else {
            free(*oldest);
            qb_table_remove(groups, oldest);
        }
    }
}
