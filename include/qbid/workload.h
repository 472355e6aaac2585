/**
 * @file
 * A whole log in memory: merged, in submit order, and with each job once.
 *
 * qbid_workload_load() reads a file or a folder, and qbid_workload_generate()
 * makes a log up. A builder merges several logs, or jobs that the host has.
 * A workload never changes, so any number of threads may read it.
 */
#ifndef QBID_WORKLOAD_H
#define QBID_WORKLOAD_H

#include <qbid/trace.h>

QBID_BEGIN_DECLS

/** The most jobs that a workload may have. @since 1.1 */
#define QBID_MAX_WORKLOAD_JOBS 30000000

/** A whole log. @since 1.1 */
typedef struct qbid_workload qbid_workload_t;

/** Collects the jobs of a workload, in any order. @since 1.1 */
typedef struct qbid_workload_builder qbid_workload_builder_t;

/**
 * What a workload may know of a job. Those below 100 are numbers, which are
 * NAN where the log does not say. The others are texts, which are then "".
 *
 * @since 1.1
 */
typedef enum qbid_column {
    QBID_COLUMN_SUBMIT = 0,   /**< Always known. */
    QBID_COLUMN_ELIGIBLE = 1, /**< When its holds and dependencies let it go. */
    QBID_COLUMN_START = 2,    /**< When it started. */
    QBID_COLUMN_END = 3,      /**< When it ended. */
    QBID_COLUMN_RUN_TIME = 4, /**< Known if it started and ended; may be 0. */
    QBID_COLUMN_CPU_TIME = 5, /**< Processor seconds that it used. */
    /** The wall time that it asked for; INFINITY if it had no limit. */
    QBID_COLUMN_REQUESTED = 6,
    QBID_COLUMN_REQUESTED_CPU_TIME = 7, /**< The same for processor seconds. */
    /** The processors that it asked for, or else those that it was given. */
    QBID_COLUMN_CPUS = 8,
    QBID_COLUMN_REQUESTED_CPUS = 9, /**< The processors that it asked for. */
    QBID_COLUMN_GIVEN_CPUS = 10,    /**< The processors that it was given. */
    QBID_COLUMN_NODES = 11,         /**< As QBID_COLUMN_CPUS, for nodes. */
    QBID_COLUMN_GIVEN_NODES = 12,   /**< The nodes that it was given. */
    QBID_COLUMN_GPUS = 13,          /**< As QBID_COLUMN_CPUS, for GPUs. */
    QBID_COLUMN_GIVEN_GPUS = 14,    /**< The GPUs that it was given. */
    QBID_COLUMN_MEMORY = 15,        /**< As QBID_COLUMN_CPUS, for bytes. */
    QBID_COLUMN_GIVEN_MEMORY = 16,  /**< The bytes that it was given. */
    QBID_COLUMN_USED_MEMORY = 17,   /**< The bytes that it used. */
    /** Above 1 for a range of waiting array tasks in one record. */
    QBID_COLUMN_TASKS = 18,
    QBID_COLUMN_ENDING = 19,        /**< A qbid_ending_t value. */
    QBID_COLUMN_OUT_OF_MEMORY = 20, /**< 1 if it ran out of memory, else 0. */
    QBID_COLUMN_EXCLUSIVE = 21,     /**< 1 if it had its nodes alone, else 0. */
    /** Below the workload's `user_numbers`; see qbid_workload_user(). */
    QBID_COLUMN_USER_NUMBER = 22,

    QBID_COLUMN_ID = 100,          /**< The scheduler's identifier. */
    QBID_COLUMN_USER = 101,        /**< Its owner. */
    QBID_COLUMN_GROUP = 102,       /**< The owner's group. */
    QBID_COLUMN_PROJECT = 103,     /**< Its project or account. */
    QBID_COLUMN_QUEUE = 104,       /**< Its queue or partition. */
    QBID_COLUMN_NAME = 105,        /**< The name that its owner gave it. */
    QBID_COLUMN_EXECUTABLE = 106,  /**< The program that it ran. */
    QBID_COLUMN_QOS = 107,         /**< Its quality of service. */
    QBID_COLUMN_FEATURES = 108,    /**< As QBID_JOB_FEATURES. */
    QBID_COLUMN_RESERVATION = 109, /**< The reservation that it ran in. */
    QBID_COLUMN_NODE_LIST = 110,   /**< Where it ran: "gpu3,n[01-04]". */
    /** What it asked for by name, in all: "gpu:a100=2,license:matlab=1". */
    QBID_COLUMN_REQUESTS = 111
} qbid_column_t;

