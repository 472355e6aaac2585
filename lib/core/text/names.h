/* Texts that stay where they are, and a numbered set of them. */
#ifndef QB_TEXT_NAMES_H
#define QB_TEXT_NAMES_H

#include "core/collections/table.h"

/* All zeros is empty. */
typedef struct qb_arena {
    struct qb_arena_block *newest;
    size_t used, capacity; /* Of that block. */
} qb_arena_t;

/* A copy with a closing NUL; NULL if memory runs out. */
const char *qb_arena_copy(qb_arena_t *arena, const char *text, size_t length);
void qb_arena_release(qb_arena_t *arena);

/* Texts numbered from 0 in the order in which they came. All zeros is empty. */
typedef struct qb_names {
    const char **items;
    size_t count, capacity;
    qb_table_t numbers; /* By the text's hash. */
    qb_arena_t arena;
} qb_names_t;

/* Adds the text unless it is there. `number` may be NULL. False if no memory.
 */
bool qb_names_add(qb_names_t *names, const char *text, uint32_t *number);

/* Forgets all but the first `count`. */
void qb_names_truncate(qb_names_t *names, size_t count);
void qb_names_release(qb_names_t *names);

/* Writes "a, b and 7 more", from number `first` on. */
void qb_names_list(const qb_names_t *names, size_t first, char *buffer,
                   size_t size);

#endif
