/*
 * What one user gains in the "cluster" market by not being honest. Everyone
 * paces an allowance with "adaptive". On each seed another of the log's busiest
 * users tries each trick, with the same jobs, valuations and allowance.
 */
#include "bench.h"

#include <qbid/qbid.h>

#include <math.h>

#define HOUR 3600.0
#define DAY 86400.0
#define SEEDS 20
#define BUSIEST 10
#define SPREAD 1.5
#define DAYS_SAVED 30
#define PIECES 4

typedef enum trick {
    HONEST,
    INFLATE,
    OVERBID,
    UNDERSTATE,
    SPLIT_TIME,
    SPLIT_WIDTH,
    TRICKS
} trick_t;

static const char *const trick_names[TRICKS] = {
    [INFLATE] = "States 10 times its valuations",
    [OVERBID] = "Bids 10 times its valuations, unpaced",
    [UNDERSTATE] = "Declares a quarter of its run times",
    [SPLIT_TIME] = "Splits each job into 4 in a chain",
    [SPLIT_WIDTH] = "Splits each job into 4 side by side"};

typedef struct logged_job {
    double submit, run_time, request, cpus, valuation, end;
    uint32_t user;
    qbid_ticket_t tickets[PIECES];
} logged_job_t;

typedef struct study {
    logged_job_t *jobs;
    size_t count, users, *jobs_by_user;
    double cpus;
    qbid_strategy_t **strategies;
    qbid_market_t *market;
    qbid_job_t *job;
} study_t;

static const char *name_of(const char *prefix, size_t number)
{
    static char name[32];
    snprintf(name, sizeof name, "%s%zu", prefix, number);
    return name;
}

static void read_log(study_t *study, const qbid_workload_t *log)
{
    qbid_workload_info_t info = {.size = sizeof info};

    MUST(qbid_workload_info(log, &info, NULL));
    study->cpus = info.cpus;
    study->users = info.user_numbers;
    study->jobs = calloc(info.jobs, sizeof *study->jobs);
    study->jobs_by_user = calloc(study->users, sizeof *study->jobs_by_user);
    study->strategies = calloc(study->users, sizeof(qbid_strategy_t *));
    MUST(study->jobs && study->jobs_by_user && study->strategies
             ? QBID_OK
             : QBID_ERR_NOMEM);
    for (size_t i = 0; i < info.jobs; i++) {
        logged_job_t job = {
            .submit = qbid_workload_number(log, i, QBID_COLUMN_SUBMIT),
            .run_time = qbid_workload_number(log, i, QBID_COLUMN_RUN_TIME),
            .request = qbid_workload_number(log, i, QBID_COLUMN_REQUESTED),
            .cpus = qbid_workload_number(log, i, QBID_COLUMN_CPUS),
            .user = (uint32_t)qbid_workload_number(log, i,
                                                   QBID_COLUMN_USER_NUMBER)};
        if (!(job.run_time > 0 && isfinite(job.request) &&
              job.cpus <= info.cpus))
            continue;
        job.run_time = fmin(job.run_time, job.request);
        study->jobs[study->count++] = job;
        study->jobs_by_user[job.user]++;
    }
}

static void open_market(study_t *study, uint64_t seed)
{
    double start = study->jobs[0].submit;
    double days = (study->jobs[study->count - 1].submit - start) / DAY;
    qbid_resource_t *pool = NULL;
    qbid_random_t random;

    MUST(qbid_market_new("cluster", NULL, &study->market, NULL));
    MUST(qbid_resource_new(&pool, NULL));
    MUST(qbid_resource_set_number(pool, QBID_RESOURCE_CPUS, study->cpus, NULL));
    MUST(qbid_market_add_provider(study->market, pool, NULL));
    qbid_resource_free(pool);
    for (size_t user = 0; user < study->users; user++) {
        qbid_allowances_t *all = qbid_market_allowances(study->market);
        double income = (double)study->jobs_by_user[user] / days;
        MUST(qbid_allowances_set(all, name_of("u", user), income,
                                 DAYS_SAVED * income, start, NULL));
        MUST(qbid_allowances_set_balance(all, name_of("u", user),
                                         DAYS_SAVED * income, 0, start, NULL));
        MUST(qbid_strategy_new("adaptive", NULL, &study->strategies[user],
                               NULL));
    }
    qbid_random_seed(&random, seed, 0);
    for (size_t i = 0; i < study->count; i++)
        study->jobs[i].valuation =
            exp(SPREAD * (qbid_random_normal(&random) - SPREAD / 2));
}

static void advance(study_t *study, double until)
{
    qbid_notice_t notice = {.size = sizeof notice};

    while (qbid_market_advance(study->market, until, &notice, NULL) ==
           QBID_OK) {
        logged_job_t *job = &study->jobs[notice.tag / PIECES];
        if (notice.kind != QBID_NOTICE_ENDED)
            continue;
        job->end = notice.time;
        MUST(qbid_strategy_update(study->strategies[job->user],
                                  job->tickets[notice.tag % PIECES],
                                  notice.outcome, NULL));
    }
}

static void set(study_t *study, qbid_job_number_t field, double value)
{
    MUST(qbid_job_set_number(study->job, field, value, NULL));
}