/** What is known of a workload as a whole. @since 1.1 */
typedef struct qbid_workload_info {
    uint32_t size; /**< sizeof this record. */
    /** Whether times count from the log's start, and not from 1970. */
    uint16_t relative_times;
    uint16_t synthetic; /**< Whether it was generated. */
    uint64_t jobs;      /**< At least 1. */
    uint32_t users;     /**< Those that have a name. */
    /** The same, and one more if some jobs have no user. */
    uint32_t user_numbers;
    double cpus;        /**< The machine's processors; 0 if it does not say. */
    double nodes;       /**< The machine's nodes; 0 if it does not say. */
    char format[16];    /**< Such as "swf", "mixed", "generated" or "host". */
    char time_zone[64]; /**< As the first log that has one names it, or "". */
} qbid_workload_info_t;

/** The records that were left out for one reason. @since 1.1 */
typedef struct qbid_workload_skips {
    uint32_t size;   /**< sizeof this record. */
    int32_t reason;  /**< A qbid_skip_reason_t value. */
    uint64_t count;  /**< Above 0. */
    char first[512]; /**< "jobs.csv:12: run time 'x' is not a number" */
} qbid_workload_skips_t;

/**
 * How a host takes part in reading files. Any function may be NULL.
 *
 * @since 1.1
 */
typedef struct qbid_workload_hooks {
    uint32_t size;     /**< sizeof this record. */
    uint32_t reserved; /**< 0. */
    void *data;        /**< Passed to each function. */
    /** Opens a file in place of qbid_trace_open(). One is open at a time. */
    qbid_status_t (*open)(const char *path, const qbid_options_t *options,
                          qbid_trace_t **out, void *data, qbid_error_t *err);
    /** Follows each successful `open`, once the trace has been released. */
    void (*close)(void *data);
    /**
     * Gives the spelling to keep for a name that is not ASCII, such as its
     * UTF-8. The result is copied at once. NULL keeps the name as it is.
     */
    const char *(*decode)(const char *name, const char *file, uint64_t line,
                          void *data);
    /** Is called every few thousand jobs, with the jobs read so far. */
    void (*progress)(uint64_t jobs, void *data);
} qbid_workload_hooks_t;

/**
 * Read a log of any format, or the logs in a folder. Local times are UTC.
 *
 * @param options Those of qbid_trace_open(); NULL selects the defaults.
 * @param out     Receives the workload. Release it with qbid_workload_free().
 * @return As qbid_workload_builder_add_path() and qbid_workload_build().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_workload_load(const char *path,
                                          const qbid_options_t *options,
                                          qbid_workload_t **out,
                                          qbid_error_t *err);

/**
 * Make up the log of a busy machine of 256 processors. The same seed gives
 * the same jobs.
 *
 * @param jobs From 1 to QBID_MAX_WORKLOAD_JOBS.
 * @param out  Receives the workload. Release it with qbid_workload_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_workload_generate(size_t jobs, uint64_t seed,
                                              qbid_workload_t **out,
                                              qbid_error_t *err);

/** Release a workload. @since 1.1 */
QBID_API void qbid_workload_free(qbid_workload_t *workload);

/**
 * Create a builder with no jobs.
 *
 * @param options Those of qbid_trace_open(), for the files that it reads.
 * @param hooks   Copied; may be NULL.
 * @param out     Receives the builder. Release it with
 *                qbid_workload_builder_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_workload_builder_new(
    const qbid_options_t *options, const qbid_workload_hooks_t *hooks,
    qbid_workload_builder_t **out, qbid_error_t *err);

/** Release a builder. @since 1.1 */
QBID_API void qbid_workload_builder_free(qbid_workload_builder_t *builder);

/**
 * Name the columns of the tables that are read from now on.
 *
 * @return As qbid_trace_set_columns().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_workload_builder_set_columns(
    qbid_workload_builder_t *builder, const char *columns, qbid_error_t *err);

/** As qbid_trace_set_time_zone(), for the files read from now on. @since 1.1 */
QBID_API void
qbid_workload_builder_set_time_zone(qbid_workload_builder_t *builder,
                                    qbid_time_zone_fn offset, void *data);

