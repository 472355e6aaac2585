/* Judges a finished schedule. It uses nothing of the library. */
#ifndef TESTS_PLAN_CHECKER_H
#define TESTS_PLAN_CHECKER_H

#include <stddef.h>

#define SITE_WINDOWS 3
#define SUPPLY_STEPS 4

typedef struct site {
    double cpus, power_cap;
    double store, charge; /* A store of 0 is none. */
    double period, supply[SUPPLY_STEPS];
    struct {
        double start, end, cpus;
    } windows[SITE_WINDOWS];
} site_t;

typedef struct ran {
    double submit, cpus, power, run_time;
    double start, end; /* NAN if it never started. */
    int after;         /* The index of the job that it depends on, or -1. */
} ran_t;

/* The first rule that the schedule breaks, or "" if it is sound. */
const char *find_fault(const site_t *site, const ran_t *jobs, size_t count);

#endif
