#include "evolve/network.h"

#include <math.h>
#include <string.h>

#define SQUARINGS 8
#define BATCH 20

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

#define LANES 1
#define TARGET
#define NAME(name) name##_scalar
#include "evolve/lanes.h"

#define LANES 4
#define TARGET
#define NAME(name) name##_portable
#include "evolve/lanes.h"

#ifdef QB_X86_KERNELS
#define LANES 8
#define TARGET QB_TARGET_AVX2
#define NAME(name) name##_avx2
#include "evolve/lanes.h"

#define LANES 16
#define TARGET QB_TARGET_AVX512
#define NAME(name) name##_avx512
#include "evolve/lanes.h"
#endif

qb_evolve_fitness_fn qb_evolve_fitness(qb_kernel_t kernel)
{
#ifdef QB_X86_KERNELS
    if (kernel == QB_KERNEL_AVX512)
        return fitness_avx512;
    if (kernel == QB_KERNEL_AVX2)
        return fitness_avx2;
#endif
    return kernel == QB_KERNEL_SCALAR ? fitness_scalar : fitness_portable;
}

void qb_evolve_run(const qb_evolve_shape_t *shape, const float *genome,
                   const float *inputs, float *outputs)
{
    float results[1][QB_EVOLVE_MAX_OUTPUTS];
    forward_scalar(shape, genome, inputs, 1, results);
    memcpy(outputs, results[0], shape->outputs * sizeof(float));
}
