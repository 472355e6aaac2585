/**
 * @file
 * Settings for a constructor, by name.
 *
 * Options are checked by the constructor that receives them, which refuses
 * unknown names and values out of range. NULL selects the defaults.
 */
#ifndef QBID_OPTIONS_H
#define QBID_OPTIONS_H

#include <qbid/base.h>

QBID_BEGIN_DECLS

/** A set of named settings. */
typedef struct qbid_options qbid_options_t;

/** Describes one option of a component, for help text. */
typedef struct qbid_option_info {
    uint32_t size;     /**< sizeof this record. */
    char name[44];     /**< Such as "alpha". */
    char values[160];  /**< What it accepts, such as "a number in [0, 1]". */
    char fallback[48]; /**< Its default, as qbid_options_set() would take it. */
    char help[256];    /**< What it does, with its unit. */
} qbid_option_info_t;

/**
 * Create an empty set.
 *
 * @param out Receives the set. Release it with qbid_options_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_options_new(qbid_options_t **out,
                                        qbid_error_t *err);

/** Release a set. Handles that were made from it do not need it. */
QBID_API void qbid_options_free(qbid_options_t *options);

/**
 * Set an option of any type from text, replacing its earlier value.
 *
 * @param value A word, a number with a decimal point in every locale, or one
 *              of true, false, yes, no, on, off, 1 and 0 for a switch.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, or QBID_ERR_LIMIT past
 *         256 options.
 */
QBID_API qbid_status_t qbid_options_set(qbid_options_t *options,
                                        const char *name, const char *value,
                                        qbid_error_t *err);

/**
 * Set an option from a finite number; a switch takes 0 or 1.
 *
 * @return As qbid_options_set().
 */
QBID_API qbid_status_t qbid_options_set_number(qbid_options_t *options,
                                               const char *name, double value,
                                               qbid_error_t *err);

QBID_END_DECLS

#endif
