#include "cluster/slab.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif

#define ALIGNMENT ((size_t)16)
#define SMALL_CLASSES 192
#define LEAST_CHUNK ((size_t)16 << 10)
#define MOST_CHUNK ((size_t)1 << 20)

void qb_slab_release(qb_slab_t *slab)
{
    while (slab->chunks) {
        void *chunk = slab->chunks;
        slab->chunks = *(void **)chunk;
        free(chunk);
    }
}

/* Small sizes go in steps of the alignment, and larger ones double. */
static size_t class_of(size_t *size)
{
    size_t steps = (*size + ALIGNMENT - 1) / ALIGNMENT + (*size == 0);
    size_t index = steps < SMALL_CLASSES ? steps : SMALL_CLASSES;
    size_t rounded = index * ALIGNMENT;
    for (; rounded < *size; rounded *= 2)
        index++;
    *size = rounded;
    return index;
}

bool qb_slab_reserve(qb_slab_t *slab, size_t bytes)
{
    if (bytes <= slab->left)
        return true;
    size_t size = slab->total < MOST_CHUNK ? slab->total : MOST_CHUNK;
    size = bytes + (size > LEAST_CHUNK ? size : LEAST_CHUNK);
    unsigned char *chunk = malloc(ALIGNMENT + size);
    if (!chunk)
        return false;
    memcpy(chunk, &slab->chunks, sizeof slab->chunks);
    slab->chunks = chunk;
    slab->next = chunk + ALIGNMENT;
    slab->left = size;
    slab->total += size;
    ASAN_POISON_MEMORY_REGION(slab->next, size);
    return true;
}

void *qb_slab_take(qb_slab_t *slab, size_t size)
{
    if (size > SIZE_MAX / 4)
        return NULL;
    size_t rounded = size;
    size_t index = class_of(&rounded);
    void *record = slab->spare[index];
    if (record) {
        ASAN_UNPOISON_MEMORY_REGION(record, sizeof record);
        slab->spare[index] = *(void **)record;
    } else {
        if (!qb_slab_reserve(slab, rounded))
            return NULL;
        record = slab->next;
        slab->next += rounded;
        slab->left -= rounded;
    }
    ASAN_UNPOISON_MEMORY_REGION(record, size);
    return memset(record, 0, size);
}

void qb_slab_give(qb_slab_t *slab, void *record, size_t size)
{
    if (!record)
        return;
    size_t index = class_of(&size);
    ASAN_UNPOISON_MEMORY_REGION(record, sizeof record);
    memcpy(record, &slab->spare[index], sizeof record);
    slab->spare[index] = record;
    ASAN_POISON_MEMORY_REGION(record, size);
}

const char *qb_slab_text(qb_slab_t *slab, const char *text)
{
    if (!text || !*text)
        return "";
    size_t size = strlen(text) + 1;
    char *copy = qb_slab_take(slab, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

void qb_slab_give_text(qb_slab_t *slab, const char *text)
{
    if (text && *text)
        qb_slab_give(slab, (void *)(uintptr_t)text, strlen(text) + 1);
}
