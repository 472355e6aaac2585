/* A figure over seeds, as it goes into a result. */
#ifndef LAB_FIGURE_H
#define LAB_FIGURE_H

#include "common/interval.h"
#include "common/results.h"

#include <glib.h>
#include <math.h>

static inline double sample_mean(const sample_t *sample)
{
    return sample->count ? sample->mean : NAN;
}

/* Sets KEY to the mean, and KEY_margin to half its interval. */
static inline void set_sample(json_t *object, const char *key,
                              const sample_t *sample)
{
    char *margin_key = g_strconcat(key, "_margin", NULL);
    set_figure(object, key, sample_mean(sample));
    set_figure(object, margin_key, sample_margin(sample));
    g_free(margin_key);
}

#endif
