#include "profile/jobs/waiting.h"

/* Keeps the user in `due` exactly while a job is due. */
static void update(qb_profile_table_t *table, qb_profile_user_t *user)
{
    qb_profile_waiting_t *waiting = &user->waiting;
    if (!waiting->first || !waiting->allowance ||
        waiting->first->ends_at_forecast == user->ends) {
        qb_heap_remove(&table->due, waiting->place);
        waiting->turn = 0;
    } else if (!waiting->place) {
        if (!waiting->turn)
            waiting->turn = ++table->turns;
        qb_heap_put(&table->due,
                    (qb_heap_entry_t){0, waiting->turn, &waiting->place});
    }
}

bool qb_profile_is_waiting(const qb_profile_job_t *job)
{
    return job->ahead || job->user->waiting.first == job;
}

void qb_profile_set_waiting(qb_profile_table_t *table, qb_profile_job_t *job,
                            bool waiting)
{
    qb_profile_waiting_t *list = &job->user->waiting;
    if (qb_profile_is_waiting(job)) {
        *(job->ahead ? &job->ahead->behind : &list->first) = job->behind;
        *(job->behind ? &job->behind->ahead : &list->last) = job->ahead;
        job->ahead = job->behind = NULL;
        list->count--;
    }
    if (waiting) {
        job->ahead = list->last;
        *(list->last ? &list->last->behind : &list->first) = job;
        list->last = job;
        list->count++;
    }
    update(table, job->user);
}

void qb_profile_allow(qb_profile_table_t *table, qb_profile_user_t *user,
                      uint64_t forecasts)
{
    qb_profile_waiting_t *waiting = &user->waiting;
    waiting->allowance += forecasts;
    if (waiting->allowance > waiting->count)
        waiting->allowance = waiting->count;
    update(table, user);
}

qb_profile_job_t *qb_profile_take_due(qb_profile_table_t *table)
{
    if (!table->due.count)
        return NULL;
    qb_profile_waiting_t *waiting =
        qb_heap_first(&table->due, qb_profile_waiting_t, place);
    qb_heap_remove(&table->due, waiting->place);
    waiting->turn = 0;
    waiting->allowance--;
    return waiting->first;
}

void qb_profile_put_waiting(qb_writer_t *writer, const qb_profile_user_t *user)
{
    qb_put_u32(writer, (uint32_t)user->waiting.count);
    for (const qb_profile_job_t *job = user->waiting.first; job;
         job = job->behind)
        qb_put_u64(writer, job->ticket);
    qb_put_u64(writer, user->waiting.allowance);
    qb_put_u64(writer, user->waiting.turn);
}

void qb_profile_get_waiting(qb_reader_t *reader, qb_profile_table_t *table,
                            qb_profile_user_t *user)
{
    size_t count = qb_get_count(reader, sizeof(uint64_t), table->jobs.count);
    for (size_t i = 0; i < count; i++) {
        qb_profile_job_t *job = qb_profile_find_job(table, qb_get_u64(reader));
        if (qb_require(reader, job && job->user == user,
                       "a waiting job has no ticket"))
            qb_profile_set_waiting(table, job, true);
    }
    user->waiting.allowance = qb_get_u64(reader);
    user->waiting.turn = qb_get_u64(reader);
    update(table, user);
}
