/* Saved records consist of 8-byte words, which are little-endian in a file. */
#ifndef SLURM_STATE_WORDS_H
#define SLURM_STATE_WORDS_H

#include "slurm/failure.h"

#include <qbid/state.h>

#include <string.h>

#define WORDS(count) ((count) * sizeof(guint64))

/* Copies a record from this machine's byte order to a file's, or back. */
static inline void copy_words(void *target, const void *source, size_t size)
{
    for (size_t offset = 0; offset < size; offset += WORDS(1)) {
        guint64 word;
        memcpy(&word, (const char *)source + offset, sizeof word);
        word = GUINT64_TO_LE(word);
        memcpy((char *)target + offset, &word, sizeof word);
    }
}

/*
 * A table here owns records that are keyed by their first word. The first
 * `saved` bytes of each are a piece of a bundle, and the rest of `size` is 0.
 */
bool piece_put_table(qbid_bundle_t *bundle, const char *name, GHashTable *table,
                     size_t saved, qbid_error_t *err);
bool piece_get_table(const qbid_bundle_t *bundle, const char *name,
                     GHashTable *table, size_t saved, size_t size,
                     qbid_error_t *err);

/* The same for a piece that is one record. */
bool piece_put_record(qbid_bundle_t *bundle, const char *name,
                      const void *record, size_t size, qbid_error_t *err);
bool piece_get_record(const qbid_bundle_t *bundle, const char *name,
                      void *record, size_t size, qbid_error_t *err);

/* Whether a piece is exactly this text. */
bool piece_is(const qbid_bundle_t *bundle, const char *name, const char *text);

#endif
