/* Only slots in use are written. Arrays that may grow carry their sizes. */
#include "profile/neural/state.h"

#include "core/error.h"
#include "core/numeric.h"
#include "profile/neural/bound.h"
#include "profile/neural/readout.h"

#include <math.h>
#include <string.h>

/* Far above what training reaches, and low enough that no sum overflows. */
#define LARGEST_WEIGHT 1e4F
#define LARGEST_VARIANCE 1e30F
#define LARGEST_AVERAGE 100.0F

/* The sizes that 1.0 did not write down. Later inputs are added at the end. */
#define CONTEXT_1_0 40
#define FEATURES_1_0 40

typedef struct {
    size_t offset, rows, width, rows_1_0;
} qb_neural_layer_t;

#define LAYER(name, rows, width, rows_1_0)                                \
    {                                                                     \
        offsetof(qb_neural_weights_t, name) / sizeof(float), rows, width, \
            rows_1_0                                                      \
    }

static const qb_neural_layer_t layers[] = {
    LAYER(context, QB_CONTEXT, QB_UNITS, CONTEXT_1_0),
    LAYER(context_bias, 1, QB_UNITS, 1),
    LAYER(deep, QB_UNITS, QB_UNITS, QB_UNITS),
    LAYER(deep_bias, 1, QB_UNITS, 1),
    LAYER(bins, QB_BINS, QB_UNITS, QB_BINS),
    LAYER(bin_bias, 1, QB_BINS, 1),
    LAYER(guide, QB_UNITS, QB_CANDIDATE_UNITS, QB_UNITS),
    LAYER(candidate, QB_FEATURES, QB_CANDIDATE_UNITS, FEATURES_1_0),
    LAYER(candidate_bias, 1, QB_CANDIDATE_UNITS, 1),
    LAYER(bumps, QB_BUMPS, QB_CANDIDATE_UNITS, QB_BUMPS),
};

static size_t read_size(qb_reader_t *reader, size_t in_1_0, size_t most)
{
    size_t size = reader->version < 2 ? in_1_0 : qb_get_u8(reader);
    return qb_require_known(reader, size <= most, "its network is larger")
               ? size
               : 0;
}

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

static void write_sample(qb_writer_t *writer, const qb_neural_sample_t *sample)
{
    qb_put_u16(writer, sample->cells);
    qb_put_u8(writer, sample->candidates);
    qb_put_u8(writer, sample->open_ended);
    qb_put_u8(writer, QB_CONTEXT);
    qb_put_u8(writer, QB_FEATURES);
    qb_put_bytes(writer, sample->context, sizeof sample->context);
    write_shorts(writer, sample->run_cells, sample->candidates);
    write_shorts(writer, sample->share_cells, sample->candidates);
    for (size_t word = 0; word < QB_FEATURES / 4; word++)
        for (size_t i = 0; i < sample->candidates; i++)
            qb_put_u32(writer, sample->features[word][i]);
}

