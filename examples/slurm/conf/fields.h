/* The Key=value fields of a cluster file, and their values. */
#ifndef SLURM_CONF_FIELDS_H
#define SLURM_CONF_FIELDS_H

#include "slurm/conf/cluster_file.h"

#define CONF_MIB 1048576.0

typedef struct conf_field {
    const char *key, *value;
    const char *file;
    uint32_t line;
} conf_field_t;

/* An array of conf_field_t. The first has the name, and a later key wins. */
typedef GArray conf_line_t;

typedef enum conf_kind {
    CONF_NODE,
    CONF_POOL,
    CONF_NODE_SET,
    CONF_PARTITION,
    CONF_ACCOUNT,
    CONF_USER,
    CONF_QOS,
    CONF_RESERVATION,
    CONF_OUTAGE,
    CONF_DOWN_NODES,
    CONF_KINDS
} conf_kind_t;

/* After a mistake every function goes on harmlessly, and the first is kept. */
typedef struct conf_reader {
    cluster_file_t *file;
    GPtrArray *lines[CONF_KINDS]; /* Of conf_line_t, with their defaults. */
    conf_line_t *settings;        /* The fields of all other lines. */
    GHashTable *named;            /* What `unmodelled` has already. */
    qbid_status_t status;
    qbid_error_t error;
} conf_reader_t;

static inline const conf_field_t *conf_name(const conf_line_t *line)
{
    return (const conf_field_t *)(void *)line->data;
}

/* The line of a kind at an index; NULL past the last, or after a mistake. */
const conf_line_t *conf_line(const conf_reader_t *reader, conf_kind_t kind,
                             size_t index);

void conf_fail(conf_reader_t *reader, const conf_field_t *field,
               const char *pattern, ...) G_GNUC_PRINTF(3, 4);

/* Blames a field for a failure of the library's. Returns whether all is well.
 */
bool conf_check(conf_reader_t *reader, const conf_field_t *field,
                qbid_status_t status, const qbid_error_t *err);

/* Names something that is not modelled, once. */
void conf_unmodelled(conf_reader_t *reader, const char *pattern, ...)
    G_GNUC_PRINTF(2, 3);

/* Lists of words are separated by commas or spaces, in any letter case. */
bool conf_has_word(const char *list, const char *word);

/* The last field with one of these keys; NULL if there is none or it is unset.
 */
const conf_field_t *conf_find(const conf_line_t *line, const char *keys);

/* Its value, or "". */
const char *conf_text(const conf_line_t *line, const char *keys);

/*
 * Each gives `fallback` for NULL, and INFINITY for UNLIMITED, INFINITE or -1.
 * A duration is in seconds, from Slurm's spellings; a size is in bytes.
 */
double conf_number(conf_reader_t *reader, const conf_field_t *field,
                   double fallback);
double conf_duration(conf_reader_t *reader, const conf_field_t *field,
                     double fallback);
double conf_size(conf_reader_t *reader, const conf_field_t *field,
                 double fallback);

/* A finite whole number, which may end in K, M, G, T or P. */
double conf_count(conf_reader_t *reader, const conf_field_t *field,
                  double fallback);

bool conf_yes(conf_reader_t *reader, const conf_field_t *field);

/* Unix seconds, from themselves or from ISO 8601, which is local by default. */
double conf_time(conf_reader_t *reader, const conf_field_t *field);

/* The field with a part of its value. It lasts as long as the file. */
conf_field_t conf_part(conf_reader_t *reader, const conf_field_t *field,
                       const char *value);

/* The keys of a kind of line. */
typedef struct conf_keys {
    const char *read;
    const char *unmodelled; /* Are named, unless they are off. */
    const char *harmless;   /* NULL if any other key is. */
} conf_keys_t;

/* Refuses a misspelling of a key that is read, and names what is not read. */
void conf_review_keys(conf_reader_t *reader, const conf_line_t *line,
                      const conf_keys_t *keys);

#endif
