#include "bid/q/qtable.h"

#include "core/collections/array.h"
#include "core/error.h"
#include "core/numeric.h"
#include "core/record.h"
#include "core/state/table_codec.h"
#include "core/text/text.h"

#include <stdlib.h>
#include <string.h>

#define SAVED_CELL_SIZE 20

typedef struct cell {
    uint32_t action;
    uint64_t visits;
    double value;
} cell_t;

/* A state's tried actions, from the lowest. Never empty. */
typedef struct row {
    cell_t *cells;
    size_t count, capacity;
    char name[QB_QTABLE_NAME_SIZE];
} row_t;

#define SETTING(field) offsetof(qb_qtable_settings_t, field)

const qb_option_t qb_qtable_schema[] = {
    {"alpha", QB_OPTION_NUMBER, SETTING(alpha), 0, 0, 1,
     "the learning rate; with per-visit, the least that it falls to", NULL},
    {"per-visit", QB_OPTION_SWITCH, SETTING(per_visit), 1, 0, 1,
     "learn at the rate 1/visits while that is above alpha", NULL},
    {"gamma", QB_OPTION_NUMBER, SETTING(gamma), 0, 0, 1,
     "the discount on the value of the next state", NULL},
    {"max-states", QB_OPTION_COUNT, SETTING(max_states), 65536, 1, 1e8,
     "the most states to keep; the longest idle go first", NULL},
    {0},
};

