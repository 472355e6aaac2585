/* The lock that --state holds from before its load until after its save. */
#ifndef COMMON_STATE_LOCK_H
#define COMMON_STATE_LOCK_H

#include <qbid/state.h>

/* Waits for any other writer, saying so. Release with qbid_state_unlock(). */
qbid_state_lock_t *lock_state(const char *path);

#endif
