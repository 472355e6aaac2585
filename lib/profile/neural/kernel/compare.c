/*
 * The features of the candidates, one candidate to a lane. The bare numbers
 * only centre and scale a feature.
 */
#include "profile/neural/kernel/kernel.h"

/* Times whose logarithms are this close count as the same limit. */
#define AT_LIMIT 0.02F

typedef float qb_neural_column_t[QB_CANDIDATES];

/* The job and its candidates. Lanes past the last candidate are finite. */
typedef struct {
    ALIGNED qb_neural_column_t features[QB_FEATURES];
    ALIGNED qb_neural_column_t run, position, age;
    ALIGNED qb_neural_column_t vote,
        sibling_vote; /* Newer candidates have more. */
    int16_t attrs[QB_ATTRS][QB_CANDIDATES];
    int16_t sibling_rank[QB_CANDIDATES], repeat_rank[QB_CANDIDATES];
    float running_ages[QB_RUNNING]; /* Of the siblings, as logarithms. */
    size_t running, count;
    float sibling_run; /* Of the newest sibling. */
    float waited;      /* Since the job's submit. */
    const qb_neural_attrs_t *job;
} qb_neural_comparison_t;

/* The candidates from `first` on, and the next feature to write for them. */
typedef struct {
    qb_neural_comparison_t *all;
    size_t first, feature;
} qb_neural_lanes_t;

static void gather(const qb_neural_history_t *history,
                   const qb_neural_choice_t *choice, double now,
                   qb_neural_comparison_t *all, uint8_t *slots)
{
    for (size_t i = 0; i < QB_CANDIDATES; i++) {
        size_t slot = history->order[choice->positions[i]];
        slots[i] = (uint8_t)slot;
        all->position[i] = (float)choice->positions[i];
        all->age[i] = (float)(now - history->ends[slot]);
        UNROLL
        for (size_t attr = 0; attr < QB_ATTRS; attr++)
            all->attrs[attr][i] = history->attrs[attr][slot];
    }
    all->count = choice->count;
}

static void rank_siblings(qb_neural_comparison_t *all)
{
    const int16_t *job = all->job->of;
    int32_t siblings = 0;
    int32_t repeats = 0;
    size_t before_sibling = 0;
    for (size_t i = 0; i < QB_CANDIDATES; i++) {
        bool sibling = (i < all->count) & (all->attrs[QB_ATTR_SIGNATURE][i] ==
                                           job[QB_ATTR_SIGNATURE]);
        bool repeat =
            sibling & (all->attrs[QB_ATTR_STEM][i] == job[QB_ATTR_STEM]);
        before_sibling += (siblings == 0) & !sibling;
        siblings += sibling;
        repeats += repeat;
        all->sibling_rank[i] = (int16_t)(sibling ? siblings : 0);
        all->repeat_rank[i] = (int16_t)(repeat ? repeats : 0);
    }
    all->sibling_run =
        siblings > 0 ? qb_attr_value(all->attrs[QB_ATTR_RUN][before_sibling])
                     : -QB_LOG_FOREVER;
}

static void share_votes(qb_neural_comparison_t *all)
{
    for (size_t i = 0; i < QB_CANDIDATES; i += LANES) {
        floats_t number = count_from(i);
        floats_t vote = where(number < (float)all->count, 4 / (4 + number));
        store(all->vote + i, vote);
        store(all->sibling_vote + i,
              where(load_shorts(all->sibling_rank + i) > 0, vote));
        store(all->run + i,
              to_floats(load_shorts(all->attrs[QB_ATTR_RUN] + i)) *
                  QB_ATTR_UNIT);
    }
}

static void age_siblings(const qb_neural_history_t *history, double now,
                         qb_neural_comparison_t *all)
{
    const int16_t *job = all->job->of;
    memset(all->running_ages, 0, sizeof all->running_ages);
    all->running = 0;
    for (size_t i = 0; i < history->running_count; i++) {
        all->running_ages[all->running] =
            (float)(now - history->running[i].start);
        all->running += history->running[i].signature == job[QB_ATTR_SIGNATURE];
    }
    for (size_t i = 0; i < all->running; i += LANES)
        store(all->running_ages + i,
              rough_log1p(positive(load(all->running_ages + i))));
}

