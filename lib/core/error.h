/* Filling in the caller's qbid_error_t, without allocating. */
#ifndef QB_CORE_ERROR_H
#define QB_CORE_ERROR_H

#include "core/text/format.h"

#include <qbid/base.h>

#define QB_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* A position in the user's input. A NULL file or a 0 is left out. */
typedef struct qb_place {
    const char *file;
    uint64_t line, column;
} qb_place_t;

/* Control characters in the message become '?', so it is safe in a log. */
void qb_error_set(qbid_error_t *err, qbid_status_t status, qb_place_t place,
                  const char *pattern, ...) QB_PRINTF(4, 5);

/* Writes "PATH: cannot ACTION: reason" for the errno value `number`. */
void qb_error_set_system(qbid_error_t *err, qbid_status_t status,
                         const char *path, const char *action, int number);

/* Puts "file:line:column: " in front of a message that is already there. */
void qb_error_locate(qbid_error_t *err, qb_place_t place);

/*
 * Each yields `status`, which is evaluated twice. They are macros so that the
 * compiler and the analyzer see that the result is not QBID_OK.
 */
#define qb_fail_at(err, status, place, ...) \
    (qb_error_set(err, status, place, __VA_ARGS__), (status))
#define qb_fail(err, status, ...) \
    qb_fail_at(err, status, ((qb_place_t){NULL, 0, 0}), __VA_ARGS__)
#define qb_fail_memory(err) qb_fail(err, QBID_ERR_NOMEM, "out of memory")
#define qb_fail_null(err) \
    qb_fail(err, QBID_ERR_INVALID, "%s: a required argument is NULL", __func__)

/* Returns from the calling function unless `call` gives QBID_OK. */
#define QB_TRY(call)                       \
    do {                                   \
        qbid_status_t qb_status_ = (call); \
        if (qb_status_ != QBID_OK)         \
            return qb_status_;             \
    } while (0)

/* No time, duration or amount is larger, so sums and products stay finite. */
#define QB_MAX_MAGNITUDE 1e18

/* Refuse NaN and a magnitude past QB_MAX_MAGNITUDE, naming `what`. */
qbid_status_t qb_check_finite(double value, const char *what,
                              qbid_error_t *err);
qbid_status_t qb_check_not_negative(double value, const char *what,
                                    qbid_error_t *err);
qbid_status_t qb_check_positive(double value, const char *what,
                                qbid_error_t *err);

/* For a reading of the host's clock: refuses one past QBID_MAX_TIME. */
qbid_status_t qb_check_time(double time, const char *what, qbid_error_t *err);

#endif
