/* The core probe: a fixed copy within the L1 cache. It slows when the clock drops or another
 * hardware thread shares the core, which a limit loop that waits for memory hardly notices. */
#ifndef BENCH_MEASURE_PROBE_H
#define BENCH_MEASURE_PROBE_H

/* The seconds, some microseconds' worth, that it takes the slowest thread of the pinned team. */
double probe_cores(int threads);

#endif
