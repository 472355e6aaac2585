/*
 * What a profiling model implements.
 *
 * A model forecasts one amount, and calls it a time. The handle runs it once
 * for run times in seconds, and once more for memory in mebibytes.
 *
 * The handle checks the input and keeps the users and the tickets. A model has
 * state that all users share, which it allocates, and blocks that the handle
 * allocates, aligned to 8 bytes: see qb_profile_blocks_t. A new user or ticket
 * is all zeros, and no block holds a pointer.
 *
 * Only create() may fail or allocate. Times may go backwards between calls.
 */
#ifndef QB_PROFILE_MODEL_H
#define QB_PROFILE_MODEL_H

#include "core/kernel.h"
#include "core/numeric.h"
#include "core/options/schema.h"
#include "forecast/forecast.h"

#include <qbid/profiler.h>

/* The guess for a job with no request from a user with no history. */
#define QB_PROFILE_FIRST_GUESS 3600.0

typedef enum qb_profile_target {
    QB_PROFILE_RUN_TIME,
    QB_PROFILE_MEMORY,
    QB_PROFILE_TARGETS
} qb_profile_target_t;

/* The seconds or bytes that a model counts as 1. */
static inline double qb_profile_unit(size_t target)
{
    return target == QB_PROFILE_MEMORY ? 0x1p20 : 1;
}

/* A job at the moment that it is submitted or asked about. */
typedef struct qb_profile_query {
    const qbid_job_t *job; /* NULL when a ticket is forecast again. */
    qb_profile_target_t target;
    double now, submit;
    double local;       /* `submit` on the local wall clock. */
    double request;     /* 0 if it has no limit or none is known. */
    double cpu_request; /* Processor seconds; 0 if it does not say. */
    double cpus;        /* 1 if it does not say. */
    uint32_t tasks;     /* At least 1. */
    uint64_t in_flight; /* The user's other tasks that await an outcome. */
    uint64_t ends;      /* The user's jobs that have ended since the submit. */
} qb_profile_query_t;

/* A model's state for one job. */
typedef struct qb_profile_blocks {
    void *shared, *user, *ticket;
    void *sample; /* A large block that only some tickets keep; or NULL. */
    qbid_ticket_t number;
} qb_profile_blocks_t;

/* The end of one task that ran. */
typedef struct qb_profile_result {
    qb_profile_target_t target;
    qbid_ending_t ending; /* QBID_TIMED_OUT if it needed more than it had. */
    const char *id;       /* The host's, cut to 31 bytes; or "". */
    double end;
    double run_time; /* In seconds, for either target; above 0. */
    double used;
    double actual; /* The same, cut to the request if there is one; above 0. */
    double cpu_time;        /* In all; negative if unknown. */
    double cpus;            /* As given, or else as in the query. */
    double request;         /* As in the query. */
    double estimate, bound; /* As forecast at the submit; 0 if it was not. */
    double lowest_bound;    /* Of all its forecasts. */
} qb_profile_result_t;

static inline double qb_profile_accuracy(double estimate, double actual)
{
    return qb_min(estimate, actual) / qb_max(estimate, actual);
}

/* What create() is given. The settings outlive the shared state. */
typedef struct qb_profile_model_setup {
    const void *settings;
    uint64_t seed;
    qb_kernel_t kernel; /* One that this processor runs; never the auto. */
} qb_profile_model_setup_t;

typedef struct qb_profile_model_sizes {
    size_t shared, user, ticket, sample; /* Bytes; `shared` is only reported. */
} qb_profile_model_sizes_t;

/* Only the name, create() and predict() are required. */
typedef struct qb_profile_model {
    const char *name;
    /* The handle fills, saves and loads the settings. */
    const qb_option_t *schema;
    size_t settings_size;

    /* Sets *shared as soon as there is something for release() to free. */
    qbid_status_t (*create)(const qb_profile_model_setup_t *setup,
                            void **shared, qb_profile_model_sizes_t *sizes,
                            qbid_error_t *err);
    void (*release)(void *shared);

    /* Many threads call these two at once. A new user's block is all zeros. */
    void (*predict)(const void *shared, const void *user,
                    const qb_profile_query_t *query, qbid_forecast_t *forecast);
    /* Fills zeroed records in any order, and returns how many. */
    size_t (*evidence)(const void *shared, const void *user,
                       const qb_profile_query_t *query,
                       qbid_evidence_t evidence[QBID_MAX_EVIDENCE]);

    /*
     * Gives the forecast that predict() would, and notes the job. Returns
     * whether the sample is to be kept. With a NULL forecast, there is none. A
     * ticket never outlives its user's block.
     */
    bool (*submit)(const qb_profile_blocks_t *blocks,
                   const qb_profile_query_t *query, qbid_forecast_t *forecast);
    /* Forecasts a ticket again, and changes nothing. The default is predict().
     */
    void (*refresh)(const qb_profile_blocks_t *blocks,
                    const qb_profile_query_t *query, qbid_forecast_t *forecast);
    /* Each start() is followed by one stop(), and perhaps by a finish(). */
    void (*start)(const qb_profile_blocks_t *blocks,
                  const qb_profile_query_t *query, uint32_t task);
    void (*stop)(const qb_profile_blocks_t *blocks, uint32_t task);
    void (*finish)(const qb_profile_blocks_t *blocks,
                   const qb_profile_result_t *result);

    /*
     * Readers get fresh state and untrusted bytes, and report damage with
     * qb_require(). A user or a ticket may be written in few bytes.
     */
    void (*write_shared)(const void *shared, bool with_examples,
                         qb_writer_t *writer);
    void (*read_shared)(void *shared, qb_reader_t *reader);
    void (*write_user)(const void *shared, const void *user,
                       qb_writer_t *writer);
    void (*read_user)(const void *shared, void *user, qb_reader_t *reader);
    void (*write_ticket)(const qb_profile_blocks_t *blocks,
                         qb_writer_t *writer);
    void (*read_ticket)(const qb_profile_blocks_t *blocks, qb_reader_t *reader);
} qb_profile_model_t;

/* NULL is the default's name. */
qbid_status_t qb_profile_model_find(const char *name,
                                    const qb_profile_model_t **model,
                                    qbid_error_t *err);

extern const qb_profile_model_t qb_neural_model;
extern const qb_profile_model_t qb_evolved_model;
extern const qb_profile_model_t qb_last2_model;
extern const qb_profile_model_t qb_request_model;

#endif
