#include "plan/queue/describe.h"

#include "core/collections/hash.h"
#include "core/error.h"
#include "core/numeric.h"
#include "job/job.h"
#include "plan/queue/records.h"
#include "plan/queue/shapes.h"

#include <string.h>

/* Of a job with neither a forecast nor a request. */
#define ASSUMED_RUN_TIME QB_SECONDS_PER_HOUR

#define FIRST_SAMPLE 64
#define SAMPLE_SPACING 4
#define WIDEST_SAMPLE 0.002 /* Of the machine. */

typedef struct qb_plan_draft {
    qbid_planner_t *planner;
    const qb_plan_submission_t *submission;
    qb_plan_names_t names;
    qb_request_t request;
    double wall_time;
    size_t count; /* Of partitions, and then of the shapes that will do. */
    uint32_t partitions[QB_PLAN_MAX_ENTRIES];
    qb_plan_shape_t *shapes[QB_PLAN_MAX_ENTRIES];
} qb_plan_draft_t;

qb_plan_context_t qb_describe_context(const qbid_planner_t *planner,
                                      const qbid_job_t *job, double time)
{
    const qb_plan_user_t *user = qb_plan_find(
        &planner->users, qb_hash_text(qb_job_text(job, QBID_JOB_USER)));
    return (qb_plan_context_t){planner->policy, &planner->host.zone, job, time,
                               user ? (double)user->jobs : 0};
}

qbid_status_t qb_describe_check_forecast(const qbid_forecast_t *forecast,
                                         qbid_error_t *err)
{
    if (forecast && forecast->wall_time == 0)
        return qb_fail(err, QBID_ERR_INVALID, "the forecast was never filled");
    return QBID_OK;
}

void qb_describe_forecast(const qbid_forecast_t *forecast, qb_plan_job_t *job)
{
    double limit = isinf(job->request) ? 0 : job->request;
    qbid_forecast_t *ours = &job->forecast;
    if (forecast)
        *ours = *forecast;
    else
        qb_forecast_point(ours, limit > 0 ? limit : ASSUMED_RUN_TIME, limit);
    ours->limit = limit;
    ours->mean = qb_min(ours->mean, qb_min(job->request, QB_LONGEST_RUN));
    ours->mean_inverse = qb_max(ours->mean_inverse, 1 / QB_LONGEST_RUN);
}

/* Keeps them in order of tier, and equals in the order given. */
static qbid_status_t add_partition(qb_plan_draft_t *draft, uint32_t partition,
                                   qbid_error_t *err)
{
    const qb_cluster_partition_t *all =
        draft->planner->machine.cluster->partitions;
    for (size_t i = 0; i < draft->count; i++)
        if (draft->partitions[i] == partition)
            return QBID_OK;
    if (draft->count == QB_PLAN_MAX_ENTRIES)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "the job may run in more than %d partitions, the limit",
                       QB_PLAN_MAX_ENTRIES);
    size_t place = draft->count++;
    for (; place > 0 &&
           all[draft->partitions[place - 1]].is.tier < all[partition].is.tier;
         place--)
        draft->partitions[place] = draft->partitions[place - 1];
    draft->partitions[place] = partition;
    return QBID_OK;
}

static qbid_status_t list_partitions(qb_plan_draft_t *draft, qbid_error_t *err)
{
    const qbid_cluster_t *cluster = draft->planner->machine.cluster;
    const char *name = qb_job_text(draft->submission->job, QBID_JOB_QUEUE);
    while (cluster->partition_count && *(name += strspn(name, ", "))) {
        size_t next = strcspn(name, ",");
        size_t length = next;
        while (name[length - 1] == ' ')
            length--;
        uint32_t index = qb_cluster_index(&cluster->partition_index,
                                          qb_hash_bytes(name, length));
        if (index == QB_NONE)
            return qb_fail(err, QBID_ERR_NOT_FOUND,
                           "the cluster has no partition '%.*s'",
                           (int)(length < 100 ? length : 100), name);
        QB_TRY(add_partition(draft, index, err));
        name += next;
    }
    /* The default partitions, or else all. */
    for (uint32_t any = 0; any < 2 && draft->count == 0; any++)
        for (uint32_t i = 0; i < cluster->partition_count; i++)
            if (any ||
                (cluster->partitions[i].is.flags & QBID_PARTITION_DEFAULT))
                QB_TRY(add_partition(draft, i, err));
    if (draft->count == 0)
        draft->partitions[draft->count++] = QB_NONE;
    return QBID_OK;
}

