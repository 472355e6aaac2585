/* Saved records consist of 8-byte words, which are little-endian in a file. */
#ifndef SLURM_WORDS_H
#define SLURM_WORDS_H

#include <glib.h>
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

#endif
