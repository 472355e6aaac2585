/* Whether a model of a site is close to its log, and if not, why that may be.
 */
#include "core/record.h"
#include "sim/replay/model.h"
#include "sim/replay/waits.h"

#include <string.h>

#define QB_TRUST_SIZE_1_1 QB_SIZE_THROUGH(qbid_trust_t, held_out_ratio)

#define FACTOR 2.0

/* A scheduler takes a moment to start a job even on an empty machine. */
#define LATENCY 2.0

#define MANY_LEFT_OUT 0.05

const char *qbid_cause_text(qbid_cause_t cause)
{
    switch (cause) {
    case QBID_CAUSE_FEW_USERS:
        return "One user's jobs make up most of the difference. That user may "
               "have had a limit, a reservation or a priority of their own.";
    case QBID_CAUSE_HOLDS:
        return "The log does not say when jobs were held or waited for other "
               "jobs, so that time counts as waiting.";
    case QBID_CAUSE_SIZE:
        return "The machine's size was inferred from the log, and may be "
               "wrong.";
    case QBID_CAUSE_NODES:
        return "The model has no nodes, so it does not see jobs that waited "
               "for "
               "whole nodes or for memory.";
    case QBID_CAUSE_POLICY:
        return "The site may have had limits, reservations or nodes out of "
               "service that the model lacks.";
    case QBID_CAUSE_LEFT_OUT:
        return "Many jobs were left out, so the model is less busy than the "
               "site was.";
    case QBID_CAUSE_OVERLOAD:
        return "The site had more room than the model. It may have had more "
               "nodes "
               "or looser limits, or let jobs share processors or preempt "
               "others.";
    case QBID_CAUSE_DRIFT:
        return "The model fits one part of the log and not the rest, so the "
               "site "
               "may have changed.";
    default:
        return NULL;
    }
}

static double mean_wait(const qbid_wait_stats_t *waits,
                        qbid_grouping_t grouping)
{
    return qbid_sample_mean(&qbid_wait_stats_group(waits, grouping, 0)->wait);
}

qbid_trust_verdict_t qbid_wait_verdict(const qbid_wait_group_t *logged,
                                       const qbid_wait_group_t *model)
{
    if (!logged || !model || logged->wait.count == 0)
        return QBID_TRUST_UNKNOWN;
    double a = logged->wait.mean;
    double b = qbid_sample_mean(&model->wait);
    return fabs(a - b) <= LATENCY || (a <= FACTOR * b && b <= FACTOR * a)
               ? QBID_TRUST_CLOSE
               : QBID_TRUST_FAR;
}

static bool is_close(const qbid_wait_stats_t *logged,
                     const qbid_wait_stats_t *model, qbid_grouping_t grouping)
{
    return qbid_wait_verdict(qbid_wait_stats_group(logged, grouping, 0),
                             qbid_wait_stats_group(model, grouping, 0)) !=
           QBID_TRUST_FAR;
}

static double extra_wait(const qbid_wait_stats_t *logged,
                         const qbid_wait_stats_t *model,
                         qbid_grouping_t grouping, size_t index)
{
    const qbid_wait_group_t *group =
        qbid_wait_stats_group(logged, grouping, index);
    return group->jobs.mean *
           (group->wait.mean -
            qbid_wait_stats_group(model, grouping, index)->wait.mean);
}

static void find_user(const qbid_wait_stats_t *logged,
                      const qbid_wait_stats_t *model, qbid_trust_t *trust)
{
    size_t users = qb_waits_site(model)->users;
    double all = extra_wait(logged, model, QBID_ALL_JOBS, 0);
    double most = 0.5;
    for (uint32_t user = 0; user < users && users > 1; user++) {
        double share = extra_wait(logged, model, QBID_BY_USER, user) / all;
        if (share > most) {
            most = share;
            trust->causes |= QBID_CAUSE_FEW_USERS;
            trust->user = user;
        }
    }
}

static uint32_t find_causes(const qbid_site_t *site, bool too_short)
{
    const qbid_site_info_t *info = &site->info;
    bool stated = site->configured ||
                  strcmp(info->cpus_source, "header") == 0 ||
                  strcmp(info->cpus_source, "option") == 0;
    uint32_t causes = stated ? 0 : QBID_CAUSE_SIZE;
    if (!too_short)
        return causes | QBID_CAUSE_OVERLOAD;
    if (!qbid_workload_has(site->workload, QBID_COLUMN_ELIGIBLE))
        causes |= QBID_CAUSE_HOLDS;
    if (!site->has_nodes)
        causes |= QBID_CAUSE_NODES;
    if ((double)(info->other_queue + info->no_request + info->too_wide) >
        MANY_LEFT_OUT * (double)info->jobs)
        causes |= QBID_CAUSE_LEFT_OUT;
    return causes | QBID_CAUSE_POLICY;
}

qbid_status_t qbid_wait_stats_trust(const qbid_wait_stats_t *logged,
                                    const qbid_wait_stats_t *model,
                                    qbid_trust_t *trust, qbid_error_t *err)
{
    if (!logged || !model)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(trust, QB_TRUST_SIZE_1_1, "trust", err));
    if (qb_waits_site(logged) != qb_waits_site(model))
        return qb_fail(err, QBID_ERR_INVALID, "the waits are of two sites");
    qbid_trust_t ours = {
        .ratio =
            mean_wait(model, QBID_ALL_JOBS) / mean_wait(logged, QBID_ALL_JOBS),
        .held_out_ratio =
            mean_wait(model, QBID_HELD_OUT) / mean_wait(logged, QBID_HELD_OUT),
    };
    bool whole = is_close(logged, model, QBID_ALL_JOBS);
    bool held_out = is_close(logged, model, QBID_HELD_OUT);
    if (!isnan(mean_wait(logged, QBID_ALL_JOBS)))
        ours.verdict = whole && held_out ? QBID_TRUST_CLOSE : QBID_TRUST_FAR;
    if (ours.verdict == QBID_TRUST_FAR) {
        ours.causes =
            find_causes(qb_waits_site(model),
                        (whole ? ours.held_out_ratio : ours.ratio) < 1);
        if (whole != held_out)
            ours.causes |= QBID_CAUSE_DRIFT;
        if (!whole)
            find_user(logged, model, &ours);
    }
    qb_record_write(trust, &ours, sizeof ours);
    return QBID_OK;
}
