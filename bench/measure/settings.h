/* How points are measured. */
#ifndef BENCH_MEASURE_SETTINGS_H
#define BENCH_MEASURE_SETTINGS_H

#include "bench/trial/judge.h"

typedef struct {
    int repetitions;       /* the fewest rounds */
    int noisy_repetitions; /* a noisy workload goes on up to this many */
    int max_repetitions;   /* and one that is quick to sweep, up to this many */
    double min_time_s;     /* that the calls of one sample fill */
    criteria criteria;     /* its seed is also that of each round's order */
    bool time_identical;   /* time each of several identical plans, and not just one */
    bool estimate;         /* run nothing, and ask the cost model */
} settings;

#endif
