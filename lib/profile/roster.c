#include "profile/roster.h"

#include "core/array.h"

#include <stdlib.h>
#include <string.h>

/* The states of this many tasks take about as much memory as one ticket. */
#define TASKS_PER_WEIGHT 4096

/* The tables' records are pointers to the blocks. */
static void *block_of(void *const *record)
{
    return record ? *record : NULL;
}

static void add_block(qb_table_t *table, uint64_t key, void *block)
{
    *(void **)qb_table_add(table, key) = block;
}

static void remove_block(qb_table_t *table, uint64_t key)
{
    qb_table_remove(table, qb_table_find(table, key));
}

void qb_roster_init(qb_roster_t *roster, size_t user_size, size_t ticket_size)
{
    *roster = (qb_roster_t){.user_size = sizeof(qb_user_t) + user_size,
                            .flight_size = sizeof(qb_flight_t) + ticket_size};
    qb_table_init(&roster->users, sizeof(void *));
    qb_table_init(&roster->flights, sizeof(void *));
    qb_table_init(&roster->named, sizeof(void *));
}

void qb_roster_release(qb_roster_t *roster)
{
    while (roster->flights.count)
        qb_roster_remove_flight(roster, qb_roster_idlest_flight(roster));
    while (roster->users.count)
        qb_roster_remove_user(roster, qb_roster_idlest_user(roster));
    while (roster->spare_flights) {
        qb_flight_t *flight = roster->spare_flights;
        roster->spare_flights = flight->older;
        free(flight);
    }
    free(roster->spare_user);
    free(roster->spare_states);
    free(roster->holders.entries);
    free(roster->agenda.entries);
    qb_table_release(&roster->users);
    qb_table_release(&roster->flights);
    qb_table_release(&roster->named);
}

bool qb_roster_reserve_user(qb_roster_t *roster)
{
    if (!roster->spare_user)
        roster->spare_user = malloc(roster->user_size);
    return roster->spare_user && qb_table_reserve(&roster->users, 1) &&
           qb_reserve(roster->holders.entries, roster->holders.capacity,
                      roster->users.count + 1);
}

static bool has_few_tasks(uint32_t tasks)
{
    return qb_task_bytes(tasks) <= sizeof((qb_flight_t *)NULL)->few_states;
}

bool qb_roster_reserve_flight(qb_roster_t *roster, uint32_t tasks)
{
    if (!has_few_tasks(tasks)) {
        free(roster->spare_states);
        roster->spare_states = calloc(qb_task_bytes(tasks), 1);
        if (!roster->spare_states)
            return false;
    }
    if (!roster->spare_flights)
        roster->spare_flights = calloc(1, roster->flight_size);
    return roster->spare_flights && qb_table_reserve(&roster->flights, 1) &&
           qb_table_reserve(&roster->named,
                            roster->flights.count + 1 - roster->named.count) &&
           qb_reserve(roster->agenda.entries, roster->agenda.capacity,
                      roster->flights.count + 1);
}

qb_user_t *qb_roster_user(const qb_roster_t *roster, uint64_t key)
{
    return block_of(qb_table_find(&roster->users, key));
}

qb_flight_t *qb_roster_flight(const qb_roster_t *roster, qbid_ticket_t ticket)
{
    return block_of(qb_table_find(&roster->flights, ticket));
}

qb_flight_t *qb_roster_named(const qb_roster_t *roster, uint64_t identity)
{
    return block_of(qb_table_find(&roster->named, identity));
}

qb_user_t *qb_roster_idlest_user(const qb_roster_t *roster)
{
    return block_of(qb_table_oldest(&roster->users));
}

qb_flight_t *qb_roster_idlest_flight(const qb_roster_t *roster)
{
    return block_of(qb_table_oldest(&roster->flights));
}

qb_flight_t *qb_roster_surplus_flight(const qb_roster_t *roster)
{
    return qb_heap_first(&roster->holders, qb_user_t, place)->oldest;
}

qb_user_t *qb_roster_add_user(qb_roster_t *roster, uint64_t key)
{
    qb_user_t *user = memset(roster->spare_user, 0, roster->user_size);
    roster->spare_user = NULL;
    user->key = key;
    add_block(&roster->users, key, user);
    return user;
}

void qb_roster_use_user(qb_roster_t *roster, const qb_user_t *user)
{
    qb_table_touch(&roster->users, qb_table_find(&roster->users, user->key));
}

void qb_roster_remove_user(qb_roster_t *roster, qb_user_t *user)
{
    remove_block(&roster->users, user->key);
    free(roster->spare_user);
    roster->spare_user = user;
}

