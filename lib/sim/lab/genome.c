#include "sim/lab/genome.h"

#include "core/text/text.h"

#include <math.h>
#include <string.h>

enum {
    MARGIN,
    BETA,
    GAMMA,
    RELATIVE,
    ABSOLUTE,
    PARAMETERS
};
#define RULES 3
/* Ranges are numbered by side, then by rule, then by parameter. */
#define RANGES (QB_LAB_SIDES * RULES * PARAMETERS)

static const char *const parameter_names[PARAMETERS] = {
    "margin", "beta", "gamma", "relative", "absolute"};
static const char *const rule_names[RULES] = {"raise", "concede", "compete"};

static bool has_width(const qb_lab_genome_t *genome, int range)
{
    return genome->length == QB_LAB_ZIP60 || range % PARAMETERS < RELATIVE;
}

/* Where a range's base lies. Its width, if it has one, follows. */
static int locus(const qb_lab_genome_t *genome, int range)
{
    int parameter = range % PARAMETERS;
    if (genome->length == QB_LAB_ZIP60)
        return 2 * range;
    return parameter + (parameter < RELATIVE ? parameter : RELATIVE);
}

static qbid_lab_range_t bounds_of(const qb_lab_genome_t *genome, int range)
{
    const double *gene = &genome->genes[locus(genome, range)];
    double width = has_width(genome, range) ? gene[1] : 0;
    return (qbid_lab_range_t){.low = gene[0], .high = fmin(gene[0] + width, 1)};
}

static double default_of(int parameter, const char *suffix)
{
    char name[32];
    double value = 0;
    qb_format(name, sizeof name, "%s%s", parameter_names[parameter],
              parameter < RELATIVE ? suffix : "");
    qbid_option_info_t info = {.size = sizeof info};
    for (size_t i = 0; qbid_strategy_option("zip", i, &info, NULL) == QBID_OK;
         i++)
        if (strcmp(info.name, name) == 0)
            qb_parse_number(info.fallback, strlen(info.fallback), &value);
    return value;
}

qb_lab_genome_t qb_lab_default_genome(size_t length)
{
    qb_lab_genome_t genome = {.length = length};
    for (int range = 0; range < RANGES; range++) {
        double *gene = &genome.genes[locus(&genome, range)];
        gene[0] = default_of(range % PARAMETERS, "-min");
        if (has_width(&genome, range))
            gene[1] = default_of(range % PARAMETERS, "-max") - gene[0];
    }
    return genome;
}

/* Six decimals are plenty, and quick to pass as an option. */
static qbid_status_t set_option(qbid_options_t *options, const char *first,
                                const char *second, double value,
                                qbid_error_t *err)
{
    char name[32], text[QB_NUMBER_SIZE];
    qb_format(name, sizeof name, "%s-%s", first, second);
    qb_format(text, sizeof text, "%.6f", value);
    return qbid_options_set(options, name, text, err);
}

qbid_status_t qb_lab_genome_draw(const qb_lab_genome_t *genome, int side,
                                 qbid_random_t *random, qbid_options_t *options,
                                 qbid_error_t *err)
{
    /* One draw serves a parameter's three rules, so ZIP8 is a case of ZIP60. */
    double margin = 0;
    for (int parameter = 0; parameter < PARAMETERS; parameter++) {
        double share = qbid_random_uniform(random);
        for (int rule = 0; rule < RULES; rule++) {
            qbid_lab_range_t range = bounds_of(
                genome, (side * RULES + rule) * PARAMETERS + parameter);
            double value = range.low + share * (range.high - range.low);
            if (parameter == MARGIN)
                margin += value / RULES;
            else
                QB_TRY(set_option(options, rule_names[rule],
                                  parameter_names[parameter], value, err));
        }
    }
    QB_TRY(set_option(options, "margin", "min", margin, err));
    return set_option(options, "margin", "max", margin, err);
}

bool qb_lab_genome_range(const qb_lab_genome_t *genome, size_t index,
                         qbid_lab_range_t *range)
{
    bool is_shared = genome->length == QB_LAB_ZIP8;
    if (index >= (is_shared ? PARAMETERS : RANGES))
        return false;
    int part = (int)index / PARAMETERS;
    *range = bounds_of(genome, (int)index);
    qb_format(range->side, sizeof range->side, "%s",
              is_shared ? "both" : qb_lab_side_name(part / RULES));
    qb_format(range->rule, sizeof range->rule, "%s",
              is_shared ? "all" : rule_names[part % RULES]);
    qb_format(range->parameter, sizeof range->parameter, "%s",
              parameter_names[index % PARAMETERS]);
    return true;
}
