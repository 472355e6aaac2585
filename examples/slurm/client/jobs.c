#include "slurm/client/jobs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIELD_ID,
    FIELD_ARRAY,
    FIELD_TASKS,
    FIELD_LEADER,
    FIELD_PART,
    FIELD_UID,
    FIELD_USER,
    FIELD_ACCOUNT,
    FIELD_QOS,
    FIELD_PARTITION,
    FIELD_STATE,
    FIELD_REASON,
    FIELD_DEPENDENCY,
    FIELD_PRIORITY,
    FIELD_SUBMIT,
    FIELD_ELIGIBLE,
    FIELD_START,
    FIELD_END,
    FIELD_USED,
    FIELD_LIMIT,
    FIELD_CPUS,
    FIELD_NODES,
    FIELD_PROCESSES,
    FIELD_THREADS,
    FIELD_NODE_CPUS,
    FIELD_MEMORY,
    FIELD_TRES,
    FIELD_PER_NODE,
    FIELD_PER_JOB,
    FIELD_PER_TASK,
    FIELD_SHARING,
    FIELD_FEATURES,
    FIELD_LICENSES,
    FIELD_RESERVATION,
    FIELD_NODE_LIST,
    FIELD_REQUIRED,
    FIELD_NAME,
    FIELD_COMMENT,
    FIELD_ADMIN_COMMENT,
    FIELD_COUNT
};

/* Their names for --Format, in that order. */
static const char field_names[] =
    "JobID,ArrayJobID,ArrayTaskID,HetJobID,HetJobOffset,UserID,UserName,"
    "Account,QOS,Partition,State,Reason,Dependency,PriorityLong,"
    "SubmitTime,EligibleTime,StartTime,EndTime,TimeUsed,TimeLimit,NumCPUs,"
    "NumNodes,NumTasks,cpus-per-task,MinCpus,MinMemory,tres-alloc,"
    "tres-per-node,tres-per-job,tres-per-task,OverSubscribe,Feature,"
    "Licenses,Reservation,NodeList,ReqNodes,Name,Comment,admin_comment";

#define LONGEST_TEXT 1024

static uint32_t id_in(const char *text, uint32_t fallback)
{
    size_t digits = strspn(text, "0123456789");
    double id = digits && !text[digits] ? value_number(text) : NAN;
    return id < UINT32_MAX ? (uint32_t)id : fallback;
}

/* A job that is COMPLETING does not say yet how it ended. */
static void read_state(slurm_job_t *job)
{
    static const struct {
        const char *name;
        qbid_ending_t ending;
    } ends[] = {
        {"COMPLETED", QBID_COMPLETED},   {"FAILED", QBID_FAILED},
        {"OUT_OF_MEMORY", QBID_FAILED},  {"TIMEOUT", QBID_TIMED_OUT},
        {"CANCELLED", QBID_CANCELLED},   {"DEADLINE", QBID_CANCELLED},
        {"NODE_FAIL", QBID_INTERRUPTED}, {"PREEMPTED", QBID_INTERRUPTED},
        {"BOOT_FAIL", QBID_INTERRUPTED}, {"REVOKED", QBID_INTERRUPTED}};
    job->ending = QBID_UNFINISHED;
    if (value_has("PENDING,REQUEUED,REQUEUE_HOLD,REQUEUE_FED,RESV_DEL_HOLD,"
                  "SPECIAL_EXIT",
                  job->state))
        return;
    job->phase = isnan(job->start) ? JOB_WAITING : JOB_RUNNING;
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        if (strcmp(job->state, ends[i].name) == 0) {
            job->phase = JOB_ENDED;
            job->ending = ends[i].ending;
        }
    }
}

