/*
 * A profiler's users and their jobs in flight, in order of use.
 *
 * Each lives in a block of its own that never moves, with the model's part at
 * its end. Blocks are reused, so a profiler in steady state does not allocate.
 */
#ifndef QB_ROSTER_H
#define QB_ROSTER_H

#include "core/heap.h"
#include "core/table.h"

#include <qbid/outcome.h>

#define QB_ID_SIZE 32

/* What is known of a task. A job that is no array has one task. */
typedef enum qb_task_state {
    QB_TASK_WAITING,
    QB_TASK_RUNNING,
    QB_TASK_ENDED
} qb_task_state_t;

/* What the profiler keeps of an outcome. */
typedef struct qb_report {
    uint64_t key; /* For the ledger. */
    qbid_ending_t ending;
    double end;
    double run_time; /* 0 if it never ran. */
    double cpu_time; /* Negative if unknown. */
    double cpus;     /* 0 if unknown. */
} qb_report_t;

/* What a log has said of a job, and whose time has not come. */
typedef struct qb_held {
    size_t place; /* In the agenda. */
    bool has_start, has_end;
    double start;
    qb_report_t report;
} qb_held_t;

typedef struct qb_flight {
    qbid_ticket_t ticket;
    struct qb_user *user;
    struct qb_flight *older, *newer; /* Among the user's. */
    uint64_t serial;                 /* Rises with each use of any flight. */
    uint64_t id_hash;                /* 0 if it has no identifier. */
    uint64_t identity;               /* Its key in `named`, or 0. */
    double submit, started, used;    /* `started` is the latest task's. */
    double request, cpus, estimate, bound;
    uint32_t tasks, open, running;
    /* A qb_task_state_t in two bits for each task. */
    unsigned char *states, few_states[8];
    char id[QB_ID_SIZE];
    qb_held_t held;
    uint64_t model[];
} qb_flight_t;

typedef struct qb_user {
    uint64_t key;
    qb_flight_t *oldest, *newest;
    uint64_t open;   /* Tasks that await an outcome. */
    uint64_t weight; /* Of its flights; see qb_flight_weight(). */
    size_t place;    /* Among the holders. */
    uint64_t model[];
} qb_user_t;

typedef struct qb_roster {
    size_t user_size, flight_size;
    qb_table_t users;   /* qb_user_t pointers, by the hash of the name. */
    qb_table_t flights; /* qb_flight_t pointers, by ticket. */
    qb_table_t named;   /* Some of the same, by identifier and submit time. */
    qb_heap_t holders;  /* Users with flights, the heaviest first. */
    qb_heap_t agenda;   /* Flights with held events, the soonest first. */
    uint64_t open, weight, serial;
    /* Reserved or used before. The flights are linked by `older`. */
    qb_user_t *spare_user;
    qb_flight_t *spare_flights;
    unsigned char *spare_states;
} qb_roster_t;

/* Allocates nothing. The sizes are those of the model's parts. */
void qb_roster_init(qb_roster_t *roster, size_t user_size, size_t ticket_size);
void qb_roster_release(qb_roster_t *roster);

/* After these, one add cannot fail. False if memory runs out. */
bool qb_roster_reserve_user(qb_roster_t *roster);
bool qb_roster_reserve_flight(qb_roster_t *roster, uint32_t tasks);

/* NULL if there is none. */
qb_user_t *qb_roster_user(const qb_roster_t *roster, uint64_t key);
qb_flight_t *qb_roster_flight(const qb_roster_t *roster, qbid_ticket_t ticket);
qb_flight_t *qb_roster_named(const qb_roster_t *roster, uint64_t identity);
qb_user_t *qb_roster_idlest_user(const qb_roster_t *roster);
qb_flight_t *qb_roster_idlest_flight(const qb_roster_t *roster);

/* The longest idle flight of the heaviest user. There must be a flight. */
qb_flight_t *qb_roster_surplus_flight(const qb_roster_t *roster);

qb_user_t *qb_roster_add_user(qb_roster_t *roster, uint64_t key);
void qb_roster_use_user(qb_roster_t *roster, const qb_user_t *user);
/* The user must have no flights. */
void qb_roster_remove_user(qb_roster_t *roster, qb_user_t *user);

qb_flight_t *qb_roster_add_flight(qb_roster_t *roster, qb_user_t *user,
                                  qbid_ticket_t ticket, uint32_t tasks);
/* Replaces its identity, unless another flight has the new one. */
void qb_roster_name_flight(qb_roster_t *roster, qb_flight_t *flight,
                           uint64_t identity);
void qb_roster_use_flight(qb_roster_t *roster, qb_flight_t *flight, double now);
void qb_roster_remove_flight(qb_roster_t *roster, qb_flight_t *flight);

/* Call it after a change to what the flight holds. */
void qb_roster_schedule(qb_roster_t *roster, qb_flight_t *flight);

qb_task_state_t qb_flight_task(const qb_flight_t *flight, uint32_t task);
/* A task only moves forward. */
void qb_roster_set_task(qb_roster_t *roster, qb_flight_t *flight, uint32_t task,
                        qb_task_state_t state);

/* What a ticket counts against "max-jobs": more for a large array's states. */
uint64_t qb_flight_weight(uint32_t tasks);

#define QB_TASKS_PER_BYTE 4

static inline size_t qb_task_bytes(uint32_t tasks)
{
    return ((size_t)tasks + QB_TASKS_PER_BYTE - 1) / QB_TASKS_PER_BYTE;
}

/* Reads a task's state from bytes laid out as a flight's `states`. */
static inline unsigned qb_task_bits(const unsigned char *states, uint32_t task)
{
    return states[task / QB_TASKS_PER_BYTE] >> task % QB_TASKS_PER_BYTE * 2 & 3;
}

#endif
