#include "profile/advice/advisor.h"

#include "core/error.h"
#include "core/record.h"
#include "job/outcome.h"
#include "profile/jobs/lifecycle.h"
#include "profile/records.h"

#include <float.h>
#include <stdlib.h>

#define QB_ADVICE_SIZE_1_1 QB_SIZE_THROUGH(qbid_advice_t, memory)
#define QB_ADVISOR_INFO_SIZE_1_1 QB_SIZE_THROUGH(qbid_advisor_info_t, last_end)
#define SETTING(field) offsetof(qb_advice_settings_t, field)

const qb_option_t qb_advice_schema[] = {
    {"least-jobs", QB_OPTION_COUNT, SETTING(least_jobs), 10, 3, 1e6,
     "Jobs of a kind that must have ended well before it is advised on.", NULL},
    {"max-kinds", QB_OPTION_COUNT, SETTING(max_kinds), 200000, 1, 1e8,
     "Kinds of job to remember. The longest idle goes first.", NULL},
    {0}};

const char *qbid_verdict_name(qbid_verdict_t verdict)
{
    static const char *const names[] = {"withheld", "keep", "lower", "raise"};
    return (unsigned)verdict < QB_COUNT(names) ? names[verdict] : NULL;
}

qbid_status_t qbid_advisor_option(size_t index, qbid_option_info_t *info,
                                  qbid_error_t *err)
{
    const qb_option_t *schema = qb_advice_schema;
    return qb_options_describe(&schema, 1, index, info, err);
}

static void learn(void *data, qbid_ticket_t ticket,
                  const qb_profile_result_t *result)
{
    qbid_advisor_t *advisor = data;
    qb_advice_job_t *job = qb_table_find(&advisor->jobs, ticket);
    if (!job)
        return;
    double advised = job->advised[result->target];
    qbid_usage_t *all = &advisor->usage[result->target];
    uint64_t too_little = all->too_little;
    qb_advice_count(all, result, advised);
    job->was_advised |= advised > 0;
    job->was_cut_short |= all->too_little > too_little;
    qb_advice_record_t *family = qb_table_find(&advisor->families, job->family);
    if (family) {
        qb_advice_learn(&family[result->target], result);
        qb_advice_count(&family[result->target].usage, result, advised);
    }
    qb_advice_kind_t *kind = qb_table_find(&advisor->kinds, job->kind);
    if (kind) {
        qb_advice_learn(&kind->records[result->target], result);
        qb_advice_count(&kind->records[result->target].usage, result, advised);
    }
}

static void close_job(void *data, qbid_ticket_t ticket)
{
    qbid_advisor_t *advisor = data;
    qb_advice_job_t *job = qb_table_find(&advisor->jobs, ticket);
    if (!job)
        return;
    qb_advice_kind_t *kind = qb_table_find(&advisor->kinds, job->kind);
    if (kind && kind->at_stake)
        kind->at_stake -= qb_advice_is_at_stake(job);
    advisor->advised += job->was_advised;
    advisor->cut_short += job->was_cut_short;
    qb_table_remove(&advisor->jobs, job);
}

qbid_advisor_t *qb_advice_allocate(void)
{
    qbid_advisor_t *advisor = calloc(1, sizeof *advisor);
    if (advisor) {
        qb_table_init(&advisor->kinds, sizeof(qb_advice_kind_t));
        qb_table_init(&advisor->families,
                      QB_PROFILE_TARGETS * sizeof(qb_advice_record_t));
        qb_table_init(&advisor->jobs, sizeof(qb_advice_job_t));
    }
    return advisor;
}

void qb_advice_attach(qbid_advisor_t *advisor)
{
    advisor->profiler->observer =
        (qb_profile_observer_t){advisor, .learn = learn, .close = close_job};
}

qbid_status_t qbid_advisor_new(const qbid_options_t *options,
                               qbid_advisor_t **out, qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    qb_advice_settings_t settings;
    QB_TRY(qb_options_apply(
        options, &(qb_settings_t){qb_advice_schema, &settings}, 1, err));
    qbid_profiler_t *profiler = NULL;
    QB_TRY(qbid_profiler_new(NULL, NULL, &profiler, err));
    qbid_advisor_t *advisor = qb_advice_allocate();
    if (!advisor) {
        qbid_profiler_free(profiler);
        return qb_fail_memory(err);
    }
    advisor->settings = settings;
    advisor->profiler = profiler;
    qb_advice_attach(advisor);
    *out = advisor;
    return QBID_OK;
}

