/* Reading an experiment: its groups, and its jobs by row or by column. */
#include "core/record.h"
#include "sim/experiment/run.h"

#include <string.h>

#define INFO_SIZE_1_1 QB_SIZE_THROUGH(qbid_experiment_info_t, past_count)
#define GROUP_SIZE_1_1 QB_SIZE_THROUGH(qbid_experiment_group_t, label)
#define JOB_SIZE_1_1 QB_SIZE_THROUGH(qbid_experiment_job_t, job_class)

static const char *const columns[] = {
    "consumer", "release",  "run_time", "declared", "valuation",
    "bid",      "start",    "end",      "paid",     "provider",
    "ending",   "explored", "refused",  "task"};

static double number_at(const qbid_experiment_job_t *job, size_t column)
{
    const double numbers[QB_COUNT(columns)] = {
        job->consumer,        job->release,   job->run_time,
        job->declared,        job->valuation, job->bid,
        job->start,           job->end,       job->paid,
        job->provider,        job->ending,    job->explored,
        job->refusal != NULL, job->task};

    return numbers[column];
}

qbid_status_t qbid_experiment_info(const qbid_experiment_t *run,
                                   qbid_experiment_info_t *info,
                                   qbid_error_t *err)
{
    if (!run)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(info, INFO_SIZE_1_1, "experiment info", err));
    qb_record_write(info, &run->info, sizeof run->info);
    return QBID_OK;
}

qbid_status_t qbid_experiment_group(const qbid_experiment_t *run, size_t index,
                                    qbid_experiment_group_t *group,
                                    qbid_error_t *err)
{
    if (!run)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(group, GROUP_SIZE_1_1, "group", err));

    qbid_experiment_group_t ours = {.sells = index >= run->buyers.groups.count};
    const qb_sim_groups_t *groups =
        ours.sells ? &run->sellers.groups : &run->buyers.groups;
    index -= ours.sells ? run->buyers.groups.count : 0;
    if (index >= groups->count)
        return QBID_DONE;
    ours.count = groups->items[index].count;
    ours.label = groups->items[index].label;
    while (groups->members[ours.first] != index)
        ours.first++;
    qb_record_write(group, &ours, sizeof ours);
    return QBID_OK;
}

qbid_status_t qbid_experiment_job(const qbid_experiment_t *run, size_t index,
                                  qbid_experiment_job_t *job, qbid_error_t *err)
{
    if (!run)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(job, JOB_SIZE_1_1, "job", err));
    if (index >= run->info.arrived)
        return QBID_DONE;
    qb_record_write(job, &run->entries[index].record, sizeof *job);
    return QBID_OK;
}

const char *qbid_experiment_column_name(size_t index)
{
    return index < QB_COUNT(columns) ? columns[index] : NULL;
}

qbid_status_t qbid_experiment_column(const qbid_experiment_t *run,
                                     const char *name, double *values,
                                     size_t count, qbid_error_t *err)
{
    size_t column = 0;

    if (!run || !name || !values)
        return qb_fail_null(err);
    while (column < QB_COUNT(columns) && strcmp(columns[column], name) != 0)
        column++;
    if (column == QB_COUNT(columns))
        return qb_fail(err, QBID_ERR_INVALID, "unknown column '%.60s'", name);
    if (count != run->info.arrived)
        return qb_fail(err, QBID_ERR_INVALID,
                       "there is room for %zu values, but %zu jobs", count,
                       (size_t)run->info.arrived);
    for (size_t i = 0; i < count; i++)
        values[i] = number_at(&run->entries[i].record, column);
    return QBID_OK;
}
