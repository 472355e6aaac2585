/* Making and configuring a profiler. */
#include "profile/profiler.h"

#include "core/error.h"
#include "core/numeric.h"
#include "core/record.h"

#include <float.h>
#include <stdlib.h>

#define SETTING(field) offsetof(qb_profiler_settings_t, field)

const qb_option_t qb_profiler_schema[] = {
    {"seed", QB_OPTION_SEED, SETTING(seed), 1, 0, 0,
     "Seeds the model's random numbers.", NULL},
    {"max-users", QB_OPTION_COUNT, SETTING(max_users), 20000, 1, 1e7,
     "Users to remember. The longest idle goes first.", NULL},
    {"max-jobs", QB_OPTION_COUNT, SETTING(max_jobs), 100000, 1, 1e8,
     "Open tickets. The user who has most loses the longest idle one.", NULL},
    {"ticket-lifetime", QB_OPTION_NUMBER, SETTING(ticket_lifetime),
     90 * QB_SECONDS_PER_DAY, 1, 1e12,
     "Seconds without news after which a ticket expires.", NULL},
    {"window", QB_OPTION_COUNT, SETTING(window), 32768, 1, 1 << 21,
     "How many of the jobs that ended last are recognised if they come again.",
     NULL},
    {"refreshes", QB_OPTION_COUNT, SETTING(refreshes), 4, 1, 1e6,
     "Waiting jobs of a user that fall due for a fresh forecast at each end.",
     NULL},
    {"learn-memory", QB_OPTION_SWITCH, SETTING(learn_memory), 1, 0, 0,
     "Learns peak memory too, from the outcomes that have it.", NULL},
    {0}};

qbid_status_t qbid_profiler_option(const char *model, size_t index,
                                   qbid_option_info_t *info, qbid_error_t *err)
{
    const qb_profile_model_t *found = NULL;
    QB_TRY(qb_profile_model_find(model, &found, err));
    const qb_option_t *const schemas[] = {qb_profiler_schema, qb_kernel_schema,
                                          found->schema};
    return qb_options_describe(schemas, QB_COUNT(schemas), index, info, err);
}

/* calloc(0) may give NULL, which would look like a failure. */
static void *allocate_block(size_t size)
{
    return calloc(1, size ? size : 1);
}

qbid_profiler_t *qb_profiler_allocate(const qb_profile_model_t *model)
{
    qbid_profiler_t *profiler = calloc(1, sizeof *profiler);
    if (!profiler)
        return NULL;
    profiler->model = model;
    profiler->model_settings = allocate_block(model->settings_size);
    if (profiler->model_settings)
        return profiler;
    free(profiler);
    return NULL;
}

