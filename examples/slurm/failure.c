#include "failure.h"

#include <errno.h>

bool fail(qbid_error_t *err, const char *pattern, ...)
{
    /* The arguments may include the old message. */
    qbid_error_t fresh = {.code = QBID_ERR_INVALID};
    va_list arguments;
    va_start(arguments, pattern);
    g_vsnprintf(fresh.message, sizeof fresh.message, pattern, arguments);
    va_end(arguments);
    *err = fresh;
    return false;
}

bool fail_system(qbid_error_t *err, const char *path, const char *action)
{
    return fail(err, "%s: cannot %s: %s", path, action, g_strerror(errno));
}

bool fail_at(qbid_error_t *err, const char *place)
{
    return fail(err, "%s: %s", place, err->message);
}
