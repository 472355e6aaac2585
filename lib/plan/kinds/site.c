/*
 * A model of Slurm. At each event, its main pass starts jobs in order of their
 * multifactor priority, and gives up on a partition at the first that does not
 * fit. At intervals, its backfill pass goes through many jobs, and keeps whole
 * nodes for each that must wait.
 */
#include "core/collections/hash.h"
#include "core/numeric.h"
#include "plan/kinds/kinds.h"
#include "plan/queue/order.h"
#include "plan/round/scan.h"

#include <string.h>

/* The default of Slurm's bf_max_job_array_resv. */
#define RESERVED_TASKS 20

#define MOST_WEIGHT 4294967295.0

#define SETTING(field) QB_PLAN_SETTING(site.field)

static const qb_option_t site_schema[] = {
    {"weight-age", QB_OPTION_NUMBER, SETTING(weight_age), 0, 0, MOST_WEIGHT,
     "Slurm's PriorityWeightAge."},
    {"weight-fair-share", QB_OPTION_NUMBER, SETTING(weight_fair_share), 0, 0,
     MOST_WEIGHT, "Slurm's PriorityWeightFairshare."},
    {"weight-size", QB_OPTION_NUMBER, SETTING(weight_size), 0, 0, MOST_WEIGHT,
     "Slurm's PriorityWeightJobSize."},
    {"weight-partition", QB_OPTION_NUMBER, SETTING(weight_partition), 0, 0,
     MOST_WEIGHT, "Slurm's PriorityWeightPartition."},
    {"weight-qos", QB_OPTION_NUMBER, SETTING(weight_qos), 0, 0, MOST_WEIGHT,
     "Slurm's PriorityWeightQOS."},
    {"max-age", QB_OPTION_NUMBER, SETTING(max_age), 7 * QB_SECONDS_PER_DAY, 1,
     QB_LONGEST_RUN, "Slurm's PriorityMaxAge, in seconds."},
    {"favor-small", QB_OPTION_SWITCH, SETTING(favor_small), 0, 0, 1,
     "Slurm's PriorityFavorSmall."},
    {"queue-depth", QB_OPTION_COUNT, SETTING(queue_depth), 100, 1, 1e9,
     "Jobs that the main pass tries at an event: default_queue_depth."},
    {"sched-interval", QB_OPTION_NUMBER, SETTING(full_interval), 60, 1,
     QB_LONGEST_RUN, "Seconds between main passes that try all jobs."},
    {"backfill", QB_OPTION_SWITCH, SETTING(backfill), 1, 0, 1,
     "Whether there is a backfill pass, as with sched/backfill."},
    {"bf-interval", QB_OPTION_NUMBER, SETTING(interval), 30, 1, QB_LONGEST_RUN,
     "Seconds between backfill passes."},
    {"bf-window", QB_OPTION_NUMBER, SETTING(window), QB_SECONDS_PER_DAY, 1,
     QB_LONGEST_RUN,
     "Seconds within which a job must start to have nodes kept."},
    {"bf-resolution", QB_OPTION_NUMBER, SETTING(resolution), 60, 1,
     QB_LONGEST_RUN,
     "Seconds to which the backfill pass rounds its reservations."},
    {"bf-max-job-test", QB_OPTION_COUNT, SETTING(max_tested), 500, 1, 1e6,
     "Jobs that one backfill pass tries."},
    {"bf-max-job-user", QB_OPTION_COUNT, SETTING(max_of_user), 0, 0, 1e6,
     "Jobs of each user that it tries, or 0 for any number."},
    {"bf-max-job-part", QB_OPTION_COUNT, SETTING(max_of_partition), 0, 0, 1e6,
     "Jobs of each partition that it tries, or 0 for any number."},
    {"bf-max-job-start", QB_OPTION_COUNT, SETTING(max_started), 0, 0, 1e6,
     "Jobs that it starts, or 0 for any number."},
    {0},
};

static double size_factor(const qbid_planner_t *planner,
                          const qb_demand_t *demand)
{
    const qb_machine_t *machine = &planner->machine;
    double share = (double)demand->needs[0].total /
                   qb_max((double)machine->total[QB_CPU], 1);
    if (machine->nodes)
        share =
            (share + (double)demand->fewest_nodes / (double)machine->nodes) / 2;
    share = qb_min(share, 1);
    return planner->settings.site.favor_small ? 1 - share : share;
}

/* The points that do not change while a job waits. */
static double fixed_points(const qbid_planner_t *planner,
                           const qb_plan_entry_t *entry)
{
    const qb_site_settings_t *site = &planner->settings.site;
    const qbid_cluster_t *cluster = planner->machine.cluster;
    double points =
        entry->job->history.site_factor +
        site->weight_size * size_factor(planner, &entry->shape->demand);
    if (entry->shape->partition != QB_NONE && planner->top_partition > 0)
        points += site->weight_partition / planner->top_partition *
                  cluster->partitions[entry->shape->partition].is.priority;
    uint32_t qos = planner->top_qos > 0
                       ? qb_cluster_index(&cluster->qos_index,
                                          qb_hash_text(entry->owner->qos))
                       : QB_NONE;
    if (qos != QB_NONE)
        points +=
            site->weight_qos * (cluster->qos[qos].priority / planner->top_qos);
    return points;
}

