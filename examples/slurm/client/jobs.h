/* The jobs that the controller has, from squeue. */
#ifndef SLURM_CLIENT_JOBS_H
#define SLURM_CLIENT_JOBS_H

#include "slurm/client/output.h"
#include "slurm/client/run.h"

#include <qbid/outcome.h>

#define NO_TASK UINT32_MAX

typedef enum job_phase {
    JOB_WAITING,
    JOB_RUNNING,
    JOB_ENDED
} job_phase_t;

/*
 * One of Slurm's records: a job, a task, a part of a heterogeneous job, or the
 * waiting tasks of an array. An unknown number is NAN, and a text is "".
 */
typedef struct slurm_job {
    uint64_t key; /* See task_key(). */
    uint32_t id;  /* sacct's JobIDRaw. */
    uint32_t array_id;
    uint32_t task;         /* NO_TASK unless the record is one task. */
    uint32_t leader, part; /* Of a heterogeneous job; else the leader is 0. */
    uint32_t uid;
    job_phase_t phase;
    qbid_ending_t ending;
    bool is_exclusive, is_memory_per_cpu;
    double priority;
    double submit, eligible;
    double start; /* Of a waiting job, as Slurm plans it. */
    double end, run_time, limit;
    double cpus, memory, gpus; /* In all: asked for, and then given. */
    double nodes;              /* The fewest that Slurm thinks it needs. */
    double asked_nodes, asked_cpus, asked_memory, cpus_per_node, processes;
    const char *id_text, *uid_text, *user, *account, *qos, *partitions;
    const char *state, *reason, *dependency;
    const char *waiting_tasks; /* Such as "3-19:2%4". */
    const char *per_node, *per_job, *per_task, *licenses; /* See counted_t. */
    const char *features, *reservation, *node_list, *required_nodes;
    const char *name, *comment, *admin_comment;
} slurm_job_t;

typedef struct slurm_jobs {
    table_t table;
    slurm_job_t *all; /* By falling priority, and then by age. */
    size_t count;
    GHashTable *by_key;
} slurm_jobs_t;

/* `filter` is an option of squeue's, or NULL. Release the jobs also after a
 * failure. */
bool jobs_read(client_t *client, const char *filter, slurm_jobs_t *jobs,
               qbid_error_t *err);

/* The same from squeue's output, which it takes over. */
bool jobs_parse(char *output, const char *delimiter, slurm_jobs_t *jobs,
                qbid_error_t *err);

void jobs_release(slurm_jobs_t *jobs);

/* Whether only other jobs stand between a job and its start. */
bool job_is_eligible(const slurm_job_t *job, double now);

/* The job as it was asked for, under its owner's uid, as sacct will show it. */
bool job_describe(const slurm_job_t *job, qbid_job_t *described,
                  qbid_error_t *err);

qbid_outcome_t job_outcome(const slurm_job_t *job);

/* Lists up to `most` of an array's waiting tasks. Returns their number. */
size_t job_waiting_tasks(const slurm_job_t *job, uint32_t *tasks, size_t most);

/*
 * A task gets its own id only when it leaves its array's record, and a bare
 * array id means every task. So a job is known by a key, which never changes.
 */
static inline uint64_t task_key(uint32_t array_id, uint32_t task)
{
    return (uint64_t)array_id << 32 | task;
}

/* NULL if no record has the key. */
const slurm_job_t *jobs_find(const slurm_jobs_t *jobs, uint64_t key);

/* The same, or else the record of the waiting tasks of the key's array. */
const slurm_job_t *jobs_find_holder(const slurm_jobs_t *jobs, uint64_t key);

typedef struct job_name {
    char text[sizeof "4294967295_[4294967295-4294967295]"];
} job_name_t;

/* What scontrol calls the job of a key: "12" or "12_3". */
job_name_t key_name(uint64_t key);

/* What it calls a whole record, which may also be "12+1" or "12_[3-19]". */
job_name_t job_name(const slurm_job_t *job);

#endif
