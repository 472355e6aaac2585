/* A job's ranges, and keeping its plain numbers in step with them. */
#include "job/details.h"

#include <math.h>

static const struct {
    const char *name;
    int number;
} range_fields[QB_RANGES] = {
    [QBID_RANGE_CPU_SPEED] = {"CPU speed", QB_NO_FIELD},
    [QBID_RANGE_NODE_CPU_TIME] = {"CPU time per node", QB_NO_FIELD},
    [QBID_RANGE_NODE_CPUS] = {"CPUs per node", QB_NO_FIELD},
    [QBID_RANGE_BANDWIDTH] = {"bandwidth", QB_NO_FIELD},
    [QBID_RANGE_NODE_MEMORY] = {"memory per node", QB_NO_FIELD},
    [QBID_RANGE_NODE_VIRTUAL_MEMORY] = {"virtual memory per node", QB_NO_FIELD},
    [QBID_RANGE_NODE_DISK] = {"disk per node", QB_NO_FIELD},
    [QBID_RANGE_CPU_TIME] = {"CPU time", QBID_JOB_CPU_TIME},
    [QBID_RANGE_CPUS] = {"CPUs", QBID_JOB_CPUS},
    [QBID_RANGE_MEMORY] = {"memory", QBID_JOB_MEMORY},
    [QBID_RANGE_VIRTUAL_MEMORY] = {"virtual memory", QB_NO_FIELD},
    [QBID_RANGE_DISK] = {"disk", QBID_JOB_DISK},
    [QBID_RANGE_NODES] = {"nodes", QBID_JOB_NODES},
    [QBID_RANGE_WALL_TIME] = {"wall time", QBID_JOB_WALL_TIME},
};

int qb_range_number(qbid_range_t range)
{
    return range_fields[range].number;
}

const char *qb_range_name(qbid_range_t range)
{
    return range_fields[range].name;
}

/* Below, NAN is an amount that is not known, and arithmetic passes it on. */
static double first_known(double amount, double fallback)
{
    return isnan(amount) ? fallback : amount;
}

static double positive(double amount)
{
    return amount > 0 ? amount : NAN;
}

static double count_asked(const qbid_job_t *job, qbid_range_t range)
{
    return positive(qb_range_least_named(&job->details->ranges[range], true));
}

static double bytes_asked(const qbid_job_t *job, qbid_range_t range)
{
    return qb_range_least_named(&job->details->ranges[range], false);
}

/* A time is a limit, so it takes the most, and may be INFINITY. */
static double time_asked(const qbid_job_t *job, qbid_range_t range)
{
    const qb_job_range_t *times = &job->details->ranges[range];
    double most = qb_range_most_named(times, false);
    return times->count && isnan(most) ? INFINITY : positive(most);
}

static double detail(const qbid_job_t *job, int field)
{
    return positive(qb_job_any_number(job, field));
}

static double derive_nodes(const qbid_job_t *job)
{
    double by_cpus = ceil(count_asked(job, QBID_RANGE_CPUS) /
                          count_asked(job, QBID_RANGE_NODE_CPUS));
    double by_processes = ceil(detail(job, QBID_JOB_PROCESSES) /
                               detail(job, QBID_JOB_PROCESSES_PER_NODE));
    return first_known(count_asked(job, QBID_RANGE_NODES),
                       first_known(by_cpus, by_processes));
}

static double derive_cpus(const qbid_job_t *job)
{
    double nodes = qb_job_number(job, QBID_JOB_NODES, NAN);
    double per_node = count_asked(job, QBID_RANGE_NODE_CPUS);
    double processes = first_known(
        detail(job, QBID_JOB_PROCESSES),
        first_known(detail(job, QB_JOB_STATED_CPUS),
                    nodes * detail(job, QBID_JOB_PROCESSES_PER_NODE)));
    double threads = processes * first_known(detail(job, QBID_JOB_THREADS), 1);
    return first_known(count_asked(job, QBID_RANGE_CPUS),
                       first_known(per_node * nodes, fmax(per_node, threads)));
}

static double derive_wall_time(const qbid_job_t *job)
{
    /* UNICORE's dialect has no other way to give a run time. */
    return first_known(detail(job, QB_JOB_STATED_WALL_TIME),
                       first_known(time_asked(job, QBID_RANGE_WALL_TIME),
                                   time_asked(job, QBID_RANGE_NODE_CPU_TIME)));
}

