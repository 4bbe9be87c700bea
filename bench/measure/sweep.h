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

/* Ends with the table of winners, and gives the exit status. Whatever can be known to stand in the
 * way is refused before the file is touched. */
bool sweep_run(const sweep *s, int *status, tb_error *error);

/* Says how many points there are, and the memory and time that they should take. */
bool sweep_preview(const sweep *s, tb_error *error);

#endif
