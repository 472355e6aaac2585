#include "core/kernel.h"

#include "core/error.h"

static const char *const names[] = {"auto", "scalar", "portable",
                                    "avx2", "avx512", NULL};

const qb_option_t qb_kernel_schema[] = {
    {.name = "kernel",
     .type = QB_OPTION_CHOICE,
     .fallback = QB_KERNEL_AUTO,
     .help = "The instruction set. All give the same results.",
     .choices = names},
    {0}};

const char *qb_kernel_name(qb_kernel_t kernel)
{
    return names[kernel];
}

qb_kernel_t qb_kernel_best(void)
{
#ifdef QB_X86_KERNELS
    if (!__builtin_cpu_supports("avx2"))
        return QB_KERNEL_PORTABLE;
    if (__builtin_cpu_supports("avx512f") &&
        __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        return QB_KERNEL_AVX512;
    return QB_KERNEL_AVX2;
#else
    return QB_KERNEL_PORTABLE;
#endif
}

qbid_status_t qb_kernel_choose(int wanted, qb_kernel_t *kernel,
                               qbid_error_t *err)
{
    qb_kernel_t best = qb_kernel_best();
    if (wanted > (int)best)
        return qb_fail(err, QBID_ERR_UNSUPPORTED,
                       "option 'kernel': this processor cannot run '%s'",
                       names[wanted]);
    *kernel = wanted == QB_KERNEL_AUTO ? best : (qb_kernel_t)wanted;
    return QBID_OK;
}
