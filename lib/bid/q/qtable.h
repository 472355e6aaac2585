/* A Q-table's insides, so that the Q-Strategy can embed one. */
#ifndef QB_BID_QTABLE_H
#define QB_BID_QTABLE_H

#include "core/collections/table.h"
#include "core/options/schema.h"

#include <qbid/qtable.h>

#define QB_QTABLE_NAME_SIZE 56

typedef struct qb_qtable_settings {
    double alpha, gamma;
    bool per_visit;
    uint32_t max_states;
} qb_qtable_settings_t;

struct qbid_qtable {
    qb_qtable_settings_t settings;
    qb_table_t states;
};

extern const qb_option_t qb_qtable_schema[];

/* These leave the settings to the caller. */
void qb_qtable_init(qbid_qtable_t *table);
void qb_qtable_release(qbid_qtable_t *table);
void qb_qtable_write(const qbid_qtable_t *table, qb_writer_t *writer);
qbid_status_t qb_qtable_read(qbid_qtable_t *table, qb_reader_t *reader,
                             qbid_error_t *err);

/* False for an unknown state. */
bool qb_qtable_best(const qbid_qtable_t *table, uint64_t state,
                    uint32_t *action);

/* The room for a state's name; NULL for an unknown state. */
char *qb_qtable_name(const qbid_qtable_t *table, uint64_t state);

size_t qb_qtable_bytes(const qbid_qtable_t *table);

#endif