static void rank_holder(qb_roster_t *roster, qb_user_t *user)
{
    if (user->oldest)
        qb_heap_put(&roster->holders,
                    (qb_heap_entry_t){-(double)user->weight,
                                      user->oldest->serial, &user->place});
    else
        qb_heap_remove(&roster->holders, user->place);
}

static void link_as_newest(qb_roster_t *roster, qb_flight_t *flight)
{
    qb_user_t *user = flight->user;
    flight->serial = ++roster->serial;
    flight->older = user->newest;
    flight->newer = NULL;
    *(user->newest ? &user->newest->newer : &user->oldest) = flight;
    user->newest = flight;
    rank_holder(roster, user);
}

static void unlink_flight(const qb_flight_t *flight)
{
    qb_user_t *user = flight->user;
    *(flight->older ? &flight->older->newer : &user->oldest) = flight->newer;
    *(flight->newer ? &flight->newer->older : &user->newest) = flight->older;
}

uint64_t qb_flight_weight(uint32_t tasks)
{
    return 1 + tasks / TASKS_PER_WEIGHT;
}

qb_flight_t *qb_roster_add_flight(qb_roster_t *roster, qb_user_t *user,
                                  qbid_ticket_t ticket, uint32_t tasks)
{
    qb_flight_t *flight = roster->spare_flights;
    roster->spare_flights = flight->older;
    memset(flight, 0, roster->flight_size);
    flight->ticket = ticket;
    flight->user = user;
    flight->tasks = flight->open = tasks;
    flight->states = flight->few_states;
    if (!has_few_tasks(tasks)) {
        flight->states = roster->spare_states;
        roster->spare_states = NULL;
    }
    user->open += tasks;
    roster->open += tasks;
    user->weight += qb_flight_weight(tasks);
    roster->weight += qb_flight_weight(tasks);
    add_block(&roster->flights, ticket, flight);
    link_as_newest(roster, flight);
    return flight;
}

void qb_roster_name_flight(qb_roster_t *roster, qb_flight_t *flight,
                           uint64_t identity)
{
    if (qb_roster_named(roster, identity))
        return;
    if (flight->identity)
        remove_block(&roster->named, flight->identity);
    flight->identity = identity;
    if (identity)
        add_block(&roster->named, identity, flight);
}

void qb_roster_use_flight(qb_roster_t *roster, qb_flight_t *flight, double now)
{
    flight->used = now;
    qb_table_touch(&roster->flights,
                   qb_table_find(&roster->flights, flight->ticket));
    unlink_flight(flight);
    link_as_newest(roster, flight);
}

void qb_roster_remove_flight(qb_roster_t *roster, qb_flight_t *flight)
{
    qb_user_t *user = flight->user;
    user->open -= flight->open;
    roster->open -= flight->open;
    user->weight -= qb_flight_weight(flight->tasks);
    roster->weight -= qb_flight_weight(flight->tasks);
    unlink_flight(flight);
    rank_holder(roster, user);
    qb_heap_remove(&roster->agenda, flight->held.place);
    qb_roster_name_flight(roster, flight, 0);
    remove_block(&roster->flights, flight->ticket);
    if (flight->states != flight->few_states)
        free(flight->states);
    flight->older = roster->spare_flights;
    roster->spare_flights = flight;
}

void qb_roster_schedule(qb_roster_t *roster, qb_flight_t *flight)
{
    qb_held_t *held = &flight->held;
    double due = held->has_start ? held->start : held->report.end;
    if (held->has_start || held->has_end)
        qb_heap_put(&roster->agenda,
                    (qb_heap_entry_t){due, flight->ticket, &held->place});
    else
        qb_heap_remove(&roster->agenda, held->place);
}

qb_task_state_t qb_flight_task(const qb_flight_t *flight, uint32_t task)
{
    return (qb_task_state_t)qb_task_bits(flight->states, task);
}

void qb_roster_set_task(qb_roster_t *roster, qb_flight_t *flight, uint32_t task,
                        qb_task_state_t state)
{
    qb_task_state_t before = qb_flight_task(flight, task);
    flight->states[task / QB_TASKS_PER_BYTE] ^=
        (unsigned char)((before ^ state) << task % QB_TASKS_PER_BYTE * 2);
    flight->running += state == QB_TASK_RUNNING;
    flight->running -= before == QB_TASK_RUNNING;
    if (state == QB_TASK_ENDED) {
        flight->open--;
        flight->user->open--;
        roster->open--;
    }
}
