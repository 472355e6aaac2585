/**
 * @file
 * A Q-table: the value that each tried action has had in each state.
 *
 * States and actions are numbers of the host's choosing. An update moves a
 * value towards the reward plus the discounted value of the next state:
 * Q += alpha * (reward + gamma * max Q' - Q). Only tried actions are ranked,
 * so rewards may be negative.
 */
#ifndef QBID_QTABLE_H
#define QBID_QTABLE_H

#include <qbid/options.h>

QBID_BEGIN_DECLS

/** The most actions that one state holds. */
#define QBID_MAX_ACTIONS 4096

/** A table of action values. */
typedef struct qbid_qtable qbid_qtable_t;

/** What a table knows of one action in one state. */
typedef struct qbid_qentry {
    uint32_t size;   /**< sizeof this record. */
    uint32_t action; /**< The action. */
    uint64_t state;  /**< The state. */
    uint64_t visits; /**< How often it was updated. */
    double value;    /**< Its Q-value, in the unit of the rewards. */
} qbid_qentry_t;

/**
 * Receives the entries of a table. It must not change the table.
 *
 * @param data What the host gave along with the function.
 * @return Whether to go on.
 */
typedef bool (*qbid_qtable_visit_fn)(const qbid_qentry_t *entry, void *data);

/**
 * Describe an option of a table.
 *
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_qtable_option(size_t index,
                                          qbid_option_info_t *info,
                                          qbid_error_t *err);

/**
 * Create an empty table. By default a value is the mean of its rewards.
 *
 * @param options "alpha", "per-visit", "gamma" and "max-states"; may be NULL.
 * @param out     Receives the table. Release it with qbid_qtable_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_qtable_new(const qbid_options_t *options,
                                       qbid_qtable_t **out, qbid_error_t *err);

/** Release a table. */
QBID_API void qbid_qtable_free(qbid_qtable_t *table);

/**
 * Learn from a reward. A new state past "max-states" replaces the one that
 * was updated longest ago.
 *
 * @param next The state that followed, or NULL if none did. An unknown one is
 *             worth 0.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, or QBID_ERR_LIMIT past
 *         QBID_MAX_ACTIONS.
 */
QBID_API qbid_status_t qbid_qtable_update(qbid_qtable_t *table, uint64_t state,
                                          uint32_t action, double reward,
                                          const uint64_t *next,
                                          qbid_error_t *err);

/**
 * Set an action's value outright, to seed a table.
 *
 * @param visits How many rewards the value counts for, at least 1.
 * @return As qbid_qtable_update().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_qtable_set(qbid_qtable_t *table, uint64_t state,
                                       uint32_t action, double value,
                                       uint64_t visits, qbid_error_t *err);

/**
 * Lend the name that a "q" strategy gave a state, such as "2-4 h at 2-4 per
 * hour", until the table changes.
 *
 * @return "" if the state is unknown or has no name.
 * @since 1.1
 */
QBID_API const char *qbid_qtable_state_name(const qbid_qtable_t *table,
                                            uint64_t state);

/**
 * Look up an action.
 *
 * @return QBID_OK, QBID_DONE if it was never tried in that state, or
 *         QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_qtable_get(const qbid_qtable_t *table,
                                       uint64_t state, uint32_t action,
                                       qbid_qentry_t *entry, qbid_error_t *err);

/**
 * Find the tried action of the highest value; of equals, the lowest action.
 *
 * @return QBID_OK, QBID_DONE for an unknown state, or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_qtable_best_action(const qbid_qtable_t *table,
                                               uint64_t state,
                                               qbid_qentry_t *entry,
                                               qbid_error_t *err);

/** How many states the table holds. */
QBID_API size_t qbid_qtable_states(const qbid_qtable_t *table);

/**
 * Visit every entry: the states from the one updated longest ago, and in each
 * the actions from the lowest.
 */
QBID_API void qbid_qtable_each(const qbid_qtable_t *table,
                               qbid_qtable_visit_fn visit, void *data);

/**
 * Save a table, with its options, as bytes.
 *
 * @param bytes Receives the state. Release it with qbid_free().
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM or QBID_ERR_LIMIT.
 */
QBID_API qbid_status_t qbid_qtable_save(const qbid_qtable_t *table,
                                        void **bytes, size_t *size,
                                        qbid_error_t *err);

/**
 * Make a table from saved bytes.
 *
 * @param out Receives the table. Release it with qbid_qtable_free().
 * @return As qbid_state_inspect(), or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_qtable_load(const void *bytes, size_t size,
                                        qbid_qtable_t **out, qbid_error_t *err);

/**
 * Save a table to a file.
 *
 * @return As qbid_qtable_save() and qbid_state_write().
 */
QBID_API qbid_status_t qbid_qtable_save_file(const qbid_qtable_t *table,
                                             const char *path,
                                             qbid_error_t *err);

/**
 * Make a table from a file.
 *
 * @param out Receives the table. Release it with qbid_qtable_free().
 * @return As qbid_state_read().
 */
QBID_API qbid_status_t qbid_qtable_load_file(const char *path,
                                             qbid_qtable_t **out,
                                             qbid_error_t *err);

/**
 * Create a copy of a table.
 *
 * @param out Receives the copy. Release it with qbid_qtable_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_qtable_clone(const qbid_qtable_t *table,
                                         qbid_qtable_t **out,
                                         qbid_error_t *err);

QBID_END_DECLS

#endif
