#include "market/fit.h"

#include "core/collections/array.h"
#include "core/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t words_for(uint32_t width)
{
    return (width + QB_FIT_WORD - 1) / QB_FIT_WORD;
}

static qbid_status_t refuse(const qbid_market_t *market, const qbid_job_t *job,
                            qbid_error_t *err)
{
    qbid_error_t reason = {0};

    if (!market->machine_count)
        return qb_fail(err, QBID_ERR_REFUSED, "the market has no provider");
    qbid_resource_matches(market->machines[0].resource, job, &reason);
    return qb_fail(err, QBID_ERR_REFUSED,
                   "no machine fits it; on the first: %s", reason.message);
}

qbid_status_t qb_fit_find(const qbid_market_t *market, const qbid_job_t *job,
                          qb_fit_bits_t *bits, qb_fit_t *fit, qbid_error_t *err)
{
    *fit = (qb_fit_t){.bits = bits->words, .count = market->machine_count};
    if (market->described_count) {
        fit->width = market->machine_count;
        fit->count = 0;
        fit->lowest_reserve = INFINITY;
        memset(bits->words, 0, words_for(fit->width) * sizeof *bits->words);
    }
    for (uint32_t i = 0; i < fit->width; i++) {
        const qb_market_machine_t *machine = &market->machines[i];
        if (machine->resource &&
            !qbid_resource_matches(machine->resource, job, NULL))
            continue;
        bits->words[i / QB_FIT_WORD] |= UINT64_C(1) << i % QB_FIT_WORD;
        fit->count++;
        fit->lowest_reserve = qb_min(fit->lowest_reserve, machine->reserve);
    }
    return fit->count ? QBID_OK : refuse(market, job, err);
}

static bool is_same(const qb_fit_t *one, const qb_fit_t *other)
{
    return one->width == other->width &&
           (!one->width ||
            memcmp(one->bits, other->bits,
                   words_for(one->width) * sizeof *one->bits) == 0);
}

bool qb_fit_group(qb_fit_groups_t *groups, const qb_fit_t *fit, uint32_t *index)
{
    size_t unused = groups->count;

    for (size_t i = 0; i < groups->count; i++) {
        if (!groups->items[i].jobs) {
            unused = i;
        } else if (is_same(&groups->items[i].fit, fit)) {
            *index = (uint32_t)i;
            return true;
        }
    }
    if (unused == groups->count) {
        if (!qb_reserve(groups->items, groups->capacity, groups->count + 1))
            return false;
        groups->items[groups->count++] = (qb_fit_group_t){0};
    }

    qb_fit_group_t *group = &groups->items[unused];
    size_t words = words_for(fit->width);
    if (!qb_reserve(group->words, group->word_capacity, words))
        return false;
    if (words)
        memcpy(group->words, fit->bits, words * sizeof *fit->bits);
    group->fit = *fit;
    group->fit.bits = group->words;
    *index = (uint32_t)unused;
    return true;
}

void qb_fit_groups_release(qb_fit_groups_t *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        free(groups->items[i].words);
    free(groups->items);
}
