#include "core/error.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <string.h>

/* Leaves most of a message for its cause. */
#define LONGEST_PATH 160

static size_t write_path(char *buffer, size_t size, const char *path)
{
    size_t length = strlen(path);
    if (length <= LONGEST_PATH)
        return qb_format(buffer, size, "%s:", path);
    const char *tail = path + length - LONGEST_PATH;
    while (qb_continues_character(*tail))
        tail++;
    return qb_format(buffer, size, "...%s:", tail);
}

static size_t write_place(char *buffer, size_t size, qb_place_t place)
{
    size_t length = place.file ? write_path(buffer, size, place.file) : 0;
    if (place.line)
        length += qb_format(buffer + length, size - length, "%s%" PRIu64 ":",
                            place.file ? "" : "line ", place.line);
    if (place.line && place.column)
        length += qb_format(buffer + length, size - length, "%" PRIu64 ":",
                            place.column);
    if (length)
        length += qb_format(buffer + length, size - length, " ");
    return length;
}

/* A message that was cut off must not end inside a UTF-8 character. */
static void drop_last_character(char *message, size_t length)
{
    while (length > 1 && qb_continues_character(message[length - 1]))
        length--;
    message[length - 1] = '\0';
}

static uint32_t narrow(uint64_t position)
{
    return position > UINT32_MAX ? UINT32_MAX : (uint32_t)position;
}

void qb_error_set(qbid_error_t *err, qbid_status_t status, qb_place_t place,
                  const char *pattern, ...)
{
    if (!err)
        return;
    /* Built aside, since an argument may be err's own message. */
    qbid_error_t made = {status, narrow(place.line), narrow(place.column), ""};
    size_t length = write_place(made.message, sizeof made.message, place);
    va_list args;
    va_start(args, pattern);
    length += qb_vformat(made.message + length, sizeof made.message - length,
                         pattern, args);
    va_end(args);

    if (length == sizeof made.message - 1)
        drop_last_character(made.message, length);
    for (char *c = made.message; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
    *err = made;
}

void qb_error_set_system(qbid_error_t *err, qbid_status_t status,
                         const char *path, const char *action, int number)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    qb_error_set(err, status, (qb_place_t){path, 0, 0}, "cannot %s: %s", action,
                 plain ? strerror_l(number, plain) : "system error");
    if (plain)
        freelocale(plain);
}

void qb_error_locate(qbid_error_t *err, qb_place_t place)
{
    if (err)
        qb_error_set(err, (qbid_status_t)err->code, place, "%s", err->message);
}

qbid_status_t qb_check_finite(double value, const char *what, qbid_error_t *err)
{
    if (isnan(value))
        return qb_fail(err, QBID_ERR_INVALID, "%s is not a number (NaN)", what);
    if (fabs(value) > QB_MAX_MAGNITUDE)
        return qb_fail(err, QBID_ERR_INVALID, "%s: %g is beyond %g", what,
                       value, copysign(QB_MAX_MAGNITUDE, value));
    return QBID_OK;
}

qbid_status_t qb_check_not_negative(double value, const char *what,
                                    qbid_error_t *err)
{
    if (value < 0)
        return qb_fail(err, QBID_ERR_INVALID, "%s: %.15g is negative", what,
                       value);
    return qb_check_finite(value, what, err);
}

qbid_status_t qb_check_positive(double value, const char *what,
                                qbid_error_t *err)
{
    if (value == 0)
        return qb_fail(err, QBID_ERR_INVALID, "%s must be above 0", what);
    QB_TRY(qb_check_not_negative(value, what, err));
    if (value < 1 / QB_MAX_MAGNITUDE)
        return qb_fail(err, QBID_ERR_INVALID, "%s: %g is below %g", what, value,
                       1 / QB_MAX_MAGNITUDE);
    return QBID_OK;
}

qbid_status_t qb_check_time(double time, const char *what, qbid_error_t *err)
{
    if (fabs(time) > QBID_MAX_TIME)
        return qb_fail(err, QBID_ERR_INVALID,
                       "%s: %.15g is beyond %g; times are in seconds", what,
                       time, copysign(QBID_MAX_TIME, time));
    return qb_check_finite(time, what, err);
}
