#include "plan/steering/outcomes.h"

#include "cluster/timeline/placement.h"
#include "core/numeric.h"
#include "plan/queue/records.h"
#include "plan/queue/runs.h"

/* The weight of one lift in a user's record, which also fades with time. */
#define OVERRUN_WEIGHT 0.2
#define OVERRUN_HALF_LIFE (2 * QB_SECONDS_PER_DAY)

/* Lifts go by optimistic run times, so some overrun for the best of users. */
#define TOLERATED_OVERRUNS 0.3
#define HOPELESS_OVERRUNS 0.65
#define NEGLIGIBLE_OVERRUNS 0.01

#define LONGEST_BACKOFF (4 * QB_SECONDS_PER_HOUR)
#define MOST_DOUBLINGS 16

/* One job may fail for a reason of its own. More point to the user's limits. */
#define FAILURES_OF_ONE_JOB 1

#define LONGEST_UNSEEN_DELAY 60.0

#define LN_2 0.6931471805599453

bool qb_outcomes_reserve(qbid_steering_t *steering)
{
    return qb_table_reserve(&steering->jobs, steering->settings.max_lifts) &&
           qb_table_reserve(&steering->users, steering->jobs.count) &&
           qb_table_reserve(&steering->delayed, steering->jobs.count);
}

static double overruns_of(const qb_steering_user_t *user, double now)
{
    return user->overruns *
           qb_exp(-LN_2 * qb_max(now - user->updated, 0) / OVERRUN_HALF_LIFE);
}

static qb_steering_user_t *user_of(qbid_steering_t *steering,
                                   const qb_steering_job_t *job)
{
    qb_steering_user_t *user = qb_table_find(&steering->users, job->user);
    return user ? user : qb_table_add(&steering->users, job->user);
}

static void judge(qbid_steering_t *steering, qb_steering_job_t *job,
                  bool overran, double now)
{
    if (job->phase == QB_STEERING_OVERRUNNING)
        return;
    job->phase = QB_STEERING_OVERRUNNING;
    steering->counts.overruns += overran;
    qb_steering_user_t *user = user_of(steering, job);
    user->overruns = overruns_of(user, now) * (1 - OVERRUN_WEIGHT) +
                     OVERRUN_WEIGHT * overran;
    user->updated = now;
}

static void back_off(qb_steering_backoff_t *backoff, double interval,
                     double now)
{
    backoff->failures += backoff->failures < MOST_DOUBLINGS;
    backoff->until = now + qb_min(interval * (double)(1U << backoff->failures),
                                  LONGEST_BACKOFF);
}

static void note_refusal(qbid_steering_t *steering, qb_steering_job_t *job,
                         double now)
{
    double interval = qb_max(now - steering->last_choice, 1);
    qb_steering_backoff_t *of_user = &user_of(steering, job)->backoff;
    steering->counts.refused++;
    back_off(&job->backoff, interval, now);
    if (of_user->failures < FAILURES_OF_ONE_JOB)
        of_user->failures++;
    else if (of_user->until <= now)
        back_off(of_user, interval, now);
}

/* Returns whether there is more to come of the job. */
static bool follow(qbid_steering_t *steering, qb_steering_job_t *record,
                   const qbid_planner_t *planner, double now)
{
    const qb_plan_job_t *job =
        qb_record_find_job(planner, qb_table_key(record));
    bool waits = job && !job->run;
    if (record->phase == QB_STEERING_CHOSEN && waits) {
        record->phase = QB_STEERING_WAITING;
        note_refusal(steering, record, now);
    } else if (record->phase == QB_STEERING_CHOSEN) {
        record->phase = QB_STEERING_RUNNING;
        steering->counts.started++;
        user_of(steering, record)->backoff = (qb_steering_backoff_t){0};
    }
    if (record->phase == QB_STEERING_WAITING)
        return waits;
    if (waits || isinf(record->gap.end))
        return false;
    if (!job || now > record->gap.end)
        judge(steering, record, job != NULL, now);
    return job != NULL;
}

static bool fits(qb_round_t *round, const qb_plan_job_t *job)
{
    for (size_t i = 0; i < job->entry_count; i++) {
        qb_query_t query = qb_round_query(round, &job->entries[i]);
        if (qb_placement_now(round->timeline, &query, NULL, NULL))
            return true;
    }
    return false;
}

static bool is_late(const qb_steering_job_t *record, double now)
{
    return record->phase >= QB_STEERING_RUNNING && now > record->gap.due;
}

static void set_late_jobs_aside(qbid_steering_t *steering, qb_round_t *round,
                                bool aside)
{
    for (qb_steering_job_t *record = qb_table_oldest(&steering->jobs); record;
         record = qb_table_next(&steering->jobs, record)) {
        if (!is_late(record, round->now))
            continue;
        const qb_plan_job_t *job =
            qb_record_find_job(round->planner, qb_table_key(record));
        if (aside)
            qb_run_let_go(round->planner, job->run);
        else
            qb_run_hold(round->planner, job->run, job->start,
                        qb_run_end(job->run));
    }
}

