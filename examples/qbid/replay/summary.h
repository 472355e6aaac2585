/* The result of a contest, as the object that --json prints. */
#ifndef REPLAY_SUMMARY_H
#define REPLAY_SUMMARY_H

#include "replay/contest.h"

json_t *summarise_contest(const contest_t *contest);

#endif
