/**
 * @file
 * A job as it is known before it runs: who asks, for what, on which terms.
 *
 * Every field is optional. A call that takes a job copies what it needs, so
 * one handle can describe one job after another without allocating. Ranges,
 * lists and staging are in details.h.
 */
#ifndef QBID_JOB_H
#define QBID_JOB_H

#include <qbid/base.h>

QBID_BEGIN_DECLS

/** The longest text that a job holds in one field, in bytes. */
#define QBID_MAX_TEXT 65536

/** The most tasks that one array may have. Slurm's largest has 4,000,001. */
#define QBID_MAX_TASKS 4194304

/** The most resources that a job may ask for by name. @since 1.1 */
#define QBID_MAX_REQUESTS 64

/** The longest name of a counted resource, in bytes. @since 1.1 */
#define QBID_MAX_RESOURCE_NAME 127

/** A job's description. */
typedef struct qbid_job qbid_job_t;

/**
 * A job's numbers. Those below 100 are the plain ones, which
 * profilers, policies and markets read. The others are whole numbers.
 */
typedef enum qbid_job_number {
    QBID_JOB_CPUS = 0,      /**< Processors in all, above 0. */
    QBID_JOB_NODES = 1,     /**< Machines, above 0. */
    QBID_JOB_GPUS = 2,      /**< Accelerators in all. */
    QBID_JOB_MEMORY = 3,    /**< Bytes in all. */
    QBID_JOB_DISK = 4,      /**< Bytes in all. */
    QBID_JOB_POWER = 5,     /**< Watts drawn while it runs. */
    QBID_JOB_WALL_TIME = 6, /**< The requested limit in seconds, above 0. */
    QBID_JOB_CPU_TIME = 7,  /**< Requested processor seconds in all, above 0. */
    /**
     * The seconds that it declares when it bids, such as a forecast; above 0.
     * Default: the wall time. Nothing is cut short at this time.
     */
    QBID_JOB_DURATION = 8,
    /** What an hour spent waiting or running costs its owner, above 0. */
    QBID_JOB_VALUATION = 9,
    /** Its highest bid per hour, above 0. Default: the valuation. */
    QBID_JOB_MAX_BID = 10,
    QBID_JOB_BID_VALIDITY = 11, /**< Seconds for which a bid stands, above 0. */
    QBID_JOB_DEADLINE = 12,     /**< When it should be done. */
    QBID_JOB_TASKS = 13,        /**< Tasks, if it is an array. Default: 1. */
    /** The time before which it may not start. @since 1.1 */
    QBID_JOB_EARLIEST_START = 14,
    /** The most tasks of an array that may run at once. @since 1.1 */
    QBID_JOB_MAX_RUNNING_TASKS = 15,

    /** 1 if it shares its nodes with no other job, 0 if it may. */
    QBID_JOB_EXCLUSIVE = 100,
    /** Processes of a parallel program; 0 is one for each processor. */
    QBID_JOB_PROCESSES = 101,
    QBID_JOB_PROCESSES_PER_NODE = 102, /**< Those on each node, above 0. */
    /** Threads of each process; 0 is one for each processor of its node. */
    QBID_JOB_THREADS = 103,
    QBID_JOB_FILE_SIZE_LIMIT = 104,      /**< Bytes of a file. */
    QBID_JOB_CORE_DUMP_LIMIT = 105,      /**< Bytes of a core dump. */
    QBID_JOB_DATA_SEGMENT_LIMIT = 106,   /**< Bytes of a data segment. */
    QBID_JOB_LOCKED_MEMORY_LIMIT = 107,  /**< Bytes locked in memory. */
    QBID_JOB_MEMORY_LIMIT = 108,         /**< Bytes of physical memory. */
    QBID_JOB_OPEN_FILES_LIMIT = 109,     /**< Open descriptors. */
    QBID_JOB_PIPE_SIZE_LIMIT = 110,      /**< Bytes of a pipe. */
    QBID_JOB_STACK_SIZE_LIMIT = 111,     /**< Bytes of a stack. */
    QBID_JOB_CPU_TIME_LIMIT = 112,       /**< Processor seconds. */
    QBID_JOB_PROCESS_LIMIT = 113,        /**< Processes that it may start. */
    QBID_JOB_VIRTUAL_MEMORY_LIMIT = 114, /**< Bytes of virtual memory. */
    QBID_JOB_THREAD_LIMIT = 115          /**< Threads that it may start. */
} qbid_job_number_t;

