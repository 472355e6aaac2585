/* What the service says of itself after each cycle, and `status` reads. */
#ifndef QBID_SLURM_HEALTH_H
#define QBID_SLURM_HEALTH_H

#include "slurm/service/cycle.h"

#include <jansson.h>

typedef struct health {
    const char *problem; /* Why the cycle failed, or NULL. */
    double pause;        /* Seconds until the next cycle. */
    double cpu_time;     /* Of this one, without Slurm's commands. */
} health_t;

void health_write(const service_t *service, const health_t *health);

/* The members that `status` shows. It is empty if the service has never run. */
json_t *health_read(const config_t *config);

#endif
