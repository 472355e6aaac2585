#include "support/allocation.h"

#include <errno.h>

static size_t made, failing; /* `failing` counts from 1; 0 is none. */
static long live;
static bool unreported;

static bool grant(void)
{
    if (++made != failing)
        return true;
    unreported = true;
    errno = ENOMEM;
    return false;
}

static void *counted(void *block)
{
    live += block != NULL;
    return block;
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
    return grant() ? counted(__real_malloc(size)) : NULL;
}

void *__wrap_calloc(size_t count, size_t size)
{
    return grant() ? counted(__real_calloc(count, size)) : NULL;
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return grant() ? counted(__real_aligned_alloc(alignment, size)) : NULL;
}

void *__wrap_realloc(void *block, size_t size)
{
    if (!block)
        return __wrap_malloc(size);
    return grant() ? __real_realloc(block, size) : NULL;
}

void __wrap_free(void *block)
{
    live -= block != NULL;
    __real_free(block);
}

size_t allocation_count(void)
{
    return made;
}

bool must_retry(qbid_status_t status, const char *call)
{
    bool retry = unreported;
    unreported = false;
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
        long live_before = live;
        made = 0;
        failing = ++turn;
        scenario();
        failing = 0;
        ck_assert_msg(!unreported, "allocation %zu failed unreported", turn);
        ck_assert_msg(live == live_before,
                      "%ld blocks leaked when allocation %zu failed",
                      live - live_before, turn);
    } while (made >= turn);
    ck_assert_msg(turn > 1, "the scenario allocates nothing");
}
