/* The run-time model's network and kernels, trained on waits. */
#ifndef QB_WAIT_MODEL_H
#define QB_WAIT_MODEL_H

#include "profile/neural/learner.h"
#include "profile/wait/query.h"

#define QB_WAIT_SHORT_WAITS 32

/* The job of an example whose label is final. */
#define QB_WAIT_NO_JOB UINT64_MAX

/* The range of the chance that the bound is read at. */
#define QB_WAIT_LEAST_RISK 0.01
#define QB_WAIT_MOST_RISK 0.2

#define QB_WAIT_MOST_CREDIT 64

/* The forecast that an example comes from. */
typedef struct qb_wait_origin {
    uint64_t job; /* Its number at the site. */
    double time;
    bool is_refresh;
    float bound; /* Of a refresh. A job keeps its first one itself. */
} qb_wait_origin_t;

/*
 * An example is kept from the moment of its forecast. Until its job starts it
 * says "at least this long", or else short waits would be learned too early and
 * long ones too late.
 */
typedef struct qb_wait_model {
    const qb_neural_kernel_t *kernel;
    qb_wait_scale_t scale;
    double risks[2]; /* For forecasts at a submit, and for later ones. */
    double credit;   /* Examples that forecasts of waiting jobs may add. */
    /* The latest waits within the resolution, the newest first. */
    uint32_t short_count;
    float short_waits[QB_WAIT_SHORT_WAITS];
    qb_wait_origin_t origins[QB_EXAMPLES];
    qb_neural_grid_t grid;
    qb_neural_learner_t learner;
} qb_wait_model_t;

/* NULL if memory runs out. Release it with free(). */
qb_wait_model_t *qb_wait_model_new(qb_kernel_t kernel, double resolution,
                                   uint64_t seed);

/* readout.c. Fills in the sample too. */
void qb_wait_model_forecast(const qb_wait_model_t *model,
                            const qb_wait_query_t *query,
                            qb_neural_sample_t *sample,
                            qbid_forecast_t *forecast);

/* These two keep the sample as an example, the second only at times. */
void qb_wait_model_submit(qb_wait_model_t *model, const qb_wait_job_t *job,
                          const qb_neural_sample_t *sample);
void qb_wait_model_refresh(qb_wait_model_t *model, qb_wait_job_t *job,
                           const qb_neural_sample_t *sample, double bound,
                           double now);

/* A job stops waiting. */
void qb_wait_model_leave(qb_wait_model_t *model, const qb_wait_job_t *job,
                         bool starts, double now);

#endif
