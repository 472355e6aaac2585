/* Small logs for the replay's tests. */
#ifndef TESTS_REPLAY_HELPERS_H
#define TESTS_REPLAY_HELPERS_H

#include "support/support.h"

#include <qbid/replay.h>

/*
 * For 10 processors. Under EASY, job 2 waits for job 1, job 3 passes it, and
 * job 4 must not: they start at 0, 100, 10 and 300.
 */
extern const char small_log[];

/* n1 and n2 have 4 processors in "main", and g1 has 4 and 2 GPUs in "gpu". */
extern const char log_with_hosts[];

qbid_workload_t *load_text(const char *text);

/* `settings` is as for make_options(). */
qbid_site_t *make_site(const qbid_workload_t *workload, const char *settings);

qbid_site_info_t site_info(const qbid_site_t *site);

double job_figure(const qbid_replay_t *replay, qbid_replay_column_t column,
                  size_t job);

#endif
