/*
 * Users' limits. A job shows one if it waited although the machine had room,
 * started when another job of its user ended, and brought the user back to the
 * same number of jobs, processors or GPUs as such jobs usually do.
 */
#include "core/collections/array.h"
#include "sim/replay/infer/infer.h"

#include <stdlib.h>
#include <string.h>

/* A scheduler reacts to an end within so many times the site's shake. */
#define REACTION 3

/* A limit needs this many jobs, with this share of its user's idle waiting. */
#define FEWEST_WITNESSES 5
#define LEAST_SUPPORT 0.5

/* A limit on processors or GPUs must explain this much more than one on jobs.
 */
#define BETTER_SUPPORT 1.15

/* Limits that explain less of all the waiting are not worth a line. */
#define LEAST_SHARE_OF_WAITS 0.02

/* A user who passes a limit with more of their jobs does not have it. */
#define MOST_EXCEPTIONS 0.1

enum {
    JOBS,
    CPUS,
    GPUS,
    MEMORY,
    AMOUNTS,
    LIMITED = MEMORY /* The amounts before it can have a limit. */
};

static const char *const resources[AMOUNTS] = {"jobs", "cpu", "gpu", "memory"};

/* A job that waited with room, and started at an end of its user's. */
typedef struct witness {
    const qb_replay_job_t *job;
    double level[LIMITED]; /* What the user held once it had started. */
} witness_t;

typedef struct user_limit {
    int kind;
    double amount;    /* 0 for none. */
    double explained; /* Seconds of waiting. */
} user_limit_t;

typedef struct user_use {
    double held[LIMITED], peak[LIMITED], widest[LIMITED];
    double last_end;
    double idle_wait; /* Seconds that their jobs waited with room. */
    double starts, above_own, above_common;
    user_limit_t limit;
} user_use_t;

/* The use of a partition or of the whole machine, and its latest peak. */
typedef struct area_use {
    double capacity[AMOUNTS], used[AMOUNTS], lately[AMOUNTS];
    double since[AMOUNTS];
} area_use_t;

typedef struct evidence {
    qbid_site_t *site;
    const qb_history_t *history;
    user_use_t *users;
    area_use_t *areas; /* One for each partition, then the whole. */
    witness_t *witnesses;
    size_t count, capacity;
    double all_waits;
} evidence_t;

static double amount_of(const qb_replay_job_t *job, int kind)
{
    const double amounts[AMOUNTS] = {1, job->cpus, job->gpus, job->memory};
    return amounts[kind];
}

/* A partition of the cluster has the number that the site gave its name. */
static void measure_areas(evidence_t *evidence)
{
    const qbid_cluster_t *cluster = evidence->site->cluster;
    size_t whole = evidence->site->partitions.count;
    qbid_cluster_info_t info = {.size = sizeof info};
    qbid_cluster_info(cluster, &info, NULL);
    for (int kind = CPUS; kind < AMOUNTS; kind++) {
        evidence->areas[whole].capacity[kind] =
            qbid_cluster_total(cluster, resources[kind]);
        for (size_t node = 0; node < info.nodes; node++) {
            double amount =
                qbid_cluster_node_resource(cluster, node, resources[kind]);
            for (size_t area = 0; area < info.partitions; area++)
                if (qbid_cluster_in_partition(cluster, area, node))
                    evidence->areas[area].capacity[kind] += amount;
        }
    }
}

/* Returns whether the job would have fitted even before the latest ends. */
static bool follow_area(area_use_t *area, qb_history_change_t change,
                        double reaction)
{
    bool room = true;
    for (int kind = CPUS; kind < AMOUNTS; kind++) {
        double amount = amount_of(change.job, kind);
        if (area->used[kind] >= area->lately[kind] ||
            change.time - area->since[kind] > reaction) {
            area->lately[kind] = area->used[kind];
            area->since[kind] = change.time;
        }
        if (amount > 0 && area->capacity[kind] > 0)
            room &= area->lately[kind] + amount <= area->capacity[kind];
        area->used[kind] += change.sign * amount;
    }
    return room;
}

