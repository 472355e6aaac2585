/*
 * The baseline of Tsafrir, Etsion and Feitelson: the mean of the user's two
 * most recently finished jobs, however they ended.
 */
#include "core/error.h"
#include "core/numeric.h"
#include "core/text/text.h"
#include "profile/models/point.h"

#define KEPT 2

typedef struct {
    qbid_evidence_t jobs[KEPT]; /* The latest first. */
    double cpu_times[KEPT];     /* Negative if unknown. */
    size_t count;
    double margin;
} qb_last2_history_t;

static qbid_status_t create(const qb_profile_model_setup_t *setup,
                            void **shared, qb_profile_model_sizes_t *sizes,
                            qbid_error_t *err)
{
    (void)setup, (void)shared, (void)err;
    sizes->user = sizeof(qb_last2_history_t);
    return QBID_OK;
}

/* A request is trusted over a single job. */
static size_t jobs_used(const qb_last2_history_t *history,
                        const qb_profile_query_t *query)
{
    return history->count < KEPT && query->request > 0 ? 0 : history->count;
}

static void predict(const void *shared, const void *user,
                    const qb_profile_query_t *query, qbid_forecast_t *forecast)
{
    (void)shared;
    const qb_last2_history_t *history = user;
    size_t used = jobs_used(history, query);
    double run_time = 0, cpu_time = 0, booked = 0;
    for (size_t i = 0; i < used; i++) {
        run_time += history->jobs[i].run_time;
        if (history->cpu_times[i] >= 0) {
            cpu_time += history->cpu_times[i];
            booked += history->jobs[i].run_time * history->jobs[i].cpus;
        }
    }
    double guess = query->request > 0 ? query->request : QB_PROFILE_FIRST_GUESS;
    double efficiency = cpu_time < booked ? cpu_time / booked : 1;
    qb_profile_point_forecast(query, used ? run_time / (double)used : guess,
                              efficiency * query->cpus, history->margin,
                              forecast);
}

static size_t list_evidence(const void *shared, const void *user,
                            const qb_profile_query_t *query,
                            qbid_evidence_t evidence[QBID_MAX_EVIDENCE])
{
    (void)shared;
    const qb_last2_history_t *history = user;
    size_t used = jobs_used(history, query);
    for (size_t i = 0; i < used; i++) {
        evidence[i] = history->jobs[i];
        evidence[i].weight = 1 / (double)used;
    }
    return used;
}

static void finish(const qb_profile_blocks_t *blocks,
                   const qb_profile_result_t *result)
{
    qb_last2_history_t *history = blocks->user;
    qb_profile_margin_learn(&history->margin, result);

    /* An outcome that comes late takes its place by its end. */
    size_t place = 0;
    while (place < history->count && history->jobs[place].end > result->end)
        place++;
    if (place == KEPT)
        return;
    history->count += history->count < KEPT;
    if (place == 0) {
        history->jobs[1] = history->jobs[0];
        history->cpu_times[1] = history->cpu_times[0];
    }
    qbid_evidence_t *job = &history->jobs[place];
    *job = (qbid_evidence_t){.ending = (int32_t)result->ending,
                             .end = result->end,
                             .run_time = result->actual,
                             .requested = result->request,
                             .cpus = result->cpus};
    qb_format(job->id, sizeof job->id, "%s", result->id);
    history->cpu_times[place] = result->cpu_time;
}

static void write_user(const void *shared, const void *user,
                       qb_writer_t *writer)
{
    (void)shared;
    const qb_last2_history_t *history = user;
    qb_put_f64(writer, history->margin);
    qb_put_u32(writer, (uint32_t)history->count);
    for (size_t i = 0; i < history->count; i++) {
        const qbid_evidence_t *job = &history->jobs[i];
        qb_put_text(writer, job->id);
        qb_put_u8(writer, (uint8_t)job->ending);
        qb_put_f64(writer, job->end);
        qb_put_f64(writer, job->run_time);
        qb_put_f64(writer, job->requested);
        qb_put_f64(writer, job->cpus);
        qb_put_f64(writer, history->cpu_times[i]);
    }
}

static void read_user(const void *shared, void *user, qb_reader_t *reader)
{
    (void)shared;
    qb_last2_history_t *history = user;
    history->margin = qb_profile_get_margin(reader);
    history->count = qb_get_count(reader, sizeof(double), KEPT);
    for (size_t i = 0; i < history->count; i++) {
        qbid_evidence_t *job = &history->jobs[i];
        qb_format(job->id, sizeof job->id, "%s", qb_get_text(reader));
        job->ending = qb_get_u8(reader);
        job->end = qb_get_f64(reader);
        job->run_time = qb_get_f64(reader);
        job->requested = qb_get_f64(reader);
        job->cpus = qb_get_f64(reader);
        history->cpu_times[i] = qb_get_f64(reader);
        qb_require(reader,
                   qbid_ending_name((qbid_ending_t)job->ending) &&
                       qb_min(job->run_time, job->cpus) > 0 &&
                       qb_max(job->run_time, job->cpus) <= QB_MAX_MAGNITUDE,
                   "a finished job is impossible");
    }
}

const qb_profile_model_t qb_last2_model = {.name = "last2",
                                           .create = create,
                                           .predict = predict,
                                           .evidence = list_evidence,
                                           .finish = finish,
                                           .write_user = write_user,
                                           .read_user = read_user};
