/* A workload as a table. */
#include "core/text/text.h"
#include "workload/workload.h"

#include <stdlib.h>
#include <string.h>

typedef enum qb_column_type {
    QB_COLUMN_DOUBLE,
    QB_COLUMN_FLOAT,
    QB_COLUMN_COUNT,
    QB_COLUMN_BYTE
} qb_column_type_t;

typedef struct qb_workload_column {
    const char *name;  /* Which a table's header may use. */
    const char *words; /* For messages. */
    size_t offset;
    qb_column_type_t type;
} qb_workload_column_t;

#define MEMBER(member)                                    \
    offsetof(qb_workload_job_t, member),                  \
        _Generic(((qb_workload_job_t *)0)->member, double \
                 : QB_COLUMN_DOUBLE, float                \
                 : QB_COLUMN_FLOAT, uint32_t              \
                 : QB_COLUMN_COUNT, default               \
                 : QB_COLUMN_BYTE)

/* Both are in the order of qbid_column_t. */
static const qb_workload_column_t numbers[] = {
    {"submit", "submit times", MEMBER(submit)},
    {"eligible", "eligible times", MEMBER(eligible)},
    {"start", "start times", MEMBER(start)},
    {"end", "end times", MEMBER(end)},
    {"runtime", "run times", MEMBER(run_time)},
    {"cpu_time", "CPU times", MEMBER(cpu_time)},
    {"requested", "requested times", MEMBER(requested)},
    {"requested_cpu_time", "requested CPU times", MEMBER(requested_cpu_time)},
    {"cpus", "job sizes in processors", MEMBER(requested_cpus)},
    {"requested_cpus", "requested processors", MEMBER(requested_cpus)},
    {"given_cpus", "allocated processors", MEMBER(given_cpus)},
    {"nodes", "job sizes in nodes", MEMBER(nodes)},
    {"given_nodes", "allocated nodes", MEMBER(given_nodes)},
    {"gpus", "GPUs", MEMBER(gpus)},
    {"given_gpus", "allocated GPUs", MEMBER(given_gpus)},
    {"memory_bytes", "requested memory", MEMBER(memory)},
    {"given_memory_bytes", "allocated memory", MEMBER(given_memory)},
    {"used_memory_bytes", "used memory", MEMBER(used_memory)},
    {"tasks", "task counts", MEMBER(tasks)},
    {"status", "endings", MEMBER(ending)},
    {"out_of_memory", "jobs that ran out of memory", MEMBER(out_of_memory)},
    {"exclusive", "exclusive jobs", MEMBER(exclusive)},
    {"user_number", "users", MEMBER(user)},
};

static const qb_workload_column_t texts[] = {
    {"job", "job identifiers", MEMBER(id)},
    {"user", "users", MEMBER(user)},
    {"group", "groups", MEMBER(group)},
    {"project", "projects or accounts", MEMBER(project)},
    {"queue", "queues or partitions", MEMBER(queue)},
    {"name", "job names", MEMBER(name)},
    {"executable", "executables", MEMBER(executable)},
    {"qos", "qualities of service", MEMBER(qos)},
    {"features", "features", MEMBER(features)},
    {"reservation", "reservations", MEMBER(reservation)},
    {"node_list", "node lists", MEMBER(node_list)},
    {"requests", "named requests", MEMBER(requests)},
};

static bool is_number(qbid_column_t column)
{
    return (size_t)column < QB_COUNT(numbers);
}

static bool is_text(qbid_column_t column)
{
    return (size_t)column - QBID_COLUMN_ID < QB_COUNT(texts);
}

static const qb_workload_column_t *find_column(qbid_column_t column)
{
    if (is_text(column))
        return &texts[column - QBID_COLUMN_ID];
    return is_number(column) ? &numbers[column] : NULL;
}

static qbid_status_t refuse_column(qbid_column_t column, const char *kind,
                                   qbid_error_t *err)
{
    return qb_fail(err, QBID_ERR_INVALID, "workload: %d is not a column of %s",
                   (int)column, kind);
}

const char *qbid_column_name(qbid_column_t column)
{
    const qb_workload_column_t *found = find_column(column);
    return found ? found->name : NULL;
}

