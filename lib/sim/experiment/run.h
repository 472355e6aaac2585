/* The state of a market experiment, which its parts share. */
#ifndef QB_EXPERIMENT_RUN_H
#define QB_EXPERIMENT_RUN_H

#include "core/collections/table.h"
#include "core/error.h"
#include "core/numeric.h"
#include "sim/common/groups.h"
#include "sim/replay/model.h"

#include <qbid/experiment.h>
#include <qbid/random.h>

#define QB_EXPERIMENT_MAX_JOBS 16000000

/* Some traders think in trading periods, which no market has. */
#define QB_EXPERIMENT_PERIOD QB_SECONDS_PER_HOUR

/* Each thing drawn has a stream of its own, so that it changes no other. */
enum {
    QB_STREAM_ARRIVALS,
    QB_STREAM_DURATIONS,
    QB_STREAM_VALUATIONS,
    QB_STREAM_OWNERS,
    QB_STREAM_COSTS,
    QB_STREAM_BUYERS,
    QB_STREAM_SELLERS,
    QB_STREAM_PROFILER
};

/* What a job declares when it bids. */
enum {
    QB_DECLARE_ACTUAL,
    QB_DECLARE_REQUESTED,
    QB_DECLARE_FORECAST
};

enum {
    QB_ALLOW_BY_JOBS,
    QB_ALLOW_BY_WORK
};

/* A limit or a count of 0 is none. */
typedef struct qb_experiment_settings {
    int generator, durations;
    uint64_t seed;
    uint32_t count, machines;
    double min_run_time, max_run_time, max_bid, validity, budget;
    double cpus, valuation_spread, allowance, savings;
    int allowance_by;
    bool run_as_requested, baseline, classes;
} qb_experiment_settings_t;

typedef struct qb_experiment_entry {
    qbid_experiment_job_t record;
    qbid_ticket_t in_market, in_buyer, in_seller, in_profiler;
    uint32_t source; /* Its index in the site, the log or the host's jobs. */
    uint32_t seller;
    struct qb_experiment_entry *next_waiting;
} qb_experiment_entry_t;

typedef struct qb_experiment_agent {
    qbid_strategy_t *strategy; /* NULL for a seller with a posted price. */
    bool borrowed, listens;
    bool plain; /* A truthful buyer, which needs no context and no offers. */
    /* A buying trader's jobs in the book, the oldest first. */
    qb_experiment_entry_t *first_waiting, *last_waiting;
    double limit;         /* The least that a seller takes per hour. */
    double drawn_cost;    /* Per hour, if the market knows of no cost. */
    double price;         /* A seller's standing ask; NAN without one. */
    qbid_ticket_t ticket; /* That ask's; 0 while it has none to sell. */
} qb_experiment_agent_t;

typedef struct qb_experiment_side {
    qb_sim_groups_t groups;
    qb_experiment_agent_t *agents;
    size_t count; /* 0 for sellers that set no prices. */
    bool listens; /* Some of them follow the auction. */
} qb_experiment_side_t;

struct qbid_experiment {
    qbid_experiment_setup_t setup; /* Its texts are not kept. */
    qb_experiment_settings_t settings;
    qbid_experiment_info_t info;
    qb_experiment_entry_t *entries;
    qbid_random_t streams[QB_STREAM_OWNERS + 1];
    bool jobs_name_owners;

    const char *mechanism;
    qbid_market_t *market;
    qbid_site_t *own_site;
    bool on_cluster, is_auction, gives_choice, sellers_chosen;
    qb_experiment_side_t buyers, sellers;
    size_t own_strategies;
    qbid_profiler_t *profiler;

    /* Room for one job, and for the listeners to one event. */
    qbid_job_t *job;
    qbid_forecast_t *forecast;
    qbid_offer_t *offers;
    qbid_strategy_t **listeners;
    bool *active;

    size_t open_jobs, running_jobs;
    double last_end, sellers_revised, period_end;
    size_t first_follower; /* Among the sellers of a large auction. */
    bool heard_news;       /* Traders have yet to answer a public event. */
    qb_table_t texts;      /* Of char *, by its hash. */
    qb_table_t refused;    /* The identifiers of the host's refused jobs. */
    qbid_status_t status;
    qbid_error_t err; /* Every call within the experiment writes here. */
};

