/**
 * @file
 * What became of a job. Logs and markets give outcomes; profilers, strategies
 * and planners learn from them.
 */
#ifndef QBID_OUTCOME_H
#define QBID_OUTCOME_H

#include <qbid/base.h>

QBID_BEGIN_DECLS

/** How a job ended. */
typedef enum qbid_ending {
    QBID_COMPLETED = 0, /**< It ran to its own end, with success. */
    QBID_FAILED = 1,    /**< It ran to its own end, with an error. */
    QBID_TIMED_OUT = 2, /**< Its time limit cut it off. */
    QBID_CANCELLED = 3, /**< Someone withdrew it, perhaps before it started. */
    QBID_INTERRUPTED =
        4,            /**< A node failure, preemption or requeue cut it off. */
    QBID_EXPIRED = 5, /**< Its bid ran out before it started. */
    QBID_UNFINISHED = 6, /**< In a log: still waiting or running. */
    QBID_ENDED = 7       /**< It ended, and the source does not say how. */
} qbid_ending_t;

/** Bits of an outcome's `present` mask, one for each optional field. */
enum {
    QBID_OUTCOME_SUBMIT = 1 << 0,
    QBID_OUTCOME_START = 1 << 1,
    QBID_OUTCOME_END = 1 << 2,
    QBID_OUTCOME_RUN_TIME = 1 << 3,
    QBID_OUTCOME_CPU_TIME = 1 << 4,
    QBID_OUTCOME_CPUS = 1 << 5,
    QBID_OUTCOME_MEMORY = 1 << 6,
    QBID_OUTCOME_PAID = 1 << 7,
    QBID_OUTCOME_PROVIDER = 1 << 8,
    QBID_OUTCOME_ELIGIBLE = 1 << 9,
    QBID_OUTCOME_NODES = 1 << 10,
    QBID_OUTCOME_GPUS = 1 << 11,
    QBID_OUTCOME_GIVEN_MEMORY = 1 << 12,
    /** Has no field: the job failed because it ran out of memory. */
    QBID_OUTCOME_OUT_OF_MEMORY = 1 << 13
};

/** What became of a job, or of one task of an array. */
typedef struct qbid_outcome {
    uint32_t size;    /**< sizeof this record. */
    uint32_t present; /**< QBID_OUTCOME_* bits. */
    int32_t ending;   /**< A qbid_ending_t value. */
    uint32_t task;    /**< Which task of an array, from 0; else 0. */
    double submit;    /**< When it was submitted. */
    double start;     /**< When it started. */
    double end;       /**< When it ended. */
    /** Seconds that it ran, without suspensions. Default: end - start. */
    double run_time;
    double cpu_time;   /**< Processor seconds that it used, in all. */
    double cpus;       /**< Processors that it was given. */
    double memory;     /**< Bytes that it used, in all. */
    double paid;       /**< Money that it paid, net of what it received. */
    uint64_t provider; /**< Who ran it. */
    /** When its holds and dependencies let it go. @since 1.1 */
    double eligible;
    double nodes;        /**< Nodes that it was given. @since 1.1 */
    double gpus;         /**< GPUs that it was given. @since 1.1 */
    double given_memory; /**< Bytes that it was given, in all. @since 1.1 */
} qbid_outcome_t;

/**
 * Initialises the usual outcome, from times of any arithmetic type:
 * `qbid_outcome_t done = QBID_OUTCOME(QBID_COMPLETED, started, now);`
 */
#define QBID_OUTCOME(how, start_time, end_time)                  \
    {                                                            \
        .size = sizeof(qbid_outcome_t),                          \
        .present = QBID_OUTCOME_START | QBID_OUTCOME_END,        \
        .ending = (int32_t)(how), .start = (double)(start_time), \
        .end = (double)(end_time)                                \
    }

/** The name of an ending, such as "timeout"; NULL if there is no such one. */
QBID_API const char *qbid_ending_name(qbid_ending_t ending);

QBID_END_DECLS

#endif
