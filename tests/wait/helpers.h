#ifndef TESTS_WAIT_HELPERS_H
#define TESTS_WAIT_HELPERS_H

#include "support/support.h"

#include <qbid/qbid.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HOUR 3600.0

/* Made by make_waits(), and freed with the learner by free_waits(). */
extern qbid_job_t *job;
extern qbid_forecast_t *forecast;

qbid_waits_t *make_waits(const char *settings);
void free_waits(qbid_waits_t *waits);

/* Fills in `job`, and returns it. */
const qbid_job_t *describe(const char *user, double cpus, double limit);

qbid_waits_info_t info_of(const qbid_waits_t *waits);

/* Jobs that overlap, with waits and kinds that depend only on their numbers. */
void feed(qbid_waits_t *waits, unsigned first, unsigned count);

void assert_same_state(const qbid_waits_t *one, const qbid_waits_t *other);

#endif
