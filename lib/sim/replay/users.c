#include "sim/replay/users.h"

#include "core/numeric.h"

#include <qbid/random.h>

#include <math.h>
#include <stdlib.h>

#define MORNING (8 * QB_SECONDS_PER_HOUR)
#define LEAST_TOLERANCE 300.0
#define MOST_TOLERANCE QB_SECONDS_PER_HOUR
#define MOST_DEADLINE_SLACK (2 * QB_SECONDS_PER_HOUR)
#define REPORT_SHARE 0.5
#define REPORT_NOISE 0.15

enum {
    WISH_SHORT_WAIT,
    WISH_DEADLINE,
    WISH_MORNING,
    WISHES
};

/* Streams of the seed. Stream 0 shakes the submit times. */
enum {
    USER_STREAM = 1,
    DEADLINE_STREAM,
    REPORT_STREAM,
    STREAMS
};

struct qb_replay_users {
    const qbid_site_t *site;
    const qb_zone_t *zone;
    uint64_t seed;
    struct {
        uint64_t wish;
        double tolerance; /* Seconds of delay that halve the satisfaction. */
    } each[];
};

static qbid_random_t random_for(const qb_replay_users_t *users, size_t job,
                                uint64_t stream)
{
    qbid_random_t random;
    qbid_random_seed(&random, users->seed, job * STREAMS + stream);
    return random;
}

/* Users of like activity get different wishes, so each has a third of jobs. */
qb_replay_users_t *qb_replay_users_new(const qbid_site_t *site,
                                       const qb_zone_t *zone, uint64_t seed)
{
    qb_replay_users_t *users =
        malloc(sizeof *users + site->users * sizeof *users->each);
    qb_replay_pair_t *busiest = calloc(site->users + 1, sizeof *busiest);
    if (!users || !busiest) {
        free(users);
        free(busiest);
        return NULL;
    }
    users->site = site;
    users->zone = zone;
    users->seed = seed;
    for (size_t user = 0; user < site->users; user++)
        busiest[user].value = (double)user;
    for (size_t i = 0; i < site->count; i++)
        busiest[site->jobs[i].record->user].key--;
    qb_replay_sort(busiest, site->users);

    qbid_random_t random = random_for(users, 0, USER_STREAM);
    uint64_t turn = 0;
    for (size_t rank = 0; rank < site->users; rank++) {
        size_t user = (size_t)busiest[rank].value;
        if (rank % WISHES == 0)
            turn = qbid_random_below(&random, WISHES);
        users->each[user].wish = (rank + turn) % WISHES;
        users->each[user].tolerance =
            LEAST_TOLERANCE +
            (MOST_TOLERANCE - LEAST_TOLERANCE) * qbid_random_uniform(&random);
    }
    free(busiest);
    return users;
}

double qb_replay_deadline(const qb_replay_users_t *users, size_t job,
                          double submit)
{
    if (users->each[users->site->jobs[job].record->user].wish != WISH_DEADLINE)
        return NAN;
    qbid_random_t random = random_for(users, job, DEADLINE_STREAM);
    return submit + users->site->jobs[job].request +
           MOST_DEADLINE_SLACK * qbid_random_uniform(&random);
}

static double next_morning(const qb_zone_t *zone, double time)
{
    double local = qb_zone_local(zone, time);
    double days = ceil((local - MORNING) / QB_SECONDS_PER_DAY);
    return time + days * QB_SECONDS_PER_DAY + MORNING - local;
}

double qb_replay_satisfaction(const qb_replay_users_t *users, size_t job,
                              double submit, double start)
{
    uint32_t user = users->site->jobs[job].record->user;
    double run_time = users->site->jobs[job].run_time;
    double wanted = submit + run_time;
    if (users->each[user].wish == WISH_DEADLINE)
        wanted = qb_replay_deadline(users, job, submit);
    else if (users->each[user].wish == WISH_MORNING)
        wanted = next_morning(users->zone, wanted);
    double delay = fmax(start + run_time - wanted, 0);
    return 1 / (1 + delay / users->each[user].tolerance);
}

double qb_replay_report(const qb_replay_users_t *users, size_t job,
                        double submit, double start)
{
    qbid_random_t random = random_for(users, job, REPORT_STREAM);
    if (qbid_random_uniform(&random) >= REPORT_SHARE)
        return NAN;
    double noise = REPORT_NOISE * qbid_random_normal(&random);
    return qb_clamp(qb_replay_satisfaction(users, job, submit, start) + noise,
                    0, 1);
}