void qbid_advisor_free(qbid_advisor_t *advisor)
{
    if (!advisor)
        return;
    qbid_profiler_free(advisor->profiler);
    qb_table_release(&advisor->kinds);
    qb_table_release(&advisor->families);
    qb_table_release(&advisor->jobs);
    free(advisor);
}

void qbid_advisor_set_time_zone(qbid_advisor_t *advisor, qbid_time_zone_fn zone,
                                void *data)
{
    if (advisor)
        qbid_profiler_set_time_zone(advisor->profiler, zone, data);
}

/* If a kind changes, all of its jobs that follow the advice are lost at once.
 */
static qbid_request_advice_t decide(const qbid_advisor_t *advisor,
                                    const qb_advice_kind_t *kind,
                                    uint64_t family_key, size_t target,
                                    double tasks,
                                    const qbid_forecast_t *forecast)
{
    qb_advice_record_t record = kind->records[target];
    const qb_advice_record_t *family =
        qb_table_find(&advisor->families, family_key);
    if (family && record.evidence < advisor->settings.least_jobs)
        qb_advice_borrow(&record, &family[target]);
    qbid_request_advice_t advice =
        qb_advice_decide(&record, &advisor->usage[target], target,
                         advisor->settings.least_jobs, forecast);
    if (advice.verdict == QBID_ADVICE_LOWER &&
        kind->at_stake + tasks > QBID_ADVICE_JOBS) {
        advice.verdict = QBID_ADVICE_WITHHELD;
        advice.advised = 0;
    }
    return advice;
}

static qbid_status_t take_record(qbid_advisor_t *advisor, const qbid_job_t *job,
                                 const qbid_outcome_t *outcome, bool is_advised,
                                 qbid_error_t *err)
{
    if (!qb_table_reserve(&advisor->kinds, 1) ||
        !qb_table_reserve(&advisor->families, 1) ||
        !qb_table_reserve(&advisor->jobs, 1))
        return qb_fail_memory(err);
    qb_advice_description_t description;
    uint64_t key = qb_advice_describe(job, &description);
    qbid_job_t view = qb_advice_view(job, &description);
    qb_profile_replayed_t replayed;
    QB_TRY(
        qb_profile_replay(advisor->profiler, &view, outcome, &replayed, err));

    uint32_t most = advisor->settings.max_kinds;
    advisor->forgotten_kinds +=
        advisor->kinds.count >= most && !qb_table_find(&advisor->kinds, key);
    qb_advice_kind_t *kind = qb_table_use(&advisor->kinds, key, most);
    kind->description = description;
    qb_advice_job_t *held = qb_table_add(&advisor->jobs, replayed.ticket);
    held->kind = key;
    held->family = qb_advice_family(&description);
    qb_table_use(&advisor->families, held->family, most);
    for (size_t target = 0; is_advised && target < QB_PROFILE_TARGETS;
         target++) {
        qbid_request_advice_t advice =
            decide(advisor, kind, held->family, target, 1,
                   &replayed.forecasts[target]);
        if (advice.verdict == QBID_ADVICE_LOWER)
            held->advised[target] = advice.advised;
    }
    kind->at_stake += qb_advice_is_at_stake(held);
    return QBID_OK;
}

qbid_status_t qbid_advisor_replay(qbid_advisor_t *advisor,
                                  const qbid_job_t *job,
                                  const qbid_outcome_t *outcome,
                                  qbid_error_t *err)
{
    if (!advisor || !job)
        return qb_fail_null(err);
    qbid_outcome_t ours;
    QB_TRY(qb_outcome_read(&ours, outcome, err));
    return take_record(advisor, job, outcome, ours.ending != QBID_UNFINISHED,
                       err);
}

qbid_status_t qbid_advisor_advance(qbid_advisor_t *advisor, double now,
                                   qbid_error_t *err)
{
    if (!advisor)
        return qb_fail_null(err);
    return qbid_profiler_advance(advisor->profiler, now, err);
}

