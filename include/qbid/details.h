/**
 * @file
 * The parts of a job that are more than one number or text: ranges, lists,
 * file systems and staged files.
 *
 * Profilers and strategies read only the plain numbers of job.h. The library
 * works those out from the ranges, except where the host sets them itself.
 * Setting a plain number removes the range that it contradicts.
 */
#ifndef QBID_DETAILS_H
#define QBID_DETAILS_H

#include <qbid/job.h>

QBID_BEGIN_DECLS

/** The most intervals in a range, and the most entries in any list. */
#define QBID_MAX_ITEMS 100000

/** The quantities for which a job can name the values that it accepts. */
typedef enum qbid_range {
    QBID_RANGE_CPU_SPEED = 0,           /**< Hertz. */
    QBID_RANGE_NODE_CPU_TIME = 1,       /**< Processor seconds on each node. */
    QBID_RANGE_NODE_CPUS = 2,           /**< Processors on each node. */
    QBID_RANGE_BANDWIDTH = 3,           /**< Bits per second of each node. */
    QBID_RANGE_NODE_MEMORY = 4,         /**< Bytes on each node. */
    QBID_RANGE_NODE_VIRTUAL_MEMORY = 5, /**< Bytes on each node. */
    QBID_RANGE_NODE_DISK = 6,           /**< Bytes on each node. */
    QBID_RANGE_CPU_TIME = 7,            /**< Processor seconds in all. */
    QBID_RANGE_CPUS = 8,                /**< Processors in all. */
    QBID_RANGE_MEMORY = 9,              /**< Bytes in all. */
    QBID_RANGE_VIRTUAL_MEMORY = 10,     /**< Bytes in all. */
    QBID_RANGE_DISK = 11,               /**< Bytes in all. */
    QBID_RANGE_NODES = 12,              /**< Nodes. */
    QBID_RANGE_WALL_TIME = 13           /**< Seconds. */
} qbid_range_t;

/** Bits of an interval's `flags`. */
enum {
    QBID_INTERVAL_OPEN_LOW = 1 << 0,  /**< `low` itself is left out. */
    QBID_INTERVAL_OPEN_HIGH = 1 << 1, /**< `high` itself is left out. */
    /** Equal bounds are written as two bounds, not as an exact value. */
    QBID_INTERVAL_TWO_BOUNDS = 1 << 2
};

/** The values from `low` to `high`. The layout is frozen. */
typedef struct qbid_interval {
    double low;     /**< -INFINITY if there is no lower bound. */
    double high;    /**< INFINITY if there is no upper bound. */
    uint64_t flags; /**< QBID_INTERVAL_* bits. */
} qbid_interval_t;

/** A job's lists of texts. */
typedef enum qbid_list {
    QBID_LIST_ARGUMENTS = 0,   /**< The program's arguments; one may be "". */
    QBID_LIST_ENVIRONMENT = 1, /**< Variables, each as "NAME=value". */
    /** Hosts that it may run on. `*` and `?` are wildcards. */
    QBID_LIST_HOSTS = 2,
    QBID_LIST_ANNOTATIONS = 3,   /**< Free notes. */
    QBID_LIST_OTHER_PROJECTS = 4 /**< Projects besides QBID_JOB_PROJECT. */
} qbid_list_t;

/** A file system that a job needs. A text that is unset is NULL or "". */
typedef struct qbid_file_system {
    uint32_t size;        /**< sizeof this record. */
    uint32_t space_count; /**< Intervals in `space`; 0 for any amount. */
    const qbid_interval_t *space; /**< The bytes that it needs there. */
    const char *name; /**< What paths call it, such as "SCRATCH". Required. */
    const char *type; /**< "normal", "temporary", "spool" or "swap". */
    const char *mount_point; /**< Where the job expects it. */
    const char *description; /**< Free text. */
} qbid_file_system_t;

