/* The planner's handle, and what its kinds provide. */
#ifndef QB_PLANNER_H
#define QB_PLANNER_H

#include "forecast/forecast.h"
#include "plan/dependencies.h"
#include "plan/maintenance.h"
#include "plan/models.h"
#include "plan/store.h"

/* Processors and watts are whole numbers of thousandths, so sums are exact. */
#define QB_THOUSANDTHS 1000.0
#define QB_MAX_CPUS 1e9
#define QB_MAX_WATTS 1e12

/* No job is expected to run longer than this many seconds, about 30 years. */
#define QB_LONGEST_RUN 1e9

typedef enum qb_phase {
    QB_HELD, /* By its dependencies. */
    QB_WAITING,
    QB_RUNNING
} qb_phase_t;

typedef struct qb_planned_job {
    qb_phase_t phase;
    uint32_t extensions; /* How often it has outrun its expected end. */
    uint64_t serial;     /* Counts the submits. */
    uint64_t user;       /* The hash of the name. */
    uint64_t decided;    /* The last round that proposed it or set it aside. */
    qb_links_t links;
    double cpus, power;
    double request, deadline; /* INFINITY for none. */
    double submit;
    double ready; /* When its dependencies let it go. */
    double start, expected_end;
    qb_merit_t merit;
    qbid_forecast_t forecast;
} qb_planned_job_t;

/* Where a kind of planner puts a waiting job. The lowest rank goes first. */
typedef struct qb_placing {
    double head_rank, backfill_rank;
    double hope, headroom; /* As in qb_slot_t. */
} qb_placing_t;

/* The most jobs whose order a kind may choose in one round. */
#define QB_MAX_CHOSEN 24

typedef struct qb_round qb_round_t;

typedef struct qb_planner_kind {
    const char *name;
    const qb_option_t *schema; /* Of qb_plan_settings_t; may be NULL. */
    bool guarded;              /* Whether overdue jobs go first. */
    /*
     * Whether it takes chances with the order, and so must keep a promise to
     * the head and make use of a machine that has drained.
     */
    bool daring;
    /* Must give the same answer for as long as the job waits. */
    qb_placing_t (*place)(const qbid_planner_t *planner,
                          const qb_planned_job_t *job);
    /* The seconds from its start at which a running job should end. */
    double (*expect)(const qb_planned_job_t *job, double elapsed);
    /*
     * Optional: picks waiting jobs to try first, in order, and returns how
     * many. It may set others aside. `head` is NULL, or an overdue job that
     * has the reservation.
     */
    size_t (*choose)(qb_round_t *round, const qb_slot_t *head,
                     const qb_slot_t *chosen[QB_MAX_CHOSEN]);
} qb_planner_kind_t;

extern const qb_planner_kind_t qb_default_planner, qb_easy_planner,
    qb_easy_plus_planner, qb_satisfaction_planner, qb_slurm_planner;

typedef struct qb_plan_settings {
    uint64_t seed;
    uint32_t max_jobs, evaluations;
    double watts_per_cpu, dependency_wait;
    double patience, max_patience, headroom, head_start;
} qb_plan_settings_t;

#define QB_PLAN_SETTING(field) offsetof(qb_plan_settings_t, field)

extern const qb_option_t qb_plan_schema[];

/*
 * The site's scale of time: the mean run time of the jobs that have ended,
 * weighted by the processor time that each used and by how recent it is.
 */
typedef struct qb_pace {
    double run_time, weight;
    double updated;
} qb_pace_t;

struct qbid_planner {
    const qb_planner_kind_t *kind;
    qb_plan_settings_t settings;
    qb_zone_t zone;
    qbid_policy_t *policy;
    double now;

    double capacity, power_cap; /* The cap is INFINITY if there is none. */
    double used_cpus, used_power;
    qb_maintenance_t maintenance;
    qb_store_t store;

    uint64_t serial, round;
    qb_table_t jobs;      /* Of qb_planned_job_t, by the host's key. */
    qb_table_t user_jobs; /* Of uint32_t, by the hash of the name. */
    qb_graph_t dependencies;
    qb_lineup_t by_age, by_head_rank, by_backfill_rank; /* Waiting jobs. */
    qb_lineup_t running;                                /* By expected end. */
    uint64_t *proposals;
    size_t proposal_capacity;

    qb_pace_t pace;

    qb_models_t models;
};

/* NULL if there is no such kind. */
const qb_planner_kind_t *qb_planner_kind(const char *name);

/* A planner with no settings yet, or NULL. */
qbid_planner_t *qb_planner_create(const qb_planner_kind_t *kind);

/* The shared parts of `default`, for the kinds that build on it. */
qb_placing_t qb_default_place(const qbid_planner_t *planner,
                              const qb_planned_job_t *job);
double qb_default_expect(const qb_planned_job_t *job, double elapsed);

/* Seconds that stand for a job's length when jobs are ranked. */
double qb_job_length(const qbid_forecast_t *forecast);

/* The request; for a job without one, the most that its forecast allows. */
double qb_expect_request(const qb_planned_job_t *job, double elapsed);

/* In [0, 1]; see qbid_planner_priority(). */
double qb_priority(const qb_planned_job_t *job);

#endif
