/* The nodes that a job ran on, from its format's spelling to Slurm's. */
#ifndef QB_TRACE_NODES_H
#define QB_TRACE_NODES_H

#include "core/text/span.h"

/* All zeros is an empty list. */
typedef struct qb_node_list {
    char *text;
    size_t length, capacity;
    char *respelt; /* Kept until the next is made. */
} qb_node_list_t;

/* Copies the list as it is. False if memory runs out. */
bool qb_node_list_set(qb_node_list_t *list, qb_span_t text);

/* Lends "" for a text that is no list. NULL if memory runs out. */
const char *qb_node_list_spell(qb_node_list_t *list);

void qb_node_list_release(qb_node_list_t *list);

#endif
