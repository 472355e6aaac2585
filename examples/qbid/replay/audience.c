#include "replay/audience.h"

#include <qbid/random.h>

#include <math.h>

#define MINUTE 60.0
#define HOUR 3600.0
#define DAY 86400.0

#define MORNING (8 * HOUR)
#define LEAST_TOLERANCE (5 * MINUTE)
#define MOST_TOLERANCE HOUR
#define MOST_DEADLINE_SLACK (2 * HOUR)
#define REPORT_SHARE 0.5
#define REPORT_NOISE 0.15

/* Streams of the seed. Stream 0 shakes the submit times. */
enum {
    USER_STREAM = 1,
    DEADLINE_STREAM,
    REPORT_STREAM,
    STREAMS
};

static qbid_random_t random_for(const audience_t *audience, size_t job,
                                uint64_t stream)
{
    qbid_random_t random;
    qbid_random_seed(&random, audience->seed, job * STREAMS + stream);
    return random;
}

typedef struct activity {
    uint32_t user;
    size_t jobs;
} activity_t;

static int busiest_first(const void *left, const void *right)
{
    const activity_t *a = left;
    const activity_t *b = right;
    if (a->jobs != b->jobs)
        return a->jobs > b->jobs ? -1 : 1;
    return a->user < b->user ? -1 : 1;
}

/* Users of like activity get different wishes, so each has a third of jobs. */
audience_t audience_draw(const workload_t *workload, uint64_t seed)
{
    size_t count = workload->log->user_count;
    audience_t audience = {workload, g_new(simulated_user_t, count), seed};
    activity_t *ranking = g_new0(activity_t, count);
    for (size_t user = 0; user < count; user++)
        ranking[user].user = (uint32_t)user;
    for (size_t i = 0; i < workload->count; i++)
        ranking[workload->jobs[i].record->user].jobs++;
    qsort(ranking, count, sizeof *ranking, busiest_first);

    qbid_random_t random = random_for(&audience, 0, USER_STREAM);
    uint64_t turn = 0;
    for (size_t rank = 0; rank < count; rank++) {
        if (rank % WISHES == 0)
            turn = qbid_random_below(&random, WISHES);
        audience.users[ranking[rank].user] = (simulated_user_t){
            (wish_t)((rank + turn) % WISHES),
            LEAST_TOLERANCE + (MOST_TOLERANCE - LEAST_TOLERANCE) *
                                  qbid_random_uniform(&random)};
    }
    g_free(ranking);
    return audience;
}

void audience_clear(audience_t *audience)
{
    g_free(audience->users);
}

static const simulated_user_t *user_of(const audience_t *audience, size_t job)
{
    return &audience->users[audience->workload->jobs[job].record->user];
}

double audience_deadline(const audience_t *audience, size_t job, double submit)
{
    if (user_of(audience, job)->wish != WISH_DEADLINE)
        return NAN;
    qbid_random_t random = random_for(audience, job, DEADLINE_STREAM);
    return submit + audience->workload->jobs[job].request +
           MOST_DEADLINE_SLACK * qbid_random_uniform(&random);
}

static double next_morning(const log_t *log, double time)
{
    double local = time + log_zone_offset(time, (void *)log);
    return time + ceil((local - MORNING) / DAY) * DAY + MORNING - local;
}

double audience_satisfaction(const audience_t *audience, size_t job,
                             double submit, double start)
{
    const simulated_user_t *user = user_of(audience, job);
    double run_time = audience->workload->jobs[job].run_time;
    double wanted = submit + run_time;
    if (user->wish == WISH_DEADLINE)
        wanted = audience_deadline(audience, job, submit);
    else if (user->wish == WISH_MORNING)
        wanted = next_morning(audience->workload->log, wanted);
    return 1 / (1 + fmax(start + run_time - wanted, 0) / user->tolerance);
}

double audience_report(const audience_t *audience, size_t job,
                       double satisfaction)
{
    qbid_random_t random = random_for(audience, job, REPORT_STREAM);
    if (qbid_random_uniform(&random) >= REPORT_SHARE)
        return NAN;
    double said = satisfaction + REPORT_NOISE * qbid_random_normal(&random);
    return CLAMP(said, 0, 1);
}
