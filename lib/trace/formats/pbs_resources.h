/* PBS's lists of chunks and of slots. */
#ifndef QB_TRACE_PBS_RESOURCES_H
#define QB_TRACE_PBS_RESOURCES_H

#include "trace/entry.h"

/*
 * Sums "2:ncpus=4:mem=8gb+1:ngpus=1", Torque's "2:ppn=8+bighost:gpus=1" or
 * "(a:ncpus=4)+(b:ncpus=4)". `entry` gets the types of GPUs, unless NULL.
 */
qb_amounts_t qb_pbs_sum_chunks(qb_span_t chunks, double cpus_by_default,
                               qb_entry_t *entry);

/*
 * Counts the slots, as `cpus`, and the hosts. "a/0+a/1" and "a/0-3,8" are
 * Torque's; "a/0*16" is PBS Professional's.
 */
qb_amounts_t qb_pbs_count_slots(qb_span_t hosts);

#endif
