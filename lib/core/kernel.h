/*
 * Choosing among builds of one piece of vector code. All must give the same
 * bits, so the choice is never saved.
 */
#ifndef QB_KERNEL_H
#define QB_KERNEL_H

#include "core/options/schema.h"

typedef enum qb_kernel {
    QB_KERNEL_AUTO,
    QB_KERNEL_SCALAR,   /* A yardstick. Code without one runs the portable. */
    QB_KERNEL_PORTABLE, /* The build's own vectors, such as SSE2 or NEON. */
    QB_KERNEL_AVX2,
    QB_KERNEL_AVX512
} qb_kernel_t;

/* Elsewhere qb_kernel_choose() never gives the last two. */
#ifdef __x86_64__
#define QB_X86_KERNELS 1
#define QB_TARGET_AVX2 __attribute__((target("avx2")))
#define QB_TARGET_AVX512 \
    __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl")))
#endif

/* The option "kernel", whose settings are one int. */
extern const qb_option_t qb_kernel_schema[];

const char *qb_kernel_name(qb_kernel_t kernel);

/* The fastest kernel that this processor runs. */
qb_kernel_t qb_kernel_best(void);

/* Resolves the option; QBID_ERR_UNSUPPORTED if the processor cannot run it. */
qbid_status_t qb_kernel_choose(int wanted, qb_kernel_t *kernel,
                               qbid_error_t *err);

#endif
