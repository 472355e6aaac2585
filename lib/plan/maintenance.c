#include "plan/maintenance.h"

#include "core/numeric.h"

#include <math.h>

void qb_maintenance_add(qb_maintenance_t *maintenance, qb_window_t window)
{
    qb_window_t *windows = maintenance->windows;
    size_t place = maintenance->count++;
    for (; place > 0 && windows[place - 1].start > window.start; place--)
        windows[place] = windows[place - 1];
    windows[place] = window;
}

void qb_maintenance_drop_past(qb_maintenance_t *maintenance, double now)
{
    size_t kept = 0;
    for (size_t i = 0; i < maintenance->count; i++)
        if (maintenance->windows[i].end > now)
            maintenance->windows[kept++] = maintenance->windows[i];
    maintenance->count = kept;
}

double qb_maintenance_down(const qb_maintenance_t *maintenance, double time)
{
    double down = 0;
    for (size_t i = 0; i < maintenance->count; i++) {
        const qb_window_t *window = &maintenance->windows[i];
        if (window->start > time)
            break;
        if (window->end > time)
            down += window->cpus;
    }
    return down;
}

double qb_maintenance_next_end(const qb_maintenance_t *maintenance, double time)
{
    double next = INFINITY;
    for (size_t i = 0; i < maintenance->count; i++)
        if (maintenance->windows[i].end > time)
            next = qb_min(next, maintenance->windows[i].end);
    return next;
}

void qb_outlook_init(qb_outlook_t *outlook, const qb_maintenance_t *maintenance,
                     const qb_lineup_t *running, double capacity, double now)
{
    outlook->count = 0;
    for (size_t i = 0; i < maintenance->count; i++) {
        double time = maintenance->windows[i].start;
        if (time <= now)
            continue;
        double cpus = capacity - qb_maintenance_down(maintenance, time);
        outlook->cuts[outlook->count++] = (qb_cut_t){time, cpus, cpus};
    }
    if (outlook->count == 0)
        return;
    qb_cursor_t cursor = {0};
    for (const qb_slot_t *slot; (slot = qb_lineup_next(running, &cursor));)
        qb_outlook_book(outlook, slot->cpus, slot->limit);
}

void qb_outlook_book(qb_outlook_t *outlook, double cpus, double end)
{
    for (size_t i = 0; i < outlook->count && outlook->cuts[i].time < end; i++)
        outlook->cuts[i].room -= cpus;
}

qb_cut_t qb_outlook_tightest(const qb_outlook_t *outlook, double from,
                             double to)
{
    qb_cut_t least = {from, INFINITY, INFINITY};
    for (size_t i = 0; i < outlook->count && outlook->cuts[i].time < to; i++) {
        const qb_cut_t *cut = &outlook->cuts[i];
        if (cut->time > from) {
            least.cpus = qb_min(least.cpus, cut->cpus);
            least.room = qb_min(least.room, cut->room);
        }
    }
    return least;
}
