/* Saving and loading the neural model. Only slots in use are written. */
#include "profile/neural/neural.h"

#include "core/error.h"
#include "core/numeric.h"
#include "profile/neural/readout.h"

#include <math.h>
#include <string.h>

/* Far above what training reaches, and low enough that no sum overflows. */
#define LARGEST_WEIGHT 1e4F
#define LARGEST_VARIANCE 1e30F
#define LARGEST_HABIT 100.0F

static void write_shorts(qb_writer_t *writer, const int16_t *values,
                         size_t count)
{
    for (size_t i = 0; i < count; i++)
        qb_put_u16(writer, (uint16_t)values[i]);
}

static void read_shorts(qb_reader_t *reader, int16_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (int16_t)qb_get_u16(reader);
}

static void read_floats(qb_reader_t *reader, float *values, size_t count,
                        float low, float high)
{
    qb_get_f32s(reader, values, count);
    for (size_t i = 0; i < count; i++)
        qb_require(reader, values[i] >= low && values[i] <= high,
                   "a number of the neural model is out of range");
}

static double read_time(qb_reader_t *reader)
{
    return qb_get_within(reader, -4 * QB_MAX_MAGNITUDE, 4 * QB_MAX_MAGNITUDE);
}

static void write_sample(qb_writer_t *writer, const qb_sample_t *sample)
{
    qb_put_u16(writer, sample->cells);
    qb_put_u8(writer, sample->candidates);
    qb_put_u8(writer, sample->open_ended);
    qb_put_bytes(writer, sample->context, sizeof sample->context);
    write_shorts(writer, sample->run_cells, sample->candidates);
    write_shorts(writer, sample->share_cells, sample->candidates);
    for (size_t word = 0; word < QB_FEATURES / 4; word++)
        for (size_t i = 0; i < sample->candidates; i++)
            qb_put_u32(writer, sample->features[word][i]);
}

/* The lanes past the last candidate have no weight, so zeros serve. */
static void read_sample(qb_reader_t *reader, qb_sample_t *sample)
{
    memset(sample, 0, sizeof *sample);
    sample->cells = qb_get_u16(reader);
    sample->candidates = qb_get_u8(reader);
    sample->open_ended = qb_get_u8(reader) != 0;
    if (!qb_require(reader,
                    sample->cells >= 1 && sample->cells <= QB_CELLS &&
                        sample->candidates <= QB_CANDIDATES,
                    "a sample has an impossible size"))
        return;
    qb_get_bytes(reader, sample->context, sizeof sample->context);
    read_shorts(reader, sample->run_cells, sample->candidates);
    read_shorts(reader, sample->share_cells, sample->candidates);
    for (size_t word = 0; word < QB_FEATURES / 4; word++)
        for (size_t i = 0; i < sample->candidates; i++)
            sample->features[word][i] = qb_get_u32(reader);
}

static uint16_t read_index(qb_reader_t *reader, size_t count)
{
    uint16_t index = qb_get_u16(reader);
    return qb_require(reader, index < count, "an index is out of range") ? index
                                                                         : 0;
}

/* Only forged weights can train past their range. What is saved must load. */
static void write_weights(qb_writer_t *writer, const qb_weights_t *weights,
                          float low, float high)
{
    const float *values = (const float *)weights;
    for (size_t i = 0; i < QB_WEIGHTS; i++)
        qb_put_f32(writer, (float)qb_clamp(values[i], low, high));
}

static void read_weights(qb_reader_t *reader, qb_weights_t *weights, float low,
                         float high)
{
    read_floats(reader, (float *)weights, QB_WEIGHTS, low, high);
}

void qb_neural_write_shared(const void *shared, qb_writer_t *writer)
{
    const qb_neural_t *neural = shared;
    const qb_learner_t *learner = &neural->learner;
    qb_put_f32(writer, neural->tolerance);
    const qb_network_t *network = &learner->network;
    write_weights(writer, &network->trained, -LARGEST_WEIGHT, LARGEST_WEIGHT);
    write_weights(writer, &network->averaged, -LARGEST_WEIGHT, LARGEST_WEIGHT);
    write_weights(writer, &network->momentum, -LARGEST_WEIGHT, LARGEST_WEIGHT);
    write_weights(writer, &network->variance, 0, LARGEST_VARIANCE);
    qb_put_u64(writer, learner->steps);
    qb_put_random(writer, &learner->random);
    qb_put_u32(writer, learner->lesson_count);
    for (size_t i = 0; i < learner->lesson_count; i++) {
        write_sample(writer, &learner->lessons[i].sample);
        qb_put_u16(writer, learner->lessons[i].cell);
        qb_put_u8(writer, learner->lessons[i].censored);
        qb_put_u16(writer, learner->owners[i]);
    }
    qb_put_u32(writer, learner->fresh_count);
    for (size_t i = 0; i < learner->fresh_count; i++)
        qb_put_u16(writer, learner->fresh[i]);
}

