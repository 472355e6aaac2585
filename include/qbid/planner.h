/**
 * @file
 * Queue planning: which waiting jobs to start now.
 *
 * The host submits each job under a key of its own choosing, asks for a plan
 * whenever something has happened or the last plan's wake-up time has come,
 * and reports each start and end. A plan only proposes, and the planner never
 * stops a job: forecasts decide the order, while the limits (power, energy,
 * maintenance) go by the requested wall time alone.
 *
 * A host that does its own planning needs only qbid_planner_new() and
 * qbid_planner_priority().
 *
 * The machine is a pool of processors, or a cluster as in cluster.h. queue.h
 * has the calls that change a job, and that ask where and when it will run.
 *
 * A submit, start or end that is reported late keeps its true time. A plan goes
 * by the time that it is given, also after a call with a wrong time, except
 * that a step back of up to a minute counts as none.
 */
#ifndef QBID_PLANNER_H
#define QBID_PLANNER_H

#include <qbid/cluster.h>
#include <qbid/forecast.h>
#include <qbid/job.h>
#include <qbid/options.h>
#include <qbid/outcome.h>
#include <qbid/policy.h>

QBID_BEGIN_DECLS

/** The most maintenance windows that have not ended yet. */
#define QBID_MAX_WINDOWS 100

/** The most steps in an energy store's recharge profile. */
#define QBID_MAX_RECHARGE_STEPS 1440

/** A queue, the machine that serves it, and what its users like. */
typedef struct qbid_planner qbid_planner_t;

/** What to do now. */
typedef struct qbid_plan {
    uint32_t size;  /**< sizeof this record. */
    uint32_t count; /**< How many jobs to start. */
    /** When to plan again if nothing happens first; INFINITY if never. */
    double wake;
    /**
     * The keys of the jobs to start, lent until the next plan, submit, restore,
     * change or new cluster.
     */
    const uint64_t *keys;
} qbid_plan_t;

/** What a planner holds. */
typedef struct qbid_planner_info {
    uint32_t size;    /**< sizeof this record. */
    uint32_t held;    /**< Jobs that may not start yet. */
    uint32_t waiting; /**< Jobs that wait for room. */
    uint32_t running; /**< Jobs that have started. */
    uint32_t users;   /**< Users who have a satisfaction model. */
    char name[20];    /**< Which planner it is. */
    double cpus;      /**< The machine's processors. */
    double used_cpus; /**< Those that running jobs hold. */
    double watts;     /**< What the running jobs draw. */
    double patience;  /**< Seconds of waiting that now make a job overdue. */
} qbid_planner_info_t;

/**
 * The name of a built-in planner; NULL past the last. They are "default",
 * "easy", "easy++", "satisfaction", "slurm" and "site".
 */
QBID_API const char *qbid_planner_name(size_t index);

/**
 * Describe an option of a planner.
 *
 * @param name NULL means "default".
 * @return QBID_OK, QBID_DONE past the last option, or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_planner_option(const char *name, size_t index,
                                           qbid_option_info_t *info,
                                           qbid_error_t *err);

/**
 * Create a planner with an empty queue. It accepts jobs once
 * qbid_planner_set_cluster() or qbid_planner_set_capacity() has given it a
 * machine.
 *
 * @param name    NULL means "default".
 * @param options Borrowed; NULL selects the defaults.
 * @param out     Receives the planner. Release it with qbid_planner_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_planner_new(const char *name,
                                        const qbid_options_t *options,
                                        qbid_planner_t **out,
                                        qbid_error_t *err);

/** Release a planner. */
QBID_API void qbid_planner_free(qbid_planner_t *planner);

/**
 * Say what a planner holds.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_planner_info(const qbid_planner_t *planner,
                                         qbid_planner_info_t *info,
                                         qbid_error_t *err);

/**
 * Give the planner its machine, in place of any earlier one with its totals,
 * reservations and limits. Jobs stay, on the nodes of the same names.
 *
 * @param cluster Copied.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, QBID_ERR_LIMIT, or
 *         QBID_ERR_REFUSED if a job needs a node, partition or resource that
 *         the new cluster lacks.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_set_cluster(qbid_planner_t *planner,
                                                const qbid_cluster_t *cluster,
                                                qbid_error_t *err);

/**
 * The planner's machine as it is now. It is lent until the next
 * qbid_planner_set_cluster().
 *
 * @since 1.1
 */