/* It is a log of one record, which has run its course. */
qbid_status_t qbid_advisor_learn(qbid_advisor_t *advisor, const qbid_job_t *job,
                                 const qbid_outcome_t *outcome,
                                 qbid_error_t *err)
{
    if (!advisor || !job)
        return qb_fail_null(err);
    qbid_outcome_t ours;
    QB_TRY(qb_outcome_read(&ours, outcome, err));
    QB_TRY(qb_profile_check_ended(&ours, err));
    advisor->profiler->replayed = -DBL_MAX;
    qbid_status_t status = take_record(advisor, job, outcome, false, err);
    if (status != QBID_OK && status != QBID_DONE)
        return status;
    double end = qb_profile_report_make(&ours, 0, 0, ours.submit).end;
    qb_profile_deliver(advisor->profiler, qb_max(end, ours.submit));
    advisor->profiler->replayed = -DBL_MAX;
    return QBID_OK;
}

qbid_status_t qbid_advisor_advise(const qbid_advisor_t *advisor,
                                  const qbid_job_t *job, double now,
                                  qbid_advice_t *advice, qbid_error_t *err)
{
    static const qb_advice_kind_t unknown;
    if (!advisor || !job)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(advice, QB_ADVICE_SIZE_1_1, "advice", err));
    qb_advice_description_t description;
    const qb_advice_kind_t *kind =
        qb_table_find(&advisor->kinds, qb_advice_describe(job, &description));

    qbid_job_t view = qb_advice_view(job, &description);
    qbid_forecast_t forecasts[QB_PROFILE_TARGETS];
    QB_TRY(qbid_profiler_predict(advisor->profiler, &view, now,
                                 &forecasts[QB_PROFILE_RUN_TIME], err));
    QB_TRY(qbid_profiler_predict_memory(advisor->profiler, &view, now,
                                        &forecasts[QB_PROFILE_MEMORY], err));
    qbid_request_advice_t parts[QB_PROFILE_TARGETS];
    for (size_t target = 0; target < QB_PROFILE_TARGETS; target++)
        parts[target] = decide(
            advisor, kind ? kind : &unknown, qb_advice_family(&description),
            target, qb_job_number(job, QBID_JOB_TASKS, 1), &forecasts[target]);
    const qbid_advice_t ours = {.time = parts[QB_PROFILE_RUN_TIME],
                                .memory = parts[QB_PROFILE_MEMORY]};
    qb_record_write(advice, &ours, sizeof ours);
    return QBID_OK;
}

qbid_status_t qbid_advisor_next_kind(const qbid_advisor_t *advisor,
                                     uint64_t *cursor, qbid_job_t *job,
                                     qbid_error_t *err)
{
    if (!advisor || !cursor || !job)
        return qb_fail_null(err);
    const qb_table_t *kinds = &advisor->kinds;
    const qb_advice_kind_t *kind = qb_table_find(kinds, *cursor);
    if (*cursor && !kind)
        return qb_fail(err, QBID_ERR_INVALID, "the cursor names no kind");
    kind = kind ? qb_table_next(kinds, kind) : qb_table_oldest(kinds);
    if (!kind)
        return QBID_DONE;
    QB_TRY(qb_advice_fill(&kind->description, job, err));
    *cursor = qb_table_key(kind);
    return QBID_OK;
}

qbid_status_t qbid_advisor_info(const qbid_advisor_t *advisor,
                                qbid_advisor_info_t *info, qbid_error_t *err)
{
    if (!advisor)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(info, QB_ADVISOR_INFO_SIZE_1_1, "info", err));
    const qbid_advisor_info_t ours = {
        .kinds = (uint32_t)advisor->kinds.count,
        .forgotten_kinds = advisor->forgotten_kinds,
        .advised = advisor->advised,
        .cut_short = advisor->cut_short,
        .time = advisor->usage[QB_PROFILE_RUN_TIME],
        .memory = advisor->usage[QB_PROFILE_MEMORY],
        .last_end = advisor->profiler->stats->last_end};
    qb_record_write(info, &ours, sizeof ours);
    return QBID_OK;
}
