/* What is due when in a market: timers that can be moved and cancelled. */
#ifndef QB_MARKET_TIMERS_H
#define QB_MARKET_TIMERS_H

#include "core/collections/heap.h"

/* At equal times, timers fire in this order. */
typedef enum qb_market_timer_kind {
    QB_TIMER_FINISH,  /* A job, or a shared machine's next, is done. */
    QB_TIMER_SPENT,   /* A job on a shared machine has paid its most. */
    QB_TIMER_IDLE,    /* A machine has room for another job. */
    QB_TIMER_ABANDON, /* A held job or an array is given up. */
    QB_TIMER_RELEASE, /* A held job may be placed. */
    QB_TIMER_EXPIRE,  /* A job's bid runs out. */
    QB_TIMER_PLAN,    /* The jobs of this moment are all in: start some. */
    QB_TIMER_CLOCK    /* The best quotes are repeated. */
} qb_market_timer_kind_t;

typedef struct qb_market_timer {
    double time;
    uint64_t rank;  /* Breaks ties within a kind: a serial or a machine. */
    uint32_t owner; /* Each owner has at most one timer. */
    qb_market_timer_kind_t kind;
} qb_market_timer_t;

typedef struct qb_timers {
    qb_heap_t heap;
    size_t *places; /* In the heap, by owner. */
    size_t owners, capacity;
} qb_timers_t;

/* Makes room for the owners below `count`. False if memory runs out. */
bool qb_timers_reserve(qb_timers_t *timers, size_t count);
void qb_timers_release(qb_timers_t *timers);

/* Replaces the owner's timer. An infinite time just cancels it. */
void qb_timers_set(qb_timers_t *timers, qb_market_timer_t timer);

/* The timer at an index of the heap, where the one that is due first has 0. */
qb_market_timer_t qb_timers_at(const qb_timers_t *timers, size_t index);

static inline void qb_timers_cancel(qb_timers_t *timers, uint32_t owner)
{
    qb_heap_remove(&timers->heap, timers->places[owner]);
}

#endif
