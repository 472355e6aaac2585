/* What the network is told of a job and of the queue that it meets. */
#include "profile/wait/query.h"

static int8_t *put(int8_t *next, double value)
{
    *next = qb_wait_feature(value);
    return next + 1;
}

static int8_t *put_time(int8_t *next, const qb_wait_query_t *query, double time)
{
    return put(next, qb_wait_level(query->scale, time) / 2 - 1);
}

static int8_t *put_cycle(int8_t *next, double turns)
{
    double sine = 0;
    double cosine = 0;
    qb_sincos_turns(turns - floor(turns), &sine, &cosine);
    return put(put(next, sine), cosine);
}

/* 12 features. */
static int8_t *put_job(int8_t *next, const qb_wait_query_t *query)
{
    const qb_wait_request_t *request = query->request;
    const qb_wait_group_t *site = query->groups[QB_WAIT_SITE];
    double spare = site->peak_cpus - site->lists[QB_WAIT_RUNNING].cpus;
    next = put(next, qb_wait_log1p(request->cpus) / 2 -
                         qb_wait_log1p(site->peak_cpus) / 4);
    next = put(next, (qb_wait_log1p(request->limit) - 9) / 1.5);
    next = put(next, (qb_wait_log1p(request->run_time) - 7) / 2.5);
    next = put(next, qb_wait_level(query->scale, query->age) / 2);
    next = put(next, qb_wait_is_refresh(query));
    next = put(next, (qb_wait_log1p(spare) - qb_wait_log1p(request->cpus)) / 2);
    next = put(next, 4 * qb_wait_load(site) - 3);
    next = put_cycle(next, query->local_time / QB_SECONDS_PER_DAY);
    next = put_cycle(next, query->local_time / (7 * QB_SECONDS_PER_DAY));
    double gap = query->now - query->groups[QB_WAIT_USER]->last_submit;
    return put(next, qb_wait_log1p(gap) / 4 - 1.5);
}

/* 4 features. */
static int8_t *put_plans(int8_t *next, const qb_wait_query_t *query)
{
    for (size_t i = 0; i < QB_WAIT_PLANS; i++)
        next = isinf(query->plans[i]) ? put(next, 0)
                                      : put_time(next, query, query->plans[i]);
    return next;
}

static double mean_recent_level(const qb_wait_query_t *query,
                                const qb_wait_group_t *group)
{
    double sum = 0;
    double weights = 1e-9;
    for (size_t i = 0; i < group->start_count; i++) {
        double weight = 1 / (1 + (double)i);
        sum += weight * qb_wait_level(query->scale, group->starts[i].wait);
        weights += weight;
    }
    return sum / weights;
}

/* 4 features for each scope. */
static int8_t *put_group(int8_t *next, const qb_wait_query_t *query,
                         qb_wait_scope_t scope)
{
    next = put(next, qb_wait_log1p(query->ahead[scope]) / 1.5 - 1);
    next = put_time(next, query, qb_wait_oldest_age(query, scope));
    next = put(next, qb_wait_log1p(qb_wait_idle_time(query, scope)) / 4 - 2);
    return put(next, mean_recent_level(query, query->groups[scope]) / 2 - 1);
}

/* 4 features, which tell of limits that the host does not state. */
static void put_use(int8_t *next, const qb_wait_query_t *query)
{
    const qb_wait_group_t *user = query->groups[QB_WAIT_USER];
    const qb_wait_list_t *running = &user->lists[QB_WAIT_RUNNING];
    double ahead = query->ahead[QB_WAIT_USER] + 1;
    next = put(next, qb_wait_log1p(running->count) / 1.5 - 1);
    next =
        put(next, qb_log((running->count + ahead) / (user->peak_jobs + 0.5)));
    next = put(next, qb_log((running->cpus + ahead * query->request->cpus) /
                            (user->peak_cpus + 0.5)));
    put(next, 3 * qb_wait_load(query->groups[QB_WAIT_PARTITION]) - 2);
}

void qb_wait_sample_context(const qb_wait_query_t *query,
                            qb_neural_sample_t *sample)
{
    _Static_assert(12 + QB_WAIT_PLANS + 4 * QB_WAIT_SCOPES + 4 <= QB_CONTEXT,
                   "every feature fits");
    int8_t *next = put_plans(put_job(sample->context, query), query);
    for (qb_wait_scope_t scope = 0; scope < QB_WAIT_SCOPES; scope++)
        next = put_group(next, query, scope);
    put_use(next, query);
}
