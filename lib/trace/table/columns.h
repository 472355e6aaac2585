/* What the columns of a table mean, from its header or from the host. */
#ifndef QB_TRACE_COLUMNS_H
#define QB_TRACE_COLUMNS_H

#include "core/text/span.h"

#include <qbid/base.h>

typedef enum qb_field {
    QB_FIELD_ID,
    QB_FIELD_RAW_ID,
    QB_FIELD_USER,
    QB_FIELD_GROUP,
    QB_FIELD_PROJECT,
    QB_FIELD_QUEUE,
    QB_FIELD_QOS,
    QB_FIELD_NAME,
    QB_FIELD_EXECUTABLE,
    QB_FIELD_SUBMIT,
    QB_FIELD_START,
    QB_FIELD_END,
    QB_FIELD_WAIT,
    QB_FIELD_RUN_TIME,
    QB_FIELD_WALL_LIMIT,
    QB_FIELD_CPU_TIME,
    QB_FIELD_CPU_LIMIT,
    QB_FIELD_CPUS,
    QB_FIELD_GIVEN_CPUS,
    QB_FIELD_NODES,
    QB_FIELD_GPUS,
    QB_FIELD_TASKS,
    QB_FIELD_MEMORY,
    QB_FIELD_USED_MEMORY,
    QB_FIELD_RESOURCES, /* Slurm's "cpu=4,mem=8G,node=1". */
    QB_FIELD_STATE,
    QB_FIELD_EXIT_CODE,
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
    double unit; /* Seconds or bytes in a bare number; 0 if nothing says. */
    size_t rank; /* Of two columns for one field, the lower is read. */
} qb_meaning_t;

/* `columns` is what the host gave, or NULL. */
qb_meaning_t qb_column_meaning(qb_span_t heading, const char *columns);

/* Checks what the host gave, and puts a copy in place of `*kept`. */
qbid_status_t qb_columns_replace(char **kept, const char *columns,
                                 qbid_error_t *err);

/* Whether the host lists every column, rather than explains a header. */
bool qb_columns_are_listed(const char *columns);

size_t qb_columns_count(const char *columns);

/* A heading that the host explained and that is not among these, or empty. */
qb_span_t qb_columns_absent(const char *columns, const qb_span_t *headings,
                            size_t count);

/* Takes the next item off what the host gave. */
qb_span_t qb_columns_take(qb_span_t *rest);

#endif
