/* What the model remembers of one user. */
#ifndef QB_NEURAL_HISTORY_H
#define QB_NEURAL_HISTORY_H

#include "profile/models/model.h"

#define QB_HISTORY 240 /* Finished jobs; a multiple of the widest vector. */
#define QB_RUNNING 32  /* Running jobs whose age is followed. */
#define QB_NEURAL_ID_SIZE 16

/* Attributes that are not hashes or counts are whole numbers of this. */
#define QB_ATTR_UNIT (1.0F / 1024)

/* The logarithm of a pause that has no beginning. */
#define QB_LOG_FOREVER 16.0F

/*
 * A job as 16-bit numbers, so that a history is small and any bit pattern is
 * a valid one. Times, loads and sizes are natural logarithms.
 */
typedef enum qb_neural_attr {
    QB_ATTR_SIGNATURE,  /* Hash of the request, processors, queue and memory. */
    QB_ATTR_PLACE,      /* Hash of the queue and memory. */
    QB_ATTR_NAME,       /* Hash of the executable and the name. */
    QB_ATTR_STEM,       /* The same, without the name's digits. */
    QB_ATTR_FIRST_WORD, /* Hash of the name's first letters. */
    QB_ATTR_COUNTER,    /* The last number in the name. */
    QB_ATTR_AFTER_ONE,  /* The signature of the user's previous submit. */
    QB_ATTR_AFTER_THREE, /* Hash of the previous three. */
    QB_ATTR_REQUEST,     /* The request, or the horizon if there is none. */
    QB_ATTR_CPUS,        /* Processors. */
    QB_ATTR_SEQUENCE,    /* The user's count of submits, which wraps. */
    QB_ATTR_BURST, /* Its place in a run of submits in quick succession. */
    QB_ATTR_GAP,   /* Since the user's previous submit. */
    QB_ATTR_THINK, /* Since the user's last finish. */
    QB_ATTR_LOAD,  /* The user's other open jobs. */
    QB_ATTR_PREVIOUS_RUN, /* The run time of the user's last finished job. */
    QB_ATTR_DAY_TIME,     /* The local time of day; a day wraps the 16 bits. */
    QB_SUBMIT_ATTRS,
    QB_ATTR_RUN = QB_SUBMIT_ATTRS,
    QB_ATTR_ENDING,     /* A qbid_ending_t value. */
    QB_ATTR_EFFICIENCY, /* CPU time over run time and processors. */
    QB_ATTR_ERROR,      /* Run time over the estimate. */
    QB_ATTRS
} qb_neural_attr_t;

/* A QB_ATTR_EFFICIENCY that is not known. */
#define QB_NO_EFFICIENCY INT16_MIN

/* What is known of a job when it is submitted. */
typedef struct qb_neural_attrs {
    int16_t of[QB_SUBMIT_ATTRS];
    int16_t previous_request, previous_cpus; /* Of the submit before it. */
} qb_neural_attrs_t;

/* A finished job as the host knows it, to show as evidence. */
typedef struct qb_neural_summary {
    float run_time, request, cpus;
    char id[QB_NEURAL_ID_SIZE];
} qb_neural_summary_t;

typedef struct qb_neural_running {
    double start;
    uint32_t key; /* Hash of the ticket and the task. */
    int16_t signature;
} qb_neural_running_t;

/* Fading means over the user's finished jobs. */
typedef enum qb_neural_average {
    QB_AVERAGE_ACCURACY, /* Of the estimates. */
    QB_AVERAGE_ERROR,
    QB_AVERAGE_RUN,
    QB_AVERAGE_SLACK, /* Logarithm of the request over the run time. */
    QB_AVERAGE_LIMIT, /* The share that ran to the limit. */
    QB_AVERAGE_FAILURE,
    QB_AVERAGES
} qb_neural_average_t;

typedef struct qb_neural_history {
    uint8_t order[QB_HISTORY]; /* The slots in use, the last to finish first. */
    int16_t attrs[QB_ATTRS][QB_HISTORY];
    double ends[QB_HISTORY];
    qb_neural_summary_t summaries[QB_HISTORY];
    uint64_t finished;

    qb_neural_running_t running[QB_RUNNING]; /* In order of start. */
    uint32_t running_count;

    uint64_t submitted;
    double last_submit;
    qb_neural_attrs_t previous;
    int16_t signatures[3]; /* Of the last submits, newest first. */

    float averages[QB_AVERAGES];
    float caution; /* The bound's risk is divided by 1 + this. */
} qb_neural_history_t;

static inline uint32_t qb_history_count(const qb_neural_history_t *history)
{
    return history->finished < QB_HISTORY ? (uint32_t)history->finished
                                          : QB_HISTORY;
}

/* The slot of the last job to finish; any slot if there is none. */
static inline uint32_t qb_history_newest(const qb_neural_history_t *history)
{
    return history->order[0];
}

static inline float qb_attr_value(int16_t attr)
{
    return (float)attr * QB_ATTR_UNIT;
}

/* The most that a job is thought able to use; at least 1. */
double qb_neural_horizon(qb_profile_target_t target, double request);

/* ln(1 + max(x, 0)), to about three decimals. */
float qb_rough_log1p(double x);

void qb_history_describe(const qb_neural_history_t *history,
                         const qb_profile_query_t *query,
                         qb_neural_attrs_t *job);

/* How many of the finished jobs were submitted in its burst, or since. */
uint32_t qb_history_burst_ends(const qb_neural_history_t *history,
                               const qb_neural_attrs_t *job);

void qb_history_submit(qb_neural_history_t *history,
                       const qb_neural_attrs_t *job, double now);
void qb_history_start(qb_neural_history_t *history,
                      const qb_neural_attrs_t *job, qbid_ticket_t ticket,
                      uint32_t task, double now);
void qb_history_stop(qb_neural_history_t *history, qbid_ticket_t ticket,
                     uint32_t task);
void qb_history_finish(qb_neural_history_t *history,
                       const qb_neural_attrs_t *job,
                       const qb_profile_result_t *result);

#endif