QBID_API const qbid_cluster_t *
qbid_planner_cluster(const qbid_planner_t *planner);

/**
 * Report that nodes have gone down, begun to drain or returned. A waiting job
 * that no longer fits holds up no other.
 *
 * @param nodes A host list. NULL is every node, or the whole of a pool.
 * @return As qbid_cluster_set_node_state().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_set_node_state(qbid_planner_t *planner,
                                                   const char *nodes,
                                                   qbid_node_state_t state,
                                                   qbid_error_t *err);

/**
 * Change the total of a cluster-wide resource. Running jobs go on.
 *
 * @return As qbid_cluster_set_total().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_set_total(qbid_planner_t *planner,
                                              const char *resource,
                                              double amount, qbid_error_t *err);

/**
 * Add or change a limit. Running jobs go on.
 *
 * @return As qbid_cluster_set_limit().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_set_limit(qbid_planner_t *planner,
                                              const qbid_limit_t *limit,
                                              qbid_error_t *err);

/**
 * Add a reservation, or a window of maintenance.
 *
 * @return As qbid_cluster_add_reservation().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_add_reservation(
    qbid_planner_t *planner, const qbid_reservation_t *reservation,
    const char *nodes, qbid_error_t *err);

/**
 * Call off a reservation. The jobs that name it wait until they are changed or
 * cancelled, or another of that name is added.
 *
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOT_FOUND.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_remove_reservation(qbid_planner_t *planner,
                                                       const char *name,
                                                       qbid_error_t *err);

/**
 * Say how many processors a pool has, at first and whenever it changes. A
 * planner that was never given a cluster takes no notice of a job's nodes,
 * partitions and features, or of resources that it has no total for.
 *
 * Running jobs go on. A waiting job that no longer fits holds up no other, and
 * waits until it fits again.
 *
 * @param cpus From 0 to 1e9. Processors are counted in thousandths.
 * @return QBID_OK or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_planner_set_capacity(qbid_planner_t *planner,
                                                 double cpus,
                                                 qbid_error_t *err);

/**
 * Limit the total draw of the running jobs. A job draws its QBID_JOB_POWER,
 * or else the option "watts-per-cpu" for each processor. Under a cap or with an
 * energy store, a job with neither is refused.
 *
 * @param watts From 0 to 1e12, or INFINITY for no cap, which is the default.
 * @return QBID_OK or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_planner_set_power_cap(qbid_planner_t *planner,
                                                  double watts,
                                                  qbid_error_t *err);

/**
 * Make the jobs draw on an energy store. Call it again to correct the charge
 * with a measurement.
 *
 * A job starts only if the store holds the energy for its whole requested
 * time, beyond what the running jobs may still use. What it leaves unused is
 * free again when it ends.
 *
 * @param capacity Joules that the store can hold, above 0.
 * @param charge   Joules that it holds at @p now, from 0 to the capacity.
 * @return QBID_OK or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_planner_set_store(qbid_planner_t *planner,
                                              double capacity, double charge,
                                              double now, qbid_error_t *err);

/**
 * Say how the energy store recharges from @p now on. At first it does not.
 *
 * @param watts  The supply in each of @p steps equal parts of the period.
 * @param steps  From 1 to QBID_MAX_RECHARGE_STEPS.
 * @param period Seconds after which the profile repeats, at least 1. A period
 *               begins at time 0 of the host's clock.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_LIMIT.
 */
QBID_API qbid_status_t qbid_planner_set_recharge(qbid_planner_t *planner,
                                                 const double *watts,
                                                 size_t steps, double period,
                                                 double now, qbid_error_t *err);

/** Joules in the energy store at @p now; 0 if there is no store. */
QBID_API double qbid_planner_charge(const qbid_planner_t *planner, double now);

