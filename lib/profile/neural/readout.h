/* From what the network says of a job to what the host is told. */
#ifndef QB_NEURAL_READOUT_H
#define QB_NEURAL_READOUT_H

#include "profile/neural/network.h"

/* The network's view of one job. */
typedef struct qb_opinion {
    const qb_history_t *history;
    const qb_sample_t *sample;
    uint8_t slots[QB_CANDIDATES]; /* The candidates' places in the history. */
    qb_mixture_t mixture;
} qb_opinion_t;

void qb_grid_init(qb_grid_t *grid);

void qb_read_forecast(const qb_neural_kernel_t *kernel, const qb_grid_t *grid,
                      const qb_opinion_t *opinion, const qb_query_t *query,
                      qbid_forecast_t *forecast);

size_t qb_read_evidence(const qb_opinion_t *opinion,
                        qbid_evidence_t evidence[QBID_MAX_EVIDENCE]);

/* The user's caution after one more job has kept to its bound or passed it. */
float qb_adjust_caution(float caution, bool missed);

#define QB_MOST_CAUTION 1000.0F

#endif
