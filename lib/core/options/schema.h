/*
 * A component's options: one table that checks them, gives their defaults,
 * describes them and saves them.
 */
#ifndef QB_CORE_SCHEMA_H
#define QB_CORE_SCHEMA_H

#include "core/state/codec.h"

#include <qbid/options.h>

typedef enum qb_option_type {
    QB_OPTION_NUMBER, /* A double in [low, high]. */
    QB_OPTION_COUNT,  /* A uint32_t in [low, high]. */
    QB_OPTION_SEED,   /* Any uint64_t. */
    QB_OPTION_SWITCH, /* A bool. */
    QB_OPTION_CHOICE  /* An int: the index of a word in `choices`. */
} qb_option_type_t;

/* A schema is an array of these that ends with {0}. */
typedef struct qb_option {
    const char *name;
    qb_option_type_t type;
    size_t offset; /* In the component's settings. */
    double fallback, low, high;
    const char *help;
    const char *const *choices; /* Ends with NULL. */
} qb_option_t;

/* A schema and the settings that it fills. A NULL schema is an empty one. */
typedef struct qb_settings {
    const qb_option_t *schema;
    void *values;
} qb_settings_t;

/*
 * Fills each part with its defaults, then from `options`, which may be NULL.
 * Refuses a name that no part has, listing those that exist.
 */
qbid_status_t qb_options_apply(const qbid_options_t *options,
                               const qb_settings_t *parts, size_t count,
                               qbid_error_t *err);

/* Describes the option at `index` across the schemas; QBID_DONE past the last.
 */
qbid_status_t qb_options_describe(const qb_option_t *const *schemas,
                                  size_t count, size_t index,
                                  qbid_option_info_t *info, qbid_error_t *err);

/* The same, but with the value in force where the default would be. */
qbid_status_t qb_settings_describe(const qb_settings_t *parts, size_t count,
                                   size_t index, qbid_option_info_t *info,
                                   qbid_error_t *err);

/* Settings are saved by name, so that a later release can add one. */
void qb_put_settings(qb_writer_t *writer, const qb_option_t *schema,
                     const void *values);

/* Leaves values within their ranges even when the reader fails. */
void qb_get_settings(qb_reader_t *reader, const qb_option_t *schema,
                     void *values);

#endif
