/* How points are measured. */
#ifndef BENCH_MEASURE_SETTINGS_H
#define BENCH_MEASURE_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int repetitions;     /* rounds for a steady workload */
    int max_repetitions; /* and the most for a noisy one */
    double min_time_s;   /* that the calls of one sample fill */
    uint64_t seed;       /* of the data and of each round's order */
    bool checked;        /* run each point under checked execution first */
    bool estimate;       /* run nothing, and ask the cost model */
} settings;

#endif
