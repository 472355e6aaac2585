/* Numbers in place of names, from 1 in order of appearance. */
#ifndef LOG_NUMBERING_H
#define LOG_NUMBERING_H

#include <glib.h>
#include <qbid/workload.h>

/* Release it with g_hash_table_unref(). */
GHashTable *numbering_new(void);

/* "" stays "", and a NULL numbering leaves every name as it is. */
const char *numbering_apply(GHashTable *numbering, const char *name);

/* Gives a list such as "n[1-4]". Release it with qbid_free(). */
char *numbering_apply_to_hosts(GHashTable *numbering, const char *list);

/* The job's name, or else that of its program. */
const char *log_job_name(const qbid_workload_t *workload, size_t job);

#endif