static user_use_t *follow_user(const evidence_t *evidence,
                               qb_history_change_t change)
{
    user_use_t *user = &evidence->users[change.job->record->user];
    for (int kind = 0; kind < LIMITED; kind++) {
        user->held[kind] += change.sign * amount_of(change.job, kind);
        user->peak[kind] = fmax(user->peak[kind], user->held[kind]);
        user->widest[kind] =
            fmax(user->widest[kind], amount_of(change.job, kind));
    }
    if (change.sign < 0)
        user->last_end = change.time;
    return user;
}

static bool collect_witnesses(evidence_t *evidence)
{
    const qbid_site_t *site = evidence->site;
    double reaction = REACTION * site->info.shake;
    for (size_t i = 0; i < evidence->history->count; i++) {
        qb_history_change_t change = qb_history_change(evidence->history, i);
        user_use_t *user = follow_user(evidence, change);
        bool room = follow_area(&evidence->areas[site->partitions.count],
                                change, reaction);
        room &= follow_area(&evidence->areas[change.job->partition], change,
                            reaction);
        double wait = qb_site_logged_wait(change.job);
        if (change.sign < 0 || change.job->submit >= site->middle ||
            !(wait > site->info.shake))
            continue;
        evidence->all_waits += wait;
        user->idle_wait += room ? wait : 0;
        if (!room || change.time - user->last_end > reaction)
            continue;
        if (!qb_reserve(evidence->witnesses, evidence->capacity,
                        evidence->count + 1))
            return false;
        witness_t *witness = &evidence->witnesses[evidence->count++];
        witness->job = change.job;
        memcpy(witness->level, user->held, sizeof witness->level);
    }
    return true;
}

static int by_user(const void *left, const void *right)
{
    const qb_replay_job_t *a = ((const witness_t *)left)->job;
    const qb_replay_job_t *b = ((const witness_t *)right)->job;
    if (a->record->user != b->record->user)
        return a->record->user < b->record->user ? -1 : 1;
    return (a > b) - (a < b);
}

/* The key whose values add up to the most. It sorts the pairs. */
static qb_replay_pair_t heaviest(qb_replay_pair_t *pairs, size_t count)
{
    qb_replay_sort(pairs, count);
    qb_replay_pair_t best = {0, 0};
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum = (i > 0 && pairs[i].key == pairs[i - 1].key ? sum : 0) +
              pairs[i].value;
        if (sum > best.value)
            best = (qb_replay_pair_t){pairs[i].key, sum};
    }
    return best;
}

/* A limit explains a job if one more like it would have passed the limit. */
static user_limit_t try_limit(const witness_t *witnesses, size_t count,
                              int kind, double amount)
{
    user_limit_t limit = {kind, amount, 0};
    size_t explained = 0;
    for (size_t i = 0; i < count; i++) {
        double level = witnesses[i].level[kind];
        if (level <= amount &&
            amount < level + amount_of(witnesses[i].job, kind)) {
            limit.explained += qb_site_logged_wait(witnesses[i].job);
            explained++;
        }
    }
    return explained >= FEWEST_WITNESSES ? limit : (user_limit_t){0};
}

static user_limit_t best_limit(const user_use_t *user,
                               const witness_t *witnesses, size_t count,
                               qb_replay_pair_t *scratch)
{
    user_limit_t best = {0};
    for (int kind = 0; kind < LIMITED; kind++) {
        for (size_t i = 0; i < count; i++)
            scratch[i] =
                (qb_replay_pair_t){witnesses[i].level[kind],
                                   qb_site_logged_wait(witnesses[i].job)};
        const double amounts[] = {user->peak[kind],
                                  heaviest(scratch, count).key};
        for (size_t i = 0; i < QB_COUNT(amounts); i++) {
            user_limit_t limit = try_limit(witnesses, count, kind, amounts[i]);
            if (amounts[i] >= user->widest[kind] &&
                limit.explained > BETTER_SUPPORT * best.explained)
                best = limit;
        }
    }
    return best.explained >= LEAST_SUPPORT * user->idle_wait
               ? best
               : (user_limit_t){0};
}

static void find_own_limits(evidence_t *evidence, qb_replay_pair_t *scratch)
{
    const witness_t *all = evidence->witnesses;
    qsort(evidence->witnesses, evidence->count, sizeof *all, by_user);
    for (size_t first = 0, end = 0; first < evidence->count; first = end) {
        uint32_t number = all[first].job->record->user;
        while (end < evidence->count && all[end].job->record->user == number)
            end++;
        user_use_t *user = &evidence->users[number];
        user->limit = best_limit(user, &all[first], end - first, scratch);
    }
}

