/*
 * The candidate waits among which the network chooses: no wait, the host's
 * plans, what the queue's progress implies, and the waits of similar jobs.
 */
#include "profile/wait/query.h"

#include <stdlib.h>
#include <string.h>

#define RUNNING_JOBS_READ 32

/* The untrained network gives a meaning to the first six; see add_prior(). */
typedef enum qb_wait_feature {
    RANK,
    IS_SIBLING,
    SAME_USER,
    IS_PLAN,
    IS_TIME_OF_DAY,
    AGREEMENT,
    IS_NO_WAIT,
    IS_ALONE,
    IS_BY_REQUESTS,
    IS_TURNOVER,
    IS_PACE,
    IS_AGE,
    IS_PAST_WAIT,
    SCOPE,
    LEVEL = SCOPE + QB_WAIT_SCOPES,
    IS_SHORT,
    VARIANT_SHIFT,
    FROM_PLAN,
    FROM_PLAN_DISTANCE,
    FROM_OLDEST_OWN,
    FROM_OLDEST,
    FROM_LIMIT,
    GROUP_AHEAD,
    GROUP_IS_EMPTY,
    GROUP_RUNNING,
    GROUP_LOAD,
    GROUP_IDLE,
    GROUP_SHORT,
    STALENESS,
    CPUS_CHANGE,
    CPUS_DISTANCE,
    LIMIT_CHANGE,
    LIMIT_DISTANCE,
    AHEAD_CHANGE,
    AHEAD_DISTANCE,
    PLAN_CHANGE,
    PLAN_DISTANCE,
    LOAD_CHANGE,
    HOUR_DISTANCE,
    OUTWAITED,
    FEATURES
} qb_wait_feature_t;

typedef struct qb_wait_candidates {
    const qb_wait_query_t *query;
    qb_neural_sample_t *sample;
    double plan_level, oldest_own_level, limit_level;
    /* What every candidate from a group says of it. The last is for none. */
    float groups[QB_WAIT_SCOPES + 1][QB_FEATURES];
    float features[QB_CANDIDATES][QB_FEATURES];
} qb_wait_candidates_t;

static void describe_group(qb_wait_candidates_t *all, qb_wait_scope_t scope)
{
    const qb_wait_query_t *query = all->query;
    const qb_wait_group_t *group = query->groups[scope];
    float *of = all->groups[scope];
    of[SCOPE + scope] = 1;
    of[IS_SIBLING] = scope == QB_WAIT_SIBLINGS;
    of[SAME_USER] = scope <= QB_WAIT_USER;
    of[GROUP_AHEAD] = (float)(qb_wait_log1p(query->ahead[scope]) / 2);
    of[GROUP_IS_EMPTY] = query->ahead[scope] == 0;
    of[GROUP_RUNNING] =
        (float)(qb_wait_log1p(group->lists[QB_WAIT_RUNNING].count) / 2);
    of[GROUP_LOAD] = 2 * qb_wait_load(group) - 1;
    of[GROUP_IDLE] =
        (float)(qb_wait_log1p(qb_wait_idle_time(query, scope)) / 4 - 2);
    of[FROM_OLDEST] =
        (float)(-qb_wait_level(query->scale, qb_wait_oldest_age(query, scope)) /
                2);
    for (size_t i = 0; i < group->start_count; i++)
        of[GROUP_SHORT] +=
            (group->starts[i].wait <= query->scale->resolution ? 1.0F : -1.0F) /
            QB_WAIT_RECENT_STARTS;
}

/*
 * Adds a wait, and a variant of it that gets a bump of its own. Returns its
 * features. The callers add no more than there is room for.
 */
static float *add(qb_wait_candidates_t *all, qb_wait_feature_t source,
                  qb_wait_scope_t scope, double wait, double variant)
{
    const qb_wait_scale_t *scale = all->query->scale;
    qb_neural_sample_t *sample = all->sample;
    size_t index = sample->candidates++;
    int cell = qb_wait_cell(scale, wait);
    int variant_cell = qb_wait_cell(scale, variant);
    sample->run_cells[index] = (int16_t)cell;
    sample->share_cells[index] = (int16_t)variant_cell;

    float *of = memcpy(all->features[index], all->groups[scope],
                       sizeof all->features[index]);
    float level = (float)(scale->cells - 1 - cell) / QB_CELLS_PER_LOG;
    of[source] = 2;
    of[LEVEL] = level / 2 - 1;
    of[IS_SHORT] = level == 0;
    of[VARIANT_SHIFT] = (float)(cell - variant_cell) / QB_CELLS_PER_LOG;
    of[FROM_PLAN] = (float)(level - all->plan_level) / 2;
    of[FROM_PLAN_DISTANCE] = fabsf(of[FROM_PLAN]);
    of[FROM_OLDEST_OWN] = (float)(level - all->oldest_own_level) / 2;
    of[FROM_OLDEST] += level / 2;
    of[FROM_LIMIT] = (float)(level - all->limit_level) / 3;
    return of;
}

