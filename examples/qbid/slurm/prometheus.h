/* The figures of `qbid slurm status` in Prometheus's text format. */
#ifndef QBID_SLURM_PROMETHEUS_H
#define QBID_SLURM_PROMETHEUS_H

#include <jansson.h>

void print_prometheus(const json_t *status);

#endif
