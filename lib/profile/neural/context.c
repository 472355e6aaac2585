/* The features of a job and its user that all candidates share. */
#include "profile/neural/network.h"

#include "core/error.h"
#include "core/numeric.h"

#include <math.h>
#include <stdlib.h>

/* Each group's numbers only centre and scale its features. */
enum {
    REQUEST_FEATURES = 10,
    SUBMIT_FEATURES = 7,
    RUNNING_FEATURES = 7,
    HISTORY_FEATURES = 14,
    MATCH_FEATURES = 2, /* These are left to compare(). */
    WAIT_FEATURES = 4
};

_Static_assert(REQUEST_FEATURES + SUBMIT_FEATURES + RUNNING_FEATURES +
                       HISTORY_FEATURES + MATCH_FEATURES + WAIT_FEATURES ==
                   QB_CONTEXT,
               "every context feature belongs to a group");

static float flag(bool holds)
{
    return holds ? 1 : 0;
}

static bool is_multiple(double request, uint64_t seconds)
{
    return request >= 1 && (uint64_t)request % seconds == 0;
}

static void request_features(const qb_profile_query_t *query,
                             const qb_neural_attrs_t *job, float *feature)
{
    double sine;
    double cosine;
    *feature++ = (qb_attr_value(job->of[QB_ATTR_REQUEST]) - 8) / 2;
    *feature++ = qb_attr_value(job->of[QB_ATTR_CPUS]) / 2 - 1;
    *feature++ = flag(job->of[QB_ATTR_CPUS] == 0);
    *feature++ = flag(is_multiple(query->request, 3600));
    *feature++ = flag(is_multiple(query->request, 300));
    *feature++ = flag(query->request == 0);
    qb_sincos_turns(query->local / QB_SECONDS_PER_DAY, &sine, &cosine);
    *feature++ = (float)sine;
    *feature++ = (float)cosine;
    qb_sincos_turns(query->local / (7 * QB_SECONDS_PER_DAY), &sine, &cosine);
    *feature++ = (float)sine;
    *feature = (float)cosine;
}

static float change(const qb_neural_attrs_t *job, int16_t before,
                    qb_neural_attr_t attr)
{
    return qb_attr_value(job->of[attr]) - qb_attr_value(before);
}

static void submit_features(const qb_neural_attrs_t *job, bool is_known,
                            float *feature)
{
    const int16_t *of = job->of;
    float gap = is_known ? qb_attr_value(of[QB_ATTR_GAP]) : QB_LOG_FOREVER;
    *feature++ = gap / 4 - 1.5F;
    *feature++ = flag(gap < 2.4F);
    *feature++ = is_known ? qb_rough_log1p(of[QB_ATTR_BURST]) / 2 : 0;
    *feature++ =
        flag(!is_known || of[QB_ATTR_AFTER_ONE] == of[QB_ATTR_SIGNATURE]);
    *feature++ =
        flag(!is_known || job->previous_request == of[QB_ATTR_REQUEST]);
    if (!is_known)
        return;
    *feature++ = change(job, job->previous_request, QB_ATTR_REQUEST) / 2;
    *feature = change(job, job->previous_cpus, QB_ATTR_CPUS) / 2;
}

/* Siblings are the running jobs that have this job's signature. */
static void running_features(const qb_neural_history_t *history,
                             const qb_profile_query_t *query,
                             const qb_neural_attrs_t *job, float *feature)
{
    uint32_t siblings = 0;
    double oldest = 0;
    double youngest = 0;
    for (uint32_t i = 0; i < history->running_count; i++) {
        if (history->running[i].signature != job->of[QB_ATTR_SIGNATURE])
            continue;
        youngest = query->now - history->running[i].start;
        if (siblings++ == 0)
            oldest = youngest;
    }
    float request = qb_attr_value(job->of[QB_ATTR_REQUEST]);
    *feature++ = qb_rough_log1p((double)query->in_flight) / 2;
    *feature++ = qb_rough_log1p(history->running_count) / 2;
    if (history->running_count > 0)
        *feature = qb_rough_log1p(query->now - history->running[0].start) / 5;
    feature++;
    if (siblings == 0)
        return;
    *feature++ = qb_rough_log1p(siblings) / 2;
    *feature++ = (request - qb_rough_log1p(oldest)) / 3;
    *feature++ = (request - qb_rough_log1p(youngest)) / 3;
    *feature = (float)qb_clamp(
        oldest / qb_neural_horizon(query->target, query->request), 0, 1);
}

