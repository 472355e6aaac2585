/* What Slurm's formats have in common. */
#ifndef QB_TRACE_SLURM_H
#define QB_TRACE_SLURM_H

#include "trace/entry.h"

#define QB_SACCT_COMMAND                                                    \
    "SLURM_TIME_FORMAT=%s sacct -aXDP -S now-90days -o JobIDRaw,User,"      \
    "Account,Partition,Submit,Start,End,ElapsedRaw,TimelimitRaw,AllocCPUS," \
    "ReqTRES,State,JobName"

/* Slurm's states, our own names of endings, and the like. False if unknown. */
bool qb_parse_state(qb_span_t text, qbid_ending_t *ending);

/* Whether the text is the beginning of such a word. */
bool qb_begins_state(qb_span_t text);

/* The tasks in "1,3,5-9:2%4"; NAN if that is not what the text holds. */
double qb_count_tasks(qb_span_t ranges);

/* Fills in what is still unknown from "cpu=4,mem=8G,node=1,gres/gpu=2". */
void qb_read_resources(qb_span_t list, qb_entry_t *entry);

/* Forgets what Slurm writes for want of a value. */
void qb_drop_placeholders(qb_entry_t *entry, qb_span_t state);

#endif
