/* Reading numbers of a saved strategy, which may have been forged. */
#ifndef QB_BOUNDED_H
#define QB_BOUNDED_H

#include "core/codec.h"
#include "core/numeric.h"

/* Far above any real value, yet a product of three is still finite. */
#define QB_LARGEST_SAVED 1e100

static inline double qb_get_bounded(qb_reader_t *reader)
{
    return qb_clamp(qb_get_f64(reader), -QB_LARGEST_SAVED, QB_LARGEST_SAVED);
}

#endif