/* Once a job runs, squeue shows what it got. The request is worked back. */
static void read_sizes(slurm_job_t *job, char **row)
{
    const char *tres = row[FIELD_TRES];
    job->cpus = fmax(value_number(row[FIELD_CPUS]), 1);
    job->nodes = fmax(value_number(row[FIELD_NODES]), 1);
    job->processes = fmax(value_number(row[FIELD_PROCESSES]), 1);
    job->cpus_per_node = fmax(value_number(row[FIELD_NODE_CPUS]), 1);
    job->asked_nodes = counted_amount(tres, "node");
    job->memory = counted_amount(tres, "mem");
    job->gpus = counted_gpus(job->per_node) * job->nodes +
                counted_gpus(job->per_job) +
                counted_gpus(job->per_task) * job->processes;
    if (job->gpus == 0 && !job->is_exclusive)
        job->gpus = counted_amount(tres, "gpu");

    job->asked_cpus = job->cpus;
    job->asked_memory = job->memory;
    job->is_memory_per_cpu = fabs(value_bytes(row[FIELD_MEMORY]) * job->cpus -
                                  job->memory) <= job->memory / 100;
    if (!*job->node_list)
        return;
    double threads = fmax(value_number(row[FIELD_THREADS]), 1);
    job->asked_cpus =
        fmin(job->cpus, fmax(job->processes * threads, job->nodes));
    if (job->is_memory_per_cpu)
        job->asked_memory = job->memory / job->cpus * job->asked_cpus;
}

static slurm_job_t read_job(char **row)
{
    slurm_job_t job = {.id = id_in(row[FIELD_ID], 0),
                       .array_id = id_in(row[FIELD_ARRAY], 0),
                       .task = id_in(row[FIELD_TASKS], NO_TASK),
                       .leader = id_in(row[FIELD_LEADER], 0),
                       .part = id_in(row[FIELD_PART], 0),
                       .uid = id_in(row[FIELD_UID], UINT32_MAX),
                       .is_exclusive = strcmp(row[FIELD_SHARING], "NO") == 0,
                       .priority = fmax(value_number(row[FIELD_PRIORITY]), 0),
                       .submit = value_number(row[FIELD_SUBMIT]),
                       .eligible = value_number(row[FIELD_ELIGIBLE]),
                       .start = value_number(row[FIELD_START]),
                       .end = value_number(row[FIELD_END]),
                       .run_time = value_seconds(row[FIELD_USED]),
                       .limit = value_seconds(row[FIELD_LIMIT]),
                       .id_text = row[FIELD_ID],
                       .uid_text = row[FIELD_UID],
                       .user = row[FIELD_USER],
                       .account = value_or_empty(row[FIELD_ACCOUNT]),
                       .qos = value_or_empty(row[FIELD_QOS]),
                       .partitions = value_or_empty(row[FIELD_PARTITION]),
                       .state = row[FIELD_STATE],
                       .reason = row[FIELD_REASON],
                       .dependency = value_or_empty(row[FIELD_DEPENDENCY]),
                       .per_node = value_or_empty(row[FIELD_PER_NODE]),
                       .per_job = value_or_empty(row[FIELD_PER_JOB]),
                       .per_task = value_or_empty(row[FIELD_PER_TASK]),
                       .licenses = value_or_empty(row[FIELD_LICENSES]),
                       .features = value_or_empty(row[FIELD_FEATURES]),
                       .reservation = value_or_empty(row[FIELD_RESERVATION]),
                       .node_list = value_or_empty(row[FIELD_NODE_LIST]),
                       .required_nodes = value_or_empty(row[FIELD_REQUIRED]),
                       .name = row[FIELD_NAME],
                       .comment = value_or_empty(row[FIELD_COMMENT]),
                       .admin_comment =
                           value_or_empty(row[FIELD_ADMIN_COMMENT])};
    job.key = job.task == NO_TASK ? job.id : task_key(job.array_id, job.task);
    job.waiting_tasks =
        job.task == NO_TASK ? value_or_empty(row[FIELD_TASKS]) : "";
    if (strlen(job.name) > LONGEST_TEXT)
        row[FIELD_NAME][LONGEST_TEXT] = '\0';
    read_state(&job);
    read_sizes(&job, row);
    return job;
}

