/* Robust estimates from a few noisy timings. Ratios are handled as logarithms, whose highest and
 * lowest fifth are trimmed, so that a round which the machine disturbed does not count. */
#ifndef BENCH_BASE_STATISTICS_H
#define BENCH_BASE_STATISTICS_H

/* A value with its standard error and degrees of freedom. With no freedom, the error is unknown. */
typedef struct {
    double value, error, freedom;
} estimate;

typedef struct {
    double low, high;
} interval;

/* These take at least one value. The quantile's `share` is from 0 to 1. */
double median_of(const double *values, int count);
double quantile_of(const double *values, int count, double share);

/* The mean logarithm of the lowest tenth of the values, or of the lowest one. */
double log_of_lowest(const double *values, int count);

/* The trimmed mean of log(a[i] / b[i]); of log(a[i]) if b is NULL. */
estimate log_ratio(const double *a, const double *b, int count);

/* a - b, for independent estimates. */
estimate difference_of(estimate a, estimate b);

/* The chance of an estimate this far from 0, on either side, if the truth is 0. */
double p_value(estimate e);

/* The ratios between which exp(truth) lies, but for this risk: 0.05 gives a 95% interval. It is
 * from 0 to infinity if the error is unknown. */
interval ratio_interval(estimate e, double risk);

/* The risk to allow each of many tests so that, of the differences found, no more than the share
 * `risk` is expected to be false (Benjamini and Hochberg). Sorts the p-values. */
double shared_risk(double *p_values, int count, double risk);

#endif
