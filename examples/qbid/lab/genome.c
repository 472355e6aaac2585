#include "lab/genome.h"

#include "common/arguments.h"

#include <math.h>

enum {
    MARGIN,
    BETA,
    GAMMA,
    RELATIVE,
    ABSOLUTE,
    PARAMETERS
};
#define RULES 3

static const char *const parameter_names[PARAMETERS] = {
    "margin", "beta", "gamma", "relative", "absolute"};
static const char *const rule_names[RULES] = {"raise", "concede", "compete"};
static const char *const side_names[SIDES] = {"buyer", "seller"};

typedef struct range {
    double low, high;
} range_t;

static bool has_width(const genome_t *genome, int parameter)
{
    return genome->length == ZIP60 || parameter < RELATIVE;
}

/* Where a range's base lies. Its width, if it has one, follows. */
static size_t locus(const genome_t *genome, int side, int rule, int parameter)
{
    if (genome->length == ZIP60)
        return 2 * (size_t)((side * RULES + rule) * PARAMETERS + parameter);
    return (size_t)parameter + (size_t)MIN(parameter, RELATIVE);
}

static range_t range_of(const genome_t *genome, int side, int rule,
                        int parameter)
{
    const double *gene = &genome->genes[locus(genome, side, rule, parameter)];
    double width = has_width(genome, parameter) ? gene[1] : 0;
    return (range_t){gene[0], fmin(gene[0] + width, 1)};
}

static double default_of(int parameter, const char *suffix)
{
    char *name = g_strconcat(parameter_names[parameter],
                             parameter < RELATIVE ? suffix : "", NULL);
    qbid_option_info_t info = {.size = sizeof info};
    qbid_error_t err;
    for (size_t i = 0; !g_str_equal(info.name, name); i++)
        check_input(qbid_strategy_option("zip", i, &info, &err), &err);
    g_free(name);
    return g_ascii_strtod(info.fallback, NULL);
}

genome_t genome_of_defaults(size_t length)
{
    genome_t genome = {.length = length};
    for (int parameter = 0; parameter < PARAMETERS; parameter++) {
        range_t range = {default_of(parameter, "-min"),
                         default_of(parameter, "-max")};
        for (int part = 0; part < SIDES * RULES; part++) {
            double *gene = &genome.genes[locus(&genome, part / RULES,
                                               part % RULES, parameter)];
            gene[0] = range.low;
            if (has_width(&genome, parameter))
                gene[1] = range.high - range.low;
        }
    }
    return genome;
}

/* Six decimals are plenty, and quick to pass as an option. */
static void set_option(qbid_options_t *options, const char *first,
                       const char *second, double value)
{
    char *name = g_strconcat(first, "-", second, NULL);
    char *text = g_strdup_printf("%.6f", value);
    qbid_error_t err;
    check_input(qbid_options_set(options, name, text, &err), &err);
    g_free(name);
    g_free(text);
}

static double pick(range_t range, double share)
{
    return range.low + share * (range.high - range.low);
}

qbid_strategy_t *genome_make_trader(const genome_t *genome,
                                    const design_t *design, int side,
                                    qbid_random_t *random)
{
    qbid_options_t *options = options_from_settings(NULL);
    design_set_options(design, side, qbid_random_bits(random), options);

    /* One draw serves a parameter's three rules, so ZIP8 is a case of ZIP60. */
    double margin = 0;
    for (int parameter = 0; parameter < PARAMETERS; parameter++) {
        double share = qbid_random_uniform(random);
        for (int rule = 0; rule < RULES; rule++) {
            double value = pick(range_of(genome, side, rule, parameter), share);
            if (parameter == MARGIN)
                margin += value / RULES;
            else
                set_option(options, rule_names[rule],
                           parameter_names[parameter], value);
        }
    }
    set_option(options, "margin", "min", margin);
    set_option(options, "margin", "max", margin);

    qbid_strategy_t *strategy = NULL;
    qbid_error_t err;
    check_input(qbid_strategy_new("zip", options, &strategy, &err), &err);
    qbid_options_free(options);
    return strategy;
}

json_t *genome_describe(const genome_t *genome)
{
    bool is_shared = genome->length == ZIP8;
    json_t *rows = json_array();
    for (int part = 0; part < (is_shared ? 1 : SIDES * RULES); part++) {
        for (int parameter = 0; parameter < PARAMETERS; parameter++) {
            range_t range =
                range_of(genome, part / RULES, part % RULES, parameter);
            json_array_append_new(
                rows,
                json_pack("{sssssssfsf}", "side",
                          is_shared ? "both" : side_names[part / RULES], "rule",
                          is_shared ? "all" : rule_names[part % RULES],
                          "parameter", parameter_names[parameter], "low",
                          range.low, "high", range.high));
        }
    }
    return rows;
}
