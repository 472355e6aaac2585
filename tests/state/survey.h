/* What a loaded fixture holds and forecasts, as named numbers. */
#ifndef TESTS_STATE_SURVEY_H
#define TESTS_STATE_SURVEY_H

#include <qbid/state.h>

#define MOST_FINDINGS 32

typedef struct finding {
    const char *name;
    double value;
    bool is_forecast; /* A better model may move it a little. */
} finding_t;

typedef struct survey {
    finding_t findings[MOST_FINDINGS];
    size_t count;
} survey_t;

/* It uses the handle up. Released fixtures depend on it, so only add to it. */
survey_t survey_of(qbid_state_kind_t kind, void *handle);

#endif
