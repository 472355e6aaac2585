/* Messages on standard error, and leaving with the right exit status. */
#ifndef COMMON_ERRORS_H
#define COMMON_ERRORS_H

#include "common/escape.h"

#include <qbid/base.h>

#include <glib.h>
#include <stdlib.h>

enum {
    EXIT_BAD_INPUT = 1,
    EXIT_BAD_USAGE = 2
};

/* Each prints "qbid COMMAND: message" as one line. */
void remark(const char *pattern, ...) G_GNUC_PRINTF(1, 2);
_Noreturn void die_input(const char *pattern, ...) G_GNUC_PRINTF(1, 2);
_Noreturn void die_usage(const char *pattern, ...) G_GNUC_PRINTF(1, 2);

/* Sets the one function that runs before those two leave. */
void at_failure(void (*function)(void));

/* Says that an option has no effect, and why, unless its value is NULL. */
void remark_if_given(const void *value, const char *option, const char *why);

/* Makes a lack of memory in GLib or Jansson a message, not a crash. */
void catch_lack_of_memory(void);

/* Leaves with the library's message unless the call succeeded. */
static inline void check_input(qbid_status_t status, const qbid_error_t *err)
{
    if (status != QBID_OK)
        die_input("%s", err->message);
}

/* The same for a call whose arguments came from the command line. */
static inline void check_usage(qbid_status_t status, const qbid_error_t *err)
{
    if (status == QBID_ERR_INVALID)
        die_usage("%s", err->message);
    check_input(status, err);
}

#endif
