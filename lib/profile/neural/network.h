/*
 * The network, its input and its output.
 *
 * It gives weights to the components of a mixture over run times: a coarse
 * histogram, and four bumps for each of some of the user's finished jobs, the
 * candidates. The mixture lives on a grid of cells that counts down from the
 * request: cell c is request * exp(-c / QB_CELLS_PER_LOG) seconds.
 */
#ifndef QB_NEURAL_NETWORK_H
#define QB_NEURAL_NETWORK_H

#include "profile/neural/history.h"

#include <stdalign.h>

#define QB_VECTOR_BYTES 64

#define QB_CELLS_PER_LOG 32
#define QB_CELLS 640

#define QB_CANDIDATES 32
#define QB_CONTEXT 44  /* Features of the job and its user. */
#define QB_FEATURES 48 /* Features of each candidate. */
#define QB_FEATURE_UNIT (1.0F / 32)
#define QB_UNITS 32           /* In each hidden layer of the context. */
#define QB_CANDIDATE_UNITS 16 /* In the layer that each candidate passes. */

#define QB_RELATIVE_BINS 20   /* Shares of the request. */
#define QB_RELATIVE_CELLS 180 /* What they cover. */
#define QB_BINS 48            /* Those, and spans of seconds. */

typedef enum qb_neural_bump {
    QB_NARROW,
    QB_MEDIUM,
    QB_WIDE,
    QB_SHARE, /* As QB_MEDIUM, but at the same share of the request. */
    QB_BUMPS
} qb_neural_bump_t;

/* The cells in which a bump falls by a factor of e, and its fall per cell. */
#define QB_BUMP_SCALES \
    {                  \
        0.5F, 3, 14, 3 \
    }
#define QB_BUMP_RATIOS                                     \
    {                                                      \
        0.13533528F, 0.71653131F, 0.93106278F, 0.71653131F \
    }

#define QB_COMPONENTS (QB_BINS + QB_BUMPS * QB_CANDIDATES)

/* Two features of the context count matching jobs, as compare() does anyway. */
#define QB_CONTEXT_REPEATS 38
#define QB_CONTEXT_SIBLINGS 39

/* The features that the untrained network already uses. */
enum {
    QB_FEATURE_POSITION,
    QB_FEATURE_SAME_SIGNATURE,
    QB_FEATURE_SAME_NAME,
    QB_FEATURE_SAME_STEM,
    QB_FEATURE_CANCELLED,
    QB_FEATURE_AGREEMENT,
    QB_NAMED_FEATURES
};

/* The network's input, kept from a job's submit to learn from its end. */
typedef struct qb_neural_sample {
    /* Each word packs four features, as bytes offset by 128. */
    uint32_t features[QB_FEATURES / 4][QB_CANDIDATES];
    int16_t run_cells[QB_CANDIDATES], share_cells[QB_CANDIDATES];
    int8_t context[QB_CONTEXT];
    uint16_t cells; /* From 1 to QB_CELLS; the last is one second. */
    uint8_t candidates;
    bool open_ended; /* There is no request. */
} qb_neural_sample_t;

/* A sample and what became of its job. */
typedef struct qb_neural_example {
    qb_neural_sample_t sample;
    uint16_t cell;
    bool censored; /* The job needed at least this long. */
} qb_neural_example_t;

/* An example as one step of training sees it. */
typedef struct qb_neural_input {
    const qb_neural_example_t *example;
    int8_t context[QB_CONTEXT]; /* In place of the sample's. */
} qb_neural_input_t;

/* Nothing but floats, in whole vectors. */
typedef struct qb_neural_weights {
    alignas(QB_VECTOR_BYTES) float context[QB_CONTEXT][QB_UNITS];
    float context_bias[QB_UNITS];
    float deep[QB_UNITS][QB_UNITS];
    float deep_bias[QB_UNITS];
    float bins[QB_BINS][QB_UNITS];
    float bin_bias[QB_BINS];
    /* The context guides the candidates' layer. */
    float guide[QB_UNITS][QB_CANDIDATE_UNITS];
    float candidate[QB_FEATURES][QB_CANDIDATE_UNITS];
    float candidate_bias[QB_CANDIDATE_UNITS];
    float bumps[QB_BUMPS][QB_CANDIDATE_UNITS];
} qb_neural_weights_t;

#define QB_WEIGHTS (sizeof(qb_neural_weights_t) / sizeof(float))

typedef struct qb_neural_network {
    qb_neural_weights_t trained;
    qb_neural_weights_t
        averaged; /* Follows `trained` smoothly, and predicts. */
    qb_neural_weights_t momentum, variance;
} qb_neural_network_t;

/* The settings of one step of AdamW. */
typedef struct qb_neural_step {
    float rate, decay, averaging;
    float momentum_rate, variance_rate;
} qb_neural_step_t;

/* The weights of the components, which sum to 1. */
typedef union qb_neural_mixture {
    struct {
        float bins[QB_BINS];
        float bumps[QB_BUMPS][QB_CANDIDATES];
    };
    alignas(QB_VECTOR_BYTES) float all[QB_COMPONENTS];
} qb_neural_mixture_t;

/* Each cell's time as a share of the request, and the inverse. */
typedef struct qb_neural_grid {
    alignas(QB_VECTOR_BYTES) float share[QB_CELLS], inverse[QB_CELLS];
} qb_neural_grid_t;

/* Quantiles are read so many at a time. */
#define QB_QUANTILES QB_FORECAST_KNOTS

/* What is asked of a mixture, and the answers. Times are seconds. */
typedef struct qb_neural_readout {
    float horizon;   /* The time of cell 0. */
    float tolerance; /* The error that costs as much as all accuracy. */
    float chances[QB_QUANTILES];

    float times[QB_QUANTILES]; /* That a job exceeds with those chances. */
    float mean, mean_inverse;
    uint32_t estimate; /* The cell that serves best as a single figure. */
} qb_neural_readout_t;

/* The vector code, built once for each instruction set. */
typedef struct qb_neural_kernel {
    /*
     * Chooses the candidates, gives their slots in the history, and fills in
     * their part of a sample whose `cells` is set.
     */
    void (*compare)(const qb_neural_history_t *history,
                    const qb_neural_attrs_t *job,
                    const qb_profile_query_t *query, qb_neural_sample_t *sample,
                    uint8_t slots[QB_CANDIDATES]);
    void (*weigh)(const qb_neural_weights_t *weights,
                  const qb_neural_sample_t *sample,
                  qb_neural_mixture_t *mixture);
    void (*spread)(const qb_neural_grid_t *grid,
                   const qb_neural_sample_t *sample,
                   const qb_neural_mixture_t *mixture,
                   qb_neural_readout_t *readout);
    void (*train)(qb_neural_network_t *network, const qb_neural_input_t *inputs,
                  size_t count, const qb_neural_step_t *step);
} qb_neural_kernel_t;

extern const qb_neural_kernel_t qb_neural_portable;
extern const qb_neural_kernel_t qb_neural_avx2;
extern const qb_neural_kernel_t qb_neural_avx512;

/* Fills in all of a sample but its candidates. */
void qb_neural_sample_context(const qb_neural_history_t *history,
                              const qb_profile_query_t *query,
                              const qb_neural_attrs_t *job,
                              qb_neural_sample_t *sample);

#endif
