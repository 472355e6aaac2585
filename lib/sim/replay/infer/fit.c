/* What only replays can tell: the size among several, and the priority. */
#include "core/numeric.h"
#include "core/text/text.h"
#include "sim/replay/infer/infer.h"

#include <qbid/replay.h>

/* Enough to tell, and quick however long the log is. */
#define MOST_JOBS 20000

/* With fewer, a better match is chance. */
#define FEWEST_JOBS 100

/* Ten parts of fair share to one of age, as is common. */
#define FAIR_SHARE_WEIGHT 10000
#define AGE_WEIGHT 1000

/* Fair share must bring the users' errors down to this share. */
#define CLEARLY_BETTER 0.75

typedef struct mismatch {
    double overall; /* The logarithm of the ratio of the mean waits. */
    double users;   /* The same for each user, as a mean. */
} mismatch_t;

static qbid_status_t replay_waits(const qbid_site_t *site, const char *name,
                                  const qbid_options_t *options,
                                  qbid_wait_stats_t **waits, qbid_error_t *err)
{
    qbid_planner_t *planner = NULL;
    qbid_replay_t *replay = NULL;
    qbid_status_t status = qbid_wait_stats_new(site, waits, err);
    if (status == QBID_OK && name)
        status = qbid_site_planner(site, name, options, &planner, err);
    if (status == QBID_OK)
        status = qbid_replay_new(site, planner, NULL, NULL, &replay, err);
    if (status == QBID_OK)
        status = qbid_replay_run(replay, INFINITY, err);
    if (status == QBID_OK)
        status = qbid_wait_stats_add(*waits, replay, NULL, err);
    qbid_replay_free(replay);
    qbid_planner_free(planner);
    return status;
}

static double log_ratio(const qbid_wait_group_t *a, const qbid_wait_group_t *b,
                        double slack)
{
    return qb_log((a->wait.mean + slack) / (b->wait.mean + slack));
}

/* Users are set against the overall ratio, since priority only divides waits.
 */
static mismatch_t compare(const qbid_wait_stats_t *logged,
                          const qbid_wait_stats_t *model, double slack)
{
    double overall =
        log_ratio(qbid_wait_stats_group(model, QBID_ALL_JOBS, 0),
                  qbid_wait_stats_group(logged, QBID_ALL_JOBS, 0), slack);
    double sum = 0;
    double weights = 0;
    const qbid_wait_group_t *user = NULL;
    for (size_t i = 0; (user = qbid_wait_stats_group(logged, QBID_BY_USER, i));
         i++) {
        double weight = sqrt(user->jobs.mean);
        sum += weight *
               fabs(log_ratio(qbid_wait_stats_group(model, QBID_BY_USER, i),
                              user, slack) -
                    overall);
        weights += weight;
    }
    return (mismatch_t){fabs(overall), sum / weights};
}

static qbid_status_t measure(const qbid_site_t *part,
                             const qbid_options_t *options,
                             const qbid_wait_stats_t *logged,
                             mismatch_t *mismatch, qbid_error_t *err)
{
    qbid_wait_stats_t *model = NULL;
    qbid_status_t status = replay_waits(part, "site", options, &model, err);
    if (status == QBID_OK)
        *mismatch = compare(logged, model, part->info.shake);
    qbid_wait_stats_free(model);
    return status;
}

static qbid_status_t resize(qbid_site_t *site, double cpus, qbid_error_t *err)
{
    QB_TRY(qbid_cluster_set_total(site->cluster, "cpu", cpus, err));
    site->info.load *= site->info.cpus / cpus;
    site->info.cpus = cpus;
    return QBID_OK;
}

static qbid_status_t fit_size(qbid_site_t *part, const qb_sizes_t *sizes,
                              const qbid_wait_stats_t *logged, mismatch_t *best,
                              qbid_error_t *err)
{
    if (sizes->count < 2)
        return QBID_OK;
    double chosen = part->info.cpus;
    for (size_t i = 0; i < sizes->count; i++) {
        mismatch_t mismatch = {0};
        QB_TRY(resize(part, sizes->cpus[i], err));
        QB_TRY(measure(part, NULL, logged, &mismatch, err));
        if (mismatch.overall < best->overall) {
            *best = mismatch;
            chosen = sizes->cpus[i];
        }
    }
    return resize(part, chosen, err);
}

static qbid_status_t weigh_fair_share(qbid_options_t *options,
                                      qbid_error_t *err)
{
    QB_TRY(qbid_options_set_number(options, "weight-age", AGE_WEIGHT, err));
    return qbid_options_set_number(options, "weight-fair-share",
                                   FAIR_SHARE_WEIGHT, err);
}

static qbid_status_t fit_priority(qbid_site_t *part,
                                  const qbid_wait_stats_t *logged,
                                  mismatch_t by_age, qbid_error_t *err)
{
    if (isinf(by_age.overall))
        QB_TRY(measure(part, NULL, logged, &by_age, err));
    qbid_options_t *options = NULL;
    QB_TRY(qbid_options_new(&options, err));
    mismatch_t by_share = {0};
    qbid_status_t status = weigh_fair_share(options, err);
    if (status == QBID_OK)
        status = measure(part, options, logged, &by_share, err);
    qbid_options_free(options);
    if (status != QBID_OK || by_share.users >= CLEARLY_BETTER * by_age.users)
        return status;
    return weigh_fair_share(part->scheduler, err);
}

static qbid_status_t fit(qbid_site_t *part, const qb_sizes_t *sizes,
                         bool priority, const qbid_wait_stats_t *logged,
                         qbid_error_t *err)
{
    const qbid_wait_group_t *all =
        qbid_wait_stats_group(logged, QBID_ALL_JOBS, 0);
    if (all->jobs.mean < FEWEST_JOBS)
        return sizes->count > 1 ? resize(part, sizes->cpus[0], err) : QBID_OK;
    mismatch_t best = {INFINITY};
    QB_TRY(fit_size(part, sizes, logged, &best, err));
    return priority && part->users > 1 ? fit_priority(part, logged, best, err)
                                       : QBID_OK;
}

/* The site itself stands in for its earlier part, with the other jobs hidden.
 */
qbid_status_t qb_infer_by_waits(qbid_site_t *site, const qb_sizes_t *sizes,
                                bool priority, qbid_error_t *err)
{
    if (site->count == 0 || (!priority && sizes->count < 2))
        return QBID_OK;
    size_t count = site->count;
    size_t earlier = 0;
    while (earlier < count && site->jobs[earlier].submit < site->middle)
        earlier++;
    site->count = earlier < MOST_JOBS ? earlier : MOST_JOBS;
    qbid_wait_stats_t *logged = NULL;
    qbid_status_t status = replay_waits(site, NULL, NULL, &logged, err);
    if (status == QBID_OK)
        status = fit(site, sizes, priority, logged, err);
    qbid_wait_stats_free(logged);
    site->count = count;
    site->info.fitted_jobs = earlier < count ? earlier : 0;
    qb_site_review(site);
    if (sizes->count > 1 && site->info.cpus < sizes->cpus[0])
        qb_format(site->info.cpus_source, sizeof site->info.cpus_source,
                  "fitted");
    return status;
}
