/* Gauss-Legendre rules on [0, 1]. One of n nodes is exact to degree 2n - 1. */
#ifndef QB_MARKET_QUADRATURE_H
#define QB_MARKET_QUADRATURE_H

#include <stddef.h>

#define QB_MAX_NODES 16

typedef struct qb_quadrature {
    size_t count;
    double nodes[QB_MAX_NODES], weights[QB_MAX_NODES];
} qb_quadrature_t;

void qb_quadrature_init(qb_quadrature_t *rule, size_t count);

#endif
