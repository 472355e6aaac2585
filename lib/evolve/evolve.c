#include "evolve/evolve.h"

#include "core/numeric.h"
#include "core/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SETTING(field) offsetof(qb_evolve_settings_t, field)

const qb_option_t qb_evolve_schema[] = {
    {"population", QB_OPTION_COUNT, SETTING(population), 100, 2, 1000,
     "Networks for each user.", NULL},
    {"memory", QB_OPTION_COUNT, SETTING(memory), 20, 1, 1000,
     "The latest jobs of a user that the networks are fitted to.", NULL},
    {"generations", QB_OPTION_COUNT, SETTING(generations), 4, 1, 1000,
     "Generations after each finished job.", NULL},
    {"elites", QB_OPTION_COUNT, SETTING(elites), 1, 0, 100,
     "The fittest networks, which survive unchanged.", NULL},
    {"tournament", QB_OPTION_NUMBER, SETTING(tournament), 0.02, 0, 1,
     "The share of the networks, at least two, that compete to be a parent.",
     NULL},
    {"mutation", QB_OPTION_NUMBER, SETTING(mutation), 0.03, 0, 1,
     "The share of the children's genes that are drawn again.", NULL},
    {"gene-range", QB_OPTION_NUMBER, SETTING(gene_range), 5, 0.1, 8,
     "Weights are drawn from within this distance of 0.", NULL},
    {"under-weight", QB_OPTION_NUMBER, SETTING(under_weight), 2, 0.01, 100,
     "How many times worse an underestimate is than an overestimate.", NULL},
    {0}};

struct qb_evolver {
    qb_evolve_settings_t settings;
    qb_evolve_shape_t shape;
    qb_evolve_fitness_fn fitness;
    size_t sample_size, pool_size; /* In floats; the pool is all genomes. */
    size_t entrants;               /* In one tournament. */
    float scratch[];               /* A pool of children, then the errors. */
};

struct qb_population {
    uint32_t samples, next_sample; /* A ring. */
    uint32_t fittest;
    float values[]; /* The pool, then the samples. */
};

static size_t scratch_bytes(size_t pool_size, size_t population)
{
    return (pool_size + population) * sizeof(float);
}

qb_evolver_t *qb_evolver_new(const qb_evolve_settings_t *settings,
                             size_t inputs, size_t outputs, qb_kernel_t kernel)
{
    qb_evolve_shape_t shape = {inputs, outputs,
                               QB_EVOLVE_GENES(inputs, outputs)};
    size_t pool_size = settings->population * shape.genes;
    qb_evolver_t *evolver = malloc(
        sizeof *evolver + scratch_bytes(pool_size, settings->population));
    if (!evolver)
        return NULL;
    evolver->settings = *settings;
    evolver->shape = shape;
    evolver->fitness = qb_evolve_fitness(kernel);
    evolver->sample_size = inputs + outputs;
    evolver->pool_size = pool_size;
    evolver->entrants =
        (size_t)qb_max(2, round(settings->tournament * settings->population));
    return evolver;
}

void qb_evolver_free(qb_evolver_t *evolver)
{
    free(evolver);
}

size_t qb_evolver_bytes(const qb_evolver_t *evolver)
{
    return sizeof *evolver +
           scratch_bytes(evolver->pool_size, evolver->settings.population);
}

size_t qb_population_size(const qb_evolver_t *evolver)
{
    size_t memory = evolver->settings.memory * evolver->sample_size;
    return sizeof(qb_population_t) +
           (evolver->pool_size + memory) * sizeof(float);
}

size_t qb_population_samples(const qb_population_t *population)
{
    return population->samples;
}

/* Its bias is below count / 2^32, and it needs no division. */
static size_t draw_index(qbid_random_t *random, size_t count)
{
    return (size_t)((qb_random_bits(random) >> 32) * count >> 32);
}

static float draw_gene(const qb_evolver_t *evolver, qbid_random_t *random)
{
    return (float)((2 * qb_random_uniform(random) - 1) *
                   evolver->settings.gene_range);
}

static size_t find_fittest(const float *errors, size_t count)
{
    size_t fittest = 0;
    for (size_t i = 1; i < count; i++)
        fittest = errors[i] < errors[fittest] ? i : fittest;
    return fittest;
}

static size_t hold_tournament(const qb_evolver_t *evolver, const float *errors,
                              qbid_random_t *random)
{
    size_t winner = draw_index(random, evolver->settings.population);
    for (size_t i = 1; i < evolver->entrants; i++) {
        size_t rival = draw_index(random, evolver->settings.population);
        winner = errors[rival] < errors[winner] ? rival : winner;
    }
    return winner;
}

/* Fills `children` from `parents`, and spoils the errors. */
static void breed(const qb_evolver_t *evolver, const float *parents,
                  float *errors, qbid_random_t *random, float *children)
{
    const qb_evolve_settings_t *settings = &evolver->settings;
    size_t count = settings->population, genes = evolver->shape.genes;
    size_t elites = settings->elites < count ? settings->elites : count - 1;

    for (size_t i = elites; i < count; i++) {
        const float *mother =
            parents + hold_tournament(evolver, errors, random) * genes;
        const float *father =
            parents + hold_tournament(evolver, errors, random) * genes;
        size_t cut = 1 + draw_index(random, genes - 1);
        memcpy(children + i * genes, father, genes * sizeof(float));
        memcpy(children + i * genes, mother, cut * sizeof(float));
    }

    /* Rounded at random, so that a low rate still mutates now and then. */
    size_t exposed = (count - elites) * genes;
    size_t mutations = (size_t)((double)exposed * settings->mutation +
                                qb_random_uniform(random));
    for (size_t i = 0; i < mutations; i++) {
        size_t gene = elites * genes + draw_index(random, exposed);
        children[gene] = draw_gene(evolver, random);
    }

    for (size_t i = 0; i < elites; i++) {
        size_t elite = find_fittest(errors, count);
        memcpy(children + i * genes, parents + elite * genes,
               genes * sizeof(float));
        errors[elite] = INFINITY;
    }
}

