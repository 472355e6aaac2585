/*
 * Failing each allocation in turn, for programs named allocation*. The linker
 * routes the library's malloc, calloc, realloc, aligned_alloc and free here.
 */
#ifndef TESTS_ALLOCATION_H
#define TESTS_ALLOCATION_H

#include "support/support.h"

/*
 * Runs the scenario with its first allocation failing, then its second, and so
 * on, and checks that each run frees all that it took. The scenario wraps its
 * calls in PERSIST and asserts its usual result, which shows that a failed
 * call changed nothing.
 */
void fail_each_allocation(void (*scenario)(void));

/* Allocations fail only from here to must_retry(): Check's own must not. */
void begin_attempt(void);

/* Whether a call met the failing allocation, which it must then report. */
bool must_retry(qbid_status_t status, const char *call);

/* Makes the call again if memory ran out. It must give QBID_OK or QBID_DONE. */
#define PERSIST(call)    \
    do {                 \
        begin_attempt(); \
    } while (must_retry(call, #call))

/* How many allocations were made so far, to show that a call makes none. */
size_t allocation_count(void);

#endif
