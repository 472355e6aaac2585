/**
 * @file
 * Durations, sizes and lists of hosts, as people and schedulers write them.
 * No function depends on the locale.
 */
#ifndef QBID_TEXT_H
#define QBID_TEXT_H

#include <qbid/base.h>

QBID_BEGIN_DECLS

/** The most names that a list of hosts may stand for. @since 1.1 */
#define QBID_MAX_HOSTS 1048576

/** The longest name of a host, in bytes. @since 1.1 */
#define QBID_MAX_HOST_NAME 255

/** Whose conventions settle what a text leaves open. @since 1.1 */
typedef enum qbid_notation {
    /**
     * A person's. A bare number is seconds or bytes, "1:30" is refused as
     * unclear, and "2GB" counts in thousands.
     */
    QBID_NOTATION_PLAIN = 0,
    /**
     * Slurm's. A bare number is minutes or MiB, "1:30" is minutes and seconds,
     * "2-12" is days and hours, and "2GB" counts in 1024s.
     */
    QBID_NOTATION_SLURM = 1
} qbid_notation_t;

/**
 * Read a duration such as "90", "15min", "1.5h", "1h30m", "2 days", "1:30:00"
 * or "2-12:00:00".
 *
 * @param seconds Receives a finite number that is not negative.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_FORMAT.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_parse_duration(const char *text,
                                           qbid_notation_t notation,
                                           double *seconds, qbid_error_t *err);

/**
 * Read a size such as "1000", "512M", "4GiB" or "2TB". A letter alone counts
 * in 1024s.
 *
 * @param bytes Receives a finite number that is not negative.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_FORMAT.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_parse_size(const char *text,
                                       qbid_notation_t notation, double *bytes,
                                       qbid_error_t *err);

/**
 * List the names that "n[001-100],gpu[1,3],rack[1-2]n[1-8]" stands for, in the
 * order written and with any repeats. Commas or white space separate the items.
 *
 * @param names Receives the names and a closing NULL, all in one block. Release
 *              it with qbid_free(). May be NULL, to count them only.
 * @param count Receives their number, which is 0 for an empty list.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_FORMAT, QBID_ERR_NOMEM, or
 *         QBID_ERR_LIMIT past QBID_MAX_HOSTS or QBID_MAX_HOST_NAME.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_hosts_expand(const char *list, char ***names,
                                         size_t *count, qbid_error_t *err);

/**
 * Write a set of names as a list of hosts, sorted and with each name once. The
 * same set always gives the same text.
 *
 * @param list Receives the text. Release it with qbid_free().
 * @return QBID_OK, QBID_ERR_NOMEM, QBID_ERR_LIMIT as above, or QBID_ERR_INVALID
 *         for a name that is empty or holds a bracket, a comma or white space.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_hosts_compress(const char *const *names,
                                           size_t count, char **list,
                                           qbid_error_t *err);

QBID_END_DECLS

#endif
