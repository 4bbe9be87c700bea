/* Shows one tile's tensors in the UB, and gives a debugger a place to stop at that tile. */
#ifndef BENCH_TRIAL_DUMP_H
#define BENCH_TRIAL_DUMP_H

#include "bench/trial/trial.h"

/* Runs a job checked, and prints the tile's tensors after its CopyIn and after its Compute. */
trial_verdict dump_tile(trial *t, const planned_job *j, int core, int64_t tile, FILE *out);

/* For a debugger's breakpoint: called just before that tile's Compute. */
void tb_stop_at_tile(int core, const tb_tile *tile);

#endif