/* All ages grow alike, so the rank goes by when a job's began. */
static qb_plan_ranks_t site_rank(const qbid_planner_t *planner,
                                 const qb_plan_entry_t *entry)
{
    const qb_site_settings_t *site = &planner->settings.site;
    const qb_plan_job_t *job = entry->job;
    double youth = job->aged ? -1 : qb_plan_eligible(job) / site->max_age;
    double rank = site->weight_age * youth - fixed_points(planner, entry);
    return (qb_plan_ranks_t){rank, rank, qb_easy_expect(job, 0), 0};
}

static double site_priority(const qbid_planner_t *planner,
                            const qb_plan_entry_t *entry)
{
    const qb_site_settings_t *site = &planner->settings.site;
    const qb_plan_job_t *job = entry->job;
    double age = (job->run ? job->start : planner->now) - qb_plan_eligible(job);
    return fixed_points(planner, entry) +
           site->weight_age *
               qb_clamp(job->history.awaits ? 0 : age / site->max_age, 0, 1) +
           site->weight_fair_share * qb_order_fair_share(planner, entry->owner);
}

static bool lacks_licence(const qb_round_t *round, const qb_demand_t *demand)
{
    for (size_t i = demand->on_nodes; i < demand->count; i++) {
        const qb_need_t *need = &demand->needs[i];
        if (!qb_need_is_hardware(&round->planner->machine, need) &&
            need->total > qb_timeline_free(round->timeline, need->resource))
            return true;
    }
    return false;
}

/* Its nodes are lost to the partitions that share them, too. */
static void block_partition(qb_round_t *round, const qb_plan_entry_t *entry,
                            uint64_t *blocked)
{
    const qb_machine_t *machine = &round->planner->machine;
    uint32_t partition = entry->shape->partition;
    entry->shape->bin->lane->closed = true;
    if (entry->shape->demand.reservation)
        return;
    for (size_t i = 0; i < machine->words; i++)
        blocked[i] |=
            partition == QB_NONE
                ? UINT64_MAX
                : qb_node_set_word(
                      &machine->cluster->partitions[partition].nodes, i);
    QB_EACH_LANE (round->planner, lane) {
        const qb_plan_bin_t *bin =
            qb_tree_record(lane->bins.first, qb_plan_bin_t, node);
        if (!bin->least.reservation &&
            (!machine->nodes || lane->partition == partition))
            lane->closed = true;
    }
}

/* Returns whether it ran out of depth. */
static bool main_pass(qb_round_t *round, size_t depth)
{
    const qbid_planner_t *planner = round->planner;
    uint64_t *blocked = planner->node_sets + planner->machine.words;
    memset(blocked, 0, planner->machine.words * sizeof *blocked);
    qb_scan_t scan =
        qb_scan_in_order(round, QB_ORDER_PRIORITY, qb_scan_permitted);
    qb_plan_entry_t *entry = NULL;
    while (depth > 0 && (entry = qb_scan_next(&scan))) {
        const qb_demand_t *demand = &entry->shape->demand;
        round->avoid = demand->reservation ? NULL : blocked;
        while (depth > 0 && qb_round_try(round, entry))
            depth--;
        if (depth == 0 || !qb_round_is_open(round, entry->job) ||
            qb_round_check(round, entry))
            continue;
        depth--;
        if (!lacks_licence(round, demand))
            block_partition(round, entry, blocked);
    }
    round->avoid = NULL;
    return depth == 0;
}

/* Counts one more job as tried, unless its user or partition has had enough. */
static bool may_test(const qb_round_t *round, const qb_plan_entry_t *entry,
                     uint32_t *of_partition)
{
    const qb_site_settings_t *site = &round->planner->settings.site;
    qb_plan_user_t *user = entry->owner->user;
    if (user->pass != round->pass)
        user->tested = 0;
    user->pass = round->pass;
    if (site->max_of_user && user->tested == site->max_of_user)
        return false;
    if (site->max_of_partition) {
        uint32_t partition = entry->shape->partition;
        uint32_t *count = &of_partition[partition == QB_NONE ? 0 : partition];
        entry->shape->bin->lane->closed = *count == site->max_of_partition;
        if (entry->shape->bin->lane->closed)
            return false;
        ++*count;
    }
    user->tested++;
    return true;
}

static bool filter_backfill(qb_scan_t *scan, qb_plan_group_t *group,
                            float bounds[QB_TREE_VALUES])
{
    uint32_t most = scan->round->planner->settings.site.max_of_user;
    const qb_plan_user_t *user = group->owner ? group->owner->user : NULL;
    return !(most && user && user->pass == scan->round->pass &&
             user->tested == most) &&
           qb_scan_permitted(scan, group, bounds);
}

