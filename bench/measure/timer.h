/* Google Benchmark as a stopwatch. Rounds, their order and their statistics are ours. */
#ifndef BENCH_MEASURE_TIMER_H
#define BENCH_MEASURE_TIMER_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Calls the function `calls` times on this thread, and returns the wall-clock seconds per call.
 * Negative if Google Benchmark ran anything other than exactly that. */
double time_calls(void (*function)(void *), void *argument, int64_t calls);

#ifdef __cplusplus
}
#endif
#endif
