/* Choosing the finished jobs that a new one is compared with. */
#include "profile/neural/kernel/kernel.h"

/* So many of the newest are always chosen, however unlike the job. */
#define ALWAYS_CHOSEN 8

enum likeness {
    UNLIKE,
    RELATED,
    SIBLING,
    TWIN,
    NAMESAKE,
    LIKENESSES
};

static ints_t same(const qb_history_t *history, size_t slot,
                   const qb_traits_t *job, qb_trait_t trait)
{
    return load_shorts(&history->traits[trait][slot]) == job->of[trait];
}

/* Rates every slot, and counts the jobs that reach each likeness. */
static void rate(const qb_history_t *history, const qb_traits_t *job,
                 int16_t likeness[QB_HISTORY], uint32_t reaching[LIKENESSES])
{
    uint32_t count = qb_history_count(history);
    ints_t tallies = {0}; /* One byte for each likeness above UNLIKE. */
    for (size_t slot = 0; slot < count; slot += LANES) {
        ints_t used = count_from(slot) < (float)count;
        ints_t stem = same(history, slot, job, QB_STEM);
        ints_t sibling = same(history, slot, job, QB_SIGNATURE) & used;
        ints_t related =
            (same(history, slot, job, QB_REQUEST) |
             (stem & same(history, slot, job, QB_CPUS)) | sibling) &
            used;
        ints_t twin = sibling & stem;
        ints_t namesake = twin & same(history, slot, job, QB_NAME);
        store_shorts(likeness + slot, -(related + sibling + twin + namesake));
        tallies += (related & 1) + (sibling & 1 << 8) + (twin & 1 << 16) +
                   (namesake & 1 << 24);
    }
    uint32_t tally = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        tally += (uint32_t)tallies[lane];
    reaching[UNLIKE] = count;
    for (size_t level = RELATED; level < LIKENESSES; level++)
        reaching[level] = tally >> 8 * (level - RELATED) & UINT8_MAX;
}

void qb_neural_choose(const qb_history_t *history, const qb_traits_t *job,
                      qb_choice_t *choice)
{
    /* Twice over, so that a walk back from the newest never wraps. */
    int16_t likeness[2 * QB_HISTORY] = {0};
    uint32_t reaching[LIKENESSES + 1] = {0};
    rate(history, job, likeness, reaching);
    *choice =
        (qb_choice_t){.twins = reaching[TWIN], .siblings = reaching[SIBLING]};
    uint32_t count = reaching[UNLIKE];
    if (count <= QB_CANDIDATES) {
        for (; choice->count < count; choice->count++)
            choice->positions[choice->count] = (uint8_t)choice->count;
        return;
    }

    memcpy(likeness + QB_HISTORY, likeness, QB_HISTORY * sizeof *likeness);
    const int16_t *newest = likeness + QB_HISTORY + qb_history_newest(history);
    uint32_t taken = 0;
    for (; taken < ALWAYS_CHOSEN; taken++) {
        choice->positions[taken] = (uint8_t)taken;
        for (int level = UNLIKE; level < LIKENESSES; level++)
            reaching[level] -= *(newest - taken) >= level;
    }

    /* All above the threshold fit; the newest of those on it fill the rest. */
    uint32_t room = QB_CANDIDATES - ALWAYS_CHOSEN;
    int threshold = NAMESAKE;
    while (reaching[threshold] < room)
        threshold--;
    int32_t spare = (int32_t)(room - reaching[threshold + 1]);
    for (uint32_t position = taken; taken < QB_CANDIDATES; position++) {
        int level = *(newest - position);
        choice->positions[taken] = (uint8_t)position;
        taken += level + (spare > 0) > threshold;
        spare -= level == threshold;
    }
    choice->count = taken;
}
