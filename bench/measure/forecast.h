/* What a batch would take, found before any of it runs. */
#ifndef BENCH_MEASURE_FORECAST_H
#define BENCH_MEASURE_FORECAST_H

#include "bench/measure/batch.h"

/* A rough guess from nominal rates, for --dry-run and to weigh progress. */
double expected_seconds(const batch *b);

/* False if the operands would not fit in `available` bytes, or the batch is stuck. */
bool fits_in_memory(const batch *b, int64_t available, tb_error *error);

enum { MAX_POINTS = 10000000 };

/* False if there are too many points, if OpenMP cannot start a configuration's threads
 * or, for estimates, if its target has no cost model. */
bool is_runnable(size_t workloads, const configuration *configurations, size_t count,
                 const settings *s, tb_error *error);

#endif
