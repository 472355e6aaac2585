/*
 * Backfilling with one reservation. Jobs start in order while they fit. The
 * first that does not is the head, and gets the reservation. Others may pass
 * it if they should end before it starts, or use only what it leaves over.
 */
#include "plan/round.h"

#include "core/error.h"
#include "core/numeric.h"
#include "core/record.h"

/* A head is promised its start after waiting this many times the patience. */
#define PROMISE 2.2

/* A wide job may use a drained machine after this share of the patience. */
#define WIDE_JOB_WAIT 0.3

/* Keeps a host from spinning on the last joule. */
#define LEAST_ENERGY_WAIT 1.0

typedef struct reservation {
    double slack;   /* Seconds until the head should start. */
    double promise; /* Seconds within which a passing job's request must end. */
    double cpus, power, energy; /* What the head leaves over. */
    double wake;                /* When the store may hold its energy. */
} reservation_t;

static double free_energy(const qbid_planner_t *planner)
{
    if (planner->store.capacity == 0)
        return INFINITY;
    double energy = planner->store.charge;
    qb_cursor_t cursor = {0};
    for (const qb_slot_t *slot;
         (slot = qb_lineup_next(&planner->running, &cursor));)
        energy -= qb_energy(slot->power, slot->limit - planner->now);
    return energy;
}

static void begin(qb_round_t *round, qbid_planner_t *planner)
{
    planner->round++;
    round->planner = planner;
    round->now = planner->now;
    round->in_service = planner->capacity -
                        qb_maintenance_down(&planner->maintenance, round->now);
    round->cpus = round->in_service - planner->used_cpus;
    round->power = planner->power_cap - planner->used_power;
    round->energy = free_energy(planner);
    round->count = 0;
    round->wake = INFINITY;
    qb_outlook_init(&round->outlook, &planner->maintenance, &planner->running,
                    planner->capacity, round->now);
}

/* A job that needs none of a thing fits even when that is overdrawn. */
static bool within(double need, double available)
{
    return need == 0 || need <= available;
}

static qb_cut_t tightest(const qb_round_t *round, const qb_slot_t *slot,
                         double start)
{
    return qb_outlook_tightest(&round->outlook, start, start + slot->limit);
}

bool qb_round_is_possible(const qb_round_t *round, const qb_slot_t *slot)
{
    const qbid_planner_t *planner = round->planner;
    return slot->cpus <= round->in_service &&
           slot->power <= planner->power_cap &&
           qb_energy(slot->power, slot->limit) <=
               qb_energy_ceiling(&planner->store) &&
           slot->cpus <= tightest(round, slot, round->now).cpus;
}

bool qb_round_fits(const qb_round_t *round, const qb_slot_t *slot)
{
    return slot->cpus <= round->cpus && within(slot->power, round->power) &&
           within(qb_energy(slot->power, slot->limit), round->energy) &&
           slot->cpus <= tightest(round, slot, round->now).room;
}

static qb_planned_job_t *job_at(const qb_round_t *round, uint64_t key)
{
    return qb_table_find(&round->planner->jobs, key);
}

static bool is_decided(const qb_round_t *round, const qb_slot_t *slot)
{
    return job_at(round, slot->key)->decided == round->planner->round;
}

void qb_round_set_aside(qb_round_t *round, const qb_slot_t *slot, double wake)
{
    job_at(round, slot->key)->decided = round->planner->round;
    round->wake = qb_min(round->wake, wake);
}

const qb_slot_t *qb_round_next(const qb_round_t *round,
                               const qb_lineup_t *lineup, qb_cursor_t *cursor)
{
    const qb_slot_t *slot = qb_lineup_next(lineup, cursor);
    while (slot &&
           (!qb_round_is_possible(round, slot) || is_decided(round, slot)))
        slot = qb_lineup_next(lineup, cursor);
    return slot;
}

/* The job joins the running ones until the end of the round. */
static void propose(qb_round_t *round, const qb_slot_t *slot)
{
    qbid_planner_t *planner = round->planner;
    qb_planned_job_t *job = job_at(round, slot->key);
    job->decided = planner->round;
    planner->proposals[round->count++] = slot->key;
    round->cpus -= slot->cpus;
    round->power -= slot->power;
    if (planner->store.capacity > 0)
        round->energy -= qb_energy(slot->power, slot->limit);
    qb_outlook_book(&round->outlook, slot->cpus, round->now + slot->limit);
    qb_planner_time_start(planner, job);
    qb_slot_t running = qb_running_slot(job);
    qb_lineup_insert(&planner->running, &running);
}

