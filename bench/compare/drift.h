/* Takes the machine's drift out of a comparison of points from different rounds. Two controls show
 * the drift: the limit loop for the memory, and the core probe for the cores. */
#ifndef BENCH_COMPARE_DRIFT_H
#define BENCH_COMPARE_DRIFT_H

#include "bench/base/statistics.h"
#include "bench/results/point.h"

/* Whether both points have both controls for every round. If not, only the limit corrects them. */
bool both_probed(const point *a, const point *b);

/* The logarithm of a's time over b's. The two are measured, and have the same limit loop. */
estimate without_drift(const point *a, const point *b);

#endif
