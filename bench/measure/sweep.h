/* Takes every workload through every configuration, into a run file. */
#ifndef BENCH_MEASURE_SWEEP_H
#define BENCH_MEASURE_SWEEP_H

#include "bench/axes/workload.h"
#include "bench/measure/settings.h"
#include "bench/results/writer.h"

typedef struct {
    const workload *workloads;
    const configuration *configurations;
    size_t workload_count, configuration_count;
    settings settings;
    json_t *record;   /* from new_run_record() */
    const char *path; /* NULL: a new file, named after the time */
    open_mode mode;
    bool is_shard; /* so it may have no feasible point */
} sweep;

/* Ends with the table of winners, and returns the exit status. Whatever can be known to stand in
 * the way ends the program before the file is touched. */
int sweep_run(const sweep *s);

/* Says how many points there are, and the memory and time that they should take. */
void sweep_preview(const sweep *s);

#endif
