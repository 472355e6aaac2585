/* What a job asks of a machine, whatever the partition. */
#ifndef QB_CLUSTER_REQUEST_H
#define QB_CLUSTER_REQUEST_H

#include "cluster/timeline/machine.h"

/* The named requests, and the plain numbers beside them. */
#define QB_MAX_ASKS (QBID_MAX_REQUESTS + 5)

typedef struct qb_ask {
    uint32_t resource;
    int64_t in_all, per_node; /* Of "gpu", those of no stated type. */
} qb_ask_t;

typedef struct qb_request {
    uint32_t nodes;     /* 0 if it does not say. */
    uint32_t processes; /* Parts that may lie on any nodes; 0 if it has none. */
    bool exclusive;
    bool unknown_power;
    const char *features, *reservation; /* Borrowed. */
    uint32_t count;
    qb_ask_t *asks; /* In order of resource, so the first is "cpu". */
} qb_request_t;

/* Fills `request->asks`, which has room for QB_MAX_ASKS. */
qbid_status_t qb_request_of(const qb_machine_t *machine, const qbid_job_t *job,
                            double watts_per_cpu, qb_request_t *request,
                            qbid_error_t *err);

/* Finds the ask for a resource, or adds an empty one into the room. */
qb_ask_t *qb_request_ask(qb_request_t *request, uint32_t resource);

uint64_t qb_request_hash(const qb_request_t *request);

#endif