static void add_plans(qb_wait_candidates_t *all)
{
    for (size_t i = 0; i < QB_WAIT_PLANS; i++) {
        double wait = all->query->plans[i];
        if (isinf(wait))
            continue;
        float *of = add(all, IS_PLAN, QB_WAIT_SCOPES, wait, wait / 2);
        of[IS_PLAN] = 1;
        of[IS_ALONE] = i == QB_WAIT_ALONE || i == QB_WAIT_ALONE_BY_REQUESTS;
        of[IS_BY_REQUESTS] =
            i == QB_WAIT_IN_TURN_BY_REQUESTS || i == QB_WAIT_ALONE_BY_REQUESTS;
    }
}

/* A job that has outrun its forecast may run half as long again. */
static double time_left(const qb_wait_job_t *job, double length, double now)
{
    double ran = qb_max(now - job->start, 0);
    double left = length > ran ? length - ran : ran / 2;
    return job->request.limit > 0 ? qb_clamp(job->request.limit - ran, 0, left)
                                  : left;
}

static double length_of(const qb_wait_request_t *request, bool by_requests)
{
    return by_requests && request->limit > 0 ? request->limit
                                             : request->run_time;
}

/* The wait if a group's jobs only take the places of its running ones. */
static double turnover(const qb_wait_query_t *query, qb_wait_scope_t scope,
                       bool by_requests)
{
    const qb_wait_list_t *lists = query->groups[scope]->lists;
    double left[RUNNING_JOBS_READ] = {0};
    size_t count = 0;
    for (const qb_wait_job_t *job = lists[QB_WAIT_RUNNING].first;
         job && count < RUNNING_JOBS_READ; job = job->in[scope].next) {
        double time =
            time_left(job, length_of(&job->request, by_requests), query->now);
        size_t place = count++;
        for (; place > 0 && left[place - 1] > time; place--)
            left[place] = left[place - 1];
        left[place] = time;
    }
    const qb_wait_list_t *waiting = &lists[QB_WAIT_WAITING];
    double rounds =
        query->ahead[scope] / qb_max(lists[QB_WAIT_RUNNING].count, 1);
    double length = by_requests || !waiting->count
                        ? length_of(query->request, by_requests)
                        : waiting->work / waiting->cpus;
    return left[(size_t)((rounds - floor(rounds)) * (double)count)] +
           floor(rounds) * length;
}

static void add_turnover(qb_wait_candidates_t *all, qb_wait_scope_t scope)
{
    const qb_wait_query_t *query = all->query;
    if (query->groups[scope]->lists[QB_WAIT_RUNNING].count ||
        query->ahead[scope] > 0)
        add(all, IS_TURNOVER, scope, turnover(query, scope, false),
            turnover(query, scope, true));
}

/* The wait if the group's jobs go on starting as often as they have lately. */
static void add_pace(qb_wait_candidates_t *all, qb_wait_scope_t scope)
{
    const qb_wait_query_t *query = all->query;
    const qb_wait_group_t *group = query->groups[scope];
    const qb_wait_list_t *lists = group->lists;
    if (!group->start_count || query->ahead[scope] == 0)
        return;
    const qb_wait_start_t *oldest = &group->starts[group->start_count - 1];
    double gap = (query->now - oldest->time) / group->start_count;
    double work = lists[QB_WAIT_WAITING].work * query->ahead[scope] /
                  lists[QB_WAIT_WAITING].count;
    add(all, IS_PACE, scope, (query->ahead[scope] + 1) * gap,
        work / qb_max(group->peak_cpus, 1));
}

/* A job that still waits shows that waits are now at least that long. */
static void add_age(qb_wait_candidates_t *all, qb_wait_scope_t scope)
{
    double age = qb_wait_oldest_age(all->query, scope);
    if (age > 0)
        add(all, IS_AGE, scope, age, 2 * age);
}

static void put_change(float *of, qb_wait_feature_t feature, double change)
{
    of[feature] = (float)change;
    of[feature + 1] = (float)fabs(change);
}

static void compare(const qb_wait_candidates_t *all, qb_wait_scope_t scope,
                    const qb_wait_start_t *start, float *of)
{
    const qb_wait_query_t *query = all->query;
    const qb_wait_request_t *request = query->request;
    of[SAME_USER] = start->user == (uint32_t)request->groups[QB_WAIT_USER];
    of[STALENESS] = (float)(qb_wait_log1p(query->now - start->time) / 3 - 2.5);
    put_change(of, CPUS_CHANGE, qb_log(request->cpus / start->cpus) / 1.5);
    put_change(of, LIMIT_CHANGE,
               qb_log((request->limit + 1) / (start->limit + 1)) / 1.5);
    put_change(of, AHEAD_CHANGE,
               qb_log((query->ahead[scope] + 1) / (start->ahead + 1)));
    put_change(of, PLAN_CHANGE,
               (all->plan_level - qb_wait_level(query->scale, start->planned)) /
                   2);
    of[LOAD_CHANGE] =
        4 * (qb_wait_load(query->groups[QB_WAIT_SITE]) - start->load);
    double days = (query->now - query->age - start->time + start->wait) /
                  QB_SECONDS_PER_DAY;
    of[HOUR_DISTANCE] = (float)(4 * fabs(days - floor(days + 0.5)));
    of[OUTWAITED] = start->wait < query->age;
}