static size_t whole_words(size_t size)
{
    return (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
}

qbid_status_t qb_profiler_prepare(qbid_profiler_t *profiler, qbid_error_t *err)
{
    qb_profile_model_sizes_t *sizes = &profiler->sizes;
    qb_profile_model_setup_t setup = {
        profiler->model_settings, profiler->settings.seed, profiler->kernel};
    profiler->targets =
        profiler->settings.learn_memory ? QB_PROFILE_TARGETS : 1;
    profiler->replayed = -DBL_MAX;
    for (size_t target = 0; target < profiler->targets; target++)
        QB_TRY(profiler->model->create(&setup, &profiler->shared[target], sizes,
                                       err));
    sizes->user = whole_words(sizes->user);
    sizes->ticket = whole_words(sizes->ticket);
    qb_profile_table_init(&profiler->table, profiler->targets * sizes->user,
                          profiler->targets * sizes->ticket, sizes->sample);
    profiler->new_user = allocate_block(profiler->sizes.user);
    if (!profiler->new_user ||
        !qb_profile_seen_init(&profiler->seen, profiler->settings.window))
        return qb_fail_memory(err);
    return QBID_OK;
}

static qbid_status_t configure(qbid_profiler_t *profiler,
                               const qbid_options_t *options, qbid_error_t *err)
{
    int kernel = QB_KERNEL_AUTO;
    const qb_settings_t parts[] = {
        {qb_profiler_schema, &profiler->settings},
        {qb_kernel_schema, &kernel},
        {profiler->model->schema, profiler->model_settings}};
    QB_TRY(qb_options_apply(options, parts, QB_COUNT(parts), err));
    QB_TRY(qb_kernel_choose(kernel, &profiler->kernel, err));
    return qb_profiler_prepare(profiler, err);
}

qbid_status_t qbid_profiler_new(const char *model,
                                const qbid_options_t *options,
                                qbid_profiler_t **out, qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    const qb_profile_model_t *found = NULL;
    QB_TRY(qb_profile_model_find(model, &found, err));
    qbid_profiler_t *profiler = qb_profiler_allocate(found);
    if (!profiler)
        return qb_fail_memory(err);
    qbid_status_t status = configure(profiler, options, err);
    if (status == QBID_OK)
        *out = profiler;
    else
        qbid_profiler_free(profiler);
    return status;
}

void qbid_profiler_free(qbid_profiler_t *profiler)
{
    if (!profiler)
        return;
    for (size_t target = 0; target < QB_PROFILE_TARGETS; target++)
        if (profiler->shared[target])
            profiler->model->release(profiler->shared[target]);
    qb_profile_table_release(&profiler->table);
    qb_profile_seen_release(&profiler->seen);
    free(profiler->new_user);
    free(profiler->model_settings);
    free(profiler);
}

const char *qbid_profiler_model(const qbid_profiler_t *profiler)
{
    return profiler ? profiler->model->name : NULL;
}

qbid_status_t qbid_profiler_setting(const qbid_profiler_t *profiler,
                                    size_t index, qbid_option_info_t *info,
                                    qbid_error_t *err)
{
    if (!profiler)
        return qb_fail_null(err);
    qb_profiler_settings_t settings = profiler->settings;
    const qb_settings_t parts[] = {
        {qb_profiler_schema, &settings},
        {profiler->model->schema, profiler->model_settings}};
    return qb_settings_describe(parts, QB_COUNT(parts), index, info, err);
}

const char *qbid_profiler_kernel(const qbid_profiler_t *profiler)
{
    return profiler ? qb_kernel_name(profiler->kernel) : NULL;
}

void qbid_profiler_set_time_zone(qbid_profiler_t *profiler,
                                 qbid_time_zone_fn zone, void *data)
{
    if (profiler)
        profiler->zone = (qb_zone_t){zone, data};
}

qbid_status_t qbid_profiler_set_epoch(qbid_profiler_t *profiler, uint32_t epoch,
                                      qbid_error_t *err)
{
    if (!profiler)
        return qb_fail_null(err);
    return qb_tickets_set_epoch(&profiler->tickets, epoch, err);
}

static double mean(double sum, uint64_t count)
{
    return count ? sum / (double)count : 0;
}

static qbid_status_t describe(const qbid_profiler_t *profiler,
                              qb_profile_target_t target,
                              qbid_profiler_info_t *info, qbid_error_t *err)
{
    QB_TRY(qb_record_check(info, QB_PROFILER_INFO_SIZE_1_0, "info", err));
    const qb_profile_stats_t *stats = &profiler->stats[target];
    const qb_profile_stats_t *all = &profiler->stats[QB_PROFILE_RUN_TIME];
    const qb_profile_table_t *table = &profiler->table;
    qbid_profiler_info_t ours = {
        .users = (uint32_t)table->users.count,
        .in_flight = table->open,
        .submitted =
            table->open + all->learned + all->never_ran + all->forgotten,
        .learned = stats->learned,
        .requested = stats->requested,
        .never_ran = all->never_ran,
        .forgotten = all->forgotten,
        .forgotten_users = all->forgotten_users,
        .shared_bytes =
            sizeof *profiler + profiler->targets * profiler->sizes.shared +
            profiler->sizes.user + qb_profile_seen_bytes(&profiler->seen),
        .user_bytes =
            table->user_size + table->users.stride + sizeof(qb_heap_entry_t),
        .ticket_bytes =
            table->job_size + profiler->targets * table->sample_size +
            table->jobs.stride + table->named.stride + sizeof(qb_heap_entry_t),
        .accuracy = mean(stats->accuracy, stats->learned),
        .mean_error =
            mean(stats->error, stats->learned) * qb_profile_unit(target),
        .coverage = mean((double)stats->covered, stats->learned),
        .request_accuracy = mean(stats->request_accuracy, stats->requested),
        .tightness = mean(stats->tightness, stats->requested),
        .last_end = stats->last_end,
        .horizon = profiler->seen.horizon};
    qb_record_write(info, &ours, sizeof ours);
    return QBID_OK;
}

qbid_status_t qbid_profiler_info(const qbid_profiler_t *profiler,
                                 qbid_profiler_info_t *info, qbid_error_t *err)
{
    return profiler ? describe(profiler, QB_PROFILE_RUN_TIME, info, err)
                    : qb_fail_null(err);
}

qbid_status_t qbid_profiler_memory_info(const qbid_profiler_t *profiler,
                                        qbid_profiler_info_t *info,
                                        qbid_error_t *err)
{
    return profiler ? describe(profiler, QB_PROFILE_MEMORY, info, err)
                    : qb_fail_null(err);
}
