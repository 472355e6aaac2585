/* Conjoint analysis: least squares on an indicator for each level. */
#include "core/numeric.h"
#include "core/record.h"
#include "valuation/attributes.h"

#include <math.h>
#include <stdlib.h>

/* A pivot below this share of its diagonal entry is only rounding error. */
#define DEPENDENT 1e-9
#define NO_EFFECT 1e-20

/*
 * The normal equations. Unknown 0 is the constant, and the others are the
 * worths of levels against their attribute's level 0.
 */
typedef struct system {
    size_t size;
    size_t first[QBID_MAX_ATTRIBUTES + 1]; /* Each attribute's level 1. */
    double *matrix; /* The lower triangle counts; then its Cholesky factor. */
    double vector[QBID_MAX_LEVELS + 1];
    double total_squares;
} system_t;

static qbid_status_t lay_out(const qbid_survey_t *survey, system_t *system,
                             qbid_error_t *err)
{
    uint64_t levels = 0;
    system->size = 1;
    for (size_t i = 0; i < survey->attributes; i++) {
        if (!survey->level_counts[i]) {
            qb_valuation_label_t label = qb_valuation_label(survey->names, i);
            return qb_fail(err, QBID_ERR_INVALID, "%s has no levels",
                           label.text);
        }
        levels += survey->level_counts[i];
        if (levels > QBID_MAX_LEVELS)
            return qb_fail(err, QBID_ERR_LIMIT,
                           "the attributes have more than %d levels in all",
                           QBID_MAX_LEVELS);
        system->first[i] = system->size;
        system->size += survey->level_counts[i] - 1;
    }
    system->first[survey->attributes] = system->size;
    if (survey->profiles < system->size)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "these levels need at least %zu rated profiles, not %zu",
                       system->size, (size_t)survey->profiles);
    return QBID_OK;
}

static qbid_status_t add_profile(const qbid_survey_t *survey, size_t profile,
                                 double rating, system_t *system,
                                 qbid_error_t *err)
{
    size_t unknowns[QBID_MAX_ATTRIBUTES + 1] = {0};
    size_t count = 1;
    for (size_t i = 0; i < survey->attributes; i++) {
        uint32_t level = survey->levels[profile * survey->attributes + i];
        if (level >= survey->level_counts[i]) {
            qb_valuation_label_t label = qb_valuation_label(survey->names, i);
            return qb_fail(err, QBID_ERR_INVALID,
                           "profile %zu: %s has no level %u", profile + 1,
                           label.text, level);
        }
        if (level)
            unknowns[count++] = system->first[i] + level - 1;
    }
    for (size_t i = 0; i < count; i++) {
        system->vector[unknowns[i]] += rating;
        for (size_t j = 0; j <= i; j++)
            system->matrix[unknowns[i] * system->size + unknowns[j]]++;
    }
    system->total_squares += rating * rating;
    return QBID_OK;
}

static qbid_status_t add_profiles(const qbid_survey_t *survey, system_t *system,
                                  qbid_error_t *err)
{
    double mean = 0;
    for (size_t i = 0; i < survey->profiles; i++) {
        QB_TRY(qb_check_finite(survey->ratings[i], "rating", err));
        mean += (survey->ratings[i] - mean) / (double)(i + 1);
    }
    for (size_t i = 0; i < survey->profiles; i++)
        QB_TRY(add_profile(survey, i, survey->ratings[i] - mean, system, err));
    return QBID_OK;
}

static qbid_status_t refuse_design(const qbid_survey_t *survey,
                                   const system_t *system, size_t unknown,
                                   qbid_error_t *err)
{
    size_t attribute = 0;
    while (system->first[attribute + 1] <= unknown)
        attribute++;
    qb_valuation_label_t label = qb_valuation_label(survey->names, attribute);
    return qb_fail(err, QBID_ERR_REFUSED,
                   "the profiles do not vary %s apart from the attributes "
                   "before it; rate more combinations",
                   label.text);
}

/* Factors the matrix, and substitutes forwards as it goes. */
static qbid_status_t factor(const qbid_survey_t *survey, system_t *system,
                            qbid_error_t *err)
{
    for (size_t i = 0; i < system->size; i++) {
        double *row = system->matrix + i * system->size;
        double diagonal = row[i];
        for (size_t j = 0; j < i; j++) {
            const double *above = system->matrix + j * system->size;
            for (size_t k = 0; k < j; k++)
                row[j] -= row[k] * above[k];
            row[j] /= above[j];
            row[i] -= row[j] * row[j];
            system->vector[i] -= row[j] * system->vector[j];
        }
        if (row[i] <= DEPENDENT * diagonal)
            return refuse_design(survey, system, i, err);
        row[i] = sqrt(row[i]);
        system->vector[i] /= row[i];
    }
    return QBID_OK;
}

/* Leaves the unknowns in the vector. */
static qbid_status_t solve(const qbid_survey_t *survey, system_t *system,
                           double *fit, qbid_error_t *err)
{
    QB_TRY(add_profiles(survey, system, err));
    QB_TRY(factor(survey, system, err));
    double explained = 0;
    for (size_t i = 1; i < system->size; i++)
        explained += system->vector[i] * system->vector[i];
    if (explained <= NO_EFFECT * system->total_squares)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "the ratings do not depend on any attribute");
    for (size_t i = system->size; i-- > 0;) {
        const double *row = system->matrix + i * system->size;
        system->vector[i] /= row[i];
        for (size_t j = 0; j < i; j++)
            system->vector[j] -= row[j] * system->vector[i];
    }
    *fit = qb_min(explained / system->total_squares, 1);
    return QBID_OK;
}

/* Centres one attribute's part-worths, and returns their range. */
static double give_worths(const double *against_first, size_t levels,
                          double *worths)
{
    double sum = 0;
    double least = 0;
    double most = 0;
    worths[0] = 0;
    for (size_t level = 1; level < levels; level++) {
        worths[level] = against_first[level - 1];
        sum += worths[level];
        least = qb_min(least, worths[level]);
        most = qb_max(most, worths[level]);
    }
    for (size_t level = 0; level < levels; level++)
        worths[level] -= sum / (double)levels;
    return most - least;
}

qbid_status_t qbid_valuation_conjoint(const qbid_survey_t *survey,
                                      double *worths, double *weights,
                                      double *fit, qbid_error_t *err)
{
    qbid_survey_t ours;
    system_t system = {0};
    QB_TRY(qb_record_read(&ours, sizeof ours, survey, QB_SURVEY_SIZE_1_0,
                          "survey", err));
    QB_TRY(qb_valuation_check_count(ours.attributes, err));
    if (!ours.level_counts || !ours.levels || !ours.ratings || !worths ||
        !weights || !fit)
        return qb_fail_null(err);
    QB_TRY(lay_out(&ours, &system, err));
    system.matrix = calloc(system.size * system.size, sizeof *system.matrix);
    if (!system.matrix)
        return qb_fail_memory(err);
    qbid_status_t status = solve(&ours, &system, fit, err);
    free(system.matrix);
    QB_TRY(status);

    double ranges = 0;
    for (size_t i = 0; i < ours.attributes; i++) {
        weights[i] = give_worths(system.vector + system.first[i],
                                 ours.level_counts[i], worths);
        ranges += weights[i];
        worths += ours.level_counts[i];
    }
    for (size_t i = 0; i < ours.attributes; i++)
        weights[i] /= ranges;
    return QBID_OK;
}
