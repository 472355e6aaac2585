#include "core/error.h"
#include "core/numeric.h"
#include "core/record.h"
#include "plan/queue/clock.h"
#include "plan/steering/choice.h"
#include "plan/steering/outcomes.h"

#include <stdlib.h>

#define SETTING(field) offsetof(qb_steering_settings_t, field)

static const char *const modes[] = {"backfill", "prioritize", "observe", NULL};

const qb_option_t qb_steering_schema[] = {
    {"mode", QB_OPTION_CHOICE, SETTING(mode), QB_STEERING_BACKFILL, 0, 0,
     "Whether to fill gaps, also to reorder, or only to report.", modes},
    {"max-delay", QB_OPTION_NUMBER, SETTING(max_delay), 3 * QB_SECONDS_PER_DAY,
     0, QB_LONGEST_RUN,
     "Seconds of waiting past which no lift delays a first job."},
    {"head-start", QB_OPTION_NUMBER, SETTING(head_start), QB_SECONDS_PER_DAY, 0,
     QB_LONGEST_RUN,
     "Seconds of waiting after which the mode prioritize moves no job past "
     "one."},
    {"max-lifts", QB_OPTION_COUNT, SETTING(max_lifts), 40, 1, 100000,
     "The most jobs that one choice lifts."},
    {0},
};

qbid_status_t qbid_steering_option(size_t index, qbid_option_info_t *info,
                                   qbid_error_t *err)
{
    const qb_option_t *schema = qb_steering_schema;
    return qb_options_describe(&schema, 1, index, info, err);
}

qbid_status_t qbid_steering_configure(qbid_steering_t *steering,
                                      const qbid_options_t *options,
                                      qbid_error_t *err)
{
    if (!steering)
        return qb_fail_null(err);
    qb_steering_settings_t settings;
    QB_TRY(qb_options_apply(
        options, &(qb_settings_t){qb_steering_schema, &settings}, 1, err));
    steering->settings = settings;
    return QBID_OK;
}

qbid_status_t qbid_steering_new(const qbid_options_t *options,
                                qbid_steering_t **out, qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    qbid_steering_t empty = {0};
    QB_TRY(qbid_steering_configure(&empty, options, err));
    qbid_steering_t *steering = malloc(sizeof *steering);
    if (!steering)
        return qb_fail_memory(err);
    *steering = empty;
    qb_table_init(&steering->jobs, sizeof(qb_steering_job_t));
    qb_table_init(&steering->users, sizeof(qb_steering_user_t));
    qb_table_init(&steering->delayed, sizeof(double));
    *out = steering;
    return QBID_OK;
}

void qbid_steering_free(qbid_steering_t *steering)
{
    if (!steering)
        return;
    qb_table_release(&steering->jobs);
    qb_table_release(&steering->users);
    qb_table_release(&steering->delayed);
    free(steering->picks);
    free(steering->firsts);
    free(steering->candidates);
    free(steering->order.entries);
    free(steering->blocked_nodes);
    free(steering);
}

qbid_status_t qbid_steering_choose(qbid_steering_t *steering,
                                   qbid_planner_t *planner, double now,
                                   const qbid_steering_hooks_t *hooks,
                                   size_t *count, qbid_error_t *err)
{
    if (!steering || !planner || !count)
        return qb_fail_null(err);
    QB_TRY(qb_check_time(now, "now", err));
    qbid_steering_hooks_t ours = {0};
    if (hooks)
        QB_TRY(qb_record_read(&ours, sizeof ours, hooks,
                              QB_STEERING_HOOKS_SIZE_1_1, "hooks", err));
    if (!qb_outcomes_reserve(steering) || !qb_clock_prepare(planner, now))
        return qb_fail_memory(err);

    /* If the choice fails, the review stands, and would find nothing new again.
     */
    qb_round_t round;
    qb_round_begin(&round, planner, true);
    qb_outcomes_review(steering, &round);
    qb_choice_make(steering, &round, &ours);
    if (!qb_round_end(&round)) {
        steering->pick_count = 0;
        return qb_fail_memory(err);
    }
    qb_outcomes_note_picks(steering);
    *count = steering->pick_count;
    return QBID_OK;
}

qbid_status_t qbid_steering_lift(const qbid_steering_t *steering, size_t index,
                                 qbid_lift_t *lift, qbid_error_t *err)
{
    if (!steering)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(lift, QB_LIFT_SIZE_1_1, "lift", err));
    if (index >= steering->pick_count)
        return QBID_DONE;
    qbid_lift_t ours = {.waits = steering->picks[index].waits,
                        .key = steering->picks[index].key};
    qb_record_write(lift, &ours, sizeof ours);
    return QBID_OK;
}

qbid_status_t qbid_steering_info(const qbid_steering_t *steering,
                                 qbid_steering_info_t *info, qbid_error_t *err)
{
    if (!steering)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(info, QB_STEERING_INFO_SIZE_1_1, "info", err));
    qbid_steering_info_t ours = steering->counts;
    ours.max_delay = steering->settings.max_delay;
    ours.head_start = steering->settings.head_start;
    for (const void *user = qb_table_oldest(&steering->users); user;
         user = qb_table_next(&steering->users, user))
        ours.restrained_users +=
            qb_outcomes_restraint(steering, qb_table_key(user),
                                  steering->last_choice) > 0;
    qb_record_write(info, &ours, sizeof ours);
    return QBID_OK;
}