static void backfill_pass(qb_round_t *round)
{
    const qb_site_settings_t *site = &round->planner->settings.site;
    const qb_booking_terms_t terms = {
        .view = QB_BY_REQUESTS,
        .from = round->now,
        .horizon = round->now + site->window,
        .promise = INFINITY,
        .resolution = site->resolution,
        .whole_nodes = true,
    };
    uint32_t of_partition[QBID_MAX_PARTITIONS];
    memset(of_partition, 0,
           (round->planner->machine.cluster->partition_count | 1) *
               sizeof(uint32_t));
    size_t most =
        site->max_started ? round->count + site->max_started : SIZE_MAX;
    size_t tested = 0;
    qb_round_new_pass(round);
    qb_scan_open_lanes(round);
    qb_scan_t scan =
        qb_scan_in_order(round, QB_ORDER_PRIORITY, filter_backfill);
    for (qb_plan_entry_t *entry; tested < site->max_tested &&
                                 round->count < most &&
                                 (entry = qb_scan_next(&scan));) {
        qb_plan_job_t *job = entry->job;
        for (uint32_t reserved = 0;
             reserved < RESERVED_TASKS && tested < site->max_tested &&
             round->count < most && qb_round_is_open(round, job) &&
             job->verdict.proposed + reserved < job->tasks &&
             !qb_round_check(round, entry) &&
             may_test(round, entry, of_partition);
             tested++) {
            if (!reserved && qb_round_try(round, entry))
                continue;
            if (qb_round_is_open(round, job))
                qb_round_reserve(round, entry, terms);
            reserved++;
        }
    }
}

static bool lacks_candidate(void *data, qb_plan_bin_t *bin)
{
    qb_scan_t scan = {.round = data};
    float bounds[QB_TREE_VALUES] = {INFINITY, INFINITY, INFINITY, INFINITY};
    for (qb_plan_group_t *group = bin->groups; group; group = group->next)
        if (qb_scan_permitted(&scan, group, bounds) &&
            qb_tree_may_hold(&group->entries[QB_ORDER_PRIORITY], bounds))
            return false;
    return true;
}

/* Whether a pass might start something. If not, it need not be made. */
static bool has_candidate(qb_round_t *round)
{
    QB_EACH_LANE (round->planner, lane)
        if (!qb_scan_fitting_bins(round, lane, lacks_candidate, round))
            return true;
    return false;
}

static void schedule(qb_site_timer_t *timer, double interval, double now)
{
    double tick = ceil(now / interval) * interval;
    tick += tick < now ? interval : 0;
    timer->due =
        qb_min(timer->due, tick > timer->last ? tick : tick + interval);
}

/* Asking again, with nothing changed, makes the same passes. */
static bool is_due(qb_site_timer_t *timer, const qb_round_t *round)
{
    if (timer->due > round->now)
        return timer->last == round->now && !round->planner->changed;
    *timer = (qb_site_timer_t){INFINITY, round->now};
    return true;
}

static void site_plan(qb_round_t *round)
{
    qbid_planner_t *planner = round->planner;
    const qb_site_settings_t *site = &planner->settings.site;
    if (round->trial) {
        main_pass(round, SIZE_MAX);
        if (site->backfill)
            backfill_pass(round);
        return;
    }
    if (planner->changed && site->backfill)
        schedule(&planner->backfill_pass, site->interval, round->now);
    bool is_full = is_due(&planner->full_pass, round);
    bool backfills = is_due(&planner->backfill_pass, round);
    if (main_pass(round, is_full ? SIZE_MAX : site->queue_depth)) {
        planner->full_pass.last = -QBID_MAX_TIME;
        schedule(&planner->full_pass, site->full_interval,
                 nextafter(round->now, INFINITY));
    }
    bool hopeful =
        planner->counts[QB_PLAN_WAITING] > round->count && has_candidate(round);
    if (backfills && hopeful)
        backfill_pass(round);
    if (site->backfill && round->count > 0)
        schedule(&planner->backfill_pass, site->interval,
                 nextafter(round->now, INFINITY));
    round->wake = qb_min(round->wake, planner->full_pass.due);
    if (planner->counts[QB_PLAN_WAITING] == round->count ||
        qb_timeline_spare_cpus(round->timeline) <= 0) {
        planner->backfill_pass.due = INFINITY;
        return;
    }
    round->wake = qb_min(round->wake, planner->backfill_pass.due);
    if (qb_plan_shares_fairly(planner) || site->weight_age > 0 ||
        planner->host.rule)
        round->wake =
            qb_min(round->wake,
                   planner->priority_time + planner->settings.priority_period);
    if (!isinf(round->energy))
        round->wake = qb_min(round->wake, round->now + site->interval);
}

const qb_plan_kind_t qb_site_planner = {
    .name = "site",
    .schema = site_schema,
    .view = QB_BY_REQUESTS,
    .one_order = true,
    .charges_cpus = true,
    .rank = site_rank,
    .expect = qb_default_expect,
    .plan = site_plan,
    .show = site_priority,
};
