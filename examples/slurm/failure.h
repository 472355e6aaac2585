/* The adapter's own errors, in the library's record. */
#ifndef SLURM_FAILURE_H
#define SLURM_FAILURE_H

#include <qbid/base.h>

#include <glib.h>

/* Each returns false, so that a function can end with `return fail(...)`. */
bool fail(qbid_error_t *err, const char *pattern, ...) G_GNUC_PRINTF(2, 3);

/* "PATH: cannot ACTION: " and what errno says. */
bool fail_system(qbid_error_t *err, const char *path, const char *action);

/* Puts "PLACE: " before the message that is there. */
bool fail_at(qbid_error_t *err, const char *place);

#endif