INLINE void put_at(qb_neural_lanes_t *lanes, size_t feature, floats_t values)
{
    store(lanes->all->features[feature] + lanes->first, values);
}

INLINE void put(qb_neural_lanes_t *lanes, floats_t values)
{
    put_at(lanes, lanes->feature++, values);
}

INLINE ints_t raw(const qb_neural_lanes_t *lanes, qb_neural_attr_t attr)
{
    return load_shorts(lanes->all->attrs[attr] + lanes->first);
}

INLINE floats_t value(const qb_neural_lanes_t *lanes, qb_neural_attr_t attr)
{
    return to_floats(raw(lanes, attr)) * QB_ATTR_UNIT;
}

INLINE floats_t same(const qb_neural_lanes_t *lanes, qb_neural_attr_t attr)
{
    return flag(raw(lanes, attr) == lanes->all->job->of[attr]);
}

/* The job's value less the candidate's. */
INLINE floats_t change(const qb_neural_lanes_t *lanes, qb_neural_attr_t attr)
{
    return qb_attr_value(lanes->all->job->of[attr]) - value(lanes, attr);
}

/* How far apart two counts are, the shorter way round their 16 bits. */
INLINE floats_t apart(const qb_neural_lanes_t *lanes, qb_neural_attr_t attr)
{
    ints_t ahead = raw(lanes, attr) - lanes->all->job->of[attr];
    return magnitude(to_floats(((ahead - INT16_MIN) & UINT16_MAX) + INT16_MIN));
}

/* 2 at no distance, 1 at `scale`, and 0 far away. */
INLINE floats_t near(floats_t distance, float scale)
{
    return 2 * scale / (scale + magnitude(distance));
}

INLINE floats_t inverse_rank(const int16_t *ranks)
{
    floats_t rank = to_floats(load_shorts(ranks));
    return where(rank > 0, 1 / larger(rank, splat(1)));
}

INLINE void recency_features(qb_neural_lanes_t *lanes)
{
    const qb_neural_comparison_t *all = lanes->all;
    put_at(lanes, QB_FEATURE_POSITION,
           rough_log1p(load(all->position + lanes->first)) * 0.67F - 1.5F);
    put(lanes, rough_log1p(apart(lanes, QB_ATTR_SEQUENCE)) * 0.67F - 1.5F);
    put(lanes, rough_log1p(positive(load(all->age + lanes->first))) * 0.4F - 4);
    put(lanes, inverse_rank(all->sibling_rank + lanes->first));
    put(lanes, inverse_rank(all->repeat_rank + lanes->first));
}

INLINE void match_features(qb_neural_lanes_t *lanes)
{
    put_at(lanes, QB_FEATURE_SAME_SIGNATURE, same(lanes, QB_ATTR_SIGNATURE));
    put_at(lanes, QB_FEATURE_SAME_NAME, same(lanes, QB_ATTR_NAME) - 1);
    put_at(lanes, QB_FEATURE_SAME_STEM,
           (same(lanes, QB_ATTR_STEM) + same(lanes, QB_ATTR_FIRST_WORD)) / 2 -
               1);
    put(lanes, rough_log1p(apart(lanes, QB_ATTR_COUNTER)) / 4);
    put(lanes, same(lanes, QB_ATTR_REQUEST));
    put(lanes, same(lanes, QB_ATTR_CPUS));
    put(lanes, same(lanes, QB_ATTR_PLACE));
    put(lanes, change(lanes, QB_ATTR_REQUEST) / 2);
    put(lanes, change(lanes, QB_ATTR_CPUS) / 2);
    put(lanes, magnitude(change(lanes, QB_ATTR_CPUS)) / 2);
}