/* The variant of a past wait is in proportion to the jobs ahead. */
static void add_past_waits(qb_wait_candidates_t *all, qb_wait_scope_t scope,
                           size_t most)
{
    const qb_wait_query_t *query = all->query;
    const qb_wait_group_t *group = query->groups[scope];
    for (size_t i = 0; i < group->start_count && i < most; i++) {
        const qb_wait_start_t *start = &group->starts[i];
        float *of =
            add(all, IS_PAST_WAIT, scope, fabs(start->wait - query->age),
                start->wait * (query->ahead[scope] + 1) / (start->ahead + 1));
        of[RANK] = (float)i / 2;
        compare(all, scope, start, of);
    }
}

/* Some sites start long or large jobs at a fixed hour, such as in the evening.
 */
static void add_time_of_day(qb_wait_candidates_t *all, qb_wait_scope_t scope)
{
    const qb_wait_query_t *query = all->query;
    const qb_wait_group_t *group = query->groups[scope];
    for (size_t i = 0; i < group->start_count; i++) {
        const qb_wait_start_t *start = &group->starts[i];
        if (start->wait < QB_SECONDS_PER_HOUR)
            continue;
        double days = (start->time - query->now) / QB_SECONDS_PER_DAY;
        double wait = (days - floor(days)) * QB_SECONDS_PER_DAY;
        float *of =
            add(all, IS_TIME_OF_DAY, scope, wait, wait + QB_SECONDS_PER_DAY);
        of[IS_TIME_OF_DAY] = 1;
        of[RANK] = (float)i / 2;
        compare(all, scope, start, of);
        return;
    }
}

static void pack(qb_wait_candidates_t *all)
{
    qb_neural_sample_t *sample = all->sample;
    memset(sample->features, 128, sizeof sample->features);
    for (size_t i = 0; i < sample->candidates; i++) {
        int near = 0;
        for (size_t j = 0; j < sample->candidates; j++) {
            int distance = abs(sample->run_cells[i] - sample->run_cells[j]);
            near +=
                distance < QB_CELLS_PER_LOG ? QB_CELLS_PER_LOG - distance : 0;
        }
        float *of = all->features[i];
        of[AGREEMENT] =
            4.0F * (float)near / QB_CELLS_PER_LOG / sample->candidates;
        for (size_t word = 0; word < QB_FEATURES / 4; word++) {
            uint32_t packed = 0;
            for (size_t byte = 0; byte < 4; byte++)
                packed |= (uint32_t)(qb_wait_feature(of[4 * word + byte]) + 128)
                          << 8 * byte;
            sample->features[word][i] = packed;
        }
    }
}

void qb_wait_sample_candidates(const qb_wait_query_t *query,
                               qb_neural_sample_t *sample)
{
    _Static_assert(FEATURES <= QB_FEATURES, "every feature fits");
    /* With the 5 of no scope, these make QB_CANDIDATES. */
    static const struct {
        bool turnover, pace, age, time_of_day;
        size_t past_waits;
    } sources[QB_WAIT_SCOPES] = {
        [QB_WAIT_SIBLINGS] = {true, true, true, false, 3},
        [QB_WAIT_USER] = {true, true, true, true, 2},
        [QB_WAIT_SHAPE] = {false, true, true, true, 4},
        [QB_WAIT_SIZE] = {false, false, false, true, 2},
        [QB_WAIT_PARTITION] = {true, true, true, false, 1},
        [QB_WAIT_SITE] = {false, false, false, false, 1},
    };
    const qb_wait_scale_t *scale = query->scale;
    double plan = query->plans[QB_WAIT_IN_TURN];
    qb_wait_candidates_t all = {
        query, sample, isinf(plan) ? 0 : qb_wait_level(scale, plan),
        qb_wait_level(scale, qb_wait_oldest_age(query, QB_WAIT_USER)),
        qb_wait_level(scale, query->request->limit)};
    add(&all, IS_NO_WAIT, QB_WAIT_SCOPES, 0, query->age);
    add_plans(&all);
    for (qb_wait_scope_t scope = 0; scope < QB_WAIT_SCOPES; scope++) {
        describe_group(&all, scope);
        if (sources[scope].turnover)
            add_turnover(&all, scope);
        if (sources[scope].pace)
            add_pace(&all, scope);
        if (sources[scope].age)
            add_age(&all, scope);
        if (sources[scope].time_of_day)
            add_time_of_day(&all, scope);
        add_past_waits(&all, scope, sources[scope].past_waits);
    }
    pack(&all);
}
