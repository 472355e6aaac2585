/*
 * Simulated users. Logs do not say what people wanted, so each user is given
 * one wish, which no planner is told.
 */
#ifndef REPLAY_AUDIENCE_H
#define REPLAY_AUDIENCE_H

#include "replay/workload.h"

typedef enum wish {
    WISH_SHORT_WAIT,
    WISH_DEADLINE,
    WISH_MORNING,
    WISHES
} wish_t;

typedef struct simulated_user {
    wish_t wish;
    double tolerance; /* The seconds of delay that halve the satisfaction. */
} simulated_user_t;

typedef struct audience {
    const workload_t *workload;
    simulated_user_t *users;
    uint64_t seed;
} audience_t;

/* The same seed gives the same wishes, deadlines and noise to each planner. */
audience_t audience_draw(const workload_t *workload, uint64_t seed);
void audience_clear(audience_t *audience);

/* The deadline that the user states with the job; NAN if none. */
double audience_deadline(const audience_t *audience, size_t job, double submit);

/* The true satisfaction, in [0, 1]. */
double audience_satisfaction(const audience_t *audience, size_t job,
                             double submit, double start);

/* What the user says of a true satisfaction; NAN if they say nothing. */
double audience_report(const audience_t *audience, size_t job,
                       double satisfaction);

#endif
