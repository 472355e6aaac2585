#include "plan/cluster_checker.h"

#include <string.h>

#define LICENCES 3
#define POWER_CAP 900
#define JOBS_OF_USER 5
#define CPUS_OF_ACCOUNT 40 /* That of the first two users. */
#define GPUS_OF_FIRST_USER 3

/* Maintenance takes nodes 0 to 3, and then a licence. A course has 4 and 5. */
#define MAINTENANCE_START 20000
#define MAINTENANCE_END 26000
#define LICENCE_START 9000
#define LICENCE_END 15000
#define COURSE_START 40000
#define COURSE_END 400000

const char *const kind_names[KINDS] = {"cpu", "memory", "gpu", "gpu:fast",
                                       "gpu:slow"};
const char *const user_names[USERS] = {"ann", "bob", "cy", "di"};
const char *const partition_names[2] = {"main", "big"};

static const double capacity[NODES][KINDS] = {
    {8, 32}, {8, 32},   {8, 32},   {8, 32},          {8, 32},
    {8, 32}, {16, 256}, {16, 256}, {8, 64, 4, 4, 0}, {8, 64, 4, 2, 2},
};

static bool is_in_partition(int node, int partition)
{
    return partition == 0 ? node != 7 : node >= 6;
}

static void add_limits(qbid_cluster_t *cluster)
{
    const qbid_share_t shares[] = {
        {sizeof *shares, .account = "science", .shares = 2},
        {sizeof *shares, .account = "ann", .parent = "science", .shares = 1},
        {sizeof *shares, .account = "bob", .parent = "science", .shares = 3},
    };
    const qbid_limit_t limits[] = {
        {sizeof *limits, .user = "*", .resource = "jobs",
         .amount = JOBS_OF_USER},
        {sizeof *limits, .account = "science", .resource = "cpu",
         .amount = CPUS_OF_ACCOUNT},
        {sizeof *limits, .user = "ann", .resource = "gpu",
         .amount = GPUS_OF_FIRST_USER},
    };
    for (size_t i = 0; i < 3; i++) {
        assert_ok(qbid_cluster_set_share(cluster, &shares[i], &error));
        assert_ok(qbid_cluster_set_limit(cluster, &limits[i], &error));
    }
}

static void add_reservations(qbid_cluster_t *cluster)
{
    const qbid_reservation_t all[] = {
        {sizeof *all, .start = MAINTENANCE_START, .end = MAINTENANCE_END},
        {sizeof *all, .resource = "license:x", .amount = 1,
         .start = LICENCE_START, .end = LICENCE_END},
        {sizeof *all, .name = "course", .start = COURSE_START,
         .end = COURSE_END},
    };
    const char *const nodes[] = {"n[0-3]", NULL, "n[4-5]"};
    for (size_t i = 0; i < 3; i++)
        assert_ok(
            qbid_cluster_add_reservation(cluster, &all[i], nodes[i], &error));
}

qbid_cluster_t *make_checked_cluster(void)
{
    qbid_cluster_t *cluster = make_cluster("n[0-5]", 8, 32);
    assert_ok(qbid_cluster_add_nodes(cluster, "n[6-7]", 16, 256, &error));
    assert_ok(qbid_cluster_add_nodes(cluster, "n[8-9]", 8, 64, &error));
    assert_ok(
        qbid_cluster_set_node_resource(cluster, "n8", "gpu:fast", 4, &error));
    assert_ok(
        qbid_cluster_set_node_resource(cluster, "n9", "gpu:fast", 2, &error));
    assert_ok(
        qbid_cluster_set_node_resource(cluster, "n9", "gpu:slow", 2, &error));
    assert_ok(qbid_cluster_set_node_features(cluster, "n[0,2,4,6,8]", "ib,even",
                                             &error));
    assert_ok(qbid_cluster_set_total(cluster, "license:x", LICENCES, &error));
    assert_ok(qbid_cluster_set_total(cluster, "power", POWER_CAP, &error));
    add_partition(cluster, "n[0-6,8-9]", .name = "main",
                  .flags = QBID_PARTITION_DEFAULT);
    add_partition(cluster, "n[6-9]", .name = "big", .priority = 2);
    add_limits(cluster);
    add_reservations(cluster);
    return cluster;
}