static void store(qbid_job_t *job, qbid_job_number_t field, double amount)
{
    uint32_t bit = 1U << field;
    uint32_t *derived = &job->details->derived;
    if ((job->present | job->unlimited) & ~*derived & bit)
        return;

    job->present &= ~bit;
    job->unlimited &= ~bit;
    *derived &= ~bit;
    if (amount <= QB_MAX_MAGNITUDE) {
        job->numbers[field] = fabs(amount); /* No -0. */
        job->present |= bit;
    } else if (amount > QB_MAX_MAGNITUDE &&
               (field == QBID_JOB_WALL_TIME || field == QBID_JOB_CPU_TIME)) {
        job->unlimited |= bit;
    }
    *derived |= (job->present | job->unlimited) & bit;
}

void qb_job_derive(qbid_job_t *job)
{
    if (!job->details)
        return;
    store(job, QBID_JOB_NODES, derive_nodes(job));
    store(job, QBID_JOB_CPUS, derive_cpus(job));
    store(job, QBID_JOB_WALL_TIME, derive_wall_time(job));

    double nodes = qb_job_number(job, QBID_JOB_NODES, 1);
    store(job, QBID_JOB_MEMORY,
          first_known(
              bytes_asked(job, QBID_RANGE_MEMORY),
              first_known(nodes * bytes_asked(job, QBID_RANGE_NODE_MEMORY),
                          detail(job, QBID_JOB_MEMORY_LIMIT))));
    store(job, QBID_JOB_DISK,
          first_known(bytes_asked(job, QBID_RANGE_DISK),
                      nodes * bytes_asked(job, QBID_RANGE_NODE_DISK)));
    store(job, QBID_JOB_CPU_TIME,
          first_known(
              time_asked(job, QBID_RANGE_CPU_TIME),
              first_known(detail(job, QBID_JOB_CPU_TIME_LIMIT),
                          nodes * time_asked(job, QBID_RANGE_NODE_CPU_TIME))));
}

/* Drops what a dialect said about a number, so it cannot be written back. */
static void forget_dialects(qbid_job_t *job, int field)
{
    qb_job_extras_t *extras = &job->details->extras;
    size_t kept = 0;
    for (size_t i = 0; i < extras->count; i++) {
        if (extras->items[i].states == field)
            qb_extra_release(&extras->items[i]);
        else
            extras->items[kept++] = extras->items[i];
    }
    extras->count = kept;
    if (field == QBID_JOB_WALL_TIME)
        qb_details_unset_number(job, QB_JOB_STATED_WALL_TIME);
    if (field == QBID_JOB_CPUS)
        qb_details_unset_number(job, QB_JOB_STATED_CPUS);
}

void qb_job_override(qbid_job_t *job, qbid_job_number_t field)
{
    for (size_t range = 0; range < QB_RANGES; range++) {
        if (range_fields[range].number != (int)field)
            continue;
        qb_range_clear(&job->details->ranges[range]);
        forget_dialects(job, field);
        job->details->derived &= ~(1U << field);
        qb_job_derive(job);
    }
}

qbid_status_t qbid_job_set_range(qbid_job_t *job, qbid_range_t range,
                                 const qbid_interval_t *intervals, size_t count,
                                 qbid_error_t *err)
{
    if (!job)
        return qb_fail_null(err);
    if ((unsigned)range >= QB_RANGES)
        return qb_fail(err, QBID_ERR_INVALID, "a job has no range %d", range);
    QB_TRY(qb_details_make(job, err));
    QB_TRY(qb_range_set(&job->details->ranges[range], intervals, count,
                        range_fields[range].name, err));
    int field = range_fields[range].number;
    if (count && field != QB_NO_FIELD) {
        forget_dialects(job, field);
        job->details->derived |= 1U << field;
    }
    qb_job_derive(job);
    return QBID_OK;
}

static const qb_job_range_t *find_range(const qbid_job_t *job,
                                        qbid_range_t range)
{
    static const qb_job_range_t unset;
    return job && job->details && (unsigned)range < QB_RANGES
               ? &job->details->ranges[range]
               : &unset;
}

const qbid_interval_t *qbid_job_range(const qbid_job_t *job, qbid_range_t range,
                                      size_t *count)
{
    const qb_job_range_t *found = find_range(job, range);
    if (count)
        *count = found->count;
    return found->intervals;
}

bool qbid_job_accepts(const qbid_job_t *job, qbid_range_t range, double value)
{
    return qb_range_contains(find_range(job, range), value);
}
