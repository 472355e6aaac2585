/*
 * Evolves the order of some waiting jobs towards the highest satisfaction that
 * their users' models predict. The rest is as in `default`.
 */
#include "core/hash.h"
#include "core/numeric.h"
#include "plan/timetable.h"

#include <string.h>

/*
 * A job is patient if it runs longer than LONG_RUN, and a delay of PATIENT_WAIT
 * costs its user less than SMALL_LOSS. It then leaves KEPT_FREE of the machine
 * to the impatient jobs that have yet to arrive, and is looked at again after
 * SECOND_LOOK.
 */
#define LONG_RUN 1800.0
#define PATIENT_WAIT 7200.0
#define SMALL_LOSS 0.15
#define KEPT_FREE 0.1
#define SECOND_LOOK 1800.0

typedef struct candidate {
    const qb_slot_t *slot;
    double run_time;
    bool modelled;           /* Whether its user has reported. */
    double worth[QB_DELAYS]; /* If it starts after each of qb_delays. */
} candidate_t;

typedef struct search {
    qb_round_t *round;
    qb_timetable_t table;
    size_t count;
    candidate_t candidates[QB_MAX_CHOSEN];
} search_t;

/* A permutation of the candidates. */
typedef struct genome {
    uint8_t order[QB_MAX_CHOSEN];
    double fitness;
} genome_t;

static const qb_planned_job_t *job_of(const search_t *search,
                                      const qb_slot_t *slot)
{
    return qb_table_find(&search->round->planner->jobs, slot->key);
}

static bool is_candidate(const search_t *search, const qb_slot_t *slot)
{
    for (size_t i = 0; i < search->count; i++)
        if (search->candidates[i].slot->key == slot->key)
            return true;
    return false;
}

/* Looks at the first jobs of a lineup. The policy's priorities stand. */
static void gather(search_t *search, const qb_lineup_t *lineup,
                   const qb_slot_t *head, size_t most)
{
    qb_cursor_t cursor = {0};
    for (size_t seen = 0; seen < QB_MAX_CHOSEN && search->count < most;
         seen++) {
        const qb_slot_t *slot = qb_round_next(search->round, lineup, &cursor);
        if (!slot)
            return;
        if ((head && slot->key == head->key) || is_candidate(search, slot))
            continue;
        if (search->count == 0 ||
            job_of(search, slot)->merit.standing ==
                search->candidates[0].slot->order.standing)
            search->candidates[search->count++].slot = slot;
    }
}

static bool has_choice(const search_t *search)
{
    for (size_t i = 0; i < search->count; i++)
        if (qb_round_fits(search->round, search->candidates[i].slot))
            return true;
    return false;
}

static void appraise(const search_t *search, candidate_t *candidate)
{
    const qbid_planner_t *planner = search->round->planner;
    const qb_planned_job_t *job = job_of(search, candidate->slot);
    const qb_population_t *model = qb_models_find(&planner->models, job->user);
    double now = search->round->now;
    double offset = qb_zone_local(&planner->zone, now) - now;
    double typical = job->forecast.wall_time;
    candidate->modelled = model != NULL;
    candidate->run_time = job->forecast.mean;
    /* Waiting longer never counts as better, whatever a model says. */
    double satisfaction = 1;
    for (size_t i = 0; i < QB_DELAYS; i++) {
        double start = now + qb_delays[i];
        qb_experience_t experience = {
            .wait = start - job->submit,
            .run_time = typical,
            .lateness = start + typical - job->deadline,
            .local_end = start + typical + offset,
        };
        satisfaction =
            qb_min(satisfaction, qb_models_predict(&planner->models, model,
                                                   &job->merit, &experience));
        candidate->worth[i] = satisfaction;
    }
}

static double worth_after(const candidate_t *candidate, double delay)
{
    size_t next = 1;
    while (next < QB_DELAYS - 1 && qb_delays[next] < delay)
        next++;
    double along = qb_min((delay - qb_delays[next - 1]) /
                              (qb_delays[next] - qb_delays[next - 1]),
                          1);
    return (1 - along) * candidate->worth[next - 1] +
           along * candidate->worth[next];
}

static bool is_patient(const candidate_t *candidate)
{
    return candidate->modelled && candidate->run_time > LONG_RUN &&
           candidate->worth[0] - worth_after(candidate, PATIENT_WAIT) <
               SMALL_LOSS;
}

