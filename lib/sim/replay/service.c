/* As on a real cluster, a lift is a site factor, and the scheduler does the
 * rest. */
#include "sim/replay/service.h"

#include "core/error.h"
#include "plan/steering/types.h"

#include <qbid/queue.h>

#include <math.h>

#define LIFT 1e12

qbid_status_t qbid_replay_set_steering(qbid_replay_t *replay,
                                       qbid_steering_t *steering,
                                       double interval, qbid_error_t *err)
{
    if (!replay || !steering)
        return qb_fail_null(err);
    QB_TRY(qb_check_positive(interval, "interval", err));
    replay->steering = steering;
    replay->steering_interval = interval;
    replay->steering_due = INFINITY;
    return QBID_OK;
}

/* A job that has started since has no factor to set. */
static void set_factors(const qbid_replay_t *replay, double to_start,
                        double to_wait)
{
    qbid_lift_t lift = {.size = sizeof lift};
    for (size_t i = 0;
         qbid_steering_lift(replay->steering, i, &lift, NULL) == QBID_OK; i++)
        qbid_planner_set_site_factor(replay->planner, lift.key,
                                     lift.waits ? to_wait : to_start, NULL);
}

static qbid_status_t run_cycle(qbid_replay_t *replay, double now, double *wake,
                               bool *has_started, qbid_error_t *err)
{
    size_t lifts = 0;
    set_factors(replay, 0, 0);
    QB_TRY(qbid_steering_choose(replay->steering, replay->planner, now, NULL,
                                &lifts, err));
    if (!lifts || replay->steering->settings.mode == QB_STEERING_OBSERVE)
        return QBID_OK;
    set_factors(replay, 2 * LIFT, LIFT);
    qbid_plan_t plan = {.size = sizeof plan};
    QB_TRY(qbid_planner_plan(replay->planner, now, &plan, err));
    for (uint32_t i = 0; i < plan.count; i++)
        QB_TRY(qb_replay_start(replay, (size_t)plan.keys[i], now, err));
    set_factors(replay, 0, LIFT);
    *wake = plan.wake;
    *has_started = plan.count > 0;
    return QBID_OK;
}

/* A cycle that would see what the last one saw is left out. */
qbid_status_t qb_replay_steer(qbid_replay_t *replay, double now, double *wake,
                              qbid_error_t *err)
{
    if (!replay->steering)
        return QBID_OK;
    double next_cycle = (floor(now / replay->steering_interval) + 1) *
                        replay->steering_interval;
    bool has_news = true;
    if (now >= replay->steering_due) {
        has_news = false;
        QB_TRY(run_cycle(replay, now, wake, &has_news, err));
    }
    replay->steering_due =
        has_news ? fmax(next_cycle, nextafter(now, INFINITY)) : INFINITY;
    *wake = fmin(*wake, replay->steering_due);
    return QBID_OK;
}