static void count_delay(qbid_steering_t *steering, const qb_steering_gap_t *gap,
                        double now)
{
    double *counted_until = qb_table_find(&steering->delayed, gap->first);
    if (counted_until) {
        steering->counts.delay +=
            qb_max(now - qb_max(*counted_until, steering->last_choice), 0);
    } else {
        /* It began at some time since the last look. */
        steering->counts.delayed++;
        steering->counts.delay +=
            qb_clamp((now - qb_max(steering->last_choice, gap->due)) / 2, 0,
                     LONGEST_UNSEEN_DELAY);
        counted_until = qb_table_add(&steering->delayed, gap->first);
    }
    *counted_until = now;
}

/* A first job is delayed while it would fit but for lifted jobs that are late.
 */
static void measure_delays(qbid_steering_t *steering, qb_round_t *round)
{
    bool are_aside = false;
    for (qb_steering_job_t *record = qb_table_oldest(&steering->jobs); record;
         record = qb_table_next(&steering->jobs, record)) {
        const qb_plan_job_t *first =
            is_late(record, round->now)
                ? qb_record_find_job(round->planner, record->gap.first)
                : NULL;
        if (!first || first->run)
            continue;
        if (!are_aside)
            set_late_jobs_aside(steering, round, true);
        are_aside = true;
        if (fits(round, first)) {
            judge(steering, record, true, round->now);
            count_delay(steering, &record->gap, round->now);
        }
    }
    if (are_aside)
        set_late_jobs_aside(steering, round, false);
}

static void forget(qbid_steering_t *steering, const qb_round_t *round)
{
    for (double *first = qb_table_oldest(&steering->delayed), *next = NULL;
         first; first = next) {
        next = qb_table_next(&steering->delayed, first);
        const qb_plan_job_t *job =
            qb_record_find_job(round->planner, qb_table_key(first));
        if (!job || job->run)
            qb_table_remove(&steering->delayed, first);
    }
    /* One user at each review is enough to keep up with those that are added.
     */
    qb_steering_user_t *user = qb_table_oldest(&steering->users);
    if (user && overruns_of(user, round->now) < NEGLIGIBLE_OVERRUNS &&
        (!user->backoff.failures ||
         user->backoff.until + LONGEST_BACKOFF < round->now))
        qb_table_remove(&steering->users, user);
    else if (user)
        qb_table_touch(&steering->users, user);
}

void qb_outcomes_review(qbid_steering_t *steering, qb_round_t *round)
{
    for (qb_steering_job_t *job = qb_table_oldest(&steering->jobs),
                           *next = NULL;
         job; job = next) {
        next = qb_table_next(&steering->jobs, job);
        if (!follow(steering, job, round->planner, round->now))
            qb_table_remove(&steering->jobs, job);
    }
    measure_delays(steering, round);
    forget(steering, round);
    steering->last_choice = round->now;
}

void qb_outcomes_note_picks(qbid_steering_t *steering)
{
    bool observes = steering->settings.mode == QB_STEERING_OBSERVE;
    size_t kept = 0;
    for (size_t i = 0; i < steering->pick_count; i++) {
        qb_steering_pick_t pick = steering->picks[i];
        qb_steering_job_t *job = qb_table_find(&steering->jobs, pick.key);
        if (job && observes)
            continue;
        steering->picks[kept++] = pick;
        if (pick.waits)
            continue;
        if (!job)
            job = qb_table_add(&steering->jobs, pick.key);
        job->phase = observes ? QB_STEERING_WAITING : QB_STEERING_CHOSEN;
        job->user = pick.user;
        job->gap = pick.gap;
        steering->counts.chosen++;
    }
    steering->pick_count = kept;
}

/* A time that lies further ahead than any backoff is from a wrong clock. */
static bool is_in_force(const qb_steering_backoff_t *backoff, double now)
{
    return backoff->failures && backoff->until > now &&
           backoff->until <= now + LONGEST_BACKOFF;
}

bool qb_outcomes_is_backing_off(const qbid_steering_t *steering, uint64_t key,
                                uint64_t user, double now)
{
    const qb_steering_job_t *job = qb_table_find(&steering->jobs, key);
    const qb_steering_user_t *owner = qb_table_find(&steering->users, user);
    return (job && is_in_force(&job->backoff, now)) ||
           (owner && is_in_force(&owner->backoff, now));
}

double qb_outcomes_restraint(const qbid_steering_t *steering, uint64_t user,
                             double now)
{
    const qb_steering_user_t *record = qb_table_find(&steering->users, user);
    if (!record || record->overruns <= TOLERATED_OVERRUNS)
        return 0;
    return qb_clamp((overruns_of(record, now) - TOLERATED_OVERRUNS) /
                        (HOPELESS_OVERRUNS - TOLERATED_OVERRUNS),
                    0, 1);
}
