#include "plan/kinds/timetable.h"

#include "core/numeric.h"
#include "plan/queue/runs.h"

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
    qb_timetable_step_t *step = table->steps;
    *step = (qb_timetable_step_t){
        0, (double)qb_timeline_spare_cpus(round->timeline) / QB_THOUSANDTHS,
        (double)qb_timeline_free(round->timeline, QB_POWER) / QB_THOUSANDTHS};
    size_t delay = 0;
    /* Jobs that end between the same two delays end with the last of them. */
    for (const qb_tree_node_t *node =
             round->timeline->changes[QB_BY_FORECASTS].first;
         node; node = qb_tree_next(node)) {
        if (node->key.tie >= QB_FIRST_BOOKING_TIE)
            continue;
        const qb_demand_t *demand = &qb_run_at(node)->shape->demand;
        double end = node->key.rank - round->now;
        size_t before = delay;
        while (delay < QB_DELAYS - 1 && qb_delays[delay] < end)
            delay++;
        if (delay != before) {
            step[1] = step[0];
            step++;
            table->count++;
        }
        step->from = end;
        step->cpus += (double)demand->needs[0].total / QB_THOUSANDTHS;
        step->power += qb_plan_watts(demand);
    }
}

/* The index of the step that begins at `time`, which it makes if need be. */
static size_t split(qb_timetable_t *table, size_t index, double time)
{
    qb_timetable_step_t *steps = table->steps;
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

static double delay_for_energy(qb_timetable_t *table, double watts,
                               double request, double run_time)
{
    if (watts == 0 || table->energy == INFINITY)
        return 0;
    double shortfall = qb_energy(watts, request) - table->energy;
    table->energy -= qb_energy(watts, run_time);
    return shortfall > 0 ? qb_min(shortfall / table->supply, QB_LONGEST_RUN)
                         : 0;
}

double qb_timetable_book(qb_timetable_t *table, const qb_plan_entry_t *entry,
                         double run_time)
{
    qb_timetable_step_t *steps = table->steps;
    double cpus = qb_plan_cpus(entry);
    double watts = qb_plan_watts(&entry->shape->demand);
    double start =
        delay_for_energy(table, watts, entry->job->request, run_time);
    size_t first = 0;
    for (size_t i = 0; i + 1 < table->count && steps[i].from < start + run_time;
         i++) {
        if (steps[i].cpus < cpus || steps[i].power < watts) {
            start = qb_max(start, steps[i + 1].from);
            first = i + 1;
        }
    }
    first = split(table, first, start);
    size_t last = split(table, first, start + run_time);
    for (size_t i = first; i < last; i++) {
        steps[i].cpus -= cpus;
        steps[i].power -= watts;
    }
    return start;
}
