/* What is due when: a heap of timers that can be moved and cancelled. */
#ifndef QB_AGENDA_H
#define QB_AGENDA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* At equal times, timers fire in this order. */
typedef enum qb_timer_kind {
    QB_TIMER_FINISH,  /* A machine's next job has done its work. */
    QB_TIMER_SPENT,   /* A job on a shared machine has paid its most. */
    QB_TIMER_IDLE,    /* A machine is free to trade again. */
    QB_TIMER_ABANDON, /* A held job's dependency did not complete. */
    QB_TIMER_RELEASE, /* A held job may be placed. */
    QB_TIMER_EXPIRE,  /* A job's bid runs out. */
    QB_TIMER_CLOCK    /* The best quotes are repeated. */
} qb_timer_kind_t;

typedef struct qb_timer {
    double time;
    uint64_t rank;  /* Breaks ties within a kind: a ticket or a machine. */
    uint32_t owner; /* Each owner has at most one timer. */
    qb_timer_kind_t kind;
} qb_timer_t;

typedef struct qb_agenda {
    qb_timer_t *heap;
    uint32_t *places; /* By owner: its index in the heap plus 1, or 0. */
    size_t count, owners, heap_capacity, place_capacity;
} qb_agenda_t;

/* Makes room for the owners below `count`. False if memory runs out. */
bool qb_agenda_reserve(qb_agenda_t *agenda, size_t count);
void qb_agenda_release(qb_agenda_t *agenda);

/* Replaces the owner's timer. An infinite time just cancels it. */
void qb_agenda_set(qb_agenda_t *agenda, qb_timer_t timer);
void qb_agenda_cancel(qb_agenda_t *agenda, uint32_t owner);

static inline bool qb_agenda_has(const qb_agenda_t *agenda, uint32_t owner)
{
    return agenda->places[owner] != 0;
}

/* The timer that is due first; NULL if there is none. */
static inline const qb_timer_t *qb_agenda_next(const qb_agenda_t *agenda)
{
    return agenda->count ? agenda->heap : NULL;
}

#endif
