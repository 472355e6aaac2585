#include "profile/jobs/table.h"

#include "core/collections/array.h"

#include <stdlib.h>
#include <string.h>

/* The states of this many tasks take about as much memory as one ticket. */
#define TASKS_PER_WEIGHT 4096

/* The tables' records are pointers to the blocks. */
static void *block_of(void *const *record)
{
    return record ? *record : NULL;
}

static void add_block(qb_table_t *table, uint64_t key, void *block)
{
    *(void **)qb_table_add(table, key) = block;
}

static void remove_block(qb_table_t *table, uint64_t key)
{
    qb_table_remove(table, qb_table_find(table, key));
}

void qb_profile_table_init(qb_profile_table_t *table, size_t user_size,
                           size_t ticket_size, size_t sample_size)
{
    *table =
        (qb_profile_table_t){.user_size = sizeof(qb_profile_user_t) + user_size,
                             .job_size = sizeof(qb_profile_job_t) + ticket_size,
                             .sample_size = sample_size};
    qb_table_init(&table->users, sizeof(void *));
    qb_table_init(&table->jobs, sizeof(void *));
    qb_table_init(&table->named, sizeof(void *));
}

void qb_profile_table_release(qb_profile_table_t *table)
{
    while (table->jobs.count)
        qb_profile_remove_job(table, qb_profile_idlest_job(table));
    while (table->users.count)
        qb_profile_remove_user(table, qb_profile_idlest_user(table));
    while (table->spare_jobs) {
        qb_profile_job_t *job = table->spare_jobs;
        table->spare_jobs = job->older;
        free(job);
    }
    while (table->spare_samples)
        free(qb_profile_take_sample(table));
    free(table->spare_user);
    free(table->spare_states);
    free(table->due.entries);
    free(table->by_weight.entries);
    free(table->events.entries);
    qb_table_release(&table->users);
    qb_table_release(&table->jobs);
    qb_table_release(&table->named);
}

bool qb_profile_reserve_user(qb_profile_table_t *table)
{
    if (!table->spare_user)
        table->spare_user = malloc(table->user_size);
    return table->spare_user && qb_table_reserve(&table->users, 1) &&
           qb_reserve(table->due.entries, table->due.capacity,
                      table->users.count + 1) &&
           qb_reserve(table->by_weight.entries, table->by_weight.capacity,
                      table->users.count + 1);
}

static bool has_few_tasks(uint32_t tasks)
{
    return qb_profile_task_bytes(tasks) <=
           sizeof((qb_profile_job_t *)NULL)->few_states;
}

void *qb_profile_take_sample(qb_profile_table_t *table)
{
    void *sample = table->spare_samples;
    if (sample) {
        table->spare_samples = *(void **)sample;
        table->spare_sample_count--;
    }
    return sample;
}

void qb_profile_return_sample(qb_profile_table_t *table, void **sample)
{
    if (!*sample)
        return;
    *(void **)*sample = table->spare_samples;
    table->spare_samples = *sample;
    table->spare_sample_count++;
    *sample = NULL;
}

bool qb_profile_reserve_job(qb_profile_table_t *table, uint32_t tasks)
{
    if (!has_few_tasks(tasks)) {
        free(table->spare_states);
        table->spare_states = calloc(qb_profile_task_bytes(tasks), 1);
        if (!table->spare_states)
            return false;
    }
    while (table->sample_size &&
           table->spare_sample_count < QB_PROFILE_TARGETS) {
        void *sample = malloc(table->sample_size);
        if (!sample)
            return false;
        qb_profile_return_sample(table, &sample);
    }
    if (!table->spare_jobs)
        table->spare_jobs = calloc(1, table->job_size);
    return table->spare_jobs && qb_table_reserve(&table->jobs, 1) &&
           qb_table_reserve(&table->named,
                            table->jobs.count + 1 - table->named.count) &&
           qb_reserve(table->events.entries, table->events.capacity,
                      table->jobs.count + 1);
}

qb_profile_user_t *qb_profile_find_user(const qb_profile_table_t *table,
                                        uint64_t key)
{
    return block_of(qb_table_find(&table->users, key));
}

qb_profile_job_t *qb_profile_find_job(const qb_profile_table_t *table,
                                      qbid_ticket_t ticket)
{
    return block_of(qb_table_find(&table->jobs, ticket));
}

qb_profile_job_t *qb_profile_find_named(const qb_profile_table_t *table,
                                        uint64_t identity)
{
    return block_of(qb_table_find(&table->named, identity));
}

qb_profile_user_t *qb_profile_idlest_user(const qb_profile_table_t *table)
{
    return block_of(qb_table_oldest(&table->users));
}

qb_profile_job_t *qb_profile_idlest_job(const qb_profile_table_t *table)
{
    return block_of(qb_table_oldest(&table->jobs));
}

qb_profile_job_t *qb_profile_surplus_job(const qb_profile_table_t *table)
{
    return qb_heap_first(&table->by_weight, qb_profile_user_t, place)->oldest;
}

qb_profile_user_t *qb_profile_add_user(qb_profile_table_t *table, uint64_t key)
{
    qb_profile_user_t *user = memset(table->spare_user, 0, table->user_size);
    table->spare_user = NULL;
    user->key = key;
    add_block(&table->users, key, user);
    return user;
}