INLINE void outcome_features(qb_neural_lanes_t *lanes)
{
    float request = qb_attr_value(lanes->all->job->of[QB_ATTR_REQUEST]);
    floats_t run = value(lanes, QB_ATTR_RUN);
    floats_t slack = value(lanes, QB_ATTR_REQUEST) - run;
    ints_t ending = raw(lanes, QB_ATTR_ENDING);
    put(lanes, (run - 6) * 0.33F);
    put(lanes, slack / 2 - 1);
    put(lanes, flag((slack < AT_LIMIT) | (ending == QBID_TIMED_OUT)));
    put(lanes, flag(run > request + AT_LIMIT));
    put(lanes, flag(ending == QBID_FAILED));
    put_at(lanes, QB_FEATURE_CANCELLED, flag(ending == QBID_CANCELLED));
    put(lanes, value(lanes, QB_ATTR_ERROR) / 2);
    put(lanes, near(value(lanes, QB_ATTR_ERROR), 0.2F));
    put(lanes, where(raw(lanes, QB_ATTR_EFFICIENCY) != QB_NO_EFFICIENCY,
                     value(lanes, QB_ATTR_EFFICIENCY) / 4));
}

INLINE void circumstance_features(qb_neural_lanes_t *lanes)
{
    put(lanes, magnitude(change(lanes, QB_ATTR_GAP)) / 4);
    put(lanes, near(change(lanes, QB_ATTR_GAP), 0.1F));
    put(lanes, same(lanes, QB_ATTR_AFTER_ONE));
    put(lanes, same(lanes, QB_ATTR_AFTER_THREE));
    put(lanes, near(change(lanes, QB_ATTR_PREVIOUS_RUN), 0.1F));
    put(lanes, near(apart(lanes, QB_ATTR_BURST), 0.5F));
    put(lanes, magnitude(change(lanes, QB_ATTR_THINK)) * 0.33F);
    put(lanes, magnitude(change(lanes, QB_ATTR_LOAD)));
    put(lanes, near(apart(lanes, QB_ATTR_DAY_TIME), 1000));
}

/* How well a candidate's run time agrees with those of the others. */
INLINE void consensus_features(qb_neural_lanes_t *lanes)
{
    const qb_neural_comparison_t *all = lanes->all;
    floats_t run = load(all->run + lanes->first);
    floats_t close = {0};
    floats_t agreeing = {0};
    floats_t agreeing_siblings = {0};
    for (size_t i = 0; i < all->count; i++) {
        floats_t distance = magnitude(run - all->run[i]);
        floats_t agreement = positive(0.5F - distance);
        close += positive(0.05F - distance);
        agreeing += all->vote[i] * agreement;
        agreeing_siblings += all->sibling_vote[i] * agreement;
    }
    float total = sum(all->vote, QB_CANDIDATES) + 0.001F;
    float sibling_total = sum(all->sibling_vote, QB_CANDIDATES) + 0.001F;
    put(lanes, rough_log1p(positive(20 * close - 1)));
    put_at(lanes, QB_FEATURE_AGREEMENT, agreeing * (6 / total));
    put(lanes, agreeing_siblings * (6 / sibling_total));
    put(lanes, near(run - all->run[0], 0.1F));
    put(lanes, near(run - all->sibling_run, 0.1F));
}

/* A run time that the running siblings have already passed is unlikely. */
INLINE void running_features(qb_neural_lanes_t *lanes)
{
    const qb_neural_comparison_t *all = lanes->all;
    floats_t run = load(all->run + lanes->first);
    ints_t outlived = {0};
    for (size_t i = 0; i < all->running; i++)
        outlived -= run + 0.05F < all->running_ages[i];
    put(lanes, to_floats(outlived) * (2 / ((float)all->running + 0.001F)));
    /* Users often submit the next job as the last one ends. */
    put(lanes, near(run - qb_attr_value(all->job->of[QB_ATTR_GAP]), 0.3F));
}