static void clamp_all(float *to, const float *from, size_t count, double low,
                      double high)
{
    for (size_t i = 0; i < count; i++)
        to[i] = (float)qb_clamp(from[i], low, high);
}

static void store_sample(const qb_evolve_shape_t *shape, float *sample,
                         const float *inputs, const float *targets)
{
    clamp_all(sample, inputs, shape->inputs, -1, 1);
    clamp_all(sample + shape->inputs, targets, shape->outputs, 0, 1);
}

void qb_population_learn(qb_evolver_t *evolver, qb_population_t *population,
                         qbid_random_t *random, const float *inputs,
                         const float *targets)
{
    const qb_evolve_settings_t *settings = &evolver->settings;
    float *pool = population->values, *samples = pool + evolver->pool_size;
    float *children = evolver->scratch, *errors = children + evolver->pool_size;
    if (!population->samples) {
        for (size_t i = 0; i < evolver->pool_size; i++)
            pool[i] = draw_gene(evolver, random);
    }
    store_sample(&evolver->shape,
                 samples + population->next_sample * evolver->sample_size,
                 inputs, targets);
    population->next_sample = (population->next_sample + 1) % settings->memory;
    population->samples += population->samples < settings->memory;

    const qb_evolve_batch_t batch = {.shape = evolver->shape,
                                     .genomes = pool,
                                     .samples = samples,
                                     .genome_count = settings->population,
                                     .sample_count = population->samples,
                                     .under_weight =
                                         (float)settings->under_weight};
    evolver->fitness(&batch, errors);
    for (uint32_t i = 0; i < settings->generations; i++) {
        breed(evolver, pool, errors, random, children);
        memcpy(pool, children, evolver->pool_size * sizeof(float));
        evolver->fitness(&batch, errors);
    }
    population->fittest = (uint32_t)find_fittest(errors, settings->population);
}

void qb_population_predict(const qb_evolver_t *evolver,
                           const qb_population_t *population,
                           const float *inputs, float *outputs)
{
    const qb_evolve_shape_t *shape = &evolver->shape;
    float clamped[QB_EVOLVE_MAX_INPUTS];
    clamp_all(clamped, inputs, shape->inputs, -1, 1);
    qb_evolve_run(shape,
                  population->values + population->fittest * shape->genes,
                  clamped, outputs);
}

void qb_put_population(qb_writer_t *writer, const qb_evolver_t *evolver,
                       const qb_population_t *population)
{
    qb_put_u32(writer, population->samples);
    if (!population->samples)
        return;
    qb_put_u32(writer, population->next_sample);
    qb_put_u16(writer, (uint16_t)population->fittest);
    /* In state of 1.0, these two bytes are 0. */
    qb_put_u8(writer, (uint8_t)evolver->shape.inputs);
    qb_put_u8(writer, (uint8_t)evolver->shape.outputs);
    qb_put_f32s(writer, population->values,
                evolver->pool_size +
                    population->samples * evolver->sample_size);
}

/* Reads `count` values within `limit` of 0, and adds `missing` zeros. */
static float *read_values(qb_reader_t *reader, float *values, size_t count,
                          size_t missing, double limit)
{
    qb_get_f32s(reader, values, count);
    for (size_t i = 0; i < count; i++)
        qb_require(reader, fabsf(values[i]) <= (float)limit,
                   "a population of networks is impossible");
    memset(values + count, 0, missing * sizeof *values);
    return values + count + missing;
}

void qb_get_population(qb_reader_t *reader, const qb_evolver_t *evolver,
                       qb_population_t *population)
{
    const qb_evolve_settings_t *settings = &evolver->settings;
    population->samples =
        (uint32_t)qb_get_count(reader, sizeof(float), settings->memory);
    if (!population->samples)
        return;
    population->next_sample = qb_get_u32(reader);
    population->fittest = qb_get_u16(reader);
    qb_require(reader,
               population->next_sample < settings->memory &&
                   population->fittest < settings->population,
               "a population of networks is impossible");
    const qb_evolve_shape_t *shape = &evolver->shape;
    size_t inputs = qb_get_u8(reader), outputs = qb_get_u8(reader);
    if (!inputs)
        inputs = settings->inputs_1_0 ? settings->inputs_1_0 : shape->inputs;
    if (!qb_require_known(reader,
                          inputs <= shape->inputs &&
                              (!outputs || outputs == shape->outputs),
                          "its networks are larger"))
        return;

    size_t missing = shape->inputs - inputs;
    size_t later_genes = shape->genes - QB_EVOLVE_HIDDEN * (1 + shape->inputs);
    float *next = population->values;
    for (size_t i = 0; i < settings->population; i++) {
        for (size_t unit = 0; unit < QB_EVOLVE_HIDDEN; unit++)
            next = read_values(reader, next, 1 + inputs, missing,
                               settings->gene_range);
        next = read_values(reader, next, later_genes, 0, settings->gene_range);
    }
    for (size_t i = 0; i < population->samples; i++) {
        next = read_values(reader, next, inputs, missing, 1);
        next = read_values(reader, next, shape->outputs, 0, 1);
    }
}