static void history_features(const qb_neural_history_t *history,
                             const qb_profile_query_t *query,
                             const qb_neural_attrs_t *job, float *feature)
{
    *feature++ = qb_rough_log1p((double)history->finished) / 3 - 1;
    if (history->finished == 0)
        return;
    uint32_t last = qb_history_newest(history);
    int submits_apart = abs((int16_t)(job->of[QB_ATTR_SEQUENCE] -
                                      history->attrs[QB_ATTR_SEQUENCE][last]));
    *feature++ = qb_rough_log1p(query->now - history->ends[last]) / 4 - 1.5F;
    *feature++ = (qb_attr_value(history->attrs[QB_ATTR_RUN][last]) - 6) / 3;
    *feature++ = flag(history->attrs[QB_ATTR_SIGNATURE][last] ==
                      job->of[QB_ATTR_SIGNATURE]);
    *feature++ =
        change(job, history->attrs[QB_ATTR_REQUEST][last], QB_ATTR_REQUEST) / 2;
    *feature++ = 1 / (float)qb_max(submits_apart, 1);
    *feature++ = flag(history->attrs[QB_ATTR_ENDING][last] == QBID_FAILED);
    *feature++ = qb_attr_value(history->attrs[QB_ATTR_ERROR][last]) / 2;
    *feature++ = 4 * history->averages[QB_AVERAGE_ACCURACY] - 2.5F;
    *feature++ = history->averages[QB_AVERAGE_ERROR];
    *feature++ = (history->averages[QB_AVERAGE_RUN] - 6) / 3;
    *feature++ = history->averages[QB_AVERAGE_SLACK] / 2 - 1;
    *feature++ = 2 * history->averages[QB_AVERAGE_LIMIT];
    *feature = 2 * history->averages[QB_AVERAGE_FAILURE];
}

/* What has happened since the job's submit, and in its burst. */
static void wait_features(const qb_neural_history_t *history,
                          const qb_profile_query_t *query,
                          const qb_neural_attrs_t *job, float *feature)
{
    uint16_t later = (uint16_t)(history->previous.of[QB_ATTR_SEQUENCE] -
                                job->of[QB_ATTR_SEQUENCE]);
    *feature++ = qb_rough_log1p(query->now - query->submit) / 5;
    *feature++ = query->job ? 0 : qb_rough_log1p(later) / 2;
    *feature++ = qb_rough_log1p((double)query->ends) / 2;
    *feature = qb_rough_log1p(qb_history_burst_ends(history, job)) / 2;
}

void qb_neural_sample_context(const qb_neural_history_t *history,
                              const qb_profile_query_t *query,
                              const qb_neural_attrs_t *job,
                              qb_neural_sample_t *sample)
{
    float features[QB_CONTEXT] = {0};
    float *group = features;
    request_features(query, job, group);
    group += REQUEST_FEATURES;
    /* Until one of a user's jobs has ended, each counts as the first. */
    bool is_known = history->finished > 0;
    submit_features(job, is_known, group);
    group += SUBMIT_FEATURES;
    if (is_known)
        running_features(history, query, job, group);
    group += RUNNING_FEATURES;
    history_features(history, query, job, group);
    group += HISTORY_FEATURES + MATCH_FEATURES;
    if (is_known)
        wait_features(history, query, job, group);

    for (size_t i = 0; i < QB_CONTEXT; i++) {
        double units =
            qb_clamp(features[i] / QB_FEATURE_UNIT, -INT8_MAX, INT8_MAX);
        sample->context[i] = (int8_t)((int32_t)(units + 128.5) - 128);
    }
    sample->cells =
        (uint16_t)(qb_attr_value(job->of[QB_ATTR_REQUEST]) * QB_CELLS_PER_LOG +
                   1.5F);
    sample->open_ended = query->request == 0;
}