/* What tells the jobs that came with this one from those of earlier days. */
INLINE void batch_features(qb_neural_lanes_t *lanes)
{
    const qb_neural_comparison_t *all = lanes->all;
    const int16_t *job = all->job->of;
    ints_t ahead = raw(lanes, QB_ATTR_SEQUENCE) - job[QB_ATTR_SEQUENCE];
    ints_t same_burst =
        ((ahead - raw(lanes, QB_ATTR_BURST) + job[QB_ATTR_BURST]) &
         UINT16_MAX) == 0;
    floats_t age = positive(load(all->age + lanes->first));
    floats_t run = load(all->run + lanes->first);
    /* rough_exp() takes no positive argument, so it is scaled by e^20. */
    floats_t since_start = age + rough_exp(run - 20) * 4.85e8F;
    put(lanes, flag((ahead & 0x8000) == 0));
    put(lanes, flag(same_burst));
    put(lanes, flag(age < all->waited));
    put(lanes, rough_log1p(since_start) * 0.4F - 4);
    put(lanes, rough_log1p(apart(lanes, QB_ATTR_BURST)) / 2);
    put(lanes, near(apart(lanes, QB_ATTR_SEQUENCE), 2));
    put(lanes, rough_log1p(to_floats(raw(lanes, QB_ATTR_BURST))) / 2);
    put(lanes, near(apart(lanes, QB_ATTR_BURST),
                    2 + (float)(uint16_t)job[QB_ATTR_BURST] / 32));
}

INLINE void pack(const qb_neural_lanes_t *lanes, qb_neural_sample_t *sample)
{
    UNROLL
    for (size_t word = 0; word < QB_FEATURES / 4; word++) {
        words_t packed = {0};
        UNROLL
        for (size_t byte = 0; byte < 4; byte++) {
            floats_t units =
                load(lanes->all->features[4 * word + byte] + lanes->first) /
                QB_FEATURE_UNIT;
            packed |= (words_t)to_ints(clamp(units + 128.5F, 1, UINT8_MAX))
                      << 8 * byte;
        }
        memcpy(sample->features[word] + lanes->first, &packed, sizeof packed);
    }
}

INLINE void place_bumps(const qb_neural_lanes_t *lanes,
                        qb_neural_sample_t *sample)
{
    float request = qb_attr_value(lanes->all->job->of[QB_ATTR_REQUEST]);
    float last = (float)(sample->cells - 1);
    floats_t run = value(lanes, QB_ATTR_RUN);
    floats_t cell = (request - run) * QB_CELLS_PER_LOG;
    floats_t slack = value(lanes, QB_ATTR_REQUEST) - run;
    floats_t share = slack * QB_CELLS_PER_LOG;
    /* A job that its request cut off needed more: halfway to this request. */
    ints_t cut_off =
        (raw(lanes, QB_ATTR_ENDING) == QBID_TIMED_OUT) & (slack < AT_LIMIT);
    if (!sample->open_ended)
        cell = choose(cut_off, cell / 2, cell);
    store_shorts(sample->run_cells + lanes->first,
                 to_ints(clamp(cell, 0, last) + 0.5F));
    store_shorts(sample->share_cells + lanes->first,
                 to_ints(clamp(share, 0, last) + 0.5F));
}

static int8_t count_feature(uint32_t count)
{
    return (int8_t)(qb_rough_log1p(count) / 2 / QB_FEATURE_UNIT);
}

void qb_neural_compare(const qb_neural_history_t *history,
                       const qb_neural_attrs_t *job,
                       const qb_profile_query_t *query,
                       qb_neural_sample_t *sample, uint8_t slots[QB_CANDIDATES])
{
    qb_neural_choice_t choice;
    qb_neural_choose(history, job, &choice);
    sample->candidates = (uint8_t)choice.count;
    sample->context[QB_CONTEXT_REPEATS] = count_feature(choice.repeats);
    sample->context[QB_CONTEXT_SIBLINGS] = count_feature(choice.siblings);

    qb_neural_comparison_t all;
    all.job = job;
    all.waited = (float)(query->now - query->submit);
    gather(history, &choice, query->now, &all, slots);
    rank_siblings(&all);
    share_votes(&all);
    age_siblings(history, query->now, &all);
    for (size_t first = 0; first < QB_CANDIDATES; first += LANES) {
        qb_neural_lanes_t lanes = {&all, first, QB_NAMED_FEATURES};
        recency_features(&lanes);
        match_features(&lanes);
        outcome_features(&lanes);
        circumstance_features(&lanes);
        consensus_features(&lanes);
        running_features(&lanes);
        batch_features(&lanes);

        pack(&lanes, sample);
        place_bumps(&lanes, sample);
    }
}
