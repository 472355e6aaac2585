#include "market/mechanisms/packing.h"

#include "job/resource.h"

#include <string.h>

/* A quote plays through so many jobs, and past that goes by their work. */
#define MOST_PLAYED 256

/* For the rounding in sums of shares. */
#define FULL (1 + 1e-9)

/* No job is nothing, or its bid for each unit of work would be infinite. */
#define LEAST_SHARE 1e-9

const qb_option_t qb_packing_schema[] = {
    {.name = "multiple-jobs",
     .type = QB_OPTION_SWITCH,
     .offset = offsetof(qb_market_settings_t, multiple_jobs),
     .high = 1,
     .help = "A provider that states its processors runs as many jobs at once "
             "as they, its memory and its GPUs allow."},
    {0},
};

typedef struct qb_packing_use {
    double shares[QB_PACK_RESOURCES];
    double until;
} qb_packing_use_t;

static qb_packing_use_t use_of(const qb_market_machine_t *machine,
                               const qb_market_terms_t *terms)
{
    static const qbid_resource_number_t fields[QB_PACK_RESOURCES] = {
        QBID_RESOURCE_CPUS, QBID_RESOURCE_MEMORY, QBID_RESOURCE_GPUS};
    qb_packing_use_t use = {.shares = {1}};

    for (size_t i = 0; machine->resource && i < QB_PACK_RESOURCES; i++) {
        double capacity = qb_resource_number(machine->resource, fields[i], 0);
        if (capacity > 0)
            use.shares[i] = qb_min(terms->needs[i] / capacity, 1);
    }
    return use;
}

static double largest(const qb_packing_use_t *use)
{
    double share = LEAST_SHARE;

    for (size_t i = 0; i < QB_PACK_RESOURCES; i++)
        share = qb_max(share, use->shares[i]);
    return share;
}

static bool fits(const double *used, const qb_packing_use_t *use)
{
    for (size_t i = 0; i < QB_PACK_RESOURCES; i++)
        if (used[i] + use->shares[i] > FULL)
            return false;
    return true;
}

static void add(double *used, const qb_packing_use_t *use, double sign)
{
    for (size_t i = 0; i < QB_PACK_RESOURCES; i++)
        used[i] = qb_max(used[i] + sign * use->shares[i], 0);
}

double qb_packing_share(const qbid_market_t *market, uint32_t machine,
                        const qb_market_terms_t *terms)
{
    if (!market->settings.multiple_jobs)
        return 1;

    qb_packing_use_t use = use_of(&market->machines[machine], terms);
    return largest(&use);
}

bool qb_packing_has_room(const qb_market_machine_t *machine,
                         const qb_market_terms_t *terms)
{
    qb_packing_use_t use = use_of(machine, terms);
    return fits(machine->used, &use);
}

void qb_packing_take(qb_market_machine_t *machine,
                     const qb_market_terms_t *terms, double sign)
{
    qb_packing_use_t use = use_of(machine, terms);

    if (!machine->running)
        memset(machine->used, 0, sizeof machine->used);
    add(machine->used, &use, sign);
}

/* As on a machine that runs one job, an overdue one takes as long again. */
static double remaining(const qb_market_job_t *job, double now)
{
    double left = job->start + job->terms.duration - now;
    return left >= 0 ? left : now - job->start;
}

/* The jobs that run at some time to come, the last to end first. */
typedef struct qb_packing_play {
    qb_packing_use_t uses[MOST_PLAYED];
    size_t count;
    double used[QB_PACK_RESOURCES];
    double clock;
} qb_packing_play_t;

static void begin(qb_packing_play_t *play, qb_packing_use_t use, double seconds)
{
    size_t place = play->count++;

    use.until = play->clock + seconds;
    for (; place && play->uses[place - 1].until < use.until; place--)
        play->uses[place] = play->uses[place - 1];
    play->uses[place] = use;
    add(play->used, &use, 1);
}

static void wait_for_room(qb_packing_play_t *play, const qb_packing_use_t *use)
{
    while (play->count && !fits(play->used, use)) {
        const qb_packing_use_t *first = &play->uses[--play->count];
        play->clock = qb_max(play->clock, first->until);
        add(play->used, first, -1);
    }
}

double qb_packing_wait(const qbid_market_t *market,
                       const qb_market_machine_t *machine,
                       const qb_market_terms_t *terms, double key)
{
    const qb_market_job_t *jobs = market->jobs;
    qb_packing_use_t own = use_of(machine, terms);
    qb_market_slot_t ahead[MOST_PLAYED];
    size_t count =
        qb_queue_list(&market->queues, machine->queue, key, ahead, MOST_PLAYED);
    size_t running = 0;
    qb_market_position_t position;
    qb_packing_play_t play;

    if (!count && fits(machine->used, &own))
        return 0;
    qb_queue_probe(&market->queues, &machine->queue, 1, key, &position);
    for (qb_market_slot_t slot = machine->running; slot;
         slot = jobs[slot].on_machine.next, running++)
        position.work_ahead +=
            jobs[slot].share * remaining(&jobs[slot], market->now);
    if (running + count >= MOST_PLAYED)
        return position.work_ahead;

    play.count = 0;
    play.clock = 0;
    memset(play.used, 0, sizeof play.used);
    for (qb_market_slot_t slot = machine->running; slot;
         slot = jobs[slot].on_machine.next)
        begin(&play, use_of(machine, &jobs[slot].terms),
              remaining(&jobs[slot], market->now));
    for (size_t i = 0; i < count; i++) {
        qb_packing_use_t use = use_of(machine, &jobs[ahead[i]].terms);
        wait_for_room(&play, &use);
        begin(&play, use, jobs[ahead[i]].terms.duration);
    }
    wait_for_room(&play, &own);
    return play.clock;
}