static void withdraw_proposals(const qb_round_t *round)
{
    qbid_planner_t *planner = round->planner;
    for (size_t i = 0; i < round->count; i++) {
        const qb_planned_job_t *job = job_at(round, planner->proposals[i]);
        qb_lineup_remove(&planner->running, qb_running_slot(job).order);
    }
}

/* Proposes jobs up to a rank while they fit. Returns the one that does not. */
static const qb_slot_t *
start_in_order(qb_round_t *round, const qb_lineup_t *lineup, double last_rank)
{
    qb_cursor_t cursor = {0};
    const qb_slot_t *slot = NULL;
    while ((slot = qb_round_next(round, lineup, &cursor)) &&
           slot->order.rank <= last_rank) {
        if (!qb_round_fits(round, slot))
            return slot;
        propose(round, slot);
    }
    return NULL;
}

/*
 * Draining the machine for a wide job is dear. So when more than half of it is
 * free, the oldest job that needs as much takes it, which saves a later drain.
 */
static void use_drained_machine(qb_round_t *round)
{
    const qbid_planner_t *planner = round->planner;
    double half = round->in_service / 2;
    if (round->cpus <= half)
        return;
    double patience = qb_planner_patience(planner);
    qb_cursor_t cursor = {0};
    const qb_slot_t *slot = qb_round_next(round, &planner->by_age, &cursor);
    if (!slot || round->now - slot->order.rank >= PROMISE * patience)
        return;
    double standing = qb_lineup_first(&planner->by_head_rank)->order.standing;
    double last_ready = round->now - WIDE_JOB_WAIT * patience;
    for (; slot && slot->order.rank <= last_ready;
         slot = qb_lineup_next(&planner->by_age, &cursor)) {
        if (slot->cpus > half && qb_round_fits(round, slot) &&
            job_at(round, slot->key)->merit.standing == standing) {
            propose(round, slot);
            return;
        }
    }
}

static double time_of_energy(const qb_round_t *round, double shortfall)
{
    if (shortfall <= 0)
        return round->now;
    double wait =
        qb_store_time_to_gain(&round->planner->store, round->now, shortfall);
    return round->now + qb_max(wait, LEAST_ENERGY_WAIT);
}

/* Steps through the expected ends and the windows until the head fits. */
static void find_start(const qb_round_t *round, const qb_slot_t *head,
                       double time, reservation_t *reservation)
{
    const qbid_planner_t *planner = round->planner;
    const qb_maintenance_t *maintenance = &planner->maintenance;
    double cpus = round->cpus + planner->capacity - round->in_service;
    double power = round->power;
    qb_cursor_t cursor = {0};
    const qb_slot_t *next = qb_lineup_next(&planner->running, &cursor);
    while (!isinf(time)) {
        for (; next && next->order.rank <= time;
             next = qb_lineup_next(&planner->running, &cursor)) {
            cpus += next->cpus;
            power += next->power;
        }
        if (head->cpus <= cpus && within(head->power, power)) {
            reservation->cpus =
                qb_min(cpus - qb_maintenance_down(maintenance, time),
                       tightest(round, head, time).room) -
                head->cpus;
            reservation->power = power - head->power;
            if (reservation->cpus >= 0)
                break;
        }
        time = qb_min(next ? next->order.rank : INFINITY,
                      qb_maintenance_next_end(maintenance, time));
    }
    reservation->slack = time - round->now;
}

static reservation_t reserve(const qb_round_t *round, const qb_slot_t *head)
{
    const qbid_planner_t *planner = round->planner;
    reservation_t reservation = {
        .promise = INFINITY, .energy = INFINITY, .wake = INFINITY};
    double charged = round->now;
    if (planner->store.capacity > 0) {
        double need = qb_energy(head->power, head->limit);
        reservation.energy = round->energy - need;
        if (!within(need, round->energy))
            reservation.wake = charged =
                time_of_energy(round, -reservation.energy);
    }
    find_start(round, head, charged, &reservation);
    if (planner->kind->daring) {
        double waited = round->now - job_at(round, head->key)->ready;
        reservation.promise = qb_max(
            reservation.slack, PROMISE * qb_planner_patience(planner) - waited);
    }
    return reservation;
}