static void submit(study_t *study, size_t index, trick_t trick, bool bids)
{
    logged_job_t *job = &study->jobs[index];
    double in_time = trick == SPLIT_TIME ? PIECES : 1;
    double in_width = trick == SPLIT_WIDTH ? fmin(PIECES, job->cpus) : 1;
    double valuation = job->valuation * (trick == INFLATE ? 10 : 1) / in_width;

    for (size_t piece = 0; piece < (size_t)(in_time * in_width); piece++) {
        qbid_context_t context = {.size = sizeof context};
        qbid_bid_t bid = {.size = sizeof bid};
        qbid_ticket_t ticket = 0;
        size_t tag = index * PIECES + piece;
        qbid_job_reset(study->job);
        MUST(qbid_job_set_text(study->job, QBID_JOB_USER,
                               name_of("u", job->user), NULL));
        if (trick == SPLIT_TIME)
            MUST(qbid_job_set_text(study->job, QBID_JOB_ID, name_of("", tag),
                                   NULL));
        if (trick == SPLIT_TIME && piece)
            MUST(qbid_job_add_dependency(study->job, name_of("", tag - 1),
                                         NULL));
        set(study, QBID_JOB_CPUS,
            floor((job->cpus + (double)piece * (in_width > 1)) / in_width));
        set(study, QBID_JOB_WALL_TIME, job->request / in_time);
        set(study, QBID_JOB_DURATION,
            job->run_time / in_time / (trick == UNDERSTATE ? 4 : 1));
        set(study, QBID_JOB_VALUATION, valuation);
        MUST(qbid_market_context(study->market, study->job, &context, NULL));
        MUST(qbid_strategy_bid(study->strategies[job->user], study->job,
                               &context, &bid, &job->tickets[piece], NULL));
        bid.price = !bids ? 0 : trick == OVERBID ? 10 * valuation : bid.price;
        MUST(qbid_market_accept(study->market, study->job, &bid,
                                QBID_ANY_PROVIDER, tag, &ticket, NULL));
        MUST(qbid_market_complete_after(study->market, ticket,
                                        job->run_time / in_time, NULL));
    }
}

/* The user's true valuations times the hours that their jobs lost. */
static double weighted_wait(study_t *study, uint64_t seed, size_t user,
                            trick_t trick, bool bids)
{
    double sum = 0;

    open_market(study, seed);
    for (size_t i = 0; i < study->count; i++) {
        advance(study, study->jobs[i].submit);
        submit(study, i, study->jobs[i].user == user ? trick : HONEST, bids);
    }
    advance(study, INFINITY);
    for (const logged_job_t *job = study->jobs;
         job < study->jobs + study->count; job++)
        if (job->user == user)
            sum += job->valuation * (job->end - job->submit - job->run_time) /
                   HOUR;
    for (size_t i = 0; i < study->users; i++)
        qbid_strategy_free(study->strategies[i]);
    qbid_market_free(study->market);
    return sum;
}

static size_t user_of_rank(const study_t *study, size_t rank)
{
    const size_t *jobs = study->jobs_by_user;

    for (size_t user = 0; user < study->users; user++) {
        size_t busier = 0;
        for (size_t other = 0; other < study->users; other++)
            busier += jobs[other] > jobs[user] ||
                      (jobs[other] == jobs[user] && other < user);
        if (busier == rank)
            return user;
    }
    return 0;
}

/* Gains are by the geometric mean of the ratios, with its 95% interval. */
static void print_gain(const qbid_sample_t *ratios)
{
    double mean = qbid_sample_mean(ratios), margin = qbid_sample_margin(ratios);

    if (!ratios->count)
        printf(" |");
    else
        printf(" %+.0f%% (%+.0f to %+.0f) |", 100 * (1 - exp(mean)),
               100 * (1 - exp(mean + margin)), 100 * (1 - exp(mean - margin)));
}

static void measure(const qbid_workload_t *workload)
{
    qbid_sample_t ratios[TRICKS][2] = {{{0}}};
    study_t study = {0};

    read_log(&study, workload);
    MUST(qbid_job_new(&study.job, NULL));
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        size_t user = user_of_rank(&study, seed % BUSIEST);
        /* Without bids, only the user differs between seeds. */
        for (int bids = seed > BUSIEST; bids < 2; bids++) {
            double honest = weighted_wait(&study, seed, user, HONEST, bids);
            for (trick_t trick = bids ? INFLATE : UNDERSTATE; trick < TRICKS;
                 trick++)
                qbid_sample_add(
                    &ratios[trick][bids],
                    log(weighted_wait(&study, seed, user, trick, bids) /
                        honest));
        }
    }
    printf("| The user | Gain with bids | Gain when nobody bids "
           "|\n|---|--:|--:|\n");
    for (trick_t trick = INFLATE; trick < TRICKS; trick++) {
        printf("| %s |", trick_names[trick]);
        print_gain(&ratios[trick][1]);
        print_gain(&ratios[trick][0]);
        putchar('\n');
    }
    qbid_job_free(study.job);
    free(study.jobs);
    free(study.jobs_by_user);
    free(study.strategies);
}

int main(int argc, char **argv)
{
    const char *data = getenv("QBID_DATA");
    qbid_workload_t *workload = NULL;
    qbid_error_t err;
    char path[4096];

    snprintf(path, sizeof path, "%s/swf/KTH-SP2-1996-2.1-cln.swf.gz",
             data ? data : ".");
    if (qbid_workload_load(argc > 1 ? argv[1] : path, NULL, &workload, &err)) {
        printf("Skipped: %s\n", err.message);
        return EXIT_SUCCESS;
    }
    measure(workload);
    qbid_workload_free(workload);
    return EXIT_SUCCESS;
}
