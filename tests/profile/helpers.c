#include "profile/helpers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static qbid_job_t *lent_job;
static qbid_forecast_t *lent_forecast;
static qbid_outcome_t lent_outcome;

/* Made before any test, so that the allocation tests do not count them. */
__attribute__((constructor)) static void make_lent(void)
{
    const char *roomy = "a text as long as any that the tests set";
    if (qbid_job_new(&lent_job, NULL) != QBID_OK ||
        qbid_forecast_new(&lent_forecast, NULL) != QBID_OK ||
        qbid_job_set_text(lent_job, QBID_JOB_USER, roomy, NULL) != QBID_OK ||
        qbid_job_set_text(lent_job, QBID_JOB_ID, roomy, NULL) != QBID_OK)
        abort();
}

__attribute__((destructor)) static void free_lent(void)
{
    qbid_job_free(lent_job);
    qbid_forecast_free(lent_forecast);
}

static void set_unless_zero(qbid_job_number_t field, double value)
{
    if (value != 0)
        assert_ok(qbid_job_set_number(lent_job, field, value, &error));
}

qbid_job_t *job_from(sketch_t sketch)
{
    qbid_job_reset(lent_job);
    assert_ok(qbid_job_set_text(lent_job, QBID_JOB_USER, sketch.user, &error));
    assert_ok(qbid_job_set_text(lent_job, QBID_JOB_ID, sketch.id, &error));
    set_unless_zero(QBID_JOB_WALL_TIME, sketch.request);
    set_unless_zero(QBID_JOB_CPUS, sketch.cpus);
    set_unless_zero(QBID_JOB_TASKS, sketch.tasks);
    if (sketch.memory > 0)
        assert_ok(qbid_job_set_number(lent_job, QBID_JOB_MEMORY, sketch.memory,
                                      &error));
    return lent_job;
}

qbid_forecast_t *shared_forecast(void)
{
    return lent_forecast;
}

int model_count(void)
{
    int count = 0;
    while (qbid_profiler_name((size_t)count))
        count++;
    return count;
}

qbid_profiler_t *make_profiler(const char *model, const char *settings)
{
    qbid_options_t *options = make_options(settings);
    qbid_profiler_t *profiler = NULL;
    assert_ok(qbid_profiler_new(model, options, &profiler, &error));
    qbid_options_free(options);
    return profiler;
}

qbid_profiler_info_t info_of(const qbid_profiler_t *profiler)
{
    qbid_profiler_info_t info = {.size = sizeof info};
    assert_ok(qbid_profiler_info(profiler, &info, &error));
    return info;
}

qbid_ticket_t submit(qbid_profiler_t *profiler, sketch_t job, double now)
{
    qbid_ticket_t ticket = 0;
    assert_ok(qbid_profiler_submit(profiler, job_from(job), now, lent_forecast,
                                   &ticket, &error));
    return ticket;
}

double estimate(const qbid_profiler_t *profiler, sketch_t job, double now)
{
    assert_ok(qbid_profiler_predict(profiler, job_from(job), now, lent_forecast,
                                    &error));
    return qbid_forecast_wall_time(lent_forecast);
}

qbid_outcome_t *ran(double submit, double start, double run_time)
{
    lent_outcome =
        (qbid_outcome_t)QBID_OUTCOME(QBID_COMPLETED, start, start + run_time);
    lent_outcome.present |= QBID_OUTCOME_SUBMIT;
    lent_outcome.submit = submit;
    return &lent_outcome;
}

qbid_outcome_t *unfinished(double submit)
{
    lent_outcome = (qbid_outcome_t){.size = sizeof lent_outcome,
                                    .present = QBID_OUTCOME_SUBMIT,
                                    .ending = QBID_UNFINISHED,
                                    .submit = submit};
    return &lent_outcome;
}

void run_job(qbid_profiler_t *profiler, sketch_t job, double now,
             double run_time)
{
    qbid_ticket_t ticket = submit(profiler, job, now);
    assert_ok(qbid_profiler_finish(profiler, ticket, ran(now, now, run_time),
                                   &error));
}

void assert_same_state(const qbid_profiler_t *a, const qbid_profiler_t *b)
{
    void *a_bytes = NULL, *b_bytes = NULL;
    size_t a_size = 0, b_size = 0;
    assert_ok(qbid_profiler_save(a, &a_bytes, &a_size, &error));
    assert_ok(qbid_profiler_save(b, &b_bytes, &b_size, &error));
    ck_assert_uint_eq(a_size, b_size);
    ck_assert_mem_eq(a_bytes, b_bytes, a_size);
    qbid_free(a_bytes);
    qbid_free(b_bytes);
}

static double draw(qbid_random_t *random, uint64_t count)
{
    return (double)qbid_random_below(random, count);
}

entry_t *make_log(size_t count, uint64_t seed)
{
    static const qbid_ending_t endings[] = {
        QBID_COMPLETED, QBID_COMPLETED, QBID_COMPLETED,   QBID_FAILED,
        QBID_TIMED_OUT, QBID_CANCELLED, QBID_INTERRUPTED, QBID_ENDED};
    entry_t *entries = calloc(count, sizeof *entries);
    ck_assert_ptr_nonnull(entries);
    qbid_random_t random;
    qbid_random_seed(&random, seed, 0);
    double now = 1.7e9;
    for (size_t i = 0; i < count; i++) {
        entry_t *entry = &entries[i];
        double user = draw(&random, 5), kind = draw(&random, 3);
        snprintf(entry->user, sizeof entry->user, "u%d", (int)user);
        snprintf(entry->id, sizeof entry->id, "%u", (unsigned)i);
        entry->request = 3600 * kind;
        entry->cpus = 1 + kind;
        now += 60 * draw(&random, 4);
        double start = now + 300 * draw(&random, 3);
        double usual = 200 * (1 + user) * (1 + kind);
        entry->outcome =
            *ran(now, start, draw(&random, 10) ? usual + draw(&random, 60) : 0);
        entry->outcome.ending = endings[qbid_random_below(&random, 8)];
        entry->outcome.present |= QBID_OUTCOME_CPU_TIME;
        entry->outcome.cpu_time = (entry->outcome.end - start) / 2;
        if (i >= 20 && i % 2) {
            entry->outcome.present |= QBID_OUTCOME_MEMORY;
            entry->outcome.memory = usual * MIB;
        }
    }
    return entries;
}

qbid_job_t *job_of(const entry_t *entry)
{
    return job_from(JOB(entry->user, entry->id, entry->request, entry->cpus));
}

void replay_all(qbid_profiler_t *profiler, const entry_t *entries, size_t count,
                double *marks)
{
    for (size_t i = 0; i < count; i++) {
        assert_ok(qbid_profiler_replay(profiler, job_of(&entries[i]),
                                       &entries[i].outcome, lent_forecast,
                                       &error));
        if (!marks)
            continue;
        marks[i] = qbid_forecast_wall_time(lent_forecast) +
                   M_E * qbid_forecast_bound(lent_forecast) +
                   M_PI * qbid_forecast_cpu_time(lent_forecast) +
                   M_SQRT2 * qbid_forecast_mean(lent_forecast);
        if (entries[i].user[1] == '0' &&
            qbid_profiler_predict_memory(profiler, job_of(&entries[i]),
                                         entries[i].outcome.submit,
                                         lent_forecast, NULL) == QBID_OK)
            marks[i] += qbid_forecast_estimate(lent_forecast) / MIB;
    }
}
