/*
 * Evolves the order of some waiting jobs towards the highest satisfaction that
 * their users' models predict. The rest is as in `default`.
 */
#include "cluster/timeline/placement.h"
#include "core/collections/hash.h"
#include "core/numeric.h"
#include "plan/kinds/kinds.h"
#include "plan/kinds/timetable.h"
#include "plan/queue/order.h"
#include "plan/round/backfill.h"
#include "plan/round/scan.h"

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

typedef struct qb_plan_candidate {
    qb_plan_entry_t *entry;
    double run_time;
    bool modelled;           /* Whether its user has reported. */
    double worth[QB_DELAYS]; /* If it starts after each of qb_delays. */
} qb_plan_candidate_t;

typedef struct qb_plan_search {
    qb_round_t *round;
    qb_timetable_t table;
    size_t count;
    qb_plan_candidate_t candidates[QB_PLAN_MAX_CHOSEN];
} qb_plan_search_t;

/* A permutation of the candidates. */
typedef struct qb_plan_genome {
    uint8_t order[QB_PLAN_MAX_CHOSEN];
    double fitness;
} qb_plan_genome_t;

static bool is_candidate(const qb_plan_search_t *search,
                         const qb_plan_job_t *job)
{
    for (size_t i = 0; i < search->count; i++)
        if (search->candidates[i].entry->job == job)
            return true;
    return false;
}

/* Tiers, priorities and fair share stand above the search. */
static bool ranks_with_first(const qb_plan_search_t *search,
                             const qb_plan_entry_t *entry)
{
    if (search->count == 0)
        return true;
    qb_tree_key_t first = qb_order_priority_key(search->candidates[0].entry);
    return qb_order_is_level(entry, &first);
}

/* Looks at the first jobs in one order. */
static void gather(qb_plan_search_t *search, qb_plan_order_t order, size_t most)
{
    qb_round_t *round = search->round;
    qb_scan_t scan = qb_scan_in_order(round, order, qb_scan_permitted);
    qb_plan_entry_t *entry = NULL;
    for (size_t seen = 0; seen < QB_PLAN_MAX_CHOSEN && search->count < most &&
                          (entry = qb_scan_next(&scan));) {
        if (!qb_round_is_open(round, entry->job) ||
            qb_round_check(round, entry))
            continue;
        seen++;
        if (!entry->job->verdict.reserved &&
            !is_candidate(search, entry->job) &&
            ranks_with_first(search, entry))
            search->candidates[search->count++].entry = entry;
    }
}

static bool has_choice(const qb_plan_search_t *search)
{
    for (size_t i = 0; i < search->count; i++) {
        const qb_plan_entry_t *entry = search->candidates[i].entry;
        qb_query_t query = qb_round_query(search->round, entry);
        if (qb_round_has_energy(search->round, entry) &&
            qb_placement_now(search->round->timeline, &query, NULL, NULL))
            return true;
    }
    return false;
}

static void appraise(const qb_plan_search_t *search,
                     qb_plan_candidate_t *candidate)
{
    const qbid_planner_t *planner = search->round->planner;
    const qb_plan_job_t *job = candidate->entry->job;
    const qb_population_t *model =
        qb_models_find(&planner->models, candidate->entry->owner->user->hash);
    double now = search->round->now;
    double offset = qb_zone_local(&planner->host.zone, now) - now;
    double typical = job->forecast.wall_time;
    candidate->modelled = model != NULL;
    candidate->run_time = job->forecast.mean;
    /* Waiting longer never counts as better, whatever a model says. */
    double satisfaction = 1;
    for (size_t i = 0; i < QB_DELAYS; i++) {
        double start = now + qb_delays[i];
        qb_plan_outcome_t outcome = {
            .wait = start - job->history.submit,
            .run_time = typical,
            .lateness = start + typical - job->deadline,
            .local_end = start + typical + offset,
        };
        satisfaction =
            qb_min(satisfaction, qb_models_predict(&planner->models, model,
                                                   &job->score, &outcome));
        candidate->worth[i] = satisfaction;
    }
}

static double worth_after(const qb_plan_candidate_t *candidate, double delay)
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

static bool is_patient(const qb_plan_candidate_t *candidate)
{
    return candidate->modelled && candidate->run_time > LONG_RUN &&
           candidate->worth[0] - worth_after(candidate, PATIENT_WAIT) <
               SMALL_LOSS;
}