/**
 * A file to be copied before or after a job, which the library only records.
 * A text that is unset is NULL or "".
 */
typedef struct qbid_staging {
    uint32_t size; /**< sizeof this record. */
    /** 1 to delete it when the job ends, -1 to keep it, 0 for either. */
    int32_t remove;
    const char *file;        /**< Its path on the node. */
    const char *file_system; /**< The file system that the path is in. */
    const char *source;      /**< The URI that it comes from. */
    const char *target;      /**< The URI that it goes to. */
    /** "overwrite", which is the default, "append" or "dontOverwrite". */
    const char *creation;
    const char *name; /**< A label for this step. */
} qbid_staging_t;

/**
 * Set a range: the values that lie in any one of its intervals.
 *
 * @param count 0 unsets the range.
 * @return QBID_OK, QBID_ERR_NOMEM, QBID_ERR_LIMIT, or QBID_ERR_INVALID for an
 *         interval that holds NaN, no value or only negative values.
 */
QBID_API qbid_status_t qbid_job_set_range(qbid_job_t *job, qbid_range_t range,
                                          const qbid_interval_t *intervals,
                                          size_t count, qbid_error_t *err);

/**
 * Lend a range's intervals, in the order given.
 *
 * @param count Receives their number, which is 0 if the range is unset.
 * @return The intervals, or NULL if the range is unset.
 */
QBID_API const qbid_interval_t *
qbid_job_range(const qbid_job_t *job, qbid_range_t range, size_t *count);

/** Whether a value is in a range. Every number is in one that is unset. */
QBID_API bool qbid_job_accepts(const qbid_job_t *job, qbid_range_t range,
                               double value);

/**
 * Write intervals as text, such as "<=2|=4|[8,16)".
 *
 * @param buffer Receives as much as fits in @p size bytes, with a closing NUL.
 * @return The length of the whole text, as snprintf() gives it.
 */
QBID_API size_t qbid_intervals_format(const qbid_interval_t *intervals,
                                      size_t count, char *buffer, size_t size);

/**
 * Add a text to the end of a list.
 *
 * @param file_system For an argument or a variable that is a path, the name
 *                    of the file system that it is in; else NULL.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM or QBID_ERR_LIMIT.
 */
QBID_API qbid_status_t qbid_job_add_item(qbid_job_t *job, qbid_list_t list,
                                         const char *text,
                                         const char *file_system,
                                         qbid_error_t *err);

/** A text of a list, in the order added; NULL past the last. */
QBID_API const char *qbid_job_item(const qbid_job_t *job, qbid_list_t list,
                                   size_t index);

/** The file system that a text of a list is a path in, or "". Never NULL. */
QBID_API const char *qbid_job_item_file_system(const qbid_job_t *job,
                                               qbid_list_t list, size_t index);

/** Empty a list. */
QBID_API void qbid_job_clear_list(qbid_job_t *job, qbid_list_t list);

/**
 * Add a file system.
 *
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM or QBID_ERR_LIMIT.
 */
QBID_API qbid_status_t qbid_job_add_file_system(
    qbid_job_t *job, const qbid_file_system_t *file_system, qbid_error_t *err);

/**
 * Lend a file system, in the order added.
 *
 * @param out Receives it. None of its texts is NULL.
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_job_file_system(const qbid_job_t *job, size_t index,
                                            qbid_file_system_t *out,
                                            qbid_error_t *err);

/**
 * Add a file to be staged.
 *
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM or QBID_ERR_LIMIT.
 */
QBID_API qbid_status_t qbid_job_add_staging(qbid_job_t *job,
                                            const qbid_staging_t *staging,
                                            qbid_error_t *err);

/**
 * Lend a staged file, in the order added.
 *
 * @param out Receives it. None of its texts is NULL.
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_job_staging(const qbid_job_t *job, size_t index,
                                        qbid_staging_t *out, qbid_error_t *err);

QBID_END_DECLS

#endif
