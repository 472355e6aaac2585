/* One plan, or one look ahead: what is free, and what has been proposed. */
#ifndef QB_PLAN_ROUND_H
#define QB_PLAN_ROUND_H

#include "plan/types.h"

struct qb_round {
    qbid_planner_t *planner;
    qb_timeline_t *timeline;
    double now;
    uint64_t number; /* Marks what holds for this round only. */
    uint64_t pass;   /* Within one, what is free only falls. */
    bool trial;      /* Its proposals are only looked at. */
    bool meters_power;
    int64_t in_service;    /* Processors. */
    double energy;         /* Joules that are free; INFINITY without a store. */
    double ceiling;        /* The most that the store can give to one job. */
    double kept_energy;    /* For the jobs with reservations. */
    const uint64_t *avoid; /* Nodes that no proposal may take, or NULL. */
    size_t reserved, booked; /* Pending reservations, and those of them made. */
    size_t heads;            /* Jobs that have any. */
    qb_plan_run_t *proposals, **last;
    size_t count;
    double wake;
};

/* The clock has been prepared. */
void qb_round_begin(qb_round_t *round, qbid_planner_t *planner, bool trial);

/* Publishes the proposals, unless it is a trial. False if memory ran out. */
bool qb_round_end(qb_round_t *round);

/* Forgets what did not fit, before a pass in which more may. */
void qb_round_new_pass(qb_round_t *round);

static inline qb_plan_verdict_t *qb_round_verdict(const qb_round_t *round,
                                                  qb_plan_job_t *job)
{
    if (job->verdict.round != round->number)
        job->verdict =
            (qb_plan_verdict_t){.round = round->number, .start = INFINITY};
    return &job->verdict;
}

static inline qb_plan_lane_t *qb_round_lane(const qb_round_t *round,
                                            qb_plan_lane_t *lane)
{
    if (lane->round != round->number) {
        lane->round = round->number;
        lane->reservations = 0;
        lane->closed = false;
        lane->last = round->now;
        lane->backlog = 0;
    }
    return lane;
}

/* Whether a job has a task that has been neither proposed nor set aside. */
static inline bool qb_round_is_open(const qb_round_t *round, qb_plan_job_t *job)
{
    const qb_plan_verdict_t *verdict = qb_round_verdict(round, job);
    return verdict->proposed < job->tasks && !verdict->set_aside;
}

/*
 * What keeps an entry from starting however much is free, or QBID_REASON_NONE.
 * An entry with such a reason holds up no other.
 */
qbid_reason_t qb_round_check(qb_round_t *round, const qb_plan_entry_t *entry);

/* The longest request with which one of a bin's jobs could pass that check. */
double qb_round_longest_request(qb_round_t *round, qb_plan_bin_t *bin);

/* An entry's query, for its optimistic run time. */
qb_query_t qb_round_query(const qb_round_t *round,
                          const qb_plan_entry_t *entry);

/* Whether a query fits now. It books the pending reservations while it does. */
bool qb_round_fits(qb_round_t *round, const qb_query_t *query);

/* Whether the store has the energy for an entry, beside what is kept. */
bool qb_round_has_energy(const qb_round_t *round, const qb_plan_entry_t *entry);

/* Proposes the next task of an open entry, if it passes the check and fits. */
bool qb_round_try(qb_round_t *round, qb_plan_entry_t *entry);

/* Keeps room for an entry, from the time at which its energy is there. */
void qb_round_reserve(qb_round_t *round, qb_plan_entry_t *entry,
                      qb_booking_terms_t terms);

/* Books the reservations that are pending. Their jobs' verdicts get starts. */
void qb_round_book_all(qb_round_t *round);

/* In whole processors, so that a small machine keeps none back. */
int64_t qb_round_share(const qb_round_t *round, double share);

#endif