/* An order alone can do nothing for a job that finds the machine full. */
static void set_aside_patient_jobs(qb_plan_search_t *search)
{
    qb_round_t *round = search->round;
    int64_t kept_free = qb_round_share(round, KEPT_FREE);
    int64_t spare = qb_timeline_spare_cpus(round->timeline);
    int64_t free = spare;
    size_t kept = 0;
    for (size_t i = 0; i < search->count; i++) {
        const qb_plan_candidate_t *candidate = &search->candidates[i];
        int64_t cpus = candidate->entry->shape->demand.needs[0].total;
        if (kept_free > 0 && cpus <= spare && free - cpus < kept_free &&
            is_patient(candidate)) {
            candidate->entry->job->verdict.set_aside = true;
            round->wake = qb_min(round->wake, round->now + SECOND_LOOK);
            continue;
        }
        if (cpus <= free)
            free -= cpus;
        search->candidates[kept++] = *candidate;
    }
    search->count = kept;
}

static void evaluate(const qb_plan_search_t *search, qb_plan_genome_t *genome)
{
    qb_timetable_t table = search->table;
    genome->fitness = 0;
    for (size_t i = 0; i < search->count; i++) {
        const qb_plan_candidate_t *candidate =
            &search->candidates[genome->order[i]];
        double delay =
            qb_timetable_book(&table, candidate->entry, candidate->run_time);
        genome->fitness += worth_after(candidate, delay);
    }
}

/* Moves one job to another place. */
static void mutate(qb_plan_genome_t *genome, size_t count,
                   qbid_random_t *random)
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
static qb_plan_genome_t evolve(const qb_plan_search_t *search)
{
    const qbid_planner_t *planner = search->round->planner;
    /* Seeded by the moment, so that asking twice gives the same plan. */
    qbid_random_t random;
    qbid_random_seed(&random, planner->settings.seed,
                     qb_hash_number(planner->serial, planner->now));
    qb_plan_genome_t parent = {0};
    for (size_t i = 0; i < search->count; i++)
        parent.order[i] = (uint8_t)i;
    evaluate(search, &parent);
    size_t budget = 2 * search->count * (search->count - 1);
    if (budget > planner->settings.evaluations)
        budget = planner->settings.evaluations;
    for (size_t spent = 1; spent < budget; spent++) {
        qb_plan_genome_t child = parent;
        mutate(&child, search->count, &random);
        evaluate(search, &child);
        if (child.fitness > parent.fitness + QB_ROUNDING_SLACK)
            parent = child;
    }
    return parent;
}

static size_t choose(qb_round_t *round,
                     qb_plan_entry_t *chosen[QB_PLAN_MAX_CHOSEN])
{
    const qbid_planner_t *planner = round->planner;
    qb_plan_search_t search;
    search.round = round;
    search.count = 0;
    /* The jobs behind an overdue one still have an order in which to pass it.
     */
    qb_scan_open_lanes(round);
    gather(&search, QB_ORDER_PRIORITY, 2 * QB_PLAN_MAX_CHOSEN / 3);
    gather(&search, QB_ORDER_AGE, QB_PLAN_MAX_CHOSEN);
    qb_backfill_close_lanes(round);
    if (!has_choice(&search))
        return 0;
    qb_timetable_init(&search.table, round);
    const qb_plan_entry_t *head =
        round->reserved ? planner->pending[0].entry : NULL;
    if (head)
        qb_timetable_book(&search.table, head, head->job->forecast.mean);
    for (size_t i = 0; i < search.count; i++)
        appraise(&search, &search.candidates[i]);
    if (!head && planner->counts[QB_PLAN_RUNNING] + round->count > 0)
        set_aside_patient_jobs(&search);
    qb_plan_genome_t best = evolve(&search);
    for (size_t i = 0; i < search.count; i++)
        chosen[i] = search.candidates[best.order[i]].entry;
    return search.count;
}

static const qb_option_t schema[] = {
    {"evaluations", QB_OPTION_COUNT, QB_PLAN_SETTING(evaluations), 64, 1, 1e5,
     "Orders of the waiting jobs that one plan may try."},
    {0},
};

const qb_plan_kind_t qb_satisfaction_planner = {
    .name = "satisfaction",
    .schema = schema,
    .guarded = true,
    .aggressive = true,
    .plan = qb_backfill_plan,
    .rank = qb_default_rank,
    .expect = qb_default_expect,
    .choose = choose,
};
