/*
 * Which jobs wait for which. A name is the hash of a job's identifier, which
 * the tasks of an array may share.
 */
#ifndef QB_DEPENDENCIES_H
#define QB_DEPENDENCIES_H

#include "core/codec.h"
#include "core/table.h"

#include <qbid/job.h>

/* How many names of jobs that have ended are remembered. */
#define QB_MAX_ENDED 100000

/* A job's part in the graph. */
typedef struct qb_links {
    uint64_t name;       /* 0 if it has no identifier. */
    uint64_t first_edge; /* Its edges have the keys from here on. */
    uint32_t edges;
    uint32_t pending; /* Those of them that still hold it. */
} qb_links_t;

typedef struct qb_dependencies {
    qb_table_t names;   /* That a job has or waits for. */
    qb_table_t missing; /* The awaited names that no job has, oldest first. */
    qb_table_t ended;
    qb_table_t edges;
    uint64_t last_edge, last_search;
} qb_graph_t;

/* Called for each edge that no longer holds the job with this key. */
typedef void (*qb_unblock_fn)(void *data, uint64_t key);

void qb_graph_init(qb_graph_t *graph);
void qb_graph_release(qb_graph_t *graph);

/* 0 for "". */
uint64_t qb_name_of(const char *id);

/* Makes room to enter, and later remove, a job. False if memory runs out. */
bool qb_graph_reserve(qb_graph_t *graph, size_t edges);

/* The dependency through which the job would wait for itself, or NULL. */
const char *qb_graph_cycle(qb_graph_t *graph, const qbid_job_t *job);

void qb_graph_enter(qb_graph_t *graph, const qb_links_t *links);

/*
 * Holds the job that entered last until `name` has ended or, if no job has
 * had that name by then, until `expiry`.
 */
void qb_graph_await(qb_graph_t *graph, uint64_t key, qb_links_t *links,
                    uint64_t name, double expiry);

/* Drops the edges that hold a job. */
void qb_graph_detach(qb_graph_t *graph, qb_links_t *links);

/* A job with this name has ended. */
void qb_graph_leave(qb_graph_t *graph, uint64_t name, qb_unblock_fn unblock,
                    void *data);

void qb_graph_expire(qb_graph_t *graph, double now, qb_unblock_fn unblock,
                     void *data);

/* INFINITY if no name is missing. */
double qb_graph_next_expiry(const qb_graph_t *graph);

/* The names that still hold a job. */
void qb_put_edges(qb_writer_t *writer, const qb_graph_t *graph,
                  const qb_links_t *links);

/* Missing and ended names. Read them once every job has entered. */
void qb_put_names(qb_writer_t *writer, const qb_graph_t *graph);

/* False if memory runs out. */
bool qb_get_names(qb_reader_t *reader, qb_graph_t *graph);

#endif
