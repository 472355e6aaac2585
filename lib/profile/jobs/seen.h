/*
 * The jobs that ended last, so that none is learned twice.
 *
 * The earliest end goes first, not the first entry. Otherwise one job dated
 * far ahead would move the horizon past every job to come.
 */
#ifndef QB_PROFILE_SEEN_H
#define QB_PROFILE_SEEN_H

#include "core/collections/heap.h"
#include "core/collections/table.h"
#include "core/state/codec.h"

typedef struct qb_profile_seen {
    size_t window;
    double horizon; /* Every job entered with a later end is still here. */
    qb_table_t keys;
    qb_heap_t by_end;
} qb_profile_seen_t;

/* Takes all the memory that it will need. False if there is none. */
bool qb_profile_seen_init(qb_profile_seen_t *seen, size_t window);
void qb_profile_seen_release(qb_profile_seen_t *seen);
size_t qb_profile_seen_bytes(const qb_profile_seen_t *seen);

/* The key 0 stands for a job that cannot be recognised. It is never here. */
bool qb_profile_seen_has(const qb_profile_seen_t *seen, uint64_t key);
void qb_profile_seen_enter(qb_profile_seen_t *seen, uint64_t key, double end);

void qb_profile_put_seen(qb_writer_t *writer, const qb_profile_seen_t *seen);
void qb_profile_get_seen(qb_reader_t *reader, qb_profile_seen_t *seen);

#endif
