/* What a batch would take, found before any of it runs. */
#ifndef BENCH_MEASURE_FORECAST_H
#define BENCH_MEASURE_FORECAST_H

#include "bench/measure/batch.h"

/* A rough guess from nominal rates, for --dry-run and to weigh progress. */
double expected_seconds(const batch *b);

/* Ends the program if the operands would not fit in `available` bytes. */
void require_memory(const batch *b, int64_t available);

enum { MAX_POINTS = 10000000 };

/* Ends the program if there are too many points, if OpenMP cannot start a configuration's threads
 * or, for estimates, if its target has no cost model. */
void require_runnable(size_t workloads, const configuration *configurations, size_t count,
                      const settings *s);

#endif
