#include "plan/timetable.h"

#include "core/numeric.h"

#include <string.h>

#define MINUTES(count) ((count)*60.0)
#define HOURS(count) ((count)*QB_SECONDS_PER_HOUR)

const double qb_delays[QB_DELAYS] = {
    0,           MINUTES(2), MINUTES(5),  MINUTES(10), MINUTES(20),
    MINUTES(40), HOURS(1),   MINUTES(90), HOURS(2),    HOURS(3),
    HOURS(4),    HOURS(6),   HOURS(8),    HOURS(11),   HOURS(14),
    HOURS(18),   HOURS(24),  HOURS(32),   HOURS(48),   HOURS(96),
};

void qb_timetable_init(qb_timetable_t *table, const qb_round_t *round)
{
    const qb_store_t *store = &round->planner->store;
    table->energy = round->energy;
    table->supply = store->steps ? store->per_period / store->period : 0;
    table->count = 1;
    qb_step_t *step = table->steps;
    *step = (qb_step_t){0, round->cpus, round->power};
    size_t delay = 0;
    qb_cursor_t cursor = {0};
    /* Jobs that end between the same two delays end with the last of them. */
    for (const qb_slot_t *slot;
         (slot = qb_lineup_next(&round->planner->running, &cursor));) {
        double end = slot->order.rank - round->now;
        size_t before = delay;
        while (delay < QB_DELAYS - 1 && qb_delays[delay] < end)
            delay++;
        if (delay != before) {
            step[1] = step[0];
            step++;
            table->count++;
        }
        step->from = end;
        step->cpus += slot->cpus;
        step->power += slot->power;
    }
}

/* The index of the step that begins at `time`, which it makes if need be. */
static size_t split(qb_timetable_t *table, size_t index, double time)
{
    qb_step_t *steps = table->steps;
    while (index + 1 < table->count && steps[index + 1].from <= time)
        index++;
    if (steps[index].from == time)
        return index;
    memmove(steps + index + 1, steps + index,
            (table->count - index) * sizeof *steps);
    table->count++;
    steps[index + 1].from = time;
    return index + 1;
}

static double delay_for_energy(qb_timetable_t *table, const qb_slot_t *slot,
                               double run_time)
{
    if (slot->power == 0 || table->energy == INFINITY)
        return 0;
    double shortfall = qb_energy(slot->power, slot->limit) - table->energy;
    table->energy -= qb_energy(slot->power, run_time);
    return shortfall > 0 ? qb_min(shortfall / table->supply, QB_LONGEST_RUN)
                         : 0;
}

double qb_timetable_book(qb_timetable_t *table, const qb_slot_t *slot,
                         double run_time)
{
    qb_step_t *steps = table->steps;
    double start = delay_for_energy(table, slot, run_time);
    size_t first = 0;
    for (size_t i = 0; i + 1 < table->count && steps[i].from < start + run_time;
         i++) {
        if (steps[i].cpus < slot->cpus || steps[i].power < slot->power) {
            start = qb_max(start, steps[i + 1].from);
            first = i + 1;
        }
    }
    first = split(table, first, start);
    size_t last = split(table, first, start + run_time);
    for (size_t i = first; i < last; i++) {
        steps[i].cpus -= slot->cpus;
        steps[i].power -= slot->power;
    }
    return start;
}