/* A feature that the sample lacks is 0, which is packed as 128. */
static void read_sample(qb_reader_t *reader, qb_neural_sample_t *sample)
{
    memset(sample, 0, sizeof *sample);
    memset(sample->features, 128, sizeof sample->features);
    sample->cells = qb_get_u16(reader);
    sample->candidates = qb_get_u8(reader);
    sample->open_ended = qb_get_u8(reader) != 0;
    if (!qb_require(reader,
                    sample->cells >= 1 && sample->cells <= QB_CELLS &&
                        sample->candidates <= QB_CANDIDATES,
                    "a sample has an impossible size"))
        return;
    size_t context = read_size(reader, CONTEXT_1_0, QB_CONTEXT);
    size_t features = read_size(reader, FEATURES_1_0, QB_FEATURES);
    qb_get_bytes(reader, sample->context, context);
    read_shorts(reader, sample->run_cells, sample->candidates);
    read_shorts(reader, sample->share_cells, sample->candidates);
    for (size_t word = 0; word < features / 4; word++)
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
static void write_weights(qb_writer_t *writer,
                          const qb_neural_weights_t *weights, float low,
                          float high)
{
    for (size_t layer = 0; layer < QB_COUNT(layers); layer++) {
        const float *values = (const float *)weights + layers[layer].offset;
        qb_put_u8(writer, (uint8_t)layers[layer].rows);
        qb_put_u8(writer, (uint8_t)layers[layer].width);
        for (size_t i = 0; i < layers[layer].rows * layers[layer].width; i++)
            qb_put_f32(writer, (float)qb_clamp(values[i], low, high));
    }
}

/* A weight that the file lacks is 0, so a new input starts with no effect. */
static void read_weights(qb_reader_t *reader, qb_neural_weights_t *weights,
                         float low, float high)
{
    memset(weights, 0, sizeof *weights);
    for (size_t i = 0; i < QB_COUNT(layers); i++) {
        const qb_neural_layer_t *layer = &layers[i];
        size_t rows = read_size(reader, layer->rows_1_0, layer->rows);
        size_t width = read_size(reader, layer->width, layer->width);
        for (size_t row = 0; row < rows; row++)
            read_floats(reader,
                        (float *)weights + layer->offset + row * layer->width,
                        width, low, high);
    }
}

void qb_learner_write(const qb_neural_learner_t *learner, bool with_examples,
                      qb_writer_t *writer)
{
    const qb_neural_network_t *network = &learner->network;
    write_weights(writer, &network->trained, -LARGEST_WEIGHT, LARGEST_WEIGHT);
    write_weights(writer, &network->averaged, -LARGEST_WEIGHT, LARGEST_WEIGHT);
    write_weights(writer, &network->momentum, -LARGEST_WEIGHT, LARGEST_WEIGHT);
    write_weights(writer, &network->variance, 0, LARGEST_VARIANCE);
    qb_put_u64(writer, learner->steps);
    qb_put_random(writer, &learner->random);
    uint32_t examples = with_examples ? learner->example_count : 0;
    uint32_t fresh = with_examples ? learner->fresh_count : 0;
    qb_put_u32(writer, examples);
    for (size_t i = 0; i < examples; i++) {
        write_sample(writer, &learner->examples[i].sample);
        qb_put_u16(writer, learner->examples[i].cell);
        qb_put_u8(writer, learner->examples[i].censored);
        qb_put_u16(writer, learner->owners[i]);
    }
    qb_put_u32(writer, fresh);
    for (size_t i = 0; i < fresh; i++)
        qb_put_u16(writer, learner->fresh[i]);
}

void qb_learner_read(qb_neural_learner_t *learner, qb_reader_t *reader)
{
    qb_neural_network_t *network = &learner->network;
    read_weights(reader, &network->trained, -LARGEST_WEIGHT, LARGEST_WEIGHT);
    read_weights(reader, &network->averaged, -LARGEST_WEIGHT, LARGEST_WEIGHT);
    read_weights(reader, &network->momentum, -LARGEST_WEIGHT, LARGEST_WEIGHT);
    read_weights(reader, &network->variance, 0, LARGEST_VARIANCE);
    learner->steps = qb_get_u64(reader);
    qb_get_random(reader, &learner->random);
    learner->example_count = (uint32_t)qb_get_count(reader, 1, QB_EXAMPLES);
    for (size_t i = 0; i < learner->example_count; i++) {
        qb_neural_example_t *example = &learner->examples[i];
        read_sample(reader, &example->sample);
        example->cell = read_index(reader, example->sample.cells);
        example->censored = qb_get_u8(reader) != 0;
        learner->owners[i] = read_index(reader, QB_OWNERS);
        learner->owned[learner->owners[i]]++;
    }
    learner->fresh_count =
        (uint32_t)qb_get_count(reader, 2, QB_FRESH_EXAMPLES - 1);
    for (size_t i = 0; i < learner->fresh_count; i++)
        learner->fresh[i] = read_index(reader, learner->example_count);
}

void qb_neural_write_shared(const void *shared, bool with_examples,
                            qb_writer_t *writer)
{
    const qb_neural_t *neural = shared;
    qb_put_f32(writer, neural->tolerance);
    qb_put_f64(writer, neural->work.jobs);
    qb_put_f64(writer, neural->work.all);
    qb_put_f64(writer, neural->work.missed);
    qb_learner_write(&neural->learner, with_examples, writer);
}

void qb_neural_read_shared(void *shared, qb_reader_t *reader)
{
    qb_neural_t *neural = shared;
    read_floats(reader, &neural->tolerance, 1, QB_LEAST_TOLERANCE,
                QB_MOST_TOLERANCE);
    if (reader->version >= 2) {
        neural->work.jobs = qb_get_amount(reader);
        neural->work.all = qb_get_amount(reader);
        neural->work.missed = qb_get_within(reader, 0, neural->work.all);
    }
    qb_learner_read(&neural->learner, reader);
}

static void write_finished(qb_writer_t *writer,
                           const qb_neural_history_t *history, size_t slot)
{
    for (size_t attr = 0; attr < QB_ATTRS; attr++)
        write_shorts(writer, &history->attrs[attr][slot], 1);
    const qb_neural_summary_t *summary = &history->summaries[slot];
    qb_put_f64(writer, history->ends[slot]);
    qb_put_f32(writer, summary->run_time);
    qb_put_f32(writer, summary->request);
    qb_put_f32(writer, summary->cpus);
    qb_put_bytes(writer, summary->id, QB_NEURAL_ID_SIZE - 1);
}

static void read_finished(qb_reader_t *reader, qb_neural_history_t *history,
                          size_t slot)
{
    for (size_t attr = 0; attr < QB_ATTRS; attr++)
        read_shorts(reader, &history->attrs[attr][slot], 1);
    qb_require(
        reader,
        qbid_ending_name((qbid_ending_t)history->attrs[QB_ATTR_ENDING][slot]),
        "a job has an unknown ending");
    qb_neural_summary_t *summary = &history->summaries[slot];
    history->ends[slot] = read_time(reader);
    read_floats(reader, &summary->run_time, 1, 0, INFINITY);
    read_floats(reader, &summary->request, 1, 0, INFINITY);
    read_floats(reader, &summary->cpus, 1, 0, INFINITY);
    qb_get_bytes(reader, summary->id, QB_NEURAL_ID_SIZE - 1);
}

void qb_neural_write_user(const void *shared, const void *user,
                          qb_writer_t *writer)
{
    (void)shared;
    const qb_neural_history_t *history = user;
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
    write_shorts(writer, history->previous.of, QB_SUBMIT_ATTRS);
    write_shorts(writer, history->signatures, QB_COUNT(history->signatures));
    qb_put_f32s(writer, history->averages, QB_AVERAGES);
    qb_put_f32(writer, history->caution);
}

void qb_neural_read_user(const void *shared, void *user, qb_reader_t *reader)
{
    (void)shared;
    qb_neural_history_t *history = user;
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
    read_shorts(reader, history->previous.of, QB_SUBMIT_ATTRS);
    read_shorts(reader, history->signatures, QB_COUNT(history->signatures));
    read_floats(reader, history->averages, QB_AVERAGES, -LARGEST_AVERAGE,
                LARGEST_AVERAGE);
    read_floats(reader, &history->caution, 1, QB_LEAST_CAUTION,
                QB_MOST_CAUTION);
}

void qb_neural_write_ticket(const qb_profile_blocks_t *blocks,
                            qb_writer_t *writer)
{
    const qb_neural_ticket_t *ticket = blocks->ticket;
    if (blocks->sample)
        write_sample(writer, blocks->sample);
    write_shorts(writer, ticket->attrs.of, QB_SUBMIT_ATTRS);
    qb_put_f32(writer, ticket->example_chance);
    qb_put_u16(writer, ticket->owner);
    write_shorts(writer, &ticket->attrs.previous_request, 1);
    write_shorts(writer, &ticket->attrs.previous_cpus, 1);
}

void qb_neural_read_ticket(const qb_profile_blocks_t *blocks,
                           qb_reader_t *reader)
{
    qb_neural_ticket_t *ticket = blocks->ticket;
    qb_neural_attrs_t *job = &ticket->attrs;
    if (blocks->sample)
        read_sample(reader, blocks->sample);
    read_shorts(reader, job->of, QB_SUBMIT_ATTRS);
    read_floats(reader, &ticket->example_chance, 1, 0, 1);
    ticket->owner = read_index(reader, QB_OWNERS);
    /* A fresh forecast makes its grid from this. */
    float last_cell =
        qb_attr_value(job->of[QB_ATTR_REQUEST]) * QB_CELLS_PER_LOG;
    qb_require(reader, last_cell >= 0 && last_cell <= QB_CELLS - 1,
               "a ticket has an impossible request");
    job->previous_request = job->of[QB_ATTR_REQUEST];
    job->previous_cpus = job->of[QB_ATTR_CPUS];
    if (reader->version >= 2) {
        read_shorts(reader, &job->previous_request, 1);
        read_shorts(reader, &job->previous_cpus, 1);
    }
}