/** A job's texts. */
typedef enum qbid_job_text {
    QBID_JOB_ID = 0,         /**< The host's identifier. */
    QBID_JOB_USER = 1,       /**< Its owner. */
    QBID_JOB_GROUP = 2,      /**< The owner's group. */
    QBID_JOB_PROJECT = 3,    /**< The project or account that it is for. */
    QBID_JOB_QUEUE = 4,      /**< Its partition, or several: "brief,main". */
    QBID_JOB_NAME = 5,       /**< The name that its owner gave it. */
    QBID_JOB_EXECUTABLE = 6, /**< The program that it runs. */
    QBID_JOB_QOS = 7,        /**< Its quality of service. */
    QBID_JOB_STRATEGY = 8, /**< The bidding strategy that its owner prefers. */
    /**
     * The features that its nodes need: "avx512&ib" is both, "rome|milan" is
     * either, and `&` binds tighter. @since 1.1
     */
    QBID_JOB_FEATURES = 9,
    /** The reservation that it runs in. @since 1.1 */
    QBID_JOB_RESERVATION = 10,

    QBID_JOB_DESCRIPTION = 100,             /**< Free text about the job. */
    QBID_JOB_APPLICATION = 101,             /**< Its application's name. */
    QBID_JOB_APPLICATION_VERSION = 102,     /**< That application's version. */
    QBID_JOB_APPLICATION_DESCRIPTION = 103, /**< Free text about it. */
    QBID_JOB_OS = 104,           /**< The system that it needs: "LINUX". */
    QBID_JOB_OS_VERSION = 105,   /**< That system's version. */
    QBID_JOB_ARCHITECTURE = 106, /**< The processors that it needs: "x86_64". */
    QBID_JOB_PARALLELISM = 107,  /**< The URI of its kind of MPI or the like. */
    QBID_JOB_INPUT = 108,        /**< The file for its standard input. */
    QBID_JOB_OUTPUT = 109,       /**< The file for its standard output. */
    QBID_JOB_ERROR = 110,        /**< The file for its standard error. */
    QBID_JOB_DIRECTORY = 111,    /**< Its working directory. */
    /** The name of the file system that the executable is in. */
    QBID_JOB_EXECUTABLE_FILE_SYSTEM = 112,
    QBID_JOB_INPUT_FILE_SYSTEM = 113,    /**< The same for its input. */
    QBID_JOB_OUTPUT_FILE_SYSTEM = 114,   /**< The same for its output. */
    QBID_JOB_ERROR_FILE_SYSTEM = 115,    /**< The same for its error file. */
    QBID_JOB_DIRECTORY_FILE_SYSTEM = 116 /**< The same for its directory. */
} qbid_job_text_t;

/** What an amount of a resource applies to. @since 1.1 */
typedef enum qbid_scope {
    QBID_PER_JOB = 0, /**< The job as a whole. */
    QBID_PER_NODE = 1 /**< Each of its nodes. */
} qbid_scope_t;

/** How a job must end for one that depends on it to start. @since 1.1 */
typedef enum qbid_condition {
    /** What the handle assumes: any end in a planner, success in a market. */
    QBID_AFTER_DEFAULT = 0,
    QBID_AFTER_END = 1,     /**< In any way. */
    QBID_AFTER_SUCCESS = 2, /**< As QBID_COMPLETED. */
    QBID_AFTER_FAILURE = 3  /**< In any way but that. */
} qbid_condition_t;

/**
 * Create a job with no fields set.
 *
 * @param out Receives the job. Release it with qbid_job_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_job_new(qbid_job_t **out, qbid_error_t *err);

/**
 * Create a copy of a job.
 *
 * @param out Receives the copy. Release it with qbid_job_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_job_clone(const qbid_job_t *job, qbid_job_t **out,
                                      qbid_error_t *err);

/** Release a job. */
QBID_API void qbid_job_free(qbid_job_t *job);

