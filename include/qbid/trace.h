/**
 * @file
 * Workload logs, read as a stream of jobs and their outcomes.
 *
 * A log is recognised by its content, gzipped or plain: SWF, Slurm's sacct
 * and jobcomp/filetxt, PBS and Grid Engine accounting, or CSV. Jobs come in
 * the order of the file, which for most accounting logs is the order in which
 * they ended. Memory does not grow with the length of the log. workload.h reads
 * a whole log into submit order.
 *
 * A record that cannot be used is skipped and counted. A log that is mostly
 * damage, is cut short or lacks something essential is an error.
 */
#ifndef QBID_TRACE_H
#define QBID_TRACE_H

#include <qbid/job.h>
#include <qbid/options.h>
#include <qbid/outcome.h>

QBID_BEGIN_DECLS

/** A log that is being read. */
typedef struct qbid_trace qbid_trace_t;

/**
 * Gives a trace the next bytes of its log.
 *
 * @param filled Receives the number of bytes stored, at most @p size; 0 means
 *               the end of the log.
 * @param data   What the host gave along with the function.
 * @return 0, or an errno value if the bytes cannot be read.
 */
typedef int (*qbid_read_fn)(void *buffer, size_t size, size_t *filled,
                            void *data);

/** Why a record gave no job. */
typedef enum qbid_skip_reason {
    QBID_SKIP_DAMAGED = 0,    /**< A field is missing or makes no sense. */
    QBID_SKIP_AMBIGUOUS = 1,  /**< It can be split in more than one way. */
    QBID_SKIP_INCOMPLETE = 2, /**< It has no submit time. */
    QBID_SKIP_STEP = 3,       /**< A step or part of a job that is counted. */
    QBID_SKIP_EVENT = 4,      /**< An event other than a job's end. */
    /** A line that was taken for the rest of a text on the line above. */
    QBID_SKIP_CONTINUATION = 5,
    /** A workload has the job already; a trace never says so. @since 1.1 */
    QBID_SKIP_DUPLICATE = 6
} qbid_skip_reason_t;

/** The records that were skipped for one reason. */
typedef struct qbid_trace_skips {
    uint32_t size;       /**< sizeof this record. */
    int32_t reason;      /**< A qbid_skip_reason_t value. */
    uint64_t count;      /**< How many so far. */
    uint64_t first_line; /**< Where the first one starts; 0 if there is none. */
    char first_cause[200]; /**< Such as "run time 'x' is not a number". */
} qbid_trace_skips_t;

/** What is known of a log so far. */
typedef struct qbid_trace_info {
    uint32_t size; /**< sizeof this record. */
    /** Whether times count from the log's start, as in SWF with no header. */
    uint16_t relative_times;
    /** Whether the last line has no line end, and so may be cut short. */
    uint16_t unterminated;
    uint64_t jobs;       /**< Jobs given. */
    uint64_t line;       /**< Where the record of the last job given starts. */
    uint64_t bytes_read; /**< Bytes taken from the source, before unzipping. */
    double cpus;         /**< The machine's processors; 0 if it does not say. */
    double nodes;        /**< The machine's nodes; 0 if it does not say. */
    char format[16];     /**< Such as "swf"; "" before the first job. */
    char time_zone[64];  /**< Such as "Europe/Paris" or "+01:00", or "". */
} qbid_trace_info_t;

/** The name of a format that this build reads; NULL past the last. */
QBID_API const char *qbid_trace_format_name(size_t index);

/**
 * Describe an option of qbid_trace_open().
 *
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_trace_option(size_t index, qbid_option_info_t *info,
                                         qbid_error_t *err);

/**
 * Open a log file. Nothing is read before the first qbid_trace_next().
 *
 * @param options Borrowed; NULL selects the defaults.
 * @param out     Receives the trace. Release it with qbid_trace_free().
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOT_FOUND, QBID_ERR_IO or
 *         QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_trace_open(const char *path,
                                       const qbid_options_t *options,
                                       qbid_trace_t **out, qbid_error_t *err);

/**
 * Open a log whose bytes come from the host.
 *
 * @param name    Stands for the log in messages.
 * @param data    Passed to @p read. It must outlive the trace.
 * @param options Borrowed; NULL selects the defaults.
 * @param out     Receives the trace. Release it with qbid_trace_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_trace_open_stream(const char *name,
                                              qbid_read_fn read, void *data,
                                              const qbid_options_t *options,
                                              qbid_trace_t **out,
                                              qbid_error_t *err);

/** Release a trace, and close the file that it opened. */
QBID_API void qbid_trace_free(qbid_trace_t *trace);

/**
 * Name the columns of a table, before the first qbid_trace_next().
 *
 * @param columns Either every column in order, with "-" for one to ignore
 *                ("JobID,User,-,Submit,End"), or pairs that explain a header
 *                ("submit=Queued at,runtime=Secs").
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_trace_set_columns(qbid_trace_t *trace,
                                              const char *columns,
                                              qbid_error_t *err);

/**
 * Say in which zone the log's local times are. NULL selects UTC, the default.
 *
 * @param data Passed to @p offset. It must outlive the trace.
 */
QBID_API void qbid_trace_set_time_zone(qbid_trace_t *trace,
                                       qbid_time_zone_fn offset, void *data);

/**
 * Read the next job.
 *
 * The outcome always has its submit time, in Unix seconds. A job that never
 * started has no start and no run time; one that still waits or runs ends as
 * QBID_UNFINISHED. Each run of a requeued job is given, under one identifier.
 * A range of array tasks in one record is one job with QBID_JOB_TASKS set.
 * The job holds what was asked for, and the outcome what was given. Where the
 * log lacks a request for processors, nodes, GPUs or memory, what was given
 * stands in. In a table without users, the account does.
 *
 * After QBID_ERR_NOMEM, the call can be made again. A stream cannot go back,
 * so after any other failure to read, every later call fails in the same way.
 *
 * @param job     Is reset and filled in.
 * @param outcome Receives what became of the job. Set its `size` first.
 * @return QBID_OK, QBID_DONE after the last job, QBID_ERR_INVALID,
 *         QBID_ERR_FORMAT, QBID_ERR_IO, QBID_ERR_LIMIT or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_trace_next(qbid_trace_t *trace, qbid_job_t *job,
                                       qbid_outcome_t *outcome,
                                       qbid_error_t *err);

/**
 * Give the nodes that the last job ran on, as qbid_hosts_compress() spells
 * them.
 *
 * @param list Receives the text, or "" if the log does not say. It is lent
 * until the next call on the trace.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_trace_node_list(qbid_trace_t *trace,
                                            const char **list,
                                            qbid_error_t *err);

/** The heading of a column that is not read; NULL past the last. @since 1.1 */
QBID_API const char *qbid_trace_ignored_column(const qbid_trace_t *trace,
                                               size_t index);

/**
 * Say what is known of the log so far.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_trace_info(const qbid_trace_t *trace,
                                       qbid_trace_info_t *info,
                                       qbid_error_t *err);

/**
 * Count the records skipped so far for one reason.
 *
 * @return QBID_OK, QBID_DONE past the last reason, or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_trace_skips(const qbid_trace_t *trace,
                                        qbid_skip_reason_t reason,
                                        qbid_trace_skips_t *skips,
                                        qbid_error_t *err);

/** The name of a reason, such as "damaged"; NULL if there is no such one. */
QBID_API const char *qbid_skip_reason_name(qbid_skip_reason_t reason);

QBID_END_DECLS

#endif
