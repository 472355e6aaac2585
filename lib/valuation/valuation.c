/* A user's latest decisions on offers, and the valuation that they imply. */
#include "core/collections/array.h"
#include "core/collections/table.h"
#include "core/error.h"
#include "core/numeric.h"
#include "core/options/schema.h"
#include "core/record.h"
#include "core/state/container.h"
#include "core/state/table_codec.h"
#include "valuation/posterior.h"

#include <stdlib.h>

#define SAVED_BOUND_SIZE 9
#define MOST_SOURCES 10000
#define LEAST_RATE (1 / QB_MAX_MAGNITUDE)

struct qbid_valuation {
    double guess, spread;
    uint32_t memory;
    qb_valuation_bound_t *bounds; /* A ring, once `memory` of them are there. */
    size_t count, capacity, oldest;
    qb_table_t sources; /* Keys alone, the oldest first. */
};

static const qb_option_t schema[] = {
    {"guess", QB_OPTION_NUMBER, offsetof(qbid_valuation_t, guess), 0, 0,
     QB_MAX_MAGNITUDE,
     "the user's own rough valuation in money per hour, or 0 to start from the "
     "offers",
     NULL},
    {"spread", QB_OPTION_NUMBER, offsetof(qbid_valuation_t, spread), 10, 1.01,
     1e6, "the guess is right to within this factor, 19 times in 20", NULL},
    {"memory", QB_OPTION_COUNT, offsetof(qbid_valuation_t, memory), 100000, 1,
     1e6, "how many of the latest decisions count", NULL},
    {0},
};

qbid_status_t qbid_valuation_option(size_t index, qbid_option_info_t *info,
                                    qbid_error_t *err)
{
    const qb_option_t *only = schema;
    return qb_options_describe(&only, 1, index, info, err);
}

qbid_status_t qbid_valuation_new(const qbid_options_t *options,
                                 qbid_valuation_t **out, qbid_error_t *err)
{
    qbid_valuation_t settings = {0};
    if (!out)
        return qb_fail_null(err);
    QB_TRY(
        qb_options_apply(options, &(qb_settings_t){schema, &settings}, 1, err));
    qbid_valuation_t *valuation = malloc(sizeof *valuation);
    if (!valuation)
        return qb_fail_memory(err);
    *valuation = settings;
    qb_table_init(&valuation->sources, 0);
    *out = valuation;
    return QBID_OK;
}

void qbid_valuation_free(qbid_valuation_t *valuation)
{
    if (!valuation)
        return;
    qb_table_release(&valuation->sources);
    free(valuation->bounds);
    free(valuation);
}

qbid_status_t qbid_valuation_observe(qbid_valuation_t *valuation,
                                     double time_saved, double extra_cost,
                                     bool accepted, qbid_error_t *err)
{
    if (!valuation)
        return qb_fail_null(err);
    QB_TRY(qb_check_finite(time_saved, "time saved", err));
    QB_TRY(qb_check_finite(extra_cost, "extra cost", err));
    if (time_saved == 0 || extra_cost == 0 ||
        (time_saved > 0) != (extra_cost > 0))
        return QBID_DONE;

    qb_valuation_bound_t bound = {
        .rate = qb_clamp(extra_cost * QB_SECONDS_PER_HOUR / time_saved,
                         LEAST_RATE, QB_MAX_MAGNITUDE),
        .is_above = accepted == (time_saved > 0),
    };
    if (valuation->count == valuation->memory) {
        valuation->bounds[valuation->oldest] = bound;
        valuation->oldest = (valuation->oldest + 1) % valuation->count;
        return QBID_OK;
    }
    if (!qb_reserve(valuation->bounds, valuation->capacity,
                    valuation->count + 1))
        return qb_fail_memory(err);
    valuation->bounds[valuation->count++] = bound;
    return QBID_OK;
}

bool qbid_valuation_has_source(const qbid_valuation_t *valuation, uint64_t key)
{
    return valuation && qb_table_find(&valuation->sources, key);
}

qbid_status_t qbid_valuation_add_source(qbid_valuation_t *valuation,
                                        uint64_t key, qbid_error_t *err)
{
    if (!valuation)
        return qb_fail_null(err);
    qb_table_t *sources = &valuation->sources;
    if (!qb_table_find(sources, key) && !qb_table_add(sources, key))
        return qb_fail_memory(err);
    if (sources->count > MOST_SOURCES)
        qb_table_remove(sources, qb_table_oldest(sources));
    return QBID_OK;
}

static qb_valuation_prior_t prior_of(const qbid_valuation_t *valuation)
{
    const double deviations_for_95_percent = 1.959964;
    qb_valuation_prior_t prior = {0, qb_log(valuation->spread) /
                                         deviations_for_95_percent};
    if (valuation->guess > 0) {
        prior.mean = qb_log(qb_max(valuation->guess, LEAST_RATE));
        return prior;
    }
    for (size_t i = 0; i < valuation->count; i++)
        prior.mean += qb_log(valuation->bounds[i].rate);
    prior.mean /= (double)valuation->count;
    return prior;
}