/**
 * Take processors out of service for a time. No job is proposed that, going
 * by its request, would need them then. Windows that overlap add up.
 *
 * @param cpus How many, above 0; INFINITY for the whole machine.
 * @return QBID_OK, QBID_ERR_INVALID, or QBID_ERR_LIMIT past QBID_MAX_WINDOWS.
 */
QBID_API qbid_status_t qbid_planner_add_maintenance(qbid_planner_t *planner,
                                                    double start, double end,
                                                    double cpus,
                                                    qbid_error_t *err);

/** Call off every reservation that has no name, as those windows are. */
QBID_API void qbid_planner_clear_maintenance(qbid_planner_t *planner);

/**
 * Apply the management's rules to the jobs that are submitted from now on.
 *
 * A job is refused if `admit` turns it down or cannot be decided. A `score`
 * that waiting does not change is a priority: the highest goes first, until
 * another job is overdue.
 * A score that waiting changes weighs the job by its change per hour.
 *
 * @param policy Copied; NULL removes the policy.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_planner_set_policy(qbid_planner_t *planner,
                                               const qbid_policy_t *policy,
                                               qbid_error_t *err);

/**
 * Give the satisfaction models the local time of day. A clone keeps the zone;
 * saved state does not.
 *
 * @param zone NULL means UTC.
 * @param data Passed to @p zone; it must outlive the planner.
 */
QBID_API void qbid_planner_set_time_zone(qbid_planner_t *planner,
                                         qbid_time_zone_fn zone, void *data);

/**
 * Put a job in the queue. An array of n tasks is one entry, and its tasks have
 * the n keys after @p key.
 *
 * The job waits until every job with the QBID_JOB_ID of one of its
 * dependencies has ended as the condition asks. For an identifier that the
 * planner does not know, it waits until such a job has been submitted and has
 * ended, or until qbid_planner_end_outside().
 *
 * @param key      Any number that no other waiting or running job has.
 * @param forecast NULL means that the job runs for its requested time, or for
 *                 an hour if it has none.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, QBID_ERR_LIMIT past the
 *         option "max-jobs", the failure of a policy's rule,
 *         QBID_ERR_NOT_FOUND for an unknown partition, reservation or resource,
 *         or QBID_ERR_REFUSED with the reason why the job can never run, such
 *         as the resource that is short.
 */
QBID_API qbid_status_t qbid_planner_submit(qbid_planner_t *planner,
                                           uint64_t key, const qbid_job_t *job,
                                           const qbid_forecast_t *forecast,
                                           double now, qbid_error_t *err);

/**
 * Propose the jobs to start now, all of which fit together. They stay in the
 * queue until qbid_planner_start(), so asking again gives the same plan.
 * qbid_planner_nodes() says where each should run.
 *
 * It allocates only when a plan with nodes, arrays, limits or several
 * reservations is larger than any before it.
 *
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_planner_plan(qbid_planner_t *planner, double now,
                                         qbid_plan_t *plan, qbid_error_t *err);

/**
 * Report that a submitted job has started, whether or not a plan proposed it
 * and whether or not it fits. It has the nodes that the last plan gave it, or
 * else those that the planner would choose.
 *
 * @return QBID_OK, QBID_ERR_NOT_FOUND, QBID_ERR_INVALID, QBID_ERR_NOMEM, or
 *         QBID_ERR_REFUSED if it is running.
 */
QBID_API qbid_status_t qbid_planner_start(qbid_planner_t *planner, uint64_t key,
                                          double now, qbid_error_t *err);

/**
 * Report that a running job has ended. Its key is free again. To the jobs that
 * depend on it this is a success; qbid_planner_fail() reports a failure.
 *
 * @return QBID_OK, QBID_ERR_NOT_FOUND, QBID_ERR_INVALID, or QBID_ERR_REFUSED
 *         if it has not started.
 */
QBID_API qbid_status_t qbid_planner_finish(qbid_planner_t *planner,
                                           uint64_t key, double now,
                                           qbid_error_t *err);