double qbid_workload_number(const qbid_workload_t *workload, size_t index,
                            qbid_column_t column)
{
    if (!workload || index >= workload->count || !is_number(column))
        return NAN;
    const qb_workload_job_t *job = &workload->jobs[index];
    if (column == QBID_COLUMN_CPUS && isnan(job->requested_cpus))
        return job->given_cpus;
    const void *member = (const char *)job + numbers[column].offset;
    switch (numbers[column].type) {
    case QB_COLUMN_DOUBLE:
        return *(const double *)member;
    case QB_COLUMN_FLOAT:
        return *(const float *)member;
    case QB_COLUMN_COUNT:
        return *(const uint32_t *)member;
    default:
        return *(const uint8_t *)member;
    }
}

const char *qbid_workload_text(const qbid_workload_t *workload, size_t index,
                               qbid_column_t column)
{
    if (!workload || index >= workload->count || !is_text(column))
        return "";
    const qb_workload_job_t *job = &workload->jobs[index];
    if (column == QBID_COLUMN_ID)
        return job->id;
    if (column == QBID_COLUMN_USER)
        return qb_workload_user(workload, job->user);
    const void *member =
        (const char *)job + texts[column - QBID_COLUMN_ID].offset;
    return qb_workload_text(workload, *(const uint32_t *)member);
}

qbid_status_t qbid_workload_numbers(const qbid_workload_t *workload,
                                    qbid_column_t column, double *values,
                                    size_t count, qbid_error_t *err)
{
    if (!workload || !values)
        return qb_fail_null(err);
    if (!is_number(column))
        return refuse_column(column, "numbers", err);
    if (count != workload->count)
        return qb_fail(err, QBID_ERR_INVALID,
                       "workload: it has %zu jobs, not %zu", workload->count,
                       count);
    for (size_t i = 0; i < count; i++)
        values[i] = qbid_workload_number(workload, i, column);
    return QBID_OK;
}

qbid_status_t qbid_workload_texts(const qbid_workload_t *workload,
                                  qbid_column_t column, char **bytes,
                                  size_t *size, qbid_error_t *err)
{
    if (!workload || !bytes || !size)
        return qb_fail_null(err);
    if (!is_text(column))
        return refuse_column(column, "texts", err);
    size_t needed = 0;
    for (size_t i = 0; i < workload->count; i++)
        needed += strlen(qbid_workload_text(workload, i, column)) + 1;
    char *end = malloc(needed + 1);
    if (!end)
        return qb_fail_memory(err);
    *bytes = end;
    *size = needed;
    for (size_t i = 0; i < workload->count; i++)
        end = stpcpy(end, qbid_workload_text(workload, i, column)) + 1;
    return QBID_OK;
}

static bool has_value(const qbid_workload_t *workload, size_t index,
                      qbid_column_t column)
{
    double number = qbid_workload_number(workload, index, column);
    switch (column) {
    case QBID_COLUMN_ENDING:
        return number != QBID_ENDED;
    case QBID_COLUMN_OUT_OF_MEMORY:
    case QBID_COLUMN_EXCLUSIVE:
        return number != 0;
    case QBID_COLUMN_USER_NUMBER:
        return workload->info.users > 0;
    default:
        return !isnan(number) || *qbid_workload_text(workload, index, column);
    }
}

bool qbid_workload_has(const qbid_workload_t *workload, qbid_column_t column)
{
    for (size_t i = 0; workload && i < workload->count; i++)
        if (has_value(workload, i, column))
            return true;
    return false;
}

qbid_status_t qbid_workload_require(const qbid_workload_t *workload,
                                    qbid_column_t column, qbid_error_t *err)
{
    if (!workload)
        return qb_fail_null(err);
    const qb_workload_column_t *wanted = find_column(column);
    if (!wanted)
        return refuse_column(column, "a workload", err);
    if (qbid_workload_has(workload, column))
        return QBID_OK;
    if (!workload->ignored.count)
        return qb_fail(err, QBID_ERR_FORMAT, "the log has no %s",
                       wanted->words);
    char headings[300];
    qb_names_list(&workload->ignored, 0, headings, sizeof headings);
    return qb_fail(err, QBID_ERR_FORMAT,
                   "the log has no %s. These columns were ignored: %s. If one "
                   "of them holds that, say so with --columns %s=HEADING",
                   wanted->words, headings, wanted->name);
}
