/* What the files of one build of the vector code share. */
#ifndef QB_NEURAL_KERNEL_H
#define QB_NEURAL_KERNEL_H

#include "profile/neural/kernel/vector.h"

#define qb_neural_choose KERNEL(qb_neural_choose)
#define qb_neural_compare KERNEL(qb_neural_compare)
#define qb_neural_forward KERNEL(qb_neural_forward)
#define qb_neural_spread KERNEL(qb_neural_spread)
#define qb_neural_train KERNEL(qb_neural_train)

/* The finished jobs that a job is compared with, newest first. */
typedef struct qb_neural_choice {
    uint32_t count;
    uint8_t positions[QB_CANDIDATES]; /* In the history; 0 is the newest. */
    uint32_t repeats;  /* All that share its signature and its name's stem. */
    uint32_t siblings; /* All that share its signature. */
} qb_neural_choice_t;

/* One pass through the network, with all that the way back needs. */
typedef struct qb_neural_pass {
    ALIGNED float features[QB_FEATURES][QB_CANDIDATES];
    ALIGNED float shallow[QB_UNITS];
    ALIGNED float deep[QB_UNITS];
    ALIGNED float hidden[QB_CANDIDATES][QB_CANDIDATE_UNITS];
    qb_neural_mixture_t mixture;
    float context[QB_CONTEXT];
} qb_neural_pass_t;

/* Bins' cells, from `first` up to but not including `end`; perhaps none. */
typedef struct {
    floats_t first, end;
} qb_neural_spans_t;

/* Of the bins from `bin` on. The last absolute bin takes all longer times. */
INLINE qb_neural_spans_t bin_spans(const qb_neural_sample_t *sample, size_t bin)
{
    static const float edges[QB_BINS + 1] = {
        0,  1,  2,  4,   6,   9,   12,
        16, 20, 25, 31,  38,  46,  55,
        65, 77, 91, 108, 128, 152, QB_RELATIVE_CELLS};
    const float width = QB_CELLS_PER_LOG / 2.0F;
    float cells = sample->cells;
    float relative_cells = sample->open_ended ? 0 : cells;
    floats_t number = count_from(bin);
    ints_t relative = number < QB_RELATIVE_BINS;
    floats_t end = cells - width * (number - QB_RELATIVE_BINS);
    return (qb_neural_spans_t){
        choose(relative, load(edges + bin),
               where(number < QB_BINS - 1, positive(end - width))),
        choose(relative, clamp(load(edges + bin + 1), 0, relative_cells), end),
    };
}

void qb_neural_choose(const qb_neural_history_t *history,
                      const qb_neural_attrs_t *job, qb_neural_choice_t *choice);
void qb_neural_forward(const qb_neural_weights_t *weights,
                       const qb_neural_sample_t *sample, const int8_t *context,
                       qb_neural_pass_t *pass);

/* See qb_neural_kernel_t. */
void qb_neural_compare(const qb_neural_history_t *history,
                       const qb_neural_attrs_t *job,
                       const qb_profile_query_t *query,
                       qb_neural_sample_t *sample,
                       uint8_t slots[QB_CANDIDATES]);
void qb_neural_spread(const qb_neural_grid_t *grid,
                      const qb_neural_sample_t *sample,
                      const qb_neural_mixture_t *mixture,
                      qb_neural_readout_t *readout);
void qb_neural_train(qb_neural_network_t *network,
                     const qb_neural_input_t *inputs, size_t count,
                     const qb_neural_step_t *step);

#endif
