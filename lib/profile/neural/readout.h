/* From what the network says of a job to what the host is told. */
#ifndef QB_NEURAL_READOUT_H
#define QB_NEURAL_READOUT_H

#include "profile/neural/shared.h"

/* In seconds. The ends limit what one user's wild values can do to others. */
#define QB_LEAST_TOLERANCE 1000.0F
#define QB_FIRST_TOLERANCE 50000.0F
#define QB_MOST_TOLERANCE 250000.0F

/* The network's view of one job. */
typedef struct qb_neural_output {
    const qb_neural_history_t *history;
    const qb_neural_attrs_t *job;
    qb_neural_sample_t *sample;
    uint8_t slots[QB_CANDIDATES]; /* The candidates' places in the history. */
    qb_neural_mixture_t mixture;
} qb_neural_output_t;

void qb_neural_grid_init(qb_neural_grid_t *grid);

/* Asks for a forecast's quantiles, and for the time exceeded with that risk. */
void qb_neural_ask_knots(qb_neural_readout_t *readout, float risk);

/* Copies the quantiles, and gives that time. */
float qb_neural_read_knots(const qb_neural_readout_t *readout,
                           qbid_forecast_t *forecast);

void qb_neural_read_forecast(const qb_neural_t *neural,
                             const qb_neural_output_t *output,
                             const qb_profile_query_t *query,
                             qbid_forecast_t *forecast);

size_t qb_neural_read_evidence(const qb_neural_output_t *output,
                               qbid_evidence_t evidence[QBID_MAX_EVIDENCE]);

/* The tolerance after one more estimate was out by `error` seconds. */
float qb_neural_adjust_tolerance(float tolerance, double error);

#endif
