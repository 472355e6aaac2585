/* What the heading of a table's column means. */
#ifndef QB_TRACE_HEADINGS_H
#define QB_TRACE_HEADINGS_H

#include "core/text/span.h"

typedef enum qb_field {
    QB_FIELD_ID,
    QB_FIELD_RAW_ID,
    QB_FIELD_USER,
    QB_FIELD_GROUP,
    QB_FIELD_PROJECT,
    QB_FIELD_QUEUE,
    QB_FIELD_QOS,
    QB_FIELD_NAME,
    QB_FIELD_EXECUTABLE, /* The last whose spaces may be its own. */
    QB_FIELD_SUBMIT,
    QB_FIELD_ELIGIBLE,
    QB_FIELD_START,
    QB_FIELD_END,
    QB_FIELD_WAIT,
    QB_FIELD_RUN_TIME,
    QB_FIELD_WALL_LIMIT,
    QB_FIELD_WALL_TIME, /* One of the two above, as the other columns show. */
    QB_FIELD_CPU_TIME,
    QB_FIELD_CPU_LIMIT,
    QB_FIELD_CPUS,
    QB_FIELD_GIVEN_CPUS,
    QB_FIELD_NODES,
    QB_FIELD_GIVEN_NODES,
    QB_FIELD_GPUS,
    QB_FIELD_GIVEN_GPUS,
    QB_FIELD_GPU_TYPE,
    QB_FIELD_TASKS,
    QB_FIELD_PROCESSES, /* Of a step. */
    QB_FIELD_MEMORY,
    QB_FIELD_GIVEN_MEMORY,
    QB_FIELD_USED_MEMORY,
    QB_FIELD_LARGEST_PROCESS, /* The memory of a step's largest process. */
    QB_FIELD_MEAN_PROCESS,
    QB_FIELD_TRES, /* Slurm's "cpu=4,mem=8G,node=1". */
    QB_FIELD_GIVEN_TRES,
    QB_FIELD_USED_TRES,
    QB_FIELD_GRES, /* Slurm's "gpu:v100:4", for each node. */
    QB_FIELD_GIVEN_GRES,
    QB_FIELD_NODE_LIST,
    QB_FIELD_FEATURES,
    QB_FIELD_RESERVATION,
    QB_FIELD_EXCLUSIVE,
    QB_FIELD_SUBMIT_LINE,
    QB_FIELD_STATE,
    QB_FIELD_EXIT_CODE,
    QB_FIELD_OUT_OF_MEMORY,
    QB_FIELDS,
    QB_FIELD_NONE = QB_FIELDS
} qb_field_t;

/* What sacct prints in a column without escaping it. */
typedef enum qb_content {
    QB_PLAIN,
    QB_LIST, /* Commas. */
    QB_FREE  /* Anything. */
} qb_content_t;

typedef struct qb_meaning {
    qb_field_t field;
    qb_content_t content;
    double unit;   /* Seconds or bytes in a bare number; 0 if nothing says. */
    size_t rank;   /* Of two columns for one field, the lower is read. */
    bool has_unit; /* The heading says so, and the rows need not show it. */
} qb_meaning_t;

qb_meaning_t qb_heading_meaning(qb_span_t heading);

/* Whether only case, spaces and punctuation set two headings apart. */
bool qb_same_heading(qb_span_t a, qb_span_t b);

#endif