static inline const qb_workload_job_t *
qb_experiment_logged(const qbid_experiment_t *run,
                     const qb_experiment_entry_t *entry)
{
    return run->setup.site ? run->setup.site->jobs[entry->source].record
                           : &run->setup.workload->jobs[entry->source];
}

/* The processors that a job takes, or 1 where it takes a machine. */
static inline double qb_experiment_width(const qbid_experiment_t *run,
                                         const qb_experiment_entry_t *entry)
{
    if (run->setup.site)
        return run->setup.site->jobs[entry->source].cpus;
    if (!run->on_cluster)
        return 1;
    if (run->setup.workload)
        return qb_workload_cpus(qb_experiment_logged(run, entry));
    return run->setup.jobs ? qbid_job_number(run->setup.jobs[entry->source],
                                             QBID_JOB_CPUS, 1)
                           : 1;
}

/* In a large auction the sellers take turns to follow it, so many at a time. */
#define QB_EXPERIMENT_MOST_FOLLOWERS 64

static inline size_t qb_experiment_followers(const qbid_experiment_t *run)
{
    return run->is_auction && run->sellers.count > QB_EXPERIMENT_MOST_FOLLOWERS
               ? QB_EXPERIMENT_MOST_FOLLOWERS
               : run->sellers.count;
}

static inline qb_experiment_agent_t *
qb_experiment_follower(const qbid_experiment_t *run, size_t index)
{
    index += run->first_follower;
    return &run->sellers.agents[index < run->sellers.count
                                    ? index
                                    : index - run->sellers.count];
}

static inline double qb_experiment_period_end(double time)
{
    return (floor(time / QB_EXPERIMENT_PERIOD) + 1) * QB_EXPERIMENT_PERIOD;
}

/* The market as a strategy sees it; `job` may be NULL. */
static inline qbid_context_t qb_experiment_context(const qbid_experiment_t *run,
                                                   const qbid_job_t *job)
{
    qbid_context_t context = {.size = sizeof context};

    qbid_market_context(run->market, job, &context, NULL);
    if (run->is_auction) {
        double left = qb_experiment_period_end(context.now) - context.now;
        context.present |= QBID_CONTEXT_PERIOD_LEFT;
        context.period_left = qb_clamp(left / QB_EXPERIMENT_PERIOD, 0, 1);
    }
    return context;
}

/* arrivals.c: the jobs. */
extern const char *const qb_experiment_generators[];
qbid_status_t qb_experiment_select_jobs(qbid_experiment_t *run);
bool qb_experiment_is_from_paper(const qbid_experiment_t *run);
void qb_experiment_draw_jobs(qbid_experiment_t *run);

/* Replaces run->job by what is known of a job when it is submitted. */
qbid_status_t qb_experiment_describe(qbid_experiment_t *run,
                                     const qb_experiment_entry_t *entry);

/* agents.c: the market, the strategies and the profiler. */
qbid_status_t qb_experiment_make_handles(qbid_experiment_t *run);

/* cluster.c: what is special to the "cluster" market. */
qbid_status_t qb_experiment_choose_site(qbid_experiment_t *run);
qbid_status_t qb_experiment_add_clusters(qbid_experiment_t *run);
qbid_status_t qb_experiment_give_allowances(qbid_experiment_t *run);

/* buyers.c */
qbid_status_t qb_buyer_submit(qbid_experiment_t *run,
                              qb_experiment_entry_t *entry);
qbid_status_t qb_buyer_start(qbid_experiment_t *run,
                             const qb_experiment_entry_t *entry);
qbid_status_t qb_buyer_finish(qbid_experiment_t *run,
                              const qb_experiment_entry_t *entry,
                              const qbid_outcome_t *outcome);
qbid_status_t qb_buyer_revise(qbid_experiment_t *run,
                              qb_experiment_agent_t *buyer,
                              const qbid_context_t *context);

/* The oldest job that a trader has in the book; NULL if it has none. */
qb_experiment_entry_t *qb_buyer_oldest(qb_experiment_agent_t *buyer);

/* sellers.c */
qbid_status_t qb_seller_ask(qbid_experiment_t *run,
                            qb_experiment_agent_t *seller);
qbid_status_t qb_seller_sell(qbid_experiment_t *run,
                             qb_experiment_entry_t *entry, uint64_t provider);
qbid_status_t qb_seller_finish(qbid_experiment_t *run,
                               const qb_experiment_entry_t *entry,
                               const qbid_notice_t *notice);
qbid_status_t qb_sellers_revise(qbid_experiment_t *run);

#endif
