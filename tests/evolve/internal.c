#include "evolve/evolve.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

#define GENOMES 37
#define SAMPLES 23

static const qb_evolve_shape_t shapes[] = {
    {4, 2, 35}, {1, 1, 22}, {5, 1, 34}, {8, 2, 47}};

static void fill(float *values, size_t count, double range, uint64_t seed)
{
    qbid_random_t random;
    qbid_random_seed(&random, seed, 0);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(range * (2 * qbid_random_uniform(&random) - 1));
}

/* The network as a textbook has it, in double precision. */
static void reference_run(const qb_evolve_shape_t *shape, const float *genes,
                          const float *inputs, double *outputs)
{
    const size_t widths[] = {shape->inputs, 3, 3, shape->outputs};
    double values[4][QB_EVOLVE_MAX_INPUTS];
    for (size_t i = 0; i < shape->inputs; i++)
        values[0][i] = inputs[i];
    for (size_t layer = 1; layer < 4; layer++)
        for (size_t unit = 0; unit < widths[layer]; unit++) {
            double sum = *genes++;
            for (size_t i = 0; i < widths[layer - 1]; i++)
                sum += *genes++ * values[layer - 1][i];
            values[layer][unit] = 1 / (1 + exp(-sum));
        }
    for (size_t i = 0; i < shape->outputs; i++)
        outputs[i] = values[3][i];
}

static double reference_error(const qb_evolve_batch_t *batch, size_t genome)
{
    const qb_evolve_shape_t *shape = &batch->shape;
    double sum = 0, outputs[QB_EVOLVE_MAX_OUTPUTS];
    for (size_t s = 0; s < batch->sample_count; s++) {
        const float *sample =
            batch->samples + s * (shape->inputs + shape->outputs);
        reference_run(shape, batch->genomes + genome * shape->genes, sample,
                      outputs);
        for (size_t i = 0; i < shape->outputs; i++) {
            double miss = outputs[i] - sample[shape->inputs + i];
            sum += miss * miss * (miss < 0 ? batch->under_weight : 1);
        }
    }
    return sum;
}

START_TEST(every_kernel_gives_the_textbook_error_in_the_same_bits)
{
    float genomes[GENOMES * QB_EVOLVE_MAX_GENES], samples[SAMPLES * 10];
    fill(genomes, sizeof genomes / sizeof(float), 5, 1);
    fill(samples, sizeof samples / sizeof(float), 1, 2);
    const qb_evolve_batch_t batch = {shapes[_i], genomes, samples,
                                     GENOMES,    SAMPLES, 3};
    ck_assert_uint_eq(QB_EVOLVE_GENES(batch.shape.inputs, batch.shape.outputs),
                      batch.shape.genes);

    float scalar[GENOMES], vector[GENOMES];
    qb_evolve_fitness(QB_KERNEL_SCALAR)(&batch, scalar);
    for (size_t i = 0; i < GENOMES; i++)
        ck_assert_double_eq_tol(scalar[i] / reference_error(&batch, i), 1,
                                0.01);
    for (int kernel = QB_KERNEL_PORTABLE; kernel <= (int)qb_kernel_best();
         kernel++) {
        qb_evolve_fitness((qb_kernel_t)kernel)(&batch, vector);
        ck_assert_mem_eq(scalar, vector, sizeof scalar);
    }
}

START_TEST(the_largest_genes_saturate_without_overflow)
{
    float genome[QB_EVOLVE_MAX_GENES], inputs[8] = {1, 1, 1, 1, 1, 1, 1, 1},
                                       outputs[2];
    for (int sign = -1; sign <= 1; sign += 2) {
        for (size_t i = 0; i < QB_EVOLVE_MAX_GENES; i++)
            genome[i] = 8.0F * (float)sign;
        qb_evolve_run(&shapes[3], genome, inputs, outputs);
        ck_assert_double_eq_tol(outputs[1], sign > 0, 0.001);
    }
}

static const qb_evolve_settings_t usual = {100, 20, 4, 1, 0.02, 0.03, 5, 1};

