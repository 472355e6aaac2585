/* What Slurm's formats have in common. */
#ifndef QB_TRACE_SLURM_H
#define QB_TRACE_SLURM_H

#include "trace/entry.h"

#define QB_SACCT_COMMAND                                                       \
    "SLURM_TIME_FORMAT=%s sacct -aXDP -S now-90days -o JobIDRaw,User,"         \
    "Account,Partition,QOS,Submit,Eligible,Start,End,ElapsedRaw,TimelimitRaw," \
    "AllocCPUS,ReqTRES,AllocTRES,NodeList,State,JobName"

/* Slurm's states, our own names of endings, and the like. False if unknown. */
bool qb_read_state(qb_span_t text, qb_entry_t *entry);

/* The word for a state that Slurm's database has as a number. */
qb_span_t qb_name_state(qb_span_t number);

/* Whether the text is the beginning of such a word. */
bool qb_begins_state(qb_span_t text);

/* The tasks in "1,3,5-9:2%4"; NAN if that is not what the text holds. */
double qb_count_tasks(qb_span_t ranges);

/* Whether a command such as "sbatch --exclusive run.sh" does. */
bool qb_asks_for_whole_nodes(qb_span_t command);

/* Forgets what Slurm writes for want of a value. */
void qb_drop_placeholders(qb_entry_t *entry, qb_span_t state);

#endif
