/* The profiler's handle, and the steps that its public calls share. */
#ifndef QB_PROFILER_H
#define QB_PROFILER_H

#include "core/zone.h"
#include "profile/ledger.h"
#include "profile/model.h"
#include "profile/roster.h"

typedef struct qb_profiler_settings {
    uint64_t seed;
    uint32_t max_users, max_jobs, window;
    double ticket_lifetime;
} qb_profiler_settings_t;

/* Counts and sums behind qbid_profiler_info_t. */
typedef struct qb_tally {
    uint64_t learned, requested, covered;
    uint64_t never_ran, forgotten, forgotten_users;
    double accuracy, error, request_accuracy, tightness;
    double last_end;
} qb_tally_t;

struct qbid_profiler {
    qb_profiler_settings_t settings;
    const qb_model_t *model;
    void *model_settings, *shared;
    void *stranger; /* The model's block for a user who is not known. */
    qb_model_sizes_t sizes;
    qb_kernel_t kernel;
    qb_zone_t zone;
    qbid_ticket_t last_ticket;
    qb_roster_t roster;
    qb_ledger_t ledger;
    qb_tally_t tally;
};

extern const qb_option_t qb_profiler_schema[];

/* models.c. NULL is the default's name. */
qbid_status_t qb_model_find(const char *name, const qb_model_t **model,
                            qbid_error_t *err);

/* profiler.c. Between these two the caller fills the settings and kernel. */
qbid_profiler_t *qb_profiler_allocate(const qb_model_t *model);
qbid_status_t qb_profiler_prepare(qbid_profiler_t *profiler, qbid_error_t *err);

/* tally.c */
void qb_tally_add(qb_tally_t *tally, const qb_result_t *result);
void qb_put_tally(qb_writer_t *writer, const qb_tally_t *tally);
void qb_get_tally(qb_reader_t *reader, qb_tally_t *tally);

/* query.c. The caller fills in `in_flight`. */
qb_query_t qb_query_make(const qbid_profiler_t *profiler, const qbid_job_t *job,
                         double now);
uint64_t qb_user_key(const qbid_job_t *job);

/* report.c. A hash, an identity or a key is 0 where there is no identifier. */
uint64_t qb_id_hash(const char *id);
uint64_t qb_identity(uint64_t id_hash, double submit);
qbid_status_t qb_check_ended(const qbid_outcome_t *outcome, qbid_error_t *err);
/* `submit` stands in where the checked outcome has no times. */
qb_report_t qb_report_make(const qbid_outcome_t *outcome, uint64_t identity,
                           uint32_t task, double submit);

/* flight.c. Once the reserve succeeds, the open cannot fail. */
qbid_status_t qb_flight_reserve(qbid_profiler_t *profiler,
                                const qb_query_t *query, qbid_error_t *err);
qb_flight_t *qb_flight_open(qbid_profiler_t *profiler, qb_query_t *query,
                            qbid_forecast_t *forecast);
void qb_flight_set_id(qb_flight_t *flight, const char *id);
void qb_flight_start(qbid_profiler_t *profiler, qb_flight_t *flight,
                     uint32_t task, double now);
/* These two may remove the flight. */
void qb_flight_finish(qbid_profiler_t *profiler, qb_flight_t *flight,
                      uint32_t task, const qb_report_t *report);
void qb_flight_drop(qbid_profiler_t *profiler, qb_flight_t *flight);
/* Delivers the held starts and outcomes that are due by `now`. */
void qb_flights_deliver(qbid_profiler_t *profiler, double now);

#endif