/* Check's own assertions write to a pipe even when they hold. */
#define require(holds)                                                 \
    do {                                                               \
        if (!(holds))                                                  \
            ck_abort_msg("job %d breaks: %s", (int)task->key, #holds); \
    } while (0)

static bool overlaps(const task_t *task, double start, double end)
{
    return task->start < end && task->start + task->request > start;
}

static void check_node(const ledger_t *ledger, const task_t *task, int node)
{
    require(!ledger->down[node]);
    require(is_in_partition(node, task->partition));
    require(!task->needs_feature || node % 2 == 0);
    require(node > 3 || !overlaps(task, MAINTENANCE_START, MAINTENANCE_END));
    if (task->reserved)
        require((node == 4 || node == 5) && task->start >= COURSE_START &&
                task->start + task->request <= COURSE_END);
    else
        require((node != 4 && node != 5) ||
                !overlaps(task, COURSE_START, COURSE_END));
    const double *takes = task->takes[node];
    require(takes[GPUS] == takes[FAST_GPUS] + takes[SLOW_GPUS]);
    double used[KINDS] = {0};
    for (const task_t *other = ledger->tasks; other < ledger->tasks + TASKS;
         other++) {
        if (other->state != RUNNING || other->takes[node][CPUS] == 0)
            continue;
        require(other == task || (!other->exclusive && !task->exclusive));
        for (int kind = 0; kind < KINDS; kind++)
            used[kind] += other->takes[node][kind];
    }
    for (int kind = 0; kind < KINDS; kind++)
        require(used[kind] <= capacity[node][kind]);
}

static void check_totals(const ledger_t *ledger, const task_t *task)
{
    double licences = 0, kept_licences = 0, watts = 0;
    double jobs = 0, cpus = 0, gpus = 0, siblings = 0;
    for (const task_t *other = ledger->tasks; other < ledger->tasks + TASKS;
         other++) {
        require(other->job != task->parent || other->state == ENDED);
        if (other->state != RUNNING)
            continue;
        licences += other->licences;
        if (overlaps(other, fmax(LICENCE_START, task->start), LICENCE_END))
            kept_licences += other->licences;
        watts += other->watts;
        jobs += other->user == task->user;
        siblings += other->job == task->job;
        cpus += other->user < 2 ? other->asks[CPUS] : 0;
        gpus += other->user == 0 ? other->asks[GPUS] : 0;
    }
    require(licences <= LICENCES && watts <= POWER_CAP);
    require(task->licences == 0 ||
            !overlaps(task, LICENCE_START, LICENCE_END) ||
            kept_licences < LICENCES);
    require(jobs <= JOBS_OF_USER && cpus <= CPUS_OF_ACCOUNT &&
            gpus <= GPUS_OF_FIRST_USER);
    require(!task->throttle || siblings <= task->throttle);
}

void check_start(ledger_t *ledger, task_t *task, const qbid_planner_t *planner,
                 double now)
{
    require(task->state == WAITING && !task->held && now >= task->earliest);
    task->state = RUNNING;
    task->start = now;
    task->partition =
        strcmp(qbid_planner_partition(planner, task->key), "big") == 0;
    require((task->partitions ? task->partitions : 1) >> task->partition & 1);

    size_t count = 0;
    const uint32_t *nodes = qbid_planner_nodes(planner, task->key, &count);
    require(count > 0 && (!task->nodes || count == (size_t)task->nodes));
    double got[KINDS] = {0};
    memset(task->takes, 0, sizeof task->takes);
    for (size_t i = 0; i < count; i++) {
        require(nodes[i] < NODES && task->takes[nodes[i]][CPUS] == 0);
        for (int kind = 0; kind < KINDS; kind++)
            got[kind] += task->takes[nodes[i]][kind] = qbid_planner_node_share(
                planner, task->key, i, kind_names[kind]);
        require(task->takes[nodes[i]][CPUS] > 0);
    }
    for (int kind = 0; kind < KINDS; kind++)
        require(task->exclusive || kind > GPUS ? got[kind] >= task->asks[kind]
                                               : got[kind] == task->asks[kind]);
    for (size_t i = 0; i < count; i++)
        check_node(ledger, task, (int)nodes[i]);
    check_totals(ledger, task);
}
