/*
 * The profiler's speed and memory on made-up jobs: each kernel, the growth
 * from a small site to a large one, and the latency of single calls.
 */
#include "bench.h"

#include <qbid/qbid.h>

#include <malloc.h>
#include <math.h>

#define OPEN_JOBS 512
#define SECONDS_BETWEEN_SUBMITS 60
#define KINDS 4

typedef enum call {
    PREDICT,
    SUBMIT,
    FINISH,
    CALLS
} call_t;

typedef struct site {
    size_t jobs, users;
    bool with_memory;        /* Whether outcomes tell of it. */
    float *latencies[CALLS]; /* One for each job, if they are wanted. */
} site_t;

typedef struct open_job {
    qbid_ticket_t ticket;
    qbid_outcome_t outcome;
} open_job_t;

/* NULL if this processor lacks the kernel. */
static qbid_profiler_t *make_profiler(const char *model, const char *kernel)
{
    qbid_options_t *options = NULL;
    qbid_profiler_t *profiler = NULL;
    MUST(qbid_options_new(&options, NULL));
    MUST(qbid_options_set(options, "kernel", kernel, NULL));
    qbid_status_t status = qbid_profiler_new(model, options, &profiler, NULL);
    qbid_options_free(options);
    if (status != QBID_ERR_UNSUPPORTED)
        MUST(status);
    return profiler;
}

/* Each user has a few kinds of job. Returns how long this one will run. */
static double draw_job(const site_t *site, qbid_random_t *random, size_t number,
                       qbid_job_t *job)
{
    unsigned user = (unsigned)qbid_random_below(random, site->users);
    unsigned variant = (unsigned)qbid_random_below(random, KINDS);
    char text[32];
    snprintf(text, sizeof text, "%zu", number);
    MUST(qbid_job_set_text(job, QBID_JOB_ID, text, NULL));
    snprintf(text, sizeof text, "user%u", user);
    MUST(qbid_job_set_text(job, QBID_JOB_USER, text, NULL));
    snprintf(text, sizeof text, "step%c-%zu", 'a' + variant, number % 100);
    MUST(qbid_job_set_text(job, QBID_JOB_NAME, text, NULL));
    double request = 3600.0 * (1 << (user + variant) % 4);
    MUST(qbid_job_set_number(job, QBID_JOB_WALL_TIME, request, NULL));
    MUST(qbid_job_set_number(job, QBID_JOB_CPUS, 1 << variant, NULL));
    double share = (1 + (user * 7 + variant * 3) % 16) / 20.0;
    if (qbid_random_below(random, 10) == 0)
        share /= 100;
    return ceil(request * share * (0.8 + 0.4 * qbid_random_uniform(random)));
}

#define TIMED(site, kind, number, call)                                        \
    do {                                                                       \
        double began = (site)->latencies[kind] ? wall_seconds() : 0;           \
        MUST(call);                                                            \
        if ((site)->latencies[kind])                                           \
            (site)->latencies[kind][number] = (float)(wall_seconds() - began); \
    } while (0)

/* Submits, starts and finishes the jobs. Returns CPU microseconds a job. */
static double run(qbid_profiler_t *profiler, const site_t *site)
{
    qbid_job_t *job = NULL;
    qbid_forecast_t *forecast = NULL;
    MUST(qbid_job_new(&job, NULL));
    MUST(qbid_forecast_new(&forecast, NULL));
    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    open_job_t open_jobs[OPEN_JOBS];

    double start = cpu_seconds();
    for (size_t i = 0; i < site->jobs + OPEN_JOBS; i++) {
        open_job_t *open = &open_jobs[i % OPEN_JOBS];
        if (i >= OPEN_JOBS)
            TIMED(site, FINISH, i - OPEN_JOBS,
                  qbid_profiler_finish(profiler, open->ticket, &open->outcome,
                                       NULL));
        if (i >= site->jobs)
            continue;
        double now = (double)i * SECONDS_BETWEEN_SUBMITS;
        double end = now + draw_job(site, &random, i, job);
        open->outcome = (qbid_outcome_t)QBID_OUTCOME(QBID_COMPLETED, now, end);
        if (site->with_memory) {
            open->outcome.present |= QBID_OUTCOME_MEMORY;
            open->outcome.memory = (end - now) * 0x1p20;
        }
        TIMED(site, SUBMIT, i,
              qbid_profiler_submit(profiler, job, now, forecast, &open->ticket,
                                   NULL));
        MUST(qbid_profiler_start(profiler, open->ticket, 0, now, NULL));
        if (site->latencies[PREDICT]) {
            draw_job(site, &random, i, job);
            TIMED(site, PREDICT, i,
                  qbid_profiler_predict(profiler, job, now, forecast, NULL));
        }
    }
    double spent = cpu_seconds() - start;
    qbid_forecast_free(forecast);
    qbid_job_free(job);
    return spent * 1e6 / (double)site->jobs;
}

