/* Maintenance windows. Processors are in thousandths. */
#ifndef QB_MAINTENANCE_H
#define QB_MAINTENANCE_H

#include "plan/lineup.h"

#include <qbid/planner.h>

typedef struct qb_window {
    double start, end, cpus;
} qb_window_t;

typedef struct qb_maintenance {
    size_t count;
    qb_window_t windows[QBID_MAX_WINDOWS]; /* In order of their starts. */
} qb_maintenance_t;

/* The start of a window that is yet to come. */
typedef struct qb_cut {
    double time;
    double cpus; /* In service then. */
    double room; /* Those of them that no running job's request reaches. */
} qb_cut_t;

typedef struct qb_outlook {
    size_t count;
    qb_cut_t cuts[QBID_MAX_WINDOWS]; /* In order of time. */
} qb_outlook_t;

/* There must be room. */
void qb_maintenance_add(qb_maintenance_t *maintenance, qb_window_t window);

void qb_maintenance_drop_past(qb_maintenance_t *maintenance, double now);

/* Processors out of service at a time. */
double qb_maintenance_down(const qb_maintenance_t *maintenance, double time);

/* The first end of a window after `time`, or INFINITY. */
double qb_maintenance_next_end(const qb_maintenance_t *maintenance,
                               double time);

void qb_outlook_init(qb_outlook_t *outlook, const qb_maintenance_t *maintenance,
                     const qb_lineup_t *running, double capacity, double now);

/* Accounts for a job that holds processors until `end`. */
void qb_outlook_book(qb_outlook_t *outlook, double cpus, double end);

/* The least processors and room of the cuts strictly between two times. */
qb_cut_t qb_outlook_tightest(const qb_outlook_t *outlook, double from,
                             double to);

#endif