/**
 * Withdraw a waiting or running job, or the waiting tasks of an array. To the
 * jobs that depend on it this is a failure. Those that have not started wait
 * again if a job with the same identifier is submitted.
 *
 * @return QBID_OK, QBID_ERR_NOT_FOUND, QBID_ERR_INVALID, or QBID_ERR_NOMEM for
 *         a single task.
 */
QBID_API qbid_status_t qbid_planner_cancel(qbid_planner_t *planner,
                                           uint64_t key, double now,
                                           qbid_error_t *err);

/**
 * Train the model of a job's user on how satisfied they were. Every planner
 * learns; the "satisfaction" planner acts on it.
 *
 * @param job          Gives the user and the deadline, if any.
 * @param outcome      Must give the submit, start and end times.
 * @param satisfaction From 0 to 1.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_planner_report(qbid_planner_t *planner,
                                           const qbid_job_t *job,
                                           const qbid_outcome_t *outcome,
                                           double satisfaction,
                                           qbid_error_t *err);

/**
 * Predict how satisfied a job's user would be with an outcome.
 *
 * A user without reports follows the policy's score if waiting changes it, and
 * otherwise 1 / (1 + ln(bounded slowdown)).
 *
 * @param outcome      As for qbid_planner_report().
 * @param satisfaction Receives a value in [0, 1].
 * @return QBID_OK, QBID_ERR_INVALID, or the failure of a policy's rule.
 */
QBID_API qbid_status_t qbid_planner_satisfaction(const qbid_planner_t *planner,
                                                 const qbid_job_t *job,
                                                 const qbid_outcome_t *outcome,
                                                 double *satisfaction,
                                                 qbid_error_t *err);

/**
 * How much a job deserves to go first, for a host that does its own planning.
 *
 * It is higher for a job that is expected to be short and narrow, and for one
 * that the policy scores well. It does not depend on the queue and does not
 * grow with age, so a host can set it once. To keep long jobs from starving,
 * let a priority of 1 be worth a fixed time of waiting; the "slurm" planner
 * does so with its option "head-start".
 *
 * @param forecast NULL means that the job runs for its requested time.
 * @param priority Receives a value in [0, 1].
 * @return QBID_OK, QBID_ERR_INVALID, or the failure of a policy's rule.
 */
QBID_API qbid_status_t qbid_planner_priority(const qbid_planner_t *planner,
                                             const qbid_job_t *job,
                                             const qbid_forecast_t *forecast,
                                             double now, double *priority,
                                             qbid_error_t *err);

/**
 * Save everything but the host's functions: options, cluster, policy, jobs,
 * usage and models.
 *
 * @param bytes Receives the state. Release it with qbid_free().
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM or QBID_ERR_LIMIT.
 */
QBID_API qbid_status_t qbid_planner_save(const qbid_planner_t *planner,
                                         void **bytes, size_t *size,
                                         qbid_error_t *err);

/**
 * Make a planner from saved bytes. It goes on as the saved one would have.
 *
 * @param out Receives the planner. Release it with qbid_planner_free().
 * @return As qbid_state_inspect(), or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_planner_load(const void *bytes, size_t size,
                                         qbid_planner_t **out,
                                         qbid_error_t *err);

/**
 * Save to a file, as qbid_state_write() does.
 *
 * @return As qbid_planner_save(), or QBID_ERR_IO.
 */
QBID_API qbid_status_t qbid_planner_save_file(const qbid_planner_t *planner,
                                              const char *path,
                                              qbid_error_t *err);

/**
 * Make a planner from a state file.
 *
 * @param out Receives the planner. Release it with qbid_planner_free().
 * @return As qbid_state_read().
 */
QBID_API qbid_status_t qbid_planner_load_file(const char *path,
                                              qbid_planner_t **out,
                                              qbid_error_t *err);

/**
 * Create an independent copy, for example to try out a what-if.
 *
 * @param out Receives the copy. Release it with qbid_planner_free().
 * @return As qbid_planner_save().
 */
QBID_API qbid_status_t qbid_planner_clone(const qbid_planner_t *planner,
                                          qbid_planner_t **out,
                                          qbid_error_t *err);

QBID_END_DECLS

#endif
