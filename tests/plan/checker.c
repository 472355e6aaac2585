#include "plan/checker.h"

#include <math.h>

/* Joules of rounding error. */
#define TOLERANCE 1e-3

static const char *fault_of_job(const ran_t *jobs, size_t index)
{
    const ran_t *job = &jobs[index];
    if (isnan(job->start))
        return "a job never ran";
    if (job->start < job->submit)
        return "a job started before its submit";
    if (job->end < job->start + job->run_time)
        return "a job was cut short";
    if (job->after >= 0 && job->start < jobs[job->after].end)
        return "a job started before its dependency ended";
    return "";
}

static double earliest_after(double now, double best, double time)
{
    return time > now ? fmin(best, time) : best;
}

/* Nothing changes from `now` until the result. */
static double next_change(const site_t *site, const ran_t *jobs, size_t count,
                          double now)
{
    double next = INFINITY;
    for (size_t i = 0; i < count; i++) {
        next = earliest_after(now, next, jobs[i].start);
        next = earliest_after(now, next, jobs[i].end);
    }
    if (isinf(next))
        return next;
    for (size_t i = 0; i < SITE_WINDOWS; i++) {
        next = earliest_after(now, next, site->windows[i].start);
        next = earliest_after(now, next, site->windows[i].end);
    }
    double step = site->period / SUPPLY_STEPS;
    return site->store > 0 ? fmin(next, (floor(now / step) + 1) * step) : next;
}

static double cpus_in_service(const site_t *site, double now)
{
    double cpus = site->cpus;
    for (size_t i = 0; i < SITE_WINDOWS; i++)
        if (site->windows[i].start <= now && now < site->windows[i].end)
            cpus -= site->windows[i].cpus;
    return fmax(cpus, 0);
}

static double supply_at(const site_t *site, double now)
{
    return site
        ->supply[(size_t)(now / (site->period / SUPPLY_STEPS)) % SUPPLY_STEPS];
}

static const char *fault_of_machine(const site_t *site, const ran_t *jobs,
                                    size_t count)
{
    double charge = site->charge;
    double now = 0;
    double next = 0;
    while (!isinf(next = next_change(site, jobs, count, now))) {
        double cpus = 0;
        double power = 0;
        for (size_t i = 0; i < count; i++) {
            if (jobs[i].start <= now && now < jobs[i].end) {
                cpus += jobs[i].cpus;
                power += jobs[i].power;
            }
        }
        if (cpus > cpus_in_service(site, now))
            return "the machine was overbooked";
        if (power > site->power_cap)
            return "the power cap was passed";
        if (site->store > 0)
            charge =
                fmin(charge + (supply_at(site, now) - power) * (next - now),
                     site->store);
        if (charge < -TOLERANCE)
            return "the store was overdrawn";
        now = next;
    }
    return "";
}

const char *find_fault(const site_t *site, const ran_t *jobs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (*fault_of_job(jobs, i))
            return fault_of_job(jobs, i);
    return fault_of_machine(site, jobs, count);
}