qbid_status_t qbid_valuation_estimate(const qbid_valuation_t *valuation,
                                      qbid_estimate_t *estimate,
                                      qbid_error_t *err)
{
    if (!valuation)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(estimate, QB_ESTIMATE_SIZE_1_0, "estimate", err));
    if (!valuation->count && valuation->guess == 0)
        return QBID_DONE;

    qbid_estimate_t ours = {.decisions = (uint32_t)valuation->count};
    qb_valuation_posterior(valuation->bounds, valuation->count,
                           prior_of(valuation), &ours);
    for (size_t i = 0; i < valuation->count; i++) {
        const qb_valuation_bound_t *bound = &valuation->bounds[i];
        ours.above += bound->is_above;
        ours.agreeing += bound->is_above == (ours.valuation > bound->rate);
    }
    qb_record_write(estimate, &ours, sizeof ours);
    return QBID_OK;
}

static void write_state(const void *handle, qb_writer_t *writer)
{
    const qbid_valuation_t *valuation = handle;
    size_t mark = qb_begin_section(writer, "VALU", 1);
    qb_put_settings(writer, schema, valuation);
    qb_put_u32(writer, (uint32_t)valuation->oldest);
    qb_put_u32(writer, (uint32_t)valuation->count);
    for (size_t i = 0; i < valuation->count; i++) {
        qb_put_f64(writer, valuation->bounds[i].rate);
        qb_put_u8(writer, valuation->bounds[i].is_above);
    }
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "SRCS", 1);
    qb_put_table(writer, &valuation->sources, NULL);
    qb_end_section(writer, mark);
}

static qbid_status_t read_sources(qb_reader_t *reader,
                                  qbid_valuation_t *valuation,
                                  qbid_error_t *err)
{
    const unsigned char *outer = qb_enter_section(reader, "SRCS", 1);
    size_t count = qb_get_count(reader, sizeof(uint64_t), MOST_SOURCES);
    for (size_t i = 0; i < count; i++)
        QB_TRY(qbid_valuation_add_source(valuation, qb_get_u64(reader), err));
    qb_require(reader, valuation->sources.count == count,
               "a source is there twice");
    qb_leave_section(reader, outer);
    return QBID_OK;
}

static qbid_status_t read_state(qb_reader_t *reader, void **handle,
                                qbid_error_t *err)
{
    qbid_valuation_t *valuation = calloc(1, sizeof *valuation);
    if (!valuation)
        return qb_fail_memory(err);
    *handle = valuation;
    qb_table_init(&valuation->sources, 0);
    const unsigned char *outer = qb_enter_section(reader, "VALU", 1);
    qb_get_settings(reader, schema, valuation);
    valuation->oldest = qb_get_u32(reader);
    size_t count = qb_get_count(reader, SAVED_BOUND_SIZE, valuation->memory);
    qb_require(reader, !valuation->oldest || valuation->oldest < count,
               "the oldest decision is not there");
    if (!qb_reserve(valuation->bounds, valuation->capacity, count))
        return qb_fail_memory(err);
    for (; valuation->count < count; valuation->count++) {
        double rate = qb_get_f64(reader);
        qb_require(reader, rate >= LEAST_RATE && rate <= QB_MAX_MAGNITUDE,
                   "an offer's rate is out of range");
        valuation->bounds[valuation->count] =
            (qb_valuation_bound_t){rate, qb_get_u8(reader) != 0};
    }
    qb_leave_section(reader, outer);
    return qb_has_section(reader, "SRCS") ? read_sources(reader, valuation, err)
                                          : QBID_OK;
}

static void release_state(void *handle)
{
    qbid_valuation_free(handle);
}

static const qb_state_type_t state_type = {QBID_STATE_VALUATION, write_state,
                                           read_state, release_state};

qbid_status_t qbid_valuation_save(const qbid_valuation_t *valuation,
                                  void **bytes, size_t *size, qbid_error_t *err)
{
    return qb_state_save(&state_type, valuation, bytes, size, err);
}

qbid_status_t qbid_valuation_load(const void *bytes, size_t size,
                                  qbid_valuation_t **out, qbid_error_t *err)
{
    return qb_state_load(&state_type, bytes, size, out, err);
}

qbid_status_t qbid_valuation_save_file(const qbid_valuation_t *valuation,
                                       const char *path, qbid_error_t *err)
{
    return qb_state_save_file(&state_type, valuation, path, err);
}

qbid_status_t qbid_valuation_load_file(const char *path, qbid_valuation_t **out,
                                       qbid_error_t *err)
{
    return qb_state_load_file(&state_type, path, out, err);
}

qbid_status_t qbid_valuation_clone(const qbid_valuation_t *valuation,
                                   qbid_valuation_t **out, qbid_error_t *err)
{
    return qb_state_clone(&state_type, valuation, out, err);
}