/* An order alone can do nothing for a job that finds the machine full. */
static void set_aside_patient_jobs(search_t *search)
{
    qb_round_t *round = search->round;
    double kept_free = qb_round_share(round, KEPT_FREE);
    double free = round->cpus;
    size_t kept = 0;
    for (size_t i = 0; i < search->count; i++) {
        const candidate_t *candidate = &search->candidates[i];
        double cpus = candidate->slot->cpus;
        if (kept_free > 0 && cpus <= round->cpus && free - cpus < kept_free &&
            is_patient(candidate)) {
            qb_round_set_aside(round, candidate->slot,
                               round->now + SECOND_LOOK);
            continue;
        }
        if (cpus <= free)
            free -= cpus;
        search->candidates[kept++] = *candidate;
    }
    search->count = kept;
}

static void evaluate(const search_t *search, genome_t *genome)
{
    qb_timetable_t table = search->table;
    genome->fitness = 0;
    for (size_t i = 0; i < search->count; i++) {
        const candidate_t *candidate = &search->candidates[genome->order[i]];
        double delay =
            qb_timetable_book(&table, candidate->slot, candidate->run_time);
        genome->fitness += worth_after(candidate, delay);
    }
}

/* Moves one job to another place. */
static void mutate(genome_t *genome, size_t count, qbid_random_t *random)
{
    uint8_t *order = genome->order;
    size_t from = (size_t)qbid_random_below(random, count);
    size_t to = (size_t)qbid_random_below(random, count - 1);
    to += to >= from;
    uint8_t moved = order[from];
    if (from < to)
        memmove(order + from, order + from + 1, to - from);
    else
        memmove(order + to + 1, order + to, from - to);
    order[to] = moved;
}

/* A (1+1) evolution strategy, which starts from the order of `default`. */
static genome_t evolve(const search_t *search)
{
    const qbid_planner_t *planner = search->round->planner;
    /* Seeded by the moment, so that asking twice gives the same plan. */
    qbid_random_t random;
    qbid_random_seed(&random, planner->settings.seed,
                     qb_hash_number(planner->serial, planner->now));
    genome_t parent = {0};
    for (size_t i = 0; i < search->count; i++)
        parent.order[i] = (uint8_t)i;
    evaluate(search, &parent);
    size_t budget = 2 * search->count * (search->count - 1);
    if (budget > planner->settings.evaluations)
        budget = planner->settings.evaluations;
    for (size_t spent = 1; spent < budget; spent++) {
        genome_t child = parent;
        mutate(&child, search->count, &random);
        evaluate(search, &child);
        if (child.fitness > parent.fitness + QB_ROUNDING_SLACK)
            parent = child;
    }
    return parent;
}

static size_t choose(qb_round_t *round, const qb_slot_t *head,
                     const qb_slot_t *chosen[QB_MAX_CHOSEN])
{
    search_t search;
    search.round = round;
    search.count = 0;
    gather(&search, &round->planner->by_head_rank, head, 2 * QB_MAX_CHOSEN / 3);
    gather(&search, &round->planner->by_age, head, QB_MAX_CHOSEN);
    if (!has_choice(&search))
        return 0;
    qb_timetable_init(&search.table, round);
    if (head)
        qb_timetable_book(&search.table, head,
                          job_of(&search, head)->forecast.mean);
    for (size_t i = 0; i < search.count; i++)
        appraise(&search, &search.candidates[i]);
    if (!head && round->planner->running.count > 0)
        set_aside_patient_jobs(&search);
    genome_t best = evolve(&search);
    for (size_t i = 0; i < search.count; i++)
        chosen[i] = search.candidates[best.order[i]].slot;
    return search.count;
}

static const qb_option_t schema[] = {
    {"evaluations", QB_OPTION_COUNT, QB_PLAN_SETTING(evaluations), 64, 1, 1e5,
     "Orders of the waiting jobs that one plan may try."},
    {0},
};

const qb_planner_kind_t qb_satisfaction_planner = {
    .name = "satisfaction",
    .schema = schema,
    .guarded = true,
    .daring = true,
    .place = qb_default_place,
    .expect = qb_default_expect,
    .choose = choose,
};