static void compare_kernels(const char *model, const char *const *kernels,
                            site_t site)
{
    printf("%s, %zu jobs from %zu users%s\n", model, site.jobs, site.users,
           site.with_memory ? ", with memory" : "");
    double slowest = 0;
    for (const char *const *kernel = kernels; *kernel; kernel++) {
        qbid_profiler_t *profiler = make_profiler(model, *kernel);
        if (!profiler)
            continue;
        double cost = run(profiler, &site);
        slowest = kernel == kernels ? cost : slowest;
        printf("  %-9s %7.1f us a job, %4.1f times the speed of %s\n", *kernel,
               cost, slowest / cost, *kernels);
        qbid_profiler_free(profiler);
    }
}

static double bytes_allocated(void)
{
#if __GLIBC_PREREQ(2, 33)
    struct mallinfo2 info = mallinfo2();
#else
    struct mallinfo info = mallinfo();
#endif
    return (double)(info.uordblks + info.hblkhd);
}

/* Memory is measured by the allocator, not taken from the profiler's word. */
static double measure_growth(site_t site)
{
    double before = bytes_allocated();
    qbid_profiler_t *profiler = make_profiler(NULL, "auto");
    double shared = bytes_allocated() - before;
    double cost = run(profiler, &site);
    qbid_profiler_info_t info = {.size = sizeof info};
    MUST(qbid_profiler_info(profiler, &info, NULL));
    double tickets = (double)(OPEN_JOBS * info.ticket_bytes);
    printf("  %7zu jobs, %5zu users: %5.1f us a job; %.2f MB shared, %.2f KB a "
           "user, %.2f KB a ticket\n",
           site.jobs, site.users, cost, shared / 1e6,
           (bytes_allocated() - before - shared - tickets) / info.users / 1e3,
           (double)info.ticket_bytes / 1e3);
    qbid_profiler_free(profiler);
    return cost;
}

static int compare_floats(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

static void measure_latency(site_t site)
{
    static const char *const names[] = {"predict", "submit", "finish"};
    for (int call = 0; call < CALLS; call++) {
        site.latencies[call] = calloc(site.jobs, sizeof(float));
        MUST(site.latencies[call] ? QBID_OK : QBID_ERR_NOMEM);
    }
    qbid_profiler_t *profiler = make_profiler(NULL, "auto");
    run(profiler, &site);
    printf("Latency in us on the %s kernel, %zu jobs from %zu users\n",
           qbid_profiler_kernel(profiler), site.jobs, site.users);
    for (int call = 0; call < CALLS; call++) {
        float *seconds = site.latencies[call];
        qsort(seconds, site.jobs, sizeof *seconds, compare_floats);
        printf("  %-8s median %5.1f, 99%% %5.1f, 99.9%% %5.1f\n", names[call],
               seconds[site.jobs / 2] * 1e6,
               seconds[site.jobs / 100 * 99] * 1e6,
               seconds[site.jobs / 1000 * 999] * 1e6);
        free(seconds);
    }
    qbid_profiler_free(profiler);
}

int main(void)
{
    static const char *const kernels[] = {"scalar", "portable", "avx2",
                                          "avx512", NULL};
    setvbuf(stdout, NULL, _IOLBF, 0);
    compare_kernels("evolved", kernels, (site_t){2000, 10});
    compare_kernels(qbid_profiler_name(0), kernels + 1, (site_t){50000, 100});
    compare_kernels(qbid_profiler_name(0), kernels + 1,
                    (site_t){50000, 100, true});
    measure_latency((site_t){100000, 400});

    printf("Growth\n");
    double small = measure_growth((site_t){50000, 100});
    measure_growth((site_t){100000, 1000});
    double large = measure_growth((site_t){500000, 10000});
    printf("  A job of the largest costs %.2f times one of the smallest.\n",
           large / small);
    return EXIT_SUCCESS;
}
