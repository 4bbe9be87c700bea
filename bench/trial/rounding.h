/* What rounding can and cannot explain, for a reference that gives its values unrounded. */
#ifndef BENCH_TRIAL_ROUNDING_H
#define BENCH_TRIAL_ROUNDING_H

#include "bench/base/pool.h"
#include "bench/trial/judge.h"

/* For each element of each output, how far it moves when every input moves by about the error of a
 * few roundings. That is small for a product, and follows the size of the terms for a sum. The
 * arrays come from the pool. */
void find_slack(const tb_call *call, const tb_tensor *outputs, const criteria *c, pool *storage,
                double **slack);

/* Whether a 16-bit output is always rounded in one direction. Sets the mean of the signed errors,
 * in steps of the dtype, and the first element that shows it. */
bool find_bias(const tb_call *call, const tb_tensor *outputs, int output, double *bias,
               mismatch *first);

/* Half a step of a floating dtype, as a share of the number; 0 for any other. */
double unit_roundoff(tb_dtype dtype);

#endif
