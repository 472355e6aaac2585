/* A job in Grid Engine's accounting, in either of its layouts. */
#ifndef QB_TRACE_SGE_RECORD_H
#define QB_TRACE_SGE_RECORD_H

#include "trace/reader.h"

/* Under the names of sge_accounting(5). */
typedef struct qb_sge_record {
    qb_span_t qname, hostname, group, owner, job_name, project, category,
        pe_taskid;
    double job_number, task_number, arid;
    double submission_time, start_time, end_time;
    double failed, exit_status, slots;
    double ru_wallclock, cpu, maxvmem;
} qb_sge_record_t;

/* Room for the texts that an entry borrows. */
typedef struct qb_sge_labels {
    char id[2 * QB_NUMBER_SIZE], reservation[QB_NUMBER_SIZE];
} qb_sge_labels_t;

qbid_status_t qb_sge_read(qbid_trace_t *trace, const qb_sge_record_t *record,
                          qb_sge_labels_t *labels, qb_entry_t *entry);

#endif
