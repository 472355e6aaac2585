/* Slurm's lists of trackable and generic resources. */
#ifndef QB_TRACE_TRES_H
#define QB_TRACE_TRES_H

#include "trace/entry.h"

/*
 * Counts a resource such as "cpu", "gpu:a100" or "license/matlab". GPUs of a
 * type count towards those in all. `entry` gets the named ones, unless NULL.
 */
typedef struct qb_tres {
    qb_amounts_t amounts;
    double typed_gpus;
    qb_entry_t *entry;
} qb_tres_t;

void qb_tres_add(qb_tres_t *tres, qb_span_t name, double amount);

/* "cpu=4,mem=8G,gres/gpu:a100=2", or "1=4,2=8192" as the database has it. */
qb_amounts_t qb_read_tres(qb_span_t list, qb_entry_t *entry);

/* The bytes in "cpu=00:01:00,mem=3216K"; NAN if it has none. */
double qb_read_used_memory(qb_span_t list);

/* The GPUs in "gpu:v100:4,mps:100", times `nodes`; NAN if there are none. */
double qb_read_gres(qb_span_t list, double nodes, qb_entry_t *entry);

#endif
