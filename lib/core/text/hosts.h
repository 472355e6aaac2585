/* Lists of hosts, such as "n[001-100],gpu[1,3]". */
#ifndef QB_TEXT_HOSTS_H
#define QB_TEXT_HOSTS_H

#include "core/text/span.h"

/*
 * Respells a list as qbid_hosts_compress() would its names, in time that grows
 * only with its text, or refuses it. Release `out` with free().
 */
qbid_status_t qb_hosts_normalise(qb_span_t list, char **out, qbid_error_t *err);

#endif
