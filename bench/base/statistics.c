#include "bench/base/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"

static int order_reals(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static double *sorted_copy(const double *values, int count) {
    double *sorted = memcpy(allocate(count, sizeof *sorted), values, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, order_reals);
    return sorted;
}

double quantile_of(const double *values, int count, double share) {
    autofree double *sorted = sorted_copy(values, count);
    double position = share * (count - 1), part = position - floor(position);
    double value = (1 - part) * sorted[(int)position] + part * sorted[(int)ceil(position)];
    return value;
}

double median_of(const double *values, int count) {
    return quantile_of(values, count, 0.5);
}

double log_of_lowest(const double *values, int count) {
    double *sorted = sorted_copy(values, count), sum = 0;
    int lowest = count < 10 ? 1 : count / 10;
    for (int i = 0; i < lowest; i++)
        sum += log(sorted[i]);
    free(sorted);
    return sum / lowest;
}

/* The error is Yuen's, from the winsorized variance. A rank test would be as robust, but ten
 * rounds give it no p-value below 0.002, too large to survive a few hundred comparisons. */
estimate log_ratio(const double *a, const double *b, int count) {
    autofree double *logs = allocate(count, sizeof *logs);
    for (int i = 0; i < count; i++)
        logs[i] = log(b ? a[i] / b[i] : a[i]);
    qsort(logs, count, sizeof *logs, order_reals);

    int cut = count / 5, kept = count - 2 * cut;
    double trimmed = 0, winsorized = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        if (i >= cut && i < cut + kept)
            trimmed += logs[i] / kept;
        logs[i] = fmin(fmax(logs[i], logs[cut]), logs[cut + kept - 1]);
        winsorized += logs[i] / count;
    }
    for (int i = 0; i < count; i++)
        squares += (logs[i] - winsorized) * (logs[i] - winsorized);
    return (estimate){trimmed, kept > 1 ? sqrt(squares / kept / (kept - 1)) : 0, kept - 1};
}

/* The freedom is Welch's. */
estimate difference_of(estimate a, estimate b) {
    estimate d = {a.value - b.value, hypot(a.error, b.error), fmin(a.freedom, b.freedom)};
    if (d.freedom > 0 && d.error > 0)
        d.freedom =
            1 / (pow(a.error / d.error, 4) / a.freedom + pow(b.error / d.error, 4) / b.freedom);
    return d;
}

/* Rounding down errs towards doubt; past the cap, t is as good as normal. */
static int whole_freedom(estimate e) {
    return (int)fmin(e.freedom + 1e-9, 200);
}

/* Both tails of Student's t beyond sqrt(freedom) * tan(angle). For whole degrees of freedom, the
 * integral is a finite series in the angle's cosine. */
static double tails(double angle, int freedom) {
    int odd = freedom % 2;
    double cosine = cos(angle), term = odd ? cosine : 1, sum = 0;
    for (int power = odd; power <= freedom - 2; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return fmax(0, 1 - (odd ? (angle + sin(angle) * sum) * M_2_PI : sin(angle) * sum));
}

double p_value(estimate e) {
    int freedom = whole_freedom(e);
    return freedom ? tails(atan2(fabs(e.value), e.error * sqrt(freedom)), freedom) : 1;
}

interval ratio_interval(estimate e, double risk) {
    int freedom = whole_freedom(e);
    if (!freedom)
        return (interval){0, INFINITY};
    if (e.error == 0)
        return (interval){exp(e.value), exp(e.value)};
    double low = 0, high = M_PI_2;
    while (high - low > 1e-10) {
        double middle = (low + high) / 2;
        *(tails(middle, freedom) > risk ? &low : &high) = middle;
    }
    double reach = e.error * sqrt(freedom) * tan(low);
    return (interval){exp(e.value - reach), exp(e.value + reach)};
}

double shared_risk(double *p_values, int count, double risk) {
    if (!count)
        return risk;
    qsort(p_values, count, sizeof *p_values, order_reals);
    int found = count;
    while (found > 1 && p_values[found - 1] > risk * found / count)
        found--;
    return risk * found / count;
}
