/* A folder of JSDL jobs, put into an order that their dependencies allow. */
#include "common/errors.h"
#include "jsdl/load.h"
#include "market/workload.h"

typedef struct node {
    qbid_job_t *job;
    size_t dependencies_seen;
    bool on_path, placed, ambiguous;
} node_t;

static const char *id_of(const node_t *node)
{
    return qbid_job_text(node->job, QBID_JOB_ID);
}

static GHashTable *index_by_id(node_t *nodes, size_t count)
{
    GHashTable *by_id = g_hash_table_new(g_str_hash, g_str_equal);

    for (size_t i = 0; i < count; i++)
        nodes[i].ambiguous =
            !g_hash_table_insert(by_id, (char *)id_of(&nodes[i]), &nodes[i]);
    return by_id;
}

/* The next dependency of a job; NULL after the last. */
static node_t *next_dependency(node_t *node, GHashTable *by_id,
                               const char *path)
{
    const char *id = qbid_job_dependency(node->job, node->dependencies_seen++);

    if (!id)
        return NULL;

    node_t *dependency = g_hash_table_lookup(by_id, id);
    const char *problem = NULL;
    if (!dependency)
        problem = "no job has that id";
    else if (dependency->ambiguous)
        problem = "several jobs have that id";
    else if (dependency->on_path)
        problem = "they wait for each other in a circle";
    if (problem)
        die_input("%s: job '%s' depends on '%s', but %s", path, id_of(node), id,
                  problem);
    return dependency;
}

/* Depth first, on a stack of its own, since a chain may be long. */
static void place(node_t *first, GHashTable *by_id, const char *path,
                  qbid_job_t ***next_place)
{
    GQueue stack = G_QUEUE_INIT;

    g_queue_push_tail(&stack, first);
    for (node_t *node; (node = g_queue_peek_tail(&stack));) {
        node->on_path = true;

        node_t *dependency = next_dependency(node, by_id, path);
        if (!dependency) {
            node->on_path = false;
            node->placed = true;
            *(*next_place)++ = node->job;
            g_queue_pop_tail(&stack);
        } else if (!dependency->placed) {
            g_queue_push_tail(&stack, dependency);
        }
    }
}

workload_t workload_from_folder(const char *path)
{
    GPtrArray *jobs = jsdl_load_jobs(path);
    node_t *nodes = g_new0(node_t, jobs->len);
    qbid_job_t **next_place = (qbid_job_t **)jobs->pdata;

    for (size_t i = 0; i < jobs->len; i++)
        nodes[i].job = g_ptr_array_index(jobs, i);

    GHashTable *by_id = index_by_id(nodes, jobs->len);
    for (size_t i = 0; i < jobs->len; i++)
        if (!nodes[i].placed)
            place(&nodes[i], by_id, path, &next_place);
    g_hash_table_unref(by_id);
    g_free(nodes);
    return (workload_t){.title = g_path_get_basename(path),
                        .count = jobs->len,
                        .documents = jobs};
}
