/* Making and describing a learner of waits. */
#include "profile/wait/handle.h"

#include "core/error.h"
#include "core/record.h"

#include <stdlib.h>

#define QB_WAITS_INFO_SIZE_1_1 QB_SIZE_THROUGH(qbid_waits_info_t, resolution)

#define SETTING(field) offsetof(qb_wait_settings_t, field)

const qb_option_t qb_wait_schema[] = {
    {"seed", QB_OPTION_SEED, SETTING(seed), 1, 0, 0,
     "Seeds the model's random numbers.", NULL},
    {"resolution", QB_OPTION_NUMBER, SETTING(resolution), 300, 1,
     QB_SECONDS_PER_HOUR,
     "Seconds within which a job counts as starting at once.", NULL},
    {"max-jobs", QB_OPTION_COUNT, SETTING(max_jobs), 200000, 1, 1e7,
     "Waiting and running jobs to follow. The longest idle goes first.", NULL},
    {"max-groups", QB_OPTION_COUNT, SETTING(max_groups), 20000, 16, 1e7,
     "Users and kinds of job to remember, beyond those that have jobs now.",
     NULL},
    {"job-lifetime", QB_OPTION_NUMBER, SETTING(job_lifetime),
     90 * QB_SECONDS_PER_DAY, 1, 1e12,
     "Seconds without news after which a job is forgotten.", NULL},
    {0}};

qbid_status_t qbid_waits_option(size_t index, qbid_option_info_t *info,
                                qbid_error_t *err)
{
    const qb_option_t *const schemas[] = {qb_wait_schema, qb_kernel_schema};
    return qb_options_describe(schemas, QB_COUNT(schemas), index, info, err);
}

qbid_waits_t *qb_waits_allocate(void)
{
    qbid_waits_t *waits = calloc(1, sizeof *waits);
    if (waits) {
        qb_wait_queue_init(&waits->queue);
        waits->last_submit = waits->last_start = -QB_MAX_MAGNITUDE;
    }
    return waits;
}

static qbid_status_t configure(qbid_waits_t *waits,
                               const qbid_options_t *options, qbid_error_t *err)
{
    int wanted = QB_KERNEL_AUTO;
    qb_kernel_t kernel = QB_KERNEL_AUTO;
    const qb_settings_t parts[] = {{qb_wait_schema, &waits->settings},
                                   {qb_kernel_schema, &wanted}};
    QB_TRY(qb_options_apply(options, parts, QB_COUNT(parts), err));
    QB_TRY(qb_kernel_choose(wanted, &kernel, err));
    waits->model = qb_wait_model_new(kernel, waits->settings.resolution,
                                     waits->settings.seed);
    return waits->model ? QBID_OK : qb_fail_memory(err);
}

qbid_status_t qbid_waits_new(const qbid_options_t *options, qbid_waits_t **out,
                             qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    qbid_waits_t *waits = qb_waits_allocate();
    if (!waits)
        return qb_fail_memory(err);
    qbid_status_t status = configure(waits, options, err);
    if (status == QBID_OK)
        *out = waits;
    else
        qbid_waits_free(waits);
    return status;
}

void qbid_waits_free(qbid_waits_t *waits)
{
    if (!waits)
        return;
    qb_wait_queue_release(&waits->queue);
    free(waits->model);
    free(waits);
}

void qbid_waits_set_time_zone(qbid_waits_t *waits, qbid_time_zone_fn zone,
                              void *data)
{
    if (waits)
        waits->zone = (qb_zone_t){zone, data};
}

qbid_status_t qbid_waits_info(const qbid_waits_t *waits,
                              qbid_waits_info_t *info, qbid_error_t *err)
{
    if (!waits)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(info, QB_WAITS_INFO_SIZE_1_1, "info", err));
    const qb_wait_group_t *site =
        qb_wait_find_group(&waits->queue, QB_WAIT_SITE);
    const qbid_waits_info_t ours = {
        .waiting = site ? site->lists[QB_WAIT_WAITING].count : 0,
        .running = site ? site->lists[QB_WAIT_RUNNING].count : 0,
        .started = waits->started,
        .covered = waits->covered,
        .forgotten = waits->forgotten,
        .resolution = waits->settings.resolution};
    qb_record_write(info, &ours, sizeof ours);
    return QBID_OK;
}