double qb_round_share(const qb_round_t *round, double share)
{
    double cpus = share * round->in_service / QB_THOUSANDTHS;
    return (double)(int64_t)cpus * QB_THOUSANDTHS;
}

static bool ends_in_time(const reservation_t *reservation, double hope,
                         double limit)
{
    return hope <= reservation->slack && limit <= reservation->promise;
}

static double room_for(const qb_round_t *round,
                       const reservation_t *reservation, bool in_time)
{
    return in_time ? round->cpus : qb_min(round->cpus, reservation->cpus);
}

static void try_to_pass(qb_round_t *round, reservation_t *reservation,
                        const qb_slot_t *slot)
{
    bool in_time = ends_in_time(reservation, slot->hope, slot->limit);
    double room = room_for(round, reservation, in_time);
    if (slot->cpus > room ||
        slot->cpus + qb_round_share(round, slot->headroom) > room)
        return;
    double energy = qb_energy(slot->power, slot->limit);
    if (!(in_time || within(slot->power, reservation->power)) ||
        !within(energy, reservation->energy) || !qb_round_fits(round, slot) ||
        is_decided(round, slot))
        return;
    propose(round, slot);
    if (round->planner->store.capacity > 0)
        reservation->energy -= energy;
    if (!in_time) {
        reservation->cpus -= slot->cpus;
        reservation->power -= slot->power;
    }
}

static void backfill(qb_round_t *round, reservation_t *reservation)
{
    const qb_lineup_t *lineup = &round->planner->by_backfill_rank;
    for (size_t index = 0; index < lineup->used && round->cpus > 0; index++) {
        const qb_block_t *block = &lineup->blocks[index];
        if (block->least_cpus >
            room_for(round, reservation,
                     ends_in_time(reservation, block->least_hope,
                                  block->least_limit)))
            continue;
        const qb_slot_t *slots = qb_lineup_slots(lineup, index);
        for (size_t i = 0; i < block->count; i++)
            try_to_pass(round, reservation, &slots[i]);
    }
}

/* Returns when the head's energy may have arrived, or INFINITY. */
static double fill_machine(qb_round_t *round)
{
    const qbid_planner_t *planner = round->planner;
    if (planner->kind->daring)
        use_drained_machine(round);
    const qb_slot_t *head = NULL;
    if (planner->kind->guarded)
        head = start_in_order(round, &planner->by_age,
                              round->now - qb_planner_patience(planner));

    const qb_slot_t *chosen[QB_MAX_CHOSEN];
    size_t count =
        planner->kind->choose ? planner->kind->choose(round, head, chosen) : 0;
    size_t next = 0;
    for (; !head && next < count; next++) {
        if (qb_round_fits(round, chosen[next]))
            propose(round, chosen[next]);
        else
            head = chosen[next];
    }
    if (!head)
        head = start_in_order(round, &planner->by_head_rank, INFINITY);
    if (!head || round->cpus <= 0)
        return INFINITY;

    reservation_t reservation = reserve(round, head);
    for (; next < count; next++)
        try_to_pass(round, &reservation, chosen[next]);
    backfill(round, &reservation);
    return reservation.wake;
}

/* The next time at which something changes that no event announces. */
static double next_change(const qb_round_t *round)
{
    const qbid_planner_t *planner = round->planner;
    double time =
        qb_min(round->wake, qb_graph_next_expiry(&planner->dependencies));
    if (planner->by_age.count == round->count)
        return time;
    const qb_slot_t *first = qb_lineup_first(&planner->running);
    if (first)
        time = qb_min(time, first->order.rank);
    return qb_min(time,
                  qb_maintenance_next_end(&planner->maintenance, round->now));
}

qbid_status_t qbid_planner_plan(qbid_planner_t *planner, double now,
                                qbid_plan_t *plan, qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(plan, QB_PLAN_SIZE_1_0, "plan", err));
    QB_TRY(qb_check_time(now, "now", err));
    qb_planner_advance(planner, now);
    qb_planner_extend(planner);

    qb_round_t round;
    begin(&round, planner);
    double wake = round.cpus > 0 ? fill_machine(&round) : INFINITY;
    qbid_plan_t ours = {
        .count = (uint32_t)round.count,
        .wake = qb_min(wake, next_change(&round)),
        .keys = planner->proposals,
    };
    withdraw_proposals(&round);
    qb_record_write(plan, &ours, sizeof ours);
    return QBID_OK;
}