static int in_queue_order(const void *left, const void *right)
{
    const slurm_job_t *one = left, *other = right;
    if (one->priority != other->priority)
        return one->priority < other->priority ? 1 : -1;
    if (one->submit != other->submit)
        return one->submit > other->submit ? 1 : -1;
    return (one->id > other->id) - (one->id < other->id);
}

/* GLib's own hash drops the upper half, which is the array. */
static guint hash_key(const void *key)
{
    return (guint)(*(const uint64_t *)key * 0x9e3779b97f4a7c15U >> 32);
}

bool jobs_parse(char *output, const char *delimiter, slurm_jobs_t *jobs,
                qbid_error_t *err)
{
    *jobs = (slurm_jobs_t){0};
    if (!table_split(&jobs->table, output, delimiter, FIELD_COUNT, err))
        return false;
    jobs->all = g_new(slurm_job_t, jobs->table.rows + 1);
    for (size_t row = 0; row < jobs->table.rows; row++) {
        slurm_job_t job = read_job(table_row(&jobs->table, row));
        if (!job.id || !job.array_id || job.uid == UINT32_MAX ||
            isnan(job.submit))
            return fail(err,
                        "row %zu of squeue's output lacks an id, a uid or "
                        "a submit time",
                        row + 1);
        jobs->all[jobs->count++] = job;
    }
    qsort(jobs->all, jobs->count, sizeof *jobs->all, in_queue_order);
    jobs->by_key = g_hash_table_new(hash_key, g_int64_equal);
    for (size_t i = 0; i < jobs->count; i++)
        g_hash_table_insert(jobs->by_key, &jobs->all[i].key, &jobs->all[i]);
    return true;
}

const slurm_job_t *jobs_find(const slurm_jobs_t *jobs, uint64_t key)
{
    return g_hash_table_lookup(jobs->by_key, &key);
}

const slurm_job_t *jobs_find_holder(const slurm_jobs_t *jobs, uint64_t key)
{
    const slurm_job_t *job = jobs_find(jobs, key);
    return job ? job : jobs_find(jobs, key >> 32);
}

bool jobs_read(client_t *client, const char *filter, slurm_jobs_t *jobs,
               qbid_error_t *err)
{
    /* Other users can read a command's arguments, but not its environment. */
    delimiter_t delimiter = delimiter_draw();
    GString *format = g_string_new("SQUEUE_FORMAT2=");
    char **names = g_strsplit(field_names, ",", -1);
    for (size_t i = 0; names[i]; i++)
        g_string_append_printf(format, "%s%s:0%s", i ? "," : "", names[i],
                               delimiter.text);
    g_strfreev(names);
    char *output =
        client_run(client,
                   COMMAND("squeue", "--all", "--local", "--noheader",
                           "--noconvert", "--states=all", filter),
                   format->str, err);
    g_string_free(format, TRUE);
    return jobs_parse(output, delimiter.text, jobs, err);
}

void jobs_release(slurm_jobs_t *jobs)
{
    table_release(&jobs->table);
    if (jobs->by_key)
        g_hash_table_unref(jobs->by_key);
    g_free(jobs->all);
    *jobs = (slurm_jobs_t){0};
}

bool job_is_eligible(const slurm_job_t *job, double now)
{
    static const char *const reasons[] = {
        "Priority",        "Resources",      "None",       "Licenses",
        "ReqNodeNotAvail", "Nodes required", "SchedDefer", "WaitingForSched"};
    if (strcmp(job->state, "PENDING") != 0 || job->priority == 0 ||
        !(job->eligible <= now) || *job->dependency)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++)
        if (g_str_has_prefix(job->reason, reasons[i]))
            return true;
    return false;
}

