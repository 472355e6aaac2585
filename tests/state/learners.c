#include "state/learners.h"

#include "support/checksum.h"

#include <qbid/qbid.h>

#include <string.h>

#define LENGTH_OFFSET 16
#define FORGERY_STEPS 8

#define DEFINE_ADAPTERS(name)                                                 \
    static qbid_status_t load_##name(const void *bytes, size_t size,          \
                                     void **handle, qbid_error_t *err)        \
    {                                                                         \
        qbid_##name##_t *loaded = NULL;                                       \
        qbid_status_t status = qbid_##name##_load(bytes, size, &loaded, err); \
        *handle = loaded;                                                     \
        return status;                                                        \
    }                                                                         \
    static qbid_status_t save_##name(const void *handle, void **bytes,        \
                                     size_t *size)                            \
    {                                                                         \
        return qbid_##name##_save(handle, bytes, size, NULL);                 \
    }                                                                         \
    static void release_##name(void *handle)                                  \
    {                                                                         \
        qbid_##name##_free(handle);                                           \
    }

DEFINE_ADAPTERS(profiler)
DEFINE_ADAPTERS(qtable)
DEFINE_ADAPTERS(strategy)
DEFINE_ADAPTERS(planner)
DEFINE_ADAPTERS(valuation)
DEFINE_ADAPTERS(bundle)
DEFINE_ADAPTERS(market)
DEFINE_ADAPTERS(steering)
DEFINE_ADAPTERS(tracker)
DEFINE_ADAPTERS(waits)
DEFINE_ADAPTERS(allowances)
DEFINE_ADAPTERS(advisor)

#define FUNCTIONS(name) \
    create_##name, load_##name, save_##name, release_##name, step_##name

const learner_t *learner_of(qbid_state_kind_t kind)
{
    static const learner_t learners[] = {
        {QBID_STATE_PROFILER, qbid_profiler_name, FUNCTIONS(profiler)},
        {QBID_STATE_QTABLE, NULL, FUNCTIONS(qtable)},
        {QBID_STATE_STRATEGY, qbid_strategy_name, FUNCTIONS(strategy)},
        {QBID_STATE_PLANNER, qbid_planner_name, FUNCTIONS(planner)},
        {QBID_STATE_VALUATION, NULL, FUNCTIONS(valuation)},
        {QBID_STATE_BUNDLE, NULL, FUNCTIONS(bundle)},
        {QBID_STATE_MARKET, qbid_market_name, FUNCTIONS(market)},
        {QBID_STATE_STEERING, NULL, FUNCTIONS(steering)},
        {QBID_STATE_TRACKER, NULL, FUNCTIONS(tracker)},
        {QBID_STATE_WAITS, NULL, FUNCTIONS(waits)},
        {QBID_STATE_ALLOWANCES, NULL, FUNCTIONS(allowances)},
        {QBID_STATE_ADVISOR, NULL, FUNCTIONS(advisor)}};
    for (size_t i = 0; i < sizeof learners / sizeof *learners; i++)
        if (learners[i].kind == kind)
            return &learners[i];
    return NULL;
}

uint64_t practise(const learner_t *learner, exercise_t *exercise,
                  unsigned first, unsigned end)
{
    uint64_t digest = 0;
    for (unsigned step = first; step < end; step++) {
        double figure = learner->step(exercise, step);
        uint64_t bits;
        memcpy(&bits, &figure, sizeof bits);
        qbid_random_t mixer;
        qbid_random_seed(&mixer, digest, bits);
        digest = qbid_random_bits(&mixer);
    }
    return digest;
}

forgery_t try_forgery(uint8_t *bytes, size_t size, qbid_error_t *err)
{
    if (size < HEADER_SIZE + CHECKSUM_SIZE)
        return FORGERY_REFUSED;
    uint64_t length = htole64(size);
    memcpy(bytes + LENGTH_OFFSET, &length, sizeof length);
    reseal(bytes, size);
    qbid_state_info_t info = {.size = sizeof info};
    if (qbid_state_inspect(bytes, size, &info, err) != QBID_OK)
        return FORGERY_REFUSED;

    const learner_t *learner = learner_of((qbid_state_kind_t)info.kind);
    /* The last tickets of the profilers among the fixtures. */
    exercise_t exercise = {NULL, {37, 38, 39, 40}};
    if (learner->load(bytes, size, &exercise.handle, err) != QBID_OK)
        return FORGERY_REFUSED;
    practise(learner, &exercise, FIXTURE_STEPS, FIXTURE_STEPS + FORGERY_STEPS);
    void *saved = NULL, *again = NULL;
    /* A serial that was forged to just below its limit may pass it. */
    bool works = learner->save(exercise.handle, &saved, &size) == QBID_OK &&
                 (learner->load(saved, size, &again, err) == QBID_OK ||
                  strstr(err->message, "a serial is too large"));
    qbid_free(saved);
    learner->release(again);
    learner->release(exercise.handle);
    return works ? FORGERY_WORKS : FORGERY_LOSES_STATE;
}