/** Unset every field, keeping the memory for the next job. */
QBID_API void qbid_job_reset(qbid_job_t *job);

/**
 * Set a number.
 *
 * @return QBID_OK, QBID_ERR_INVALID for a value that is not finite or is out
 *         of the field's range, or QBID_ERR_NOMEM if it is not a plain one.
 */
QBID_API qbid_status_t qbid_job_set_number(qbid_job_t *job,
                                           qbid_job_number_t field,
                                           double value, qbid_error_t *err);

/** Unset a number. One that other fields imply takes their value. */
QBID_API void qbid_job_unset_number(qbid_job_t *job, qbid_job_number_t field);

/** A number, or @p fallback if it is unset or unlimited. */
QBID_API double qbid_job_number(const qbid_job_t *job, qbid_job_number_t field,
                                double fallback);

/**
 * Say that the wall time or the CPU time has no limit, rather than an unknown
 * one.
 *
 * @return QBID_OK, or QBID_ERR_INVALID for another field.
 */
QBID_API qbid_status_t qbid_job_set_unlimited(qbid_job_t *job,
                                              qbid_job_number_t field,
                                              qbid_error_t *err);

/** Whether qbid_job_set_unlimited() was the last word on a field. */
QBID_API bool qbid_job_is_unlimited(const qbid_job_t *job,
                                    qbid_job_number_t field);

/**
 * Set a text. NULL or "" unsets it.
 *
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, or QBID_ERR_LIMIT past
 *         QBID_MAX_TEXT bytes.
 */
QBID_API qbid_status_t qbid_job_set_text(qbid_job_t *job, qbid_job_text_t field,
                                         const char *text, qbid_error_t *err);

/** A text, or "" if it is unset. Never NULL. */
QBID_API const char *qbid_job_text(const qbid_job_t *job,
                                   qbid_job_text_t field);

/**
 * Make the job wait for another.
 *
 * @param id The other job's QBID_JOB_ID.
 * @return As qbid_job_set_text(), or QBID_ERR_LIMIT past 100,000 dependencies.
 */
QBID_API qbid_status_t qbid_job_add_dependency(qbid_job_t *job, const char *id,
                                               qbid_error_t *err);

/** A dependency's identifier, in the order added; NULL past the last. */
QBID_API const char *qbid_job_dependency(const qbid_job_t *job, size_t index);

/**
 * Make the job wait until another has ended in a certain way.
 *
 * @return As qbid_job_add_dependency().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_job_add_dependency_on(qbid_job_t *job,
                                                  const char *id,
                                                  qbid_condition_t condition,
                                                  qbid_error_t *err);

/** A dependency's condition; QBID_AFTER_DEFAULT past the last. @since 1.1 */
QBID_API qbid_condition_t qbid_job_dependency_condition(const qbid_job_t *job,
                                                        size_t index);

/**
 * Ask for a counted resource by name, in place of any earlier amount of it.
 *
 * "cpu", "memory" (bytes), "gpu" and "power" (watts) say for each node what the
 * plain numbers say in all. "gpu:a100" is a type of "gpu", and counts towards
 * it. Any other name is the cluster's own, such as "license:matlab". A policy
 * sees the greater of a plain number and the requests. qbid_job_number() still
 * gives the plain number as it was set.
 *
 * @param amount 0 withdraws the request.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, or QBID_ERR_LIMIT past
 *         QBID_MAX_REQUESTS or QBID_MAX_RESOURCE_NAME.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_job_set_request(qbid_job_t *job, const char *name,
                                            double amount, qbid_scope_t scope,
                                            qbid_error_t *err);

/**
 * A request's name, in the order first set; NULL past the last.
 *
 * @param amount Receives the amount. May be NULL.
 * @param scope  Receives what it applies to. May be NULL.
 * @since 1.1
 */
QBID_API const char *qbid_job_request(const qbid_job_t *job, size_t index,
                                      double *amount, qbid_scope_t *scope);

QBID_END_DECLS

#endif
