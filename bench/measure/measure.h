/* Verifies and times a batch. docs/measuring.md gives the method and its reasons. */
#ifndef BENCH_MEASURE_MEASURE_H
#define BENCH_MEASURE_MEASURE_H

#include "bench/measure/batch.h"

/* Verifies each ok point, and times those that are right in rounds with their limit loops. */
void batch_measure(batch *b);

/* The best of many is partly the luckiest. Times the leaders of each contest again, into their
 * recheck_samples_s. */
void batch_recheck(batch *b);

enum { FINALISTS = 4 };

#endif