static double train_on_step(const qb_evolve_settings_t *settings, float low,
                            float high, float asked)
{
    qb_evolver_t *evolver = qb_evolver_new(settings, 1, 1, qb_kernel_best());
    qb_population_t *population = calloc(1, qb_population_size(evolver));
    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    for (int i = 0; i < 200; i++) {
        /* The first half shows the opposite, which must be forgotten. */
        float input = i % 2 ? 1 : -1;
        float target = (i % 2 == 1) == (i >= 100) ? high : low;
        qb_population_learn(evolver, population, &random, &input, &target);
    }
    ck_assert_uint_eq(qb_population_samples(population), settings->memory);
    float output = 0;
    qb_population_predict(evolver, population, &asked, &output);
    free(population);
    qb_evolver_free(evolver);
    return output;
}

START_TEST(a_population_fits_its_latest_samples)
{
    ck_assert_double_eq_tol(train_on_step(&usual, 0.2F, 0.7F, -1), 0.2, 0.02);
    ck_assert_double_eq_tol(train_on_step(&usual, 0.2F, 0.7F, 1), 0.7, 0.02);
    ck_assert_double_eq(train_on_step(&usual, 0.2F, 0.7F, 1e30F),
                        train_on_step(&usual, 0.2F, 0.7F, 1));
}

START_TEST(with_an_elite_the_best_never_gets_worse)
{
    /* Every child is redrawn, so only the elites can carry progress. */
    const qb_evolve_settings_t settings = {4, 1, 1, _i ? 100 : 1, 0, 1, 5, 1};
    qb_evolver_t *evolver = qb_evolver_new(&settings, 1, 1, qb_kernel_best());
    qb_population_t *population = calloc(1, qb_population_size(evolver));
    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    float input = 0.5F, target = 0.3F, output = 0, miss = 1;
    for (int i = 0; i < 500; i++) {
        qb_population_learn(evolver, population, &random, &input, &target);
        qb_population_predict(evolver, population, &input, &output);
        ck_assert_float_le(fabsf(output - target), miss);
        miss = fabsf(output - target);
    }
    ck_assert_float_lt(miss, 0.02F);
    free(population);
    qb_evolver_free(evolver);
}

START_TEST(networks_that_gain_an_input_answer_as_before)
{
    qb_evolver_t *narrow = qb_evolver_new(&usual, 1, 1, qb_kernel_best());
    qb_evolver_t *wide = qb_evolver_new(&usual, 2, 1, qb_kernel_best());
    qb_population_t *saved = calloc(1, qb_population_size(narrow));
    qb_population_t *loaded = calloc(1, qb_population_size(wide));
    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    float inputs[2] = {0.5F, -0.9F}, target = 0.3F, before = 0, after = 1;
    for (int i = 0; i < 5; i++)
        qb_population_learn(narrow, saved, &random, inputs, &target);
    qb_writer_t writer = {0};
    qb_put_population(&writer, narrow, saved);
    qb_reader_t reader = {writer.bytes, writer.bytes + writer.size};
    qb_get_population(&reader, wide, loaded);
    ck_assert(!reader.problem && reader.next == reader.end);
    qb_population_predict(narrow, saved, inputs, &before);
    qb_population_predict(wide, loaded, inputs, &after);
    ck_assert_float_eq(before, after);

    writer.size = 0;
    qb_put_population(&writer, wide, loaded);
    reader = (qb_reader_t){writer.bytes, writer.bytes + writer.size};
    qb_get_population(&reader, narrow, saved);
    ck_assert(reader.from_later_release);
    free(writer.bytes);
    free(saved);
    free(loaded);
    qb_evolver_free(narrow);
    qb_evolver_free(wide);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, networks_that_gain_an_input_answer_as_before);
    add_cases(tests, every_kernel_gives_the_textbook_error_in_the_same_bits,
              shapes);
    tcase_add_test(tests, the_largest_genes_saturate_without_overflow);
    tcase_add_test(tests, a_population_fits_its_latest_samples);
    tcase_add_loop_test(tests, with_an_elite_the_best_never_gets_worse, 0, 2);
}
