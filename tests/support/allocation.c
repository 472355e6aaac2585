#include "support/allocation.h"

#include <errno.h>
#include <stdlib.h>

#define MOST_BLOCKS (1 << 16)

static size_t made;               /* All allocations. */
static size_t attempted, failing; /* Those in attempts; 0 fails none. */
static bool in_attempt, unreported;

/* What the scenario holds. libc's own blocks also reach free(), unseen before.
 */
static void *live[MOST_BLOCKS];
static size_t live_count;

static bool grant(void)
{
    made++;
    if (!in_attempt || ++attempted != failing)
        return true;
    unreported = true;
    errno = ENOMEM;
    return false;
}

static void *remember(void *block)
{
    if (live_count == MOST_BLOCKS)
        abort();
    if (block && failing)
        live[live_count++] = block;
    return block;
}

static bool forget(const void *block)
{
    for (size_t i = live_count; i--;)
        if (live[i] == block) {
            live[i] = live[--live_count];
            return true;
        }
    return false;
}

void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size),
    *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size),
    *__wrap_realloc(void *block, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size),
    *__wrap_aligned_alloc(size_t alignment, size_t size);
void __real_free(void *block), __wrap_free(void *block);

void *__wrap_malloc(size_t size)
{
    return grant() ? remember(__real_malloc(size)) : NULL;
}

void *__wrap_calloc(size_t count, size_t size)
{
    return grant() ? remember(__real_calloc(count, size)) : NULL;
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return grant() ? remember(__real_aligned_alloc(alignment, size)) : NULL;
}

void *__wrap_realloc(void *block, size_t size)
{
    if (!block)
        return __wrap_malloc(size);
    if (!grant())
        return NULL;
    return forget(block) ? remember(__real_realloc(block, size))
                         : __real_realloc(block, size);
}

void __wrap_free(void *block)
{
    forget(block);
    __real_free(block);
}

size_t allocation_count(void)
{
    return made;
}

void begin_attempt(void)
{
    in_attempt = true;
}

bool must_retry(qbid_status_t status, const char *call)
{
    bool retry = unreported;
    unreported = in_attempt = false;
    if (retry ? status != QBID_ERR_NOMEM : status > QBID_DONE)
        ck_abort_msg("%s gave '%s' (%s) when allocation %zu %s", call,
                     qbid_status_text(status), error.message, failing,
                     retry ? "failed in it" : "was to fail elsewhere");
    return retry;
}

void fail_each_allocation(void (*scenario)(void))
{
    size_t turn = 0;
    do {
        attempted = 0;
        failing = ++turn;
        scenario();
        failing = 0;
        ck_assert_msg(!unreported, "allocation %zu failed unreported", turn);
        ck_assert_msg(!live_count,
                      "%zu blocks leaked when allocation %zu failed",
                      live_count, turn);
    } while (attempted >= turn);
    ck_assert_msg(turn > 1, "the scenario allocates nothing");
}