static qbid_status_t check_energy(const qb_plan_draft_t *draft,
                                  const qb_demand_t *demand, qbid_error_t *err)
{
    const qbid_planner_t *planner = draft->planner;
    const qb_store_t *store = &planner->store;
    if (draft->request.unknown_power && qb_plan_meters_power(planner))
        return qb_fail(err, QBID_ERR_REFUSED,
                       "its draw of 'power' is unknown, and power is limited; "
                       "set QBID_JOB_POWER or the option 'watts-per-cpu'");
    if (store->capacity == 0)
        return QBID_OK;
    double need = qb_energy(qb_plan_watts(demand), draft->wall_time);
    if (isinf(need))
        return qb_fail(err, QBID_ERR_REFUSED,
                       "it exceeds the energy store: it draws %.15g W, and has "
                       "no time limit",
                       qb_plan_watts(demand));
    if (need > store->capacity)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "it exceeds the energy store: it may need %.15g J, and "
                       "the store holds at most %.15g",
                       need, store->capacity);
    double charge = qbid_planner_charge(planner, draft->submission->time);
    if (store->per_period == 0 && need > charge)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "it exceeds the energy store: it may need %.15g J, and "
                       "the store has %.15g left and does not recharge",
                       need, charge);
    return QBID_OK;
}

static qbid_status_t check_reservation(const qb_plan_draft_t *draft,
                                       const qb_demand_t *demand,
                                       qbid_error_t *err)
{
    const qb_machine_t *machine = &draft->planner->machine;
    uint64_t *nodes = draft->planner->node_sets;
    bool known = false;
    for (size_t i = 0; i < machine->cluster->reservation_count; i++) {
        const qb_cluster_reservation_t *it = &machine->cluster->reservations[i];
        if (it->name != demand->reservation)
            continue;
        known = true;
        for (size_t word = 0; word < machine->words; word++)
            nodes[word] =
                demand->nodes[word] & qb_node_set_word(&it->nodes, word);
        if (machine->nodes && qb_demand_is_possible(machine, demand, nodes) &&
            draft->wall_time <=
                it->is.end - qb_max(it->is.start, draft->submission->time))
            return QBID_OK;
    }
    return qb_fail(err, known ? QBID_ERR_REFUSED : QBID_ERR_NOT_FOUND,
                   known ? "the reservation '%.100s' has too few nodes or too "
                           "little time for it"
                         : "the cluster has no reservation '%.100s'",
                   draft->request.reservation);
}

static qbid_status_t check_limits(const qb_plan_draft_t *draft,
                                  const qb_plan_shape_t *shape,
                                  qbid_error_t *err)
{
    qbid_planner_t *planner = draft->planner;
    if (!planner->settings.refuse_over_limit ||
        !planner->machine.cluster->limit_count)
        return QBID_OK;
    const qb_plan_owner_t *owner =
        qb_owner_get(planner, &draft->names, shape->partition);
    if (!owner)
        return qb_fail_memory(err);
    const qb_plan_gauge_t *gauge = qb_limits_exceeded(owner, &shape->demand);
    if (!gauge)
        return QBID_OK;
    double scale =
        gauge->resource >= QB_LIMIT_JOBS
            ? 1
            : planner->machine.cluster->resources[gauge->resource].scale;
    return qb_fail(err, QBID_ERR_REFUSED,
                   "it needs %.15g of '%s', and a limit allows %.15g",
                   (double)qb_gauge_need(gauge, &shape->demand) / scale,
                   gauge->name, (double)gauge->most / scale);
}

static qbid_status_t check_shape(const qb_plan_draft_t *draft,
                                 qb_plan_shape_t *shape, qbid_error_t *err)
{
    qbid_planner_t *planner = draft->planner;
    const qb_machine_t *machine = &planner->machine;
    if (shape->partition != QB_NONE) {
        const qbid_partition_t *rules =
            &machine->cluster->partitions[shape->partition].is;
        bool stated =
            !isinf(draft->wall_time) ||
            qbid_job_is_unlimited(draft->submission->job, QBID_JOB_WALL_TIME);
        if (stated && rules->max_time > 0 && draft->wall_time > rules->max_time)
            return qb_fail(err, QBID_ERR_REFUSED,
                           "it asks for more time than the %.15g s that "
                           "partition '%.100s' allows",
                           rules->max_time, rules->name);
    }
    if (shape->checked != machine->epoch)
        QB_TRY(qb_demand_check(machine, &shape->request, shape->partition,
                               &shape->demand, planner->node_sets, err));
    shape->checked = machine->epoch;
    if (shape->demand.reservation)
        QB_TRY(check_reservation(draft, &shape->demand, err));
    QB_TRY(check_energy(draft, &shape->demand, err));
    return check_limits(draft, shape, err);
}

