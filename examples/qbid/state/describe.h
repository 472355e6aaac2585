/* What saved state holds, whatever its kind. */
#ifndef STATE_DESCRIBE_H
#define STATE_DESCRIBE_H

#include "common/results.h"

/* Loads the state in full, and leaves with a message if it is damaged. */
json_t *describe_state(const char *path, const void *bytes, size_t size);

#endif
