#include "core/text/names.h"

#include "core/collections/array.h"
#include "core/collections/hash.h"
#include "core/text/text.h"

#include <stdlib.h>
#include <string.h>

#define BLOCK_BYTES 65536

typedef struct qb_arena_block {
    struct qb_arena_block *older;
    char bytes[];
} qb_arena_block_t;

const char *qb_arena_copy(qb_arena_t *arena, const char *text, size_t length)
{
    if (length >= arena->capacity - arena->used) {
        size_t capacity = length < BLOCK_BYTES ? BLOCK_BYTES : length + 1;
        qb_arena_block_t *block = malloc(sizeof *block + capacity);
        if (!block)
            return NULL;
        block->older = arena->newest;
        *arena = (qb_arena_t){block, 0, capacity};
    }
    char *copy = memcpy(arena->newest->bytes + arena->used, text, length);
    copy[length] = '\0';
    arena->used += length + 1;
    return copy;
}

void qb_arena_release(qb_arena_t *arena)
{
    while (arena->newest) {
        qb_arena_block_t *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
}

/* Texts whose hashes collide take the keys that follow. */
static uint32_t *find(const qb_names_t *names, const char *text, uint64_t *key)
{
    for (*key = qb_hash_text(text);; ++*key) {
        uint32_t *number = qb_table_find(&names->numbers, *key);
        if (!number || strcmp(names->items[*number], text) == 0)
            return number;
    }
}

bool qb_names_add(qb_names_t *names, const char *text, uint32_t *number)
{
    if (!names->numbers.stride)
        qb_table_init(&names->numbers, sizeof *number);
    uint64_t key = 0;
    uint32_t *found = find(names, text, &key);
    if (!found) {
        const char *copy = qb_arena_copy(&names->arena, text, strlen(text));
        if (copy && qb_reserve(names->items, names->capacity, names->count + 1))
            found = qb_table_add(&names->numbers, key);
        if (!found)
            return false;
        *found = (uint32_t)names->count;
        names->items[names->count++] = copy;
    }
    if (number)
        *number = *found;
    return true;
}

void qb_names_truncate(qb_names_t *names, size_t count)
{
    for (uint64_t key = 0; names->count > count; names->count--)
        qb_table_remove(&names->numbers,
                        find(names, names->items[names->count - 1], &key));
}

void qb_names_release(qb_names_t *names)
{
    free(names->items);
    qb_table_release(&names->numbers);
    qb_arena_release(&names->arena);
}

void qb_names_list(const qb_names_t *names, size_t first, char *buffer,
                   size_t size)
{
    const size_t tail = sizeof " and 1000000000 more";
    size_t length = 0, i = first;
    buffer[0] = '\0';
    for (; i < names->count &&
           length + strlen(names->items[i]) + strlen(", ") + tail < size;
         i++)
        length += qb_format(buffer + length, size - length, "%s%s",
                            i > first ? ", " : "", names->items[i]);
    if (i < names->count)
        qb_format(buffer + length, size - length, " and %zu more",
                  names->count - i);
}