/* Keeps the shapes that will do. If none will, the first says why. */
static qbid_status_t find_shapes(qb_plan_draft_t *draft, qbid_error_t *err)
{
    size_t partitions = draft->count;
    qbid_error_t refusal;
    qbid_status_t first = QBID_OK;
    draft->count = 0;
    for (size_t i = 0; i < partitions; i++) {
        qb_plan_shape_t *shape =
            qb_shape_get(draft->planner, &draft->request, draft->partitions[i]);
        qbid_status_t status = shape ? QBID_OK : QBID_ERR_NOMEM;
        if (shape && !draft->submission->running)
            status = check_shape(draft, shape, i == 0 ? &refusal : NULL);
        if (status == QBID_OK)
            draft->shapes[draft->count++] = shape;
        else
            qb_shape_drop(draft->planner, shape);
        if (status == QBID_ERR_NOMEM)
            return qb_fail_memory(err);
        first = i == 0 ? status : first;
    }
    if (draft->count == 0 && first != QBID_OK && err)
        *err = refusal;
    return draft->count ? QBID_OK : first;
}

/*
 * Only a job that ends can correct the forecasts of its burst. If they say that
 * it is long, none would start for hours, so a few are picked to go early.
 */
static bool is_sample(const qbid_planner_t *planner, const qbid_job_t *job,
                      const qb_plan_entry_t *entry)
{
    const qb_plan_user_t *user = entry->owner->user;
    uint64_t place = FIRST_SAMPLE;
    while (place <= user->jobs)
        place *= SAMPLE_SPACING;
    return place == user->jobs + 1 && user->running < place / FIRST_SAMPLE &&
           qb_job_number(job, QBID_JOB_TASKS, 1) == 1 &&
           entry->width * QB_THOUSANDTHS <=
               WIDEST_SAMPLE * (double)planner->machine.cpus_up;
}

static qbid_status_t make_record(qb_plan_draft_t *draft, qb_plan_job_t **out,
                                 qbid_error_t *err)
{
    const qb_plan_submission_t *submission = draft->submission;
    const char *id = qb_job_text(submission->job, QBID_JOB_ID);
    qb_plan_job_t *job = *out =
        qb_record_new_job(draft->planner, draft->count, id);
    if (!job)
        return qb_fail_memory(err);
    bool filled = true;
    for (size_t i = 0; i < job->entry_count; i++)
        filled &= qb_record_fill_entry(draft->planner, job, i, draft->shapes[i],
                                       &draft->names);
    draft->count = 0;
    if (!filled)
        return qb_fail_memory(err);
    job->name = qb_graph_name(id);
    job->request = draft->wall_time;
    job->deadline = qb_job_number(submission->job, QBID_JOB_DEADLINE, INFINITY);
    job->earliest =
        qb_job_number(submission->job, QBID_JOB_EARLIEST_START, job->earliest);
    job->history.submit = job->history.ready = submission->time;
    job->history.is_sample =
        is_sample(draft->planner, submission->job, &job->entries[0]);
    qb_describe_forecast(submission->forecast, job);
    return QBID_OK;
}

qbid_status_t qb_describe(qbid_planner_t *planner,
                          const qb_plan_submission_t *submission,
                          qb_plan_job_t **out, qbid_error_t *err)
{
    const qbid_job_t *job = submission->job;
    qb_plan_context_t context =
        qb_describe_context(planner, job, submission->time);
    context.user_jobs = qb_max(context.user_jobs - submission->counted, 0);
    QB_TRY(qb_describe_check_forecast(submission->forecast, err));
    if (!submission->running)
        QB_TRY(qb_rules_admit(&context, err));
    if (!qb_limits_refresh(planner))
        return qb_fail_memory(err);

    qb_ask_t asks[QB_MAX_ASKS];
    qb_plan_draft_t draft;
    draft.planner = planner;
    draft.submission = submission;
    const char *user = qb_job_text(job, QBID_JOB_USER);
    draft.names = (qb_plan_names_t){qb_hash_text(user), user,
                                    qb_job_text(job, QBID_JOB_PROJECT),
                                    qb_job_text(job, QBID_JOB_QOS)};
    draft.request.asks = asks;
    draft.wall_time = qb_job_number(job, QBID_JOB_WALL_TIME, INFINITY);
    draft.count = 0;
    QB_TRY(qb_request_of(&planner->machine, job,
                         planner->settings.watts_per_cpu, &draft.request, err));
    if (submission->node_count)
        draft.request.nodes = (uint32_t)submission->node_count;
    QB_TRY(list_partitions(&draft, err));

    qb_plan_job_t *made = NULL;
    qbid_status_t status = find_shapes(&draft, err);
    if (status == QBID_OK)
        status = make_record(&draft, &made, err);
    if (status == QBID_OK && made && !submission->running)
        status =
            qb_rules_score(&context, made->forecast.mean, &made->score, err);
    while (draft.count > 0)
        qb_shape_drop(planner, draft.shapes[--draft.count]);
    if (status == QBID_OK)
        *out = made;
    else
        qb_record_free_job(planner, made);
    return status;
}
