/*
 * The analytic hierarchy process: the weights are the principal eigenvector of
 * the comparisons. Missing ones are treated as Harker proposed.
 */
#include "core/numeric.h"
#include "valuation/attributes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_RATIO 1e4
#define ROUNDING 0.11 /* So that 0.1 may stand for 1/9. */
#define MAX_ROUNDS 100000
#define SETTLED 1e-13

typedef struct judgements {
    size_t count;
    const char *const *names;
    const double *given;
} judgements_t;

static qbid_status_t check_entry(judgements_t all, size_t row, size_t column,
                                 qbid_error_t *err)
{
    double ratio = all.given[row * all.count + column];
    double inverse = all.given[column * all.count + row];
    bool is_in_range = ratio >= 1 / LARGEST_RATIO && ratio <= LARGEST_RATIO;
    bool is_reciprocal =
        !(fabs(ratio * inverse - 1) > ROUNDING) || inverse == 0;
    if (ratio == 0 || (is_in_range && is_reciprocal))
        return QBID_OK;

    qb_valuation_label_t one = qb_valuation_label(all.names, row);
    qb_valuation_label_t other = qb_valuation_label(all.names, column);
    if (!is_in_range)
        return qb_fail(err, QBID_ERR_INVALID,
                       "%s against %s is %g, outside [%g, %g]", one.text,
                       other.text, ratio, 1 / LARGEST_RATIO, LARGEST_RATIO);
    if (row == column)
        return qb_fail(err, QBID_ERR_INVALID, "%s against itself is %g, not 1",
                       one.text, ratio);
    return qb_fail(err, QBID_ERR_INVALID,
                   "%s against %s is %g, so the reverse must be %g, not %g",
                   one.text, other.text, ratio, 1 / ratio, inverse);
}

/* From whichever directions were given; 0 if neither was. */
static double ratio_of(judgements_t all, size_t row, size_t column)
{
    double ratio = all.given[row * all.count + column];
    double inverse = all.given[column * all.count + row];
    if (inverse == 0)
        return ratio;
    return ratio == 0 ? 1 / inverse : sqrt(ratio / inverse);
}

/* Follows the comparisons outwards from the first attribute. */
static qbid_status_t guess_weights(judgements_t all, double *weights,
                                   qbid_error_t *err)
{
    size_t reached[QBID_MAX_ATTRIBUTES] = {0};
    size_t count = 1;
    weights[0] = 1;
    for (size_t next = 0; next < count; next++) {
        for (size_t other = 0; other < all.count; other++) {
            double ratio = ratio_of(all, other, reached[next]);
            if (ratio > 0 && weights[other] == 0) {
                weights[other] = ratio * weights[reached[next]];
                reached[count++] = other;
            }
        }
    }
    for (size_t i = 0; i < all.count; i++) {
        if (weights[i] == 0) {
            qb_valuation_label_t first = qb_valuation_label(all.names, 0);
            qb_valuation_label_t lost = qb_valuation_label(all.names, i);
            return qb_fail(err, QBID_ERR_REFUSED,
                           "no chain of comparisons links %s with %s",
                           first.text, lost.text);
        }
    }
    return QBID_OK;
}

static void fill_matrix(judgements_t all, double *matrix)
{
    for (size_t row = 0; row < all.count; row++) {
        double missing = 0;
        for (size_t column = 0; column < all.count; column++) {
            double ratio = ratio_of(all, row, column);
            matrix[row * all.count + column] = ratio;
            missing += ratio == 0 && column != row;
        }
        matrix[row * all.count + row] = 1 + missing;
    }
}

/* Power iteration. Returns the eigenvalue. */
static double find_eigenvector(const double *matrix, size_t count,
                               double *weights)
{
    double eigenvalue = 0;
    double change = INFINITY;
    for (size_t round = 0; round < MAX_ROUNDS / count && change > SETTLED;
         round++) {
        double next[QBID_MAX_ATTRIBUTES] = {0};
        double before = 0;
        double after = 0;
        for (size_t row = 0; row < count; row++) {
            for (size_t column = 0; column < count; column++)
                next[row] += matrix[row * count + column] * weights[column];
            before += weights[row];
            after += next[row];
        }
        change = 0;
        for (size_t row = 0; row < count; row++) {
            change += fabs(next[row] / after - weights[row] / before);
            weights[row] = next[row] / after;
        }
        eigenvalue = after / before;
    }
    return eigenvalue;
}

/* Saaty's table up to ten attributes, and Alonso and Lamata's fit beyond. */
static double random_index(size_t count)
{
    static const double table[] = {0,    0,    0,    0.58, 0.90, 1.12,
                                   1.24, 1.32, 1.41, 1.45, 1.49};
    double size = (double)count;
    return count < QB_COUNT(table) ? table[count]
                                   : (1.7699 * size - 4.3513) / (size - 1);
}

qbid_status_t qbid_valuation_ahp(size_t attributes, const char *const *names,
                                 const double *comparisons, double *weights,
                                 double *consistency, qbid_error_t *err)
{
    judgements_t all = {attributes, names, comparisons};
    double found[QBID_MAX_ATTRIBUTES] = {0};
    QB_TRY(qb_valuation_check_count(attributes, err));
    if (!comparisons || !weights || !consistency)
        return qb_fail_null(err);
    for (size_t row = 0; row < attributes; row++)
        for (size_t column = 0; column < attributes; column++)
            QB_TRY(check_entry(all, row, column, err));
    QB_TRY(guess_weights(all, found, err));

    double *matrix = calloc(attributes * attributes, sizeof *matrix);
    if (!matrix)
        return qb_fail_memory(err);
    fill_matrix(all, matrix);
    double size = (double)attributes;
    double excess =
        qb_max(find_eigenvector(matrix, attributes, found) - size, 0);
    free(matrix);
    memcpy(weights, found, attributes * sizeof *weights);
    *consistency =
        attributes > 2 ? excess / (size - 1) / random_index(attributes) : 0;
    return QBID_OK;
}
