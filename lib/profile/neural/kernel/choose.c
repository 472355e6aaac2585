/* Choosing the finished jobs that a new one is compared with. */
#include "profile/neural/kernel/kernel.h"

/* So many of the newest are always chosen, however unlike the job. */
#define ALWAYS_CHOSEN 8

enum likeness {
    UNLIKE,
    RELATED,
    SIBLING,
    REPEAT,
    SAME_NAME_OR_POSITION, /* The position is that in its burst. */
    SAME_NAME_AND_POSITION,
    LIKENESSES
};

static ints_t same(const qb_neural_history_t *history, size_t slot,
                   const qb_neural_attrs_t *job, qb_neural_attr_t attr)
{
    return load_shorts(&history->attrs[attr][slot]) == job->of[attr];
}

/* Rates every slot, and counts the jobs that reach each likeness. */
static void rate(const qb_neural_history_t *history,
                 const qb_neural_attrs_t *job, int16_t likeness[QB_HISTORY],
                 uint32_t reaching[LIKENESSES])
{
    uint32_t count = qb_history_count(history);
    int32_t position = job->of[QB_ATTR_BURST];
    /* A sweep that is run again has similar jobs at similar positions. */
    float reach = position ? 2 + (float)position / 50 : -1;
    ints_t tallies[LIKENESSES] = {0};
    for (size_t slot = 0; slot < count; slot += LANES) {
        ints_t used = count_from(slot) < (float)count;
        ints_t stem = same(history, slot, job, QB_ATTR_STEM);
        ints_t name = same(history, slot, job, QB_ATTR_NAME);
        ints_t near = magnitude(to_floats(
                          load_shorts(&history->attrs[QB_ATTR_BURST][slot]) -
                          position)) <= reach;
        ints_t reaches[LIKENESSES], level = {0};
        reaches[SIBLING] = same(history, slot, job, QB_ATTR_SIGNATURE) & used;
        reaches[RELATED] = (same(history, slot, job, QB_ATTR_REQUEST) |
                            (stem & same(history, slot, job, QB_ATTR_CPUS)) |
                            reaches[SIBLING]) &
                           used;
        reaches[REPEAT] = reaches[SIBLING] & stem;
        reaches[SAME_NAME_OR_POSITION] = reaches[REPEAT] & (name | near);
        reaches[SAME_NAME_AND_POSITION] = reaches[REPEAT] & name & near;
        UNROLL
        for (size_t i = RELATED; i < LIKENESSES; i++) {
            level -= reaches[i];
            tallies[i] -= reaches[i];
        }
        store_shorts(likeness + slot, level);
    }
    reaching[UNLIKE] = count;
    for (size_t i = RELATED; i < LIKENESSES; i++)
        for (size_t lane = 0; lane < LANES; lane++)
            reaching[i] += (uint32_t)tallies[i][lane];
}

/*
 * Takes all that are more alike than a threshold, and fills the room that is
 * left from those on it: first the newest, then evenly back in time, since the
 * last jobs of a batch to finish are not typical of it.
 */
static void choose_older(const qb_neural_history_t *history,
                         const int16_t *likeness, const uint32_t *reaching,
                         qb_neural_choice_t *choice)
{
    uint32_t room = QB_CANDIDATES - ALWAYS_CHOSEN;
    int threshold = LIKENESSES - 1;
    while (reaching[threshold] < room)
        threshold--;

    uint8_t above[QB_CANDIDATES] = {0};
    uint8_t on[QB_HISTORY] = {0};
    uint32_t above_count = reaching[threshold + 1];
    uint32_t on_count = reaching[threshold] - above_count;
    uint8_t *next_above = above;
    uint8_t *next_on = on;
    size_t count = qb_history_count(history);
    size_t position = ALWAYS_CHOSEN;
    for (; next_above < above + above_count; position++) {
        int level = likeness[history->order[position]];
        *next_above = *next_on = (uint8_t)position;
        next_above += level > threshold;
        next_on += level == threshold;
    }
    for (; position < count; position++) {
        *next_on = (uint8_t)position;
        next_on += likeness[history->order[position]] == threshold;
    }

    uint32_t spare = room - above_count;
    uint32_t newest = spare / 3;
    float stride = (float)(on_count - newest) / (float)(spare - newest);
    for (uint32_t i = newest; i < spare; i++)
        on[i] = on[newest + (uint32_t)(((float)(i - newest) + 0.5F) * stride)];

    above[above_count] = on[spare] = UINT8_MAX;
    next_above = above;
    next_on = on;
    for (size_t i = ALWAYS_CHOSEN; i < QB_CANDIDATES; i++) {
        bool from_above = *next_above < *next_on;
        choice->positions[i] = from_above ? *next_above : *next_on;
        next_above += from_above;
        next_on += !from_above;
    }
}

void qb_neural_choose(const qb_neural_history_t *history,
                      const qb_neural_attrs_t *job, qb_neural_choice_t *choice)
{
    int16_t likeness[QB_HISTORY];
    uint32_t reaching[LIKENESSES + 1] = {0};
    rate(history, job, likeness, reaching);
    uint32_t count = reaching[UNLIKE];
    *choice = (qb_neural_choice_t){
        .count = count < QB_CANDIDATES ? count : QB_CANDIDATES,
        .repeats = reaching[REPEAT],
        .siblings = reaching[SIBLING],
    };
    for (uint32_t i = 0; i < choice->count; i++)
        choice->positions[i] = (uint8_t)i;
    if (count <= QB_CANDIDATES)
        return;

    for (size_t i = 0; i < ALWAYS_CHOSEN; i++)
        for (int level = UNLIKE; level < LIKENESSES; level++)
            reaching[level] -= likeness[history->order[i]] >= level;
    choose_older(history, likeness, reaching, choice);
}
