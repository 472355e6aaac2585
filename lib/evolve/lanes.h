/*
 * The network's arithmetic with one genome in each of LANES lanes. network.c
 * includes this once for each kernel, after defining LANES, TARGET and NAME.
 *
 * A lane does the same operations in the same order whatever the width, so
 * every kernel gives the same bits.
 */

#if LANES == 1
typedef float NAME(vector);
#else
typedef float NAME(vector) __attribute__((vector_size(LANES * sizeof(float))));
#endif
#define VECTOR NAME(vector)
#define INLINE TARGET static inline __attribute__((always_inline))

/*
 * 1 / (1 + e^-x), taking e^-x as (1 - x/256)^256. That is within 0.001, and
 * the limits on inputs and genes keep it from overflow.
 */
INLINE VECTOR NAME(sigmoid)(VECTOR x)
{
    VECTOR power = 1.0F - x * (1.0F / (1 << SQUARINGS));
#pragma GCC unroll 8
    for (int i = 0; i < SQUARINGS; i++)
        power *= power;
    return 1.0F / (1.0F + power);
}

/* A unit of the second hidden layer or of the output layer. */
INLINE VECTOR NAME(inner_unit)(const VECTOR *genes, const VECTOR *below)
{
    VECTOR sum = genes[0];
#pragma GCC unroll 8
    for (size_t i = 0; i < QB_EVOLVE_HIDDEN; i++)
        sum += genes[1 + i] * below[i];
    return NAME(sigmoid)(sum);
}

/*
 * Runs `count` samples layer by layer. One sample is a long chain of dependent
 * operations, and this lets the processor overlap several.
 */
INLINE void NAME(forward)(const qb_evolve_shape_t *shape, const VECTOR *genes,
                          const float *samples, size_t count,
                          VECTOR outputs[][QB_EVOLVE_MAX_OUTPUTS])
{
    VECTOR first[BATCH][QB_EVOLVE_HIDDEN], second[BATCH][QB_EVOLVE_HIDDEN];
    for (size_t unit = 0; unit < QB_EVOLVE_HIDDEN; unit++) {
        for (size_t s = 0; s < count; s++) {
            const float *inputs =
                samples + s * (shape->inputs + shape->outputs);
            VECTOR sum = genes[0];
            for (size_t i = 0; i < shape->inputs; i++)
                sum += genes[1 + i] * inputs[i];
            first[s][unit] = NAME(sigmoid)(sum);
        }
        genes += 1 + shape->inputs;
    }
    for (size_t unit = 0; unit < QB_EVOLVE_HIDDEN; unit++) {
        for (size_t s = 0; s < count; s++)
            second[s][unit] = NAME(inner_unit)(genes, first[s]);
        genes += 1 + QB_EVOLVE_HIDDEN;
    }
    for (size_t unit = 0; unit < shape->outputs; unit++) {
        for (size_t s = 0; s < count; s++)
            outputs[s][unit] = NAME(inner_unit)(genes, second[s]);
        genes += 1 + QB_EVOLVE_HIDDEN;
    }
}

/* x where it is negative, else 0. */
INLINE VECTOR NAME(negative_part)(VECTOR x)
{
#if LANES == 1
    return 0.5F * (x - fabsf(x));
#else
    typedef __typeof__(x < 0.0F) mask;
    return (VECTOR)((mask)x & (x < 0.0F));
#endif
}

INLINE VECTOR NAME(error)(const qb_evolve_batch_t *batch, const VECTOR *genes)
{
    const qb_evolve_shape_t *shape = &batch->shape;
    size_t stride = shape->inputs + shape->outputs;
    VECTOR sum = {0}, outputs[BATCH][QB_EVOLVE_MAX_OUTPUTS];
    for (size_t done = 0; done < batch->sample_count; done += BATCH) {
        const float *samples = batch->samples + done * stride;
        size_t count = least(BATCH, batch->sample_count - done);
        NAME(forward)(shape, genes, samples, count, outputs);
        for (size_t s = 0; s < count; s++) {
            const float *targets = samples + s * stride + shape->inputs;
            for (size_t unit = 0; unit < shape->outputs; unit++) {
                VECTOR miss = outputs[s][unit] - targets[unit];
                sum += miss * (miss + NAME(negative_part)(miss) *
                                          (batch->under_weight - 1.0F));
            }
        }
    }
    return sum;
}

TARGET static void NAME(fitness)(const qb_evolve_batch_t *batch, float *errors)
{
    size_t gene_count = batch->shape.genes;
    union {
        VECTOR vectors[QB_EVOLVE_MAX_GENES];
        float lanes[QB_EVOLVE_MAX_GENES][LANES];
    } genes = {0};
    for (size_t done = 0; done < batch->genome_count; done += LANES) {
        size_t count = least(LANES, batch->genome_count - done);
        const float *genomes = batch->genomes + done * gene_count;
        for (size_t lane = 0; lane < count; lane++) {
#pragma GCC unroll 8
            for (size_t gene = 0; gene < gene_count; gene++)
                genes.lanes[gene][lane] = genomes[lane * gene_count + gene];
        }
        VECTOR sums = NAME(error)(batch, genes.vectors);
        memcpy(errors + done, &sums, count * sizeof(float));
    }
}

#undef INLINE
#undef VECTOR
#undef NAME
#undef TARGET
#undef LANES
