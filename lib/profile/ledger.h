/*
 * The jobs that ended last, so that none is learned twice.
 *
 * The earliest end goes first, not the first entry. Otherwise one job dated
 * far ahead would move the horizon past every job to come.
 */
#ifndef QB_LEDGER_H
#define QB_LEDGER_H

#include "core/codec.h"
#include "core/heap.h"
#include "core/table.h"

typedef struct qb_ledger {
    size_t window;
    double horizon; /* Every job entered with a later end is still here. */
    qb_table_t keys;
    qb_heap_t by_end;
} qb_ledger_t;

/* Takes all the memory that it will need. False if there is none. */
bool qb_ledger_init(qb_ledger_t *ledger, size_t window);
void qb_ledger_release(qb_ledger_t *ledger);
size_t qb_ledger_bytes(const qb_ledger_t *ledger);

/* The key 0 stands for a job that cannot be recognised. It is never here. */
bool qb_ledger_has(const qb_ledger_t *ledger, uint64_t key);
void qb_ledger_enter(qb_ledger_t *ledger, uint64_t key, double end);

void qb_put_ledger(qb_writer_t *writer, const qb_ledger_t *ledger);
void qb_get_ledger(qb_reader_t *reader, qb_ledger_t *ledger);

#endif
