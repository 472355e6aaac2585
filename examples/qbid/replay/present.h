/* The result of a replay, for people. */
#ifndef REPLAY_PRESENT_H
#define REPLAY_PRESENT_H

#include <jansson.h>

void print_replay(const json_t *result);

void write_replay_report(const json_t *result, const char *path);

#endif
