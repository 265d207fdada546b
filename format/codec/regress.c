#include "format/codec/regress.h"

#include <math.h>
#include <string.h>

float pt_bits_of(float residual)
{
    /* A float's bits, read as an integer, are close to its logarithm. */
    float size = fabsf(residual) + 0.5F;
    int32_t bits;
    memcpy(&bits, &size, sizeof bits);
    return (float)bits * 0x1p-23F - 126;
}

static void errors_of(const struct pt_regression *fit, double *restrict errors)
{
    for (size_t i = 0; i < fit->points; i++)
        errors[i] = fit->target[i] - fit->constant;
    for (size_t k = 0; k < fit->count; k++)
        for (size_t i = 0; i < fit->points; i++)
            errors[i] -= fit->weights[k] * fit->inputs[k][i];
}

static double bits_around(const double *errors, size_t count, double centre)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += pt_bits_of((float)(errors[i] - centre));
    return sum / (double)count;
}

void pt_regress_measure(struct pt_regression *fit)
{
    double errors[PT_REGRESS_POINTS];
    errors_of(fit, errors);
    fit->bits = bits_around(errors, fit->points, 0);
}

/* The median of an even spread of a few of them. */
static double rough_median(const double *values, size_t count)
{
    double sorted[15] = {0};
    size_t taken = PT_MIN(count, PT_COUNT(sorted));
    for (size_t i = 0; i < taken; i++) {
        double value = values[i * count / taken];
        size_t at = i;
        for (; at && sorted[at - 1] > value; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = value;
    }
    return sorted[taken / 2];
}

void pt_regress_centre(struct pt_regression *fit)
{
    double errors[PT_REGRESS_POINTS];
    fit->constant = 0;
    errors_of(fit, errors);
    double median = rough_median(errors, fit->points);
    double plain = bits_around(errors, fit->points, 0),
           centred = bits_around(errors, fit->points, median);
    fit->constant = centred < plain - 0.05 ? median : 0;
    fit->bits = centred < plain - 0.05 ? centred : plain;
}

void pt_regress_point_weights(const struct pt_regression *fit, double *point_weights)
{
    errors_of(fit, point_weights);
    double typical = exp2(fit->bits - 1);
    for (size_t i = 0; i < fit->points; i++)
        point_weights[i] = 1 / (point_weights[i] * point_weights[i] + typical * typical);
}

static double dot(const double *a, const double *b, size_t count)
{
    double sums[4] = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (size_t k = 0; k < 4; k++)
            sums[k] += a[i + k] * b[i + k];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

/* Gauss-Jordan on a positive definite matrix, whose last column becomes the solution. */
static bool eliminate(double matrix[][PT_REGRESS_INPUTS + 1], size_t size)
{
    double diagonal[PT_REGRESS_INPUTS];
    for (size_t k = 0; k < size; k++)
        diagonal[k] = matrix[k][k];
    for (size_t k = 0; k < size; k++) {
        double pivot = matrix[k][k];
        if (!(pivot > 1e-12 * diagonal[k]))
            return false;
        for (size_t j = 0; j <= size; j++)
            matrix[k][j] /= pivot;
        for (size_t i = 0; i < size; i++) {
            double factor = i == k ? 0 : matrix[i][k];
            for (size_t j = 0; j <= size; j++)
                matrix[i][j] -= factor * matrix[k][j];
        }
    }
    return true;
}

void pt_regress_solve(struct pt_regression *fit, const double *point_weights)
{
    size_t points = fit->points, size = fit->count;
    double centred[PT_REGRESS_INPUTS + 1][PT_REGRESS_POINTS], means[PT_REGRESS_INPUTS + 1],
        total = 0;
    for (size_t i = 0; i < points; i++)
        total += point_weights[i];
    for (size_t k = 0; k <= size; k++) {
        const double *values = k < size ? fit->inputs[k] : fit->target;
        means[k] = dot(values, point_weights, points) / total;
        for (size_t i = 0; i < points; i++)
            centred[k][i] = values[i] - means[k];
    }
    double matrix[PT_REGRESS_INPUTS][PT_REGRESS_INPUTS + 1], weighted[PT_REGRESS_POINTS];
    for (size_t k = 0; k < size; k++) {
        for (size_t i = 0; i < points; i++)
            weighted[i] = centred[k][i] * point_weights[i];
        for (size_t j = 0; j <= size; j++)
            matrix[k][j] = j < k ? matrix[j][k] : dot(weighted, centred[j], points);
    }
    fit->bits = INFINITY;
    if (!eliminate(matrix, size))
        return;
    fit->constant = means[size];
    for (size_t k = 0; k < size; k++) {
        fit->weights[k] = matrix[k][size];
        fit->constant -= fit->weights[k] * means[k];
    }
    pt_regress_measure(fit);
}