/**
 * Add the jobs of a file, or of the files in a folder, by order of name. A file
 * in a folder that is no log, such as a README, is left out with a warning.
 *
 * @return As qbid_trace_open() and qbid_workload_builder_add_trace().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_workload_builder_add_path(
    qbid_workload_builder_t *builder, const char *path, qbid_error_t *err);

/**
 * Add the jobs that a trace has yet to give. After a failure the builder is as
 * it was, but the trace has moved on.
 *
 * @return As qbid_trace_next(), or QBID_ERR_LIMIT past QBID_MAX_WORKLOAD_JOBS.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_workload_builder_add_trace(
    qbid_workload_builder_t *builder, qbid_trace_t *trace, qbid_error_t *err);

/**
 * Add one job with all of its fields. It is never taken for a duplicate of
 * another that was added in this way.
 *
 * @param outcome Needs a submit time, and a run time if it is to be replayed.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_LIMIT or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_workload_builder_add_job(
    qbid_workload_builder_t *builder, const qbid_job_t *job,
    const qbid_outcome_t *outcome, qbid_error_t *err);

/**
 * Turn a builder's jobs into a workload, which leaves the builder without any.
 *
 * Of a job that is there twice, one record is kept: a finished one if there is
 * any. The records of a job that Slurm resized become one, with its first size.
 * Jobs that were submitted together stay in the order in which they came.
 *
 * @param out Receives the workload. Release it with qbid_workload_free().
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, or QBID_ERR_FORMAT if
 *         there is no job.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_workload_build(qbid_workload_builder_t *builder,
                                           qbid_workload_t **out,
                                           qbid_error_t *err);

/** The number of jobs. @since 1.1 */
QBID_API size_t qbid_workload_count(const qbid_workload_t *workload);

/**
 * Describe the workload as a whole.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_workload_info(const qbid_workload_t *workload,
                                          qbid_workload_info_t *info,
                                          qbid_error_t *err);

/**
 * Count the records that were left out for one of the reasons that occurred.
 *
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_workload_skips(const qbid_workload_t *workload,
                                           size_t index,
                                           qbid_workload_skips_t *skips,
                                           qbid_error_t *err);

/**
 * Something that the user should hear, such as that a file may be cut short.
 * NULL past the last.
 *
 * @since 1.1
 */
QBID_API const char *qbid_workload_warning(const qbid_workload_t *workload,
                                           size_t index);

/** The heading of a column that was not read; NULL past the last. @since 1.1 */
QBID_API const char *
qbid_workload_ignored_column(const qbid_workload_t *workload, size_t index);

/**
 * Give a job as it was known at submit, and what became of it.
 *
 * Where the log does not say what a job asked for, what it was given stands
 * in. An outcome with a run time has a start and an end. Records that share an
 * identifier and a submit time, or have no identifier, differ in the outcome's
 * `task`, and an overlapping log gives them the same numbers again.
 *
 * @param index   From 0, in submit order.
 * @param job     Is reset and filled in. May be NULL.
 * @param outcome Set its `size` first. May be NULL.
 * @return QBID_OK, QBID_DONE past the last, QBID_ERR_INVALID or
 *         QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_workload_job(const qbid_workload_t *workload,
                                         size_t index, qbid_job_t *job,
                                         qbid_outcome_t *outcome,
                                         qbid_error_t *err);

/** One number of one job; NAN if there is no such one. @since 1.1 */
QBID_API double qbid_workload_number(const qbid_workload_t *workload,
                                     size_t index, qbid_column_t column);

/** One text of one job; "" if there is no such one. @since 1.1 */
QBID_API const char *qbid_workload_text(const qbid_workload_t *workload,
                                        size_t index, qbid_column_t column);

/**
 * The name that goes with a user's number: "" for the jobs that have no user,
 * and NULL past the last.
 *
 * @since 1.1
 */
QBID_API const char *qbid_workload_user(const qbid_workload_t *workload,
                                        size_t number);

/**
 * Copy a column of numbers.
 *
 * @param values Has room for @p count, which is the number of jobs.
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_workload_numbers(const qbid_workload_t *workload,
                                             qbid_column_t column,
                                             double *values, size_t count,
                                             qbid_error_t *err);

/**
 * Copy a column of texts into one block, where a NUL ends each.
 *
 * @param bytes Receives the block. Release it with qbid_free().
 * @param size  Receives its size.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_workload_texts(const qbid_workload_t *workload,
                                           qbid_column_t column, char **bytes,
                                           size_t *size, qbid_error_t *err);

/** A column's name, such as "used_memory_bytes"; NULL if none. @since 1.1 */
QBID_API const char *qbid_column_name(qbid_column_t column);

/** Whether any job has a value in a column. @since 1.1 */
QBID_API bool qbid_workload_has(const qbid_workload_t *workload,
                                qbid_column_t column);

/**
 * Refuse a workload in which no job has a value in a column. The message names
 * the headings that were not understood, and says how to explain one.
 *
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_FORMAT.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_workload_require(const qbid_workload_t *workload,
                                             qbid_column_t column,
                                             qbid_error_t *err);

QBID_END_DECLS

#endif