void qb_neural_read_shared(void *shared, qb_reader_t *reader)
{
    qb_neural_t *neural = shared;
    qb_learner_t *learner = &neural->learner;
    read_floats(reader, &neural->tolerance, 1, QB_LEAST_TOLERANCE,
                QB_MOST_TOLERANCE);
    qb_network_t *network = &learner->network;
    read_weights(reader, &network->trained, -LARGEST_WEIGHT, LARGEST_WEIGHT);
    read_weights(reader, &network->averaged, -LARGEST_WEIGHT, LARGEST_WEIGHT);
    read_weights(reader, &network->momentum, -LARGEST_WEIGHT, LARGEST_WEIGHT);
    read_weights(reader, &network->variance, 0, LARGEST_VARIANCE);
    learner->steps = qb_get_u64(reader);
    qb_get_random(reader, &learner->random);
    learner->lesson_count = (uint32_t)qb_get_count(reader, 1, QB_LESSONS);
    for (size_t i = 0; i < learner->lesson_count; i++) {
        qb_lesson_t *lesson = &learner->lessons[i];
        read_sample(reader, &lesson->sample);
        lesson->cell = read_index(reader, lesson->sample.cells);
        lesson->censored = qb_get_u8(reader) != 0;
        learner->owners[i] = read_index(reader, QB_OWNERS);
        learner->owned[learner->owners[i]]++;
    }
    learner->fresh_count =
        (uint32_t)qb_get_count(reader, 2, QB_FRESH_LESSONS - 1);
    for (size_t i = 0; i < learner->fresh_count; i++)
        learner->fresh[i] = read_index(reader, learner->lesson_count);
}

static void write_finished(qb_writer_t *writer, const qb_history_t *history,
                           size_t slot)
{
    for (size_t trait = 0; trait < QB_TRAITS; trait++)
        write_shorts(writer, &history->traits[trait][slot], 1);
    const qb_receipt_t *receipt = &history->receipts[slot];
    qb_put_f64(writer, history->ends[slot]);
    qb_put_f32(writer, receipt->run_time);
    qb_put_f32(writer, receipt->request);
    qb_put_f32(writer, receipt->cpus);
    qb_put_bytes(writer, receipt->id, QB_ID_SIZE - 1);
}

static void read_finished(qb_reader_t *reader, qb_history_t *history,
                          size_t slot)
{
    for (size_t trait = 0; trait < QB_TRAITS; trait++)
        read_shorts(reader, &history->traits[trait][slot], 1);
    qb_require(
        reader,
        qbid_ending_name((qbid_ending_t)history->traits[QB_ENDING][slot]),
        "a job has an unknown ending");
    qb_receipt_t *receipt = &history->receipts[slot];
    history->ends[slot] = read_time(reader);
    read_floats(reader, &receipt->run_time, 1, 0, INFINITY);
    read_floats(reader, &receipt->request, 1, 0, INFINITY);
    read_floats(reader, &receipt->cpus, 1, 0, INFINITY);
    qb_get_bytes(reader, receipt->id, QB_ID_SIZE - 1);
}

void qb_neural_write_user(const void *shared, const void *user,
                          qb_writer_t *writer)
{
    (void)shared;
    const qb_history_t *history = user;
    qb_put_u64(writer, history->finished);
    for (size_t i = 0; i < qb_history_count(history); i++)
        write_finished(writer, history, history->order[i]);
    qb_put_u32(writer, history->running_count);
    for (size_t i = 0; i < history->running_count; i++) {
        qb_put_f64(writer, history->running[i].start);
        qb_put_u32(writer, history->running[i].key);
        write_shorts(writer, &history->running[i].signature, 1);
    }
    qb_put_u64(writer, history->submitted);
    qb_put_f64(writer, history->last_submit);
    write_shorts(writer, history->previous.of, QB_SUBMIT_TRAITS);
    write_shorts(writer, history->signatures, QB_COUNT(history->signatures));
    qb_put_f32s(writer, history->habits, QB_HABITS);
    qb_put_f32(writer, history->caution);
}

void qb_neural_read_user(const void *shared, void *user, qb_reader_t *reader)
{
    (void)shared;
    qb_history_t *history = user;
    history->finished = qb_get_u64(reader);
    qb_require(reader, history->finished <= INT64_MAX, "a count is too large");
    for (size_t slot = 0; slot < qb_history_count(history); slot++) {
        history->order[slot] = (uint8_t)slot;
        read_finished(reader, history, slot);
    }
    history->running_count = (uint32_t)qb_get_count(reader, 1, QB_RUNNING);
    for (size_t i = 0; i < history->running_count; i++) {
        history->running[i].start = read_time(reader);
        history->running[i].key = qb_get_u32(reader);
        read_shorts(reader, &history->running[i].signature, 1);
    }
    history->submitted = qb_get_u64(reader);
    history->last_submit = read_time(reader);
    read_shorts(reader, history->previous.of, QB_SUBMIT_TRAITS);
    read_shorts(reader, history->signatures, QB_COUNT(history->signatures));
    read_floats(reader, history->habits, QB_HABITS, -LARGEST_HABIT,
                LARGEST_HABIT);
    read_floats(reader, &history->caution, 1, QB_LEAST_CAUTION,
                QB_MOST_CAUTION);
}

void qb_neural_write_ticket(const void *ticket, qb_writer_t *writer)
{
    const qb_neural_ticket_t *notes = ticket;
    write_sample(writer, &notes->sample);
    write_shorts(writer, notes->traits.of, QB_SUBMIT_TRAITS);
    qb_put_f32(writer, notes->lesson_chance);
    qb_put_u16(writer, notes->owner);
}

void qb_neural_read_ticket(void *ticket, qb_reader_t *reader)
{
    qb_neural_ticket_t *notes = ticket;
    read_sample(reader, &notes->sample);
    read_shorts(reader, notes->traits.of, QB_SUBMIT_TRAITS);
    read_floats(reader, &notes->lesson_chance, 1, 0, 1);
    notes->owner = read_index(reader, QB_OWNERS);
}
