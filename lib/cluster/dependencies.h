/*
 * Which jobs wait for which, in planners and markets alike. A name is the hash
 * of a job's identifier, which the tasks of an array share. It has ended once
 * all of its jobs have, and has succeeded if they all did. A name that enters
 * again holds its waiters again.
 */
#ifndef QB_CLUSTER_DEPENDENCIES_H
#define QB_CLUSTER_DEPENDENCIES_H

#include "core/collections/table.h"
#include "core/state/codec.h"

#include <qbid/job.h>

/* How many ended names are remembered once no job waits for them. */
#define QB_GRAPH_MAX_ENDED 100000

typedef struct qb_graph_edge {
    uint64_t awaited;
    qbid_condition_t condition; /* Never QBID_AFTER_DEFAULT. */
    struct qb_graph_waiter *waiter;
    struct qb_graph_edge *previous, *next; /* To the same name. */
} qb_graph_edge_t;

/* The dependencies of a job that has not started. */
typedef struct qb_graph_waiter {
    uint64_t key;     /* The caller's. */
    uint64_t name;    /* The job's own, or 0. */
    uint32_t pending; /* Edges to names that have not ended. */
    uint32_t broken;  /* Edges to names that ended in the wrong way. */
    uint32_t count;
    qb_graph_edge_t edges[];
} qb_graph_waiter_t;

/* Told when a waiter's counts change. It must not change the graph. */
typedef void (*qb_graph_notify_fn)(void *data, qb_graph_waiter_t *waiter);

typedef struct qb_graph {
    qb_table_t names;   /* That a job has or waits for. */
    qb_table_t missing; /* The awaited names that no job has, oldest first. */
    qb_table_t ended;   /* The others that have ended, oldest first. */
    uint64_t last_search;
    qb_graph_notify_fn notify;
    void *data;
} qb_graph_t;

void qb_graph_init(qb_graph_t *graph, qb_graph_notify_fn notify, void *data);

/* The caller frees the waiters that are left, with free(). */
void qb_graph_release(qb_graph_t *graph);

/* 0 for "", which no job can wait for. */
uint64_t qb_graph_name(const char *id);

/* Makes room for one name to enter and to await others. False if no memory. */
bool qb_graph_reserve(qb_graph_t *graph, size_t edges);

/*
 * Refuses a job that would wait for itself, or for a job that has ended in the
 * wrong way. `assumed` stands for QBID_AFTER_DEFAULT.
 */
qbid_status_t qb_graph_check(qb_graph_t *graph, const qbid_job_t *job,
                             uint64_t name, qbid_condition_t assumed,
                             qbid_error_t *err);

/* A waiter that is not in the graph yet; NULL if memory runs out. */
qb_graph_waiter_t *qb_graph_waiter_new(const qbid_job_t *job, uint64_t key,
                                       uint64_t name, qbid_condition_t assumed);

/* `jobs` more jobs have the name, into reserved room. 0 does nothing. */
void qb_graph_enter(qb_graph_t *graph, uint64_t name, uint64_t jobs);

/*
 * Links a waiter, into reserved room, and sets its counts. A name that no job
 * has had by `expiry` is taken to have succeeded; INFINITY waits for good.
 */
void qb_graph_attach(qb_graph_t *graph, qb_graph_waiter_t *waiter,
                     double expiry);

/* Unlinks and frees a waiter, once its job starts or goes. Accepts NULL. */
void qb_graph_detach(qb_graph_t *graph, qb_graph_waiter_t *waiter);

/* So many jobs of a name have ended. It does not allocate. */
void qb_graph_leave(qb_graph_t *graph, uint64_t name, uint64_t jobs,
                    bool succeeded);

/* Whether a job that has entered and not left has the name. */
bool qb_graph_is_live(const qb_graph_t *graph, uint64_t name);

bool qb_graph_has_ended(const qb_graph_t *graph, uint64_t name);

void qb_graph_expire(qb_graph_t *graph, double now);

/* INFINITY if no name will expire. */
double qb_graph_next_expiry(const qb_graph_t *graph);

static inline bool qb_graph_is_free(const qb_graph_waiter_t *waiter)
{
    return !waiter || (waiter->pending == 0 && waiter->broken == 0);
}

/* Accepts NULL. */
void qb_put_waiter(qb_writer_t *writer, const qb_graph_waiter_t *waiter);

/*
 * Gives a waiter to attach, or NULL if there was none. `plain` is the layout of
 * 1.0's planner, which has no conditions. False if memory runs out.
 */
bool qb_get_waiter(qb_reader_t *reader, bool plain, uint64_t key, uint64_t name,
                   qb_graph_waiter_t **waiter);

/* What is known of names besides their jobs and waiters. */
void qb_put_graph(qb_writer_t *writer, const qb_graph_t *graph);

/* Read it once all have entered and attached. False if memory runs out. */
bool qb_get_graph(qb_reader_t *reader, bool plain, qb_graph_t *graph);

#endif