/* Where an action is, or belongs. */
static size_t locate(const row_t *row, uint32_t action)
{
    size_t low = 0;
    size_t high = row->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (row->cells[middle].action < action)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static cell_t *find_cell(const row_t *row, uint32_t action)
{
    if (!row)
        return NULL;
    size_t at = locate(row, action);
    return at < row->count && row->cells[at].action == action ? &row->cells[at]
                                                              : NULL;
}

static const cell_t *best_cell(const qbid_qtable_t *table, uint64_t state)
{
    const row_t *row = qb_table_find(&table->states, state);
    if (!row)
        return NULL;
    const cell_t *best = row->cells;
    for (size_t i = 1; i < row->count; i++)
        if (row->cells[i].value > best->value)
            best = &row->cells[i];
    return best;
}

/* An empty row with room for a cell, or NULL with nothing changed. */
static row_t *add_row(qbid_qtable_t *table, uint64_t state)
{
    row_t fresh = {0};
    if (!qb_table_reserve(&table->states, 1))
        return NULL;
    if (table->states.count >= table->settings.max_states) {
        row_t *idle = qb_table_oldest(&table->states);
        fresh = (row_t){idle->cells, 0, idle->capacity};
        qb_table_remove(&table->states, idle);
    } else if (!qb_reserve(fresh.cells, fresh.capacity, 1)) {
        return NULL;
    }
    row_t *row = qb_table_add(&table->states, state);
    *row = fresh;
    return row;
}

static cell_t *add_cell(row_t *row, uint32_t action)
{
    if (!qb_reserve(row->cells, row->capacity, row->count + 1))
        return NULL;
    size_t at = locate(row, action);
    cell_t *cell = &row->cells[at];
    memmove(cell + 1, cell, (row->count++ - at) * sizeof *cell);
    *cell = (cell_t){.action = action};
    return cell;
}

static qbid_qentry_t describe(uint64_t state, const cell_t *cell)
{
    return (qbid_qentry_t){.size = sizeof(qbid_qentry_t),
                           .action = cell->action,
                           .state = state,
                           .visits = cell->visits,
                           .value = cell->value};
}

static qbid_status_t give_entry(uint64_t state, const cell_t *cell,
                                qbid_qentry_t *entry, qbid_error_t *err)
{
    QB_TRY(qb_record_check(entry, QB_QENTRY_SIZE_1_0, "entry", err));
    if (!cell)
        return QBID_DONE;
    qbid_qentry_t ours = describe(state, cell);
    qb_record_write(entry, &ours, sizeof ours);
    return QBID_OK;
}

void qb_qtable_init(qbid_qtable_t *table)
{
    qb_table_init(&table->states, sizeof(row_t));
}

void qb_qtable_release(qbid_qtable_t *table)
{
    for (row_t *row = qb_table_oldest(&table->states); row;
         row = qb_table_next(&table->states, row))
        free(row->cells);
    qb_table_release(&table->states);
}

bool qb_qtable_best(const qbid_qtable_t *table, uint64_t state,
                    uint32_t *action)
{
    const cell_t *best = best_cell(table, state);
    if (best)
        *action = best->action;
    return best != NULL;
}

char *qb_qtable_name(const qbid_qtable_t *table, uint64_t state)
{
    row_t *row = qb_table_find(&table->states, state);
    return row ? row->name : NULL;
}

const char *qbid_qtable_state_name(const qbid_qtable_t *table, uint64_t state)
{
    const char *name = table ? qb_qtable_name(table, state) : NULL;
    return name ? name : "";
}

size_t qb_qtable_bytes(const qbid_qtable_t *table)
{
    size_t bytes = qb_table_bytes(&table->states);
    for (const row_t *row = qb_table_oldest(&table->states); row;
         row = qb_table_next(&table->states, row))
        bytes += row->capacity * sizeof(cell_t);
    return bytes;
}

qbid_status_t qbid_qtable_option(size_t index, qbid_option_info_t *info,
                                 qbid_error_t *err)
{
    const qb_option_t *schema = qb_qtable_schema;
    return qb_options_describe(&schema, 1, index, info, err);
}

qbid_status_t qbid_qtable_new(const qbid_options_t *options,
                              qbid_qtable_t **out, qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    qbid_qtable_t fresh = {0};
    qb_settings_t part = {qb_qtable_schema, &fresh.settings};
    QB_TRY(qb_options_apply(options, &part, 1, err));
    qb_qtable_init(&fresh);

    qbid_qtable_t *table = malloc(sizeof *table);
    if (!table)
        return qb_fail_memory(err);
    *table = fresh;
    *out = table;
    return QBID_OK;
}

void qbid_qtable_free(qbid_qtable_t *table)
{
    if (table)
        qb_qtable_release(table);
    free(table);
}

/* Finds or adds a cell, and makes its state the newest. */
static qbid_status_t use_cell(qbid_qtable_t *table, uint64_t state,
                              uint32_t action, cell_t **cell, qbid_error_t *err)
{
    row_t *row = qb_table_find(&table->states, state);
    *cell = find_cell(row, action);
    if (!*cell) {
        if (row && row->count == QBID_MAX_ACTIONS)
            return qb_fail(err, QBID_ERR_LIMIT,
                           "a state holds at most %d actions",
                           QBID_MAX_ACTIONS);
        row = row ? row : add_row(table, state);
        *cell = row ? add_cell(row, action) : NULL;
        if (!*cell)
            return qb_fail_memory(err);
    }
    qb_table_touch(&table->states, row);
    return QBID_OK;
}

qbid_status_t qbid_qtable_set(qbid_qtable_t *table, uint64_t state,
                              uint32_t action, double value, uint64_t visits,
                              qbid_error_t *err)
{
    cell_t *cell = NULL;
    if (!table)
        return qb_fail_null(err);
    QB_TRY(qb_check_finite(value, "value", err));
    QB_TRY(qb_check_positive(visits > 0, "visits", err));
    QB_TRY(use_cell(table, state, action, &cell, err));
    *cell = (cell_t){action, visits, value};
    return QBID_OK;
}

qbid_status_t qbid_qtable_update(qbid_qtable_t *table, uint64_t state,
                                 uint32_t action, double reward,
                                 const uint64_t *next, qbid_error_t *err)
{
    cell_t *cell = NULL;
    if (!table)
        return qb_fail_null(err);
    QB_TRY(qb_check_finite(reward, "reward", err));
    const cell_t *ahead = next ? best_cell(table, *next) : NULL;
    double target = reward + (ahead ? table->settings.gamma * ahead->value : 0);
    QB_TRY(use_cell(table, state, action, &cell, err));
    cell->visits += cell->visits < UINT64_MAX;
    double rate = table->settings.alpha;
    if (table->settings.per_visit)
        rate = qb_max(rate, 1 / (double)cell->visits);
    cell->value = qb_clamp(cell->value + rate * (target - cell->value),
                           -QB_MAX_MAGNITUDE, QB_MAX_MAGNITUDE);
    return QBID_OK;
}

qbid_status_t qbid_qtable_get(const qbid_qtable_t *table, uint64_t state,
                              uint32_t action, qbid_qentry_t *entry,
                              qbid_error_t *err)
{
    if (!table)
        return qb_fail_null(err);
    const row_t *row = qb_table_find(&table->states, state);
    return give_entry(state, find_cell(row, action), entry, err);
}

qbid_status_t qbid_qtable_best_action(const qbid_qtable_t *table,
                                      uint64_t state, qbid_qentry_t *entry,
                                      qbid_error_t *err)
{
    if (!table)
        return qb_fail_null(err);
    return give_entry(state, best_cell(table, state), entry, err);
}

size_t qbid_qtable_states(const qbid_qtable_t *table)
{
    return table ? table->states.count : 0;
}

void qbid_qtable_each(const qbid_qtable_t *table, qbid_qtable_visit_fn visit,
                      void *data)
{
    if (!table || !visit)
        return;
    for (const row_t *row = qb_table_oldest(&table->states); row;
         row = qb_table_next(&table->states, row)) {
        for (size_t i = 0; i < row->count; i++) {
            qbid_qentry_t entry = describe(qb_table_key(row), &row->cells[i]);
            if (!visit(&entry, data))
                return;
        }
    }
}

static void write_row(qb_writer_t *writer, const void *record)
{
    const row_t *row = record;
    qb_put_text(writer, row->name);
    qb_put_u32(writer, (uint32_t)row->count);
    for (size_t i = 0; i < row->count; i++) {
        qb_put_u32(writer, row->cells[i].action);
        qb_put_u64(writer, row->cells[i].visits);
        qb_put_f64(writer, row->cells[i].value);
    }
}

static qbid_status_t read_row(void *record, void *data, qb_reader_t *reader,
                              qbid_error_t *err)
{
    row_t *row = record;
    if (reader->version > 1)
        qb_format(row->name, sizeof row->name, "%s", qb_get_text(reader));
    size_t count = qb_get_count(reader, SAVED_CELL_SIZE, QBID_MAX_ACTIONS);
    (void)data;
    qb_require(reader, count > 0, "a Q-table's state has no action");
    if (!qb_reserve(row->cells, row->capacity, count))
        return qb_fail_memory(err);
    for (; row->count < count; row->count++) {
        cell_t *cell = &row->cells[row->count];
        cell->action = qb_get_u32(reader);
        cell->visits = qb_get_u64(reader);
        cell->value = qb_get_f64(reader);
        qb_require(reader, !row->count || cell[-1].action < cell->action,
                   "a Q-table's actions are out of order");
    }
    return QBID_OK;
}

void qb_qtable_write(const qbid_qtable_t *table, qb_writer_t *writer)
{
    qb_put_table(writer, &table->states, write_row);
}

qbid_status_t qb_qtable_read(qbid_qtable_t *table, qb_reader_t *reader,
                             qbid_error_t *err)
{
    return qb_get_table(reader, &table->states, table->settings.max_states,
                        read_row, NULL, err);
}