/* One that several users have is the site's. A limit of one job is a chain. */
static user_limit_t find_common_limit(const evidence_t *evidence,
                                      qb_replay_pair_t *scratch)
{
    user_limit_t common = {0};
    double most_users = 1;
    for (int kind = 0; kind < LIMITED; kind++) {
        size_t count = 0;
        for (size_t user = 0; user < evidence->site->users; user++) {
            user_limit_t limit = evidence->users[user].limit;
            if (limit.kind == kind && limit.amount > (kind == JOBS))
                scratch[count++] = (qb_replay_pair_t){limit.amount, 1};
        }
        qb_replay_pair_t usual = heaviest(scratch, count);
        if (usual.value > most_users) {
            most_users = usual.value;
            common = (user_limit_t){kind, usual.key};
        }
    }
    for (size_t user = 0; user < evidence->site->users; user++) {
        user_limit_t limit = evidence->users[user].limit;
        if (limit.kind == common.kind && limit.amount == common.amount)
            common.explained += limit.explained;
    }
    return common.explained >= LEAST_SHARE_OF_WAITS * evidence->all_waits
               ? common
               : (user_limit_t){0};
}

static void count_exceptions(const evidence_t *evidence, user_limit_t common)
{
    for (size_t i = 0; i < evidence->history->count; i++) {
        qb_history_change_t change = qb_history_change(evidence->history, i);
        user_use_t *user = follow_user(evidence, change);
        if (change.sign < 0)
            continue;
        user->starts++;
        user->above_own += user->held[user->limit.kind] > user->limit.amount;
        user->above_common += user->held[common.kind] > common.amount;
    }
}

static qbid_status_t set_limit(qbid_site_t *site, const char *user, int kind,
                               double amount, qbid_error_t *err)
{
    const qbid_limit_t limit = {sizeof limit, .user = user,
                                .resource = resources[kind], .amount = amount};
    return qbid_cluster_set_limit(site->cluster, &limit, err);
}

static qbid_status_t set_limits(const evidence_t *evidence, user_limit_t common,
                                qbid_error_t *err)
{
    qbid_site_t *site = evidence->site;
    if (common.amount > 0)
        QB_TRY(set_limit(site, "*", common.kind, common.amount, err));
    for (uint32_t number = 0; number < site->users; number++) {
        const char *name = qb_workload_user(site->workload, number);
        const user_use_t *user = &evidence->users[number];
        user_limit_t own = user->limit;
        double allowed = MOST_EXCEPTIONS * user->starts;
        if (!*name || strcmp(name, "*") == 0)
            continue;
        if (common.amount > 0 && (user->above_common > allowed ||
                                  user->widest[common.kind] > common.amount))
            QB_TRY(set_limit(site, name, common.kind, INFINITY, err));
        if (own.amount > 0 && user->above_own <= allowed &&
            own.explained >= LEAST_SHARE_OF_WAITS * evidence->all_waits &&
            (own.kind != common.kind || own.amount != common.amount))
            QB_TRY(set_limit(site, name, own.kind, own.amount, err));
    }
    return QBID_OK;
}

static qbid_status_t weigh_evidence(evidence_t *evidence, qbid_error_t *err)
{
    measure_areas(evidence);
    if (!collect_witnesses(evidence))
        return qb_fail_memory(err);
    if (evidence->count == 0)
        return QBID_OK;
    qb_replay_pair_t *scratch = calloc(evidence->count, sizeof *scratch);
    if (!scratch)
        return qb_fail_memory(err);
    find_own_limits(evidence, scratch);
    user_limit_t common = find_common_limit(evidence, scratch);
    free(scratch);
    count_exceptions(evidence, common);
    return set_limits(evidence, common, err);
}

qbid_status_t qb_infer_limits(qbid_site_t *site, const qb_history_t *history,
                              qbid_error_t *err)
{
    evidence_t evidence = {
        site, history, calloc(site->users + 1, sizeof *evidence.users),
        calloc(site->partitions.count + 1, sizeof *evidence.areas)};
    qbid_status_t status = evidence.users && evidence.areas
                               ? weigh_evidence(&evidence, err)
                               : qb_fail_memory(err);
    free(evidence.users);
    free(evidence.areas);
    free(evidence.witnesses);
    return status;
}
