/*
 * The parameter sweep extension. The Assignments of a Sweep step together, a
 * Sweep inside another runs in full for each outer step, and Sweeps side by
 * side follow one another.
 */
#ifndef QB_JSDL_SWEEP_H
#define QB_JSDL_SWEEP_H

#include "jsdl/sweep/target.h"

typedef struct qb_jsdl_sweep qb_jsdl_sweep_t;

/*
 * Takes the Sweep elements out of a definition. *out stays NULL if it has
 * none; otherwise release it, even after a failure, before the tree.
 */
qbid_status_t qb_jsdl_sweep_new(qb_jsdl_source_t *source,
                                qb_jsdl_finder_t *finder, xmlNode *definition,
                                qb_jsdl_sweep_t **out, qbid_error_t *err);

void qb_jsdl_sweep_free(qb_jsdl_sweep_t *sweep);

size_t qb_jsdl_sweep_count(const qb_jsdl_sweep_t *sweep);

/* Edits the definition into one of its jobs. Always restore it afterwards. */
qbid_status_t qb_jsdl_sweep_apply(qb_jsdl_sweep_t *sweep,
                                  qb_jsdl_source_t *source, size_t index,
                                  qbid_error_t *err);
void qb_jsdl_sweep_restore(qb_jsdl_sweep_t *sweep);

#endif
