/* One simulation: a seed's jobs in one mechanism. */
#ifndef MARKET_RUN_H
#define MARKET_RUN_H

#include "common/csv_writer.h"
#include "market/handles.h"

/* Endings beside those of qbid_ending_t. */
enum {
    ENDING_REFUSED = -1,
    ENDING_OPEN = -2
};

/* A job and what became of it. What never happened is NAN. */
typedef struct entry {
    arrival_t arrival;
    double declared, bid, start, end, paid;
    qbid_ticket_t in_market, in_buyer, in_seller, in_profiler;
    uint64_t job_class;
    const char *refusal;
    uint32_t provider;
    int ending;
    bool explored;
} entry_t;

typedef struct buyer {
    qbid_strategy_t *strategy;
    bool plain; /* Truthful, so it needs neither a context nor the offers. */
    bool listens;
    GQueue waiting; /* A trader's entries in the book, the oldest first. */
} buyer_t;

typedef struct seller {
    qbid_strategy_t *strategy; /* NULL with a posted price. */
    double limit;              /* The least that it takes per hour. */
    double drawn_cost; /* Per hour, if the market knows of no cost; else 0. */
    double price;      /* Its standing ask; NAN without one. */
    qbid_ticket_t ticket; /* That ask's; 0 while it has none to sell. */
} seller_t;

/* The traders that listen to a double auction. */
typedef struct audience {
    GPtrArray *buyers, *sellers;
    qbid_strategy_t **hearing; /* Room for one event's listeners. */
    bool *active;
    double period_end;
} audience_t;

typedef struct run {
    const experiment_t *experiment;
    run_plan_t plan;
    bool is_auction, gives_choice, detailed;
    qbid_market_t *market;
    qbid_job_t *job;
    qbid_offer_t *offers;
    qbid_profiler_t *profiler;
    qbid_forecast_t *forecast;
    buyer_t *buyers;
    seller_t *sellers; /* NULL where providers set no prices. */
    audience_t audience;
    bool heard_news; /* Traders have yet to answer a public event. */
    entry_t *entries;
    size_t open_jobs, running_jobs;
    double last_end, sellers_revised;
    GStringChunk *texts;
    GHashTable *refused_ids, *class_names;
    qbid_error_t err;
} run_t;

/* simulation.c. `report` is called now and then with a count of new jobs. */
run_t *run_new(const experiment_t *experiment, run_plan_t plan);
void run_simulate(run_t *run, void (*report)(void *data, size_t jobs),
                  void *data);
void run_store_learners(const run_t *run, qbid_bundle_t *state);
void run_free(run_t *run);

/* buyers.c */
void buyers_open(run_t *run);
void buyers_submit(run_t *run, size_t index);
void buyers_start(run_t *run, entry_t *entry);
void buyers_finish(run_t *run, entry_t *entry, const qbid_outcome_t *outcome);
void buyer_revise(run_t *run, buyer_t *buyer, const qbid_context_t *context);

/* The oldest entry that a trader has in the book; NULL if it has none. */
entry_t *buyer_oldest_waiting(buyer_t *buyer);

/* sellers.c */
void sellers_open(run_t *run);
void sellers_sell(run_t *run, entry_t *entry, uint64_t provider);
void sellers_finish(run_t *run, entry_t *entry, const qbid_notice_t *notice);
void sellers_revise(run_t *run, const qbid_context_t *context);
void sellers_close(run_t *run);

/* Once an hour, lets sellers that hear no news give up an unsold ask. */
void sellers_reconsider(run_t *run);

/* audience.c */
void audience_open(run_t *run);
void audience_hear(run_t *run, const qbid_event_t *event);
void audience_answer(run_t *run);
void audience_close(run_t *run);

/* The market as a strategy sees it; `job` may be NULL. */
qbid_context_t run_context(run_t *run, const qbid_job_t *job);

/* tally.c: a run's figures, which is all that a shard keeps of it. */
json_t *run_tally(const run_t *run);

/* detail.c: what a report plots of a run. */
json_t *run_detail(const run_t *run);

/* jobs_csv.c */
csv_writer_t jobs_csv_open(const char *path);
void jobs_csv_write(csv_writer_t *csv, const run_t *run);

#endif
