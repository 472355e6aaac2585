/* From what the network says of a job to what the host is told. */
#ifndef QB_NEURAL_READOUT_H
#define QB_NEURAL_READOUT_H

#include "profile/neural/neural.h"

/* A long record of few misses earns a slightly tighter bound. */
#define QB_LEAST_CAUTION (-0.1F)
#define QB_MOST_CAUTION 1000.0F

/* In seconds. The ends limit what one user's wild values can do to others. */
#define QB_LEAST_TOLERANCE 1000.0F
#define QB_FIRST_TOLERANCE 10000.0F
#define QB_MOST_TOLERANCE 50000.0F

/* The network's view of one job. */
typedef struct qb_opinion {
    const qb_history_t *history;
    const qb_sample_t *sample;
    uint8_t slots[QB_CANDIDATES]; /* The candidates' places in the history. */
    qb_mixture_t mixture;
} qb_opinion_t;

void qb_grid_init(qb_grid_t *grid);

void qb_read_forecast(const qb_neural_t *neural, const qb_opinion_t *opinion,
                      const qb_query_t *query, qbid_forecast_t *forecast);

size_t qb_read_evidence(const qb_opinion_t *opinion,
                        qbid_evidence_t evidence[QBID_MAX_EVIDENCE]);

/* The user's caution after one more job has kept to its bound or passed it. */
float qb_adjust_caution(float caution, bool missed);

/* The tolerance after one more estimate was out by `error` seconds. */
float qb_adjust_tolerance(float tolerance, double error);

#endif