void qb_profile_use_user(qb_profile_table_t *table,
                         const qb_profile_user_t *user)
{
    qb_table_touch(&table->users, qb_table_find(&table->users, user->key));
}

void qb_profile_remove_user(qb_profile_table_t *table, qb_profile_user_t *user)
{
    remove_block(&table->users, user->key);
    free(table->spare_user);
    table->spare_user = user;
}

static void rank_user(qb_profile_table_t *table, qb_profile_user_t *user)
{
    if (user->oldest)
        qb_heap_put(&table->by_weight,
                    (qb_heap_entry_t){-(double)user->weight,
                                      user->oldest->serial, &user->place});
    else
        qb_heap_remove(&table->by_weight, user->place);
}

static void link_as_newest(qb_profile_table_t *table, qb_profile_job_t *job)
{
    qb_profile_user_t *user = job->user;
    job->serial = ++table->serial;
    job->older = user->newest;
    job->newer = NULL;
    *(user->newest ? &user->newest->newer : &user->oldest) = job;
    user->newest = job;
    rank_user(table, user);
}

static void unlink_job(const qb_profile_job_t *job)
{
    qb_profile_user_t *user = job->user;
    *(job->older ? &job->older->newer : &user->oldest) = job->newer;
    *(job->newer ? &job->newer->older : &user->newest) = job->older;
}

uint32_t qb_profile_job_weight(uint32_t tasks)
{
    return QB_PROFILE_TICKET_WEIGHT * (1 + tasks / TASKS_PER_WEIGHT);
}

qb_profile_job_t *qb_profile_add_job(qb_profile_table_t *table,
                                     qb_profile_user_t *user,
                                     qbid_ticket_t ticket, uint32_t tasks,
                                     uint32_t weight)
{
    qb_profile_job_t *job = table->spare_jobs;
    table->spare_jobs = job->older;
    memset(job, 0, table->job_size);
    job->ticket = ticket;
    job->user = user;
    job->number = ++table->submits;
    job->weight = weight;
    job->tasks = job->open = tasks;
    job->states = job->few_states;
    if (!has_few_tasks(tasks)) {
        job->states = table->spare_states;
        table->spare_states = NULL;
    }
    user->open += tasks;
    table->open += tasks;
    user->weight += weight;
    table->weight += weight;
    add_block(&table->jobs, ticket, job);
    link_as_newest(table, job);
    return job;
}

void qb_profile_name_job(qb_profile_table_t *table, qb_profile_job_t *job,
                         uint64_t identity)
{
    if (qb_profile_find_named(table, identity))
        return;
    if (job->identity)
        remove_block(&table->named, job->identity);
    job->identity = identity;
    if (identity)
        add_block(&table->named, identity, job);
}

void qb_profile_use_job(qb_profile_table_t *table, qb_profile_job_t *job,
                        double now)
{
    job->used = now;
    qb_table_touch(&table->jobs, qb_table_find(&table->jobs, job->ticket));
    unlink_job(job);
    link_as_newest(table, job);
}

void qb_profile_remove_job(qb_profile_table_t *table, qb_profile_job_t *job)
{
    qb_profile_user_t *user = job->user;
    user->open -= job->open;
    table->open -= job->open;
    user->weight -= job->weight;
    table->weight -= job->weight;
    unlink_job(job);
    rank_user(table, user);
    qb_heap_remove(&table->events, job->held.place);
    qb_profile_name_job(table, job, 0);
    remove_block(&table->jobs, job->ticket);
    for (size_t target = 0; target < QB_PROFILE_TARGETS; target++)
        qb_profile_return_sample(table, &job->targets[target].sample);
    if (job->states != job->few_states)
        free(job->states);
    job->older = table->spare_jobs;
    table->spare_jobs = job;
}

void qb_profile_schedule(qb_profile_table_t *table, qb_profile_job_t *job)
{
    qb_profile_held_t *held = &job->held;
    double due = held->has_start ? held->start : held->report.end;
    /* A job that starts at the moment of an end sees that end. */
    uint64_t tie = (uint64_t)held->has_start << 63 | job->number;
    if (held->has_start || held->has_end)
        qb_heap_put(&table->events, (qb_heap_entry_t){due, tie, &held->place});
    else
        qb_heap_remove(&table->events, held->place);
}

qb_profile_task_state_t qb_profile_job_task(const qb_profile_job_t *job,
                                            uint32_t task)
{
    return (qb_profile_task_state_t)qb_profile_task_bits(job->states, task);
}

void qb_profile_set_task(qb_profile_table_t *table, qb_profile_job_t *job,
                         uint32_t task, qb_profile_task_state_t state)
{
    qb_profile_task_state_t before = qb_profile_job_task(job, task);
    job->states[task / QB_PROFILE_TASKS_PER_BYTE] ^=
        (unsigned char)((before ^ state)
                        << task % QB_PROFILE_TASKS_PER_BYTE * 2);
    job->running += state == QB_PROFILE_TASK_RUNNING;
    job->running -= before == QB_PROFILE_TASK_RUNNING;
    job->interrupted += state == QB_PROFILE_TASK_INTERRUPTED;
    job->interrupted -= before == QB_PROFILE_TASK_INTERRUPTED;
    int opened = (state <= QB_PROFILE_TASK_RUNNING) -
                 (before <= QB_PROFILE_TASK_RUNNING);
    job->open += (uint32_t)opened;
    job->user->open += (uint64_t)opened;
    table->open += (uint64_t)opened;
}