bool job_describe(const slurm_job_t *job, qbid_job_t *described,
                  qbid_error_t *err)
{
    const struct {
        qbid_job_text_t field;
        const char *text;
    } texts[] = {
        {QBID_JOB_ID, job->id_text},       {QBID_JOB_USER, job->uid_text},
        {QBID_JOB_PROJECT, job->account},  {QBID_JOB_QOS, job->qos},
        {QBID_JOB_QUEUE, job->partitions}, {QBID_JOB_NAME, job->name}};
    const struct {
        qbid_job_number_t field;
        double value;
    } numbers[] = {{QBID_JOB_WALL_TIME, job->limit},
                   {QBID_JOB_CPUS, job->asked_cpus},
                   {QBID_JOB_GPUS, job->gpus},
                   {QBID_JOB_MEMORY, job->asked_memory}};
    qbid_job_reset(described);
    qbid_status_t status =
        qbid_job_set_unlimited(described, QBID_JOB_WALL_TIME, err);
    for (size_t i = 0; status == QBID_OK && i < G_N_ELEMENTS(texts); i++)
        status =
            qbid_job_set_text(described, texts[i].field, texts[i].text, err);
    for (size_t i = 0; status == QBID_OK && i < G_N_ELEMENTS(numbers); i++)
        if (numbers[i].value > 0)
            status = qbid_job_set_number(described, numbers[i].field,
                                         numbers[i].value, err);
    return status == QBID_OK;
}

qbid_outcome_t job_outcome(const slurm_job_t *job)
{
    qbid_outcome_t outcome = {.size = sizeof outcome,
                              .present = QBID_OUTCOME_SUBMIT,
                              .ending = job->ending,
                              .submit = job->submit};
    if (job->phase == JOB_WAITING || isnan(job->start))
        return outcome;
    /* The clock may have been set back since the submit. */
    outcome.start = fmax(job->start, job->submit);
    outcome.present |= QBID_OUTCOME_START;
    if (job->phase == JOB_RUNNING)
        return outcome;
    outcome.end = fmax(job->end, outcome.start);
    outcome.run_time = fmin(job->run_time, outcome.end - outcome.start);
    outcome.present |= QBID_OUTCOME_END | QBID_OUTCOME_RUN_TIME;
    return outcome;
}

typedef struct task_range {
    guint64 first, last, step;
} task_range_t;

static bool next_range(const char **list, task_range_t *range)
{
    if (!g_ascii_isdigit(**list))
        return false;
    char *end = NULL;
    range->first = g_ascii_strtoull(*list, &end, 10);
    range->last =
        *end == '-' ? g_ascii_strtoull(end + 1, &end, 10) : range->first;
    range->step = *end == ':' ? g_ascii_strtoull(end + 1, &end, 10) : 1;
    *list = end + (*end == ',');
    return range->first <= range->last && range->last < NO_TASK &&
           range->step > 0 && range->step < NO_TASK;
}

size_t job_waiting_tasks(const slurm_job_t *job, uint32_t *tasks, size_t most)
{
    size_t count = 0;
    task_range_t range;
    for (const char *list = job->waiting_tasks;
         count < most && next_range(&list, &range);)
        for (guint64 task = range.first; count < most && task <= range.last;
             task += range.step)
            tasks[count++] = (uint32_t)task;
    return count;
}

job_name_t key_name(uint64_t key)
{
    job_name_t name;
    if (key >> 32)
        g_snprintf(name.text, sizeof name.text, "%u_%u", (unsigned)(key >> 32),
                   (unsigned)key);
    else
        g_snprintf(name.text, sizeof name.text, "%u", (unsigned)key);
    return name;
}

job_name_t job_name(const slurm_job_t *job)
{
    job_name_t name = key_name(job->key);
    task_range_t range;
    const char *list = job->waiting_tasks;
    if (job->leader) {
        g_snprintf(name.text, sizeof name.text, "%u+%u", job->leader,
                   job->part);
    } else if (next_range(&list, &range)) {
        guint64 first = range.first, last = range.last;
        while (next_range(&list, &range))
            last = range.last;
        g_snprintf(name.text, sizeof name.text, "%u_[%u-%u]", job->array_id,
                   (unsigned)first, (unsigned)last);
    }
    return name;
}
